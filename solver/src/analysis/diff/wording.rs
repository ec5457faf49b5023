//! Whether two assertions say the same, with all that they read. The checked models are compared, so layout,
//! comments and the file that a declaration stands in make no difference. Outcomes, controls and actions are not
//! followed.

#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::VecDeque;
use std::ops::Range;

use authlens_grammar::model::{
    ActorId, Argument, AssertionId, BindersId, Cell, Claim, ClassId, DefinitionId, Derived, ExprId, ExprKind, Fixed,
    GroupId, Key, Model, Name, Operand, OutcomeId, Owner, SetId, SetKind, Source, Term, VariableId, VariableKind,
};
use hashbrown::HashMap;

use super::tables::Tables;
use super::{Pair, Side};
use crate::instance::Instance;

/// What differs, in the new side's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Claim,
    Group(GroupId),
    Definition(DefinitionId),
    Type(VariableId),
    Value(VariableId),
    Size(ClassId),
}

/// Which change in a set's members makes the claim easier to meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Eases {
    Growing,
    Shrinking,
    Either,
}

/// Namesakes that an assertion reads, or the assertion itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Assertion(Pair<AssertionId>),
    /// With whether a veto reads it.
    Definition(Pair<DefinitionId>, bool),
    Group(Pair<GroupId>, Eases),
    Variable(Pair<VariableId>),
}

type Readers = HashMap<Part, Vec<Part>>;

/// Each part is compared once, however many assertions and configurations read it.
pub(super) struct Wording {
    readers: Readers,
    /// In every configuration.
    differing: HashMap<Part, Cause>,
    settings: Vec<Pair<VariableId>>,
}

impl Wording {
    pub(super) fn new(models: Pair<&Model>, assertions: impl Iterator<Item = Pair<AssertionId>>) -> Self {
        let (mut readers, mut causes, mut settings) = (Readers::new(), Vec::new(), Vec::new());
        let tables = &Tables::new(models);
        let mut open: VecDeque<Part> = assertions.map(Part::Assertion).collect();
        while let Some(part) = open.pop_front() {
            let mut walk =
                Walk { old: models.old, new: models.new, tables, reads: Vec::new(), resized: None, is_in_veto: false };
            if let Some(cause) = walk.part(part) {
                causes.push((part, cause));
            } else if let Part::Variable(ids) = part
                && models.new.variables[ids.new].kind == VariableKind::Setting
            {
                settings.push(ids);
            }
            for read in walk.reads {
                let known = readers.entry(read).or_default();
                open.extend(known.is_empty().then_some(read));
                known.push(part);
            }
        }
        Wording { differing: propagate(&readers, causes), readers, settings }
    }

    /// Tells what differs in an assertion, under these two scenarios.
    pub(super) fn under(&self, instances: Pair<&Instance>) -> impl Fn(Pair<AssertionId>) -> Option<Cause> + use<'_> {
        let differs = |ids: &&Pair<VariableId>| {
            let values = Pair::from_fn(|side| instances[side].value(ids[side], None));
            values.old != values.new
        };
        let causes = self.settings.iter().filter(differs).map(|&ids| (Part::Variable(ids), Cause::Value(ids.new)));
        let here = propagate(&self.readers, causes.collect());
        move |ids| self.differing.get(&Part::Assertion(ids)).or(here.get(&Part::Assertion(ids))).copied()
    }
}

/// These parts and all that read them, each with the nearest cause.
fn propagate(readers: &Readers, causes: Vec<(Part, Cause)>) -> HashMap<Part, Cause> {
    let (mut differing, mut open) = (HashMap::new(), VecDeque::from(causes));
    while let Some((part, cause)) = open.pop_front() {
        if !differing.contains_key(&part) {
            differing.insert(part, cause);
            open.extend(readers.get(&part).into_iter().flatten().map(|&reader| (reader, cause)));
        }
    }
    differing
}

/// Walks the text of one part on both sides in step. Each method says whether the two are alike.
struct Walk<'m> {
    old: &'m Model,
    new: &'m Model,
    tables: &'m Tables<'m>,
    reads: Vec<Part>,
    resized: Option<ClassId>,
    /// There, what makes a requirement harder to meet eases the claim.
    is_in_veto: bool,
}

