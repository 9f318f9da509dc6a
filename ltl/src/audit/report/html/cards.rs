//! The findings that ask for attention, as the page shows them.

use super::grid::Mark;
use super::{Section, pictures};
use crate::audit::{Finding, Report};

/// How many cards start unfolded.
const UNFOLDED: usize = 12;
/// How many cards have a picture of their path. The others list its events.
const PICTURED: usize = 300;
/// How many positions are listed after those that are quoted.
const POSITIONS: usize = 20;

pub(super) struct Card<'a> {
    pub finding: &'a Finding,
    /// Its place in the report.
    pub index: usize,
    /// The number of its component's section.
    pub section: usize,
    pub label: Option<&'a str>,
    pub mark: Mark,
    pub is_unfolded: bool,
    /// The places and texts of the quoted events.
    pub quotes: Vec<(String, &'a str)>,
    /// The places of further events.
    pub others: String,
    pub picture: Option<String>,
}

/// The first `limit` cards: what is open before what is accepted, and what is new before what is not.
pub(super) fn of<'a>(report: &'a Report, sections: &[Section<'a>], limit: usize) -> Vec<Card<'a>> {
    let findings = sections.iter().flat_map(|section| {
        section.cells.values().flatten().map(move |&(index, finding)| (index, finding, section))
    });
    let mut findings: Vec<_> = findings.filter(|(_, finding, _)| finding.is_concern()).collect();
    findings.sort_by_key(|&(index, finding, _)| (Mark::of(finding), finding.change, index));
    let card = |(rank, (index, finding, section)): (usize, (usize, &'a Finding, &Section<'a>))| {
        let quoted = finding.evidence.iter();
        let quotes: Vec<_> =
            quoted.map_while(|at| Some((report.place(at), at.message.as_deref()?))).collect();
        let rest = &finding.evidence[quotes.len()..];
        let places: Vec<_> = rest.iter().take(POSITIONS).map(|at| report.place(at)).collect();
        let mut others = places.join("; ");
        if rest.len() > POSITIONS {
            others += &format!("; and {} more in report.json", rest.len() - POSITIONS);
        }
        Card {
            finding,
            index,
            section: section.number,
            label: section.label,
            mark: Mark::of_verdict(finding),
            is_unfolded: rank < UNFOLDED && finding.accepted.is_none(),
            quotes,
            others,
            picture: (rank < PICTURED)
                .then(|| pictures::draw_path(section.component, finding))
                .flatten(),
        }
    };
    findings.into_iter().take(limit).enumerate().map(card).collect()
}

impl Card<'_> {
    /// The summary in pieces, each with whether it stood between backticks.
    pub fn summary(&self) -> Vec<(bool, &str)> {
        let Finding { summary, component, peers, data, protocol, .. } = self.finding;
        let mut names = peers.iter().chain(data).chain(protocol).chain([component]);
        if names.any(|name| name.contains('`')) || summary.matches('`').count() % 2 == 1 {
            return vec![(false, summary)];
        }
        [false, true].into_iter().cycle().zip(summary.split('`')).collect()
    }

    /// The end of the path, for a card with no picture.
    pub fn last_steps(&self) -> &[String] {
        let labels = &self.finding.path_labels;
        &labels[labels.len().saturating_sub(pictures::PATH_STEPS)..]
    }
}
