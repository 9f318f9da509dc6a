//! One position of a trace.

use std::fmt;

use crate::bits::Bits;

/// The atoms that are true at one position, as indices into [`Monitor::atoms`](crate::Monitor::atoms).
/// It does not allocate for indices below 64.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letter(Bits);

impl Letter {
    /// Makes an atom true.
    #[inline]
    pub fn insert(&mut self, atom: usize) {
        self.0.insert(atom);
    }

    /// Makes an atom false.
    #[inline]
    pub fn remove(&mut self, atom: usize) {
        self.0.remove(atom);
    }

    /// Whether an atom is true.
    #[inline]
    pub fn contains(&self, atom: usize) -> bool {
        self.0.contains(atom)
    }

    /// The true atoms, in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter()
    }
}

impl FromIterator<usize> for Letter {
    fn from_iter<I: IntoIterator<Item = usize>>(atoms: I) -> Self {
        Self(atoms.into_iter().collect())
    }
}

impl fmt::Debug for Letter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
