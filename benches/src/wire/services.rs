//! FTP, SMTP, Telnet, DNS, NTP, and bare TCP and UDP.

use fastrand::Rng;

use super::{Encoded, Message, Side, counted, printable};
use crate::values::random;

/// A command or reply. What is not a word in capitals, such as an answer to `AUTH`, is data.
pub(super) fn dialogue(message: &Message, protocol: &str) -> Encoded {
    let Message { verb, head, .. } = *message;
    let argument = printable(message.argument.as_bytes());
    let is_command = verb.len() <= 8 && verb.bytes().all(|byte| byte.is_ascii_uppercase());
    let said = match message.side {
        Side::Server => format!("status={} message={}", &verb[..3], printable(&head[4..])),
        Side::Client if !is_command => format!("data={}", printable(head)),
        Side::Client if argument.is_empty() => format!("command={verb}"),
        Side::Client => format!("command={verb} param={argument}"),
    };
    let line = format!("Protocol={protocol};{}: {said}", message.kind());
    Encoded { bytes: [head, b"\r\n"].concat(), line }
}

/// A typed line or a prompt. `negotiate` stands for the options that open a connection.
pub(super) fn telnet(message: &Message) -> Encoded {
    let (bytes, said) = match (message.verb, message.side) {
        ("negotiate", Side::Server) => (b"\xff\xfd\x1f\xff\xfb\x01\xff\xfb\x03".into(), None),
        ("negotiate", Side::Client) => (b"\xff\xfc\x1f\xff\xfd\x01\xff\xfd\x03".into(), None),
        (_, Side::Server) => (message.head.into(), Some(message.head)),
        (_, Side::Client) => ([message.head, b"\r\n"].concat(), Some(message.head)),
    };
    let said = said.map_or("command=negotiate".into(), |text| format!("data={}", printable(text)));
    Encoded { bytes, line: format!("Protocol=TELNET;{}: {said}", message.kind()) }
}

/// A query for an address, or its answer.
pub(super) fn dns(message: &Message, id: u16) -> Encoded {
    let name = message.verb;
    let mut question: Vec<u8> = name.split('.').flat_map(|l| counted(1, l.as_bytes())).collect();
    question.extend([0, 0, 1, 0, 1]);
    let (header, answer, said): (_, &[u8], _) = match message.side {
        Side::Client => ([1, 0, 0, 1, 0, 0], &[], format!("0x{id:04x} A {name}")),
        Side::Server => (
            [0x81, 0x80, 0, 1, 0, 1],
            &[0xc0, 12, 0, 1, 0, 1, 0, 0, 1, 44, 0, 4, 203, 0, 113, 9],
            format!("response 0x{id:04x} A {name} A 203.0.113.9"),
        ),
    };
    let bytes = [&id.to_be_bytes()[..], &header, &[0; 4], &question, answer].concat();
    Encoded { bytes, line: format!("Protocol=DNS;Standard query {said}") }
}

pub(super) fn ntp(message: &Message, rng: &mut Rng) -> Encoded {
    let (start, mode) = match message.side {
        Side::Client => ([0x23, 0, 6, 0xec], "client"),
        Side::Server => ([0x24, 2, 6, 0xec], "server"),
    };
    let bytes = [&start[..], &[0; 36], &[0xed, 0x5f, 0x10, 0], &random(rng, 4)].concat();
    Encoded { bytes, line: format!("Protocol=NTP;{}: command={mode}", message.kind()) }
}

pub(super) fn raw(message: &Message, protocol: &str) -> Encoded {
    let line = format!("Protocol={protocol};{}: data={}", message.kind(), printable(message.head));
    Encoded { bytes: message.head.into(), line }
}
