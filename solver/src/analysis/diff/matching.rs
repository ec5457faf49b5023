//! One numbering for the principals, state variables and values of two models, matched by name.
//!
//! The new side keeps its numbers. What only the old side has comes after them.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use authlens_grammar::model::{ActorId, ClassId, Id, Model, Type, Value, VariableId, VariableKind};
use hashbrown::HashMap;

use super::{Pair, Side, by_name};
use crate::compile::World;

/// A state variable of either side or of both.
pub(super) struct Variable {
    pub(super) ids: Pair<Option<VariableId>>,
    /// Around the values of both sides.
    pub(super) bounds: (Value, Value),
    /// The joint number of each of the old side's named values, where that is not its own.
    renumbered: Option<Vec<Value>>,
}

impl Variable {
    pub(super) fn renumbering(&self, side: Side) -> Option<&[Value]> {
        self.renumbered.as_deref().filter(|_| side == Side::Old)
    }
}

pub(super) struct Matching {
    pub(super) worlds: Pair<Arc<World>>,
    pub(super) variables: BTreeMap<VariableId, Variable>,
    old_variables: HashMap<VariableId, VariableId>,
    /// For each class of principals, the other side's.
    classes: Pair<HashMap<ClassId, ClassId>>,
}

/// The state variables of each side that the other side lacks, or gives another kind of type.
pub fn unshared_variables(models: Pair<&Model>) -> Pair<Vec<VariableId>> {
    let pairs = state_variables(models);
    Pair::from_fn(|side| pairs.iter().filter(|ids| ids[side.other()].is_none()).filter_map(|ids| ids[side]).collect())
}

fn state_variables(models: Pair<&Model>) -> Vec<Pair<Option<VariableId>>> {
    let pairs = by_name(|side| {
        let states = models[side].variables.iter().filter(|(_, variable)| variable.kind == VariableKind::State);
        states.map(|(id, variable)| (variable.name.text.as_str(), id))
    });
    let split = |ids: Pair<Option<VariableId>>| {
        let kinds = Pair::from_fn(|side| ids[side].map(|id| discriminant(&models[side].variables[id].ty)));
        match kinds {
            Pair { old: Some(old), new: Some(new) } if old != new => {
                vec![Pair { old: None, ..ids }, Pair { new: None, ..ids }]
            }
            _ => vec![ids],
        }
    };
    pairs.into_iter().flat_map(split).collect()
}

fn variable(models: Pair<&Model>, ids: Pair<Option<VariableId>>) -> Variable {
    let types = Pair::from_fn(|side| ids[side].map(|id| &models[side].variables[id].ty));
    if let Pair { old: Some(Type::Named(old)), new: Some(Type::Named(new)) } = types {
        let mut numbers: HashMap<&String, Value> = new.iter().zip(0..).collect();
        let number = |name| {
            let next = numbers.len() as Value;
            *numbers.entry(name).or_insert(next)
        };
        let renumbered: Vec<Value> = old.iter().map(number).collect();
        let is_kept = renumbered.iter().zip(0..).all(|(&number, own)| number == own);
        let bounds = (0, numbers.len().saturating_sub(1) as Value);
        return Variable { ids, bounds, renumbered: (!is_kept).then_some(renumbered) };
    }
    let bounds = [types.old, types.new].into_iter().flatten().map(Type::bounds);
    let bounds = bounds.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))).unwrap_or_default();
    Variable { ids, bounds, renumbered: None }
}

impl Matching {
    pub(super) fn new(worlds: Pair<Arc<World>>) -> Self {
        let models = Pair::from_fn(|side| worlds[side].model());
        let (mut variables, mut old_variables) = (BTreeMap::new(), HashMap::new());
        for ids in state_variables(models) {
            let after_new = Id::new((models.new.variables.len() + variables.len()) as u32);
            let id = ids.new.unwrap_or(after_new);
            old_variables.extend(ids.old.map(|old| (old, id)));
            variables.insert(id, variable(models, ids));
        }
        let principals = by_name(|side| {
            let principals = models[side].classes.iter().filter(|(_, class)| !class.is_role);
            principals.map(|(id, class)| (class.name.text.as_str(), id))
        });
        let mut classes = Pair::<HashMap<_, _>>::default();
        for (old, new) in principals.into_iter().filter_map(|pair| pair.old.zip(pair.new)) {
            // `t` and `t[1]` are different names.
            if models.old.classes[old].indexed == models.new.classes[new].indexed {
                classes.old.insert(old, new);
                classes.new.insert(new, old);
            }
        }
        Matching { worlds, variables, old_variables, classes }
    }

    pub(super) fn model(&self, side: Side) -> &Model {
        self.worlds[side].model()
    }

    /// The other side's principal of the same name.
    pub(super) fn namesake(&self, side: Side, actor: ActorId) -> Option<ActorId> {
        let class = self.model(side).class_of(actor);
        let others = &self.model(side.other()).classes[*self.classes[side].get(&class)?].actors;
        let number = others.start + (actor.0 - self.model(side).classes[class].actors.start);
        others.contains(&number).then_some(ActorId(number))
    }

    pub(super) fn joint_member(&self, side: Side, actor: ActorId) -> u32 {
        match side {
            Side::New => actor.0,
            Side::Old => self.namesake(side, actor).map_or(self.model(Side::New).actor_count() + actor.0, |new| new.0),
        }
    }

    pub(super) fn own_actor(&self, side: Side, member: u32) -> Option<ActorId> {
        match (side, member.checked_sub(self.model(Side::New).actor_count())) {
            (Side::New, None) => Some(ActorId(member)),
            (Side::New, Some(_)) => None,
            (Side::Old, None) => self.namesake(Side::New, ActorId(member)),
            (Side::Old, Some(old)) => Some(ActorId(old)),
        }
    }

    pub(super) fn joint_variable(&self, side: Side, own: VariableId) -> VariableId {
        if side == Side::Old { self.old_variables[&own] } else { own }
    }

    pub(super) fn own_variable(&self, side: Side, joint: VariableId) -> Option<VariableId> {
        self.variables[&joint].ids[side]
    }

    /// `None` if the side lacks the variable or the value.
    pub(super) fn own_value(&self, side: Side, joint: VariableId, value: Value) -> Option<Value> {
        let variable = &self.variables[&joint];
        let (low, high) = self.model(side).variables[variable.ids[side]?].ty.bounds();
        match variable.renumbering(side) {
            Some(numbers) => numbers.iter().position(|&number| number == value).map(|own| own as Value),
            None => (low..=high).contains(&value).then_some(value),
        }
    }
}
