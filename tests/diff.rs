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
    assert_eq!(
        diff(BANK, &open, &["--given", "outage"]).exits(0).stdout,
        "with --given 'outage'\nno change in who can do what\n"
    );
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
fn deleting_a_time_lock_with_its_variable_widens() {
    let locked = "principal s[16] state waited: bool route fast = 14 of s route slow when waited = 5 of s outcome up";
    let open = "principal s[16] route fast = 14 of s route slow = 5 of s outcome up";
    let found = changes(locked, open, 1);
    let gain = &found[0]["gained"][0];
    assert_eq!((&found[0]["change"], &gain["other_state"]), (&json!("widened"), &json!({"waited": false})));
    assert_eq!(gain["coalition"].as_array().unwrap().len(), 5);
    assert!(diff(locked, open, &[]).stdout.contains("by slow (the old side stops it when not waited)"));
    assert_eq!(kinds(open, locked, 0), ["up narrowed"]);
    // A state that becomes a setting is a state of one side.
    assert_eq!(kinds(locked, &locked.replace("state waited: bool", "setting waited: bool = true"), 1), ["up widened"]);
}

#[test]
fn a_variable_of_one_side_counts_only_where_that_side_admits_it() {
    let either = "principal a, b state s: bool outcome x = match { s => a, else => b }";
    assert_same(&format!("{either} admit s"), "principal a, b outcome x = a");
    assert_same("principal a state s: bool outcome x = a", "principal a outcome x = a");
    assert_eq!(kinds(either, "principal a, b outcome x = a or b", 1), ["x widened"]);
    assert_eq!(kinds(either, &either.replace("s: bool", "s: 0..1").replace("s =>", "s == 1 =>"), 1), ["x both"]);
    assert!(diff(either, "principal a, b outcome x = a or b", &[]).stderr.contains("only the old side has: s"));
}

#[test]
fn sides_with_nothing_in_common_are_bad_input() {
    let model = "principal a outcome x = a";
    for (old, new) in
        [("", ""), (model, ""), ("", model), (model, "outcome y = false"), (model, "config c {} outcome x")]
    {
        let document = diff(old, new, &["--format=json"]).exits(2).json();
        assert_eq!(document["diagnostics"][0]["code"], "nothing-to-compare");
    }
}

#[test]
fn a_harmless_change_of_signer_and_a_harmful_one_differ() {
    let old = "principal a, b, c outcome x = 2 of {a, b, c}";
    let harmless = diff(old, "principal a, b, d outcome x = 2 of {a, b, d}", &[]).exits(1).stdout;
    assert!(harmless.contains("smallest coalition: 2 (a, b) -> 2 (a, b)\n    smallest blocker: 2 (a, b) -> 2 (a, b)"));
    let harmful = diff(old, "principal a, b role d control d by a outcome x = 2 of {a, b, d}", &[]).exits(1).stdout;
    assert!(harmful.contains("smallest coalition: 2 (a, b) -> 1 (a)\n    smallest blocker: 2 (a, b) -> 1 (a)"));

    let found = changes("principal a outcome x = false", "principal a outcome x = true", 1);
    assert_eq!(found[0]["smallest_coalition"], json!({"old": null, "new": []}));
    assert_eq!(found[0]["smallest_blocker"], json!({"old": [], "new": null}));
}

#[test]
fn a_loss_fails_on_request() {
    let old = "principal a, b outcome x = a or b outcome y = a outcome idle = false";
    for (new, code) in [("a or b", "a", 1), ("outcome y = a", "", 1), ("outcome idle = false", "", 0)]
        .map(|(from, to, code)| (old.replace(from, to), code))
    {
        diff(old, &new, &[]).exits(0);
        diff(old, &new, &["--fail-on=any"]).exits(code);
    }
}

