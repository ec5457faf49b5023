//! Grounds comparisons, and reads the variables and parameters in them.

use authlens_grammar::model::{Argument, Comparison, Fixed, Operand, Value, VariableId, VariableKind};

use super::ground::Grounder;
use super::{Compiler, Context, Quantity};
use crate::budget::Meter;
use crate::circuit::{Atom, Input, Node};
use crate::error::Halt;
use crate::instance::{Bound, local_value};
use crate::syntax::flipped;

impl Compiler {
    fn operand(&self, operand: Operand, context: Context, locals: &[Bound<Quantity>]) -> Quantity {
        match operand {
            Operand::Param(local) => local_value(locals, local).clone(),
            Operand::Cell(cell) => Quantity::Known(self.instance.cell(cell, locals)),
            Operand::Variable(variable) => self.environments.read(&self.instance, context, variable),
        }
    }

    pub(super) fn fixed(&self, fixed: &Fixed, context: Context, locals: &[Bound<Quantity>]) -> Quantity {
        match fixed {
            Fixed::Literal(value) => Quantity::Known(*value),
            Fixed::Read(operand) => self.operand(*operand, context, locals),
            Fixed::Converted(operand, table) => match self.operand(*operand, context, locals) {
                Quantity::Known(value) => Quantity::Known(table[value as usize]),
                Quantity::Setting(setting, None) => Quantity::Setting(setting, Some(table[..].into())),
                Quantity::Setting(setting, Some(first)) => {
                    Quantity::Setting(setting, Some(first.iter().map(|&value| table[value as usize]).collect()))
                }
                Quantity::Free(_) | Quantity::Members(_) => unreachable!("a named value is varied"),
            },
        }
    }

    /// The lowest value that a count can have.
    pub(crate) fn lowest(&self, count: &Fixed, context: Context, locals: &[Bound<Quantity>]) -> Value {
        match self.fixed(count, context, locals) {
            Quantity::Known(value) => value,
            Quantity::Free(variable) | Quantity::Setting(variable, _) => self.bounds(variable, context).0,
            Quantity::Members(_) => unreachable!("a count is a set"),
        }
    }

    pub(crate) fn bind(
        &self,
        arguments: &[Argument],
        context: Context,
        locals: &[Bound<Quantity>],
        is_claims: bool,
        meter: &mut Meter,
    ) -> Result<Vec<Bound<Quantity>>, Halt> {
        let bind = |argument: &Argument| match argument {
            Argument::Set(set) => self.instance.members_for(is_claims, *set, locals, meter).map(Bound::Set),
            Argument::Value(fixed) => Ok(Bound::Value(self.fixed(fixed, context, locals))),
        };
        arguments.iter().map(bind).collect()
    }

    /// The lowest and the highest value of a free variable.
    fn bounds(&self, variable: VariableId, context: Context) -> (Value, Value) {
        let range = self.environments.variation(context).and_then(|variation| variation.ranges.get(&variable));
        range.map_or_else(|| self.instance.model().variables[variable].ty.bounds(), |it| (*it.start(), *it.end()))
    }
}

impl Grounder<'_, '_> {
    pub(super) fn comparison(
        &mut self,
        left: Operand,
        comparison: Comparison,
        right: &Fixed,
        context: Context,
        locals: &[Bound<Quantity>],
    ) -> Result<Node, Halt> {
        let right = self.compiler.fixed(right, context, locals);
        if let (Operand::Variable(var), Some(run)) = (left, self.run(context))
            && self.model.variables[var].kind == VariableKind::Var
        {
            return self.stored_comparison(var, comparison, &right, run);
        }
        let left = self.compiler.operand(left, context, locals);
        self.compared(&left, comparison, &right, context)
    }

    pub(super) fn compared(
        &mut self,
        left: &Quantity,
        how: Comparison,
        right: &Quantity,
        context: Context,
    ) -> Result<Node, Halt> {
        use Quantity::{Free, Known, Members, Setting};
        Ok(match (left, right) {
            (Members(_), _) | (_, Members(_)) => unreachable!("a set is compared as a value"),
            (&Known(left), &Known(right)) => Node::constant(how.holds(left, right)),
            (&(Free(left) | Setting(left, None)), &Known(right)) => self.with_constant(left, how, right, context),
            (&Free(left), &Free(right)) => self.with_varied(left, how, right, context)?,
            (Known(_), Free(_) | Setting(_, None)) | (Setting(..), Known(_) | Free(_)) => {
                self.compared(right, flipped(how), left, context)?
            }
            (_, Setting(setting, table)) => self.with_setting(left, how, *setting, table.as_deref(), context)?,
        })
    }

