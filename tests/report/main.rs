//! `report`: the file, its exit codes and its text. `browser.cjs` tests what a browser makes of it.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use support::{Output, run};

/// Prints the page, for a command line whose arguments hold no spaces.
#[track_caller]
fn page(model: &str, line: &str) -> Output {
    run(&format!("report -o - {line}").split_whitespace().collect::<Vec<_>>(), model)
}

#[track_caller]
fn to_file(file: &Path, args: &[&str], model: &str) -> Output {
    run(&[&["report", "-o", file.to_str().unwrap()], args].concat(), model)
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
#[ignore = "needs Chromium and Node.js: run .ci/check-report"]
fn the_page_works_in_a_browser() {
    let binary = std::env::var_os("AUTHLENS").unwrap_or(env!("CARGO_BIN_EXE_authlens").into());
    let mut node = Command::new("node");
    node.args(["--test-reporter=spec", "tests/report/browser.cjs"]).env("AUTHLENS", binary);
    assert!(node.current_dir(env!("CARGO_MANIFEST_DIR")).status().unwrap().success());
}

#[test]
fn a_failing_claim_is_exit_1_and_the_page_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bank.html");
    let said = to_file(&file, &["examples/bank.auth"], "").exits(1).stdout;
    assert!(said.ends_with("bank.html (2 configurations, 1 failing claim)\n"), "{said}");
    let written = fs::read_to_string(&file).unwrap();
    assert!(written.contains(r#"<meta name="authlens-report-version" content="1">"#));
    assert!(written.contains(r#"<meta name="authlens-report-complete" content="true">"#));
    assert!(written.contains("{on_call} can realise large_wire by break_glass"));
    assert_eq!(written, page("", "examples/bank.auth --threads 1").stdout);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    let document = to_file(&file, &["examples/bank.auth", "--config=relaxed", "--format=json"], "").exits(0).json();
    assert_eq!(
        document,
        json!({"version": 1, "file": file, "configurations": 1, "failing_claims": 0, "diagnostics": []})
    );
}

#[test]
fn entries_give_sets_routes_and_what_is_left_out() {
    let model = "principal a[3], b state late: bool route desk when late = any a and b
        outcome pay outcome never = deny outcome free weight 0 = allow";
    let sets = |sets: Value, note| json!({"sets": sets, "note": note});
    let pay = json!([["a[1] + b", "by desk, when late"], ["a[2] + b", "by desk, when late"]]);
    assert_eq!(
        data(&page(model, "- --limit 2").exits(0).stdout)[0]["entries"],
        json!([
            {"size": "2", "classes": [0, 1], "alone": [], "values": [["late", "true"]], "coalitions": sets(pay, "the first 2 of 3"),
             "blockers": sets(json!([["b", ""], ["a[1] + a[2] + a[3]", ""]]), "")},
            {"size": "none", "classes": [], "alone": [], "values": [], "coalitions": sets(json!([]), "nobody can realise it"),
             "blockers": sets(json!([]), "nothing to block")},
            {"size": "0", "classes": [], "alone": [], "values": [], "coalitions": sets(json!([["(nobody)", ""]]), ""),
             "blockers": sets(json!([]), "nobody can block it")},
        ])
    );
}

#[test]
fn the_page_names_its_scenario() {
    let text = page("", "examples/bank.auth --set dual_control=false --given shift==day").exits(0).stdout;
    assert!(text.contains("<code>dual_control = false</code>") && text.contains("<code>shift==day</code>"));
}

#[test]
fn a_model_with_nothing_in_it_has_a_page() {
    let text = page("", "-").exits(0).stdout;
    assert!(text.contains("The model has no principals.") && !text.contains(r#"id="plot""#));
}

#[test]
fn a_spent_budget_marks_the_page_incomplete() {
    let stages = (1..=60).map(|n| format!("stage s{n}(s) = s{0}(s) and s{0}(s except x[{n}])\n", n + 1));
    let model = format!(
        "principal x[70] {} stage s61(s) = any s outcome endless = s1(x) assert open: endless needs x[2]",
        stages.collect::<String>()
    );
    for budget in ["--timeout 0", "--timeout 0.2", "--memory-limit 60M"] {
        let text = page(&model, &format!("- {budget}")).exits(3).stdout;
        assert!(text.contains(r#"<meta name="authlens-report-complete" content="false">"#), "{budget}");
        assert!(text.contains("<strong>Incomplete:</strong>") && !text.contains("tag holds"), "{budget}");
    }
    let text = page(&model, "- --memory-limit 60M").stdout;
    assert_eq!(data(&text)[0]["entries"][0]["size"], "undecided");
    assert!(text.contains("unknown: 1"));
}

#[test]
fn bad_input_leaves_an_earlier_page_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    to_file(&file, &["-"], "principal a").exits(0);
    let earlier = fs::read_to_string(&file).unwrap();
    assert!(to_file(&file, &["-"], "outcome o = nobody").exits(2).stderr.contains("`nobody`"));
    assert_eq!(fs::read_to_string(&file).unwrap(), earlier);
}

#[test]
fn a_wrong_destination_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [main, imported] = ["main.auth", "imported.auth"].map(|name| folder.path().join(name));
    fs::write(&main, r#"import "imported.auth""#).unwrap();
    fs::write(&imported, "principal a").unwrap();
    for (file, why) in [
        (&*main, "it is the input"),
        (&imported, "is not a report"),
        (folder.path(), "it is a folder"),
        (&folder.path().join("missing/page.html"), "its folder does not exist"),
    ] {
        let said = to_file(file, &[main.to_str().unwrap()], "").exits(2).stderr;
        assert!(said.contains(why), "{said}");
    }
    assert_eq!(fs::read_to_string(&imported).unwrap(), "principal a");
    assert_eq!(page("", "- --format json").exits(2).json()["diagnostics"][0]["code"], "usage");
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_private_file_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["page.html", "link.html"].map(|name| folder.path().join(name));
    fs::write(&file, "").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    to_file(&link, &["-"], "").exits(0);
    assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().starts_with("<!DOCTYPE html>"));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn names_are_never_markup() {
    let text = page("", "tests/report/hostile.auth").exits(1).stdout;
    for markup in ["<img", "<script>", "<!--", "<b>", "<i>", "<u>", "<hr>", "<iframe", "<a href=x", "\" onmouseover"] {
        assert!(!text.contains(markup), "{markup}");
    }
    assert_eq!(data(&text)[0]["outcomes"][0]["name"], "</td><h1>");
    let text =
        page("principal `a\u{202e}` /// \u{1b}\u{202e}\n outcome `o\u{202e}` = any everyone", "-").exits(0).stdout;
    assert!(text.contains("202e") && !text.contains(['\u{202e}', '\u{1b}']));
}

const THRESHOLDS: &str = "principal holder[3], provider
    control holder[1] by provider
    setting need: 1..3 = 2
    config two {}
    config three { need = 3 }
    outcome spend = need of holder
    chance holder = 0.1
    chance provider = 0.5";

#[test]
fn risk_is_plotted_and_ranked_only_where_there_are_figures() {
    let written = page(&format!("{THRESHOLDS} absence everyone = 0.01"), "-").exits(0).stdout;
    let plot = written.split(r#"<svg class="risk-plot""#).nth(1).unwrap().split("</svg>").next().unwrap();
    assert_eq!(plot.matches(r#"<circle class="dot""#).count(), 2);
    assert!(
        written.contains(r#"three</th><td data-title="Compromise">0.0055</td><td data-title="Loss">0.02</td>"#),
        "{written}"
    );
    let position = |name: &str| written.rfind(&format!(r#"<th scope="row">{name}</th><td style"#)).unwrap();
    assert!(position("each of holder[2..3]") < position("holder[1]"));
    assert!(!page("", "examples/bank.auth").stdout.contains("risk"));
}

#[test]
fn a_missing_figure_or_size_leaves_the_rest_of_the_page() {
    let written = page(&format!("{THRESHOLDS} absence holder = 0.01"), "-").exits(0).stdout;
    assert!(
        written.contains(r#">0.0055</td><td data-title="Loss">unknown</td>"#)
            && written.contains("and has no `absence`")
    );
    assert_eq!(data(&written), data(&page(THRESHOLDS, "-").exits(0).stdout));
    let open = page("principal h[1..] outcome x = 2 of h chance h = 0.5", "-").exits(0).stdout;
    assert!(open.contains("depends on the sizes of its open classes"));
}
