//! Notes what each name resolves to, when an [`Index`] is wanted.

use super::scope::{Entry, Thing};
use super::{ROOT, Resolver};
use crate::ast::{Extent, Ident, Ref};
use crate::index::{Declaration, Index, Kind, Occurrence};
use crate::lexer::Lexer;
use crate::model::Type;
use crate::name::quote_name;
use crate::source::{FileId, Span};

#[derive(Default)]
pub(super) struct Occurrences {
    /// Those that are in no scope's entries: locals and values.
    declarations: Vec<Declaration>,
    /// Where a name is used, and where it is declared.
    uses: Vec<(Span, Span)>,
}

impl Resolver<'_> {
    #[inline]
    pub(super) fn record_use(&mut self, name: Ref, declared: impl FnOnce(&Self) -> Span) {
        if self.occurrences.is_some() {
            self.record_use_at(name, declared(self));
        }
    }

    /// The first and the last word of a name.
    fn words(&self, name: Ref) -> [Option<Span>; 2] {
        let from = name.extent.start;
        let mut words = Lexer::new(self.snippet(name.extent), 0)
            .map(|(start, _, end)| Extent::new(from + start, from + end).in_file(self.file));
        let first = words.next();
        [first, words.last().or(first)]
    }

    pub(super) fn record_cell(&mut self, name: Ref, owner: Span, column: Span) {
        let words = self.occurrences.is_some().then(|| self.words(name)).into_iter().flatten().flatten();
        self.occurrences.iter_mut().zip([words]).for_each(|(all, words)| all.uses.extend(words.zip([owner, column])));
    }

    #[cold]
    fn record_use_at(&mut self, name: Ref, declared: Span) {
        let [first, own] = self.words(name);
        let mut aliases = self.program.imports.iter().filter(|it| it.from == self.file).filter_map(|it| it.alias);
        let alias = name.alias.and_then(|symbol| aliases.find(|alias| alias.symbol == symbol));
        let alias = first.zip(alias.map(|alias| self.span(alias.extent)));
        if let Some(occurrences) = &mut self.occurrences {
            occurrences.uses.extend(alias.into_iter().chain(own.map(|own| (own, declared))));
        }
    }

    pub(super) fn record_declaration(&mut self, name: Ident, kind: Kind, noun: &'static str) {
        let Some(mut occurrences) = self.occurrences.take() else { return };
        let (name, span) = (self.text(name).to_owned(), self.span(name.extent));
        occurrences.declarations.push(Declaration { name, span, kind, noun, doc: None, values: Vec::new() });
        self.occurrences = Some(occurrences);
    }

    /// Empty if none was wanted.
    pub(super) fn take_index(&mut self) -> Index {
        let Some(Occurrences { mut declarations, uses }) = self.occurrences.take() else { return Index::default() };
        declarations.extend(self.scope.entries.iter().map(|entry| self.declaration(entry)));
        let aliases = || self.program.imports.iter().filter_map(|import| Some((import, import.alias?)));
        declarations.extend(aliases().map(|(import, alias)| Declaration {
            name: self.text(alias).to_owned(),
            span: alias.extent.in_file(import.from),
            kind: Kind::Alias,
            noun: "an import",
            doc: None,
            values: Vec::new(),
        }));
        declarations.sort_by_key(|declaration| declaration.span);
        let position = |span: Span| declarations.binary_search_by_key(&span, |declaration| declaration.span).ok();

        let own = declarations.iter().map(|declaration| (declaration.span, declaration.span));
        let occurrence = |(span, declared)| Some(Occurrence { span, declaration: position(declared)? });
        let mut occurrences: Vec<_> = own.chain(uses).filter_map(occurrence).collect();
        occurrences.sort_by_key(|occurrence| occurrence.span);
        occurrences.dedup();

        let mut in_scope = Vec::new();
        let mut offer = |file: FileId, alias: Option<&str>| {
            let visible = self.scope.visible(file).filter(|entry| entry.thing.namespace() == 0);
            let positions = visible.filter_map(|entry| position(entry.thing.name(&self.model).span));
            in_scope.extend(positions.map(|position| (alias.map(str::to_owned), position)));
        };
        offer(ROOT, None);
        for (import, alias) in aliases().filter(|(import, _)| import.from == ROOT) {
            import.target.into_iter().for_each(|file| offer(file, Some(self.text(alias))));
        }
        Index { declarations, occurrences, in_scope }
    }

    fn declaration(&self, entry: &Entry) -> Declaration {
        let (kind, values) = match entry.thing {
            Thing::Variable(id) => (Kind::Variable, values(&self.model.variables[id].ty)),
            Thing::Class(_) | Thing::Group(_) | Thing::Table(_) => (Kind::Actors, Vec::new()),
            Thing::Condition(_) | Thing::Stage(_) | Thing::Route(_) | Thing::Action(_) => (Kind::Rule, Vec::new()),
            Thing::Config(_) => (Kind::Config, Vec::new()),
            Thing::Outcome(id) => (self.model.outcomes[id].family.map_or(Kind::Outcome(id), Kind::Family), Vec::new()),
            Thing::Assertion(id) => {
                (self.model.assertions[id].family.map_or(Kind::Assertion(id), Kind::Family), Vec::new())
            }
        };
        let shown = entry.thing.name(&self.model);
        let name = self.names.text(entry.symbol).to_owned();
        Declaration { name, span: shown.span, kind, noun: self.noun(entry.thing), doc: shown.doc.clone(), values }
    }
}

fn values(ty: &Type) -> Vec<String> {
    match ty {
        Type::Bool => vec!["true".to_owned(), "false".to_owned()],
        Type::Range(..) | Type::Text => Vec::new(),
        Type::Named(names) => names.iter().map(|name| quote_name(name).into_owned()).collect(),
    }
}
