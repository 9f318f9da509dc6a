//! Which class of secret a named value is. Names are matched by whole words.

use std::sync::LazyLock;

use regex::Regex;

use super::structure::pattern;
use super::{Class, words};

/// Longer names are text, not names.
const MAX_NAME: usize = 96;

/// What a name promises, to be confirmed by the value.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    Certain(Class),
    /// `pass` and `pw`, which also mean other things.
    ShortPassword,
    Pin,
    /// `key`, `auth` and `sid`, which are secrets only with a long value.
    LongToken,
    Coordinate,
    Place,
    Number(Class, usize),
    /// An id, whose digits may pass the card checksum by chance.
    Serial,
}

/// The class of a datum, from its name or else from its whole value.
pub(super) fn classify(name: &str, value: &str) -> Option<Class> {
    let promise = promise_of(name);
    let by_name = promise.and_then(|promise| confirm(promise, value));
    match by_name.filter(|_| !is_placeholder(value)) {
        Some(Class::Password) if PASSWORD_HASH.is_match(value) => Some(Class::Digest),
        Some(class) => Some(class),
        None => (promise != Some(Promise::Serial) && is_card(value)).then_some(Class::Payment),
    }
}

/// Whether a value under this name may be a secret.
pub(super) fn names_a_secret(name: &str) -> bool {
    promise_of(name).is_some_and(|promise| promise != Promise::Serial)
}

static PASSWORD_HASH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^(?:\$(?:[1256y]|2[abxy]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$|\{s?(?:sha\d*|md5)\}|(?:sha-?\d+|md5|pbkdf2\w*)[:$])",
    )
});
static COORDINATES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^[\[( ]*[+-]?\d{1,3}\.\d{2,}[NS]?[,; ]+[+-]?\d{1,3}\.\d{2,}"));
static STREET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^\d{1,5}[a-z]?,?[ +](?:[\w.]+[ +]){0,4}(?:street|st|road|rd|avenue|ave|lane|drive|way|boulevard|blvd|rue)\b",
    )
});
static EMBEDDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
        (://(?u:[^\ \t\r\n/:@]*:[^\ \t\r\n/@]+)@)
        | (\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* | -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY-----[\w\s+/=\\]*)
        | (\$G[PN](?:GGA|RMC|GLL),[\w.,]*\d,[NS],[\d.]+,[EW] | \bgeo:-?\d+\.\d+,-?\d+\.\d+)
        | ((?:://)?[\w.+-]{1,64}@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b)",
    )
});

/// Secrets that their shape gives away, anywhere in `text`, each with a name for it.
pub(super) fn embedded(text: &str) -> Vec<(&'static str, &str, Class)> {
    let mut found = Vec::new();
    if text.len() < 6 || !EMBEDDED.is_match(text) {
        return found;
    }
    for groups in EMBEDDED.captures_iter(text) {
        let whole = groups.get_match().as_str();
        if groups.get(1).is_some() {
            let (user, password) = whole[3..whole.len() - 1].split_once(':').unwrap_or_default();
            found.extend([("user", user, Class::User), ("password", password, Class::Password)]);
        } else if groups.get(2).is_some() {
            found.push(("token", whole, Class::Token));
        } else if groups.get(3).is_some() {
            found.push(("location", whole, Class::Location));
        } else if is_mailbox(whole) {
            found.push(("email", whole, Class::Email));
        }
    }
    found
}

/// Rules out a URL's user, `logo@2x.png`, systemd units and SSH algorithm names.
fn is_mailbox(address: &str) -> bool {
    let ending = address.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_file = matches!(
        &*ending,
        "png" | "jpg" | "jpeg" | "gif" | "svg" | "webp" | "js" | "css" | "json" | "service"
    );
    !(is_file
        || address.starts_with("://")
        || address.ends_with("@openssh.com")
        || address.ends_with("@libssh.org"))
}

