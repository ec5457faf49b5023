//! `requirements.toml`: an administrator's limits on every other file.

use std::path::PathBuf;

use authlens_grammar::Span;

use super::layers::{REFUSED, document, system_folder};
use crate::environment::Environment;
use crate::files::Files;
use crate::product::{Decision, Facts, Finding};
use crate::syntax::{Node, start_of};

pub(super) struct Requirements {
    pub(super) tree: Node,
    pub(super) folder: PathBuf,
    /// Each rule's alternatives for each word, its decision and its place.
    pub(super) rules: Vec<(Vec<Vec<String>>, Decision, Span)>,
}

impl Requirements {
    pub(super) fn read(environment: &Environment, files: &mut Files, facts: &mut Facts) -> Self {
        let none = || Requirements { tree: Node::empty_map(), folder: PathBuf::new(), rules: Vec::new() };
        let Some(folder) = system_folder(environment) else { return none() };
        let file = files.open(environment, &folder.join("requirements.toml"));
        let Some(tree) = file.and_then(|file| document(&file, REFUSED, facts)) else { return none() };
        let written = tree.items_at(&["rules", "prefix_rules"]);
        let rules = match written.iter().map(|node| rule(node).ok_or(node.span)).collect() {
            Ok(rules) => rules,
            Err(span) => {
                let help = "write `{ pattern = [{ token = \"git\" }, { any_of = [\"push\"] }], decision = \"prompt\" }`, \
                            or \"forbidden\"";
                let message = format!("this rule is not valid: {REFUSED}");
                facts.findings.push(Finding::new("rejected-file", start_of(span), message, help));
                return none();
            }
        };
        facts.assumptions.push(
            "requirements.toml works as Codex's source reads, which was not checked by running it. Its limits on MCP \
             servers and the network are not counted."
                .to_owned(),
        );
        Requirements { tree, folder, rules }
    }

    /// The values that a list such as `allowed_sandbox_modes` leaves, if it bars this one.
    pub(super) fn barring(&self, list: &str, value: &str) -> Option<(Vec<&Node>, Span)> {
        let entry = self.tree.entry(list).filter(|entry| !entry.node.items().is_empty())?;
        let is_listed = entry.node.items().iter().any(|item| canonical(item) == value);
        (!is_listed).then(|| (entry.node.items().iter().collect(), entry.span()))
    }
}

/// A setting's value, under the one name that the standard module has for it. A table is a granular policy.
pub(super) fn canonical(value: &Node) -> &str {
    match value.text() {
        Some("guardian_subagent") => "auto_review",
        Some("on-failure") => "on-request",
        Some(word) => word,
        None => "granular",
    }
}

pub(super) fn overruled(span: Span, list: &str, instead: &str) -> Finding {
    let message = format!("`{list}` in requirements.toml bars this value, so `{instead}` applies");
    Finding::new("ignored-key", span, message, format!("choose a value from `{list}`"))
}

fn rule(node: &Node) -> Option<(Vec<Vec<String>>, Decision, Span)> {
    let decision = match node.get(&["decision"])?.text()? {
        "prompt" => Decision::Ask,
        "forbidden" => Decision::Deny,
        _ => return None,
    };
    let choices = |word: &Node| -> Option<Vec<String>> {
        let nodes = match (word.get(&["token"]), word.get(&["any_of"])) {
            (Some(token), None) => std::slice::from_ref(token),
            (None, Some(any)) if !any.items().is_empty() => any.items(),
            _ => return None,
        };
        nodes.iter().map(|node| node.text().map(str::to_owned)).collect()
    };
    let pattern = node.entry("pattern").filter(|pattern| !pattern.node.items().is_empty())?;
    Some((pattern.node.items().iter().map(choices).collect::<Option<_>>()?, decision, pattern.span()))
}
