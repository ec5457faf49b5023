//! One question to one configuration.

use authlens::{Analysis, By, Coalition, Error, ExplainOptions, Verdicts};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::options::{Listing, with_each};

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case", deny_unknown_fields)]
pub enum Question {
    Count {
        sets: Listing,
    },
    Cheapest {
        sets: Listing,
    },
    Likeliest {
        sets: Listing,
    },
    Patterns {
        sets: Listing,
        of_blockers: bool,
    },
    Witness {
        outcome: String,
        coalition: Vec<String>,
    },
    WorstState {
        outcome: String,
    },
    Bands {
        outcome: String,
        state: String,
    },
    /// No name stands for all.
    Prove {
        assertions: Vec<String>,
    },
    Claims {
        claims: Vec<String>,
    },
    Measures {
        by: Option<String>,
    },
    Risk {
        outcome: String,
    },
    Explain {
        outcome: String,
        coalition: Option<Vec<String>>,
        attributes: Vec<(String, String)>,
        all: bool,
        step: Option<usize>,
    },
    Warnings,
}

fn members(set: &Coalition) -> Json {
    set.members().collect()
}

/// The command's JSON stays text, since parsing it here would only be undone.
fn verdicts(verdicts: Verdicts) -> Json {
    json!({"document": verdicts.to_json(), "passes": verdicts.passes()})
}

impl Question {
    pub fn answer(self, analysis: &Analysis) -> Result<Json, Error> {
        let ranked = |sets: Listing, by| -> Result<Json, Error> {
            Ok(sets.ranked(analysis, by)?.iter().map(|(set, figure)| json!([members(set), figure])).collect())
        };
        Ok(match self {
            Question::Count { sets } => sets.count(analysis)?.to_string().into(),
            Question::Cheapest { sets } => ranked(sets, By::Cost)?,
            Question::Likeliest { sets } => ranked(sets, By::Chance)?,
            Question::Patterns { sets, of_blockers } => {
                let patterns = sets.patterns(analysis, of_blockers)?.into_iter();
                patterns
                    .map(|it| json!({"members": it.members().collect::<Json>(), "count": it.count().to_string()}))
                    .collect()
            }
            Question::Witness { outcome, coalition } => analysis
                .witness(&outcome, coalition)?
                .map(|it| {
                    json!({
                        "sizes": it.sizes().collect::<Json>(), "state": it.state().collect::<Json>(),
                        "route": it.route(), "conditions": it.conditions().collect::<Json>(),
                    })
                })
                .into(),
            Question::WorstState { outcome } => analysis
                .worst_state(&outcome)?
                .map(|it| json!({"blocker": members(it.blocker()), "state": it.state().collect::<Json>()}))
                .into(),
            Question::Bands { outcome, state } => {
                analysis.bands(&outcome, &state)?.iter().map(|it| it.condition()).collect()
            }
            Question::Prove { assertions } => verdicts(analysis.prove_each(&assertions)?),
            Question::Claims { claims } => verdicts(analysis.prove_claims(&claims)?),
            Question::Measures { by: None } => json!([analysis.measures()?.to_json()]),
            Question::Measures { by: Some(attribute) } => {
                analysis.measures_by(&attribute)?.iter().map(|it| it.to_json()).collect()
            }
            Question::Risk { outcome } => analysis.risk(&outcome)?.to_json().into(),
            Question::Explain { outcome, coalition, attributes, all, step } => {
                let options = with_each(ExplainOptions::default(), coalition, ExplainOptions::coalition);
                let options = with_each(options, attributes, |it, (name, value)| it.attribute(name, value));
                let options = with_each(if all { options.all() } else { options }, step, ExplainOptions::step);
                analysis.explain(&outcome, &options)?.to_json().into()
            }
            Question::Warnings => analysis.warnings()?.iter().map(crate::diagnostic).collect(),
        })
    }
}
