//! The explicit labelled transition system.

mod builder;
mod stored;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{Atom, AtomId, Groups, LabelSetId, Labelled, StateId, TransitionId, TransitionSystem};
pub use builder::LtsBuilder;

type Table<T> = IndexSet<T, foldhash::fast::RandomState>;

/// A transition of an [`Lts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Transition {
    /// The state that it leaves.
    pub source: StateId,
    /// The labels that it carries.
    pub labels: LabelSetId,
    /// The state that it enters.
    pub target: StateId,
}

/// A labelled transition system whose transitions carry sets of labels (Definition 1 of Salva and
/// Blot, except that a set may be empty).
///
/// Methods that take an id panic if it belongs to another model, as indexing a slice does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lts {
    initial: StateId,
    atoms: Table<Atom>,
    label_sets: Table<Box<[AtomId]>>,
    transitions: Vec<Transition>,
    outgoing: Groups<(TransitionId, StateId)>,
}

impl Lts {
    /// The initial state.
    pub fn initial(&self) -> StateId {
        self.initial
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.outgoing.len()
    }

    /// The number of transitions.
    pub fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    /// Every state.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    /// Every transition, in the order of insertion.
    pub fn transitions(&self) -> impl ExactSizeIterator<Item = (TransitionId, Transition)> + Clone {
        self.transitions.iter().enumerate().map(|(index, &t)| (TransitionId::new(index), t))
    }

    /// One transition.
    #[inline]
    pub fn transition(&self, id: TransitionId) -> Transition {
        self.transitions[id.index()]
    }

    /// The transitions that leave `state`, each with its target.
    #[inline]
    pub fn outgoing(&self, state: StateId) -> &[(TransitionId, StateId)] {
        self.outgoing.get(state.index())
    }

    /// The labels of a transition.
    pub fn labels(&self, id: TransitionId) -> impl ExactSizeIterator<Item = &Atom> + Clone {
        self.label_set(self.transition(id).labels).iter().map(|&atom| self.atom(atom))
    }

    /// The members of a set of labels, in increasing order.
    #[inline]
    pub fn label_set(&self, id: LabelSetId) -> &[AtomId] {
        &self.label_sets[id.index()]
    }

    /// The number of distinct sets of labels.
    pub fn label_set_count(&self) -> usize {
        self.label_sets.len()
    }

    /// The alphabet: every label that was used or declared.
    pub fn atoms(&self) -> impl ExactSizeIterator<Item = &Atom> + Clone {
        self.atoms.iter()
    }

    /// One label.
    pub fn atom(&self, id: AtomId) -> &Atom {
        &self.atoms[id.index()]
    }

    /// The same states and transitions, with each label replaced.
    pub fn map_atoms(&self, replace: impl FnMut(&Atom) -> Atom) -> Self {
        let atoms: Vec<Atom> = self.atoms.iter().map(replace).collect();
        let mut builder = LtsBuilder::new();
        builder.set_initial(self.initial);
        builder.ensure_state(StateId::new(self.state_count() - 1));
        for atom in &atoms {
            builder.declare(atom.clone());
        }
        let sets: Vec<LabelSetId> = (self.label_sets.iter())
            .map(|set| builder.label_set(set.iter().map(|id| atoms[id.index()].clone())))
            .collect();
        for &transition in &self.transitions {
            builder.add_transition(Transition {
                labels: sets[transition.labels.index()],
                ..transition
            });
        }
        builder.build()
    }

    /// The states that `word` leads to from the initial state, where a transition reads any one of
    /// its labels. Empty if the model cannot follow the word.
    pub fn after<'a>(&self, word: impl IntoIterator<Item = &'a Atom>) -> Vec<StateId> {
        word.into_iter().fold(vec![self.initial], |states, atom| {
            let Some(atom) = self.resolve(atom) else { return Vec::new() };
            let mut reached: Vec<StateId> = states
                .iter()
                .flat_map(|state| {
                    self.successors(state).filter(move |(id, _)| self.holds(state, id, &atom))
                })
                .map(|(_, target)| target)
                .collect();
            reached.sort_unstable();
            reached.dedup();
            reached
        })
    }

    /// Whether `session` leads from the initial state back to it, as every session that a model
    /// was learned from does.
    pub fn accepts<'a>(&self, session: impl IntoIterator<Item = &'a Atom>) -> bool {
        self.after(session).contains(&self.initial)
    }
}

impl TransitionSystem for Lts {
    type State = StateId;
    type Label = TransitionId;

    fn initial_states(&self) -> impl Iterator<Item = StateId> {
        std::iter::once(self.initial)
    }

    #[inline]
    fn successors<'a>(
        &'a self,
        state: &StateId,
    ) -> impl Iterator<Item = (TransitionId, StateId)> + use<'a> {
        self.outgoing(*state).iter().copied()
    }

    #[inline]
    fn state_index(&self, state: &StateId) -> Option<usize> {
        Some(state.index())
    }
}

impl Labelled for Lts {
    type Prop = AtomId;

    fn resolve(&self, atom: &Atom) -> Option<AtomId> {
        self.atoms.get_index_of(atom).map(AtomId::new)
    }

    #[inline]
    fn holds(&self, _: &StateId, transition: &TransitionId, atom: &AtomId) -> bool {
        self.label_set(self.transition(*transition).labels).contains(atom)
    }

    #[inline]
    fn label_class(&self, _: &StateId, transition: &TransitionId) -> Option<usize> {
        Some(self.transition(*transition).labels.index())
    }

    fn propositions(&self) -> Vec<Atom> {
        self.atoms.iter().cloned().collect()
    }
}
