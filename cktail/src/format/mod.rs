//! Format files: a date pattern and regular expressions that turn lines into events.

mod batch;
mod event;
mod java;
pub(crate) mod kind;
pub(crate) mod pairs;
mod patterns;
mod reading;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;

use lts::{Budget, Log};

use crate::text::date::DatePattern;
use crate::text::{self, Sink};
use crate::{ReadError, Reader};
use patterns::{Pattern, Patterns};

/// How to read a log of lines: a format file of the CkTail tool.
///
/// A `-d` line gives a Java date pattern. Each `-r` line gives a Java regular expression with the
/// groups `date`, `label` and `param1`, `param2`…, and optionally `from`, `to`, `protocol`,
/// `session`, `connection` and `exchange`. Any other named group is a parameter of that name.
///
/// ```
/// let format: cktail::Format = r"-r (?<param1>\S+) (?<param2>\S+) (?<label>\w+)".parse()?;
/// let log = format.read_str("Host=phone Dest=lamp on\n???")?;
/// assert_eq!((log.len(), log.unread()), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Format {
    date: DatePattern,
    patterns: Patterns,
}

/// Why a format file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// It could not be opened or read.
    #[error("cannot read {name}: {error}")]
    Io {
        /// The file.
        name: String,
        /// The cause.
        error: io::Error,
    },
    /// It is over [`Format::MAX_BYTES`], or its expressions compile to too much.
    #[error("the format is too large: the limits are 1 MiB of text and 10 MiB once compiled")]
    TooLarge,
    /// It has no regular expression, and no TOML setting.
    #[error("the format has no line that starts with -r and no TOML setting, so it reads nothing")]
    NoPattern,
    /// One of its lines is wrong.
    #[error("line {line}, column {column} of the format: {problem}")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// The character in the line, from 1.
        column: usize,
        /// What is wrong.
        problem: String,
    },
}

/// What is wrong with a pattern, and at which byte.
#[derive(Debug)]
pub(crate) struct Flaw {
    offset: usize,
    pub(crate) problem: String,
}

impl Flaw {
    pub(crate) fn new(offset: usize, problem: impl Into<String>) -> Self {
        Self { offset, problem: problem.into() }
    }
}

impl Format {
    /// The largest format file.
    pub const MAX_BYTES: usize = 1 << 20;
    /// The longest line of a log, in bytes. A longer one is counted as unread.
    pub const MAX_LINE_BYTES: usize = 8 << 20;

    /// Loads a format file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        load(path.as_ref())?.parse()
    }

    /// Reads a log from a file. [`Reader::read_into`] takes any input, and a budget.
    pub fn read_file(&self, path: impl AsRef<Path>) -> Result<Log, ReadError> {
        let mut log = Log::new();
        self.read_file_into(&mut log, path.as_ref(), &Budget::new())?;
        Ok(log)
    }

    /// Reads a log from text.
    pub fn read_str(&self, text: &str) -> Result<Log, ReadError> {
        let mut log = Log::new();
        self.read_into(&mut log, "the text", &mut text.as_bytes(), &Budget::new())?;
        Ok(log)
    }
}

/// The text of a format file of either kind, cut just past the limit.
pub(crate) fn load(path: &Path) -> Result<String, FormatError> {
    let (mut bytes, limit) = (Vec::new(), Format::MAX_BYTES as u64 + 1);
    File::open(path)
        .and_then(|file| text::decode(file).take(limit).read_to_end(&mut bytes))
        .map_err(|error| FormatError::Io { name: path.display().to_string(), error })?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl FromStr for Format {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        if text.len() > Self::MAX_BYTES {
            return Err(FormatError::TooLarge);
        }
        let (mut date, mut patterns) = (None, Vec::new());
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (index, line) in text.split(['\n', '\r']).enumerate() {
            let content = line.trim_start();
            if content.is_empty() || content.starts_with('#') {
                continue;
            }
            let (option, rest) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
            let rest = rest.trim_start();
            let locate = |part: &str, flaw: Flaw| FormatError::Syntax {
                line: index + 1,
                column: line[..line.len() - part.len() + flaw.offset].chars().count() + 1,
                problem: flaw.problem,
            };
            let refuse = |problem| Err(locate(content, Flaw::new(0, problem)));
            match option {
                "-d" | "-r" if rest.is_empty() => return refuse("a pattern must follow"),
                "-d" if date.is_some() => return refuse("a format has one -d line at most"),
                "-d" => date = Some(DatePattern::new(rest).map_err(|flaw| locate(rest, flaw))?),
                "-r" => patterns.push(Pattern::new(rest).map_err(|flaw| locate(rest, flaw))?),
                _ => return refuse("expected -d and a date pattern, -r and an expression, or #"),
            }
        }
        if patterns.is_empty() {
            return Err(FormatError::NoPattern);
        }
        let patterns = Patterns::new(patterns).ok_or(FormatError::TooLarge)?;
        Ok(Self { date: date.unwrap_or_default(), patterns })
    }
}

impl Reader for Format {
    fn read_into(
        &self,
        log: &mut Log,
        name: &str,
        input: &mut dyn Read,
        budget: &Budget,
    ) -> Result<(), ReadError> {
        let mut sink = Sink::new(log, name, budget);
        reading::read(self, &mut sink, input)?;
        sink.finish()
    }

    fn recognises(&self, start: &[u8]) -> bool {
        reading::matches_any(self, &text::preview(start))
    }
}
