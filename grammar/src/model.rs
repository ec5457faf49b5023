//! The checked model: every name resolved, every sort and type right.
//!
//! Expressions and sets live in arenas and refer to each other by id, so nothing here is dropped or
//! cloned recursively. Every arena is in declaration order.

use std::ops::Range;

use hashbrown::HashMap;

pub use crate::arena::{Arena, Id};
use crate::figures::Figures;
use crate::origin::Origin;
pub use crate::runs::{Action, ActionId, Effect, Operation, Update};
use crate::sizes::OpenClass;
use crate::source::{Sources, Span};
pub use crate::table::{
    Binder, Binders, BindersId, Binding, Cell, CellKind, Column, Family, FamilyId, Field, FieldId, Key, NOBODY, Owner,
    Source, Table, TableId, Written,
};
use crate::walk::Piece;

/// One principal or role. Actors are numbered in declaration order, a class's instances in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(pub u32);

pub type ClassId = Id<Class>;
pub type GroupId = Id<Group>;
pub type VariableId = Id<Variable>;
pub type ConfigId = Id<Config>;
pub type DefinitionId = Id<Definition>;
pub type RouteId = Id<Route>;
pub type OutcomeId = Id<Outcome>;
pub type ControlId = Id<Control>;
pub type AssertionId = Id<Assertion>;
pub type ExprId = Id<Expr>;
pub type SetId = Id<Set>;

/// A value of any [`Type`]: an integer itself, 0 or 1 for `bool`, or a named value's position.
pub type Value = u64;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub sources: Sources,
    pub classes: Arena<Class>,
    /// The classes that may be larger than `classes` says, in declaration order.
    pub open: Vec<OpenClass>,
    pub groups: Arena<Group>,
    pub variables: Arena<Variable>,
    /// Never empty: a model that declares none has `default`.
    pub configs: Arena<Config>,
    pub admits: Vec<ExprId>,
    pub definitions: Arena<Definition>,
    pub routes: Arena<Route>,
    pub outcomes: Arena<Outcome>,
    pub controls: Arena<Control>,
    pub actions: Arena<Action>,
    pub figures: Figures,
    pub assertions: Arena<Assertion>,
    /// The text's own assertions, when claims from outside it (`--claim`) have taken their place.
    pub replaced_assertions: Arena<Assertion>,
    pub hidings: Vec<Hiding>,
    /// Conditions that came from outside the text (`--given`). They read no attribute.
    pub given: Vec<ExprId>,
    pub exprs: Arena<Expr>,
    pub sets: Arena<Set>,
    pub tables: Arena<Table>,
    pub fields: Arena<Field>,
    pub binders: Arena<Binders>,
    pub families: Arena<Family>,
    /// What the members of families, and the controls of a `for`, were copied from. No answer reads these.
    pub templates: Vec<Piece>,
    /// The first spelling of each text.
    pub texts: HashMap<Value, String>,
    /// The strings that are compared with a column, and equal none of its cells.
    pub unmatched_strings: Vec<(Span, FieldId)>,
    /// The whole of each declaration, and each table's file with the declaration that reads it. Sorted.
    pub declarations: Vec<(Span, Span)>,
    /// By set: whether a `var group` may decide its members. Empty if there is none.
    pub(crate) varying_sets: Vec<bool>,
    /// Whether it has an `eventually` or an `unopposed`, but for those of the standard library that nothing calls.
    pub has_runs_or_vetoes: bool,
}

/// What every named declaration has.
#[derive(Clone, Debug)]
pub struct Name {
    /// As results show it: without backticks, and with the file's stem where that is needed.
    pub text: String,
    /// The name in its declaration.
    pub span: Span,
    /// The `///` lines before the declaration, joined by line feeds.
    pub doc: Option<String>,
}

/// A declaration whose name one of its file's imports declares too.
#[derive(Clone, Copy, Debug)]
pub struct Hiding {
    pub name: Span,
    pub imported: Span,
}

