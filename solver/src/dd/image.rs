//! Pre-images under a transition relation. An even level is a variable, and the next level its value after the step.

use hashbrown::HashSet;

use super::manager::{Branch, Key, Manager, ONE, Op, Ref, ZERO};
use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;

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

    /// A step of one or of the other, which leaves alone what only the other writes.
    pub(crate) fn either(&mut self, relations: [&Relation; 2], meter: &mut Meter) -> Result<Relation, Halt> {
        let mut written = [&relations[0].written[..], &relations[1].written].concat();
        written.order();
        written.dedup();
        let mut pairs = ZERO;
        for relation in relations {
            let mut same = ONE;
            meter.tick(written.len())?;
            for &level in written.iter().rev().filter(|level| relation.written.binary_search(level).is_err()) {
                let sides = [self.bdd(level + 1, same, ZERO, meter)?, self.bdd(level + 1, ZERO, same, meter)?];
                same = self.bdd(level, sides[0], sides[1], meter)?;
            }
            let whole = self.apply::<true>(relation.pairs, same, meter)?;
            pairs = self.apply::<false>(pairs, whole, meter)?;
        }
        Ok(Relation { pairs, written })
    }

    /// Joins neighbours for as long as that keeps them small. A pre-image walks the whole target for each relation.
    pub(crate) fn cluster(&mut self, relations: Vec<Relation>, meter: &mut Meter) -> Result<Vec<Relation>, Halt> {
        const MOST_NODES: usize = 4096;
        if relations.len() < 2 {
            return Ok(relations);
        }
        let mut first = relations;
        let second = first.split_off(first.len() / 2);
        let (mut first, mut second) = (self.cluster(first, meter)?, self.cluster(second, meter)?);
        if let ([one], [other]) = (&first[..], &second[..])
            && [one, other].iter().all(|relation| self.is_within(relation.pairs, MOST_NODES))
            && let joined = self.either([one, other], meter)?
            && self.is_within(joined.pairs, MOST_NODES)
        {
            return Ok(vec![joined]);
        }
        first.append(&mut second);
        Ok(first)
    }

    fn is_within(&self, root: Ref, most_nodes: usize) -> bool {
        let (mut seen, mut open) = (HashSet::new(), vec![root]);
        while let Some(node) = open.pop().filter(|_| seen.len() <= most_nodes) {
            open.extend(seen.insert(node).then(|| [self.at(node).low, self.at(node).high]).into_iter().flatten());
        }
        seen.len() <= most_nodes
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
