//! A model under one scenario: its actors, sets, controls and cells, and the values that are fixed before the state is.

mod cells;
mod controls;
mod distinctions;
mod membership;
mod orbits;
mod routes;
mod store;

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use authlens_grammar::members::{Known, Reader, Unfinished};
use authlens_grammar::model::{
    ActorId, Cell, ConfigId, FamilyId, GroupId, Key, Model, OutcomeId, SetId, Value, VariableId, VariableKind,
};
use hashbrown::HashMap;

pub use authlens_grammar::members::ActorSet;
pub(crate) use authlens_grammar::members::{Bound, NO_LOCALS, local_set, local_value};
pub(crate) use controls::Controls;
pub use membership::read_members;
pub(crate) use membership::{Membership, local_actor, local_sets};
pub(crate) use store::Store;

use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;
use cells::Cells;
use orbits::Orbits;
use routes::Routes;

/// A configuration, with some settings overridden.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub config: ConfigId,
    pub overrides: Vec<(VariableId, Value)>,
}

/// What is the same under every scenario.
pub(crate) struct Structure {
    model: Arc<Model>,
    membership: Membership,
    /// What a claim's own words read, if the system lacks some rows.
    original: Option<Arc<Structure>>,
    distinctions: Vec<ActorSet>,
    pub(crate) controls: Controls,
    pub(crate) cells: Cells,
    pub(crate) routes: Routes,
    orbits: OnceLock<Orbits>,
    /// Those that are controlled or not always present, and so do not simply act by taking part.
    indirect: ActorSet,
    /// Those that are present in some states only.
    conditional: ActorSet,
}

pub(crate) struct Instance {
    structure: Arc<Structure>,
    pub(crate) config: ConfigId,
    /// The settings that do not have their default, and the vars that a step has set. Ascending.
    pub(crate) settings: Vec<(VariableId, Value)>,
    /// During a run: its sets, and the var groups that a step has set.
    stored: Option<(Membership, Vec<ActorSet>)>,
}

impl Structure {
    pub(crate) fn new(model: Arc<Model>, meter: &mut Meter) -> Result<Arc<Self>, Halt> {
        Self::with_membership(Membership::new(&model), model, None, meter)
    }

    fn with_membership(
        membership: Membership,
        model: Arc<Model>,
        original: Option<Arc<Self>>,
        meter: &mut Meter,
    ) -> Result<Arc<Self>, Halt> {
        let memberships: Vec<&Membership> =
            [&membership].into_iter().chain(original.as_ref().map(|it| &it.membership)).collect();
        let distinctions = distinctions::distinctions(&model, &memberships, meter)?;
        let controls = Controls::new(&model, &membership, meter)?;
        let special = model.classes.items().iter().filter(|class| class.is_role || class.when.is_some());
        let indirect = ActorSet::from_ranges(special.map(|class| class.actors.clone())).union(controls.controlled());
        let conditional = model.classes.items().iter().filter(|class| class.when.is_some());
        let conditional = ActorSet::from_ranges(conditional.map(|class| class.actors.clone()));
        let (cells, routes, orbits) = (Cells::new(&model, &distinctions), Routes::new(&model), OnceLock::new());
        Ok(Arc::new(Structure {
            model,
            membership,
            original,
            distinctions,
            controls,
            cells,
            routes,
            orbits,
            indirect,
            conditional,
        }))
    }

    pub(crate) fn is_always_present(&self, actor: ActorId) -> bool {
        !self.conditional.contains(actor)
    }

    fn orbits(&self) -> &Orbits {
        self.orbits.get_or_init(|| Orbits::new(&self.model, &self.cells, &self.distinctions))
    }

    /// Whether `set` has the actor, one of its class, or one of its orbit.
    pub(crate) fn has_peer(&self, set: &ActorSet, actor: ActorId) -> bool {
        let class = &self.model.classes[self.model.class_of(actor)].actors;
        set.meets(class) || class.len() == 1 && set.overlaps(self.orbits().members(self.cells.number(actor)))
    }

    /// `set`, in parts that neither the model nor any of `named` tells apart, by their first members.
    pub(crate) fn interchangeable<'s>(
        &self,
        set: &ActorSet,
        named: impl Iterator<Item = &'s ActorSet> + Clone,
    ) -> Vec<ActorSet> {
        let runs = self.cells.interchangeable(set, named.clone());
        let (mut parts, mut positions) = (Vec::<Vec<_>>::new(), HashMap::new());
        for run in runs {
            let first = ActorId(run.start);
            let among: Vec<bool> = named.clone().map(|named| named.contains(first)).collect();
            let position =
                *positions.entry((self.orbits().number(self.cells.number(first)), among)).or_insert(parts.len());
            parts.resize_with(parts.len().max(position + 1), Vec::new);
            parts[position].push(run);
        }
        parts.into_iter().map(ActorSet::from_ranges).collect()
    }
}

