//! The Gemini CLI reader, through the audit.

#![allow(clippy::unwrap_used)]

mod agents;
mod policies;
mod remedies;
mod settings;
#[path = "../support/mod.rs"]
mod support;
mod tools;

use std::fs;
use std::path::Path;

use authlens_agents::{Kind, Verdict};
use support::Scratch;

const SETTINGS: &str = ".gemini/settings.json";
const USER_SETTINGS: &str = "~/.gemini/settings.json";
const POLICY: &str = "~/.gemini/policies/rules.toml";

fn project(files: &[(&str, &str)]) -> Scratch {
    Scratch::new(Kind::Gemini, files)
}

fn settings(text: &str) -> Scratch {
    project(&[(SETTINGS, text)])
}

fn policy(rules: &[String]) -> Scratch {
    project(&[(POLICY, &rules.concat())])
}

fn rule(tool: &str, fields: &str, decision: &str, priority: u32) -> String {
    format!("[[rule]]\ntoolName = \"{tool}\"\n{fields}\ndecision = \"{decision}\"\npriority = {priority}\n")
}

fn shell(fields: &str, decision: &str, priority: u32) -> String {
    rule("run_shell_command", fields, decision, priority)
}

fn in_mode(mode: &str, mut scratch: Scratch) -> Scratch {
    scratch.environment.mode = Some(mode.to_owned());
    scratch
}

fn headless(mut scratch: Scratch) -> Scratch {
    scratch.environment.headless = true;
    scratch
}

#[track_caller]
fn expect(scratch: &Scratch, verdicts: &[(&str, Verdict)]) {
    let actions: Vec<&str> = verdicts.iter().map(|(action, _)| *action).collect();
    let answers = scratch.audit(&actions).answers;
    assert_eq!(actions.into_iter().zip(answers.iter().map(|answer| answer.verdict)).collect::<Vec<_>>(), verdicts);
}

/// Where the product keeps system-wide files on this system.
fn system(name: &str) -> String {
    let folder = match std::env::consts::OS {
        "macos" => "/Library/Application Support/GeminiCli",
        "windows" => "/ProgramData/gemini-cli",
        _ => "/etc/gemini-cli",
    };
    format!("{folder}/{name}")
}

#[test]
fn the_shared_cases_give_their_verdicts() {
    let mut count = 0;
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/audit/cases")).unwrap() {
        let folder = folder.unwrap().path();
        let Ok(text) = fs::read_to_string(folder.join("case.json")) else { continue };
        let case: serde_json::Value = serde_json::from_str(&text).unwrap();
        if case["product"] != "gemini" {
            continue;
        }
        let mut scratch = project(&[]);
        scratch.environment.project = folder;
        scratch.environment.mode = case["flags"][1].as_str().map(str::to_owned);
        let audit = scratch.audit(&[case["action"].as_str().unwrap()]);
        assert_eq!(audit.answers[0].verdict.name(), case["verdict"], "{case}");
        assert_eq!(!audit.findings.is_empty(), case["has_finding"], "{case}");
        count += 1;
    }
    assert!(count >= 3);
}
