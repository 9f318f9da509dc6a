//! The values that fill the `${…}` of a story.

use std::collections::BTreeMap;
use std::io::Write;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use fastrand::Rng;
use flate2::{Compression, write::GzEncoder};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const WORDS: [&str; 8] =
    ["larch", "otter", "quartz", "ember", "fjord", "walnut", "heron", "sorrel"];
const LETTERS: &str = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ0123456789";
const DIGITS: &str = "0123456789";
const HEX: &str = "0123456789abcdef";

/// A password, token or personal datum that was planted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Its text.
    pub value: String,
    /// The story, and the name that it has there.
    pub origin: String,
}

/// The values of one telling of a story. Secrets stay the same from round to round.
pub(crate) struct Values {
    rng: Rng,
    pub(crate) secrets: BTreeMap<String, String>,
}

impl Values {
    pub(crate) fn new(rng: Rng) -> Self {
        Self { rng, secrets: BTreeMap::new() }
    }

    /// Fills a template. `turn` counts the repeats of the loop around it.
    pub(crate) fn fill(&mut self, mut template: &str, turn: u32, rng: &mut Rng) -> Vec<u8> {
        let mut out = Vec::new();
        while let Some((before, rest)) = template.split_once("${") {
            let mut depth = 1;
            let end = rest.find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            });
            let end = end.unwrap_or_else(|| panic!("unclosed value in `{template}`"));
            let (name, argument) = rest[..end].split_once(' ').unwrap_or((&rest[..end], ""));
            let argument = self.fill(argument, turn, rng);
            out.extend(unescape(before));
            out.extend(self.value(name, &argument, turn, rng));
            template = &rest[end + 1..];
        }
        out.extend(unescape(template));
        out
    }

    fn value(&mut self, name: &str, argument: &[u8], turn: u32, rng: &mut Rng) -> Vec<u8> {
        let text = String::from_utf8_lossy(argument);
        let size = || text.parse::<usize>().unwrap_or_else(|_| panic!("{name} needs a size"));
        let text = match name {
            "random" => return random(rng, size()),
            "bytes" => return hex::decode(argument).expect("bytes are given in hex"),
            "gzip" => return gzip(argument),
            "jpeg" => return jpeg(rng, size()),
            "image" => return firmware(rng, size()),
            "url" => url(argument),
            "json" => json(&text),
            "xml" => quick_xml::escape::escape(&*text).into(),
            "b64" => BASE64_STANDARD.encode(argument),
            "hex" => hex::encode(argument),
            "upper" => text.to_uppercase(),
            "nonce" => draw(rng, HEX, size()),
            "digits" => draw(rng, DIGITS, size()),
            "n" => rng.u32(1..1000).to_string(),
            "reading" => format!("{:.1}", 15.0 + rng.f64() * 12.0),
            "any" => rng.choice(text.split(',').collect::<Vec<_>>()).unwrap_or_default().into(),
            "digest" => format!(
                "Authorization: Digest username=\"admin\", realm=\"device\", nonce=\"{}\", \
                 uri=\"/\", qop=auth, nc=00000001, cnonce=\"{}\", response=\"{}\"",
                draw(rng, HEX, 32),
                draw(rng, HEX, 16),
                draw(rng, HEX, 32)
            ),
            "jwt" => {
                let parts = [r#"{"alg":"HS256","typ":"JWT"}"#, r#"{"sub":"7","exp":1893456000}"#];
                let [head, claims] = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part));
                format!("{head}.{claims}.{}", self.secret("signature"))
            }
            "guess" => self.secret(&format!("password{turn}")),
            _ => self.secret(name),
        };
        text.into_bytes()
    }

    /// Digits after the name tell apart secrets of one kind.
    fn secret(&mut self, name: &str) -> String {
        let rng = &mut self.rng;
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        self.secrets.entry(name.into()).or_insert_with(|| invent(kind, rng)).clone()
    }
}

fn invent(kind: &str, rng: &mut Rng) -> String {
    let word = WORDS[rng.usize(..WORDS.len())];
    match kind {
        "password" => match rng.u8(..3) {
            0 => format!("{word}-{}-{}", draw(rng, &LETTERS[..25], 4), draw(rng, DIGITS, 2)),
            1 => format!("Q{}7", draw(rng, LETTERS, 10)),
            _ => format!("{}!{word}{}", draw(rng, LETTERS, 4), draw(rng, DIGITS, 2)),
        },
        "odd" => format!("{}&\"<{}%+/=", draw(rng, LETTERS, 5), draw(rng, LETTERS, 4)),
        "phrase" => format!("{} {word} {}", draw(rng, &LETTERS[..25], 6), draw(rng, DIGITS, 3)),
        "token" => draw(rng, LETTERS, 40),
        "signature" => BASE64_URL_SAFE_NO_PAD.encode(random(rng, 32)),
        "key" => draw(rng, &LETTERS[25..], 16),
        "sid" => draw(rng, HEX, 32),
        "email" => format!("{}.{word}@example.org", draw(rng, &LETTERS[..25], 6)),
        "lat" => format!("{:.6}", 40.0 + rng.f64() * 15.0),
        "lon" => format!("{:.6}", 10.0 + rng.f64() * 15.0),
        "phone" => format!("+4479{}", draw(rng, DIGITS, 8)),
        "street" => format!("{} {}{word} Road", rng.u8(10..99), draw(rng, &LETTERS[25..49], 1)),
        "card" => luhn(format!("4{}", draw(rng, DIGITS, 14))),
        "imei" => luhn(format!("35{}", draw(rng, DIGITS, 12))),
        "iban" => {
            let account = rng.u64(10u64.pow(17)..10u64.pow(18));
            // ISO 13616: the country, as the numbers 13 and 14, and 00 go last.
            let check = 98 - (u128::from(account) * 1_000_000 + 131_400) % 97;
            format!("DE{check:02}{account}")
        }
        _ => panic!("no value is called {kind}"),
    }
}

fn luhn(digits: String) -> String {
    let weigh = |(index, digit): (usize, u8)| {
        let value = u32::from(digit - b'0') * (2 - index as u32 % 2);
        value / 10 + value % 10
    };
    let sum: u32 = digits.bytes().rev().enumerate().map(weigh).sum();
    format!("{digits}{}", (10 - sum % 10) % 10)
}

fn draw(rng: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])).collect()
}

pub(crate) fn random(rng: &mut Rng, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rng.fill(&mut bytes);
    bytes
}

/// The markers of a JPEG file around a scan of noise.
fn jpeg(rng: &mut Rng, length: usize) -> Vec<u8> {
    let start =
        b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\xff\xda\0\x08\x01\x01\0\0\x3f\0";
    let scan = (0..length).map(|_| rng.u8(..0xff));
    start.iter().copied().chain(scan).chain([0xff, 0xd9]).collect()
}

/// Machine code as an ESP image starts: uneven bytes, and many zeros.
fn firmware(rng: &mut Rng, length: usize) -> Vec<u8> {
    let code = (0..length).map(|_| if rng.u8(..4) == 0 { 0 } else { rng.u8(..) & rng.u8(..) });
    [0xe9, 0x03, 0x02, 0x20].into_iter().chain(code).collect()
}

fn unescape(text: &str) -> Vec<u8> {
    text.replace("~n", "\n").replace("~r", "\r").replace("~t", "\t").replace("~s", " ").into()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory can be written")
}

pub(crate) fn url(bytes: &[u8]) -> String {
    percent_encode(bytes, RESERVED).to_string()
}

/// The inside of a JSON string.
pub(crate) fn json(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}
