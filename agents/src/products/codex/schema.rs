//! The keys that bear on what Codex may do: which values it refuses, and which keys it drops.

use crate::product::{Facts, Finding};
use crate::syntax::{Entry, Node, Value, start_of};

#[derive(Clone, Copy)]
enum Shape {
    Table,
    Flag,
    Count,
    Text,
    Texts,
    Word(&'static [&'static str]),
    FlagOrTable,
    /// A word, or a table that the rows below it describe.
    WordOrTable(&'static [&'static str]),
    Approval,
}

const ACCESS: &[&str] = &["read", "write", "deny", "none"];
const TOOL_APPROVAL: Shape = Shape::Word(&["auto", "prompt", "writes", "approve"]);
const DOMAIN: Shape = Shape::Word(&["allow", "deny"]);

/// The first row that fits a key's path decides. `*` is any key.
const SHAPES: &[(&str, Shape)] = &[
    ("sandbox_mode", Shape::Word(&["read-only", "workspace-write", "danger-full-access"])),
    ("approval_policy", Shape::Approval),
    ("approvals_reviewer", Shape::Word(&["user", "auto_review", "guardian_subagent"])),
    ("default_permissions", Shape::Text),
    ("web_search", Shape::Word(&["disabled", "cached", "indexed", "live"])),
    ("project_root_markers", Shape::Texts),
    ("sandbox_workspace_write", Shape::Table),
    ("sandbox_workspace_write.writable_roots", Shape::Texts),
    ("sandbox_workspace_write.network_access", Shape::Flag),
    ("sandbox_workspace_write.exclude_slash_tmp", Shape::Flag),
    ("sandbox_workspace_write.exclude_tmpdir_env_var", Shape::Flag),
    ("features", Shape::Table),
    ("features.*", Shape::FlagOrTable),
    ("features.network_proxy.domains.*", DOMAIN),
    ("agents", Shape::Table),
    ("agents.max_depth", Shape::Count),
    // Any other key of `agents` names a role.
    ("agents.sandbox_mode", Shape::Table),
    ("agents.approval_policy", Shape::Table),
    ("projects", Shape::Table),
    ("projects.*", Shape::Table),
    ("projects.*.trust_level", Shape::Word(&["trusted", "untrusted"])),
    ("mcp_servers", Shape::Table),
    ("mcp_servers.*", Shape::Table),
    ("mcp_servers.*.enabled", Shape::Flag),
    ("mcp_servers.*.enabled_tools", Shape::Texts),
    ("mcp_servers.*.disabled_tools", Shape::Texts),
    ("mcp_servers.*.default_tools_approval_mode", TOOL_APPROVAL),
    ("mcp_servers.*.tools", Shape::Table),
    ("mcp_servers.*.tools.*", Shape::Table),
    ("mcp_servers.*.tools.*.approval_mode", TOOL_APPROVAL),
    ("permissions", Shape::Table),
    ("permissions.*", Shape::Table),
    ("permissions.*.description", Shape::Text),
    ("permissions.*.extends", Shape::Text),
    ("permissions.*.workspace_roots", Shape::Table),
    ("permissions.*.workspace_roots.*", Shape::Flag),
    ("permissions.*.filesystem", Shape::Table),
    ("permissions.*.filesystem.glob_scan_max_depth", Shape::Count),
    ("permissions.*.filesystem.*", Shape::WordOrTable(ACCESS)),
    ("permissions.*.filesystem.*.*", Shape::Word(ACCESS)),
    ("permissions.*.network", Shape::Table),
    ("permissions.*.network.enabled", Shape::Flag),
    ("permissions.*.network.domains", Shape::Table),
    ("permissions.*.network.domains.*", DOMAIN),
];

/// Tables all of whose keys are in `SHAPES`.
const CLOSED: [&str; 2] = ["sandbox_workspace_write", "permissions.*"];
const ROOT_KEYS: [&str; 4] = ["sandbox_mode", "approval_policy", "approvals_reviewer", "default_permissions"];
const NOT_IN_PROJECTS: [&str; 9] = [
    "profile",
    "profiles",
    "notify",
    "otel",
    "model_provider",
    "model_providers",
    "openai_base_url",
    "chatgpt_base_url",
    "projects",
];
/// Top-level keys that Codex does not have, and what to write instead.
const LOOK_ALIKES: [(&str, &str); 9] = [
    ("ask_for_approval", "`approval_policy`"),
    ("approval_mode", "`approval_policy`"),
    ("approval", "`approval_policy`"),
    ("full_auto", "`sandbox_mode` and `approval_policy`"),
    ("sandbox", "`sandbox_mode`"),
    ("sandbox_permissions", "`sandbox_mode`"),
    ("network_access", "it under `[sandbox_workspace_write]`"),
    ("writable_roots", "it under `[sandbox_workspace_write]`"),
    ("rules", "`prefix_rule`s in rules/default.rules beside this file"),
];

/// Reports and removes what Codex refuses or drops.
pub(super) fn clean(tree: &mut Node, is_project: bool, facts: &mut Facts) {
    if let Value::Map(entries) = &mut tree.value {
        entries.retain(|entry| {
            let finding = top_level(entry, is_project);
            let stays = finding.is_none();
            facts.findings.extend(finding);
            stays
        });
    }
    if let Some(policy) = tree.get(&["approval_policy"]).filter(|policy| policy.text() == Some("untrusted")) {
        facts.findings.push(Finding::new(
            "rejected-file",
            start_of(policy.span),
            "Codex no longer starts with the approval policy `untrusted`; the verdicts are those of 0.147, which did",
            "write `approval_policy = \"on-request\"` with `sandbox_mode = \"read-only\"`",
        ));
    }
    check(tree, &mut Vec::new(), facts);
}

