//! Sets of small numbers.

use std::hash::{Hash, Hasher};

/// A bit set that allocates only for members from 64 up. Equal sets have equal representations,
/// and a set is ordered after its subsets.
#[derive(Clone, Debug, Default, Eq, PartialOrd, Ord)]
pub(crate) struct Bits {
    low: u64,
    /// Never ends in a zero.
    high: Vec<u64>,
}

impl Bits {
    #[inline]
    pub fn insert(&mut self, index: usize) {
        let bit = 1 << (index % 64);
        match (index / 64).checked_sub(1) {
            None => self.low |= bit,
            Some(word) => {
                self.high.resize(self.high.len().max(word + 1), 0);
                self.high[word] |= bit;
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, index: usize) {
        let bit = 1 << (index % 64);
        if index < 64 {
            self.low &= !bit;
        } else if let Some(word) = self.high.get_mut(index / 64 - 1) {
            *word &= !bit;
            while self.high.pop_if(|word| *word == 0).is_some() {}
        }
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        let word = if index < 64 { Some(&self.low) } else { self.high.get(index / 64 - 1) };
        word.is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        if self.high.is_empty() && other.high.is_empty() {
            return Self { low: self.low | other.low, high: Vec::new() };
        }
        let (long, short) =
            if self.high.len() < other.high.len() { (other, self) } else { (self, other) };
        let mut high = long.high.clone();
        high.iter_mut().zip(&short.high).for_each(|(word, more)| *word |= more);
        Self { low: self.low | other.low, high }
    }

    /// Adds the members of `other`.
    #[inline]
    pub fn absorb(&mut self, other: &Self) {
        self.low |= other.low;
        if self.high.len() < other.high.len() {
            self.high.resize(other.high.len(), 0);
        }
        self.high.iter_mut().zip(&other.high).for_each(|(word, more)| *word |= more);
    }

    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.low & !other.low == 0
            && self.high.len() <= other.high.len()
            && self.high.iter().zip(&other.high).all(|(word, cover)| word & !cover == 0)
    }

    pub fn len(&self) -> usize {
        std::iter::once(&self.low).chain(&self.high).map(|word| word.count_ones() as usize).sum()
    }

    /// The members in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        std::iter::once(&self.low).chain(&self.high).enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}

// Not derived: that calls `memcmp` even when `high` is empty, which dominates a monitor's step.
impl PartialEq for Bits {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.low == other.low && self.high.iter().eq(&other.high)
    }
}

impl Hash for Bits {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.low);
        self.high.iter().for_each(|&word| state.write_u64(word));
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        let mut bits = Self::default();
        members.into_iter().for_each(|index| bits.insert(index));
        bits
    }
}
