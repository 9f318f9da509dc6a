//! The table of components against measures.

use foldhash::HashSet;

use super::cards::Card;
use super::{Measure, Section};
use crate::audit::{Change, Finding, Verdict};

/// Up to this many components are columns, which leaves room for each measure's title in its row.
const MOST_COLUMNS: usize = 9;

/// A verdict as the page shows it, the most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Mark {
    Violated,
    Suspected,
    Unknown,
    Accepted,
    Holds,
    NotExercised,
}

impl Mark {
    pub fn of(finding: &Finding) -> Self {
        if finding.accepted.is_some() { Self::Accepted } else { Self::of_verdict(finding) }
    }

    pub fn of_verdict(finding: &Finding) -> Self {
        match finding.verdict {
            Verdict::Violated => Self::Violated,
            Verdict::Suspected => Self::Suspected,
            Verdict::Unknown => Self::Unknown,
            Verdict::Holds => Self::Holds,
            Verdict::NotExercised => Self::NotExercised,
        }
    }

    /// Its word, which is its class in the style sheet too.
    pub fn word(self) -> &'static str {
        ["violated", "suspected", "unknown", "accepted", "holds", "not-exercised"][self as usize]
    }

    pub fn sign(self) -> char {
        ['✕', '!', '?', '⚑', '✓', '–'][self as usize]
    }
}

pub(super) struct Grid<'a> {
    /// Whether the rows are the components, of which there are then many.
    pub is_dense: bool,
    pub columns: Vec<Head<'a>>,
    pub rows: Vec<(Head<'a>, Vec<Option<Cell>>)>,
}

pub(super) struct Head<'a> {
    pub name: &'a str,
    pub note: &'a str,
    pub anchor: String,
}

pub(super) struct Cell {
    pub mark: Mark,
    /// `new` or `worse`, if a finding of it is.
    pub change: Option<Change>,
    pub anchor: String,
}

impl<'a> Grid<'a> {
    pub fn new(sections: &[Section<'a>], measures: &[Measure<'a>], cards: &[Card<'_>]) -> Self {
        let has_card: HashSet<usize> = cards.iter().map(|card| card.index).collect();
        let cell = |section: &Section<'_>, measure: &Measure<'_>| {
            let findings = section.cells.get(measure.id)?;
            let (index, lead) = findings[0];
            let change = findings.iter().filter_map(|(_, finding)| finding.change).min();
            let anchor = if has_card.contains(&index) {
                format!("f{index}")
            } else {
                format!("c{}", section.number)
            };
            Some(Cell {
                mark: Mark::of(lead),
                change: change.filter(|c| *c != Change::Known),
                anchor,
            })
        };
        let components = sections.iter().map(|section| Head {
            name: &section.component.name,
            note: section.label.unwrap_or_default(),
            anchor: format!("c{}", section.number),
        });
        let titles = measures.iter().enumerate().map(|(index, measure)| Head {
            name: measure.id.as_str(),
            note: &measure.lead.title,
            anchor: format!("m{index}"),
        });
        if sections.len() > MOST_COLUMNS {
            let rows = sections.iter().map(|s| measures.iter().map(|m| cell(s, m)).collect());
            Self { is_dense: true, columns: titles.collect(), rows: components.zip(rows).collect() }
        } else {
            let rows = measures.iter().map(|m| sections.iter().map(|s| cell(s, m)).collect());
            Self {
                is_dense: false,
                columns: components.collect(),
                rows: titles.zip(rows).collect(),
            }
        }
    }
}
