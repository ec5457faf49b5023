//! Types, each stored once, with quick access to named values.

use hashbrown::HashMap;

use super::Resolver;
use crate::ast::{self, Symbol, TypeKind};
use crate::diagnostic::{Diagnostic, quoted};
use crate::index::Kind;
use crate::model::{Arena, Id, Type, Value};
use crate::source::Span;
use crate::value::MAX_INTEGER;

pub(super) type TypeId = Id<TypeInfo>;

pub(super) const BOOL: TypeId = Id::new(0);
pub(super) const INT: TypeId = Id::new(1);
pub(super) const TEXT: TypeId = Id::new(2);

pub(super) struct TypeInfo {
    pub(super) ty: Type,
    /// Its named values, if any.
    pub(super) symbols: Vec<Symbol>,
    /// Where each was first written.
    spans: Vec<Span>,
}

pub(super) struct Types {
    table: Arena<TypeInfo>,
    named: HashMap<Vec<Symbol>, TypeId>,
    positions: HashMap<(TypeId, Symbol), Value>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { table: Arena::default(), named: HashMap::new(), positions: HashMap::new() };
        types.add(Type::Bool);
        types.add(Type::Range(0, MAX_INTEGER));
        types.add(Type::Text);
        types
    }
}

impl Types {
    fn add(&mut self, ty: Type) -> TypeId {
        self.table.push(TypeInfo { ty, symbols: Vec::new(), spans: Vec::new() })
    }

    pub(super) fn get(&self, id: TypeId) -> &Type {
        &self.table[id].ty
    }

    pub(super) fn position(&self, id: TypeId, name: Symbol) -> Option<Value> {
        self.positions.get(&(id, name)).copied()
    }

    pub(super) fn span(&self, id: TypeId, value: Value) -> Span {
        self.table[id].spans[value as usize]
    }

    /// Where each named value of `from` stands in `to`. `None` if one is missing there.
    pub(super) fn conversion(&self, from: TypeId, to: TypeId) -> Option<Box<[Value]>> {
        self.table[from].symbols.iter().map(|&name| self.position(to, name)).collect()
    }
}

impl Resolver<'_> {
    pub(super) fn ty(&mut self, id: ast::TypeId) -> TypeId {
        let ast::Type { kind, extent } = self.tree.types[id];
        match kind {
            TypeKind::Bool => BOOL,
            TypeKind::Int => INT,
            TypeKind::Range(low, high) if low <= high => self.types.add(Type::Range(low, high)),
            TypeKind::Range(low, high) => {
                self.report(|this| {
                    Diagnostic::error("empty-range", format!("the range `{low}..{high}` is empty"))
                        .at(this.span(extent), "no value is in it")
                        .help(format!("put the lower end first: `{high}..{low}`"))
                });
                INT
            }
            TypeKind::Named(values) => self.named_type(&self.tree.idents[values]),
        }
    }

    pub(super) fn param_type(&mut self, id: ast::TypeId) -> TypeId {
        if self.snippet(self.tree.types[id].extent) == "text" && *self.has_texts { TEXT } else { self.ty(id) }
    }

    fn named_type(&mut self, values: &[ast::Ident]) -> TypeId {
        values.iter().for_each(|&value| self.record_declaration(value, Kind::Value, "a value"));
        let symbols: Vec<_> = values.iter().map(|value| value.symbol).collect();
        if let Some(&id) = self.types.named.get(&symbols) {
            return id;
        }
        let ty = Type::Named(values.iter().map(|&value| self.text(value).to_owned()).collect());
        let spans = values.iter().map(|value| self.span(value.extent)).collect();
        let id = self.types.table.push(TypeInfo { ty, symbols: symbols.clone(), spans });
        self.types.named.insert(symbols, id);
        for (position, &value) in (0..).zip(values) {
            let first = *self.types.positions.entry((id, value.symbol)).or_insert(position);
            if first != position {
                self.report(|this| {
                    Diagnostic::error(
                        "duplicate-value",
                        format!("the value {} is listed twice", quoted(this.text(value))),
                    )
                    .at(this.span(value.extent), "again")
                    .at(this.span(values[first as usize].extent), "first")
                    .help("remove one of them")
                });
            }
        }
        id
    }
}
