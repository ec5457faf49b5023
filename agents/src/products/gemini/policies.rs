//! Which policy files are loaded, and in which tier.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::policy_file;
use super::rule::Rule;
use super::settings::{Settings, system_folder, user_folder};
use super::standing_rules::USER_TIER;
use crate::environment::Environment;
use crate::files::Files;
use crate::product::{Facts, Finding};

const ADMIN_TIER: f64 = 5.0;
/// The message's end, and the help.
type Reason = (&'static str, &'static str);
const IN_PROJECT: Reason = (
    "a project's policies are never loaded",
    "add `\"policyPaths\": [\"~/.gemini/policies\", \".gemini/policies\"]` to .gemini/settings.json, or move the file \
     to ~/.gemini/policies",
);
const REPLACED: Reason = ("`policyPaths` replaces the user's folder", "add `\"~/.gemini/policies\"` to `policyPaths`");
const OUTRANKED: Reason =
    ("`adminPolicyPaths` is ignored when the system folder has a policy", "move the file to the system folder");
const INSECURE: Reason =
    ("others than root can write its folder", "give the folder to root, and run `chmod go-w` on it");
const LINKED: Reason =
    ("links in a policy folder are passed over", "put the file itself there, or name the link in `policyPaths`");

/// In the order of loading, which settles ties.
pub(super) fn read(settings: &Settings, environment: &Environment, files: &mut Files, facts: &mut Facts) -> Vec<Rule> {
    let named = |key| settings.union(&[key]).map(|(path, span)| (environment.resolve(path), span)).collect::<Vec<_>>();
    let (admin, own) = (named("adminPolicyPaths"), named("policyPaths"));
    let system = system_folder(environment).map(|folder| folder.join("policies"));
    let has_system = system.as_ref().is_some_and(|folder| !files.list(folder, "toml", false).is_empty());

    let mut places: Vec<(PathBuf, Result<f64, Reason>)> = Vec::new();
    let secure = |folder: &Path| if is_secure(folder, environment) { Ok(ADMIN_TIER) } else { Err(INSECURE) };
    places.extend(system.map(|folder| (folder.clone(), secure(&folder))));
    places.extend(admin.iter().map(|it| (it.0.clone(), if has_system { Err(OUTRANKED) } else { Ok(ADMIN_TIER) })));
    places.extend(own.iter().map(|it| (it.0.clone(), Ok(USER_TIER))));
    let usual = if own.is_empty() { Ok(USER_TIER) } else { Err(REPLACED) };
    places.extend(user_folder(environment).map(|folder| (folder.join("policies"), usual)));
    places.push((environment.project.join(".gemini/policies"), Err(IN_PROJECT)));

    let mut found = Vec::new();
    for (place, tier) in places {
        if !environment.reads_user_files
            && place.starts_with(&environment.home)
            && !place.starts_with(&environment.project)
        {
            continue;
        }
        let listed = files.list(&place, "toml", false).into_iter();
        found.extend(listed.map(|path| (path.clone(), if path.is_symlink() { tier.and(Err(LINKED)) } else { tier })));
        if place.extension().is_some_and(|own| own == "toml") && !place.is_dir() {
            found.push((place, tier));
        }
    }
    found.sort_by_key(|(_, tier)| tier.is_err());

    let mut seen = HashSet::new();
    let mut rules = Vec::new();
    for (path, tier) in found.into_iter().filter(|(path, _)| seen.insert(path.clone())) {
        let Some(file) = files.open(environment, &path) else { continue };
        match tier {
            Ok(tier) => rules.extend(policy_file::read(&file, tier, facts)),
            Err((why, help)) => {
                let message = format!("none of this file's rules applies: {why}");
                facts.findings.push(Finding::new("ignored-file", file.span(0..0), message, help));
            }
        }
    }
    for (path, span) in admin.iter().chain(&own).filter(|(path, _)| path.starts_with(&environment.project)) {
        if !path.exists() && !seen.iter().any(|file| file.starts_with(path)) {
            let help = "name a folder or a `.toml` file, from the folder in which the agent runs";
            facts.findings.push(Finding::new("ignored-key", *span, "there is no policy at this path", help));
        }
    }
    rules
}

/// A folder that only stands for the system's belongs to whoever copied it, so its owner and group are not judged.
#[cfg(unix)]
fn is_secure(folder: &Path, environment: &Environment) -> bool {
    use std::os::unix::fs::MetadataExt;
    let is_copy = environment.system.as_deref() != Some(Path::new("/"));
    folder.metadata().is_ok_and(|own| own.mode() & 0o002 == 0 && (is_copy || own.uid() == 0 && own.mode() & 0o020 == 0))
}

#[cfg(not(unix))]
fn is_secure(_: &Path, _: &Environment) -> bool {
    true
}