    /// A case for each value that the setting can have.
    fn with_setting(
        &mut self,
        left: &Quantity,
        how: Comparison,
        setting: VariableId,
        table: Option<&[Value]>,
        context: Context,
    ) -> Result<Node, Halt> {
        // What is below one value is below every higher one, and such cases propagate better.
        let guard = match (how, table) {
            (Comparison::Less | Comparison::LessOrEqual, None) => Comparison::GreaterOrEqual,
            (Comparison::Greater | Comparison::GreaterOrEqual, None) => Comparison::LessOrEqual,
            (Comparison::Equal | Comparison::NotEqual, None) | (_, Some(_)) => Comparison::Equal,
        };
        let mut cases = Vec::new();
        for value in self.cuts(setting, context) {
            self.meter.tick(8)?;
            let read = Quantity::Known(table.map_or(value, |table| table[value as usize]));
            let parts = [self.with_constant(setting, guard, value, context), self.compared(left, how, &read, context)?];
            cases.push(self.compiler.circuit.and(parts));
        }
        Ok(self.compiler.circuit.or(cases))
    }

    fn with_constant(&mut self, variable: VariableId, comparison: Comparison, right: Value, context: Context) -> Node {
        let above = right.saturating_add(1);
        let mut at_least = |value, holds| self.at_least(variable, value, holds, context);
        match comparison {
            Comparison::Less => at_least(right, false),
            Comparison::LessOrEqual => at_least(above, false),
            Comparison::Greater => at_least(above, true),
            Comparison::GreaterOrEqual => at_least(right, true),
            Comparison::Equal => {
                let bounds = [at_least(right, true), at_least(above, false)];
                self.compiler.circuit.and(bounds)
            }
            Comparison::NotEqual => {
                let sides = [at_least(right, false), at_least(above, true)];
                self.compiler.circuit.or(sides)
            }
        }
    }

    fn with_varied(
        &mut self,
        left: VariableId,
        comparison: Comparison,
        right: VariableId,
        context: Context,
    ) -> Result<Node, Halt> {
        if left == right {
            return Ok(Node::constant(comparison.holds(0, 0)));
        }
        let below = self.below(left, right, 0, context)?;
        // A varied attribute gets atoms at cut points only, so that its lowest value is always one of them.
        let at_most = match self.model.variables[left].kind {
            VariableKind::State => self.below(left, right, 1, context)?,
            _ => {
                let above = self.below(right, left, 0, context)?;
                self.negate(above)
            }
        };
        let (at_least, above) = (self.negate(below), self.negate(at_most));
        Ok(match comparison {
            Comparison::Less => below,
            Comparison::LessOrEqual => at_most,
            Comparison::Greater => above,
            Comparison::GreaterOrEqual => at_least,
            Comparison::Equal => self.compiler.circuit.and([at_least, at_most]),
            Comparison::NotEqual => self.compiler.circuit.or([below, above]),
        })
    }

    /// `left < right + margin`, where `right` is varied.
    fn below(&mut self, left: VariableId, right: VariableId, margin: Value, context: Context) -> Result<Node, Halt> {
        let mut cases = Vec::new();
        for cut in self.cuts(right, context) {
            self.meter.tick(4)?;
            let sides = [self.at_least(left, cut + margin, false, context), self.at_least(right, cut, true, context)];
            cases.push(self.compiler.circuit.and(sides));
        }
        Ok(self.compiler.circuit.or(cases))
    }

    /// The values that stand for all those of a free setting or a varied attribute, ascending.
    pub(super) fn cuts(&self, variable: VariableId, context: Context) -> Vec<Value> {
        let environments = &self.compiler.environments;
        match (environments.changes.get(&variable), environments.variation(context)) {
            (Some(change), _) => change.values().to_vec(),
            (None, Some(variation)) => variation.cuts_of(variable).to_vec(),
            (None, None) => unreachable!("a state is read as fixed"),
        }
    }

    pub(super) fn at_least(&mut self, variable: VariableId, at_least: Value, holds: bool, context: Context) -> Node {
        let (low, high) = self.compiler.bounds(variable, context);
        if at_least <= low || at_least > high {
            return Node::constant((at_least <= low) == holds);
        }
        self.compiler.circuit.input(Input::State(Atom { variable, at_least }, holds))
    }
}
