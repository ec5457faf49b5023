//! What a change does to authority, state by state.
//!
//! A side *gains* a coalition in a state that it admits if the coalition suffices there, while the other side has
//! no admissible state that agrees on the shared variables and in which it suffices. What the new side gains is
//! *gained*, and what the old side gains is *lost*, so one search serves both directions.
//!
//! Both sides are copied into one hash-consed circuit, where an outcome that the change does not reach is the
//! same node twice and needs no search.

mod conditions;
mod finder;
mod joint;
mod listing;
mod matching;
mod pair;
mod question;
mod sample;

use std::collections::BTreeSet;
use std::sync::Arc;

use authlens_grammar::model::{ActorId, ExprId, OutcomeId, RouteId, VariableId};
use hashbrown::HashMap;

pub use matching::unshared_variables;
pub use pair::{Pair, Side, by_name};

use super::Analysis;
use crate::budget::{Budget, Meter};
use crate::circuit::Node;
use crate::error::{Error, Halt, Stopped};
use crate::state::{Constraint, State};
use joint::Joint;
use question::{Goal, Question};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Widened,
    Narrowed,
    Both,
    Added,
    Removed,
}

/// A coalition that suffices on one side only, in that side's terms. It is minimal in its state.
#[derive(Clone, Debug)]
pub struct Sample {
    pub members: Vec<ActorId>,
    pub state: State,
    /// `None` for an outcome with a requirement of its own.
    pub route: Option<RouteId>,
    /// The part of the state that the difference depends on.
    pub matters: Vec<Constraint>,
    /// The other side does not admit the state at all.
    pub is_unadmitted: bool,
}

/// Some of the coalitions that one side gains, by size.
#[derive(Clone, Debug)]
pub struct Samples {
    pub listed: Vec<Sample>,
    /// Whether there are others. `None`: that was too much work to find out.
    pub has_more: Option<bool>,
}

impl Samples {
    fn none() -> Self {
        Samples { listed: Vec::new(), has_more: Some(false) }
    }

    pub fn exist(&self) -> bool {
        !self.listed.is_empty() || self.has_more == Some(true)
    }

    /// It is known whether any exist.
    fn is_decided(&self) -> bool {
        self.exist() || self.has_more == Some(false)
    }
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub outcomes: Pair<Option<OutcomeId>>,
    pub gained: Samples,
    pub lost: Samples,
    /// The budget that cut the work short.
    pub stopped: Option<Stopped>,
}

impl Difference {
    /// Nothing is known of an outcome but which sides have it.
    pub fn undecided(outcomes: Pair<Option<OutcomeId>>, stopped: Stopped) -> Self {
        let unknown =
            outcomes.map(|outcome| Samples { listed: Vec::new(), has_more: outcome.is_none().then_some(false) });
        Difference { outcomes, gained: unknown.new, lost: unknown.old, stopped: Some(stopped) }
    }

    /// Unless this is so, there may be more to the change than [`Self::change`] says.
    pub fn is_decided(&self) -> bool {
        self.gained.is_decided() && self.lost.is_decided()
    }

    pub fn change(&self) -> Option<Change> {
        match (self.gained.exist(), self.lost.exist()) {
            _ if self.outcomes.old.is_none() => Some(Change::Added),
            _ if self.outcomes.new.is_none() => Some(Change::Removed),
            (true, true) => Some(Change::Both),
            (true, false) => Some(Change::Widened),
            (false, true) => Some(Change::Narrowed),
            (false, false) => None,
        }
    }
}

/// The constraints on some state variables, which no constraint of either side links to any other variable.
struct Part {
    admissible: Pair<Node>,
    admits: Pair<Vec<ExprId>>,
}

/// Two scenarios, side by side.
pub struct Comparison<'a> {
    sides: Pair<&'a Analysis>,
    joint: Joint,
    parts: Vec<Part>,
    part_of: HashMap<VariableId, usize>,
    /// For each side, the parts in which it admits what the other does not, with such a state.
    openings: Pair<Vec<(usize, Arc<Sample>)>>,
}

/// One outcome on both sides, compiled.
pub struct Contrast {
    budget: Arc<Budget>,
    outcomes: Pair<Option<OutcomeId>>,
    /// `None` for a side that plainly gains nothing.
    questions: Pair<Option<Question>>,
}

