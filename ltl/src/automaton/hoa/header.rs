//! Everything before `--BODY--`.

use foldhash::{HashMap, HashSet};
use lts::Atom;

use super::expression::{Acceptance, Clause, Labels, Meaning};
use super::names;
use super::token::{Token, Tokens, out_of_range};
use crate::Table;
use crate::bdd::Bdds;
use crate::parse::Fault;

pub(super) struct Header<'a> {
    pub states: Option<usize>,
    /// Each with the text from its number on.
    pub starts: Vec<(usize, &'a str)>,
    pub atoms: Vec<Atom>,
    pub labels: Labels<'a>,
    pub acceptance: Acceptance<'a>,
    pub clauses: Vec<Clause>,
    acceptance_name: Option<&'a str>,
}

impl<'a> Header<'a> {
    pub fn read(tokens: &mut Tokens<'a>) -> Result<Self, Fault<'a>> {
        if tokens.token != Token::Header("HOA") {
            return Err(tokens.expected("`HOA:`"));
        }
        tokens.advance();
        if tokens.token != Token::Identifier("v1") {
            return Err(tokens.expected("`v1`").hint("no other version is supported"));
        }
        tokens.advance();
        let mut header = Self {
            states: None,
            starts: Vec::new(),
            atoms: Vec::new(),
            labels: Labels { bdds: Bdds::new(), aliases: HashMap::default(), highest: None },
            acceptance: Acceptance::default(),
            clauses: Vec::new(),
            acceptance_name: None,
        };
        let mut seen = HashSet::default();
        while let Token::Header(name) = tokens.token
            && !matches!(name, "HOA" | "State")
        {
            let at = tokens.at;
            if !seen.insert(name) && matches!(name, "States" | "AP" | "Acceptance") {
                return Err(Fault::new(at, format!("`{name}:` is given twice")));
            }
            tokens.advance();
            header.item(name, at, tokens)?;
        }
        if tokens.token != Token::Body {
            return Err(tokens.expected("a header item or `--BODY--`"));
        } else if !seen.contains("Acceptance") {
            return Err(Fault::new(tokens.at, "the header has no `Acceptance:`"));
        } else if let Some(at) = header.acceptance.fin {
            let name = header.acceptance_name.unwrap_or("this");
            let refusal =
                Fault::new(at, format!("{name} acceptance is not supported: it uses `Fin`"));
            return Err(refusal.hint("convert it to generalised Büchi acceptance"));
        }
        tokens.advance();
        header.check_propositions().map(|()| header)
    }

    /// Fails if a label read so far uses a proposition that is not declared.
    pub fn check_propositions(&self) -> Result<(), Fault<'a>> {
        match self.labels.highest {
            Some((index, at)) if index >= self.atoms.len() => {
                Err(out_of_range(at, index, self.atoms.len(), "AP"))
            }
            _ => Ok(()),
        }
    }

    fn item(&mut self, name: &str, at: &'a str, tokens: &mut Tokens<'a>) -> Result<(), Fault<'a>> {
        let value_at = tokens.at;
        match name {
            "States" => self.states = Some(tokens.number("the number of states")?),
            "Start" => self.starts.push((tokens.target()?, value_at)),
            "AP" => self.atoms = propositions(tokens)?,
            "Alias" => {
                let Token::Alias(alias) = tokens.token else {
                    return Err(tokens.expected("a name such as `@a`"));
                };
                tokens.advance();
                let label = self.labels.read(tokens)?;
                if self.labels.aliases.insert(alias, label).is_some() {
                    return Err(Fault::new(value_at, "this alias is defined twice"));
                }
            }
            "Acceptance" => {
                self.acceptance.declared = tokens.number("the number of acceptance sets")?;
                self.clauses = self.acceptance.read(tokens)?;
            }
            _ if name.starts_with(char::is_uppercase) => {
                let message = "this header item is unknown, and its capital says that it matters";
                return Err(Fault::new(at, message));
            }
            _ => {
                if let ("acc-name", &Token::Identifier(known)) = (name, &tokens.token) {
                    self.acceptance_name = Some(&known[..known.len().min(40)]);
                }
                while matches!(
                    tokens.token,
                    Token::Identifier(_) | Token::Number(_) | Token::Text(_)
                ) {
                    tokens.advance();
                }
            }
        }
        Ok(())
    }
}

fn propositions<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Atom>, Fault<'a>> {
    let at = tokens.at;
    let count = tokens.number("the number of propositions")?;
    let mut texts = Table::default();
    while let Token::Text(text) = &tokens.token {
        if !texts.insert(text.clone()) {
            return Err(Fault::new(tokens.at, "this proposition is listed twice"));
        }
        tokens.advance();
    }
    if let Token::Invalid(why) = tokens.token {
        return Err(Fault::new(tokens.at, why));
    } else if texts.len() != count {
        return Err(Fault::new(at, format!("`AP:` declares {count}, and names {}", texts.len())));
    }
    Ok(names::atoms(&texts))
}
