//! The cell that `x.column` stands for, and the member of a family that some keys do.

use super::{ActorSet, Bound, Known, Reader, Unfinished, local_value};
use crate::diagnostic::{Diagnostic, quoted, suggest};
use crate::model::{ActorId, Cell, FamilyId, Key, NOBODY, OutcomeId, Owner, Source, TableId, Value};
use crate::name::legal_name;
use crate::source::Span;
use crate::table::text::folded;

fn known<V: Known>(value: &V) -> Value {
    value.known().unwrap_or_else(|| unreachable!("a row or a text is symbolic"))
}

/// `name(key, key)`.
pub(crate) fn member_name(family: &str, keys: &[String]) -> String {
    format!("{family}({})", legal_name(&keys.join(", ")))
}

impl Reader<'_> {
    /// The table, the column's position and the row.
    pub(crate) fn locate<V: Known>(
        &mut self,
        cell: Cell,
        locals: &[Bound<V>],
    ) -> Result<(TableId, usize, u32), Unfinished> {
        let (model, field) = (self.model, &self.model.fields[cell.field]);
        let in_row = |row| Ok((field.columns[0].0, field.columns[0].1, row));
        let actor = match cell.owner {
            Owner::Row(row) => return in_row(row),
            Owner::Actor(actor) => actor,
            Owner::Group(group) => {
                let members = self.group(group)?;
                self.only_member(&members, field.span, "a cell belongs to one member")?
            }
            Owner::Local(local) => match &locals[local.0 as usize] {
                Bound::Value(row) => return in_row(known(row) as u32),
                Bound::Set(members) => self.only_member(members, field.span, "a cell belongs to one member")?,
            },
        };
        let mut rows =
            field.columns.iter().map(|&(table, column)| Some((table, column, model.tables[table].row_of(actor)?)));
        rows.find_map(|found| found).ok_or_else(|| {
            let message =
                format!("{} has no cell {}", quoted(&model.actor_name(actor)), quoted(model.field_name(cell.field)));
            let table = &model.tables[field.columns[0].0].name.text;
            Diagnostic::error("no-such-cell", message)
                .at(field.span, "no row with this column declares it")
                .help(format!("keep to those that have a row, with {}", quoted(&format!("within {table}"))))
                .into()
        })
    }

    fn only_member(&self, members: &ActorSet, span: Span, rule: &str) -> Result<ActorId, Diagnostic> {
        members.iter().next().filter(|_| members.len() == 1).ok_or_else(|| {
            Diagnostic::error("not-one-member", format!("{rule}, but this is given {}", members.len()))
                .at(span, "this must be exactly one principal or role")
                .help("choose one with `some`")
        })
    }

    pub fn cell<V: Known>(&mut self, cell: Cell, locals: &[Bound<V>]) -> Result<Value, Unfinished> {
        let (table, column, row) = self.locate(cell, locals)?;
        Ok(self.model.tables[table].columns[column].values[row as usize])
    }

    pub(super) fn member_cell<V: Known>(
        &mut self,
        cell: Cell,
        locals: &[Bound<V>],
    ) -> Result<Option<ActorId>, Unfinished> {
        Ok(Some(self.cell(cell, locals)?).filter(|&value| value != NOBODY).map(|value| ActorId(value as u32)))
    }

    pub(crate) fn bare_cell<V: Known>(&mut self, cell: Cell, locals: &[Bound<V>]) -> Result<ActorId, Unfinished> {
        if let Some(actor) = self.member_cell(cell, locals)? {
            return Ok(actor);
        }
        let ((table, _, row), span) = (self.locate(cell, locals)?, self.model.fields[cell.field].span);
        let written = self.model.sources.snippet(span);
        Err(Diagnostic::error("bare-set", format!("{} is written bare, but its cell is empty", quoted(written)))
            .at(self.model.tables[table].rows[row as usize], "in this row")
            .at(span, "this must be exactly one principal or role")
            .help(format!("write {}, which nobody meets if the cell is empty", quoted(&format!("any {written}"))))
            .into())
    }

    pub(crate) fn key<V: Known>(&mut self, key: &Key, locals: &[Bound<V>]) -> Result<String, Unfinished> {
        let model = self.model;
        Ok(match key {
            Key::Written(text) => text.clone(),
            Key::Text(local) => model.texts[&known(local_value(locals, *local))].clone(),
            Key::Row(local, table) => model.key(Source::Rows(*table), known(local_value(locals, *local)) as u32),
            Key::Cell(cell) => {
                let (table, column, row) = self.locate(*cell, locals)?;
                model.show_cell(&model.tables[table].columns[column], row)
            }
            Key::Member(set) => {
                let members = self.set(*set, locals)?;
                model.actor_name(self.only_member(&members, model.sets[*set].span, "a key is one member")?)
            }
        })
    }

    /// Keys match exactly, or else if only one outcome differs from them in letter case alone.
    pub fn outcome<V: Known>(
        &mut self,
        family: FamilyId,
        keys: &[Key],
        locals: &[Bound<V>],
        span: Span,
    ) -> Result<OutcomeId, Unfinished> {
        let (model, family) = (self.model, &self.model.families[family]);
        let keys = keys.iter().map(|key| self.key(key, locals)).collect::<Result<Vec<_>, _>>()?;
        let name = member_name(&family.name.text, &keys);
        self.tick(8)?;
        let found = match family.outcomes.get(&folded(&name)).map_or(&[][..], Vec::as_slice) {
            [only] => Some(only),
            alike => alike.iter().find(|&&outcome| model.outcomes[outcome].name.text == name),
        };
        found.copied().ok_or_else(|| {
            let names = family.members.clone().map(|member| model.outcomes.items()[member as usize].name.text.as_str());
            let help = match suggest(&name, names) {
                Some(near) => format!("the nearest is {}", quoted(near)),
                None => "a family has an outcome for each binding that meets its `when`".to_owned(),
            };
            Diagnostic::error("unknown-outcome", format!("there is no outcome {}", quoted(&name)))
                .at(span, "not in the family")
                .at(family.name.span, "declared here")
                .help(help)
                .into()
        })
    }
}
