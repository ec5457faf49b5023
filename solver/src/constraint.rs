//! What a circuit's atoms say of a state, and so the parts of it that an answer depends on.

use std::collections::BTreeMap;

use authlens_grammar::model::{Model, Type, Value, VariableId};
use authlens_grammar::quote_name;

use crate::circuit::{Atom, Circuit, Input, Member, Node};
use crate::order::Order;
use crate::state::State;

/// The atoms that stand among `nodes`, ascending.
pub(crate) fn atoms_among<M: Member>(circuit: &Circuit<M>, nodes: &[Node]) -> Vec<Atom> {
    let atom = |input| if let Input::State(atom, _) = input { Some(atom) } else { None };
    let mut atoms: Vec<Atom> = circuit.inputs_of(nodes).filter_map(atom).collect();
    atoms.order();
    atoms.dedup();
    atoms
}

/// Nodes that all hold when these ascending atoms are true of some values: `x >= 5` only with `x >= 3`.
pub(crate) fn ordering<M: Member>(circuit: &mut Circuit<M>, atoms: &[Atom]) -> Vec<Node> {
    let step = |pair: &[Atom]| {
        let ordered = [circuit.input(Input::State(pair[0], true)), circuit.input(Input::State(pair[1], false))];
        circuit.or(ordered)
    };
    atoms.windows(2).filter(|pair| pair[0].variable == pair[1].variable).map(step).collect()
}

impl State {
    pub(crate) fn satisfies(&self, model: &Model, atom: Atom) -> bool {
        self.value(model, atom.variable) >= atom.at_least
    }

    /// This state, with each variable that `atoms` speak of at the lowest value that they allow.
    pub(crate) fn with(&self, model: &Model, atoms: &[(Atom, bool)]) -> State {
        self.updated(Constraint::of(model, atoms).into_iter().map(|range| (range.variable, range.low)))
    }
}

/// `low <= variable <= high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub variable: VariableId,
    pub low: Value,
    pub high: Value,
}

impl Constraint {
    /// The range that `atoms` leave each of their variables, in declaration order.
    pub(crate) fn of(model: &Model, atoms: &[(Atom, bool)]) -> Vec<Constraint> {
        let mut ranges = BTreeMap::new();
        for &(Atom { variable, at_least }, holds) in atoms {
            let (low, high) = ranges.entry(variable).or_insert_with(|| model.variables[variable].ty.bounds());
            if holds {
                *low = at_least.max(*low);
            } else {
                *high = (at_least - 1).min(*high);
            }
        }
        ranges.into_iter().map(|(variable, (low, high))| Constraint { variable, low, high }).collect()
    }

    /// The constraint as a condition of the language.
    pub fn show(&self, model: &Model) -> String {
        let variable = &model.variables[self.variable];
        let name = quote_name(&variable.name.text);
        let value = |value: Value| match variable.ty {
            Type::Named(_) => quote_name(&variable.ty.show(value)).into_owned(),
            _ => variable.ty.show(value),
        };
        let (lowest, highest) = variable.ty.bounds();
        match variable.ty {
            Type::Bool if self.low == 1 => name.into_owned(),
            Type::Bool if self.high == 0 => format!("not {name}"),
            _ if self.low == self.high => format!("{name} == {}", value(self.low)),
            _ if self.low == lowest => format!("{name} <= {}", value(self.high)),
            _ if self.high == highest => format!("{name} >= {}", value(self.low)),
            _ => format!("{name} >= {} and {name} <= {}", value(self.low), value(self.high)),
        }
    }
}
