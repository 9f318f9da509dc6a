//! A model as plain numbers, which is what the algorithms work on.

use petgraph::graph::DiGraph;

use crate::formats::meaning;
use crate::model::{Table, is_silent};
use crate::{Groups, LabelSetId, Lts, StateId, Transition};

/// Stands for a set of labels.
pub(super) type Letter = u32;
/// The letter of every silent transition, where silence matters. It sorts last.
pub(super) const TAU: Letter = u32::MAX;
pub(super) const NONE: u32 = u32::MAX;

/// The letter and target of each edge, grouped by source.
pub(super) struct Graph(pub Groups<(Letter, u32)>);

/// Whether silent transitions get the letter [`TAU`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Silence {
    Ordinary,
    Unseen,
}

impl Graph {
    /// Its letters are the model's ids of label sets, and its edges are in the model's order.
    pub fn of(model: &Lts, silence: Silence) -> Self {
        let mut ids = 0..;
        let letters = model.map_label_sets(|labels| {
            ids.next().filter(|_| silence == Silence::Ordinary || !is_silent(labels)).unwrap_or(TAU)
        });
        let mut graph = Self(Groups::new());
        graph.append(model, &letters);
        graph
    }

    /// The states of `first` and then those of `second`, with equal letters for equal labels.
    pub fn of_both(first: &Lts, second: &Lts, silence: Silence) -> Self {
        let mut meanings = Table::default();
        let mut graph = Self(Groups::new());
        for model in [first, second] {
            let letters = model.map_label_sets(|labels| match silence {
                Silence::Unseen if is_silent(labels) => TAU,
                _ => meanings.insert_full(meaning(labels)).0 as Letter,
            });
            graph.append(model, &letters);
        }
        graph
    }

    fn append(&mut self, model: &Lts, letters: &[Letter]) {
        let offset = self.len();
        for state in model.states() {
            self.0.push(model.outgoing(state).iter().map(|&(id, target)| {
                (letters[model.transition(id).labels.index()], (offset + target.index()) as u32)
            }));
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn leaving(&self, state: u32) -> &[(Letter, u32)] {
        self.0.get(state as usize)
    }

    /// Each edge as source, letter and target.
    pub fn edges(&self) -> impl Iterator<Item = (u32, Letter, u32)> + Clone {
        (0..self.len() as u32).flat_map(|source| {
            self.leaving(source).iter().map(move |&(letter, target)| (source, letter, target))
        })
    }

    pub fn reversed(&self) -> Self {
        let edges =
            self.edges().map(|(source, letter, target)| (target as usize, (letter, source)));
        Self(Groups::by_key(self.len(), edges))
    }

    /// One state for each class, with sorted and distinct edges. A [`TAU`] edge within a class is
    /// dropped.
    pub fn quotient(&self, classes: &Classes) -> Self {
        let members = (0..self.len()).map(|state| (classes.of[state] as usize, state as u32));
        let mut quotient = Groups::new();
        let mut edges = Vec::new();
        for (class, members) in Groups::by_key(classes.count, members).iter().enumerate() {
            let all = members.iter().flat_map(|&state| self.leaving(state));
            let all = all.map(|&(letter, target)| (letter, classes.of[target as usize]));
            edges.extend(all.filter(|&edge| edge != (TAU, class as u32)));
            edges.sort_unstable();
            edges.dedup();
            quotient.push(edges.drain(..));
        }
        Self(quotient)
    }

    /// The strongly connected components of the edges that `keep` accepts. Such an edge never
    /// leads to a higher number.
    pub fn components(&self, keep: impl Fn(Letter) -> bool) -> Classes {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.len(), 0);
        for _ in 0..self.len() {
            graph.add_node(());
        }
        graph.extend_with_edges(self.edges().filter(|e| keep(e.1)).map(|e| (e.0, e.2)));
        // Unlike petgraph's Tarjan, this one does not recurse.
        let components = petgraph::algo::kosaraju_scc(&graph);
        let mut of = vec![0; self.len()];
        for (number, members) in components.iter().enumerate() {
            members.iter().for_each(|node| of[node.index()] = number as u32);
        }
        Classes { of, count: components.len() }
    }

    /// What `initial` reaches, numbered breadth first, as a model with the alphabet of `like`.
    pub fn to_model(&self, initial: u32, like: &Lts) -> Lts {
        let silent = like.map_label_sets(is_silent).iter().position(|&is_silent| is_silent);
        let mut builder = like.builder_with_labels();
        let mut ids = vec![None; self.len()];
        ids[initial as usize] = Some(builder.initial());
        let (mut order, mut next) = (vec![initial], 0);
        while let Some(&state) = order.get(next) {
            for &(letter, target) in self.leaving(state) {
                let target = *ids[target as usize].get_or_insert_with(|| {
                    order.push(target);
                    builder.add_state()
                });
                let labels = silent.filter(|_| letter as usize >= like.label_set_count());
                let labels = LabelSetId::new(labels.unwrap_or(letter as usize));
                builder.add_transition(Transition { source: StateId::new(next), labels, target });
            }
            next += 1;
        }
        builder.build()
    }
}

/// A number below `count` for each state.
pub(super) struct Classes {
    pub of: Vec<u32>,
    pub count: usize,
}
