//! A state and a route in which a given coalition is enough.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, Model, OutcomeId, RouteId, Value, VariableId};

use super::explain::{Run, runs_relied_on};
use super::sizes::OpenWitnesses;
use super::{Analysis, Kind, Sizes};
use crate::budget::{Budget, Meter};
use crate::check::Situation;
use crate::circuit::{Circuit, Input, Node, Shrinker};
use crate::compile::{Cone, RunFinder};
use crate::constraint::Constraint;
use crate::decide;
use crate::error::{Error, Halt};
use crate::instance::{ActorSet, Instance};
use crate::state::State;

#[derive(Clone, Debug)]
pub struct Witness {
    /// The least at which the coalition is enough. Empty without an open class.
    pub sizes: Sizes,
    pub state: State,
    /// `None` for an outcome with a requirement of its own.
    pub route: Option<RouteId>,
    /// The part of the state that the route depends on, for this coalition.
    pub matters: Vec<Constraint>,
    /// Every route by which it is enough in some state, if that was asked for.
    pub routes: Option<Vec<RouteId>>,
    /// A shortest run for each `eventually` that the coalition relies on.
    pub runs: Vec<Run>,
}

type Attributes = Vec<(VariableId, Value)>;

pub struct Witnesses {
    pub(super) instance: Arc<Instance>,
    /// For runs: who finds them, and the outcome with its attributes.
    pub(super) runs: Option<(Arc<RunFinder>, OutcomeId, Attributes)>,
    pub(super) budget: Arc<Budget>,
    pub(super) kind: Kind,
    pub(super) base: State,
    /// One for each root of the cone.
    pub(super) routes: Vec<Option<RouteId>>,
    pub(super) cone: Cone,
    pub(super) assumed: ActorSet,
    pub(super) finds_all_routes: bool,
    /// With it, the other fields are of the stand-ins.
    pub(super) open: Option<OpenWitnesses>,
}

impl Analysis {
    pub fn witnesses(&self, outcome: OutcomeId, kind: Kind) -> Result<Witnesses, Error> {
        self.witnesses_with(outcome, &[], kind)
    }

    /// [`Self::witnesses`], with other values for some of the outcome's attributes.
    pub(super) fn witnesses_with(
        &self,
        outcome: OutcomeId,
        attributes: &[(VariableId, Value)],
        kind: Kind,
    ) -> Result<Witnesses, Error> {
        match &self.open {
            Some(open) => self.open_witnesses(open, outcome, attributes, kind),
            None => self.anchored_witnesses(outcome, attributes, kind, None),
        }
    }

    /// The states are also admissible in the variables that `anchor` reads.
    pub(super) fn anchored_witnesses(
        &self,
        outcome: OutcomeId,
        attributes: &[(VariableId, Value)],
        kind: Kind,
        anchor: Option<Node>,
    ) -> Result<Witnesses, Error> {
        let mut meter = Meter::new(&self.budget);
        let mut compiler = self.compiler();
        let context = compiler.context_with(outcome, attributes);
        let (mut routes, roots): (Vec<_>, Vec<_>) =
            compiler.ways_under(outcome, context, &mut meter)?.into_iter().unzip();
        let mut cone = compiler.cone(&[&roots, anchor.as_slice()].concat(), &mut meter)?;
        cone.roots.truncate(roots.len());
        if kind == Kind::WorstStateBlockers {
            let any_route = cone.circuit.or(cone.roots.iter().copied());
            (routes, cone.roots) = (vec![None], vec![cone.blocking(any_route, &mut meter)?]);
        }
        let has_runs = kind != Kind::WorstStateBlockers && self.model().has_runs_or_vetoes;
        Ok(Witnesses {
            instance: self.instance.clone(),
            runs: has_runs.then(|| (self.finder.clone(), outcome, attributes.to_vec())),
            budget: self.budget.clone(),
            kind,
            base: compiler.base_state(),
            routes,
            cone,
            assumed: ActorSet::default(),
            finds_all_routes: false,
            open: None,
        })
    }
}

impl Witnesses {
    /// These join each set that is asked about.
    #[must_use]
    pub fn assuming(self, assumed: ActorSet) -> Self {
        Witnesses { assumed, ..self }
    }

