//! Witnesses: paths and lassos that can be replayed.

use crate::TransitionSystem;

/// A path of a transition system, finite or ending in a cycle that repeats for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run<State, Label> {
    /// Where it starts.
    pub start: State,
    /// The transitions taken once, each with the state that it reaches.
    pub prefix: Vec<(Label, State)>,
    /// The transitions then repeated; empty for a finite path.
    pub cycle: Vec<(Label, State)>,
}

impl<State, Label> Run<State, Label> {
    /// The prefix and one turn of the cycle, as (source, label, target).
    pub fn steps(&self) -> impl Iterator<Item = (&State, &Label, &State)> {
        self.prefix.iter().chain(&self.cycle).scan(&self.start, |source, (label, target)| {
            Some((std::mem::replace(source, target), label, target))
        })
    }

    /// Whether the run starts in an initial state of `system`, takes only its transitions, and
    /// closes its cycle.
    pub fn replays_on<S>(&self, system: &S) -> bool
    where
        S: TransitionSystem<State = State, Label = Label>,
        State: Eq,
        Label: PartialEq,
    {
        let entry = self.prefix.last().map_or(&self.start, |(_, state)| state);
        system.initial_states().any(|state| state == self.start)
            && self.cycle.last().is_none_or(|(_, state)| state == entry)
            && self.steps().all(|(source, label, target)| {
                system.successors(source).any(|(l, t)| l == *label && t == *target)
            })
    }
}
