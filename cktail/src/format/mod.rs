//! Format files: a date pattern and regular expressions that turn lines into events.

mod date;
mod event;
mod java;
mod kind;
mod lines;
mod pairs;
mod patterns;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;
use lts::{Budget, Log, Source, Unit};

use crate::{ReadError, Reader};
use date::{Clock, DatePattern};
use lines::{Line, Lines};
use patterns::{Matcher, Pattern, Patterns};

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
    /// It has no regular expression.
    #[error("the format has no line that starts with -r, so it matches nothing")]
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
struct Flaw {
    offset: usize,
    problem: String,
}

impl Flaw {
    fn new(offset: usize, problem: impl Into<String>) -> Self {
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
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| decode(file).take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| FormatError::Io {
                name: path.as_ref().display().to_string(),
                error,
            })?;
        String::from_utf8_lossy(&bytes).parse()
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

/// UTF-8 without a byte order mark, from UTF-8 or marked UTF-16.
fn decode(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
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
        let mut meter = budget.start("reading");
        let source = log.add_source(Source::new(name, Unit::Line));
        let before = log.len();
        let mut lines = Lines::new(decode(input), Self::MAX_LINE_BYTES);
        let mut matcher = Matcher::new(&self.patterns);
        let mut clock = Clock::new(&self.date);
        let mut number = 0u32;
        let failed = |error| ReadError::Io { name: name.into(), error };
        while let Some(Line { text, cut }) = lines.next_line().map_err(failed)? {
            number = number
                .checked_add(1)
                .ok_or_else(|| ReadError::TooManyLines { name: name.into() })?;
            meter.tick(1 + text.len() as u64 / 1024)?;
            let tidied = lines::tidy(&text).filter(|line| !cut && matcher.find(line).is_some());
            let record = if cut {
                Err("is longer than 8 MiB")
            } else if text.trim().is_empty() {
                continue;
            } else {
                matcher
                    .find(tidied.as_deref().unwrap_or(&text))
                    .ok_or("matches no pattern of the format")
                    .and_then(|(line, groups)| event::record(line, groups, &mut clock))
            };
            match record {
                Ok(record) => _ = log.push(&record.position(source, number))?,
                Err(reason) => log.source_mut(source).skip(number, reason, &text),
            }
        }
        if log.len() > before {
            return Ok(());
        }
        let Source { unread, first_unread, .. } = &log.sources()[source.index()];
        let name = name.into();
        Err(match first_unread.first() {
            Some(first) => ReadError::NothingRead { name, lines: *unread, first: first.clone() },
            None => ReadError::Empty { name },
        })
    }
}
