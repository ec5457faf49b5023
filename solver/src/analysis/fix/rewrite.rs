//! What the rewritings of a model share.

use authlens_grammar::model::{Claim, ExprId, ExprKind, Fixed, Model, Operand, Term};

/// The places of the expressions directly inside one.
pub(super) fn operands_mut(kind: &mut ExprKind) -> Vec<&mut ExprId> {
    match kind {
        ExprKind::Not(operand) | ExprKind::Some(_, operand) => vec![operand],
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter_mut().collect(),
        ExprKind::Implies(condition, then) => vec![condition, then],
        ExprKind::Threshold(_, items) => (items.iter_mut())
            .filter_map(|item| if let Term::Expr(expr) = &mut item.term { Some(expr) } else { None })
            .collect(),
        ExprKind::Match(arms) => arms.iter_mut().flat_map(|arm| arm.guard.iter_mut().chain([&mut arm.body])).collect(),
        _ => Vec::new(),
    }
}

/// The expressions that say what the system does, outside any stage or condition.
pub(super) fn system_roots(model: &Model) -> impl Iterator<Item = ExprId> {
    (model.admits.iter().chain(&model.given).copied())
        .chain(model.classes.items().iter().filter_map(|class| class.when))
        .chain(model.routes.items().iter().flat_map(|route| route.when.into_iter().chain([route.body])))
        .chain(model.outcomes.items().iter().filter_map(|outcome| outcome.body))
        .chain(model.controls.items().iter().map(|control| control.by))
}

/// Each claim's `when`, and the right side of `needs`.
pub(super) fn claim_roots(model: &Model) -> impl Iterator<Item = ExprId> {
    model.assertions.items().iter().flat_map(|assertion| {
        assertion.when.into_iter().chain(if let Claim::Needs(needed) = assertion.claim { Some(needed) } else { None })
    })
}

pub(super) fn operand_mut(fixed: &mut Fixed) -> Option<&mut Operand> {
    match fixed {
        Fixed::Literal(_) => None,
        Fixed::Read(operand) | Fixed::Converted(operand, _) => Some(operand),
    }
}
