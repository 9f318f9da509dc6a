//! Scripts of traffic, each with the truth about it. `docs/accuracy.md` gives their syntax.

use std::collections::BTreeMap;

use crate::Measure;
use crate::wire::{Protocol, Side};

const ROUTINES: &str = include_str!("stories/routines.story");
const BATCHES: &[&[&str]] = &[
    &[
        include_str!("stories/first/access.story"),
        include_str!("stories/first/availability.story"),
        include_str!("stories/first/channels.story"),
        include_str!("stories/first/data.story"),
        include_str!("stories/first/injection.story"),
        include_str!("stories/first/logins.story"),
        include_str!("stories/first/replies.story"),
        include_str!("stories/first/updates.story"),
    ],
    &[
        include_str!("stories/second/data.story"),
        include_str!("stories/second/logins.story"),
        include_str!("stories/second/service.story"),
    ],
    &[
        include_str!("stories/third/data.story"),
        include_str!("stories/third/logins.story"),
        include_str!("stories/third/service.story"),
    ],
];

/// What is true of one measure and one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    /// It is innocent, and nothing was planted to make it look guilty.
    Bystander,
    /// It is innocent, and its traffic resembles a violation.
    LookAlike,
    /// The measure's definition allows either answer, so it is not scored.
    Open,
    /// It breaks this measure or the one given, and the definitions do not say which.
    ViolationOr(Measure),
    /// It breaks the measure.
    Violation,
}

/// How much of a connection the recording sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    Seen,
    Midway,
    Refused,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Connect { protocol: Protocol, roles: [usize; 2], port: u16, start: Start },
    Resume([usize; 2]),
    Say(Side, Vec<String>),
    Wait(u64),
    Repeat(u32, u32, Vec<Step>),
}

/// What a few components say to each other, in one wording, and which measures that breaks.
#[derive(Clone, Debug, Default)]
pub struct Story {
    name: String,
    pub(crate) roles: Vec<String>,
    pub(crate) steps: Vec<Step>,
    pub(crate) truth: BTreeMap<(Measure, usize), Expectation>,
    /// The roles that send nothing after the story.
    pub(crate) silent: Vec<usize>,
    /// Whether telling it again would change the truth.
    pub(crate) once: bool,
    /// Whether its truth hangs on connections, which the text log does not show.
    pub(crate) needs_capture: bool,
}

type Macros = BTreeMap<String, Vec<String>>;

impl Story {
    /// Every story.
    pub fn all() -> Vec<Self> {
        Self::batches().into_iter().flatten().chain(Self::routines()).collect()
    }

    /// The stories about measures, in the batches in which they were written.
    pub fn batches() -> Vec<Vec<Self>> {
        let plots = blocks(BATCHES.iter().copied().flatten(), "plot");
        let batch = |files: &&[&str]| {
            let mut stories = Vec::new();
            for (head, lines) in blocks(files.iter(), "story") {
                let rows: Vec<_> = lines.iter().filter_map(|l| l.strip_prefix("each ")).collect();
                if rows.is_empty() {
                    stories.extend(Self::new(head.into(), &lines, Macros::new()));
                }
                for (index, row) in rows.iter().enumerate() {
                    let cells = row.split(" :: ").zip(1..);
                    let macros = cells.map(|(cell, n)| (format!("{n}"), vec![cell.into()]));
                    let name = format!("{head}/{}", index + 1);
                    stories.extend(Self::new(name, &lines, macros.collect()));
                }
            }
            for (product, lines) in blocks(files.iter(), "product") {
                let mut macros = Macros::new();
                for line in lines {
                    let (name, text) = line.split_once(": ").expect("a product has `name: text`");
                    macros.entry(name.into()).or_default().push(text.into());
                }
                stories.extend(plots.iter().filter_map(|(plot, lines)| {
                    Self::new(format!("{product}/{plot}"), lines, macros.clone())
                }));
            }
            stories
        };
        BATCHES.iter().map(batch).collect()
    }

    /// Everyday traffic, which differs each time that it is told.
    pub fn routines() -> Vec<Self> {
        let stories = blocks([ROUTINES].iter(), "story").into_iter();
        stories.filter_map(|(name, lines)| Self::new(name.into(), &lines, Macros::new())).collect()
    }

