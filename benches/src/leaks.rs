//! Looking for planted secrets in everything that an audit writes.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::Path;

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use flate2::read::GzDecoder;
use ltl::audit::Report;
use lts::System;

use crate::values::{json, url};
use crate::{Error, Secret};

/// How much of a secret is a leak, so that one cut short is found too.
const PREFIX: usize = 12;

/// A secret found in an output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leak {
    /// The [origin](Secret::origin) of the secret.
    pub origin: String,
    /// The spelling that was found.
    pub spelling: String,
}

/// Finds secrets in any letter case: plain, escaped for URLs, JSON or HTML, or in base64 at any
/// alignment, and each of those again in hex, URL or JSON escapes, or gzip in hex.
pub struct LeakFinder {
    searcher: AhoCorasick,
    leaks: Vec<Leak>,
}

impl LeakFinder {
    /// A finder of these secrets.
    pub fn new(secrets: &[Secret]) -> Result<Self, Error> {
        let mut leaks = BTreeSet::new();
        for Secret { value, origin } in secrets {
            let start = &value[..value.len().min(PREFIX)];
            let html = quick_xml::escape::escape(start);
            let numeric =
                html.replace("&quot;", "&#34;").replace("&amp;", "&#38;").replace("&lt;", "&#60;");
            let form = url(start.as_bytes()).replace("%20", "+");
            let escaped =
                [start.into(), url(start.as_bytes()), form, json(start), html.into(), numeric];
            for inner in escaped.into_iter().chain((0..3).flat_map(|shift| base64(start, shift))) {
                let outer = [hex::encode(&inner), url(inner.as_bytes()), json(&inner), inner];
                leaks.extend(outer.map(|spelling| Leak { origin: origin.clone(), spelling }));
            }
        }
        let spellings = leaks.iter().map(|leak| &leak.spelling);
        let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(spellings)?;
        Ok(Self { searcher, leaks: leaks.into_iter().collect() })
    }

    /// The secrets in `output`.
    pub fn find(&self, output: &[u8]) -> BTreeSet<&Leak> {
        let found = self.searcher.find_overlapping_iter(output);
        let mut leaks: BTreeSet<_> = found.map(|hit| &self.leaks[hit.pattern()]).collect();
        for run in output.split(|byte| !byte.is_ascii_hexdigit()) {
            if run.starts_with(b"1f8b08") {
                let packed = hex::decode(&run[..run.len() & !1]).unwrap_or_default();
                let mut text = Vec::new();
                // What comes before the cut in a shortened value still counts.
                let _ = GzDecoder::new(&packed[..]).read_to_end(&mut text);
                leaks.extend(self.find(&text));
            }
        }
        leaks
    }
}

/// The characters of base64, in both alphabets, that `text` alone decides after `shift` bytes.
fn base64(text: &str, shift: usize) -> [String; 2] {
    let shifted = [&[0; 2][..shift], text.as_bytes()].concat();
    let encoded = BASE64_STANDARD_NO_PAD.encode(&shifted);
    let own = &encoded[(shift * 8).div_ceil(6)..shifted.len() * 8 / 6];
    [own.into(), own.replace('+', "-").replace('/', "_")]
}

/// The name and content of each output of an audit.
pub fn outputs(system: &System, report: &Report) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let folder = tempfile::tempdir()?;
    report.write_to(folder.path())?;
    report.write_events_to(system, folder.path())?;
    let models = system.components().iter().map(|component| component.model().to_dot());
    let mut outputs = vec![
        ("summary".into(), report.to_string().into()),
        ("system".into(), serde_json::to_vec(system)?),
        ("learned models".into(), models.collect::<String>().into()),
    ];
    read_files(folder.path(), &mut outputs)?;
    Ok(outputs)
}

fn read_files(folder: &Path, outputs: &mut Vec<(String, Vec<u8>)>) -> Result<(), Error> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            read_files(&entry.path(), outputs)?;
        } else {
            outputs.push((entry.file_name().to_string_lossy().into(), fs::read(entry.path())?));
        }
    }
    Ok(())
}
