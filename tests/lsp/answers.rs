//! What needs the solver: hovers and verdicts.

use serde_json::{Value, json};

use crate::editor::Editor;

const MODEL: &str = "principal a, t[3]
setting strict: bool = true
config tight {}
config lax { strict = false }
/// Sends *money*.
outcome ^x = a and (strict implies 2 of t)
assert two: x needs 2 of everyone
assert signed: x needs a
";

fn hover(editor: &mut Editor, marked: &str) -> String {
    editor.at("hover", "m.auth", marked, json!({}))["result"]["contents"]["value"].as_str().unwrap().to_owned()
}

fn labels(editor: &mut Editor) -> Vec<String> {
    let hints = editor.request("textDocument/inlayHint", json!({"textDocument": {"uri": editor.uri("m.auth")}}));
    let brief = |hint: &Value| format!("{} {}", hint["position"]["line"], hint["label"].as_str().unwrap());
    hints["result"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_hover_shows_an_outcomes_smallest_coalitions() {
    let text = hover(&mut Editor::start(&[]), MODEL);
    let listed = "tight: 3 minimal coalitions\n  {a, t[1], t[2]}\n  {a, t[1], t[3]}\n  {a, t[2], t[3]}\n\
                  lax: 1 minimal coalition\n  {a}\n";
    assert!(text.contains(listed) && text.contains(r"Sends \*money\*."), "{text}");
}

#[test]
fn each_assertion_has_its_verdict_in_place() {
    let mut editor = Editor::start(&[]);
    editor.open("m.auth", &MODEL.replace('^', ""));
    let failure = editor.diagnostics("m.auth", &["claim-fails"])[0].take();
    assert_eq!(failure["message"], "two fails in lax: {a} can realise x");
    assert_eq!(failure["range"], crate::range(6, 12, 33));
    assert_eq!(labels(&mut editor), ["6 fails in lax; holds in tight", "7 holds"]);
    let text = hover(&mut editor, &MODEL.replace('^', "").replace("two", "t^wo"));
    assert!(text.contains("tight: holds\nlax: fails: {a} can realise x"), "{text}");
}

#[test]
fn what_is_not_decided_is_not_said_to_hold() {
    let mut editor = Editor::with_timeout("0", &[]);
    assert!(hover(&mut editor, MODEL).contains("tight: not known within the editor's budget"));
    assert_eq!(labels(&mut editor), ["6 unknown", "7 unknown"]);

    let mut editor = Editor::start(&[]);
    editor.open("m.auth", "principal a\nadmit false\noutcome x = a\nassert safe: a cannot x");
    editor.diagnostics("m.auth", &["no-admissible-state"]);
    assert_eq!(labels(&mut editor), ["3 unknown"]);
}

#[test]
fn solving_holds_up_nothing_and_an_edit_ends_it() {
    let endless = "principal p[60]\nstage s(left) = some one in left { s(left except one) or all left }\n\
                   outcome x = s(p)\nassert c: x needs p[1]\n";
    let mut editor = Editor::with_timeout("100000", &[]);
    editor.open("m.auth", endless);
    let document = json!({"uri": editor.uri("m.auth")});
    let hints = editor.begin("textDocument/inlayHint", json!({"textDocument": document}));
    let outline = editor.request("textDocument/documentSymbol", json!({"textDocument": document}));
    assert_eq!(outline["result"].as_array().unwrap().len(), 4);

    editor.change("m.auth", json!({"text": MODEL.replace('^', "")}));
    assert_eq!(editor.wait(|message| message["id"] == hints)["error"]["code"], -32801);
    editor.diagnostics("m.auth", &["claim-fails"]);
}
