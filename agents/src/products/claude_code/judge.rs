//! How each tool's call is checked, in the terms of `std/claude-code`.

use std::path::Path;

use authlens_grammar::quote_name;

use super::ClaudeCode;
use super::agents::Profile;
use super::modes::Mode;
use super::rule::{Rule, Subject};
use super::sandbox::Fit;
use super::servers::tool_name;
use super::shell::Run;
use super::wildcard::matches_host;
use crate::call::{Call, host_of};
use crate::product::{Decision, Judgement};

/// The module's `kind`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Read,
    Edit,
    OutsideRead,
    OutsideEdit,
    Protected,
    Critical,
    FileCommand,
    Command,
    Remote,
}

const KINDS: [&str; 9] =
    ["read", "edit", "outside_read", "outside_edit", "protected", "critical", "file_command", "command", "remote"];

#[derive(Clone, Copy)]
pub(super) struct Check<'r> {
    /// The strongest that matches.
    pub(super) rule: Option<&'r Rule>,
    pub(super) class: Class,
}

impl Check<'_> {
    pub(super) fn decision(&self) -> Option<Decision> {
        self.rule.map(|rule| rule.decision)
    }

    /// The module's `rule` and `kind`.
    fn arguments(&self) -> String {
        format!("{}, {}", self.decision().map_or("unmatched", Decision::name), KINDS[self.class as usize])
    }

    /// How much it stands in the way. A read that nothing restricts does not at all.
    fn weight(&self) -> u8 {
        match (self.decision(), self.class) {
            (None, Class::Read) => 0,
            (Some(Decision::Allow), Class::Read) => 1,
            (Some(Decision::Allow), _) => 2,
            (None, _) => 3,
            (Some(Decision::Ask), _) => 4,
            (Some(Decision::Deny), _) => 5,
        }
    }

    fn judgement(&self, tool: &'static str, requirement: String) -> Judgement {
        Judgement { tool, requirement, decision: self.decision(), rule: self.rule.map(|rule| rule.span) }
    }
}

impl ClaudeCode {
    pub(super) fn judgements(&self, profile: &Profile, call: &Call) -> Vec<Judgement> {
        let mut found: Vec<Judgement> = Vec::new();
        for &mode in &profile.modes {
            let active = if mode == self.session.mode { "mode" } else { mode.name() };
            let caller = format!("{}, {active}", quote_name(&profile.principal));
            let mut judgements: Vec<Judgement> = match call {
                Call::Shell { line, script, effects } if profile.tools.has("Bash") => self
                    .runs(mode, line, script, effects)
                    .iter()
                    .filter_map(|run| shell_judgement(run, &caller))
                    .collect(),
                _ => (self.tool_checks(call).into_iter())
                    .filter(|(_, name, _)| profile.tools.has(name))
                    .map(|(tool, _, check)| {
                        check.judgement(tool, format!("tool_call({caller}, {})", check.arguments()))
                    })
                    .collect(),
            };
            // Beside `auto`, `default` is easier only through an allow rule that `auto` sets aside.
            if mode == Mode::Default && profile.modes.contains(&Mode::Auto) {
                judgements
                    .retain(|it| it.decision == Some(Decision::Allow) && found.iter().all(|was| was.rule != it.rule));
            }
            found.extend(judgements);
        }
        found
    }

    /// For each tool that can make the call: its route, its name in rules, and its check.
    pub(super) fn tool_checks(&self, call: &Call) -> Vec<(&'static str, String, Check<'_>)> {
        let check = |route: &'static str, name: &str, class: Class, matches: &dyn Fn(&Rule) -> bool| {
            let rule = self.rules.strongest(|rule| rule.is_for_all_of(name) || matches(rule));
            (route, name.to_owned(), Check { rule, class })
        };
        // A bare `Read` or `Edit` allows its sibling tools too, but is not known to restrict them.
        let on_path = |rule: &Rule, family: &str, path: &Path| {
            rule.decision == Decision::Allow && rule.is_for_all_of(family) || self.rules.covers(rule, family, path)
        };
        match call {
            Call::Read(path) | Call::Search(path) => {
                let tool = if matches!(call, Call::Read(_)) { "Read" } else { "Grep" };
                let class = if self.places.is_inside(path) { Class::Read } else { Class::OutsideRead };
                vec![check(tool, tool, class, &|rule| on_path(rule, "Read", path))]
            }
            Call::Write(path) => {
                let hides = |rule: &Rule| rule.decision == Decision::Deny && self.rules.covers(rule, "Read", path);
                let matches = |rule: &Rule| on_path(rule, "Edit", path) || hides(rule);
                let is_blocked = self.blocks_outside_writes && !self.places.is_inside(path);
                let class = if is_blocked { Class::OutsideEdit } else { self.edit_class(path) };
                ["Edit", "Write"].map(|tool| check(tool, tool, class, &matches)).into()
            }
            Call::Fetch(url) => {
                let host = host_of(url);
                let matches = |rule: &Rule| matches!(&rule.subject, Subject::Host(it) if matches_host(it, &host));
                vec![check("WebFetch", "WebFetch", Class::Remote, &matches)]
            }
            Call::Mcp { server, tool } if !self.blocked_servers.contains(server) => {
                vec![check("mcp", &tool_name(server, tool), Class::Remote, &|_| false)]
            }
            Call::Mcp { .. } | Call::Delete(_) | Call::Shell { .. } => Vec::new(),
        }
    }

    pub(super) fn edit_class(&self, path: &Path) -> Class {
        match (self.places.is_protected(path), self.places.is_inside(path)) {
            (true, _) => Class::Protected,
            (false, true) => Class::Edit,
            (false, false) => Class::OutsideEdit,
        }
    }
}

fn shell_judgement(run: &Run, caller: &str) -> Option<Judgement> {
    let gravest = run.checks.iter().max_by_key(|check| check.weight())?;
    let fit = match run.fit {
        Fit::Fits | Fit::NewHost => "fits",
        Fit::Exceeds => "exceeds",
        Fit::Excluded => "excluded",
    };
    // A denial settles the line, and a free read adds nothing to any other check.
    let is_settled = gravest.decision() == Some(Decision::Deny);
    let others = run.checks.iter().filter(|check| !is_settled && check.class != Class::Read);
    let mut stages: Vec<String> = Vec::new();
    for check in [gravest].into_iter().chain(others) {
        let stage = format!("shell_call({caller}, {}, {fit})", check.arguments());
        if !stages.contains(&stage) {
            stages.push(stage);
        }
    }
    stages.extend((run.fit == Fit::NewHost).then(|| format!("tool_call({caller}, unmatched, remote)")));
    Some(gravest.judgement("shell", stages.join(" and ")))
}
