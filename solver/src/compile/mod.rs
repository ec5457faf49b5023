//! Compiles one scenario of a model into a circuit, on demand: only what a question reaches is ground.

mod admissible;
mod cone;
mod equations;
mod extreme;
mod fixpoint;
mod ground;
mod quorum;
mod scenario;

use std::sync::Arc;

use authlens_grammar::model::{ExprId, OutcomeId, RouteId, Value, VariableId};
use hashbrown::HashMap;

pub(crate) use cone::Cone;
pub use scenario::Scenario;
pub(crate) use scenario::{World, compare};

use crate::actors::ActorSet;
use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::error::{Error, Halt};
use crate::state::State;
use admissible::Admissible;
use equations::{Equations, Unknown};
use ground::{Frame, Grounder};

/// In its circuit, a member is an actor's number.
pub(crate) struct Compiler {
    world: Arc<World>,
    circuit: Circuit,
    equations: Equations,
    admissible: Admissible,
    negations: HashMap<Node, Node>,
    /// Each principal's input, or false while it has none.
    members: Vec<Node>,
    /// A constant to stand for every principal, in place of an input.
    extreme: Option<Node>,
    /// Outcomes with the same attributes share their stages: the first one asked for stands for them all.
    contexts: HashMap<Vec<(VariableId, Value)>, OutcomeId>,
}

impl Compiler {
    pub(crate) fn new(world: Arc<World>, meter: &mut Meter) -> Result<Self, Error> {
        let mut compiler = Compiler {
            circuit: Circuit::default(),
            equations: Equations::default(),
            admissible: Admissible::default(),
            negations: HashMap::new(),
            members: vec![Node::FALSE; world.model().actor_count() as usize],
            extreme: None,
            contexts: HashMap::new(),
            world,
        };
        compiler.admissible = Admissible::new(&mut compiler, meter)?;
        Ok(compiler)
    }

    pub(crate) fn outcome(&mut self, outcome: OutcomeId, meter: &mut Meter) -> Result<Node, Halt> {
        self.ground(meter, |grounder| grounder.unknown(Unknown::Outcome(outcome)))
    }

    /// The ways to realise an outcome: each route that can serve it, or its own requirement.
    pub(crate) fn ways(&mut self, outcome: OutcomeId, meter: &mut Meter) -> Result<Vec<(Option<RouteId>, Node)>, Halt> {
        let world = self.world.clone();
        if world.model().outcomes[outcome].body.is_some() {
            return Ok(vec![(None, self.outcome(outcome, meter)?)]);
        }
        let context = self.context(outcome);
        let mut ways = Vec::new();
        for route in world.model().routes.ids() {
            let node = self.ground(meter, |grounder| grounder.unknown(Unknown::Route(route, context)))?;
            if node != Node::FALSE {
                ways.push((Some(route), node));
            }
        }
        Ok(ways)
    }

    /// An expression outside any stage, under the attributes of `outcome`.
    pub(crate) fn expression(
        &mut self,
        expr: ExprId,
        outcome: Option<OutcomeId>,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        let mut frame = Frame::new(outcome.and_then(|outcome| self.context(outcome)));
        self.ground(meter, |grounder| grounder.expr(expr, &mut frame))
    }

    /// The right side of `needs`, for coalitions within `parties`.
    pub(crate) fn needed(
        &mut self,
        expr: ExprId,
        outcome: OutcomeId,
        parties: ActorSet,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        let mut frame = Frame { parties: Some(parties), ..Frame::new(self.context(outcome)) };
        self.ground(meter, |grounder| grounder.expr(expr, &mut frame))
    }

    /// Some admissible state.
    pub(crate) fn base_state(&self) -> State {
        self.admissible.example.clone()
    }

    pub(crate) fn context(&mut self, outcome: OutcomeId) -> Option<OutcomeId> {
        let attributes = &self.world.model().outcomes[outcome].attributes;
        (!attributes.is_empty()).then(|| *self.contexts.entry_ref(attributes.as_slice()).or_insert(outcome))
    }

    /// Grounds something and all that it reaches, and solves the equations on the way.
    fn ground(
        &mut self,
        meter: &mut Meter,
        start: impl FnOnce(&mut Grounder) -> Result<Node, Halt>,
    ) -> Result<Node, Halt> {
        let world = self.world.clone();
        let mut grounder = Grounder::new(self, &world, meter);
        let term = start(&mut grounder)?;
        grounder.define_deferred()?;
        fixpoint::solve(&mut self.circuit, &mut self.equations, term, meter)
    }
}
