//! Puts a gain in its side's own terms, and replays it on both models.

use std::collections::BTreeMap;

use authlens_grammar::model::{RouteId, Value, VariableId};

use super::conditions::{self, Values, literal};
use super::question::Question;
use super::{Sample, Side};
use crate::actors::ActorSet;
use crate::budget::Meter;
use crate::circuit::{Atom, Circuit, Input, Node, Shrinker};
use crate::error::{Error, Halt};
use crate::eval::{Evaluator, Scope};
use crate::state::{Constraint, State};

/// Replaying a coalition without each of its members in turn would be quadratic.
const MEMBERS_TO_DROP: usize = 8;

impl Question {
    /// `members` are ascending positions.
    pub(super) fn sample(&self, members: &[u32], values: &Values, meter: &mut Meter) -> Result<Sample, Error> {
        let (side, rival) = (self.side, self.side.other());
        let own = |&member: &u32| self.matching.own_actor(side, self.members[member as usize]);
        let coalition: ActorSet = members.iter().filter_map(own).collect();
        let is_unadmitted = self.opening.is_some() || !self.rival_admits(values, meter)?;
        let obstacle = if is_unadmitted && self.opening.is_none() { self.admissible } else { self.suffices }[rival];
        let (route, mut matters) = self.reasons(members, values, obstacle, meter)?;
        matters.extend(self.opening.iter().flat_map(|opening| &opening.matters));
        matters.sort_unstable_by_key(|constraint| constraint.variable);
        match self.state(side, values) {
            Some(state) if self.confirms(&coalition, &state, values, meter)? => {
                Ok(Sample { members: coalition.iter().collect(), state, route, matters, is_unadmitted })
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

    /// The side's state with these values. `None` if its types lack one of them.
    fn state(&self, side: Side, values: &Values) -> Option<State> {
        let roots = [self.goal.roots(), vec![self.admissible.old, self.admissible.new]].concat();
        let mut atoms = Vec::new();
        for joint in conditions::variables(&self.circuit, &roots) {
            if let Some(variable) = self.matching.own_variable(side, joint).filter(|_| !self.is_rivals(joint)) {
                let at_least = self.matching.own_value(side, joint, values.of(&self.matching, joint))?;
                atoms.push((Atom { variable, at_least }, true));
            }
        }
        Some(self.bases[side].with(self.matching.model(side), &atoms))
    }

    /// The first route that serves, and as little of the state as opens it and keeps `obstacle` false.
    fn reasons(
        &self,
        members: &[u32],
        values: &Values,
        obstacle: Node,
        meter: &mut Meter,
    ) -> Result<(Option<RouteId>, Vec<Constraint>), Halt> {
        let roots: Vec<Node> = [obstacle].into_iter().chain(self.goal.ways.iter().map(|way| way.1)).collect();
        let (mut circuit, roots) = self.circuit.restrict(&roots, |input| match input {
            Input::Member(member) => Some(members.binary_search(&member).is_ok()),
            _ => None,
        });
        let obstacle = conditions::favour(&mut circuit, roots[0], |variable| self.is_rivals(variable));
        let shut = circuit.dual(obstacle);
        let mut needed = |circuit: &Circuit, root| {
            let is_true = |(atom, holds): (Atom, bool)| !self.is_rivals(atom.variable) && values.satisfy(atom) == holds;
            Shrinker::new(circuit, root).shrink(|input| literal(input).is_some_and(is_true), |_| true, meter)
        };
        for (&(route, _), &way) in self.goal.ways.iter().zip(&roots[1..]) {
            let open = circuit.assign(way, |input| literal(input).map(|(atom, holds)| values.satisfy(atom) == holds));
            if open != Node::TRUE {
                continue;
            }
            let both = circuit.and([way, shut]);
            let (kept, pinned) = match needed(&circuit, both)? {
                Some(kept) => (kept, Vec::new()),
                // It takes a case for each value of the rival's own variables, so all that it reads may matter.
                None => (needed(&circuit, way)?.unwrap_or_default(), conditions::variables(&circuit, &[shut])),
            };
            return Ok((route, self.constraints(&kept, &pinned, values)));
        }
        Ok((None, Vec::new()))
    }

    /// The ranges that `kept` leave their variables, with each of `pinned` at its value.
    fn constraints(&self, kept: &[Input], pinned: &[VariableId], values: &Values) -> Vec<Constraint> {
        let (matching, side) = (&self.matching, self.side);
        let mut ranges = BTreeMap::new();
        for (Atom { variable, at_least }, holds) in kept.iter().copied().filter_map(literal) {
            let (low, high) = ranges.entry(variable).or_insert((0, Value::MAX));
            if holds { *low = at_least.max(*low) } else { *high = (at_least - 1).min(*high) }
        }
        ranges.extend(pinned.iter().map(|&joint| (joint, (values.of(matching, joint), values.of(matching, joint)))));
        let own = |(joint, (low, high)): (VariableId, (Value, Value))| {
            let variable = matching.own_variable(side, joint)?;
            let bounds = matching.model(side).variables[variable].ty.bounds();
            let (low, high) = match matching.variables[&joint].renumbering(side) {
                Some(_) => matching.own_value(side, joint, values.of(matching, joint)).map(|value| (value, value))?,
                None => (low.max(bounds.0), high.min(bounds.1)),
            };
            ((low, high) != bounds).then_some(Constraint { variable, low, high })
        };
        ranges.into_iter().filter_map(own).collect()
    }

    /// The rival is replayed with one choice of its own variables. An opening was replayed when it was found.
    fn confirms(&self, coalition: &ActorSet, state: &State, values: &Values, meter: &mut Meter) -> Result<bool, Halt> {
        let (side, rival) = (self.side, self.side.other());
        if !self.replay(side, coalition, state, meter)? {
            return Ok(false);
        }
        for member in coalition.iter().step_by(coalition.len().div_ceil(MEMBERS_TO_DROP).max(1)) {
            if self.replay(side, &coalition.difference(&ActorSet::single(member)), state, meter)? {
                return Ok(false);
            }
        }
        let lacks_outcome = self.goal.outcomes[side].is_some() && self.goal.outcomes[rival].is_none();
        let Some(state) = self.state(rival, values).filter(|_| !lacks_outcome && self.opening.is_none()) else {
            return Ok(true);
        };
        let namesakes = coalition.iter().filter_map(|actor| self.matching.namesake(side, actor)).collect();
        Ok(!self.replay(rival, &namesakes, &state, meter)?)
    }

    /// Whether the side's plain evaluator finds the state admissible and the outcome realised.
    fn replay(&self, side: Side, coalition: &ActorSet, state: &State, meter: &mut Meter) -> Result<bool, Halt> {
        let mut evaluator = Evaluator::new(&self.matching.worlds[side], state, coalition, meter);
        for &admit in &self.admits[side] {
            if !evaluator.holds(admit, &Scope::default())? {
                return Ok(false);
            }
        }
        self.goal.outcomes[side].map_or(Ok(true), |outcome| evaluator.realises(outcome))
    }
}
