//! The text format of rules, lists and properties.

mod condition;
mod cursor;
mod example;
mod layout;
mod property;

use std::str::FromStr;

use super::rules::{Condition, Property, Rule, Value};
use crate::ParseError;
use cursor::Cursor;
use layout::Block;

/// The longest text, in bytes.
pub(super) const MAX_TEXT: u64 = 4 << 20;

pub(super) enum Item {
    Rule(Rule),
    Property(Box<Property>),
    List { name: String, values: Vec<Value>, extends: bool },
    Disable(String),
}

pub(super) fn items(text: &str) -> Result<Vec<Item>, ParseError> {
    let lines = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let whole = Cursor::new(&lines);
    if text.len() as u64 > MAX_TEXT {
        return Err(whole.error(format!("the rules are longer than {MAX_TEXT} bytes")));
    }
    let mut items = Vec::new();
    let mut defined = foldhash::HashSet::default();
    for Block { keyword, mut head, clauses } in layout::blocks(whole)? {
        let at = head;
        let name = head.name()?;
        // Twice in one text is a slip, and the first would be lost without a word.
        if matches!(keyword, "rule" | "property") && !defined.insert((keyword, name)) {
            return Err(at.error(format!("the {keyword} `{name}` is defined twice")));
        }
        match keyword {
            "rule" => items.push(Item::Rule(rule(name, at, clauses)?)),
            "property" => items.push(Item::Property(Box::new(property::parse(name, at, clauses)?))),
            "list" => {
                let extends = head.symbol("+=");
                if !extends {
                    head.expect("=")?;
                }
                items.push(Item::List { name: name.into(), values: head.values()?, extends });
            }
            _ => {
                items.push(Item::Disable(name.into()));
                while head.symbol(",") {
                    items.push(Item::Disable(head.name()?.into()));
                }
            }
        }
        head.end()?;
    }
    if items.is_empty() {
        return Err(whole.error("there is no rule, property, list or `disable` here"));
    }
    Ok(items)
}

fn rule(name: &str, at: Cursor<'_>, clauses: Vec<(&str, Cursor<'_>)>) -> Result<Rule, ParseError> {
    let (mut when, mut conclusions, mut examples) = (None, Vec::new(), Vec::new());
    for (keyword, mut body) in clauses {
        match keyword {
            "when" if when.is_some() => return Err(body.error("a rule has one `when`; use `and`")),
            "when" => when = Some(condition::condition(&mut body)?),
            "then" => conclusions.extend(condition::conclusions(&mut body)?),
            _ => examples.push(example::parse(&mut body)?),
        }
        body.end()?;
    }
    match when {
        Some(condition) if !conclusions.is_empty() => {
            Ok(Rule { name: name.into(), condition, conclusions, examples })
        }
        _ => Err(at.error("a rule needs a `when` and a `then`")),
    }
}

impl FromStr for Condition {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut cursor = Cursor::new(text);
        let expr = condition::condition(&mut cursor)?;
        cursor.end().map(|()| Self(expr))
    }
}
