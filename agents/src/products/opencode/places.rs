//! Paths as OpenCode's rules see them.

use std::path::{Path, PathBuf};

use crate::environment::{Environment, slashed};

pub(super) struct Places {
    /// The git root. Outside a repository there is none, and paths are seen from the file system's root.
    pub(super) repository: Option<PathBuf>,
    project: PathBuf,
    pub(super) data: PathBuf,
    pub(super) temporary: PathBuf,
}

impl Places {
    pub(super) fn new(environment: &Environment) -> Self {
        let folder = |variable, usual| environment.resolve(environment.variable(variable).unwrap_or(usual));
        Places {
            repository: environment.git_root().map(Path::to_owned),
            project: environment.project.clone(),
            data: folder("XDG_DATA_HOME", "~/.local/share").join("opencode"),
            temporary: folder("TMPDIR", "/tmp").join("opencode"),
        }
    }

    /// Where the author of a pattern takes it to start.
    pub(super) fn top(&self) -> &Path {
        self.repository.as_deref().unwrap_or(&self.project)
    }

    pub(super) fn is_inside(&self, path: &Path) -> bool {
        path.starts_with(self.top())
    }

    /// What `read` and `edit` patterns are compared with.
    pub(super) fn relative(&self, path: &Path) -> String {
        let root = self.repository.as_deref().or(self.project.ancestors().last()).unwrap_or(&self.project);
        let from = |(up, folder): (usize, &Path)| Some("../".repeat(up) + &slashed(path.strip_prefix(folder).ok()?));
        root.ancestors().enumerate().find_map(from).unwrap_or_else(|| slashed(path))
    }
}

/// The permission name of a server's tool.
pub(super) fn mcp_name(server: &str, tool: &str) -> String {
    format!("{server}_{tool}").replace(|each: char| !each.is_ascii_alphanumeric() && each != '-', "_")
}
