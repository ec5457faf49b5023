//! The store as bits: one for each who may be in a var group, and one for each value that a var may be given.
//!
//! A var has its initial value while none of its bits is set. In the compiler's circuit, a bit is an atom of a variable
//! past the model's own.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, Comparison, Fixed, GroupId, Operand, Update, VariableId};
use hashbrown::{HashMap, HashSet};

use crate::circuit::Node;
use crate::compile::ground::Grounder;
use crate::compile::{Compiler, Context, Quantity};
use crate::error::Halt;
use crate::runs::Literal;

/// What a bit says.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Member(GroupId, ActorId),
    Value(VariableId, Quantity),
}

#[derive(Default)]
pub(super) struct Store {
    slots: Vec<Slot>,
    bits: HashMap<Slot, u32>,
    values: HashMap<(VariableId, Context), Arc<[Quantity]>>,
}

impl Compiler {
    pub(super) fn bit(&mut self, slot: Slot) -> u32 {
        let (Store { slots, bits, .. }, first) = (&mut self.runs.store, self.instance.model().variables.len());
        *bits.entry(slot).or_insert_with_key(|slot| {
            slots.push(slot.clone());
            (first + slots.len() - 1) as u32
        })
    }

    /// `None` for the number of one of the model's variables.
    pub(super) fn slot(&self, bit: u32) -> Option<&Slot> {
        self.runs.store.slots.get((bit as usize).checked_sub(self.instance.model().variables.len())?)
    }

    pub(super) fn slot_is(&mut self, slot: Slot, value: bool) -> Node {
        Literal { bit: self.bit(slot), value }.node(&mut self.circuit)
    }

    pub(super) fn stored_literal(&self, node: Node) -> Option<Literal> {
        Literal::of(&self.circuit, node).filter(|literal| self.slot(literal.bit).is_some())
    }

    /// All that an action may give a var, but for its initial value.
    pub(super) fn later_values(&mut self, var: VariableId, run: Context) -> Arc<[Quantity]> {
        if let Some(known) = self.runs.store.values.get(&(var, run)) {
            return known.clone();
        }
        let (model, mut values) = (self.instance.model(), Vec::new());
        for effect in model.actions.items().iter().flat_map(|action| &action.effects) {
            match &effect.update {
                Update::Value(target, Fixed::Read(Operand::Cell(cell))) if *target == var => values
                    .extend(model.columns_of(cell.field).flat_map(|it| &it.1.values).map(|&it| Quantity::Known(it))),
                Update::Value(target, value) if *target == var => values.push(self.fixed(value, run, &[])),
                Update::Value(..) | Update::Members(..) => {}
            }
        }
        let mut seen = HashSet::<Quantity>::from([Quantity::Known(self.instance.value(var, None))]);
        values.retain(|value| seen.insert(value.clone()));
        self.runs.store.values.entry((var, run)).or_insert(values.into()).clone()
    }
}

impl Grounder<'_, '_> {
    pub(super) fn initial_value(&mut self, slot: &Slot) -> Result<bool, Halt> {
        let Slot::Member(group, actor) = *slot else { return Ok(false) };
        Ok(self.instance.read(false, self.meter, |reader| reader.group(group))?.contains(actor))
    }

    pub(in crate::compile) fn stored_comparison(
        &mut self,
        var: VariableId,
        how: Comparison,
        right: &Quantity,
        run: Context,
    ) -> Result<Node, Halt> {
        let at_first = self.compared(&Quantity::Known(self.instance.value(var, None)), how, right, run)?;
        // Either some value that passes has been given, or the initial one passes and none that fails has been.
        let (mut passing, mut none_fails) = (Vec::new(), vec![at_first]);
        for value in self.compiler.later_values(var, run).iter() {
            self.meter.tick(4)?;
            let (passes, slot) = (self.compared(value, how, right, run)?, Slot::Value(var, value.clone()));
            let [unset, set] = [false, true].map(|value| self.compiler.slot_is(slot.clone(), value));
            passing.extend((at_first != Node::TRUE).then(|| self.compiler.circuit.and([set, passes])));
            none_fails.push(self.compiler.circuit.or([unset, passes]));
        }
        passing.push(self.compiler.circuit.and(none_fails));
        Ok(self.compiler.circuit.or(passing))
    }
}
