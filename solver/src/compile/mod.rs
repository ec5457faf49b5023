//! Compiles one scenario of a model into a circuit, on demand: only what a question reaches is ground.

mod admissible;
mod alternatives;
mod coalition;
mod cone;
mod coverage;
mod environment;
mod equations;
mod extreme;
mod ground;
mod inputs;
mod nearby;
mod quorum;
mod rollback;
mod runs;
mod split;
mod values;
mod vary;

use std::sync::Arc;

use authlens_grammar::model::{ActorId, ExprId, OutcomeId, RouteId, Type, Value, VariableId};
use hashbrown::HashMap;

pub(crate) use cone::Cone;
pub(crate) use coverage::{Coverage, Hull};
pub(crate) use environment::{Change, Changes, Context, Quantity, VariationId};
pub(crate) use runs::RunFinder;
pub use runs::{Assigned, Invariant, InvariantGate};
pub(crate) use vary::{Counts, Reader, Variation};

use crate::budget::{Meter, Reservation};
use crate::circuit::{Circuit, Node, fixpoint};
use crate::error::{Error, Halt};
use crate::instance::{ActorSet, Instance};
use crate::state::State;
use crate::syntax::Side;
use admissible::Admissible;
use environment::{Environments, Moment};
use equations::{Equations, Frame, Unknown};
use ground::Grounder;

/// A route with its node, or without one an outcome's own requirement.
pub(crate) type Way = (Option<RouteId>, Node);

pub(crate) struct Compiler {
    instance: Arc<Instance>,
    circuit: Circuit<ActorId>,
    /// How many of the oldest nodes `admissible` may refer to.
    permanent_nodes: usize,
    equations: Equations,
    admissible: Admissible,
    negations: HashMap<Node, Node>,
    /// Each principal's input, or false while it has none. It is empty until one has.
    members: Vec<Node>,
    /// A constant to stand for every principal, in place of an input.
    extreme: Option<Node>,
    environments: Environments,
    prepared: coalition::Prepared,
    runs: runs::Runs,
}

impl Compiler {
    pub(crate) fn new(instance: Arc<Instance>, meter: &mut Meter) -> Result<Self, Error> {
        Self::with_changes(instance, Changes::new(), meter)
    }

    /// Compiles the system with some settings changed or free. Its claims are still read under the scenario.
    pub(crate) fn with_changes(instance: Arc<Instance>, changes: Changes, meter: &mut Meter) -> Result<Self, Error> {
        let mut compiler = Compiler {
            circuit: Circuit::new(meter.budget()),
            permanent_nodes: 0,
            equations: Equations::new(Reservation::new(meter.budget(), 0)),
            admissible: Admissible::default(),
            negations: HashMap::new(),
            members: Vec::new(),
            extreme: None,
            prepared: Default::default(),
            runs: Default::default(),
            environments: Environments::new(changes),
            instance,
        };
        compiler.admissible = Admissible::new(&mut compiler, meter)?;
        compiler.permanent_nodes = compiler.circuit.len();
        Ok(compiler)
    }

    pub(crate) fn outcome(&mut self, outcome: OutcomeId, meter: &mut Meter) -> Result<Node, Halt> {
        let context = self.context(outcome, None);
        self.request(outcome, context, meter)
    }

    /// Like [`Self::outcome`], with the attributes of `context`. An outcome that it names keeps its own.
    pub(crate) fn request(&mut self, outcome: OutcomeId, context: Context, meter: &mut Meter) -> Result<Node, Halt> {
        self.ground(meter, |grounder| grounder.unknown(Unknown::Outcome(outcome, context)))
    }

    /// The ways to realise an outcome: each route that can serve it, or its own requirement.
    pub(crate) fn ways(&mut self, outcome: OutcomeId, meter: &mut Meter) -> Result<Vec<Way>, Halt> {
        let context = self.context(outcome, None);
        self.ways_under(outcome, context, meter)
    }

