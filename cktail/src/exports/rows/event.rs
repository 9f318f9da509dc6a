//! From the cells of a row to its one or two events.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use lts::{Kind, Record, Timestamp};

use super::{Role, Row, packets};
use crate::exports::Mapping;
use crate::exports::messages::{
    self, MQTT_PACKETS, SERVER, Target, UNRECORDED, with_details, with_fields,
};
use crate::format::{kind, pairs};
use crate::text::{NO_ENDS, Sink};
use crate::{ReadError, is_one_of};

/// What earlier rows tell of later ones.
#[derive(Default)]
pub(super) struct Traffic {
    /// How many requests wait, by sender and receiver.
    waiting: HashMap<(String, String), u32>,
    /// The connections of a packet list whose start was seen.
    opened: HashSet<String>,
    /// The `address:port` of servers that share their address with a client.
    servers: HashSet<String>,
}

/// What a row says, apart from its ends.
#[derive(Clone, Copy)]
enum Action<'a> {
    /// With a status, the row is a request and its response.
    Asks {
        method: &'a str,
        target: Target<'a>,
    },
    Answers {
        reason: &'a str,
    },
    Mqtt(&'static str),
    Other(&'a str),
}

impl<'a> Action<'a> {
    fn of(row: &mut Row<'a>, protocol: &str) -> Self {
        let label = row.get(Role::Label).unwrap_or_default();
        let (first, rest) = label.split_once(' ').unwrap_or((label, ""));
        let is_numbered = row.key(Role::Label) == "mqttmsgtype";
        let numbered = || MQTT_PACKETS.get(label.parse::<usize>().ok()?.checked_sub(1)?);
        let is_mqtt = is_one_of(protocol, &["mqtt", "mqtts"]) || row.get(Role::Topic).is_some();
        let named =
            MQTT_PACKETS.iter().find(|packet| is_mqtt && packet.eq_ignore_ascii_case(label));
        let path = rest.rsplit_once(" HTTP/").map_or(rest, |(path, _)| path);
        let action = if let Some(packet) = named.or_else(|| is_numbered.then(numbered)?) {
            Self::Mqtt(packet)
        } else if messages::is_http_method(first) && (path.starts_with('/') || path.contains("://"))
        {
            Self::Asks { method: first, target: Target::new(path) }
        } else if messages::is_http_method(label) && row.get(Role::Url).is_some() {
            Self::Asks {
                method: label,
                target: Target::new(row.take(Role::Url).unwrap_or_default()),
            }
        } else if row.get(Role::Url).is_some()
            && (row.get(Role::Method).is_some() || label.is_empty())
        {
            // tshark repeats the URL, and not the method, in the row of the response.
            if row.get(Role::Method).is_none() && row.key(Role::Status) == "httpresponsecode" {
                return Self::Answers { reason: "" };
            }
            let target = Target::new(row.take(Role::Url).unwrap_or_default());
            return Self::Asks { method: row.take(Role::Method).unwrap_or_default(), target };
        } else if messages::is_status(first) && row.get(Role::Status).is_none_or(|s| s == first) {
            row.roles[Role::Status as usize] =
                row.roles[Role::Label as usize].map(|(c, _)| (c, first));
            Self::Answers { reason: rest }
        } else if !label.is_empty() {
            Self::Other(label)
        } else if let Some(method) = row.take(Role::Method) {
            Self::Other(method)
        } else if row.get(Role::Status).is_some() {
            Self::Answers { reason: "" }
        } else if row.get(Role::Topic).is_some() {
            Self::Mqtt("PUBLISH")
        } else {
            Self::Other("")
        };
        row.take(Role::Label);
        action
    }
}

/// The kind that a cell names, and whether it is a request that expects no response.
fn named_kind(text: &str, mapping: &Mapping) -> Option<(Kind, bool)> {
    let is_listed = mapping.responses.iter().any(|listed| listed.eq_ignore_ascii_case(text));
    if is_listed || is_one_of(text, &["response", "resp", "res", "rsp", "reply", "answer"]) {
        Some((Kind::Response, false))
    } else if is_one_of(text, &["notice", "notification", "one-way", "one_way", "oneway"]) {
        Some((Kind::Request, true))
    } else if text.eq_ignore_ascii_case("internal") {
        Some((Kind::Internal, false))
    } else {
        is_one_of(text, &["request", "req", "call"]).then_some((Kind::Request, false))
    }
}

fn take_kind(row: &mut Row, mapping: &Mapping) -> Option<(Kind, bool)> {
    if let Some(kind) = row.get(Role::Kind).and_then(|text| named_kind(text, mapping)) {
        row.take(Role::Kind);
        return Some(kind);
    }
    // `type` and its like name the action in some logs, and the kind in others.
    let found = row.others.iter().enumerate().find_map(|(at, (column, text))| {
        column.role.filter(|(role, _)| *role == Role::Label)?;
        Some((at, named_kind(text, mapping)?))
    });
    if let Some((at, kind)) = found {
        row.others.remove(at);
        return Some(kind);
    }
    named_kind(row.get(Role::Label)?, mapping)
}

/// The ends of a row, as it names them.
pub(super) struct Ends<'a> {
    from: &'a str,
    to: &'a str,
    from_port: Option<&'a str>,
    to_port: Option<&'a str>,
}