fn is_placeholder(value: &str) -> bool {
    const WORDS: &[&str] = &[
        "true",
        "false",
        "yes",
        "no",
        "on",
        "off",
        "null",
        "nil",
        "none",
        "undefined",
        "required",
        "optional",
        "missing",
        "invalid",
        "incorrect",
        "wrong",
        "expired",
        "redacted",
        "hidden",
        "masked",
        "filtered",
        "removed",
        "deleted",
        "enabled",
        "disabled",
        "set",
        "unset",
        "n/a",
    ];
    let bare = value.trim_matches(['<', '>', '[', ']', '(', ')', '"', '\'', ' ', '.']);
    bare.chars().all(|c| matches!(c, '*' | 'x' | 'X' | '•' | '-'))
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(bare))
}

fn confirm(promise: Promise, value: &str) -> Option<Class> {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let (class, confirmed) = match promise {
        Promise::Certain(Class::Token) => (Class::Token, value.len() >= 4),
        Promise::Certain(class) => (class, true),
        Promise::ShortPassword => {
            let is_count = digits == value.len() && digits < 4;
            (Class::Password, !is_count && !value.starts_with('/'))
        }
        Promise::Pin => (Class::Password, digits == value.len() && (4..=12).contains(&digits)),
        Promise::LongToken => {
            let is_opaque = value.len() >= 12 && digits > 0 && !value.contains([' ', '.', ':']);
            (Class::Token, is_opaque)
        }
        Promise::Coordinate => {
            let decimals = value.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            let in_range = value.parse::<f64>().is_ok_and(|x| x != 0.0 && x.abs() <= 180.0);
            (Class::Location, decimals >= 2 && in_range)
        }
        Promise::Place => (Class::Location, COORDINATES.is_match(value) || STREET.is_match(value)),
        Promise::Number(class, least) => (class, digits >= least),
        Promise::Serial => return None,
    };
    confirmed.then_some(class)
}

