//! TLS and DTLS: the hellos in full, and random bytes for what they encrypt.

use fastrand::Rng;

use super::{Encoded, Encoder, Message, Protocol, Side, counted};
use crate::values::random;

const TLS_1_2: u16 = 0x0303;
const TLS_1_3: u16 = 0x0304;
const VERSIONS: [(&str, u16); 7] = [
    ("SSLv3", 0x0300),
    ("TLSv1", 0x0301),
    ("TLSv1.1", 0x0302),
    ("TLSv1.2", TLS_1_2),
    ("TLSv1.3", TLS_1_3),
    ("DTLSv1.0", 0xfeff),
    ("DTLSv1.2", 0xfefd),
];

impl Encoder {
    /// `hello VERSION | CODE NAME | …`, `alert`, or `data LENGTH`.
    pub(super) fn tls(&mut self, message: &Message, rng: &mut Rng) -> Encoded {
        let (kind, payload, said) = match message.verb {
            "hello" => {
                let (payload, said) = self.hello(message, rng);
                (22, payload, said)
            }
            "alert" => (21, vec![2, 40], "command=Alert description=handshake_failure".into()),
            _ => {
                let length = message.argument.parse().expect("a length");
                (23, random(rng, length), "command=ApplicationData".into())
            }
        };
        // Clients put an old version on their first record, for the sake of old servers.
        let first = kind == 22 && message.side == Side::Client && self.protocol == Protocol::Tls;
        let version = if first { self.version.min(0x0301) } else { self.version };
        let mut bytes = [&[kind][..], &version.to_be_bytes()].concat();
        let mut name = "TLS";
        if self.protocol == Protocol::Dtls {
            let count = &mut self.records[message.side as usize];
            bytes.extend([0, u8::from(kind == 23), 0, 0, 0, 0]);
            bytes.extend(count.to_be_bytes());
            *count += 1;
            name = "DTLS";
        }
        bytes.extend(counted(2, &payload));
        Encoded { bytes, line: format!("Protocol={name};{}: {said}", message.kind()) }
    }

    fn hello(&mut self, message: &Message, rng: &mut Rng) -> (Vec<u8>, String) {
        let known = VERSIONS.iter().find(|(name, _)| *name == message.argument);
        let version = known.expect("a version of TLS").1;
        self.version = if version == TLS_1_3 { TLS_1_2 } else { version };
        let codes = message.rest.iter().map(|suite| hex::decode(&suite[..4]).expect("a code"));
        let codes: Vec<u8> = codes.flatten().collect();
        let names = message.rest.iter().map(|suite| String::from_utf8_lossy(&suite[5..]));
        let names = names.collect::<Vec<_>>().join(",");
        let datagrams = self.protocol == Protocol::Dtls;

        let mut body = [&self.version.to_be_bytes()[..], &random(rng, 32), &[0]].concat();
        let mut extensions = Vec::new();
        let mut extend =
            |kind: u8, data: &[u8]| extensions.extend([&[0, kind], &counted(2, data)[..]].concat());
        let (kind, said) = if message.side == Side::Client {
            body.extend(datagrams.then_some(0));
            body.extend(counted(2, &codes));
            body.extend([1, 0]);
            extend(0, &counted(2, &[&[0], &counted(2, b"cloud.example")[..]].concat()));
            if version == TLS_1_3 {
                extend(43, &[8, 3, 4, 3, 3, 3, 2, 3, 1]);
            }
            (1, format!("command=ClientHello version={};ciphers={names}", message.argument))
        } else {
            body.extend(codes);
            body.push(0);
            if version == TLS_1_3 {
                extend(43, &[3, 4]);
            }
            (2, format!("command=ServerHello version={};cipher={names}", message.argument))
        };
        if !extensions.is_empty() {
            body.extend(counted(2, &extensions));
        }
        let whole = counted(3, &body);
        let fragment = if datagrams { [&whole[..3], &[0; 5]].concat() } else { Vec::new() };
        ([&[kind], &fragment[..], &whole].concat(), said)
    }
}
