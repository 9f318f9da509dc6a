//! Couvreur's tableau: a state is a set of obligations, and an edge says which it puts off.

use std::rc::Rc;

use foldhash::HashMap;

use super::draft::{Draft, Link};
use super::normal::{Id, Junction, Node, Normal};
use crate::Table;
use crate::bdd::Bdd;
use crate::bits::Bits;
use crate::limits::{EDGES, OBLIGATIONS, TooComplex};

/// Above this many terms, comparing each with each costs more than it saves.
const MAX_COMPARED: usize = 1024;

/// Comparisons of two terms that take about as long as one step.
const COMPARISONS_PER_STEP: usize = 16;

/// One way to satisfy a formula at the present position.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Term {
    guard: Bdd,
    /// The obligations of the next position, with all that they imply.
    next: Bits,
    /// The strong untils whose goal is put off.
    promises: Bits,
}

/// All ways to satisfy a formula, in a canonical order.
type Expansion = Rc<[Term]>;

/// The automaton of `root`, before any reduction. State 0 is initial.
pub(super) fn translate(normal: &mut Normal, root: Id) -> Result<Draft, TooComplex> {
    let mut tableau = Tableau {
        normal,
        obligations: Table::default(),
        expansions: HashMap::default(),
        states: Table::default(),
        state_of: HashMap::default(),
        stored: 0,
    };
    let initial = tableau.closure(root)?;
    tableau.state(&initial)?;
    let mut links = Vec::new();
    while let Some(terms) = tableau.states.get_index(links.len()).cloned() {
        let link = |term: &Term| {
            let target = tableau.state(&term.next)?;
            Ok(Link { guard: term.guard, target, promises: term.promises.clone() })
        };
        links.push(terms.iter().map(link).collect::<Result<_, _>>()?);
    }
    Ok(Draft { links })
}

struct Tableau<'a> {
    normal: &'a mut Normal,
    /// The formulas that the bits of a term stand for.
    obligations: Table<Id>,
    expansions: HashMap<Id, Expansion>,
    /// Sets of obligations that expand alike are one state.
    states: Table<Expansion>,
    state_of: HashMap<Bits, usize>,
    stored: usize,
}

