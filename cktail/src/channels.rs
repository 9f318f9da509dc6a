//! The channels that messages travel on: two components, a protocol and a connection.

use foldhash::{HashMap, HashSet};
use lts::{ComponentId, Event, EventId, Log, MessageId, Meter, Stop};

use crate::Table;

/// Protocols in which a command depends on those before it, as after a login.
const DIALOGUES: [&str; 9] =
    ["FTP", "SMTP", "POP", "POP3", "IMAP", "TELNET", "SSH", "SSHV2", "RTSP"];

/// The channel of each event, in the order of the log.
pub(crate) struct Channels {
    of_event: Vec<u32>,
    is_dialogue: Vec<bool>,
}

fn ends(event: &Event) -> (ComponentId, ComponentId) {
    (event.from.min(event.to), event.from.max(event.to))
}

impl Channels {
    pub(crate) fn new(log: &Log, meter: &mut Meter) -> Result<Self, Stop> {
        const UNKNOWN: u32 = 0;
        let mut families = Table::from_iter([String::new()]);
        let mut spellings = HashMap::default();
        let family_of: Vec<u32> = (0..log.message_count())
            .map(|message| {
                let protocol = log.message(MessageId::new(message)).protocol;
                *spellings.entry(protocol).or_insert_with(|| {
                    // Dissectors add the payload to the name: `HTTP/JSON`, `SMTP|IMF`.
                    let name = log.text(protocol).split(['/', '|']).next().unwrap_or_default();
                    families.insert_full(name.to_ascii_uppercase()).0 as u32
                })
            })
            .collect();
        // A log may name the protocol of a response and not that of its request.
        let unnamed = log.events().iter().filter(|e| family_of[e.message.index()] == UNKNOWN);
        let vague: HashSet<_> = unnamed.map(ends).collect();

        let mut numbers = HashMap::default();
        let mut channels = Self { of_event: Vec::with_capacity(log.len()), is_dialogue: vec![] };
        let dialogues: Vec<bool> = families.iter().map(|f| DIALOGUES.contains(&&**f)).collect();
        for event in log.events() {
            meter.tick(1)?;
            let family = family_of[event.message.index()];
            let is_dialogue = dialogues[family as usize];
            let is_vague = !is_dialogue && vague.contains(&ends(event));
            let key = (ends(event), if is_vague { UNKNOWN } else { family }, event.connection);
            channels.of_event.push(*numbers.entry(key).or_insert_with(|| {
                channels.is_dialogue.push(is_dialogue);
                channels.is_dialogue.len() as u32 - 1
            }));
        }
        Ok(channels)
    }

    pub(crate) fn len(&self) -> usize {
        self.is_dialogue.len()
    }

    pub(crate) fn of(&self, event: EventId) -> usize {
        self.of_event[event.index()] as usize
    }

    pub(crate) fn is_dialogue(&self, channel: usize) -> bool {
        self.is_dialogue[channel]
    }

    /// Follows two events that change places in the log.
    pub(crate) fn swap(&mut self, a: usize, b: usize) {
        self.of_event.swap(a, b);
    }
}
