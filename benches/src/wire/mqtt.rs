//! MQTT 3.1.1 and 5.

use super::{Encoded, Message, counted, printable};

pub(super) fn packet(message: &Message, id: u16, version_5: bool) -> Encoded {
    let Message { verb, argument, rest, .. } = *message;
    let properties: &[u8] = if version_5 { &[0] } else { &[] };
    let (id, subject) = (id.max(1).to_be_bytes(), counted(2, argument.as_bytes()));
    let code = || [argument.parse::<u8>().expect("a return code")];
    let (first, body, details) = match verb {
        "CONNECT" => {
            let flags = [0x02, 0x82, 0xc2][rest.len()];
            let level = [4 + u8::from(version_5), flags, 0, 60];
            let mut body = [&counted(2, b"MQTT"), &level[..], properties, &subject].concat();
            let mut details = format!(" client={argument}");
            for (name, value) in ["username", "password"].iter().zip(rest) {
                body.extend(counted(2, value));
                details += &format!(";{name}={}", printable(value));
            }
            (0x10, body, details)
        }
        "CONNACK" => {
            (0x20, [&[0], &code()[..], properties].concat(), format!(" status={argument}"))
        }
        "PUBLISH" | "PUBLISH1" => {
            let (first, id) = if verb == "PUBLISH" { (0x30, &[][..]) } else { (0x32, &id[..]) };
            let details = format!(" topic={argument};payload={}", printable(&rest[0]));
            (first, [&subject, id, properties, &rest[0]].concat(), details)
        }
        "PUBACK" => (0x40, id.into(), String::new()),
        "SUBSCRIBE" => {
            (0x82, [&id, properties, &subject, &[0]].concat(), format!(" topic={argument}"))
        }
        "SUBACK" => (0x90, [&id, properties, &code()].concat(), format!(" status={argument}")),
        "PINGREQ" => (0xc0, Vec::new(), String::new()),
        "PINGRESP" => (0xd0, Vec::new(), String::new()),
        "DISCONNECT" => (0xe0, Vec::new(), String::new()),
        _ => panic!("MQTT has no {verb}"),
    };
    let (mut bytes, mut length) = (vec![first], body.len());
    while length > 127 {
        bytes.push(length as u8 | 0x80);
        length >>= 7;
    }
    bytes.push(length as u8);
    bytes.extend(body);
    let kind = if verb.ends_with("ACK") || verb == "PINGRESP" { "Response" } else { "Request" };
    let verb = verb.trim_end_matches('1');
    Encoded { bytes, line: format!("Protocol=MQTT;{kind}: command={verb}{details}") }
}
