//! The smallest coalition and the smallest blocker of a changed outcome, which tell how much a change matters.
//! They decide nothing, so each has an allowance of work.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, OutcomeId, Value};
use hashbrown::HashMap;

use super::{Amount, Difference, Pair, Scenarios, Side};
use crate::analysis::Analysis;
use crate::analysis::search::{ALLOWANCE, Search};
use crate::budget::{Budget, Meter};
use crate::compile::{Cone, Counts, Reader, Variation, VariationId};
use crate::error::{Error, Halt, Stopped};
use crate::parallel::in_order;
use crate::reduce::Quantifier;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Smallest {
    /// The first by size, and then by members.
    Set(Vec<ActorId>),
    None,
    /// This budget ran out, or else the allowance did.
    Unknown(Option<Stopped>),
}

/// Over all admissible states, at the [amounts](Difference::amounts) of the change.
#[derive(Clone, Debug)]
pub struct SmallestSets {
    pub coalition: Smallest,
    pub blocker: Smallest,
}

/// For each difference, those of each side that has the outcome and has changed it.
pub fn smallest_sets(sides: &Scenarios, differences: &[Difference]) -> Result<Vec<Pair<Option<SmallestSets>>>, Error> {
    let mut found = vec![Pair::default(); differences.len()];
    for side in Side::BOTH {
        let changed = differences.iter().enumerate().filter(|(_, it)| it.gained.exist() || it.lost.exist());
        let jobs = changed.filter_map(|(at, it)| Some((at, it.outcomes[side]?, it.amounts())));
        let analysis = match &sides[side] {
            Some(Ok(analysis)) => analysis,
            Some(Err(Error::Stopped(_))) | None => continue,
            Some(Err(error)) => return Err(error.clone()),
        };
        let (budget, model) = (&analysis.budget, analysis.model());
        let mut cones = Cones { analysis, side, variations: HashMap::new() };
        let jobs = jobs.map(|(at, outcome, amounts)| (at, cones.of(outcome, amounts)));
        let solve = |(at, cone): (usize, Result<Cone, Halt>)| {
            let [coalition, blocker] = [Quantifier::Exists, Quantifier::Forall].map(|quantifier| {
                let found = cone.clone().and_then(|cone| smallest(cone, quantifier, budget));
                found.unwrap_or_else(|halt| Smallest::Unknown(Some(halt.expect_stopped())))
            });
            // Such a blocker is of the sizes up to the cut-off, and a larger class outgrows it.
            let is_outgrown =
                matches!(&blocker, Smallest::Set(set) if set.iter().any(|&it| model.has_size_as_state(it)));
            (at, SmallestSets { coalition, blocker: if is_outgrown { Smallest::Unknown(None) } else { blocker } })
        };
        in_order(budget, jobs, solve, |(at, sets)| {
            found[at][side] = Some(sets);
            true
        });
    }
    Ok(found)
}

struct Cones<'a> {
    analysis: &'a Analysis,
    side: Side,
    /// By the values that they fix. Making one reads the whole model, and a family of outcomes shares its amounts.
    variations: HashMap<Vec<Value>, VariationId>,
}

impl Cones<'_> {
    fn of(&mut self, outcome: OutcomeId, amounts: &[Amount]) -> Result<Cone, Halt> {
        let meter = &mut Meter::new(&self.analysis.budget);
        meter.tick(1)?;
        let variation = if amounts.is_empty() { None } else { Some(self.fixing(amounts, meter)?) };
        let mut compiler = self.analysis.compiler();
        let context = compiler.context(outcome, variation);
        let realised = compiler.request(outcome, context, meter)?;
        compiler.cone(&[realised], meter)
    }

    fn fixing(&mut self, amounts: &[Amount], meter: &mut Meter) -> Result<VariationId, Halt> {
        let values: Vec<Value> = amounts.iter().map(|amount| amount.value).collect();
        if let Some(&known) = self.variations.get(&values) {
            return Ok(known);
        }
        let ranges = amounts.iter().map(|amount| (amount.attribute[self.side], amount.value..=amount.value)).collect();
        let reader = Reader { instance: &self.analysis.instance, ranges, claim: &[] };
        let [fixed] = Variation::shared([reader], Counts::OneSided, &[], meter)?;
        Ok(*self.variations.entry(values).or_insert(self.analysis.compiler().vary(fixed)))
    }
}

/// A coalition suffices in some state, and a blocker blocks in all.
fn smallest(cone: Cone, quantifier: Quantifier, budget: &Arc<Budget>) -> Result<Smallest, Halt> {
    let Cone { mut circuit, roots, admissible, members } = cone;
    let suffices = circuit.and([roots[0], admissible]);
    let root = if quantifier == Quantifier::Forall { circuit.dual(suffices) } else { suffices };
    let search = Search::new(budget, circuit, root, members, quantifier);
    Ok(match Meter::new(budget).within(ALLOWANCE, |meter| search.first_set(meter))? {
        Some(set) => set.map_or(Smallest::None, Smallest::Set),
        None => Smallest::Unknown(None),
    })
}
