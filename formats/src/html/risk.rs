//! Risk: each outcome's compromise against its loss, configuration by configuration, and who has what share of them.

use authlens_api::resolved::{Assessment, Likelihood, Probability, Risk};
use authlens_api::words::{counted, grouped};
use authlens_grammar::Model;
use authlens_grammar::figures::FigureKind;
use authlens_grammar::model::OutcomeId;
use serde_json::{Value as Json, json};

use super::chapter::Chapter;
use super::plot::Plot;
use super::words;
use crate::shares::{Share, events, ranked};
use crate::text::members;
use crate::text::risk::{cost_text, short};

/// With more outcomes than this, those most at risk are shown.
const MOST_OUTCOMES: usize = 20;
/// As many as a plot has room to label.
const MOST_CONFIGS: usize = 40;
const MOST_PRINCIPALS: usize = 10;

/// `None` for a model without figures.
pub(super) fn view(chapter: &Chapter) -> Option<Json> {
    let model = chapter.model;
    if model.figures.is_empty() {
        return None;
    }
    let mut outcomes: Vec<(OutcomeId, Vec<&Assessment>)> = model.outcomes.ids().map(|id| (id, Vec::new())).collect();
    chapter.assessments.iter().for_each(|each| outcomes[each.outcome.index()].1.push(each));
    outcomes.retain(|(_, configs)| !configs.is_empty());
    let left_out = outcomes.len().saturating_sub(MOST_OUTCOMES);
    if left_out > 0 {
        outcomes.sort_by(|a, b| highest(&b.1).total_cmp(&highest(&a.1)));
        outcomes.truncate(MOST_OUTCOMES);
    }
    let kinds = FigureKind::ALL.into_iter().zip(["Cheapest coalition", "Compromise", "Loss"]);
    Some(json!({
        "needs_sizes": !model.open.is_empty(),
        "columns": kinds.filter(|(kind, _)| model.figures.has(*kind)).map(|(_, title)| title).collect::<Vec<_>>(),
        "outcomes": outcomes.iter().map(|(id, configs)| outcome(model, *id, configs)).collect::<Vec<_>>(),
        "left_out": (left_out > 0).then(|| counted(left_out, "outcome")),
    }))
}

/// In lower case, since the first plot's letters stand for other groups of configurations.
fn letter(position: usize) -> String {
    words::letter(position).to_lowercase()
}

/// The logarithm of the highest probability. What is not known counts as certain.
fn highest(configs: &[&Assessment]) -> f64 {
    let of = |risk: &Risk| {
        let is_unknown = risk.stopped.is_some() || !risk.missing.is_empty();
        let known = events(risk).into_iter().filter_map(|(.., found)| Some(found?.probability.log10()));
        known.fold(if is_unknown { 0.0 } else { f64::NEG_INFINITY }, f64::max)
    };
    configs.iter().map(|each| of(&each.risk)).fold(f64::NEG_INFINITY, f64::max)
}

fn outcome(model: &Model, outcome: OutcomeId, configs: &[&Assessment]) -> Json {
    let (shown, rest) = configs.split_at(configs.len().min(MOST_CONFIGS));
    let name = |each: &Assessment| &model.configs[each.config].name.text;
    let point = |(position, each): (usize, &&Assessment)| {
        let [compromise, loss] = events(&each.risk).map(|(.., found)| Some(found?.probability.log10()));
        Some((position, loss.zip(compromise)?))
    };
    let (plotted, points): (Vec<usize>, Vec<_>) = shown.iter().enumerate().filter_map(point).unzip();
    let Plot { frame, markers } = Plot::logarithmic(&points);
    let marker =
        |(&position, place)| json!({"letter": letter(position), "name": name(shown[position]), "place": place});
    let row = |(position, each): (usize, &&Assessment)| {
        let rankings =
            events(&each.risk).into_iter().filter_map(|(event, kind, found)| ranking(model, event, kind, found?));
        json!({
            "letter": plotted.contains(&position).then(|| letter(position)),
            "name": name(each),
            "cells": cells(model, &each.risk),
            "rankings": rankings.collect::<Vec<_>>(),
        })
    };
    let mut missing: Vec<&String> = configs.iter().flat_map(|each| &each.risk.missing).collect();
    missing.sort_unstable();
    missing.dedup();
    json!({
        "name": model.outcomes[outcome].name.text,
        "plot": frame,
        "markers": plotted.iter().zip(markers).map(marker).collect::<Vec<_>>(),
        "rows": shown.iter().enumerate().map(row).collect::<Vec<_>>(),
        "missing": missing,
        "left_out": (!rest.is_empty()).then(|| counted(rest.len(), "configuration")),
    })
}

/// One for each kind of figure that the model has. `None` is unknown.
fn cells(model: &Model, risk: &Risk) -> Vec<Option<String>> {
    let cheapest = risk.cheapest.as_ref().map(|found| match found {
        Some(found) => format!("{} {}", cost_text(found.cost), members(model, &found.coalition)),
        None => "unrealisable".to_owned(),
    });
    let probabilities = events(risk).map(|(_, kind, found)| (kind, found.map(|found| short(found.probability))));
    let all = [(FigureKind::Cost, cheapest)].into_iter().chain(probabilities);
    all.filter(|(kind, _)| model.figures.has(*kind)).map(|(_, cell)| cell).collect()
}

/// `None` if nobody matters.
fn ranking(model: &Model, event: &str, kind: FigureKind, likelihood: &Likelihood) -> Option<Json> {
    let shares = ranked(model, kind, likelihood);
    let (shown, rest) = shares.split_at(shares.len().min(MOST_PRINCIPALS));
    let row = |share: &Share| {
        json!({
            "name": share.label(model),
            "share": share.percent(),
            "percent": (100.0 * share.share).ceil() as u32,
            "numbers": ([Probability::from(share.figure), share.each().with, share.each().without].map(short)),
        })
    };
    let more: usize = rest.iter().map(Share::principals).sum();
    (!shown.is_empty()).then(|| {
        json!({
            "event": event,
            "figure": kind.keyword(),
            "rows": shown.iter().map(row).collect::<Vec<_>>(),
            "more": (more > 0).then(|| grouped(more)),
        })
    })
}
