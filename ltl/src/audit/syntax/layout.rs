//! Splitting a text into blocks and their clauses.

use super::cursor::Cursor;
use super::property;
use crate::ParseError;

const BLOCKS: &[&str] = &["rule", "property", "list", "disable"];
const RULE_CLAUSES: &[&str] = &["when", "then", "example"];

pub(super) struct Block<'a> {
    pub keyword: &'static str,
    /// What follows the keyword.
    pub head: Cursor<'a>,
    pub clauses: Vec<(&'static str, Cursor<'a>)>,
}

/// A block or clause starts with its keyword. A line continues the clause above it if it is
/// indented further, or starts with no keyword.
pub(super) fn blocks(text: Cursor<'_>) -> Result<Vec<Block<'_>>, ParseError> {
    let mut blocks: Vec<Block<'_>> = Vec::new();
    // The indentation of the last line that started something which later lines can continue.
    let mut open: Option<usize> = None;
    for (indent, line) in text.lines() {
        let mut rest = line;
        let is_deeper = open.is_some_and(|open| indent > open);
        if let Some(keyword) = (!is_deeper).then(|| rest.keyword(BLOCKS)).flatten() {
            blocks.push(Block { keyword, head: rest, clauses: Vec::new() });
            open = matches!(keyword, "list" | "disable").then_some(indent);
            continue;
        }
        let Some(block) = blocks.last_mut() else {
            return Err(line.expected(&format!("one of {}", BLOCKS.join(", "))));
        };
        let keywords = match block.keyword {
            "rule" => RULE_CLAUSES,
            "property" => property::CLAUSES,
            _ => &[],
        };
        if let Some(keyword) = (!is_deeper).then(|| rest.keyword(keywords)).flatten() {
            block.clauses.push((keyword, rest));
            open = Some(indent);
            continue;
        }
        match block.clauses.last_mut() {
            // A misspelt clause of a property would otherwise pass as more of a sentence.
            Some((_, body)) if is_deeper || block.keyword == "rule" => body.extend_to(line),
            None if keywords.is_empty() => block.head.extend_to(line),
            _ => return Err(line.expected(&format!("one of {}", keywords.join(", ")))),
        }
    }
    Ok(blocks)
}
