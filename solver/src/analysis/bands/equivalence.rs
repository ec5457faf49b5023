//! Whether two nodes are met by the same sets, each in a state of its own choosing.

use authlens_grammar::model::{Model, VariableId};

use crate::budget::Meter;
use crate::circuit::{Circuit, Input, Node, Shrinker};
use crate::constraint::{atoms_among, ordering};
use crate::decide;
use crate::error::Halt;
use crate::state::State;

/// A node that reads a state must hold only where its atoms are true of some values.
pub(super) fn have_the_same_sets(
    model: &Model,
    circuit: &Circuit,
    nodes: [Node; 2],
    meter: &mut Meter,
) -> Result<bool, Halt> {
    meter.tick(1)?;
    if nodes[0] == nodes[1] {
        return Ok(true);
    }
    let (mut circuit, own) = circuit.restrict(&nodes, |_| None);
    Ok(implies(model, &mut circuit, own[1], own[0], meter)? && implies(model, &mut circuit, own[0], own[1], meter)?)
}

/// Whether each set that meets `premise` in some state meets `conclusion` in some state.
///
/// The solver proposes a set and a state for the premise. If the set meets the conclusion in another state, the change
/// that leads there is noted, and from then on a proposal must withstand that change too.
fn implies(
    model: &Model,
    circuit: &mut Circuit,
    premise: Node,
    conclusion: Node,
    meter: &mut Meter,
) -> Result<bool, Halt> {
    let atoms = atoms_among(circuit, &circuit.cone(&[premise, conclusion]));
    let ordered = ordering(circuit, &atoms);
    let (is_a_state, mut answered) = (circuit.and(ordered), conclusion);
    while let Some(proposal) =
        decide::satisfy(circuit, &[(premise, true), (is_a_state, true), (answered, false)], meter)?
    {
        if !circuit.reads_state(conclusion) {
            return Ok(false);
        }
        let (state, mut members) = (State::default().with(model, &proposal.atoms), proposal.members);
        members.sort_unstable();
        let is_on = |input| match input {
            Input::State(atom, holds) => state.satisfies(model, atom) == holds,
            Input::Member(member) => members.binary_search(&member).is_ok(),
        };
        // The conclusion is monotone, so a smaller set is the harder case.
        let set = Shrinker::new(circuit, premise).members(is_on, meter)?.expect("a proposal meets its premise");
        let (conditions, left) = circuit.restrict(&[conclusion], |input| match input {
            Input::Member(member) => Some(set.binary_search(&member).is_ok()),
            Input::State(..) => None,
        });
        let Some(answer) = decide::satisfy(&conditions, &[(left[0], true)], meter)? else { return Ok(false) };
        let other = State::default().with(model, &answer.atoms);
        let changed = needed_changes(model, &conditions, left[0], [&state, &other], meter)?;
        let instance = circuit.assign(conclusion, |input| match input {
            Input::State(atom, holds) if changed.binary_search(&atom.variable).is_ok() => {
                Some(other.satisfies(model, atom) == holds)
            }
            _ => None,
        });
        answered = circuit.or([answered, instance]);
    }
    Ok(true)
}

/// Few variables, ascending, that make `condition` hold if they go from their values in `from` to those in `to`.
/// Changing all would tie each answer to one state, of exponentially many.
fn needed_changes(
    model: &Model,
    circuit: &Circuit,
    condition: Node,
    [from, to]: [&State; 2],
    meter: &mut Meter,
) -> Result<Vec<VariableId>, Halt> {
    let mut changed: Vec<_> = atoms_among(circuit, &circuit.cone(&[condition])).iter().map(|it| it.variable).collect();
    changed.dedup();
    changed.retain(|&variable| from.value(model, variable) != to.value(model, variable));
    for position in (0..changed.len()).rev() {
        meter.tick(circuit.size())?;
        let spared = changed.remove(position);
        let (_, holds) = circuit.restrict(&[condition], |input| {
            let Input::State(atom, holds) = input else { return None };
            let state = if changed.binary_search(&atom.variable).is_ok() { to } else { from };
            Some(state.satisfies(model, atom) == holds)
        });
        if holds[0] != Node::TRUE {
            changed.insert(position, spared);
        }
    }
    Ok(changed)
}
