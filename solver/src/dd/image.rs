//! Pre-images under a transition relation. An even level is a variable, and the next level its value after the step.

use super::manager::{Branch, Key, Manager, ONE, Op, Ref, ZERO};
use crate::budget::Meter;
use crate::error::Halt;

pub(crate) struct Relation {
    pub(crate) pairs: Ref,
    /// The even levels that have a value after the step, ascending. The others keep theirs.
    pub(crate) written: Vec<u32>,
}

impl Manager {
    /// Where some step of the relation leads into `target`. Each relation needs a `number` of its own.
    pub(crate) fn before(
        &mut self,
        target: Ref,
        relation: &Relation,
        number: u32,
        meter: &mut Meter,
    ) -> Result<Ref, Halt> {
        self.relational_product(target, relation.pairs, &relation.written, number, meter)
    }

    fn relational_product(
        &mut self,
        target: Ref,
        pairs: Ref,
        written: &[u32],
        number: u32,
        meter: &mut Meter,
    ) -> Result<Ref, Halt> {
        if target == ZERO || pairs == ZERO {
            return Ok(ZERO);
        }
        let (left, right) = (self.at(target), self.at(pairs));
        let first = left.level.min(right.level) & !1;
        let written = match written {
            [next, ..] if *next >= first => written,
            _ => &written[written.partition_point(|&level| level < first)..],
        };
        let Some(&next) = written.first() else { return self.apply::<true>(target, pairs, meter) };
        let key = Key::new(Op::Before, target, pairs).capped(number);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let left = Branch { level: left.level + u32::from(left.level == next), ..left };
        let level = left.level.min(right.level);
        let sides =
            |own: Ref, branch: Branch| if branch.level == level { (branch.low, branch.high) } else { (own, own) };
        let ((target0, target1), (pairs0, pairs1)) = (sides(target, left), sides(pairs, right));
        let low = self.relational_product(target0, pairs0, written, number, meter)?;
        let result = match level % 2 {
            1 if low == ONE => ONE,
            parity => {
                let high = self.relational_product(target1, pairs1, written, number, meter)?;
                if parity == 1 { self.apply::<false>(low, high, meter)? } else { self.bdd(level, low, high, meter)? }
            }
        };
        Ok(self.remember(key, result))
    }
}
