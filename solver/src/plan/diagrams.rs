//! The diagrams of one race. No order wins everywhere, so several run.
//!
//! All build the same gates in the same order, so they can be compared on the way: one that is behind gets a smaller
//! share, but never none.

use super::schedule::SHORTEST_TURN;
use crate::bitset::is_sparse;
use crate::circuit::Gate;
use crate::engine::Core;
use crate::engine::zdd::Construction::{BottomUp, FromFunction};
use crate::engine::zdd::{Agenda, Attempt, Construction, Order};
use crate::order::Order as _;

/// A way, its name, and the factor by which it is held back while nothing else is known.
pub(super) type Way = (Construction, Order, &'static str, f64);

/// In the order in which they enter, which is how often they win on fault trees.
pub(super) const WAYS: [Way; 8] = [
    (FromFunction, Order::MostRead, "zdd: function, most read first", 1.0),
    (BottomUp, Order::MostRead, "zdd: bottom up, most read first", 1.5),
    (FromFunction, Order::ForceFromSmallest, "zdd: function, FORCE from smallest", 1.0),
    (FromFunction, Order::MostOverlap, "zdd: function, most overlap first", 1.5),
    (BottomUp, Order::ForceFromSmallest, "zdd: bottom up, FORCE from smallest", 2.0),
    (FromFunction, Order::ForceFromLargest, "zdd: function, FORCE from largest", 1.5),
    (FromFunction, Order::AsWritten, "zdd: function, as written", 2.0),
    (BottomUp, Order::AsWritten, "zdd: bottom up, as written", 3.0),
];

/// A walk says little about a core of two levels.
pub(super) const WAYS_FOR_TWO_LEVELS: [Way; 5] = [
    (FromFunction, Order::Completing, "zdd: function, completing terms", 1.0),
    (FromFunction, Order::MostFrequent, "zdd: function, most frequent first", 1.0),
    (BottomUp, Order::MostFrequent, "zdd: bottom up, most frequent first", 1.5),
    (FromFunction, Order::Declared, "zdd: function, as declared", 2.0),
    (BottomUp, Order::Completing, "zdd: bottom up, completing terms", 2.0),
];

const MANY_ALTERNATIVES: usize = 64;
/// The attempt that is furthest behind still gets this fraction of the leader's steps.
const LARGEST_HANDICAP: f64 = 96.0;
/// An attempt is held back by its lag to this power.
const LAG_POWER: i32 = 4;
/// Steps up to this fraction of the most that one has spent are taken for noise.
const NOISE: u64 = 32;

pub(super) enum Stage<'c> {
    Waiting,
    Running(Box<Attempt<'c>>),
    Out,
}

pub(super) struct Diagram<'c> {
    pub(super) way: Way,
    pub(super) stage: Stage<'c>,
}

impl<'c> Diagram<'c> {
    pub(super) fn attempt(&self) -> Option<&Attempt<'c>> {
        if let Stage::Running(attempt) = &self.stage { Some(attempt) } else { None }
    }
}

pub(super) fn for_core<'c>(core: &Core) -> Vec<Diagram<'c>> {
    let mut ways = if core.has_two_levels() { WAYS_FOR_TWO_LEVELS.to_vec() } else { WAYS.to_vec() };
    ways.retain(|way| way.0 == FromFunction || core.wants_sets && !core.circuit.reads_state(core.root));
    // The function of many alternatives is large where their sets are few. And only bottom up does a cap save work.
    let is_wide =
        core.circuit.gate(core.root) == Gate::Or && core.circuit.operands(core.root).len() >= MANY_ALTERNATIVES;
    if core.is_capped() || is_wide {
        ways.iter_mut().for_each(|way| way.3 = if way.0 == BottomUp { way.3 / 1.5 } else { way.3 * 4.0 });
        ways.order_by_key(|way| way.0 != BottomUp);
    }
    ways.into_iter().map(|way| Diagram { way, stage: Stage::Waiting }).collect()
}

/// Starts a diagram, unless it would do just what another does.
pub(super) fn enter<'c>(diagrams: &mut [Diagram<'c>], index: usize, core: &'c Core, agenda: &'c Agenda) {
    let (construction, order, ..) = diagrams[index].way;
    let attempt = Attempt::new(core, agenda, construction, order);
    let repeats = diagrams.iter().filter_map(Diagram::attempt).any(|other| attempt.repeats(other));
    diagrams[index].stage = if repeats { Stage::Out } else { Stage::Running(Box::new(attempt)) };
}

/// What one diagram is given to get through the core, before it counts as slow.
pub(super) fn steps_to_read(diagrams: &[Diagram], core: &Core) -> u64 {
    let size = core.size as u64;
    let has_small_terms = is_sparse(core.size, core.circuit.operands(core.root).len(), core.variables.len());
    match core.has_two_levels() {
        true if has_small_terms || diagrams.iter().filter_map(Diagram::attempt).any(Attempt::has_regular_terms) => {
            8 * size
        }
        true => size / 2,
        false => 2 * size,
    }
}

/// Deals out a share of 1, unless all are out.
pub(super) fn shares(diagrams: &[Diagram], core: &Core, spent: &[u64], shares: &mut [f64]) {
    let noise = SHORTEST_TURN + spent.iter().max().unwrap_or(&0) / NOISE;
    let best = |milestone: usize| {
        diagrams.iter().filter_map(|other| other.attempt()?.milestones().get(milestone).copied()).min()
    };
    let ratio = |steps: u64, best: Option<u64>| best.map_or(1.0, |best| (steps + noise) as f64 / (best + noise) as f64);
    for (diagram, share) in diagrams.iter().zip(&mut *shares) {
        *share = diagram.attempt().map_or(0.0, |attempt| {
            let own = attempt.milestones();
            let so_far = own.last().map_or(1.0, |&steps| ratio(steps, best(own.len() - 1)));
            let lag = so_far.max(ratio(attempt.steps(), best(own.len())));
            1.0 / (diagram.way.3 * lag.powi(LAG_POWER)).min(LARGEST_HANDICAP)
        });
    }
    // Finding an order costs something too, so each waits until those before it have spent as much.
    if let Some(next) = diagrams.iter().position(|diagram| matches!(diagram.stage, Stage::Waiting)) {
        let is_due =
            spent.iter().sum::<u64>() >= (next * next) as u64 * (SHORTEST_TURN + steps_to_read(diagrams, core));
        if is_due || shares.iter().all(|&share| share == 0.0) {
            shares[next] = 1.0;
        }
    }
    let all: f64 = shares.iter().sum();
    shares.iter_mut().filter(|share| **share > 0.0).for_each(|share| *share /= all);
}
