//! A race between ways that start afresh at each turn, but for what they note down themselves.

use super::schedule::{self, Played, Runners, Turn};
use crate::budget::{Budget, Meter};
use crate::error::Halt;

/// Each turn is so many times the last, so all that went before cost half as much.
const TURN_GROWTH: u64 = 3;

pub(crate) type Run<'w> = &'w mut dyn FnMut(&mut Meter) -> Result<(), Halt>;

pub(crate) struct Way<'w> {
    name: &'static str,
    share: f64,
    run: Run<'w>,
    turn: u64,
}

impl<'w> Way<'w> {
    /// One with no share does not run.
    pub(crate) fn new(name: &'static str, share: f64, run: Run<'w>) -> Self {
        Way { name, share, run, turn: 0 }
    }
}

struct Ways<'r, 'w> {
    ways: &'r mut [Way<'w>],
    budget: &'r Budget,
}

/// Ends when one of them does. Among equal shares, the earlier way goes first.
pub(crate) fn first_to_finish(ways: &mut [Way], first_turn: u64, meter: &mut Meter) -> Result<(), Halt> {
    ways.iter_mut().for_each(|way| way.turn = first_turn);
    let count = ways.len();
    schedule::race(&mut Ways { ways, budget: meter.budget() }, count, meter).map(drop)
}

impl Runners for Ways<'_, '_> {
    fn name(&self, runner: usize) -> &'static str {
        self.ways[runner].name
    }

    fn shares(&mut self, _: &[u64], shares: &mut [f64]) {
        shares.iter_mut().zip(&*self.ways).for_each(|(share, way)| *share = way.share);
    }

    fn shortest_turn(&self, runner: usize) -> u64 {
        self.ways[runner].turn
    }

    fn play(&mut self, turns: &[Turn]) -> Vec<Played> {
        schedule::in_a_row(turns, |turn| {
            let way = &mut self.ways[turn.runner];
            way.turn = turn.steps.max(way.turn).saturating_mul(TURN_GROWTH);
            turn.play(self.budget, |meter| (way.run)(meter))
        })
    }

    fn drop_one(&mut self, short: usize) -> usize {
        self.ways[short].share = 0.0;
        short
    }
}
