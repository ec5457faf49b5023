//! The data behind the table of outcomes. `page.js` describes its shape.

use authlens_grammar::model::VariableKind;
use authlens_grammar::printable;
use hashbrown::HashMap;
use serde_json::{Value as Json, json};

use super::chapter::Chapter;
use super::words::{assignment, doc, grouped_by_key, named_value};

pub(super) fn data(chapters: &[Chapter]) -> Json {
    chapters.iter().map(model_data).collect()
}

/// Most outcomes share their answer with many others, so each distinct entry is written once.
fn model_data(chapter: &Chapter) -> Json {
    let model = chapter.model;
    let (mut entries, mut positions) = (Vec::new(), HashMap::new());
    let mut outcomes = Vec::new();
    for (id, outcome) in model.outcomes.iter() {
        let rows = grouped_by_key(chapter.entries.iter().enumerate().map(|(config, all)| {
            let entry = &all[id.index()];
            let position = positions.entry(entry).or_insert_with(|| {
                entries.push(entry);
                entries.len() - 1
            });
            (*position, config)
        }));
        let mut facts: Vec<_> = outcome.attributes.iter().map(|&given| assignment(model, given)).collect();
        let left_out = if outcome.weight == 0.0 { ", so it is not in the measures" } else { "" };
        facts.extend((outcome.weight != 1.0).then(|| format!("weight {}{left_out}", outcome.weight)));
        let values = outcome.attributes.iter().map(|&given| named_value(model, given));
        outcomes.push(json!({
            "name": printable(&outcome.name.text),
            "doc": printable(&doc(&outcome.name)),
            "facts": facts.join(", "),
            "values": values.chain([("weight".to_owned(), outcome.weight.to_string())]).collect::<Vec<_>>(),
            "rows": rows,
        }));
    }
    let attributes = model.variables.iter().filter(|(_, variable)| variable.kind == VariableKind::Attribute);
    let defaults = attributes.filter_map(|(id, variable)| Some(named_value(model, (id, variable.default?))));
    json!({
        "defaults": defaults.collect::<Vec<_>>(),
        "source": printable(&chapter.source),
        "configs": chapter.profiles.iter().map(|profile| printable(profile.config_name())).collect::<Vec<_>>(),
        "classes": model.classes.items().iter().map(|class| printable(&class.name.text)).collect::<Vec<_>>(),
        "entries": entries,
        "outcomes": outcomes,
    })
}
