//! Atomic propositions.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A label of a transition and an atomic proposition of a formula: `begin`, `from(gateway)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Atom {
    /// The predicate.
    pub name: String,
    /// The values that it is applied to; none for a plain proposition.
    pub args: Vec<String>,
}

impl Atom {
    /// A proposition with no arguments.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), args: Vec::new() }
    }

    /// A predicate applied to values.
    pub fn with_args(
        name: impl Into<String>,
        args: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { name: name.into(), args: args.into_iter().map(Into::into).collect() }
    }
}

impl From<&str> for Atom {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if !self.args.is_empty() {
            write!(f, "({})", self.args.join(", "))?;
        }
        Ok(())
    }
}
