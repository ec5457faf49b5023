//! What each integer of a model is compared with or counts, followed through parameters.

#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::BTreeSet;

use authlens_grammar::model::{
    Argument, CellKind, DefinitionId, ExprId, FieldId, Fixed, Item, Model, Operand, SetId, SetKind, Term, Type, Update,
    Value, VariableId, VariableKind,
};
use hashbrown::{HashMap, HashSet};

use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::Instance;
use crate::order::Order;
use crate::syntax::{Part, Side, parts, system_roots};

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Literal(Value),
    Variable(VariableId),
    /// A setting as a claim reads it, which no fix changes.
    Pinned(VariableId),
}

impl Source {
    pub(crate) fn literal(&self) -> Option<Value> {
        if let Source::Literal(value) = *self { Some(value) } else { None }
    }
}

/// A value as it is written.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Source(Source),
    Param(Param),
    /// Any cell of an integer column.
    Field(FieldId),
    /// Its initial value, or any that an action gives it.
    Var(VariableId),
}

type Param = (DefinitionId, usize, Side);

pub(crate) struct IntegerUses<'m> {
    model: &'m Model,
    pub(crate) comparisons: Vec<[Place; 2]>,
    pub(crate) counts: Vec<(Place, &'m [Item])>,
    /// All that any call gives a parameter.
    given: HashMap<Param, BTreeSet<Source>>,
}

impl<'m> IntegerUses<'m> {
    pub(crate) fn new(model: &'m Model, claims: &[ExprId], meter: &mut Meter) -> Result<Self, Halt> {
        let mut uses = IntegerUses { model, comparisons: Vec::new(), counts: Vec::new(), given: HashMap::new() };
        let (mut arriving, mut passed_on) = (Vec::new(), HashMap::<Param, Vec<Param>>::new());
        let bodies = model.definitions.iter().map(|(id, definition)| (definition.body, Some(id), Side::System));
        let mut open: Vec<(ExprId, Option<DefinitionId>, Side)> = bodies.collect();
        open.extend(system_roots(model).map(|root| (root, None, Side::System)));
        // A claim may compare a state that the system compares with a setting.
        open.extend(claims.iter().map(|&root| (root, None, Side::Claim)));
        let mut called_by_claims = HashSet::new();
        while let Some((expr, within, side)) = open.pop() {
            meter.tick(2)?;
            let place = |fixed: &Fixed| integer(model, fixed, within, side);
            for part in parts(&model.exprs[expr].kind) {
                match part {
                    Part::Expr(operand) => open.push((operand, within, side)),
                    Part::Comparison(left, right) => {
                        uses.comparisons.extend(place(&Fixed::Read(left)).zip(place(right)).map(<[Place; 2]>::from));
                    }
                    Part::Count(need, items) => uses.counts.extend(place(need).map(|need| (need, items))),
                    Part::Call(definition) => {
                        if side == Side::Claim && called_by_claims.insert(definition) {
                            open.push((model.definitions[definition].body, Some(definition), side));
                        }
                    }
                    Part::Argument(definition, position, Argument::Value(value)) => {
                        let param = (definition, position, side);
                        match place(value) {
                            Some(Place::Param(from)) => passed_on.entry(from).or_default().push(param),
                            Some(place) => {
                                arriving.extend(uses.sources(place).into_iter().map(|source| (param, source)))
                            }
                            None => {}
                        }
                    }
                    Part::Argument(.., Argument::Set(_)) | Part::Acting(_) | Part::Tested(_) => {}
                    Part::Actor | Part::Bare(_) | Part::Outcome | Part::Elsewhere => {}
                }
            }
        }
        while let Some((param, source)) = arriving.pop() {
            meter.tick(4)?;
            if uses.given.entry(param).or_default().insert(source) {
                arriving.extend(passed_on.get(&param).into_iter().flatten().map(|&next| (next, source)));
            }
        }
        Ok(uses)
    }

