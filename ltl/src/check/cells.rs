//! One number for each pair of the product: in arrays if the system numbers its states, and
//! behind a hash table if not.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use lts::TransitionSystem;

use super::product::Pair;

/// Arrays may hold this many cells, and `CELLS_PER_PAIR` more for each pair that is stored. That
/// bounds the waste when a large automaton meets few states of a large system.
const FREE_CELLS: usize = 1 << 24;
const CELLS_PER_PAIR: usize = 16;

/// Where the number of a pair is.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    column: u32,
    row: u32,
}

/// Every cell starts at 0.
pub(super) struct Cells<S: TransitionSystem> {
    /// One for each automaton state, then one for the pairs in `hashed`.
    columns: Vec<Vec<u32>>,
    /// A column that has sent a pair to `hashed` must not grow over it.
    is_frozen: Vec<bool>,
    allocated: usize,
    hashed: HashMap<Pair<S>, u32>,
    /// How many pairs the search has entered.
    pub stored: usize,
}

impl<S: TransitionSystem> Cells<S> {
    pub fn new(automaton_states: usize) -> Self {
        Self {
            columns: vec![Vec::new(); automaton_states + 1],
            is_frozen: vec![false; automaton_states],
            allocated: 0,
            hashed: HashMap::default(),
            stored: 0,
        }
    }

    #[inline]
    pub fn find(&mut self, system: &S, pair: &Pair<S>) -> Cell {
        let column = pair.1.index();
        match system.state_index(&pair.0) {
            Some(row) if row < self.columns[column].len() || self.grow(column, row) => {
                Cell { column: column as u32, row: row as u32 }
            }
            _ => self.find_hashed(pair),
        }
    }

    fn find_hashed(&mut self, pair: &Pair<S>) -> Cell {
        let column = self.columns.len() - 1;
        let row = self.hashed.get(pair).copied().unwrap_or_else(|| {
            let row = self.hashed.len() as u32;
            self.columns[column].push(0);
            self.hashed.insert(pair.clone(), row);
            row
        });
        Cell { column: column as u32, row }
    }

    #[cold]
    fn grow(&mut self, column: usize, row: usize) -> bool {
        let allowed = FREE_CELLS + CELLS_PER_PAIR * self.stored;
        self.is_frozen[column] |= row >= u32::MAX as usize / 2;
        let length = (row.min(u32::MAX as usize / 2) + 1).next_power_of_two();
        let allocated = self.allocated - self.columns[column].len() + length;
        self.is_frozen[column] |= allocated > allowed;
        if !self.is_frozen[column] {
            self.allocated = allocated;
            self.columns[column].resize(length, 0);
        }
        !self.is_frozen[column]
    }
}

impl<S: TransitionSystem> Index<Cell> for Cells<S> {
    type Output = u32;

    #[inline]
    fn index(&self, cell: Cell) -> &u32 {
        &self.columns[cell.column as usize][cell.row as usize]
    }
}

impl<S: TransitionSystem> IndexMut<Cell> for Cells<S> {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut u32 {
        &mut self.columns[cell.column as usize][cell.row as usize]
    }
}
