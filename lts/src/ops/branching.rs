//! Branching bisimilarity, by refining with signatures.
//!
//! A silent edge is *inert* if it stays in its block. A state's signature lists its other edges by
//! letter and target block, and its inert edges by the target's signature. A state that adds
//! nothing to an inert successor shares that one's signature. Only states that lead into a new block
//! are signed again, and a new block is the smaller half of an old one. Blocks that were costly
//! to sign wait until no cheaper one is left, so that a state with many edges is signed seldom.

use super::graph::{Classes, Graph, Letter, NONE, TAU};
use super::partition::Partition;
use super::strong;
use crate::model::Table;
use crate::{Meter, Stop};

/// Marks an inert edge in a signature. It sorts after every other letter.
const INERT: Letter = TAU;
/// Marks any other silent edge.
const LEAVING: Letter = TAU - 1;

pub(super) fn classes(graph: &Graph, meter: &mut Meter) -> Result<Classes, Stop> {
    if graph.edges().all(|(_, letter, _)| letter != TAU) {
        return strong::classes(graph, meter);
    }
    // Without silent cycles, states can be signed in an order that has inert successors first.
    let cycles = graph.components(|letter| letter == TAU);
    let graph = graph.quotient(&cycles);
    let classes = Refinement::new(&graph).run(meter)?;
    let of = cycles.of.iter().map(|&cycle| classes.of[cycle as usize]).collect();
    Ok(Classes { of, count: classes.count })
}

struct Refinement<'a> {
    graph: &'a Graph,
    reversed: Graph,
    partition: Partition,
    /// The states to sign again, by the logarithm of their block's cost.
    stale: Vec<Vec<u32>>,
    /// For each block, the edges looked at when it was last signed.
    cost: Vec<usize>,
    is_stale: Vec<bool>,
    /// The signature of each state of this round. The others of its block differ from them all.
    signature_of: Vec<u32>,
}

impl<'a> Refinement<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            reversed: graph.reversed(),
            partition: Partition::new(graph.len()),
            stale: vec![Vec::new(); usize::BITS as usize],
            cost: vec![0; graph.len()],
            is_stale: vec![true; graph.len()],
            signature_of: vec![NONE; graph.len()],
        }
    }

    fn run(mut self, meter: &mut Meter) -> Result<Classes, Stop> {
        self.stale[0].extend(0..self.graph.len() as u32);
        while let Some(cheapest) = self.stale.iter_mut().find(|states| !states.is_empty()) {
            let mut round = std::mem::take(cheapest);
            self.add_inert_predecessors(&mut round, meter)?;
            round.sort_unstable();
            self.sign(&round, meter)?;

            for &state in &round {
                self.cost[self.partition.block_of(state) as usize] = 0;
            }
            let known = self.partition.len();
            let signature = |state: &u32| self.signature_of[*state as usize];
            round.sort_by_key(signature);
            for alike in round.chunk_by(|a, b| signature(a) == signature(b)) {
                alike.iter().for_each(|&state| self.partition.mark(state));
                self.partition.split();
            }
            for state in round {
                self.is_stale[state as usize] = false;
                self.cost[self.partition.block_of(state) as usize] +=
                    self.graph.leaving(state).len() + self.reversed.leaving(state).len();
            }
            self.add_predecessors(known..self.partition.len());
        }
        Ok(self.partition.into_classes())
    }

    fn add_predecessors(&mut self, blocks: std::ops::Range<u32>) {
        for block in blocks {
            let members = self.partition.members(block).iter();
            for &(letter, source) in members.flat_map(|&state| self.reversed.leaving(state)) {
                let from = self.partition.block_of(source);
                if (letter, from) != (TAU, block)
                    && self.partition.members(from).len() > 1
                    && !std::mem::replace(&mut self.is_stale[source as usize], true)
                {
                    self.stale[self.cost[from as usize].max(1).ilog2() as usize].push(source);
                }
            }
        }
    }

    fn add_inert_predecessors(
        &mut self,
        round: &mut Vec<u32>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let mut next = 0;
        while let Some(&state) = round.get(next) {
            next += 1;
            meter.tick(self.reversed.leaving(state).len() as u64)?;
            for &(letter, source) in self.reversed.leaving(state) {
                if letter == TAU
                    && self.partition.block_of(source) == self.partition.block_of(state)
                    && !std::mem::replace(&mut self.is_stale[source as usize], true)
                {
                    round.push(source);
                }
            }
        }
        Ok(())
    }

    fn sign(&mut self, states: &[u32], meter: &mut Meter) -> Result<(), Stop> {
        let mut signatures: Table<Box<[(Letter, u32)]>> = Table::default();
        let mut entries = Vec::new();
        for &state in states {
            meter.tick(1 + self.graph.leaving(state).len() as u64)?;
            let own = self.partition.block_of(state);
            entries.clear();
            entries.extend(self.graph.leaving(state).iter().map(|&(letter, target)| {
                match (letter, self.partition.block_of(target)) {
                    (TAU, block) if block == own && self.is_stale[target as usize] => {
                        (INERT, self.signature_of[target as usize])
                    }
                    (TAU, block) => (LEAVING, block),
                    entry => entry,
                }
            }));
            entries.sort_unstable();
            entries.dedup();
            // Only the newest signature can contain the others.
            let shared = entries.split_last().and_then(|(&(letter, newest), others)| {
                let is_in = |entry| signatures[newest as usize].binary_search(entry).is_ok();
                (letter == INERT && others.iter().all(is_in)).then_some(newest as usize)
            });
            let signature = (shared.or_else(|| signatures.get_index_of(&entries[..])))
                .unwrap_or_else(|| signatures.insert_full(entries[..].into()).0);
            self.signature_of[state as usize] = signature as u32;
        }
        Ok(())
    }
}
