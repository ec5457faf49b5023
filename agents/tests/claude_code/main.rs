//! The reader of Claude Code's configuration. The expected values come from its documentation.

#![allow(clippy::unwrap_used, clippy::panic)]

mod agents;
mod files;
mod findings;
mod matching;
mod modes;
mod remedies;
mod sandbox;
#[path = "../support/mod.rs"]
mod support;

use authlens_agents::{Call, Decision, Effects, Files, Kind};
use serde_json::{Value, json};
use support::Scratch;

const PROJECT: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const USER: &str = "~/.claude/settings.json";

fn managed(name: &str) -> String {
    let folder = match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => "/Program Files/ClaudeCode",
        _ => "/etc/claude-code",
    };
    format!("{folder}/{name}")
}

/// Started as the files say.
fn configured(files: &[(&str, Value)]) -> Scratch {
    let scratch = Scratch::new(Kind::ClaudeCode, &[]);
    files.iter().for_each(|(path, settings)| scratch.write(path, format!("{settings:#}")));
    scratch
}

fn in_mode(mode: &str, files: &[(&str, Value)]) -> Scratch {
    let mut scratch = configured(files);
    scratch.environment.mode = Some(mode.to_owned());
    scratch
}

fn permitting(mode: &str, permissions: Value) -> Scratch {
    in_mode(mode, &[(PROJECT, json!({"permissions": permissions}))])
}

/// The verdicts' first letters.
fn verdicts(scratch: &Scratch, actions: &[&str]) -> String {
    scratch.audit(actions).answers.iter().map(|answer| &answer.verdict.name()[..1]).collect()
}

/// What the rules say of one call by the main agent: `read`, `grep`, `write`, `fetch`, `mcp` or `$`, and its target.
fn decision(scratch: &Scratch, call: &str) -> Option<Decision> {
    let (verb, target) = call.split_once(' ').unwrap();
    let path = scratch.environment.resolve(target);
    let call = match (verb, target.split_once(' ')) {
        ("read", _) => Call::Read(path),
        ("grep", _) => Call::Search(path),
        ("write", _) => Call::Write(path),
        ("fetch", _) => Call::Fetch(target.to_owned()),
        ("mcp", Some((server, tool))) => Call::Mcp { server: server.to_owned(), tool: tool.to_owned() },
        ("$", _) => Call::shell(target, Effects::default()),
        _ => panic!("{call}"),
    };
    let product = Kind::ClaudeCode.read(&scratch.environment, &mut Files::default()).unwrap();
    product.judge(0, &call)[0].decision
}

#[test]
fn each_shared_case_gives_its_verdict() {
    assert!(support::check_cases(Kind::ClaudeCode) >= 4);
}
