//! Decides claims. For each outcome a claim becomes a formula that is satisfiable exactly when it fails.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, AssertionId, Claim, OutcomeId, RouteId};

use super::Analysis;
use super::witness::what_matters;
use crate::actors::ActorSet;
use crate::budget::{Budget, Meter};
use crate::circuit::{Circuit, Input, Node, Shrinker, Weight};
use crate::compile::{Compiler, Cone, World};
use crate::error::{Error, Halt};
use crate::eval::{Evaluator, Scope};
use crate::sat::{self, Assignment, Formula, Question};
use crate::state::{Constraint, State};

#[derive(Clone, Debug)]
pub enum Verdict {
    Holds { vacuous: bool },
    Fails(Counterexample),
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub outcome: OutcomeId,
    pub state: State,
    /// The part of the state that the failure depends on.
    pub matters: Vec<Constraint>,
    /// For `needs` and `cannot`, the route that the coalition takes.
    pub route: Option<RouteId>,
    /// The coalition, or for `survives` those that drop out.
    pub members: Vec<ActorId>,
}

/// One assertion, compiled for one scenario.
pub struct Obligation {
    world: Arc<World>,
    budget: Arc<Budget>,
    base: State,
    assertion: AssertionId,
    /// The set of `can` and `cannot`.
    coalition: ActorSet,
    cases: Vec<Case>,
}

/// An outcome that the claim's `when` may select.
struct Case {
    outcome: OutcomeId,
    cone: Cone,
    /// The state is admissible, and meets the `when`.
    selected: Node,
    when: Node,
    realised: Node,
    /// The right side of `needs`.
    needed: Node,
    ways: Vec<(Option<RouteId>, Node)>,
}

impl Analysis {
    pub fn obligation(&self, assertion: AssertionId) -> Result<Obligation, Error> {
        Ok(Obligation::new(self, &mut self.compiler(), assertion)?)
    }
}

impl Obligation {
    pub(super) fn new(analysis: &Analysis, compiler: &mut Compiler, id: AssertionId) -> Result<Self, Halt> {
        let meter = &mut Meter::new(&analysis.budget);
        let model = analysis.model();
        let assertion = &model.assertions[id];
        let outcomes = match assertion.target {
            Some(outcome) => vec![outcome],
            None => model.outcomes.ids().filter(|&outcome| model.outcomes[outcome].weight > 0.0).collect(),
        };
        let mut cases = Vec::new();
        for outcome in outcomes {
            let when = assertion.when.map_or(Ok(Node::TRUE), |when| compiler.expression(when, Some(outcome), meter))?;
            if when == Node::FALSE {
                continue;
            }
            let realised = compiler.outcome(outcome, meter)?;
            let needed = match assertion.claim {
                // A coalition that falls short still does without those whom the outcome never reads.
                Claim::Needs(needed) => compiler.needed(needed, outcome, compiler.support(realised), meter)?,
                _ => Node::FALSE,
            };
            let (routes, ways): (Vec<_>, Vec<_>) = compiler.ways(outcome, meter)?.into_iter().unzip();
            let mut cone = compiler.cone(&[&[when, realised, needed][..], &ways].concat(), meter)?;
            let (when, realised, needed) = (cone.roots[0], cone.roots[1], cone.roots[2]);
            let ways = routes.into_iter().zip(cone.roots[3..].iter().copied()).collect();
            let selected = cone.circuit.and([when, cone.admissible]);
            cases.push(Case { outcome, cone, selected, when, realised, needed, ways });
        }
        let coalition = match assertion.claim {
            Claim::Can(set) | Claim::Cannot(set) => analysis.world.roster.members(set, &[], meter)?,
            Claim::Needs(_) | Claim::Survives(_) => ActorSet::default(),
        };
        let (world, budget) = (analysis.world.clone(), analysis.budget.clone());
        Ok(Obligation { world, budget, base: compiler.base_state(), assertion: id, coalition, cases })
    }

    fn claim(&self) -> Claim {
        self.world.model().assertions[self.assertion].claim
    }

