//! What each claim means. For each outcome it becomes a formula that is satisfiable exactly when it fails.

use std::collections::BTreeSet;
use std::sync::Arc;

use authlens_grammar::model::{
    Assertion, AssertionId, Claim, ExprKind, Fixed, Model, OutcomeId, RouteId, Type, VariableId, VariableKind,
};
use hashbrown::HashMap;

use crate::budget::Meter;
use crate::circuit::{Circuit, Node, Position, Weight};
use crate::compile::{Compiler, Cone, Context, Counts, Reader, Variation, Way};
use crate::decide::{self, Question};
use crate::error::Halt;
use crate::instance::{ActorSet, Instance};
use crate::sat::Alternatives;
use crate::syntax::{claim_roots, reached, variables};

/// The outcomes that a claim is about, whatever its `when` selects.
pub(crate) fn outcomes(model: &Model, assertion: &Assertion) -> Vec<OutcomeId> {
    match assertion.target {
        Some(outcome) => vec![outcome],
        None => model.outcomes.ids().filter(|&outcome| model.outcomes[outcome].weight > 0.0).collect(),
    }
}

/// The integer attributes that a `*` claim reads. They take every value in each outcome that has no `=`.
pub fn varied_attributes(model: &Model, assertion: &Assertion) -> BTreeSet<VariableId> {
    let is_varied = |id: &VariableId| {
        let variable = &model.variables[*id];
        variable.kind == VariableKind::Attribute && matches!(variable.ty, Type::Range(..))
    };
    let roots = claim_roots(assertion).filter(|_| assertion.target.is_none());
    reached(model, roots).flat_map(variables).filter(is_varied).collect()
}

/// Each outcome of a claim, with the attributes under which the claim sees it.
pub(crate) fn requests(
    compiler: &mut Compiler,
    assertion: &Assertion,
    meter: &mut Meter,
) -> Result<Vec<(OutcomeId, Context)>, Halt> {
    let instance = compiler.instance().clone();
    let model = instance.model();
    let (varied, mut variation) = (varied_attributes(model, assertion), None);
    if !varied.is_empty() {
        let range = |id: VariableId| (id, model.variables[id].ty.bounds().0..=model.variables[id].ty.bounds().1);
        let claim: Vec<_> = claim_roots(assertion).collect();
        let reader = Reader { instance: &instance, ranges: varied.into_iter().map(range).collect(), claim: &claim };
        let [varied] = Variation::shared([reader], counts(model, assertion), &compiler.changed_integers(), meter)?;
        variation = Some(compiler.vary(varied));
    }
    let outcomes = outcomes(model, assertion);
    meter.tick(outcomes.len())?;
    let request = |outcome| {
        let context = compiler.context(outcome, variation);
        (outcome, if matches!(assertion.claim, Claim::Survives(_)) { compiler.with_dropouts(context) } else { context })
    };
    Ok(outcomes.into_iter().map(request).collect())
}

/// Only a veto, and the right side of `needs`, want a threshold missed while the routes meet theirs. That side may
/// name a role.
fn counts(model: &Model, assertion: &Assertion) -> Counts {
    if model.has_runs_or_vetoes {
        return Counts::TwoSided;
    }
    let Claim::Needs(needed) = assertion.claim else { return Counts::OneSided };
    let roots = model.controls.items().iter().map(|control| control.by).chain([needed]);
    match reached(model, roots).any(|kind| matches!(kind, ExprKind::Threshold(Fixed::Read(_), _))) {
        true => Counts::TwoSided,
        false => Counts::OneSided,
    }
}

/// Whether the claim is vacuous unless someone can realise an outcome that it selects.
pub(crate) fn must_be_realisable(instance: &Instance, claim: Claim, meter: &mut Meter) -> Result<bool, Halt> {
    Ok(match claim {
        Claim::Needs(_) => true,
        Claim::Cannot(set) => instance.closed_members(set, meter)? != *instance.everyone(),
        Claim::Can(_) | Claim::Survives(_) => false,
    })
}

/// The stand-ins that are inside the coalition, and a node that reads whether each stand-in exists.
type StandIns = (ActorSet, Node);

/// One assertion, compiled for one scenario.
pub(crate) struct GroundClaim {
    pub(crate) instance: Arc<Instance>,
    pub(crate) assertion: AssertionId,
    pub(crate) claim: Claim,
    /// The set of `can` and `cannot`.
    pub(crate) coalition: ActorSet,
    pub(crate) cases: Vec<Case>,
    /// A case that was screened out keeps the claim from being vacuous.
    covers_more: bool,
}

