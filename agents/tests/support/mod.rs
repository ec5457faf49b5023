//! A scratch project and home, and their audit.

#![allow(dead_code, unreachable_pub, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use std::fs;
use std::sync::Arc;

use authlens_agents::{Action, Audit, Configuration, Environment, Files, Kind, Remedy, Verdict};
use authlens_solver::Budget;
use tempfile::TempDir;

pub struct Scratch {
    pub kind: Kind,
    /// Change `mode`, `agent`, `headless`, `untrusted` or `variables` here.
    pub environment: Environment,
    _folder: TempDir,
}

impl Scratch {
    /// A path is in the project, which is a git repository; or from `~/`; or, from `/`, in a scratch system folder.
    pub fn new(kind: Kind, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [project, home, system] = ["project", "home", "system"].map(|name| folder.path().join(name));
        fs::create_dir_all(project.join(".git")).unwrap();
        let environment =
            Environment { project, home, reads_user_files: true, system: Some(system), ..Environment::default() };
        let scratch = Scratch { kind, environment, _folder: folder };
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let in_system = path.strip_prefix('/').and_then(|path| Some(self.environment.system.as_ref()?.join(path)));
        let path = in_system.unwrap_or_else(|| self.environment.resolve(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn apply(&self, remedy: &Remedy) {
        for (path, text) in &remedy.files {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    /// With no actions, the usual ones.
    pub fn audit(&self, actions: &[&str]) -> Audit {
        let configuration = Configuration::read(self.kind, &self.environment, &mut Files::default()).unwrap();
        let actions: Vec<Action> = actions.iter().map(|action| action.parse().unwrap()).collect();
        let actions = if actions.is_empty() { configuration.usual_actions() } else { actions };
        configuration.audit(&self.environment, &actions, &Arc::new(Budget::default())).unwrap()
    }

    pub fn verdict(&self, action: &str) -> Verdict {
        self.audit(&[action]).answers[0].verdict
    }

    /// The codes of the findings, the gravest first.
    pub fn codes(&self) -> Vec<&'static str> {
        self.audit(&["read .env"]).findings.iter().map(|notice| notice.finding.code).collect()
    }
}
