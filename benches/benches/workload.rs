//! Inputs and the baseline for `peers/audit.py`.
//!
//! - `workload log|capture SITES ROUNDS PATH` writes a simulated deployment; a log also gets
//!   `PATH.regex`.
//! - `workload bare LOG FORMAT` finds the groups of each line with the first expression that matches.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufRead, BufReader, BufWriter};

use benches::{Deployment, Error, LOG_FORMAT, Medium, Story};
use regex::bytes::RegexBuilder;

fn main() -> Result<(), Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let count = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bare", log, format] => bare_pass(log, format)?,
        [kind @ ("log" | "capture"), sites, rounds, path] => {
            let medium = if kind == "log" { Medium::Log } else { Medium::Capture };
            if kind == "log" {
                fs::write(format!("{path}.regex"), LOG_FORMAT)?;
            }
            let deployment = Deployment::new(1, Story::routines()).sites(sites.parse()?);
            deployment.rounds(rounds.parse()?).write(medium, BufWriter::new(File::create(path)?))?
        }
        _ => return Ok(()),
    };
    println!("{count}");
    Ok(())
}

fn bare_pass(log: &str, format: &str) -> Result<u64, Error> {
    let mut patterns = Vec::new();
    for source in fs::read_to_string(format)?.lines().filter_map(|line| line.strip_prefix("-r ")) {
        // Java's classes are ASCII, which is also the faster choice.
        let regex = RegexBuilder::new(source).unicode(false).build()?;
        patterns.push((regex.capture_locations(), regex));
    }
    let (mut input, mut line, mut matched) = (BufReader::new(File::open(log)?), Vec::new(), 0);
    while input.read_until(b'\n', &mut line)? > 0 {
        let text = line.strip_suffix(b"\n").unwrap_or(&line);
        let mut tried = patterns.iter_mut();
        matched += u64::from(
            tried.any(|(groups, regex)| regex.captures_read(black_box(groups), text).is_some()),
        );
        line.clear();
    }
    Ok(matched)
}
