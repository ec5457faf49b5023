//! Runs the `authlens` binary for the end-to-end tests.

// Each test binary uses its own part of this module.
#![allow(dead_code, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// Every value of `--engine`.
pub(crate) const ENGINES: &[&str] = &["auto", "sat", "bitset", "zdd"];

/// What one run of the binary left behind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Output {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Output {
    /// Standard output, which must be one JSON document.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(document) => document,
            Err(error) => panic!("not JSON ({error}), exit {}:\n{}\n{}", self.code, self.stdout, self.stderr),
        }
    }

    /// Passes the output on if the run ended with this exit code.
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "wrong exit code:\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

/// Runs `authlens ARGS` in the repository's root, with `stdin` as its standard input.
#[track_caller]
pub(crate) fn run(args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_authlens"))
        .args(args)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("NO_COLOR", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut pipe, input) = (child.stdin.take().unwrap(), stdin.as_ref());
    let done = std::thread::scope(|scope| {
        // A command may end without reading its input, so a failed write is no fault.
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().unwrap()
    });
    let stderr = String::from_utf8(done.stderr).unwrap();
    let Some(code) = done.status.code() else { panic!("authlens {args:?} ended by {}:\n{stderr}", done.status) };
    Output { code, stdout: String::from_utf8(done.stdout).unwrap(), stderr }
}

/// Whether two JSON values are equal, up to rounding in their numbers.
pub(crate) fn close(got: &Value, expected: &Value) -> bool {
    match (got, expected) {
        (Value::Object(got), Value::Object(expected)) => {
            got.len() == expected.len()
                && expected.iter().all(|(key, expected)| got.get(key).is_some_and(|got| close(got, expected)))
        }
        (Value::Number(_), Value::Number(_)) => (got.as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 1e-9,
        _ => got == expected,
    }
}
