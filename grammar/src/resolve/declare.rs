//! The first pass: ids, names, sizes and types, in declaration order.

use super::Resolver;
use super::scope::{Entry, Thing};
use super::types::TypeId;
use crate::ast::{self, DeclKind, Extent, Ident, Symbol};
use crate::diagnostic::{Diagnostic, quoted};
use crate::model::*;
use crate::sizes::{LEAST_ROOM, MOST_OPEN_CLASSES, OpenClass, Sizing};
use crate::source::Span;

/// Principals and roles, instances included.
pub(crate) const MAX_ACTORS: u32 = 1_000_000;

/// Stands for a body until the second pass resolves it.
const fn later<T>() -> Id<T> {
    Id::new(0)
}

/// What the comments around a declaration say.
#[derive(Clone, Default)]
pub(super) struct Notes {
    doc: Option<String>,
}

impl Resolver<'_> {
    pub(super) fn declare_all(&mut self) {
        self.declare_aliases();
        for &(file, index) in &self.program.order {
            self.enter(file);
            let decl = self.tree.decls[index as usize];
            self.model.declarations.push((self.span(decl.extent), self.span(decl.extent)));
            let gap_start = index.checked_sub(1).map_or(0, |previous| self.tree.decls[previous as usize].extent.end);
            let doc = documentation(self.snippet(Extent::new(gap_start, decl.extent.start)), gap_start == 0);
            let notes = Notes { doc };
            if let DeclKind::Actors { is_role, members, .. } = decl.kind {
                for &member in &self.tree.members[members] {
                    let name = self.name(member.name, notes.clone());
                    let span = self.span(member.extent);
                    match member.size.filter(|_| member.is_open) {
                        Some(least) => self.declare_open_class(member.name.symbol, name, least, span, is_role),
                        None => self.declare_class(member.name.symbol, name, member.size, span, is_role),
                    }
                }
            } else if let DeclKind::Table { name, columns, .. } = decl.kind {
                let whole = |file| Span { file, start: 0, end: u32::MAX };
                let read = self.program.tables[self.model.tables.len()].file.map(whole);
                self.model.declarations.extend(read.map(|read| (read, decl.extent.in_file(file))));
                self.declare_table(name, &self.tree.columns[columns], notes);
            } else if let Some((name, thing)) = self.declare(decl, notes) {
                self.add_entry(name.symbol, thing, false);
            }
        }
        self.scope.index(self.names.count());
        self.model.declarations.sort_unstable();
        self.settle_shown_names();
        self.read_cells();
        self.model.name_instances_in_tables();
        if !self.program.imports.is_empty() {
            let span = |entry: Entry| entry.thing.name(&self.model).span;
            let hidings = self.scope.hidings().map(|(own, other)| Hiding { name: span(own), imported: span(other) });
            self.model.hidings = hidings.collect();
        }
    }

    fn declare_aliases(&mut self) {
        for import in &self.program.imports {
            let Some(alias) = import.alias else { continue };
            let key = (import.from, alias.symbol);
            if self.aliases.insert(key, import.target).is_none() {
                continue;
            }
            self.aliases.insert(key, None);
            self.report(|this| {
                let earlier = this.program.imports.iter().filter(|other| other.from == import.from);
                let first = earlier.filter_map(|other| other.alias).find(|other| other.symbol == alias.symbol);
                Diagnostic::error("duplicate-name", format!("two imports are both called {}", quoted(this.text(alias))))
                    .at(alias.extent.in_file(import.from), "again")
                    .at(first.unwrap_or(alias).extent.in_file(import.from), "first")
                    .help("give each import a name of its own")
            });
        }
    }

    pub(super) fn add_entry(&mut self, symbol: Symbol, thing: Thing, is_broken: bool) {
        let is_standard = self.sources.is_standard(self.file);
        self.scope.entries.push(Entry { symbol, thing, file: self.file, is_standard, is_broken });
    }

    pub(super) fn name(&self, name: Ident, notes: Notes) -> Name {
        Name { text: self.text(name).to_owned(), span: self.span(name.extent), doc: notes.doc }
    }

    pub(super) fn declare_class(&mut self, symbol: Symbol, name: Name, size: Option<u32>, span: Span, is_role: bool) {
        let start = self.next_actor;
        let (indexed, size) = (size.is_some(), size.unwrap_or(1));
        let fits = size <= MAX_ACTORS - self.actors_declared;
        if size == 0 {
            self.report(|_| {
                Diagnostic::error("empty-class", format!("the class {} has no members", quoted(&name.text)))
                    .at(span, "a class has one or more")
                    .help("for a set that is empty, write `group nobody = {}`")
            });
        } else if !fits && !std::mem::replace(&mut self.is_over_limit, true) {
            self.report(|_| {
                Diagnostic::error(
                    "too-many-principals",
                    "the model is past the limit of 1,000,000 principals and roles",
                )
                .at(span, "this passes it")
                .help("every instance counts; a few instances can usually stand for a large class")
            });
        }
        let actors = start..start + if fits { size } else { 0 };
        let is_broken = actors.is_empty();
        (self.next_actor, self.actors_declared) = (actors.end, self.actors_declared + actors.len() as u32);
        let class = Class { name, is_role, indexed, actors, least: None, when: None };
        let id = self.model.classes.push(class);
        self.add_entry(symbol, Thing::Class(id), is_broken);
    }

    fn declare_open_class(&mut self, symbol: Symbol, name: Name, least: u32, span: Span, is_role: bool) {
        let class = Id::new(self.model.classes.len() as u32);
        let (size, room) = match self.sizings.iter().find(|sizing| sizing.0 == class) {
            Some(&(_, Sizing::Fixed(size))) => (size, None),
            Some(&(_, Sizing::Room(room))) => (least, Some(room)),
            None => (least, Some(least.saturating_add(LEAST_ROOM))),
        };
        self.declare_class(symbol, name, Some(size), span, is_role);
        self.model.classes[class].least = Some(least);
        let actors = &self.model.classes[class].actors;
        match room.filter(|_| !actors.is_empty()) {
            Some(_) if self.model.open.len() == MOST_OPEN_CLASSES => self.report(|_| {
                Diagnostic::error("too-many-principals", "the model is past the limit of 256 open classes")
                    .at(span, "this passes it")
            }),
            Some(room) => {
                self.next_actor = actors.start + room;
                self.model.open.push(OpenClass { class, room, named: Default::default(), mentions: Vec::new() });
            }
            None => {}
        }
    }

    fn declare(&mut self, decl: ast::Decl, notes: Notes) -> Option<(Ident, Thing)> {
        Some(match decl.kind {
            DeclKind::Group { name, params, is_var, .. } => {
                let (params, types) = self.declare_params(&self.tree.params[params]);
                self.group_param_types.push(types);
                params.iter().for_each(|param| self.refuse_value_param(param));
                let group = Group { name: self.name(name, notes), params, set: later(), is_var };
                (name, Thing::Group(self.model.groups.push(group)))
            }
            DeclKind::Action { name, is_routine, .. } => {
                let (binders, when, requirement, effects) = Default::default();
                let action = Action { name: self.name(name, notes), is_routine, binders, when, requirement, effects };
                (name, Thing::Action(self.model.actions.push(action)))
            }
            DeclKind::Variable { kind, name, ty, default } => {
                let id = self.ty(ty);
                self.variable_types.push(id);
                let default = default.map(|value| self.constant(value, id));
                let variable = Variable { name: self.name(name, notes), kind, ty: self.types.get(id).clone(), default };
                (name, Thing::Variable(self.model.variables.push(variable)))
            }
            DeclKind::Config { name, .. } => (
                name,
                Thing::Config(self.model.configs.push(Config { name: self.name(name, notes), settings: Vec::new() })),
            ),
            DeclKind::Definition { is_stage, name, params, .. } => {
                let (params, types) = self.declare_params(&self.tree.params[params]);
                self.param_types.push(types);
                let id = self.model.definitions.push(Definition {
                    name: self.name(name, notes),
                    is_stage,
                    params,
                    body: later(),
                });
                (name, if is_stage { Thing::Stage(id) } else { Thing::Condition(id) })
            }
            DeclKind::Route { name, .. } => (
                name,
                Thing::Route(self.model.routes.push(Route { name: self.name(name, notes), when: None, body: later() })),
            ),
            DeclKind::Outcome { name, family, weight, .. } => {
                let family = family.map(|binders| self.declare_family(name, binders, true));
                let weight = weight.map_or(1.0, |number| parse_weight(self.snippet(number)));
                let outcome =
                    Outcome { name: self.name(name, notes), weight, attributes: Vec::new(), body: None, family };
                (name, Thing::Outcome(self.model.outcomes.push(outcome)))
            }
            DeclKind::Assert { name, family, .. } => {
                let id = self.declare_assertion(self.name(name, notes));
                self.model.assertions[id].family = family.map(|binders| self.declare_family(name, binders, false));
                (name, Thing::Assertion(id))
            }
            _ => return None,
        })
    }

    pub(super) fn declare_assertion(&mut self, name: Name) -> AssertionId {
        let claim = Claim::Needs(later());
        self.model.assertions.push(Assertion {
            name,
            span: Span::default(),
            target: None,
            claim,
            when: None,
            family: None,
        })
    }

    fn declare_family(&mut self, name: Ident, binders: ast::BindersId, is_of_outcomes: bool) -> FamilyId {
        self.family_widths.push(self.tree.binders[self.tree.loops[binders].list].len());
        let (name, (members, bindings, outcomes)) = (self.name(name, Notes::default()), Default::default());
        self.model.families.push(Family {
            name,
            binders: later(),
            is_of_outcomes,
            is_expanded: false,
            members,
            bindings,
            outcomes,
        })
    }

    fn declare_params(&mut self, params: &[ast::Param]) -> (Vec<Param>, Vec<Option<TypeId>>) {
        let types: Vec<_> = params.iter().map(|param| param.ty.map(|ty| self.param_type(ty))).collect();
        let declared = params.iter().zip(&types).map(|(param, ty)| Param {
            name: self.name(param.name, Notes::default()),
            ty: ty.map(|ty| self.types.get(ty).clone()),
        });
        (declared.collect(), types)
    }

    fn refuse_value_param(&mut self, param: &Param) {
        if param.ty.as_ref().is_some_and(|ty| ty.to_string() != "text") {
            self.report(|_| {
                Diagnostic::error("type-mismatch", "a group's parameters are sets or text")
                    .at(param.name.span, "this is neither")
                    .help("compare an integer where the group is used, as in `some u in staff { u.limit > k }`")
            });
        }
    }
}

/// `number` is an integer or a fraction token. One too small for an `f64` must still not become weight 0.
fn parse_weight(number: &str) -> f64 {
    let least = if number.contains(|digit| matches!(digit, '1'..='9')) { f64::MIN_POSITIVE } else { 0.0 };
    number.replace('_', "").parse().map_or(least, |weight: f64| weight.max(least))
}

/// The `///` lines in the gap before a declaration. The gap's first line is the end of another, except in a file's first.
fn documentation(gap: &str, starts_file: bool) -> Option<String> {
    if gap.len() < "///\n".len() || !gap.contains("///") {
        return None;
    }
    let lines = gap.split(['\n', '\r']).skip(usize::from(!starts_file));
    let lines = lines.filter_map(|line| line.trim().strip_prefix("///")).filter(|text| !text.starts_with('/'));
    let lines: Vec<_> = lines.map(|text| text.strip_prefix(' ').unwrap_or(text)).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
