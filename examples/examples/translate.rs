//! Translates a formula to a Büchi automaton, and writes that in HOA.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Parser};
use encoding_rs_io::DecodeReaderBytesBuilder;
use ltl::{Automaton, Formula};

const MAX_FORMULA_MIB: u64 = 4;
const MAX_AUTOMATA_MIB: u64 = 256;

/// Writes the transition-based generalised Büchi automaton of an LTL formula, in HOA.
#[derive(Parser)]
#[command(group = ArgGroup::new("input").required(true))]
struct Arguments {
    /// The formula, in the syntax of Spot, Spin or NuSMV; `-` reads it from standard input.
    #[arg(group = "input")]
    formula: Option<String>,
    /// Read one formula from this file.
    #[arg(long, short = 'F', group = "input")]
    file: Option<PathBuf>,
    /// Read automata in HOA from this file, or `-`, and write them reduced.
    #[arg(long, value_name = "FILE", group = "input", conflicts_with = "simplify")]
    reduce: Option<PathBuf>,
    /// Write the simplified formula in place of its automaton.
    #[arg(long)]
    simplify: bool,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    if let Some(path) = arguments.reduce {
        let text = read(&path, MAX_AUTOMATA_MIB)?;
        let mut automata = Automaton::from_hoa_stream(&text).peekable();
        automata.peek().ok_or("the input holds no automaton")?;
        for automaton in automata {
            out.write_all(automaton?.reduced().to_hoa().as_bytes())?;
        }
        return Ok(());
    }
    let text = match arguments.formula {
        Some(text) if text != "-" => text,
        _ => read(arguments.file.as_deref().unwrap_or("-".as_ref()), MAX_FORMULA_MIB)?,
    };
    let formula: Formula = text.parse()?;
    if arguments.simplify {
        writeln!(out, "{}", formula.simplify())?;
    } else {
        out.write_all(Automaton::new(&formula)?.to_hoa().as_bytes())?;
    }
    Ok(())
}

/// The text of a file, or of standard input for `-`.
fn read(path: &Path, max_mib: u64) -> Result<String, String> {
    let is_piped = path == Path::new("-");
    let attempt = || {
        let bytes: Box<dyn Read> =
            if is_piped { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut limited = DecodeReaderBytesBuilder::new().build(bytes).take((max_mib << 20) + 1);
        let text = io::read_to_string(&mut limited);
        if limited.limit() == 0 {
            return Err(io::Error::other(format!("it is larger than {max_mib} MiB")));
        }
        text
    };
    let name = if is_piped { "standard input".into() } else { path.to_string_lossy() };
    attempt().map_err(|error| format!("cannot read {name}: {error}"))
}
