//! Binders, the cells that they and other names have, and the keys that name a member of a family.

use super::Resolver;
use super::lookup::{LocalKind, Meaning};
use super::scope::{Found, Thing};
use super::types::TEXT;
use crate::ast::{self, Extent, Ref, Symbol, TermId, TermKind};
use crate::diagnostic::{Diagnostic, alternatives, quoted, suggest};
use crate::members::MOST_BINDERS;
use crate::model::*;
use crate::sorts::{Mention, Place};

impl Resolver<'_> {
    /// Resolves the binders, and then `inside` with them in scope.
    pub(super) fn with_binders<T>(
        &mut self,
        id: ast::BindersId,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> (BindersId, T) {
        let (written, first) = (self.tree.loops[id], self.locals.next());
        let mut list = Vec::new();
        for &ast::Binder { name, source } in &self.tree.binders[written.list] {
            let source = self.source(source);
            let (kind, noun) = match source {
                Source::Rows(table) => (LocalKind::Row(table), "a row"),
                Source::Members(set) => (LocalKind::Set(self.table_of(set)), "a member"),
            };
            if self.bind(name, kind, noun).is_some_and(|hidden| hidden.0 >= first.0) {
                self.report(|this| {
                    Diagnostic::error(
                        "duplicate-name",
                        format!("two binders are both called {}", quoted(this.text(name))),
                    )
                    .at(this.span(name.extent), "again")
                    .help("rename one")
                });
            }
            list.push(Binder { name: self.text(name).to_owned(), source });
        }
        if list.len() > MOST_BINDERS {
            self.report(|this| {
                Diagnostic::error("too-many-bindings", format!("these are past the limit of {MOST_BINDERS} binders"))
                    .at(this.span(written.extent), "too many")
                    .help("move some of them into a group")
            });
        }
        let outer = std::mem::replace(&mut self.is_in_binders, true);
        let when = written.when.map(|when| self.condition(when, Place::Binders));
        self.is_in_binders = outer;
        let resolved = inside(self);
        list.iter().for_each(|_| self.locals.pop());
        (self.model.binders.push(Binders { span: self.span(written.extent), first, list: list.into(), when }), resolved)
    }

    fn source(&mut self, term: TermId) -> Source {
        if let TermKind::Name(name) = self.tree.terms[term].kind
            && let Meaning::Thing(Thing::Table(table)) = self.peek(name)
            && self.model.tables[table].actors.is_none()
        {
            return Source::Rows(table);
        }
        Source::Members(self.set(term))
    }

    /// The table that has declared every member of a set, if that is plain to see.
    pub(super) fn table_of(&self, set: SetId) -> Option<TableId> {
        match &self.model.sets[set].kind {
            SetKind::Derived(Derived::Table(table)) => Some(*table),
            SetKind::Except(whole, _) => self.table_of(*whole),
            SetKind::Within(first, others) => [first].into_iter().chain(others).find_map(|&set| self.table_of(set)),
            _ => None,
        }
    }

    /// `x.column`. `None` if `x` is an import's alias, or nothing that has cells.
    pub(super) fn cell(&mut self, owner: Symbol, name: Ref) -> Option<Meaning> {
        let is_alias = self.aliases.contains_key(&(self.home(), owner));
        let (owner, declared, table) = match self.locals.find(owner) {
            Some((local, ident, LocalKind::Row(table))) => (Owner::Local(local), self.span(ident.extent), Some(table)),
            Some((local, ident, LocalKind::Set(table))) => (Owner::Local(local), self.span(ident.extent), table),
            Some(_) => return None,
            None if is_alias || self.model.tables.is_empty() => return None,
            None => match self.scope.find(self.home(), owner) {
                Found::One(entry) if entry.is_broken => return Some(Meaning::Refused),
                Found::One(entry) => {
                    let (owner, table) = self.owner_of(entry.thing, name.extent)?;
                    (owner, entry.thing.name(&self.model).span, table)
                }
                Found::Nothing | Found::Ambiguous(..) => return None,
            },
        };
        let column = self.names.text(name.name);
        let tables =
            self.model.tables.iter().filter(|(id, it)| table.map_or(it.actors.is_some(), |table| table == *id));
        let columns: Vec<(TableId, usize)> =
            tables.filter_map(|(id, table)| Some((id, table.column(column)?))).collect();
        let at = |&(table, column): &(TableId, usize)| &self.model.tables[table].columns[column];
        let Some(first) = columns.first().map(at) else {
            // A name without such a cell hides no import.
            return (!is_alias).then(|| self.fail(|this| this.no_column(name, table)).unwrap_or(Meaning::Refused));
        };
        if let Some(other) = columns.iter().map(at).find(|other| other.kind != first.kind) {
            let error =
                Diagnostic::error("ambiguous-name", format!("two tables give {} different types", quoted(column)))
                    .at(self.span(name.extent), "which one?")
                    .at(first.name.span, "this one")
                    .at(other.name.span, "or this one")
                    .help("rename one with `\"Header\" as name`");
            return self.fail(|_| error).or(Some(Meaning::Refused));
        }
        let (kind, column) = (first.kind, first.name.span);
        self.record_cell(name, declared, column);
        let field = self.model.fields.push(Field { span: self.span(name.extent), kind, columns });
        Some(Meaning::Cell(Cell { owner, field }, kind))
    }

    fn owner_of(&mut self, thing: Thing, extent: Extent) -> Option<(Owner, Option<TableId>)> {
        match thing {
            Thing::Class(class) if !self.model.classes[class].indexed => {
                let actor = ActorId(self.model.classes[class].actors.start);
                Some((Owner::Actor(actor), self.model.row_of(actor).map(|row| row.0)))
            }
            Thing::Group(group) if self.model.groups[group].params.is_empty() => {
                self.mention(Mention::Group(group), extent);
                Some((Owner::Group(group), None))
            }
            _ => None,
        }
    }

    fn no_column(&self, name: Ref, table: Option<TableId>) -> Diagnostic {
        let text = self.names.text(name.name);
        let tables =
            self.model.tables.iter().filter(|(id, it)| table.map_or(it.actors.is_some(), |table| table == *id));
        let known: Vec<&str> =
            tables.flat_map(|(_, table)| &table.columns).map(|column| column.name.text.as_str()).collect();
        let help = match suggest(text, known.iter().copied()) {
            Some(near) => format!("did you mean {}?", quoted(near)),
            None if known.is_empty() => {
                "a member has the cells of the row that declares it, and no table declares any".to_owned()
            }
            None => format!(
                "it has {}; a column is read only if its table lists it",
                alternatives(known.into_iter().map(quoted))
            ),
        };
        Diagnostic::error("unknown-column", format!("unknown column {}", quoted(text)))
            .at(self.span(name.extent), "no such cell")
            .help(help)
    }

    /// `name(key, key)`, for an outcome that is a family.
    pub(super) fn family_member(
        &mut self,
        family: FamilyId,
        name: Ref,
        arguments: &[TermId],
        extent: Extent,
    ) -> Option<ExprKind> {
        let width = self.family_widths[family.index()];
        if arguments.len() != width {
            return self.fail(|this| {
                let (written, keys) =
                    (this.snippet(name.extent), if width == 1 { "1 key".to_owned() } else { format!("{width} keys") });
                Diagnostic::error(
                    "argument-count",
                    format!("the family {} takes {keys}, but is given {}", quoted(written), arguments.len()),
                )
                .at(this.span(extent), "this must name one of its outcomes")
                .at(this.model.families[family].name.span, "declared here")
                .help("give a row, a member or a string for each of its binders")
            });
        }
        Some(ExprKind::Member(family, arguments.iter().map(|&argument| self.key(argument)).collect()))
    }

    fn key(&mut self, id: TermId) -> Key {
        let term = self.tree.terms[id];
        match term.kind {
            TermKind::Text => Key::Written(self.string(term.extent).trim().to_owned()),
            TermKind::Integer(number) => Key::Written(number.to_string()),
            TermKind::Name(name) => match self.peek(name) {
                Meaning::Row(local, table) => Key::Row(local, table),
                Meaning::ValueLocal(local, ty) if ty == TEXT => Key::Text(local),
                Meaning::Cell(cell, CellKind::Text | CellKind::Int) => Key::Cell(cell),
                _ => Key::Member(self.set(id)),
            },
            _ => Key::Member(self.set(id)),
        }
    }

    /// What stands between the quotes.
    pub(super) fn string(&self, literal: Extent) -> &str {
        self.snippet(literal).trim_matches('"')
    }
}
