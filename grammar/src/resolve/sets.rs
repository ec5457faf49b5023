//! Sets of principals and roles.

use std::ops::Range;

use super::Resolver;
use super::lookup::Meaning;
use super::scope::Thing;
use crate::ast::{Extent, Ref, Term, TermId, TermKind};
use crate::diagnostic::{Diagnostic, quoted};
use crate::model::{ActorId, CellKind, ClassId, Derived, Set, SetId, SetKind};
use crate::nested;
use crate::sorts::Mention;

const SET_ADVICE: &str =
    "a set is made of principals, roles, classes and groups; to count other things, write `k of [a, b]`";

/// Actors that are named directly need no node of their own inside braces.
enum Part {
    Actors(Range<u32>),
    Other(SetKind),
}

impl Resolver<'_> {
    pub(super) fn set(&mut self, id: TermId) -> SetId {
        self.set_of(&self.tree.terms[id])
    }

    fn set_of(&mut self, term: &Term) -> SetId {
        let kind = match self.part(term) {
            Some(Part::Other(kind)) => kind,
            Some(Part::Actors(actors)) => SetKind::of_actors(actors),
            None => SetKind::Everyone,
        };
        self.add_set(kind, term.extent)
    }

    pub(super) fn add_set(&mut self, kind: SetKind, extent: Extent) -> SetId {
        self.model.sets.push(Set { kind, span: self.span(extent) })
    }

    #[inline]
    fn part(&mut self, term: &Term) -> Option<Part> {
        match term.kind {
            TermKind::Instance(name, index) => {
                let ActorId(actor) = self.instance(name, index, term.extent)?;
                Some(Part::Actors(actor..actor + 1))
            }
            TermKind::Name(name) => self.named_part(name, &[], term.extent),
            _ => nested(|| self.compound_part(term)),
        }
    }

    #[inline]
    fn named_part(&mut self, name: Ref, arguments: &[TermId], extent: Extent) -> Option<Part> {
        let derived = match self.lookup(name) {
            Meaning::Thing(Thing::Group(group)) => {
                self.mention(Mention::Group(group), name.extent);
                match self.arguments(Thing::Group(group), name, arguments, extent)? {
                    none if none.is_empty() => return Some(Part::Other(SetKind::Group(group))),
                    arguments => Derived::Call(group, arguments),
                }
            }
            other if !arguments.is_empty() => {
                return self.misused(name, other, "a group", "no other set takes arguments");
            }
            Meaning::Thing(Thing::Class(class)) => return Some(self.class_part(class, extent)),
            Meaning::SetLocal(local) => return Some(Part::Other(SetKind::Local(local))),
            Meaning::Cell(cell, CellKind::Member) => Derived::Cell(cell),
            Meaning::Thing(Thing::Table(table)) if self.model.tables[table].actors.is_some() => Derived::Table(table),
            other @ Meaning::Thing(Thing::Table(_)) => {
                let help =
                    "its rows declare nobody: take a `member` column from them, as in `{ r.user for r in rows }`";
                return self.misused(name, other, "a set", help);
            }
            other @ Meaning::Cell(..) => {
                return self.misused(name, other, "a set", "give its column the type `member`");
            }
            other => return self.misused(name, other, "a set", SET_ADVICE),
        };
        Some(Part::Other(SetKind::Derived(derived)))
    }

    /// An open class has a node of its own, whose end can be moved.
    fn class_part(&mut self, class: ClassId, extent: Extent) -> Part {
        let actors = self.model.classes[class].actors.clone();
        let Some(open) = self.model.open.iter().position(|open| open.class == class) else {
            return Part::Actors(actors);
        };
        let mention = self.add_set(SetKind::of_actors(actors), extent);
        self.model.open[open].mentions.push(mention);
        Part::Other(SetKind::Union { actors: Box::default(), parts: Box::new([mention]) })
    }

    fn compound_part(&mut self, term: &Term) -> Option<Part> {
        let tree = self.tree;
        match term.kind {
            TermKind::Everyone => Some(Part::Other(SetKind::Everyone)),
            TermKind::Paren(inner) => self.part(&tree.terms[inner]),
            TermKind::Braces(members) => Some(Part::Other(self.union(&tree.parts[members]))),
            TermKind::Except(parts) => Some(Part::Other(self.narrowed(&tree.parts[parts], term.extent))),
            TermKind::Call(group, arguments) => self.named_part(group, &tree.parts[arguments], term.extent),
            TermKind::Comprehension(element, binders) => {
                let (binders, element) = self.with_binders(binders, |this| this.set(element));
                Some(Part::Other(SetKind::Derived(Derived::Comprehension(element, binders))))
            }
            _ => self.fail(|this| {
                Diagnostic::error("wrong-kind", format!("expected a set, but {} is a value", quoted(this.snippet(term.extent))))
                    .at(this.span(term.extent), "not a set")
                    .help("a set is made of principals, roles, classes and groups; a parameter takes values only if it has a type: `k: int`")
            }),
        }
    }

    /// From left to right, each `except` and `within` only takes members away, so their order makes no difference.
    fn narrowed(&mut self, parts: &[TermId], extent: Extent) -> SetKind {
        let (first, mut within, mut without) = (self.set(parts[0]), Vec::new(), Vec::new());
        for &part in &parts[1..] {
            match self.tree.terms[part].kind {
                TermKind::Within(set) => within.push(self.set(set)),
                _ => without.push(self.set(part)),
            }
        }
        match (within.is_empty(), without.is_empty()) {
            (true, _) => SetKind::Except(first, without.into()),
            (false, true) => SetKind::Within(first, within.into()),
            (false, false) => {
                SetKind::Except(self.add_set(SetKind::Within(first, within.into()), extent), without.into())
            }
        }
    }

    /// A name that may be a set, on the left of `==` or `!=`.
    pub(super) fn named_set(&mut self, name: Ref) -> SetId {
        self.set_of(&Term { kind: TermKind::Name(name), extent: name.extent })
    }

    fn union(&mut self, members: &[TermId]) -> SetKind {
        let mut actors = Vec::with_capacity(members.len());
        let mut parts = Vec::new();
        for &member in members {
            let term = &self.tree.terms[member];
            match self.part(term) {
                Some(Part::Actors(range)) => actors.push(range),
                Some(Part::Other(kind)) => parts.push(self.add_set(kind, term.extent)),
                None => {}
            }
        }
        SetKind::Union { actors: actors.into(), parts: parts.into() }
    }

    /// `name[index]`, which stands at `extent`.
    #[inline]
    pub(super) fn instance(&mut self, name: Ref, index: u32, extent: Extent) -> Option<ActorId> {
        let class = match self.lookup(name) {
            Meaning::Thing(Thing::Class(id)) if self.model.classes[id].indexed => id,
            other => {
                return self.misused(
                    name,
                    other,
                    "a class",
                    "only a class, declared like `principal t[3]`, takes an index",
                );
            }
        };
        let (Range { start, end }, least) = (self.model.classes[class].actors.clone(), self.model.classes[class].least);
        let last = least.unwrap_or(u32::MAX).min(end - start);
        if (1..=last).contains(&index) {
            let actor = ActorId(start + index - 1);
            if least.is_some() {
                self.model.name_instance(actor);
            }
            return Some(actor);
        }
        self.fail(|this| {
            Diagnostic::error("index-out-of-range", format!("there is no {}", quoted(this.snippet(extent))))
                .at(this.span(extent), "not in the class")
                .at(this.model.classes[class].name.span, "declared here")
                .help(match least {
                    Some(_) => format!("only the instances of its least size can be named, from 1 to {last}"),
                    None => format!("its instances are numbered from 1 to {last}"),
                })
        })
    }
}
