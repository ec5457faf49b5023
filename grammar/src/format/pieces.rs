//! A declaration's tokens, with all that their layout needs to know.

use std::iter::Peekable;
use std::ops::Range;

use hashbrown::HashSet;

use crate::ast::{Decl, DeclKind, TermKind, Tree};
use crate::lexer::{Lexer, Token};

/// What the author put between two tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note<'t> {
    /// A comment at the end of the line before. It can only come first.
    Trailing(&'t str),
    Comment(&'t str),
    Blank,
}

/// What a pair of brackets holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bracket {
    /// Arguments, parameters, a set's members or a threshold's items.
    List,
    Assignments,
    Arms,
    Effects,
    /// The body of `some`, `eventually` or `unopposed`, or a comprehension.
    Body,
    Grouping,
    Index,
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) token: Token,
    /// Set on both brackets.
    pub(super) bracket: Option<Bracket>,
    /// A space comes before it, if it does not start a line.
    pub(super) is_spaced: bool,
    /// The last piece of what this one starts: its closing bracket, or itself.
    pub(super) last: u32,
    start: u32,
    end: u32,
    /// These three are totals over the declaration, up to and with this piece.
    width: u32,
    notes: u32,
    matches: u32,
}

/// Without the comma that may end a list.
pub(super) struct Pieces<'t> {
    text: &'t str,
    pub(super) kind: DeclKind,
    pub(super) all: Vec<Piece>,
    notes: Vec<Note<'t>>,
}

impl<'t> Pieces<'t> {
    pub(super) fn text(&self, at: usize) -> &'t str {
        &self.text[self.all[at].start as usize..self.all[at].end as usize]
    }

    pub(super) fn notes_before(&self, at: usize) -> &[Note<'t>] {
        let first = at.checked_sub(1).map_or(0, |previous| self.all[previous].notes);
        &self.notes[first as usize..self.all[at].notes as usize]
    }

    /// On one line, with the space before the first.
    pub(super) fn width(&self, range: Range<usize>) -> usize {
        let before = |at: usize| at.checked_sub(1).map_or(0, |previous| self.all[previous].width);
        (before(range.end) - before(range.start)) as usize
    }

    /// Whether the pieces, of which there are some, can never share a line.
    pub(super) fn must_break(&self, range: Range<usize>) -> bool {
        let (first, last) = (self.all[range.start], self.all[range.end - 1]);
        first.notes != last.notes || first.matches != last.matches
    }

    fn push(&mut self, token: Token, start: u32, end: u32, bracket: Option<Bracket>) {
        let previous = self.all.last().copied();
        let is_spaced = previous.is_some_and(|previous| is_spaced(previous, token, bracket));
        let own_width = self.text[start as usize..end as usize].chars().count() as u32 + u32::from(is_spaced);
        let (width, matches) = previous.map_or((0, 0), |previous| (previous.width, previous.matches));
        self.all.push(Piece {
            token,
            bracket,
            is_spaced,
            last: self.all.len() as u32,
            start,
            end,
            width: width + own_width,
            notes: self.notes.len() as u32,
            matches: matches + u32::from(token == Token::CloseBrace && bracket == Some(Bracket::Arms)),
        });
    }

    /// What the bracket that comes next holds. `is_heading`: it is outside all others, and before any `=`.
    fn opened(&self, token: Token, is_heading: bool) -> Bracket {
        use Option::Some;
        use Token::*;
        let previous = self.all.last().map(|it| it.token);
        let follows_name = previous.is_some_and(Token::is_name);
        match (token, previous) {
            // The binders of a family.
            (OpenParen, _)
                if self.all.len() == 2 && matches!(self.kind, DeclKind::Outcome { .. } | DeclKind::Assert { .. }) =>
            {
                Bracket::Grouping
            }
            (OpenParen, _) if self.all.len() >= 2 && self.all[self.all.len() - 2].token == Action => Bracket::Grouping,
            (OpenParen, _) if follows_name => Bracket::List,
            (OpenParen, _) => Bracket::Grouping,
            (OpenBracket, Some(Of)) => Bracket::List,
            (OpenBracket, _) => Bracket::Index,
            (_, Some(Match)) => Bracket::Arms,
            (_, Some(Then)) => Bracket::Effects,
            (_, Some(Eventually | Unopposed)) => Bracket::Body,
            _ if is_heading
                && matches!(self.kind, DeclKind::Config { .. } | DeclKind::Outcome { .. } | DeclKind::Table { .. }) =>
            {
                Bracket::Assignments
            }
            (_, Some(Index | Everyone | CloseParen | CloseBracket | CloseBrace)) => Bracket::Body,
            _ if follows_name => Bracket::Body,
            _ => Bracket::List,
        }
    }
}

