//! Lists a family's sets one at a time, with no allocation for each.

use std::ops::Range;

use super::count::saturating_binomial;
use super::{SetBuffer, SetFamilies, SetFamily, Shape};

/// What lets a cursor pass over many sets at once.
pub(crate) struct Subtotals {
    totals: Vec<u64>,
    pub(crate) largest_set: u32,
}

impl SetFamilies {
    /// The members that a choice is among. Empty for any other family.
    #[inline]
    fn pool_range(&self, family: SetFamily) -> Range<u32> {
        if let Shape::Choose { start, end, .. } = self.shapes[family.index()] { start..end } else { 0..0 }
    }

    pub(crate) fn subtotals(&self, root: SetFamily) -> Subtotals {
        Subtotals { totals: self.totals(root), largest_set: self.largest_sizes(root)[root.index()] }
    }

    /// The size and the number of the sets of each, if each has sets of one size, and fewer than 2^64.
    pub(crate) fn uniform(&self, families: &[SetFamily]) -> Option<Vec<(u32, u64)>> {
        let newest = *families.iter().max()?;
        let (totals, largest) = (self.totals(newest), self.largest_sizes(newest));
        let of = |family: &SetFamily| (largest[family.index()], totals[family.index()]);
        families
            .iter()
            .map(|family| Some(of(family)).filter(|it| it.0 == self.min_size(*family) && it.1 < u64::MAX))
            .collect()
    }

    /// The number of sets in the product, or `u64::MAX` if it is that or more.
    pub(crate) fn product_total(&self, factors: &[SetFamily]) -> u64 {
        let totals = self.totals(factors.iter().copied().max().unwrap_or(SetFamily::NONE));
        factors.iter().fold(1, |all: u64, factor| all.saturating_mul(totals[factor.index()]))
    }

    fn largest_sizes(&self, root: SetFamily) -> Vec<u32> {
        let mut largest = vec![0; root.index() + 1];
        for index in 0..largest.len() {
            largest[index] = match self.shapes[index] {
                Shape::None => 0,
                Shape::Branch { factor, with, without } => {
                    (largest[factor.index()] + largest[with.index()]).max(largest[without.index()])
                }
                Shape::Tally { start, end } => self.firsts[index].0 + end - start - 1,
                Shape::EmptySet | Shape::Member(_) | Shape::Choose { .. } => self.firsts[index].0,
            };
        }
        largest
    }
}

impl Subtotals {
    pub(crate) fn total(&self) -> u64 {
        *self.totals.last().expect("the totals end with the root's")
    }
}

/// A family still to be joined to the current set, and those after it.
#[derive(Clone, Copy)]
struct Rest {
    family: SetFamily,
    next: u32,
    /// The fewest members that this family and those after it add.
    min_size: u32,
}

/// A place from which the search goes on, with a way to get back there.
#[derive(Clone, Copy)]
struct Point {
    family: SetFamily,
    /// Within a choice of members: how many were taken, and how many were looked at.
    taken: u32,
    passed: u32,
    /// A choice of one member that is put off to the end, where it is cheapest: the widest one so far.
    last: SetFamily,
    rest: u32,
    rests: u32,
    size: u32,
}

pub(crate) struct Cursor {
    cap: u32,
    points: Vec<Point>,
    /// Linked lists that share their tails. The first entry ends them all.
    rests: Vec<Rest>,
    trail: Vec<u32>,
    /// The members of the trail as bits, and a bit for each word that is not zero.
    words: Vec<u64>,
    summary: Vec<u64>,
    set: SetBuffer,
    /// The members of the pool that are yet to complete `set`, each in its turn.
    alternatives: Range<u32>,
}

impl Cursor {
    /// A cursor that passes over the sets of more than `cap` members.
    pub(crate) fn new(families: &SetFamilies, cap: u32) -> Self {
        let words = (families.members as usize).div_ceil(64);
        Cursor {
            cap,
            points: Vec::new(),
            rests: vec![Rest { family: SetFamily::EMPTY_SET, next: 0, min_size: 0 }],
            trail: Vec::new(),
            words: vec![0; words],
            summary: vec![0; words.div_ceil(64)],
            set: SetBuffer::new(families.members as usize),
            alternatives: 0..0,
        }
    }

    /// Starts over, on the product of `factors`.
    pub(crate) fn start(&mut self, families: &SetFamilies, factors: impl IntoIterator<Item = SetFamily>) {
        self.points.clear();
        self.alternatives = 0..0;
        self.rests.truncate(1);
        let rest = factors.into_iter().fold(0, |rest, factor| self.postpone(families, factor, rest));
        let min_size = self.rests[rest as usize].min_size;
        if min_size <= self.cap && min_size != super::NO_SET {
            let rests = self.rests.len() as u32;
            self.points.push(Point {
                family: SetFamily::EMPTY_SET,
                taken: 0,
                passed: 0,
                last: SetFamily::NONE,
                rest,
                rests,
                size: 0,
            });
        }
    }

    /// The next set, ascending.
    #[inline(always)]
    pub(crate) fn next(&mut self, families: &SetFamilies) -> Option<&[u32]> {
        if self.alternatives.is_empty() {
            self.advance(families)?;
        }
        Some(match self.alternatives.next() {
            Some(position) => self.set.with(families.pool[position as usize]),
            None => self.set.fixed(),
        })
    }

    fn advance(&mut self, families: &SetFamilies) -> Option<()> {
        let point = self.resume()?;
        let last = if self.cap == u32::MAX {
            self.descend::<false>(families, point, |_, _| false)
        } else {
            self.descend::<true>(families, point, |_, _| false)
        };
        self.settle(last?);
        Some(())
    }

