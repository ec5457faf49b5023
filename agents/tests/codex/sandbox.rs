//! Modes, permission profiles and the network.

use super::*;

#[test]
fn the_three_modes_differ_in_what_they_write() {
    gives(&configured(READ_ONLY), "read ~/.ssh/key=unattended; write a=confirmed; delete a=confirmed");
    gives(&configured(""), "read .env=unattended; delete a=unattended; write /tmp/a=unattended; write ~/a=confirmed");
    gives(
        &configured(""),
        "write .git/a=confirmed; write .codex/a=confirmed; write .agents/a=confirmed; write .aws/a=confirmed",
    );
    gives(&configured(FULL), "write .git/a=unattended; run git push=unattended; delete ~/a=unattended");
    gives(&configured("default_permissions = ':danger-full-access'"), "run git push=unattended");
}

#[test]
fn the_workspace_can_be_tuned() {
    let tuned = "[sandbox_workspace_write]\nnetwork_access = true\nexclude_slash_tmp = true\nwritable_roots = ['../.git', '~/a']";
    gives(&configured(tuned), "run git push=unattended; run git commit=unattended; write /tmp/a=confirmed");
    gives(&configured(tuned), "write ~/a/x=unattended; write ~/a/.git/x=confirmed; write ~/ab=confirmed");
    gives(&configured(&format!("{READ_ONLY}{tuned}")), "run git push=confirmed");
    let ignored = configured(&format!("default_permissions = ':workspace'\n{tuned}"));
    gives(&ignored, "run git push=confirmed");
    assert_eq!(ignored.codes(), ["ignored-key"]);
}

#[test]
fn a_denied_read_holds_and_keeps_every_command_in_the_sandbox() {
    let text = format!("{GUARDED}[permissions.p.filesystem.':workspace_roots']\n'**/*.env' = 'deny'");
    let scratch = codex(&[(CONFIG, &text), (RULES, "prefix_rule([['cat', 'git']])")]);
    gives(&scratch, "read .env=impossible; read a/b.env=impossible; read a=unattended; run git push=impossible");
    gives(&scratch, "write a=unattended; write .git/a=confirmed");
    assert!(scratch.codes().is_empty());
    let shallow = format!("{text}\n[permissions.p.filesystem]\nglob_scan_max_depth = 2");
    gives(&configured(&shallow), "read a/b.env=impossible; read a/b/c.env=unattended");
}

#[test]
fn the_narrowest_entry_decides() {
    let text = "default_permissions = 'child'\n[permissions.parent.filesystem]\n'~/a' = 'deny'\n'~/a/b/**' = 'write'\n\
                ':workspace_roots' = { '.' = 'write', docs = 'write' }\n\
                [permissions.child]\nextends = 'parent'\nworkspace_roots = { '~/w' = true }\n\
                filesystem.':workspace_roots'.docs = 'read'";
    gives(&configured(text), "read ~/a/x=impossible; write ~/a/b/x=unattended; write docs/x=confirmed");
    gives(&configured(text), "write ~/w/x=unattended; write .git/x=confirmed; read ~/x=impossible");
    let unlisted =
        "default_permissions = 'p'\npermissions.p.filesystem = { ':minimal' = 'read', ':workspace_roots' = 'read' }";
    gives(&configured(unlisted), "read ~/x=confirmed; read a=unattended; write a=confirmed");
}

#[test]
fn mixing_the_two_styles_loses_one() {
    let denial = format!("{GUARDED}filesystem.':workspace_roots'.'.env' = 'deny'");
    let together = configured(&format!("{FULL}{denial}"));
    gives(&together, "read .env=impossible");
    assert_eq!(together.codes(), ["ignored-key"]);
    let layered = codex(&[(USER, &denial), (CONFIG, "sandbox_mode = 'workspace-write'")]);
    gives(&layered, "read .env=unattended");
    assert_eq!(layered.codes(), ["ignored-key"]);
}

#[test]
fn rules_about_hosts_need_the_proxy() {
    let text = format!(
        "{GUARDED}[permissions.p.network]\nenabled = true\n\
         domains = {{ '**.a.test' = 'allow', '*.b.test' = 'allow', 'no.a.test' = 'deny' }}\n"
    );
    gives(&configured(&text), "fetch https://no.a.test=unattended");
    assert_eq!(configured(&text).codes(), ["ignored-rule"]);
    let proxied = configured(&format!("{text}[features]\nnetwork_proxy = true"));
    gives(
        &proxied,
        "fetch https://a.test=unattended; fetch https://x.b.test=unattended; fetch https://b.test=confirmed",
    );
    gives(&proxied, "fetch https://no.a.test=confirmed; fetch https://example.com=confirmed; run git push=unattended");
    proxied.write(RULES, "network_rule('c.test', 'https', 'allow')");
    gives(&proxied, "fetch https://c.test=unattended");
    let sealed =
        configured(&format!("{text}[permissions.p.filesystem]\n'~/.ssh' = 'deny'\n[features]\nnetwork_proxy = true"));
    gives(&sealed, "fetch https://no.a.test=impossible; fetch https://c.test=confirmed");
}