#[test]
fn a_rename_matches_and_hides_nothing() {
    let names =
        [("cfo", "chief"), ("outage", "down"), ("large_wire", "big"), ("strict", "tight"), ("four_eyes", "two")];
    let new = names.iter().fold(BANK.to_owned(), |text, (old, new)| text.replace(old, new));
    let renames = names.map(|(old, new)| format!("--rename={old}=`{new}`"));
    let with = |more: &[&'static str]| [&renames.each_ref().map(String::as_str), more].concat();
    diff(BANK, &new, &[]).exits(1);
    assert_eq!(diff(BANK, &new, &with(&[])).exits(0).stdout, "no change in who can do what\n");
    let open = new.replace("break_glass when down", "break_glass");
    diff(BANK, &open, &with(&["--given=down", "--config=tight"])).exits(0);
    let text = diff(BANK, &open, &with(&["--given=not down", "--set=dual_control=true"])).exits(1).stdout;
    assert!(text.starts_with("config tight with --set dual_control=true --given 'not down'\n"), "{text}");

    let pair = |body: &str| format!("principal a, b outcome x = {body}");
    diff(&pair("a"), &pair("b"), &["--rename=a=b", "--rename=b=a"]).exits(0);
    let refused: [&[&str]; 5] = [&["a=b"], &["z=a"], &["a=z"], &["a=x"], &["a=a", "b=a"]];
    for renames in refused {
        let flags: Vec<&str> =
            renames.iter().flat_map(|rename| ["--rename", rename]).chain(["--format=json"]).collect();
        assert_eq!(diff(&pair("a"), &pair("b"), &flags).exits(2).json()["diagnostics"][0]["code"], "invalid-rename");
    }
}

const PAYMENTS: &str = "
    principal clerk, boss
    attribute amount: 0..1_000_000_000_000_000 = 0
    route small when amount <= 100 = clerk
    route large = boss
    outcome low { amount = 50 }
    outcome high { amount = 1_000_000 }
";

#[test]
fn a_limit_that_moves_between_the_declared_amounts_counts() {
    let raised = PAYMENTS.replace("<= 100", "< 1_000_000");
    assert_eq!(kinds(PAYMENTS, &raised, 1), ["low widened", "high widened"]);
    let entry = &changes(PAYMENTS, &raised, 1)[0];
    assert_eq!(
        [&entry["gained"][0]["coalition"], &entry["gained"][0]["attributes"]],
        [&json!(["clerk"]), &json!({"amount": "101"})]
    );
    assert_eq!(entry["smallest_blocker"], json!({"old": ["boss"], "new": ["clerk", "boss"]}));
    assert!(diff(PAYMENTS, &raised, &[]).stdout.contains("+ clerk   by small, when amount == 101\n"));
    assert_eq!(kinds(&raised, PAYMENTS, 0), ["low narrowed", "high narrowed"]);
    diff(PAYMENTS, &raised, &["--limit=0"]).exits(1);
    assert_same(PAYMENTS, &PAYMENTS.replace("<= 100", "< 101"));
}

#[test]
fn a_gain_as_declared_stands_for_the_other_amounts_alone() {
    let raised = PAYMENTS.replace("<= 100", "<= 1_000_000");
    let found = changes(PAYMENTS, &raised, 1);
    assert_eq!((found.len(), &found[0]["outcome"], found[0]["gained"][0].get("attributes")), (1, &json!("high"), None));
    let abroad = "attribute abroad: bool = false outcome far { abroad = true } outcome near { abroad = false }";
    assert_eq!(
        kinds(&format!("{PAYMENTS} {abroad}"), &format!("{raised} {abroad}"), 1),
        ["high widened", "far widened"]
    );
}

#[test]
fn each_side_gains_within_its_own_range() {
    let model = |top, test| format!("principal a attribute n: 0..{top} = 0 route r when {test} = a outcome x");
    assert_eq!(kinds(&model(9, "n < 10"), &model(99, "true"), 1), ["x widened"]);
    assert_same(&model(9, "true"), &model(99, "n < 100"));
    assert_eq!(kinds(&model(9, "true"), &model(99, "n < 10"), 0), [] as [&str; 0]);
}

const GUARDED: &str = "
    principal boss, audit, temp[3], board[3], clerk
    group heads = {boss}
    group approvers = {heads, audit}
    setting strict: bool = true
    setting spare: bool = true
    config live {}
    config test { strict = false }
    state hour: 0..23
    attribute amount: 0..1000 = 0
    attribute kind: cash | wire = wire
    condition late = hour > 17
    condition risky = strict and late and kind == wire
    stage approval = any approvers
    route usual = boss and all board
    outcome pay { amount = 500 }
    outcome refund { amount = 600 }
    assert approved: * needs approval when risky and amount > 100
    assert outsiders: temp cannot pay
";

/// `config assertion change` for each entry, after an edit of [`GUARDED`].
#[track_caller]
fn claims(from: &str, to: &str, flags: &[&str]) -> Vec<String> {
    assert!(GUARDED.contains(from));
    let output = diff(GUARDED, &GUARDED.replace(from, to), &[flags, &["--format=json"]].concat());
    let line = |entry: &Json| ["config", "assertion", "change"].map(|key| entry[key].as_str().unwrap()).join(" ");
    let lines: Vec<String> = output.json()["claims"].as_array().unwrap().iter().map(line).collect();
    output.exits(i32::from(!lines.is_empty()));
    lines
}

#[test]
fn a_claim_cannot_be_gutted_unseen() {
    for (from, to, found) in [
        ("assert outsiders: temp cannot pay", "", "outsiders removed"),
        ("outsiders:", "strangers:", "outsiders removed"),
        ("temp cannot pay", "temp cannot refund", "outsiders changed"),
        ("temp cannot pay", "temp[1] cannot pay", "outsiders changed"),
        ("temp[3]", "temp[1]", "outsiders changed"),
        ("* needs", "pay needs", "approved changed"),
        ("amount > 100", "amount > 900", "approved changed"),
        ("= {boss}", "= {boss, clerk}", "approved changed"),
        ("any approvers", "true", "approved changed"),
        ("hour > 17", "hour > 22", "approved changed"),
        ("0..23", "0..18", "approved changed"),
        ("0..1000", "0..600", "approved changed"),
        ("cash | wire", "wire | cash", "approved changed"),
        ("principal boss, audit,", "role audit control audit by clerk principal boss,", "approved changed"),
        ("outcome refund", "outcome refund weight 0", "approved uncovered"),
    ] {
        assert_eq!(claims(from, to, &[]), ["live", "test"].map(|config| format!("{config} {found}")), "{to}");
    }
    for (from, to, found) in [
        ("strict: bool = true", "strict: bool = false", "live approved changed"),
        ("{ strict = false }", "{}", "test approved changed"),
        ("{ amount = 600 }", "{ amount = 600 } = boss and all board", "live approved uncovered"),
        ("{ amount = 600 }", "{ amount = 600, kind = cash }", "live approved uncovered"),
        ("wire = wire", "wire = cash", "live approved vacuous"),
        ("config live {}", "config live {} admit hour < 12", "live approved vacuous"),
        ("config live {}", "", "test approved vacuous"),
    ] {
        assert_eq!(claims(from, to, &[]), [found], "{to}");
    }
    let text = diff(GUARDED, &GUARDED.replace("= {boss}", "= {boss, clerk}"), &["--config=live"]).exits(1).stdout;
    assert_eq!(
        text,
        "config live\n  changed   assert approved: group heads differs\n\nassertions need review: 1 changed\n"
    );
}

#[test]
fn a_claim_that_says_the_same_is_not_flagged() {
    for (from, to) in [
        ("needs approval when", "needs (approval) // as agreed\n when"),
        ("amount > 100", "`amount`>1_00"),
        ("principal boss,", "principal newcomer, boss,"),
        ("temp[3]", "temp[4]"),
        ("spare: bool = true", "spare: bool = false"),
        ("outcome refund { amount = 600 }", ""),
        ("outcome refund", "outcome refund weight 5"),
        ("amount = 600", "amount = 6"),
        ("boss and all board", "boss and audit and all board"),
        ("config test { strict = false }", ""),
        ("assert outsiders", "assert more: pay needs boss assert outsiders"),
    ] {
        assert_eq!(claims(from, to, &[]), [] as [&str; 0], "{to}");
    }
    assert!(claims("heads", "chiefs", &["--rename=heads=chiefs"]).is_empty());
    assert!(claims("strict: bool = true", "strict: bool = false", &["--set=strict=true"]).is_empty());
}

#[test]
fn a_claim_is_followed_through_imports_cycles_and_long_chains() {
    let folder = tempfile::tempdir().unwrap();
    let model = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    };
    let chain = lines(5000, |i| format!("stage s{i} = s{} or s0", i + 1));
    let rules = format!("{chain} stage s5000 = any heads outcome x = a assert k: x needs s0");
    model("people.auth", "principal a, b group heads = {a}");
    let old = model("old.auth", &format!("import \"people.auth\" {rules}"));
    let inlined = model("inlined.auth", &format!("principal a, b group heads = {{a}} {rules}"));
    let hidden = model("hidden.auth", &format!("import \"people.auth\" group heads = {{a, b}} {rules}"));
    run(&["diff", &old, &inlined], "").exits(0);
    assert!(run(&["diff", &old, &hidden], "").exits(1).stdout.contains("assert k: group heads differs"));
}

