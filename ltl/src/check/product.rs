//! The product of a system and an automaton, generated on demand.

use lts::{Labelled, TransitionSystem};

use super::outcome::{CheckError, resolve};
use crate::{Automaton, AutomatonState};

pub(super) type Pair<S> = (<S as TransitionSystem>::State, AutomatonState);

/// A transition of the system: its place among its siblings, and its label. `None` is an idle step.
pub(super) type Taken<Label> = Option<(usize, Label)>;

pub(super) struct Product<'a, S: Labelled> {
    system: &'a S,
    automaton: &'a Automaton,
    props: Vec<S::Prop>,
    pub all_marks: u64,
}

impl<'a, S: Labelled> Product<'a, S> {
    pub fn new(system: &'a S, automaton: &'a Automaton) -> Result<Self, CheckError> {
        let props = resolve(system, automaton.atoms())?;
        Ok(Self { system, automaton, props, all_marks: automaton.all_marks() })
    }

    pub fn initial(&self) -> impl Iterator<Item = Pair<S>> {
        self.system.initial_states().map(|state| (state, self.automaton.initial()))
    }

    /// Calls `visit` with each move from a pair, its target and its marks.
    #[inline]
    pub fn successors(
        &self,
        (source, state): &Pair<S>,
        mut visit: impl FnMut(Taken<&S::Label>, Pair<S>, u64),
    ) {
        let edges = self.automaton.edges(*state);
        let mut is_deadlock = true;
        for (place, (label, target)) in self.system.successors(source).enumerate() {
            is_deadlock = false;
            // Each of the first 64 atoms is tested at most once for all edges.
            let (mut known, mut values) = (0u64, 0u64);
            let mut is_true = |atom: usize| {
                let bit = if atom < 64 { 1 << atom } else { 0 };
                if known & bit != 0 {
                    return values & bit != 0;
                }
                let holds = self.system.holds(source, &label, &self.props[atom]);
                known |= bit;
                values |= if holds { bit } else { 0 };
                holds
            };
            for edge in edges.iter().filter(|edge| self.automaton.reads(edge, &mut is_true)) {
                visit(Some((place, &label)), (target.clone(), edge.target), edge.marks);
            }
        }
        if is_deadlock {
            let is_true = |atom: usize| self.system.holds_in_deadlock(source, &self.props[atom]);
            for edge in edges.iter().filter(|edge| self.automaton.reads(edge, is_true)) {
                visit(None, (source.clone(), edge.target), edge.marks);
            }
        }
    }
}
