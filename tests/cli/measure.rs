//! `measure`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::close;
use crate::{bank, on, refusal};

const TIERS: &str = "
    principal dev[2], lead
    attribute tier: low | high | unused = low
    outcome read = any dev
    outcome write weight 3 = any dev and lead
    outcome wipe { tier = high } = deny
    outcome helper weight 0 { tier = unused } = lead";

fn column(document: &Value, field: &str) -> Value {
    document["profiles"].as_array().unwrap().iter().map(|profile| profile[field].clone()).collect()
}

#[test]
fn json_has_the_documented_fields() {
    let document = bank("measure", "--config strict --format json").exits(0).json();
    let profile = json!({"model": "examples/bank.auth", "config": "strict", "system_authority": 1.0, "separation": 1.0,
        "by_min_size": {"1": 2}, "unrealizable": 0, "complete": true,
        "principal_authority": {"teller": 0.5, "manager": 0.5, "cfo": 0.25, "on_call": 1.0}});
    assert!(close(&document, &json!({"version": 1, "profiles": [profile]})), "{document}");
}

#[test]
fn two_models_in_each_table_format() {
    let table = |format| on(TIERS, &format!("measure examples/bank.auth - --format {format}")).exits(0).stdout;
    assert_snapshot!(["text", "markdown", "csv"].map(table).join("\n"));
}

#[test]
fn by_splits_the_outcomes_of_positive_weight() {
    let document = on(TIERS, "measure - --by tier --format json").exits(0).json();
    assert_eq!(column(&document, "by"), json!([{"tier": "low"}, {"tier": "high"}]));
    assert_eq!(column(&document, "system_authority"), json!([1.0, 0.0]));
    assert_eq!(column(&document, "separation"), json!([1.75, null]));
    assert_eq!(column(&document, "unrealizable"), json!([0, 1]));
    assert_snapshot!(on(TIERS, "measure - --by tier").exits(0).stdout);
}

#[test]
fn by_takes_only_an_attribute() {
    assert_eq!(refusal(bank("measure", "--by amont --format json"))["help"], "did you mean `amount`?");
    assert_eq!(
        refusal(bank("measure", "--by shift --format json"))["message"],
        "`shift` is a state variable, not an attribute"
    );
}

#[test]
fn a_name_applies_to_the_models_that_have_it() {
    let both = |flags: &str| on(TIERS, &format!("measure - examples/bank.auth --format json {flags}"));
    assert_eq!(column(&both("--config relaxed").exits(0).json(), "model"), json!(["examples/bank.auth"]));
    let document = both("--config default --config strict --set dual_control=false").exits(0).json();
    assert_eq!(column(&document, "config"), json!(["default", "strict"]));
    assert_eq!(document["profiles"][1]["principal_authority"]["cfo"], 0.0);
    assert_eq!(refusal(both("--config relaxd"))["help"], "did you mean `relaxed`?");
}

#[test]
fn without_outcomes_every_measure_is_undefined() {
    let profile = on("principal a", "measure - --format json").exits(0).json()["profiles"][0].take();
    assert_eq!((&profile["system_authority"], &profile["separation"]), (&Value::Null, &Value::Null));
    assert_eq!(profile["principal_authority"], json!({"a": null}));
}

#[test]
fn a_small_score_is_not_shown_as_zero() {
    let text = on("principal a, b outcome big weight 99999 = a outcome small = b", "measure -").exits(0).stdout;
    assert!(text.ends_with("1.0e-5\n"), "{text}");
}
