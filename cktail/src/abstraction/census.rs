//! What the values of a whole log say about how volatile each is.

use foldhash::HashMap;

use super::shape::{self, is_variable};

/// The most numbered texts of one form that are still an enumeration.
const MAX_ENUMERATION: u32 = 8;
/// From this many numbered texts of one form, of which none recurs, they are a counter.
const MIN_COUNTER: u32 = 4;

/// Texts that differ only in their numbers.
#[derive(Clone, Copy, Debug, Default)]
struct Family {
    members: u32,
    recurs: bool,
}

/// The distinct texts of one parameter, or the labels, by their form.
#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    families: HashMap<String, Family>,
}

impl Census {
    pub(super) fn forms(&self) -> usize {
        self.families.len()
    }

    /// Counts a distinct text. `form` is scratch space.
    pub(super) fn add(&mut self, text: &str, recurs: bool, form: &mut String) {
        write_form(text, form);
        let family = match self.families.get_mut(form) {
            Some(family) => family,
            None => self.families.entry(form.clone()).or_default(),
        };
        family.members += 1;
        family.recurs |= recurs;
    }

    /// Whether the numbers in `text` vary too much to show. Leaves its form in `form`.
    pub(super) fn varies(&self, text: &str, form: &mut String) -> bool {
        write_form(text, form);
        self.families.get(form).is_some_and(|&Family { members, recurs }| {
            members > MAX_ENUMERATION || (members >= MIN_COUNTER && !recurs)
        })
    }
}

fn write_form(text: &str, form: &mut String) {
    shape::rewrite(text, is_variable, form);
    if !shape::has_words(form) && form != text && !text.starts_with('/') {
        shape::ANY.clone_into(form);
    }
}
