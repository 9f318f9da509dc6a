//! Values for variables.

use std::collections::BTreeMap;

/// A value for each variable of a [`PropertyType`](crate::PropertyType).
///
/// Values come from a model's labels as they are. Mask them before you show them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding(BTreeMap<String, String>);

impl Binding {
    /// A binding of no variable.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `variable` a value, in place of any that it had.
    pub fn insert(&mut self, variable: impl Into<String>, value: impl Into<String>) {
        self.0.insert(variable.into(), value.into());
    }

    /// The value of `variable`.
    pub fn get(&self, variable: &str) -> Option<&str> {
        self.0.get(variable).map(String::as_str)
    }

    /// Each variable with its value, by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(variable, value)| (variable.as_str(), value.as_str()))
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Binding {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(variable, value)| (variable.into(), value.into())).collect())
    }
}

/// Every way to choose a value for each variable, the last variable changing fastest.
pub(super) fn product<'a, V: AsRef<str>>(
    choices: Vec<(&'a str, &'a [V])>,
) -> impl Iterator<Item = Binding> {
    let count =
        choices.iter().fold(1usize, |count, (_, values)| count.saturating_mul(values.len()));
    (0..count).map(move |mut number| {
        let choose = |&(variable, values): &(&'a str, &'a [V])| {
            let value = values[number % values.len()].as_ref();
            number /= values.len();
            (variable, value)
        };
        choices.iter().rev().map(choose).collect()
    })
}
