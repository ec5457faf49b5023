//! The syntax tree of one file: what was written, and where, with no name resolved.
//!
//! Nodes live in arenas, and chains of `and`, `or` and `except` are flat lists, so a tree is only as
//! deep as its text is nested.

use std::marker::PhantomData;
use std::ops::Index;

use crate::arena::{Arena, Id};
use crate::figures::FigureKind;
use crate::model::{Comparison, Operation, VariableKind};
pub use crate::name::{Names, Symbol};
use crate::source::{FileId, Span};

/// A [`Span`] in the tree's own file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub const fn in_file(self, file: FileId) -> Span {
        Span { file, start: self.start, end: self.end }
    }
}

/// A run of items in a [`Lists`].
#[derive(Clone, Copy, Debug)]
pub struct List<T>(u32, u32, PhantomData<fn() -> T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(0, 0, PhantomData)
    }
}

/// Many lists, end to end.
#[derive(Clone, Debug)]
pub struct Lists<T>(Vec<T>);

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Lists<T> {
    pub(crate) fn push(&mut self, items: &[T]) -> List<T> {
        let start = self.0.len() as u32;
        self.0.extend_from_slice(items);
        List(start, self.0.len() as u32, PhantomData)
    }
}

impl<T> Index<List<T>> for Lists<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.0 as usize..list.1 as usize]
    }
}

pub type ExprId = Id<Expr>;
pub type TermId = Id<Term>;
pub type TypeId = Id<Type>;
pub type ClaimId = Id<Claim>;
pub type BindersId = Id<Binders>;

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub decls: Vec<Decl>,
    /// The text that syntax errors kept out of `decls`.
    pub broken: Vec<Extent>,
    pub exprs: Arena<Expr>,
    pub terms: Arena<Term>,
    pub types: Arena<Type>,
    pub claims: Arena<Claim>,
    pub loops: Arena<Binders>,
    pub binders: Lists<Binder>,
    pub columns: Lists<Column>,
    pub operands: Lists<ExprId>,
    pub parts: Lists<TermId>,
    pub idents: Lists<Ident>,
    pub members: Lists<Member>,
    pub params: Lists<Param>,
    pub assigns: Lists<Assign>,
    pub items: Lists<Item>,
    pub arms: Lists<Arm>,
    pub effects: Lists<Effect>,
}

/// A name where it is declared.
#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub symbol: Symbol,
    pub extent: Extent,
}

/// A name where it is used: `name`, or `alias.name`, which is also how a cell is written.
#[derive(Clone, Copy, Debug)]
pub struct Ref {
    pub alias: Option<Symbol>,
    pub name: Symbol,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub struct Decl {
    pub kind: DeclKind,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclKind {
    /// `path` includes the quotes.
    Import {
        path: Extent,
        alias: Option<Ident>,
    },
    Actors {
        is_role: bool,
        members: List<Member>,
        when: Option<ExprId>,
    },
    Group {
        name: Ident,
        params: List<Param>,
        set: TermId,
        is_var: bool,
    },
    /// `path` includes the quotes.
    Table {
        name: Ident,
        path: Extent,
        columns: List<Column>,
    },
    Variable {
        kind: VariableKind,
        name: Ident,
        ty: TypeId,
        default: Option<TermId>,
    },
    Config {
        name: Ident,
        assigns: List<Assign>,
    },
    Admit(ExprId),
    Definition {
        is_stage: bool,
        name: Ident,
        params: List<Param>,
        body: ExprId,
    },
    Route {
        name: Ident,
        when: Option<ExprId>,
        body: ExprId,
    },
    Outcome {
        name: Ident,
        family: Option<BindersId>,
        weight: Option<Extent>,
        assigns: List<Assign>,
        body: Option<ExprId>,
    },
    Control {
        over: TermId,
        by: ExprId,
        binders: Option<BindersId>,
    },
    Action {
        is_routine: bool,
        name: Ident,
        binders: Option<BindersId>,
        when: Option<ExprId>,
        requirement: Option<ExprId>,
        effects: List<Effect>,
    },
    Figure {
        kind: FigureKind,
        over: TermId,
        amount: Amount,
        binders: Option<BindersId>,
    },
    Assert {
        name: Ident,
        family: Option<BindersId>,
        claim: ClaimId,
    },
    /// The whole text of a `--given`.
    Given(ExprId),
    /// The whole text of a `--claim`.
    Claim(ClaimId),
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Number(Extent),
    Cell(Ref),
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Ident,
    /// A size or an index past `u32::MAX` is stored as that, which no model may reach.
    pub size: Option<u32>,
    /// `size` is its least.
    pub is_open: bool,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// With the quotes. Without one, the name is the header.
    pub header: Option<Extent>,
    pub name: Ident,
    pub ty: ColumnType,
}

#[derive(Clone, Copy, Debug)]
pub enum ColumnType {
    Unstated,
    /// `text` and `member` are no keywords.
    Named(Ident),
    Actor {
        is_role: bool,
    },
    /// With what an empty cell means.
    Int(Option<u64>),
}

#[derive(Clone, Copy, Debug)]
pub struct Binders {
    pub list: List<Binder>,
    pub when: Option<ExprId>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub struct Binder {
    pub name: Ident,
    pub source: TermId,
}

/// An outcome, with the keys that name it in its family.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub name: Ref,
    pub keys: List<TermId>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind {
    Bool,
    Int,
    Range(u64, u64),
    Named(List<Ident>),
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: Ident,
    pub ty: Option<TypeId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Assign {
    pub target: Ref,
    pub value: TermId,
}

#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub target: Ref,
    pub how: Operation,
    pub value: TermId,
    pub when: Option<ExprId>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// `None` is `*`.
    pub target: Option<Target>,
    pub kind: ClaimKind,
    pub when: Option<ExprId>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum ClaimKind {
    Needs(ExprId),
    Survives(u64),
    Can(TermId),
    Cannot(TermId),
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Bool(bool),
    Paren(ExprId),
    /// A name or an instance.
    Term(TermId),
    Call(Ref, List<TermId>),
    Not(ExprId),
    And(List<ExprId>),
    Or(List<ExprId>),
    Implies(ExprId, ExprId),
    Compare(Ref, Comparison, TermId),
    In(TermId, TermId),
    Any(TermId),
    All(TermId),
    OfSet(TermId, TermId),
    OfItems(TermId, List<Item>),
    Some(Ident, TermId, ExprId),
    Match(List<Arm>),
    Eventually(ExprId),
    Unopposed(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub weight: Option<u64>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum ItemKind {
    Expr(ExprId),
    Each(TermId),
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// `None` is `else`.
    pub guard: Option<ExprId>,
    pub body: ExprId,
    pub extent: Extent,
}

/// A set or a value: only resolving its names can tell which.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum TermKind {
    Bool(bool),
    Integer(u64),
    Name(Ref),
    Instance(Ref, u32),
    Everyone,
    Braces(List<TermId>),
    Paren(TermId),
    /// Two or more: the first without the others, or within those that say so.
    Except(List<TermId>),
    /// What follows `within` in such a list.
    Within(TermId),
    /// A string. The extent includes the quotes.
    Text,
    Call(Ref, List<TermId>),
    Comprehension(TermId, BindersId),
}
