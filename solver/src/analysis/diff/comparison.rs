//! Two scenarios side by side, and the questions that an outcome raises between them.
//!
//! Both sides are copied into one hash-consed circuit, where an outcome that the change does not reach is the
//! same node twice and needs no search.

use std::collections::BTreeSet;
use std::sync::Arc;

use authlens_grammar::model::{ExprId, OutcomeId, VariableId};
use hashbrown::HashMap;

use super::Limit;
use super::joint::Joint;
use super::matching::Matching;
use super::question::{Goal, Part, Question};
use super::{Difference, Pair, Sample, Samples, Side, conditions};
use crate::analysis::Analysis;
use crate::budget::{Budget, Meter};
use crate::circuit::Node;
use crate::compile::{Counts, Reader, Variation, VariationId};
use crate::error::{Error, Halt};

/// The attributes under which an outcome is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum At {
    Declared,
    /// In this side's ranges, and for its gains alone.
    EveryAmount(Side),
}

/// Two scenarios, side by side.
pub(super) struct Comparison<'a> {
    sides: Pair<&'a Analysis>,
    joint: Joint,
    parts: Vec<Part>,
    part_of: HashMap<VariableId, usize>,
    /// For each side, the parts in which it admits what the other does not, with such a state.
    openings: Pair<Vec<(usize, Arc<Sample>)>>,
    /// By the side whose ranges they span.
    variations: Pair<Option<Pair<VariationId>>>,
}

/// One outcome on both sides, compiled.
pub(super) struct Contrast {
    budget: Arc<Budget>,
    outcomes: Pair<Option<OutcomeId>>,
    /// `None` for a side that plainly gains nothing.
    questions: Pair<Option<Question>>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(sides: Pair<&'a Analysis>) -> Result<Self, Error> {
        let meter = &mut Meter::new(&sides.new.budget);
        let mut joint = Joint::new(sides.map(|analysis| analysis.instance.clone()));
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
        let mut comparison =
            Comparison { sides, joint, parts, part_of, openings: Pair::default(), variations: Pair::default() };
        for side in Side::BOTH {
            comparison.openings[side] = comparison.find_openings(side, meter)?;
        }
        Ok(comparison)
    }

    pub(super) fn budget(&self) -> Arc<Budget> {
        self.sides.new.budget.clone()
    }

    fn find_openings(&mut self, side: Side, meter: &mut Meter) -> Result<Vec<(usize, Arc<Sample>)>, Error> {
        let mut openings = Vec::new();
        for part in 0..self.parts.len() {
            let admissible = self.parts[part].admissible;
            if admissible.old != admissible.new && admissible[side.other()] != Node::TRUE {
                let question = Question::new(
                    &mut self.joint,
                    self.sides,
                    side,
                    Goal::any_state(),
                    &[&self.parts[part]],
                    None,
                    meter,
                )?;
                openings.extend(question.first(meter)?.map(|sample| (part, Arc::new(sample))));
            }
        }
        Ok(openings)
    }

    pub(super) fn matching(&self) -> Arc<Matching> {
        self.joint.matching.clone()
    }

    /// An outcome that a side does not have is one that nobody can realise there.
    pub(super) fn contrast(&mut self, outcomes: Pair<Option<OutcomeId>>, at: At) -> Result<Contrast, Error> {
        let sides = self.sides;
        let meter = &mut Meter::new(&sides.new.budget);
        meter.tick(1)?;
        let variations = match at {
            At::Declared => Pair::default(),
            At::EveryAmount(side) => self.variations(side, meter)?.map(Some),
        };
        let mut realised = Pair { old: Node::FALSE, new: Node::FALSE };
        for side in Side::BOTH {
            if let Some(outcome) = outcomes[side] {
                let mut compiler = sides[side].compiler();
                let context = compiler.context(outcome, variations[side]);
                let node = compiler.request(outcome, context, meter)?;
                realised[side] = self.joint.import(side, compiler.compiled(), node, meter)?;
            }
        }
        let mut questions = Pair::default();
        for side in Side::BOTH.into_iter().filter(|&side| at != At::EveryAmount(side.other())) {
            let is_alike = realised.old == realised.new && self.openings[side].is_empty();
            if let Some(outcome) = outcomes[side].filter(|_| realised[side] != Node::FALSE && !is_alike) {
                let mut compiler = sides[side].compiler();
                let context = compiler.context(outcome, variations[side]);
                let mut ways = compiler.ways_under(outcome, context, meter)?;
                for (_, node) in &mut ways {
                    *node = self.joint.import(side, compiler.compiled(), *node, meter)?;
                }
                drop(compiler);
                let goal = Goal { outcomes, is_varied: at != At::Declared, realised, ways };
                questions[side] = Some(self.question(side, goal, meter)?);
            }
        }
        Ok(Contrast { budget: self.budget(), outcomes, questions })
    }

    /// For each side, the shared amounts over the ranges that `ranging` gives them.
    fn variations(&mut self, ranging: Side, meter: &mut Meter) -> Result<Pair<VariationId>, Halt> {
        if let Some(known) = self.variations[ranging] {
            return Ok(known);
        }
        let matching = &self.joint.matching;
        let reader = |side: Side| {
            let range = |ids: &Pair<VariableId>| {
                let (low, high) = matching.model(ranging).variables[ids[ranging]].ty.bounds();
                (ids[side], low..=high)
            };
            Reader {
                instance: &matching.instances[side],
                ranges: matching.amounts.iter().map(range).collect(),
                claim: &[],
            }
        };
        let [old, new] = Variation::shared(Side::BOTH.map(reader), Counts::TwoSided, &[], meter)?;
        let old = self.sides.old.compiler().vary(old);
        let new = self.sides.new.compiler().vary(new);
        Ok(*self.variations[ranging].insert(Pair { old, new }))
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
        let parts: Vec<&Part> = parts.iter().map(|&part| &self.parts[part]).collect();
        Question::new(&mut self.joint, self.sides, side, goal, &parts, opening, meter)
    }
}

impl Contrast {
    /// Lists at most `limit` coalitions in each direction.
    pub(super) fn decide(&self, limit: Limit) -> Result<Difference, Error> {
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