impl Walk<'_> {
    fn part(&mut self, part: Part) -> Option<Cause> {
        let (old, new) = (self.old, self.new);
        let (is_alike, cause) = match part {
            Part::Assertion(ids) => {
                let (old, new) = (&old.assertions[ids.old], &new.assertions[ids.new]);
                let is_alike = self.optional(old.target, new.target, Self::outcome)
                    && self.optional(old.when, new.when, Self::expr)
                    && self.claim(old.claim, new.claim);
                (is_alike, Cause::Claim)
            }
            Part::Definition(ids, is_in_veto) => {
                self.is_in_veto = is_in_veto;
                let (old, new) = (&old.definitions[ids.old], &new.definitions[ids.new]);
                let is_alike = old.is_stage == new.is_stage
                    && self.each(&old.params, &new.params, |_, old, new| old.ty == new.ty)
                    && self.expr(old.body, new.body);
                (is_alike, Cause::Definition(ids.new))
            }
            Part::Group(ids, eases) => {
                let (old, new) = (&old.groups[ids.old], &new.groups[ids.new]);
                (old.is_var == new.is_var && self.set(old.set, new.set, eases), Cause::Group(ids.new))
            }
            Part::Variable(ids) => {
                let (old, new) = (&old.variables[ids.old], &new.variables[ids.new]);
                let is_alike = old.kind == new.kind && old.ty == new.ty;
                match is_alike && new.kind == VariableKind::Var {
                    true => (old.default == new.default, Cause::Value(ids.new)),
                    false => (is_alike, Cause::Type(ids.new)),
                }
            }
        };
        if is_alike { self.resized.map(Cause::Size) } else { Some(cause) }
    }

    fn claim(&mut self, old: Claim, new: Claim) -> bool {
        match (old, new) {
            (Claim::Needs(old), Claim::Needs(new)) => self.expr(old, new),
            (Claim::Survives(old), Claim::Survives(new)) => old == new,
            (Claim::Can(old), Claim::Can(new)) => self.set(old, new, Eases::Growing),
            (Claim::Cannot(old), Claim::Cannot(new)) => self.set(old, new, Eases::Shrinking),
            (Claim::Needs(_) | Claim::Survives(_) | Claim::Can(_) | Claim::Cannot(_), _) => false,
        }
    }

    fn expr(&mut self, old: ExprId, new: ExprId) -> bool {
        crate::deeper(|| self.form(&self.old.exprs[old].kind, &self.new.exprs[new].kind))
    }

    fn form(&mut self, old: &ExprKind, new: &ExprKind) -> bool {
        use ExprKind as Is;
        match (old, new) {
            (Is::Constant(old), Is::Constant(new)) => old == new,
            (Is::Actor(old), Is::Actor(new)) => self.actors(&(old.0..old.0 + 1), &(new.0..new.0 + 1), Eases::Either),
            (Is::Bare(old), Is::Bare(new)) => old == new,
            (Is::Outcome(old), Is::Outcome(new)) => self.outcome(*old, *new),
            (&Is::Call(old, ref olds), &Is::Call(new, ref news)) => {
                let names = [&self.old.definitions[old].name, &self.new.definitions[new].name];
                self.follow(names, Part::Definition(Pair { old, new }, self.is_in_veto))
                    && self.each(olds, news, Self::argument)
            }
            (Is::Member(old, olds), Is::Member(new, news)) => {
                self.old.families[*old].name.text == self.new.families[*new].name.text
                    && self.each(olds, news, Self::key)
            }
            (Is::Not(old), Is::Not(new)) | (Is::Eventually(old), Is::Eventually(new)) => self.expr(*old, *new),
            (Is::Unopposed(old), Is::Unopposed(new)) => {
                let outer = std::mem::replace(&mut self.is_in_veto, true);
                let is_alike = self.expr(*old, *new);
                self.is_in_veto = outer;
                is_alike
            }
            (Is::And(old), Is::And(new)) | (Is::Or(old), Is::Or(new)) => {
                self.each(old, new, |this, old, new| this.expr(*old, *new))
            }
            (Is::Implies(old, old_then), Is::Implies(new, new_then)) => {
                self.expr(*old, *new) && self.expr(*old_then, *new_then)
            }
            (Is::Compare(old, old_test, old_value), Is::Compare(new, new_test, new_value)) => {
                self.operand(*old, *new) && old_test == new_test && self.fixed(old_value, new_value)
            }
            (Is::OneOf(old, olds), Is::OneOf(new, news)) => {
                self.operand(*old, *new) && self.each(olds, news, Self::fixed)
            }
            (Is::Subset(old, old_whole), Is::Subset(new, new_whole)) => {
                self.set(*old, *new, Eases::Either) && self.set(*old_whole, *new_whole, Eases::Either)
            }
            (Is::Any(old), Is::Any(new)) => self.set(*old, *new, Eases::Growing),
            (Is::All(old), Is::All(new)) => self.set(*old, *new, Eases::Shrinking),
            (Is::Threshold(old, olds), Is::Threshold(new, news)) => {
                self.fixed(old, new)
                    && self.each(olds, news, |this, old, new| old.weight == new.weight && this.term(old.term, new.term))
            }
            (Is::Some(old, old_body), Is::Some(new, new_body)) => {
                self.set(*old, *new, Eases::Growing) && self.expr(*old_body, *new_body)
            }
            (Is::Match(old), Is::Match(new)) => self.each(old, new, |this, old, new| {
                this.optional(old.guard, new.guard, Self::expr) && this.expr(old.body, new.body)
            }),
            // Each form is named, so that a new one must be compared above.
            (Is::Constant(_) | Is::Actor(_) | Is::Bare(_) | Is::Outcome(_) | Is::Call(..) | Is::Not(_), _) => false,
            (Is::And(_) | Is::Or(_) | Is::Implies(..) | Is::Compare(..) | Is::OneOf(..) | Is::Subset(..), _) => false,
            (Is::Any(_) | Is::All(_) | Is::Threshold(..) | Is::Some(..) | Is::Match(_) | Is::Member(..), _) => false,
            (Is::Eventually(_) | Is::Unopposed(_), _) => false,
        }
    }

    fn term(&mut self, old: Term, new: Term) -> bool {
        match (old, new) {
            (Term::Expr(old), Term::Expr(new)) => self.expr(old, new),
            (Term::Each(old), Term::Each(new)) => self.set(old, new, Eases::Growing),
            (Term::Expr(_) | Term::Each(_), _) => false,
        }
    }

    fn argument(&mut self, old: &Argument, new: &Argument) -> bool {
        match (old, new) {
            (Argument::Set(old), Argument::Set(new)) => self.set(*old, *new, Eases::Either),
            (Argument::Value(old), Argument::Value(new)) => self.fixed(old, new),
            (Argument::Set(_) | Argument::Value(_), _) => false,
        }
    }

    /// A named value is its position, which means the same wherever the types are alike.
    fn fixed(&mut self, old: &Fixed, new: &Fixed) -> bool {
        match (old, new) {
            (Fixed::Literal(old), Fixed::Literal(new)) => old == new,
            (Fixed::Read(old) | Fixed::Converted(old, _), Fixed::Read(new) | Fixed::Converted(new, _)) => {
                self.operand(*old, *new)
            }
            (Fixed::Literal(_) | Fixed::Read(_) | Fixed::Converted(..), _) => false,
        }
    }

    fn operand(&mut self, old: Operand, new: Operand) -> bool {
        if let (Operand::Cell(old), Operand::Cell(new)) = (old, new) {
            return self.cell(old, new);
        }
        let (Operand::Variable(old), Operand::Variable(new)) = (old, new) else { return old == new };
        self.follow([&self.old.variables[old].name, &self.new.variables[new].name], Part::Variable(Pair { old, new }))
    }

    /// One that a parameter selects may be any, so then no cell of any table may differ.
    fn cell(&mut self, old: Cell, new: Cell) -> bool {
        match (old.owner, new.owner) {
            (Owner::Local(_), _) | (_, Owner::Local(_)) => {
                old.owner == new.owner
                    && self.old.field_name(old.field) == self.new.field_name(new.field)
                    && self.tables.are_alike()
            }
            _ => self.tables.value(Side::Old, old) == self.tables.value(Side::New, new),
        }
    }

    fn key(&mut self, old: &Key, new: &Key) -> bool {
        match (old, new) {
            (Key::Written(old), Key::Written(new)) => old == new,
            (Key::Row(old, _), Key::Row(new, _)) | (Key::Text(old), Key::Text(new)) => old == new,
            (Key::Member(old), Key::Member(new)) => self.set(*old, *new, Eases::Either),
            (Key::Cell(old), Key::Cell(new)) => self.cell(*old, *new),
            (Key::Written(_) | Key::Row(..) | Key::Text(_) | Key::Member(_) | Key::Cell(_), _) => false,
        }
    }

    /// Sets whose members are known are compared by those: they differ if the change eases the claim.
    fn derived(&mut self, sets: Pair<SetId>, kinds: Pair<&Derived>, eases: Eases) -> bool {
        if let Some(Pair { old, new }) = Pair::from_fn(|side| self.tables.members(side, sets[side])).both() {
            return (eases == Eases::Shrinking || new.is_subset(&old))
                && (eases == Eases::Growing || old.is_subset(&new));
        }
        match (kinds.old, kinds.new) {
            (Derived::Cell(old), Derived::Cell(new)) | (Derived::BareCell(old), Derived::BareCell(new)) => {
                self.cell(*old, *new)
            }
            (&Derived::Call(old, ref olds), &Derived::Call(new, ref news)) => {
                let names = [&self.old.groups[old].name, &self.new.groups[new].name];
                self.follow(names, Part::Group(Pair { old, new }, eases)) && self.each(olds, news, Self::argument)
            }
            (Derived::Comprehension(old, olds), Derived::Comprehension(new, news)) => {
                self.set(*old, *new, eases) && self.binders(*olds, *news)
            }
            (
                Derived::Table(_)
                | Derived::Cell(_)
                | Derived::BareCell(_)
                | Derived::Call(..)
                | Derived::Comprehension(..),
                _,
            ) => false,
        }
    }

    fn binders(&mut self, old: BindersId, new: BindersId) -> bool {
        let (old, new) = (&self.old.binders[old], &self.new.binders[new]);
        let are_alike = self.each(&old.list, &new.list, |this, old, new| match (old.source, new.source) {
            (Source::Rows(old), Source::Rows(new)) => {
                this.old.tables[old].name.text == this.new.tables[new].name.text && this.tables.are_alike()
            }
            (Source::Members(old), Source::Members(new)) => this.set(old, new, Eases::Either),
            (Source::Rows(_) | Source::Members(_), _) => false,
        });
        are_alike && self.optional(old.when, new.when, Self::expr)
    }

    fn outcome(&mut self, old: OutcomeId, new: OutcomeId) -> bool {
        self.old.outcomes[old].name.text == self.new.outcomes[new].name.text
    }

    fn set(&mut self, old: SetId, new: SetId, eases: Eases) -> bool {
        let eases = if self.is_in_veto { Eases::Either } else { eases };
        crate::deeper(|| match (&self.old.sets[old].kind, &self.new.sets[new].kind) {
            // It leaves nobody out, whoever comes or goes.
            (SetKind::Everyone, SetKind::Everyone) => true,
            (SetKind::Local(old), SetKind::Local(new)) => old == new,
            (&SetKind::Group(old), &SetKind::Group(new)) => {
                let names = [&self.old.groups[old].name, &self.new.groups[new].name];
                self.follow(names, Part::Group(Pair { old, new }, eases))
            }
            (SetKind::Union { actors: old, parts: olds }, SetKind::Union { actors: new, parts: news }) => {
                self.each(old, new, |this, old, new| this.actors(old, new, eases))
                    && self.each(olds, news, |this, old, new| this.set(*old, *new, eases))
            }
            (SetKind::Except(old, olds), SetKind::Except(new, news)) => {
                let opposite = match eases {
                    Eases::Growing => Eases::Shrinking,
                    Eases::Shrinking => Eases::Growing,
                    Eases::Either => Eases::Either,
                };
                self.set(*old, *new, eases) && self.each(olds, news, |this, old, new| this.set(*old, *new, opposite))
            }
            (SetKind::Within(old, olds), SetKind::Within(new, news)) => {
                self.set(*old, *new, eases) && self.each(olds, news, |this, old, new| this.set(*old, *new, eases))
            }
            (SetKind::Derived(was), SetKind::Derived(is)) => {
                self.derived(Pair { old, new }, Pair { old: was, new: is }, eases)
            }
            (SetKind::Everyone | SetKind::Local(_) | SetKind::Group(_) | SetKind::Derived(_), _) => false,
            (SetKind::Union { .. } | SetKind::Except(..) | SetKind::Within(..), _) => false,
        })
    }

    /// One actor or a whole class. A class of another size is alike, but is noted if that eases the claim.
    fn actors(&mut self, old: &Range<u32>, new: &Range<u32>, eases: Eases) -> bool {
        let id = self.new.class_of(ActorId(new.start));
        let (was, is) = (&self.old.classes[self.old.class_of(ActorId(old.start))], &self.new.classes[id]);
        if (&was.name.text, was.is_role, was.indexed) != (&is.name.text, is.is_role, is.indexed) {
            return false;
        }
        if old.len() == new.len() {
            return old.start - was.actors.start == new.start - is.actors.start;
        }
        let change = if new.len() > old.len() { Eases::Growing } else { Eases::Shrinking };
        if eases == change || eases == Eases::Either {
            self.resized.get_or_insert(id);
        }
        was.actors == *old && is.actors == *new
    }

    fn follow(&mut self, [old, new]: [&Name; 2], part: Part) -> bool {
        let is_alike = old.text == new.text;
        self.reads.extend(is_alike.then_some(part));
        is_alike
    }

    fn each<T>(&mut self, old: &[T], new: &[T], alike: impl Fn(&mut Self, &T, &T) -> bool) -> bool {
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| alike(self, old, new))
    }

    fn optional<T>(&mut self, old: Option<T>, new: Option<T>, alike: impl Fn(&mut Self, T, T) -> bool) -> bool {
        match (old, new) {
            (Some(old), Some(new)) => alike(self, old, new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}
