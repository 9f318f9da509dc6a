//! CoAP: confirmable requests, and responses in their acknowledgements.

use super::{Encoded, Message, Side, printable};

const URI_PATH: u8 = 11;
const URI_QUERY: u8 = 15;

pub(super) fn datagram(message: &Message, id: u16) -> Encoded {
    let Message { verb, argument, rest, .. } = *message;
    let (first, code, mut line) = match message.side {
        Side::Client => {
            let method = ["GET", "POST", "PUT", "DELETE"].iter().position(|&name| name == verb);
            (0x42, method.expect("a method") as u8 + 1, format!("Verb={verb} Uri={argument}"))
        }
        Side::Server => {
            let code: u16 = verb.replace('.', "").parse().expect("a code such as 2.05");
            (0x62, (code / 100 * 32 + code % 100) as u8, format!("Response: status={verb}"))
        }
    };
    let mut bytes = [[first, code], id.to_be_bytes(), id.to_le_bytes()].concat();
    let (path, query) = argument.split_once('?').unwrap_or((argument, ""));
    let segments = path.split('/').map(|segment| (URI_PATH, segment));
    let options = segments.chain(query.split('&').map(|pair| (URI_QUERY, pair)));
    let mut previous = 0;
    for (number, value) in options.filter(|(_, value)| !value.is_empty()) {
        let length = u8::try_from(value.len()).expect("an option is under 256 bytes");
        bytes.push((number - previous) << 4 | length.min(13));
        bytes.extend(length.checked_sub(13));
        bytes.extend(value.as_bytes());
        previous = number;
    }
    if let Some(payload) = rest.first() {
        bytes.push(0xff);
        bytes.extend(payload);
        line += &format!(";body={}", printable(payload));
    }
    Encoded { bytes, line: format!("Protocol=CoAP;{line}") }
}
