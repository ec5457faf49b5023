//! What a change does to authority, state by state, and to the claims that guard it.
//!
//! A side *gains* a coalition in a state that it admits if the coalition suffices there, while the other side fails
//! it in some admissible state that agrees on the shared variables, or admits no such state. What the new side gains
//! is *gained*, and what the old side gains is *lost*, so one search serves both directions.

mod claims;
mod comparison;
mod conditions;
mod difference;
mod figures;
mod finder;
mod joint;
mod listing;
mod matching;
mod outcomes;
mod pair;
mod portfolio;
mod question;
mod rename;
mod sample;
mod smallest;
mod tables;
mod wording;

use authlens_grammar::{Diagnostic, Model};

pub use claims::{ClaimChange, ClaimDifference, compare_claims};
pub use difference::{Amount, Change, Difference, Sample, Samples};
pub use figures::{FigureChange, changed_figures};
pub use matching::{is_reweighted, unshared_variables};
pub use pair::{Pair, Side, by_name};
pub use rename::Renames;
pub use smallest::{Smallest, SmallestSets, smallest_sets};
pub use wording::Cause;

use super::Analysis;
use crate::error::Error;

/// A configuration on each side that has it. An error is the budget that ran out before it was ready.
pub type Scenarios<'a> = Pair<Option<Result<&'a Analysis, Error>>>;

/// For each configuration, the outcomes that have changed or may have, with at most `limit` coalitions in each
/// direction. Sides that have no configuration or no outcome in common are invalid, since nothing would be compared.
pub fn compare_outcomes(
    models: Pair<&Model>,
    configs: &[Scenarios],
    limit: Limit,
) -> Result<Vec<Vec<Difference>>, Error> {
    let outcomes = matching::outcomes(models);
    let missing = if !configs.iter().any(|sides| sides.old.is_some() && sides.new.is_some()) {
        "configuration"
    } else if !outcomes.iter().any(|ids| ids.both().is_some()) {
        "outcome"
    } else {
        return configs.iter().map(|sides| outcomes::differences(sides, &outcomes, limit)).collect();
    };
    let error = Diagnostic::error("nothing-to-compare", format!("the two sides have no {missing} in common"));
    Err(Error::Invalid(vec![
        error.help(format!("{missing}s are matched by name; `--rename OLD=NEW` matches a renamed one")),
    ]))
}

/// Which coalitions count as gained or lost, and how many of them are listed in each direction.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub listed: usize,
    pub max_size: Option<usize>,
}
