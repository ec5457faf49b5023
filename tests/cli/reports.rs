//! `prove` for CI: SARIF, JUnit and baselines.

use serde_json::json;

use crate::{bank, on, refusal, support};

const MODEL: &str = "principal a, `<b>&\"{0}`
setting open: bool = true
config loose {}
config tight { open = false }
outcome x = a and open or a and `<b>&\"{0}`
/// Nobody acts [alone](javascript:1).
assert two: x needs 2 of everyone
assert idle: x needs a when not open
assert `<b>&\"{0}`: `<b>&\"{0}` can x when open
";

#[test]
fn sarif_points_at_each_assertion_that_needs_attention() {
    let log = on(MODEL, "prove - --format sarif").exits(1).json();
    assert_eq!(log["version"], "2.1.0");
    let run = &log["runs"][0];
    let results = run["results"].as_array().unwrap();
    let summary: Vec<_> =
        results.iter().map(|r| json!([r["ruleId"], r["level"], r["partialFingerprints"]["authlens/v1"]])).collect();
    let odd = "<b>&\"{0}";
    let expected = json!([
        ["two", "error", "loose"],
        ["idle", "warning", "loose"],
        [odd, "error", "loose"],
        [odd, "warning", "tight"],
    ]);
    assert_eq!(json!(summary), expected);
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["region"], json!({"startLine": 7, "startColumn": 13, "endLine": 7, "endColumn": 34}));
    assert_eq!(place["artifactLocation"]["uri"], "%3Cstdin%3E");
    for result in results {
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
    }
    assert_eq!(run["tool"]["driver"]["rules"][0]["shortDescription"]["text"], "Nobody acts [alone] (javascript:1).");
    assert!(results[2]["message"]["text"].as_str().unwrap().starts_with("<b>&\"{{0}} fails"));
}

#[test]
fn junit_has_a_case_for_each_verdict() {
    let xml = on(MODEL, "prove - --format junit").exits(1).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let root = document.root_element();
    assert_eq!(["tests", "failures", "errors"].map(|name| root.attribute(name).unwrap()), ["6", "2", "0"]);
    let failures = document.descendants().filter(|node| node.has_tag_name("failure"));
    let failed: Vec<_> = failures
        .map(|node| ["classname", "name", "line"].map(|name| node.parent().unwrap().attribute(name).unwrap()))
        .collect();
    assert_eq!(failed, [["loose", "two", "7"], ["loose", "<b>&\"{0}", "9"]]);
}

#[test]
fn an_undecided_claim_is_no_pass() {
    let hard = &crate::budgets::endless();
    assert!(on(hard, "prove - open --format junit --timeout 0.3").exits(3).stdout.contains(r#"errors="1""#));
    let log = on(hard, "prove - open --format sarif --timeout 0.3").exits(3).json();
    assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

fn with_baseline(baseline: impl AsRef<[u8]>, model: &str, flags: &[&str]) -> support::Output {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known.json");
    std::fs::write(&path, baseline).unwrap();
    support::run(&[&["prove", "-", "--baseline", path.to_str().unwrap()], flags].concat(), model)
}

#[test]
fn a_baseline_accepts_only_its_own_failures() {
    let known = on(MODEL, "prove - --format json").exits(1).stdout;
    let again = with_baseline(&known, MODEL, &["--format", "json"]).exits(0).json();
    assert_eq!((&again["results"][0]["verdict"], &again["results"][0]["accepted"]), (&json!("fails"), &json!(true)));
    assert!(with_baseline(&known, MODEL, &[]).exits(0).stdout.contains("2 fail as in the baseline"));
    assert!(
        with_baseline(&known, MODEL, &["--format", "junit"])
            .exits(0)
            .stdout
            .contains(r#"failures="0" errors="0" skipped="2""#)
    );

    // The same assertion, failing in another configuration, is new.
    let log =
        with_baseline(&known, &MODEL.replace("open = false", "open = true"), &["--format", "sarif"]).exits(1).json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let states: Vec<_> = results.iter().filter_map(|result| result["baselineState"].as_str()).collect();
    assert_eq!(states, ["unchanged", "unchanged", "new", "new"]);

    let mended = with_baseline(&known, &MODEL.replace("a and open or ", ""), &[]).exits(0);
    assert!(mended.stderr.contains("1 failure of the baseline now holds"), "{}", mended.stderr);
}

#[test]
fn a_baseline_may_be_saved_by_any_shell() {
    let known = on(MODEL, "prove - --format json").stdout.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{known}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    with_baseline(utf16, MODEL, &[]).exits(0);
    with_baseline(format!("\u{feff}{known}"), MODEL, &[]).exits(0);
}

#[test]
fn another_kind_of_file_is_no_baseline() {
    for wrong in ["", "{}", r#"{"version": 2, "results": []}"#, &bank("coalitions", "--format json").stdout] {
        assert_eq!(refusal(with_baseline(wrong, MODEL, &["--format", "json"]))["code"], "invalid-baseline");
    }
}
