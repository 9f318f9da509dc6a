//! Couvreur's on-the-fly emptiness check: a depth-first search that merges components as cycles
//! close, and stops at the first that has every mark.

use foldhash::HashMap;
use lts::{Labelled, Meter, Stop};

use super::product::{Pair, Product};

/// Proof that an accepted run exists.
pub(super) struct Found<S: Labelled> {
    /// Pairs among which lie a path from an initial pair and an accepted cycle at its end.
    pub pairs: Vec<Pair<S>>,
    /// How many pairs the search stored.
    pub searched: usize,
}

/// The first pair of a component that is not yet closed.
struct Root {
    pair: usize,
    /// The marks of the move that led to it.
    entry: u64,
    /// The marks seen within the component.
    marks: u64,
}

pub(super) fn search<S: Labelled>(
    product: &Product<'_, S>,
    meter: &mut Meter,
) -> Result<Option<Found<S>>, Stop> {
    // A pair is numbered when it is first entered.
    let mut seen: HashMap<Pair<S>, usize> = HashMap::default();
    let mut is_closed: Vec<bool> = Vec::new();
    let mut open: Vec<(usize, Pair<S>)> = Vec::new();
    let mut roots: Vec<Root> = Vec::new();
    // The pairs on the search path, each with the height of `moves` below its own moves.
    let mut path: Vec<(usize, usize)> = Vec::new();
    let mut moves: Vec<(Pair<S>, u64)> = Vec::new();
    let mut initial = product.initial();

    loop {
        while let Some((pair, _)) = path.pop_if(|(_, height)| *height == moves.len()) {
            if roots.pop_if(|root| root.pair == pair).is_some() {
                while let Some((member, _)) = open.pop_if(|(member, _)| *member >= pair) {
                    is_closed[member] = true;
                }
            }
        }
        let Some((target, mut marks)) = moves.pop().or_else(|| Some((initial.next()?, 0))) else {
            return Ok(None);
        };
        meter.tick(1)?;
        let pair = seen.get(&target).copied().unwrap_or(seen.len());
        if pair == seen.len() {
            seen.insert(target.clone(), pair);
            meter.check_states(seen.len())?;
            is_closed.push(false);
            roots.push(Root { pair, entry: marks, marks: 0 });
            path.push((pair, moves.len()));
            product.successors(&target, |_, next, marks| moves.push((next, marks)));
            open.push((pair, target));
        } else if !is_closed[pair] {
            while let Some(merged) = roots.pop_if(|root| root.pair > pair) {
                marks |= merged.entry | merged.marks;
            }
            let root = roots.last_mut().expect("an open pair has a root");
            root.marks |= marks;
            if root.marks == product.all_marks {
                let pairs = open.into_iter().map(|(_, pair)| pair).collect();
                return Ok(Some(Found { pairs, searched: seen.len() }));
            }
        }
    }
}
