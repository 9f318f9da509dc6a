//! The one shape that every export gives to a message of HTTP, MQTT or TLS.

use std::borrow::Cow;

use lts::{Kind, Record};

use crate::is_one_of;

/// The detail that names what an input does not record, so that its absence proves nothing.
pub(super) const UNRECORDED: &str = "unrecorded";
/// The server of an input that does not name it.
pub(super) const SERVER: &str = "server";

/// By their numbers, from 1.
#[rustfmt::skip]
pub(super) const MQTT_PACKETS: [&str; 15] = [
    "CONNECT", "CONNACK", "PUBLISH", "PUBACK", "PUBREC", "PUBREL", "PUBCOMP", "SUBSCRIBE", "SUBACK",
    "UNSUBSCRIBE", "UNSUBACK", "PINGREQ", "PINGRESP", "DISCONNECT", "AUTH",
];

pub(super) fn is_http_method(word: &str) -> bool {
    is_one_of(word, &["GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS", "PATCH", "TRACE"])
}

pub(super) fn is_status(word: &str) -> bool {
    matches!(word.as_bytes(), [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'])
}

/// `address:port`, with an IPv6 address in brackets.
pub(super) fn endpoint(address: &str, port: &str) -> String {
    if address.contains(':') { format!("[{address}]:{port}") } else { format!("{address}:{port}") }
}

/// The name of a server: its address, with the port if the client has that address too.
pub(super) fn server<'a>(client: &str, address: &'a str, port: Option<&str>) -> Cow<'a, str> {
    if client == address {
        endpoint(address, port.unwrap_or(SERVER)).into()
    } else {
        address.into()
    }
}

/// Splits `host:port`. A bare IPv6 address has no port.
pub(super) fn split_port(text: &str) -> (&str, Option<&str>) {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port))
            if port.parse::<u16>().is_ok() && (!host.contains(':') || host.ends_with(']')) =>
        {
            (host, Some(port))
        }
        _ => (text, None),
    };
    (host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host), port)
}

/// A URL or a path as it was sent: nothing is normalised, and nothing refused.
#[derive(Clone, Copy, Default)]
pub(super) struct Target<'a> {
    pub(super) scheme: &'a str,
    pub(super) authority: &'a str,
    login: &'a str,
    pub(super) path: &'a str,
    query: &'a str,
}

impl<'a> Target<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (path, query) = text.split_once('?').unwrap_or((text, ""));
        let is_scheme = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let Some((scheme, rest)) = path.split_once("://").filter(|(s, _)| is_scheme(s)) else {
            return Self { path, query, ..Self::default() };
        };
        let (authority, path) = rest.find('/').map_or((rest, "/"), |at| rest.split_at(at));
        let (login, authority) = authority.rsplit_once('@').unwrap_or(("", authority));
        Self { scheme, authority, login, path, query }
    }

    /// With a query that was logged apart from the path.
    pub(super) fn with_query(self, query: Option<&'a str>) -> Self {
        Self { query: query.map_or(self.query, |query| query.trim_start_matches('?')), ..self }
    }

    pub(super) fn is_secure(&self) -> bool {
        is_one_of(self.scheme, &["https", "wss", "coaps", "rtsps"])
    }

    pub(super) fn request(&self, from: &'a str, to: &'a str, method: &str) -> Record<'a> {
        let method = method.to_ascii_uppercase();
        let label =
            if self.path.is_empty() { method.clone() } else { [&method, self.path].join(" ") };
        let mut record = Record::request(from, to, label.trim_start().to_owned()).protocol("HTTP");
        if !method.is_empty() {
            record = record.field("method", method);
        }
        for (name, value) in form_urlencoded::parse(self.query.as_bytes()) {
            // A query such as `?<script>` is text, and no name.
            let is_bare = value.is_empty() && !self.query.contains('=');
            record = if is_bare { record.field("", name) } else { record.field(name, value) };
        }
        match self.login.split_once(':') {
            Some((user, password)) => {
                record.detail("remote_user", user).detail("password", password)
            }
            None => with_details(record, [("remote_user", Some(self.login))]),
        }
    }
}

pub(super) fn http_response<'a>(
    from: &'a str,
    to: &'a str,
    status: &'a str,
    reason: &str,
) -> Record<'a> {
    let label: Cow<str> =
        if reason.is_empty() { status.into() } else { [status, reason].join(" ").into() };
    Record::response(from, to, label).protocol("HTTP").field("status", status)
}

/// The kind of a packet, and the packet that opens its exchange.
pub(super) fn mqtt_kind(packet: &str) -> (Kind, &str) {
    match packet {
        "CONNACK" => (Kind::Response, "CONNECT"),
        "PUBACK" | "PUBREC" => (Kind::Response, "PUBLISH"),
        "PUBCOMP" => (Kind::Response, "PUBREL"),
        "SUBACK" => (Kind::Response, "SUBSCRIBE"),
        "UNSUBACK" => (Kind::Response, "UNSUBSCRIBE"),
        "PINGRESP" => (Kind::Response, "PINGREQ"),
        _ => (Kind::Request, packet),
    }
}

/// A packet of one of the [`MQTT_PACKETS`], with the packet identifier if it is known.
pub(super) fn mqtt<'a>(from: &'a str, to: &'a str, packet: &'a str, id: &str) -> Record<'a> {
    let (kind, exchange) = mqtt_kind(packet);
    Record::new(kind, from, to, packet)
        .protocol("MQTT")
        .one_way(matches!(packet, "PUBLISH" | "DISCONNECT" | "AUTH"))
        .exchange(if id.is_empty() { Cow::from(exchange) } else { [exchange, id].concat().into() })
}

/// `TLS 1.2` for `TLSv12` or `TLSv1.2`, and so on for SSL and DTLS.
pub(super) fn tls_version(text: &str) -> Option<String> {
    let (family, number) = text.split_once('v')?;
    let mut digits = number.chars().take_while(|c| *c != '-').filter(char::is_ascii_digit);
    let (major, minor) = (digits.next()?, digits.next().unwrap_or('0'));
    matches!(family, "SSL" | "TLS" | "DTLS").then(|| format!("{family} {major}.{minor}"))
}

/// Adds those of `fields` that have a value.
pub(super) fn with_fields<'a>(
    record: Record<'a>,
    fields: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
) -> Record<'a> {
    present(fields).fold(record, |record, (name, value)| record.field(name, value))
}

/// Adds those of `details` that have a value.
pub(super) fn with_details<'a>(
    record: Record<'a>,
    details: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
) -> Record<'a> {
    present(details).fold(record, |record, (name, value)| record.detail(name, value))
}

fn present<'a>(
    pairs: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    pairs.into_iter().filter_map(|(name, value)| Some((name, value.filter(|v| !v.is_empty())?)))
}

/// Undoes `\xhh` and `\\`, which Zeek, Apache and nginx write, and `\"`.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    while let Some(&first) = rest.first() {
        let (byte, length) = match rest {
            [b'\\', b'x', high, low, ..] => {
                digit(high).zip(digit(low)).map_or((first, 1), |(h, l)| ((h * 16 + l) as u8, 4))
            }
            [b'\\', next @ (b'\\' | b'"'), ..] => (*next, 2),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    // Bytes that are no text say more as escapes.
    let is_text = |text: &String| !text.contains(|c: char| c.is_control() && !c.is_whitespace());
    String::from_utf8(bytes).ok().filter(is_text).map_or(text.into(), Cow::Owned)
}
