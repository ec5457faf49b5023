//! The values that are fixed before the state is: settings, attributes and arguments.

use authlens_grammar::model::{
    Argument, Comparison, ConfigId, Fixed, Model, Operand, OutcomeId, Value, VariableId, VariableKind,
};

use crate::budget::Meter;
use crate::error::Halt;
use crate::roster::{Bound, Roster};

/// A configuration, with some settings overridden.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub config: ConfigId,
    pub overrides: Vec<(VariableId, Value)>,
}

/// A model under one scenario.
pub(crate) struct World {
    pub(crate) roster: Roster,
    pub(crate) config: ConfigId,
    /// For a setting its value, and for an attribute its default.
    values: Vec<Value>,
}

impl World {
    pub(crate) fn new(roster: Roster, scenario: &Scenario) -> Self {
        let model = &roster.model;
        let mut values: Vec<Value> = model.variables.items().iter().map(|v| v.default.unwrap_or_default()).collect();
        for &(setting, value) in model.configs[scenario.config].settings.iter().chain(&scenario.overrides) {
            values[setting.index()] = value;
        }
        World { roster, config: scenario.config, values }
    }

    pub(crate) fn model(&self) -> &Model {
        &self.roster.model
    }

    /// The state variable that `operand` is, if it is one.
    pub(crate) fn state_variable(&self, operand: Operand) -> Option<VariableId> {
        match operand {
            Operand::Variable(id) if self.model().variables[id].kind == VariableKind::State => Some(id),
            _ => None,
        }
    }

    /// The value of an operand that is no state, under the attributes of `context`.
    pub(crate) fn read(&self, operand: Operand, context: Option<OutcomeId>, locals: &[Bound]) -> Value {
        match operand {
            Operand::Param(local) => match locals.get(local.0 as usize) {
                Some(Bound::Value(value)) => *value,
                _ => 0,
            },
            Operand::Variable(variable) => {
                let given = context.map_or(&[][..], |outcome| &self.model().outcomes[outcome].attributes);
                let position = given.binary_search_by_key(&variable, |&(attribute, _)| attribute);
                position.map_or(self.values[variable.index()], |position| given[position].1)
            }
        }
    }

    pub(crate) fn fixed(&self, fixed: &Fixed, context: Option<OutcomeId>, locals: &[Bound]) -> Value {
        match fixed {
            Fixed::Literal(value) => *value,
            Fixed::Read(operand) => self.read(*operand, context, locals),
            Fixed::Converted(operand, table) => table[self.read(*operand, context, locals) as usize],
        }
    }

    pub(crate) fn bind(
        &self,
        arguments: &[Argument],
        context: Option<OutcomeId>,
        locals: &[Bound],
        meter: &mut Meter,
    ) -> Result<Vec<Bound>, Halt> {
        let bind = |argument: &Argument| match argument {
            Argument::Set(set) => self.roster.members(*set, locals, meter).map(Bound::Set),
            Argument::Value(fixed) => Ok(Bound::Value(self.fixed(fixed, context, locals))),
        };
        arguments.iter().map(bind).collect()
    }
}

pub(crate) fn compare(left: Value, comparison: Comparison, right: Value) -> bool {
    match comparison {
        Comparison::Equal => left == right,
        Comparison::NotEqual => left != right,
        Comparison::Less => left < right,
        Comparison::LessOrEqual => left <= right,
        Comparison::Greater => left > right,
        Comparison::GreaterOrEqual => left >= right,
    }
}
