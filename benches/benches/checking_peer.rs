//! Our side of the study of checking: `checking_peer STATES FILE` writes a model to the file for
//! the peer, and prints the time of each property on it as one JSON line.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Instant;

use benches::Error;
use benches::checking::{PROPERTIES, server};
use lts::{Atom, Lts};
use serde_json::json;

fn main() -> Result<(), Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [states, path] = &arguments[..] else { return Ok(()) };
    let Ok(states) = states.parse() else { return Ok(()) };
    let model = server(states, 7);
    write(&model, BufWriter::new(File::create(path)?))?;

    let mut results = Vec::new();
    for (kind, formula) in PROPERTIES {
        let start = Instant::now();
        let holds = ltl::check(&model, &formula.parse()?)?.holds();
        let seconds = start.elapsed().as_secs_f64();
        results.push(json!({"kind": kind, "formula": formula, "holds": holds, "seconds": seconds}));
    }
    println!("{}", json!(results));
    Ok(())
}

/// In the format that `peers/checking.cc` describes.
fn write(model: &Lts, mut file: impl Write) -> std::io::Result<()> {
    let names: Vec<String> = model.atoms().map(Atom::to_string).collect();
    writeln!(file, "{} {}", model.state_count(), names.join(" "))?;
    for (_, step) in model.transitions() {
        let letter: u32 = model.label_set(step.labels).iter().map(|atom| 1 << atom.index()).sum();
        writeln!(file, "{} {letter} {}", step.source.index(), step.target.index())?;
    }
    file.flush()
}
