//! The one scheduler. Runners that work towards the same answer take turns, and the first to finish wins.
//!
//! Work goes in rounds. Each round's steps are dealt out by share, and a runner has its turn once it is owed enough.
//! Turns depend on steps alone, and so does the winner, on whichever threads they run.

use web_time::Instant;

use crate::budget::{Budget, Meter, Tries};
use crate::error::{Halt, Stopped};
use crate::order::Order;

/// A shorter turn would cost more to arrange than it does.
pub(super) const SHORTEST_TURN: u64 = 1 << 12;
/// A round adds this fraction of the steps so far, which bounds what the last one wastes.
const ROUND_GROWTH: f64 = 1.0 / 12.0;

#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) runner: usize,
    pub(super) steps: u64,
}

pub(super) struct Played {
    result: Result<(), Halt>,
    tries: Tries,
}

impl Turn {
    pub(super) fn play<'b>(self, budget: &'b Budget, run: impl FnOnce(&mut Meter<'b>) -> Result<(), Halt>) -> Played {
        let (mut meter, started) = (Meter::for_turn(budget, self.steps), Instant::now());
        let result = run(&mut meter);
        Played { result, tries: Tries { steps: meter.used(), time: started.elapsed(), ..Tries::default() } }
    }
}

/// Plays the turns on this thread, up to the first that finishes.
pub(super) fn in_a_row(turns: &[Turn], mut play: impl FnMut(Turn) -> Played) -> Vec<Played> {
    let mut all: Vec<Played> = Vec::new();
    for &turn in turns {
        all.push(play(turn));
        if all.last().is_some_and(|played| played.result.is_ok()) {
            break;
        }
    }
    all
}

/// The runners of one race, by number.
pub(super) trait Runners {
    fn name(&self, runner: usize) -> &'static str;

    /// Each one's claim on the next steps, given what each has spent. One that has dropped out has none.
    fn shares(&mut self, spent: &[u64], shares: &mut [f64]);

    /// The fewest steps that are of use to it.
    fn shortest_turn(&self, runner: usize) -> u64;

    /// One result for each turn, at least up to the first that finishes.
    fn play(&mut self, turns: &[Turn]) -> Vec<Played>;

    /// Frees the memory of one runner, since `short` lacked some. Gives the one that is out.
    fn drop_one(&mut self, short: usize) -> usize;
}

/// Gives the winner.
pub(super) fn race(runners: &mut dyn Runners, count: usize, meter: &mut Meter) -> Result<usize, Halt> {
    let mut tries = vec![Tries::default(); count];
    let winner = run(runners, &mut tries, meter);
    for (runner, tries) in tries.into_iter().enumerate().filter(|(_, tries)| tries.entered > 0) {
        meter.budget().record(runners.name(runner), Tries { won: u64::from(winner == Ok(runner)), ..tries });
    }
    winner
}

fn run(runners: &mut dyn Runners, tries: &mut [Tries], meter: &mut Meter) -> Result<usize, Halt> {
    let (mut spent, mut shares, mut owed) = (vec![0; tries.len()], vec![0.0; tries.len()], vec![0.0; tries.len()]);
    loop {
        runners.shares(&spent, &mut shares);
        let mut running: Vec<usize> = (0..shares.len()).filter(|&runner| shares[runner] > 0.0).collect();
        if running.is_empty() {
            return Err(meter.halt(Stopped::Memory));
        }
        running.order_by(|&a, &b| shares[b].total_cmp(&shares[a]));
        let all: f64 = shares.iter().sum();
        let until_due =
            |runner: usize| (runners.shortest_turn(runner) as f64 * 1.001 - owed[runner]) * all / shares[runner];
        let soonest = running.iter().map(|&runner| until_due(runner)).fold(f64::INFINITY, f64::min);
        let round = soonest.max(spent.iter().sum::<u64>() as f64 * ROUND_GROWTH);
        running.iter().for_each(|&runner| owed[runner] += round * shares[runner] / all);
        running.retain(|&runner| owed[runner] >= runners.shortest_turn(runner) as f64);
        let turn = |runner: usize| Turn { runner, steps: meter.remaining().min(owed[runner] as u64) };
        let turns: Vec<Turn> = running.into_iter().map(turn).collect();

        let (mut steps, mut short) = (0, None);
        for (&Turn { runner, .. }, played) in turns.iter().zip(runners.play(&turns)) {
            spent[runner] += played.tries.steps;
            owed[runner] -= played.tries.steps as f64;
            steps += played.tries.steps;
            let so_far = tries[runner];
            tries[runner] = Tries { entered: 1, steps: spent[runner], time: so_far.time + played.tries.time, ..so_far };
            match played.result {
                Ok(()) => {
                    meter.count(steps);
                    return Ok(runner);
                }
                Err(Halt::Allowance) => {}
                Err(Halt::Stopped(Stopped::Memory)) => short = short.or(Some(runner)),
                Err(Halt::Stopped(stopped)) => return Err(meter.halt(stopped)),
                Err(Halt::Closed) => unreachable!("a runner has no reader"),
            }
        }
        if let Some(short) = short {
            tries[runners.drop_one(short)].out_of_memory += 1;
        }
        meter.count(steps);
        meter.check_allowance()?;
    }
}
