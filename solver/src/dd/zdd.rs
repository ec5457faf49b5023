//! Operations on zero-suppressed diagrams that hold antichains. One stands for the monotone function
//! whose minimal solutions it holds.

use super::manager::{Branch, Key, Manager, ONE, Op, Ref, ZERO};
use crate::budget::Meter;
use crate::error::Halt;

/// Levels are skipped in nested blocks, each `1 << BLOCK_BITS` times as large, from this distance on. Tests skip
/// early, since their diagrams are small.
const FAR: u32 = if cfg!(test) { 1 } else { 256 };
const BLOCK_BITS: u32 = if cfg!(test) { 1 } else { 4 };

/// What each level costs, and the cheapest and dearest set of each node so far.
pub(crate) struct Costs {
    pub(super) by_level: Vec<u32>,
    bounds: Vec<(u32, u32)>,
}

impl Costs {
    pub(crate) fn new(by_level: Vec<u32>) -> Self {
        Costs { by_level, bounds: vec![(u32::MAX / 2, 0), (0, 0)] }
    }

    /// After the nodes were renumbered.
    pub(crate) fn forget(&mut self) {
        self.bounds.truncate(2);
    }

    #[inline]
    fn bounds(&mut self, manager: &Manager, node: Ref) -> (u32, u32) {
        while self.bounds.len() <= node.0 as usize {
            let Branch { level, low, high } = manager.at(Ref(self.bounds.len() as u32));
            let (low, high, cost) =
                (self.bounds[low.0 as usize], self.bounds[high.0 as usize], self.by_level[level as usize]);
            self.bounds.push((low.0.min(high.0 + cost), low.1.max(high.1 + cost)));
        }
        self.bounds[node.0 as usize]
    }
}

impl Manager {
    /// The top level of the two, and each one's sets without and with it.
    #[inline(always)]
    fn split(&self, f: Ref, g: Ref) -> (u32, (Ref, Ref), (Ref, Ref)) {
        let (left, right) = (self.at(f), self.at(g));
        let level = left.level.min(right.level);
        let sides =
            |own: Ref, branch: Branch| if branch.level == level { (branch.low, branch.high) } else { (own, ZERO) };
        (level, sides(f, left), sides(g, right))
    }

    /// `f` with other sides, which is often `f`.
    #[inline(always)]
    fn with_sides(&mut self, f: Ref, old: Branch, low: Ref, high: Ref, meter: &Meter) -> Result<Ref, Halt> {
        if (low, high) == (old.low, old.high) { Ok(f) } else { self.zdd(old.level, low, high, meter) }
    }

    /// The sets of `g` that hold nothing above `level`.
    #[inline(always)]
    fn without_above(&mut self, mut g: Ref, level: u32) -> (Ref, Branch) {
        let mut branch = self.at(g);
        while branch.level < level {
            g = if level - branch.level > FAR { self.skip(g, level) } else { branch.low };
            branch = self.at(g);
        }
        (g, branch)
    }

    /// Passes the largest block of levels that holds `g` and not `level`. A union of many small families is a long
    /// chain of low sides, which would otherwise be walked for each of their sets.
    #[inline(never)]
    fn skip(&mut self, g: Ref, level: u32) -> Ref {
        self.past_block(g, (self.at(g).level ^ level).ilog2() / BLOCK_BITS * BLOCK_BITS)
    }

    /// The first node on the low sides of `g` that lies past its block of `1 << bits` levels.
    fn past_block(&mut self, g: Ref, bits: u32) -> Ref {
        let Branch { level, low, .. } = self.at(g);
        if (self.at(low).level ^ level) >> bits != 0 {
            return low;
        }
        let key = Key::new(Op::PastBlock, g, ZERO).capped(bits);
        self.cached(key).unwrap_or_else(|| {
            let mut next = low;
            while (self.at(next).level ^ level) >> bits == 0 {
                next = self.past_block(next, bits - BLOCK_BITS);
            }
            self.remember(key, next)
        })
    }

    /// The sets of `f` that are not in `g`.
    pub(crate) fn difference(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        if f <= ONE {
            return Ok(if f == g { ZERO } else { f });
        }
        let left = self.at(f);
        let (g, right) = self.without_above(g, left.level);
        if g <= ONE || f == g {
            return Ok(if f == g { ZERO } else { f });
        }
        let key = Key::new(Op::Difference, f, g);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let (low, high) = if left.level < right.level {
            (self.difference(left.low, g, meter)?, left.high)
        } else {
            self.expect(Key::new(Op::Difference, left.high, right.high));
            (self.difference(left.low, right.low, meter)?, self.difference(left.high, right.high, meter)?)
        };
        let result = self.with_sides(f, left, low, high, meter)?;
        Ok(self.remember(key, result))
    }

