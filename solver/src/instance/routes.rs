//! The routes that an outcome's attributes can open, without trying the others.

use std::collections::BTreeMap;

use authlens_grammar::model::{
    Comparison, ExprId, ExprKind, Fixed, Model, Operand, RouteId, Value, VariableId, VariableKind,
};

use crate::order::Order;

/// Files each route whose `when` asks an attribute for one of some values under those values.
#[derive(Default)]
pub(crate) struct Routes {
    filed: BTreeMap<VariableId, BTreeMap<Value, Vec<RouteId>>>,
    others: Vec<RouteId>,
}

impl Routes {
    pub(super) fn new(model: &Model) -> Self {
        let mut routes = Routes::default();
        for (id, route) in model.routes.iter() {
            let Some((attribute, values)) = route.when.and_then(|when| demand(model, when)) else {
                routes.others.push(id);
                continue;
            };
            let by_value = routes.filed.entry(attribute).or_default();
            values.into_iter().for_each(|value| by_value.entry(value).or_default().push(id));
        }
        routes
    }

    /// In declaration order. `value` gives `None` for an attribute that may have any.
    pub(crate) fn open_to(&self, value: impl Fn(VariableId) -> Option<Value>) -> Vec<RouteId> {
        let mut open = self.others.clone();
        for (&attribute, by_value) in &self.filed {
            match value(attribute) {
                Some(value) => open.extend(by_value.get(&value).into_iter().flatten()),
                None => open.extend(by_value.values().flatten()),
            }
        }
        open.order();
        open.dedup();
        open
    }
}

/// An attribute, and the values of which it must have one for the condition to hold. Of several, it is the one whose
/// type has most values.
fn demand(model: &Model, condition: ExprId) -> Option<(VariableId, Vec<Value>)> {
    let literal = |fixed: &Fixed| if let Fixed::Literal(value) = fixed { Some(*value) } else { None };
    let (variable, values) = match &model.exprs[condition].kind {
        ExprKind::Compare(Operand::Variable(variable), Comparison::Equal, value) => (*variable, vec![literal(value)?]),
        ExprKind::OneOf(Operand::Variable(variable), values) => {
            (*variable, values.iter().map(literal).collect::<Option<_>>()?)
        }
        ExprKind::And(operands) => {
            let width = |(variable, _): &(VariableId, _)| model.variables[*variable].ty.bounds().1;
            return operands.iter().filter_map(|&operand| crate::deeper(|| demand(model, operand))).max_by_key(width);
        }
        _ => return None,
    };
    (model.variables[variable].kind == VariableKind::Attribute).then_some((variable, values))
}
