//! The members of a model's sets.

mod actors;
mod cells;
mod condition;
mod derivation;
mod join;
mod possible;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::Diagnostic;
use crate::model::{Argument, Derived, GroupId, Local, Model, SetId, SetKind, TableId, Value};
use crate::nested;
use crate::walk::Piece;
pub use actors::ActorSet;
pub(crate) use cells::member_name;
pub use derivation::Link;
pub(crate) use join::MOST_BINDERS;
use join::RowIndex;

/// What a parameter, a `some` name or a binder stands for. A row is its number. The compiler's values may be symbolic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bound<V = Value> {
    Set(ActorSet),
    Value(V),
}

/// A value that may be symbolic. No set depends on one that is.
pub trait Known {
    fn known(&self) -> Option<Value>;
}

impl Known for Value {
    fn known(&self) -> Option<Value> {
        Some(*self)
    }
}

/// For a set outside any stage and any `some`.
pub const NO_LOCALS: &[Bound] = &[];

pub fn local_set<V>(locals: &[Bound<V>], local: Local) -> ActorSet {
    match &locals[local.0 as usize] {
        Bound::Set(set) => set.clone(),
        Bound::Value(_) => unreachable!("a value is read as a set"),
    }
}

pub fn local_value<V>(locals: &[Bound<V>], local: Local) -> &V {
    match &locals[local.0 as usize] {
        Bound::Value(value) => value,
        Bound::Set(_) => unreachable!("a set is read as a value"),
    }
}

/// Why a set has no members to give.
#[derive(Debug)]
pub enum Unfinished {
    /// The reader's `tick` said so.
    Stopped,
    Invalid(Box<Diagnostic>),
}

impl From<Diagnostic> for Unfinished {
    fn from(error: Diagnostic) -> Self {
        Unfinished::Invalid(Box::new(error))
    }
}

/// Some rows of one table, which binders pass over.
#[derive(Clone, Debug)]
pub struct Deleted {
    pub table: TableId,
    pub rows: HashSet<u32>,
}

/// What is known of a model's sets so far.
pub struct Membership {
    everyone: ActorSet,
    deleted: Option<Deleted>,
    groups: Vec<OnceLock<ActorSet>>,
    /// A group with its arguments, or a comprehension with the locals that it reads.
    derived: Mutex<HashMap<(Piece, Vec<Bound>), ActorSet>>,
    indexes: Mutex<HashMap<(TableId, Vec<usize>), RowIndex>>,
    /// With all in each var group who may ever be in it.
    fullest: OnceLock<Box<Membership>>,
}

/// Evaluates sets, cells and binders.
pub struct Reader<'r> {
    known: &'r Membership,
    /// If set, `known` has the fullest var groups, and a varying set gets all who may ever be in it.
    exact: Option<&'r Membership>,
    model: &'r Model,
    /// Is told of each few steps of work, and says whether to go on.
    tick: &'r mut dyn FnMut(usize) -> bool,
}

/// Each entry of these maps is whole, whatever a panic interrupted.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Membership {
    pub fn new(model: &Model) -> Self {
        Self::without(model, None)
    }

    pub fn without(model: &Model, deleted: Option<Deleted>) -> Self {
        let principals = model.classes.items().iter().filter(|class| !class.is_role);
        Membership {
            everyone: ActorSet::from_ranges(principals.map(|class| class.actors.clone())),
            deleted,
            groups: vec![OnceLock::new(); model.groups.len()],
            derived: Mutex::default(),
            indexes: Mutex::default(),
            fullest: OnceLock::new(),
        }
    }

    /// The same tables, with these members in some var groups.
    pub fn in_store(&self, groups: impl IntoIterator<Item = (GroupId, ActorSet)>) -> Self {
        let (derived, indexes, fullest) = Default::default();
        let mut known = vec![OnceLock::new(); self.groups.len()];
        groups.into_iter().for_each(|(group, members)| known[group.index()] = members.into());
        Membership {
            everyone: self.everyone.clone(),
            deleted: self.deleted.clone(),
            groups: known,
            derived,
            indexes,
            fullest,
        }
    }

    pub fn everyone(&self) -> &ActorSet {
        &self.everyone
    }

    pub fn deleted(&self) -> Option<&Deleted> {
        self.deleted.as_ref()
    }

    pub fn reader<'r>(&'r self, model: &'r Model, tick: &'r mut dyn FnMut(usize) -> bool) -> Reader<'r> {
        Reader { known: self, exact: None, model, tick }
    }
}

/// A value that is not known stands as 0, since nothing here reads it.
fn concrete<V: Known>(locals: &[Bound<V>]) -> Vec<Bound> {
    let concrete = |bound: &Bound<V>| match bound {
        Bound::Set(set) => Bound::Set(set.clone()),
        Bound::Value(value) => Bound::Value(value.known().unwrap_or(0)),
    };
    locals.iter().map(concrete).collect()
}

