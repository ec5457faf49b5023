//! The steps of a run, in words.

use authlens_grammar::Model;
use authlens_solver::explain::{Change, Run, RunStep};

use super::labels::label;
use super::numbers::counted;
use super::steps::{listed, names, shown};

/// `push(dev[1])`.
pub fn call(model: &Model, step: &RunStep) -> String {
    let (name, arguments) = (label(&model.actions[step.action].name.text), step.arguments(model));
    match arguments.is_empty() {
        true => name.into_owned(),
        false => format!("{name}({})", authlens_grammar::printable(&arguments.join(", "))),
    }
}

/// `by dev[2], in good faith`. Empty for a step that takes nobody.
pub fn taker(model: &Model, step: &RunStep) -> String {
    match (step.by.is_empty(), model.actions[step.action].is_routine) {
        (true, false) => String::new(),
        (true, true) => "as a matter of routine".to_owned(),
        (false, false) => format!("by {}", names(model, &step.by)),
        (false, true) => format!("by {} in good faith", names(model, &step.by)),
    }
}

/// `approved = true` or `pushers += dev[1]`.
pub fn change(model: &Model, change: &Change) -> String {
    let (group, sign, members) = match change {
        Change::Value(var, value) => {
            let var = &model.variables[*var];
            return format!("{} = {}", label(&var.name.text), shown(&var.ty, *value));
        }
        Change::Joined(group, members) => (group, '+', members),
        Change::Left(group, members) => (group, '-', members),
    };
    let who = if members.len() == 1 { names(model, members) } else { format!("{{{}}}", names(model, members)) };
    format!("{} {sign}= {who}", label(&model.groups[*group].name.text))
}

/// `review by dev[2] in good faith: approved = true`.
pub fn step(model: &Model, step: &RunStep) -> String {
    let changes = listed(step.changes.iter().map(|each| change(model, each)));
    format!("{}: {changes}", format!("{} {}", call(model, step), taker(model, step)).trim_end())
}

/// `after push(dev[1]), review, merge`, for each run that has a step. Empty if none has.
pub fn summary(model: &Model, runs: &[Run]) -> String {
    let each = runs.iter().filter(|run| !run.steps.is_empty());
    let each = each.map(|run| format!("after {}", listed(run.steps.iter().map(|step| call(model, step)))));
    each.collect::<Vec<_>>().join("; and ")
}

/// How far a search for runs went before its budget ran out.
pub fn depth(steps: u64) -> String {
    format!("the search for runs had gone {} deep", counted(steps, "step"))
}
