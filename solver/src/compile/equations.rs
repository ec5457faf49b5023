//! The ground equations: one for each stage, condition, route, control and outcome, with its arguments.

use authlens_grammar::model::{ActorId, ClassId, ControlId, DefinitionId, OutcomeId, RouteId};
use hashbrown::HashMap;

use super::environment::{Context, Quantity};
use super::inputs::EquationId;
use crate::budget::Reservation;
use crate::circuit::fixpoint;
use crate::instance::{ActorSet, Bound};

/// All that an expression's meaning depends on, besides the scenario.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Frame {
    pub(super) context: Context,
    pub(super) locals: Vec<Bound<Quantity>>,
    /// Actors that enclosing `some`s have chosen. The result only has to be right while they act.
    pub(super) chosen: ActorSet,
    /// On the right of `needs`, a principal means the member itself, and only these can be members.
    pub(super) parties: Option<ActorSet>,
}

impl Frame {
    pub(super) fn new(context: Context) -> Self {
        Frame { context, locals: Vec::new(), chosen: ActorSet::default(), parties: None }
    }
}

/// The left side of an equation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unknown {
    Call(DefinitionId, Frame),
    Outcome(OutcomeId, Context),
    Route(RouteId, Context),
    AnyRoute(Context),
    Control(ControlId, Context),
    /// Some control over the cell that starts with this actor is met.
    Controlled(ActorId, Context),
    Present(ClassId, Context),
}

#[derive(Default)]
pub(super) struct Equations {
    pub(super) numbers: HashMap<Unknown, EquationId>,
    /// A right side that is missing is being ground, or waits in `deferred`.
    pub(super) system: fixpoint::Equations,
    pub(super) deferred: Vec<(EquationId, Unknown)>,
    reservation: Reservation,
}

impl Equations {
    pub(super) fn new(reservation: Reservation) -> Self {
        Equations { reservation, ..Equations::default() }
    }

    pub(super) fn clear(&mut self) {
        *self = Equations::new(self.reservation.sibling());
    }

    pub(super) fn count_bytes(&mut self) {
        /// An estimate for a right side and the arguments that its key points to.
        const BYTES_PER_EQUATION: usize = 64;
        let tables = self.numbers.allocation_size() + self.system.solved.allocation_size();
        self.reservation.resize(tables + self.system.bodies.len() * BYTES_PER_EQUATION);
    }
}
