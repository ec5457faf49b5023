//! `NAME.json`: what a certificate is about, and its counterexample if it has one.

use authlens_grammar::model::{Assertion, Claim, Type, Value, VariableId, VariableKind};
use authlens_grammar::sizes::OpenClass;
use authlens_grammar::{Diagnostic, Model};
use authlens_solver::certificate::Replay;
use authlens_solver::{Budget, Counterexample, Error, Scenario, Sizes};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::resolved::Directory;
use crate::sets::named_sizes;

pub(super) const VERSION: u64 = 1;

type Assignments = Map<String, Json>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    pub(super) version: u64,
    pub(super) encoding: u64,
    pub(super) assertion: String,
    pub(super) claim: String,
    pub(super) config: String,
    pub(super) set: Assignments,
    /// Each `--size`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(super) size: Assignments,
    /// For a claim that holds: the size of each open class past which nothing changes.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(super) cutoff: Assignments,
    pub(super) given: Vec<String>,
    /// Every `--claim` of the run, since the instances that one of them names split a class for them all.
    pub(super) typed: Vec<String>,
    pub(super) verdict: Word,
    pub(super) counterexample: Option<Example>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Word {
    Holds,
    Fails,
}

/// As `prove --format json` writes a counterexample.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Example {
    outcome: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    sizes: Assignments,
    state: Assignments,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    attributes: Assignments,
    #[serde(skip_serializing_if = "Option::is_none")]
    coalition: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<Vec<String>>,
}

impl Record {
    pub(super) fn parse(text: &str) -> Result<Record, String> {
        let damaged = |error| format!("the record is damaged: {error}");
        match serde_json::from_str::<Json>(text).map_err(damaged)?["version"].as_u64() {
            Some(VERSION) | None => serde_json::from_str(text).map_err(damaged),
            Some(other) => Err(format!("the record has version {other}, and this release reads version {VERSION}")),
        }
    }

    pub(super) fn scenario(&self, names: &Directory) -> Result<Scenario, Diagnostic> {
        Ok(Scenario {
            config: names.config(&self.config)?,
            overrides: values(&self.set, VariableKind::Setting, names)?,
        })
    }
}

impl Example {
    pub(super) fn new(model: &Model, assertion: &Assertion, found: &Counterexample) -> Self {
        let members = Some(found.members.iter().map(|&actor| model.actor_name(actor)).collect());
        let (coalition, missing) = if drops_out(assertion) { (None, members) } else { (members, None) };
        let state = assignments(model, states(model).map(|id| (id, found.state.value(model, id))));
        Example {
            outcome: model.outcomes[found.outcome].name.text.clone(),
            sizes: sizes(model, &found.sizes),
            state,
            attributes: assignments(model, found.attributes.iter().copied()),
            coalition,
            missing,
        }
    }

    /// Invalid if it names what the model lacks, or leaves something out.
    pub(super) fn replay(&self, names: &Directory, assertion: &Assertion, budget: &Budget) -> Result<Replay, Error> {
        let model = &*names.model;
        let invalid = |diagnostic| Error::Invalid(vec![diagnostic]);
        let refuse = |message: String| Err(invalid(Diagnostic::error("invalid-value", message)));
        if let Some(name) =
            states(model).map(|id| &model.variables[id].name.text).find(|name| !self.state.contains_key(*name))
        {
            return refuse(format!("the counterexample gives `{name}` no value"));
        }
        let listed = match (drops_out(assertion), &self.coalition, &self.missing) {
            (false, Some(listed), None) | (true, None, Some(listed)) => listed,
            _ => return refuse("the counterexample is for another form of claim".to_owned()),
        };
        let mut members = Vec::new();
        for name in listed {
            names.principals(name, budget)?;
            let Some(actor) = names.principal(name) else { return refuse(format!("`{name}` is not one principal")) };
            members.push(actor);
        }
        let outcome = names.outcome(&self.outcome).map_err(invalid)?;
        let attributes = values(&self.attributes, VariableKind::Attribute, names).map_err(invalid)?;
        let size = |open: &OpenClass| {
            Some((open.class, value_text(self.sizes.get(&model.classes[open.class].name.text)?).parse().ok()?))
        };
        let Some(sizes) = model.open.iter().map(size).collect() else {
            return refuse("the counterexample lacks the size of an open class".to_owned());
        };
        Ok(Replay {
            outcome,
            sizes,
            attributes,
            state: values(&self.state, VariableKind::State, names).map_err(invalid)?,
            members,
        })
    }
}

fn drops_out(assertion: &Assertion) -> bool {
    matches!(assertion.claim, Claim::Survives(_))
}

fn states(model: &Model) -> impl Iterator<Item = VariableId> {
    model.variables.ids().filter(|&id| model.variables[id].kind == VariableKind::State)
}

pub(super) fn assignments(model: &Model, values: impl IntoIterator<Item = (VariableId, Value)>) -> Assignments {
    let assignment = |(id, value): (VariableId, Value)| {
        let variable = &model.variables[id];
        let shown = if variable.ty == Type::Bool { (value != 0).into() } else { variable.ty.show(value).into() };
        (variable.name.text.clone(), shown)
    };
    values.into_iter().map(assignment).collect()
}

pub(super) fn sizes(model: &Model, sizes: &Sizes) -> Assignments {
    named_sizes(model, sizes).into_iter().map(|(class, size)| (class, size.to_string().into())).collect()
}

/// The size of each open class that `--size` has fixed.
pub(super) fn fixed_sizes(model: &Model) -> Assignments {
    let fixed = model.classes.iter().filter(|&(id, class)| class.least.is_some() && model.open_class(id).is_none());
    sizes(model, &fixed.map(|(id, class)| (id, class.actors.len() as u64)).collect())
}

pub(super) fn value_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn values(given: &Assignments, kind: VariableKind, names: &Directory) -> Result<Vec<(VariableId, Value)>, Diagnostic> {
    let texts: Vec<_> = given.iter().map(|(name, value)| (name.clone(), value_text(value))).collect();
    names.assignments(&texts, kind)
}
