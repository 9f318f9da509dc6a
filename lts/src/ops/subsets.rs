//! The subset construction, on demand.

use std::ops::Range;

use super::graph::{Graph, Letter, Silence, TAU};
use crate::model::Table;
use crate::{Budget, Groups, Lts, Meter, Stop};

impl Lts {
    /// A model with the same traces that has no silent transition, and no state with two
    /// transitions of the same labels. [`minimise`](Self::minimise) then gives the smallest one.
    ///
    /// It can have exponentially more states, so give the budget a limit.
    pub fn determinise(&self, budget: &Budget) -> Result<Self, Stop> {
        let meter = &mut budget.start("determinising");
        let graph = Graph::of(self, Silence::Unseen);
        let mut subsets = Subsets::new(&graph);
        let initial = subsets.closure([self.initial().index() as u32], meter)?;
        let mut edges = Groups::new();
        while edges.len() < subsets.sets.len() {
            edges.push(subsets.leaving(edges.len() as u32, meter)?.iter().copied());
        }
        Ok(Graph(edges).to_model(initial, self))
    }

    /// Whether no transition is silent, and no state has two with the same labels.
    pub fn is_deterministic(&self) -> bool {
        let mut last_source = vec![None; self.label_set_count()];
        Graph::of(self, Silence::Unseen).edges().all(|(source, letter, _)| {
            letter != TAU && last_source[letter as usize].replace(source) != Some(source)
        })
    }
}

/// Sets of states that are closed under silent edges, numbered as they are found.
pub(super) struct Subsets<'a> {
    graph: &'a Graph,
    silent: Groups<u32>,
    sets: Table<Box<[u32]>>,
    /// Where each set's edges are, once they are known.
    ranges: Vec<Option<Range<usize>>>,
    edges: Vec<(Letter, u32)>,
    members: Vec<u32>,
    is_member: Vec<bool>,
}

impl<'a> Subsets<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let silent = graph.edges().filter(|edge| edge.1 == TAU).map(|e| (e.0 as usize, e.2));
        Self {
            graph,
            silent: Groups::by_key(graph.len(), silent),
            sets: Table::default(),
            ranges: Vec::new(),
            edges: Vec::new(),
            members: Vec::new(),
            is_member: vec![false; graph.len()],
        }
    }

    /// In increasing order.
    pub fn members(&self, set: u32) -> &[u32] {
        &self.sets[set as usize]
    }

    /// The set that these distinct states reach silently.
    pub fn closure(
        &mut self,
        states: impl IntoIterator<Item = u32>,
        meter: &mut Meter,
    ) -> Result<u32, Stop> {
        let Self { members, is_member, .. } = self;
        members.clear();
        members.extend(states);
        if !self.silent.items().is_empty() {
            members.iter().for_each(|&state| is_member[state as usize] = true);
            let mut next = 0;
            while let Some(&state) = members.get(next) {
                next += 1;
                let targets = self.silent.get(state as usize).iter();
                members.extend(
                    targets.filter(|&&t| !std::mem::replace(&mut is_member[t as usize], true)),
                );
            }
            members.iter().for_each(|&state| is_member[state as usize] = false);
            members.sort_unstable();
        }
        meter.tick(members.len() as u64)?;
        let set = self.sets.get_index_of(&members[..]).unwrap_or_else(|| {
            self.ranges.push(None);
            self.sets.insert_full(members[..].into()).0
        });
        meter.check_states(self.sets.len())?;
        Ok(set as u32)
    }

    /// The set that each letter leads to, sorted by letter.
    pub fn leaving(&mut self, set: u32, meter: &mut Meter) -> Result<&[(Letter, u32)], Stop> {
        if let Some(known) = self.ranges[set as usize].clone() {
            return Ok(&self.edges[known]);
        }
        let all = self.members(set).iter().flat_map(|&state| self.graph.leaving(state));
        let mut all: Vec<(Letter, u32)> = all.copied().filter(|edge| edge.0 != TAU).collect();
        meter.tick(all.len() as u64)?;
        all.sort_unstable();
        all.dedup();
        let start = self.edges.len();
        for alike in all.chunk_by(|a, b| a.0 == b.0) {
            let target = self.closure(alike.iter().map(|edge| edge.1), meter)?;
            self.edges.push((alike[0].0, target));
        }
        self.ranges[set as usize] = Some(start..self.edges.len());
        Ok(&self.edges[start..])
    }
}
