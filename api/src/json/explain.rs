//! Explanations as JSON. The steps are a flat list with depths, so that any parser can read a long chain.

use authlens_grammar::Model;
use authlens_grammar::members::Link;
use authlens_grammar::model::{ConfigId, OutcomeId, TableId, Type};
use authlens_solver::ActorSet;
use authlens_solver::explain::{Account, Argument, Finding, Reason, Repeat, Step};
use serde_json::{Map, Value as Json, json};

use super::{States, add_runs, add_sizes, assignment, field, object, runs};
use crate::words::origins::origin;
use crate::words::rows;
use crate::words::steps::describe;

/// One result of `explain`. There is no account if a budget ran out first.
pub fn account(model: &Model, config: ConfigId, outcome: OutcomeId, account: Option<&Account>) -> Vec<u8> {
    let finding = account.map(|account| &account.finding);
    let (realizable, added) = match finding {
        Some(Finding::Enough(_)) => (Some(true), Some(ActorSet::default())),
        Some(Finding::Short(added, _)) => (Some(true), Some(added.clone())),
        Some(Finding::Unrealisable) => (Some(false), None),
        Some(Finding::Unfinished(_)) | None => (None, None),
    };
    let coalition = account.and_then(|account| account.coalition.as_ref());
    let stop = account.and_then(|account| account.stop.as_ref());
    let tree = account.map(|account| &account.tree);
    let states = States::new(model);

    let mut out = object("config", &model.configs[config].name.text);
    field(&mut out, "outcome", &model.outcomes[outcome].name.text);
    field(&mut out, "coalition", &coalition.map(|members| names(model, members)));
    field(&mut out, "sufficient", &finding.map(|finding| matches!(finding, Finding::Enough(_))));
    field(&mut out, "realizable", &realizable);
    field(&mut out, "add", &added.map(|members| names(model, &members)));
    account.inspect(|account| add_sizes(&mut out, model, &account.sizes));
    field(&mut out, "state", &account.map(|account| states.of(&account.state)));
    field(&mut out, "stopped_at", &stop.map(|stop| step(model, stop, false)));
    field(&mut out, "complete", &(realizable.is_some() && tree.is_some_and(|tree| tree.is_complete())));
    let steps = tree.iter().flat_map(|tree| tree.steps.iter().map(|each| step(model, each, tree.holds)));
    field(&mut out, "steps", &steps.collect::<Vec<_>>());
    add_runs(&mut out, model, tree.map_or(&[], |tree| &tree.runs));
    out.push(b'}');
    out
}

fn step(model: &Model, step: &Step, holds: bool) -> Json {
    let mut out = match &step.reason {
        Reason::Outcome(outcome) => json!({"kind": "outcome", "name": model.outcomes[*outcome].name.text}),
        Reason::Route(route) => json!({"kind": "route", "name": model.routes[*route].name.text}),
        Reason::Stage(stage, arguments) => {
            let stage = &model.definitions[*stage];
            let arguments = stage.params.iter().zip(arguments).map(|(param, argument)| {
                let value = match (argument, &param.ty) {
                    (Argument::Set(set), _) => names(model, set).into(),
                    (Argument::Value(value), Some(Type::Bool)) => (*value != 0).into(),
                    (Argument::Value(value), Some(Type::Text)) => model.texts[value].as_str().into(),
                    (Argument::Value(value), ty) => ty.as_ref().map(|ty| ty.show(*value)).into(),
                };
                (param.name.text.clone(), value)
            });
            json!({"kind": "stage", "name": stage.name.text, "arguments": arguments.collect::<Map<_, _>>()})
        }
        Reason::Control(links) if links.is_empty() => json!({"kind": "control"}),
        Reason::Control(links) => json!({"kind": "control", "rows": cited(model, links)}),
        Reason::Membership { members, links } => {
            let groups: Vec<String> = rows::groups(model, links).collect();
            json!({"kind": "membership", "members": names(model, members), "groups": groups, "rows": cited(model, links)})
        }
        Reason::Arm(_) => json!({"kind": "arm"}),
        Reason::NoArm => json!({"kind": "no_arm"}),
        Reason::Choice { actor, alike } => {
            json!({"kind": "choice", "member": model.actor_name(*actor), "alike": alike})
        }
        Reason::Quorum { has, needs, .. } => {
            json!({"kind": "quorum", "has": has.to_string(), "needs": needs.to_string()})
        }
        Reason::Part => json!({"kind": "part"}),
        Reason::Condition => json!({"kind": "condition"}),
        Reason::Presence(actors) => json!({"kind": "presence", "members": names(model, actors)}),
        Reason::Members(actors) => json!({"kind": "members", "members": names(model, actors)}),
        Reason::Controlled(actors) => json!({"kind": "controlled", "members": names(model, actors)}),
        Reason::Eventually(steps) => json!({"kind": "eventually", "steps": holds.then_some(steps)}),
        Reason::Taken(number, taken) => json!({"kind": "step", "number": number, "step": runs::step(model, taken)}),
        Reason::InGoodFaith(actors) => json!({"kind": "good_faith", "members": names(model, actors)}),
        Reason::Unopposed(opponents) => json!({"kind": "unopposed", "members": names(model, opponents)}),
        Reason::SkippedLevels(levels) => json!({"kind": "omitted", "levels": levels}),
        Reason::SkippedSteps(steps) => json!({"kind": "omitted", "steps": steps}),
    };
    out["depth"] = step.depth.into();
    out["text"] = describe(model, step, holds).into();
    out["file"] = model.sources.name(step.span.file).into();
    out["line"] = model.sources.line(step.span).0.into();
    if let Some(origin) = origin(model, step) {
        out["origin"] = json!({"file": origin.file, "line": origin.line});
    }
    if !step.values.is_empty() {
        out["values"] = step.values.iter().map(|&pair| assignment(model, pair)).collect();
    }
    match step.repeat {
        Some(Repeat::Above) => out["repeat"] = "above".into(),
        Some(Repeat::Circular) => out["repeat"] = "circular".into(),
        None => {}
    }
    out
}

fn cited(model: &Model, links: &[Link]) -> Vec<Json> {
    let row = |(table, row): (TableId, u32)| {
        let (name, span) = (&model.tables[table].name.text, model.tables[table].rows[row as usize]);
        json!({"table": name, "file": model.sources.name(span.file), "line": model.sources.line(span).0})
    };
    rows::rows(links).map(row).collect()
}

fn names(model: &Model, actors: &ActorSet) -> Vec<String> {
    actors.iter().map(|actor| model.actor_name(actor)).collect()
}