    /// Its name, with its wording after a slash.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `None` if the lines use a part that the product lacks.
    fn new(name: String, lines: &[&str], mut macros: Macros) -> Option<Self> {
        let mut expanded = Vec::new();
        for line in lines {
            expand(line, &mut macros, &mut expanded)?;
        }
        let mut story = Self { name, ..Self::default() };
        story.steps = story.parse(&mut expanded.iter());
        Some(story)
    }

    fn parse(&mut self, lines: &mut std::slice::Iter<String>) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some(line) = lines.next() {
            let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
            let words: Vec<&str> = rest.split(' ').collect();
            let number = |word: &str| word.parse().unwrap_or_else(|_| panic!("in `{line}`"));
            let parts = || rest.split(" | ").map(String::from).collect();
            match keyword {
                "end" => break,
                "each" => {}
                ">" => steps.push(Step::Say(Side::Client, parts())),
                "<" => steps.push(Step::Say(Side::Server, parts())),
                "wait" => steps.push(Step::Wait(u64::from(number(rest)))),
                "repeat" => {
                    let (least, most) = (number(words[0]), number(words[words.len() - 1]));
                    steps.push(Step::Repeat(least, most, self.parse(lines)));
                }
                "on" => steps.push(Step::Resume([self.role(words[0]), self.role(words[1])])),
                "once" => self.once = true,
                "needs-capture" => self.needs_capture = true,
                "silent" => {
                    let role = self.role(rest);
                    self.silent.push(role);
                    self.once = true;
                }
                "breaks" => self.expect(Expectation::Violation, &words),
                "keeps" => self.expect(Expectation::LookAlike, &words),
                "open" => self.expect(Expectation::Open, &words),
                _ => {
                    let known = Protocol::named(keyword);
                    let (protocol, port) = known.unwrap_or_else(|| panic!("in `{line}`"));
                    let start = match words[words.len() - 1] {
                        "midway" => Start::Midway,
                        "refused" => Start::Refused,
                        _ => Start::Seen,
                    };
                    let port = words.get(2).and_then(|word| word.parse().ok()).unwrap_or(port);
                    let roles = [self.role(words[0]), self.role(words[1])];
                    steps.push(Step::Connect { protocol, roles, port, start });
                }
            }
        }
        steps
    }

    /// `words` are measures, as `24,42` for both or `24/40` for either, and then roles.
    fn expect(&mut self, expectation: Expectation, words: &[&str]) {
        for role in &words[1..] {
            let role = self.role(role);
            let mut record = |name, expectation: Expectation| {
                let known = self.truth.entry((Measure::named(name), role)).or_insert(expectation);
                *known = expectation.max(*known);
            };
            for measure in words[0].split(',') {
                match measure.split_once('/') {
                    Some((first, other)) => {
                        record(first, Expectation::ViolationOr(Measure::named(other)));
                        record(other, Expectation::Open);
                    }
                    None => record(measure, expectation),
                }
            }
        }
    }

    fn role(&mut self, name: &str) -> usize {
        self.roles.iter().position(|role| role == name).unwrap_or_else(|| {
            self.roles.push(name.into());
            self.roles.len() - 1
        })
    }
}

/// The name and lines of each paragraph that starts with `keyword`.
fn blocks<'a>(
    files: impl Iterator<Item = &'a &'a str>,
    keyword: &str,
) -> Vec<(&'a str, Vec<&'a str>)> {
    let block = |paragraph: &'a str| {
        let mut lines = paragraph.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        Some((lines.next()?.strip_prefix(keyword)?.trim(), lines.collect()))
    };
    files.flat_map(|file| file.split("\n\n")).filter_map(block).collect()
}

fn expand(line: &str, macros: &mut Macros, out: &mut Vec<String>) -> Option<()> {
    if let Some((name, text)) = line.strip_prefix("let ").and_then(|rest| rest.split_once(' ')) {
        macros.insert(name.into(), vec![text.into()]);
    } else if let Some(name) = line.strip_prefix("do ") {
        for line in macros.get(name)?.clone() {
            expand(&line, macros, out)?;
        }
    } else {
        let replace = |line: String, (name, text): (&String, &Vec<String>)| {
            line.replace(&format!("${name}"), &text[0])
        };
        out.push(macros.iter().fold(line.into(), replace));
    }
    Some(())
}
