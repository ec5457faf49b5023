//! How many minimal sets there are at least, from how seldom a random one is drawn twice (Chao's estimator).
//!
//! `k` draws can show that there are about `k²` sets, so it is soon known if listing them by SAT is hopeless.

use hashbrown::HashMap;

use crate::budget::Meter;
use crate::circuit::{Atom, Input, Node, Shrinker};
use crate::error::Halt;
use crate::random::Random;

const MOST_DRAWS: usize = 2048;
/// What having been drawn once counts for in the order, where chance counts for up to twice that.
const ONE_DRAW: u64 = 1 << 12;

#[derive(Default)]
pub(super) struct Sampling {
    /// Ascending values of the atoms, for which the circuit has a set.
    pub(super) state: Option<Vec<(Atom, bool)>>,
    draws: usize,
    seen: HashMap<Vec<Node>, usize>,
    /// How often each member was in one.
    drawn: HashMap<Node, u64>,
    /// How many sets were drawn once, and twice.
    rare: [usize; 2],
    random: Random,
}

impl Sampling {
    /// Until the estimate is `enough`, or most draws give a set that is known.
    pub(super) fn draw(&mut self, enough: f64, shrinker: &mut Shrinker, meter: &mut Meter) -> Result<(), Halt> {
        let Some(state) = &self.state else { return Ok(()) };
        let on = |input| matches!(input, Input::State(atom, holds) if state.binary_search(&(atom, holds)).is_ok());
        let members = shrinker.member_nodes();
        while self.draws < MOST_DRAWS && 4 * (self.rare[0] + 1) > self.draws && self.estimate() < enough {
            // Left to chance, the same few small sets would come again and again. So who was drawn most goes first.
            let rank = |(position, member): (usize, &Node)| {
                let drawn = self.drawn.get(member).copied().unwrap_or(0);
                !(drawn * ONE_DRAW + self.random.below(2 * ONE_DRAW as usize) as u64) << 32 | position as u64
            };
            let mut order: Vec<u64> = members.iter().enumerate().map(rank).collect();
            order.sort_unstable();
            meter.tick(order.len())?;
            let set = shrinker.dropping(order.into_iter().map(|entry| members[entry as u32 as usize]), on, meter)?;
            set.iter().for_each(|&member| *self.drawn.entry(member).or_default() += 1);
            let times = self.seen.entry(set).or_default();
            times.checked_sub(1).and_then(|before| self.rare.get_mut(before)).into_iter().for_each(|count| *count -= 1);
            self.rare.get_mut(*times).into_iter().for_each(|count| *count += 1);
            *times += 1;
            self.draws += 1;
        }
        Ok(())
    }

    pub(super) fn estimate(&self) -> f64 {
        let [once, twice] = self.rare.map(|count| count as f64);
        self.seen.len() as f64 + once * (once - 1.0) / (2.0 * (twice + 1.0))
    }
}
