//! The command, end to end: every flag, format and exit code.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bands;
mod budgets;
mod check;
mod fmt;
mod headings;
mod manual;
mod measure;
mod names;
#[path = "../support/pages.rs"]
mod pages;
mod pipes;
mod prove;
mod ranked;
mod reports;
mod risk;
mod safe_claims;
mod sarif;
mod sets;
mod starting;
#[path = "../support/mod.rs"]
mod support;
mod usage;
mod whole_lists;
mod worst_state;

use std::process::{Child, Command, Stdio};

use serde_json::Value;
use support::Output;

/// Runs a command line whose arguments hold no spaces, with `model` as standard input.
#[track_caller]
fn on(model: &str, line: &str) -> Output {
    support::run(&line.split_whitespace().collect::<Vec<_>>(), model)
}

/// Runs `command examples/bank.auth flags`.
#[track_caller]
fn bank(command: &str, flags: &str) -> Output {
    on("", &format!("{command} examples/bank.auth {flags}"))
}

/// The first diagnostic of a run in JSON that must be refused.
#[track_caller]
fn refusal(output: Output) -> Value {
    let output = output.exits(2);
    assert_eq!(output.stderr, "");
    let mut document = output.json();
    assert_eq!(document.as_object().unwrap().keys().collect::<Vec<_>>(), ["version", "diagnostics"]);
    document["diagnostics"][0].take()
}

/// Starts a command line, and leaves its three pipes to the caller.
fn spawn(line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_authlens"));
    command.args(line.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}
