//! The `when` of binders, which reads no variable.

use super::{Bound, Reader, Unfinished, local_value};
use crate::model::{ExprId, ExprKind, Fixed, Operand, Term, Value};
use crate::nested;

impl Reader<'_> {
    pub(super) fn holds(&mut self, expr: ExprId, locals: &[Bound]) -> Result<bool, Unfinished> {
        self.tick(1)?;
        let model = self.model;
        if let Some(exact) = self.exact {
            return exact.reader(model, self.tick).holds(expr, locals);
        }
        nested(|| match &model.exprs[expr].kind {
            ExprKind::Constant(value) => Ok(*value),
            ExprKind::Not(operand) => Ok(!self.holds(*operand, locals)?),
            ExprKind::And(operands) => Ok(!self.any_is(false, operands, locals)?),
            ExprKind::Or(operands) => self.any_is(true, operands, locals),
            ExprKind::Implies(premise, then) => Ok(!self.holds(*premise, locals)? || self.holds(*then, locals)?),
            ExprKind::Compare(left, how, right) => {
                Ok(how.holds(self.operand(*left, locals)?, self.fixed(right, locals)?))
            }
            ExprKind::OneOf(left, values) => {
                let left = self.operand(*left, locals)?;
                values.iter().try_fold(false, |found, value| Ok(found || self.fixed(value, locals)? == left))
            }
            ExprKind::Subset(part, whole) => {
                Ok(self.set(*part, locals)?.difference(&self.set(*whole, locals)?).is_empty())
            }
            ExprKind::Call(condition, arguments) => {
                let arguments = self.arguments(arguments, locals)?;
                self.holds(model.definitions[*condition].body, &arguments)
            }
            ExprKind::Threshold(need, items) => {
                let mut sum = 0;
                for item in items {
                    let Term::Expr(expr) = item.term else { unreachable!("a condition counts members") };
                    sum += u128::from(self.holds(expr, locals)?) * u128::from(item.weight);
                }
                Ok(sum >= self.fixed(need, locals)?.into())
            }
            ExprKind::Match(arms) => {
                for arm in arms {
                    if arm.guard.map_or(Ok(true), |guard| self.holds(guard, locals))? {
                        return self.holds(arm.body, locals);
                    }
                }
                Ok(false)
            }
            ExprKind::Actor(_) | ExprKind::Bare(_) | ExprKind::Outcome(_) | ExprKind::Member(..) => {
                unreachable!("a condition names someone who acts")
            }
            ExprKind::Any(_)
            | ExprKind::All(_)
            | ExprKind::Some(..)
            | ExprKind::Eventually(_)
            | ExprKind::Unopposed(_) => {
                unreachable!("a condition asks someone to act")
            }
        })
    }

    pub(super) fn any_is(&mut self, value: bool, exprs: &[ExprId], locals: &[Bound]) -> Result<bool, Unfinished> {
        for &expr in exprs {
            if self.holds(expr, locals)? == value {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn operand(&mut self, operand: Operand, locals: &[Bound]) -> Result<Value, Unfinished> {
        match operand {
            Operand::Param(local) => Ok(*local_value(locals, local)),
            Operand::Cell(cell) => self.cell(cell, locals),
            Operand::Variable(_) => unreachable!("a set depends on a variable"),
        }
    }

    pub(super) fn fixed(&mut self, fixed: &Fixed, locals: &[Bound]) -> Result<Value, Unfinished> {
        Ok(match fixed {
            Fixed::Literal(value) => *value,
            Fixed::Read(operand) => self.operand(*operand, locals)?,
            Fixed::Converted(operand, positions) => positions[self.operand(*operand, locals)? as usize],
        })
    }
}
