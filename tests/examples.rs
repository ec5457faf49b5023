//! The examples say what their comments claim, and so does each stage of `std/patterns`.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use serde_json::{Value, json};
use support::{close, run};

fn ask(command: &str, example: &str, flags: &[&str]) -> support::Output {
    run(&[&[command, &format!("examples/{example}.auth"), "--format=json"], flags].concat(), "")
}

/// The one result's sets, written `a b | c`.
fn written(document: &Value) -> String {
    let sets: Vec<Vec<String>> = serde_json::from_value(document["results"][0]["sets"].clone()).unwrap();
    sets.iter().map(|set| set.join(" ")).collect::<Vec<_>>().join(" | ")
}

fn coalitions(example: &str, config: &str, outcome: &str) -> String {
    written(&ask("coalitions", example, &[outcome, "--config", config]).exits(0).json())
}

fn by_size(command: &str, example: &str, config: &str, outcome: &str) -> Value {
    ask(command, example, &[outcome, "--config", config, "--count"]).exits(0).json()["results"][0]["by_size"].take()
}

/// Every example has a failing claim. For each assertion, its verdict in each configuration in turn.
fn verdicts(example: &str) -> Value {
    let mut verdicts = json!({});
    for result in ask("prove", example, &[]).exits(1).json()["results"].as_array().unwrap() {
        let verdict = if result["vacuous"] == true { "vacuous" } else { result["verdict"].as_str().unwrap() };
        let entry = &mut verdicts[result["assertion"].as_str().unwrap()];
        *entry = entry.as_str().map_or(verdict.to_owned(), |earlier| format!("{earlier} {verdict}")).into();
    }
    verdicts
}

#[test]
fn bank() {
    assert_eq!(verdicts("bank"), json!({"four_eyes": "fails vacuous"}));
    assert_eq!(by_size("coalitions", "bank", "strict", "large_wire"), json!({"1": "1", "3": "7"}));
    assert_eq!(by_size("coalitions", "bank", "relaxed", "large_wire"), json!({"1": "6"}));
    assert_eq!(
        ask("prove", "bank", &["--config=strict"]).json()["results"][0]["counterexample"],
        json!({"outcome": "large_wire", "state": {"shift": "night", "outage": true}, "coalition": ["on_call"]})
    );
}

#[test]
fn three_banks() {
    assert_eq!(verdicts("three-banks"), json!({"two_for_a_wire": "vacuous fails holds"}));
    let document = ask("measure", "three-banks", &[]).exits(0).json();
    let expected = [(0.75, 1.0, 0.5, 0.25), (1.0, 1.0, 0.75, 0.5), (1.0, 1.5, 0.75, 0.25)];
    for (at, (system, separation, teller, manager)) in expected.into_iter().enumerate() {
        let profile = &document["profiles"][at];
        assert!(close(&profile["system_authority"], &json!(system)), "{profile}");
        assert!(close(&profile["separation"], &json!(separation)), "{profile}");
        assert!(close(&profile["principal_authority"], &json!({"teller": teller, "manager": manager})), "{profile}");
    }
}

#[test]
fn branch_protection() {
    let example = "branch-protection";
    assert_eq!(verdicts(example), json!({"two_people": "fails fails holds", "one_may_be_away": "holds holds holds"}));
    assert_eq!(coalitions(example, "permissive", "merge"), "developer[1] | developer[2] | developer[3] | admin");
    assert_eq!(
        coalitions(example, "tightened", "merge"),
        "admin | developer[1] developer[2] | developer[1] developer[3] | developer[2] developer[3]"
    );
    assert_eq!(by_size("coalitions", example, "locked", "merge"), json!({"2": "6"}));
}

#[test]
fn role_assumption() {
    let example = "role-assumption";
    assert_eq!(verdicts(example), json!({"security_signs": "fails holds", "approval_is_not_enough": "holds holds"}));
    assert_eq!(coalitions(example, "current", "release"), "developer | operator");
    assert_eq!(coalitions(example, "fixed", "release"), "developer security | operator security");
}

