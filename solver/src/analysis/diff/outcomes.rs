//! Compares all the outcomes of one configuration.

use authlens_grammar::model::OutcomeId;
use hashbrown::{HashMap, HashSet};

use super::Limit;
use super::comparison::{At, Comparison, Contrast};
use super::matching::Matching;
use super::{Difference, Pair, Scenarios, Side};
use crate::error::Error;
use crate::parallel::in_order;

type Outcomes = Pair<Option<OutcomeId>>;

/// Those that have changed, or may have.
pub(super) fn differences(sides: &Scenarios, outcomes: &[Outcomes], limit: Limit) -> Result<Vec<Difference>, Error> {
    // A side that lacks the configuration lacks every outcome, so any scenario can stand in for it.
    let Some(present) = sides.new.as_ref().or(sides.old.as_ref()) else { return Ok(Vec::new()) };
    let outcomes = outcomes.iter().map(|ids| Pair::from_fn(|side| ids[side].filter(|_| sides[side].is_some())));
    let outcomes: Vec<Outcomes> = outcomes.filter(|ids| *ids != Pair::default()).collect();

    let Pair { old, new } = sides.clone().map(|side| side.unwrap_or_else(|| present.clone()));
    let mut comparison = match old.and_then(|old| Comparison::new(Pair { old, new: new? })) {
        Ok(comparison) => comparison,
        Err(Error::Stopped(stopped)) => {
            return Ok(outcomes.into_iter().map(|ids| Difference::undecided(ids, stopped)).collect());
        }
        Err(error) => return Err(error),
    };
    let mut differences = decide(&mut comparison, outcomes.iter().map(|&ids| (ids, At::Declared)), limit)?;
    compare_amounts(&mut comparison, &mut differences, limit)?;
    differences.retain(|found| found.change().is_some() || !found.is_decided());
    Ok(differences)
}

/// Adds what a side gains at other amounts. A gain as declared stands for its outcome's whole family.
fn compare_amounts(comparison: &mut Comparison, differences: &mut [Difference], limit: Limit) -> Result<(), Error> {
    let families = families(&comparison.matching(), differences);
    let is_settled = |family: &[usize], side| family.iter().any(|&at| differences[at].gains(side).exist());
    let asked = families.iter().flat_map(|family| Side::BOTH.map(|side| (family, side)));
    let asked: Vec<_> = asked.filter(|&(family, side)| !is_settled(family, side)).collect();
    let jobs = asked.iter().map(|&(family, side)| (differences[family[0]].outcomes, At::EveryAmount(side)));
    let answers = decide(comparison, jobs, limit)?;
    for ((family, side), varied) in asked.into_iter().zip(answers) {
        for &at in family {
            let found = &mut differences[at];
            found.stopped = found.stopped.or(varied.stopped);
            if varied.gains(side).has_more != Some(false) || varied.gains(side).exist() {
                found.gains_mut(side).clone_from(varied.gains(side));
            }
        }
    }
    Ok(())
}

/// The positions of the outcomes that the routes serve on both sides, in families that differ in amounts alone.
fn families(matching: &Matching, differences: &[Difference]) -> Vec<Vec<usize>> {
    let amounts: Pair<HashSet<_>> = Pair::from_fn(|side| matching.amounts.iter().map(|ids| ids[side]).collect());
    let (mut families, mut numbers) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (position, found) in differences.iter().enumerate().filter(|_| !matching.amounts.is_empty()) {
        let other_attributes = |side: Side| {
            let model = matching.model(side);
            let outcome = Some(&model.outcomes[found.outcomes[side]?]).filter(|outcome| outcome.body.is_none())?;
            let tells =
                |&(id, value): &(_, _)| !amounts[side].contains(&id) && model.variables[id].default != Some(value);
            Some(outcome.attributes.iter().copied().filter(tells).collect::<Vec<_>>())
        };
        if let Some(key) = Pair::from_fn(other_attributes).both() {
            let number = *numbers.entry(key).or_insert(families.len());
            families.resize_with(families.len().max(number + 1), Vec::new);
            families[number].push(position);
        }
    }
    families
}

/// An answer for each job, in order.
fn decide(
    comparison: &mut Comparison,
    jobs: impl Iterator<Item = (Outcomes, At)>,
    limit: Limit,
) -> Result<Vec<Difference>, Error> {
    let solve = |(ids, contrast): (Outcomes, Result<Contrast, Error>)| match contrast {
        Ok(contrast) => contrast.decide(limit),
        Err(Error::Stopped(stopped)) => Ok(Difference::undecided(ids, stopped)),
        Err(error) => Err(error),
    };
    let (budget, mut answers, mut failure) = (comparison.budget(), Vec::new(), None);
    in_order(&budget, jobs.map(|(ids, at)| (ids, comparison.contrast(ids, at))), solve, |found| {
        found.map(|found| answers.push(found)).map_err(|error| failure = Some(error)).is_ok()
    });
    failure.map_or(Ok(answers), Err)
}
