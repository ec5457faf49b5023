//! The steps of an explanation, in words.

use authlens_grammar::Model;
use authlens_grammar::members::Link;
use authlens_grammar::model::{ActorId, DefinitionId, Type, Value};
use authlens_solver::ActorSet;
use authlens_solver::explain::{Argument, Reason, Step};

use super::labels::{actor_label, label};
use super::numbers::{counted, grouped};
use super::rows::{cited, groups, quoted_text};
use super::runs;
use super::source::one_line;

const MOST_NAMES: usize = 12;
/// From this many instances in a row, only the first and the last are named.
const SHORTEST_RUN: u32 = 4;

/// A step in words, without the values that it tests.
pub fn describe(model: &Model, step: &Step, holds: bool) -> String {
    let source = || one_line(model.sources.snippet(step.span));
    let state = |actors: &ActorSet, predicate: &str| {
        let verb = if actors.len() == 1 { "is" } else { "are" };
        format!("{} {verb} {predicate}", names(model, actors))
    };
    match &step.reason {
        Reason::Outcome(outcome) => format!("outcome {}", label(&model.outcomes[*outcome].name.text)),
        Reason::Route(route) => format!("route {}", label(&model.routes[*route].name.text)),
        Reason::Stage(stage, arguments) => call(model, *stage, arguments),
        Reason::Membership { members, links } => membership(model, members, links, source()),
        Reason::Control(links) => source() + &cited(model, links),
        Reason::Part | Reason::Condition => source(),
        Reason::Arm(Some(guard)) => format!("match arm {}", one_line(model.sources.snippet(*guard))),
        Reason::Arm(None) => "match arm else".to_owned(),
        Reason::NoArm => "no match arm applies".to_owned(),
        Reason::Choice { actor, alike } => {
            let others = if *alike > 0 { format!(", or {} alike", counted(alike, "other")) } else { String::new() };
            format!("{} = {}{others}", chosen_name(&source()), actor_label(model, *actor))
        }
        Reason::Quorum { has, needs, counted } if !holds && *has > 0 => {
            let who = if counted.is_empty() { String::new() } else { format!(", with {}", names(model, counted)) };
            format!("{}: has {} of {}{who}", source(), grouped(has), grouped(needs))
        }
        Reason::Quorum { .. } => source(),
        Reason::Presence(actors) if holds => format!("{} when {}", state(actors, "present"), source()),
        Reason::Presence(actors) => format!("{} when {}", state(actors, "present only"), source()),
        Reason::Members(actors) | Reason::Controlled(actors) if !holds && is_long_list(model, actors) => {
            let what = if matches!(step.reason, Reason::Members(_)) { "" } else { " or controlled by it" };
            format!("none of {} others is in the coalition{what}", grouped(actors.len()))
        }
        Reason::Members(actors) => state(actors, if holds { "in the coalition" } else { "not in the coalition" }),
        Reason::Controlled(actors) if holds => state(actors, "controlled by the coalition"),
        Reason::Controlled(actors) if is_all_roles(model, actors) => state(actors, "not controlled by the coalition"),
        Reason::Controlled(actors) => state(actors, "neither in the coalition nor controlled by it"),
        Reason::Eventually(0) if holds => format!("{}, with no step", source()),
        Reason::Eventually(steps) if holds => format!("{}, after {}", source(), counted(steps, "step")),
        Reason::Eventually(_) => format!("{}: no run gets there", source()),
        Reason::Taken(number, taken) => format!("{number}. {}", runs::step(model, taken)),
        Reason::InGoodFaith(actors) => state(actors, "acting in good faith"),
        Reason::Unopposed(_) if holds => format!("{}: too few are left to oppose", source()),
        Reason::Unopposed(opponents) if opponents.is_empty() => format!("{}: it takes nobody to oppose", source()),
        Reason::Unopposed(opponents) => format!("{}: {} can oppose", source(), names(model, opponents)),
        Reason::SkippedLevels(levels) => format!("… {} left out", counted(levels, "level")),
        Reason::SkippedSteps(steps) => format!("… {} left out", counted(steps, "more step")),
    }
}

