//! Conditions with their names resolved.

use std::time::Duration;

use super::PredicateId;
use crate::audit::Truth;
use crate::audit::rules::{Stretch, Term};

#[derive(Clone, Debug)]
pub(in crate::audit) enum Code {
    Leaf(Leaf),
    Not(Box<Code>),
    All(Vec<Code>),
    Any(Vec<Code>),
}

#[derive(Clone, Debug)]
pub(in crate::audit) enum Leaf {
    /// The number of a test that is true of the message or of any of its data.
    Test(usize),
    /// The number of a test on `x`.
    DatumTest(usize),
    Fact(PredicateId, Vec<Term>),
    /// The number of a path condition.
    Path(usize),
}

/// A condition that binds its own `x`.
#[derive(Clone, Debug)]
pub(in crate::audit) struct Closed {
    pub code: Code,
    pub uses_datum: bool,
}

#[derive(Clone, Debug)]
pub(in crate::audit) struct PathSpec {
    pub walk: Walk,
    pub target: Closed,
    pub barrier: Closed,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::audit) enum Walk {
    ToRequest,
    ToReply,
    Search { backward: bool, stretch: Stretch, within: Option<Duration> },
}

pub(super) fn is_about_datum(terms: &[Term]) -> bool {
    terms.iter().any(|term| matches!(term, Term::Datum | Term::DatumValue))
}

impl Code {
    pub fn truth(&self, leaf: &mut impl FnMut(&Leaf) -> Truth) -> Truth {
        let mut fold = |operands: &[Code], decisive: Truth| {
            let mut result = !decisive;
            for operand in operands {
                match operand.truth(leaf) {
                    truth if truth == decisive => return decisive,
                    Truth::Maybe => result = Truth::Maybe,
                    _ => {}
                }
            }
            result
        };
        match self {
            Self::All(operands) => fold(operands, Truth::No),
            Self::Any(operands) => fold(operands, Truth::Yes),
            Self::Not(operand) => !operand.truth(leaf),
            Self::Leaf(one) => leaf(one),
        }
    }

    pub fn leaves(&self) -> Vec<&Leaf> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Not(operand) => operand.leaves(),
            Self::All(operands) | Self::Any(operands) => {
                operands.iter().flat_map(Self::leaves).collect()
            }
        }
    }

    /// The leaves that are true and that make this condition true.
    pub fn support<'a>(&'a self, leaf: &mut impl FnMut(&Leaf) -> Truth, found: &mut Vec<&'a Leaf>) {
        if self.truth(leaf) == Truth::No {
            return;
        }
        match self {
            Self::Leaf(one) => found.push(one),
            Self::Not(_) => {}
            Self::All(operands) => operands.iter().for_each(|code| code.support(leaf, found)),
            Self::Any(operands) => {
                if let Some(code) = operands.iter().min_by_key(|code| !code.truth(leaf)) {
                    code.support(leaf, found);
                }
            }
        }
    }
}

impl From<Code> for Closed {
    fn from(code: Code) -> Self {
        let uses_datum = code.leaves().iter().any(|leaf| match leaf {
            Leaf::DatumTest(_) => true,
            Leaf::Fact(_, terms) => is_about_datum(terms),
            Leaf::Test(_) | Leaf::Path(_) => false,
        });
        Self { code, uses_datum }
    }
}
