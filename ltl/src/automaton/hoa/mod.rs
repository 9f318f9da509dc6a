//! The Hanoi Omega-Automata format, version 1.

mod body;
mod expression;
mod header;
mod names;
mod token;
mod write;

use super::Automaton;
use crate::ParseError;
use crate::parse::Fault;
use header::Header;
use token::{Token, Tokens};

impl Automaton {
    /// Reads a text that holds one automaton in HOA.
    ///
    /// Alternation, and an acceptance condition with `Fin`, are refused. Several initial states
    /// become one new state.
    ///
    /// ```
    /// let text = r#"HOA: v1  AP: 1 "ping"  Start: 0  Acceptance: 1 Inf(0)
    ///               --BODY--  State: 0  [0] 0 {0}  [!0] 0  --END--"#;
    /// let automaton = ltl::Automaton::from_hoa(text)?;
    /// assert_eq!(automaton.example().unwrap().to_string(), "({ping})^w");
    /// # Ok::<(), ltl::ParseError>(())
    /// ```
    pub fn from_hoa(text: &str) -> Result<Self, ParseError> {
        let mut tokens = Tokens::new(text);
        let mut read = || {
            let only = next(&mut tokens)?.ok_or_else(|| tokens.expected("`HOA:`"))?;
            let at = tokens.at;
            match next(&mut tokens)? {
                Some(_) => Err(Fault::new(at, "expected one automaton, found a stream of them")),
                None => Ok(only),
            }
        };
        read().map_err(|fault| fault.locate(text))
    }

    /// Reads automata that follow each other, and leaves out those that end in `--ABORT--`. An
    /// error is the last item.
    pub fn from_hoa_stream(text: &str) -> impl Iterator<Item = Result<Self, ParseError>> {
        let mut tokens = Some(Tokens::new(text));
        std::iter::from_fn(move || {
            let item = next(tokens.as_mut()?).map_err(|fault| fault.locate(text));
            tokens.take_if(|_| item.is_err());
            item.transpose()
        })
    }
}

/// The next automaton that is not aborted.
fn next<'a>(tokens: &mut Tokens<'a>) -> Result<Option<Automaton>, Fault<'a>> {
    while tokens.token != Token::Nothing {
        let fault = match Header::read(tokens).and_then(|header| body::read(tokens, header)) {
            Ok(automaton) => return Ok(Some(automaton)),
            Err(fault) => fault,
        };
        // Nothing is wrong with an automaton that its writer withdraws.
        loop {
            match tokens.advance() {
                Token::Abort => break,
                Token::End | Token::Nothing | Token::Invalid(_) | Token::Header("HOA") => {
                    return Err(fault);
                }
                _ => {}
            }
        }
    }
    Ok(None)
}
