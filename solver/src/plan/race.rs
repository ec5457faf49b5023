//! The race for one core: who runs, and with what share.
//!
//! The diagrams together have a share of 1. Their cost cannot be foreseen, but that of the others can be estimated. So
//! the diagrams lead until they have spent some part of another runner's estimate, and then that one does.

use std::cell::OnceCell;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::diagrams::{self, Diagram, Stage};
use super::goal::{Engine, Goal};
use super::schedule::{self, Played, Runners, SHORTEST_TURN, Turn};
use super::stateless::Elimination;
use crate::bitset::{Antichains, MAX_VARIABLES, antichains};
use crate::budget::{Budget, Meter};
use crate::circuit::{Circuit, Node};
use crate::engine::Core;
use crate::engine::sat::Enumeration;
use crate::engine::search::{Search, is_hypergraph};
use crate::engine::zdd::{Agenda, Function, is_state_gated};
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily};
use crate::reduce::{Module, Quantifier};

/// The share of a runner that is not expected to win, and the inverse of that of one that is.
const OUTSIDER: f64 = 1.0 / 24.0;
/// The part of the search's estimate that the diagrams get first, if there are many edges for each variable. A
/// diagram is then small only if the edges have a structure, and in that case it is very small.
const PATIENCE_WITH_MANY_EDGES: f64 = 1.0 / 24.0;
/// The same if there are no more edges than variables, and they hold at most half of them on average.
const PATIENCE_WITH_FEW_EDGES: f64 = 1.0 / 3.0;
/// A stream starts after about two seconds at the latest.
const LONGEST_WAIT_FOR_A_STREAM: f64 = 7e7;
/// The estimate of SAT is only a lower bound, so it gets a modest share, which fades after so many sets. SAT often
/// wins where there is state, and seldom where there is none.
const SAT_WITH_STATE: (f64, f64) = (2.0, 4096.0);
const SAT_WITHOUT_STATE: (f64, f64) = (0.5, 512.0);
/// The part of SAT's estimate that the diagrams get first.
const PATIENCE_WITH_SAT: f64 = 0.5;
/// Before this many steps, only the diagrams run. Most cores are done by then.
const HEAD_START: u64 = 1 << 14;
/// The same for the runners that seldom win.
const LONG_HEAD_START: u64 = 1 << 18;
/// A turn of this many steps is worth a thread.
const STEPS_FOR_A_THREAD: u64 = 1 << 16;

pub(super) enum Winner {
    Solved(SetFamily),
    /// For a core of which no sets are wanted.
    Function(Function),
    /// An equal circuit without state, which is still to be solved.
    Stateless(Box<Circuit<Module>>, Node),
    /// It is left to the caller, who streams its sets.
    Search(Box<Search>),
}

