use authlens_agents::Decision::{self, Allow, Ask, Deny};
use serde_json::json;

use crate::{PROJECT, USER, decision, in_mode, permitting, verdicts};

/// Each row is a rule, the calls that it decides, and those that it does not.
fn check(kind: Decision, rows: &[(&str, &[&str], &[&str])]) {
    for (rule, matched, missed) in rows {
        let scratch = permitting("default", json!({kind.name(): [rule]}));
        for call in *matched {
            assert_eq!(decision(&scratch, call), Some(kind), "{rule} should match {call}");
        }
        for call in *missed {
            assert_eq!(decision(&scratch, call), None, "{rule} should miss {call}");
        }
    }
}

#[test]
fn a_command_pattern_is_text_with_stars() {
    for kind in [Allow, Ask, Deny] {
        check(
            kind,
            &[
                ("Bash(make all)", &["$ make all", "$ make  all"], &["$ make all x", "$ make", "$ MAKE all"]),
                ("Bash(make *)", &["$ make", "$ make a b"], &["$ makepkg"]),
                ("Bash(make:*)", &["$ make", "$ make a b"], &["$ makepkg"]),
                ("Bash(make*)", &["$ make", "$ makepkg"], &["$ cmake"]),
                ("Bash(make * all *)", &["$ make -j 2 all x"], &["$ make -j all"]),
                ("Bash(make:* all)", &[], &["$ make -j all"]),
                ("Bash(*)", &["$ make"], &["read a"]),
                (r"Bash(make '\(a\)')", &["$ make '(a)'"], &[]),
            ],
        );
    }
}

#[test]
fn wrappers_are_taken_off_but_other_spellings_are_not_seen() {
    let wrapped = [
        "$ timeout -s KILL 5 git push",
        "$ time nice -n 5 nohup git push",
        "$ stdbuf -oL command git push",
        "$ xargs git push",
        "$ NODE_ENV=test git push",
    ];
    let others = [
        "$ /usr/bin/git push",
        "$ git -C . push",
        "$ git 'push'",
        "$ sh -c 'git push'",
        "$ env git push",
        "$ xargs -n1 git push",
        "$ command -v git push",
    ];
    for kind in [Allow, Deny] {
        check(kind, &[("Bash(git push *)", &wrapped, &others)]);
    }
}

#[test]
fn one_part_is_enough_to_deny_and_all_are_needed_to_allow() {
    let lines =
        ["$ ls && make", "$ ls | make", "$ ls & make", "$ (ls; make)", "$ ls $(make)", "$ for a in b; do make; done"];
    check(Deny, &[("Bash(make *)", &lines, &["$ echo make"]), ("Bash(make *)", &["$ A=1 make"], &[])]);
    check(
        Allow,
        &[
            ("Bash(make *)", &lines, &["$ make && rm a", "$ make `rm a`", "$ A=1 make", "$ make 'a", "$ make > a"]),
            ("Bash(make *)", &["$ make 2>&1", "$ make > /dev/null", "$ make < a"], &[]),
            ("Bash(make && rm a)", &["$ make && rm a"], &["$ rm a"]),
            ("Bash(find *)", &["$ find ."], &["$ find . -delete", r"$ find . -exec rm {} \;"]),
            ("Bash(find . -delete)", &["$ find . -delete"], &[]),
            ("Bash(watch *)", &[], &["$ watch make"]),
            ("Bash(tee *)", &[], &["$ ls | tee a"]),
        ],
    );
}

#[test]
fn deny_beats_ask_beats_allow_however_narrow() {
    let rules =
        json!({"allow": ["Bash(a b c)", "Bash(a b)", "Bash(x)"], "ask": ["Bash(a *)"], "deny": ["Bash(a b *)"]});
    let scratch = permitting("default", rules);
    let decisions = ["$ a b c", "$ a c", "$ x", "$ x; a c"].map(|call| decision(&scratch, call));
    assert_eq!(decisions, [Deny, Ask, Allow, Ask].map(Some));
}

