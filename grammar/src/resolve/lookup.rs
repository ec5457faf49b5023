//! What a name means where it is used, and what to say when it means nothing, or the wrong thing.

use super::Resolver;
use super::scope::{Entry, Found, Thing};
use super::types::TypeId;
use crate::ast::{Ident, Ref, Symbol};
use crate::diagnostic::{Diagnostic, quoted, suggest};
use crate::index::Kind;
use crate::model::{Cell, CellKind, Local, TableId, VariableKind};
use crate::name::quote_name;
use crate::source::FileId;
use crate::value::verdict;

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Thing(Thing),
    SetLocal(Local),
    ValueLocal(Local, TypeId),
    Row(Local, TableId),
    Cell(Cell, CellKind),
    /// `allow` or `deny`.
    Verdict(bool),
    Unknown,
    /// An error has been reported about it.
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum LocalKind {
    /// With the table that has declared its members, if that is known.
    Set(Option<TableId>),
    Value(TypeId),
    Row(TableId),
}

/// The parameters, `some` names and binders in scope.
pub(super) struct Locals {
    /// By symbol.
    innermost: Vec<Option<Local>>,
    /// By [`Local`]: its name, its kind, and what it hides.
    stack: Vec<(Ident, LocalKind, Option<Local>)>,
}

impl Locals {
    pub(super) fn new(symbols: usize) -> Self {
        Self { innermost: vec![None; symbols], stack: Vec::new() }
    }

    /// The one that the next name to be bound gets.
    pub(super) fn next(&self) -> Local {
        Local(self.stack.len() as u32)
    }

    pub(super) fn name(&self, local: Local) -> Ident {
        self.stack[local.0 as usize].0
    }

    #[inline]
    pub(super) fn find(&self, name: Symbol) -> Option<(Local, Ident, LocalKind)> {
        self.innermost[name.index()].map(|local| (local, self.name(local), self.stack[local.0 as usize].1))
    }

    fn push(&mut self, name: Ident, kind: LocalKind) -> Option<Local> {
        let next = self.next();
        let hidden = self.innermost[name.symbol.index()].replace(next);
        self.stack.push((name, kind, hidden));
        hidden
    }

    pub(super) fn pop(&mut self) {
        if let Some((name, _, hidden)) = self.stack.pop() {
            self.innermost[name.symbol.index()] = hidden;
        }
    }
}

