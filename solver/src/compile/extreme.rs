//! Compiling for the coalition of everyone, or of nobody. What is left of a requirement is a condition on the state.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, ExprId};

use super::equations::Frame;
use super::{Compiler, Context, Quantity};
use crate::budget::Meter;
use crate::circuit::{Circuit, Input, Node};
use crate::error::{Error, Halt};
use crate::instance::{Bound, Instance};

impl Compiler {
    pub(crate) fn extreme(instance: Arc<Instance>, all_take_part: bool, meter: &mut Meter) -> Result<Self, Error> {
        // So far only the `admit`s are ground, and they read no principal.
        Ok(Compiler { extreme: Some(Node::constant(all_take_part)), ..Compiler::new(instance, meter)? })
    }

    /// Any part of an expression, given the names in scope there. `in_person` is for the right of `needs`.
    pub(crate) fn subexpression(
        &mut self,
        expr: ExprId,
        context: Context,
        locals: &[Bound<Quantity>],
        in_person: bool,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        let parties = in_person.then(|| self.instance.everyone().clone());
        let mut frame = Frame { locals: locals.to_vec(), parties, ..Frame::new(context) };
        self.ground(meter, |grounder| grounder.expr(expr, &mut frame))
    }

    pub(crate) fn opposite(&mut self, condition: Node) -> Node {
        self.circuit.dual_remembering(condition, &mut self.negations)
    }

    /// What a requirement asks of the state when everyone takes part.
    pub(crate) fn for_everyone(&mut self, requirement: Node) -> Node {
        self.circuit.assign(requirement, |input| matches!(input, Input::Member(_)).then_some(true))
    }

    /// For combining the conditions that were compiled.
    pub(crate) fn gates(&mut self) -> &mut Circuit<ActorId> {
        &mut self.circuit
    }
}
