//! Every declared name of a program, and which of them a file sees.

use std::ops::Range;

use hashbrown::HashMap;

use super::reach::Reach;
use crate::model::{
    ActionId, AssertionId, ClassId, ConfigId, DefinitionId, GroupId, Model, Name, OutcomeId, RouteId, TableId,
    VariableId,
};
use crate::name::Symbol;
use crate::source::FileId;

/// What a declaration declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Thing {
    Class(ClassId),
    Group(GroupId),
    Table(TableId),
    Variable(VariableId),
    Condition(DefinitionId),
    Stage(DefinitionId),
    Outcome(OutcomeId),
    Route(RouteId),
    Config(ConfigId),
    Assertion(AssertionId),
    Action(ActionId),
}

impl Thing {
    /// Expressions can name only what is in namespace 0.
    pub(super) fn namespace(self) -> u8 {
        self.kind().saturating_sub(5)
    }

    /// Things of different kinds are never confused in results.
    pub(super) fn kind(self) -> u8 {
        match self {
            Thing::Class(_) => 0,
            Thing::Group(_) | Thing::Table(_) => 1,
            Thing::Variable(_) => 2,
            Thing::Condition(_) => 3,
            Thing::Stage(_) => 4,
            Thing::Outcome(_) => 5,
            Thing::Route(_) => 6,
            Thing::Config(_) => 7,
            Thing::Assertion(_) => 8,
            Thing::Action(_) => 9,
        }
    }

    pub(super) fn name(self, model: &Model) -> &Name {
        match self {
            Thing::Class(id) => &model.classes[id].name,
            Thing::Group(id) => &model.groups[id].name,
            Thing::Table(id) => &model.tables[id].name,
            Thing::Variable(id) => &model.variables[id].name,
            Thing::Condition(id) | Thing::Stage(id) => &model.definitions[id].name,
            Thing::Outcome(id) => &model.outcomes[id].name,
            Thing::Route(id) => &model.routes[id].name,
            Thing::Config(id) => &model.configs[id].name,
            Thing::Assertion(id) => &model.assertions[id].name,
            Thing::Action(id) => &model.actions[id].name,
        }
    }

