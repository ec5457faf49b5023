//! A truth table over every coalition.

use crate::syntax::{Actors, each};

/// Bit `c` says whether something holds for the coalition `c`.
#[derive(Clone, PartialEq)]
pub(crate) struct Table {
    everyone: Actors,
    words: Vec<u64>,
}

impl Table {
    pub(crate) fn from_fn(everyone: Actors, holds: impl Fn(Actors) -> bool) -> Self {
        let mut table = Self::constant(everyone, false);
        for coalition in (0..=everyone).filter(|&coalition| holds(coalition)) {
            table.words[coalition as usize / 64] |= 1 << (coalition % 64);
        }
        table
    }

    pub(crate) fn constant(everyone: Actors, value: bool) -> Self {
        let word = if value { u64::MAX >> (63 - everyone.min(63)) } else { 0 };
        Self { everyone, words: vec![word; everyone as usize / 64 + 1] }
    }

    pub(crate) fn holds(&self, coalition: Actors) -> bool {
        self.words[coalition as usize / 64] >> (coalition % 64) & 1 == 1
    }

    pub(crate) fn and(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
        self
    }

    pub(crate) fn or(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
        self
    }

    /// The sets without which everyone else falls short.
    pub(crate) fn blocking(&self) -> Self {
        Self::from_fn(self.everyone, |missing| !self.holds(self.everyone & !missing))
    }

    /// The table must be monotone, so that looking one member down is enough.
    pub(crate) fn is_minimal(&self, set: Actors) -> bool {
        self.holds(set) && each(set).all(|member| !self.holds(set & !(1 << member)))
    }

    /// By size, then by their members' declaration order.
    pub(crate) fn minimal_sets(&self) -> Vec<Actors> {
        let mut sets: Vec<Actors> = (0..=self.everyone).filter(|&set| self.is_minimal(set)).collect();
        sets.sort_by_cached_key(|&set| (set.count_ones(), each(set).collect::<Vec<_>>()));
        sets
    }
}
