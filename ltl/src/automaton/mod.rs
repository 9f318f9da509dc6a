//! Translation to Büchi automata: normal form, tableau, then reduction.

mod draft;
mod normal;
mod simulation;
mod tableau;

use std::fmt;

use lts::{Atom, Groups};

use crate::bdd::{Bdd, Bdds};
use crate::bits::Bits;
use crate::limits::MARKS;
use crate::{Formula, TooComplex};
use draft::Draft;
use normal::Normal;

/// A transition-based generalised Büchi automaton. It accepts an infinite word if some run on the
/// word takes an edge of every acceptance set infinitely often.
///
/// Methods may panic on a state or edge of another automaton.
///
/// ```
/// let automaton = ltl::Automaton::new(&"GF a & GF b".parse()?)?;
/// assert_eq!((automaton.state_count(), automaton.acceptance_sets()), (1, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Automaton {
    atoms: Vec<Atom>,
    guards: Bdds,
    edges: Groups<Edge>,
    acceptance_sets: usize,
}

/// A state of an [`Automaton`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AutomatonState(u32);

impl AutomatonState {
    /// Its number, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An edge of an [`Automaton`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The state that it enters.
    pub target: AutomatonState,
    /// Bit `i` is set if the edge belongs to acceptance set `i`.
    pub marks: u64,
    guard: Bdd,
}

impl Automaton {
    /// The automaton of the infinite words that satisfy `formula`.
    pub fn new(formula: &Formula) -> Result<Self, TooComplex> {
        Self::of_verdict(formula, true)
    }

    /// The automaton of the infinite words on which `formula` has the value `verdict`.
    pub(crate) fn of_verdict(formula: &Formula, verdict: bool) -> Result<Self, TooComplex> {
        let mut normal = Normal::new();
        let [plain, negated] = normal.add(formula)?;
        let root = if verdict { plain } else { negated };
        let mut draft = tableau::translate(&mut normal, root)?;
        let Normal { bdds: mut guards, atoms, .. } = normal;
        guards.start_job();
        simulation::reduce(&mut draft, &mut guards)?;
        guards.drop_memo();
        let (edges, acceptance_sets) = mark(&draft)?;
        Ok(Self { atoms: atoms.into_iter().collect(), guards, edges, acceptance_sets })
    }

    /// The atoms that edges test, in the order of [`Formula::atoms`].
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The initial state.
    pub fn initial(&self) -> AutomatonState {
        AutomatonState(0)
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.edges.len()
    }

    /// The number of acceptance sets, at most 64. With none, every infinite run is accepted.
    pub fn acceptance_sets(&self) -> usize {
        self.acceptance_sets
    }

    /// The edges that leave `state`.
    #[inline]
    pub fn edges(&self, state: AutomatonState) -> &[Edge] {
        self.edges.get(state.index())
    }

    /// Whether `edge` reads the letter in which atom `i` has the value `is_true(i)`. Only the atoms
    /// that decide it are asked for.
    #[inline]
    pub fn reads(&self, edge: &Edge, is_true: impl FnMut(usize) -> bool) -> bool {
        self.guards.evaluate(edge.guard, is_true)
    }

    pub(crate) fn all_marks(&self) -> u64 {
        first_marks(self.acceptance_sets)
    }
}

fn first_marks(count: usize) -> u64 {
    (0..count).fold(0, |marks, set| marks | 1 << set)
}

/// Turns promises into acceptance sets. A run ends in one component, so each numbers its own.
fn mark(draft: &Draft) -> Result<(Groups<Edge>, usize), TooComplex> {
    let components = draft.components();
    let mut sets = 0;
    let mut promises: Vec<Option<Bits>> = Vec::new();
    for component in 0..components.members.len() {
        let links = || draft.inner_links(&components, component);
        let made = draft
            .is_accepting(&components, component)
            .then(|| links().fold(Bits::default(), |all, link| all.union(&link.promises)));
        // A cycle that must be rejected needs one set to miss.
        sets = sets.max(made.as_ref().map_or(links().take(1).count(), Bits::len));
        promises.push(made);
    }
    MARKS.check(sets)?;

    let mut edges = Groups::new();
    for (links, &component) in draft.links.iter().zip(&components.of) {
        edges.push(links.iter().map(|link| {
            let marks = match &promises[component] {
                Some(made) if components.of[link.target] == component => {
                    let put_off =
                        made.iter().enumerate().filter(|(_, p)| link.promises.contains(*p));
                    put_off.fold(first_marks(sets), |marks, (set, _)| marks & !(1 << set))
                }
                _ => 0,
            };
            Edge { target: AutomatonState(link.target as u32), marks, guard: link.guard }
        }));
    }
    Ok((edges, sets))
}

impl fmt::Debug for Automaton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Automaton")
            .field("states", &self.state_count())
            .field("edges", &self.edges.items().len())
            .field("acceptance_sets", &self.acceptance_sets)
            .finish_non_exhaustive()
    }
}
