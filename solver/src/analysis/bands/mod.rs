//! The bands of a state variable's values over which an outcome's answer is the same.
//!
//! Nothing can change between two neighbouring cut points, so each such stretch is looked at once, however wide.

mod band;
mod equivalence;

use std::sync::Arc;

use authlens_grammar::figures::FigureKind;
use authlens_grammar::model::{ActorId, ConfigId, OutcomeId, RouteId, Value, VariableId};
use hashbrown::HashMap;

pub use band::Band;

use super::{Analysis, Kind, Query, Risk};
use crate::budget::Meter;
use crate::circuit::{Circuit, Input, Node};
use crate::compile::Cone;
use crate::constraint::atoms_among;
use crate::decide;
use crate::error::{Error, Halt};
use crate::instance::Scenario;
use band::join;
use equivalence::have_the_same_sets;

/// A family of sets that must be the same throughout a band.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Compared {
    /// Those that suffice in some state. The blockers follow from them.
    Sufficient,
    /// Those that block in some state in which the outcome is realisable.
    Blocking,
    /// Those whose dropping out loses the outcome in some state.
    Losing,
}

/// An outcome at a glance. A set is the first by size and then by members.
#[derive(Clone, Debug)]
pub struct Overview {
    /// Those by which the coalition is enough.
    pub routes: Vec<RouteId>,
    /// `None` if nobody can realise it.
    pub coalition: Option<Vec<ActorId>>,
    /// `None` if it needs nobody.
    pub blocker: Option<Vec<ActorId>>,
}

/// The analyses of the latest bands, since the outcomes of one model tend to have the same.
#[derive(Default)]
pub struct BandViews(HashMap<(ConfigId, Band), Analysis>);

impl BandViews {
    /// [`Analysis::within`]. Each configuration must have one `whole`.
    pub fn of(&mut self, whole: &Analysis, band: &Band) -> Result<&Analysis, Error> {
        const MOST_KEPT: usize = 8;
        let key = (whole.instance.config, band.clone());
        if !self.0.contains_key(&key) {
            if self.0.len() == MOST_KEPT || whole.budget.is_short_of_room() {
                self.0.clear();
            }
            self.0.insert(key.clone(), whole.within(band)?);
        }
        Ok(&self.0[&key])
    }
}

impl Analysis {
    /// In the order of their first values. A value that no admissible state has is in none.
    pub fn bands(&self, outcome: OutcomeId, variable: VariableId, kind: Kind) -> Result<Vec<Band>, Error> {
        let compared = if kind == Kind::WorstStateBlockers { Compared::Blocking } else { Compared::Sufficient };
        self.bands_by(outcome, variable, &[compared])
    }

    /// The risk that each of a band's values has. A budget that runs out after the bands are known is noted there.
    pub fn risk_by_band(
        &self,
        outcome: OutcomeId,
        variable: VariableId,
        views: &mut BandViews,
    ) -> Result<Vec<(Band, Risk)>, Error> {
        let has = |kind| self.model().figures.has(kind);
        let attacks = (has(FigureKind::Cost) || has(FigureKind::Chance)).then_some(Compared::Sufficient);
        let compared: Vec<_> =
            attacks.into_iter().chain(has(FigureKind::Absence).then_some(Compared::Losing)).collect();
        let assess = |band| match views.of(self, &band).and_then(|view| view.risk(outcome)) {
            Err(Error::Stopped(stopped)) => Ok((band, Risk::unfinished(stopped))),
            risk => Ok((band, risk?)),
        };
        let parts =
            self.bands_by(outcome, variable, &compared)?.into_iter().map(assess).collect::<Result<_, Error>>()?;
        // Other sets can give the same figures, as when a route opens that is not the cheapest.
        join(self.model(), parts, |one, other| Ok(one.agrees_with(other)))
    }

    /// The same scenario, with only the states of the band. Fails as invalid if none of them is admissible.
    pub fn within(&self, band: &Band) -> Result<Analysis, Error> {
        self.require_sizes("`--split`")?;
        // An instance does not list a setting at its default, which may yet override the configuration.
        let (config, instance) = (self.instance.config, &self.instance);
        let configured = self.model().configs[config].settings.iter().map(|it| (it.0, instance.value(it.0, None)));
        let scenario = Scenario { config, overrides: configured.chain(instance.settings.iter().copied()).collect() };
        self.budget.check()?;
        Analysis::new(Arc::new(band.given_to(self.model())), &scenario, self.budget.clone())
    }

