//! Text to a syntax tree. A broken declaration is reported and left out; the rest is still read.

mod builder;
mod errors;
mod nesting;
mod stray;
mod tokens;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::panic, clippy::unwrap_used, unreachable_pub, unused_imports)]
    grammar,
    "/parser/grammar.rs"
);

use lalrpop_util::ParseError;
pub(crate) use tokens::intern_spelling;

use crate::ast::{Extent, Tree};
use crate::diagnostic::Errors;
use crate::lexer::{Lexer, Token};
use crate::name::Names;
use crate::source::FileId;
use builder::Builder;
use errors::Unexpected;
use tokens::{Terminal, Tokens};

/// What a text is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    File,
    Condition,
    Claim,
}

pub(crate) fn parse(text: &str, file: FileId, goal: Goal, names: &mut Names, errors: &mut Errors) -> Tree {
    let opening = match goal {
        Goal::File => None,
        Goal::Condition => Some(Token::StartCondition),
        Goal::Claim => Some(Token::StartClaim),
    };
    let length = text.len() as u32;
    let mut tree = Tree::default();
    let mut skipped = Vec::new();
    let mut start = 0;
    loop {
        let mut opening = opening.map(|token| Ok((0, Terminal::Plain(token), 0)));
        let mut tokens = Tokens::new(text, start, names, &mut skipped);
        let stream = std::iter::from_fn(|| opening.take().or_else(|| tokens.next()));
        let Err(error) = grammar::TextParser::new().parse(&mut Builder::new(&mut tree), stream) else { break };

        let broken_from = tree.decls.last().map_or(start, |decl| decl.extent.end.max(start));
        let mut unexpected = |at: u32, expected: &[String]| {
            errors.report(|| Unexpected::new(text, file, goal, broken_from, at, expected).diagnose());
            at
        };
        let at = match error {
            ParseError::UnrecognizedToken { token: (at, ..), expected } => unexpected(at, &expected),
            ParseError::UnrecognizedEof { expected, .. } => unexpected(length, &expected),
            ParseError::ExtraToken { token: (at, ..) } | ParseError::InvalidToken { location: at } => {
                unexpected(at, &[])
            }
            ParseError::User { error: fault } => {
                errors.report(|| stray::fault(fault, file));
                fault.extent.start
            }
        };
        let resume = if goal == Goal::File { next_declaration(text, at).filter(|&next| next > start) } else { None };
        tree.broken.push(Extent::new(broken_from, resume.unwrap_or(length)));
        let Some(resume) = resume else { break };
        start = resume;
    }
    for (token, extent) in skipped {
        errors.report(|| stray::skipped(token, extent.in_file(file)));
    }
    tree
}

/// Where the next declaration starts, at or after `from`.
fn next_declaration(text: &str, from: u32) -> Option<u32> {
    Lexer::new(text, from).find(|&(start, token, end)| opens_declaration(text, start, token, end)).map(|found| found.0)
}

/// Tells a declaration's keyword from the same word misused as a name, by its line and by what follows.
fn opens_declaration(text: &str, start: u32, token: Token, end: u32) -> bool {
    use Token::*;
    let can_only_follow_a_name = |(_, next, _)| {
        matches!(next, Assign | Colon | Comma | Arrow | Bar | Dot | Index | CloseParen | CloseBracket | CloseBrace)
            || matches!(
                next,
                Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | And | Or | Implies | In
            )
    };
    token.starts_declaration()
        && starts_line(text, start)
        && !Lexer::new(text, end).next().is_some_and(can_only_follow_a_name)
}

fn starts_line(text: &str, at: u32) -> bool {
    let before = text[..at as usize].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '\r'])
}
