//! Values: literals, named values, and reads of what is fixed.

use super::Resolver;
use super::lookup::{Meaning, did_you_mean};
use super::scope::Thing;
use super::types::{BOOL, INT, TEXT, TypeId};
use crate::ast::{Extent, Ref, Term, TermId, TermKind};
use crate::diagnostic::{Diagnostic, alternatives, quoted, suggest};
use crate::model::{CellKind, Fixed, Operand, Type, Value, VariableKind};
use crate::sorts::Mention;
use crate::table::text::intern;

impl Resolver<'_> {
    /// A default, or a value in a configuration or an outcome.
    pub(super) fn constant(&mut self, id: TermId, ty: TypeId) -> Value {
        let term = self.tree.terms[id];
        let value = match term.kind {
            TermKind::Name(name) if ty == BOOL => self.as_verdict(name).map(Value::from),
            _ => self.literal(term, ty),
        };
        value.or_else(|| self.not_of_type(term, ty)).unwrap_or_default()
    }

    /// The value that `term` spells out, if it is of the type.
    fn literal(&mut self, term: Term, ty: TypeId) -> Option<Value> {
        match (term.kind, self.types.get(ty)) {
            (TermKind::Text, Type::Text) => {
                let text = self.snippet(term.extent).trim_matches('"');
                Some(intern(&mut self.model.texts, text))
            }
            (TermKind::Bool(value), Type::Bool) => Some(value.into()),
            (TermKind::Integer(value), &Type::Range(low, high)) => (low..=high).contains(&value).then_some(value),
            (TermKind::Name(name @ Ref { alias: None, .. }), Type::Named(_)) => {
                let value = self.types.position(ty, name.name)?;
                self.record_use(name, |this| this.types.span(ty, value));
                Some(value)
            }
            _ => None,
        }
    }

    /// The type to read the right side in when the left has type `ty`: any two integers compare.
    pub(super) fn comparable(&self, ty: TypeId) -> TypeId {
        if matches!(self.types.get(ty), Type::Range(..)) { INT } else { ty }
    }

    /// A value argument, a count, or the right side of a comparison.
    pub(super) fn fixed(&mut self, id: TermId, ty: TypeId) -> Fixed {
        self.try_fixed(self.tree.terms[id], ty).unwrap_or(Fixed::Literal(0))
    }

    fn try_fixed(&mut self, term: Term, ty: TypeId) -> Option<Fixed> {
        if let Some(value) = self.literal(term, ty) {
            return Some(Fixed::Literal(value));
        }
        let TermKind::Name(name) = term.kind else { return self.not_of_type(term, ty) };
        let meaning = self.lookup(name);
        if let Some((operand, own)) = self.operand(meaning, name.extent) {
            return self.read(operand, own, ty, name.extent);
        }
        match (meaning, self.as_verdict(name)) {
            (Meaning::Refused, _) => None,
            (_, Some(value)) if ty == BOOL => Some(Fixed::Literal(value.into())),
            (Meaning::Unknown, _) if self.doubts.includes(name.name) => None,
            (Meaning::Unknown, _) if ty == INT || name.alias.is_some() => self.misused(name, meaning, "a value", ""),
            _ => self.not_of_type(term, ty),
        }
    }

    /// The variable or value parameter that a name means, with its type.
    pub(super) fn operand(&mut self, meaning: Meaning, extent: Extent) -> Option<(Operand, TypeId)> {
        match meaning {
            Meaning::ValueLocal(local, ty) => {
                if self.is_in_binders && ty != TEXT {
                    self.report(|this| {
                        Diagnostic::error(
                            "variable-in-binders",
                            "the `when` of binders reads a parameter that is no text",
                        )
                        .at(this.span(extent), "a variable may be passed to this")
                        .help("test it where the set is used, as in `some u in staff { u.limit > k }`")
                    });
                }
                Some((Operand::Param(local), ty))
            }
            Meaning::Cell(cell, CellKind::Int) => Some((Operand::Cell(cell), INT)),
            Meaning::Cell(cell, CellKind::Text) => Some((Operand::Cell(cell), TEXT)),
            Meaning::Thing(Thing::Variable(variable)) => {
                if self.model.variables[variable].kind == VariableKind::Attribute {
                    self.mention(Mention::Attribute(variable), extent);
                }
                Some((Operand::Variable(variable), self.variable_types[variable.index()]))
            }
            _ => None,
        }
    }

    fn read(&mut self, operand: Operand, own: TypeId, wanted: TypeId, extent: Extent) -> Option<Fixed> {
        if let Operand::Variable(variable) = operand
            && matches!(self.model.variables[variable].kind, VariableKind::State | VariableKind::Var)
        {
            return self.fail(|this| {
                let (name, noun) = (&this.model.variables[variable].name, this.noun(Thing::Variable(variable)));
                Diagnostic::error("state-not-fixed", format!("this value must be fixed, but {} is {noun}", quoted(&name.text)))
                    .at(this.span(extent), "varies while the system runs")
                    .at(name.span, "declared here")
                    .help(format!("use a literal, a setting or an attribute here; {noun} may stand on the left of a comparison, as in a `match` guard"))
            });
        }
        let read = match (self.types.get(own), self.types.get(wanted)) {
            _ if own == wanted => Some(Fixed::Read(operand)),
            (Type::Range(low, high), Type::Range(least, most)) if least <= low && high <= most => {
                Some(Fixed::Read(operand))
            }
            (Type::Named(_), Type::Named(_)) => {
                self.types.conversion(own, wanted).map(|table| Fixed::Converted(operand, table))
            }
            _ => None,
        };
        read.or_else(|| {
            self.fail(|this| {
                let (name, wanted) = (quoted(this.snippet(extent)), this.describe_type(wanted));
                Diagnostic::error("type-mismatch", format!("{name} can have values that are not of type {wanted}"))
                    .at(this.span(extent), format!("its type is {}", this.describe_type(own)))
                    .help("give the two the same type, or choose the value with a `match`")
            })
        })
    }

    pub(super) fn describe_type(&self, ty: TypeId) -> String {
        if ty == INT { quoted("int") } else { quoted(&self.types.get(ty).to_string()) }
    }

    fn not_of_type<T>(&mut self, term: Term, ty: TypeId) -> Option<T> {
        self.fail(|this| {
            let written = this.snippet(term.extent);
            let help = match this.types.get(ty) {
                Type::Text => "write a string in double quotes, a text cell or a text parameter".to_owned(),
                Type::Bool => "write `true` or `false`".to_owned(),
                Type::Range(..) if ty == INT => "write an integer".to_owned(),
                Type::Range(low, high) => format!("write an integer from {low} to {high}"),
                Type::Named(names) => {
                    let names = || names.iter().map(String::as_str);
                    match names().find(|&name| name == written).or_else(|| suggest(written.trim_matches('`'), names()))
                    {
                        Some(similar) => did_you_mean(similar),
                        None if matches!(
                            names().collect::<Vec<_>>()[..],
                            ["boolean" | "Bool" | "Boolean" | "integer" | "number" | "string"]
                        ) =>
                        {
                            "a type is `bool`, a range such as `0..100`, or named values such as `day | night`"
                                .to_owned()
                        }
                        None => format!("write {}", alternatives(names().map(quoted))),
                    }
                }
            };
            let message =
                format!("{} is not a value of type {}", quoted(written.trim_matches('`')), this.describe_type(ty));
            Diagnostic::error("invalid-value", message).at(this.span(term.extent), "not of that type").help(help)
        })
    }
}
