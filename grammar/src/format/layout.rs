//! Where lines break. What fits on a line stays there; the rest breaks at its loosest operator, or else in its brackets.

use std::ops::Range;

use super::page::Page;
use super::pieces::{Bracket, Pieces};
use crate::ast::DeclKind;
use crate::lexer::Token;
use crate::nested;

const WIDTH: usize = 120;
const LOOSEST_FIRST: [Token; 9] = [
    Token::When,
    Token::For,
    Token::Comma,
    Token::Bar,
    Token::Implies,
    Token::Or,
    Token::And,
    Token::Except,
    Token::Within,
];

pub(super) fn declaration<'t>(pieces: &Pieces<'t>, page: &mut Page<'t>) {
    let mut layout = Layout { pieces, page, noted: 0 };
    layout.break_before(0, 0);
    let whole = 0..pieces.all.len();
    let joint = match pieces.kind {
        DeclKind::Variable { .. } | DeclKind::Assert { .. } => Token::Colon,
        DeclKind::Control { .. } => Token::By,
        DeclKind::Action { .. } => return layout.action(whole),
        _ => Token::Assign,
    };
    layout.joined(whole, joint, Room { level: 1, reserved: 0 });
}

/// The space that a part is given.
#[derive(Clone, Copy)]
struct Room {
    /// Of the lines that continue it.
    level: usize,
    /// The width of what must follow on its last line.
    reserved: usize,
}

/// Every range that it takes is not empty, and has whole pairs of brackets unless it is only measured.
struct Layout<'a, 't> {
    pieces: &'a Pieces<'t>,
    page: &'a mut Page<'t>,
    /// The last piece whose notes have been written.
    noted: usize,
}

