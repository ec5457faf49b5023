//! What each integer of a model is compared with or counts, followed through parameters.

use std::collections::BTreeSet;

use authlens_grammar::model::{
    Argument, DefinitionId, ExprId, ExprKind, Fixed, Item, Model, Operand, Type, Value, VariableId,
};
use hashbrown::HashMap;

use super::rewrite::{claim_roots, system_roots};
use crate::budget::Meter;
use crate::error::Halt;

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Literal(Value),
    Variable(VariableId),
}

/// A value as it is written.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Source(Source),
    Param(Param),
}

type Param = (DefinitionId, usize);

#[derive(Default)]
pub(super) struct Uses<'m> {
    pub(super) comparisons: Vec<[Place; 2]>,
    pub(super) counts: Vec<(Place, &'m [Item])>,
    /// All that any call gives a parameter.
    given: HashMap<Param, BTreeSet<Source>>,
}

impl<'m> Uses<'m> {
    pub(super) fn new(model: &'m Model, meter: &mut Meter) -> Result<Self, Halt> {
        let mut uses = Uses::default();
        let (mut arriving, mut passed_on) = (Vec::new(), HashMap::<Param, Vec<Param>>::new());
        let bodies = model.definitions.iter().map(|(id, definition)| (definition.body, Some(id)));
        let mut open: Vec<(ExprId, Option<DefinitionId>)> = bodies.collect();
        // A claim may compare a state that the system compares with a setting.
        open.extend(system_roots(model).chain(claim_roots(model)).map(|root| (root, None)));
        while let Some((expr, within)) = open.pop() {
            meter.tick(2)?;
            let kind = &model.exprs[expr].kind;
            open.extend(crate::syntax::operands(kind).into_iter().map(|operand| (operand, within)));
            let place = |fixed: &Fixed| integer(model, fixed, within);
            let mut compared = |left: Operand, right: &Fixed| {
                uses.comparisons.extend(place(&Fixed::Read(left)).zip(place(right)).map(<[Place; 2]>::from));
            };
            match kind {
                ExprKind::Compare(left, _, right) => compared(*left, right),
                ExprKind::OneOf(left, values) => values.iter().for_each(|right| compared(*left, right)),
                ExprKind::Threshold(need, items) => uses.counts.extend(place(need).map(|need| (need, &items[..]))),
                ExprKind::Call(definition, arguments) => {
                    for (position, argument) in arguments.iter().enumerate() {
                        let (Argument::Value(value), param) = (argument, (*definition, position)) else { continue };
                        match place(value) {
                            Some(Place::Source(source)) => arriving.push((param, source)),
                            Some(Place::Param(from)) => passed_on.entry(from).or_default().push(param),
                            None => {}
                        }
                    }
                }
                _ => {}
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

    pub(super) fn sources(&self, place: Place) -> Vec<Source> {
        match place {
            Place::Source(source) => vec![source],
            Place::Param(param) => self.given.get(&param).into_iter().flatten().copied().collect(),
        }
    }
}

/// `None` for a variable or parameter that is no integer.
fn integer(model: &Model, fixed: &Fixed, within: Option<DefinitionId>) -> Option<Place> {
    let (place, ty) = match *fixed {
        Fixed::Literal(value) => return Some(Place::Source(Source::Literal(value))),
        Fixed::Read(Operand::Variable(id)) => (Place::Source(Source::Variable(id)), &model.variables[id].ty),
        Fixed::Read(Operand::Param(local)) => {
            let param = (within?, local.0 as usize);
            (Place::Param(param), model.definitions[param.0].params.get(param.1)?.ty.as_ref()?)
        }
        Fixed::Converted(..) => return None,
    };
    matches!(ty, Type::Range(..)).then_some(place)
}
