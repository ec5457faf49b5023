//! Each warning where it is due and nowhere else, and how the commands report them.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::fs;

use serde_json::{Value, json};
use support::{Output, run};

fn on(model: &str, line: &str) -> Output {
    run(&line.split_whitespace().collect::<Vec<_>>(), model)
}

fn diagnostics(output: &Output) -> Vec<Value> {
    output.json()["diagnostics"].as_array().unwrap().clone()
}

/// In a one-line model, each `^` marks where a warning with this code starts. There must be no others.
#[track_caller]
fn marks(code: &str, marked: &str) {
    let expected: Vec<_> = marked.match_indices('^').enumerate().map(|(earlier, (at, _))| at + 1 - earlier).collect();
    let found = diagnostics(&on(&marked.replace('^', ""), "check - --format json").exits(0));
    let columns: Vec<_> = found.iter().filter(|each| each["code"] == code).map(|each| &each["column"]).collect();
    assert_eq!(json!(columns), json!(expected), "{marked}\n{found:#?}");
}

/// Checks the first of some files, and gives each warning as `file:line code`.
#[track_caller]
fn in_files(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let root = folder.path().join(files[0].0);
    let show = |warning: &Value| {
        let file = warning["file"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        format!("{file}:{} {}", warning["line"], warning["code"].as_str().unwrap())
    };
    diagnostics(&run(&["check", root.to_str().unwrap(), "--format", "json"], "").exits(0)).iter().map(show).collect()
}

#[test]
fn unused_declarations() {
    for model in [
        "principal a, ^b, ^c[2] role ^r group ^g = {b} outcome o = a",
        "principal a, b role ^r outcome o = any everyone",
        "principal a setting ^s: bool state ^t: bool attribute ^u: bool = true config c { s = true } outcome o = a",
        "principal a stage ^s = s or t stage ^t = a condition ^c = true route ^r = a outcome o = a",
        "principal a, b, c[2] group g = {c} group h = g except c[1] stage s(x) = any x outcome o = s(h) and a in {b}",
        "principal a setting k: 1..2 = 1 setting n: 0..9 = 1 stage s(m: int) = m of {a} outcome o = s(k) or n of {a}",
        "principal a, b, c state s: bool state t: bool admit s role r when t control r by b outcome o = a assert x: c cannot o",
        "principal a attribute area: x | y route r = a outcome o { area = x } outcome helper weight 0 { area = y }",
        "principal a stage offered = a setting s: bool = true",
    ] {
        marks("unused-declaration", model);
    }
}

#[test]
fn a_claim_on_the_command_line_leaves_the_assertions_their_uses() {
    let model = "principal a, b outcome o = a assert x: b cannot o";
    run(&["prove", "-", "--claim", "o needs a", "--deny-warnings"], model).exits(0);
}

#[test]
fn a_library_is_judged_only_on_what_is_used() {
    let library = "principal a, spare role idle\nrole key\nstage never = 9 of {a}\nstage gate = a or key or 2 of {a}";
    let found = in_files(&[("root.auth", "import \"lib.auth\" outcome o = gate"), ("lib.auth", library)]);
    assert_eq!(found, ["lib.auth:2 uncontrolled-role", "lib.auth:4 impossible-threshold"]);
}

#[test]
fn the_standard_library_gets_no_warning() {
    let model = "import \"std/patterns\" principal a outcome o = a or distinct_approvers(a, {}, 3)";
    assert_eq!(on(model, "check - std/patterns --deny-warnings").exits(0).stderr, "");
}

#[test]
fn hidden_imports() {
    marks("hidden-import", "import \"std/patterns\" principal a stage ^time_lock = a route break_glass = time_lock");
    let root = "import \"left.auth\" import \"right.auth\"\nprincipal deep\noutcome o = deep";
    let (left, right) = ("import \"base.auth\" principal twin\nprincipal low", "principal twin");
    let files = [("root.auth", root), ("left.auth", left), ("right.auth", right), ("base.auth", "principal deep, low")];
    assert_eq!(in_files(&files), ["root.auth:2 hidden-import", "left.auth:2 hidden-import"]);
}

#[test]
fn uncontrolled_roles() {
    let model = "principal a role ^r, ^k[2], s[2] control {k[1], s} by a outcome o = r or any {k, s}";
    marks("uncontrolled-role", model);
    assert!(on(&model.replace('^', ""), "check -").stderr.contains("the role `k[2]`"));
}

#[test]
fn outcomes_and_assertions_are_judged_over_all_configurations() {
    let start = "principal a setting on: bool config up { on = true } config down { on = false }";
    marks("needs-nobody", &format!("{start} outcome ^o = on implies a outcome p = a"));
    marks("unrealizable-outcome", &format!("{start} outcome o = on and a outcome ^p = p and a outcome ^q"));
    let claims = "assert x: o needs a assert ^y: p needs a assert z: everyone cannot p assert ^w: a can o when false";
    marks("vacuous-assertion", &format!("{start} outcome p = false outcome o = on and a {claims} assert v: * needs a"));

    let model = format!("{start} outcome o = on and a");
    on(&model, "coalitions - --config down --deny-warnings").exits(0);
    let found = diagnostics(&on(&model, "check - --set on=false --format json"));
    assert_eq!((found.len(), &found[0]["code"]), (1, &json!("unrealizable-outcome")));
}

#[test]
fn unreachable_arms() {
    let start = "principal a, b, t[3] state x: bool state y: bool attribute n: 0..9 = 0";
    for model in [
        "route r = match { n < 5 => a, ^n < 3 => b, ^else => b } outcome o { n = 1 }",
        "route r = match { n < 5 => a, else => b } outcome o { n = 1 } outcome p { n = 7 }",
        "admit x implies y outcome o = match { y => a, ^x => b, else => b }",
        "stage s = match { x => a, ^else => b } route r when x = s outcome o",
        "stage s = match { x => a, else => b } route r when x = s route q when y = s outcome o",
        "stage s = match { x => a, ^else => b } stage u = s outcome o = u and x",
        "outcome o = a or match { x => a, else => b }",
        "outcome o = match { x => a, ^x => match { y => a, y => b }, else => b }",
        "stage s(k: int) = match { k == 1 => a, k == 2 => b, ^else => b } outcome o = s(1) assert c: o needs s(2)",
        "outcome o = some p in t { match { p in {t[2]} => a, ^p in {a} => a, else => b } }",
        "role k control k by match { n == 1 => a, n == 2 => b, ^else => b } outcome o { n = 1 } = k outcome p { n = 2 } = k",
        "setting s: bool config on { s = true } config off { s = false } outcome o = match { s => a, else => b }",
        "condition c = match { x => false, else => true } admit c outcome o = c and a",
        "stage s = match { x => u, else => a } stage u = match { y => s, else => b } outcome o = s",
    ] {
        marks("unreachable-arm", &format!("{start} {model}"));
    }
}

#[test]
fn unreachable_routes() {
    let start = "principal a state age: 0..65535 state x: bool attribute n: 0..9 = 0 route open = a";
    for model in [
        "route ^r when age >= 70000 = a route s when age >= 65535 = a outcome o",
        "route ^r when age > 9 and age < 5 = a route ^s when false = a outcome o",
        "admit x implies age < 5 route ^r when x and age > 5 = a route s when x = a outcome o",
        "route r when n == 1 = a route s when n == 2 = a route ^t when n == 3 = a outcome o { n = 1 } outcome p { n = 2 }",
        "route ^r when n == 1 = a outcome o outcome own { n = 1 } = a",
        "setting k: 0..2 config c { k = 0 } config d { k = 1 } route r when k == 1 = a route ^s when k == 2 = a outcome o",
        "route unused when false = a outcome o = a",
    ] {
        marks("unreachable-route", &format!("{start} {model}"));
    }
}

#[test]
fn comparisons_that_the_type_decides() {
    let start = "principal a state age: 10..99";
    for model in [
        "outcome o = a or (a and ^age >= 100) or (^age < 100 implies a) or (a and ^age in {10, 100})",
        "condition c = ^age < 10 or ^age > 99 or ^age == 9 condition d = ^age != 9 or ^age <= 9 or ^age > 9",
        "condition c = age <= 10 or age >= 99 or age == 10 or age != 10 or age >= 10 or age <= 99 or age in {10, 99}",
        "setting k: 0..999 = 100 condition c = ^age >= k or age < k",
        "setting k: 0..999 = 100 config c {} config d { k = 99 } condition e = age >= k",
        "route r when age >= 100 = a route s when age == 10 or ^age == 100 = a outcome o",
        "outcome o = match { age >= 100 => a, else => a }",
    ] {
        marks("constant-comparison", &format!("{start} {model}"));
    }
    for dead in ["route r when age >= 100 = a route s = a outcome o", "outcome o = match { age > 99 => a, else => a }"]
    {
        let said = on(&format!("{start} {dead}"), "check - --deny-warnings").exits(2).stderr;
        assert!(said.contains("`age` has the type `10..99`"), "{said}");
    }
}

#[test]
fn impossible_thresholds() {
    let start = "principal a, b, t[3] state x: bool principal day when x principal night when not x role idle";
    for model in [
        "outcome o = ^4 of t or 3 of t or 0 of {} or ^5 of [a: 2, b: 2, each t: 0]",
        "outcome o = ^2 of {day, night} or ^2 of {a, idle} or 2 of {a, day}",
        "route r when x = ^2 of {a, night} outcome o",
        "outcome o = some p in t { ^3 of t except p or 2 of t except p }",
        "stage s(g) = 2 of g outcome o = s(a) or s(t)",
        "stage s(g) = ^2 of g outcome o = s(a) or s(b) or (false and s(t))",
        "setting k: 1..9 config low { k = 2 } config high { k = 9 } outcome o = k of t",
        "outcome o = a assert c: o needs 2 of {day, night} assert d: o needs ^2 of {a, idle}",
        "state y: bool admit not 2 of [x, y] outcome o = a",
    ] {
        marks("impossible-threshold", &format!("{start} {model}"));
    }
}

#[test]
fn all_of_an_empty_set() {
    for model in [
        "principal a outcome o = a and ^all {} and ^all a except a and all a",
        "principal a stage s(g) = ^all g outcome o = a and s({})",
        "principal a stage s(g) = all g outcome o = s(a) and s({})",
        "principal a stage s(g) = all g and any g outcome o = a or s({})",
    ] {
        marks("empty-all", model);
    }
}

#[test]
fn principals_counted_twice() {
    for model in [
        "outcome o = 2 of [a, b, ^a]",
        "outcome o = 2 of [each t, a, ^t[2]]",
        "outcome o = 2 of [each {a, t}, each ^{b, t[3]}]",
        "outcome o = some p in {a, t} { 2 of [p, each ^t] and 2 of [p, each t except p] }",
        "stage s(g, h) = 2 of [each g, each ^h] outcome o = s(a, b) or s(t, t)",
        "outcome o = 2 of [a and b, a and t[1], a: 0, a] or 2 of {a, a, b} or 2 of [t[1], t[2]]",
    ] {
        marks("counted-twice", &format!("principal a, b, t[3] {model}"));
    }
}

#[test]
fn only_check_looks_for_warnings_unless_they_are_denied() {
    let model = "principal a, spare outcome o = a assert x: o needs a";
    let checked = on(model, "check -").exits(0);
    assert!(checked.stdout.starts_with("-: 1 warning ("));
    assert!(checked.stderr.starts_with("warning[unused-declaration]"));
    assert_eq!(on(model, "check - --quiet").exits(0).stderr, "");
    for command in ["coalitions", "blockers", "measure", "prove"] {
        assert_eq!(on(model, &format!("{command} -")).exits(0).stderr, "");
    }
    for command in ["check", "coalitions", "blockers", "measure", "prove"] {
        let denied = on(model, &format!("{command} - --deny-warnings --quiet")).exits(2);
        assert_eq!((denied.stdout.as_str(), &denied.stderr), ("", &checked.stderr));
        let found = diagnostics(&on(model, &format!("{command} - --deny-warnings --format json")).exits(2));
        assert_eq!((found.len(), &found[0]["severity"]), (1, &json!("warning")));
    }
}

#[test]
fn the_first_twenty_are_shown_in_the_order_of_the_text_and_all_are_counted() {
    let model: String = (0..15).map(|n| format!("outcome o{n} = false\nprincipal p{n}\n")).collect();
    let found = diagnostics(&on(&model, "check - --format json").exits(0));
    assert_eq!(json!(found[..20].iter().map(|each| &each["line"]).collect::<Vec<_>>()), (1..=20).collect::<Value>());
    assert_eq!((found.len(), &found[20]["code"]), (21, &json!("too-many-warnings")));
    assert!(on(&model, "check -").stdout.contains(": 30 warnings ("));
}

#[test]
fn a_spent_budget_keeps_what_was_found_and_passes_nothing() {
    let stages: String =
        (1..=60).map(|n| format!("stage s{n}(s) = s{0}(s) and s{0}(s except x[{n}])\n", n + 1)).collect();
    let endless = format!("principal x[70] {stages} stage s61(s) = any s outcome o = s1(x) outcome quick = x[1]");
    let flags = "--memory-limit 60M --format json";
    let output = on(&format!("{endless} principal spare"), &format!("check - {flags}")).exits(3);
    assert_eq!((&output.json()["stopped"], diagnostics(&output).len()), (&json!("memory"), 1));
    on(&endless, &format!("coalitions - quick {flags}")).exits(0);
    assert_eq!(
        on(&endless, &format!("coalitions - quick --deny-warnings {flags}")).exits(3).json()["stopped"],
        "memory"
    );
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    const LENGTH: usize = 200_000;
    let stages: String = (0..LENGTH).map(|n| format!("stage s{n} = s{}\n", n + 1)).collect();
    let model = format!(
        "principal a state x: bool outcome o = x and s0\n{stages}stage s{LENGTH} = match {{ x => a, else => a }}"
    );
    let found = diagnostics(&on(&model, "check - --format json").exits(0));
    assert_eq!((found.len(), &found[0]["code"], &found[0]["line"]), (1, &json!("unreachable-arm"), &json!(LENGTH + 2)));
}

#[test]
fn of_the_examples_only_the_bank_has_a_warning() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let models: Vec<_> = folder.map(|entry| entry.unwrap().path().display().to_string()).collect();
    let models: Vec<_> = models.iter().filter(|path| path.ends_with(".auth")).collect();
    assert!(!models.is_empty());
    for model in models {
        let found = diagnostics(&run(&["check", model, "--format", "json"], "").exits(0));
        // The bank declares no payment of middling size.
        let expected = if model.ends_with("bank.auth") { json!(["unreachable-arm"]) } else { json!([]) };
        assert_eq!(found.iter().map(|each| each["code"].clone()).collect::<Value>(), expected, "{model}");
    }
}

#[test]
fn a_bare_set_is_refused_in_an_assertion_that_a_typed_claim_replaces() {
    let model = "principal a, b stage s(p) = 1 of [p] outcome o = a assert x: o needs s({a, b})";
    let refused = run(&["prove", "-", "--claim", "o needs a", "--deny-warnings", "--format", "json"], model).exits(2);
    assert_eq!(diagnostics(&refused)[0]["code"], "bare-set");
}