impl<'a> Layout<'a, '_> {
    /// Its effects open on the line that the rest ends on, if that is its first. Else `then` starts a line.
    fn action(&mut self, range: Range<usize>) {
        let room = Room { level: 1, reserved: 0 };
        let Some(then) = self.find(range.clone(), Token::Then).next() else { return self.part(range, room) };
        if self.fits(range.start..then + 2, 0) {
            return self.in_a_row(range, room);
        }
        self.joined(range.start..then, Token::Assign, room);
        self.break_before(then, room.level);
        self.in_a_row(then..range.end, room);
    }

    /// A head and a body, as in `stage s = e` and `c => e`.
    fn joined(&mut self, range: Range<usize>, joint: Token, room: Room) {
        let Some(at) = self.find(range.clone(), joint).next() else { return self.part(range, room) };
        let (head, body) = (range.start..at + 1, at + 1..range.end);
        self.part(head, Room { level: room.level + 1, reserved: 0 });
        let starts_here = self.pieces.notes_before(body.start).is_empty();
        if starts_here && self.fits(body.clone(), room.reserved) {
            return self.in_a_row(body, room);
        }
        let fits_below = self.fits_from(Page::margin(room.level), body.clone(), room.reserved);
        if starts_here && !fits_below && self.can_hug(body.clone()) {
            return self.in_a_row(body, room);
        }
        self.break_before(body.start, room.level);
        self.part(body, room);
    }

    fn part(&mut self, range: Range<usize>, room: Room) {
        let stays = self.fits(range.clone(), room.reserved) || self.can_hug(range.clone());
        match self.loosest(range.clone()).filter(|_| !stays) {
            None => self.in_a_row(range, room),
            Some(operator) => nested(|| self.chain(range, operator, room)),
        }
    }

    /// An operand on each line, or as many as fit if they are names. A comma ends its line, and others start theirs.
    fn chain(&mut self, range: Range<usize>, operator: Token, room: Room) {
        let is_comma = operator == Token::Comma;
        let is_type = operator == Token::Bar;
        // The `for` of binders starts a line as their `when` does.
        let indent =
            usize::from(!is_type && (operator != Token::When || self.find(range.clone(), Token::For).next().is_none()));
        let is_filled = (is_comma || is_type) && !self.pieces.must_break(range.clone());
        let mut start = range.start;
        for end in self.find(range.clone(), operator).chain([range.end]) {
            let reserved = if end == range.end { room.reserved } else { usize::from(is_comma) };
            if start > range.start {
                let first = start - usize::from(!is_comma);
                if is_comma {
                    self.word(start - 1, room.level);
                }
                if !(is_filled && self.fits(first..end, reserved)) {
                    self.break_before(first, room.level);
                }
                (first..start).for_each(|operator| self.word(operator, room.level));
            }
            self.part(start..end, Room { level: room.level + indent, reserved });
            start = end + 1;
        }
    }

    /// Breaks only inside brackets, and where a note demands it.
    fn in_a_row(&mut self, range: Range<usize>, room: Room) {
        let mut at = range.start;
        while at < range.end {
            self.word(at, room.level);
            let closing = self.pieces.all[at].last as usize;
            if self.can_open(at) {
                let next = (closing..range.end).find(|&next| self.can_open(next));
                let reserved = self.pieces.width(closing + 1..next.map_or(range.end, |next| next + 1));
                let reserved = reserved + if next.is_none() { room.reserved } else { 0 };
                if self.pieces.must_break(at..closing + 1) || !self.fits(at + 1..closing + 1, reserved) {
                    nested(|| self.open_up(at, closing));
                } else {
                    (at + 1..=closing).for_each(|inside| self.word(inside, room.level));
                }
                at = closing;
            }
            at += 1;
        }
    }

    /// Puts what is in brackets on lines of its own.
    fn open_up(&mut self, opening: usize, closing: usize) {
        let (inside, outer) = (opening + 1..closing, self.page.level);
        let level = outer + 1;
        match self.pieces.all[opening].bracket {
            _ if inside.is_empty() => {}
            Some(Bracket::Body | Bracket::Grouping) => {
                self.break_before(inside.start, level);
                self.part(inside, Room { level, reserved: 0 });
            }
            bracket => {
                let is_filled =
                    !matches!(bracket, Some(Bracket::Arms | Bracket::Effects)) && self.is_plain(opening + 1..closing);
                let mut start = inside.start;
                for end in self.find(inside.clone(), Token::Comma).chain([closing]) {
                    if start == inside.start || !(is_filled && self.fits(start..end, 1)) {
                        self.break_before(start, level);
                    }
                    self.joined(start..end, Token::Arrow, Room { level: level + 1, reserved: 1 });
                    self.page.word(",", false);
                    start = end + 1;
                }
            }
        }
        self.noted = closing;
        self.page.start_line(self.pieces.notes_before(closing), level, outer);
        self.word(closing, outer);
    }

    fn word(&mut self, at: usize, level: usize) {
        if self.noted != at && !self.pieces.notes_before(at).is_empty() {
            self.break_before(at, level);
        }
        self.page.word(self.pieces.text(at), self.pieces.all[at].is_spaced);
    }

    fn break_before(&mut self, at: usize, level: usize) {
        self.noted = at;
        self.page.start_line(self.pieces.notes_before(at), level, level);
    }

    fn fits(&self, range: Range<usize>, reserved: usize) -> bool {
        let has_space = self.pieces.all[range.start].is_spaced && !self.page.is_at_line_start();
        self.fits_from(self.page.column() + usize::from(has_space), range, reserved)
    }

    fn fits_from(&self, column: usize, range: Range<usize>, reserved: usize) -> bool {
        let width = self.pieces.width(range.clone()) - usize::from(self.pieces.all[range.start].is_spaced);
        !self.pieces.must_break(range) && column + width + reserved <= WIDTH
    }

    /// Whether all up to the range's last bracket can stay on this line, as in `caller and match {`.
    fn can_hug(&self, range: Range<usize>) -> bool {
        let Some(last) = self.outermost(range.clone()).last().filter(|&last| self.can_open(last)) else { return false };
        let is_block = matches!(self.pieces.all[last].bracket, Some(Bracket::Arms | Bracket::Body));
        self.fits(range.start..last + 1, 0) && (is_block || self.loosest(range).is_none())
    }

    fn loosest(&self, range: Range<usize>) -> Option<Token> {
        LOOSEST_FIRST.into_iter().find(|&operator| self.find(range.clone(), operator).next().is_some())
    }

    /// Whether a list has no note and nothing compound in it.
    fn is_plain(&self, range: Range<usize>) -> bool {
        let is_compound = |at: usize| {
            self.can_open(at)
                || matches!(self.pieces.all[at].token, Token::And | Token::Or | Token::Implies | Token::Bar)
        };
        !self.pieces.must_break(range.clone()) && !self.outermost(range).any(is_compound)
    }

    fn can_open(&self, at: usize) -> bool {
        let piece = self.pieces.all[at];
        let is_empty = || piece.last as usize == at + 1 && self.pieces.notes_before(at + 1).is_empty();
        piece.token.opens() && piece.bracket != Some(Bracket::Index) && !is_empty()
    }

    fn find(&self, range: Range<usize>, token: Token) -> impl Iterator<Item = usize> + use<'a> {
        let all = &self.pieces.all;
        self.outermost(range).filter(move |&at| all[at].token == token)
    }

    /// The pieces outside all brackets, and the opening ones.
    fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        let all = &self.pieces.all;
        let next = move |&at: &usize| Some(all[at].last as usize + 1).filter(|&next| next < range.end);
        std::iter::successors(Some(range.start), next)
    }
}