impl Tableau<'_> {
    fn state(&mut self, obligations: &Bits) -> Result<usize, TooComplex> {
        if let Some(&state) = self.state_of.get(obligations) {
            return Ok(state);
        }
        let mut members: Vec<Id> = obligations.iter().map(|bit| self.obligations[bit]).collect();
        let implied: Vec<Id> = members.iter().flat_map(|&id| self.normal.implied(id)).collect();
        self.normal.bdds.spend(members.len() + implied.len())?;
        let implied = Table::from_iter(implied);
        members.retain(|id| !implied.contains(id));
        for &member in &members {
            self.expand(member)?;
        }
        let terms = self.conjunction(&members)?;
        let size = terms.len();
        let (state, is_new) = self.states.insert_full(terms.into());
        self.store(if is_new { size } else { 1 })?;
        self.state_of.insert(obligations.clone(), state);
        Ok(state)
    }

    /// Expands `root`, after the operands that its expansion is made of.
    fn expand(&mut self, root: Id) -> Result<(), TooComplex> {
        let mut pending = vec![(root, false)];
        while let Some((id, has_operands)) = pending.pop() {
            if self.expansions.contains_key(&id) {
                continue;
            }
            if has_operands {
                let terms = self.terms(id)?;
                self.store(terms.len())?;
                self.expansions.insert(id, terms.into());
                continue;
            }
            pending.push((id, true));
            match self.normal.node(id) {
                Node::Now(_) | Node::Next(_) => {}
                Node::Junction(_, ids) => pending.extend(ids.iter().map(|&id| (id, false))),
                Node::Until { held, goal, .. } => pending.extend([(*held, false), (*goal, false)]),
            }
        }
        Ok(())
    }

    fn terms(&mut self, id: Id) -> Result<Vec<Term>, TooComplex> {
        let terms = match self.normal.node(id).clone() {
            Node::Now(guard) => vec![Term { guard, ..Term::free() }],
            Node::Next(operand) => vec![Term { next: self.closure(operand)?, ..Term::free() }],
            Node::Junction(Junction::And, operands) => return self.conjunction(&operands),
            Node::Junction(Junction::Or, operands) => {
                EDGES.check(operands.iter().map(|id| self.expansions[id].len()).sum())?;
                operands.iter().flat_map(|id| self.expansions[id].iter().cloned()).collect()
            }
            Node::Until { held, goal, is_strong } => {
                let next = self.closure(id)?;
                let promises = self.obligations.get_index_of(&id).filter(|_| is_strong);
                let again =
                    Term { guard: Bdd::TRUE, next, promises: promises.into_iter().collect() };
                let mut terms = self.product(&[again], &self.expansions[&held].clone())?;
                terms.extend_from_slice(&self.expansions[&goal]);
                terms
            }
        };
        self.simplify(terms)
    }

    /// The conjuncts of `id` and all that they imply.
    fn closure(&mut self, id: Id) -> Result<Bits, TooComplex> {
        let mut closure = Bits::default();
        let mut pending = self.normal.conjuncts(id);
        while let Some(id) = pending.pop() {
            let bit = self.obligations.insert_full(id).0;
            OBLIGATIONS.check(self.obligations.len())?;
            self.normal.bdds.spend(1)?;
            if !closure.contains(bit) {
                closure.insert(bit);
                pending.extend(self.normal.implied(id));
            }
        }
        Ok(closure)
    }

    fn conjunction(&mut self, operands: &[Id]) -> Result<Vec<Term>, TooComplex> {
        let mut factors: Vec<Expansion> =
            operands.iter().map(|id| self.expansions[id].clone()).collect();
        factors.sort_by_key(|terms| terms.len());
        let Some((first, others)) = factors.split_first() else { return Ok(vec![Term::free()]) };
        others.iter().try_fold(first.to_vec(), |terms, factor| {
            let product = self.product(&terms, factor)?;
            self.simplify(product)
        })
    }

    fn product(&mut self, left: &[Term], right: &[Term]) -> Result<Vec<Term>, TooComplex> {
        let width = self.width();
        self.normal.bdds.spend(left.len().saturating_mul(right.len() * width))?;
        let mut terms = Vec::new();
        for a in left {
            for b in right {
                let guard = self.normal.bdds.and(a.guard, b.guard)?;
                if guard != Bdd::FALSE {
                    let (next, promises) = (a.next.union(&b.next), a.promises.union(&b.promises));
                    terms.push(Term { guard, next, promises });
                    EDGES.check(terms.len())?;
                }
            }
        }
        Ok(terms)
    }

    /// Merges like terms, and takes from each the letters on which another asks for less.
    fn simplify(&mut self, mut terms: Vec<Term>) -> Result<Vec<Term>, TooComplex> {
        let is_compared = terms.len() <= MAX_COMPARED;
        let comparisons = if is_compared { terms.len().pow(2) / 2 } else { 0 };
        let steps = (terms.len() + comparisons / COMPARISONS_PER_STEP) * self.width();
        self.normal.bdds.spend(steps)?;
        terms.sort_by_cached_key(|term| {
            (term.next.len() + term.promises.len(), term.next.clone(), term.promises.clone())
        });
        let bdds = &mut self.normal.bdds;
        let mut kept: Vec<Term> = Vec::new();
        for like in terms.chunk_by(|a, b| a.next == b.next && a.promises == b.promises) {
            let Term { next, promises, .. } = &like[0];
            let mut guard = like.iter().try_fold(Bdd::FALSE, |any, t| bdds.or(any, t.guard))?;
            for easier in if is_compared { &kept[..] } else { &[] } {
                if easier.next.is_subset(next) && easier.promises.is_subset(promises) {
                    guard = bdds.without(guard, easier.guard)?;
                }
            }
            if guard != Bdd::FALSE {
                kept.push(Term { guard, next: next.clone(), promises: promises.clone() });
            }
        }
        Ok(kept)
    }

    /// The words in a set of obligations, by which work on a term is weighed.
    fn width(&self) -> usize {
        1 + self.obligations.len() / 64
    }

    fn store(&mut self, terms: usize) -> Result<(), TooComplex> {
        self.stored += terms;
        EDGES.check(self.stored)
    }
}

impl Term {
    /// The term that asks for nothing.
    fn free() -> Self {
        Self { guard: Bdd::TRUE, next: Bits::default(), promises: Bits::default() }
    }
}
