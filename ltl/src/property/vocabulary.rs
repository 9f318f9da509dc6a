//! Which predicates exist, so that a misspelling does not read as false.

use std::collections::{BTreeMap, BTreeSet};

use lts::Lts;

/// Something that knows a set of predicates.
pub trait Predicates {
    /// Whether there is a predicate of this name with this many arguments.
    fn has_predicate(&self, name: &str, arity: usize) -> bool;
}

/// The predicates of the labels in its alphabet.
impl Predicates for Lts {
    fn has_predicate(&self, name: &str, arity: usize) -> bool {
        self.atoms().any(|atom| atom.args.len() == arity && atom.name == name)
    }
}

/// A list of predicates, each with its number of arguments.
///
/// ```
/// use ltl::{PropertyType, Vocabulary};
///
/// let vocabulary = Vocabulary::from_iter([("credential", 1), ("encrypted", 1)]);
/// let misspelt: PropertyType = "G(credential(x) -> encripted(x))".parse()?;
/// assert!(misspelt.validate(&vocabulary).is_err());
/// # Ok::<(), ltl::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vocabulary(BTreeMap<String, BTreeSet<usize>>);

impl Vocabulary {
    /// No predicates.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a predicate.
    pub fn insert(&mut self, name: impl Into<String>, arity: usize) {
        self.0.entry(name.into()).or_default().insert(arity);
    }
}

impl Predicates for Vocabulary {
    fn has_predicate(&self, name: &str, arity: usize) -> bool {
        self.0.get(name).is_some_and(|arities| arities.contains(&arity))
    }
}

impl<N: Into<String>> FromIterator<(N, usize)> for Vocabulary {
    fn from_iter<I: IntoIterator<Item = (N, usize)>>(predicates: I) -> Self {
        let mut vocabulary = Self::new();
        predicates.into_iter().for_each(|(name, arity)| vocabulary.insert(name, arity));
        vocabulary
    }
}
