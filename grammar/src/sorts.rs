//! Where only a condition may stand, and what conditions and groups may depend on.
//!
//! The resolver refuses a requirement as soon as it meets one in such a [`Place`]. Cycles and attributes
//! show only through other declarations, so it records [`Dependencies`], which are judged at the end.

use crate::diagnostic::{Diagnostic, Errors, quoted};
use crate::graph::Graph;
use crate::model::{DefinitionId, GroupId, Model, Name, VariableId};
use crate::source::Span;

/// A place that takes a condition only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Not,
    Premise,
    Guard,
    Condition,
    Admit,
    /// The `when` of a principal or role.
    Presence,
    When,
    Given,
    /// The `when` of binders.
    Binders,
}

impl Place {
    fn describe(self) -> &'static str {
        match self {
            Place::Not => "`not`",
            Place::Premise => "the left of `implies`",
            Place::Guard => "a `match` guard",
            Place::Condition => "a `condition`",
            Place::Admit => "`admit`",
            Place::Presence => "the `when` of a principal or role",
            Place::When | Place::Binders => "`when`",
            Place::Given => "`--given`",
        }
    }

    /// `what` says why the text at `span` is a requirement.
    pub(crate) fn refuse(self, span: Span, what: &str, is_stage: bool) -> Diagnostic {
        let help = match self {
            _ if is_stage => "if that stage looks only at variables, declare it with `condition`",
            Place::Not | Place::Premise | Place::Guard => {
                "joining a coalition may never hurt it, so nothing can depend on someone not acting; \
                 for \"someone else\" write `any everyone except alice`, and for an absence declare a `state`"
            }
            Place::Binders => "compare cells and sets, as in `u.site == \"north\"` or `u in staff`",
            Place::Condition => "declare it with `stage`, which may ask that principals act",
            Place::Admit | Place::Presence | Place::When | Place::Given => {
                "a condition looks only at variables; declare a `state` for the circumstance that you mean"
            }
        };
        Diagnostic::error(
            "not-a-condition",
            format!("{} takes a condition, but this is a requirement", self.describe()),
        )
        .at(span, what)
        .help(help)
    }
}

/// The declaration being resolved, if what it mentions matters.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Owner {
    Condition(DefinitionId),
    Group(GroupId),
    /// A place that may not depend on attributes.
    BeforeOutcomes(Place),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mention {
    Attribute(VariableId),
    Condition(DefinitionId),
    Group(GroupId),
}

#[derive(Debug, Default)]
pub(crate) struct Dependencies(Vec<(Owner, Mention, Span)>);

impl Dependencies {
    pub(crate) fn record(&mut self, owner: Owner, mention: Mention, span: Span) {
        self.0.push((owner, mention, span));
    }

    pub(crate) fn judge(&self, model: &Model, errors: &mut Errors) {
        // A group may call a condition in the `when` of binders, so the two kinds share one graph.
        let first_group = model.definitions.len();
        let mut edges = Vec::new();
        for &(owner, mention, span) in &self.0 {
            let from = match owner {
                Owner::Condition(condition) => condition.index(),
                Owner::Group(group) => first_group + group.index(),
                Owner::BeforeOutcomes(_) => continue,
            };
            let to = match mention {
                Mention::Condition(condition) => condition.index(),
                Mention::Group(group) => first_group + group.index(),
                Mention::Attribute(_) => continue,
            };
            edges.push((from as u32, to as u32, span));
        }
        report_cycles(first_group + model.groups.len(), &edges, errors, |node| match node.checked_sub(first_group) {
            None => (
                "condition",
                &model.definitions.items()[node].name,
                "only stages and outcomes may refer to each other in a cycle",
            ),
            Some(group) => (
                "group",
                &model.groups.items()[group].name,
                "put the members that these groups share in a group of their own",
            ),
        });
        edges.retain(|&(from, to, _)| (from.max(to) as usize) < first_group);
        self.report_attributes(model, &edges, errors);
    }

    fn report_attributes(&self, model: &Model, calls: &[(u32, u32, Span)], errors: &mut Errors) {
        let count = model.definitions.len();
        let mut reads = vec![None; count];
        let mut pending = Vec::new();
        for &(owner, mention, span) in &self.0 {
            if let (Owner::Condition(condition), Mention::Attribute(attribute)) = (owner, mention)
                && reads[condition.index()].is_none()
            {
                reads[condition.index()] = Some((attribute, span));
                pending.push(condition.index());
            }
        }
        let callers = Graph::new(count, calls.iter().map(|&(from, to, _)| (to, from)).collect());
        while let Some(callee) = pending.pop() {
            for &caller in callers.successors(callee as u32) {
                if reads[caller as usize].is_none() {
                    reads[caller as usize] = reads[callee];
                    pending.push(caller as usize);
                }
            }
        }
        for &(owner, mention, span) in &self.0 {
            let Owner::BeforeOutcomes(place) = owner else { continue };
            let read = match mention {
                Mention::Attribute(attribute) => Some((attribute, span)),
                Mention::Condition(condition) => reads[condition.index()],
                Mention::Group(_) => None,
            };
            let Some((attribute, read_at)) = read else { continue };
            errors.report(|| {
                let name = quoted(&model.variables[attribute].name.text);
                let message = format!("{} may not depend on the attribute {name}", place.describe());
                let error = Diagnostic::error("attribute-not-allowed", message)
                    .help("a state is the same for every outcome; test the attribute in a route or stage, or make it a `state`");
                if read_at == span {
                    error.at(span, "an attribute")
                } else {
                    error.at(span, "this condition depends on it").at(read_at, "it is read here")
                }
            });
        }
    }
}

/// One error for each knot of declarations, at its first reference.
fn report_cycles<'a>(
    nodes: usize,
    edges: &[(u32, u32, Span)],
    errors: &mut Errors,
    describe: impl Fn(usize) -> (&'static str, &'a Name, &'static str),
) {
    if edges.is_empty() {
        return;
    }
    let components = Graph::new(nodes, edges.iter().map(|&(from, to, _)| (from, to)).collect()).components();
    let mut reported = vec![false; nodes];
    for &(from, to, span) in edges {
        let component = components[from as usize];
        if component != components[to as usize] || std::mem::replace(&mut reported[component as usize], true) {
            continue;
        }
        errors.report(|| {
            let (noun, name, advice) = describe(from as usize);
            let name = quoted(&name.text);
            let error =
                Diagnostic::error("cycle", format!("the {noun} {name} is defined in terms of itself")).help(advice);
            match edges.iter().find(|edge| from != to && edge.1 == from && components[edge.0 as usize] == component) {
                Some(back) => {
                    error.at(span, "the cycle starts here").at(back.2, format!("and comes back to {name} here"))
                }
                None => error.at(span, "it refers to itself here"),
            }
        });
    }
}