/// Outcomes that the claim's `when` may select, and that the claim cannot tell apart.
#[derive(Clone)]
pub(crate) struct Case {
    /// In declaration order, and never empty.
    pub(crate) outcomes: Vec<OutcomeId>,
    pub(crate) cone: Cone,
    /// The state is admissible, and meets the `when`.
    pub(crate) selected: Node,
    pub(crate) when: Node,
    pub(crate) realised: Node,
    /// The right side of `needs`.
    pub(crate) needed: Node,
    pub(crate) ways: Vec<Way>,
}

impl GroundClaim {
    pub(crate) fn new(compiler: &mut Compiler, id: AssertionId, meter: &mut Meter) -> Result<Self, Halt> {
        Self::ground(compiler, id, false, None, meter)
    }

    pub(crate) fn with_stand_ins(
        compiler: &mut Compiler,
        id: AssertionId,
        stand_ins: StandIns,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        Self::ground(compiler, id, false, Some(stand_ins), meter)
    }

    /// Leaves out the cases that hold by the `admit`s of their own variables alone. Many claims that depend on one
    /// large web of `admit`s then do not each take it along.
    pub(crate) fn screened(compiler: &mut Compiler, id: AssertionId, meter: &mut Meter) -> Result<Self, Halt> {
        Self::ground(compiler, id, true, None, meter)
    }

    fn ground(
        compiler: &mut Compiler,
        id: AssertionId,
        screens: bool,
        stand_ins: Option<StandIns>,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let instance = compiler.instance().clone();
        let assertion = &instance.model().assertions[id];
        let coalition = match assertion.claim {
            Claim::Can(set) | Claim::Cannot(set) => instance.closed_members(set, meter)?,
            Claim::Needs(_) | Claim::Survives(_) => ActorSet::default(),
        };
        let (claim, cases) = (assertion.claim, Vec::new());
        let mut ground =
            GroundClaim { assertion: id, claim, coalition, cases, instance: instance.clone(), covers_more: false };
        let mut positions = HashMap::<Context, Option<usize>>::new();
        for (outcome, context) in requests(compiler, assertion, meter)? {
            let is_routed = instance.model().outcomes[outcome].body.is_none();
            if let Some(&position) = positions.get(&context).filter(|_| is_routed) {
                position.into_iter().for_each(|position| ground.cases[position].outcomes.push(outcome));
                continue;
            }
            let mut position = None;
            if let Some(mut roots) = Roots::new(compiler, assertion, (outcome, context), stand_ins.as_ref(), meter)?
                && !(screens && ground.narrows_to_nothing(compiler, &mut roots, meter)?)
                && !(screens && ground.screens_out(compiler, &roots, meter)?)
            {
                position = Some(ground.cases.len());
                ground.cases.push(roots.case(compiler.cone(&roots.nodes, meter)?));
            }
            positions.extend(is_routed.then_some((context, position)));
        }
        Ok(ground)
    }

