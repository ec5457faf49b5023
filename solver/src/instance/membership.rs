//! The members of a model's sets, under a budget.

use std::collections::BTreeMap;

use authlens_grammar::Diagnostic;
use authlens_grammar::members::{self, ActorSet, Bound, Deleted, Known, Reader, Unfinished, local_set};
use authlens_grammar::model::{ActorId, Cell, GroupId, Local, Model, SetId, Value};

use crate::budget::{Budget, Meter};
use crate::error::{Error, Halt};

/// The member of a set that is written bare, which validation has shown to have one.
pub(crate) fn local_actor<V>(locals: &[Bound<V>], local: Local) -> ActorId {
    match local_set(locals, local).ranges() {
        [run] if run.len() == 1 => ActorId(run.start),
        _ => unreachable!("a set that is written bare does not have one member"),
    }
}

pub(crate) fn local_sets<V>(locals: &[Bound<V>]) -> impl Iterator<Item = &ActorSet> + Clone {
    locals.iter().filter_map(|local| if let Bound::Set(set) = local { Some(set) } else { None })
}

/// Evaluates sets, and remembers the groups that were asked for.
pub(crate) struct Membership(members::Membership);

impl Membership {
    pub(crate) fn new(model: &Model) -> Self {
        Self::without(model, None)
    }

    pub(crate) fn without(model: &Model, deleted: Option<Deleted>) -> Self {
        Membership(members::Membership::without(model, deleted))
    }

    pub(super) fn in_store(&self, groups: &BTreeMap<GroupId, ActorSet>) -> Self {
        Membership(self.0.in_store(groups.iter().map(|(&group, members)| (group, members.clone()))))
    }

    pub(crate) fn everyone(&self) -> &ActorSet {
        self.0.everyone()
    }

    pub(crate) fn has_deleted_rows(&self) -> bool {
        self.0.deleted().is_some()
    }

    /// For a model that may not be valid.
    pub(crate) fn try_read<T>(
        &self,
        model: &Model,
        meter: &mut Meter,
        read: impl FnOnce(&mut Reader) -> Result<T, Unfinished>,
    ) -> Result<Result<T, Box<Diagnostic>>, Halt> {
        let mut halt = None;
        let mut tick = |steps| meter.tick(steps).map_err(|cause| halt = Some(cause)).is_ok();
        match read(&mut self.0.reader(model, &mut tick)) {
            Ok(found) => Ok(Ok(found)),
            Err(Unfinished::Invalid(error)) => Ok(Err(error)),
            Err(Unfinished::Stopped) => Err(halt.expect("only the meter stops a reader")),
        }
    }

    pub(crate) fn read<T>(
        &self,
        model: &Model,
        meter: &mut Meter,
        read: impl FnOnce(&mut Reader) -> Result<T, Unfinished>,
    ) -> Result<T, Halt> {
        Ok(self
            .try_read(model, meter, read)?
            .unwrap_or_else(|error| unreachable!("validation let pass: {}", error.message)))
    }

    pub(crate) fn of<V: Known>(
        &self,
        model: &Model,
        set: SetId,
        locals: &[Bound<V>],
        meter: &mut Meter,
    ) -> Result<ActorSet, Halt> {
        self.read(model, meter, |reader| reader.set(set, locals))
    }

    pub(crate) fn cell<V: Known>(&self, model: &Model, cell: Cell, locals: &[Bound<V>]) -> Value {
        self.0.reader(model, &mut |_| true).cell(cell, locals).expect("validation finds each cell")
    }
}

/// Reads sets that depend on no parameter, in a model that may not be valid.
pub fn read_members<T>(
    model: &Model,
    budget: &Budget,
    read: impl FnOnce(&mut Reader) -> Result<T, Unfinished>,
) -> Result<T, Error> {
    Membership::new(model).try_read(model, &mut Meter::new(budget), read)?.map_err(|error| Error::Invalid(vec![*error]))
}
