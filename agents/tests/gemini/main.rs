//! The Gemini CLI reader, through the audit.

#![allow(clippy::unwrap_used)]

mod agents;
mod policies;
mod remedies;
mod settings;
#[path = "../support/mod.rs"]
mod support;
mod tools;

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
    assert!(support::check_cases(Kind::Gemini) >= 3);
}
