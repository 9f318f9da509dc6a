//! The traits through which a checker sees any model.

use std::hash::Hash;

use crate::Atom;

/// A transition system, stored or generated on demand.
pub trait TransitionSystem {
    /// A state. Searches clone and hash it often.
    type State: Clone + Eq + Hash;
    /// What a transition carries.
    type Label: Clone;

    /// The states in which a run can start.
    fn initial_states(&self) -> impl Iterator<Item = Self::State>;

    /// The transitions that leave `state`, in an order that never varies.
    fn successors<'a>(
        &'a self,
        state: &Self::State,
    ) -> impl Iterator<Item = (Self::Label, Self::State)> + use<'a, Self>;
}

/// A transition system with propositions on its transitions or on their source states.
pub trait Labelled: TransitionSystem {
    /// A proposition in whatever form is quickest to test.
    type Prop;

    /// Looks up a proposition, once per search. `None` means that the model has no such
    /// proposition, which a checker reports as an error: a misspelling must not read as false.
    fn resolve(&self, atom: &Atom) -> Option<Self::Prop>;

    /// Whether `prop` is true of the transition that leaves `from` with `label`.
    fn holds(&self, from: &Self::State, label: &Self::Label, prop: &Self::Prop) -> bool;
}
