//! Model checking.

mod finite;
mod outcome;

pub use finite::check_finite;
pub use outcome::{CheckError, Outcome};