impl Resolver<'_> {
    /// Brings a local into scope, and gives the one that it hides.
    pub(super) fn bind(&mut self, name: Ident, kind: LocalKind, noun: &'static str) -> Option<Local> {
        self.record_declaration(name, Kind::Local, noun);
        self.locals.push(name, kind)
    }

    /// [`Self::lookup`] for a name that is looked up again, which then reports what is wrong with it.
    pub(super) fn peek(&mut self, name: Ref) -> Meaning {
        let (errors, is_silent) =
            (std::mem::take(&mut self.errors), std::mem::replace(&mut self.doubts.about_every_name, true));
        let meaning = self.lookup(name);
        (self.errors, self.doubts.about_every_name) = (errors, is_silent);
        meaning
    }

    /// Reports an ambiguous name or an unknown alias, but leaves an unknown name to the caller.
    #[inline]
    pub(super) fn lookup(&mut self, name: Ref) -> Meaning {
        let file = match name.alias {
            Some(alias) => match self.cell(alias, name) {
                Some(cell) => return cell,
                None => self.aliased_file(alias, name),
            },
            None => {
                if let Some((local, declared, kind)) = self.locals.find(name.name) {
                    self.record_use(name, |this| this.span(declared.extent));
                    return match kind {
                        LocalKind::Set(_) => Meaning::SetLocal(local),
                        LocalKind::Value(ty) => Meaning::ValueLocal(local, ty),
                        LocalKind::Row(table) => Meaning::Row(local, table),
                    };
                }
                Some(self.home())
            }
        };
        let Some(file) = file else { return Meaning::Refused };
        match self.scope.find(file, name.name) {
            Found::One(entry) => {
                self.record_use(name, |this| entry.thing.name(&this.model).span);
                if entry.is_broken { Meaning::Refused } else { Meaning::Thing(entry.thing) }
            }
            Found::Nothing => self.as_verdict(name).map_or(Meaning::Unknown, Meaning::Verdict),
            Found::Ambiguous(first, second) => {
                self.report(|this| this.ambiguous(name, first, second));
                Meaning::Refused
            }
        }
    }

    pub(super) fn as_verdict(&self, name: Ref) -> Option<bool> {
        verdict(self.names.text(name.name)).filter(|_| name.alias.is_none())
    }

    fn aliased_file(&mut self, alias: Symbol, name: Ref) -> Option<FileId> {
        if let Some(&file) = self.aliases.get(&(self.home(), alias)) {
            return file;
        }
        if !self.doubts.should_report(alias) {
            return None;
        }
        self.fail(|this| {
            let alias = this.names.text(alias);
            let imports = this.program.imports.iter().filter(|import| import.from == this.home());
            let help = match suggest(alias, imports.filter_map(|import| Some(this.text(import.alias?)))) {
                Some(similar) => did_you_mean(similar),
                None => format!(
                    "name an import with `import \"…\" as {}`; a name with a dot in it goes in backticks",
                    quote_name(alias)
                ),
            };
            Diagnostic::error("unknown-alias", format!("no import of this file is called {}", quoted(alias)))
                .at(this.span(name.extent), "unknown import")
                .help(help)
        })
    }

    fn ambiguous(&self, name: Ref, first: Entry, second: Entry) -> Diagnostic {
        let text = self.names.text(name.name);
        Diagnostic::error("ambiguous-name", format!("two imported files declare {}", quoted(text)))
            .at(self.span(name.extent), "which one?")
            .at(first.thing.name(&self.model).span, "this one")
            .at(second.thing.name(&self.model).span, "or this one")
            .help(format!("import the one that you mean with `as m`, and write `m.{}`", quote_name(text)))
    }

    /// Refuses a name that is not `wanted` here.
    #[cold]
    pub(super) fn misused<T>(&mut self, name: Ref, meaning: Meaning, wanted: &str, help: &str) -> Option<T> {
        let noun = match meaning {
            Meaning::Refused => return None,
            Meaning::Unknown if self.doubts.should_report(name.name) => return self.fail(|this| this.unknown(name)),
            Meaning::Unknown => return None,
            Meaning::Thing(thing) => self.noun(thing),
            Meaning::SetLocal(_) => "a set",
            Meaning::ValueLocal(..) => "a value parameter",
            Meaning::Row(..) => "a row",
            Meaning::Cell(_, CellKind::Text) => "a text cell",
            Meaning::Cell(_, CellKind::Member) => "a `member` cell",
            Meaning::Cell(_, CellKind::Int) => "an integer cell",
            Meaning::Verdict(_) => "a `bool` value",
        };
        let help = if let Meaning::Row(..) = meaning { "read one of its cells, as in `row.column`" } else { help };
        self.fail(|this| {
            let message = format!("expected {wanted}, but {} is {noun}", quoted(this.names.text(name.name)));
            let error =
                Diagnostic::error("wrong-kind", message).at(this.span(name.extent), format!("not {wanted}")).help(help);
            match meaning {
                Meaning::Thing(thing) => error.at(thing.name(&this.model).span, "declared here"),
                _ => error,
            }
        })
    }

    fn unknown(&self, name: Ref) -> Diagnostic {
        let text = self.names.text(name.name);
        let file = name.alias.and_then(|alias| *self.aliases.get(&(self.home(), alias))?).unwrap_or(self.home());
        Diagnostic::error("unknown-name", format!("unknown name {}", quoted(text)))
            .at(self.span(name.extent), "not declared")
            .help(self.advice_on_unknown(name, file))
    }

    fn advice_on_unknown(&self, name: Ref, file: FileId) -> String {
        let text = self.names.text(name.name);
        if let Some(entry) = self.scope.entries.iter().find(|entry| entry.symbol == name.name) {
            return match entry.thing.namespace() {
                0 => format!(
                    "it is declared in `{}`, which `{}` does not import",
                    self.sources.name(entry.file),
                    self.sources.name(file)
                ),
                _ => format!("that is the name of {}, which nothing can refer to", self.noun(entry.thing)),
            };
        }
        let mut variables = self.variable_types.iter().zip(self.model.variables.items());
        if let Some((_, variable)) = variables.find(|&(&ty, _)| self.types.position(ty, name.name).is_some()) {
            let variable = quote_name(&variable.name.text);
            return format!("that is a value of `{variable}`: write `{variable} == {}`", quote_name(text));
        }
        let locals = self.locals.stack.iter().map(|(local, ..)| local.symbol).filter(|_| name.alias.is_none());
        let declared = self.scope.visible(file).filter(|entry| entry.thing.namespace() == 0).map(|entry| entry.symbol);
        if let Some(similar) = suggest(text, locals.chain(declared).map(|symbol| self.names.text(symbol))) {
            return did_you_mean(similar);
        }
        match suggest(text, ["true", "false", "allow", "deny", "everyone"]) {
            Some(word) => format!("did you mean `{word}`?"),
            None => {
                format!("declare it, for example with `principal {}`, or import the file that does", quote_name(text))
            }
        }
    }

    pub(super) fn noun(&self, thing: Thing) -> &'static str {
        match thing {
            Thing::Class(id) if self.model.classes[id].indexed => "a class",
            Thing::Class(id) if self.model.classes[id].is_role => "a role",
            Thing::Class(_) => "a principal",
            Thing::Group(id) if self.model.groups[id].is_var => "a var group",
            Thing::Group(_) => "a group",
            Thing::Table(_) => "a table",
            Thing::Variable(id) => match self.model.variables[id].kind {
                VariableKind::Setting => "a setting",
                VariableKind::State => "a state",
                VariableKind::Attribute => "an attribute",
                VariableKind::Var => "a var",
            },
            Thing::Condition(_) => "a condition",
            Thing::Stage(_) => "a stage",
            Thing::Outcome(id) if self.model.outcomes[id].family.is_some() => "a family of outcomes",
            Thing::Outcome(_) => "an outcome",
            Thing::Route(_) => "a route",
            Thing::Action(_) => "an action",
            Thing::Config(_) => "a configuration",
            Thing::Assertion(id) if self.model.assertions[id].family.is_some() => "a family of assertions",
            Thing::Assertion(_) => "an assertion",
        }
    }
}

pub(super) fn did_you_mean(name: &str) -> String {
    let note = if quote_name(name) != name { ", with the backticks" } else { "" };
    format!("did you mean {}{note}?", quoted(name))
}
