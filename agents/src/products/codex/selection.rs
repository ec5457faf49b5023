//! Which sandbox applies: that of `sandbox_mode`, of `default_permissions`, of the project's trust, or of the
//! administrator.

use super::layers::{Layers, Trust};
use super::profiles::{Profile, Refusal, built_in, split_top};
use super::requirements::{Requirements, overruled};
use super::sandbox::{Mask, Mode, Sandbox};
use crate::environment::Environment;
use crate::product::{Facts, Finding};
use crate::syntax::{Entry, Node, start_of};

const MODE: &str = "sandbox_mode";
const PROFILE: &str = "default_permissions";
const TUNING: &str = "sandbox_workspace_write";

pub(super) fn select(
    layers: &Layers,
    requirements: &Requirements,
    environment: &Environment,
    facts: &mut Facts,
) -> (Sandbox, Option<Profile>) {
    let merged = &layers.merged;
    let written = layers.all.iter().rev().find_map(|layer| layer.tree.entry(PROFILE).or(layer.tree.entry(MODE)));
    let chosen = managed_choice(written, requirements, facts).or(written);
    note_losers(chosen, layers, facts);

    let mut profiles = Node::empty_map();
    [merged, &requirements.tree]
        .iter()
        .filter_map(|tree| tree.get(&["permissions"]))
        .for_each(|it| profiles.merge(it.clone()));
    let by_mode = || {
        let usual = if layers.trust == Trust::Unknown { Mode::ReadOnly } else { Mode::Workspace };
        let mode = merged.get(&[MODE]).and_then(|mode| Mode::named(mode.text()?)).unwrap_or(usual);
        (built_in(mode, merged.get(&[TUNING]), layers, environment), None)
    };
    let selected = match (chosen, merged.entry("permissions").filter(|it| !it.node.entries().is_empty())) {
        (Some(name), _) if name.key == PROFILE => by_profile(&name.node, &profiles, layers, environment, facts),
        (None, Some(unused)) => {
            Err((unused.key_span, "no profile is chosen", "add `default_permissions = \"NAME\"` at the top"))
        }
        _ => Ok(by_mode()),
    };
    let (mut sandbox, mut profile) = selected.unwrap_or_else(|(span, why, help)| {
        let message = format!("{why}: Codex does not start, and the verdicts are those without permission profiles");
        facts.findings.push(Finding::new("rejected-file", start_of(span), message, help));
        by_mode()
    });
    sandbox.origin = chosen.map(Entry::span);

    let masks = managed_masks(requirements, environment);
    let barred = requirements.barring("allowed_sandbox_modes", sandbox.mode.name()).map(|_| "allowed_sandbox_modes");
    let barred = barred.or((sandbox.mode == Mode::Full && !masks.is_empty()).then_some("deny_read"));
    if let Some(list) = barred.filter(|_| sandbox.mode != Mode::ReadOnly) {
        facts.findings.extend(chosen.map(|entry| overruled(entry.span(), list, "read-only")));
        (sandbox, profile) = (built_in(Mode::ReadOnly, None, layers, environment), None);
    }
    sandbox.masks.extend(masks);
    (sandbox, profile)
}

fn by_profile(
    name: &Node,
    profiles: &Node,
    layers: &Layers,
    environment: &Environment,
    facts: &mut Facts,
) -> Result<(Sandbox, Option<Profile>), Refusal> {
    if let Some(mode) = name.text().filter(|name| name.starts_with(':')).and_then(Mode::named) {
        return Ok((built_in(mode, None, layers, environment), None));
    }
    let profile = Profile::resolve(name, profiles)?;
    let sandbox = profile.sandbox(environment, &mut facts.findings)?;
    Ok((Sandbox { profile: name.text().map(str::to_owned), ..sandbox }, Some(profile)))
}

/// The administrator's default profile, where the user has chosen none of those that are allowed.
fn managed_choice<'r>(written: Option<&Entry>, requirements: &'r Requirements, facts: &mut Facts) -> Option<&'r Entry> {
    const LIST: &str = "allowed_permission_profiles";
    let (allowed, default) = (requirements.tree.get(&[LIST])?, requirements.tree.entry(PROFILE)?);
    if written.and_then(|entry| allowed.get(&[entry.node.text()?])?.bool()) == Some(true) {
        return None;
    }
    facts.findings.extend(written.map(|entry| overruled(entry.span(), LIST, default.node.text().unwrap_or_default())));
    Some(default)
}

fn managed_masks(requirements: &Requirements, environment: &Environment) -> Vec<Mask> {
    let denied = requirements.tree.items_at(&["permissions", "filesystem", "deny_read"]);
    let masks = |(text, span): (&str, _)| {
        let (folder, rest) = split_top(text).map_or_else(
            || (requirements.folder.clone(), text.trim_start_matches("./")),
            |(top, rest)| (environment.resolve(top), rest),
        );
        let rest = rest.trim_end_matches('/');
        [rest.to_owned(), format!("{rest}/**")].map(|pattern| Mask::new(&folder, &pattern, None, span))
    };
    denied.iter().filter_map(|node| Some((node.text()?, node.span))).flat_map(masks).flatten().collect()
}

/// The settings that the chosen one silently replaces.
fn note_losers(chosen: Option<&Entry>, layers: &Layers, facts: &mut Facts) {
    let is_flag = |entry: &Entry| {
        layers.all.iter().all(|layer| layer.id != entry.key_span.file || layer.path.as_os_str().is_empty())
    };
    let Some(chosen) = chosen.filter(|chosen| !is_flag(chosen)) else { return };
    let mode_of = |entry: &Entry| Mode::named(entry.node.text()?);
    for entry in layers.all.iter().flat_map(|layer| layer.tree.entries()) {
        let (code, span, message, help) = match (entry.key.as_str(), chosen.key.as_str()) {
            (PROFILE, MODE) => (
                "ignored-key",
                entry.span(),
                "a later file sets `sandbox_mode`, so this profile and all that it denies have no effect",
                "remove `sandbox_mode` from the later file",
            ),
            (MODE | TUNING, PROFILE) => (
                "ignored-key",
                entry.key_span,
                "`default_permissions` chooses the sandbox, so this has no effect",
                "say it in the profile under `[permissions]`, or remove `default_permissions`",
            ),
            (MODE, MODE) | (PROFILE, PROFILE) if mode_of(entry).is_some() && mode_of(entry) < mode_of(chosen) => (
                "shadowed-rule",
                entry.span(),
                "a later file chooses a wider sandbox, and wins",
                "remove the setting from the later file, or cap it with `allowed_sandbox_modes` in requirements.toml",
            ),
            _ => continue,
        };
        facts.findings.push(Finding::new(code, span, message, help));
    }
}
