//! What users see for each error: the source, then the rendered message.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod common;

use std::collections::BTreeSet;
use std::path::Path;

use authlens_grammar::source::MAX_FILE_BYTES;
use authlens_grammar::{
    Diagnostic, Extras, Failure, MemoryLoader, Root, Sources, Span, check, read_with_tables, suggest,
};
use common::*;

const LIBRARY: [(&str, &str); 11] = [
    ("staff.csv", "id,boss,n\nann,,1\nbob,ann,x\n"),
    ("prices.csv", "id,n\nann,1\nbob,20\n"),
    ("twice.csv", "id,id\na,b\n"),
    ("ragged.csv", "id,n\na,b,c\n"),
    ("nameless.csv", "id,n\n,1\n"),
    ("same.csv", "id\nann\nANN\n"),
    ("left.auth", "principal p"),
    ("right.auth", "principal p"),
    ("needy.auth", "stage s = q"),
    ("other/left.auth", "principal p"),
    ("std/patterns", "stage two(s) = 2 of s"),
];

fn refuse(source: &[u8]) -> Failure {
    let mut files = vec![("main.auth", source)];
    files.extend(LIBRARY.map(|(name, text)| (name, text.as_bytes())));
    check_files(&files, &Extras::default()).expect_err(&String::from_utf8_lossy(source))
}

/// Each source must give one error, with this code.
fn snapshot(code: &str, sources: &[&[u8]]) {
    let cases = sources.iter().map(|source| {
        let failure = refuse(source);
        assert_eq!(failure.diagnostics.iter().map(|error| error.code).collect::<Vec<_>>(), [code], "{failure}");
        let shown: String = String::from_utf8_lossy(source).replace('\0', "␀").chars().take(200).collect();
        format!("{shown}\n\n{failure}\n")
    });
    let text = cases.collect::<Vec<_>>().join("\n========\n");
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, { insta::assert_snapshot!(code, text) });
}

macro_rules! cases {
    ($($test:ident: [$($source:expr),+ $(,)?])+) => {
        $(#[test]
        fn $test() {
            snapshot(&stringify!($test).replace('_', "-"), &[$(AsRef::<[u8]>::as_ref(&$source)),+]);
        })+
    };
}

cases! {
    ambiguous_member: ["principal Ann, ANN\ntable t from \"staff.csv\" { boss: member }"]
    duplicate_column: ["table t from \"twice.csv\" { id }"]
    duplicate_key: ["table t from \"same.csv\" { id: principal }"]
    invalid_cell: ["table t from \"staff.csv\" { n: int }"]
    invalid_column: ["table t from \"staff.csv\" { id: person }"]
    invalid_key: ["table t from \"nameless.csv\" { id: principal }"]
    malformed_row: ["table t from \"ragged.csv\" { id, n }"]
    missing_column: ["table t from \"staff.csv\" { name }"]
    no_such_cell: ["principal eve\ntable t from \"staff.csv\" { id: principal, boss: member }\noutcome x(u in t when eve.boss == u) = u"]
    not_one_member: ["table t from \"staff.csv\" { id: principal, boss: member }\ngroup g = t\noutcome x(u in t when g.boss == u) = u"]
    unknown_column: ["table t from \"staff.csv\" { id: principal }\noutcome x(u in t) = any u.boss"]
    unknown_member: ["principal ann\ntable t from \"staff.csv\" { id: member }"]
    unknown_outcome: ["table t from \"staff.csv\" { id: principal }\nprincipal eve\noutcome x(u in t) = u\nassert a: eve cannot x(eve)"]
    variable_in_binders: ["table t from \"staff.csv\" { id: principal }\nstate s: bool\noutcome x(u in t when s) = u"]
    too_many_bindings: [format!("principal p\noutcome x(\n{}z in {{p}}) = true", (0..64).map(|n| format!("a{n} in {{p}},\n")).collect::<String>())]
}

cases! {
    invalid_figure: [
        "principal a\nchance a = 1.5",
        format!("principal a\ncost a = 0.{}", "1".repeat(31)),
        "table t from \"prices.csv\" { id: principal, n: int }\nabsence u = u.n for u in t",
    ]
    figure_for_role: ["principal a\nrole key\ncontrol key by a\ncost {a, key} = 5"]
}

