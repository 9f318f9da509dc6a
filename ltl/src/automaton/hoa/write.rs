//! Writing an automaton.

use std::fmt::{self, Write};

use foldhash::HashMap;

use super::names;
use crate::bdd::{Bdd, Bdds, Cube};
use crate::{Automaton, Table};

/// After this many guards with no short sum of products, none is looked for.
const MAX_FAILURES: usize = 16;

impl Automaton {
    /// Its text in HOA, with explicit labels and acceptance on edges.
    ///
    /// ```
    /// let text = ltl::Automaton::new(&"GF ping".parse()?)?.to_hoa();
    /// assert!(text.ends_with("State: 0\n[0] 0 {0}\n[!0] 0\n--END--\n"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_hoa(&self) -> String {
        fmt::from_fn(|f| self.write_hoa(f)).to_string()
    }

    fn write_hoa(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HOA: v1\nStates: {}\nStart: 0\nAP: {}", self.state_count(), self.atoms.len())?;
        for text in names::texts(&self.atoms) {
            write!(f, " \"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))?;
        }
        match self.acceptance_sets {
            0 => f.write_str("\nacc-name: all\nAcceptance: 0 t")?,
            1 => f.write_str("\nacc-name: Buchi\nAcceptance: 1 Inf(0)")?,
            sets => {
                write!(f, "\nacc-name: generalized-Buchi {sets}\nAcceptance: {sets} Inf(0)")?;
                (1..sets).try_for_each(|set| write!(f, "&Inf({set})"))?;
            }
        }
        f.write_str("\nproperties: trans-labels explicit-labels trans-acc\n")?;
        let labels = self.labels(f)?;
        f.write_str("--BODY--\n")?;
        for (state, edges) in self.edges.iter().enumerate() {
            writeln!(f, "State: {state}")?;
            for edge in edges {
                write!(f, "[{}] {}", labels[&edge.guard], edge.target.index())?;
                let sets = (0..self.acceptance_sets).filter(|set| edge.marks >> set & 1 == 1);
                for (index, set) in sets.enumerate() {
                    write!(f, "{}{set}", if index == 0 { " {" } else { " " })?;
                }
                f.write_str(if edge.marks == 0 { "\n" } else { "}\n" })?;
            }
        }
        f.write_str("--END--\n")
    }

    /// The label of each guard, once the aliases that they need are written.
    fn labels(&self, f: &mut fmt::Formatter<'_>) -> Result<HashMap<Bdd, String>, fmt::Error> {
        let mut bdds = self.guards.clone();
        let mut aliased = Table::from_iter([Bdd::FALSE, Bdd::TRUE]);
        let mut labels = HashMap::default();
        let mut failures = 0;
        for &crate::Edge { guard, .. } in self.edges.items() {
            if labels.contains_key(&guard) {
                continue;
            }
            let cover = if failures < MAX_FAILURES { bdds.cover(guard) } else { None };
            failures += usize::from(cover.is_none());
            let label = match cover {
                Some(cubes) => sum(&cubes)?,
                None => alias(f, &bdds, guard, &mut aliased)?,
            };
            labels.insert(guard, label);
        }
        Ok(labels)
    }
}

fn sum(cubes: &[Cube]) -> Result<String, fmt::Error> {
    let mut text = String::new();
    for cube in cubes {
        for (index, &(atom, value)) in cube.iter().enumerate() {
            let joint = if index > 0 {
                "&"
            } else if text.is_empty() {
                ""
            } else {
                " | "
            };
            write!(text, "{joint}{}{atom}", if value { "" } else { "!" })?;
        }
    }
    Ok(if text.is_empty() { if cubes.is_empty() { "f" } else { "t" }.to_owned() } else { text })
}

/// Writes an alias for each node of `guard`, which takes no more room than its diagram.
fn alias(
    f: &mut fmt::Formatter<'_>,
    bdds: &Bdds,
    guard: Bdd,
    aliased: &mut Table<Bdd>,
) -> Result<String, fmt::Error> {
    let name = |aliased: &Table<Bdd>, node: Bdd| match aliased.get_index_of(&node) {
        Some(0) => "f".to_owned(),
        Some(1) => "t".to_owned(),
        index => format!("@n{}", index.unwrap_or(aliased.len())),
    };
    let mut pending = vec![guard];
    while let Some(node) = pending.pop() {
        let Some((atom, branches)) = bdds.branches(node) else { continue };
        if let Some(&branch) = branches.iter().find(|branch| !aliased.contains(*branch)) {
            pending.extend([node, branch]);
        } else if aliased.insert(node) {
            let [low, high] = branches.map(|branch| name(aliased, branch));
            writeln!(f, "Alias: {} !{atom}&{low} | {atom}&{high}", name(aliased, node))?;
        }
    }
    Ok(name(aliased, guard))
}
