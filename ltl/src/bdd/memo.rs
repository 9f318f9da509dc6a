//! Recent results of `ite`, in a table where a new one replaces the one in its slot.

use super::Bdd;

const MIN_SLOTS: usize = 256;
const MAX_SLOTS: usize = 1 << 18;

/// No entry has a constant as its first operand, so this one matches nothing.
const EMPTY: ([Bdd; 3], Bdd) = ([Bdd::FALSE; 3], Bdd::FALSE);

#[derive(Clone, Debug, Default)]
pub(super) struct Memo {
    slots: Vec<([Bdd; 3], Bdd)>,
    /// Insertions since the table last grew.
    inserted: usize,
}

impl Memo {
    #[inline]
    pub fn get(&self, operands: [Bdd; 3]) -> Option<Bdd> {
        let (key, result) = self.slots.get(self.slot(operands))?;
        (*key == operands).then_some(*result)
    }

    #[inline]
    pub fn insert(&mut self, operands: [Bdd; 3], result: Bdd) {
        if self.inserted >= self.slots.len() / 2 && self.slots.len() < MAX_SLOTS {
            self.grow();
        }
        self.inserted = self.inserted.saturating_add(1);
        let slot = self.slot(operands);
        self.slots[slot] = (operands, result);
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![EMPTY; (self.slots.len() * 4).max(MIN_SLOTS)];
        for entry in std::mem::replace(&mut self.slots, larger) {
            if entry != EMPTY {
                let slot = self.slot(entry.0);
                self.slots[slot] = entry;
            }
        }
        self.inserted = 0;
    }

    /// The hash is fixed, because misses cost steps, and a refusal must not vary from run to run.
    #[inline]
    fn slot(&self, operands: [Bdd; 3]) -> usize {
        let mix = |hash: u64, f: &Bdd| (hash ^ u64::from(f.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (operands.iter().fold(0, mix) >> 40) as usize & self.slots.len().wrapping_sub(1)
    }
}