    pub fn overview(&self, outcome: OutcomeId) -> Result<Overview, Error> {
        let first = |kind| {
            let search = self.search(outcome, &Query { kind, ..Query::default() })?;
            Ok::<_, Error>(search.first_set(&mut Meter::new(&self.budget))?)
        };
        let (coalition, blocker) = (first(Kind::Coalitions)?, first(Kind::Blockers)?);
        let witnesses = self.witnesses(outcome, Kind::Coalitions)?.without_runs().with_all_routes(true);
        let witness = coalition.as_ref().map(|set| witnesses.of(set)).transpose()?.flatten();
        Ok(Overview { routes: witness.and_then(|found| found.routes).unwrap_or_default(), coalition, blocker })
    }

    fn bands_by(&self, outcome: OutcomeId, variable: VariableId, compared: &[Compared]) -> Result<Vec<Band>, Error> {
        self.require_sizes("`--split`")?;
        let meter = &mut Meter::new(&self.budget);
        let mut cone = self.budget.timed("compile", || {
            let mut compiler = self.compiler();
            let requirement = |&family: &Compared| {
                let context = compiler.context(outcome, None);
                let context = if family == Compared::Losing { compiler.with_dropouts(context) } else { context };
                compiler.request(outcome, context, meter)
            };
            let requirements = compared.iter().map(requirement).collect::<Result<Vec<_>, _>>()?;
            compiler.cone_over(variable, &requirements, meter)
        })?;
        let mut nodes = vec![cone.admissible];
        for (position, family) in compared.iter().enumerate() {
            let requirement = cone.roots[position];
            nodes.push(match family {
                Compared::Sufficient => requirement,
                Compared::Blocking => cone.blocking(requirement, meter)?,
                Compared::Losing => cone.circuit.dual(requirement),
            });
        }
        let Cone { circuit, .. } = &mut cone;
        let mut parts = Vec::new();
        stretches(circuit, (variable, self.model().variables[variable].ty.bounds()), &nodes, &mut parts, meter)?;
        let is_same = |one: &Vec<Node>, other: &Vec<Node>| {
            one.iter().zip(other).try_fold(true, |so_far, (&one, &other)| {
                Ok::<_, Halt>(so_far && have_the_same_sets(self.model(), circuit, [one, other], meter)?)
            })
        };
        let bands = self.budget.timed("bands", || join(self.model(), parts, is_same))?;
        Ok(bands.into_iter().map(|(band, _)| band).collect())
    }
}

/// Adds each admissible stretch of the range that has no cut point inside, with what is left of the families there.
/// The first of `nodes` says which states are admissible, and the others are the families. Halving the cut points
/// spares each stretch a pass over the whole circuit.
fn stretches(
    circuit: &mut Circuit,
    (variable, (low, high)): (VariableId, (Value, Value)),
    nodes: &[Node],
    found: &mut Vec<(Band, Vec<Node>)>,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let cone = circuit.cone(nodes);
    meter.tick(3 * circuit.size_of(&cone))?;
    let mut cuts = atoms_among(circuit, &cone);
    cuts.retain(|atom| atom.variable == variable);
    let Some(middle) = cuts.get(cuts.len() / 2).map(|atom| atom.at_least) else {
        let admissible = nodes[0];
        if decide::satisfy(circuit, &[(admissible, true)], meter)?.is_some() {
            let family = |&node: &Node| if circuit.reads_state(node) { circuit.and([node, admissible]) } else { node };
            found.push((Band { variable, ranges: vec![(low, high)] }, nodes[1..].iter().map(family).collect()));
        }
        return Ok(());
    };
    for (low, high) in [(low, middle - 1), (middle, high)] {
        let decided = |input| match input {
            Input::State(atom, holds)
                if atom.variable == variable && (atom.at_least <= low || atom.at_least > high) =>
            {
                Some((atom.at_least <= low) == holds)
            }
            _ => None,
        };
        let left: Vec<_> = nodes.iter().map(|&node| circuit.assign(node, decided)).collect();
        stretches(circuit, (variable, (low, high)), &left, found, meter)?;
    }
    Ok(())
}
