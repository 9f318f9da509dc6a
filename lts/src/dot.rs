//! Graphviz output.

use std::fmt::{self, Display, Write};

use crate::{ComponentId, DependencyKind, Lts, System, TransitionId};

/// Graphviz refuses a quoted string of more than 16,384 bytes, and joins pieces with `+`.
const CHARS_PER_PIECE: usize = 2000;

/// Text as a DOT string that Graphviz shows literally.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for (count, c) in self.0.chars().enumerate() {
            if count > 0 && count % CHARS_PER_PIECE == 0 {
                f.write_str("\" + \"")?;
            }
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '\n' => f.write_str("\\n")?,
                // Graphviz expands HTML entities even in plain labels.
                '&' => f.write_str("&amp;")?,
                c if c.is_control() => f.write_char(char::REPLACEMENT_CHARACTER)?,
                c => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

impl Lts {
    /// The model in Graphviz's DOT language, with one label to a line.
    pub fn to_dot(&self) -> String {
        self.to_dot_highlighting(&[])
    }

    /// As [`to_dot`](Self::to_dot), with the transitions of `path` in red.
    pub fn to_dot_highlighting(&self, path: &[TransitionId]) -> String {
        let path: foldhash::HashSet<TransitionId> = path.iter().copied().collect();
        fmt::from_fn(|f| {
            writeln!(f, "digraph {{\n  rankdir=LR;\n  node [shape=circle];")?;
            writeln!(f, "  __start [shape=point];\n  __start -> {};", self.initial().index())?;
            for state in self.states() {
                writeln!(f, "  {};", state.index())?;
            }
            for (id, transition) in self.transitions() {
                let labels: Vec<String> = self.labels(id).map(ToString::to_string).collect();
                let style = if path.contains(&id) { ", color=red, fontcolor=red" } else { "" };
                let (source, target) = (transition.source.index(), transition.target.index());
                let labels = labels.join("\n");
                let label = Quoted(&labels);
                writeln!(f, "  {source} -> {target} [label={label}{style}];")?;
            }
            writeln!(f, "}}")
        })
        .to_string()
    }
}

impl System {
    /// The dependencies of all components as one DOT graph. Arrows point at what is depended on:
    /// solid for requests, dotted for nested requests, dashed for data.
    pub fn dependencies_to_dot(&self) -> String {
        fmt::from_fn(|f| {
            writeln!(f, "digraph {{\n  rankdir=LR;\n  node [shape=box];")?;
            let node = ComponentId::index;
            for component in self.components() {
                writeln!(f, "  {} [label={}];", node(component.id()), Quoted(component.name()))?;
            }
            for component in self.components() {
                for (other, dependency) in component.dependencies().iter() {
                    let style = match dependency {
                        DependencyKind::Request => "solid",
                        DependencyKind::Nested => "dotted",
                        DependencyKind::Data => "dashed",
                    };
                    writeln!(f, "  {} -> {} [style={style}];", node(component.id()), node(other))?;
                }
            }
            writeln!(f, "}}")
        })
        .to_string()
    }
}
