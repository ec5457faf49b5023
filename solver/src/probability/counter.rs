//! How many of some independent events occur, as far as a few thresholds can tell.
//!
//! Events of equal probability form a binomial, and those are convolved in a tree. The thresholds cut the counts into
//! *bands*: band 0 is below the first, and band `b` starts at the `b`th.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use super::number::{Probability, Sides};
use super::ranges::RangeSums;
use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;

/// The distribution of the count among some of the events. Its first and last cell also stand for every count beyond
/// them, which no threshold can tell from theirs.
struct Distribution {
    first: usize,
    cells: Vec<Probability>,
    source: Source,
}

enum Source {
    /// The positions of events that have this probability.
    Alike(Vec<usize>, Sides),
    Halves(Box<[Distribution; 2]>),
}

pub(super) struct Counter<'t> {
    thresholds: &'t [u32],
    events: usize,
    /// These two are never convolved, since only their bands matter.
    halves: [Distribution; 2],
}

impl<'t> Counter<'t> {
    /// The thresholds ascend, from 1 up to the number of events.
    pub(super) fn new(events: &[Sides], thresholds: &'t [u32], meter: &mut Meter) -> Result<Self, Halt> {
        let mut positions: Vec<usize> = (0..events.len()).collect();
        positions.order_by(|&a, &b| events[a].partial_cmp(&events[b]).unwrap_or(Ordering::Equal));
        let mut groups: Vec<&[usize]> = positions.chunk_by(|&a, &b| events[a] == events[b]).collect();
        groups.order_by_key(|group| Reverse(group.len()));
        let halves = Builder { events, thresholds, meter }.halves(&groups)?;
        Ok(Counter { thresholds, events: events.len(), halves })
    }

    /// The probability of each band.
    pub(super) fn bands(&self, meter: &mut Meter) -> Result<Vec<Probability>, Halt> {
        let mut bands = vec![Probability::ZERO; self.thresholds.len() + 1];
        self.each_band(0, meter, |cell, band, rest| bands[band] += self.halves[0].cells[cell] * rest)?;
        Ok(bands)
    }

    /// From the probability of something in each band, its probability if each event occurs and if it does not.
    pub(super) fn given_each(&self, by_band: &[Probability], meter: &mut Meter) -> Result<Vec<Sides>, Halt> {
        let mut given = vec![Sides::FALSE; self.events];
        for (side, half) in self.halves.iter().enumerate() {
            let mut by_cell = vec![Probability::ZERO; half.cells.len()];
            self.each_band(side, meter, |cell, band, rest| by_cell[cell] += by_band[band] * rest)?;
            half.given_each(&by_cell, &mut given, meter)?;
        }
        Ok(given)
    }

    /// Visits each cell of one half with each band, and the probability that the other half takes it there.
    fn each_band(
        &self,
        side: usize,
        meter: &mut Meter,
        mut visit: impl FnMut(usize, usize, Probability),
    ) -> Result<(), Halt> {
        let (own, other) = (&self.halves[side], &self.halves[1 - side]);
        let sums = RangeSums::new(&other.cells);
        for cell in 0..own.cells.len() {
            let least = own.first + cell + other.first;
            let (mut band, mut start) = (self.thresholds.partition_point(|&count| count as usize <= least), 0);
            while start < other.cells.len() {
                meter.tick(1)?;
                let end = self.thresholds.get(band).map_or(usize::MAX, |&count| count as usize - least);
                visit(cell, band, sums.of(start..end.min(other.cells.len())));
                (band, start) = (band + 1, end);
            }
        }
        Ok(())
    }
}

struct Builder<'a, 'b> {
    events: &'a [Sides],
    thresholds: &'a [u32],
    meter: &'a mut Meter<'b>,
}

