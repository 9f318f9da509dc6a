//! Hiding and renaming.

use super::Actions;
use crate::model::{SILENT, Table, find, is_tau};
use crate::{Atom, AtomId, Labelled, TransitionSystem};

/// A system with some labels hidden or renamed, made by [`Actions::relabel`] and its short forms.
/// It has the states and transitions of the system behind it, so a run of one replays on the other.
#[derive(Clone, Debug)]
pub struct Relabelled<S> {
    inner: S,
    old: Table<Atom>,
    new: Table<Atom>,
    images: Vec<Option<AtomId>>,
    /// Present if any label is hidden.
    tau: Option<AtomId>,
}

/// A proposition of a [`Relabelled`] system.
#[derive(Clone, Copy, Debug)]
pub struct RelabelledProp<P> {
    action: Option<AtomId>,
    of_state: Option<P>,
}

impl<S: Actions> Relabelled<S> {
    pub(super) fn new(inner: S, mut replace: impl FnMut(&Atom) -> Option<Atom>) -> Self {
        let old: Table<Atom> = inner.alphabet().into_iter().collect();
        let mut new = Table::default();
        let mut declare = |atom| AtomId::new(new.insert_full(atom).0);
        let images =
            old.iter().map(|atom| if is_tau(atom) { Some(atom.clone()) } else { replace(atom) });
        let images: Vec<_> = images.map(|image| image.map(&mut declare)).collect();
        let tau = images.contains(&None).then(|| declare(Atom::new(SILENT)));
        Self { inner, old, new, images, tau }
    }
}

impl<S: Actions> TransitionSystem for Relabelled<S> {
    type State = S::State;
    type Label = S::Label;

    fn initial_states(&self) -> impl Iterator<Item = S::State> {
        self.inner.initial_states()
    }

    fn successors<'a>(
        &'a self,
        state: &S::State,
    ) -> impl Iterator<Item = (S::Label, S::State)> + use<'a, S> {
        self.inner.successors(state)
    }

    fn state_index(&self, state: &S::State) -> Option<usize> {
        self.inner.state_index(state)
    }
}

impl<S: Actions> Labelled for Relabelled<S> {
    type Prop = RelabelledProp<S::Prop>;

    fn resolve(&self, atom: &Atom) -> Option<Self::Prop> {
        let action = find(&self.new, atom);
        let of_state = self.inner.resolve(atom).filter(|_| find(&self.old, atom).is_none());
        (action.is_some() || of_state.is_some()).then_some(RelabelledProp { action, of_state })
    }

    fn holds(&self, from: &S::State, label: &S::Label, prop: &Self::Prop) -> bool {
        let mut holds = prop.of_state.as_ref().is_some_and(|p| self.inner.holds(from, label, p));
        self.for_each_action(label, &mut |action| holds |= prop.action == Some(action));
        holds
    }

    fn holds_in_deadlock(&self, state: &S::State, prop: &Self::Prop) -> bool {
        prop.of_state.as_ref().is_some_and(|prop| self.inner.holds_in_deadlock(state, prop))
    }

    fn label_class(&self, from: &S::State, label: &S::Label) -> Option<usize> {
        self.inner.label_class(from, label)
    }

    fn propositions(&self) -> Vec<Atom> {
        let mut all = self.new.clone();
        all.extend(self.inner.propositions().into_iter().filter(|atom| !self.old.contains(atom)));
        all.into_iter().collect()
    }
}

impl<S: Actions> Actions for Relabelled<S> {
    fn alphabet(&self) -> Vec<Atom> {
        self.new.iter().cloned().collect()
    }

    fn for_each_action(&self, label: &S::Label, visit: &mut impl FnMut(AtomId)) {
        let (mut any_hidden, mut any_left) = (false, false);
        self.inner.for_each_action(label, &mut |action| match self.images[action.index()] {
            Some(image) => {
                any_left = true;
                visit(image);
            }
            None => any_hidden = true,
        });
        if let Some(tau) = self.tau.filter(|_| any_hidden && !any_left) {
            visit(tau);
        }
    }
}
