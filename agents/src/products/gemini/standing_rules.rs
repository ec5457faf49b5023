//! The rules that are in no policy file of the user's: the built-in ones, and those that settings stand for.

use serde_json::{Map, Value};

use super::names::{self, AGENT, ENTER_PLAN, EXIT_PLAN, FETCH, GREP, READ, REPLACE, SHELL, WRITE};
use super::pattern::Pattern;
use super::rule::{Mode, Rule};
use super::settings::{Settings, flag};
use crate::product::Decision::{self, Allow, Ask, Deny};

pub(super) const USER_TIER: f64 = 4.0;

pub(super) fn read_only() -> Map<String, Value> {
    Map::from_iter([("readOnlyHint".to_owned(), true.into())])
}

/// Those for the tools that have a route. Plan files are left out, since no action is about them.
pub(super) fn built_in(interactive: bool) -> Vec<Rule> {
    let (asked, unasked) = if interactive { (Ask, Ask) } else { (Deny, Allow) };
    let table: [(&[&str], Decision, u16, &[Mode]); 11] = [
        (&[SHELL, WRITE, REPLACE, FETCH], asked, 10, &[]),
        (&[WRITE, REPLACE, FETCH], Allow, 15, &[Mode::AutoEdit]),
        (&["*"], Deny, 40, &[Mode::Plan]),
        (&[READ, GREP], Allow, 50, &[]),
        (&[AGENT], Allow, 50, &Mode::ACTING),
        (&[FETCH], asked, 50, &[Mode::Plan]),
        (&[ENTER_PLAN], unasked, 50, &[]),
        (&[WRITE, REPLACE], Deny, 65, &[Mode::Plan]),
        (&[EXIT_PLAN], unasked, 70, &[Mode::Plan]),
        (&["*"], Allow, 998, &[Mode::Yolo]),
        (if interactive { &[ENTER_PLAN, EXIT_PLAN] } else { &[] }, Deny, 999, &[Mode::Yolo]),
    ];
    let rule = |tool: &str, decision, priority: u16, modes: &[Mode]| Rule {
        modes: modes.to_vec(),
        ..Rule::new(tool, decision, 1.0 + f64::from(priority) / 1000.0)
    };
    let mut rules = Vec::new();
    for (tools, decision, priority, modes) in table {
        rules.extend(tools.iter().map(|tool| rule(tool, decision, priority, modes)));
    }
    let readers = Pattern::expression(r#""agent_name":"(codebase_investigator|cli_help)""#).ok();
    rules.extend(readers.map(|readers| Rule { pattern: Some(readers), ..rule(AGENT, Allow, 50, &[Mode::Plan]) }));
    rules.push(Rule { annotations: Some(read_only()), ..rule("mcp_*", asked, 50, &[Mode::Plan]) });
    rules
}

pub(super) fn of_settings(settings: &Settings, interactive: bool) -> Vec<Rule> {
    let mut rules = Vec::new();
    let own = |tool: &str, decision, above: f64, modes: &[Mode], span| Rule {
        modes: modes.to_vec(),
        span: Some(span),
        ..Rule::new(tool, decision, USER_TIER + above)
    };
    let of_server = |server: &str, decision, above, modes: &[Mode], span| Rule {
        server: Some(server.to_owned()),
        ..own(&names::in_rule(server, "*"), decision, above, modes, span)
    };
    let allowing = |entry: &str, above, modes: &[Mode], span| {
        let (name, inside) = names::bracketed(entry).map_or((entry, None), |(name, inside)| (name, Some(inside)));
        let tool = shell_or(name);
        // Empty brackets make no rule, though they count as narrowing the shell.
        let prefix = inside.filter(|_| tool == SHELL);
        (prefix != Some(""))
            .then(|| Rule { pattern: prefix.map(Pattern::prefix), ..own(tool, Allow, above, modes, span) })
    };
    let the_rest = |rule: Rule| Rule { priority: rule.priority - 0.01, is_implied: true, ..rule };

    rules.extend(settings.list(&["mcp", "excluded"]).map(|(server, span)| of_server(server, Deny, 0.9, &[], span)));
    rules.extend(settings.union(&["tools", "exclude"]).map(|(tool, span)| own(tool, Deny, 0.4, &[], span)));
    let allowed = || settings.list(&["tools", "allowed"]);
    rules.extend(allowed().filter_map(|(entry, span)| allowing(entry, 0.3, &[], span)));
    let narrowing = allowed().find(|(entry, _)| names::bracketed(entry).is_some_and(|it| shell_or(it.0) == SHELL));
    rules.extend(narrowing.map(|(_, span)| the_rest(own(SHELL, Deny, 0.3, &[], span))));
    let confirmed = settings.list(&["tools", "confirmationRequired"]);
    rules.extend(confirmed.map(|(tool, span)| own(shell_or(tool), Ask, 0.35, &[], span)));
    if let Some(span) = settings.core_tools() {
        let core = settings.list(&["tools", "core"]);
        rules.extend(core.filter_map(|(entry, span)| allowing(entry, 0.25, &Mode::ACTING, span)));
        rules.push(the_rest(own("*", Deny, 0.25, &Mode::ACTING, span)));
    }
    let opens_all = !interactive && settings.flag(&["mcp", "autoAllowInHeadless"]) == Some(true);
    for server in settings.servers() {
        if let Some(trust) = server.node.entry("trust").filter(|trust| flag(&trust.node) == Some(true)) {
            rules.push(of_server(&server.key, Allow, 0.2, &Mode::ACTING, trust.span()));
        } else if opens_all {
            rules.push(Rule { is_implied: true, ..of_server(&server.key, Allow, 0.1, &Mode::ACTING, server.key_span) });
        }
    }
    let servers = settings.list(&["mcp", "allowed"]);
    rules.extend(servers.map(|(server, span)| of_server(server, Allow, 0.1, &Mode::ACTING, span)));
    rules
}

fn shell_or(name: &str) -> &str {
    if name == "ShellTool" { SHELL } else { name }
}
