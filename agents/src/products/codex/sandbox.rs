//! Which files a sandboxed command can read and write.

use std::path::{Path, PathBuf};

use authlens_grammar::Span;
use globset::{GlobBuilder, GlobMatcher};

use crate::environment::{Environment, slashed};

/// They stay read-only at the top of a writable folder, unless an entry names them.
const PROTECTED: [&str; 4] = [".git", ".codex", ".agents", ".aws"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Mode {
    ReadOnly,
    Workspace,
    Full,
}

impl Mode {
    pub(super) fn name(self) -> &'static str {
        ["read-only", "workspace-write", "danger-full-access"][self as usize]
    }

    /// From a `sandbox_mode`, or the name of a built-in profile.
    pub(super) fn named(name: &str) -> Option<Mode> {
        match name {
            "read-only" | ":read-only" => Some(Mode::ReadOnly),
            "workspace-write" | ":workspace" => Some(Mode::Workspace),
            "danger-full-access" | ":danger-full-access" => Some(Mode::Full),
            _ => None,
        }
    }
}

/// Between entries for one path, the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Read,
    Write,
    Deny,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Workspace,
    Temporary,
    Other,
}

pub(super) struct Grant {
    pub(super) path: PathBuf,
    pub(super) access: Access,
    pub(super) place: Place,
    pub(super) span: Option<Span>,
}

/// Files that are denied whatever the grants say.
pub(super) struct Mask {
    matcher: GlobMatcher,
    /// The most components that a path has where Codex still looks.
    reach: Option<usize>,
    /// A file that its author meant.
    pub(super) example: PathBuf,
    pub(super) span: Span,
}

impl Mask {
    /// `pattern` is below `folder`. `None` if it is no glob.
    pub(super) fn new(folder: &Path, pattern: &str, depth: Option<usize>, span: Span) -> Option<Mask> {
        let whole = format!("{}/{pattern}", globset::escape(slashed(folder).trim_end_matches('/')));
        let matcher = GlobBuilder::new(&whole).literal_separator(true).build().ok()?.compile_matcher();
        let fixed = pattern.split('/').take_while(|part| !is_glob(part)).count();
        let example = pattern.replace("**/", "").replace("**", "*").replace("*.env", ".env").replace(['*', '?'], "x");
        let reach = depth.map(|depth| depth.saturating_add(folder.components().count() + fixed));
        Some(Mask { matcher, reach, example: folder.join(example), span })
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        self.matcher.is_match(path) && self.reach.is_none_or(|reach| path.components().count() <= reach)
    }
}

pub(super) fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '[', ']'])
}

pub(super) struct Sandbox {
    /// For a permission profile, the nearest mode.
    pub(super) mode: Mode,
    /// The setting that chose it.
    pub(super) origin: Option<Span>,
    /// The `[permissions]` table that it comes from.
    pub(super) profile: Option<String>,
    pub(super) grants: Vec<Grant>,
    pub(super) masks: Vec<Mask>,
    pub(super) has_network: bool,
    /// The folders directly in a temporary one that hold the project or the home folder. They are copies, made for
    /// the audit, of folders that lie elsewhere.
    pub(super) stand_ins: Vec<PathBuf>,
}

impl Sandbox {
    pub(super) fn new(mode: Mode, grants: Vec<Grant>, environment: &Environment) -> Self {
        let temporary = grants.iter().filter(|grant| grant.place == Place::Temporary);
        let stand_ins = temporary.flat_map(|grant| {
            let holder =
                |own: &PathBuf| Some(grant.path.join(own.strip_prefix(&grant.path).ok()?.components().next()?));
            [&environment.project, &environment.home].map(holder)
        });
        let (stand_ins, has_network) = (stand_ins.flatten().collect(), mode == Mode::Full);
        Sandbox { mode, origin: None, profile: None, grants, masks: Vec::new(), has_network, stand_ins }
    }

    pub(super) fn denies_reads(&self) -> bool {
        !self.masks.is_empty() || self.grants.iter().any(|grant| grant.access == Access::Deny)
    }

    /// The narrowest entry over a path.
    fn grant(&self, path: &Path) -> Option<&Grant> {
        let stands_in = self.stand_ins.iter().any(|folder| path.starts_with(folder));
        let over = |grant: &&Grant| path.starts_with(&grant.path) && !(stands_in && grant.place == Place::Temporary);
        self.grants.iter().filter(over).max_by_key(|grant| (grant.path.components().count(), grant.access))
    }

    pub(super) fn can_read(&self, path: &Path) -> bool {
        self.mode == Mode::Full
            || self.grant(path).is_some_and(|grant| grant.access != Access::Deny)
                && !self.masks.iter().any(|mask| mask.covers(path))
    }

    pub(super) fn can_write(&self, path: &Path) -> bool {
        let is_protected = |grant: &Grant| {
            let mut folders = PROTECTED.iter().map(|name| grant.path.join(name));
            folders.any(|folder| path.starts_with(&folder) && (grant.place == Place::Workspace || folder.exists()))
        };
        // A glob hides only the files that exist when the command starts.
        self.mode == Mode::Full
            || self.grant(path).is_some_and(|grant| grant.access == Access::Write && !is_protected(grant))
                && !self.masks.iter().any(|mask| mask.covers(path) && path.exists())
    }

    pub(super) fn writes_everywhere(&self) -> bool {
        self.grants.iter().any(|grant| grant.access == Access::Write && grant.path.parent().is_none())
    }

    /// The entry or setting that decides a path.
    pub(super) fn rule_for(&self, path: &Path) -> Option<Span> {
        let masked = self.masks.iter().find(|mask| mask.covers(path)).map(|mask| mask.span);
        masked.or_else(|| self.grant(path)?.span).or(self.origin)
    }
}
