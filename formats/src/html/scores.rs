//! Principal Authority: a model's classes down, and its configurations across.

use authlens_api::resolved::Profile;
use authlens_api::words::grouped;
use serde_json::{Value as Json, json};

use super::chapter::Chapter;
use super::words::{anchor, doc, in_address};
use crate::profile::rounded;

/// As many as fit a printed page.
const CONFIGS_ACROSS: usize = 8;
/// With more classes than this, the highest come first and the rest are folded away.
const OPEN_ROWS: usize = 20;
/// A browser is slow to lay out more cells.
const MOST_CELLS: usize = 10_000;

pub(super) fn view(chapter: &Chapter, number: usize) -> Json {
    let profiles = &chapter.profiles;
    let scored = profiles.iter().take(1).flat_map(|profile| &profile.measures.principal_authority);
    let names: Vec<_> = scored.map(|&(class, _)| &chapter.model.classes[class].name).collect();
    let highest = |row: usize| {
        profiles.iter().filter_map(|profile| profile.measures.principal_authority[row].1).fold(0.0, f64::max)
    };
    let mut order: Vec<_> = (0..names.len()).collect();
    if order.len() > OPEN_ROWS {
        order.sort_by(|&one, &other| highest(other).total_cmp(&highest(one)));
    }
    order.truncate((MOST_CELLS / profiles.len().max(1)).max(OPEN_ROWS));
    let (open, folded) = order.split_at(order.len().min(OPEN_ROWS));

    let tables = |rows: &[usize]| -> Vec<Json> {
        let table = |(position, across): (usize, &[Profile])| {
            let row = |&row: &usize| {
                let scores = across.iter().map(|profile| profile.measures.principal_authority[row].1);
                let cell = |score: Option<f64>| json!({"text": rounded(score), "percent": (100.0 * score.unwrap_or(0.0)).ceil() as u32});
                let name = &names[row].text;
                json!({
                    "name": name, "key": in_address(name), "doc": doc(names[row]),
                    "anchor": (position == 0).then(|| anchor("principal", number, name)),
                    "cells": scores.map(cell).collect::<Vec<_>>(),
                })
            };
            let configs: Vec<_> = across.iter().map(|profile| profile.config_name()).collect();
            json!({"configs": configs, "rows": rows.iter().map(row).collect::<Vec<_>>()})
        };
        profiles.chunks(CONFIGS_ACROSS).filter(|_| !rows.is_empty()).enumerate().map(table).collect()
    };
    json!({
        "open": tables(open),
        "folded": tables(folded),
        "folded_count": grouped(folded.len()),
        "left_out": (names.len() > order.len()).then(|| grouped(names.len() - order.len())),
    })
}