    /// For those who only ask whether a coalition is enough.
    #[must_use]
    pub(super) fn without_runs(self) -> Self {
        Witnesses { runs: None, ..self }
    }

    #[must_use]
    pub fn with_all_routes(self, finds_all_routes: bool) -> Self {
        Witnesses { finds_all_routes, ..self }
    }

    /// For a coalition, the first route by which it is enough; `None` if it is not. For a blocker, a route
    /// that opens again if its first member takes part after all. For a worst-state blocker, a state in which it
    /// blocks, and no route.
    pub fn of(&self, set: &[ActorId]) -> Result<Option<Witness>, Error> {
        let named: ActorSet = set.iter().skip(usize::from(self.kind == Kind::Blockers)).copied().collect();
        let is_in = |actor| named.contains(actor) == (self.kind != Kind::Blockers) || self.assumed.contains(actor);
        let meter = &mut Meter::new(&self.budget);
        if let Some(open) = &self.open {
            return open.of(self, &named.union(&self.assumed), meter);
        }
        let mut found = self.find(&self.cone, is_in, meter)?;
        if let Some((witness, (finder, outcome, attributes))) = found.as_mut().zip(self.runs.as_ref()) {
            let coalition = self.instance.everyone().iter().filter(|&actor| is_in(actor)).collect();
            let situation = Situation::new(&**finder, &witness.state, &coalition).varying(attributes);
            witness.runs = runs_relied_on(situation, *outcome, meter)?;
        }
        Ok(found)
    }

    pub(super) fn find(
        &self,
        cone: &Cone,
        is_in: impl Fn(ActorId) -> bool,
        meter: &mut Meter,
    ) -> Result<Option<Witness>, Halt> {
        let model = self.instance.model();
        let (circuit, conditions) = cone.for_coalition(&[&cone.roots[..], &[cone.admissible]].concat(), is_in);
        meter.tick(cone.circuit.len())?;
        let mut first: Option<Witness> = None;
        for (&route, &condition) in self.routes.iter().zip(&conditions) {
            let admissible = if condition == Node::TRUE { Node::TRUE } else { conditions[self.routes.len()] };
            if let Some(found) = decide::satisfy(&circuit, &[(condition, true), (admissible, true)], meter)? {
                if let Some(routes) = first.as_mut().and_then(|first| first.routes.as_mut()) {
                    routes.extend(route);
                    continue;
                }
                let state = self.base.with(model, &found.atoms);
                let matters = what_matters(model, &circuit, condition, &state, meter)?
                    .expect("a witness state meets its condition");
                first = Some(Witness {
                    sizes: Sizes::new(),
                    state,
                    route,
                    matters,
                    routes: self.finds_all_routes.then(|| Vec::from_iter(route)),
                    runs: Vec::new(),
                });
                if !self.finds_all_routes {
                    break;
                }
            }
        }
        Ok(first)
    }
}

impl Cone {
    /// The node that holds for a set and an admissible state if everyone together meets `root` there, but not
    /// without the set.
    pub(super) fn blocking(&mut self, root: Node, meter: &mut Meter) -> Result<Node, Halt> {
        let realisable = self.circuit.assign(root, |input| matches!(input, Input::Member(_)).then_some(true));
        let blocked = self.circuit.dual(root);
        // A condition that always holds would still tie the independent parts of the circuit together.
        let can_fail =
            decide::satisfy(&self.circuit, &[(realisable, false), (self.admissible, true)], meter)?.is_some();
        Ok(if can_fail { self.circuit.and([realisable, blocked]) } else { blocked })
    }
}

/// As little of `state` as makes `condition` hold. `None`: it does not hold there.
pub(super) fn what_matters(
    model: &Model,
    circuit: &Circuit,
    condition: Node,
    state: &State,
    meter: &mut Meter,
) -> Result<Option<Vec<Constraint>>, Halt> {
    let atom = |input| if let Input::State(atom, holds) = input { Some((atom, holds)) } else { None };
    let on = |input| atom(input).is_some_and(|(atom, holds)| state.satisfies(model, atom) == holds);
    let kept = Shrinker::new(circuit, condition).shrink(on, |_| true, meter)?;
    Ok(kept.map(|kept| Constraint::of(model, &kept.into_iter().filter_map(atom).collect::<Vec<_>>())))
}
