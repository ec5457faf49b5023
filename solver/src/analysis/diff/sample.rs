//! Puts a gain in its side's own terms, and replays it on both models.

use std::collections::BTreeMap;

use authlens_grammar::model::{RouteId, Value, VariableId};

use super::conditions::{self, Values, literal};
use super::question::Question;
use super::{Amount, Pair, Sample, Side};
use crate::budget::Meter;
use crate::check::{Evaluator, Scope, Situation};
use crate::circuit::{Atom, Circuit, Input, Node, Position, Shrinker};
use crate::constraint::Constraint;
use crate::error::{Error, Halt};
use crate::instance::ActorSet;
use crate::order::Order;
use crate::state::State;

/// Replaying a coalition without each of its members in turn would be quadratic.
const MEMBERS_TO_DROP: usize = 8;

struct Reasons {
    route: Option<RouteId>,
    matters: Vec<Constraint>,
    rival_matters: Vec<Constraint>,
}

impl Question {
    /// `members` are ascending positions.
    pub(super) fn sample(&self, members: &[Position], values: &Values, meter: &mut Meter) -> Result<Sample, Error> {
        let side = self.side;
        let own = |&member: &Position| self.matching.own_actor(side, self.members[member.index()]);
        let coalition: ActorSet = members.iter().filter_map(own).collect();
        let is_unadmitted = self.opening.is_some() || !self.rival_admits(values, meter)?;
        let Reasons { route, mut matters, rival_matters } = self.reasons(members, values, is_unadmitted, meter)?;
        matters.extend(self.opening.iter().flat_map(|opening| &opening.matters));
        matters.order_by_key(|constraint| constraint.variable);
        let amounts = self.amounts(values);
        match self.state(side, values) {
            Some(state)
                if self.is_minimal(&coalition, &state, &amounts, meter)?
                    && self.rival_fails(&coalition, values, &amounts, is_unadmitted, meter)? =>
            {
                let members = coalition.iter().collect();
                Ok(Sample { members, state, amounts, route, matters, rival_matters, is_unadmitted })
            }
            _ => Err(Error::Internal(match self.goal.outcomes[side] {
                Some(outcome) => format!("the change in `{}`", self.matching.model(side).outcomes[outcome].name.text),
                None => "the change in the admissible states".to_owned(),
            })),
        }
    }

    fn rival_admits(&self, values: &Values, meter: &mut Meter) -> Result<bool, Halt> {
        let shared = |input| {
            let (atom, holds) = literal(input).filter(|(atom, _)| !self.is_rivals(atom.variable))?;
            Some(values.satisfy(atom) == holds)
        };
        Ok(conditions::solve(&self.circuit, self.admissible[self.side.other()], shared, meter)?.is_some())
    }

    fn amounts(&self, values: &Values) -> Vec<Amount> {
        if !self.goal.is_varied {
            return Vec::new();
        }
        let read = conditions::variables(&self.circuit, &self.goal.roots());
        let amount = |&attribute: &Pair<VariableId>| {
            let (lowest, _) = self.matching.model(self.side).variables[attribute[self.side]].ty.bounds();
            let value = values.of(&self.matching, attribute.new).max(lowest);
            Amount { attribute, value, is_read: read.binary_search(&attribute.new).is_ok() }
        };
        self.matching.amounts.iter().map(amount).collect()
    }

    /// The side's state with these values. `None` if its types lack one of them.
    fn state(&self, side: Side, values: &Values) -> Option<State> {
        let roots = [self.goal.roots(), vec![self.admissible.old, self.admissible.new]].concat();
        let mut atoms = Vec::new();
        for joint in conditions::variables(&self.circuit, &roots) {
            if let Some(variable) = self.matching.own_state(side, joint) {
                let at_least = self.matching.own_value(side, joint, values.of(&self.matching, joint))?;
                atoms.push((Atom { variable, at_least }, true));
            }
        }
        Some(self.bases[side].with(self.matching.model(side), &atoms))
    }

