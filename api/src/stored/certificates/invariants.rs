//! `NAME.inv`: the inductive invariants that a certificate's formula rests on, by the model's own names.

use authlens_grammar::Model;
use authlens_grammar::model::{ActorId, GroupId, Type, Value, VariableId, VariableKind};
use authlens_solver::certificate::{Assigned, Invariant, InvariantGate};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::json::to_bytes;

const VERSION: u64 = 1;
/// No model's weights come near it, and no sum of such weights overflows.
const HEAVIEST: u128 = 1 << 90;

#[derive(Deserialize)]
struct Heading {
    version: u64,
}

#[derive(Deserialize)]
struct File {
    invariants: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    gates: Vec<Gate>,
    implications: Vec<[usize; 2]>,
    bound: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Gate {
    Member(String),
    AtLeast { variable: String, value: String, holds: bool },
    In { group: String, member: String, holds: bool },
    WasGiven { var: String, value: String, holds: bool },
    WasGivenAttribute { var: String, attribute: String, holds: bool },
    All(Vec<usize>),
    Any(Vec<usize>),
    Threshold { need: u128, items: Vec<(usize, u128)> },
}

/// A gate to a line.
pub(super) fn write(model: &Model, invariants: &[Invariant]) -> Vec<u8> {
    let text = |Invariant { gates, implications, bound }: &Invariant| {
        let gates: Vec<_> = gates.iter().map(|gate| to_bytes(&named(model, gate))).collect();
        let ending = format!(", \"bound\": {bound}}}").into_bytes();
        [
            b"{\"gates\": [\n".to_vec(),
            gates.join(&b",\n"[..]),
            b"\n], \"implications\": ".to_vec(),
            to_bytes(implications),
            ending,
        ]
        .concat()
    };
    let each: Vec<_> = invariants.iter().map(text).collect();
    [format!("{{\"version\": {VERSION}, \"invariants\": [\n").as_bytes(), &each.join(&b",\n"[..]), b"\n]}\n"].concat()
}

fn named(model: &Model, gate: &InvariantGate) -> Gate {
    let name = |id: VariableId| model.variables[id].name.text.clone();
    let shown = |id: VariableId, value: Value| model.variables[id].ty.show(value);
    match gate.clone() {
        InvariantGate::Member(actor) => Gate::Member(model.actor_name(actor)),
        InvariantGate::AtLeast(id, value, holds) => {
            Gate::AtLeast { variable: name(id), value: shown(id, value), holds }
        }
        InvariantGate::InGroup(group, actor, holds) => {
            Gate::In { group: model.groups[group].name.text.clone(), member: model.actor_name(actor), holds }
        }
        InvariantGate::WasGiven(id, Assigned::Value(value), holds) => {
            Gate::WasGiven { var: name(id), value: shown(id, value), holds }
        }
        InvariantGate::WasGiven(id, Assigned::Attribute(attribute), holds) => {
            Gate::WasGivenAttribute { var: name(id), attribute: name(attribute), holds }
        }
        InvariantGate::All(operands) => Gate::All(operands),
        InvariantGate::Any(operands) => Gate::Any(operands),
        InvariantGate::Threshold(need, items) => Gate::Threshold { need, items },
    }
}

pub(super) fn read(model: &Model, text: &str) -> Result<Vec<Invariant>, String> {
    let damaged = |error| format!("its invariants are damaged: {error}");
    let Heading { version } = serde_json::from_str(text).map_err(damaged)?;
    if version != VERSION {
        return Err(format!("its invariants have version {version}, and this release reads version {VERSION}"));
    }
    let (File { invariants }, names) = (serde_json::from_str(text).map_err(damaged)?, Names::new(model));
    let checked = |Written { gates, implications, bound }: Written| {
        let gates = gates.into_iter().enumerate().map(|(position, gate)| names.resolved(gate, position));
        let gates: Vec<InvariantGate> = gates.collect::<Option<_>>()?;
        let is_whole = implications.as_flattened().iter().chain([&bound]).all(|&gate| gate < gates.len());
        is_whole.then_some(Invariant { gates, implications, bound })
    };
    invariants
        .into_iter()
        .map(checked)
        .collect::<Option<_>>()
        .ok_or_else(|| "its invariants do not fit this model".to_owned())
}

struct Names<'m> {
    model: &'m Model,
    actors: HashMap<String, ActorId>,
    variables: HashMap<&'m str, VariableId>,
    groups: HashMap<&'m str, GroupId>,
}

impl<'m> Names<'m> {
    fn new(model: &'m Model) -> Self {
        Names {
            model,
            actors: (0..model.actor_count()).map(|actor| (model.actor_name(ActorId(actor)), ActorId(actor))).collect(),
            variables: model.variables.iter().map(|(id, it)| (it.name.text.as_str(), id)).collect(),
            groups: model
                .groups
                .iter()
                .filter(|(_, it)| it.is_var)
                .map(|(id, it)| (it.name.text.as_str(), id))
                .collect(),
        }
    }

    fn variable(&self, name: &str, kinds: &[VariableKind]) -> Option<(VariableId, &Type)> {
        let id = *self.variables.get(name)?;
        kinds.contains(&self.model.variables[id].kind).then_some((id, &self.model.variables[id].ty))
    }

    /// `None` if it names what the model lacks, or an operand that is no earlier gate.
    fn resolved(&self, gate: Gate, position: usize) -> Option<InvariantGate> {
        let are_earlier = |operands: Vec<usize>| operands.iter().all(|&operand| operand < position).then_some(operands);
        Some(match gate {
            Gate::Member(name) => {
                let is_principal = |actor: &ActorId| !self.model.classes[self.model.class_of(*actor)].is_role;
                InvariantGate::Member(self.actors.get(&name).copied().filter(is_principal)?)
            }
            Gate::AtLeast { variable, value, holds } => {
                let (id, ty) = self.variable(&variable, &[VariableKind::State, VariableKind::Attribute])?;
                InvariantGate::AtLeast(id, ty.parse(&value).filter(|&value| value > ty.bounds().0)?, holds)
            }
            Gate::In { group, member, holds } => {
                InvariantGate::InGroup(*self.groups.get(group.as_str())?, *self.actors.get(&member)?, holds)
            }
            Gate::WasGiven { var, value, holds } => {
                let (id, ty) = self.variable(&var, &[VariableKind::Var])?;
                InvariantGate::WasGiven(id, Assigned::Value(ty.parse(&value)?), holds)
            }
            Gate::WasGivenAttribute { var, attribute, holds } => {
                let attribute = self.variable(&attribute, &[VariableKind::Attribute])?.0;
                InvariantGate::WasGiven(
                    self.variable(&var, &[VariableKind::Var])?.0,
                    Assigned::Attribute(attribute),
                    holds,
                )
            }
            Gate::All(operands) => InvariantGate::All(are_earlier(operands)?),
            Gate::Any(operands) => InvariantGate::Any(are_earlier(operands)?),
            Gate::Threshold { need, items } => {
                let fits = items.iter().all(|&(operand, weight)| operand < position && weight <= HEAVIEST);
                fits.then_some(InvariantGate::Threshold(need, items))?
            }
        })
    }
}
