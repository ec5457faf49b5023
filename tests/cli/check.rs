//! `check`, `import`, and how every command finds its input.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::run;
use crate::{on, refusal};

const TYPO: &str = "principal alice\noutcome go = alcie\n";
const TREE: &str = r#"<opsa-mef><define-fault-tree name="t"><define-gate name="top">
    <and><basic-event name="a"/><basic-event name="b"/></and></define-gate></define-fault-tree></opsa-mef>"#;

#[test]
fn a_sound_model_is_summed_up() {
    let text = "examples/multisig.auth: ok (6 principals, 1 outcome, 2 configurations, 3 assertions)\n";
    let check = |flags| on("", &format!("check examples/multisig.auth {flags}")).exits(0);
    assert_eq!(check("--deny-warnings").stdout, text);
    assert_eq!(check("--quiet").stdout, "");
    assert_eq!(check("--format json").json(), json!({"version": 1, "diagnostics": []}));
}

#[test]
fn errors_go_to_standard_error_and_later_models_are_still_checked() {
    let output = on(TYPO, "check - examples/multisig.auth").exits(2);
    assert!(output.stdout.starts_with("examples/multisig.auth: ok"));
    assert_snapshot!(output.stderr);
}

#[test]
fn every_command_gives_the_same_diagnostics_in_json() {
    let expected = refusal(on(TYPO, "check - --format json"));
    let place = ["severity", "file", "line", "column"].map(|field| &expected[field]);
    assert_eq!(json!(place), json!(["error", "<stdin>", 2, 14]));
    for command in ["coalitions", "blockers", "measure", "prove"] {
        assert_eq!(refusal(on(TYPO, &format!("{command} - --format json"))), expected);
    }
}

#[test]
fn the_diagnostics_of_all_models_form_one_document() {
    let document = on(TYPO, "check missing.auth - --format json").exits(2).json();
    assert_eq!(document["diagnostics"][0]["code"], "unreadable-file");
    assert_eq!(document["diagnostics"][1]["file"], "<stdin>");
}

#[test]
fn a_chosen_configuration_without_states_is_refused_before_any_result() {
    let model = "principal a setting on: bool admit on config up { on = true } config down { on = false }
        outcome o = a assert x: o needs a";
    for command in ["check", "coalitions", "measure", "prove"] {
        refusal(on(model, &format!("{command} - --format json")));
        assert_eq!(on(model, &format!("{command} -")).exits(2).stdout, "");
        on(model, &format!("{command} - --config up")).exits(0);
    }
}

#[test]
fn std_names_the_built_in_library() {
    on("", "check std/patterns").exits(0);
    assert!(refusal(on("", "check std/paterns --format json"))["help"].as_str().unwrap().contains("std/patterns"));
}

#[test]
fn standard_input_is_read_only_once() {
    for command in ["check", "measure", "import --from open-psa"] {
        assert_eq!(refusal(on("", &format!("{command} - - --format json")))["code"], "usage");
    }
}

#[test]
fn import_prints_a_model_or_wraps_it_in_json() {
    let model = on(TREE, "import --from open-psa -").exits(0).stdout;
    assert_eq!(on(&model, "coalitions - --format lines").exits(0).stdout, "a\tb\n");
    let document = on(TREE, "import --from open-psa - --format json --timeout 600").exits(0).json();
    assert_eq!(document, json!({"version": 1, "model": model, "diagnostics": []}));
}

#[test]
fn import_names_a_file_that_it_cannot_read() {
    let error = refusal(run(&["import", "--from", "open-psa", "missing.xml", "--format", "json"], ""));
    assert_eq!((&error["code"], &error["file"]), (&json!("unreadable-file"), &json!(null)));
    assert!(error["message"].as_str().unwrap().contains("`missing.xml`"));
}
