//! The values worth trying for each changeable setting.
//!
//! Integers that are free (states, varied attributes and changeable settings) and are compared with each other form a cluster.
//! Its cut points are the constants that they are compared with, the sums that they count, their bounds and
//! the settings' present values. A model sees only how its integers are ordered, and how many states fit
//! between two of them. So if `n` settings and `m` others form a cluster, any values for the settings behave like
//! some within `n * (m + 1)` of a cut point, and the nearest that work are among those.

use std::collections::{BTreeMap, BTreeSet};

use authlens_grammar::model::{Type, Value, VariableId, VariableKind};
use petgraph::unionfind::UnionFind;

use crate::budget::Meter;
use crate::circuit::{Atom, Circuit, Input, Node};
use crate::claim::varied_attributes;
use crate::error::Halt;
use crate::instance::Instance;
use crate::integers::{IntegerUses, Source, sums};
use crate::order::Order;
use crate::syntax::claim_roots;

/// Past this many sums of one threshold's weights, only a sample of them is kept.
const MOST_SUMS: usize = 2048;
/// Past this many candidates in one cluster, fewer are taken around each cut point.
const MOST_IN_CLUSTER: u64 = 2048;

pub(super) struct Domain {
    pub(super) original: Value,
    /// Ascending. The original is one of them.
    pub(super) values: Vec<Value>,
    pub(super) is_integer: bool,
}

#[derive(Default)]
pub(super) struct Candidates {
    pub(super) domains: BTreeMap<VariableId, Domain>,
    /// The settings that may lack a value that matters.
    pub(super) sampled: Vec<VariableId>,
}

#[derive(Default)]
struct Cluster {
    settings: Vec<VariableId>,
    states: u64,
    cuts: BTreeSet<Value>,
    is_sampled: bool,
}

impl Candidates {
    pub(super) fn new(instance: &Instance, changeable: &[VariableId], meter: &mut Meter) -> Result<Self, Halt> {
        let (model, mut candidates) = (instance.model(), Candidates::default());
        let mut integers = BTreeSet::new();
        for &setting in changeable {
            let ty = &model.variables[setting].ty;
            if matches!(ty, Type::Range(..)) {
                integers.insert(setting);
            } else {
                let (original, values) = (instance.value(setting, None), (0..=ty.bounds().1).collect());
                candidates.domains.insert(setting, Domain { original, values, is_integer: false });
            }
        }
        if !integers.is_empty() {
            for cluster in clusters(instance, &integers, meter)? {
                candidates.add(instance, cluster, meter)?;
            }
        }
        candidates.sampled.order();
        Ok(candidates)
    }

    fn add(&mut self, instance: &Instance, cluster: Cluster, meter: &mut Meter) -> Result<(), Halt> {
        let Cluster { settings, states, cuts, is_sampled } = cluster;
        let (count, gap) = (settings.len() as u64, states + 1);
        let affordable = MOST_IN_CLUSTER / (2 * count * cuts.len() as u64).max(1);
        for setting in settings {
            let (low, high) = instance.model().variables[setting].ty.bounds();
            let is_narrow = high - low < MOST_IN_CLUSTER / count;
            let radius = if is_narrow { count * gap } else { affordable.clamp(gap, count * gap) };
            let mut values: Vec<Value> = Vec::new();
            for &cut in &cuts {
                let next = values.last().map_or(low, |last| last + 1);
                let near = next.max(cut.saturating_sub(radius))..=high.min(cut.saturating_add(radius));
                meter.tick(1 + near.clone().count())?;
                values.extend(near);
            }
            if (is_sampled || radius < count * gap) && values.len() as u64 <= high - low {
                self.sampled.push(setting);
            }
            self.domains.insert(setting, Domain { original: instance.value(setting, None), values, is_integer: true });
        }
        Ok(())
    }