#[test]
fn multisig() {
    assert_eq!(
        verdicts("multisig"),
        json!({"nobody_alone": "fails holds", "three_parties": "fails fails", "no_veto": "holds holds"})
    );
    assert_eq!(by_size("coalitions", "multisig", "delegated", "spend"), json!({"1": "1", "4": "3"}));
    assert_eq!(by_size("coalitions", "multisig", "revoked", "spend"), json!({"2": "2", "3": "3", "4": "3"}));
}

#[test]
fn security_council() {
    let example = "security-council";
    assert_eq!(
        verdicts(example),
        json!({
            "rule_gives_weight": "holds",
            "weight_gives_rule": "holds",
            "permanent_need_others": "holds",
            "no_veto": "fails",
        })
    );
    assert_eq!(by_size("coalitions", example, "default", "resolution"), json!({"9": "210"}));
    assert_eq!(by_size("blockers", example, "default", "resolution"), json!({"1": "5", "7": "120"}));
}

#[test]
fn team_outcomes() {
    let example = "team-outcomes";
    assert_eq!(
        verdicts(example),
        json!({
            "tests_run_unattended": "holds holds holds",
            "person_publishes": "holds fails vacuous",
            "secrets_stay_private": "fails fails fails",
        })
    );
    assert_eq!(coalitions(example, "laptop", "commit"), "user assistant | user subagent");
    assert_eq!(coalitions(example, "ci", "commit"), "");
}

#[test]
fn prompt_injection() {
    let example = "prompt-injection";
    assert_eq!(verdicts(example), json!({"page_is_not_enough": "holds fails holds fails fails"}));
    assert_eq!(coalitions(example, "asking", "send_api_key"), "user assistant | user generalist | user web_page");
    assert_eq!(coalitions(example, "ci", "send_api_key"), "assistant | web_page");
}

#[test]
fn agent_pipeline() {
    let example = "agent-pipeline";
    assert_eq!(
        verdicts(example),
        json!({"a_person_takes_part": "holds fails holds", "two_people": "fails fails fails"})
    );
    assert_eq!(coalitions(example, "supervised", "merge"), "user assistant | user subagent | user maintainer");
    assert_eq!(coalitions(example, "online", "merge"), "assistant | subagent | user maintainer");
}

#[test]
fn stale_approval() {
    assert_eq!(verdicts("stale-approval"), json!({"two": "fails holds"}));
    assert_eq!(coalitions("stale-approval", "lax", "ship_backdoor"), "dev[1] | dev[2]");
    assert_eq!(coalitions("stale-approval", "strict", "ship_backdoor"), "dev[1] admin | dev[2] admin");
}

#[test]
fn release_pipeline() {
    let example = "release-pipeline";
    assert_eq!(verdicts(example), json!({"builder_not_alone": "fails holds", "one_may_be_away": "fails fails"}));
    assert_eq!(coalitions(example, "by_digest", "ship_tampered"), "builder scanner");
}

#[test]
fn self_granted_role() {
    assert_eq!(verdicts("self-granted-role"), json!({"two": "fails holds"}));
    assert_eq!(coalitions("self-granted-role", "lax", "pay"), "administrator | clerk controller");
}

#[test]
fn key_rotation() {
    assert_eq!(verdicts("key-rotation"), json!({"leaver_cannot": "holds holds", "signer_needed": "fails holds"}));
    assert_eq!(coalitions("key-rotation", "with_rollback", "spend"), "signer | operator leaver");
}

fn pattern(call: &str) -> String {
    let model = format!("import \"std/patterns\"\nprincipal a, b, c, d\noutcome x = {call}\n");
    written(&run(&["coalitions", "-", "--format=json"], model).exits(0).json())
}

#[test]
fn a_maker_is_not_their_own_checker() {
    assert_eq!(pattern("maker_checker({a, b}, {b, c})"), "a b | a c | b c");
    assert_eq!(pattern("maker_checker(a, a)"), "");
}

