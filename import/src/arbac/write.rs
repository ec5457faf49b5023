//! A policy as a model: a principal for each user, a group for each role, and an action for each rule.

use authlens_grammar::source::{Sources, Span};
use authlens_grammar::write::{Declaration, Expr, Name, Notes, Writer};
use hashbrown::{HashMap, HashSet};

use super::parse::{Policy, Rule};
use crate::imported::cite;

const OUTCOME: &str = "goal";
const PARAMETER: &str = "user";

pub(super) fn model(sources: &Sources, policy: &Policy) -> String {
    // A policy names users and roles apart. None of its names has a space, so these cannot clash.
    let taken: HashSet<&str> = policy.users.iter().map(|user| user.text).chain([OUTCOME, PARAMETER]).collect();
    let named =
        |kind: &str, text: &str, is_taken| Name::new(if is_taken { format!("{kind} {text}") } else { text.to_owned() });
    let users: Vec<Name> = policy.users.iter().map(|user| named("user", user.text, user.text == OUTCOME)).collect();
    let roles: Vec<Name> =
        policy.roles.iter().map(|role| named("role", role.text, taken.contains(role.text))).collect();
    let from = |span: Span| cite(sources, span);

    let (mut is_changed, mut is_named) = (vec![false; roles.len()], vec![false; roles.len()]);
    is_named[policy.goal.0] = true;
    for Rule { administrator, precondition, target, .. } in &policy.rules {
        is_changed[*target] = true;
        let demanded = precondition.iter().flatten().map(|demand| &demand.0);
        demanded.chain([administrator, target]).for_each(|&role| is_named[role] = true);
    }

    let mut writer = Writer::default();
    writer.comment("An ARBAC policy. A coalition of `goal` is a set of users who, by taking every step themselves,");
    writer.comment("can bring someone to the goal role. The users are those listed: none is ever added.");
    writer.blank_line();
    if let Some(first) = policy.users.first() {
        writer.declare(&Declaration::Principals(users.clone()), &from(first.span));
        writer.blank_line();
    }
    for (role, name) in roles.iter().enumerate().filter(|(role, _)| is_named[*role]) {
        let members = policy.holders[role].iter().map(|&user| users[user].borrowed()).collect();
        let group = Declaration::Group { name: name.borrowed(), is_var: is_changed[role], members };
        writer.declare(&group, &from(policy.roles[role].span));
    }
    writer.blank_line();
    let mut counts = HashMap::<(bool, usize), usize>::new();
    for rule in &policy.rules {
        let count = counts.entry((rule.precondition.is_some(), rule.target)).or_default();
        *count += 1;
        writer.declare(&action(rule, *count, policy, &roles), &from(rule.span));
    }
    writer.blank_line();
    let body = Expr::Eventually(Box::new(Expr::IsNotEmpty(roles[policy.goal.0].borrowed())));
    writer.declare(&Declaration::Outcome { name: Name::new(OUTCOME), weight: 1, body }, &from(policy.goal.1));
    writer
        .declare(&Declaration::Impossible { name: Name::new("safe"), outcome: Name::new(OUTCOME) }, &Notes::default());
    writer.finish()
}

/// `number` counts the rules of its kind for its role, from 1.
fn action<'p>(rule: &Rule, number: usize, policy: &Policy, roles: &'p [Name]) -> Declaration<'p> {
    let verb = if rule.precondition.is_some() { "assign" } else { "revoke" };
    let suffix = if number > 1 { format!("-{number}") } else { String::new() };
    let test = |&(role, must_hold): &(usize, bool)| {
        let holds = Expr::In(Name::new(PARAMETER), roles[role].borrowed());
        if must_hold { holds } else { Expr::Not(Box::new(holds)) }
    };
    let demands = rule.precondition.as_ref().filter(|demands| !demands.is_empty());
    Declaration::Membership {
        name: Name::new(format!("{verb}_{}{suffix}", policy.roles[rule.target].text)),
        parameter: Name::new(PARAMETER),
        group: roles[rule.target].borrowed(),
        adds: rule.precondition.is_some(),
        when: demands.map(|demands| Expr::all(demands.iter().map(test))),
        requirement: Expr::Any(roles[rule.administrator].borrowed()),
    }
}
