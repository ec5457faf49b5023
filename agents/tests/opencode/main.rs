//! The reader of OpenCode's configuration.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agents;
mod files;
mod findings;
mod matching;
mod remedies;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;

use authlens_agents::{Call, Decision, Effects, Files, Kind};
use serde_json::Value;
use support::Scratch;

fn project(files: &[(&str, &str)]) -> Scratch {
    Scratch::new(Kind::Opencode, files)
}

fn configured(text: &str) -> Scratch {
    project(&[("opencode.json", text)])
}

fn permitting(permission: &str) -> Scratch {
    configured(&format!(r#"{{"permission": {permission}}}"#))
}

impl Scratch {
    /// What the rules say of one call by the agent that is started.
    fn decides(&self, call: &Call) -> Decision {
        let product = self.kind.read(&self.environment, &mut Files::default()).unwrap();
        product.judge(0, call)[0].decision.unwrap()
    }

    fn shell(&self, line: &str) -> Decision {
        self.decides(&Call::shell(line, Effects::default()))
    }

    fn read(&self, path: &str) -> Decision {
        self.decides(&Call::Read(self.environment.resolve(path)))
    }

    fn edit(&self, path: &str) -> Decision {
        self.decides(&Call::Write(self.environment.resolve(path)))
    }

    fn assumes(&self, words: &str) -> bool {
        self.audit(&["read .env"]).assumptions.iter().any(|assumption| assumption.contains(words))
    }

    fn started_as(mut self, name: &str) -> Self {
        self.environment.agent = Some(name.to_owned());
        self
    }

    fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.environment.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    fn copy(&self, from: &Path, prefix: &str) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
            if entry.path().is_dir() {
                self.copy(&entry.path(), &format!("{name}/"));
            } else {
                self.write(&name, fs::read(entry.path()).unwrap());
            }
        }
    }
}

#[test]
fn each_case_has_its_verdict() {
    let mut count = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/audit/cases")).unwrap() {
        let folder = entry.unwrap().path();
        let case: Value = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        if case["product"] != "opencode" {
            continue;
        }
        let mut scratch = project(&[]);
        scratch.copy(&folder, "");
        match &case["flags"].as_array().unwrap()[..] {
            [] => {}
            [flag, name] if flag == "--agent" => scratch = scratch.started_as(name.as_str().unwrap()),
            flags => panic!("{flags:?}"),
        }
        let audit = scratch.audit(&[case["action"].as_str().unwrap()]);
        assert_eq!(audit.answers[0].verdict.name(), case["verdict"], "{folder:?}");
        assert_eq!(!audit.findings.is_empty(), case["has_finding"], "{folder:?}");
        count += 1;
    }
    assert!(count >= 4);
}
