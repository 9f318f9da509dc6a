//! The stored form of a [`System`].

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Component, Dependencies, Dependency, Step, System};
use crate::version::Version;
use crate::{
    Atom, ComponentId, EventId, Groups, Kind, Log, Lts, MessageId, Position, Record, Secrets,
    SessionId, Source, Symbol, Timestamp,
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'a> {
    version: Version<1>,
    masked: bool,
    sources: Vec<Source>,
    messages: Vec<StoredMessage<'a>>,
    events: Vec<StoredEvent<'a>>,
    components: Vec<StoredComponent<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredMessage<'a> {
    kind: Kind,
    protocol: Cow<'a, str>,
    label: Cow<'a, str>,
    one_way: bool,
    encrypted: bool,
    /// Name, value, and whether it is a detail.
    fields: Vec<(Cow<'a, str>, Cow<'a, str>, bool)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEvent<'a> {
    position: Position,
    time: Option<Timestamp>,
    from: ComponentId,
    to: ComponentId,
    message: MessageId,
    session: SessionId,
    answers: Option<EventId>,
    /// The session id, connection and exchange id that the input gave.
    keys: [Option<Cow<'a, str>>; 3],
    midway: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredComponent<'a> {
    name: Cow<'a, str>,
    label: Option<Cow<'a, str>>,
    model: Cow<'a, Lts>,
    traces: Cow<'a, Groups<Step>>,
    dependencies: Vec<Dependency>,
}

impl<'a> Stored<'a> {
    fn new(system: &'a System, secrets: Option<&Secrets>) -> Self {
        let log = system.log();
        let show = |name: &str, symbol| match secrets {
            Some(secrets) => secrets.mask_value(name, log.text(symbol)),
            None => log.text(symbol).into(),
        };
        let messages = (0..log.message_count()).map(|index| {
            let message = log.message(MessageId::new(index));
            let fields = message.fields.iter().map(|&id| log.field(id)).map(|field| {
                let name = log.text(field.name);
                // A key in base64 ends in `=`, so a reader may take it for a name.
                (show("", field.name), show(name, field.value), field.detail)
            });
            StoredMessage {
                kind: message.kind,
                protocol: log.text(message.protocol).into(),
                label: show("", message.label),
                one_way: message.one_way,
                encrypted: message.encrypted,
                fields: fields.collect(),
            }
        });
        // A session id may be a bearer token, and only its identity matters.
        let key = |symbol: Symbol| match secrets {
            Some(_) => symbol.index().to_string().into(),
            None => log.text(symbol).into(),
        };
        let events = log.events().iter().enumerate().map(|(index, event)| StoredEvent {
            position: event.position,
            time: event.time(),
            from: event.from,
            to: event.to,
            message: event.message,
            session: system.session_of[index],
            answers: system.request_of[index],
            keys: [event.session, event.connection, event.exchange].map(|symbol| symbol.map(key)),
            midway: event.midway,
        });
        let components = system.components().iter().map(|component| StoredComponent {
            name: component.name().into(),
            label: log.component_label(component.id()).map(Cow::from),
            model: match secrets {
                Some(secrets) => {
                    Cow::Owned(component.model().map_atoms(|atom: &Atom| secrets.mask_atom(atom)))
                }
                None => Cow::Borrowed(component.model()),
            },
            traces: Cow::Borrowed(component.traces()),
            dependencies: component.dependencies().graph().edge_weights().copied().collect(),
        });
        let mut sources = log.sources().to_vec();
        for unread in sources.iter_mut().flat_map(|source| &mut source.first_unread) {
            unread.excerpt = log.secrets().mask(&unread.excerpt).into_owned();
        }
        Self {
            version: Version,
            masked: log.is_masked() || secrets.is_some_and(|secrets| !secrets.is_empty()),
            sources,
            messages: messages.collect(),
            events: events.collect(),
            components: components.collect(),
        }
    }

    fn into_system(self) -> Result<System, Box<dyn std::error::Error>> {
        let mut log = Log::new();
        log.masked = self.masked;
        for source in &self.sources {
            log.add_source(source.clone());
        }
        for component in &self.components {
            log.add_component(&component.name)?;
            component.label.as_ref().inspect(|label| log.label_component(&component.name, label));
        }
        if log.components().len() != self.components.len() {
            return Err("two components have one name".into());
        }
        for (index, event) in self.events.iter().enumerate() {
            let record = self.record(event);
            let record = record.ok_or_else(|| format!("event {index} refers to nothing"))?;
            let id = log.push(&record)?;
            log.events_mut()[id.index()].position = event.position;
        }
        let (session_of, request_of) = self.events.iter().map(|e| (e.session, e.answers)).unzip();
        let components = log.components().zip(self.components).map(|(id, stored)| {
            let dependencies = Dependencies::new(id, stored.dependencies);
            let (model, traces) = (stored.model.into_owned(), stored.traces.into_owned());
            Component::new(&log, id, model, traces, dependencies)
        });
        let components = components.collect();
        Ok(System::new(log, session_of, request_of, components)?)
    }

    fn record<'s>(&'s self, event: &'s StoredEvent<'_>) -> Option<Record<'s>> {
        let message = self.messages.get(event.message.index())?;
        let name = |id: ComponentId| Some(&*self.components.get(id.index())?.name);
        let mut record =
            Record::new(message.kind, name(event.from)?, name(event.to)?, &*message.label)
                .protocol(&*message.protocol)
                .one_way(message.one_way)
                .encrypted(message.encrypted)
                .midway(event.midway);
        for (name, value, is_detail) in &message.fields {
            let add = if *is_detail { Record::detail } else { Record::field };
            record = add(record, name.as_ref(), value.as_ref());
        }
        let setters = [Record::session, Record::connection, Record::exchange];
        for (set, key) in setters.into_iter().zip(&event.keys) {
            if let Some(key) = key {
                record = set(record, key.as_ref());
            }
        }
        Some(match event.time {
            Some(time) => record.at(Timestamp::from_nanos(time.as_nanos())),
            None => record,
        })
    }
}

impl System {
    /// A view that serialises the system with its secrets, so that it can be audited in full after
    /// it is loaded. The system itself serialises with them masked.
    pub fn unmasked(&self) -> impl Serialize {
        Stored::new(self, None)
    }
}

impl Serialize for System {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::new(self, Some(self.log().secrets())).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for System {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.into_system().map_err(de::Error::custom)
    }
}
