//! Unfolding a model into rows of a few transitions, in linear time.
//!
//! In a learned model every session returns to the initial state, and labels are long. A layered
//! layout of that is a tangle that is too wide to read. Here a spanning forest is drawn instead, one
//! branch to a row. Any other transition joins its target if that is near, or ends in a copy of it.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::{Lts, StateId, TransitionId};

/// The most transitions in a row. A longer branch goes on in a tree further down.
pub(super) const COLUMNS: usize = 4;
/// The most rows that a line spans to join its target.
const LONGEST_JOIN: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub row: usize,
    pub column: usize,
}

/// A transition, whose label stands just after the column of its source.
pub(super) struct Branch {
    pub id: TransitionId,
    pub source: Place,
    pub row: usize,
}

#[derive(Default)]
pub(super) struct Forest {
    pub states: Vec<(StateId, Place)>,
    pub branches: Vec<Branch>,
    pub rows: usize,
    place_of: HashMap<StateId, Place>,
    /// The target of the branch that ends at each row and column.
    end_at: HashMap<(usize, usize), StateId>,
    leaving: HashMap<StateId, Vec<TransitionId>>,
    /// The transition of the spanning forest that leads to each state; `None` for a root.
    entered_by: HashMap<StateId, Option<TransitionId>>,
}

impl Forest {
    /// Lays out at most `limit` transitions: those of `hot`, and then those nearest to them.
    pub fn new(model: &Lts, hot: &[TransitionId], limit: usize) -> Self {
        let mut forest = Self::default();
        let chosen = choose(model, hot, limit);
        for &id in &chosen {
            forest.leaving.entry(model.transition(id).source).or_default().push(id);
        }
        let hot: HashSet<_> = hot.iter().copied().collect();
        let sources = chosen.iter().map(|&id| model.transition(id).source);
        for root in std::iter::once(model.initial()).chain(sources) {
            if !forest.entered_by.contains_key(&root) {
                forest.span(model, root, &hot);
                let all = forest.leaving.get(&root).cloned().unwrap_or_default();
                // A path of several rows is finished before the root's other branches start.
                let path = all.partition_point(|id| hot.len() > COLUMNS && hot.contains(id));
                if (1..all.len()).contains(&path) {
                    forest.place_trees(model, root, &all[..path]);
                    forest.place_trees(model, root, &all[path..]);
                } else {
                    forest.place_trees(model, root, &all);
                }
            }
        }
        forest
    }

    /// Where the target of a branch is drawn, if a line can reach it and cross no other.
    pub fn join(&self, branch: &Branch, target: StateId) -> Option<Place> {
        self.place_of.get(&target).copied().filter(|place| {
            let is_clear =
                |row| self.end_at.get(&(row, place.column)).is_none_or(|&end| end == target);
            place.column == branch.source.column + 1
                && place.row.abs_diff(branch.row) <= LONGEST_JOIN
                && (place.row.min(branch.row)..place.row.max(branch.row)).all(is_clear)
        })
    }

    /// Whether `place` repeats a state that is drawn further up.
    pub fn is_copy(&self, state: StateId, place: Place) -> bool {
        self.place_of[&state] != place
    }

    /// How many of the transitions that leave a state are drawn.
    pub fn drawn_from(&self, state: StateId) -> usize {
        self.leaving.get(&state).map_or(0, Vec::len)
    }

    /// Breadth first, except that highlighted transitions go first so that their path is unbroken.
    fn span(&mut self, model: &Lts, root: StateId, hot: &HashSet<TransitionId>) {
        let mut queue = VecDeque::from([(root, None)]);
        while let Some((state, by)) = queue.pop_front() {
            if self.entered_by.contains_key(&state) {
                continue;
            }
            self.entered_by.insert(state, by);
            let leaving = self.leaving.get(&state).map_or(&[][..], Vec::as_slice);
            let step = |&id| (model.transition(id).target, Some(id));
            for id in leaving.iter().rev().filter(|id| hot.contains(id)) {
                queue.push_front(step(id));
            }
            queue.extend(leaving.iter().filter(|id| !hot.contains(id)).map(step));
        }
    }

    /// Places these branches of `root`, and below them the trees in which they go on.
    fn place_trees(&mut self, model: &Lts, root: StateId, branches: &[TransitionId]) {
        let mut trees = Vec::new();
        self.place(model, (root, branches), 0, &mut trees);
        trees.reverse();
        while let Some(state) = trees.pop() {
            let first = trees.len();
            self.place(model, (state, &self.leaving[&state].clone()), 0, &mut trees);
            trees[first..].reverse();
        }
    }

    /// Recurses at most [`COLUMNS`] deep.
    fn place(
        &mut self,
        model: &Lts,
        (state, leaving): (StateId, &[TransitionId]),
        column: usize,
        later: &mut Vec<StateId>,
    ) {
        let source = Place { row: self.rows, column };
        self.states.push((state, source));
        self.place_of.entry(state).or_insert(source);
        self.rows += usize::from(leaving.is_empty());
        for &id in leaving {
            let target = model.transition(id).target;
            self.branches.push(Branch { id, source, row: self.rows });
            self.end_at.insert((self.rows, column + 1), target);
            let is_child = self.entered_by[&target] == Some(id);
            if is_child && (column + 1 < COLUMNS || self.drawn_from(target) == 0) {
                let onward = self.leaving.get(&target).cloned().unwrap_or_default();
                self.place(model, (target, &onward), column + 1, later);
            } else {
                later.extend(is_child.then_some(target));
                self.rows += 1;
            }
        }
    }
}

fn choose(model: &Lts, hot: &[TransitionId], limit: usize) -> Vec<TransitionId> {
    let mut taken = HashSet::default();
    let mut chosen: Vec<_> =
        hot.iter().copied().filter(|&id| taken.insert(id)).take(limit).collect();
    // From the end of a path backwards: what happens around the fault matters most.
    let ends = chosen.iter().rev().map(|&id| model.transition(id));
    let mut queue: VecDeque<_> = ends.flat_map(|t| [t.target, t.source]).collect();
    // The initial state may have enough transitions to use up the limit, so it goes last.
    queue.retain(|&state| state != model.initial());
    queue.push_back(model.initial());
    let (mut seen, mut unreached) = (HashSet::default(), model.states());
    while chosen.len() < limit
        && let Some(state) = queue.pop_front().or_else(|| unreached.next())
    {
        if seen.insert(state) {
            let fresh = model.outgoing(state).iter().filter(|(id, _)| !taken.contains(id));
            for &(id, target) in fresh.take(limit - chosen.len()) {
                chosen.push(id);
                queue.push_back(target);
            }
        }
    }
    chosen
}
