//! Parsing many lines at once, while earlier ones go into the log.

use std::ops::Range;
use std::sync::Mutex;

use lts::parallel;

use super::Format;
use super::event::{self, Parsed};
use super::patterns::Matcher;
use crate::ReadError;

const BATCH_BYTES: usize = 8 << 20;
/// The lines parsed while the ones before them are stored. Their events stay in the cache.
const ROUND: usize = 2048;
/// The lines that one thread takes at a time.
const TASK: usize = 128;

/// The event of a line, or why it has none.
pub(super) type Outcome<'a> = Result<Parsed<'a>, &'static str>;

pub(super) fn parse<'a, 'f: 'a>(
    format: &Format,
    matcher: &mut Matcher<'f>,
    line: &'a str,
) -> Outcome<'a> {
    let (line, groups) = matcher.find(line).ok_or("matches no pattern of the format")?;
    event::parse(line, groups, &format.date)
}

pub(super) struct Batch<'f> {
    format: &'f Format,
    text: String,
    lines: Vec<(u32, Range<usize>)>,
    /// Idle matchers, whose caches are costly to fill again.
    matchers: Mutex<Vec<Matcher<'f>>>,
}

impl<'f> Batch<'f> {
    pub(super) fn new(format: &'f Format) -> Self {
        Self { format, text: String::new(), lines: Vec::new(), matchers: Mutex::default() }
    }

    pub(super) fn push(&mut self, number: u32, line: &str) {
        self.lines.push((number, self.text.len()..self.text.len() + line.len()));
        self.text.push_str(line);
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() >= BATCH_BYTES
    }

    /// Gives each line to `store`, in order, and empties the batch.
    pub(super) fn drain(
        &mut self,
        mut store: impl FnMut(u32, &str, Outcome<'_>) -> Result<(), ReadError> + Send,
    ) -> Result<(), ReadError> {
        let mut ready: Vec<Vec<_>> = Vec::new();
        for round in self.lines.chunks(ROUND).chain([&[][..]]) {
            let mut earlier = ready.into_iter().flatten();
            let stored;
            (stored, ready) = parallel::join(
                || earlier.try_for_each(|(number, line, outcome)| store(number, line, outcome)),
                || parallel::map(round.chunks(TASK), |lines| self.parse_all(lines)),
            );
            stored?;
        }
        self.text.clear();
        self.lines.clear();
        Ok(())
    }

    fn parse_all(&self, lines: &[(u32, Range<usize>)]) -> Vec<(u32, &str, Outcome<'_>)> {
        let idle = self.matchers.lock().ok().and_then(|mut idle| idle.pop());
        let mut matcher = idle.unwrap_or_else(|| Matcher::new(&self.format.patterns));
        let parsed = lines.iter().map(|(number, span)| {
            let line = &self.text[span.clone()];
            (*number, line, parse(self.format, &mut matcher, line))
        });
        let parsed = parsed.collect();
        if let Ok(mut idle) = self.matchers.lock() {
            idle.push(matcher);
        }
        parsed
    }
}
