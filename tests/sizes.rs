//! Open classes through the command. `oracle/sizes.rs` checks their meaning on random models.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::fs;

use serde_json::{Value, json};
use support::{Output, run};

const HELPERS: &str = "principal boss, human  role helper[1..]  control helper by boss
    outcome deploy = human or 3 of helper  assert oversight: deploy needs human  assert someone: deploy needs any everyone";

fn ask(command: &str, model: &str, flags: &[&str]) -> Output {
    run(&[&[command, "-", "--format=json"], flags].concat(), model)
}

fn first(command: &str, model: &str, flags: &[&str], code: i32) -> Value {
    ask(command, model, flags).exits(code).json()["results"][0].take()
}

fn refusal(command: &str, model: &str, flags: &[&str]) -> Value {
    ask(command, model, flags).exits(2).json()["diagnostics"][0]["code"].take()
}

fn warnings(model: &str) -> Vec<Value> {
    let mut document = ask("check", model, &[]).exits(0).json();
    document["diagnostics"].as_array_mut().unwrap().iter_mut().map(|it| it["code"].take()).collect()
}

#[test]
fn a_count_of_any_size_is_decided() {
    for count in ["1000000", "1000000000000000000"] {
        let found = first("prove", &HELPERS.replace('3', count), &[], 1)["counterexample"].take();
        assert_eq!((&found["sizes"], &found["coalition"]), (&json!({"helper": count}), &json!(["boss"])));
    }
}

#[test]
fn a_large_coalition_is_spelled_out_up_to_the_limit() {
    let model = "principal v[1..], chair  outcome pass = 30000 of v or chair and 70 of v  assert a: pass needs chair";
    let patterns = json!([
        {"members": {"v": 70, "chair": 1}, "count": "infinite"}, {"members": {"v": 30000}, "count": "infinite"}
    ]);
    assert_eq!(first("coalitions", model, &[], 0)["patterns"], patterns);
    assert_eq!(first("prove", model, &[], 1)["counterexample"]["coalition"][29_999], "v[30000]");
    assert_eq!(refusal("prove", &model.replace("30000", "9000000"), &[]), "too-many-principals");
}

#[test]
fn a_count_may_come_from_a_setting_a_parameter_or_a_cell() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("rules.csv");
    fs::write(&table, "name,quorum\nlow,2\nhigh,700\n").unwrap();
    let model = format!(
        "principal boss  role key[1..]  control key by boss  setting k: 0..10_000 = 400
         table rules from \"{}\" {{ name, quorum: int }}  stage some_of(s, n: int) = n of s
         outcome x = k of key  outcome y = some_of(key, 600)  outcome z(r in rules) = r.quorum of key
         assert a: boss cannot x  assert b: boss cannot y  assert c: boss cannot z(\"high\")",
        table.display().to_string().replace('\\', "/")
    );
    let results = ask("prove", &model, &["--set=k=9000"]).exits(1).json()["results"].take();
    assert_eq!([0, 1, 2].map(|at| &results[at]["counterexample"]["sizes"]["key"]), ["9000", "600", "700"]);
}

#[test]
fn a_stage_that_passes_itself_one_member_has_a_cut_off() {
    let model = "principal m[1..]  stage on(p) = 4 of m except p or some q in m except p { on(q) }
        outcome x = some p in m { on(p) }  assert a: m cannot x";
    assert_eq!(first("prove", model, &[], 1)["counterexample"]["sizes"], json!({"m": "5"}));
}

#[test]
fn without_a_cut_off_nothing_holds() {
    for reads in ["grows({})", "any { boss for p in m except m[1] }", "any { p for p in {boss} when not m in {m[1]} }"]
    {
        let model = format!(
            "principal m[1..], boss  stage grows(s) = 2 of s or some p in m except s {{ grows({{s, p}}) }}
             outcome x = {reads}  assert a: everyone cannot x"
        );
        let document = ask("prove", &model, &[]).exits(3).json();
        assert_eq!(
            (&document["results"][0]["verdict"], &document["stopped"]),
            (&json!("unknown"), &json!("no_cutoff"))
        );
        assert_eq!(first("prove", &model, &["--size=m=2"], 1)["verdict"], "fails");
        ask("check", &model, &[]).exits(0);
    }
}