cases! {
    nested_run: [
        "principal a\nstage later = eventually { a }\noutcome x = eventually { later }",
        "principal a, b\ncontrol b by unopposed { a }",
    ]
    var_group_not_allowed: [
        "principal a\nvar group g = {a}\ncost g = 1",
        "principal a\nvar group g = {a}\nstage s(p) = p\nstage t(q) = s(q except a)\noutcome x = t(g)",
        "table t from \"staff.csv\" { id: principal }\nvar group g = t\nstage s(p) = p.id == p\noutcome x = s(g)",
        "principal a\nvar group g = {a}\ngroup h = g\ncontrol p by a for p in h",
        "principal a\nvar group g = {a}\nstage s(p) = any { u for u in everyone when u in p }\noutcome x = s(g)",
    ]
    ambiguous_name: ["import \"left.auth\"\nimport \"right.auth\"\noutcome x = p"]
    argument_count: [
        "principal a\nstage s(p, q) = p and q\noutcome x = s(a)",
        "principal a, b\nstage s(p) = any p\noutcome x = s(a, b)",
    ]
    attribute_not_allowed: [
        "attribute big: bool = false\nadmit big",
        "attribute big: bool = false\ncondition inner = big\ncondition outer = not inner\nprincipal a when outer",
    ]
    cycle: ["condition p = q\ncondition q = r\ncondition r = p", "group g = {g}"]
    duplicate_assignment: ["setting s: bool\nconfig c { s = true, s = false }"]
    duplicate_name: [
        "principal a\nstage a(p) = p\noutcome x = a(a)",
        "stage s(p, p) = p",
        "route r = true\nroute r = false",
        "import \"left.auth\" as m\nimport \"std/patterns\" as m",
    ]
    duplicate_value: ["state s: day | night | day"]
    else_not_last: ["outcome x = match { else => true, true => false }"]
    empty_class: ["principal t[0]\noutcome x = t[1]"]
    empty_range: ["setting n: 5..3 = 4"]
    encoding: [b"principal ren\xE9", b"r\0o\0l\0e\0", b"\xFF\xFEr\0\x00\xD8"]
    file_too_large: [vec![b'/'; MAX_FILE_BYTES + 1]]
    foreign_syntax: [
        "principal a, b\noutcome x = a && b",
        "principal a, b\noutcome x = a || b",
        "principal a, b\noutcome x = a | b",
        "state s: bool\nadmit !s",
        "state s: day | night\nadmit s = day",
        "state s: day | night\nstage t = match { s = day => true }",
        "# people\nprincipal a # one\noutcome x = a",
        "/* several\n   lines */ principal a",
        "principal a;\noutcome x = a;",
        "outcome x = match { true -> true }",
    ]
    index_out_of_range: ["principal t[2]\noutcome x = t[0]"]
    integer_too_large: ["state n: 0..1_000_000_000_000_000_001"]
    invalid_name: ["principal ``"]
    invalid_value: [
        "state s: day | night\nadmit s == nigth",
        "setting n: 1..5 = 9",
        "setting on: bool = yes",
        "setting on: boolean = true",
        "state s: `true` | other\nadmit s == true",
        "state s: day | night\nadmit s in {}",
    ]
    keyword_as_name: ["principal alice, config", "setting m: all | few = few", "config c {\n  role = admin,\n}"]
    missing_quantifier: ["principal teller[2]\noutcome x = teller", "group staff = {}\noutcome x = staff"]
    missing_value: ["setting s: bool", "setting s: bool\nconfig c {}", "attribute n: 1..9\noutcome x"]
    names_look_alike: ["principal t[2], `t[2]`", "import \"left.auth\"\nimport \"other/left.auth\""]
    nesting_too_deep: [format!("admit {}true", "not ".repeat(501))]
    not_a_condition: [
        "principal alice, bob\noutcome x = not (alice and bob)",
        "stage s = true\nroute r when s = true",
        "principal t[2]\ncondition c = any t",
        "principal a\nadmit a",
    ]
    state_not_fixed: ["principal t[3]\nstate k: 0..3\noutcome x = k of t"]
    syntax: [
        "principle alice\noutcome x = alice",
        "principal alice\nuser bob",
        "principal a, b\noutcome x = a and\noutcome y = b",
        "principal a, b\noutcome x = a AND b",
        "principal a, b\noutcome x = {a, b}",
        "principal a, b\noutcome x = any of {a, b}",
        "principal a, b\noutcome x = any {a, b)",
        "principal a b",
        "outcome x = match {\n  true => false\n  else => true\n}",
        "state s: bool = true",
        "setting n: int = 3",
        "state n: 0..9\nadmit 5 < n",
        "stage s() = true",
        "assert x needs true",
    ]
    too_many_principals: ["principal t[1_000_000_000_000]\noutcome x = t[7]"]
    type_mismatch: [
        "state s: day | night\nadmit s",
        "setting s: allow | ask | deny = ask\nstage g(rule: allow | deny) = true\noutcome x = g(s)",
    ]
    unclosed_bracket: ["principal a, b\noutcome x = (a and b\noutcome y = a"]
    unclosed_quote: ["import \"left.auth", "principal `ana"]
    unexpected_character: ["import “left.auth”\noutcome x = p", "principal ana@example", "principal a\u{200B}"]
    unknown_alias: ["import \"left.auth\" as left\noutcome x = lfet.p"]
    unknown_library: ["import \"std/pattern\"\noutcome x = two(everyone)"]
    unknown_name: [
        "principal alice\noutcome x = alcie and alcie",
        "outcome x = bob",
        "state shift: day | night\nadmit night",
        "route r = true\noutcome x = r",
        "import \"needy.auth\"\nprincipal q",
    ]
    unreadable_file: ["import \"left\"\noutcome x = p"]
    wrong_kind: [
        "stage s = true\noutcome x = any {s}",
        "state s: bool\nconfig c { s = true }",
        "principal a\nstate n: 0..1\noutcome x = a == n",
        "stage s(k) = true\noutcome x = s(2)",
        "stage s = true\nassert a: s needs true",
    ]
}

