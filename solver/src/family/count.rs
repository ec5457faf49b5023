//! Exact counts by size, in the narrowest numbers that hold them.

use std::collections::VecDeque;
use std::ops::Mul;

use num_bigint::BigUint;
use num_traits::Zero;

use super::rows::{Number, Rows};
use super::{SetFamilies, SetFamily, Shape};
use crate::budget::Meter;
use crate::error::Halt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    pub total: BigUint,
    /// Ascending, and only the sizes that occur.
    pub by_size: Vec<(usize, BigUint)>,
}

impl Counts {
    pub(crate) fn new(by_size: impl IntoIterator<Item = (usize, impl Into<BigUint>)>) -> Self {
        let by_size: Vec<(usize, BigUint)> = by_size
            .into_iter()
            .map(|(size, count)| (size, count.into()))
            .filter(|(_, count)| !count.is_zero())
            .collect();
        Counts { total: by_size.iter().map(|(_, count)| count).sum(), by_size }
    }
}

pub(super) fn binomial(from: u32, count: u32, meter: &mut Meter) -> Result<BigUint, Halt> {
    let mut ways = BigUint::from(u32::from(count <= from));
    let (mut taken, count) = (0, count.min(from.saturating_sub(count)));
    while taken < count {
        meter.tick(1 + ways.bits() as usize / 256)?;
        // As many factors at once as fit in a word. The divisor is the smaller product.
        let (mut factor, mut divisor) = (1u64, 1u64);
        while let Some(more) = factor.checked_mul((from - taken).into()).filter(|_| taken < count) {
            taken += 1;
            (factor, divisor) = (more, divisor * u64::from(taken));
        }
        ways = ways * factor / divisor;
    }
    Ok(ways)
}

/// A binomial coefficient, or `u64::MAX` if it is that or more.
pub(super) fn saturating_binomial(from: u32, count: u32) -> u64 {
    let mut ways = 1;
    for taken in 0..count.min(from - count) {
        ways = ways * u128::from(from - taken) / u128::from(taken + 1);
        if ways >= u128::from(u64::MAX) {
            return u64::MAX;
        }
    }
    ways as u64
}

impl SetFamilies {
    /// For each family up to `root`, the number of its sets, or `u64::MAX` if it is that or more.
    pub(super) fn totals(&self, root: SetFamily) -> Vec<u64> {
        let mut totals: Vec<u64> = Vec::with_capacity(root.index() + 1);
        for shape in &self.shapes[..=root.index()] {
            totals.push(match *shape {
                Shape::None => 0,
                Shape::EmptySet | Shape::Member(_) => 1,
                Shape::Choose { count, start, end } => saturating_binomial(end - start, count),
                Shape::Tally { start, end } => {
                    u64::try_from(self.tallies[start as usize..end as usize].iter().sum::<u128>()).unwrap_or(u64::MAX)
                }
                Shape::Branch { factor, with, without } => {
                    totals[factor.index()].saturating_mul(totals[with.index()]).saturating_add(totals[without.index()])
                }
            });
        }
        totals
    }

    /// Counts the sets of at most `cap` members.
    pub(crate) fn count(&self, root: SetFamily, cap: u32, meter: &mut Meter) -> Result<Counts, Halt> {
        // No part has more sets than the whole.
        if self.totals(root)[root.index()] < u64::MAX {
            self.count_in::<u64>(root, cap, meter)
        } else {
            self.count_in::<BigUint>(root, cap, meter)
        }
    }

    fn count_in<N: Number>(&self, root: SetFamily, cap: u32, meter: &mut Meter) -> Result<Counts, Halt>
    where
        for<'a> &'a N: Mul<&'a N, Output = N>,
    {
        let number =
            |count: BigUint| N::try_from(count).unwrap_or_else(|_| unreachable!("a part has more sets than the whole"));
        let parts = self.parts(root);
        let mut rows = Rows::<N>::new(self.readers(&parts));
        for family in parts {
            let smallest = self.min_size(family);
            let room = cap.checked_sub(smallest).map_or(0, |more| (more as usize).saturating_add(1));
            let mut row = match self.shapes[family.index()] {
                Shape::None => VecDeque::new(),
                Shape::EmptySet | Shape::Member(_) => VecDeque::from([N::one()]),
                Shape::Choose { count, start, end } => VecDeque::from([number(binomial(end - start, count, meter)?)]),
                Shape::Tally { start, end } => {
                    self.tallies[start as usize..end as usize].iter().map(|&count| number(count.into())).collect()
                }
                Shape::Branch { factor, with, without } => {
                    let joined = (self.min_size(factor) + self.min_size(with) - smallest) as usize;
                    let product = rows.product(factor, with, room.saturating_sub(joined), meter)?;
                    rows.sum((product, joined), (without, (self.min_size(without) - smallest) as usize), room, meter)?
                }
            };
            row.truncate(room);
            rows.keep(family, row, meter)?;
        }
        let row = rows.into_row(root).into_iter().enumerate();
        Ok(Counts::new(row.map(|(offset, count)| (self.min_size(root) as usize + offset, count))))
    }
}