#[test]
fn what_has_no_answer_for_all_sizes_asks_for_them() {
    assert_eq!(refusal("blockers", HELPERS, &[]), "size-needed");
    assert!(run(&["export", "-", "deploy", "--to=dimacs"], HELPERS).exits(2).stderr.contains("--size helper=1"));
    for more in [
        "control boss by h for h in helper except helper[1]",
        "outcome own(h in helper) = h",
        "var x: bool = false action a then { x = true }",
    ] {
        assert_eq!(refusal("prove", &format!("{HELPERS} {more}"), &[]), "size-needed");
    }
    assert_eq!(first("prove", &format!("{HELPERS} outcome own(p in everyone) = p"), &[], 1)["verdict"], "fails");
    assert_eq!(first("prove", HELPERS, &["--size", "helper=2"], 0)["verdict"], "holds");
    assert_eq!(refusal("prove", HELPERS, &["--size", "helper=0"]), "invalid-size");
    assert_eq!(refusal("prove", HELPERS, &["--size", "boss=2"]), "unknown-class");
    assert_eq!(refusal("prove", HELPERS, &["--size", "helper=2000000"]), "too-many-principals");
}

#[test]
fn a_parameter_is_bare_only_if_it_has_one_member_at_every_size() {
    assert_eq!(refusal("check", "role k[1..]  stage s(p) = p  outcome x = s(k)", &[]), "bare-set");
}

#[test]
fn filters_may_name_a_member_or_the_whole_class() {
    let model = "principal t[2..], boss  outcome x = boss and any t or 3 of t";
    let sets = |flags: &[&str]| first("coalitions", model, flags, 0)["sets"].take();
    assert_eq!(sets(&["--without=t[1]"]), json!([["t[2]", "boss"], ["t[2]", "t[3]", "t[4]"]]));
    assert_eq!(sets(&["--with=t[9]", "--without=boss"]), json!([["t[1]", "t[2]", "t[9]"]]));
    assert_eq!(sets(&["--assume=t[1]"]), json!([["boss"], ["t[2]", "t[3]"]]));
    assert_eq!(sets(&["--without=t"]), json!([]));
    assert_eq!(sets(&["--assume=t"]), json!([[]]));
}

#[test]
fn a_warning_must_be_true_of_more_than_the_least_size() {
    assert_eq!(warnings(HELPERS), [""; 0]);
    assert_eq!(warnings(&HELPERS.replace('3', "5000")), [""; 0]);
    assert_eq!(warnings("principal t[1..], idle  outcome x = any t and 2 of {t[1]}").len(), 3);
}

#[test]
fn a_certificate_records_the_cut_off_and_is_bound_to_the_sizes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    let verify = |flags: &[&str]| run(&[&["verify", "-", path, "--format=json"], flags].concat(), HELPERS).json();
    let statuses = |flags: &[&str]| [0, 1].map(|at| verify(flags)["results"][at]["certificate"].take());
    ask("prove", HELPERS, &["--certificate", path]).exits(1);
    assert_eq!(statuses(&[]), ["valid"; 2]);
    assert_eq!(statuses(&["--size=helper=3"]), ["wrong"; 2]);
    for (name, right, wrong) in
        [("oversight", r#""helper": "3""#, r#""helper": "2""#), ("someone", r#""helper": "3""#, r#""helper": "9""#)]
    {
        let record = folder.path().join(format!("{name}.default.json"));
        let text = fs::read_to_string(&record).unwrap();
        assert!(text.contains(right), "{text}");
        fs::write(record, text.replace(right, wrong)).unwrap();
    }
    assert_eq!(statuses(&[]), ["wrong"; 2]);
    ask("prove", HELPERS, &["--certificate", path, "--size=helper=2"]).exits(0);
    assert_eq!(statuses(&["--size=helper=2"]), ["valid"; 2]);
    assert_eq!(statuses(&[]), ["wrong"; 2]);
}

#[test]
fn opening_a_class_widens() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.auth");
    fs::write(&old, HELPERS.replace("[1..]", "[2]")).unwrap();
    let document = run(&["diff", old.to_str().unwrap(), "-", "--format=json"], HELPERS).exits(1).json();
    assert_eq!(document["changes"][0]["gained"][0]["coalition"], json!(["boss"]));
}

#[test]
fn the_formatter_keeps_an_open_class() {
    assert_eq!(run(&["fmt", "-"], "principal a [ 1_0 .. ] ,b[2..]").exits(0).stdout, "principal a[1_0..], b[2..]\n");
}