impl<'a> Comparison<'a> {
    pub fn new(sides: Pair<&'a Analysis>) -> Result<Self, Error> {
        let meter = &mut Meter::new(&sides.new.budget);
        let mut joint = Joint::new(sides.map(|analysis| analysis.world.clone()));
        let mut constraints: Vec<(Side, Option<ExprId>, Node)> = Vec::new();
        for side in Side::BOTH {
            let compiler = sides[side].compiler();
            for &(expr, node) in compiler.compiled_admits() {
                constraints.push((side, Some(expr), joint.import(side, compiler.compiled(), node, meter)?));
            }
            constraints.extend(joint.domains(side).into_iter().map(|node| (side, None, node)));
        }
        let nodes: Vec<Node> = constraints.iter().map(|constraint| constraint.2).collect();
        let (groups, part_of) = conditions::linked(&joint.circuit, &nodes, |_| true);
        let part = |group: Vec<usize>| {
            let of = |side| group.iter().map(|&at| constraints[at]).filter(move |constraint| constraint.0 == side);
            Part {
                admissible: Pair::from_fn(|side| joint.circuit.and(of(side).map(|constraint| constraint.2))),
                admits: Pair::from_fn(|side| of(side).filter_map(|constraint| constraint.1).collect()),
            }
        };
        let parts = groups.into_iter().map(part).collect();
        let mut comparison = Comparison { sides, joint, parts, part_of, openings: Pair::default() };
        for side in Side::BOTH {
            comparison.openings[side] = comparison.find_openings(side, meter)?;
        }
        Ok(comparison)
    }

    fn find_openings(&mut self, side: Side, meter: &mut Meter) -> Result<Vec<(usize, Arc<Sample>)>, Error> {
        let mut openings = Vec::new();
        for part in 0..self.parts.len() {
            let admissible = self.parts[part].admissible;
            if admissible.old != admissible.new && admissible[side.other()] != Node::TRUE {
                let question = Question::new(self, side, Goal::any_state(), &BTreeSet::from([part]), None, meter)?;
                openings.extend(question.first(meter)?.map(|sample| (part, Arc::new(sample))));
            }
        }
        Ok(openings)
    }

    /// An outcome that a side does not have is one that nobody can realise there.
    pub fn contrast(&mut self, outcomes: Pair<Option<OutcomeId>>) -> Result<Contrast, Error> {
        let sides = self.sides;
        let meter = &mut Meter::new(&sides.new.budget);
        meter.tick(1)?;
        let mut realised = Pair { old: Node::FALSE, new: Node::FALSE };
        for side in Side::BOTH {
            if let Some(outcome) = outcomes[side] {
                let mut compiler = sides[side].compiler();
                let node = compiler.outcome(outcome, meter)?;
                realised[side] = self.joint.import(side, compiler.compiled(), node, meter)?;
            }
        }
        let mut questions = Pair::default();
        for side in Side::BOTH {
            let is_alike = realised.old == realised.new && self.openings[side].is_empty();
            if let Some(outcome) = outcomes[side].filter(|_| realised[side] != Node::FALSE && !is_alike) {
                let goal = Goal { outcomes, realised, ways: self.ways(side, outcome, meter)? };
                questions[side] = Some(self.question(side, goal, meter)?);
            }
        }
        Ok(Contrast { budget: sides.new.budget.clone(), outcomes, questions })
    }

    fn ways(&mut self, side: Side, id: OutcomeId, meter: &mut Meter) -> Result<Vec<(Option<RouteId>, Node)>, Halt> {
        let mut compiler = self.sides[side].compiler();
        let ways = compiler.ways(id, meter)?;
        let import = |(route, node)| Ok((route, self.joint.import(side, compiler.compiled(), node, meter)?));
        ways.into_iter().map(import).collect()
    }

    /// A part that the outcome does not read matters in one way only: if it has an opening, then there is a state
    /// that the other side does not admit, whatever the rest of it is.
    fn question(&mut self, side: Side, mut goal: Goal, meter: &mut Meter) -> Result<Question, Halt> {
        let variables = conditions::variables(&self.joint.circuit, &goal.roots());
        let parts: BTreeSet<usize> = variables.iter().filter_map(|id| self.part_of.get(id).copied()).collect();
        let has_rival = goal.outcomes[side.other()].is_some();
        let opening = self.openings[side].iter().find(|(part, _)| has_rival && !parts.contains(part));
        let opening = opening.map(|(_, sample)| sample.clone());
        if opening.is_some() {
            goal.realised[side.other()] = Node::FALSE;
        }
        Question::new(self, side, goal, &parts, opening, meter)
    }
}

impl Contrast {
    /// Lists at most `limit` coalitions in each direction.
    pub fn decide(&self, limit: usize) -> Result<Difference, Error> {
        let meter = &mut Meter::new(&self.budget);
        let mut stopped = None;
        let mut gains = |side: Side| {
            let mut samples = Samples::none();
            match self.questions[side].as_ref().map(|question| question.list(limit, &mut samples, meter)) {
                Some(Err(Error::Stopped(reason))) => stopped = Some(reason),
                Some(Err(error)) => return Err(error),
                Some(Ok(())) | None => {}
            }
            Ok(samples)
        };
        let (gained, lost) = (gains(Side::New)?, gains(Side::Old)?);
        Ok(Difference { outcomes: self.outcomes, gained, lost, stopped })
    }
}
