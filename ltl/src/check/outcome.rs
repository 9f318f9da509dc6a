//! What a check gives back.

use lts::{Atom, Labelled, Run, Stop};

use crate::TooComplex;

/// The verdict of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome<State, Label> {
    /// Every run satisfies the formula.
    Holds,
    /// This run does not.
    Violated(Run<State, Label>),
    /// The budget ran out before a violation was found.
    Unknown(Stop),
}

impl<State, Label> Outcome<State, Label> {
    /// Whether the formula was shown to hold.
    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds)
    }

    /// The run that violates the formula, if one was found.
    pub fn counterexample(&self) -> Option<&Run<State, Label>> {
        match self {
            Self::Violated(run) => Some(run),
            Self::Holds | Self::Unknown(_) => None,
        }
    }
}

/// Why a check could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// The formula names an atom that the model does not have.
    #[error("the model has no proposition `{0}`")]
    UnknownAtom(Atom),
    /// As [`UnknownAtom`](Self::UnknownAtom), where the model has the atom with an `F`, `G` or `X`
    /// in front: `Failure` reads as `F ailure`.
    #[error("the model has no proposition `{read}`; write \"{meant}\" in quotes to name `{meant}`")]
    SplitName {
        /// The atom in the formula.
        read: Atom,
        /// The atom in the model.
        meant: Atom,
    },
    /// A property type names a predicate that is neither declared nor in the model.
    #[error("there is no predicate `{name}` with {arity} argument(s); correct it or declare it")]
    UnknownPredicate {
        /// The predicate.
        name: String,
        /// How many arguments the property type gives it.
        arity: usize,
    },
    /// A property type has more instances than its [limit](crate::PropertyType::limit).
    #[error("the property type has more than {limit} instances on this model")]
    TooManyInstances {
        /// The limit.
        limit: usize,
    },
    /// The formula is too large.
    #[error(transparent)]
    TooComplex(#[from] TooComplex),
}

/// Looks up every atom of a formula in `system`.
pub(super) fn resolve<S: Labelled>(system: &S, atoms: &[Atom]) -> Result<Vec<S::Prop>, CheckError> {
    let unknown = |read: &Atom| {
        let glued = |letter| Atom::with_args(format!("{letter}{}", read.name), &read.args);
        let mut candidates = ['F', 'G', 'X'].into_iter().map(glued);
        match candidates.find(|atom| atom.args.is_empty() && system.resolve(atom).is_some()) {
            Some(meant) => CheckError::SplitName { read: read.clone(), meant },
            None => CheckError::UnknownAtom(read.clone()),
        }
    };
    atoms.iter().map(|atom| system.resolve(atom).ok_or_else(|| unknown(atom))).collect()
}
