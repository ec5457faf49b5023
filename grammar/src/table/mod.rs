//! Tables in the checked model, and the forms that read them.

pub(crate) mod sheet;
pub(crate) mod text;

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::model::{ActorId, ExprId, GroupId, Id, Local, Model, Name, OutcomeId, SetId, Value};
use crate::source::Span;
pub use sheet::Written;

pub type TableId = Id<Table>;
pub type FieldId = Id<Field>;
pub type BindersId = Id<Binders>;
pub type FamilyId = Id<Family>;

/// The value of an empty `member` cell.
pub const NOBODY: Value = Value::MAX;

#[derive(Clone, Debug)]
pub struct Table {
    pub name: Name,
    /// The first is the key.
    pub columns: Vec<Column>,
    /// Where each stands in the CSV file.
    pub rows: Arc<[Span]>,
    /// The principals or roles that its rows declare, in row order.
    pub actors: Option<Range<u32>>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: Name,
    pub kind: CellKind,
    /// By row: an integer, an actor's number or [`NOBODY`], or a key of [`Model::texts`].
    pub values: Vec<Value>,
    pub written: Arc<Written>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Text,
    Member,
    Int,
}

/// A column, as one `x.column` reads it. A member may come from any table that has such a column.
#[derive(Clone, Debug)]
pub struct Field {
    pub span: Span,
    pub kind: CellKind,
    /// Each table, with the column's position in it. Never empty.
    pub columns: Vec<(TableId, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub owner: Owner,
    pub field: FieldId,
}

/// The `x` of `x.column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A row if it is bound to a value, and else one member.
    Local(Local),
    Row(u32),
    Actor(ActorId),
    Group(GroupId),
}

/// `a in s, b in t when c`.
#[derive(Clone, Debug)]
pub struct Binders {
    pub span: Span,
    /// The local of the first binder. The others follow.
    pub first: Local,
    pub list: Box<[Binder]>,
    pub when: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Binder {
    pub name: String,
    pub source: Source,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// Of a table that declares nobody. The others are sets.
    Rows(TableId),
    Members(SetId),
}

/// For each binder, the number of a row or of an actor.
pub type Binding = Box<[u32]>;

/// One outcome or assertion for each binding.
#[derive(Clone, Debug)]
pub struct Family {
    pub name: Name,
    pub binders: BindersId,
    pub is_of_outcomes: bool,
    /// It is not, if claims from outside the text have replaced the assertions.
    pub is_expanded: bool,
    /// The positions of its members among the model's outcomes or assertions.
    pub members: Range<u32>,
    /// The members' bindings, end to end.
    pub(crate) bindings: Vec<u32>,
    /// Its outcomes by their names in folded case.
    pub(crate) outcomes: HashMap<String, Vec<OutcomeId>>,
}

/// What names a member of a family, for one of its binders.
#[derive(Clone, Debug)]
pub enum Key {
    Written(String),
    Row(Local, TableId),
    Member(SetId),
    /// A text or an integer.
    Cell(Cell),
    /// A text parameter.
    Text(Local),
}

impl Model {
    /// The binding of the member at this position among the outcomes or assertions.
    pub fn binding(&self, family: FamilyId, member: usize) -> &[u32] {
        let Family { binders, members, bindings, .. } = &self.families[family];
        let width = self.binders[*binders].list.len();
        &bindings[(member - members.start as usize) * width..][..width]
    }

    /// A row's key or a member's name, as the name of a family's member shows it.
    pub fn key(&self, source: Source, bound: u32) -> String {
        match source {
            Source::Rows(table) => self.show_cell(&self.tables[table].columns[0], bound),
            Source::Members(_) => self.actor_name(ActorId(bound)),
        }
    }

    pub fn show_cell(&self, column: &Column, row: u32) -> String {
        match (column.kind, column.values[row as usize]) {
            (CellKind::Text, _) | (CellKind::Member, NOBODY) => column.written.get(row as usize).to_owned(),
            (CellKind::Member, actor) => self.actor_name(ActorId(actor as u32)),
            (CellKind::Int, value) => value.to_string(),
        }
    }

    /// The table and the row that declared an actor, if one did.
    pub fn row_of(&self, actor: ActorId) -> Option<(TableId, u32)> {
        self.tables.iter().find_map(|(id, table)| Some((id, table.row_of(actor)?)))
    }

    pub fn field_name(&self, field: FieldId) -> &str {
        let (table, column) = self.fields[field].columns[0];
        &self.tables[table].columns[column].name.text
    }

    /// The columns that a field may read.
    pub fn columns_of(&self, field: FieldId) -> impl Iterator<Item = (&Table, &Column)> {
        let columns = self.fields[field].columns.iter();
        columns.map(|&(table, column)| (&self.tables[table], &self.tables[table].columns[column]))
    }
}

impl Table {
    pub fn row_of(&self, actor: ActorId) -> Option<u32> {
        self.actors.as_ref().filter(|actors| actors.contains(&actor.0)).map(|actors| actor.0 - actors.start)
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name.text == name)
    }
}