impl Builder<'_, '_> {
    /// The groups descend in size.
    fn halves(&mut self, groups: &[&[usize]]) -> Result<[Distribution; 2], Halt> {
        let (mut halves, mut sizes) = ([Vec::new(), Vec::new()], [0, 0]);
        for &group in groups {
            let smaller = usize::from(sizes[1] < sizes[0]);
            halves[smaller].push(group);
            sizes[smaller] += group.len();
        }
        Ok([self.distribution(&halves[0], sizes[0])?, self.distribution(&halves[1], sizes[1])?])
    }

    /// The counts among so many events that the thresholds can tell apart.
    fn window(&self, size: usize) -> Range<usize> {
        let (lowest, highest) = (self.thresholds[0] as usize, self.thresholds[self.thresholds.len() - 1] as usize);
        (lowest - 1).saturating_sub(self.events.len() - size)..highest.min(size) + 1
    }

    fn distribution(&mut self, groups: &[&[usize]], size: usize) -> Result<Distribution, Halt> {
        let window = self.window(size);
        let mut cells = vec![Probability::ZERO; window.len()];
        let source = if groups.len() > 1 {
            let halves = self.halves(groups)?;
            let [left, right] = &halves;
            for (count, &probability) in left.counts() {
                self.meter.tick(1 + right.cells.len() / 8)?;
                right.counts().for_each(|(more, &also)| cells[cell_of(count + more, &window)] += probability * also);
            }
            Source::Halves(Box::new(halves))
        } else {
            let group = groups.concat();
            let sides = group.first().map_or(Sides::FALSE, |&event| self.events[event]);
            for (count, probability) in binomial(size, sides, self.meter)?.into_iter().enumerate() {
                cells[cell_of(count, &window)] += probability;
            }
            Source::Alike(group, sides)
        };
        Ok(Distribution { first: window.start, cells, source })
    }
}

#[inline]
fn cell_of(count: usize, window: &Range<usize>) -> usize {
    count.min(window.end - 1).saturating_sub(window.start)
}

impl Distribution {
    fn counts(&self) -> impl Iterator<Item = (usize, &Probability)> {
        (self.first..).zip(&self.cells)
    }

    fn given_each(&self, by_cell: &[Probability], given: &mut [Sides], meter: &mut Meter) -> Result<(), Halt> {
        let window = self.first..self.first + self.cells.len();
        let at = |count| by_cell[cell_of(count, &window)];
        match &self.source {
            Source::Alike(events, sides) => {
                let others = binomial(events.len().saturating_sub(1), *sides, meter)?;
                let with = |own: usize| (own..).zip(&others).map(|(count, &probability)| probability * at(count)).sum();
                let each = Sides { no: with(0), yes: with(1) };
                events.iter().for_each(|&event| given[event] = each);
            }
            Source::Halves(halves) => {
                for (own, other) in [(&halves[0], &halves[1]), (&halves[1], &halves[0])] {
                    let with = |(count, _)| {
                        meter.tick(1 + other.cells.len() / 8)?;
                        Ok(other.counts().map(|(more, &probability)| probability * at(count + more)).sum())
                    };
                    own.given_each(&own.counts().map(with).collect::<Result<Vec<_>, Halt>>()?, given, meter)?;
                }
            }
        }
        Ok(())
    }
}

/// The probability of each number of successes.
fn binomial(trials: usize, Sides { no, yes }: Sides, meter: &mut Meter) -> Result<Vec<Probability>, Halt> {
    meter.tick(2 + trials / 2)?;
    if no.is_zero() {
        return Ok((0..=trials)
            .map(|count| if count == trials { Probability::ONE } else { Probability::ZERO })
            .collect());
    }
    let (odds, mut terms) = (yes / no, vec![Probability::ONE; trials + 1]);
    for count in 1..=trials {
        terms[count] = terms[count - 1] * odds * Probability::new((trials + 1 - count) as f64 / count as f64);
    }
    // Dividing by the sum cancels the rounding that the terms have in common.
    let sum: Probability = terms.iter().copied().sum();
    terms.iter_mut().for_each(|term| *term = *term / sum);
    Ok(terms)
}
