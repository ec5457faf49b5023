//! The expressions and values that a generated model is made of.

use std::borrow::Cow;
use std::fmt;

use super::name::Name;
use crate::nested;

/// An argument, or what a setting is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Bool(bool),
    Integer(u64),
    Name(Name<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr<'a> {
    Bool(bool),
    Name(Name<'a>),
    Call(Name<'a>, Vec<Value<'a>>),
    Not(Box<Expr<'a>>),
    And(Vec<Expr<'a>>),
    Or(Vec<Expr<'a>>),
    AtLeast(usize, Vec<Expr<'a>>),
    /// A member, and a set.
    In(Name<'a>, Name<'a>),
    Any(Name<'a>),
    IsNotEmpty(Name<'a>),
    Eventually(Box<Expr<'a>>),
}

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Value::Bool(value)
    }
}

impl From<u64> for Value<'_> {
    fn from(value: u64) -> Self {
        Value::Integer(value)
    }
}

impl<'a> Value<'a> {
    pub fn name(text: impl Into<Cow<'a, str>>) -> Self {
        Value::Name(Name::new(text))
    }

    pub(super) fn write(&self, out: &mut String) {
        match self {
            Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
            Value::Integer(value) => out.push_str(itoa::Buffer::new().format(*value)),
            Value::Name(name) => name.write(out),
        }
    }
}

impl<'a> Expr<'a> {
    pub fn name(text: impl Into<Cow<'a, str>>) -> Self {
        Expr::Name(Name::new(text))
    }

    pub fn call(stage: &'a str, arguments: impl IntoIterator<Item = Value<'a>>) -> Self {
        Expr::Call(Name::new(stage), arguments.into_iter().collect())
    }

    /// One chain of `and`, which takes in the operands of the parts that are such chains.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut operands = Vec::new();
        for part in parts {
            match part {
                Expr::And(inner) => operands.extend(inner),
                other => operands.push(other),
            }
        }
        <[Self; 1]>::try_from(operands).map_or_else(Expr::And, |[only]| only)
    }

    pub fn and(self, other: Self) -> Self {
        Expr::all([self, other])
    }

    pub(super) fn write(&self, out: &mut String) {
        match self {
            Expr::Bool(value) => Value::Bool(*value).write(out),
            Expr::Name(name) => name.write(out),
            Expr::Call(stage, arguments) if arguments.is_empty() => stage.write(out),
            Expr::Call(stage, arguments) => {
                stage.write(out);
                out.push('(');
                separated(arguments, ", ", out, Value::write);
                out.push(')');
            }
            Expr::Not(operand) => {
                out.push_str("not ");
                operand.write_operand(out);
            }
            Expr::In(member, set) => {
                member.write(out);
                out.push_str(" in ");
                set.write(out);
            }
            Expr::Any(set) => {
                out.push_str("any ");
                set.write(out);
            }
            Expr::IsNotEmpty(set) => {
                set.write(out);
                out.push_str(" != {}");
            }
            Expr::Eventually(goal) => {
                out.push_str("eventually { ");
                goal.write(out);
                out.push_str(" }");
            }
            // The language has no empty list.
            Expr::And(operands) if operands.is_empty() => Value::Bool(true).write(out),
            Expr::Or(operands) if operands.is_empty() => Value::Bool(false).write(out),
            Expr::AtLeast(quota, operands) if operands.is_empty() => Value::Bool(*quota == 0).write(out),
            Expr::And(operands) => separated(operands, " and ", out, Expr::write_operand),
            Expr::Or(operands) => separated(operands, " or ", out, Expr::write_operand),
            Expr::AtLeast(quota, operands) => {
                out.extend([itoa::Buffer::new().format(*quota), " of ["]);
                separated(operands, ", ", out, Expr::write_operand);
                out.push(']');
            }
        }
    }

    /// A chain gets brackets even where precedence needs none, so that a reader need not know it.
    fn write_operand(&self, out: &mut String) {
        match self {
            Expr::Bool(_) | Expr::Name(_) | Expr::Call(..) => self.write(out),
            Expr::In(..) | Expr::Any(_) | Expr::IsNotEmpty(_) => self.write(out),
            Expr::Not(_) | Expr::AtLeast(..) | Expr::Eventually(_) => nested(|| self.write(out)),
            Expr::And(_) | Expr::Or(_) => {
                out.push('(');
                nested(|| self.write(out));
                out.push(')');
            }
        }
    }
}

impl fmt::Display for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}

pub(super) fn separated<T>(items: &[T], separator: &str, out: &mut String, write: impl Fn(&T, &mut String)) {
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            out.push_str(separator);
        }
        write(item, out);
    }
}
