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

/// What follows the last blank line.
fn remarks(model: &str) -> String {
    on(model, "measure -").exits(0).stdout.rsplit("\n\n").next().unwrap().to_owned()
}

#[test]
fn each_kind_of_change_between_configurations_is_named() {
    let model = "principal a, b, c
        setting new: bool = false config before {} config after { new = true } config again { new = true }
        outcome separated = a and (b or not new)
        outcome concentrated = a and (c or new)
        outcome replicated = a or (new and b)
        outcome withdrawn = a or (not new and c)
        outcome moved = match { new => b, else => a }
        outcome opened = new and a
        outcome closed = not new and a
        outcome larger_way_in = a or (new and b and c)
        outcome helper weight 0 = a and (b or not new)";
    assert_eq!(
        remarks(model),
        "from before to after
  separated: a larger minimum size for 1 outcome; adds b
  concentrated: a smaller minimum size for 1 outcome; drops c
  replicated: more holders at the same minimum size for 1 outcome; adds b
  withdrawn: fewer holders at the same minimum size for 1 outcome; drops c
  moved: other holders at the same minimum size for 1 outcome; adds b; drops a
  opened: a coalition, where there was none, for 1 outcome
  closed: no coalition any more for 1 outcome
from after to again
  same: every outcome keeps its minimum size and its holders
in before
  replicated: a and c are alternative holders of 1 outcome, each alone
in after and again
  replicated: a and b are alternative holders of 1 outcome, each alone
"
    );
}

#[test]
fn alternative_holders_can_take_each_others_place() {
    let model = "principal root, child[2], user, key[2]
        outcome read = root or any child
        outcome write = (root or any child) and user
        outcome together = any key and user";
    let expected = "in default\n  replicated: root and child are alternative holders of 2 outcomes\n";
    assert_eq!(remarks(model), expected);
}

#[test]
fn the_three_products_fit_100_columns() {
    let text = on("", "measure std/codex-modes std/opencode-modes std/gemini-modes").exits(0).stdout;
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with("  ") && line.contains('░')).count(), 13);
    assert!(text.contains("from yolo to yolo-review\n  separated: "), "{text}");
}

#[test]
fn a_rare_size_keeps_a_cell_of_the_bar() {
    let many: String = (0..99).map(|n| format!("outcome o{n} = a[1] ")).collect();
    let text = on(&format!("principal a[5] {many} outcome rare = all a"), "measure -").exits(0).stdout;
    assert!(text.contains(" ░░░░░░░░░░░█  1: 99, 5: 1\n"), "{text}");
}
