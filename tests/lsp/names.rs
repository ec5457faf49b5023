//! Definitions, references, renaming and completion.

use serde_json::{Value, json};

use crate::editor::Editor;

const PEOPLE: &str = "principal alice, bob\nstate shift: day | night\n";
const FILES: &[(&str, &str)] = &[
    ("lib/people.auth", PEOPLE),
    ("other/user.auth", "import \"../lib/people.auth\" as p\noutcome y = p.alice and p.shift == night"),
    ("other/stranger.auth", "principal alice\nstate shift: day | night\noutcome z = alice"),
];
const IMPORT: &str = "import \"lib/people.auth\" as p\n";

#[test]
fn definitions() {
    let mut editor = Editor::start(FILES);
    for (text, expected) in [
        ("outcome x = bo^b", "lib/people.auth:0:17"),
        ("outcome x = p . ^alice", "lib/people.auth:0:10"),
        ("outcome x = ^p.alice", "m.auth:0:28"),
        ("admit shift in {day, night^}", "lib/people.auth:1:19"),
        ("principal bob outcome x = bo^b", "m.auth:1:10"),
        ("stage s(bob) = some bob in bo^b { bob }", "m.auth:1:8"),
        ("stage s(bob) = some bob in bob { bo^b }", "m.auth:1:20"),
        ("stage broken = (\noutcome x = bo^b", "lib/people.auth:0:17"),
        ("import \"other/us^er.auth\"", "other/user.auth:0:0"),
    ] {
        let answer = editor.at("definition", "m.auth", &format!("{IMPORT}{text}"), json!({}));
        assert_eq!(editor.brief(&answer["result"]), expected, "{text}");
    }
    assert_eq!(editor.at("definition", "m.auth", "outcome x = ^nobody", json!({}))["result"], Value::Null);
}

#[test]
fn the_standard_library_opens_as_a_file_for_as_long_as_the_server_runs() {
    let mut editor = Editor::start(&[]);
    let text = "import \"std/patterns\"\nprincipal a\noutcome x = maker_^checker(a, a)";
    let found = editor.at("definition", "m.auth", text, json!({}))["result"].take();
    let uri = found["uri"].as_str().unwrap();
    let path = percent_encoding::percent_decode_str(uri).decode_utf8().unwrap();
    let path = path.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" }).unwrap();
    let source = std::fs::read_to_string(path).unwrap();
    let line = source.lines().nth(found["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.starts_with("stage maker_checker("), "{line}");

    let marked = source.replacen("= distinct_approvers", "= ^distinct_approvers", 1);
    assert_eq!(editor.at("definition", uri, &marked, json!({}))["result"]["uri"], uri);
    assert_eq!(editor.at("prepareRename", uri, &marked, json!({}))["error"]["code"], -32803);
    drop(editor);
    assert!(!std::path::Path::new(path).exists());
}

#[test]
fn references_are_found_in_files_that_are_not_open() {
    let mut editor = Editor::start(FILES);
    let mut find = |with_declaration: bool| {
        let context = json!({"context": {"includeDeclaration": with_declaration}});
        let answer = editor.at("references", "lib/people.auth", &PEOPLE.replace("alice", "^alice"), context);
        answer["result"].as_array().unwrap().iter().map(|it| editor.brief(it)).collect::<Vec<_>>()
    };
    assert_eq!(find(true), ["lib/people.auth:0:10", "other/user.auth:1:14"]);
    assert_eq!(find(false), ["other/user.auth:1:14"]);
}

/// The edits, or the reason for a refusal.
fn rename(text: &str, new: &str) -> String {
    let mut editor = Editor::start(FILES);
    let answer = editor.at("rename", "m.auth", &format!("{IMPORT}{text}"), json!({"newName": new}));
    let Some(changes) = answer["result"]["changes"].as_object() else { return answer["error"]["message"].to_string() };
    let edits = changes.iter().flat_map(|(uri, edits)| edits.as_array().unwrap().iter().map(move |edit| (uri, edit)));
    let brief = |(uri, edit): (&String, &Value)| {
        format!("{} {}", editor.brief(&json!({"uri": uri, "range": edit["range"]})), edit["newText"].as_str().unwrap())
    };
    edits.map(brief).collect::<Vec<_>>().join(", ")
}

#[test]
fn renaming_changes_each_use_and_no_namesake() {
    assert_eq!(
        rename("stage s(alice) = alice outcome x = s(^alice) // alice", "ana b"),
        "lib/people.auth:0:10 `ana b`, m.auth:1:37 `ana b`, other/user.auth:1:14 `ana b`"
    );
    assert_eq!(rename("outcome x = ^p.bob", "state"), "m.auth:0:28 `state`, m.auth:1:12 `state`");
    assert_eq!(
        rename("stage s(k: day | ^night) = k == night", "late"),
        "lib/people.auth:1:19 late, m.auth:1:17 late, m.auth:1:31 late, other/user.auth:1:35 late"
    );
}

#[test]
fn renaming_never_changes_a_meaning() {
    for (text, new, reason) in [
        ("outcome x = ^alice", "bob", "is taken"),
        ("stage s(k) = k and ^alice", "k", "is taken"),
        ("principal ^carol outcome x = carol and bob", "bob", "is taken"),
        ("principal ^carol outcome x = carol or allow", "allow", "is taken"),
        ("outcome x = ^alice\nstage s = (alice", "ana", "an error hides what `alice` means in m.auth:3"),
        ("outcome x = ^alice", "a`b", "no backtick"),
        ("import \"std/gate\" outcome x = ^agent", "bot", "standard library"),
        ("import \"std/gate\" state s: ^read | skim", "peruse", "standard library"),
    ] {
        let answer = rename(text, new);
        assert!(answer.contains(reason), "{text}: {answer}");
    }
}

#[test]
fn completion_follows_the_context() {
    let mut editor = Editor::start(FILES);
    let mut offered = |text: &str| {
        let answer = editor.at("completion", "m.auth", &format!("{IMPORT}principal `c d`\n{text}"), json!({}));
        let items = answer["result"]["items"].as_array().unwrap();
        items.iter().map(|item| item["label"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let anything = offered("stage s(maker, k: int) = some m in maker { al^");
    assert!(anything.starts_with("maker k m `c d` alice bob shift p admit all"), "{anything}");
    assert_eq!(offered("outcome x = p.^"), "alice bob shift");
    for text in
        ["admit shift == ^", "admit p.shift in {day, n^", "outcome x { shift = ^", "stage s(k: day | night) = k < ^"]
    {
        assert_eq!(offered(text), "day night", "{text}");
    }
    let paths = offered("import \"^");
    assert!(paths.contains("std/patterns") && paths.contains("lib/people.auth"), "{paths}");
    assert_eq!([offered("stage ^"), offered("admit true // al^")], ["", ""]);
}