fn promise_of(name: &str) -> Option<Promise> {
    use {Class::*, Promise::*};
    if name.is_empty() || name.len() > MAX_NAME {
        return None;
    }
    // The last two words decide: `wifi_password` is a password, and `password_length` is not.
    let lower = name.to_ascii_lowercase();
    let (mut before, mut last, mut is_hashed, mut is_flag) = ("", "", false, false);
    for word in words(name) {
        let start = word.as_ptr().addr() - name.as_ptr().addr();
        match &lower[start..start + word.len()] {
            "hash" | "hashed" | "md" | "sha" => is_hashed = true,
            "has" | "is" | "use" | "show" | "need" | "needs" | "require" | "remember" | "min"
            | "max" | "gpio" => is_flag = true,
            "new" | "old" | "confirm" | "confirmation" | "value" | "plain" | "text" | "enc"
            | "encrypted" | "hex" | "base" | "b" | "mg" | "dl" | "mmol" | "deg" => {}
            word if word.starts_with(|c: char| c.is_ascii_digit()) => {}
            word => (before, last) = (last, word),
        }
    }
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let promise = match (before, last) {
        _ if is_flag => return None,
        ("low" | "high" | "band", "pass") => return None,
        ("csrf" | "xsrf" | "page" | "next" | "continuation" | "sync" | "coap", "token") => {
            return None;
        }
        (_, "csrftoken" | "csrfmiddlewaretoken" | "pagetoken") => return None,
        ("" | "user" | "login" | "admin", "pwd") | (_, "pass" | "pw") => ShortPassword,
        (_, "passcode" | "passphrase" | "psk" | "passkey" | "loginpas" | "credentials")
        | ("pass", "word" | "code" | "phrase")
        | ("wifi" | "wpa" | "wep" | "wlan" | "shared" | "network", "key") => Certain(Password),
        _ if ends(&["password", "passwd", "pwd"]) => Certain(Password),
        (_, "pin" | "pincode" | "otp") | ("pin", "code") => Pin,
        (
            "api" | "access" | "secret" | "private" | "auth" | "app" | "session" | "device",
            "key",
        )
        | ("session", "id")
        | (_, "jwt" | "bearer" | "apikey" | "authkey" | "accesskey" | "sysauth") => Certain(Token),
        _ if ends(&["token", "secret", "sessionid", "sessid"]) => Certain(Token),
        ("" | "x", "key") | (_, "auth" | "sid" | "session" | "sess") => LongToken,
        (_, "sig" | "signature" | "hmac") | ("password" | "auth", "digest") => Certain(Digest),
        (_, "user" | "username" | "usr" | "login" | "loginuse" | "uname")
        | ("user" | "login" | "account", "name") => Certain(User),
        (_, "lat" | "latitude" | "lon" | "lng" | "long" | "longitude") => Coordinate,
        (_, "street" | "postcode" | "zipcode") | ("home" | "postal" | "street", "address") => {
            Certain(Location)
        }
        (
            _,
            "gps" | "geo" | "loc" | "location" | "geolocation" | "position" | "pos" | "address",
        )
        | (_, "coordinates" | "coords" | "latlon" | "latlng") => Place,
        ("card" | "cc", "number" | "num" | "no") | ("credit", "card") => Number(Payment, 12),
        (_, "iban" | "cardnumber" | "creditcard") => Number(Payment, 12),
        (_, "cvv" | "cvc") => Number(Payment, 3),
        (_, "phone" | "telephone" | "tel" | "mobile" | "msisdn")
        | ("phone" | "mobile", "number" | "no") => Number(Phone, 7),
        ("heart" | "pulse" | "respiratory", "rate")
        | ("blood", "pressure" | "sugar" | "oxygen")
        | ("glucose" | "insulin", "level" | "dose")
        | ("body", "weight" | "temperature" | "temp")
        | ("oxygen", "saturation")
        | ("sp", "o")
        | (_, "heartrate" | "bpm" | "glucose" | "spo" | "systolic" | "diastolic" | "ecg" | "bmi")
        | (_, "insulin" | "bloodpressure") => Number(Health, 1),
        ("blood", "type" | "group") | (_, "diagnosis" | "medication" | "allergies") => {
            Certain(Health)
        }
        ("first" | "last" | "full" | "given" | "family" | "patient" | "owner", "name")
        | (_, "firstname" | "lastname" | "fullname" | "surname") => Certain(Identity),
        ("of", "birth")
        | ("birth", "date")
        | ("national", "id")
        | ("passport" | "security", "number" | "no")
        | (_, "ssn" | "dob" | "birthdate" | "birthday" | "passport") => Number(Identity, 4),
        (
            _,
            "id" | "uid" | "serial" | "sn" | "imei" | "imsi" | "iccid" | "order" | "seq" | "nonce",
        )
        | (_, "ref" | "counter" | "ts" | "time" | "timestamp" | "tracking")
        | ("serial" | "order" | "sequence" | "tracking", _) => Serial,
        _ => return None,
    };
    let is_credential = matches!(promise, Certain(Password | Token) | ShortPassword);
    Some(if is_hashed && is_credential { Certain(Digest) } else { promise })
}

/// A number of a major card scheme with a valid Luhn checksum.
fn is_card(value: &str) -> bool {
    if !(15..=19).contains(&value.len())
        || !value.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b' ' | b'-' | b'+'))
    {
        return false;
    }
    let digits: Vec<u32> = value.chars().filter_map(|c| c.to_digit(10)).collect();
    let is_scheme = matches!(
        (&digits[..], digits.len()),
        ([4, ..] | [5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6, 5, ..] | [3, 5, ..], 16)
            | ([2, 2..=7, ..], 16)
            | ([3, 4 | 7, ..], 15)
    );
    let weighted = |(place, digit): (usize, &u32)| match place % 2 {
        0 => *digit,
        _ => digit * 2 % 10 + digit / 5,
    };
    is_scheme && digits.iter().rev().enumerate().map(weighted).sum::<u32>() % 10 == 0
}
