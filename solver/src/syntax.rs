//! The shape of a model's expressions, for the passes that only walk them.

use authlens_grammar::model::{Argument, ExprId, ExprKind, Fixed, Operand, SetId, Term, VariableId};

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

/// The sets directly inside an expression.
pub(crate) fn sets(kind: &ExprKind) -> Vec<SetId> {
    match kind {
        ExprKind::Any(set) | ExprKind::All(set) | ExprKind::Some(set, _) => vec![*set],
        ExprKind::Subset(part, whole) => vec![*part, *whole],
        ExprKind::Call(_, arguments) => {
            arguments.iter().filter_map(|each| if let Argument::Set(set) = each { Some(*set) } else { None }).collect()
        }
        ExprKind::Threshold(_, items) => {
            items.iter().filter_map(|item| if let Term::Each(set) = item.term { Some(set) } else { None }).collect()
        }
        _ => Vec::new(),
    }
}

/// The variables that an expression reads itself, not through its operands or the stage that it calls.
pub(crate) fn variables(kind: &ExprKind) -> impl Iterator<Item = VariableId> {
    let read = |fixed: &Fixed| match fixed {
        Fixed::Literal(_) => None,
        Fixed::Read(operand) | Fixed::Converted(operand, _) => Some(*operand),
    };
    let operands: Vec<Operand> = match kind {
        ExprKind::Compare(left, _, right) => read(right).into_iter().chain([*left]).collect(),
        ExprKind::OneOf(left, values) => values.iter().filter_map(read).chain([*left]).collect(),
        ExprKind::Threshold(need, _) => read(need).into_iter().collect(),
        ExprKind::Call(_, arguments) => arguments
            .iter()
            .filter_map(|each| if let Argument::Value(value) = each { read(value) } else { None })
            .collect(),
        _ => Vec::new(),
    };
    operands.into_iter().filter_map(|operand| if let Operand::Variable(id) = operand { Some(id) } else { None })
}