impl Reader<'_> {
    #[inline]
    fn tick(&mut self, steps: usize) -> Result<(), Unfinished> {
        if (self.tick)(steps) { Ok(()) } else { Err(Unfinished::Stopped) }
    }

    pub fn set<V: Known>(&mut self, set: SetId, locals: &[Bound<V>]) -> Result<ActorSet, Unfinished> {
        if let Some(exact) = self.exact.filter(|_| !self.model.is_varying(set)) {
            return exact.reader(self.model, self.tick).set(set, locals);
        }
        let members = match &self.model.sets[set].kind {
            SetKind::Everyone => return Ok(self.known.everyone.clone()),
            SetKind::Local(local) => return Ok(local_set(locals, *local)),
            SetKind::Group(group) => return self.group(*group),
            SetKind::Derived(derived) => return nested(|| self.derived(set, derived, locals)),
            SetKind::Union { actors, parts } if parts.is_empty() => ActorSet::from_ranges(actors.iter().cloned()),
            SetKind::Union { .. } => self.union(vec![set], locals)?,
            SetKind::Except(base, others) => nested(|| {
                let base = self.set(*base, locals)?;
                let is_sure = |other: &SetId| self.exact.is_none() || !self.model.is_varying(*other);
                let others = others.iter().copied().filter(is_sure).collect();
                Ok::<_, Unfinished>(base.difference(&self.union(others, locals)?))
            })?,
            SetKind::Within(base, others) => nested(|| {
                let base = self.set(*base, locals)?;
                others
                    .iter()
                    .try_fold(base, |kept, &other| Ok::<_, Unfinished>(kept.intersection(&self.set(other, locals)?)))
            })?,
        };
        self.tick(1 + members.ranges().len() / 4)?;
        Ok(members)
    }

    /// One without parameters.
    pub fn group(&mut self, group: GroupId) -> Result<ActorSet, Unfinished> {
        let known = &self.known.groups[group.index()];
        if let Some(members) = known.get() {
            return Ok(members.clone());
        }
        let members = self.union(vec![self.model.groups[group].set], NO_LOCALS)?;
        Ok(known.get_or_init(|| members).clone())
    }

    /// Walks through nested groups without evaluating each, which would be quadratic on a chain.
    fn union<V: Known>(&mut self, mut open: Vec<SetId>, locals: &[Bound<V>]) -> Result<ActorSet, Unfinished> {
        let (model, groups) = (self.model, &self.known.groups);
        let (mut ranges, mut seen) = (Vec::new(), HashSet::new());
        while let Some(set) = open.pop() {
            self.tick(1)?;
            match &model.sets[set].kind {
                SetKind::Union { actors, parts } => {
                    ranges.extend_from_slice(actors);
                    open.extend_from_slice(parts);
                }
                SetKind::Group(group) if !seen.insert(*group) => {}
                SetKind::Group(group) => match (groups[group.index()].get(), model.groups[*group].set) {
                    (Some(members), _) => ranges.extend_from_slice(members.ranges()),
                    (None, inner) if matches!(model.sets[inner].kind, SetKind::Union { .. } | SetKind::Group(_)) => {
                        open.push(inner)
                    }
                    (None, inner) => {
                        let members = self.set(inner, NO_LOCALS)?;
                        ranges.extend_from_slice(groups[group.index()].get_or_init(|| members).ranges());
                    }
                },
                _ => ranges.extend_from_slice(self.set(set, locals)?.ranges()),
            }
        }
        self.tick(ranges.len() / 4)?;
        Ok(ActorSet::from_ranges(ranges))
    }

    fn derived<V: Known>(
        &mut self,
        set: SetId,
        derived: &Derived,
        locals: &[Bound<V>],
    ) -> Result<ActorSet, Unfinished> {
        let model = self.model;
        match derived {
            Derived::Table(table) => Ok(ActorSet::from_ranges(model.tables[*table].actors.clone())),
            Derived::Cell(cell) => Ok(self.member_cell(*cell, locals)?.into_iter().collect()),
            Derived::BareCell(cell) => self.bare_cell(*cell, locals).map(ActorSet::single),
            Derived::Call(group, arguments) => {
                let arguments = self.arguments(arguments, &concrete(locals))?;
                self.remembered((Piece::Group(*group), arguments.clone()), |this| {
                    this.set(model.groups[*group].set, &arguments)
                })
            }
            Derived::Comprehension(element, binders) => {
                let locals = concrete(locals);
                let read = model.free_locals(Piece::Set(set)).into_iter().map(|local| locals[local.0 as usize].clone());
                self.remembered((Piece::Set(set), read.collect()), |this| {
                    let mut ranges = Vec::new();
                    this.each_binding(*binders, locals, None, &mut |this, locals| {
                        ranges.extend_from_slice(this.set(*element, locals)?.ranges());
                        // Many bindings may give the same members.
                        if ranges.len() > 2 * model.actor_count() as usize + 64 {
                            ranges = ActorSet::from_ranges(std::mem::take(&mut ranges)).ranges().to_vec();
                        }
                        Ok(true)
                    })?;
                    Ok(ActorSet::from_ranges(ranges))
                })
            }
        }
    }

    fn remembered(
        &mut self,
        key: (Piece, Vec<Bound>),
        find: impl FnOnce(&mut Self) -> Result<ActorSet, Unfinished>,
    ) -> Result<ActorSet, Unfinished> {
        self.tick(8)?;
        if let Some(members) = locked(&self.known.derived).get(&key) {
            return Ok(members.clone());
        }
        let members = find(self)?;
        Ok(locked(&self.known.derived).entry(key).or_insert(members).clone())
    }

    /// Of a group, or of a condition that reads no variable.
    fn arguments(&mut self, arguments: &[Argument], locals: &[Bound]) -> Result<Vec<Bound>, Unfinished> {
        let bind = |argument: &Argument| match argument {
            Argument::Set(set) => self.set(*set, locals).map(Bound::Set),
            Argument::Value(value) => self.fixed(value, locals).map(Bound::Value),
        };
        arguments.iter().map(bind).collect()
    }
}