    /// The first route that serves, and as little of the state as opens it and keeps the rival from following.
    fn reasons(
        &self,
        members: &[Position],
        values: &Values,
        is_unadmitted: bool,
        meter: &mut Meter,
    ) -> Result<Reasons, Halt> {
        let rival = self.side.other();
        let ways = self.goal.ways.iter().map(|way| way.1);
        let roots: Vec<Node> = [self.admissible[rival], self.goal.realised[rival]].into_iter().chain(ways).collect();
        let (mut circuit, roots) = self.circuit.restrict(&roots, |input| match input {
            Input::Member(member) => Some(members.binary_search(&member).is_ok()),
            _ => None,
        });
        let is_rivals = |variable| self.is_rivals(variable);
        let obstacle = if self.opening.is_some() {
            Node::FALSE
        } else if is_unadmitted {
            conditions::eliminate_pure_literals(&mut circuit, roots[0], is_rivals)
        } else if conditions::variables(&circuit, &roots[..2]).into_iter().any(is_rivals) {
            conditions::implies(&mut circuit, roots[0], roots[1])
        } else {
            circuit.and([roots[0], roots[1]])
        };
        let shut = circuit.dual(obstacle);
        // A state is unadmitted whatever the rival's own variables are, so the reason may not rest on them.
        let is_true =
            |(atom, holds): (Atom, bool)| !(is_unadmitted && is_rivals(atom.variable)) && values.satisfy(atom) == holds;
        let mut needed = |circuit: &Circuit, root| {
            Shrinker::new(circuit, root).shrink(|input| literal(input).is_some_and(is_true), |_| true, meter)
        };
        for (&(route, _), &way) in self.goal.ways.iter().zip(&roots[2..]) {
            let open = circuit.assign(way, |input| literal(input).map(|(atom, holds)| values.satisfy(atom) == holds));
            if open != Node::TRUE {
                continue;
            }
            let both = circuit.and([way, shut]);
            let (kept, pinned) = match needed(&circuit, both)? {
                Some(kept) => (kept, Vec::new()),
                // It takes a case for each value of the rival's own variables, so all that it reads may matter.
                None => {
                    let kept = needed(&circuit, way)?.unwrap_or_else(|| unreachable!("an open route does not hold"));
                    (kept, conditions::variables(&circuit, &[shut]))
                }
            };
            let matters = self.constraints(self.side, &kept, &pinned, values);
            let mut rivals = kept;
            rivals.retain(|&input| literal(input).is_some_and(|(atom, _)| is_rivals(atom.variable)));
            return Ok(Reasons { route, matters, rival_matters: self.constraints(rival, &rivals, &[], values) });
        }
        unreachable!("no route serves a coalition that suffices")
    }

    /// The ranges that `kept` leave this side's variables, with each of `pinned` at its value.
    fn constraints(&self, side: Side, kept: &[Input], pinned: &[VariableId], values: &Values) -> Vec<Constraint> {
        let matching = &self.matching;
        let mut ranges = BTreeMap::new();
        for (Atom { variable, at_least }, holds) in kept.iter().copied().filter_map(literal) {
            let (low, high) = ranges.entry(variable).or_insert((0, Value::MAX));
            if holds { *low = at_least.max(*low) } else { *high = (at_least - 1).min(*high) }
        }
        ranges.extend(pinned.iter().map(|&joint| (joint, (values.of(matching, joint), values.of(matching, joint)))));
        let own = |(joint, (low, high)): (VariableId, (Value, Value))| {
            let variable = matching.own_state(side, joint)?;
            let bounds = matching.model(side).variables[variable].ty.bounds();
            let (low, high) = match matching.variables[&joint].renumbering(side) {
                Some(_) => matching.own_value(side, joint, values.of(matching, joint)).map(|value| (value, value))?,
                None => (low.max(bounds.0), high.min(bounds.1)),
            };
            ((low, high) != bounds).then_some(Constraint { variable, low, high })
        };
        ranges.into_iter().filter_map(own).collect()
    }

    fn is_minimal(
        &self,
        coalition: &ActorSet,
        state: &State,
        amounts: &[Amount],
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        if self.replay(self.side, coalition, state, amounts, meter)? != Some(true) {
            return Ok(false);
        }
        for member in coalition.iter().step_by(coalition.len().div_ceil(MEMBERS_TO_DROP).max(1)) {
            let others = coalition.difference(&ActorSet::single(member));
            if self.replay(self.side, &others, state, amounts, meter)? != Some(false) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The rival is replayed with one choice of its own variables. An opening was replayed when it was found.
    fn rival_fails(
        &self,
        coalition: &ActorSet,
        values: &Values,
        amounts: &[Amount],
        is_unadmitted: bool,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let (side, rival) = (self.side, self.side.other());
        if self.opening.is_some() || self.goal.outcomes[side].is_some() && self.goal.outcomes[rival].is_none() {
            return Ok(true);
        }
        let namesakes = coalition.iter().filter_map(|actor| self.matching.namesake(side, actor)).collect();
        let realises = self
            .state(rival, values)
            .map_or(Ok(None), |state| self.replay(rival, &namesakes, &state, amounts, meter))?;
        Ok(realises == (!is_unadmitted).then_some(false))
    }

    /// Whether the side's plain evaluator finds the outcome realised. `None`: it does not admit the state.
    fn replay(
        &self,
        side: Side,
        coalition: &ActorSet,
        state: &State,
        amounts: &[Amount],
        meter: &mut Meter,
    ) -> Result<Option<bool>, Halt> {
        let varied: Vec<_> = amounts.iter().map(|amount| amount.on(side)).collect();
        let mut evaluator =
            Evaluator::new(Situation::new(&self.matching.finders[side], state, coalition).varying(&varied), meter);
        for &admit in &self.admits[side] {
            if !evaluator.holds(admit, &Scope::default())? {
                return Ok(None);
            }
        }
        self.goal.outcomes[side].map_or(Ok(true), |outcome| evaluator.realises(outcome)).map(Some)
    }
}
