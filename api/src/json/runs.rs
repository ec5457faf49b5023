//! Runs as JSON.

use authlens_grammar::Model;
use authlens_solver::ActorSet;
use authlens_solver::explain::{Change, Run, RunStep};
use serde_json::{Value as Json, json};

use super::{assignment, field};

/// Adds `runs` to an object, if the model has an `eventually` or an `unopposed`.
pub fn add_runs(out: &mut Vec<u8>, model: &Model, runs: &[Run]) {
    let steps = |run: &Run| run.steps.iter().map(|each| step(model, each)).collect::<Json>();
    if model.has_runs_or_vetoes {
        field(out, "runs", &runs.iter().map(steps).collect::<Json>());
    }
}

pub(super) fn step(model: &Model, step: &RunStep) -> Json {
    let names = |actors: &ActorSet| actors.iter().map(|actor| model.actor_name(actor)).collect::<Vec<_>>();
    let change = |change: &Change| match change {
        Change::Value(var, value) => {
            let (name, value) = assignment(model, (*var, *value));
            json!({"var": name, "value": value})
        }
        Change::Joined(group, members) => json!({"var": model.groups[*group].name.text, "added": names(members)}),
        Change::Left(group, members) => json!({"var": model.groups[*group].name.text, "removed": names(members)}),
    };
    let action = &model.actions[step.action];
    json!({
        "action": action.name.text,
        "arguments": step.arguments(model),
        "routine": action.is_routine,
        "by": names(&step.by),
        "changes": step.changes.iter().map(change).collect::<Json>(),
    })
}
