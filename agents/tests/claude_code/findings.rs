use serde_json::json;

use crate::{PROJECT, USER, configured, permitting};

#[test]
fn a_rule_that_does_nothing_is_shown_with_what_to_write() {
    for (list, rule, code, help) in [
        ("deny", "Write(a/**)", "ignored-rule", "`Edit(a/**)`"),
        ("allow", "Glob(a/**)", "ignored-rule", "`Read(a/**)`"),
        ("deny", "Bash(command:rm *)", "ignored-rule", "`Bash(rm *)`"),
        ("deny", "Bash(rm", "ignored-rule", "`Tool(specifier)`"),
        ("deny", "Bash()", "ignored-rule", "`Tool(specifier)`"),
        ("deny", "mcp__a(*)", "ignored-rule", "`mcp__SERVER`"),
        ("allow", "mcp__*", "ignored-rule", "`mcp__SERVER__*`"),
        ("deny", "WebFetch(a.test)", "ignored-rule", "`WebFetch(domain:HOST)`"),
        ("deny", "WebFetch(domain:https://a.test/b)", "unmatchable-rule", "`WebFetch(domain:a.test)`"),
        ("deny", "bash(rm *)", "unmatchable-rule", "`Bash`"),
        ("deny", "rm -rf *", "unmatchable-rule", "`Bash(COMMAND)`"),
        ("ask", "Bash(git push)", "unmatchable-rule", "`Bash(git push *)`"),
        ("deny", "Bash(git:push*)", "unmatchable-rule", "`Bash(git push*)`"),
        ("deny", "Read(/etc/passwd)", "unmatchable-rule", "`Read(//etc/passwd)`"),
        ("deny", "Read(../a)", "unmatchable-rule", "`//`"),
        ("deny", "Read($HOME/a)", "unmatchable-rule", "`~/`"),
        ("deny", "Read(*.{pem,key})", "unmatchable-rule", "each alternative"),
    ] {
        let audit = permitting("default", json!({list: [rule]})).audit(&["read a"]);
        let [notice] = &audit.findings[..] else { panic!("{rule}: {} findings", audit.findings.len()) };
        assert_eq!((notice.finding.code, &notice.excerpt), (code, &json!(rule).to_string()));
        assert!(notice.finding.help.contains(help), "{rule}: {}", notice.finding.help);
    }
    let at_home = configured(&[(USER, json!({"permissions": {"deny": ["Read(/keys/**)"]}}))]);
    assert!(at_home.audit(&["read a"]).findings[0].finding.help.contains("`Read(./keys/**)`"));
}

#[test]
fn a_rule_is_shadowed_only_if_it_can_never_decide() {
    for (allow, deny, is_shadowed) in [
        ("Bash(git log *)", "Bash(git:*)", true),
        ("Bash(git *)", "Bash(git log *)", false),
        ("Bash(git log)", "Bash", true),
        ("Read(keys/a/*.pub)", "Read(keys/**)", true),
        ("Read(*.pub)", "Read(./*.pub)", false),
        ("mcp__a__b", "mcp__a", true),
        ("mcp__a", "mcp__a__b", false),
        ("WebFetch(domain:b.a.test)", "WebFetch(domain:*.a.test)", true),
    ] {
        let codes = permitting("default", json!({"allow": [allow], "deny": [deny]})).codes();
        assert_eq!(codes.contains(&"shadowed-rule"), is_shadowed, "{allow} under {deny}");
    }
}

#[test]
fn a_key_in_the_wrong_place_is_shown_with_the_right_one() {
    for (settings, help) in [
        (json!({"deny": ["Bash"]}), "`permissions.deny`"),
        (json!({"allowedTools": ["Bash"]}), "`permissions.allow`"),
        (json!({"permissions": {"Deny": ["Bash"]}}), "`permissions.deny`"),
        (json!({"permissions": {"sandbox": {}}}), "`sandbox`"),
        (json!({"permissions": {"block": []}}), "`deny`"),
        (json!({"sandbox": {"denyRead": []}}), "`sandbox.filesystem.denyRead`"),
        (json!({"permissions": {"defaultMode": "auto"}}), "~/.claude/settings.json"),
    ] {
        let audit = configured(&[(PROJECT, settings.clone())]).audit(&["read a"]);
        let finding = &audit.findings[0].finding;
        assert!(finding.code == "ignored-key" && finding.help.contains(help), "{settings}: {}", finding.help);
    }
    assert_eq!(configured(&[(".claudeignore", json!(".env"))]).codes(), ["ignored-file"]);
}

#[test]
fn a_configuration_that_holds_has_no_finding() {
    let settings = json!({
        "$schema": "https://json.schemastore.org/claude-code-settings.json",
        "permissions": {
            "defaultMode": "dontAsk",
            "allow": ["Bash(git status)", "Bash(command:*)", "Bash(npm run test:unit)"],
            "deny": ["Read(./.env)", "Read(~/.ssh/**)", "Bash(git push)", "Bash(git push *)", "mcp__db__drop"],
        },
        "sandbox": {"enabled": true, "allowUnsandboxedCommands": false},
    });
    assert_eq!(configured(&[(PROJECT, settings)]).codes(), [""; 0]);
}