/// `u4 is in approvers, through holders("approve"): Controller (user-roles.csv:812)`.
fn membership(model: &Model, members: &ActorSet, links: &[Link], set: String) -> String {
    let verb = if members.len() == 1 { "is" } else { "are" };
    // A set that is one group has said its name already.
    let is_said = |group: &String| set.split('(').next() == group.split('(').next();
    let mut groups: Vec<String> = groups(model, links).collect();
    let whole = if groups.first().is_some_and(is_said) { groups.remove(0) } else { set };
    let through = if groups.is_empty() { String::new() } else { format!(", through {}", listed(groups.into_iter())) };
    format!("{} {verb} in {whole}{through}{}", names(model, members), cited(model, links))
}

/// Whether naming them all would take more than a few words.
fn is_long_list(model: &Model, actors: &ActorSet) -> bool {
    const MOST_ABSENT: usize = 6;
    let classes =
        actors.ranges().iter().map(|run| [run.start, run.end - 1].map(|actor| model.class_of(ActorId(actor)).index()));
    classes.map(|[first, last]| last + 1 - first).sum::<usize>() > MOST_ABSENT
}

fn is_all_roles(model: &Model, actors: &ActorSet) -> bool {
    actors.iter().all(|actor| model.classes[model.class_of(actor)].is_role)
}

/// `maker` in `some maker in ...`. The checked model keeps no name for it.
fn chosen_name(source: &str) -> &str {
    let rest = source.strip_prefix("some").unwrap_or(source).trim_start();
    let end = match rest.strip_prefix('`') {
        Some(quoted) => quoted.find('`').map(|at| at + 2),
        None => rest.find(' '),
    };
    &rest[..end.unwrap_or(rest.len())]
}

/// `stage approval(maker = teller[1])`.
fn call(model: &Model, stage: DefinitionId, arguments: &[Argument]) -> String {
    let stage = &model.definitions[stage];
    let arguments = stage.params.iter().zip(arguments).map(|(param, argument)| {
        let value = match argument {
            Argument::Set(set) if set.len() == 1 => names(model, set),
            Argument::Set(set) => format!("{{{}}}", names(model, set)),
            Argument::Value(value) if param.ty == Some(Type::Text) => quoted_text(model, *value),
            Argument::Value(value) => param.ty.as_ref().map(|ty| shown(ty, *value)).unwrap_or_default(),
        };
        format!("{} = {value}", label(&param.name.text))
    });
    let arguments = if arguments.len() > 0 { format!("({})", listed(arguments)) } else { String::new() };
    format!("stage {}{arguments}", label(&stage.name.text))
}

pub fn shown(ty: &Type, value: Value) -> String {
    label(&ty.show(value)).into_owned()
}

pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_NAMES);
    joined(items.take(MOST_NAMES).collect(), more)
}

fn joined(mut items: Vec<String>, more: usize) -> String {
    items.extend((more > 0).then(|| format!("and {} more", grouped(more))));
    items.join(", ")
}

/// `teller[1] to teller[500], cfo`, cut short if it is long.
pub fn names(model: &Model, actors: &ActorSet) -> String {
    let (mut items, mut left) = (Vec::new(), actors.len());
    let mut rest = actors.iter().peekable();
    while let Some(first) = rest.next().filter(|_| items.len() < MOST_NAMES) {
        let end = model.classes[model.class_of(first)].actors.end;
        let mut last = first;
        while let Some(next) = rest.next_if(|next| next.0 == last.0 + 1 && next.0 < end) {
            last = next;
        }
        let length = last.0 - first.0 + 1;
        left -= length as usize;
        if length >= SHORTEST_RUN {
            items.push(format!("{} to {}", actor_label(model, first), actor_label(model, last)));
        } else {
            items.extend((first.0..=last.0).map(|actor| actor_label(model, ActorId(actor))));
        }
    }
    joined(items, left)
}
