//! `authlens diff`, end to end.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::io::Write;

use serde_json::{Value as Json, json};
use support::{Output, run};

const BANK: &str = include_str!("../examples/bank.auth");

fn diff(old: &str, new: &str, flags: &[&str]) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(old.as_bytes()).unwrap();
    run(&[&["diff", file.path().to_str().unwrap(), "-"], flags].concat(), new)
}

#[track_caller]
fn changes(old: &str, new: &str, code: i32) -> Vec<Json> {
    diff(old, new, &["--format=json"]).exits(code).json()["changes"].as_array().unwrap().clone()
}

/// `outcome change` for each entry.
#[track_caller]
fn kinds(old: &str, new: &str, code: i32) -> Vec<String> {
    let line = |entry: &Json| ["outcome", "change"].map(|key| entry[key].as_str().unwrap()).join(" ");
    changes(old, new, code).iter().map(line).collect()
}

#[track_caller]
fn assert_same(old: &str, new: &str) {
    assert_eq!(changes(old, new, 0), [] as [Json; 0]);
    assert_eq!(changes(new, old, 0), [] as [Json; 0]);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn dropping_a_guard_widens_though_the_minimal_coalitions_stay() {
    let open = BANK.replace("break_glass when outage", "break_glass");
    let found = changes(BANK, &open, 1);
    assert_eq!(found.len(), 4);
    let sample = json!([{
        "coalition": ["on_call"], "state": {"shift": "night", "outage": false},
        "route": "break_glass", "admitted_by_both": true,
    }]);
    for entry in &found {
        assert_eq!((&entry["change"], &entry["gained"], &entry["lost"]), (&json!("widened"), &sample, &json!([])));
    }
    for entry in changes(&open, BANK, 0) {
        assert_eq!((&entry["change"], &entry["gained"], &entry["lost"]), (&json!("narrowed"), &json!([]), &sample));
    }
    assert_eq!(diff(BANK, &open, &["--given", "outage"]).exits(0).stdout, "no change in who can do what\n");
}

#[test]
fn against_names_the_old_configuration() {
    let compare = |flags: &[&str]| run(&[&["diff", "examples/bank.auth", "--format=json"], flags].concat(), "");
    let document = compare(&["--config=relaxed", "--against=strict"]).exits(1).json();
    let entry = &document["changes"][0];
    assert_eq!([&entry["config"], &entry["against"], &entry["change"]], ["relaxed", "strict", "widened"]);
    let teller = |side: &str| document["measures"][0][side]["principal_authority"]["teller"].as_f64();
    assert_eq!((teller("old"), teller("new")), (Some(0.5), Some(1.0)));
    assert_eq!(compare(&["--against=strict"]).exits(1).json(), document);
    assert_eq!(compare(&["--config=strict", "--against=relaxed"]).exits(0).json()["changes"][0]["change"], "narrowed");
    assert_eq!(compare(&["--against=strict", "--set=dual_control=false"]).exits(0).json()["changes"], json!([]));
}

#[test]
fn values_match_by_name() {
    let model = |values: &str, test: &str| format!("principal a state s: {values} outcome x = a and {test}");
    assert_same(&model("p | q | r", "s == q"), &model("r | q | p", "s == q"));
    assert_same(&model("p | q | r", "s < r"), &model("r | q | p", "s != r"));
    assert_eq!(kinds(&model("p | q | r", "s < q"), &model("r | q | p", "s < q"), 1), ["x both"]);
    assert_eq!(kinds(&model("p | q", "s != p"), &model("p | r | q", "s != p"), 1), ["x widened"]);
    assert_same(&model("p | q", "s == p"), &model("r | p | q", "s == p"));
    let wider = changes(&model("0..9", "s > 3"), &model("0..1_000_000_000_000", "s > 3"), 1);
    assert_eq!(wider[0]["gained"][0]["state"], json!({"s": "10"}));
}

#[test]
fn an_admit_counts_for_outcomes_that_do_not_read_its_variables() {
    let free = "principal a state s: bool outcome x = a outcome never = false";
    let found = changes(&format!("{free} admit not s"), free, 1);
    assert_eq!(found.len(), 1);
    let sample = json!({"coalition": ["a"], "state": {"s": true}, "route": null, "admitted_by_both": false});
    assert_eq!(found[0]["gained"], json!([sample]));
}

#[test]
fn a_variable_of_one_side_takes_any_value_there() {
    let either = "principal a, b state s: bool outcome x = match { s => a, else => b }";
    assert_same(either, "principal a, b outcome x = a or b");
    assert_same(either, "principal a, b state s: on | off outcome x = match { s == off => a, else => b }");
    assert_eq!(kinds(&format!("{either} admit s"), "principal a, b outcome x = a or b", 1), ["x widened"]);
    assert!(diff(either, "principal a, b outcome x = a or b", &[]).stderr.contains("only the old side has"));
}

#[test]
fn many_renamed_variables_need_no_case_for_each_combination() {
    let model = |s: &str| {
        let parts = lines(40, |i| format!("principal a{i}, b{i} state {s}{i}: bool"));
        parts + "outcome x = true " + &lines(40, |i| format!("and match {{ {s}{i} => a{i}, else => b{i} }}"))
    };
    assert_same(&model("s"), &model("r"));
    let keys = lines(30, |i| format!("principal k{i} when not lost{i} state lost{i}: bool"));
    let goal = "outcome x = 15 of everyone";
    assert_same(&(keys + goal), &(lines(30, |i| format!("principal k{i}")) + goal));
}

#[test]
fn only_what_can_be_realised_widens_by_being_added() {
    let base = "principal a setting on: bool = false outcome x = a and on config off {}";
    assert_eq!(kinds(base, &format!("{base} outcome y weight 0 = a"), 1), ["y added"]);
    assert_eq!(kinds(base, &format!("{base} outcome y = false"), 0), ["y added"]);
    assert_eq!(kinds(&format!("{base} outcome y = a"), base, 0), ["y removed"]);
    assert_eq!(kinds(base, &format!("{base} config live {{ on = true }}"), 1), ["x added"]);
    assert_eq!(kinds(base, &format!("{base} config idle {{}}"), 0), ["x added"]);
    assert_eq!(kinds(&format!("{base} config live {{ on = true }}"), base, 0), ["x removed"]);
}

#[test]
fn a_role_is_not_the_principal_of_its_name() {
    let found = changes("principal a role k control k by a outcome x = k", "principal a, k outcome x = k", 1);
    assert_eq!(
        [&found[0]["gained"][0]["coalition"], &found[0]["lost"][0]["coalition"]],
        [&json!(["k"]), &json!(["a"])]
    );
}

#[test]
fn a_new_weight_moves_the_measures_and_nothing_else() {
    let model = |weight| format!("principal a outcome x weight {weight} = a outcome y = false");
    let document = diff(&model(1), &model(3), &["--format=json"]).exits(0).json();
    assert_eq!(document["changes"], json!([]));
    assert_eq!(["old", "new"].map(|side| &document["measures"][0][side]["system_authority"]), [0.5, 0.75]);
}

#[test]
fn a_large_class_is_counted_and_not_searched() {
    let model = |size, need| format!("principal t[{size}] outcome x = {need} of t");
    for (new, size) in [(model(4000, 1999), 1999), (model(4001, 2000), 2000)] {
        let found = changes(&model(4000, 2000), &new, 1);
        assert_eq!((&found[0]["change"], &found[0]["more_gained"]), (&json!("widened"), &json!(true)));
        assert_eq!(found[0]["gained"][4]["coalition"].as_array().unwrap().len(), size);
    }
}

#[test]
fn one_change_among_many_outcomes_is_found_on_any_number_of_threads() {
    let old = lines(2000, |i| {
        format!("principal a{i}, b{i} state s{i}: 0..9 admit s{i} < 7 outcome x{i} = a{i} and b{i} and s{i} > 2")
    });
    let new = old.replace("a1234 and b1234", "a1234");
    assert_eq!(kinds(&old, &new, 1), ["x1234 widened"]);
    let looser = old.replace("s5 < 7", "s5 < 8");
    let [one, three] = ["--threads=1", "--threads=3"].map(|it| diff(&old, &looser, &[it, "--no-measures"]).exits(1));
    assert!(one == three && one.stdout.ends_with("authority widens: 2,000 widened\n"));
}

#[test]
fn a_budget_that_runs_out_never_says_no_change() {
    // Fifteen pigeons in fourteen holes, which resolution cannot refute in any time at hand.
    let holes = |pigeon| (0..14).map(|hole| format!("s{pigeon}_{hole}")).collect::<Vec<_>>().join(" or ");
    let pairs = |hole| lines(15, |i| lines(i, |j| format!("and not (s{i}_{hole} and s{j}_{hole})")));
    let states = lines(15 * 14, |i| format!("state s{}_{}: bool", i / 14, i % 14));
    let hard = lines(15, |pigeon| format!("and ({})", holes(pigeon))) + &lines(14, pairs);
    let old = format!("principal a {states} outcome x = false");
    let new = format!("principal a {states} outcome x = a {hard}");
    let document = diff(&old, &new, &["--format=json", "--timeout=2"]).exits(3).json();
    assert_eq!((&document["stopped"], &document["changes"]), (&json!("timeout"), &json!([])));
    assert_eq!(document["undecided"], json!([{"config": "default", "outcome": "x"}]));
    assert!(!diff(BANK, BANK, &["--timeout=0"]).exits(3).stdout.contains("no change"));
}

#[test]
fn names_cannot_drive_a_terminal() {
    let new = "principal `a\u{202e}` state `s\u{202e}`: bool config `c\u{202e}` {} outcome `x\u{202e}` = `a\u{202e}`";
    for format in ["--format=text", "--format=json"] {
        let Output { stdout, stderr, .. } = diff("", new, &[format]).exits(1);
        assert!(stdout.contains("202e") && !(stdout + &stderr).contains('\u{202e}'));
    }
}

#[test]
fn bad_usage_is_refused() {
    let bank = "examples/bank.auth";
    let refused: [&[&str]; 5] = [
        &[bank],
        &["-", "-"],
        &[bank, bank, "--against=strict"],
        &[bank, "--against=strikt"],
        &[bank, bank, "--config=none"],
    ];
    for args in refused {
        assert_eq!(run(&[&["diff"], args].concat(), "").exits(2).stdout, "");
    }
}
