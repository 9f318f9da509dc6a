//! The tokens of the DOT language.

use std::borrow::Cow;

use crate::ModelError;
use crate::formats::expected;

/// A name, number or string.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Id<'a> {
    pub text: Cow<'a, str>,
    pub is_html: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Strict,
    Graph,
    Digraph,
    Subgraph,
    Node,
    Edge,
}

const KEYWORDS: [(&str, Keyword); 6] = [
    ("strict", Keyword::Strict),
    ("graph", Keyword::Graph),
    ("digraph", Keyword::Digraph),
    ("subgraph", Keyword::Subgraph),
    ("node", Keyword::Node),
    ("edge", Keyword::Edge),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Id(Id<'a>),
    Keyword(Keyword),
    Arrow,
    /// Any other character.
    Mark(u8),
    End,
}

/// Holds one token at a time.
pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub token: Token<'a>,
    /// Where the token starts.
    pub start: usize,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Result<Self, ModelError> {
        let mut lexer = Self { text, token: Token::End, start: 0, at: 0 };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn expected(&self, wanted: &'static str) -> ModelError {
        expected(self.text, self.start, wanted)
    }

    /// Passes over the token if it is `token`.
    pub fn eat(&mut self, token: &Token<'_>) -> Result<bool, ModelError> {
        let found = self.token == *token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn eat_mark(&mut self, mark: u8) -> Result<bool, ModelError> {
        self.eat(&Token::Mark(mark))
    }

    /// Takes the token if it is an id.
    pub fn eat_id(&mut self) -> Result<Option<Id<'a>>, ModelError> {
        let Token::Id(id) = &mut self.token else { return Ok(None) };
        let id = std::mem::take(id);
        self.advance()?;
        Ok(Some(id))
    }

    pub fn id(&mut self, wanted: &'static str) -> Result<Id<'a>, ModelError> {
        self.eat_id()?.ok_or_else(|| self.expected(wanted))
    }

    pub fn advance(&mut self) -> Result<(), ModelError> {
        self.skip_blanks()?;
        self.start = self.at;
        self.token = match self.rest().as_bytes() {
            [] => Token::End,
            [b'"', ..] => Token::Id(Id { text: self.joined_strings()?, is_html: false }),
            [b'<', ..] => Token::Id(Id { text: self.html()?.into(), is_html: true }),
            [b'-', b'>', ..] => {
                self.at += 2;
                Token::Arrow
            }
            [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..] | [b'-', b'.', b'0'..=b'9', ..] => {
                let text = self.word(|byte| byte.is_ascii_digit() || byte == b'.');
                // Graphviz would make two nodes of `1st`, with a warning.
                if self.rest().bytes().next().is_some_and(is_letter) {
                    return Err(self.expected("quotes around a name that starts with a digit"));
                }
                Token::Id(Id { text: text.into(), is_html: false })
            }
            &[first, ..] if is_letter(first) => {
                let text = self.word(|byte| is_letter(byte) || byte.is_ascii_digit());
                match KEYWORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
                    Some(&(_, keyword)) => Token::Keyword(keyword),
                    None => Token::Id(Id { text: text.into(), is_html: false }),
                }
            }
            &[mark, ..] => {
                self.at += 1;
                Token::Mark(mark)
            }
        };
        Ok(())
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn word(&mut self, continues: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = 1 + rest.bytes().skip(1).take_while(|&byte| continues(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn skip_blanks(&mut self) -> Result<(), ModelError> {
        loop {
            let rest = self.rest().trim_start();
            self.at = self.text.len() - rest.len();
            self.at += match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => {
                    let unclosed = || expected(self.text, self.at, "a comment closed by `*/`");
                    rest[2..].find("*/").ok_or_else(unclosed)? + 4
                }
                _ => return Ok(()),
            };
        }
    }

    fn joined_strings(&mut self) -> Result<Cow<'a, str>, ModelError> {
        let mut text = self.string()?;
        loop {
            self.skip_blanks()?;
            if !self.rest().starts_with('+') {
                return Ok(text);
            }
            self.at += 1;
            self.skip_blanks()?;
            if !self.rest().starts_with('"') {
                return Err(expected(self.text, self.at, "a quoted string after `+`"));
            }
            text.to_mut().push_str(&self.string()?);
        }
    }

    /// Only `\"` and a backslash that ends a line mean something here. Labels have more escapes.
    fn string(&mut self) -> Result<Cow<'a, str>, ModelError> {
        let body = &self.rest()[1..];
        let mut text = Cow::Borrowed("");
        let (mut kept, mut at) = (0, 0);
        loop {
            at += match body.as_bytes()[at..] {
                [] => return Err(expected(self.text, self.at, "a string closed by `\"`")),
                [b'"', ..] => break,
                [b'\\', b'\\', ..] => 2,
                [b'\\', next @ (b'"' | b'\n'), ..] | [b'\\', next @ b'\r', b'\n', ..] => {
                    text += &body[kept..at];
                    let length = if next == b'\r' { 3 } else { 2 };
                    kept = at + if next == b'"' { 1 } else { length };
                    length
                }
                _ => 1,
            };
        }
        text += &body[kept..at];
        self.at += at + 2;
        Ok(text)
    }

    fn html(&mut self) -> Result<&'a str, ModelError> {
        let (rest, mut depth) = (self.rest(), 0usize);
        let end = rest.bytes().position(|byte| {
            depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
            depth == 0
        });
        let end = end.ok_or_else(|| self.expected("an HTML string closed by `>`"))?;
        self.at += end + 1;
        Ok(&rest[1..end])
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}