fn is_spaced(previous: Piece, token: Token, bracket: Option<Bracket>) -> bool {
    use Option::Some;
    use Token::*;
    match (previous.token, token) {
        (OpenBrace, CloseBrace) => false,
        (OpenBrace, _) => previous.bracket != Some(Bracket::List),
        (_, CloseBrace) => bracket != Some(Bracket::List),
        (OpenParen | OpenBracket | Dot | DotDot, _) => false,
        (_, Comma | Colon | Dot | DotDot | Index | CloseParen | CloseBracket) => false,
        (_, OpenParen | OpenBracket) => !previous.token.is_name(),
        _ => true,
    }
}

/// Reads a text that has no syntax error.
pub(super) struct Reader<'t> {
    text: &'t str,
    lexer: Peekable<Lexer<'t>>,
    read_to: u32,
    /// Where each comprehension starts.
    comprehensions: HashSet<u32>,
}

impl<'t> Reader<'t> {
    pub(super) fn new(text: &'t str, tree: &Tree) -> Self {
        let comprehensions = tree.terms.items().iter().filter(|term| matches!(term.kind, TermKind::Comprehension(..)));
        let comprehensions = comprehensions.map(|term| term.extent.start).collect();
        Self { text, lexer: Lexer::new(text, 0).peekable(), read_to: 0, comprehensions }
    }

    /// The parser says where each ends, so a word that can start one may be a name too.
    pub(super) fn declaration(&mut self, next: &Decl) -> Pieces<'t> {
        let mut pieces = Pieces { text: self.text, kind: next.kind, all: Vec::new(), notes: Vec::new() };
        let (mut open, mut is_heading) = (Vec::new(), true);
        // A comma stays with its item, so the notes before it wait for the next token.
        let mut notes = Vec::new();
        while let Some((start, token, end)) = self.lexer.next_if(|&(start, ..)| start < next.extent.end) {
            self.read_gap(start, &mut notes);
            self.read_to = end;
            if token == Token::Comma {
                if !self.lexer.peek().is_some_and(|&(_, next, _)| next.closes()) {
                    pieces.push(token, start, end, None);
                }
                continue;
            }
            if token.closes() {
                notes.pop_if(|last| *last == Note::Blank);
            }
            if pieces.all.last().is_some_and(|previous| previous.token.opens()) && notes.first() == Some(&Note::Blank) {
                notes.remove(0);
            }
            pieces.notes.append(&mut notes);
            is_heading &= token != Token::Assign || !open.is_empty();
            let mut bracket = None;
            if token.opens() {
                let comprehension = self.comprehensions.contains(&start).then_some(Bracket::Body);
                bracket = comprehension.or_else(|| Some(pieces.opened(token, is_heading && open.is_empty())));
                open.push(pieces.all.len());
            } else if let Some(opening) = open.pop_if(|_| token.closes()) {
                pieces.all[opening].last = pieces.all.len() as u32;
                bracket = pieces.all[opening].bracket;
            }
            pieces.push(token, start, end, bracket);
        }
        pieces
    }

    /// What follows the last declaration.
    pub(super) fn rest(&self) -> Vec<Note<'t>> {
        let mut notes = Vec::new();
        self.read_gap(self.text.len() as u32, &mut notes);
        notes.pop_if(|last| *last == Note::Blank);
        notes
    }

    /// Several blank lines count as one, and those that start the file as none.
    fn read_gap(&self, end: u32, notes: &mut Vec<Note<'t>>) {
        let gap = &self.text[self.read_to as usize..end as usize];
        let starts_file = self.read_to == 0;
        let lines = gap.split("\r\n").flat_map(|part| part.split(['\r', '\n']));
        let mut lines = lines.map(str::trim).enumerate().peekable();
        while let Some((number, line)) = lines.next() {
            let is_whole = (number > 0 || starts_file) && lines.peek().is_some();
            match line {
                "" if is_whole && notes.last().map_or(!starts_file, |last| *last != Note::Blank) => {
                    notes.push(Note::Blank);
                }
                "" => {}
                _ if number == 0 && !starts_file && notes.is_empty() => notes.push(Note::Trailing(line)),
                _ => notes.push(Note::Comment(line)),
            }
        }
    }
}
