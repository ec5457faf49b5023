//! Some values of one state variable.

use authlens_grammar::model::{Comparison, Expr, ExprKind, Fixed, Model, Operand, Type, Value, Variable, VariableId};
use authlens_grammar::quote_name;

use crate::constraint::Constraint;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Band {
    pub variable: VariableId,
    /// Ascending, with both ends included and a gap between each and the next. An integer's band has one.
    pub ranges: Vec<(Value, Value)>,
}

impl Band {
    /// Only for a type that is no range, which may have 10^18.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.ranges.iter().flat_map(|&(low, high)| low..=high)
    }

    /// The band as a condition of the language. `None` if it has every value.
    pub fn condition(&self, model: &Model) -> Option<String> {
        let Variable { name, ty, .. } = &model.variables[self.variable];
        match self.ranges[..] {
            [only] if only == ty.bounds() => None,
            [(low, high)] if low == high || matches!(ty, Type::Range(..)) => {
                Some(Constraint { variable: self.variable, low, high }.show(model))
            }
            _ => {
                let values: Vec<_> = self.values().map(|value| quote_name(&ty.show(value)).into_owned()).collect();
                Some(format!("{} in {{{}}}", quote_name(&name.text), values.join(", ")))
            }
        }
    }

    /// The model as if the band's condition were given.
    pub(super) fn given_to(&self, model: &Model) -> Model {
        let (mut narrowed, read) = (model.clone(), Operand::Variable(self.variable));
        let Variable { name, ty, .. } = &model.variables[self.variable];
        let parts = match (ty, &self.ranges[..]) {
            (Type::Range(..), &[(low, high)]) => vec![
                ExprKind::Compare(read, Comparison::GreaterOrEqual, Fixed::Literal(low)),
                ExprKind::Compare(read, Comparison::LessOrEqual, Fixed::Literal(high)),
            ],
            _ => vec![ExprKind::OneOf(read, self.values().map(Fixed::Literal).collect())],
        };
        for kind in parts {
            narrowed.given.push(narrowed.exprs.push(Expr { kind, span: name.span }));
        }
        narrowed
    }

    fn absorb(&mut self, later: Band) {
        self.ranges.extend(later.ranges);
        self.ranges.sort_unstable();
        self.ranges.dedup_by(|next, last| {
            let touches = last.1 + 1 == next.0;
            if touches {
                last.1 = next.1;
            }
            touches
        });
    }
}

/// Joins the bands that have the same answer: for an integer only neighbours, and for another type any two. The parts
/// come, and go, in the order of their first values.
pub(super) fn join<T, E>(
    model: &Model,
    parts: Vec<(Band, T)>,
    mut is_same: impl FnMut(&T, &T) -> Result<bool, E>,
) -> Result<Vec<(Band, T)>, E> {
    let mut joined: Vec<(Band, T)> = Vec::new();
    'parts: for (band, answer) in parts {
        let is_integer = matches!(model.variables[band.variable].ty, Type::Range(..));
        for (earlier, its_answer) in joined.iter_mut().rev() {
            if is_integer && earlier.ranges[0].1 + 1 != band.ranges[0].0 {
                break;
            } else if is_same(its_answer, &answer)? {
                earlier.absorb(band);
                continue 'parts;
            }
        }
        joined.push((band, answer));
    }
    Ok(joined)
}
