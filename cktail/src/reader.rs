//! What every reader of events offers.

use std::fs::File;
use std::io;
use std::path::Path;

use lts::{Budget, Log, LogFull, Stop, Unread};

/// Turns one kind of input into events.
pub trait Reader {
    /// Appends the events of `input` to `log`, under a new [`lts::Source`] called `name`.
    ///
    /// What cannot be read is counted in that source, and an input that gives no event is an
    /// error. After an error, `log` keeps the events read so far.
    fn read_into(
        &self,
        log: &mut Log,
        name: &str,
        input: &mut dyn io::Read,
        budget: &Budget,
    ) -> Result<(), ReadError>;

    /// Appends the events of a file to `log`.
    fn read_file_into(&self, log: &mut Log, path: &Path, budget: &Budget) -> Result<(), ReadError> {
        let name = path.display().to_string();
        match File::open(path) {
            Ok(mut file) => self.read_into(log, &name, &mut file, budget),
            Err(error) => Err(ReadError::Io { name, error }),
        }
    }
}

/// Why an input gave no log.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It could not be opened or read.
    #[error("cannot read {name}: {error}")]
    Io {
        /// The input.
        name: String,
        /// The cause.
        error: io::Error,
    },
    /// It holds nothing, or only blank lines.
    #[error("{name} is empty")]
    Empty {
        /// The input.
        name: String,
    },
    /// None of its lines gave an event.
    #[error(
        "{name} gave no event from {lines} line(s); line {} {}: {}",
        first.position, first.reason, first.excerpt
    )]
    NothingRead {
        /// The input.
        name: String,
        /// How many lines were tried.
        lines: u64,
        /// The first of them.
        first: Unread,
    },
    /// It has more lines than a position can count.
    #[error("{name} has more than {} lines", u32::MAX)]
    TooManyLines {
        /// The input.
        name: String,
    },
    /// The log is full.
    #[error(transparent)]
    Full(#[from] LogFull),
    /// The budget ran out.
    #[error("reading stopped: {0}")]
    Stopped(#[from] Stop),
}