    pub(crate) fn sources(&self, place: Place) -> Vec<Source> {
        match place {
            Place::Source(source) => vec![source],
            Place::Field(field) => {
                let values = self.model.columns_of(field).flat_map(|(_, column)| &column.values);
                values.collect::<BTreeSet<_>>().into_iter().map(|&value| Source::Literal(value)).collect()
            }
            Place::Var(var) => {
                let given = self.model.actions.items().iter().flat_map(|action| &action.effects).filter_map(|effect| {
                    let Update::Value(target, value) = &effect.update else { return None };
                    integer(self.model, value, None, Side::System).filter(|_| *target == var)
                });
                let initial = self.model.variables[var].default.map(Source::Literal);
                given.flat_map(|place| self.sources(place)).chain(initial).collect()
            }
            Place::Param(param) => self.given.get(&param).into_iter().flatten().copied().collect(),
        }
    }
}

/// `None` for a variable or parameter that is no integer.
fn integer(model: &Model, fixed: &Fixed, within: Option<DefinitionId>, side: Side) -> Option<Place> {
    let (place, ty) = match *fixed {
        Fixed::Literal(value) => return Some(Place::Source(Source::Literal(value))),
        Fixed::Read(Operand::Variable(id)) if model.variables[id].kind == VariableKind::Var => {
            (Place::Var(id), &model.variables[id].ty)
        }
        Fixed::Read(Operand::Variable(id)) => {
            let is_pinned = side == Side::Claim && model.variables[id].kind == VariableKind::Setting;
            (Place::Source(if is_pinned { Source::Pinned(id) } else { Source::Variable(id) }), &model.variables[id].ty)
        }
        Fixed::Read(Operand::Param(local)) => {
            let Some(definition) = within else { unreachable!("a parameter is read outside any definition") };
            let position = local.0 as usize;
            let Some(ty) = &model.definitions[definition].params[position].ty else {
                unreachable!("a set is read as a value")
            };
            (Place::Param((definition, position, side)), ty)
        }
        Fixed::Read(Operand::Cell(cell)) => {
            return (model.fields[cell.field].kind == CellKind::Int).then_some(Place::Field(cell.field));
        }
        Fixed::Converted(..) => return None,
    };
    matches!(ty, Type::Range(..)).then_some(place)
}

/// The totals up to `highest` that some of the items can have, and whether there were over `most`, of which
/// only a sample is kept.
pub(crate) fn sums(
    instance: &Instance,
    items: &[Item],
    highest: Value,
    most: usize,
    meter: &mut Meter,
) -> Result<(Vec<Value>, bool), Halt> {
    let (mut sums, mut is_sampled) = (vec![0], false);
    for item in items {
        let mut left = if let Term::Each(set) = item.term { most_members(instance, set, meter)? } else { 1 };
        // Batches of 1, 2, 4 and so on make up every number of copies.
        let mut batch: u64 = 1;
        while left > 0 {
            meter.tick(4 * sums.len())?;
            meter.reserve(24 * sums.len())?;
            let weight = item.weight.saturating_mul(batch.min(left));
            (left, batch) = (left.saturating_sub(batch), batch * 2);
            let more: Vec<Value> = sums.iter().map(|&sum| weight.saturating_add(sum)).collect();
            sums.extend(more.into_iter().filter(|&sum| sum <= highest));
            sums.order();
            sums.dedup();
            if sums.len() > most {
                is_sampled = true;
                sums = sums.iter().rev().step_by(2).rev().copied().collect();
                sums[0] = 0;
            }
        }
    }
    Ok((sums, is_sampled))
}

/// No fewer than the set has, whatever its parameters stand for.
fn most_members(instance: &Instance, set: SetId, meter: &mut Meter) -> Result<u64, Halt> {
    let model = instance.model();
    let (mut most, mut open) = (0, vec![set]);
    while let Some(set) = open.pop() {
        match &model.sets[set].kind {
            SetKind::Local(_) | SetKind::Derived(_) => return Ok(model.actor_count().into()),
            SetKind::Group(_) if model.is_varying(set) => return Ok(model.actor_count().into()),
            SetKind::Everyone | SetKind::Group(_) => most += instance.closed_members(set, meter)?.len(),
            SetKind::Except(whole, _) | SetKind::Within(whole, _) => open.push(*whole),
            SetKind::Union { actors, parts } => {
                most += actors.iter().map(ExactSizeIterator::len).sum::<usize>();
                open.extend(parts);
            }
        }
    }
    Ok((most as u64).min(model.actor_count().into()))
}
