//! Finding the bindings that can matter without listing the others.
//!
//! Under a binding, each transition is a letter over the patterns. Two facts prune the product:
//! - Values that occur in exactly the same places give the same letters, so one stands for all.
//! - If no word over some set of letters violates the formula, neither does a binding that gives
//!   only those letters.
//!
//! Variables are bound in turn. A value that shares no transition with the values bound so far adds
//! the same letters whatever those are, so such values are judged in groups. The work then follows
//! the values that occur together, not the product.

use std::collections::BTreeMap;

use foldhash::HashMap;
use lts::{Meter, Stop};

use super::domains::{Domains, Match};
use crate::bits::Bits;
use crate::{CheckError, Letter, Table};

/// Why the search for bindings ended early.
pub(super) enum Halt {
    Stopped(Stop),
    Failed(CheckError),
}

/// For each variable, its values in classes that no transition tells apart. The first value of a
/// class stands for it.
pub(super) fn classes(domains: &Domains<'_>) -> Vec<BTreeMap<usize, Vec<usize>>> {
    let of_variable = |(variable, domain): (usize, &Table<&str>)| {
        let mut places = vec![Vec::new(); domain.len()];
        for (context, matches) in domains.contexts.iter().enumerate() {
            for Match { pattern, values } in matches {
                if let Some(value) = values[variable] {
                    places[value].push((
                        context,
                        pattern,
                        &values[..variable],
                        &values[variable + 1..],
                    ));
                }
            }
        }
        let mut first_with = HashMap::default();
        let mut classes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (value, places) in places.into_iter().enumerate() {
            classes.entry(*first_with.entry(places).or_insert(value)).or_default().push(value);
        }
        classes
    };
    domains.values.iter().enumerate().map(of_variable).collect()
}

/// The bindings, as the first values of classes, that `is_harmless` cannot clear. It is asked
/// whether every word over some letters satisfies the formula.
pub(super) fn relevant(
    domains: &Domains<'_>,
    classes: &[BTreeMap<usize, Vec<usize>>],
    limit: usize,
    meter: &mut Meter,
    is_harmless: impl FnMut(&[&Letter], &Meter) -> Result<bool, CheckError>,
) -> Result<Vec<Vec<usize>>, Halt> {
    let stands_for_class = |found: &&Match| {
        let mut values = found.values.iter().zip(classes);
        values.all(|(value, classes)| value.is_none_or(|value| classes.contains_key(&value)))
    };
    let contexts: Vec<Vec<&Match>> =
        domains.contexts.iter().map(|all| all.iter().filter(stands_for_class).collect()).collect();
    let mut search = Search {
        contexts: &contexts,
        variables: classes.len(),
        letters: Table::default(),
        verdicts: HashMap::default(),
        is_harmless,
        meter,
        limit,
        found: Vec::new(),
    };
    let levels = (classes.iter().enumerate())
        .map(|(variable, classes)| search.level(variable, classes))
        .collect::<Result<Vec<_>, _>>()?;
    search.visit(&levels, &mut Vec::new())?;
    Ok(search.found)
}

/// The letters, by number, that some contexts give for each choice of one variable, whatever the
/// later variables are.
#[derive(Default)]
struct Spread {
    /// For a value that the context does not have.
    absent: Bits,
    present: BTreeMap<usize, Bits>,
}

/// What is known of a variable where no earlier variable's value occurs.
struct Level {
    spread: Spread,
    /// Its values, grouped by the letters that they add.
    groups: BTreeMap<Bits, Vec<usize>>,
    /// The contexts in which each value occurs.
    contexts_of: HashMap<usize, Table<usize>>,
}

struct Search<'a, F> {
    contexts: &'a [Vec<&'a Match>],
    variables: usize,
    letters: Table<Letter>,
    verdicts: HashMap<Bits, bool>,
    is_harmless: F,
    meter: &'a mut Meter,
    limit: usize,
    found: Vec<Vec<usize>>,
}

