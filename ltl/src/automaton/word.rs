//! Infinite words that end in a cycle, and the automata that accept them.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::fmt;

use foldhash::HashSet;
use lts::Atom;

use super::draft::{Draft, Link};
use super::{Automaton, marks};
use crate::Formula;
use crate::bdd::Bdds;

/// An infinite word: `prefix`, then `cycle` for ever. A position lists the atoms that are true.
///
/// It is displayed as `{request} {} ({reply, log})^w`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// The positions that occur once.
    pub prefix: Vec<Vec<Atom>>,
    /// The positions that then repeat. If there are none, every atom is false from there on, as
    /// after a deadlock.
    pub cycle: Vec<Vec<Atom>>,
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = |atoms: &Vec<Atom>| {
            let atoms = atoms.iter().map(|atom| Formula::atom(atom.clone()).to_string());
            format!("{{{}}}", atoms.collect::<Vec<_>>().join(", "))
        };
        self.prefix.iter().try_for_each(|atoms| write!(f, "{} ", position(atoms)))?;
        let cycle: Vec<String> = self.cycle.iter().map(position).collect();
        write!(f, "({})^w", if cycle.is_empty() { "{}".to_owned() } else { cycle.join(" ") })
    }
}

impl Automaton {
    /// A short word that it accepts, or `None` if it accepts none.
    pub fn example(&self) -> Option<Word> {
        let atom = |index: usize| self.atoms[index].clone();
        accepted_word(&marks::to_promises(self), &self.guards, atom)
    }

    /// Whether it accepts `word`. Time and memory grow with its edges times the word's positions.
    pub fn accepts(&self, word: &Word) -> bool {
        let mut letters: Vec<HashSet<&Atom>> =
            word.prefix.iter().chain(&word.cycle).map(|atoms| atoms.iter().collect()).collect();
        letters.extend(word.cycle.is_empty().then(HashSet::default));
        let draft = marks::to_promises(self);
        let Ok((runs, _)) = Draft::explore((0, 0), |&(state, at), number| {
            let next = if at + 1 < letters.len() { at + 1 } else { word.prefix.len() };
            let is_true = |atom: usize| letters[at].contains(&self.atoms[atom]);
            let links =
                draft.links[state].iter().filter(|l| self.guards.evaluate(l.guard, is_true));
            let moved = |link: &Link| Link { target: number((link.target, next)), ..link.clone() };
            Ok::<_, Infallible>(links.map(moved).collect())
        });
        runs.accepts_something()
    }
}

/// The word of a shortest path to an accepting component and a cycle there that keeps each promise.
pub(super) fn accepted_word(
    draft: &Draft,
    bdds: &Bdds,
    atom: impl Fn(usize) -> Atom,
) -> Option<Word> {
    let components = draft.components();
    let accepts: Vec<bool> =
        (0..components.members.len()).map(|part| draft.is_accepting(&components, part)).collect();
    let is_entry = |state: usize| accepts[components.of[state]];
    let prefix =
        if is_entry(0) { Vec::new() } else { path(draft, 0, |_| true, |l| is_entry(l.target))? };
    let entry = prefix.last().map_or(0, |link| link.target);
    let is_inner = |link: &Link| components.of[link.target] == components.of[entry];
    let mut cycle: Vec<&Link> = Vec::new();
    let end = |cycle: &[&Link]| cycle.last().map_or(entry, |link| link.target);
    for promise in draft.promises().iter() {
        let keeps = |link: &Link| !link.promises.contains(promise);
        if !cycle.iter().any(|link| keeps(link)) {
            cycle.extend(path(draft, end(&cycle), is_inner, keeps)?);
        }
    }
    if cycle.is_empty() || end(&cycle) != entry {
        cycle.extend(path(draft, end(&cycle), is_inner, |link| link.target == entry)?);
    }
    let [mut prefix, mut cycle] = [prefix, cycle].map(|links| {
        let letter = |link: &Link| bdds.example(link.guard).into_iter().map(&atom).collect();
        links.into_iter().map(letter).collect::<Vec<Vec<Atom>>>()
    });
    let overlap =
        prefix.iter().rev().zip(cycle.iter().rev().cycle()).take_while(|(a, b)| a == b).count();
    prefix.truncate(prefix.len() - overlap);
    let turn = overlap % cycle.len();
    cycle.rotate_right(turn);
    Some(Word { prefix, cycle })
}

/// A shortest path of allowed links from `start` whose last link is a goal.
fn path(
    draft: &Draft,
    start: usize,
    is_allowed: impl Fn(&Link) -> bool,
    is_goal: impl Fn(&Link) -> bool,
) -> Option<Vec<&Link>> {
    let mut entered_by: Vec<Option<(usize, &Link)>> = vec![None; draft.links.len()];
    let mut queue = VecDeque::from([start]);
    let last = 'search: loop {
        let state = queue.pop_front()?;
        for link in draft.links[state].iter().filter(|link| is_allowed(link)) {
            if is_goal(link) {
                break 'search (state, link);
            } else if link.target != start && entered_by[link.target].is_none() {
                entered_by[link.target] = Some((state, link));
                queue.push_back(link.target);
            }
        }
    };
    let steps = std::iter::successors(Some(last), |&(source, _)| entered_by[source]);
    let mut links: Vec<&Link> = steps.map(|(_, link)| link).collect();
    links.reverse();
    Some(links)
}
