//! What a formula may cost before it is refused.

/// How deep operators may nest. A chain of `&`, or of `|`, is one level however long it is.
pub const MAX_DEPTH: usize = 1000;

/// A formula is too large to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the formula is too complex: it needs more than {} {}", .0.most, .0.unit)]
pub struct TooComplex(&'static Limit);

/// The most that there may be of something.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Limit {
    pub most: usize,
    unit: &'static str,
}

pub(crate) static DEPTH: Limit = Limit { most: MAX_DEPTH, unit: "levels of nesting" };
pub(crate) static NODES: Limit = Limit { most: 2_000_000, unit: "decision diagram nodes" };
pub(crate) static OBLIGATIONS: Limit = Limit { most: 2048, unit: "temporal subformulas" };
pub(crate) static STATES: Limit = Limit { most: 100_000, unit: "automaton states" };
pub(crate) static BRANCHES: Limit = Limit { most: 100_000, unit: "edges from one state" };
pub(crate) static EDGES: Limit = Limit { most: 500_000, unit: "automaton edges" };
pub(crate) static STEPS: Limit = Limit { most: 20_000_000, unit: "steps of work" };
pub(crate) static MARKS: Limit = Limit { most: 64, unit: "acceptance sets" };

impl Limit {
    #[inline]
    pub fn check(&'static self, count: usize) -> Result<(), TooComplex> {
        if count > self.most { Err(TooComplex(self)) } else { Ok(()) }
    }
}
