//! HTTP/1.1, RTSP/1.0 and WebSocket.

use fastrand::Rng;

use super::{Encoded, Message, Side, counted, printable};
use crate::values::{gzip, random};

/// The key and its answer are the pair worked out in RFC 6455.
const UPGRADE: [[&str; 2]; 2] = [
    ["Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==", "Sec-WebSocket-Version: 13"],
    ["Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=", "Upgrade: websocket"],
];

/// A request or response. With a `sequence` number it is RTSP.
pub(super) fn message(message: &Message, sequence: Option<u16>) -> Encoded {
    let Message { verb, argument, .. } = *message;
    let (name, version) = if sequence.is_some() { ("RTSP", "1.0") } else { ("HTTP", "1.1") };
    let mut headers: Vec<String> = sequence.iter().map(|n| format!("CSeq: {n}")).collect();
    let mut body = Vec::new();
    for part in message.rest {
        let space = part.iter().position(|&byte| byte == b' ').expect("a header or a body");
        match String::from_utf8_lossy(&part[..space]) {
            word if word.ends_with(':') => headers.push(String::from_utf8_lossy(part).into()),
            word => {
                headers.push(format!("Content-Type: {}", media_type(&word)));
                body = part[space + 1..].to_vec();
            }
        }
    }
    let has = |header: &str| headers.iter().any(|known| known == header);
    let chunked = has("Transfer-Encoding: chunked");
    if has("Content-Encoding: gzip") {
        body = gzip(&body);
    }
    if has("Upgrade: websocket") || verb == "101" {
        headers.extend(UPGRADE[message.side as usize].map(String::from));
        headers.push("Connection: Upgrade".into());
    }

    let (mut head, mut line) = match message.side {
        Side::Client => (
            format!("{verb} {argument} {name}/{version}\r\n"),
            format!("Protocol={name};Verb={verb} Uri={argument} {name}/{version}"),
        ),
        Side::Server => {
            let reason = if argument.is_empty() { reason(verb) } else { argument };
            (
                format!("{name}/{version} {verb} {reason}\r\n"),
                format!("Protocol={name};{name}/{version} status={verb} response={reason}"),
            )
        }
    };
    if message.side == Side::Client && sequence.is_none() {
        head += "Host: device.example\r\n";
    }
    for header in &headers {
        head += &format!("{header}\r\n");
        line += &format!(";{header}");
    }
    if !body.is_empty() {
        line += &format!(";body={}", printable(&body));
    }
    let may_have_body = message.side == Side::Server && !matches!(verb, "101" | "204" | "304");
    if chunked {
        let chunk =
            |data: &[u8]| [format!("{:x}\r\n", data.len()).as_bytes(), data, b"\r\n"].concat();
        body = body.chunks(61).chain([&[][..]]).flat_map(chunk).collect();
    } else if may_have_body || !body.is_empty() {
        head += &format!("Content-Length: {}\r\n", body.len());
    }
    Encoded { bytes: [head.as_bytes(), b"\r\n", &body].concat(), line }
}

/// A text frame, masked if the client sends it.
pub(super) fn frame(message: &Message, rng: &mut Rng) -> Encoded {
    let mut bytes = vec![0x81];
    match message.head.len() {
        length @ ..126 => bytes.push(length as u8),
        _ => bytes.extend([126].iter().chain(&counted(2, message.head)[..2])),
    }
    let mut mask = vec![0; 4];
    if message.side == Side::Client {
        mask = random(rng, 4);
        bytes[1] |= 0x80;
        bytes.extend(&mask);
    }
    bytes.extend(message.head.iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte ^ mask));
    let line = format!("Protocol=WebSocket;{}: data={}", message.kind(), printable(message.head));
    Encoded { bytes, line }
}

fn media_type(word: &str) -> &str {
    match word {
        "form" => "application/x-www-form-urlencoded",
        "json" => "application/json",
        "xml" => "application/xml",
        "soap" => "application/soap+xml",
        "html" => "text/html",
        "text" => "text/plain",
        "bin" => "application/octet-stream",
        "multipart" => "multipart/form-data; boundary=----part",
        _ if word.contains('/') => word,
        _ => panic!("no body is called {word}"),
    }
}

fn reason(status: &str) -> &'static str {
    match status {
        "101" => "Switching Protocols",
        "200" => "OK",
        "201" => "Created",
        "202" => "Accepted",
        "204" => "No Content",
        "206" => "Partial Content",
        "301" => "Moved Permanently",
        "302" => "Found",
        "303" => "See Other",
        "304" => "Not Modified",
        "400" => "Bad Request",
        "401" => "Unauthorized",
        "403" => "Forbidden",
        "404" => "Not Found",
        "422" => "Unprocessable Content",
        "423" => "Locked",
        "429" => "Too Many Requests",
        "500" => "Internal Server Error",
        "502" => "Bad Gateway",
        "503" => "Service Unavailable",
        "504" => "Gateway Timeout",
        _ => panic!("status {status} needs a reason"),
    }
}