/// One member of a `principal` or `role` declaration: `a`, or `t[3]`.
#[derive(Clone, Debug)]
pub struct Class {
    pub name: Name,
    pub is_role: bool,
    /// Written with a size, so that its actors are shown as `t[1]`.
    pub indexed: bool,
    /// The numbers of its actors. Each class starts where the one before it ends, or after that one's room.
    pub actors: Range<u32>,
    /// If it was declared open: its least size.
    pub least: Option<u32>,
    pub when: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: Name,
    /// Sets and texts.
    pub params: Vec<Param>,
    /// For a `var group`, its members in the initial store.
    pub set: SetId,
    pub is_var: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Setting,
    State,
    Attribute,
    /// Actions set it. Its default is its value in the initial store.
    Var,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    /// Both ends are included. An `int` parameter is `0..10^18`.
    Range(u64, u64),
    Named(Vec<String>),
    /// Of parameters and cells only. A value is a key of [`Model::texts`].
    Text,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    pub ty: Type,
    pub default: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Config {
    pub name: Name,
    /// Sorted by variable. Every setting that is left out has a default.
    pub settings: Vec<(VariableId, Value)>,
}

/// A stage or a condition. Conditions form no cycle.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    pub is_stage: bool,
    pub params: Vec<Param>,
    pub body: ExprId,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: Name,
    /// `None` for a set.
    pub ty: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub name: Name,
    pub when: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub name: Name,
    pub weight: f64,
    /// Sorted by variable. Every attribute that is left out has a default.
    pub attributes: Vec<(VariableId, Value)>,
    /// `None`: any route.
    pub body: Option<ExprId>,
    pub family: Option<FamilyId>,
}

#[derive(Clone, Debug)]
pub struct Control {
    pub span: Span,
    pub over: SetId,
    pub by: ExprId,
    /// For one of the controls of a `for`.
    pub binding: Option<(BindersId, Binding)>,
}

