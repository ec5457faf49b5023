//! Sets of actors as runs of numbers, so that a class costs the same at any size.

use std::ops::Range;
use std::sync::Arc;

use crate::model::ActorId;

/// A set of principals and roles. Its runs are ascending, not empty, and do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ActorSet(Arc<[Range<u32>]>);

impl ActorSet {
    pub fn from_ranges(ranges: impl IntoIterator<Item = Range<u32>>) -> Self {
        let mut runs: Vec<_> = ranges.into_iter().collect();
        runs.retain(|range| !range.is_empty());
        runs.sort_unstable_by_key(|range| range.start);
        runs.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        ActorSet(runs.into())
    }

    pub fn single(actor: ActorId) -> Self {
        ActorSet(Arc::from([Range { start: actor.0, end: actor.0 + 1 }]))
    }

    pub fn ranges(&self) -> &[Range<u32>] {
        &self.0
    }

    /// Whether the two are copies of one set. Unlike `==`, this takes no time.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(ExactSizeIterator::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = ActorId> + '_ {
        self.0.iter().cloned().flatten().map(ActorId)
    }

    pub fn contains(&self, actor: ActorId) -> bool {
        self.meets(&(actor.0..actor.0 + 1))
    }

    pub fn meets(&self, range: &Range<u32>) -> bool {
        self.runs_past(range.start).first().is_some_and(|run| run.start < range.end)
    }

    pub(crate) fn lies_in(&self, range: &Range<u32>) -> bool {
        self.0
            .first()
            .zip(self.0.last())
            .is_none_or(|(first, last)| range.start <= first.start && last.end <= range.end)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|run| many.meets(run))
    }

    /// The runs that end after `position`.
    fn runs_past(&self, position: u32) -> &[Range<u32>] {
        &self.0[self.0.partition_point(|run| run.end <= position)..]
    }

    /// The first number after `position` at which membership changes.
    pub fn next_edge(&self, position: u32) -> u32 {
        self.runs_past(position).first().map_or(u32::MAX, |run| if run.start > position { run.start } else { run.end })
    }

    /// Its runs, cut further. `next_edge` gives the first cut after a number.
    pub fn split(&self, next_edge: impl Fn(u32) -> u32 + Copy) -> impl Iterator<Item = Range<u32>> {
        self.0.iter().flat_map(move |run| {
            let from = move |start: u32| (start < run.end).then(|| start..next_edge(start).min(run.end));
            std::iter::successors(from(run.start), move |part| from(part.end))
        })
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self::from_ranges(self.0.iter().chain(other.0.iter()).cloned())
    }

    /// Its cost follows the operand with fewer runs, and the result.
    pub fn intersection(&self, other: &Self) -> Self {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        let overlaps = few.0.iter().flat_map(|range| {
            let runs = many.runs_past(range.start).iter().take_while(|run| run.start < range.end);
            runs.map(|run| run.start.max(range.start)..run.end.min(range.end))
        });
        ActorSet(overlaps.collect())
    }

    pub fn difference(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for range in self.0.iter() {
            let mut start = range.start;
            for run in other.runs_past(start).iter().take_while(|run| run.start < range.end) {
                if start < run.start {
                    kept.push(start..run.start);
                }
                start = run.end;
            }
            if start < range.end {
                kept.push(start..range.end);
            }
        }
        ActorSet(kept.into())
    }
}

impl FromIterator<ActorId> for ActorSet {
    fn from_iter<I: IntoIterator<Item = ActorId>>(actors: I) -> Self {
        Self::from_ranges(actors.into_iter().map(|actor| actor.0..actor.0 + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn set(bits: u16) -> ActorSet {
        (0..16).filter(|bit| bits >> bit & 1 == 1).map(ActorId).collect()
    }

    proptest! {
        #[test]
        fn operations_agree_with_bit_masks(a: u16, b: u16) {
            prop_assert_eq!(set(a).union(&set(b)), set(a | b));
            prop_assert_eq!(set(a).intersection(&set(b)), set(a & b));
            prop_assert_eq!(set(a).difference(&set(b)), set(a & !b));
            prop_assert_eq!(set(a).len(), a.count_ones() as usize);
        }
    }
}