/// A runner that is not a diagram. Each is set up at its first turn.
enum Other<'c> {
    /// With its estimate.
    Search(Option<(Box<Search>, f64)>),
    /// With the steps of its last turn, if that finished no gate.
    Antichains(Option<Box<dyn Antichains + 'c>>, u64),
    Sat(Option<Box<Enumeration<'c>>>),
    Elimination(Option<Box<Elimination<'c>>>),
    Out,
}

/// The runners are numbered with the diagrams first.
struct Race<'c> {
    core: &'c Core<'c>,
    agenda: &'c Agenda,
    /// The core before its symmetry was used.
    module: (&'c Circuit<Module>, Node),
    goal: Goal,
    budget: &'c Budget,
    families: &'c mut SetFamilies,
    /// How many families there were at the start.
    kept_families: usize,
    diagrams: Vec<Diagram<'c>>,
    others: Vec<(Other<'c>, &'static str)>,
    spent: Vec<u64>,
    is_state_gated: OnceCell<bool>,
}

/// For a core of which only the function is wanted. Only diagrams can give that, though SAT may remove the state.
pub(super) fn for_function(core: &Core, module: (&Circuit<Module>, Node), meter: &mut Meter) -> Result<Winner, Halt> {
    run(core, module, (Engine::Zdd, Goal::Anything), &mut SetFamilies::new(0, meter.budget()), meter)
}

pub(super) fn run(
    core: &Core,
    module: (&Circuit<Module>, Node),
    (engine, goal): (Engine, Goal),
    families: &mut SetFamilies,
    meter: &mut Meter,
) -> Result<Winner, Halt> {
    let has_state = core.circuit.reads_state(core.root);
    let is_for_sat = !has_state || core.quantifier == Quantifier::Exists;
    let (is_hypergraph, fits_words) = (is_hypergraph(core), core.variables.len() <= MAX_VARIABLES);
    let may_use = |other: Engine| engine == Engine::Auto || engine == other;
    let agenda = &Agenda::new(core);
    let others = [
        (is_hypergraph && may_use(Engine::Bitset), Other::Search(None), "bitset: search for transversals"),
        (
            !has_state && !is_hypergraph && fits_words && may_use(Engine::Bitset),
            Other::Antichains(None, 0),
            "bitset: antichains",
        ),
        (
            engine == Engine::Sat && is_for_sat || engine == Engine::Auto && !has_state,
            Other::Sat(None),
            "sat: one set at a time",
        ),
        (has_state && !(engine == Engine::Sat && is_for_sat), Other::Elimination(None), "sat: removing the state"),
    ];
    let others: Vec<_> = others.into_iter().filter(|other| other.0).map(|(_, other, name)| (other, name)).collect();
    let diagrams = if may_use(Engine::Zdd) || others.is_empty() { diagrams::for_core(core) } else { Vec::new() };

    let count = diagrams.len() + others.len();
    let (budget, kept_families, spent) = (meter.budget(), families.len(), vec![0; count]);
    let is_state_gated = OnceCell::new();
    let mut race =
        Race { core, agenda, module, goal, budget, families, kept_families, diagrams, others, spent, is_state_gated };
    let winner = schedule::race(&mut race, count, meter)?;
    race.finish(winner, meter)
}

impl<'c> Race<'c> {
    fn finish(self, winner: usize, meter: &mut Meter) -> Result<Winner, Halt> {
        let Race { core, goal, families, kept_families, mut diagrams, mut others, .. } = self;
        let other = winner.checked_sub(diagrams.len()).map(|index| others.swap_remove(index).0);
        let stage = (winner < diagrams.len()).then(|| diagrams.swap_remove(winner).stage);
        drop((diagrams, others));
        if goal == Goal::Stream || !matches!(other, Some(Other::Search(_))) {
            families.truncate(kept_families);
        }
        Ok(Winner::Solved(match (stage, other) {
            (Some(Stage::Running(attempt)), _) if !core.wants_sets => {
                return attempt.into_function(meter).map(Winner::Function);
            }
            (Some(Stage::Running(attempt)), _) => attempt.finish(families, meter)?,
            (_, Some(Other::Search(Some((search, _))))) if goal == Goal::Stream => return Ok(Winner::Search(search)),
            (_, Some(Other::Search(Some((search, _))))) => search.finish(families),
            (_, Some(Other::Antichains(Some(sets), _))) => {
                core.family(|visit| sets.for_each(visit), families, meter)?
            }
            (_, Some(Other::Sat(Some(found)))) => {
                core.family(|visit| found.sets.iter().try_for_each(|set| visit(set)), families, meter)?
            }
            (_, Some(Other::Elimination(Some(elimination)))) => {
                let (circuit, root) = elimination.finish(meter)?;
                return Ok(Winner::Stateless(Box::new(circuit), root));
            }
            _ => unreachable!("a runner has won without running"),
        }))
    }

    fn by_diagrams(&self, spent: &[u64]) -> Option<f64> {
        let has_diagram = self.diagrams.iter().any(|diagram| !matches!(diagram.stage, Stage::Out));
        has_diagram.then(|| spent[..self.diagrams.len()].iter().sum::<u64>() as f64)
    }

    /// `by_diagrams` is what they have spent.
    fn share(&self, other: &Other, by_diagrams: f64, own: f64) -> f64 {
        let head_start =
            if matches!(other, Other::Sat(_) | Other::Antichains(..)) { LONG_HEAD_START } else { HEAD_START };
        let is_due = by_diagrams >= (head_start + diagrams::steps_to_read(&self.diagrams, self.core) * 3 / 2) as f64;
        let by_sat = |found: Option<&Enumeration>, (share, many): (f64, f64)| match found
            .and_then(|it| Some((it.estimate()?, it.sets.len())))
        {
            None => share / 4.0,
            Some((estimate, _)) if by_diagrams < PATIENCE_WITH_SAT * estimate => OUTSIDER,
            Some((_, sets)) => (share * many / sets as f64).clamp(OUTSIDER, share),
        };
        match other {
            Other::Out => 0.0,
            _ if !is_due => 0.0,
            Other::Search(None) => 1.0,
            Other::Search(Some((_, estimate))) if by_diagrams < self.patience(*estimate) => OUTSIDER,
            Other::Search(Some((_, estimate))) if own < 4.0 * estimate => 1.0 / OUTSIDER,
            Other::Search(_) => 1.0,
            Other::Antichains(..) => OUTSIDER,
            // The search finds each set far sooner.
            Other::Sat(_) if matches!(self.others[0].0, Other::Search(_)) => 0.0,
            Other::Sat(found) => by_sat(found.as_deref(), SAT_WITHOUT_STATE),
            Other::Elimination(_) if *self.is_state_gated.get_or_init(|| is_state_gated(self.core)) => OUTSIDER / 2.0,
            Other::Elimination(elimination) => by_sat(elimination.as_deref().map(Elimination::cases), SAT_WITH_STATE),
        }
    }

    /// The steps that the diagrams get before a search of this estimate leads.
    fn patience(&self, estimate: f64) -> f64 {
        let (edges, variables) = (self.core.circuit.operands(self.core.root).len(), self.core.variables.len());
        let has_few_edges = edges <= variables && self.core.size <= edges * variables / 2;
        let steps = estimate * if has_few_edges { PATIENCE_WITH_FEW_EDGES } else { PATIENCE_WITH_MANY_EDGES };
        if self.goal == Goal::Stream { steps.min(LONGEST_WAIT_FOR_A_STREAM) } else { steps }
    }

    fn run_other(&mut self, index: usize, by_diagrams: Option<f64>, meter: &mut Meter<'c>) -> Result<(), Halt> {
        let core = self.core;
        let leads = match &self.others[index].0 {
            Other::Search(Some((_, estimate))) => by_diagrams.is_none_or(|spent| spent >= self.patience(*estimate)),
            _ => by_diagrams.is_none(),
        };
        let enumerate = |found: &mut Enumeration<'c>, meter: &mut Meter<'c>| {
            by_diagrams.map_or(Ok(()), |spent| found.sample(4.0 * spent / PATIENCE_WITH_SAT, meter))?;
            found.run(by_diagrams.is_some(), meter)
        };
        match &mut self.others[index].0 {
            Other::Search(slot) => {
                let (search, _) = slot.get_or_insert_with(|| {
                    let search = Search::new(core, matches!(self.goal, Goal::Count | Goal::Stream), self.families);
                    let (estimate, steps) =
                        if leads { (0.0, 0) } else { search.transversals.estimate(2 * core.size + (1 << 14)) };
                    meter.count((steps + core.size / 4) as u64);
                    (Box::new(search), estimate)
                });
                if leads && self.goal == Goal::Stream { Ok(()) } else { search.run(self.families, meter) }
            }
            Other::Antichains(sets, in_vain) => {
                let costs = || core.variables.iter().map(|variable| variable.cost).collect();
                let sets =
                    sets.get_or_insert_with(|| antichains(core.circuit.read_as(), &core.cone, costs(), core.cap));
                let done = sets.done();
                let result = sets.run(meter);
                *in_vain = if sets.done() == done { meter.used() } else { 0 };
                result
            }
            Other::Sat(found) => enumerate(
                found.get_or_insert_with(|| Box::new(Enumeration::new(core.circuit.read_as().clone(), core.root))),
                meter,
            ),
            Other::Elimination(elimination) => {
                let (circuit, root) = self.module;
                let new = || Box::new(Elimination::new(circuit.clone(), root, core.quantifier));
                enumerate(elimination.get_or_insert_with(new).cases_mut(), meter)
            }
            Other::Out => unreachable!("a runner that is out has a turn"),
        }
    }

    fn play_alone(&mut self, turn: Turn, by_diagrams: Option<f64>) -> Played {
        match self.diagrams.get_mut(turn.runner) {
            Some(diagram) => play_diagram(diagram, turn, self.budget),
            None => {
                turn.play(self.budget, |meter| self.run_other(turn.runner - self.diagrams.len(), by_diagrams, meter))
            }
        }
    }

    /// The other runners stay on this thread, since a SAT solver cannot leave it.
    fn play_on_threads(&mut self, turns: &[Turn], helpers: usize, by_diagrams: Option<f64>) -> Vec<Played> {
        let (mut diagrams, budget) = (std::mem::take(&mut self.diagrams), self.budget);
        let first_other = diagrams.len();
        let mut unclaimed: Vec<_> = diagrams.iter_mut().map(Some).collect();
        let jobs = turns
            .iter()
            .enumerate()
            .filter_map(|(at, &turn)| Some((at, turn, unclaimed.get_mut(turn.runner)?.take()?)));
        let jobs = Mutex::new(jobs.collect::<Vec<_>>().into_iter());
        let work = || {
            let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
            Vec::from_iter(
                std::iter::from_fn(next).map(|(at, turn, diagram)| (at, play_diagram(diagram, turn, budget))),
            )
        };
        let mut all: Vec<Option<Played>> = turns.iter().map(|_| None).collect();
        thread::scope(|scope| {
            let helpers: Vec<_> =
                (0..helpers).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
            for (at, turn) in turns.iter().enumerate().filter(|(_, turn)| turn.runner >= first_other) {
                all[at] =
                    Some(turn.play(budget, |meter| self.run_other(turn.runner - first_other, by_diagrams, meter)));
            }
            let own = work();
            let helped =
                helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
            helped.chain(own).for_each(|(at, played)| all[at] = Some(played));
        });
        drop(jobs);
        self.diagrams = diagrams;
        all.into_iter().map(|played| played.expect("every turn is played")).collect()
    }
}

fn play_diagram(diagram: &mut Diagram, turn: Turn, budget: &Budget) -> Played {
    turn.play(budget, |meter| match &mut diagram.stage {
        Stage::Running(attempt) => attempt.run(meter),
        // It was found to repeat another.
        Stage::Waiting | Stage::Out => {
            meter.count(turn.steps);
            Err(Halt::Allowance)
        }
    })
}

impl Runners for Race<'_> {
    fn name(&self, runner: usize) -> &'static str {
        self.diagrams.get(runner).map_or_else(|| self.others[runner - self.diagrams.len()].1, |diagram| diagram.way.2)
    }

    fn shares(&mut self, spent: &[u64], shares: &mut [f64]) {
        self.spent.copy_from_slice(spent);
        let (of_diagrams, of_others) = shares.split_at_mut(self.diagrams.len());
        diagrams::shares(&self.diagrams, self.core, &spent[..self.diagrams.len()], of_diagrams);
        for (((other, _), share), &own) in self.others.iter().zip(of_others).zip(&spent[self.diagrams.len()..]) {
            *share = self.share(other, self.by_diagrams(spent).unwrap_or(f64::INFINITY), own as f64);
        }
    }

    fn shortest_turn(&self, runner: usize) -> u64 {
        match runner.checked_sub(self.diagrams.len()).map(|index| &self.others[index].0) {
            _ if self.spent.len() == 1 => u64::MAX / 4,
            // A gate that was cut short starts again.
            Some(Other::Antichains(_, in_vain)) => SHORTEST_TURN.max(3 * in_vain),
            // Making the clauses takes this long.
            Some(Other::Sat(None) | Other::Elimination(None)) => 4 * SHORTEST_TURN + 16 * self.core.size as u64,
            _ => SHORTEST_TURN,
        }
    }

    fn play(&mut self, turns: &[Turn]) -> Vec<Played> {
        let by_diagrams = self.by_diagrams(&self.spent);
        for turn in turns {
            if self.diagrams.get(turn.runner).is_some_and(|diagram| matches!(diagram.stage, Stage::Waiting)) {
                diagrams::enter(&mut self.diagrams, turn.runner, self.core, self.agenda);
            }
        }
        let long_turns = turns.iter().filter(|turn| turn.steps >= STEPS_FOR_A_THREAD).count();
        if long_turns > 1 && self.budget.threads() > 1 {
            return self.play_on_threads(turns, long_turns.min(self.budget.threads()) - 1, by_diagrams);
        }
        schedule::in_a_row(turns, |turn| self.play_alone(turn, by_diagrams))
    }

    fn drop_one(&mut self, short: usize) -> usize {
        let of_diagrams = self.diagrams.iter().map(|diagram| diagram.attempt().map(|attempt| attempt.bytes()));
        let of_others = self.others.iter().map(|(other, _)| match other {
            Other::Search(search) => search.as_ref().map(|it| if it.0.stores() { self.families.bytes() } else { 0 }),
            Other::Antichains(sets, _) => sets.as_ref().map(|sets| sets.bytes()),
            Other::Sat(found) => found.as_ref().map(|found| found.bytes()),
            Other::Elimination(elimination) => elimination.as_ref().map(|it| it.cases().bytes()),
            Other::Out => None,
        });
        let held: Vec<Option<usize>> = of_diagrams.chain(of_others).collect();
        // A diagram that lacks memory may yet win, if those that are behind it make room.
        let progress = |runner: usize| Some(self.diagrams.get(runner)?.attempt()?.milestones().len());
        let is_worth_dropping =
            |&runner: &usize| held[runner] >= held[short].map(|own| own / 8) && held[runner].is_some();
        let behind = (0..self.diagrams.len())
            .filter(is_worth_dropping)
            .min_by_key(|&runner| (progress(runner), runner != short));
        let largest = (0..held.len()).max_by_key(|&runner| (held[runner], runner == short)).unwrap_or(short);
        let is_alone_short = matches!(short.checked_sub(self.diagrams.len()), Some(index) if matches!(self.others[index].0, Other::Antichains(..)));
        let dropped =
            if is_alone_short { short } else { behind.filter(|_| largest < self.diagrams.len()).unwrap_or(largest) };
        match dropped.checked_sub(self.diagrams.len()) {
            None => self.diagrams[dropped].stage = Stage::Out,
            Some(index) => {
                if matches!(std::mem::replace(&mut self.others[index].0, Other::Out), Other::Search(_)) {
                    self.families.truncate(self.kept_families);
                }
            }
        }
        dropped
    }
}
