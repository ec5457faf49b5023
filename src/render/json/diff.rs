//! Changes in authority as JSON.

use authlens_grammar::Model;
use authlens_grammar::model::ConfigId;
use authlens_solver::Measures;
use authlens_solver::diff::{Difference, Pair, Sample, Samples, Side};
use serde_json::{Map, Value as Json, json};

use super::{Document, States, actor_names, field, key, object};
use crate::render::text::diff::{config_names, outcome_name, word};

pub(crate) struct Changes<'a> {
    states: Pair<States<'a>>,
    undecided: Vec<Json>,
    measures: Vec<Json>,
}

impl<'a> Changes<'a> {
    pub(crate) fn new(models: Pair<&'a Model>) -> Self {
        Self { states: models.map(States::new), undecided: Vec::new(), measures: Vec::new() }
    }

    fn models(&self) -> Pair<&'a Model> {
        Pair::from_fn(|side| self.states[side].model)
    }

    /// `None` if no change is known.
    pub(crate) fn difference(&mut self, configs: Pair<Option<ConfigId>>, found: &Difference) -> Option<Vec<u8>> {
        let ((config, against), outcome) = (config_names(self.models(), configs), outcome_name(self.models(), found));
        if !found.is_decided() {
            self.undecided.push(json!({"config": config, "outcome": outcome}));
        }
        let change = found.change()?;
        let mut out = object("config", &config);
        if let Some(against) = against {
            field(&mut out, "against", &against);
        }
        field(&mut out, "outcome", &outcome);
        field(&mut out, "change", &word(change));
        self.samples(&mut out, "gained", Side::New, &found.gained);
        self.samples(&mut out, "lost", Side::Old, &found.lost);
        field(&mut out, "more_gained", &found.gained.has_more);
        field(&mut out, "more_lost", &found.lost.has_more);
        out.push(b'}');
        Some(out)
    }

    fn samples(&self, out: &mut Vec<u8>, name: &str, side: Side, samples: &Samples) {
        let states = &self.states[side];
        let entry = |sample: &Sample| {
            let mut out = object("coalition", &actor_names(states.model, &sample.members));
            field(&mut out, "state", &states.of(&sample.state));
            field(&mut out, "route", &sample.route.map(|route| &states.model.routes[route].name.text));
            field(&mut out, "admitted_by_both", &!sample.is_unadmitted);
            out.push(b'}');
            out
        };
        key(out, name);
        out.push(b'[');
        out.extend(samples.listed.iter().map(entry).collect::<Vec<_>>().join(&b", "[..]));
        out.push(b']');
    }

    pub(crate) fn add_measures(&mut self, configs: Pair<Option<ConfigId>>, measures: &Pair<Option<Measures>>) {
        let models = self.models();
        let Pair { old, new } = Pair::from_fn(|side| measures[side].as_ref().map(|it| profile(models[side], it)));
        self.measures.push(json!({"config": config_names(models, configs).0, "old": old, "new": new}));
    }

    pub(crate) fn finish(self, document: &mut Document) {
        document.add_field("measures", self.measures.into());
        if !self.undecided.is_empty() {
            document.add_field("undecided", self.undecided.into());
        }
    }
}

fn profile(model: &Model, measures: &Measures) -> Json {
    let sizes = measures.by_min_size.iter().map(|&(size, count)| (size.to_string(), json!(count)));
    let scores = measures.principal_authority.iter();
    let scores = scores.map(|&(class, score)| (model.classes[class].name.text.clone(), json!(score)));
    json!({
        "system_authority": measures.system_authority,
        "separation": measures.separation,
        "by_min_size": sizes.collect::<Map<_, _>>(),
        "unrealizable": measures.unrealizable,
        "principal_authority": scores.collect::<Map<_, _>>(),
    })
}