    /// The sets of `f` that hold no set of `g`.
    pub(crate) fn non_supersets(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        if f <= ONE {
            return Ok(if g == ONE { ZERO } else { f });
        }
        let left = self.at(f);
        let (g, right) = self.without_above(g, left.level);
        if g <= ONE || f == g {
            return Ok(if g == ZERO { f } else { ZERO });
        }
        let key = Key::new(Op::NonSupersets, f, g);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let (g0, g1) = if right.level == left.level { (right.low, right.high) } else { (g, ZERO) };
        let low = self.non_supersets(left.low, g0, meter)?;
        let high = self.non_supersets(left.high, g1, meter)?;
        let high = self.non_supersets(high, g0, meter)?;
        let result = self.with_sides(f, left, low, high, meter)?;
        Ok(self.remember(key, result))
    }

    /// The minimal sets of the two together: their `or`.
    pub(crate) fn union(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        let (f, g) = (f.min(g), f.max(g));
        if f <= ONE || f == g {
            return Ok(if f == ZERO { g } else { f });
        }
        let key = Key::new(Op::Union, f, g);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let (level, (f0, f1), (g0, g1)) = self.split(f, g);
        let low = self.union(f0, g0, meter)?;
        // No set of `f1` holds one of `f0`, so each side need only be checked against the other.
        let (f1, g1) = (self.non_supersets(f1, g0, meter)?, self.non_supersets(g1, f0, meter)?);
        let high = self.union(f1, g1, meter)?;
        let result = self.zdd(level, low, high, meter)?;
        Ok(self.remember(key, result))
    }

    /// The minimal unions of a set of each: their `and`.
    pub(crate) fn join(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        let (f, g) = (f.min(g), f.max(g));
        if f <= ONE || f == g {
            return Ok(if f == ZERO { f } else { g });
        }
        let key = Key::new(Op::Join, f, g);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let (level, (f0, f1), (g0, g1)) = self.split(f, g);
        let low = self.join(f0, g0, meter)?;
        let high = if f1 == ZERO || g1 == ZERO {
            let high = if f1 == ZERO { self.join(f0, g1, meter)? } else { self.join(f1, g0, meter)? };
            self.non_supersets(high, low, meter)?
        } else {
            let (f_with, g_with) = (self.union(f0, f1, meter)?, self.union(g0, g1, meter)?);
            let high = self.join(f_with, g_with, meter)?;
            self.difference(high, low, meter)?
        };
        let result = self.zdd(level, low, high, meter)?;
        Ok(self.remember(key, result))
    }

    /// The sets of `f` that cost at most `cap`.
    pub(crate) fn within(&mut self, f: Ref, cap: u32, costs: &mut Costs, meter: &mut Meter) -> Result<Ref, Halt> {
        let (cheapest, dearest) = costs.bounds(self, f);
        if cheapest > cap || dearest <= cap {
            return Ok(if cheapest > cap { ZERO } else { f });
        }
        let key = Key::new(Op::Within, f, ZERO).capped(cap);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let Branch { level, low, high } = self.at(f);
        let low = self.within(low, cap, costs, meter)?;
        let high = cap
            .checked_sub(costs.by_level[level as usize])
            .map_or(Ok(ZERO), |left| self.within(high, left, costs, meter))?;
        let result = self.zdd(level, low, high, meter)?;
        Ok(self.remember(key, result))
    }

    /// The sets of the [`join`](Self::join) that cost at most `cap`.
    pub(crate) fn join_within(
        &mut self,
        f: Ref,
        g: Ref,
        cap: u32,
        costs: &mut Costs,
        meter: &mut Meter,
    ) -> Result<Ref, Halt> {
        let (f, g) = (self.within(f, cap, costs, meter)?, self.within(g, cap, costs, meter)?);
        let (f, g) = (f.min(g), f.max(g));
        if f <= ONE || f == g || costs.bounds(self, f).1 + costs.bounds(self, g).1 <= cap {
            return self.join(f, g, meter);
        }
        let key = Key::new(Op::Join, f, g).capped(cap + 1);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let (level, (f0, f1), (g0, g1)) = self.split(f, g);
        let low = self.join_within(f0, g0, cap, costs, meter)?;
        let mut high = ZERO;
        if let Some(left) = cap.checked_sub(costs.by_level[level as usize]) {
            for (a, b) in [(f1, g1), (f1, g0), (f0, g1)] {
                if a != ZERO && b != ZERO {
                    let joined = self.join_within(a, b, left, costs, meter)?;
                    high = self.union(high, joined, meter)?;
                }
            }
            let smaller = self.within(low, left, costs, meter)?;
            high = self.non_supersets(high, smaller, meter)?;
        }
        let result = self.zdd(level, low, high, meter)?;
        Ok(self.remember(key, result))
    }
}