impl<'a> Ends<'a> {
    fn take(row: &mut Row<'a>, from: &'a str, to: &'a str) -> Self {
        let split = |text: &'a str| match text.parse::<std::net::SocketAddr>() {
            Ok(_) => messages::split_port(text),
            Err(_) => (text, None),
        };
        let ((from, from_port), (to, to_port)) = (split(from), split(to));
        let from_port = row.take(Role::FromPort).or(from_port);
        Self { from, to, from_port, to_port: row.take(Role::ToPort).or(to_port) }
    }

    /// The same in both directions.
    fn connection(&self) -> Option<String> {
        let mut ends = [(self.from, self.from_port?), (self.to, self.to_port?)];
        ends.sort_unstable();
        Some(ends.map(|(address, port)| messages::endpoint(address, port)).join("-"))
    }
}

impl Traffic {
    pub(super) fn push(
        &mut self,
        sink: &mut Sink,
        mut row: Row,
        time: Option<Timestamp>,
        mapping: &Mapping,
    ) -> Result<(), ReadError> {
        let is_packet = row.get(Role::Info).is_some()
            && row.get(Role::Protocol).is_some()
            && row.get(Role::To).is_some()
            && (row.get(Role::Label).is_none() || row.key(Role::Info).starts_with("wscol"));
        if is_packet {
            return self.push_packet(sink, row, time);
        }
        let from_tshark = row.key(Role::From).ends_with("src") && row.key(Role::From) != "src";
        let protocol = row.take(Role::Protocol).unwrap_or_default();
        let protocol = protocol.split('/').next().unwrap_or(protocol);
        let said = take_kind(&mut row, mapping);
        let is_process = row.key(Role::Label) == "conceptname";
        let action = Action::of(&mut row, protocol);
        let url = match action {
            Action::Asks { target, .. } => Some(target),
            _ => None,
        };

        let names_roles = row.get(Role::From).is_none() && row.get(Role::Client).is_some();
        let has_receiver = row.get(Role::To).or(row.get(Role::Server)).is_some();
        let sender = [Role::From, Role::Client, Role::Host]
            .into_iter()
            .filter(|role| has_receiver || !is_process && (url.is_none() || *role != Role::Host))
            .find_map(|role| row.take(role));
        let from = sender.or(url.map(|_| "client"));
        let in_url = url.map(|url| url.authority).filter(|host| !host.is_empty());
        let host = url.and(row.get(Role::Host).or(in_url)).map(|host| messages::split_port(host).0);
        let to = from.and_then(|_| row.take(Role::To).or_else(|| row.take(Role::Server)));
        let broker = matches!(action, Action::Mqtt(_)).then_some("broker");
        let to = to.or(host).or(url.map(|_| SERVER)).or(broker);
        let from = from.unwrap_or(NO_ENDS);
        let mut ends = Ends::take(&mut row, from, to.unwrap_or(from));
        if let Some(host) = host.filter(|host| *host != ends.to) {
            sink.log.label_component(ends.to, host);
        }
        let is_internal = to.is_none()
            || said.is_some_and(|(kind, _)| kind == Kind::Internal)
            || ends.from == ends.to
                && ends.to_port.is_none()
                && said.is_none()
                && matches!(action, Action::Other(_));
        let kind = match (action, said) {
            _ if is_internal => Kind::Internal,
            (_, Some((kind, _))) => kind,
            (Action::Answers { .. }, _) => Kind::Response,
            (Action::Mqtt(packet), _) => messages::mqtt_kind(packet).0,
            (Action::Other(label), _) => kind::said_by(label).unwrap_or_else(|| {
                let answers = row.get(Role::Status).is_some() && self.is_awaited(&ends);
                if answers { Kind::Response } else { Kind::Request }
            }),
            _ => Kind::Request,
        };
        if names_roles && kind == Kind::Response {
            ends = Ends {
                from: ends.to,
                to: ends.from,
                from_port: ends.to_port,
                to_port: ends.from_port,
            };
        }
        let status =
            row.take(Role::Status).map(|status| status.strip_suffix(".0").unwrap_or(status));
        if let Action::Other(_) | Action::Asks { .. } | Action::Answers { .. } = action {
            self.count(&ends, kind, status.is_some());
        }
        let (from, to) = self.names(&ends, kind, protocol);
        let (from, to) = (&*from, &*to);

        let is_exchange =
            url.is_some() && kind == Kind::Request && status.is_some_and(messages::is_status);
        let mut record = match (action, kind) {
            (Action::Asks { method, target }, Kind::Request) => {
                target.with_query(row.take(Role::Query)).request(from, to, method)
            }
            (Action::Answers { reason }, Kind::Response) => {
                let label = [status.unwrap_or_default(), reason].join(" ");
                Record::response(from, to, label.trim_end().to_owned())
            }
            (Action::Mqtt(packet), Kind::Request | Kind::Response) => {
                messages::mqtt(from, to, packet, "")
            }
            _ => {
                let label = match action {
                    Action::Asks { target, .. } => status.unwrap_or(target.path),
                    Action::Answers { .. } => status.unwrap_or_default(),
                    Action::Mqtt(label) | Action::Other(label) => label,
                };
                // A row with ends and no action shows a flow, and nothing of its content.
                let one_way = label.is_empty() || said.is_some_and(|(_, one_way)| one_way);
                let label = if label.is_empty() { "flow" } else { label };
                Record::new(kind, from, if is_internal { from } else { to }, label).one_way(one_way)
            }
        };
        let encrypted = row
            .take(Role::Encrypted)
            .map(|text| !is_one_of(text, &["false", "f", "no", "n", "0", "off", "none"]));
        let scheme = url.map_or("", |url| url.scheme);
        let is_secure = encrypted == Some(true) || url.is_some_and(|url| url.is_secure());
        let is_web = url.is_some() || row.key(Role::Status).starts_with("http");
        let names_transport = protocol.is_empty() || is_one_of(protocol, &["tcp"]);
        let protocol = match action {
            Action::Mqtt(_) if names_transport => "MQTT",
            _ if names_transport && scheme.starts_with("coap") => "CoAP",
            _ if names_transport && is_web => "HTTP",
            _ => protocol,
        };
        let says_channel =
            encrypted.is_some() || !scheme.is_empty() || is_one_of(protocol, &["https"]);
        let has_headers = row.others.iter().any(|(column, _)| {
            column.key.ends_with("authorization") || column.key.ends_with("cookie")
        });
        // A row for each message is taken at its word. One for each exchange is an access log.
        let unrecorded = match (is_exchange, has_headers, says_channel) {
            (true, false, false) => Some("headers,channel"),
            (true, false, true) => Some("headers"),
            (true, true, false) => Some("channel"),
            (false, false, _) if from_tshark => Some("headers"),
            _ => None,
        };
        let session = row.take(Role::Session);
        let connection = row.take(Role::Connection).map(|id| sink.scoped(id)).or(ends.connection());
        let exchange = row.take(Role::Exchange).map(Cow::from);
        let exchange = exchange.or_else(|| is_exchange.then(|| sink.scoped(sink.line).into()));
        let is_opener = matches!(action, Action::Mqtt("CONNECT"));
        let is_midway = from_tshark && self.is_midway(connection.as_deref(), is_opener);
        let mut push = |record: Record| {
            let record = session.iter().fold(record, |record, id| record.session(*id));
            let record = connection.iter().fold(record, |record, id| record.connection(&**id));
            let record = exchange.iter().fold(record, |record, id| record.exchange(&**id));
            let record = with_details(record, [(UNRECORDED, unrecorded)]);
            sink.push(record.protocol(protocol).encrypted(is_secure).midway(is_midway), time)
        };
        record = with_fields(record, [("status", status.filter(|_| !is_exchange))]);
        // The attributes of a process would give each of its events a label of its own.
        push(with_rest(record, row, is_internal && session.is_some() && from == NO_ENDS))?;
        match status.filter(|_| is_exchange) {
            Some(status) => push(messages::http_response(to, from, status, "")),
            None => Ok(()),
        }
    }