    pub(super) fn name_mut(self, model: &mut Model) -> &mut Name {
        match self {
            Thing::Class(id) => &mut model.classes[id].name,
            Thing::Group(id) => &mut model.groups[id].name,
            Thing::Table(id) => &mut model.tables[id].name,
            Thing::Variable(id) => &mut model.variables[id].name,
            Thing::Condition(id) | Thing::Stage(id) => &mut model.definitions[id].name,
            Thing::Outcome(id) => &mut model.outcomes[id].name,
            Thing::Route(id) => &mut model.routes[id].name,
            Thing::Config(id) => &mut model.configs[id].name,
            Thing::Assertion(id) => &mut model.assertions[id].name,
            Thing::Action(id) => &mut model.actions[id].name,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) symbol: Symbol,
    pub(super) thing: Thing,
    pub(super) file: FileId,
    pub(super) is_standard: bool,
    /// Its declaration was refused, so its uses are not judged.
    pub(super) is_broken: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Found {
    Nothing,
    One(Entry),
    Ambiguous(Entry, Entry),
}

pub(super) struct Scope {
    reach: Reach,
    /// Once indexed, sorted by symbol, namespace, standard or not, rank and file.
    pub(super) entries: Vec<Entry>,
    /// By symbol: its entries in namespace 0.
    by_symbol: Vec<Range<u32>>,
    /// What files found among their imports.
    imported: HashMap<(FileId, Symbol), Found>,
}

impl Scope {
    pub(super) fn new(reach: Reach) -> Self {
        Self { reach, entries: Vec::new(), by_symbol: Vec::new(), imported: HashMap::new() }
    }

    /// Call once, between declaring and finding.
    pub(super) fn index(&mut self, symbols: usize) {
        let reach = &self.reach;
        self.entries.sort_by(|a, b| {
            let rest = |entry: &Entry| (entry.thing.namespace(), entry.is_standard, reach.rank(entry.file), entry.file);
            a.symbol.cmp(&b.symbol).then_with(|| rest(a).cmp(&rest(b)))
        });
        self.by_symbol = vec![0..0; symbols];
        for (at, entry) in (0..).zip(&self.entries).filter(|(_, entry)| entry.thing.namespace() == 0) {
            let range = &mut self.by_symbol[entry.symbol.index()];
            *range = if range.end == 0 { at } else { range.start }..at + 1;
        }
    }

    /// The nearest declaration of a name, seen from `file`.
    #[inline]
    pub(super) fn find(&mut self, file: FileId, symbol: Symbol) -> Found {
        match self.declarations(symbol) {
            [] => Found::Nothing,
            [only] if only.file == file => Found::One(*only),
            _ => self.find_among_files(file, symbol),
        }
    }

    fn declarations(&self, symbol: Symbol) -> &[Entry] {
        let range = &self.by_symbol[symbol.index()];
        &self.entries[range.start as usize..range.end as usize]
    }

    fn find_among_files(&mut self, file: FileId, symbol: Symbol) -> Found {
        if let Some(&found) = self.imported.get(&(file, symbol)) {
            return found;
        }
        let found = self.search(file, symbol);
        self.imported.insert((file, symbol), found);
        found
    }

    fn search(&self, file: FileId, symbol: Symbol) -> Found {
        let all = self.declarations(symbol);
        let (ordinary, standard) = all.split_at(all.partition_point(|entry| !entry.is_standard));
        let rank = |entry: &Entry| self.reach.rank(entry.file);
        for tier in [ordinary, standard] {
            let at = tier.partition_point(|entry| (rank(entry), entry.file) < (self.reach.rank(file), file));
            if let Some(own) = tier.get(at).filter(|entry| entry.file == file) {
                return Found::One(*own);
            }
        }
        let runs = self.reach.runs(file);
        for tier in [ordinary, standard] {
            let position = |bound: u32| tier.partition_point(|entry| rank(entry) < bound);
            let mut visible = runs.iter().flat_map(|run| &tier[position(run.start)..position(run.end)]);
            match (visible.next(), visible.next()) {
                (Some(first), Some(second)) if first.file != second.file => return Found::Ambiguous(*first, *second),
                (Some(first), _) => return Found::One(*first),
                (None, _) => {}
            }
        }
        Found::Nothing
    }

    /// Each declaration that shares its name with one in its file's imports, and one of those.
    pub(super) fn hidings(&self) -> impl Iterator<Item = (Entry, Entry)> {
        let shared = |entry: &&Entry| entry.thing.namespace() == 0 && self.declarations(entry.symbol).len() > 1;
        self.entries.iter().filter(shared).filter_map(|own| {
            let all = self.declarations(own.symbol);
            let (ordinary, standard) = all.split_at(all.partition_point(|entry| !entry.is_standard));
            let runs = self.reach.runs(own.file);
            let hidden = [ordinary, standard].into_iter().find_map(|tier| {
                let position = |bound: u32| tier.partition_point(|entry| self.reach.rank(entry.file) < bound);
                // More than one namesake in its own file is an error, so two of each run are enough.
                let visible = runs.iter().flat_map(|run| tier[position(run.start)..position(run.end)].iter().take(2));
                visible.copied().find(|entry| entry.file != own.file)
            });
            Some((*own, hidden?))
        })
    }

    /// Every declaration in the file and its imports.
    pub(super) fn visible(&self, file: FileId) -> impl Iterator<Item = &Entry> {
        let runs = self.reach.runs(file);
        self.entries.iter().filter(move |entry| {
            let rank = self.reach.rank(entry.file);
            runs.get(runs.partition_point(|run| run.end <= rank)).is_some_and(|run| run.contains(&rank))
        })
    }
}
