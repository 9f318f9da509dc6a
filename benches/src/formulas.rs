//! Seeded and scalable formulas.

use fastrand::Rng;
use ltl::Formula;

/// `count` random formulas over four atoms, each with `size` operators and atoms.
pub fn random_formulas(seed: u64, count: usize, size: usize) -> Vec<Formula> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| random(&mut rng, size)).collect()
}

fn random(rng: &mut Rng, size: usize) -> Formula {
    use std::ops::{BitAnd, BitOr, Not};
    let unary = [Not::not, Formula::next, Formula::eventually, Formula::always];
    let binary = [BitAnd::bitand, BitOr::bitor, Formula::implies, Formula::until, Formula::release];
    if size <= 1 {
        Formula::atom(["a", "b", "c", "d"][rng.usize(..4)])
    } else if size == 2 || rng.bool() {
        unary[rng.usize(..unary.len())](random(rng, size - 1))
    } else {
        let left = rng.usize(1..size - 1);
        binary[rng.usize(..binary.len())](random(rng, left), random(rng, size - 1 - left))
    }
}

/// The conjunction of `count` copies of `term`, each with atoms of its own.
pub fn independent_terms(term: &Formula, count: usize) -> Formula {
    let copy = |index| term.map_atoms(|atom| lts::Atom::new(format!("{atom}{index}")));
    Formula::all((0..count).map(copy))
}