    /// [`Self::ways`], with the attributes of `context`.
    pub(crate) fn ways_under(
        &mut self,
        outcome: OutcomeId,
        context: Context,
        meter: &mut Meter,
    ) -> Result<Vec<Way>, Halt> {
        let instance = self.instance.clone();
        if instance.model().outcomes[outcome].body.is_some() {
            return Ok(vec![(None, self.request(outcome, context, meter)?)]);
        }
        let mut ways = Vec::new();
        for route in self.routes_under(context) {
            let node = self.ground(meter, |grounder| grounder.unknown(Unknown::Route(route, context)))?;
            if node != Node::FALSE {
                ways.push((Some(route), node));
            }
        }
        Ok(ways)
    }

    /// In declaration order, the routes that are not plainly closed to the attributes of `context`.
    pub(crate) fn routes_under(&self, context: Context) -> Vec<RouteId> {
        self.instance.routes.open_to(|attribute| match self.environments.read(&self.instance, context, attribute) {
            Quantity::Known(value) => Some(value),
            Quantity::Free(_) | Quantity::Setting(..) | Quantity::Members(_) => None,
        })
    }

    /// An expression outside any stage.
    pub(crate) fn expression(&mut self, expr: ExprId, context: Context, meter: &mut Meter) -> Result<Node, Halt> {
        self.ground(meter, |grounder| grounder.expr(expr, &mut Frame::new(context)))
    }

    /// A claim's `when`.
    pub(crate) fn selection(
        &mut self,
        when: Option<ExprId>,
        context: Context,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        let context = self.environments.read_by(context, Side::Claim);
        when.map_or(Ok(Node::TRUE), |when| self.expression(when, context, meter))
    }

    /// The right side of `needs`, for coalitions within `parties`.
    pub(crate) fn needed(
        &mut self,
        expr: ExprId,
        context: Context,
        parties: ActorSet,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        let context = self.environments.read_by(context, Side::Claim);
        let mut frame = Frame { parties: Some(parties), ..Frame::new(context) };
        self.ground(meter, |grounder| grounder.expr(expr, &mut frame))
    }

    pub(crate) fn instance(&self) -> &Arc<Instance> {
        &self.instance
    }

    /// Some admissible state.
    pub(crate) fn base_state(&self) -> State {
        self.admissible.example.clone()
    }

    /// Every value that a changed integer setting can have.
    pub(crate) fn changed_integers(&self) -> Vec<Value> {
        let is_integer = |setting: VariableId| matches!(self.instance.model().variables[setting].ty, Type::Range(..));
        let changes = self.environments.changes.iter().filter(|(setting, _)| is_integer(**setting));
        changes.flat_map(|(_, change)| change.values()).copied().collect()
    }

    pub(crate) fn vary(&mut self, variation: Variation) -> VariationId {
        self.environments.add_variation(variation)
    }

    /// The attributes of an outcome. A variation applies only if the outcome has no `=`.
    pub(crate) fn context(&mut self, outcome: OutcomeId, variation: Option<VariationId>) -> Context {
        let declared = self.environments.declared(&self.instance, outcome);
        let variation = variation.filter(|_| self.instance.model().outcomes[outcome].body.is_none());
        variation.map_or(declared, |variation| self.environments.varied(declared, variation))
    }

    /// `context`, for a claim in which those outside the coalition have dropped out.
    pub(crate) fn with_dropouts(&mut self, context: Context) -> Context {
        let has_dropouts = self.instance.model().has_runs_or_vetoes;
        self.environments.at(context, Moment { has_dropouts, ..Moment::default() })
    }

    /// The attributes of an outcome, with other values for some of them.
    pub(crate) fn context_with(&mut self, outcome: OutcomeId, attributes: &[(VariableId, Value)]) -> Context {
        let declared = self.environments.declared(&self.instance, outcome);
        self.environments.overridden(declared, attributes)
    }

    /// Grounds something and all that it reaches, and solves the equations on the way.
    fn ground(
        &mut self,
        meter: &mut Meter,
        start: impl FnOnce(&mut Grounder) -> Result<Node, Halt>,
    ) -> Result<Node, Halt> {
        // A budget that has already ended costs no rollback.
        meter.tick(0)?;
        let (instance, nodes) = (self.instance.clone(), self.circuit.len());
        let mut grounder = Grounder::new(self, &instance, meter);
        start(&mut grounder)
            .and_then(|term| grounder.define_deferred().map(|()| term))
            .and_then(|term| fixpoint::solve(&mut self.circuit, &mut self.equations.system, term, meter))
            .inspect_err(|_| self.roll_back(nodes))
    }
}