    /// For a member of a family that says `cannot`, keeps of the outcome just what its coalition can use.
    fn narrows_to_nothing(
        &mut self,
        compiler: &mut Compiler,
        roots: &mut Roots,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let is_member = self.instance.model().assertions[self.assertion].family.is_some();
        if !is_member || !matches!(self.claim, Claim::Cannot(_)) || self.coalition == *self.instance.everyone() {
            return Ok(false);
        }
        self.covers_more = self.covers_more || compiler.is_realisable([roots.nodes[0], roots.nodes[1]], meter)?;
        for position in [1].into_iter().chain(3..roots.nodes.len()) {
            roots.nodes[position] = compiler.among(roots.nodes[position], &self.coalition, meter)?;
            if roots.nodes[1] == Node::FALSE {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn screens_out(&mut self, compiler: &mut Compiler, roots: &Roots, meter: &mut Meter) -> Result<bool, Halt> {
        const STEPS_PER_NODE: u64 = 256;
        let Some(cone) = compiler.relaxed_cone(&roots.nodes, meter)? else { return Ok(false) };
        let (circuit, goals) = self.violation(&roots.case(cone));
        let steps = STEPS_PER_NODE * circuit.size() as u64;
        let holds =
            meter.within(steps, |meter| decide::satisfy(&circuit, &goals, meter))?.is_some_and(|found| found.is_none());
        if holds && !self.covers_more {
            let must_be_realisable = must_be_realisable(&self.instance, self.claim, meter)?;
            let realised = if must_be_realisable { compiler.for_everyone(roots.nodes[1]) } else { Node::TRUE };
            let covered = compiler.gates().and([roots.nodes[0], realised]);
            self.covers_more = compiler.is_possible(covered, meter)?;
        }
        Ok(holds)
    }

    /// Values for nodes that can be had together exactly when the claim fails in this case: what is asked of the
    /// state, of the outcome, and of the coalition's size or members.
    pub(crate) fn violation(&self, case: &Case) -> (Circuit, [(Node, bool); 3]) {
        let roots = [case.selected, case.realised, case.needed];
        let (mut circuit, roots) = match self.claim {
            Claim::Can(_) | Claim::Cannot(_) => case.cone.for_coalition(&roots, |actor| self.coalition.contains(actor)),
            Claim::Needs(_) | Claim::Survives(_) => case.cone.circuit.restrict(&roots, |_| None),
        };
        let last = match self.claim {
            Claim::Needs(_) => (roots[2], false),
            Claim::Survives(dropouts) => {
                let members: Vec<(Node, Weight)> =
                    (0..case.cone.members.len()).map(|m| (circuit.member(Position::new(m)), 1)).collect();
                (circuit.threshold((members.len() as Weight).saturating_sub(dropouts.into()), members), true)
            }
            Claim::Can(_) | Claim::Cannot(_) => (Node::TRUE, true),
        };
        (circuit, [(roots[0], true), (roots[1], matches!(self.claim, Claim::Needs(_) | Claim::Cannot(_))), last])
    }

    /// A formula that is satisfiable exactly when the claim fails, or one of `duties` has a solution.
    pub(crate) fn formula(&self, duties: Vec<Question>, meter: &mut Meter) -> Result<Alternatives, Halt> {
        let question = |case| match self.claim {
            Claim::Needs(_) | Claim::Survives(_) => {
                let (circuit, goals) = self.violation(case);
                (circuit, goals.into())
            }
            Claim::Can(_) | Claim::Cannot(_) => self.unfolded_violation(case),
        };
        decide::any_of(self.cases.iter().map(question).chain(duties), meter)
    }

    /// For `can` and `cannot`. Putting the coalition into the circuit would often leave a proof nothing to show.
    fn unfolded_violation(&self, case: &Case) -> Question {
        let (mut circuit, roots) = case.cone.circuit.restrict(&[case.selected, case.realised], |_| None);
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for (member, &actor) in case.cone.members.iter().enumerate() {
            let side = if self.coalition.contains(actor) { &mut inside } else { &mut outside };
            side.push(circuit.member(Position::new(member)));
        }
        let (all_inside, any_outside) = (circuit.and(inside), circuit.or(outside));
        let realises = matches!(self.claim, Claim::Cannot(_));
        (circuit, vec![(roots[0], true), (roots[1], realises), (all_inside, true), (any_outside, false)])
    }

    pub(crate) fn fails(&self, meter: &mut Meter) -> Result<bool, Halt> {
        for case in &self.cases {
            let (circuit, goals) = self.violation(case);
            if decide::satisfy(&circuit, &goals, meter)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn is_vacuous(&self, meter: &mut Meter) -> Result<bool, Halt> {
        if self.covers_more {
            return Ok(false);
        }
        let must_be_realisable = must_be_realisable(&self.instance, self.claim, meter)?;
        for case in &self.cases {
            let realised = if must_be_realisable { case.realised } else { Node::TRUE };
            if case.cone.everyone_can_meet([case.selected, realised], meter)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A case in the compiler's circuit.
struct Roots {
    outcome: OutcomeId,
    /// The `when`, the outcome, the right side of `needs`, one for each of `routes`, and that of any stand-ins.
    nodes: Vec<Node>,
    routes: Vec<Option<RouteId>>,
}

impl Roots {
    /// `None` if the claim's `when` plainly does not select the outcome.
    fn new(
        compiler: &mut Compiler,
        assertion: &Assertion,
        (outcome, context): (OutcomeId, Context),
        stand_ins: Option<&StandIns>,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Halt> {
        let when = compiler.selection(assertion.when, context, meter)?;
        if when == Node::FALSE {
            return Ok(None);
        }
        let realised = compiler.request(outcome, context, meter)?;
        let needed = match assertion.claim {
            // A coalition that falls short still does without those whom the outcome never reads.
            Claim::Needs(needed) => {
                let read = compiler.support(realised);
                let parties = stand_ins.map_or(read.clone(), |(inside, _)| read.union(inside));
                compiler.needed(needed, context, parties, meter)?
            }
            Claim::Can(_) | Claim::Cannot(_) | Claim::Survives(_) => Node::FALSE,
        };
        let (routes, ways): (Vec<_>, Vec<_>) = compiler.ways_under(outcome, context, meter)?.into_iter().unzip();
        let nodes = [when, realised, needed].into_iter().chain(ways).chain(stand_ins.map(|it| it.1)).collect();
        Ok(Some(Roots { outcome, nodes, routes }))
    }

    fn case(&self, mut cone: Cone) -> Case {
        let (when, realised, needed) = (cone.roots[0], cone.roots[1], cone.roots[2]);
        let ways = self.routes.iter().copied().zip(cone.roots[3..].iter().copied()).collect();
        let selected = cone.circuit.and([when, cone.admissible]);
        Case { outcomes: vec![self.outcome], cone, selected, when, realised, needed, ways }
    }
}
