//! A program, and the values that it computes.

use std::ops::Range;
use std::rc::Rc;

pub(super) struct Expression<'t> {
    pub(super) bytes: Range<usize>,
    pub(super) form: Form<'t>,
}

pub(super) enum Form<'t> {
    Constant(Value),
    Name(&'t str),
    /// Literal text, each piece followed by a variable's name or by nothing.
    Format(Vec<(String, Option<String>)>),
    Sequence {
        items: Vec<Expression<'t>>,
        is_list: bool,
    },
    Sum(Vec<Expression<'t>>),
    Index(Box<[Expression<'t>; 2]>),
    Split(Box<Expression<'t>>, Option<Rc<str>>),
    Comprehension(Box<Expression<'t>>, Vec<Loop<'t>>),
    Call(&'t str, Vec<(Option<&'t str>, Expression<'t>)>),
}

pub(super) struct Loop<'t> {
    pub(super) names: Vec<&'t str>,
    pub(super) over: Expression<'t>,
}

pub(super) enum Statement<'t> {
    Evaluate(Option<&'t str>, Expression<'t>),
    For(Loop<'t>, Vec<Statement<'t>>),
    Define(&'t str, Vec<(&'t str, Option<Expression<'t>>)>, Vec<Statement<'t>>),
    Return(Option<Expression<'t>>),
}

#[derive(Clone)]
pub(super) enum Value {
    Text(Rc<str>),
    Number(usize),
    Sequence {
        items: Rc<[Value]>,
        is_list: bool,
        depth: usize,
    },
    /// A position among the machine's functions.
    Function(usize),
    /// `True`, `False` or `None`, which no rule takes.
    Other,
}
