//! All that some expressions and sets name, directly or not, whatever the guards.

use std::ops::Range;

use authlens_grammar::model::{CellKind, ExprKind, Model, NOBODY, SetKind};
use authlens_grammar::walk::Piece;

use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::ActorSet;

/// Each list is by id.
pub(super) struct Uses {
    pub(super) definitions: Vec<bool>,
    pub(super) groups: Vec<bool>,
    pub(super) tables: Vec<bool>,
    pub(super) variables: Vec<bool>,
    /// Those that are named other than by `everyone`.
    pub(super) actors: ActorSet,
    pub(super) everyone: bool,
}

impl Uses {
    pub(super) fn of(model: &Model, mut open: Vec<Piece>, meter: &mut Meter) -> Result<Self, Halt> {
        let lengths = [model.definitions.len(), model.groups.len(), model.tables.len(), model.variables.len()];
        let [mut definitions, mut groups, mut tables, mut variables] = lengths.map(|length| vec![false; length]);
        let (mut named, mut everyone): (Vec<Range<u32>>, _) = (Vec::new(), false);
        while let Some(piece) = open.pop() {
            meter.tick(2)?;
            let is_known = match piece {
                Piece::Definition(id) => std::mem::replace(&mut definitions[id.index()], true),
                Piece::Group(id) => std::mem::replace(&mut groups[id.index()], true),
                Piece::Table(id) => std::mem::replace(&mut tables[id.index()], true),
                Piece::Variable(id) => std::mem::replace(&mut variables[id.index()], true),
                Piece::Field(id) => {
                    model.fields[id].columns.iter().for_each(|column| tables[column.0.index()] = true);
                    true
                }
                Piece::Expr(expr) => {
                    if let ExprKind::Actor(actor) = model.exprs[expr].kind {
                        named.push(actor.0..actor.0 + 1);
                    }
                    false
                }
                Piece::Set(set) => {
                    if let SetKind::Union { actors, .. } = &model.sets[set].kind {
                        named.extend_from_slice(actors);
                    }
                    everyone |= matches!(model.sets[set].kind, SetKind::Everyone);
                    false
                }
                Piece::Binders(_) | Piece::Local(_) => false,
            };
            if !is_known {
                model.pieces_inside(piece, &mut open);
            }
        }
        let columns = model.tables.iter().filter(|(id, _)| tables[id.index()]).flat_map(|(_, table)| &table.columns);
        let cells = columns.filter(|column| column.kind == CellKind::Member).flat_map(|column| &column.values);
        named.extend(cells.filter(|&&cell| cell != NOBODY).map(|&cell| cell as u32..cell as u32 + 1));
        Ok(Uses { definitions, groups, tables, variables, actors: ActorSet::from_ranges(named), everyone })
    }
}