#[test]
fn a_requester_is_not_among_the_approvers() {
    assert_eq!(pattern("distinct_approvers(a, everyone, 2)"), "a b c | a b d | a c d");
    assert_eq!(pattern("distinct_approvers({a, b}, {a, b}, 2)"), "");
    assert_eq!(pattern("distinct_approvers({a, b}, c, 0)"), "a | b");
}

#[test]
fn a_pull_request_needs_reviews_an_owner_and_a_merger() {
    assert_eq!(pattern("reviewed_pull_request(a, {a, b, c}, 1, d, false)"), "a b | a c");
    assert_eq!(pattern("reviewed_pull_request(a, {a, b, c}, 1, d, true)"), "a b d | a c d");
    assert_eq!(pattern("reviewed_pull_request(a, {a, b, c}, 1, c, true)"), "a c");
    assert_eq!(pattern("reviewed_pull_request(a, {a, b, c}, 1, a, true)"), "");
    assert_eq!(pattern("reviewed_pull_request({a, d}, {a, b}, 0, {}, false)"), "a | b d");
}

#[test]
fn a_responder_cannot_declare_their_own_emergency() {
    assert_eq!(pattern("break_glass(a, {a, b}, {c, d})"), "a b c | a b d");
    assert_eq!(pattern("break_glass(a, {a, b}, b)"), "a b");
}

#[test]
fn only_all_the_guardians_shorten_a_time_lock() {
    assert_eq!(pattern("time_lock({a, b}, 1, {c, d}, 48, 48)"), "a | b");
    assert_eq!(pattern("time_lock({a, b}, 1, {c, d}, 47, 48)"), "a c d | b c d");
    assert_eq!(pattern("time_lock({a, b}, 2, {}, 48, 48)"), "a b");
    assert_eq!(pattern("time_lock({a, b}, 2, {}, 47, 48)"), "");
}

#[test]
fn too_few_guardians_must_be_left_to_cancel() {
    assert_eq!(pattern("cancellable_time_lock(a, 1, {b, c, d}, 2)"), "a b c | a b d | a c d");
    assert_eq!(pattern("cancellable_time_lock(a, 1, {b, c}, 1)"), "a b c");
    assert_eq!(pattern("cancellable_time_lock({a, b}, 2, {c}, 2)"), "a b");
}

#[test]
fn multisig_threshold() {
    let example = "multisig-threshold";
    assert_eq!(
        verdicts(example),
        json!({"three_parties": "fails holds holds", "two_may_be_lost": "holds holds fails"})
    );
    let middle = &ask("risk", example, &["--config=three_of_five"]).exits(0).json()["results"][0];
    assert_eq!(middle["cheapest"]["cost"], 450_000.0);
    // Three or more of five, at 0.03 each.
    assert!(close(&middle["loss"]["probability"], &json!(0.000_257_995_8)), "{middle}");
}

#[test]
fn ageing_wallet() {
    let example = "ageing-wallet";
    assert_eq!(verdicts(example), json!({"young_needs_two": "holds", "owner_takes_part": "fails"}));
    let document = ask("coalitions", example, &["--split=age"]).exits(0).json();
    let bands: Vec<_> =
        document["results"].as_array().unwrap().iter().map(|it| json!([it["band"]["from"], it["sets"]])).collect();
    let expected =
        json!([["0", [["owner", "cosigner"]]], ["90", [["owner"]]], ["365", [["owner"], ["heir[1]"], ["heir[2]"]]]]);
    assert_eq!(json!(bands), expected);
}

#[test]
fn many_children() {
    let example = "many-children";
    assert_eq!(
        verdicts(example),
        json!({"sandboxed": "holds holds", "confined": "holds holds", "overseen": "fails fails"})
    );
    assert_eq!(coalitions(example, "model_reviews", "leave_sandbox"), "guardian child[1]");
    assert_eq!(coalitions(example, "manual", "merge"), "user child[1] | child[1] child[2] child[3]");
}
