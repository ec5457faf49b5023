//! One numbering for the principals, state variables, integer attributes and values of two models, matched by name.
//!
//! The new side keeps its numbers. What only the old side has comes after them.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use authlens_grammar::model::{ActorId, ClassId, Id, Model, OutcomeId, Type, Value, VariableId, VariableKind};
use hashbrown::HashMap;

use super::{Pair, Side, by_name};
use crate::circuit::member_kind;
use crate::compile::RunFinder;
use crate::instance::Instance;

member_kind! {
    /// An actor of either side. The new side's come first, and one that both have is the new side's.
    pub(super) struct JointActor
}

/// A state variable of either side or of both, or an integer attribute of both.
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
    pub(super) instances: Pair<Arc<Instance>>,
    pub(super) finders: Pair<RunFinder>,
    pub(super) variables: BTreeMap<VariableId, Variable>,
    /// The integer attributes that both sides have.
    pub(super) amounts: Vec<Pair<VariableId>>,
    old_variables: HashMap<VariableId, VariableId>,
    /// For each class of principals, the other side's.
    classes: Pair<HashMap<ClassId, ClassId>>,
}

pub(super) fn outcomes(models: Pair<&Model>) -> Vec<Pair<Option<OutcomeId>>> {
    by_name(|side| models[side].outcomes.iter().map(|(id, outcome)| (outcome.name.text.as_str(), id)))
}

/// Whether an outcome's share of the measures differs.
pub fn is_reweighted(models: Pair<&Model>) -> bool {
    outcomes(models).iter().any(|ids| {
        let weights = Pair::from_fn(|side| ids[side].map(|id| models[side].outcomes[id].weight));
        weights.old != weights.new
    })
}

/// The state variables of each side that the other side lacks, or gives another kind of type.
pub fn unshared_variables(models: Pair<&Model>) -> Pair<Vec<VariableId>> {
    let pairs = state_variables(models);
    Pair::from_fn(|side| pairs.iter().filter(|ids| ids[side.other()].is_none()).filter_map(|ids| ids[side]).collect())
}

pub(super) fn variables(models: Pair<&Model>, kind: VariableKind) -> Vec<Pair<Option<VariableId>>> {
    by_name(|side| {
        let variables = models[side].variables.iter().filter(move |(_, variable)| variable.kind == kind);
        variables.map(|(id, variable)| (variable.name.text.as_str(), id))
    })
}

fn amounts(models: Pair<&Model>) -> Vec<Pair<VariableId>> {
    let is_integer = |ids: &Pair<VariableId>| {
        Side::BOTH.into_iter().all(|side| matches!(models[side].variables[ids[side]].ty, Type::Range(..)))
    };
    variables(models, VariableKind::Attribute).into_iter().filter_map(Pair::both).filter(is_integer).collect()
}

fn state_variables(models: Pair<&Model>) -> Vec<Pair<Option<VariableId>>> {
    let split = |ids: Pair<Option<VariableId>>| {
        let kinds = Pair::from_fn(|side| ids[side].map(|id| discriminant(&models[side].variables[id].ty)));
        match kinds {
            Pair { old: Some(old), new: Some(new) } if old != new => {
                vec![Pair { old: None, ..ids }, Pair { new: None, ..ids }]
            }
            _ => vec![ids],
        }
    };
    variables(models, VariableKind::State).into_iter().flat_map(split).collect()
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
    let bounds = bounds.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
    let bounds = bounds.unwrap_or_else(|| unreachable!("neither side has the variable"));
    Variable { ids, bounds, renumbered: None }
}

impl Matching {
    pub(super) fn new(instances: Pair<Arc<Instance>>) -> Self {
        let models = Pair::from_fn(|side| instances[side].model());
        let (mut variables, mut old_variables) = (BTreeMap::new(), HashMap::new());
        let amounts = amounts(models);
        for ids in state_variables(models).into_iter().chain(amounts.iter().map(|ids| ids.map(Some))) {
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
        let finders = Pair::from_fn(|side| RunFinder::new(instances[side].clone()));
        Matching { instances, finders, variables, amounts, old_variables, classes }
    }

    pub(super) fn model(&self, side: Side) -> &Model {
        self.instances[side].model()
    }

    /// The other side's principal of the same name.
    pub(super) fn namesake(&self, side: Side, actor: ActorId) -> Option<ActorId> {
        let class = self.model(side).class_of(actor);
        let others = &self.model(side.other()).classes[*self.classes[side].get(&class)?].actors;
        let number = others.start + (actor.0 - self.model(side).classes[class].actors.start);
        others.contains(&number).then_some(ActorId(number))
    }

    pub(super) fn joint_member(&self, side: Side, actor: ActorId) -> JointActor {
        JointActor(match side {
            Side::New => actor.0,
            Side::Old => self.namesake(side, actor).map_or(self.model(Side::New).actor_count() + actor.0, |new| new.0),
        })
    }

    pub(super) fn own_actor(&self, side: Side, JointActor(member): JointActor) -> Option<ActorId> {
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

    /// The side's own number for a joint variable, if it has that as a state.
    pub(super) fn own_state(&self, side: Side, joint: VariableId) -> Option<VariableId> {
        self.own_variable(side, joint).filter(|&own| self.model(side).variables[own].kind == VariableKind::State)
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