impl<F: FnMut(&[&Letter], &Meter) -> Result<bool, CheckError>> Search<'_, F> {
    fn level(
        &mut self,
        variable: usize,
        classes: &BTreeMap<usize, Vec<usize>>,
    ) -> Result<Level, Halt> {
        let spread = self.spread(0..self.contexts.len(), &vec![None; variable])?;
        let mut groups: BTreeMap<Bits, Vec<usize>> = BTreeMap::new();
        for &value in classes.keys() {
            let letters = spread.present.get(&value).cloned().unwrap_or_default();
            groups.entry(letters).or_default().push(value);
        }
        let mut contexts_of: HashMap<usize, Table<usize>> = HashMap::default();
        for (context, matches) in self.contexts.iter().enumerate() {
            for value in matches.iter().filter_map(|found| found.values[variable]) {
                contexts_of.entry(value).or_default().insert(context);
            }
        }
        Ok(Level { spread, groups, contexts_of })
    }

    /// Finds the relevant bindings that begin with `bound`.
    fn visit(&mut self, levels: &[Level], bound: &mut Vec<Option<usize>>) -> Result<(), Halt> {
        let Some(level) = levels.get(bound.len()) else {
            if self.found.len() == self.limit {
                return Err(Halt::Failed(CheckError::TooManyInstances { limit: self.limit }));
            }
            self.found.push(bound.iter().flatten().copied().collect());
            return Ok(());
        };
        let touched: Table<usize> = (bound.iter().flatten().zip(levels))
            .filter_map(|(value, level)| level.contexts_of.get(value))
            .flatten()
            .copied()
            .collect();
        let near = self.spread(touched, bound)?;
        let common = level.spread.absent.union(&near.absent);

        let mut values = Vec::new();
        for (letters, group) in &level.groups {
            if !self.clears(common.union(letters))? {
                values.extend(group);
            }
        }
        for (value, letters) in &near.present {
            let elsewhere = level.spread.present.get(value).cloned().unwrap_or_default();
            if !self.clears(common.union(letters).union(&elsewhere))? {
                values.push(*value);
            }
        }
        values.sort_unstable();
        values.dedup();
        for value in values {
            bound.push(Some(value));
            self.visit(levels, bound)?;
            bound.pop();
        }
        Ok(())
    }

    /// The spread of the variable after `bound`, where `None` is a value that occurs nowhere.
    fn spread(
        &mut self,
        contexts: impl IntoIterator<Item = usize>,
        bound: &[Option<usize>],
    ) -> Result<Spread, Halt> {
        let agrees = |found: &&Match| {
            found.values.iter().zip(bound).all(|(value, bound)| value.is_none() || value == bound)
        };
        let mut spread = Spread::default();
        for context in contexts {
            let matches: Vec<&Match> =
                self.contexts[context].iter().copied().filter(agrees).collect();
            for (value, matches) in cases(&matches, bound.len()) {
                let letters = match value {
                    None => &mut spread.absent,
                    Some(value) => spread.present.entry(value).or_default(),
                };
                self.add_letters(&matches, bound.len() + 1, letters)?;
            }
        }
        Ok(spread)
    }

    /// Adds the letter of `matches` for every choice of the variables from `variable` on.
    fn add_letters(
        &mut self,
        matches: &[&Match],
        variable: usize,
        into: &mut Bits,
    ) -> Result<(), Halt> {
        self.meter.tick(1 + matches.len() as u64).map_err(Halt::Stopped)?;
        if variable == self.variables {
            let letter = matches.iter().map(|found| found.pattern).collect();
            into.insert(self.letters.insert_full(letter).0);
            return Ok(());
        }
        cases(matches, variable)
            .try_for_each(|(_, case)| self.add_letters(&case, variable + 1, into))
    }

    fn clears(&mut self, letters: Bits) -> Result<bool, Halt> {
        self.meter.tick(1).map_err(Halt::Stopped)?;
        if let Some(&verdict) = self.verdicts.get(&letters) {
            return Ok(verdict);
        }
        let alphabet: Vec<&Letter> = letters.iter().map(|index| &self.letters[index]).collect();
        let verdict = (self.is_harmless)(&alphabet, self.meter).map_err(Halt::Failed)?;
        self.verdicts.insert(letters, verdict);
        Ok(verdict)
    }
}

/// The matches that remain for each value of `variable` among them, and for any other value.
fn cases<'a>(
    matches: &[&'a Match],
    variable: usize,
) -> impl Iterator<Item = (Option<usize>, Vec<&'a Match>)> + use<'a> {
    let mut by_value: BTreeMap<Option<usize>, Vec<&Match>> = BTreeMap::new();
    for &found in matches {
        by_value.entry(found.values[variable]).or_default().push(found);
    }
    let free = by_value.insert(None, Vec::new()).unwrap_or_default();
    by_value.into_iter().map(move |(value, tied)| (value, [&free[..], &tied].concat()))
}
