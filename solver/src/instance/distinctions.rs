//! The actors that a model's tables tell apart, though its text may not.

use std::cell::Cell;
use std::collections::BTreeMap;

use authlens_grammar::members::{ActorSet, NO_LOCALS};
use authlens_grammar::model::{
    ActorId, CellKind, Column, Derived, ExprKind, FamilyId, Model, NOBODY, SetKind, Source, Table,
};
use authlens_grammar::walk::Piece;
use hashbrown::HashSet;

use super::membership::Membership;
use crate::budget::Meter;
use crate::error::Halt;
use crate::syntax::{all_assertions, claim_roots, system_pieces};

/// Sets such that the tables treat two actors alike if each set holds both or neither.
pub(super) fn distinctions(
    model: &Model,
    memberships: &[&Membership],
    meter: &mut Meter,
) -> Result<Vec<ActorSet>, Halt> {
    if model.tables.is_empty() && model.families.is_empty() {
        return Ok(Vec::new());
    }
    let claims = all_assertions(model).flat_map(claim_roots).map(Piece::Expr);
    let roots = system_pieces(model)
        .chain(claims)
        .chain(model.controls.items().iter().map(|control| Piece::Set(control.over)))
        .collect();
    // What is inside a set with known members tells no more than those do.
    let is_known = Cell::new(false);
    let enters = |piece| {
        let is_derived = matches!(piece, Piece::Set(set) if matches!(model.sets[set].kind, SetKind::Derived(_)) && !model.is_varying(set));
        is_known.set(is_derived && model.free_locals(piece).is_empty());
        !is_known.get()
    };
    let (mut sets, mut columns, mut families, mut reads_all) =
        (Vec::new(), HashSet::<(_, usize)>::new(), HashSet::new(), false);
    for piece in model.pieces(roots, enters) {
        meter.tick(2)?;
        match piece {
            Piece::Set(set) if is_known.get() => {
                for membership in memberships {
                    sets.extend(membership.try_read(model, meter, |reader| reader.set(set, NO_LOCALS))?);
                }
            }
            Piece::Set(set) => {
                reads_all |= matches!(model.sets[set].kind, SetKind::Derived(Derived::Comprehension(..)))
            }
            Piece::Binders(_) => reads_all |= !model.actions.is_empty(),
            Piece::Field(field) => columns.extend(&model.fields[field].columns),
            Piece::Expr(expr) => {
                if let ExprKind::Member(family, _) = model.exprs[expr].kind {
                    reads_all = true;
                    families.insert(family);
                }
            }
            _ => {}
        }
    }
    for (id, table) in model.tables.iter() {
        for (position, column) in table.columns.iter().enumerate() {
            if reads_all && column.kind == CellKind::Member || columns.contains(&(id, position)) {
                meter.tick(column.values.len())?;
                sets.extend(told_apart(table, column));
            }
        }
    }
    for family in model.families.ids().filter(|family| families.contains(family)) {
        sets.extend(bound_members(model, family).map(ActorSet::single));
    }
    // Equal sets are most often copies of one.
    let mut seen = HashSet::new();
    sets.retain(|set| seen.insert(set.ranges().as_ptr()));
    Ok(sets)
}

fn told_apart(table: &Table, column: &Column) -> Vec<ActorSet> {
    let declared = table.actors.clone().unwrap_or_default().map(ActorId);
    if column.kind == CellKind::Member {
        let named = column.values.iter().filter(|&&value| value != NOBODY).map(|&value| ActorId(value as u32));
        return named.chain(declared).map(ActorSet::single).collect();
    }
    let mut by_value = BTreeMap::<_, Vec<ActorId>>::new();
    declared.zip(&column.values).for_each(|(actor, value)| by_value.entry(value).or_default().push(actor));
    by_value.into_values().map(ActorSet::from_iter).collect()
}

fn bound_members(model: &Model, id: FamilyId) -> impl Iterator<Item = ActorId> {
    let (family, binders) = (&model.families[id], &model.binders[model.families[id].binders].list);
    let bound = family.members.clone().flat_map(move |member| binders.iter().zip(model.binding(id, member as usize)));
    bound.filter(|(binder, _)| matches!(binder.source, Source::Members(_))).map(|(_, &actor)| ActorId(actor))
}
