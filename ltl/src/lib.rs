//! Linear temporal logic.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod bdd;
mod bits;
mod check;
mod formula;
mod letter;
mod limits;
mod monitor;
mod parse;

pub use check::{CheckError, Outcome, check_finite};
pub use formula::{Formula, Operator};
pub use letter::Letter;
pub use limits::{MAX_DEPTH, TooComplex};
pub use lts;
pub use monitor::{Monitor, MonitorState};
pub use parse::ParseError;

/// A set that numbers its members in the order of insertion.
type Table<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