    /// An error means that the claim is neither proved nor refuted.
    pub fn decide(&self) -> Result<Verdict, Error> {
        let meter = &mut Meter::new(&self.budget);
        let mut vacuous = true;
        for case in &self.cases {
            meter.tick(1)?;
            let (circuit, goals) = self.violation(case);
            if let Some(found) = sat::satisfy(&circuit, &goals, meter)? {
                let counterexample = self.counterexample(case, &found, meter)?;
                if !self.confirms(&counterexample, meter)? {
                    let name = &self.world.model().assertions[self.assertion].name.text;
                    return Err(Error::Internal(format!("the counterexample to `{name}` failed its recheck")));
                }
                return Ok(Verdict::Fails(counterexample));
            }
            vacuous = vacuous && !self.has_substance(case, meter)?;
        }
        Ok(Verdict::Holds { vacuous })
    }

    /// Values for nodes that can be had together exactly when the claim fails for this outcome.
    fn violation(&self, case: &Case) -> Question {
        let claim = self.claim();
        let roots = [case.selected, case.realised, case.needed];
        let (mut circuit, roots) = match claim {
            Claim::Can(_) | Claim::Cannot(_) => case.cone.for_coalition(&roots, |actor| self.coalition.contains(actor)),
            Claim::Needs(_) | Claim::Survives(_) => case.cone.circuit.restrict(&roots, |_| None),
        };
        let last = match claim {
            Claim::Needs(_) => (roots[2], false),
            Claim::Survives(dropouts) => {
                let members: Vec<(Node, Weight)> =
                    (0..case.cone.members.len() as u32).map(|m| (circuit.member(m), 1)).collect();
                (circuit.threshold((members.len() as Weight).saturating_sub(dropouts.into()), members), true)
            }
            Claim::Can(_) | Claim::Cannot(_) => (Node::TRUE, true),
        };
        (circuit, vec![(roots[0], true), (roots[1], matches!(claim, Claim::Needs(_) | Claim::Cannot(_))), last])
    }

    /// A formula that is satisfiable exactly when the claim fails.
    pub(super) fn formula(&self, meter: &mut Meter) -> Result<Formula, Halt> {
        let question = |case| match self.claim() {
            Claim::Needs(_) | Claim::Survives(_) => self.violation(case),
            Claim::Can(_) | Claim::Cannot(_) => self.unfolded_violation(case),
        };
        sat::any_of(self.cases.iter().map(question), meter)
    }

    /// For `can` and `cannot`. Putting the coalition into the circuit would often leave a proof nothing to show.
    fn unfolded_violation(&self, case: &Case) -> Question {
        let (mut circuit, roots) = case.cone.circuit.restrict(&[case.selected, case.realised], |_| None);
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for (member, &actor) in case.cone.members.iter().enumerate() {
            let side = if self.coalition.contains(actor) { &mut inside } else { &mut outside };
            side.push(circuit.member(member as u32));
        }
        let (all_inside, any_outside) = (circuit.and(inside), circuit.or(outside));
        let realises = matches!(self.claim(), Claim::Cannot(_));
        (circuit, vec![(roots[0], true), (roots[1], realises), (all_inside, true), (any_outside, false)])
    }

    /// Whether this outcome keeps the claim from being vacuous.
    fn has_substance(&self, case: &Case, meter: &mut Meter) -> Result<bool, Halt> {
        let must_be_realisable = match self.claim() {
            Claim::Needs(_) => true,
            Claim::Cannot(_) => self.coalition != *self.world.roster.everyone(),
            Claim::Can(_) | Claim::Survives(_) => false,
        };
        let (circuit, roots) = case
            .cone
            .for_coalition(&[case.selected, if must_be_realisable { case.realised } else { Node::TRUE }], |_| true);
        Ok(sat::satisfy(&circuit, &[(roots[0], true), (roots[1], true)], meter)?.is_some())
    }