impl Deref for Instance {
    type Target = Structure;

    fn deref(&self) -> &Structure {
        &self.structure
    }
}

impl Instance {
    pub(crate) fn new(structure: &Arc<Structure>, scenario: &Scenario) -> Self {
        let model = &structure.model;
        let given = model.configs[scenario.config].settings.iter().chain(&scenario.overrides);
        let mut settings: Vec<_> = given.rev().copied().collect();
        settings.order_by_key(|setting| setting.0);
        settings.dedup_by_key(|setting| setting.0);
        settings.retain(|&(setting, value)| {
            let variable = &model.variables[setting];
            assert!(variable.kind == VariableKind::Setting, "`{}` is set, but is no setting", variable.name.text);
            variable.default != Some(value)
        });
        Instance { structure: structure.clone(), config: scenario.config, settings, stored: None }
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    /// The value of a setting, or of an attribute as `outcome` declares it.
    pub(crate) fn value(&self, variable: VariableId, outcome: Option<OutcomeId>) -> Value {
        self.value_among(variable, outcome.map_or(&[], |outcome| &self.model.outcomes[outcome].attributes))
    }

    /// The value that the sorted list `given` has for a variable, or else the scenario's.
    pub(crate) fn value_among(&self, variable: VariableId, given: &[(VariableId, Value)]) -> Value {
        match (given.binary_search_by_key(&variable, |&(attribute, _)| attribute), self.fixed_value(variable)) {
            (Ok(position), _) => given[position].1,
            (Err(_), Some(value)) => value,
            (Err(_), None) => {
                unreachable!("`{}` is read where it has no value", self.model.variables[variable].name.text)
            }
        }
    }

    /// A setting's value or an attribute's default. `None` for a state, and for an attribute without a default.
    pub(crate) fn fixed_value(&self, variable: VariableId) -> Option<Value> {
        let position = self.settings.binary_search_by_key(&variable, |setting| setting.0);
        position.map_or(self.model.variables[variable].default, |position| Some(self.settings[position].1))
    }

    /// The same scenario, with the sets of the system as `membership` gives them.
    pub(crate) fn with_membership(&self, membership: Membership, meter: &mut Meter) -> Result<Self, Halt> {
        let structure =
            Structure::with_membership(membership, self.model.clone(), Some(self.structure.clone()), meter)?;
        Ok(Instance { structure, config: self.config, settings: self.settings.clone(), stored: None })
    }

    /// `is_claims`: a claim's own words ask.
    pub(crate) fn read<T>(
        &self,
        is_claims: bool,
        meter: &mut Meter,
        read: impl FnOnce(&mut Reader) -> Result<T, Unfinished>,
    ) -> Result<T, Halt> {
        let initial = &self.original.as_ref().filter(|_| is_claims).unwrap_or(&self.structure).membership;
        self.stored.as_ref().map_or(initial, |stored| &stored.0).read(&self.model, meter, read)
    }

    pub(crate) fn members_for<V: Known>(
        &self,
        is_claims: bool,
        set: SetId,
        locals: &[Bound<V>],
        meter: &mut Meter,
    ) -> Result<ActorSet, Halt> {
        self.read(is_claims, meter, |reader| reader.set(set, locals))
    }

    /// The members of a claim's set, which reads no parameter and no `some` name.
    pub(crate) fn closed_members(&self, set: SetId, meter: &mut Meter) -> Result<ActorSet, Halt> {
        self.members_for(true, set, NO_LOCALS, meter)
    }

    pub(crate) fn outcome<V: Known>(
        &self,
        family: FamilyId,
        keys: &[Key],
        locals: &[Bound<V>],
        meter: &mut Meter,
    ) -> Result<OutcomeId, Halt> {
        self.read(true, meter, |reader| reader.outcome(family, keys, locals, self.model.families[family].name.span))
    }

    /// `None` for one that is in error, which validation lets pass if nothing reads it.
    pub(crate) fn try_group(&self, group: GroupId, meter: &mut Meter) -> Result<Option<ActorSet>, Halt> {
        Ok(self.membership.try_read(&self.model, meter, |reader| reader.group(group))?.ok())
    }

    pub(crate) fn cell<V: Known>(&self, cell: Cell, locals: &[Bound<V>]) -> Value {
        self.membership.cell(&self.model, cell, locals)
    }

    pub(crate) fn everyone(&self) -> &ActorSet {
        self.membership.everyone()
    }

    pub(crate) fn indirect(&self) -> &ActorSet {
        &self.indirect
    }
}
