//! The roles that a sub-agent can be given.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::layers::{Layers, document};
use super::sandbox::Sandbox;
use crate::environment::Environment;
use crate::files::Files;
use crate::product::{Facts, Finding};
use crate::syntax::Node;

const BUILT_IN: [&str; 4] = ["assistant", "default", "explorer", "worker"];

pub(super) struct Role {
    name: String,
    pub(super) tree: Node,
}

/// Fails if `--agent` names none.
pub(super) fn read(
    layers: &Layers,
    sandbox: &Sandbox,
    environment: &Environment,
    files: &mut Files,
    facts: &mut Facts,
) -> Result<Vec<Role>, String> {
    let found = layers.folders.iter().flat_map(|folder| files.list(&folder.join("agents"), "toml", true));
    let mut paths: BTreeMap<PathBuf, Option<&str>> = found.map(|path| (path, None)).collect();
    let declared = layers.merged.entries_at(&["agents"]);
    paths.extend(declared.iter().filter_map(|role| {
        Some((layers.path_at(role.node.get(&["config_file"])?, environment)?, Some(role.key.as_str())))
    }));

    let mut roles = Vec::new();
    for (path, key) in paths {
        let Some(file) = files.open(environment, &path) else { continue };
        let Some(tree) = document(&file, "Codex goes on without this role", facts) else { continue };
        facts.findings.extend(without_effect(&tree, layers, sandbox));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = tree.get(&["name"]).and_then(Node::text).or(key).unwrap_or(&stem).to_owned();
        roles.push(Role { name, tree });
    }

    if let Some(wanted) = environment.agent.as_deref() {
        let tables = declared.iter().filter(|role| !role.node.entries().is_empty()).map(|role| role.key.as_str());
        let mut names: Vec<&str> = BUILT_IN.into_iter().chain(tables).chain(roles.iter().map(|it| &*it.name)).collect();
        if !names.contains(&wanted) {
            names.sort_unstable();
            names.dedup();
            return Err(format!("no agent `{wanted}`; there are {}", names.join(", ")));
        }
        facts
            .assumptions
            .push("A role runs only as a sub-agent, with the assistant's rights, so `--agent` changes nothing.".into());
    }
    Ok(roles)
}

/// The keys by which a role seems to differ from the assistant, but does not.
fn without_effect(role: &Node, layers: &Layers, sandbox: &Sandbox) -> Vec<Finding> {
    let inherited = |key: &str| match key {
        "sandbox_mode" => Some(sandbox.mode.name()),
        "approval_policy" => layers.merged.get(&[key]).map_or(Some("on-request"), Node::text),
        _ => layers.merged.get(&[key]).and_then(Node::text),
    };
    let keys = ["sandbox_mode", "default_permissions", "approval_policy", "approvals_reviewer"];
    let differing = keys.into_iter().filter_map(|key| role.entry(key).filter(|own| own.node.text() != inherited(key)));
    let message = "a sub-agent gets the assistant's sandbox and approvals, whatever its role says";
    let help = "set it in config.toml for the whole session, or run this work as a session of its own";
    differing.map(|entry| Finding::new("ignored-key", entry.key_span, message, help)).collect()
}
