//! What the values of a whole log say about how volatile each is.

use foldhash::HashMap;

use super::shape::{self, is_variable};

/// The most numbered texts of one form that are still an enumeration.
const MAX_ENUMERATION: u32 = 8;
/// From this many numbered texts of one form, of which none recurs, they are a counter.
const MIN_COUNTER: u32 = 4;
/// The most actions that a number alone tells apart: those of one byte.
const MAX_OPCODES: u32 = 256;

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

    /// Whether the numbers in a value vary too much to show. Leaves its form in `form`.
    pub(super) fn value_varies(&self, text: &str, form: &mut String) -> bool {
        let Family { members, recurs } = self.family(text, form);
        members > MAX_ENUMERATION || (members >= MIN_COUNTER && !recurs)
    }

    /// The same for a label or command, where `Req1` and `0x02` name different actions.
    pub(super) fn action_varies(&self, text: &str, form: &mut String) -> bool {
        let members = self.family(text, form).members;
        members > if form == shape::ANY { MAX_OPCODES } else { MAX_ENUMERATION }
    }

    fn family(&self, text: &str, form: &mut String) -> Family {
        write_form(text, form);
        self.families.get(form).copied().unwrap_or_default()
    }
}

fn write_form(text: &str, form: &mut String) {
    shape::rewrite(text, is_variable, form);
    if !shape::has_words(form) && form != text && !text.starts_with('/') {
        shape::ANY.clone_into(form);
    }
}
