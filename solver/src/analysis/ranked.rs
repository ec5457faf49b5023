//! The cheapest or likeliest minimal sets, without listing the rest.

use authlens_grammar::figures::{Decimal, FigureKind};
use authlens_grammar::model::{ActorId, Model};
use hashbrown::HashMap;

use super::search::{ALLOWANCE, Listing, Search};
use crate::budget::Meter;
use crate::error::{Error, Halt};
use crate::family::{Lightest, NO_SET, SetFamilies, SetFamily};
use crate::plan::Goal;
use crate::probability::Probability;

/// The weight of a member whose probability is 0, which is more than that of any set without one.
const IMPOSSIBLE: u128 = 1 << 100;

/// The sum of a set's costs, or the product of its probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Total {
    Cost(Decimal),
    Probability(Probability),
}

#[derive(Clone, Debug, Default)]
pub struct Ranked {
    pub listing: Listing,
    /// One for each of the listing's sets.
    pub totals: Vec<Total>,
}

/// The figure of each of `principals` who matters to `what`, and 0 for the others. One who matters and has none is an
/// error.
pub fn figures_of(
    model: &Model,
    kind: FigureKind,
    principals: impl IntoIterator<Item = (ActorId, bool)>,
    what: &str,
) -> Result<Vec<Decimal>, Error> {
    let mut lacking = Vec::new();
    let figure = |(principal, matters): (ActorId, bool)| {
        let figure = if matters { model.figures.of(kind, principal) } else { Some(Decimal::ZERO) };
        lacking.extend(figure.is_none().then_some(principal));
        figure.unwrap_or_default()
    };
    let figures = principals.into_iter().map(figure).collect();
    if lacking.is_empty() {
        Ok(figures)
    } else {
        Err(Error::Invalid(vec![model.missing_figures(kind, &lacking, what)]))
    }
}

impl Search {
    /// The first `limit` sets by least cost or greatest probability, then by size and then by members, with their count
    /// if that is within the allowance. A budget that runs out is noted in the listing, whose sets are then the first few.
    ///
    /// It is an error if a member of some set has no figure. `what` names the outcome there.
    pub fn first_by(&self, model: &Model, kind: FigureKind, limit: usize, what: &str) -> Result<Ranked, Error> {
        if !model.open.is_empty() {
            return Err(Error::Invalid(vec![model.needs_sizes("an order by cost or chance")]));
        }
        let (mut ranked, meter) = (Ranked::default(), &mut Meter::new(&self.budget));
        let mut list = || {
            let (mut families, family) = self.solve(self.plan, Goal::Anything, meter)?;
            meter.within(ALLOWANCE, |meter| self.summarise(&families, family, &mut ranked.listing, meter))?;
            self.rank((&mut families, family), (model, kind, what), limit, &mut ranked, meter)
        };
        match list() {
            Ok(()) => {}
            Err(Error::Stopped(stopped)) => ranked.listing.stopped = Some(stopped),
            Err(error) => return Err(error),
        }
        let listing = &mut ranked.listing;
        listing.complete = listing.counts.as_ref().is_some_and(|counts| counts.total == listing.sets.len().into());
        Ok(ranked)
    }

    /// Adds the first `limit` sets of a solved family to `ranked`.
    pub(super) fn rank(
        &self,
        (families, family): (&mut SetFamilies, SetFamily),
        (model, kind, what): (&Model, FigureKind, &str),
        limit: usize,
        ranked: &mut Ranked,
        meter: &mut Meter,
    ) -> Result<(), Error> {
        let family = if self.plan.cap == u32::MAX { family } else { families.capped(family, self.plan.cap, meter)? };
        let matters = families.smallest_with_each(family).into_iter().map(|size| size != NO_SET);
        let figures = figures_of(model, kind, self.members.iter().copied().zip(matters), what)?;
        let mut add = |set: &[u32], total| {
            ranked.listing.sets.push(self.actors(set));
            ranked.totals.push(total);
        };
        if kind != FigureKind::Cost {
            return Ok(likeliest((families, family), &figures, limit, add, meter)?);
        }
        let mut lightest = Lightest::new(families, family, &figures, meter)?;
        for rank in 0..limit {
            let Some((cost, set)) = lightest.nth(family, rank, meter)? else { break };
            add(&set, Total::Cost(cost));
        }
        Ok(())
    }
}

fn likeliest(
    (families, family): (&mut SetFamilies, SetFamily),
    figures: &[Decimal],
    limit: usize,
    mut add: impl FnMut(&[u32], Total),
    meter: &mut Meter,
) -> Result<(), Halt> {
    let mut known = HashMap::new();
    let read =
        |&figure: &Decimal| *known.entry(figure).or_insert_with(|| (surprisal(figure), Probability::from(figure)));
    let (weights, probabilities): (Vec<u128>, Vec<Probability>) = figures.iter().map(read).unzip();
    let (mut lightest, mut listed) = (Lightest::new(families, family, &weights, meter)?, 0);
    while listed < limit {
        let Some((weight, set)) = lightest.nth(family, listed, meter)? else { return Ok(()) };
        if weight >= IMPOSSIBLE {
            break;
        }
        add(&set, Total::Probability(set.iter().map(|&member| probabilities[member as usize]).product()));
        listed += 1;
    }
    if listed < limit {
        // The sets that cannot occur all tie, whatever else they hold.
        let impossible = families.meeting(family, |member| weights[member as usize] == IMPOSSIBLE, meter)?;
        let mut rest = Vec::new();
        families.first(impossible, limit - listed, u32::MAX, None, &mut rest, meter)?;
        rest.iter().for_each(|set| add(set, Total::Probability(Probability::ZERO)));
    }
    Ok(())
}

