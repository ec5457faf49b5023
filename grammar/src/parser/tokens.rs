//! The stream that the parser reads: tokens with their values, within the limits.

use super::nesting::Nesting;
use crate::ast::Extent;
use crate::lexer::{Lexer, Token};
use crate::name::{Names, Symbol, normalize_name};
use crate::value::parse_integer;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Terminal {
    Name(Symbol),
    Integer(u64),
    Index(u32),
    Plain(Token),
}

/// A token that is refused whatever surrounds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub(super) kind: FaultKind,
    pub(super) extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum FaultKind {
    IntegerTooLarge,
    NestedTooDeeply,
    BadQuotedName,
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    names: &'a mut Names,
    nesting: Nesting,
    /// The first of each kind of token that was skipped.
    skipped: &'a mut Vec<(Token, Extent)>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, start: u32, names: &'a mut Names, skipped: &'a mut Vec<(Token, Extent)>) -> Self {
        Self { text, lexer: Lexer::new(text, start), names, nesting: Nesting::default(), skipped }
    }

    #[inline]
    fn terminal(&mut self, token: Token, extent: Extent) -> Result<Terminal, FaultKind> {
        let range = extent.start as usize..extent.end as usize;
        Ok(match token {
            Token::Name => Terminal::Name(self.names.intern(&self.text[range])),
            Token::WideName | Token::QuotedName => {
                Terminal::Name(intern_spelling(&self.text[range], self.names).ok_or(FaultKind::BadQuotedName)?)
            }
            Token::Integer => Terminal::Integer(parse_integer(&self.text[range]).ok_or(FaultKind::IntegerTooLarge)?),
            Token::Fraction => {
                self.text[range].split('.').next().and_then(parse_integer).ok_or(FaultKind::IntegerTooLarge)?;
                Terminal::Plain(token)
            }
            Token::Index if self.nesting.is_full() => return Err(FaultKind::NestedTooDeeply),
            Token::Index => {
                let digits = &self.text.as_bytes()[range.start + 1..range.end - 1];
                Terminal::Index(digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')))
            }
            _ if self.nesting.admit(token) => Terminal::Plain(token),
            _ => return Err(FaultKind::NestedTooDeeply),
        })
    }
}

/// The name that a token spells. `None` if its backticks hold nothing, or a control character.
pub(crate) fn intern_spelling(spelling: &str, names: &mut Names) -> Option<Symbol> {
    let name = spelling.trim_matches('`');
    (!name.is_empty() && !name.contains(char::is_control)).then(|| names.intern(&normalize_name(name)))
}

impl Iterator for Tokens<'_> {
    type Item = Result<(u32, Terminal, u32), Fault>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, token, end) = self.lexer.next()?;
            let extent = Extent::new(start, end);
            if !token.is_skipped() {
                let terminal = self.terminal(token, extent);
                return Some(terminal.map(|terminal| (start, terminal, end)).map_err(|kind| Fault { kind, extent }));
            }
            if self.skipped.iter().all(|&(seen, _)| seen != token) {
                self.skipped.push((token, extent));
            }
        }
    }
}