    fn counterexample(&self, case: &Case, found: &Assignment, meter: &mut Meter) -> Result<Counterexample, Halt> {
        let (model, claim, cone) = (self.world.model(), self.claim(), &case.cone);
        let state = self.base.with(model, &found.atoms);
        let (mut circuit, roots) = cone.circuit.restrict(&[case.realised], |input| match input {
            Input::State(atom, holds) => Some(state.satisfies(model, atom) == holds),
            _ => None,
        });
        let was_found = |member: u32| found.members.binary_search(&member).is_ok();
        let mut minimal = |circuit: &Circuit, root, is_in: &dyn Fn(u32) -> bool| {
            let kept = Shrinker::new(circuit, root)
                .members(|input| matches!(input, Input::Member(member) if is_in(member)), meter)?;
            Ok::<ActorSet, Halt>(kept.into_iter().flatten().map(|member| cone.members[member as usize]).collect())
        };
        let members = match claim {
            Claim::Needs(_) => minimal(&circuit, roots[0], &was_found)?,
            Claim::Cannot(_) => {
                minimal(&circuit, roots[0], &|member| self.coalition.contains(cone.members[member as usize]))?
            }
            Claim::Can(_) => self.coalition.clone(),
            Claim::Survives(_) => {
                let blocked = circuit.dual(roots[0]);
                minimal(&circuit, blocked, &|member| !was_found(member))?
            }
        };

        let roots: Vec<Node> =
            [case.when, case.realised, case.needed].into_iter().chain(case.ways.iter().map(|way| way.1)).collect();
        let (mut circuit, roots) =
            cone.for_coalition(&roots, |actor| members.contains(actor) != matches!(claim, Claim::Survives(_)));
        let reasons: Vec<(Option<RouteId>, Node)> = match claim {
            Claim::Can(_) | Claim::Survives(_) => vec![(None, circuit.dual(roots[1]))],
            Claim::Needs(_) | Claim::Cannot(_) => {
                case.ways.iter().map(|way| way.0).zip(roots[3..].iter().copied()).collect()
            }
        };
        let unmet = circuit.dual(roots[2]);
        let (mut route, mut matters) = (None, Vec::new());
        for (way, reason) in reasons {
            let failure = circuit.and([roots[0], reason, unmet]);
            if let Some(constraints) = what_matters(model, &circuit, failure, &state, meter)? {
                (route, matters) = (way, constraints);
                break;
            }
        }
        Ok(Counterexample { outcome: case.outcome, state, matters, route, members: members.iter().collect() })
    }

    pub(crate) fn confirms(&self, counterexample: &Counterexample, meter: &mut Meter) -> Result<bool, Halt> {
        breaks(&self.world, self.assertion, counterexample, meter)
    }
}

/// Replays a counterexample on the model itself.
pub(super) fn breaks(
    world: &World,
    assertion: AssertionId,
    counterexample: &Counterexample,
    meter: &mut Meter,
) -> Result<bool, Halt> {
    let Counterexample { outcome, state, members, .. } = counterexample;
    let assertion = &world.model().assertions[assertion];
    let named: ActorSet = members.iter().copied().collect();
    let (coalition, claimed) = match assertion.claim {
        Claim::Survives(_) => (world.roster.everyone().difference(&named), ActorSet::default()),
        Claim::Can(set) | Claim::Cannot(set) => (named, world.roster.members(set, &[], meter)?),
        Claim::Needs(_) => (named, ActorSet::default()),
    };
    let mut evaluator = Evaluator::new(world, state, &coalition, meter);
    let scope = Scope::of(*outcome);
    if !evaluator.state_is_admissible()? || !assertion.when.map_or(Ok(true), |when| evaluator.holds(when, &scope))? {
        return Ok(false);
    }
    let realises = evaluator.realises(*outcome)?;
    Ok(match assertion.claim {
        Claim::Needs(needed) => realises && !evaluator.holds(needed, &Scope { in_person: true, ..scope })?,
        Claim::Cannot(_) => realises && coalition.difference(&claimed).is_empty(),
        Claim::Can(_) => !realises && coalition == claimed,
        Claim::Survives(dropouts) => !realises && members.len() as u64 <= dropouts,
    })
}
