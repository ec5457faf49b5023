//! What the plain evaluator reads an expression under, and the facts that it derives.

use authlens_grammar::model::{Action, ControlId, DefinitionId, OutcomeId, RouteId, Value, VariableId, VariableKind};

use super::runs::Guide;
use crate::instance::{ActorSet, Bound, Instance};
use crate::state::State;

/// An outcome with its declared attributes, or with those that its [`Valuation`] varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    pub(crate) outcome: OutcomeId,
    pub(crate) is_varied: bool,
}

impl Request {
    pub(crate) fn declared(outcome: OutcomeId) -> Self {
        Request { outcome, is_varied: false }
    }
}

/// The value of each variable.
#[derive(Clone, Copy)]
pub(crate) struct Valuation<'e> {
    pub(crate) instance: &'e Instance,
    pub(crate) state: &'e State,
    pub(crate) varied: &'e [(VariableId, Value)],
}

impl Valuation<'_> {
    pub(crate) fn of(&self, variable: VariableId, context: Option<Request>) -> Value {
        let model = self.instance.model();
        let varied = if context.is_some_and(|request| request.is_varied) { self.varied } else { &[] };
        match varied.iter().find(|(attribute, _)| *attribute == variable) {
            Some(&(_, value)) => value,
            None if model.variables[variable].kind == VariableKind::State => self.state.value(model, variable),
            None => self.instance.value(variable, context.map(|request| request.outcome)),
        }
    }
}

/// One coalition in one state.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'e> {
    pub(crate) values: Valuation<'e>,
    pub(crate) coalition: &'e ActorSet,
    /// Those outside the coalition oppose nothing, and take no routine step.
    pub(crate) has_dropouts: bool,
    pub(crate) guide: &'e dyn Guide,
}

impl<'e> Situation<'e> {
    pub(crate) fn new(guide: &'e dyn Guide, state: &'e State, coalition: &'e ActorSet) -> Self {
        let values = Valuation { instance: guide.instance(), state, varied: &[] };
        Situation { values, coalition, has_dropouts: false, guide }
    }

    /// Gives these attributes to the outcome that is asked about. An outcome that it names keeps its own.
    pub(crate) fn varying(self, varied: &'e [(VariableId, Value)]) -> Self {
        Situation { values: Valuation { varied, ..self.values }, ..self }
    }

    /// `instance` is the scenario in another store.
    pub(crate) fn at(self, instance: &'e Instance) -> Self {
        Situation { values: Valuation { instance, ..self.values }, ..self }
    }

    /// Those who must meet an action's requirement.
    pub(crate) fn taking(self, action: &Action) -> Self {
        let is_anyone = action.is_routine && !self.has_dropouts;
        Situation { coalition: if is_anyone { self.values.instance.everyone() } else { self.coalition }, ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    /// Whose attributes are in force.
    pub(crate) context: Option<Request>,
    pub(crate) locals: Vec<Bound>,
    /// On the right of `needs`, a principal means the member itself.
    pub(crate) in_person: bool,
}

impl Scope {
    pub(crate) fn of(request: Request) -> Self {
        Scope { context: Some(request), ..Scope::default() }
    }

    /// Inside an `eventually` or an `unopposed`, a principal means that it acts.
    pub(crate) fn enclosed(&self) -> Self {
        Scope { in_person: false, ..self.clone() }
    }
}

/// Something with a name, which holds or does not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Call(DefinitionId, Scope),
    Outcome(Request),
    Route(RouteId, Request),
    Control(ControlId, Option<Request>),
}
