//! Unusual names stay text in every format.

use insta::assert_snapshot;
use serde_json::json;

use crate::on;
use crate::support::run;

const PUNCTUATED: &str = r#"
    principal `=1+1`, `Smith, "Jo"`, `a|b*c`
    config `+plus` {}
    route `@home` = any everyone
    outcome `-minus`"#;

#[test]
fn no_cell_of_a_csv_is_a_formula() {
    for line in ["coalitions -", "coalitions - --all", "coalitions - --why --all", "blockers - --patterns", "measure -"]
    {
        let text = on(PUNCTUATED, &format!("{line} --format csv")).exits(0).stdout;
        let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect();
        assert!(!rows.is_empty());
        assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{text}");
    }
    assert_snapshot!(on(PUNCTUATED, "coalitions - --why --format csv").stdout);
}

#[test]
fn json_and_lines_keep_a_name_exactly() {
    let document = on(PUNCTUATED, "blockers - --all --format json").exits(0).json();
    assert_eq!(document["results"][0]["sets"], json!([["=1+1", "Smith, \"Jo\"", "a|b*c"]]));
    assert_eq!(on(PUNCTUATED, "blockers - --all --format lines").stdout, "=1+1\tSmith, \"Jo\"\ta|b*c\n");
}

#[test]
fn markdown_escapes_its_own_marks() {
    assert!(on(PUNCTUATED, "measure - --format markdown").exits(0).stdout.contains(r"| a\|b\*c |"));
}

#[test]
fn text_is_aligned_by_width_on_screen() {
    let model = "principal 管理者, zoë, `Smith, Jo` route desk = any everyone outcome sign";
    assert_snapshot!(on(model, "coalitions -").exits(0).stdout + &on(model, "measure -").exits(0).stdout);
}

#[test]
fn a_typed_name_is_normalised_and_may_have_backticks() {
    let model = "principal zoë, `config`[2] outcome café = any everyone";
    let args =
        ["coalitions", "-", "cafe\u{301}", "--without", "zoe\u{308}", "--without", "`config`[1]", "--format", "lines"];
    assert_eq!(run(&args, model).exits(0).stdout, "config[2]\n");
}

#[test]
fn a_direction_mark_in_a_name_is_spelt_out() {
    let model = "principal `a\u{202e}b` state `s\u{202e}`: bool route `r\u{202e}` when `s\u{202e}` = any everyone
        outcome `o\u{202e}` assert `c\u{202e}`: `o\u{202e}` needs 2 of everyone";
    let sets = ["text", "json", "lines", "csv"]
        .map(|format| ["--all", "--limit 5"].map(|amount| format!("coalitions - {amount} --format {format}")));
    let others =
        ["measure -", "measure - --format markdown", "measure - --format csv", "prove -", "prove - --format json"];
    for line in sets.as_flattened().iter().map(String::as_str).chain(others) {
        let text = on(model, line).stdout;
        assert!(text.contains("202e") && !text.contains('\u{202e}'), "{line}: {text}");
    }
    assert_eq!(on(model, "coalitions - --format json").json()["results"][0]["sets"], json!([["a\u{202e}b"]]));
}

#[cfg(unix)]
#[test]
fn an_escape_in_a_file_name_or_an_argument_is_not_passed_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a\x1b[1m.auth");
    std::fs::write(&path, "principal a outcome o = a").unwrap();
    let path = path.to_str().unwrap();
    for args in [
        ["check", path, "--threads=1"],
        ["measure", path, "--threads=1"],
        ["coalitions", path, "o\x1b[1m"],
        ["check", path, "--\x1b[1m"],
    ] {
        let output = run(&args, "");
        let text = output.stdout + &output.stderr;
        assert!(!text.is_empty() && !text.contains('\x1b'), "{text:?}");
    }
}
