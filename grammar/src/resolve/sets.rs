//! Sets of principals and roles.

use std::ops::Range;

use super::Resolver;
use super::lookup::Meaning;
use super::scope::Thing;
use crate::ast::{Extent, Ref, Term, TermId, TermKind};
use crate::diagnostic::{Diagnostic, quoted};
use crate::model::{ActorId, Set, SetId, SetKind};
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
        let term = &self.tree.terms[id];
        let kind = match self.part(term) {
            Some(Part::Other(kind)) => kind,
            Some(Part::Actors(actors)) => SetKind::Union { actors: Box::new([actors]), parts: Box::default() },
            None => SetKind::Everyone,
        };
        self.add_set(kind, term.extent)
    }

    fn add_set(&mut self, kind: SetKind, extent: Extent) -> SetId {
        self.model.sets.push(Set { kind, span: self.span(extent) })
    }

    #[inline]
    fn part(&mut self, term: &Term) -> Option<Part> {
        match term.kind {
            TermKind::Instance(name, index) => {
                let ActorId(actor) = self.instance(name, index, term.extent)?;
                Some(Part::Actors(actor..actor + 1))
            }
            TermKind::Name(name) => match self.lookup(name) {
                Meaning::Thing(Thing::Class(class)) => Some(Part::Actors(self.model.classes[class].actors.clone())),
                Meaning::Thing(Thing::Group(group)) => {
                    self.mention(Mention::Group(group), name.extent);
                    Some(Part::Other(SetKind::Group(group)))
                }
                Meaning::SetLocal(local) => Some(Part::Other(SetKind::Local(local))),
                other => self.misused(name, other, "a set", SET_ADVICE),
            },
            _ => self.compound_part(term),
        }
    }

    fn compound_part(&mut self, term: &Term) -> Option<Part> {
        let tree = self.tree;
        nested(|| {
            match term.kind {
            TermKind::Everyone => Some(Part::Other(SetKind::Everyone)),
            TermKind::Paren(inner) => self.part(&tree.terms[inner]),
            TermKind::Braces(members) => Some(Part::Other(self.union(&tree.parts[members]))),
            TermKind::Except(parts) => {
                let (&first, others) = tree.parts[parts].split_first()?;
                Some(Part::Other(SetKind::Except(self.set(first), others.iter().map(|&other| self.set(other)).collect())))
            }
            _ => self.fail(|this| {
                Diagnostic::error("wrong-kind", format!("expected a set, but {} is a value", quoted(this.snippet(term.extent))))
                    .at(this.span(term.extent), "not a set")
                    .help("a set is made of principals, roles, classes and groups; a parameter takes values only if it has a type: `k: int`")
            }),
        }
        })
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
        let Range { start, end } = self.model.classes[class].actors;
        if (1..=end - start).contains(&index) {
            return Some(ActorId(start + index - 1));
        }
        self.fail(|this| {
            Diagnostic::error("index-out-of-range", format!("there is no {}", quoted(this.snippet(extent))))
                .at(this.span(extent), "not in the class")
                .at(this.model.classes[class].name.span, "declared here")
                .help(format!("its instances are numbered from 1 to {}", end - start))
        })
    }
}
