//! Boolean functions as binary decision diagrams, and their minimal solutions.

use super::manager::{Branch, Key, Manager, ONE, Op, Ref, ZERO};
use crate::budget::Meter;
use crate::error::Halt;

/// What [`Manager::quantify`] does with a level's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantification {
    Kept,
    Removed,
    /// It is kept, but where it is false it also stands for a variable that is removed.
    RemovedWhereFalse,
    /// The same where it is true.
    RemovedWhereTrue,
}

impl Manager {
    /// The conjunction if `AND`, and else the disjunction.
    #[inline(always)]
    pub(crate) fn apply<const AND: bool>(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        let (f, g) = (f.min(g), f.max(g));
        if f <= ONE {
            return Ok(if (f == ONE) == AND { g } else { f });
        }
        if f == g { Ok(f) } else { self.apply_below::<AND>(f, g, meter) }
    }

    fn apply_below<const AND: bool>(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        let op = if AND { Op::And } else { Op::Or };
        let key = Key::new(op, f, g);
        let (left, right) = (self.at(f), self.at(g));
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let level = left.level.min(right.level);
        let sides =
            |own: Ref, branch: Branch| if branch.level == level { (branch.low, branch.high) } else { (own, own) };
        let ((f0, f1), (g0, g1)) = (sides(f, left), sides(g, right));
        self.expect(Key::new(op, f1.min(g1), f1.max(g1)));
        let (low, high) = (self.apply::<AND>(f0, g0, meter)?, self.apply::<AND>(f1, g1, meter)?);
        let result = match (Branch { level, low, high }) {
            same if same == left => f,
            same if same == right => g,
            _ => self.bdd(level, low, high, meter)?,
        };
        Ok(self.remember(key, result))
    }

    /// Removes some variables: `f` is to hold for every value of them if `ALL`, and else for some.
    pub(crate) fn quantify<const ALL: bool>(
        &mut self,
        f: Ref,
        levels: &[Quantification],
        meter: &mut Meter,
    ) -> Result<Ref, Halt> {
        if f <= ONE {
            return Ok(f);
        }
        let key = Key::new(Op::Quantify, f, ZERO);
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        meter.tick(self.step_cost)?;
        let Branch { level, low, high } = self.at(f);
        let (low, high) = (self.quantify::<ALL>(low, levels, meter)?, self.quantify::<ALL>(high, levels, meter)?);
        let result = match levels[level as usize] {
            Quantification::Removed => self.apply::<ALL>(low, high, meter)?,
            Quantification::RemovedWhereFalse if ALL => {
                let low = self.apply::<true>(low, high, meter)?;
                self.bdd(level, low, high, meter)?
            }
            Quantification::RemovedWhereTrue => {
                let high = self.apply::<ALL>(low, high, meter)?;
                self.bdd(level, low, high, meter)?
            }
            Quantification::RemovedWhereFalse | Quantification::Kept => self.bdd(level, low, high, meter)?,
        };
        Ok(self.remember(key, result))
    }

    /// The minimal solutions of a function, as a ZDD. `known` has a slot for each node up to `f`.
    ///
    /// If it is `monotone`, a minimal solution of the high side is needless only if it solves the low side
    /// too, and is then one of that side's minimal solutions. So a plain difference does what Rauzy's
    /// superset filter does.
    pub(crate) fn minimal_solutions(
        &mut self,
        f: Ref,
        monotone: bool,
        known: &mut [Ref],
        meter: &mut Meter,
    ) -> Result<Ref, Halt> {
        if f <= ONE {
            return Ok(f);
        }
        if known[f.0 as usize] == ZERO {
            meter.tick(self.step_cost)?;
            let Branch { level, low, high } = self.at(f);
            let low = self.minimal_solutions(low, monotone, known, meter)?;
            let high = self.minimal_solutions(high, monotone, known, meter)?;
            let high =
                if monotone { self.difference(high, low, meter)? } else { self.non_supersets(high, low, meter)? };
            known[f.0 as usize] = self.zdd(level, low, high, meter)?;
        }
        Ok(known[f.0 as usize])
    }
}
