//! The line of another system's file that a step of an explanation comes from.

use authlens_grammar::members::Link;
use authlens_grammar::{Model, Origin};
use authlens_solver::explain::{Reason, Step};

/// That of the first group, member or variable that the step names, or else of the declaration that it stands in.
pub fn origin<'m>(model: &'m Model, step: &Step) -> Option<Origin<'m>> {
    let of_actor = |actor| model.classes[model.class_of(actor)].name.span;
    let group =
        |link: &Link| if let Link::Group(group, _) = link { Some(model.groups[*group].name.span) } else { None };
    let named = match &step.reason {
        Reason::Membership { links, .. } => links.iter().rev().filter_map(group).collect(),
        Reason::Members(actors)
        | Reason::Controlled(actors)
        | Reason::Presence(actors)
        | Reason::InGoodFaith(actors) => actors.iter().take(1).map(of_actor).collect(),
        Reason::Choice { actor, .. } => vec![of_actor(*actor)],
        _ => Vec::new(),
    };
    let tested = step.values.iter().map(|&(variable, _)| model.variables[variable].name.span);
    named.into_iter().chain(tested).chain([step.span]).find_map(|place| model.origin(place))
}
