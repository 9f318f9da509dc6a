//! The picture of who depends on whom.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use lts::DependencyKind;
use lts::svg::{Caption, Diagram, Line, Node, Picture, Tone};

use super::Section;
use super::grid::Mark;

/// With more components than this, those that are alike share a box.
const MOST_APART: usize = 24;

pub(super) struct Graph {
    pub picture: Picture,
    pub has_groups: bool,
}

/// The first `listed` sections are on the page, and can be linked to.
pub(super) fn draw(sections: &[Section<'_>], listed: usize) -> Graph {
    let arrows = arrows(sections);
    // The arrows that leave and that enter each component.
    let mut ends = vec![[Vec::new(), Vec::new()]; sections.len()];
    for &(from, to, line) in &arrows {
        ends[from][0].push((to, line));
        ends[to][1].push((from, line));
    }
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (index, ends) in ends.into_iter().enumerate() {
        let apart = (sections.len() <= MOST_APART).then_some(index);
        groups.entry((apart, ends, sections[index].concerns())).or_default().push(index);
    }
    let mut diagram = Diagram::new("The dependencies between the components");
    let mut boxes = HashMap::default();
    for members in groups.values() {
        let id = diagram.add_node(node(&sections[members[0]], members.len(), members[0] < listed));
        boxes.extend(members.iter().map(|&member| (member, id)));
    }
    let arrows = arrows.iter().map(|(from, to, line)| (boxes[from], boxes[to], *line));
    for (from, to, line) in arrows.collect::<IndexSet<_>>() {
        diagram.add_arrow(from, to, line);
    }
    Graph { picture: diagram.draw(), has_groups: groups.len() < sections.len() }
}

/// A nested dependency has no arrow of its own: it is a chain of the others.
fn arrows(sections: &[Section<'_>]) -> Vec<(usize, usize, Line)> {
    let index: HashMap<&String, usize> =
        sections.iter().map(|s| &s.component.name).zip(0..).collect();
    let mut arrows = Vec::new();
    for (from, Section { component, .. }) in sections.iter().enumerate() {
        for (name, kind) in component.depends_on.iter().zip(&component.dependency_kinds) {
            let line = match kind {
                DependencyKind::Request => Line::Solid,
                DependencyKind::Data => Line::Dashed,
                DependencyKind::Nested => continue,
            };
            arrows.extend(index.get(name).map(|&to| (from, to, line)));
        }
    }
    arrows
}

fn node(section: &Section<'_>, members: usize, is_listed: bool) -> Node {
    let name = &section.component.name;
    let text = match (members, section.label) {
        (1, None) => name.clone(),
        (1, Some(label)) => format!("{name} ({label})"),
        _ => format!("{name} and {} alike", members - 1),
    };
    let concerns = section.concerns();
    let tone = match concerns.first() {
        Some((Mark::Violated, _)) => Tone::Alarm,
        Some((Mark::Suspected, _)) => Tone::Warning,
        _ => Tone::Plain,
    };
    let counts: Vec<_> =
        concerns.iter().map(|(mark, count)| format!("{count} {}", mark.word())).collect();
    let anchor = is_listed.then(|| format!("c{}", section.number));
    Node { caption: Caption { text, note: counts.join(", ") }, tone, anchor }
}
