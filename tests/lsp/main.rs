//! The language server, driven over standard input and output.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod answers;
mod editor;
mod names;
#[path = "../support/mod.rs"]
mod support;

use editor::Editor;
use serde_json::{Value, json};

fn range(line: u32, from: u32, to: u32) -> Value {
    json!({"start": {"line": line, "character": from}, "end": {"line": line, "character": to}})
}

#[test]
fn a_life_from_initialize_to_exit() {
    let mut editor = Editor::unintroduced("1");
    assert_eq!(editor.request("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(editor.request("initialize", json!({}))["result"]["capabilities"]["hoverProvider"], true);
    editor.send("{not json");
    editor.notify("textDocument/didChange", json!({"textDocument": 7}));
    assert_eq!(editor.request("textDocument/hover", json!([]))["error"]["code"], -32602);
    assert_eq!(editor.request("workspace/symbol", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn input_that_is_not_the_protocol_ends_it() {
    support::run(&["lsp"], "").exits(1);
    for input in ["hello\n", "Content-Length: 99999999999999\r\n\r\n", "Content-Length: x\r\n\r\n{}"] {
        assert!(support::run(&["lsp"], input).exits(2).stderr.contains("Content-Length"));
    }
}

#[test]
fn errors_follow_the_typing() {
    let mut editor = Editor::start(&[]);
    editor.open("m.auth", "principal `😀`, alice\r\nstage s = (\r\noutcome x = `😀` and alcie\r\n");
    let found = editor.diagnostics("m.auth", &["syntax", "unknown-name"]);
    assert_eq!(found[1]["range"], range(2, 21, 26));
    assert!(found[1]["message"].as_str().unwrap().contains("did you mean `alice`?"));

    editor.change("m.auth", json!({"range": range(2, 21, 99), "text": "alice"}));
    editor.diagnostics("m.auth", &["syntax"]);
    editor.change("m.auth", json!({"range": range(1, 10, 11), "text": "alice"}));
    assert_eq!(editor.diagnostics("m.auth", &["unused-declaration"])[0]["severity"], 2);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("m.auth")}}));
    editor.diagnostics("m.auth", &[]);
}

#[test]
fn an_import_is_read_from_the_editor_before_the_disk() {
    let mut editor =
        Editor::start(&[("lib/people.auth", "principal alice"), ("lib/all.auth", "import \"people.auth\"")]);
    editor.open("m.auth", "import \"std/patterns\"\nimport \"lib/all.auth\"\noutcome x = alice");
    editor.diagnostics("m.auth", &[]);
    editor.open("lib/people.auth", "principal bob");
    editor.diagnostics("m.auth", &["unknown-name"]);

    editor.change("lib/people.auth", json!({"text": "principal alice\ngroup g = nobody"}));
    let found = editor.diagnostics("m.auth", &["unknown-name"])[0].take();
    assert_eq!(found["range"], range(1, 7, 21));
    assert!(found["message"].as_str().unwrap().starts_with("in people.auth:2: "));
    assert_eq!(editor.brief(&found["relatedInformation"][0]["location"]), "lib/people.auth:1:10");
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("lib/people.auth")}}));
    editor.diagnostics("m.auth", &[]);
}

#[test]
fn an_import_that_changes_on_disk_is_read_again() {
    let mut editor = Editor::start(&[("people.auth", "principal alice")]);
    editor.open("m.auth", "import \"people.auth\"\noutcome x = alice");
    editor.diagnostics("m.auth", &[]);
    std::fs::write(editor.folder.path().join("people.auth"), "principal bob").unwrap();
    editor.diagnostics("m.auth", &["unknown-name"]);
    std::fs::remove_file(editor.folder.path().join("people.auth")).unwrap();
    editor.wait(|message| message["params"]["diagnostics"][0]["code"] == "unreadable-file");
}

#[test]
fn a_table_has_its_errors_in_its_own_file_and_a_family_one_hint() {
    let mut editor = Editor::start(&[("t.csv", "id,boss\nana,bo\n")]);
    editor.open(
        "m.auth",
        "table t from \"t.csv\" { id: principal, boss: member }\noutcome x = any t\nassert a(u in t): u can x",
    );
    assert_eq!(editor.diagnostics("m.auth", &["unknown-member"])[0]["range"], range(0, 38, 42));
    assert_eq!(editor.diagnostics("t.csv", &["unknown-member"])[0]["range"], range(1, 4, 6));
    std::fs::write(editor.folder.path().join("t.csv"), "id,boss\nana,bo\nbo\n").unwrap();
    editor.diagnostics("t.csv", &[]);
    let hints = editor.request("textDocument/inlayHint", json!({"textDocument": {"uri": editor.uri("m.auth")}}));
    assert_eq!((&hints["result"][0]["label"], hints["result"].get(1)), (&json!("holds for 2 of 2"), None));
}

#[cfg(unix)]
#[test]
fn a_model_cannot_import_the_servers_input() {
    let mut editor = Editor::start(&[]);
    editor.open("untitled:1", "import \"/dev/stdin\"");
    editor.diagnostics("untitled:1", &["unreadable-file"]);
}

#[test]
fn formatting() {
    let mut editor = Editor::start(&[]);
    let mut format = |text| editor.at("formatting", "m.auth", text, json!({}))["result"].take();
    assert_eq!(format("principal a,b"), json!([{"range": range(0, 0, 13), "newText": "principal a, b\n"}]));
    assert_eq!(format("principal a, b\n"), json!([]));
    assert_eq!(format("principal   a,"), Value::Null);
}

#[test]
fn every_request_is_answered_at_every_place_of_a_broken_text() {
    let text = "import \"std/gate\" as g\nstage é(k: a | b) = some `p q` in g.user { k in {a, // c\r g. == \"";
    let mut editor = Editor::start(&[]);
    for (at, _) in text.char_indices() {
        for method in ["completion", "hover", "definition", "references", "prepareRename", "rename"] {
            let answer =
                editor.at(method, "m.auth", &format!("{}^{}", &text[..at], &text[at..]), json!({"newName": "z"}));
            assert!(answer.get("result").is_some() || answer["error"]["code"] == -32803, "{answer}");
        }
    }
}