#[test]
fn too_many_errors() {
    let failure = refuse("principal t[0]\n".repeat(1000).as_bytes());
    assert_eq!(failure.diagnostics.len(), 21);
    let text = failure.diagnostics[20].render(&failure.sources, false);
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, { insta::assert_snapshot!("too-many-errors", text) });
}

fn codes_in(folder: &Path, found: &mut BTreeSet<String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            codes_in(&path, found);
            continue;
        }
        let text = std::fs::read_to_string(path).unwrap();
        let calls =
            ["Diagnostic::error(", "Diagnostic::warning("].into_iter().flat_map(|call| text.split(call).skip(1));
        found.extend(calls.map(|call| call.split('"').nth(1).unwrap().to_owned()));
    }
}

#[test]
fn unknown_table() {
    let mut loader = MemoryLoader::default();
    loader.add("main.auth", b"principal a".as_slice());
    let program = read_with_tables(Root::Path("main.auth".into()), &loader, &[("staff".to_owned(), "new.csv".into())]);
    let text = check(&program, &Extras::default()).unwrap_err().to_string();
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, { insta::assert_snapshot!("unknown-table", text) });
}

#[test]
fn every_code_has_a_snapshot_and_a_row_in_the_manual() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = std::fs::read_to_string(root.join("../docs/reference/diagnostics.md")).unwrap();
    let mut found = BTreeSet::new();
    codes_in(&root.join("src"), &mut found);
    assert!(found.contains("unknown-name"));
    // Only an analysis reads a bare cell, so the command's tests pin this one.
    assert!(found.remove("bare-set"));
    // These are about `--size`, so the command's tests pin them.
    assert!(found.remove("size-needed") && found.remove("invalid-size"));
    // Only an analysis knows who matters.
    assert!(found.remove("missing-figure"));
    for code in found {
        assert!(manual.contains(&format!("| `{code}` |")), "the manual lacks {code}");
        assert!(root.join(format!("tests/snapshots/{code}.snap")).exists(), "{code} has no snapshot");
    }
}

#[test]
fn independent_errors_come_in_one_run_without_cascades() {
    let text = "principal a, b c\nstage s = a && b\nstate n: 5..3\noutcome x = s and c and missing\nadmit (";
    assert_eq!(codes(check_text(text)), ["syntax", "foreign-syntax", "empty-range", "unknown-name", "syntax"]);
    assert_eq!(codes(check_text("setting s: bool\nconfig c { s == true }")), ["syntax"]);
}

#[test]
fn nothing_in_a_model_drives_the_terminal() {
    let failure = refuse("outcome x = `a\u{202E}b` // \u{1B}[2J\u{9B}\u{7}".as_bytes());
    let text = failure.to_string();
    assert!(text.contains("unknown name"));
    assert!(!text.contains(['\u{202E}', '\u{1B}', '\u{9B}', '\u{7}']), "{text:?}");
    assert!(failure.diagnostics[0].render(&failure.sources, true).contains('\u{1B}'));
}

#[test]
fn a_long_line_or_name_is_shown_in_part() {
    let text = format!("outcome x = {}{} and true", "true and ".repeat(50_000), "é".repeat(50_000));
    let shown = refuse(text.as_bytes()).to_string();
    assert!(shown.contains("main.auth:1:450013") && shown.chars().count() < 2000);
}

#[test]
fn a_label_outside_every_text_still_renders() {
    let error = Diagnostic::warning("example", "the message").at(Span { start: 7, end: 9, ..Span::default() }, "here");
    assert!(error.render(&Sources::default(), false).contains("the message"));
}

#[test]
fn suggestions_are_close() {
    assert_eq!(suggest("manger", ["anger-x", "manager", "mangers"]), Some("manager"));
    assert_eq!(suggest("CFO", ["ceo", "cfo"]), Some("cfo"));
    assert_eq!(suggest("a", ["b"]), None);
    assert_eq!(suggest("teller", ["auditor"]), None);
}
