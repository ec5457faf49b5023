//! `--timeout` and `--memory-limit`. No test here depends on how fast the machine is.

use serde_json::{Value, json};

use crate::{on, spawn};

/// Grounding `endless` would instantiate a stage for each of 2^60 sets.
pub(crate) fn endless() -> String {
    let stages = (1..=60).map(|n| format!("stage s{n}(s) = s{0}(s) and s{0}(s except x[{n}])\n", n + 1));
    format!(
        "principal x[70]\n{}stage s61(s) = any s
        outcome quick = x[1]
        outcome endless = s1(x)
        assert holds: quick needs x[1]
        assert fails: quick needs x[2]
        assert open: endless needs x[2]",
        stages.collect::<String>()
    )
}

#[test]
fn a_spent_budget_leaves_a_well_formed_document() {
    let model = endless();
    for (budget, reason) in [
        ("--timeout 0", "timeout"),
        ("--timeout 0.2", "timeout"),
        ("--memory-limit 1K", "memory"),
        ("--memory-limit 40M", "memory"),
    ] {
        for command in ["coalitions - endless", "blockers - endless --all", "coalitions - endless --count"] {
            let document = on(&model, &format!("{command} {budget} --format json")).exits(3).json();
            assert_eq!((&document["version"], &document["stopped"]), (&json!(1), &json!(reason)));
            for result in document["results"].as_array().unwrap() {
                assert_eq!((&result["complete"], &result["count"]), (&json!(false), &Value::Null));
            }
        }
    }
}

#[test]
fn an_undecided_claim_is_unknown_and_a_failing_one_outranks_it() {
    let verdicts = |document: Value| {
        assert_eq!(document["stopped"], "memory");
        document["results"].as_array().unwrap().iter().map(|result| result["verdict"].clone()).collect::<Value>()
    };
    let prove = |names: &str| on(&endless(), &format!("prove - {names} --memory-limit 60M --threads 1 --format json"));
    assert_eq!(verdicts(prove("open").exits(3).json()), json!(["unknown"]));
    assert_eq!(verdicts(prove("").exits(1).json()), json!(["holds", "fails", "unknown"]));
}

#[test]
fn measures_of_some_outcomes_do_not_pass_for_the_whole() {
    let document = on(&endless(), "measure - --memory-limit 60M --format json").exits(3).json();
    let profile = &document["profiles"][0];
    assert_eq!((&profile["complete"], &profile["system_authority"]), (&json!(false), &Value::Null));
    assert_eq!(profile["principal_authority"], json!({"x": null}));
}

#[test]
fn text_says_that_it_is_incomplete() {
    let output = on(&endless(), "coalitions - endless --memory-limit 60M").exits(3);
    assert_eq!(output.stdout, "endless: minimal coalitions not counted; incomplete\n");
    assert_eq!(output.stderr, "note: memory ran out, so the answer is incomplete; `--memory-limit` sets the limit\n");
}

#[test]
fn a_stream_that_is_cut_short_ends_on_a_whole_set() {
    let model = "principal x[100] outcome o = 50 of x";
    let document = on(model, "coalitions - --all --why --engine sat --timeout 0.3 --format json").exits(3).json();
    assert_eq!(document["stopped"], "timeout");
    for result in document["results"].as_array().unwrap() {
        assert_eq!(result["complete"], false);
        assert!(result["sets"].as_array().unwrap().iter().all(|set| set.as_array().unwrap().len() == 50));
    }
}

#[test]
fn a_timeout_ends_the_wait_for_input() {
    for command in ["check", "coalitions", "measure", "prove", "import --from open-psa"] {
        let mut child = spawn(&format!("{command} - --timeout 0.05 --format json"));
        let _never_closed = child.stdin.take();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{command}");
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["stopped"], "timeout");
    }
}

#[test]
fn a_budget_that_suffices_changes_nothing() {
    let model = "principal a, b outcome o = a or b";
    assert_eq!(on(model, "coalitions - --timeout 1e30 --memory-limit 8G"), on(model, "coalitions -").exits(0));
}
