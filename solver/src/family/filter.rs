//! Keeps the sets that hold one of some members.

use super::{SetFamilies, SetFamily, Shape};
use crate::budget::Meter;
use crate::error::Halt;

impl SetFamilies {
    /// The sets of `root` with a member that is `wanted`.
    pub(crate) fn meeting(
        &mut self,
        root: SetFamily,
        wanted: impl Fn(u32) -> bool,
        meter: &mut Meter,
    ) -> Result<SetFamily, Halt> {
        // Each part splits into the sets that have such a member, and those that do not.
        let mut split = vec![(SetFamily::NONE, SetFamily::NONE); root.index() + 1];
        for family in self.parts(root) {
            meter.tick(2)?;
            split[family.index()] = match self.shapes[family.index()] {
                Shape::Member(member) if wanted(member) => (family, SetFamily::NONE),
                Shape::None | Shape::EmptySet | Shape::Member(_) => (SetFamily::NONE, family),
                Shape::Tally { .. } => super::only_counted(),
                Shape::Branch { factor, with, without } => {
                    let [factors, withs, withouts] = [factor, with, without].map(|part| split[part.index()]);
                    if [factors.0, withs.0, withouts.0] == [SetFamily::NONE; 3] {
                        (SetFamily::NONE, family)
                    } else {
                        let later = self.branch(factors.1, withs.0, withouts.0);
                        (self.branch(factors.0, with, later), self.branch(factors.1, withs.1, withouts.1))
                    }
                }
                Shape::Choose { count, start, end } => {
                    let (hits, misses): (Vec<u32>, Vec<u32>) =
                        self.pooled(start, end).iter().partition(|&&member| wanted(member));
                    let count = count as usize;
                    let (hits, misses) = (self.pool_of(&hits), self.pool_of(&misses));
                    let mut meeting = SetFamily::NONE;
                    for taken in count.saturating_sub(misses.len()).max(1)..=count.min(hits.len()) {
                        meter.tick(2)?;
                        let (some, others) = (
                            self.choose_pooled(taken, hits.clone()),
                            self.choose_pooled(count - taken, misses.clone()),
                        );
                        meeting = self.branch(some, others, meeting);
                    }
                    (meeting, self.choose_pooled(count, misses))
                }
            };
        }
        Ok(split[root.index()].0)
    }
}
