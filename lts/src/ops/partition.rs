//! A partition of states that can be refined in time proportional to what is marked.

use super::graph::Classes;

#[derive(Clone, Copy)]
struct Block {
    start: u32,
    /// The marked states come first, and end here.
    marked: u32,
    end: u32,
}

#[derive(Clone, Copy)]
struct Place {
    block: u32,
    index: u32,
}

pub(super) struct Partition {
    states: Vec<u32>,
    places: Vec<Place>,
    blocks: Vec<Block>,
    /// The blocks that have a marked state.
    touched: Vec<u32>,
}

impl Partition {
    /// One block of all states.
    pub fn new(count: usize) -> Self {
        let end = count as u32;
        Self {
            states: (0..end).collect(),
            places: (0..end).map(|index| Place { block: 0, index }).collect(),
            blocks: vec![Block { start: 0, marked: 0, end }],
            touched: Vec::new(),
        }
    }

    pub fn len(&self) -> u32 {
        self.blocks.len() as u32
    }

    pub fn block_of(&self, state: u32) -> u32 {
        self.places[state as usize].block
    }

    pub fn members(&self, block: u32) -> &[u32] {
        let Block { start, end, .. } = self.blocks[block as usize];
        &self.states[start as usize..end as usize]
    }

    pub fn mark(&mut self, state: u32) {
        let place = self.places[state as usize];
        let block = &mut self.blocks[place.block as usize];
        if place.index < block.marked || block.end - block.start == 1 {
            return;
        }
        if block.marked == block.start {
            self.touched.push(place.block);
        }
        self.states.swap(place.index as usize, block.marked as usize);
        self.places[self.states[place.index as usize] as usize].index = place.index;
        self.places[state as usize].index = block.marked;
        block.marked += 1;
    }

    /// Parts the marked states of each block from the others. The smaller part is the new block.
    pub fn split(&mut self) {
        while let Some(old) = self.touched.pop() {
            let Block { start, marked, end } = self.blocks[old as usize];
            let mut parts = [(start, marked), (marked, end)];
            parts.sort_by_key(|(start, end)| end - start);
            let [small, large] = parts.map(|(start, end)| Block { start, marked: start, end });
            self.blocks[old as usize] = large;
            if small.start < small.end {
                for &state in &self.states[small.start as usize..small.end as usize] {
                    self.places[state as usize].block = self.blocks.len() as u32;
                }
                self.blocks.push(small);
            }
        }
    }

    pub fn into_classes(self) -> Classes {
        Classes {
            of: self.places.iter().map(|place| place.block).collect(),
            count: self.blocks.len(),
        }
    }
}