    /// A row of Wireshark's packet list.
    fn push_packet(
        &mut self,
        sink: &mut Sink,
        mut row: Row,
        time: Option<Timestamp>,
    ) -> Result<(), ReadError> {
        let mut take = |role| row.take(role).unwrap_or_default();
        let [info, protocol, from, to] =
            [Role::Info, Role::Protocol, Role::From, Role::To].map(&mut take);
        let ends = Ends::take(&mut row, from, to);
        let connection = row.take(Role::Connection).map(|id| sink.scoped(id)).or(ends.connection());
        let is_midway = self.is_midway(connection.as_deref(), packets::opens(info));
        let packets = packets::parse(protocol, info);
        if packets.is_empty() {
            sink.remark("show packets that carry no message of their own");
        }
        let others = row.roles.iter().flatten().chain(&row.others);
        let others: Vec<_> = others
            .map(|(column, value)| (packets::detail_name(&column.name), Some(*value)))
            .collect();
        for packet in packets {
            let (from, to) = self.names(&ends, packet.kind(), packet.protocol);
            let record = with_details(packet.record(&from, &to, sink.log), others.iter().copied());
            let record = connection.iter().fold(record, |record, id| record.connection(&**id));
            sink.push(record.midway(is_midway).detail(UNRECORDED, "headers"), time)?;
        }
        Ok(())
    }

