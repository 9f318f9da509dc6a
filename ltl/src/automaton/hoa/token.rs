//! Tokens, with one of look-ahead.

use crate::parse::{Fault, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name that a colon follows, without the colon.
    Header(&'a str),
    Identifier(&'a str),
    /// Without the `@`.
    Alias(&'a str),
    Number(usize),
    Text(String),
    Symbol(char),
    Body,
    End,
    Abort,
    /// The end of the text.
    Nothing,
    /// Why no token can be read.
    Invalid(&'static str),
}

pub(super) struct Tokens<'a> {
    pub token: Token<'a>,
    /// The text from `token` on.
    pub at: &'a str,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { token: Token::Nothing, at: text, rest: text };
        tokens.advance();
        tokens
    }

    /// Moves on, and gives the token that it leaves.
    pub fn advance(&mut self) -> Token<'a> {
        self.at = skip_blank(self.rest);
        let token;
        (token, self.rest) = lex(self.at);
        std::mem::replace(&mut self.token, token)
    }

    /// Moves on if the token is `symbol`.
    pub fn accept(&mut self, symbol: char) -> bool {
        let is_there = self.token == Token::Symbol(symbol);
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn expect(&mut self, symbol: char) -> Result<(), Fault<'a>> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn number(&mut self, what: &str) -> Result<usize, Fault<'a>> {
        let Token::Number(number) = self.token else { return Err(self.expected(what)) };
        self.advance();
        Ok(number)
    }

    /// The number of one of `count` things that `header` declares.
    pub fn index(&mut self, what: &str, count: usize, header: &str) -> Result<usize, Fault<'a>> {
        let at = self.at;
        let index = self.number(what)?;
        if index < count { Ok(index) } else { Err(out_of_range(at, index, count, header)) }
    }

    /// A state that is entered, which must not be the first of a conjunction.
    pub fn target(&mut self) -> Result<usize, Fault<'a>> {
        let state = self.number("the number of a state")?;
        if self.token == Token::Symbol('&') {
            return Err(Fault::new(self.at, "alternation (universal branching) is not supported"));
        }
        Ok(state)
    }

    pub fn expected(&self, what: &str) -> Fault<'a> {
        match self.token {
            Token::Invalid(why) => Fault::new(self.at, why),
            _ => Fault::expected(what, self.at),
        }
    }
}

pub(super) fn out_of_range<'a>(at: &'a str, index: usize, count: usize, header: &str) -> Fault<'a> {
    Fault::new(
        at,
        format!("{index} is out of range: `{header}:` declares {count}, numbered from 0"),
    )
}

/// Skips white space and comments, which nest. It stops at a comment that is never closed.
fn skip_blank(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if !text.starts_with("/*") {
            return text;
        }
        let (mut depth, mut end) = (1_usize, 2);
        while depth > 0 {
            (depth, end) = match text.as_bytes().get(end..end + 2) {
                None => return text,
                Some(b"/*") => (depth + 1, end + 2),
                Some(b"*/") => (depth - 1, end + 2),
                Some(_) => (depth, end + 1),
            };
        }
        text = &text[end..];
    }
}

fn lex(text: &str) -> (Token<'_>, &str) {
    // The dot lets a later version be named in a refusal.
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let split = |from: usize, is_part: &dyn Fn(char) -> bool| {
        let rest = text[from..].trim_start_matches(is_part);
        (&text[from..text.len() - rest.len()], rest)
    };
    let invalid = |why| (Token::Invalid(why), text);
    match text.chars().next() {
        None => (Token::Nothing, text),
        Some('"') => quoted(text).map_or(invalid("this quote is never closed"), |(rest, text)| {
            (Token::Text(text), rest)
        }),
        Some('/') if text.starts_with("/*") => invalid("this comment is never closed"),
        Some('-') => {
            [("--BODY--", Token::Body), ("--END--", Token::End), ("--ABORT--", Token::Abort)]
                .into_iter()
                .find_map(|(marker, token)| Some((token, text.strip_prefix(marker)?)))
                .unwrap_or(invalid("expected `--BODY--`, `--END--` or `--ABORT--`"))
        }
        Some('@') => {
            let (name, rest) = split(1, &is_name);
            if name.is_empty() {
                invalid("an alias needs a name")
            } else {
                (Token::Alias(name), rest)
            }
        }
        Some('0'..='9') => match split(0, &|c| c.is_ascii_digit()) {
            (digits, _) if digits.len() > 1 && digits.starts_with('0') => {
                invalid("a number cannot start with 0")
            }
            (digits, rest) => {
                digits.parse::<i32>().map_or(invalid("a number must be less than 2^31"), |number| {
                    (Token::Number(number as usize), rest)
                })
            }
        },
        Some('a'..='z' | 'A'..='Z' | '_') => {
            let (name, rest) = split(0, &is_name);
            rest.strip_prefix(':')
                .map_or((Token::Identifier(name), rest), |rest| (Token::Header(name), rest))
        }
        Some(symbol) => (Token::Symbol(symbol), &text[symbol.len_utf8()..]),
    }
}
