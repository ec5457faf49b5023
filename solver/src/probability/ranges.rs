//! Segment trees. Prefix sums would do the same with a subtraction, which loses a small range beside a large one.

use std::ops::Range;

use super::number::Probability;

/// Visits the vertices that together cover a range of a tree's leaves.
#[inline]
fn cover(leaves: usize, range: Range<usize>, mut visit: impl FnMut(usize)) {
    let (mut start, mut end) = (range.start + leaves, range.end + leaves);
    while start < end {
        if start % 2 == 1 {
            visit(start);
        }
        if end % 2 == 1 {
            visit(end - 1);
        }
        (start, end) = (start.div_ceil(2), end / 2);
    }
}

/// The sum of any range of some values.
pub(super) struct RangeSums(Vec<Probability>);

impl RangeSums {
    pub(super) fn new(values: &[Probability]) -> Self {
        let mut tree = values.repeat(2);
        for vertex in (1..values.len()).rev() {
            tree[vertex] = tree[2 * vertex] + tree[2 * vertex + 1];
        }
        RangeSums(tree)
    }

    #[inline]
    pub(super) fn of(&self, range: Range<usize>) -> Probability {
        let leaves = self.0.len() / 2;
        if range.len() == 1 {
            return self.0[leaves + range.start];
        }
        let mut sum = Probability::ZERO;
        cover(leaves, range, |vertex| sum += self.0[vertex]);
        sum
    }
}

/// Values to which a term is added a whole range at a time.
pub(super) struct RangeAdditions(Vec<Probability>);

impl RangeAdditions {
    pub(super) fn new(values: usize) -> Self {
        RangeAdditions(vec![Probability::ZERO; 2 * values])
    }

    #[inline]
    pub(super) fn add(&mut self, range: Range<usize>, term: Probability) {
        cover(self.0.len() / 2, range, |vertex| self.0[vertex] += term);
    }

    pub(super) fn finish(self) -> Vec<Probability> {
        let mut tree = self.0;
        for vertex in 2..tree.len() {
            tree[vertex] = tree[vertex] + tree[vertex / 2];
        }
        tree.split_off(tree.len() / 2)
    }
}
