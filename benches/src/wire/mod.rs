//! Each message of a story, as bytes on the wire and as a line of a log.

mod coap;
mod http;
mod mqtt;
mod services;
mod tls;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Client,
    Server,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    Http,
    Rtsp,
    WebSocket,
    Mqtt,
    Mqtt5,
    Coap,
    Ftp,
    Smtp,
    Telnet,
    Tls,
    Dtls,
    Dns,
    Ntp,
    Tcp,
    Udp,
}

impl Protocol {
    /// The protocol that a story calls `name`, and its usual port.
    pub(crate) fn named(name: &str) -> Option<(Self, u16)> {
        Some(match name {
            "http" => (Self::Http, 80),
            "rtsp" => (Self::Rtsp, 554),
            "mqtt" => (Self::Mqtt, 1883),
            "mqtt5" => (Self::Mqtt5, 1883),
            "coap" => (Self::Coap, 5683),
            "ftp" => (Self::Ftp, 21),
            "smtp" => (Self::Smtp, 587),
            "telnet" => (Self::Telnet, 23),
            "tls" => (Self::Tls, 443),
            "dtls" => (Self::Dtls, 5684),
            "dns" => (Self::Dns, 53),
            "ntp" => (Self::Ntp, 123),
            "tcp" => (Self::Tcp, 9999),
            "udp" => (Self::Udp, 9999),
            _ => return None,
        })
    }

    pub(crate) fn is_udp(self) -> bool {
        matches!(self, Self::Coap | Self::Dtls | Self::Dns | Self::Ntp | Self::Udp)
    }
}

pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    /// The line, from its `Protocol=` on.
    pub(crate) line: String,
}

/// What one connection remembers from message to message.
pub(crate) struct Encoder {
    protocol: Protocol,
    /// The id of the latest request.
    id: u16,
    /// The TLS version in force.
    version: u16,
    /// The DTLS records sent by each side.
    records: [u16; 2],
}

impl Encoder {
    pub(crate) fn new(protocol: Protocol, rng: &mut Rng) -> Self {
        let id = if protocol.is_udp() { rng.u16(..60_000) } else { 0 };
        Self { protocol, id, version: 0x0303, records: [0; 2] }
    }

    /// `parts` are the pieces of a story's line between its bars.
    pub(crate) fn encode(&mut self, side: Side, parts: &[Vec<u8>], rng: &mut Rng) -> Encoded {
        let head = String::from_utf8_lossy(&parts[0]);
        let (verb, argument) = head.split_once(' ').unwrap_or((&head, ""));
        let message = Message { side, head: &parts[0], verb, argument, rest: &parts[1..] };
        self.id += u16::from(side == Side::Client);
        match self.protocol {
            Protocol::Http if verb == "101" => {
                self.protocol = Protocol::WebSocket;
                http::message(&message, None)
            }
            Protocol::Http => http::message(&message, None),
            Protocol::Rtsp => http::message(&message, Some(self.id)),
            Protocol::WebSocket => http::frame(&message, rng),
            Protocol::Mqtt => mqtt::packet(&message, self.id, false),
            Protocol::Mqtt5 => mqtt::packet(&message, self.id, true),
            Protocol::Coap => coap::datagram(&message, self.id),
            Protocol::Ftp => services::dialogue(&message, "FTP"),
            Protocol::Smtp => services::dialogue(&message, "SMTP"),
            Protocol::Telnet => services::telnet(&message),
            Protocol::Tls | Protocol::Dtls => self.tls(&message, rng),
            Protocol::Dns => services::dns(&message, self.id),
            Protocol::Ntp => services::ntp(&message, rng),
            Protocol::Tcp => services::raw(&message, "TCP"),
            Protocol::Udp => services::raw(&message, "UDP"),
        }
    }
}

struct Message<'a> {
    side: Side,
    /// The first part, which is `verb`, a space and `argument`.
    head: &'a [u8],
    verb: &'a str,
    argument: &'a str,
    rest: &'a [Vec<u8>],
}

impl Message<'_> {
    fn kind(&self) -> &'static str {
        match self.side {
            Side::Client => "Request",
            Side::Server => "Response",
        }
    }
}

/// Text on one line, or hex for anything else, as packet analysers print payloads.
fn printable(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
            text.replace('\r', "\\r").replace('\n', "\\n").replace('\t', "\\t")
        }
        _ => hex::encode(bytes),
    }
}

/// `bytes` after their length in `width` bytes.
fn counted(width: usize, bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u64).to_be_bytes()[8 - width..], bytes].concat()
}