#[derive(Clone, Debug)]
pub struct Assertion {
    pub name: Name,
    /// The claim with its `when`.
    pub span: Span,
    /// `None` is `*`.
    pub target: Option<OutcomeId>,
    pub claim: Claim,
    pub when: Option<ExprId>,
    pub family: Option<FamilyId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Claim {
    Needs(ExprId),
    Survives(u64),
    Can(SetId),
    Cannot(SetId),
}

/// A parameter, a `some` name or a binder: the parameters count from 0, then the others, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub u32);

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(bool),
    /// `alice` or `t[2]`.
    Actor(ActorId),
    /// A `some` name or set parameter, written bare. The solver checks that it has one member.
    Bare(Local),
    Outcome(OutcomeId),
    /// An outcome of a family, where a parameter or a `some` name says which.
    Member(FamilyId, Box<[Key]>),
    Call(DefinitionId, Box<[Argument]>),
    Not(ExprId),
    And(Box<[ExprId]>),
    Or(Box<[ExprId]>),
    Implies(ExprId, ExprId),
    /// A bare `bool` is `x == true`.
    Compare(Operand, Comparison, Fixed),
    /// `x in {v, w}`.
    OneOf(Operand, Box<[Fixed]>),
    /// `p in s`.
    Subset(SetId, SetId),
    Any(SetId),
    All(SetId),
    /// `k of [...]`; `k of s` has the one item `each s`.
    Threshold(Fixed, Box<[Item]>),
    /// The body sees the chosen member as the next [`Local`].
    Some(SetId, ExprId),
    Match(Box<[Arm]>),
    Eventually(ExprId),
    Unopposed(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Variable(VariableId),
    Param(Local),
    /// A text or an integer.
    Cell(Cell),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A value that is known once the configuration, the outcome and the arguments are. Never a state or a `var`.
#[derive(Clone, Debug)]
pub enum Fixed {
    Literal(Value),
    Read(Operand),
    /// A named value read into another named type: the table maps its position to the position there.
    Converted(Operand, Box<[Value]>),
}

#[derive(Clone, Debug)]
pub enum Argument {
    Set(SetId),
    Value(Fixed),
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub term: Term,
    pub weight: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Expr(ExprId),
    Each(SetId),
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// `None` is `else`.
    pub guard: Option<ExprId>,
    pub body: ExprId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Set {
    pub kind: SetKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum SetKind {
    Everyone,
    /// Groups form no cycle.
    Group(GroupId),
    Local(Local),
    /// Actors and classes that are named directly stand in `actors`, as written; the rest in `parts`.
    /// A lone actor or class is a union too.
    Union {
        actors: Box<[Range<u32>]>,
        parts: Box<[SetId]>,
    },
    /// The first set without any of the others.
    Except(SetId, Box<[SetId]>),
    /// The members of all.
    Within(SetId, Box<[SetId]>),
    Derived(Derived),
}

/// A set whose members the text does not spell out.
#[derive(Clone, Debug)]
pub enum Derived {
    /// Those that it declares.
    Table(TableId),
    Cell(Cell),
    /// It is an error if the cell is empty.
    BareCell(Cell),
    Call(GroupId, Box<[Argument]>),
    Comprehension(SetId, BindersId),
}

impl SetKind {
    pub(crate) fn of_actors(actors: Range<u32>) -> Self {
        SetKind::Union { actors: Box::new([actors]), parts: Box::default() }
    }
}

impl Comparison {
    pub fn holds(self, left: Value, right: Value) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
            Comparison::Greater => left > right,
            Comparison::GreaterOrEqual => left >= right,
        }
    }
}

impl Type {
    /// The lowest and the highest value.
    pub fn bounds(&self) -> (Value, Value) {
        match self {
            Type::Bool => (0, 1),
            Type::Range(low, high) => (*low, *high),
            Type::Named(names) => (0, names.len().saturating_sub(1) as u64),
            Type::Text => (0, Value::MAX),
        }
    }

    /// A value as results show it.
    pub fn show(&self, value: Value) -> String {
        match self {
            Type::Bool => (value != 0).to_string(),
            Type::Range(..) | Type::Text => value.to_string(),
            Type::Named(names) => names[value as usize].clone(),
        }
    }
}

impl Model {
    /// The place in another system's file that the declaration around `place` was generated from.
    pub fn origin(&self, place: Span) -> Option<Origin<'_>> {
        let declaration = self.declaration_at(place)?;
        Origin::at_start_of(self.sources.text(declaration.file).get(declaration.end as usize..)?)
    }

    /// `a == b`, which is a subset each way.
    pub(crate) fn equality(&mut self, a: SetId, b: SetId, span: Span) -> ExprKind {
        ExprKind::And(
            [(a, b), (b, a)].map(|(a, b)| self.exprs.push(Expr { kind: ExprKind::Subset(a, b), span })).into(),
        )
    }

    /// The two sets, if these are the halves of an [`equality`](Self::equality).
    pub(crate) fn equal_sets(&self, halves: &[ExprId]) -> Option<(SetId, SetId)> {
        let &[first, second] = halves else { return None };
        match (&self.exprs[first].kind, &self.exprs[second].kind) {
            (&ExprKind::Subset(a, b), &ExprKind::Subset(c, d)) if (a, b) == (d, c) => Some((a, b)),
            _ => None,
        }
    }

    /// The declaration that a place belongs to.
    pub fn declaration_at(&self, place: Span) -> Option<Span> {
        let before =
            self.declarations.partition_point(|(text, _)| (text.file, text.start) <= (place.file, place.start));
        let (text, declaration) = self.declarations[..before].last()?;
        (text.file == place.file && place.end <= text.end).then_some(*declaration)
    }

    /// One more than the last actor's number.
    pub fn actor_count(&self) -> u32 {
        self.classes.items().last().map_or(0, |class| class.actors.end)
    }

    pub fn class_of(&self, actor: ActorId) -> ClassId {
        // Each class has an actor, so one of a table's many is found with next to no search.
        let classes = self.classes.items();
        let end = classes.len().min(actor.0 as usize + 1);
        let first = classes.len().saturating_sub(self.actor_count().saturating_sub(actor.0) as usize).min(end - 1);
        Id::new((first + classes[first + 1..end].partition_point(|class| class.actors.start <= actor.0)) as u32)
    }

    /// `alice` or `t[2]`.
    pub fn actor_name(&self, actor: ActorId) -> String {
        let class = &self.classes[self.class_of(actor)];
        if class.indexed {
            format!("{}[{}]", class.name.text, actor.0 - class.actors.start + 1)
        } else {
            class.name.text.clone()
        }
    }
}
