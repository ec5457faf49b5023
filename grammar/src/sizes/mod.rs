//! Open classes, such as `helper[1..]`.
//!
//! A model that has one is checked at its least sizes, and keeps numbers free behind each such class. Every model that
//! is derived from it therefore numbers its actors alike.

mod cutoff;
mod stand_ins;

use crate::diagnostic::{Diagnostic, quoted};
use crate::members::ActorSet;
use crate::model::{ActorId, CellKind, ClassId, Model, NOBODY, SetId, SetKind};
use crate::name::normalize_name;

pub use cutoff::{Cutoff, Cutoffs, Obstacle};
pub use stand_ins::{StandIn, StandIns};

/// Each open class has numbers for this many members past its least size, which is enough for its stand-ins.
pub const LEAST_ROOM: u32 = 256;
pub(crate) const MOST_OPEN_CLASSES: usize = 256;
/// What the open classes may have between them, past their least sizes.
const MOST_ROOM: u64 = 4_000_000;

/// An open class whose size nothing has fixed.
#[derive(Clone, Debug)]
pub struct OpenClass {
    pub class: ClassId,
    /// How many of its instances have a number.
    pub room: u32,
    /// The instances that the model names. The others are interchangeable.
    pub named: ActorSet,
    /// The sets that are the class's bare name.
    pub(crate) mentions: Vec<SetId>,
}

/// What becomes of an open class, in place of the default.
#[derive(Clone, Copy)]
pub(crate) enum Sizing {
    Fixed(u32),
    Room(u32),
}

impl Model {
    /// The closed model in which each of [`Model::open`] has its size, from its least up to its room.
    pub fn at_sizes(&self, sizes: &[u32]) -> Model {
        assert_eq!(sizes.len(), self.open.len(), "an open class has no size");
        let mut model = self.clone();
        for (open, &size) in std::mem::take(&mut model.open).iter().zip(sizes) {
            let actors = &mut model.classes[open.class].actors;
            assert!((actors.len() as u32..=open.room).contains(&size), "an open class has no such size");
            actors.end = actors.start + size;
            open.mentions.iter().for_each(|&set| model.sets[set].kind = SetKind::of_actors(actors.clone()));
        }
        model
    }

    pub fn open_class(&self, class: ClassId) -> Option<&OpenClass> {
        self.open.iter().find(|open| open.class == class)
    }

    /// A class's actors; for an open one, all that have a number.
    pub fn possible_actors(&self, class: ClassId) -> ActorSet {
        let actors = &self.classes[class].actors;
        ActorSet::from_ranges(Some(
            actors.start..self.open_class(class).map_or(actors.end, |open| actors.start + open.room),
        ))
    }

    /// The instances of an open class that have a number and no name.
    pub fn unnamed(&self, open: &OpenClass) -> ActorSet {
        self.possible_actors(open.class).difference(&open.named)
    }

    /// The error of a question that has no answer for all sizes at once. `what` is its subject.
    pub fn needs_sizes(&self, what: &str) -> Diagnostic {
        let classes = self.open.iter().map(|open| &self.classes[open.class]);
        let flags: Vec<_> = classes.clone().map(|it| format!("--size {}={}", it.name.text, it.actors.len())).collect();
        let error = Diagnostic::error("size-needed", format!("{what} needs the size of each open class"));
        let error = classes.fold(error, |error, class| error.at(class.name.span, "this has any size"));
        error.help(format!("give one, as in {}", quoted(&flags.join(" "))))
    }

    /// Whether something in the model may tell any number of an open class's members apart.
    pub fn has_no_cutoff(&self) -> bool {
        !self.open.is_empty() && matches!(self.cutoffs(|_| 0), Err(Obstacle::Unbounded(_)))
    }

    /// The class that was declared open under this name.
    pub fn declared_open(&self, name: &str) -> Option<ClassId> {
        let name = normalize_name(name.trim_matches('`'));
        self.classes.iter().find(|(_, class)| class.least.is_some() && class.name.text == name).map(|(id, _)| id)
    }

    pub(crate) fn name_instance(&mut self, actor: ActorId) {
        let class = self.class_of(actor);
        if let Some(open) = self.open.iter_mut().find(|open| open.class == class && !open.named.contains(actor)) {
            open.named = open.named.union(&ActorSet::single(actor));
        }
    }

    pub(crate) fn name_instances_in_tables(&mut self) {
        if self.open.is_empty() {
            return;
        }
        let columns = self.tables.items().iter().flat_map(|table| &table.columns);
        let cells = columns.filter(|column| column.kind == CellKind::Member).flat_map(|column| &column.values);
        let named: ActorSet = cells.filter(|&&cell| cell != NOBODY).map(|&cell| ActorId(cell as u32)).collect();
        for open in &mut self.open {
            let instances = ActorSet::from_ranges([self.classes[open.class].actors.clone()]);
            open.named = open.named.union(&named.intersection(&instances));
        }
    }

    /// How to check the model again: with the sizes that were asked for, and room for each other class's cut-off.
    /// A name that is no open class of this model may be one of another.
    pub(crate) fn sizings(&self, asked: &[(String, u64)]) -> Result<Vec<(ClassId, Sizing)>, Diagnostic> {
        let mut sizings = Vec::new();
        for (class, size) in asked.iter().rev().filter_map(|(name, size)| Some((self.declared_open(name)?, *size))) {
            let (name, least) = (&self.classes[class].name, self.classes[class].actors.len());
            if size < least as u64 {
                let message = format!("{} cannot have the size {size}", quoted(&name.text));
                return Err(Diagnostic::error("invalid-size", message).at(name.span, format!("it has {least} or more")));
            }
            sizings.push((class, Sizing::Fixed(u32::try_from(size).unwrap_or(u32::MAX))));
        }
        if self.open.iter().any(|open| sizings.iter().all(|fixed| fixed.0 != open.class))
            && let Ok(cutoffs) = self.cutoffs(|variable| self.variables[variable].ty.bounds().1)
        {
            let wants_much = cutoffs.classes.iter().filter(|cutoff| cutoff.size > LEAST_ROOM.into()).count().max(1);
            for (open, cutoff) in self.open.iter().zip(cutoffs.classes) {
                let least = self.classes[open.class].actors.len() as u64;
                let room = cutoff.size.min(least + MOST_ROOM / wants_much as u64) as u32;
                sizings.extend((room > open.room).then_some((open.class, Sizing::Room(room))));
            }
        }
        Ok(sizings)
    }
}
