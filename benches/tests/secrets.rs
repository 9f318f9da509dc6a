//! No planted secret appears in any output.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use benches::{Deployment, LeakFinder, Medium, Secret, Story, outputs};
use cktail::{Capture, Format, Reader};
use lts::{Budget, Log};

/// Leaves out the plots that only repeat a login, which the study covers.
fn stories() -> impl Iterator<Item = Story> {
    let repeats = ["lock-out", "guessed", "failures", "default-"];
    Story::all().into_iter().filter(move |story| !repeats.iter().any(|r| story.name().contains(r)))
}

fn assert_no_leak(secrets: &[Secret], outputs: &[(String, Vec<u8>)]) {
    let finder = LeakFinder::new(secrets).unwrap();
    let mut leaks = BTreeMap::new();
    for (name, content) in outputs {
        for leak in finder.find(content) {
            leaks.entry(&leak.origin).or_insert((name, &leak.spelling));
        }
    }
    let list: String = leaks.iter().map(|leak| format!("{leak:?}\n")).collect();
    assert!(leaks.is_empty(), "{} of {} secrets leak:\n{list}", leaks.len(), secrets.len());
}

fn audit_keeps_secrets(medium: Medium) {
    let deployment = Deployment::new(2, stories());
    let system = cktail::learn(deployment.read(medium).unwrap()).unwrap();
    let report = ltl::audit::audit(&system).unwrap();
    assert_no_leak(&deployment.secrets(medium), &outputs(&system, &report).unwrap());
}

#[test]
fn the_audit_of_a_capture_keeps_secrets() {
    audit_keeps_secrets(Medium::Capture);
}

#[test]
fn the_audit_of_a_log_keeps_secrets() {
    audit_keeps_secrets(Medium::Log);
}

#[test]
fn errors_keep_secrets() {
    let deployment = Deployment::new(3, stories());
    let mut text = Vec::new();
    deployment.write(Medium::Log, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let wrong: Format = "-r ^never (?<label>matches)".parse().unwrap();
    let mut errors = String::new();
    // Without its date and ends, more of a line fits in an excerpt.
    let messages: BTreeSet<_> =
        text.lines().filter_map(|line| line.splitn(5, ';').last()).collect();
    for line in messages {
        for reader in [&wrong as &dyn Reader, &Capture::new()] {
            let read =
                reader.read_into(&mut Log::new(), "log", &mut line.as_bytes(), &Budget::new());
            errors += &format!("{0}\n{0:?}\n", read.unwrap_err());
        }
    }
    assert_no_leak(&deployment.secrets(Medium::Log), &[("errors".into(), errors.into())]);
}

#[test]
fn the_finder_sees_every_secret_in_the_input() {
    let deployment = Deployment::new(2, stories());
    let mut text = Vec::new();
    deployment.write(Medium::Log, &mut text).unwrap();
    let secrets = deployment.secrets(Medium::Log);
    let finder = LeakFinder::new(&secrets).unwrap();
    let found: BTreeSet<_> = finder.find(&text).into_iter().map(|leak| &leak.origin).collect();
    let hidden: Vec<_> = secrets.iter().filter(|secret| !found.contains(&secret.origin)).collect();
    assert!(secrets.len() > 300 && hidden.is_empty(), "{hidden:?}");
}

#[test]
fn the_finder_sees_through_encodings() {
    let finder = LeakFinder::new(&[Secret { value: "k9\"<x&Zq41".into(), origin: "".into() }]);
    let finder = finder.unwrap();
    let base64 = ["", "a", "ab"].map(|lead| BASE64_STANDARD.encode(format!("{lead}k9\"<x&Zq41!")));
    let others =
        ["k9%22%3cx%26Zq41", "k9\\\"<x&Zq41", "k9&quot;&lt;x&amp;Zq41", "6B39223C78265A713431"];
    for text in base64.iter().map(String::as_str).chain(others) {
        assert!(!finder.find(text.as_bytes()).is_empty(), "{text}");
    }
    assert!(finder.find(b"k9 *** Zq41").is_empty());
}
