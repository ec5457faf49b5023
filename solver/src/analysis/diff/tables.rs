//! What the tables of two models hold, compared by the names and texts that results show.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use authlens_grammar::members::{Membership, NO_LOCALS};
use authlens_grammar::model::{Cell, Model, SetId};
use authlens_grammar::walk::Piece;

use super::{Pair, Side};

pub(super) struct Tables<'m> {
    models: Pair<&'m Model>,
    memberships: Pair<Membership>,
    are_alike: OnceCell<bool>,
}

impl<'m> Tables<'m> {
    pub(super) fn new(models: Pair<&'m Model>) -> Self {
        Tables { models, memberships: models.map(Membership::new), are_alike: OnceCell::new() }
    }

    /// `None` if the set depends on a parameter.
    pub(super) fn members(&self, side: Side, set: SetId) -> Option<BTreeSet<String>> {
        let model = self.models[side];
        model.free_locals(Piece::Set(set)).is_empty().then_some(())?;
        let members = self.memberships[side].reader(model, &mut |_| true).set(set, NO_LOCALS).ok()?;
        Some(members.iter().map(|actor| model.actor_name(actor)).collect())
    }

    /// Of a text or an integer that depends on no parameter.
    pub(super) fn value(&self, side: Side, cell: Cell) -> Option<u64> {
        self.memberships[side].reader(self.models[side], &mut |_| true).cell(cell, NO_LOCALS).ok()
    }

    /// Whether every table has the same cells on both sides.
    pub(super) fn are_alike(&self) -> bool {
        let cells = |model: &'m Model| {
            let columns =
                model.tables.items().iter().flat_map(|table| table.columns.iter().map(move |column| (table, column)));
            columns.flat_map(move |(table, column)| {
                let cells = (0..table.rows.len() as u32).map(move |row| model.show_cell(column, row));
                [format!("{}.{} {}", table.name.text, column.name.text, table.rows.len())].into_iter().chain(cells)
            })
        };
        *self.are_alike.get_or_init(|| cells(self.models.old).eq(cells(self.models.new)))
    }
}