fn top_level(entry: &Entry, is_project: bool) -> Option<Finding> {
    let ignored = |message: &str, help: String| Some(Finding::new("ignored-key", entry.key_span, message, help));
    match entry.key.as_str() {
        key if is_project && NOT_IN_PROJECTS.contains(&key) => {
            ignored("this key has no effect in a project's file", "move it to ~/.codex/config.toml".to_owned())
        }
        "profile" => Some(Finding::new(
            "rejected-file",
            start_of(entry.key_span),
            "Codex does not start with a top-level `profile`; the verdicts are those without this key",
            "remove it, put the profile's keys in ~/.codex/NAME.config.toml, and start Codex with `--profile NAME`",
        )),
        "profiles" => ignored(
            "Codex no longer applies `[profiles]` tables",
            "put a profile's keys in ~/.codex/NAME.config.toml, and start Codex with `--profile NAME`".to_owned(),
        ),
        key => {
            let instead = LOOK_ALIKES.iter().find(|(own, _)| *own == key.replace('-', "_"));
            ignored("Codex has no such key, and drops it", format!("write {}", instead?.1))
        }
    }
}

fn fits(row: &str, path: &[String]) -> bool {
    row.split('.').count() == path.len() && row.split('.').zip(path).all(|(own, key)| own == "*" || own == key)
}

fn check(node: &mut Node, path: &mut Vec<String>, facts: &mut Facts) {
    let Value::Map(entries) = &mut node.value else { return };
    let is_closed = CLOSED.iter().any(|row| fits(row, path));
    entries.retain_mut(|entry| {
        path.push(entry.key.clone());
        let shape = SHAPES.iter().find(|(row, _)| fits(row, path)).map(|row| row.1);
        // An app can have a reviewer of its own.
        let is_misplaced =
            matches!(&path[..], [table, _, ..] if table != "apps") && ROOT_KEYS.contains(&entry.key.as_str());
        let finding = match shape {
            Some(shape) => expectation(shape, &entry.node).map(|expected| {
                let message = "Codex does not start with this value; the verdicts are those without its key";
                let help = if is_misplaced { MOVE_UP.to_owned() } else { format!("write {expected}") };
                Finding::new("rejected-file", start_of(entry.node.span), message, help)
            }),
            None if is_misplaced => {
                let message = "this key belongs to the table above it, where it has no effect";
                Some(Finding::new("ignored-key", entry.key_span, message, MOVE_UP))
            }
            None => {
                let help =
                    meant(path).map(|key| format!("write `{key}`")).or(is_closed.then(|| "remove it".to_owned()));
                help.map(|help| {
                    Finding::new("ignored-key", entry.key_span, "Codex has no such key here, and drops it", help)
                })
            }
        };
        let stays = finding.is_none();
        facts.findings.extend(finding);
        if stays {
            check(&mut entry.node, path, facts);
        }
        path.pop();
        stays
    });
}

const MOVE_UP: &str = "move it above the first `[table]` of the file";

/// The known key beside this one that it is a misspelling of.
fn meant(path: &[String]) -> Option<&'static str> {
    let (key, parent) = path.split_last()?;
    let squeeze = |key: &str| key.replace(['_', '-'], "").to_lowercase();
    let beside = SHAPES.iter().filter_map(|(row, _)| match row.rsplit_once('.') {
        Some((table, own)) => fits(table, parent).then_some(own),
        None => parent.is_empty().then_some(*row),
    });
    beside.filter(|own| own.len() > 8).find(|own| strsim::osa_distance(&squeeze(own), &squeeze(key)) <= 1)
}

/// What should stand there, if this does not.
fn expectation(shape: Shape, node: &Node) -> Option<String> {
    let is_table = matches!(node.value, Value::Map(_));
    let is_one_of = |words: &[&str]| node.text().is_some_and(|text| words.contains(&text));
    let listed = |words: &[&str]| format!("one of \"{}\"", words.join("\", \""));
    let (is_right, expected) = match shape {
        Shape::Table => (is_table, "a table".to_owned()),
        Shape::Flag => (node.bool().is_some(), "`true` or `false`".to_owned()),
        Shape::FlagOrTable => (is_table || node.bool().is_some(), "`true` or `false`".to_owned()),
        Shape::Count => (node.is_count(), "a whole number".into()),
        Shape::Text => (node.text().is_some(), "a string".to_owned()),
        Shape::Texts => {
            let are_texts = node.items().iter().all(|item| item.text().is_some());
            (matches!(node.value, Value::List(_)) && are_texts, "a list of strings".to_owned())
        }
        Shape::Word(words) => (is_one_of(words), listed(words)),
        Shape::WordOrTable(words) => (is_table || is_one_of(words), listed(words)),
        Shape::Approval => {
            let has = |key: &&str| node.get(&["granular", key]).and_then(Node::bool).is_some();
            let is_granular =
                node.entries().len() == 1 && ["sandbox_approval", "rules", "mcp_elicitations"].iter().all(has);
            let expected = "\"on-request\", \"never\", or \
                            `{ granular = { sandbox_approval = true, rules = true, mcp_elicitations = true } }`";
            (is_granular || is_one_of(&["untrusted", "on-request", "on-failure", "never"]), expected.to_owned())
        }
    };
    (!is_right).then_some(expected)
}
