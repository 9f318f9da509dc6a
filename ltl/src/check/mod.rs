//! Model checking.

mod emptiness;
mod finite;
mod lasso;
mod outcome;
mod product;

use lts::{Budget, Labelled};

use crate::{Automaton, Formula, TooComplex};
pub use finite::check_finite;
pub use outcome::{CheckError, Outcome};
use product::Product;

/// Whether every run of `system` satisfies `formula`. It is [`Checker::check`] with no budget.
pub fn check<S: Labelled>(
    system: &S,
    formula: &Formula,
) -> Result<Outcome<S::State, S::Label>, CheckError> {
    Checker::new(formula)?.check(system)
}

/// Checks one formula on any number of systems, from any number of threads.
///
/// ```
/// use ltl::Checker;
/// use ltl::lts::{Budget, LtsBuilder};
///
/// let mut builder = LtsBuilder::new();
/// let (start, stuck) = (builder.initial(), builder.add_state());
/// let request = builder.add(start, ["request"], stuck);
/// builder.declare("reply");
///
/// let checker = Checker::new(&"G(request -> F reply)".parse()?)?.budget(Budget::new().states(99));
/// let outcome = checker.check(&builder.build())?;
/// let run = outcome.counterexample().expect("no reply follows the deadlock");
/// assert_eq!((&run.prefix[..], run.cycle.len()), (&[(request, stuck)][..], 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checker {
    violations: Automaton,
    budget: Budget,
}

impl Checker {
    /// Translates the negation of `formula`.
    pub fn new(formula: &Formula) -> Result<Self, TooComplex> {
        Ok(Self { violations: Automaton::of_verdict(formula, false)?, budget: Budget::new() })
    }

    /// Limits each check. Its states are pairs of a system state and an automaton state.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.budget = budget;
        self
    }

    /// Whether every infinite run of `system` satisfies the formula.
    ///
    /// States are generated on demand, and time and memory are linear in the part of the product
    /// that is searched. A counterexample is short, though not always the shortest.
    ///
    /// # Deadlocks
    /// A run that reaches a state with no transition idles there for ever, with every proposition
    /// false. So `G(request -> F reply)` fails if the system can halt after a request. A
    /// counterexample with an empty `cycle` ends in such a state.
    pub fn check<S: Labelled>(
        &self,
        system: &S,
    ) -> Result<Outcome<S::State, S::Label>, CheckError> {
        self.check_within(system, &self.budget)
    }

    pub(crate) fn check_within<S: Labelled>(
        &self,
        system: &S,
        budget: &Budget,
    ) -> Result<Outcome<S::State, S::Label>, CheckError> {
        let product = Product::new(system, &self.violations)?;
        let mut meter = budget.start("check");
        Ok(match emptiness::search(&product, &mut meter) {
            Ok(None) => Outcome::Holds,
            Ok(Some(found)) => Outcome::Violated(lasso::extract(&product, found, &mut meter)),
            Err(stop) => Outcome::Unknown(stop),
        })
    }
}
