//! `risk`, as JSON.

use authlens_grammar::Model;
use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_solver::{Band, Cheapest, Likelihood, Probability, Risk, Total};

use super::{add_band, append, field, object};

/// One result. A part that the model has no figures for, or that a budget cut short, is left out.
pub fn result(model: &Model, config: ConfigId, outcome: OutcomeId, risk: &Risk) -> Vec<u8> {
    result_for(model, (config, outcome, None), risk)
}

/// [`result`], which may be of one band.
pub fn result_for(
    model: &Model,
    (config, outcome, band): (ConfigId, OutcomeId, Option<&Band>),
    risk: &Risk,
) -> Vec<u8> {
    let mut out = object("config", &model.configs[config].name.text);
    field(&mut out, "outcome", &model.outcomes[outcome].name.text);
    band.inspect(|band| add_band(&mut out, model, band));
    add_parts(&mut out, model, risk);
    out.push(b'}');
    out
}

/// The fields of a result that hold its answer.
pub fn add_parts(out: &mut Vec<u8>, model: &Model, risk: &Risk) {
    match &risk.cheapest {
        None => {}
        Some(None) => field(out, "cheapest", &()),
        Some(Some(Cheapest { cost, coalition })) => {
            out.extend(format!(", \"cheapest\": {{\"cost\": {}", total(Total::Cost(*cost))).bytes());
            field(out, "coalition", &coalition.iter().map(|&member| model.actor_name(member)).collect::<Vec<_>>());
            out.push(b'}');
        }
    }
    for (name, likelihood) in [("compromise", &risk.compromise), ("loss", &risk.loss)] {
        let Some(Likelihood { probability, principals }) = likelihood else { continue };
        out.extend(format!(", \"{name}\": {{\"probability\": {}, \"principals\": {{", number(*probability)).bytes());
        for (position, run) in principals.chunk_by(|a, b| (a.with, a.without) == (b.with, b.without)).enumerate() {
            let values = format!(": {{\"with\": {}, \"without\": {}}}", number(run[0].with), number(run[0].without));
            for (within, each) in run.iter().enumerate() {
                out.extend_from_slice(if position + within == 0 { b"" } else { b", " });
                append(out, &model.actor_name(each.principal));
                out.extend_from_slice(values.as_bytes());
            }
        }
        out.extend_from_slice(b"}}");
    }
    field(out, "complete", &risk.stopped.is_none());
}

fn number(probability: Probability) -> String {
    total(Total::Probability(probability))
}

/// A JSON number that always reads as a float. A cost keeps every digit, and a probability its exponent, however low.
pub fn total(total: Total) -> String {
    let digits = match total {
        Total::Cost(cost) => cost.to_string(),
        Total::Probability(probability) => format!("{probability:.14}"),
    };
    if digits.contains(['.', 'e']) { digits } else { digits + ".0" }
}