    /// `setting >= value`, or its negation, as an atom at a candidate.
    pub(super) fn atom(&self, circuit: &mut Circuit, atom: Atom, holds: bool) -> Node {
        let values = &self.domains[&atom.variable].values;
        let position = values.partition_point(|&value| value < atom.at_least);
        match values.get(position) {
            Some(&at_least) if position > 0 => circuit.input(Input::State(Atom { at_least, ..atom }, holds)),
            found => Node::constant(found.is_some() == holds),
        }
    }

    /// `low <= setting <= high`.
    pub(super) fn between(&self, circuit: &mut Circuit, variable: VariableId, low: Value, high: Value) -> Node {
        let bounds = [(low, true), (high + 1, false)];
        let bounds = bounds.map(|(at_least, holds)| self.atom(circuit, Atom { variable, at_least }, holds));
        circuit.and(bounds)
    }
}

/// The clusters that hold one of the changeable `integers`.
fn clusters(instance: &Instance, integers: &BTreeSet<VariableId>, meter: &mut Meter) -> Result<Vec<Cluster>, Halt> {
    let model = instance.model();
    let assertions = model.assertions.items();
    let uses = IntegerUses::new(model, &assertions.iter().flat_map(claim_roots).collect::<Vec<_>>(), meter)?;
    let varied: BTreeSet<VariableId> = assertions.iter().flat_map(|each| varied_attributes(model, each)).collect();
    let free = |source: &Source| match *source {
        Source::Variable(id) if integers.contains(&id) || model.variables[id].kind == VariableKind::State => Some(id),
        Source::Variable(id) if varied.contains(&id) => Some(id),
        _ => None,
    };
    // What each variable can be where it is not free, and its present value where it is.
    let mut constants: Vec<BTreeSet<Value>> =
        model.variables.ids().map(|id| instance.fixed_value(id).into_iter().collect()).collect();
    for &(attribute, value) in model.outcomes.items().iter().flat_map(|outcome| &outcome.attributes) {
        constants[attribute.index()].insert(value);
    }

    let mut linked = UnionFind::<usize>::new(model.variables.len());
    let mut compared = BTreeSet::new();
    for sides in &uses.comparisons {
        let [left, right] = sides.map(|side| uses.sources(side));
        for (own, others) in [(&left, &right), (&right, &left)] {
            for variable in own.iter().filter_map(free) {
                meter.tick(4 * others.len())?;
                others.iter().filter_map(free).for_each(|other| _ = linked.union(variable.index(), other.index()));
                compared.extend(others.iter().map(|&other| (variable, other)));
            }
        }
    }

    let mut clusters = BTreeMap::<usize, Cluster>::new();
    for (id, variable) in model.variables.iter().filter(|&(id, _)| free(&Source::Variable(id)).is_some()) {
        let cluster = clusters.entry(linked.find_mut(id.index())).or_default();
        cluster.cuts.extend(<[Value; 2]>::from(variable.ty.bounds()));
        if variable.kind == VariableKind::Setting {
            cluster.settings.push(id);
        } else {
            cluster.states += 1;
        }
        if variable.kind != VariableKind::State {
            cluster.cuts.extend(&constants[id.index()]);
        }
    }
    for (variable, other) in compared.into_iter().filter(|(_, other)| free(other).is_none()) {
        let cuts = &mut clusters.entry(linked.find_mut(variable.index())).or_default().cuts;
        match other {
            Source::Literal(value) => cuts.extend([value]),
            Source::Variable(other) | Source::Pinned(other) => cuts.extend(&constants[other.index()]),
        }
    }
    for &(need, items) in &uses.counts {
        for setting in uses.sources(need).iter().filter_map(free) {
            let (sums, is_sampled) = sums(instance, items, model.variables[setting].ty.bounds().1, MOST_SUMS, meter)?;
            let cluster = clusters.entry(linked.find_mut(setting.index())).or_default();
            cluster.cuts.extend(sums);
            cluster.is_sampled |= is_sampled;
        }
    }
    Ok(clusters.into_values().filter(|cluster| !cluster.settings.is_empty()).collect())
}
