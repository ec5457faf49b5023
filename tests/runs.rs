//! Runs and vetoes through the command. `oracle/runs` checks their meaning on random models.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use std::fs;

use serde_json::{Value, json};
use support::run;

const STALE: &str = "examples/stale-approval.auth";

fn sets(model: &str, flags: &[&str]) -> Value {
    run(&[&["coalitions", "-", "--format=json"], flags].concat(), model).exits(0).json()["results"][0]["sets"].take()
}

fn imported(policy: impl AsRef<[u8]>) -> String {
    run(&["import", "--from", "arbac", "-"], policy).exits(0).stdout
}

/// A counter that takes 2^bits - 1 steps to fill.
fn counter(bits: usize) -> String {
    let lower = |bit: usize| (0..bit).map(|lower| format!("b{lower} and ")).collect::<String>();
    let effects =
        (0..bits).map(|bit| format!("b{bit} = true when {0}not b{bit}, b{bit} = false when {0}b{bit},", lower(bit)));
    let vars: String = (0..bits).map(|bit| format!("var b{bit}: bool = false\n")).collect();
    let (effects, full) = (effects.collect::<String>(), lower(bits));
    format!(
        "principal a\n{vars}action tick = a then {{ {effects} }}\noutcome full = eventually {{ {full}true }}\nassert never: a cannot full"
    )
}

#[test]
fn a_counterexample_says_who_takes_each_step_and_what_it_changes() {
    let mut result = run(&["prove", STALE, "--config=lax", "--format=json"], "").exits(1).json()["results"][0].take();
    let steps = result["counterexample"]["runs"][0].take();
    let actions: Vec<_> = steps.as_array().unwrap().iter().map(|step| step["action"].as_str().unwrap()).collect();
    assert_eq!(actions, ["push", "review", "push_backdoor", "merge"]);
    assert_eq!(steps[0]["changes"], json!([{"var": "pushers", "added": ["dev[1]"]}]));
    assert_eq!((&steps[1]["by"], &steps[1]["routine"]), (&json!(["dev[2]"]), &json!(true)));
}

#[test]
fn a_step_opens_only_if_the_run_has_it() {
    let explain = |step| run(&["explain", STALE, "ship_backdoor", "--config=lax", "--step", step], "");
    assert!(explain("2").exits(0).stdout.contains("any dev except pushers"));
    assert!(!explain("1").exits(0).stdout.contains("any dev except pushers"));
    assert!(explain("5").exits(2).stderr.contains("from 1 to 4"));
}

#[test]
fn a_long_run_is_found_and_a_search_that_is_cut_off_says_how_deep_it_went() {
    let prove = |bits, flags: &[&str]| run(&[&["prove", "-", "--format=json"], flags].concat(), counter(bits));
    assert_eq!(prove(8, &[]).exits(1).json()["results"][0]["counterexample"]["runs"][0].as_array().unwrap().len(), 255);
    let result = prove(50, &["--timeout=1"]).exits(3).json()["results"][0].take();
    assert_eq!(result["verdict"], "unknown");
    assert!(result["depth"].is_u64(), "{result}");
}

#[test]
fn a_changed_invariant_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    run(&["prove", STALE, "--config=strict", "--certificate", path], "").exits(0);
    let verify = || run(&["verify", STALE, path, "--config=strict", "--format=json"], "");
    verify().exits(0);
    let file = folder.path().join("two.strict.inv");
    let text = fs::read_to_string(&file).unwrap();
    let mut emptied: Value = serde_json::from_str(&text).unwrap();
    emptied["invariants"][0]["implications"] = json!([]);
    let mut unbounded = emptied.clone();
    unbounded["invariants"][0]["bound"] = json!(9_999);
    let changed = [text.replacen("true", "false", 1), text.replace("admin", "dev[1]"), text.replace("admin", "eve")];
    for changed in changed.into_iter().chain([emptied.to_string(), unbounded.to_string(), String::new()]) {
        assert_ne!(changed, text);
        fs::write(&file, changed).unwrap();
        assert_eq!(verify().exits(1).json()["results"][0]["certificate"], "wrong");
    }
}

#[test]
fn a_stored_invariant_still_opens() {
    run(&["verify", "tests/certificates/runs.auth", "tests/certificates/runs"], "").exits(0);
}

