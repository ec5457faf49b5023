//! A signed operand of a formula.

use std::ops::Not;

use super::event::EventId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Target {
    True,
    Event(EventId),
    /// A position among the votes.
    Vote(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Literal {
    pub(super) target: Target,
    pub(super) negated: bool,
}

pub(super) const TRUE: Literal = Literal { target: Target::True, negated: false };

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}
