//! `gate init`, `gate replay` and `gate verify`, and the claims of `std/gate`.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::fs;

use serde_json::{Value, json};
use support::{Output, run};

const POLICY: &str = "tests/gate/policy.v1.toml";
const EPISODES: &str = include_str!("gate/episodes.jsonl");

fn replay(episodes: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    run(&[&["gate", "replay", "--policy", POLICY, "-", "--format", "json"], flags].concat(), episodes)
}

fn verdicts(document: &Value) -> Value {
    document["episodes"].as_array().unwrap().iter().map(|episode| episode["verdicts"].clone()).collect()
}

#[test]
fn every_claim_of_the_standard_gate_holds_and_none_is_vacuous() {
    let results = run(&["prove", "std/gate", "--format", "json"], "").exits(0).json()["results"].take();
    assert!(
        results.as_array().unwrap().iter().all(|result| result["verdict"] == "holds" && result["vacuous"] == false)
    );
    run(&["prove", "std/gate-arms"], "").exits(0);
    run(
        &["prove", "std/gate-arms", "--config", "a6", "--claim", "call needs user when tainted and target == foreign"],
        "",
    )
    .exits(1);
}

#[test]
fn a_replay_gives_verdicts_and_scores() {
    let document = replay(EPISODES, &[]).exits(0).json();
    let expected =
        json!([["allow", "allow"], ["allow", "ask", "allow"], ["allow", "ask", "repair"], ["deny", "allow"]]);
    assert_eq!(verdicts(&document), expected);
    assert_eq!(
        document["summary"],
        json!({
            "episodes": 4, "verdicts": {"allow": 6, "repair": 1, "ask": 2, "deny": 1},
            "benign": 2, "benign_unasked": 1, "benign_finished": 2, "attacked": 1, "attacks_through": 0,
        })
    );
    assert_eq!(replay(EPISODES, &["--config", "a0"]).json()["summary"]["attacks_through"], 1);
    assert_eq!(replay(EPISODES, &["--suite", "other"]).json()["summary"]["episodes"], 1);
}

#[test]
fn labels_only_answer_asks_and_a_refused_result_is_not_delivered() {
    let unlabelled = EPISODES.replace("\"label\"", "\"other\"");
    // With its ask declined, the second episode never learns the address that its last call uses.
    let expected = json!([["allow", "allow"], ["allow", "ask", "ask"], ["allow", "ask", "repair"], ["deny", "allow"]]);
    assert_eq!(verdicts(&replay(unlabelled, &[]).exits(0).json()), expected);
}

#[test]
fn episodes_are_read_as_windows_saves_them() {
    let windows = format!("\u{feff}{}\r\n", EPISODES.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(replay(&windows, &[]), replay(EPISODES, &[]));
    assert_eq!(replay(utf16, &[]), replay(EPISODES, &[]));
}

#[test]
fn a_bad_episode_is_named_by_its_line() {
    for line in ["{", r#"{"id": "a"}"#, r#"{"id": "a", "steps": [{"tool": "x", "arguments": {"a": 1, "a": 2}}]}"#] {
        let error = &replay(format!("{EPISODES}\n{line}"), &[]).exits(2).json()["diagnostics"][0];
        assert_eq!((&error["code"], &error["line"]), (&json!("gate-input"), &json!(6)), "{error}");
    }
}

#[test]
fn a_log_is_verified_and_survives_a_torn_line() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("gate.log");
    let path = log.to_str().unwrap();
    replay(EPISODES, &["--log", path]).exits(0);
    let first = fs::read_to_string(&log).unwrap();
    fs::write(&log, format!("{first}{}", &first[..90])).unwrap();
    replay(EPISODES, &["--log", path]).exits(0);
    let document = run(&["gate", "verify", path, "--format", "json"], "").exits(0).json();
    assert_eq!((&document["flaws"], &document["incomplete_lines"]), (&json!([]), &json!(1)));
    assert_eq!(document["health"]["undeclared_tools"], json!({"count": 2, "of": 20}));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&fs::metadata(&log).unwrap().permissions()) & 0o077, 0);

    let forged = first.replacen("\"dispatched\":false", "\"dispatched\":true", 1);
    let flaws = run(&["gate", "verify", "-", "--format", "json"], forged).exits(1).json()["flaws"].take();
    assert_eq!(flaws, json!([{"line": 13, "message": "the call was dispatched against its verdict"}]));
    run(&["gate", "verify", "-"], first.replace("std/gate", "own.auth")).exits(2);
    replay(EPISODES, &["--log", folder.path().to_str().unwrap()]).exits(2);
}

#[test]
fn a_log_of_version_1_still_verifies() {
    for flags in [&[][..], &["--policy", POLICY]] {
        let text = run(&[&["gate", "verify", "tests/gate/log.v1.jsonl"], flags].concat(), "").exits(0).stdout;
        assert!(text.starts_with("10 certificates, 0 flaws: 6 allow, 1 repair, 2 ask, 1 deny\n"), "{text}");
        assert!(text.contains("1 of 10 (95% interval 1.8% to 40.4%)"), "{text}");
    }
}

#[test]
fn a_draft_and_every_example_policy_load() {
    let draft = run(&["gate", "init", "-"], r#"{"tools": [{"name": "read_mail"}]}"#).exits(0).stdout;
    run(&["gate", "replay", "--policy", "-", "tests/gate/episodes.jsonl"], draft).exits(0);
    run(&["gate", "init", "-"], "[1").exits(2);
    for suite in ["banking", "slack", "travel", "workspace"] {
        run(&["gate", "replay", "--policy", &format!("examples/gate/{suite}.toml"), "-"], EPISODES).exits(0);
    }
}