#[test]
fn a_claim_that_holds_by_a_run_gets_no_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let flags =
        ["--config=lax", "--claim", "dev[1] can ship_backdoor", "--certificate", folder.path().to_str().unwrap()];
    assert!(run(&[&["prove", STALE], &flags[..]].concat(), "").exits(0).stderr.contains("gets no certificate"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_claim_about_every_amount_follows_it_through_a_var() {
    let model = "principal a, b\nattribute amount: 0..1000 = 1\nvar held: 0..1000 = 0\n\
        action enter = a then { held = amount }\n\
        route r = eventually { held > 0 and (held == 700 or b) }\noutcome x\nassert two: * needs 2 of everyone when amount > 0";
    let found = run(&["prove", "-", "--format=json"], model).exits(1).json()["results"][0]["counterexample"].take();
    assert_eq!((&found["attributes"], &found["coalition"]), (&json!({"amount": "700"}), &json!(["a"])));
}

#[test]
fn steps_read_the_cells_of_whoever_may_join_a_var_group() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("staff.csv"), "id,boss,limit\nann,,9\nbob,ann,5\ncy,bob,1\n").unwrap();
    fs::write(folder.path().join("asks.csv"), "ticket,who\nT1,cy\n").unwrap();
    let model = folder.path().join("m.auth");
    let ask = |command, joiners: &str| {
        let text = format!(
            "table staff from \"staff.csv\" {{ id: principal, boss: member, limit: int }}\nprincipal guest\n\
             table asks from \"asks.csv\" {{ ticket, who: member }}\nvar group on_duty = {{}}\n\
             action open(r in asks) = r.who then {{ on_duty += r.who }}\n\
             action escalate(u in on_duty) = u then {{ on_duty += {joiners} }}\n\
             outcome x = eventually {{ some u in on_duty {{ u.limit > 6 }} }}"
        );
        fs::write(&model, text).unwrap();
        run(&[command, model.to_str().unwrap(), "--format=json"], "")
    };
    assert_eq!(ask("coalitions", "u.boss").exits(0).json()["results"][0]["sets"], json!([["ann", "bob", "cy"]]));
    assert_eq!(ask("check", "guest").exits(2).json()["diagnostics"][0]["code"], "no-such-cell");
}

#[test]
fn each_warning_has_its_cause() {
    let codes = |rest: &str| {
        let model = format!("principal a\nvar open: bool = false\naction push = a then {{ open = true }}\n{rest}");
        let found = run(&["check", "-", "--format=json"], model).exits(0).json()["diagnostics"].take();
        found.as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert!(codes("outcome x = eventually { match { open => a, else => false } }").is_empty());
    assert_eq!(codes("outcome x = open or a"), ["no-eventually"]);
    assert_eq!(codes("var on: bool = true\noutcome x = eventually { open and on }"), ["unset-var"]);
    let jam = "action jam when open and not open then { open = false }\noutcome x = eventually { open }";
    assert_eq!(codes(jam), ["unreachable-action"]);
}

#[test]
fn diff_sees_a_new_action_and_a_veto_that_has_lost_a_member() {
    let folder = tempfile::tempdir().unwrap();
    let compare = |old: &str, new: &str| {
        let path = folder.path().join("old.auth");
        fs::write(&path, old).unwrap();
        run(&["diff", path.to_str().unwrap(), "-", "--format=json"], new).exits(1).stdout
    };
    let old =
        "principal a, b\nvar on: bool = false\naction go = a and b then { on = true }\noutcome x = eventually { on }\n";
    assert!(compare(old, &format!("{old}action skip = a then {{ on = true }}")).contains("widened"));
    let vetoed =
        |size| format!("principal a, g[{size}]\noutcome x = a and g[1]\nassert v: x needs unopposed {{ 3 of g }}");
    assert!(compare(&vetoed(3), &vetoed(2)).contains("changed"));
}

#[test]
fn the_report_draws_a_run_and_keeps_its_names_text() {
    let model = "principal a\nvar on: bool = false\naction `<b>go` = a then { on = true }\n\
        outcome x = eventually { on }\nassert no: a cannot x";
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    run(&["report", "-", "-o", page.to_str().unwrap()], model).exits(1);
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("class=\"timeline\"") && page.contains("&lt;b&gt;go") && !page.contains("<b>go"));
}

#[test]
fn patterns_that_are_not_called_add_no_runs_to_an_answer() {
    let model = "import \"std/patterns\"\nprincipal a, b\noutcome x = maker_checker(a, b)";
    assert!(!run(&["coalitions", "-", "--why", "--format=json"], model).exits(0).stdout.contains("runs"));
}

#[test]
fn an_administrator_who_gives_up_the_role_cannot_use_it() {
    let policy = |users| {
        format!(
            "Roles Admin Free Goal ; Users {users} ; UA <root,Admin> ; CR <Admin,Admin> ;\n\
        CA <Admin,-Admin,Goal> ; Goal Goal ;"
        )
    };
    assert_eq!(sets(&imported(policy("root")), &[]), json!([]));
    assert_eq!(sets(&imported(policy("root guest")), &[]), json!([["root"]]));
}

#[test]
fn a_policy_may_use_any_name_twice() {
    let policy = "Roles goal user all when ; Users goal user all ; UA <goal,all> <all,user> ; CR ; CA <all,user,goal> <user,goal&-when,when> ; Goal when ;";
    assert_eq!(sets(&imported(policy), &[]), json!([["user goal", "all"]]));
}

#[test]
fn a_policy_gives_one_model_however_it_is_typed() {
    let clean = "Roles A B ; Users u ; UA <u,A> ; CR ; CA <A,TRUE,B> ; Goal B ;";
    let typed = "\u{feff}ROLES A, B;users u u;ua < u , A >;cr;ca<A,true,B>;\tgoal B;\r\n\r\n";
    assert_eq!(imported(typed), imported(clean));
    let mistakes = [
        ("<u,A>", "<u,a>", "the role `a` is not declared"),
        ("CR ;", "", "expected `CR`"),
        ("Goal B ;", "Goal", "the end of the file"),
    ];
    for (right, wrong, cause) in mistakes {
        let changed = clean.replace(right, wrong);
        assert!(run(&["import", "--from", "arbac", "-"], changed).exits(2).stderr.contains(cause), "{cause}");
    }
}
