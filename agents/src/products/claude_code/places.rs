//! The working directories, and the paths that Claude Code guards whatever the rules allow.

use std::path::{Path, PathBuf};

use super::settings::{Settings, user_folder};
use crate::environment::{Environment, slashed};

const PROTECTED_FOLDERS: &str = ".git .config/git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude";
const STARTUP_FILES: &str = ".gitconfig .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile \
    .zshenv .zlogin .zlogout .profile";
const OTHER_PROTECTED_FILES: &str = ".gitmodules .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs \
    .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml \
    lefthook.yaml .lefthook.yml .lefthook.yaml gradle-wrapper.properties maven-wrapper.properties .devcontainer.json \
    .ripgreprc pyrightconfig.json .mcp.json .claude.json";

/// What the sandbox keeps read-only in the project, and in each folder above it.
const SEALED_UPWARDS: &str = ".claude/settings.json .claude/settings.local.json .claude/skills .claude/agents \
    .claude/commands .claude/hooks .claude/workflows .claude/scheduled_tasks.json .mcp.json";
/// And in the project alone, with the start-up files.
const SEALED_IN_PROJECT: &str = ".vscode .idea .git/hooks .git/config HEAD objects refs";

pub(super) struct Places {
    project: PathBuf,
    home: PathBuf,
    additional: Vec<PathBuf>,
    user_folder: PathBuf,
}

impl Places {
    pub(super) fn new(settings: &Settings, environment: &Environment) -> Self {
        let granting = settings.layers.iter().filter(|layer| layer.may_grant(environment));
        let additional = granting.flat_map(|layer| layer.texts(&["permissions", "additionalDirectories"]));
        Places {
            project: environment.project.clone(),
            home: environment.home.clone(),
            additional: additional.map(|folder| environment.resolve(folder)).collect(),
            user_folder: user_folder(environment).unwrap_or_else(|| environment.home.join(".claude")),
        }
    }

    pub(super) fn is_inside(&self, path: &Path) -> bool {
        path.starts_with(&self.project) || self.additional.iter().any(|folder| path.starts_with(folder))
    }

    /// No allow rule approves a write to it.
    pub(super) fn is_protected(&self, path: &Path) -> bool {
        // The folders above the project do not make all of it protected.
        let below = path.strip_prefix(&self.project).unwrap_or(path);
        let text = format!("/{}/", slashed(below)).replace("/.claude/worktrees/", "/");
        let mut files = STARTUP_FILES.split(' ').chain(OTHER_PROTECTED_FILES.split(' '));
        PROTECTED_FOLDERS.split(' ').any(|folder| text.contains(&format!("/{folder}/")))
            || files.any(|name| below.ends_with(name))
    }

    /// No allow rule approves its removal.
    pub(super) fn is_critical(&self, path: &Path) -> bool {
        path.parent().and_then(Path::parent).is_none() || path == self.home || self.project.starts_with(path)
    }

    /// No list makes it writable in the sandbox.
    pub(super) fn is_sealed(&self, path: &Path) -> bool {
        let is_in = |folder: &Path, names: &str| names.split(' ').any(|name| path.starts_with(folder.join(name)));
        self.project.ancestors().any(|folder| is_in(folder, SEALED_UPWARDS))
            || [SEALED_IN_PROJECT, STARTUP_FILES].iter().any(|names| is_in(&self.project, names))
            || path.starts_with(&self.user_folder) && !path.starts_with(&self.project)
            || path == self.home.join(".claude.json")
    }
}