#[test]
fn many_renamed_variables_need_no_case_for_each_combination() {
    let model = |s: &str| {
        let parts = lines(40, |i| format!("principal a{i}, b{i} state {s}{i}: bool"));
        parts + "outcome x = true " + &lines(40, |i| format!("and match {{ {s}{i} => a{i}, else => b{i} }}"))
    };
    assert_eq!(kinds(&model("s"), &model("r"), 1), ["x both"]);
    let admits = |s: &str| {
        let parts =
            lines(40, |i| format!("state p{i}: bool state {s}{i}: bool admit p{i} and {s}{i} or not (p{i} or {s}{i})"));
        parts + "principal a outcome x = a " + &lines(40, |i| format!("and (p{i} or p{})", (i + 1) % 40))
    };
    assert_same(&admits("s"), &admits("r"));
    let keys = lines(30, |i| format!("principal k{i} when not lost{i} state lost{i}: bool"));
    let goal = "outcome x = 15 of everyone";
    assert_eq!(kinds(&(keys + goal), &(lines(30, |i| format!("principal k{i}")) + goal), 1), ["x widened"]);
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
    let claim = "assert k: x needs a";
    let document = diff(&format!("{new} {claim}"), &format!("{new} {claim}"), &["--format=json", "--timeout=2"]);
    assert_eq!(document.exits(3).json()["undecided_claims"], json!([{"config": "default", "assertion": "k"}]));
    assert!(!diff(BANK, BANK, &["--timeout=0"]).exits(3).stdout.contains("no change"));
}

