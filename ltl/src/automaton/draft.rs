//! An automaton while it is being reduced.

use crate::Table;
use crate::bdd::Bdd;
use crate::bits::Bits;
use crate::components::Components;

#[derive(Clone, Debug)]
pub(super) struct Link {
    pub guard: Bdd,
    pub target: usize,
    /// A run is accepted unless, from some point on, all its links share a promise.
    pub promises: Bits,
}

/// The links of each state. State 0 is initial.
pub(super) struct Draft {
    pub links: Vec<Vec<Link>>,
}

/// What to write on links between components. No run repeats them, so either is right, and each
/// lets other states merge.
#[derive(Clone, Copy)]
pub(super) enum Crossing {
    Accepting,
    Rejecting,
}

impl Draft {
    pub fn link_count(&self) -> usize {
        self.links.iter().map(Vec::len).sum()
    }

    pub fn components(&self) -> Components {
        let sources = self.links.iter().enumerate();
        let edges = sources.flat_map(|(state, links)| links.iter().map(move |l| (state, l.target)));
        Components::new(self.links.len(), edges)
    }

    /// The links that stay within a component.
    pub fn inner_links<'a>(
        &'a self,
        components: &'a Components,
        component: usize,
    ) -> impl Iterator<Item = &'a Link> {
        let links = components.members[component].iter().flat_map(|&state| &self.links[state]);
        links.filter(move |link| components.of[link.target] == component)
    }

    /// Whether a run can stay in a component and be accepted.
    pub fn is_accepting(&self, components: &Components, component: usize) -> bool {
        let links = || self.inner_links(components, component);
        links().next().is_some_and(|first| {
            first.promises.iter().all(|promise| links().any(|l| !l.promises.contains(promise)))
        })
    }

    /// Keeps the states on accepted runs, and writes alike all promises that decide nothing.
    pub fn trim(&mut self, crossing: Crossing) {
        let components = self.components();
        let every_promise =
            self.links.iter().flatten().fold(Bits::default(), |all, l| all.union(&l.promises));
        let mut is_useful = vec![false; self.links.len()];
        for (component, members) in components.members.iter().enumerate() {
            let is_accepting = self.is_accepting(&components, component);
            let mut links = members.iter().flat_map(|&state| &self.links[state]);
            let leads_on = is_accepting || links.any(|link| is_useful[link.target]);
            for &state in members {
                is_useful[state] = leads_on;
                for link in &mut self.links[state] {
                    match (components.of[link.target] == component, crossing) {
                        (true, _) if is_accepting => {}
                        (false, Crossing::Accepting) => link.promises = Bits::default(),
                        _ => link.promises = every_promise.clone(),
                    }
                }
            }
        }

        let mut order = Table::from_iter([0]);
        let mut kept = Vec::new();
        while let Some(&state) = order.get_index(kept.len()) {
            let mut links = std::mem::take(&mut self.links[state]);
            links.retain(|link| is_useful[link.target]);
            links.iter_mut().for_each(|link| link.target = order.insert_full(link.target).0);
            kept.push(links);
        }
        self.links = kept;
    }
}
