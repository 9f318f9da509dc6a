//! Atoms as the plain strings of `AP:`. A predicate is written as in a formula.

use foldhash::HashSet;
use lts::Atom;

use crate::{Formula, Operator, Table};

/// Distinct strings for `atoms`. A name that is spelled like one of the predicates gets quotes.
pub(super) fn texts(atoms: &[Atom]) -> Vec<String> {
    let predicates = atoms.iter().filter(|atom| !atom.args.is_empty());
    let predicates: HashSet<String> = predicates.map(spelling).collect();
    let mut taken: HashSet<String> =
        atoms.iter().filter(|atom| atom.args.is_empty()).map(|atom| atom.name.clone()).collect();
    let text = |atom: &Atom| {
        if !atom.args.is_empty() {
            return spelling(atom);
        } else if !predicates.contains(&atom.name) {
            return atom.name.clone();
        }
        let mut text = spelling(atom);
        while !taken.insert(text.clone()) {
            text = spelling(&Atom::new(text));
        }
        text
    };
    atoms.iter().map(text).collect()
}

/// Distinct atoms for `texts`.
pub(super) fn atoms(texts: &Table<String>) -> Vec<Atom> {
    let is_predicate = |text: &String| spelled(text).is_some_and(|atom| !atom.args.is_empty());
    let is_meant = |atom: &Atom| {
        !atom.args.is_empty() || (texts.contains(&atom.name) && is_predicate(&atom.name))
    };
    let atom = |text: &String| spelled(text).filter(is_meant).unwrap_or_else(|| Atom::new(text));
    texts.iter().map(atom).collect()
}

fn spelling(atom: &Atom) -> String {
    Formula::atom(atom.clone()).to_string()
}

/// The predicate or quoted name that is displayed as exactly `text`.
fn spelled(text: &str) -> Option<Atom> {
    // Ranges such as `F[0:9]` are costly to parse, and no atom starts with one.
    let name = text.split('(').next().filter(|_| text.ends_with([')', '"']))?;
    if name.contains('[') && !name.starts_with('"') {
        return None;
    }
    match text.parse::<Formula>().ok()?.operator() {
        Operator::Atom(atom) if spelling(atom) == text => Some(atom.clone()),
        _ => None,
    }
}