    #[inline]
    fn settle(&mut self, last: Range<u32>) {
        self.alternatives = last;
        self.set.reset(|sorted| {
            let mut size = 0;
            for (high, &summary) in self.summary.iter().enumerate() {
                let mut summary = summary;
                while summary != 0 {
                    let index = high * 64 + summary.trailing_zeros() as usize;
                    summary &= summary - 1;
                    let mut word = self.words[index];
                    while word != 0 {
                        sorted[size] = index as u32 * 64 + word.trailing_zeros();
                        word &= word - 1;
                        size += 1;
                    }
                }
            }
            size
        });
    }

    /// Passes over `sets` sets. The cursor must have no cap.
    pub(crate) fn skip(&mut self, families: &SetFamilies, subtotals: &Subtotals, mut sets: u64) {
        assert!(sets == 0 || self.cap == u32::MAX, "a capped cursor cannot skip");
        loop {
            let ready = sets.min(self.alternatives.len() as u64);
            self.alternatives.start += ready as u32;
            sets -= ready;
            let Some(point) = (sets > 0).then(|| self.resume()).flatten() else { return };
            let last = self.descend::<false>(families, point, |cursor, point| {
                let below = cursor.sets_from(families, subtotals, point);
                let skipped = below <= sets;
                sets -= if skipped { below } else { 0 };
                skipped
            });
            match last {
                Some(last) if last.is_empty() => sets -= 1,
                Some(last) => self.settle(last),
                None => {}
            }
        }
    }

    fn sets_from(&self, families: &SetFamilies, subtotals: &Subtotals, point: &Point) -> u64 {
        let own = match families.shapes[point.family.index()] {
            Shape::Choose { count, start, end } => saturating_binomial(end - start - point.passed, count - point.taken),
            Shape::Branch { .. } => subtotals.totals[point.family.index()],
            _ => 1,
        };
        let mut sets = own.saturating_mul(families.pool_range(point.last).len().max(1) as u64);
        let mut rest = point.rest;
        while rest != 0 {
            let Rest { family, next, .. } = self.rests[rest as usize];
            (sets, rest) = (sets.saturating_mul(subtotals.totals[family.index()]), next);
        }
        sets
    }

    #[inline]
    fn resume(&mut self) -> Option<Point> {
        let point = self.points.pop()?;
        for member in self.trail.drain(point.size as usize..) {
            let index = member as usize / 64;
            self.words[index] &= !(1 << (member % 64));
            self.summary[index / 64] &= !(u64::from(self.words[index] == 0) << (index % 64));
        }
        self.rests.truncate(point.rests as usize);
        Some(point)
    }

    #[inline]
    fn take(&mut self, member: u32) {
        let index = member as usize / 64;
        self.words[index] |= 1 << (member % 64);
        self.summary[index / 64] |= 1 << (index % 64);
        self.trail.push(member);
    }

    #[inline]
    fn postpone(&mut self, families: &SetFamilies, family: SetFamily, next: u32) -> u32 {
        if family == SetFamily::EMPTY_SET {
            return next;
        }
        let min_size = families.min_size(family).saturating_add(self.rests[next as usize].min_size);
        self.rests.push(Rest { family, next, min_size });
        self.rests.len() as u32 - 1
    }

    #[inline]
    fn remember(&mut self, point: Point) {
        self.points.push(Point { rests: self.rests.len() as u32, size: self.trail.len() as u32, ..point });
    }

    /// Completes a set but for the choice that it returns, or leaves off where `abandon` says so. Every
    /// point that is remembered leads to a set within the cap, so there are no dead ends.
    #[inline]
    fn descend<const CAPPED: bool>(
        &mut self,
        families: &SetFamilies,
        mut at: Point,
        mut abandon: impl FnMut(&Self, &Point) -> bool,
    ) -> Option<Range<u32>> {
        while !abandon(self, &at) {
            match families.shapes[at.family.index()] {
                Shape::Branch { factor, with, without } => {
                    let room = || {
                        self.cap
                            - self.trail.len() as u32
                            - u32::from(at.last != SetFamily::NONE)
                            - self.rests[at.rest as usize].min_size
                    };
                    if CAPPED && families.min_size(factor) + families.min_size(with) > room() {
                        at.family = without;
                        continue;
                    }
                    if without != SetFamily::NONE && !(CAPPED && families.min_size(without) > room()) {
                        self.remember(Point { family: without, ..at });
                    }
                    if let Some(member) = families.as_member(factor) {
                        self.take(member);
                        at.family = with;
                    } else {
                        (at.family, at.rest) = (factor, self.postpone(families, with, at.rest));
                    }
                    continue;
                }
                Shape::Choose { count: 1, start, end }
                    if at.passed == 0 && (end - start) as usize > families.pool_range(at.last).len() =>
                {
                    std::mem::swap(&mut at.family, &mut at.last);
                    continue;
                }
                Shape::Choose { count, start, end } => {
                    if at.taken + 1 == count && at.rest == 0 && at.last == SetFamily::NONE {
                        return Some(start + at.passed..end);
                    }
                    if end - start - at.passed > count - at.taken {
                        self.remember(Point { passed: at.passed + 1, ..at });
                    }
                    self.take(families.pool[(start + at.passed) as usize]);
                    (at.taken, at.passed) = (at.taken + 1, at.passed + 1);
                    if at.taken < count {
                        continue;
                    }
                    (at.taken, at.passed) = (0, 0);
                }
                Shape::Member(member) => self.take(member),
                // The first choice that is put off leaves `NONE` in its place.
                Shape::EmptySet | Shape::None => {}
                Shape::Tally { .. } => super::only_counted(),
            }
            if at.rest == 0 {
                return Some(families.pool_range(at.last));
            }
            let rest = self.rests[at.rest as usize];
            (at.family, at.rest) = (rest.family, rest.next);
        }
        None
    }
}
