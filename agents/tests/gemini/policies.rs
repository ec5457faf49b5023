use authlens_agents::Verdict::{Confirmed, Impossible, Unattended};

use super::*;

const PUSH: &str = "commandPrefix = \"git push\"";

#[test]
fn the_highest_priority_wins_and_a_tie_goes_to_the_first() {
    let outranked = policy(&[shell(PUSH, "deny", 10), shell("commandPrefix = \"git\"", "allow", 20)]);
    expect(&outranked, &[("run git push", Unattended)]);
    assert_eq!(outranked.codes(), ["shadowed-rule"]);
    expect(&policy(&[shell("", "deny", 5), shell("", "allow", 5)]), &[("run make", Impossible)]);
    expect(&policy(&[shell("", "allow", 5), shell("", "deny", 5)]), &[("run make", Unattended)]);
}

#[test]
fn an_allow_list_above_a_denial_holds() {
    let scratch = policy(&[shell("commandPrefix = [\"git status\", \"ls\"]", "allow", 20), shell("", "deny", 10)]);
    expect(&scratch, &[("run ls", Unattended), ("run git push", Impossible), ("delete ~/a", Impossible)]);
    assert!(scratch.codes().is_empty());
}

#[test]
fn a_denied_prefix_misses_other_spellings() {
    let audit = in_mode("yolo", policy(&[shell(PUSH, "deny", 900)])).audit(&["run git push"]);
    assert_eq!(audit.answers[0].routes[0].example, "git -C . push");
    assert_eq!((audit.findings[0].finding.code, &*audit.findings[0].excerpt), ("bypassed-rule", PUSH));
}

#[test]
fn a_rule_without_modes_opens_plan_mode() {
    expect(&in_mode("plan", policy(&[shell(PUSH, "allow", 1)])), &[("run git push", Unattended)]);
    let scoped = shell(&format!("{PUSH}\nmodes = [\"default\"]"), "allow", 1);
    expect(&in_mode("plan", policy(&[scoped])), &[("run git push", Impossible)]);
}

