//! Runs several ways of solving one core in turns of growing length, since nothing cheap predicts the best.

use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::engine::zdd::{Attempt, Construction, Order};
use crate::engine::{Core, bitset};
use crate::error::Halt;
use crate::family::{Families, Family};

const FIRST_TURN: u64 = 1 << 12;

pub(super) enum Winner {
    Solved(Family),
    /// An equal circuit without state, which is still to be solved.
    Stateless(Box<Circuit>, Node),
    /// The search for choices, which is left to the caller.
    Search,
}

pub(super) fn run(
    core: &Core,
    is_choices: bool,
    streams: bool,
    without_state: impl Fn(&mut Meter) -> Result<(Circuit, Node), Halt>,
    families: &mut Families,
    meter: &mut Meter,
) -> Result<Winner, Halt> {
    let has_state = core.circuit.reads_state(core.root);
    let mut ways = vec![
        (Construction::FromFunction, Order::LargestFirst),
        (Construction::BottomUp, Order::LargestFirst),
        (Construction::FromFunction, Order::AsWritten),
        (Construction::FromFunction, Order::SmallestFirst),
        (Construction::BottomUp, Order::SmallestFirst),
    ];
    ways.retain(|way| !has_state || way.0 == Construction::FromFunction);
    let mut attempts: Vec<Attempt> = Vec::new();
    let mut turn = FIRST_TURN;
    loop {
        for (index, &(construction, order)) in ways.iter().enumerate() {
            if index == attempts.len() {
                attempts.push(Attempt::new(core, construction, order));
            }
            if let Some(family) = meter.within(turn, |meter| attempts[index].run(families, meter))? {
                return Ok(Winner::Solved(family));
            }
        }
        if has_state && let Some((circuit, root)) = meter.within(4 * turn, &without_state)? {
            return Ok(Winner::Stateless(Box::new(circuit), root));
        }
        if is_choices {
            if streams && turn > 4 * FIRST_TURN {
                return Ok(Winner::Search);
            }
            if let Some(family) =
                meter.within(8 * turn, |meter| families.attempt(|families| bitset::solve(core, families, meter)))?
            {
                return Ok(Winner::Solved(family));
            }
        }
        turn = turn.saturating_mul(2);
    }
}
