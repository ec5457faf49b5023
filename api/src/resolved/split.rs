//! Outcomes, band by band.

use std::borrow::Cow;

use authlens_grammar::Model;
use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_solver::{Analysis, Band, BandViews, Error, Overview, Risk, Stopped};

use super::fault::{Cutoff, Fault};
use super::runner::{Configured, one_at_a_time, unless_invalid};

/// One outcome in one configuration.
pub struct Split<T> {
    pub config: ConfigId,
    pub outcome: OutcomeId,
    /// Each band, with what was found together with it. The error is the budget that ran out first.
    pub bands: Result<Vec<(Band, T)>, Stopped>,
    /// One for each band, if they were asked for. `None`: a budget ran out first.
    pub overviews: Vec<Option<Overview>>,
}

impl Split<Risk> {
    /// One for each band, or an unfinished one if the bands are not known.
    pub fn results(&self) -> Vec<(Option<&Band>, Cow<'_, Risk>)> {
        match &self.bands {
            Ok(bands) => bands.iter().map(|(band, risk)| (Some(band), Cow::Borrowed(risk))).collect(),
            Err(stopped) => vec![(None, Cow::Owned(Risk::unfinished(*stopped)))],
        }
    }
}

/// One for each configuration and outcome, in that order.
pub fn splits<T>(
    model: &Model,
    (configurations, outcomes): (&[Configured], &[OutcomeId]),
    bands: impl Fn(&Analysis, OutcomeId, &mut BandViews) -> Result<Vec<(Band, T)>, Error>,
    has_overviews: bool,
    cutoff: &mut Cutoff,
) -> Result<Vec<Split<T>>, Fault> {
    let mut all = Vec::new();
    for configured in one_at_a_time(configurations) {
        let mut views = BandViews::default();
        for &outcome in outcomes {
            let bands = noted(configured.begin().and_then(|whole| bands(whole, outcome, &mut views)), model, cutoff)?;
            let overview = |(band, _): &(Band, T)| {
                let found = configured.begin().and_then(|whole| views.of(whole, band)?.overview(outcome));
                noted(found, model, cutoff).map(Result::ok)
            };
            let overviews = bands.iter().flatten().filter(|_| has_overviews).map(overview).collect::<Result<_, _>>()?;
            all.push(Split { config: configured.config, outcome, bands, overviews });
        }
    }
    Ok(all)
}

fn noted<T>(result: Result<T, Error>, model: &Model, cutoff: &mut Cutoff) -> Result<Result<T, Stopped>, Fault> {
    let result = unless_invalid(result, model)?;
    cutoff.0 = cutoff.0.or(result.as_ref().err().copied());
    Ok(result)
}
