//! The measures that stories plant.

/// A built-in measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measure(&'static str);

impl Measure {
    /// The measure whose worst verdict is `suspected`: a log cannot prove that a device never
    /// looks for updates.
    pub const UPDATE_SEARCH: Self = Self("GP-TM-19");

    /// Every measure.
    pub const ALL: [Self; 13] = [
        Self("GP-TM-18"),
        Self::UPDATE_SEARCH,
        Self("GP-TM-24"),
        Self("GP-TM-25"),
        Self("GP-TM-26"),
        Self("GP-TM-38"),
        Self("GP-TM-40"),
        Self("GP-TM-42"),
        Self("GP-TM-48"),
        Self("GP-TM-52"),
        Self("GP-TM-53"),
        Self("DEFAULT-PASSWORD"),
        Self("OBSOLETE-TLS"),
    ];

    /// Its id in reports.
    pub fn id(self) -> &'static str {
        self.0
    }

    /// The measure that a story calls by the last part of its id, such as `24` or `TLS`.
    pub(crate) fn named(name: &str) -> Self {
        let found = Self::ALL.into_iter().find(|m| m.0.rsplit('-').next() == Some(name));
        found.unwrap_or_else(|| panic!("no measure is called {name}"))
    }
}
