//! Reading a log line by line with a format's patterns.

use std::collections::VecDeque;
use std::io::Read;

use foldhash::HashMap;
use lts::Timestamp;

use super::Format;
use super::event::{self, Hint, Parsed};
use super::patterns::Matcher;
use crate::ReadError;
use crate::text::date::Clock;
use crate::text::{self, Sink};

/// How much text is held back while a request waits for the response that names its protocol.
const MAX_HELD_BYTES: usize = 1 << 20;

pub(super) fn matches_any(format: &Format, text: &str) -> bool {
    let mut matcher = Matcher::new(&format.patterns);
    let mut clock = Clock::new(&format.date);
    text::lines_of(text).any(|line| parse(&mut matcher, &mut clock, line).is_ok())
}

pub(super) fn read(
    format: &Format,
    sink: &mut Sink,
    input: &mut dyn Read,
) -> Result<(), ReadError> {
    let mut matcher = Matcher::new(&format.patterns);
    let mut clock = Clock::new(&format.date);
    let mut queue = Queue { format, held: VecDeque::new(), bytes: 0, in_http: HashMap::default() };
    sink.each_line(input, |sink, line| {
        let tidied = text::tidy(line).filter(|line| matcher.find(line).is_some());
        let text = tidied.as_deref().unwrap_or(line);
        match parse(&mut matcher, &mut clock, text) {
            Ok(parsed) => queue.add(sink, text, parsed)?,
            Err(reason) => sink.skip(reason, line),
        }
        queue.release(sink, &mut matcher, MAX_HELD_BYTES)
    })?;
    queue.release(sink, &mut matcher, 0)
}

fn parse<'a, 'f: 'a>(
    matcher: &mut Matcher<'f>,
    clock: &mut Clock,
    line: &'a str,
) -> Result<Parsed<'a>, &'static str> {
    let (line, groups) = matcher.find(line).ok_or("matches no pattern of the format")?;
    event::parse(line, groups, clock)
}

/// Gives the protocol HTTP to a request for a path whose server answers in HTTP.
struct Queue<'f> {
    format: &'f Format,
    held: VecDeque<Held>,
    bytes: usize,
    /// By client and server, once a request has raised the question: the answer, if it has come.
    in_http: HashMap<(String, String), Option<bool>>,
}

struct Held {
    line: u32,
    text: String,
    time: Option<Timestamp>,
    asks: Option<(String, String)>,
}

impl<'f> Queue<'f> {
    fn add(&mut self, sink: &mut Sink, text: &str, parsed: Parsed) -> Result<(), ReadError> {
        let mut asks = None;
        let mut in_http = Some(false);
        match parsed.hint {
            Some(Hint::Asks { client, server }) => {
                let ends = asks.insert((client.to_owned(), server.to_owned()));
                in_http = *self.in_http.entry(ends.clone()).or_default();
            }
            Some(Hint::Answers { client, server, in_http }) if !self.in_http.is_empty() => {
                if let Some(known) = self.in_http.get_mut(&(client.into(), server.into())) {
                    *known = Some(in_http);
                }
            }
            _ => {}
        }
        if let Some(in_http) = in_http.filter(|_| self.held.is_empty()) {
            let record = if in_http { parsed.record.protocol("HTTP") } else { parsed.record };
            return sink.push(record, parsed.time);
        }
        self.bytes += text.len();
        self.held.push_back(Held { line: sink.line, text: text.into(), time: parsed.time, asks });
        Ok(())
    }

    /// Passes on the lines that need not wait, and more until `limit` bytes are left.
    fn release(
        &mut self,
        sink: &mut Sink,
        matcher: &mut Matcher<'f>,
        limit: usize,
    ) -> Result<(), ReadError> {
        while let Some(Held { line, text, time, asks }) = self.held.front() {
            let in_http = asks.as_ref().map_or(Some(false), |ends| self.in_http[ends]);
            if in_http.is_none() && self.bytes <= limit {
                break;
            }
            let record = parse(matcher, &mut Clock::new(&self.format.date), text)
                .expect("the line was parsed before it was held")
                .record;
            sink.line = *line;
            sink.push(if in_http == Some(true) { record.protocol("HTTP") } else { record }, *time)?;
            self.bytes -= text.len();
            self.held.pop_front();
        }
        Ok(())
    }
}
