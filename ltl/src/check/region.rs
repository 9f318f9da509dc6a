//! A stored part of the product, and the accepted, fair cycles in it.

use lts::Labelled;

use super::product::{Met, Pair, Product, Taken};
use crate::Table;
use crate::bits::Bits;
use crate::components::Components;

pub(super) struct Move<Label> {
    pub source: usize,
    pub taken: Taken<Label>,
    pub target: usize,
    pub marks: u64,
    /// Its place in `Region::met`.
    pub met: usize,
}

/// Where a pair lies on accepted, fair cycles.
#[derive(Clone)]
pub(super) struct Accepting {
    pub component: usize,
    /// The assumptions that a cycle there may trigger, because it can also respond to them.
    pub answered: Bits,
}

pub(super) struct Region<'r, 'a, S: Labelled> {
    pub product: &'r mut Product<'a, S>,
    pub pairs: Table<Pair<S>>,
    pub moves: Vec<Vec<Move<S::Label>>>,
    met: Table<Met>,
}

impl<'r, 'a, S: Labelled> Region<'r, 'a, S> {
    pub fn new(product: &'r mut Product<'a, S>, pairs: impl Iterator<Item = Pair<S>>) -> Self {
        Self { product, pairs: pairs.collect(), moves: Vec::new(), met: Table::default() }
    }

    pub fn expand(&mut self, source: usize) {
        let (pair, mut moves) = (self.pairs[source].clone(), Vec::new());
        self.product.successors(&pair, |taken, target, marks| {
            let taken = taken.map(|(place, label)| (place, label.clone()));
            let target = self.pairs.insert_full(target).0;
            moves.push(Move { source, taken, target, marks, met: 0 });
        });
        for step in &mut moves {
            let label = step.taken.as_ref().map(|(_, label)| label);
            step.met = self.met.insert_full(self.product.met(&pair.0, label)).0;
        }
        self.moves.resize_with(self.pairs.len(), Vec::new);
        self.moves[source] = moves;
    }

    pub fn met(&self, step: &Move<S::Label>) -> &Met {
        &self.met[step.met]
    }

    /// For each pair, its accepting component if it has one.
    ///
    /// A move that triggers an assumption to which its component never responds is on no fair
    /// cycle. Dropping such moves splits components, so it is repeated, at most once for each
    /// assumption (Emerson and Lei).
    pub fn accepting_components(&self) -> Vec<Option<Accepting>> {
        let mut kept: Vec<&Move<_>> = self.moves.iter().flatten().collect();
        loop {
            let links = kept.iter().map(|step| (step.source, step.target));
            let of = Components::new(self.pairs.len(), links).of;
            kept.retain(|step| of[step.source] == of[step.target]);
            let mut seen = vec![(0, Met::default()); self.pairs.len()];
            for step in &kept {
                let (marks, met) = &mut seen[of[step.source]];
                *marks |= step.marks;
                met.triggers = met.triggers.union(&self.met(step).triggers);
                met.responses = met.responses.union(&self.met(step).responses);
            }
            kept.retain(|step| seen[of[step.source]].0 == self.product.all_marks);
            let (count, met_around) = (kept.len(), |pair: usize| &seen[of[pair]].1);
            kept.retain(|step| {
                self.met(step).triggers.is_subset(&met_around(step.source).responses)
            });
            if kept.len() == count {
                let mut accepting = vec![None; self.pairs.len()];
                for &&Move { source, .. } in &kept {
                    let answered = met_around(source).triggers.clone();
                    accepting[source] = Some(Accepting { component: of[source], answered });
                }
                return accepting;
            }
        }
    }
}
