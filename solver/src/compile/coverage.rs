//! What the guards of a `match` so far can cover, one variable at a time. It shows in one pass that an arm is apart from
//! those before it, or reaches beyond them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use authlens_grammar::model::{ActorId, Value, VariableId};

use crate::circuit::{Atom, Circuit, Gate, Input, Node};

/// Only so many of a guard's conjuncts are looked at.
const MOST_CONJUNCTS: usize = 32;

/// Ranges outside which a guard does not hold.
pub(crate) struct Hull(Vec<(VariableId, Value, Value)>);

impl Hull {
    pub(crate) fn of(circuit: &Circuit<ActorId>, guard: Node) -> Self {
        let (mut hull, mut open) = (Hull(Vec::new()), vec![guard]);
        for _ in 0..MOST_CONJUNCTS {
            let Some(node) = open.pop() else { break };
            match circuit.gate(node) {
                Gate::And => open.extend(circuit.operands(node).iter().take(MOST_CONJUNCTS)),
                Gate::Input(Input::State(Atom { variable, at_least }, holds)) => {
                    hull.0.push(if holds { (variable, at_least, Value::MAX) } else { (variable, 0, at_least - 1) });
                }
                _ => {}
            }
        }
        hull
    }

    /// `None` if it does not bound the variable. The range is empty if the guard contradicts itself.
    fn range(&self, variable: VariableId) -> Option<RangeInclusive<Value>> {
        let bounds = self.0.iter().filter(|bound| bound.0 == variable).map(|bound| (bound.1, bound.2));
        bounds.reduce(|a, b| (a.0.max(b.0), a.1.min(b.1))).map(|(low, high)| low..=high)
    }
}

/// For each variable that every guard so far bounds: the ranges that they cover, by their lowest values. No two touch.
#[derive(Default)]
pub(crate) struct Coverage(Option<Vec<(VariableId, BTreeMap<Value, Value>)>>);

impl Coverage {
    pub(crate) fn add(&mut self, hull: &Hull) {
        let variables = self.0.get_or_insert_with(|| hull.0.iter().map(|bound| (bound.0, BTreeMap::new())).collect());
        variables.retain_mut(|(variable, covered)| {
            let Some((mut low, mut high)) = hull.range(*variable).map(RangeInclusive::into_inner) else { return false };
            if low > high {
                return true;
            }
            while let Some((&from, &to)) = covered.range(..=high.saturating_add(1)).next_back()
                && to.saturating_add(1) >= low
            {
                (low, high) = (low.min(from), high.max(to));
                covered.remove(&from);
            }
            covered.insert(low, high);
            true
        });
    }

    /// Whether the guard surely never holds together with one so far.
    pub(crate) fn is_apart_from(&self, hull: &Hull) -> bool {
        self.0.iter().flatten().any(|(variable, covered)| {
            hull.range(*variable)
                .is_some_and(|range| covered.range(..=range.end()).next_back().is_none_or(|(_, to)| to < range.start()))
        })
    }

    /// A condition under which no guard so far holds, and which leaves this one some room.
    pub(crate) fn gap(&self, hull: &Hull, circuit: &mut Circuit<ActorId>) -> Option<Node> {
        self.0.iter().flatten().find_map(|&(variable, ref covered)| {
            let range = hull.range(variable).unwrap_or(0..=Value::MAX);
            let below = covered.range(..=range.start()).next_back();
            let start = below.map_or(Some(0), |(_, to)| to.checked_add(1)).filter(|start| start <= range.end())?;
            let end = covered.range(start..).next().map(|(&from, _)| from);
            let bounds = Some((start, true)).filter(|_| start > 0).into_iter().chain(end.map(|end| (end, false)));
            let atoms = bounds.map(|(at_least, holds)| circuit.input(Input::State(Atom { variable, at_least }, holds)));
            let atoms: Vec<Node> = atoms.collect();
            Some(circuit.and(atoms))
        })
    }
}
