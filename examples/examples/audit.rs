//! Audits logs against the ENISA security measures.

use std::error::Error;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use cktail::{Format, Learner, Reader};
use clap::Parser;
use ltl::audit::{Auditor, Report, Rulebook};
use lts::{Budget, Log};

/// Learns a model of each component in the logs, and checks the ENISA security measures.
#[derive(Parser)]
struct Arguments {
    /// The logs, which are merged by time.
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The format file of the logs.
    #[arg(long)]
    format: PathBuf,
    /// The folder for the report and the models.
    #[arg(long, default_value = "audit-out")]
    out: PathBuf,
    /// Also write events.jsonl.
    #[arg(long)]
    events: bool,
    /// A file of rules and properties that add to, replace or disable the built-in ones.
    #[arg(long)]
    rules: Vec<PathBuf>,
    /// The length of the futures that kTail compares.
    #[arg(short, default_value_t = 2)]
    k: usize,
    /// A parameter whose values the models keep.
    #[arg(long)]
    keep: Vec<String>,
    /// A parameter that the models leave out.
    #[arg(long)]
    hide: Vec<String>,
    /// Give the verdict `unknown` to what is not checked after this many seconds.
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<u64>,
    /// Show passwords, tokens and personal data.
    #[arg(long)]
    reveal_secrets: bool,
    /// Exit with status 1 if a measure is violated.
    #[arg(long)]
    deny: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match run(&arguments) {
        Ok(report) => ExitCode::from(u8::from(arguments.deny && report.violations().count() > 0)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &Arguments) -> Result<Report, Box<dyn Error>> {
    let mut rules = Rulebook::builtin();
    for path in &arguments.rules {
        rules.load_file(path)?;
        for failure in rules.failed_examples()? {
            eprintln!("warning: {failure}");
        }
    }

    let format = Format::from_file(&arguments.format)?;
    let mut log = Log::new();
    for input in &arguments.inputs {
        format.read_file_into(&mut log, input, &Budget::new())?;
    }

    let learner = Learner::new().k(arguments.k).reveal_secrets(arguments.reveal_secrets);
    let learner = arguments.keep.iter().fold(learner, |learner, name| learner.keep(name));
    let system =
        arguments.hide.iter().fold(learner, |learner, name| learner.hide(name)).learn(log)?;

    let limit = arguments.time_limit.map(Duration::from_secs);
    let budget = limit.into_iter().fold(Budget::new(), Budget::time);
    let auditor = Auditor::new().rules(rules).budget(budget);
    let report = auditor.reveal_secrets(arguments.reveal_secrets).audit(&system)?;

    report.write_to(&arguments.out)?;
    if arguments.events {
        report.write_events_to(&system, &arguments.out)?;
    }
    // A reader such as `head` may close the pipe, which is no failure of the audit.
    let out = arguments.out.display();
    let _ = writeln!(std::io::stdout(), "{report}\nThe report and the models are in {out}.");
    Ok(report)
}
