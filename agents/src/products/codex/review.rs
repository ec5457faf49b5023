//! What each of the user's rules was meant to cover, which of them never decide, and what is assumed.

use std::collections::HashSet;

use super::Codex;
use super::rules::{CommandRule, SHELLS};
use super::sandbox::{Access, Mode};
use crate::action::Action;
use crate::product::{Decision, Finding, Rule};

/// Of the commands that one allow rule's alternatives spell.
const MOST_SPELLINGS: usize = 64;

impl Codex {
    pub(super) fn review(&mut self) {
        let mut rules = self.mcp_rules();
        let mut explained = HashSet::new();
        for rule in &self.policy.rules {
            let finding = unmatchable(rule).or_else(|| self.shadowed(rule));
            let count = if rule.decision == Decision::Allow { MOST_SPELLINGS } else { 1 };
            let intents = spellings(rule, count).into_iter().map(|line| Some(Action::Run(line)));
            rules.extend(intents.map(|intent| Rule { span: rule.span, decision: rule.decision, intent }));
            self.facts.findings.extend(finding.filter(|finding| explained.insert(finding.span)));
        }
        let denied = self.sandbox.grants.iter().filter(|grant| grant.access == Access::Deny);
        let masked = self.sandbox.masks.iter().filter(|mask| mask.covers(&mask.example));
        let hidden = denied.filter_map(|it| Some((&it.path, it.span?))).chain(masked.map(|it| (&it.example, it.span)));
        // A narrower entry that opens the very same path again is meant.
        rules.extend(hidden.filter(|(path, _)| !self.sandbox.can_read(path)).map(|(path, span)| Rule {
            span,
            decision: Decision::Deny,
            intent: Some(Action::Read(self.environment.show(path))),
        }));
        self.facts.rules.extend(rules);
        self.facts.findings.extend(self.unreachable_servers());
        self.note_assumptions();
    }

    fn shadowed(&self, rule: &CommandRule) -> Option<Finding> {
        let pattern = &rule.prefix.pattern;
        let covers = |other: &&CommandRule| {
            other.decision > rule.decision
                && other.prefix.pattern.len() <= pattern.len()
                && other
                    .prefix
                    .pattern
                    .iter()
                    .zip(pattern)
                    .all(|(wide, own)| own.iter().all(|word| wide.contains(word)))
        };
        let stricter = self.policy.about(pattern.first()?.first()?).find(covers)?;
        let word = if stricter.decision == Decision::Deny { "forbidden" } else { "prompt" };
        let message =
            format!("this rule never decides: the strictest match wins, and a `{word}` rule covers all that it does");
        let help = "a longer pattern makes no exception; narrow the stricter rule, or remove this one";
        Some(Finding::new("shadowed-rule", rule.span, message, help))
    }

    fn note_assumptions(&mut self) {
        let has = |key: &str| self.layers.merged.get(&[key]).is_some_and(|table| !table.entries().is_empty());
        let has_hooks = has("hooks") || self.layers.folders.iter().any(|folder| folder.join("hooks.json").exists());
        let is_confined = self.sandbox.mode != Mode::Full;
        let has_exit = is_confined
            && !self.sandbox.denies_reads()
            && self.policy.rules.iter().any(|rule| rule.decision == Decision::Allow);
        let servers = self.layers.merged.entries_at(&["mcp_servers"]);
        let notes = [
            (
                has_exit,
                "An allow rule runs its command outside the sandbox. The agent does not give an allowed name to a \
                 program of its own, though any path that ends in it matches unless `host_executable` lists the paths.",
            ),
            (has_hooks, "Hooks may block or approve calls. They are not read, and count neither way."),
            (
                !servers.is_empty(),
                "MCP servers run outside the sandbox, and reach no file or command that is audited here. Under `auto` \
                 and `writes` a server's own annotations decide, so its tools are taken to run unasked.",
            ),
            (has("plugins"), "A plugin may bring any MCP server, whose tools are taken to run unasked."),
            (
                self.settings.approval == "untrusted",
                "Commands on Codex's older list of read-only ones need no approval, though 0.177.3 says it asks for all.",
            ),
            (
                !self.sandbox.masks.is_empty(),
                "A denying glob hides the files that exist when a command starts, as on Linux.",
            ),
            (
                !self.sandbox.stand_ins.is_empty(),
                "The project or the home folder lies in a temporary folder, all of which the sandbox can write. They \
                 are audited as if they lay elsewhere.",
            ),
            (is_confined, "The system's sandbox works, as it does on Linux and macOS."),
            (true, "No flag, cloud or device policy changes these settings, and no connected app acts for the agent."),
        ];
        self.facts.assumptions.extend(notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned()));
    }
}

fn unmatchable(rule: &CommandRule) -> Option<Finding> {
    let pattern = &rule.prefix.pattern;
    let programs = pattern.first()?;
    if programs.iter().any(|program| program.rsplit('/').next().is_some_and(|name| SHELLS.contains(&name))) {
        return None;
    }
    let has = |test: &dyn Fn(&str) -> bool| pattern.iter().flatten().any(|word| test(word));
    // An allow rule that Codex itself saved may well hold a quoted glob.
    let restricts = rule.decision != Decision::Allow;
    let (message, help) = if programs.iter().any(|program| program.contains(' ') && !program.contains(['/', '\\'])) {
        (
            "this pattern is compared word by word, and no program has that name",
            "write one string for each word, as in `[\"git\", \"push\"]`",
        )
    } else if has(&|word| word == "*" || word.ends_with(":*") || restricts && word.contains('*')) {
        (
            "`*` is no wildcard here: it matches only a quoted star",
            "end the pattern before it, since a pattern is a prefix, or list the alternatives, as in `[\"git\", [\"push\", \"pull\"]]`",
        )
    } else if has(&|word| matches!(word, "|" | "||" | "&&" | ">" | ">>" | "<") || restricts && word.starts_with('$')) {
        (
            "a rule sees one command of plain words, never an operator, a redirection or a variable",
            "write a rule for one command, as in `[\"curl\"]`",
        )
    } else {
        return None;
    };
    Some(Finding::new("unmatchable-rule", rule.span, message, help))
}

/// The first `count` commands that a pattern spells, as shell lines.
fn spellings(rule: &CommandRule, count: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for choices in rule.prefix.pattern.iter().take_while(|choices| choices.iter().any(|word| word != "*")) {
        let longer = lines.iter().flat_map(|line| choices.iter().map(move |word| (line, word)));
        lines = longer.take(count).map(|(line, word)| format!("{line} {}", quoted(word, line.is_empty()))).collect();
    }
    lines.into_iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect()
}

/// A first word with spaces was meant as a whole command.
fn quoted(word: &str, is_first: bool) -> String {
    let is_plain = |each: char| each.is_alphanumeric() || "-_./:@+,=~".contains(each) || is_first && each == ' ';
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', "'\"'\"'"))
    }
}
