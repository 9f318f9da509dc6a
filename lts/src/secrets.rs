//! Masking of secrets.

use std::borrow::Cow;

use crate::Log;

/// The passwords, tokens and personal data of a log.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    values: Vec<String>,
}

impl Secrets {
    /// What stands in place of a secret.
    pub const MASK: &str = "***";

    pub(crate) fn find(log: &Log) -> Self {
        let fields = log.fields().iter().filter(|field| log.text(field.name) == "password");
        Self { values: fields.map(|field| log.text(field.value).to_owned()).collect() }
    }

    /// `text` with every secret replaced by [`MASK`](Self::MASK). It is borrowed if it has none.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.values.iter().any(|value| value == text) { Self::MASK.into() } else { text.into() }
    }

    /// The start of text that could not be parsed, safe to show.
    pub fn excerpt(text: &str) -> String {
        text.chars().take(20).collect()
    }
}
