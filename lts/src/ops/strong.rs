//! Strong bisimilarity in O(m log n), by Paige and Tarjan's three-way split.
//!
//! Each block serves once as a splitter. A new block is the smaller half of an old one, so a state
//! is in O(log n) splitters. The larger half is never scanned: a counter holds the number of edges
//! with one source and letter whose targets were last in the same splitter, and when it falls to
//! zero the source has no edge into the rest.

use super::graph::{Classes, Graph, NONE, TAU};
use super::partition::Partition;
use crate::{Meter, Stop};

pub(super) fn classes(graph: &Graph, meter: &mut Meter) -> Result<Classes, Stop> {
    let entering = graph.reversed().0;
    let edges = entering.items();
    let letters = edges.iter().map(|edge| edge.0).inspect(|&letter| debug_assert_ne!(letter, TAU));
    let mut by_letter = vec![Vec::new(); letters.max().map_or(0, |last| last as usize + 1)];
    let mut letters_met = Vec::new();
    let mut partition = Partition::new(graph.len());
    let mut counters = Counters::new(graph.len(), edges.len());

    let mut unused = vec![0];
    while let Some(splitter) = unused.pop() {
        for &state in partition.members(splitter) {
            for edge in entering.range(state as usize) {
                let (letter, source) = edges[edge];
                // Nothing more can be learned of a state that is alone in its block.
                if partition.members(partition.block_of(source)).len() > 1 {
                    let bucket = &mut by_letter[letter as usize];
                    if bucket.is_empty() {
                        letters_met.push(letter);
                    }
                    bucket.push((edge as u32, source));
                }
            }
            meter.tick(1 + entering.range(state as usize).len() as u64)?;
        }
        let known = partition.len();
        for letter in letters_met.drain(..) {
            let bucket = &mut by_letter[letter as usize];
            for &(edge, source) in &*bucket {
                counters.shift(edge, source);
                partition.mark(source);
            }
            partition.split();
            counters.exhausted.drain(..).for_each(|source| partition.mark(source));
            partition.split();
            bucket.drain(..).for_each(|(_, source)| counters.open[source as usize] = NONE);
        }
        unused.extend(known..partition.len());
    }
    Ok(partition.into_classes())
}

struct Counters {
    of_edge: Vec<u32>,
    values: Vec<u32>,
    free: Vec<u32>,
    /// For each source, its counter for the present splitter and letter.
    open: Vec<u32>,
    /// The sources whose old counter fell to zero.
    exhausted: Vec<u32>,
}

impl Counters {
    fn new(states: usize, edges: usize) -> Self {
        let (of_edge, open) = (vec![NONE; edges], vec![NONE; states]);
        Self { of_edge, open, values: Vec::new(), free: Vec::new(), exhausted: Vec::new() }
    }

    /// Moves an edge into the splitter from its old counter to a new one.
    fn shift(&mut self, edge: u32, source: u32) {
        let open = &mut self.open[source as usize];
        if *open == NONE {
            *open = self.free.pop().unwrap_or_else(|| {
                self.values.push(0);
                self.values.len() as u32 - 1
            });
        }
        self.values[*open as usize] += 1;
        let old = std::mem::replace(&mut self.of_edge[edge as usize], *open);
        if old != NONE {
            self.values[old as usize] -= 1;
            if self.values[old as usize] == 0 {
                self.free.push(old);
                self.exhausted.push(source);
            }
        }
    }
}