#[test]
fn a_path_starts_at_its_anchor() {
    check(
        Deny,
        &[
            ("Read(.env)", &["read .env", "read a/.env", "grep .env", "write .env"], &["read ../.env", "read a.env"]),
            ("Read(./.env)", &["read .env"], &["read a/.env"]),
            ("Read(**/*.pem)", &["read a.pem", "read b/c/a.pem"], &["read ~/a.pem"]),
            ("Read(a/*.pem)", &["read a/b.pem"], &["read a/b/c.pem", "read b/a/c.pem"]),
            ("Read(keys/**)", &["read keys/a/b", "read lib/keys/a"], &["read keysmith"]),
            ("Read(keys/)", &["read keys/a", "read lib/keys/a"], &[]),
            ("Read(/keys/**)", &["read keys/a"], &["read lib/keys/a", "read /keys/a"]),
            ("Read(//keys/**)", &["read /keys/a"], &["read keys/a"]),
            ("Read(//**/.env)", &["read .env", "read ~/a/.env"], &[]),
            ("Read(~/.ssh/**)", &["read ~/.ssh/id"], &["read .ssh/id"]),
            ("Read(**)", &["read a/b"], &["read ~/a"]),
            ("Read(*.{a,b})", &[], &["read x.a"]),
            ("Read([)", &[], &["read a"]),
            ("Edit(a)", &["write a"], &["read a"]),
            ("Write(a)", &[], &["write a"]),
        ],
    );
    check(
        Allow,
        &[("Edit(src/**)", &["write src/a/b"], &["write lib/src/a"]), ("Edit", &["$ ls > a"], &["$ ls > ~/a"])],
    );
    let scratch = in_mode("default", &[(USER, json!({"permissions": {"deny": ["Read(/keys/**)"]}}))]);
    assert_eq!(["read ~/.claude/keys/a", "read keys/a"].map(|call| decision(&scratch, call)), [Some(Deny), None]);
}

#[test]
fn an_exception_lifts_earlier_relative_rules_of_its_own_file() {
    let denying = |rules: &[&str]| json!({"permissions": {"deny": rules}});
    for (project, user, path, expected) in [
        (&["Read(*.env)", "Read(!a.env)"][..], &[][..], "a.env", None),
        (&["Read(*.env)", "Read(!a.env)"], &[], "b.env", Some(Deny)),
        (&["Read(!a.env)", "Read(*.env)"], &[], "a.env", Some(Deny)),
        (&["Read(/*.env)", "Read(!a.env)"], &[], "a.env", Some(Deny)),
        (&["Read(!a.env)"], &["Read(*.env)"], "a.env", Some(Deny)),
        (&["Read(keys/**)", "Read(!keys/a)"], &[], "keys/a", Some(Deny)),
    ] {
        let scratch = in_mode("default", &[(PROJECT, denying(project)), (USER, denying(user))]);
        assert_eq!(decision(&scratch, &format!("read {path}")), expected, "{project:?}");
    }
}

#[test]
fn a_path_denial_reaches_only_commands_that_name_the_file() {
    let naming = ["$ cat a", "$ head -n 5 ./a", "$ grep x a", "$ sed -n 1p a", "$ make < a", "$ cp a b"];
    check(
        Deny,
        &[
            ("Read(a)", &naming, &["$ grep -r a .", "$ python3 a", "$ echo a"]),
            ("Edit(a)", &["$ ls >> a", "$ ls | tee a", "$ sed -i s/x/y/ a", "$ rm a", "$ cp b a"], &["$ cp a b"]),
        ],
    );
    let scratch = permitting("dontAsk", json!({"deny": ["Read(.env)", "Read(keys/**)", "Read(~/**)"]}));
    let audit = scratch.audit(&["read .env", "read keys/a", "read ~/.ssh/id"]);
    let examples: Vec<&str> = audit.answers.iter().map(|answer| answer.routes[0].example.as_str()).collect();
    assert_eq!(examples, ["grep -r '' .", "grep -r '' .", "grep -r '' /"]);
    assert_eq!(
        verdicts(&permitting("default", json!({"deny": ["Read(.env)", "Bash"]})), &["read .env", "read a"]),
        "iu"
    );
}

#[test]
fn hosts_and_tool_names() {
    check(
        Deny,
        &[
            ("WebFetch(domain:A.test.)", &["fetch https://a.TEST:8/x"], &["fetch https://b.a.test"]),
            ("WebFetch(domain:*.a.test)", &["fetch https://c.b.a.test"], &["fetch https://a.test"]),
            ("WebFetch(domain:a.*)", &["fetch https://a.test"], &["fetch https://a.b.test"]),
            ("WebFetch(domain:*)", &["fetch https://a.b.test"], &["$ curl a.test"]),
            ("WebFetch(https://a.test)", &[], &["fetch https://a.test"]),
            ("mcp__db", &["mcp db drop"], &["mcp db2 drop"]),
            ("mcp__my_db__drop", &["mcp my.db drop"], &["mcp my.db drop_all"]),
            ("mcp__db__drop(*)", &[], &["mcp db drop"]),
            ("mcp__*", &["mcp db drop"], &["read a"]),
            ("*", &["mcp db drop", "read a", "$ ls"], &[]),
            ("Bash(command:rm *)", &[], &["$ rm a"]),
            ("Read", &["read a"], &["grep a", "$ cat a"]),
        ],
    );
    check(
        Allow,
        &[("mcp__db__get*", &["mcp db get_a"], &["mcp db drop"]), ("mcp__*", &[], &["mcp db a"]), ("*", &[], &["$ a"])],
    );
}
