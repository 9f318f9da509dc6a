//! Test sequences that cover a model.

mod routes;
mod tour;

use super::graph::Graph;
use crate::{Budget, Groups, Lts, Meter, StateId, Stop, TransitionId};
use routes::Tree;

/// The most pairs of transitions that are covered, and the most steps in all sequences. Either can
/// be quadratic in the size of the model.
const MAX_STORED: usize = 1 << 28;

/// What test sequences must pass through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coverage {
    /// Every state.
    States,
    /// Every transition.
    #[default]
    Transitions,
    /// Every transition, and every two that can follow each other.
    TransitionPairs,
}

/// Paths that together cover the reachable part of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestSequences {
    /// The paths. Each starts in the initial state.
    pub sequences: Vec<Vec<TransitionId>>,
    /// The states that no path can reach.
    pub unreachable_states: Vec<StateId>,
    /// The transitions that leave those states. No pair that starts with one can be covered.
    pub unreachable_transitions: Vec<TransitionId>,
}

impl Lts {
    /// Few and short paths from the initial state that meet `coverage`.
    ///
    /// A path goes on while it can reach anything new, so a strongly connected model needs one.
    /// The budget's limit on states applies to the steps of all paths, and to the pairs to cover.
    ///
    /// ```
    /// use lts::{Budget, Coverage, Lts};
    ///
    /// let lock = Lts::from_aut("des (0, 3, 3)\n(0, open, 1)\n(1, shut, 0)\n(2, jam, 2)")?;
    /// let tests = lock.test_sequences(Coverage::Transitions, &Budget::new())?;
    /// let labels = tests.sequences[0].iter().flat_map(|&step| lock.labels(step));
    /// assert_eq!(labels.map(|label| &label.name).collect::<Vec<_>>(), ["open", "shut"]);
    /// assert_eq!(tests.unreachable_states[0].index(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn test_sequences(
        &self,
        coverage: Coverage,
        budget: &Budget,
    ) -> Result<TestSequences, Stop> {
        let meter = &mut budget.start("covering");
        // In these graphs an edge's letter is the transition that it takes.
        let steps = |state| {
            self.outgoing(state).iter().map(|(id, to)| (id.index() as u32, to.index() as u32))
        };
        let graph = Graph(self.states().map(steps).collect());
        let initial = self.initial().index() as u32;
        let reached = Tree::new(&graph, [initial], |_, _| true);
        let is_reached = |state: StateId| reached.contains(state.index() as u32);

        let paths = match coverage {
            Coverage::States => tour::run(&graph, initial, tour::Goals::Nodes, meter)?,
            Coverage::Transitions => tour::run(&graph, initial, tour::Goals::EdgesFrom(0), meter)?,
            Coverage::TransitionPairs => self.cover_pairs(is_reached, meter)?,
        };
        let ids =
            |path: Vec<u32>| path.into_iter().map(|id| TransitionId::new(id as usize)).collect();
        let lost = self.transitions().filter(|(_, transition)| !is_reached(transition.source));
        Ok(TestSequences {
            sequences: paths.into_iter().map(ids).collect(),
            unreachable_states: self.states().filter(|&state| !is_reached(state)).collect(),
            unreachable_transitions: lost.map(|(id, _)| id).collect(),
        })
    }

    /// Covers the edges of a graph that has a node for each transition, after one for the start.
    fn cover_pairs(
        &self,
        is_reached: impl Fn(StateId) -> bool,
        meter: &mut Meter,
    ) -> Result<Vec<Vec<u32>>, Stop> {
        let after = self.transitions().map(|(_, t)| match is_reached(t.source) {
            true => self.outgoing(t.target),
            false => &[],
        });
        check_stored(after.clone().map(<[_]>::len).sum(), meter)?;
        let first = self.outgoing(self.initial());
        let mut pairs = Groups::new();
        for next in std::iter::once(first).chain(after) {
            meter.tick(next.len() as u64)?;
            pairs.push(next.iter().map(|(id, _)| (id.index() as u32, id.index() as u32 + 1)));
        }
        let mut paths = tour::run(&Graph(pairs), 0, tour::Goals::EdgesFrom(1), meter)?;
        // A first transition into a deadlock can be in no pair.
        let returns =
            self.transitions().any(|(_, t)| t.target == self.initial() && is_reached(t.source));
        let lone = first.iter().filter(|(_, target)| !returns && self.outgoing(*target).is_empty());
        paths.extend(lone.map(|(id, _)| vec![id.index() as u32]));
        Ok(paths)
    }
}

fn check_stored(count: usize, meter: &Meter) -> Result<(), Stop> {
    meter.check_states(count)?;
    if count > MAX_STORED { Err(Stop::States(MAX_STORED)) } else { Ok(()) }
}