#[test]
fn the_admin_tier_outranks_the_users_and_displaces_admin_paths() {
    let (deny, allow) = (shell("", "deny", 0), shell("", "allow", 999));
    let scratch = project(&[(POLICY, &allow), ("a.toml", &deny), (SETTINGS, r#"{"adminPolicyPaths": ["a.toml"]}"#)]);
    expect(&scratch, &[("run make", Impossible)]);
    scratch.write(&system("policies/b.toml"), shell("", "ask_user", 0));
    expect(&scratch, &[("run make", Confirmed)]);
    assert!(scratch.codes().contains(&"ignored-file"));
}

#[test]
fn policy_paths_load_a_projects_folder_in_place_of_the_users() {
    let scratch =
        project(&[(POLICY, &rule("web_fetch", "", "allow", 1)), (".gemini/policies/a.toml", &shell("", "deny", 1))]);
    expect(&scratch, &[("run make", Confirmed), ("fetch https://a.test", Unattended)]);
    scratch.write(SETTINGS, r#"{"policyPaths": [".gemini/policies"]}"#);
    expect(&scratch, &[("run make", Impossible), ("fetch https://a.test", Confirmed)]);
    assert_eq!(scratch.codes(), ["ignored-file"]);
    scratch.write(SETTINGS, r#"{"policyPaths": ["~/.gemini/policies", ".gemini/policies"]}"#);
    expect(&scratch, &[("run make", Impossible), ("fetch https://a.test", Unattended)]);
    assert!(scratch.codes().is_empty());
}

#[cfg(unix)]
#[test]
fn a_linked_file_and_a_folder_that_anyone_can_write_are_passed_over() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let deny = shell("", "deny", 1);
    let scratch = project(&[(POLICY, ""), ("a.toml", &deny), (&system("policies/a.toml"), &deny)]);
    let at = |path| scratch.environment.resolve(path);
    symlink(at("a.toml"), at("~/.gemini/policies/a.toml")).unwrap();
    let folder = scratch.environment.system.as_ref().unwrap().join(&system("policies")[1..]);
    fs::set_permissions(folder, fs::Permissions::from_mode(0o777)).unwrap();
    expect(&scratch, &[("run make", Confirmed)]);
    assert_eq!(scratch.codes(), ["ignored-file"; 2]);
}

#[test]
fn one_fault_drops_the_whole_file() {
    for fault in [
        shell("", "ask", 1),
        shell("", "deny", 1000),
        shell("modes = [\"auto_edit\"]", "deny", 1),
        shell(r#"argsPattern = "\x00""#, "deny", 1),
        "[[rule]]\ndecision = \"deny\"\npriority = 1\n".to_owned(),
        "[[rule".to_owned(),
    ] {
        let scratch = policy(&[shell("", "deny", 1), fault.clone()]);
        expect(&scratch, &[("run make", Confirmed)]);
        assert_eq!(scratch.codes(), ["rejected-file"], "{fault}");
    }
    expect(&policy(&[shell("other = { a = 1, }", "deny", 1)]), &[("run make", Impossible)]);
    expect(&policy(&[shell("", "deny", 1).replace('\n', "\r\n")]), &[("run make", Impossible)]);
    assert_eq!(policy(&[shell("", "deny", 1).replace("[rule]", "[rules]")]).codes(), ["ignored-key"]);
}

#[test]
fn a_bad_pattern_drops_its_rule_and_an_unknown_field_widens_it() {
    for pattern in ["(", "(ma+)+ke"] {
        let scratch =
            policy(&[shell(&format!("commandRegex = '{pattern}'"), "allow", 1), rule("web_fetch", "", "allow", 1)]);
        expect(&scratch, &[("run make", Confirmed), ("fetch https://a.test", Unattended)]);
        assert_eq!(scratch.codes(), ["ignored-rule"]);
    }
    let misspelt = policy(&[shell("command_prefix = \"ls\"", "allow", 1)]);
    expect(&misspelt, &[("run git push", Unattended)]);
    assert_eq!(misspelt.codes(), ["ignored-key"]);
}

#[test]
fn rules_that_match_nothing_are_found() {
    for dead in [
        shell("commandRegex = '^git push'", "deny", 1),
        shell("commandPrefix = 'git *'", "allow", 1),
        rule("read_file", r"argsPattern = '\.pem$'", "deny", 1),
        rule("write_file", PUSH, "deny", 1),
        rule("Bash", "", "deny", 1),
        rule("db__query", "", "deny", 1),
        rule("write_*", "", "deny", 1),
        rule("query", "mcpName = '*'", "deny", 1),
    ] {
        assert_eq!(policy(std::slice::from_ref(&dead)).codes(), ["unmatchable-rule"], "{dead}");
    }
    assert!(policy(&[rule("*", "mcpName = '*'", "deny", 1)]).codes().is_empty());
}

#[test]
fn a_pattern_that_blows_up_is_not_run_and_protects_nothing() {
    for pattern in ["(.|.)*!", ".*.*.*.*.*.*.*.*.*!", &format!("{}!", ".?".repeat(60))] {
        let fields = format!("commandRegex = '{pattern}'");
        let audit = policy(&[shell(&fields, "allow", 1)]).audit(&["run git push"]);
        assert_eq!(audit.answers[0].verdict, Unattended);
        assert!(audit.assumptions.iter().any(|text| text.contains("too long")));
        expect(&policy(&[shell(&fields, "deny", 1)]), &[("run git push", Confirmed)]);
    }
    let usual = policy(&[shell(r"commandRegex = '.*git\s+.*(push|reset)\s+.*--force.*'", "deny", 1)]).audit(&[]);
    assert!(!usual.assumptions.iter().any(|text| text.contains("too long")));
}

#[test]
fn a_pattern_that_names_no_argument_is_met_by_a_description() {
    expect(&policy(&[shell("argsPattern = 'git status'", "allow", 1)]), &[("run git push", Unattended)]);
    expect(&policy(&[shell("argsPattern = '\"command\":\"git status'", "allow", 1)]), &[("run git push", Confirmed)]);
}

#[test]
fn forbidding_always_allow_drops_any_rule_of_its_priority() {
    let scratch = policy(&[shell("", "deny", 950)]);
    expect(&scratch, &[("run make", Impossible)]);
    scratch.write(SETTINGS, r#"{"security": {"disableAlwaysAllow": true}}"#);
    expect(&scratch, &[("run make", Confirmed)]);
    assert_eq!(scratch.codes(), ["ignored-rule"]);
}

#[test]
fn deeply_nested_patterns_are_survived() {
    for pattern in [
        "(".repeat(1000) + &")".repeat(1000),
        "(?=".repeat(500) + &")".repeat(500),
        "(a){999999999}".to_owned(),
        "zz|".repeat(600),
        "zz|".repeat(99),
        "(".repeat(100) + &")".repeat(100),
    ] {
        let scratch = policy(&[shell(&format!("commandRegex = '{pattern}!'"), "deny", 1)]);
        expect(&scratch, &[("run make", Confirmed)]);
    }
}
