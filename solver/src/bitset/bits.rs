//! A set of up to `64 * WORDS` variables. The width is a constant, so every loop here unrolls.

use std::ops::{BitAnd, BitOr, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bits<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Bits<WORDS> {
    pub(super) const EMPTY: Self = Bits([0; WORDS]);
    pub(super) const FULL: Self = Bits([u64::MAX; WORDS]);

    #[inline(always)]
    pub(super) fn with(mut self, variable: u32) -> Self {
        self.0[variable as usize / 64 % WORDS] |= 1 << (variable % 64);
        self
    }

    #[inline(always)]
    pub(super) fn contains(&self, variable: u32) -> bool {
        self.0[variable as usize / 64 % WORDS] >> (variable % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub(super) fn is_subset(&self, other: &Self) -> bool {
        (*self - *other).is_empty()
    }

    #[inline(always)]
    pub(super) fn is_proper_subset(&self, other: &Self) -> bool {
        self.is_subset(other) & !other.is_subset(self)
    }

    #[inline(always)]
    pub(super) fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub(super) fn has_at_most_one(&self) -> bool {
        let several_in_a_word = self.0.iter().fold(0, |any, &word| any | word & word.wrapping_sub(1));
        several_in_a_word == 0 && self.0.iter().filter(|&&word| word != 0).count() <= 1
    }

    /// Everything if `condition` holds, and else nothing.
    #[inline(always)]
    pub(super) fn full_if(condition: bool) -> Self {
        Bits([u64::from(condition).wrapping_neg(); WORDS])
    }

    /// Sorting these brings together the sets that have the same lowest members.
    pub(super) fn reversed(self) -> Self {
        Bits(self.0.map(u64::reverse_bits))
    }

    #[inline(always)]
    pub(super) fn iter(mut self) -> impl Iterator<Item = u32> {
        let mut index = 0;
        std::iter::from_fn(move || {
            while *self.0.get(index)? == 0 {
                index += 1;
            }
            let word = &mut self.0[index];
            let bit = word.trailing_zeros();
            *word &= *word - 1;
            Some(index as u32 * 64 + bit)
        })
    }

    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Bits(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

impl<const WORDS: usize> FromIterator<u32> for Bits<WORDS> {
    fn from_iter<I: IntoIterator<Item = u32>>(variables: I) -> Self {
        let mut bits = Self::EMPTY;
        variables.into_iter().for_each(|variable| bits.0[variable as usize / 64] |= 1 << (variable % 64));
        bits
    }
}

impl<const WORDS: usize> BitAnd for Bits<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl<const WORDS: usize> BitOr for Bits<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl<const WORDS: usize> Sub for Bits<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}
