//! Minimising and comparing models up to bisimilarity.

use super::graph::{Classes, Graph, Silence, TAU};
use super::{branching, strong};
use crate::{Budget, Groups, Lts, Meter, StateId, Stop};

/// When two states behave alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Equivalence {
    /// Each matches every transition of the other with one of the same labels, silent or not. It
    /// keeps the verdict of every formula.
    #[default]
    Strong,
    /// As strong, but silent steps that give up no choice do not count. Silent cycles vanish, so
    /// a livelock can become a deadlock.
    Branching,
    /// As branching, but a state that can stay silent for ever differs from one that cannot.
    DivergenceBranching,
}

impl Equivalence {
    fn silence(self) -> Silence {
        if self == Self::Strong { Silence::Ordinary } else { Silence::Unseen }
    }

    /// `spare` is a letter that no edge has. A state on a silent cycle gets a loop with it, if
    /// that matters.
    fn classes(self, graph: &mut Graph, spare: usize, meter: &mut Meter) -> Result<Classes, Stop> {
        if self == Self::DivergenceBranching {
            let cycle = graph.components(|letter| letter == TAU).of;
            let mut marked = Groups::new();
            for (state, edges) in graph.0.iter().enumerate() {
                let diverges =
                    edges.iter().any(|e| e.0 == TAU && cycle[e.1 as usize] == cycle[state]);
                marked.push(
                    edges.iter().copied().chain(diverges.then_some((spare as u32, state as u32))),
                );
            }
            *graph = Graph(marked);
        }
        match self {
            Self::Strong => strong::classes(graph, meter),
            Self::Branching | Self::DivergenceBranching => branching::classes(graph, meter),
        }
    }
}

impl Lts {
    /// The smallest model that is equivalent to this one. It keeps the alphabet.
    ///
    /// With *n* states and *m* transitions, [`Equivalence::Strong`] takes O(*m* log *n*) time. The
    /// others take about as long on usual models, and O(*m n*) steps at worst.
    pub fn minimise(&self, equivalence: Equivalence, budget: &Budget) -> Result<Self, Stop> {
        let (graph, classes) = self.classes(equivalence, budget)?;
        Ok(graph.quotient(&classes).to_model(classes.of[self.initial().index()], self))
    }

    /// For each state, the first state that is equivalent to it.
    pub fn representatives(
        &self,
        equivalence: Equivalence,
        budget: &Budget,
    ) -> Result<Vec<StateId>, Stop> {
        let (_, classes) = self.classes(equivalence, budget)?;
        let mut first = vec![None; classes.count];
        let states = self.states().zip(classes.of);
        Ok(states.map(|(state, class)| *first[class as usize].get_or_insert(state)).collect())
    }

    /// Whether the initial states of the two models are equivalent.
    pub fn is_bisimilar(
        &self,
        other: &Self,
        equivalence: Equivalence,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let meter = &mut budget.start("bisimulation");
        let mut graph = Graph::of_both(self, other, equivalence.silence());
        let spare = self.label_set_count() + other.label_set_count();
        let class = equivalence.classes(&mut graph, spare, meter)?.of;
        Ok(class[self.initial().index()] == class[self.state_count() + other.initial().index()])
    }

    fn classes(&self, equivalence: Equivalence, budget: &Budget) -> Result<(Graph, Classes), Stop> {
        let meter = &mut budget.start("bisimulation");
        let mut graph = Graph::of(self, equivalence.silence());
        let classes = equivalence.classes(&mut graph, self.label_set_count(), meter)?;
        Ok((graph, classes))
    }
}
