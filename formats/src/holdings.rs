//! Who holds each outcome of a survey, for the remarks of `measure` and `report`.

use authlens_api::resolved::{Analysis, Cutoff, Error, Fault, Query, Reach, Survey};

use crate::comparison::{self, Alternatives, Holding, Remark};

/// Where authority is replicated or separated. A configuration that a budget cut short is left out.
pub fn remarks(survey: &Survey, cutoff: &mut Cutoff) -> Result<Vec<Remark>, Fault> {
    let mut holdings = Vec::new();
    for (configured, reaches) in survey.configurations.iter().zip(&survey.reaches) {
        if reaches.len() == survey.portfolio.len() {
            let found = configured.analysis().and_then(|analysis| alternatives(analysis, reaches));
            let found = cutoff.unless_stopped(survey.model, found)?;
            holdings.extend(found.map(|alternatives| Holding { config: configured.config, reaches, alternatives }));
        }
    }
    Ok(comparison::remarks(survey.model, &holdings))
}

fn alternatives(analysis: &Analysis, reaches: &[Reach]) -> Result<Alternatives, Error> {
    /// More classes than this have too many patterns to be worth a remark.
    const MOST_HOLDERS: usize = 12;
    const MOST_PATTERNS: usize = 100_000;
    let mut alternatives = Alternatives::default();
    for reach in reaches {
        let (size, holders) = (reach.min_size.unwrap_or(0) as usize, comparison::holders(reach));
        let principals: usize = holders.iter().map(|&class| analysis.model().possible_actors(class).len()).sum();
        if holders.len() < 2 || principals <= size {
            continue;
        }
        if size == 1 {
            alternatives.add_alone(holders);
        } else if holders.len() <= MOST_HOLDERS {
            let query = Query { max_size: Some(size), patterns: Some(MOST_PATTERNS), ..Query::default() };
            let listing = analysis.search(reach.outcome, &query)?.first(0);
            listing.stopped.map_or(Ok(()), Err)?;
            alternatives.add_joint(&listing.patterns.unwrap_or_default());
        }
    }
    Ok(alternatives)
}
