//! The shape of a model's expressions, for the passes that only walk them.

use authlens_grammar::model::{ExprId, ExprKind, Term};

/// The expressions directly inside one, in source order.
pub(crate) fn operands(kind: &ExprKind) -> Vec<ExprId> {
    match kind {
        ExprKind::Not(operand) | ExprKind::Some(_, operand) => vec![*operand],
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.to_vec(),
        ExprKind::Implies(condition, then) => vec![*condition, *then],
        ExprKind::Threshold(_, items) => {
            items.iter().filter_map(|item| if let Term::Expr(expr) = item.term { Some(expr) } else { None }).collect()
        }
        ExprKind::Match(arms) => arms.iter().flat_map(|arm| arm.guard.into_iter().chain([arm.body])).collect(),
        _ => Vec::new(),
    }
}