/// Minus the logarithm of a probability, in fixed point. For one of up to six significant digits it is summed over the
/// prime factors, so that equal products, such as 0.1 × 0.6 and 0.2 × 0.3, weigh exactly the same.
fn surprisal(probability: Decimal) -> u128 {
    const UNIT: f64 = (1u64 << 60) as f64;
    const MOST_FACTORED: u128 = 1_000_000;
    let logarithm = |number: u128| ((number as f64).ln() * UNIT) as u128;
    let (mut digits, mut places) = (probability.units(), u128::from(Decimal::PLACES));
    if digits == 0 {
        return IMPOSSIBLE;
    }
    while digits.is_multiple_of(10) {
        (digits, places) = (digits / 10, places - 1);
    }
    if digits > MOST_FACTORED {
        return (-probability.to_f64().ln() * UNIT) as u128;
    }
    let (mut weight, mut prime) = (places * (logarithm(2) + logarithm(5)), 2);
    while prime * prime <= digits {
        match digits.is_multiple_of(prime) {
            true => (weight, digits) = (weight - logarithm(prime), digits / prime),
            false => prime += 1,
        }
    }
    weight - logarithm(digits)
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::sync::Arc;

    use authlens_grammar::model::Id;
    use authlens_grammar::{Extras, MemoryLoader, Root, check, read};
    use proptest::prelude::*;

    use super::*;
    use crate::{Analysis, Budget, Query, Scenario};

    const MEMBERS: usize = 9;
    /// Each is a count, and the members that it is of.
    type Votes = Vec<Vec<(u32, u16)>>;

    fn analysis(votes: &Votes, tenths: &[u64]) -> Analysis {
        let members = |set: u16| (0..MEMBERS).filter(move |at| set >> at & 1 == 1).map(|at| format!("t[{}]", at + 1));
        let vote = |&(count, set): &(u32, u16)| format!("{count} of {{{}}}", Vec::from_iter(members(set)).join(", "));
        let ways: Vec<String> = votes.iter().map(|all| Vec::from_iter(all.iter().map(vote)).join(" and ")).collect();
        let mut text = format!("principal t[{MEMBERS}] outcome x = {}", ways.join(" or "));
        for (number, tenths) in (1..).zip(tenths) {
            text += &format!(" cost t[{number}] = 0.{tenths} chance t[{number}] = 0.{tenths}");
        }
        let program = read(Root::Text { name: "t.auth".into(), bytes: text.into() }, &MemoryLoader::default());
        let model = Arc::new(check(&program, &Extras::default()).expect("the model is valid"));
        let scenario = Scenario { config: Id::new(0), overrides: Vec::new() };
        Analysis::new(model, &scenario, Arc::new(Budget::new(None, None, None))).expect("it has a state")
    }

    proptest! {
        #[test]
        fn the_order_is_that_of_sorting_every_minimal_set(
            votes in prop::collection::vec(prop::collection::vec((1..4u32, 1..1u16 << MEMBERS), 1..3), 1..4),
            tenths in prop::collection::vec(0..7u64, MEMBERS),
            cap in 1..8u32,
        ) {
            let holds = |set: u16| votes.iter().any(|all| all.iter().all(|(count, of)| (set & of).count_ones() >= *count));
            let members = |set: u16| (0..MEMBERS as u32).filter(move |at| set >> at & 1 == 1);
            let is_minimal = |&set: &u16| holds(set) && members(set).all(|at| !holds(set ^ 1 << at));
            let sets = (0..1 << MEMBERS).filter(is_minimal).filter(|set| set.count_ones() <= cap);
            let sets: Vec<Vec<ActorId>> = sets.map(|set| members(set).map(ActorId).collect()).collect();
            let figures = |set: &[ActorId]| Vec::from_iter(set.iter().map(|member| tenths[member.0 as usize]));
            let product = |set: &[ActorId]| figures(set).iter().product::<u64>() * 10u64.pow((MEMBERS - set.len()) as u32);
            let (mut cheapest, mut likeliest) = (sets.clone(), sets);
            cheapest.sort_by_key(|set| (figures(set).iter().sum::<u64>(), set.len(), set.clone()));
            likeliest.sort_by_key(|set| (Reverse(product(set)), set.len(), set.clone()));

            let analysis = analysis(&votes, &tenths);
            let search = analysis.search(Id::new(0), &Query { max_size: Some(cap as usize), ..Query::default() })?;
            for (kind, expected) in [(FigureKind::Cost, cheapest), (FigureKind::Chance, likeliest)] {
                let Ranked { listing, totals } = search.first_by(analysis.model(), kind, 1000, "x")?;
                prop_assert!(listing.complete);
                prop_assert_eq!(&listing.sets, &expected);
                for (set, total) in expected.iter().zip(totals) {
                    let (got, wanted) = match total {
                        Total::Cost(cost) => (cost.to_f64() * 10.0, figures(set).iter().sum()),
                        Total::Probability(probability) => (probability.to_f64() * 1e9, product(set)),
                    };
                    prop_assert_eq!(got.round() as u64, wanted);
                }
            }
        }
    }
}
