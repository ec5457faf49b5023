//! `risk`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{on, refusal};

const WALLET: &str = "
    principal holder[3], provider, notary
    control {holder[1], holder[2]} by provider
    cost provider = 2_500.5  cost everyone = 2_000
    chance holder = 0.05  chance provider = 0.002
    absence everyone = 0.01
    outcome spend = 2 of holder or (2 of holder and notary)
    outcome wipe = false";

fn first(model: &str) -> Value {
    on(model, "risk - --format json").exits(0).json()["results"][0].take()
}

#[track_caller]
fn assert_nine_digits(got: &Value, expected: f64) {
    assert!((got.as_f64().unwrap() / expected - 1.0).abs() < 1e-10, "{got} is not {expected}");
}

#[test]
fn text_ranks_the_principals() {
    assert_snapshot!(
        ["", "spend --top 1"].map(|flags| on(WALLET, &format!("risk - {flags}")).exits(0).stdout).join("\n")
    );
}

#[test]
fn json_has_only_the_kinds_that_the_model_has() {
    let principals = json!({"a": {"with": 0.25, "without": 0.0}, "b": {"with": 0.5, "without": 0.0}});
    let expected = json!({"config": "default", "outcome": "x",
        "compromise": {"probability": 0.125, "principals": principals}, "complete": true});
    assert_eq!(first("principal a, b outcome x = a and b chance a = 0.5 chance b = 0.25"), expected);
}

#[test]
fn what_is_not_known_is_refused() {
    let code = |model| refusal(on(model, "risk - --format json"))["code"].clone();
    assert_eq!(code("principal a outcome x = a"), "no-figures");
    assert_eq!(code("principal a[1..] outcome x = any a cost a = 1"), "size-needed");
    for kind in ["cost", "chance", "absence"] {
        let model = format!("principal a, b[2] outcome fine = a outcome x = a or all b {kind} a = 1");
        let error = refusal(on(&model, "risk - --format json"));
        assert_eq!(error["message"], format!("`b[1]` and 1 more matter to `x`, and have no `{kind}`"));
    }
}

#[test]
fn a_probability_below_the_range_of_a_float_is_not_zero() {
    let model = "principal t[2000] outcome x = all t chance t = 0.1";
    assert!(on(model, "risk -").exits(0).stdout.contains("compromise   1e-2000\n"));
    assert!(on(model, "risk - --format json").exits(0).stdout.contains("e-200"));
}

/// By symmetry, an odd number of fair coins has a majority half the time, and so has a mix of mirrored coins.
#[test]
fn large_classes_keep_their_digits() {
    let fair = first("principal t[40_001] outcome x = 20_001 of t chance t = 0.5");
    assert_nine_digits(&fair["compromise"]["probability"], 0.5);
    let mirrored = "principal a[10_000], b[10_000], c outcome x = 10_001 of everyone
        chance a = 0.3 chance b = 0.7 chance c = 0.5";
    assert_nine_digits(&first(mirrored)["compromise"]["probability"], 0.5);
    let weighted = "principal a[10_000], b[10_001] outcome x = 15_001 of [each a: 2, each b] chance everyone = 0.5";
    assert_nine_digits(&first(weighted)["compromise"]["probability"], 0.5);
    let shared = "principal t[10_001], a, b outcome x = (5_001 of t and a) or (any t and b) chance everyone = 0.5";
    assert_nine_digits(&first(shared)["compromise"]["probability"], 0.625);
}

#[test]
fn a_budget_that_runs_out_gives_no_figure() {
    let weights: Vec<String> = (1..=90u64).map(|n| format!("t[{n}]: {}", n.pow(7) % 999_999_937)).collect();
    let model = format!("principal t[90] outcome x = 20_000_000_000 of [{}] chance t = 0.5", weights.join(", "));
    let document = on(&model, "risk - --format json --timeout 1").exits(3).json();
    assert_eq!(document["results"], json!([{"config": "default", "outcome": "x", "complete": false}]));
}

#[test]
fn what_only_a_figure_reads_is_not_unused() {
    let model = "principal a, b group rich = {a, b} outcome x = a cost rich = 5";
    let warnings = on(model, "check - --format json").exits(0).json()["diagnostics"].take();
    let messages: Vec<&Value> = warnings.as_array().unwrap().iter().map(|warning| &warning["message"]).collect();
    assert_eq!(messages, ["the principal `b` is never used"]);
}