    fn is_midway(&mut self, connection: Option<&str>, opens: bool) -> bool {
        if let Some(connection) = connection.filter(|_| opens) {
            self.opened.insert(connection.to_owned());
        }
        connection.is_some_and(|connection| !self.opened.contains(connection))
    }

    fn is_awaited(&self, ends: &Ends) -> bool {
        self.waiting.get(&(ends.to.into(), ends.from.into())).is_some_and(|count| *count > 0)
    }

    fn count(&mut self, ends: &Ends, kind: Kind, has_status: bool) {
        if kind == Kind::Request && !has_status {
            *self.waiting.entry((ends.from.into(), ends.to.into())).or_default() += 1;
        } else if kind == Kind::Response
            && let Some(count) = self.waiting.get_mut(&(ends.to.into(), ends.from.into()))
        {
            *count = count.saturating_sub(1);
        }
    }

    /// The sender and the receiver. Where they share an address, the server gets its port.
    fn names<'a>(
        &mut self,
        ends: &Ends<'a>,
        kind: Kind,
        protocol: &str,
    ) -> (Cow<'a, str>, Cow<'a, str>) {
        if ends.from != ends.to || kind == Kind::Internal {
            return (ends.from.into(), ends.to.into());
        }
        let service = if protocol.is_empty() { SERVER.into() } else { protocol.to_lowercase() };
        let [sender, receiver] = [ends.from_port, ends.to_port]
            .map(|port| messages::endpoint(ends.from, port.unwrap_or(&service)));
        let sender_serves = match (self.servers.contains(&sender), self.servers.contains(&receiver))
        {
            (known @ true, false) | (known @ false, true) => known,
            _ => kind == Kind::Response,
        };
        self.servers.insert(if sender_serves { &sender } else { &receiver }.clone());
        if sender_serves {
            (sender.into(), ends.to.into())
        } else {
            (ends.from.into(), receiver.into())
        }
    }
}

/// Adds the cells that have played no role.
fn with_rest<'a>(mut record: Record<'a>, mut row: Row<'a>, as_details: bool) -> Record<'a> {
    record =
        with_fields(record, [("method", row.take(Role::Method)), ("topic", row.take(Role::Topic))]);
    if let Some(text) = row.take(Role::Parameters) {
        let mut pieces = Vec::new();
        match text.starts_with(['{', '[']) {
            true => pieces.push(("", Some(text))),
            false => pairs::split(text, 0..text.len(), |p| pieces.push((p.name, Some(p.value)))),
        }
        record = with_fields(record, pieces);
    }
    let body = if row.key(Role::Body) == "payload" { "payload" } else { "body" };
    record =
        with_details(record, [("remote_user", row.take(Role::User)), (body, row.take(Role::Body))]);
    for (column, value) in row.roles.into_iter().flatten().chain(row.others) {
        let is_stage =
            column.key == "lifecycletransition" && !value.eq_ignore_ascii_case("complete");
        let is_spare =
            column.role.is_some_and(|(role, _)| !matches!(role, Role::Label | Role::Url));
        record = if (as_details || column.is_detail || is_spare) && !is_stage {
            record.detail(packets::detail_name(column.parameter()), value)
        } else {
            record.field(column.parameter(), value)
        };
    }
    record
}