#[test]
fn names_cannot_drive_a_terminal() {
    let new = "principal `a\u{202e}` state `s\u{202e}`: bool config `c\u{202e}` {} outcome `x\u{202e}` = `a\u{202e}`";
    for format in ["--format=text", "--format=json"] {
        let Output { stdout, stderr, .. } =
            diff("config `c\u{202e}` {} outcome `x\u{202e}` = false assert `k\u{202e}`: * survives 0", new, &[format])
                .exits(1);
        assert!(stdout.contains("202e") && !(stdout + &stderr).contains('\u{202e}'));
    }
}

#[test]
fn bad_usage_is_refused() {
    let bank = "examples/bank.auth";
    let refused: [&[&str]; 7] = [
        &[bank],
        &["-", "-"],
        &[bank, bank, "--against=strict"],
        &[bank, "--against=strikt"],
        &[bank, "--against=strict", "--config=strict"],
        &[bank, "--against=strict", "--rename=cfo=cfo"],
        &[bank, bank, "--config=none"],
    ];
    for args in refused {
        assert_eq!(run(&[&["diff"], args].concat(), "").exits(2).stdout, "");
    }
}

#[test]
fn a_changed_figure_is_mentioned_and_decides_nothing() {
    let old = "principal a, t[4] outcome x = a and any t cost everyone = 5 chance a = 0.1 absence t = 0.5";
    let new = "principal t[4], a outcome x = a and any t cost a = 5.0 cost t = 1_000 absence t = 0.50";
    let expected = "cost changes: t[1] 5 -> 1,000, t[2] 5 -> 1,000, t[3] 5 -> 1,000, and 1 more\n\
                    chance changes: a 0.1 -> none\nno change in who can do what\n";
    assert_eq!(diff(old, new, &[]).exits(0).stdout, expected);
}
