//! Help, wrong command lines, and colour.

use insta::assert_snapshot;

use crate::{bank, on, refusal};

#[test]
fn help_and_version_go_to_standard_output() {
    assert!(on("", "--help").exits(0).stdout.contains("Exit codes:"));
    assert_eq!(on("", "--version").exits(0).stdout, concat!("authlens ", env!("CARGO_PKG_VERSION"), "\n"));
    for command in ["check", "coalitions", "blockers", "measure", "prove", "import"] {
        assert!(on("", &format!("{command} --help")).exits(0).stdout.contains(&format!("  authlens {command} ")));
    }
    assert!(on("", "").exits(2).stderr.contains("Usage:"));
}

#[test]
fn a_wrong_command_line_exits_2_in_text_and_in_json() {
    for flags in [
        "--limit -1",
        "--limit many",
        "--all --count",
        "--all --limit 3",
        "--engine fast",
        "--threads 0",
        "--timeout -1",
        "--timeout soon",
        "--memory-limit big",
        "--set dual_control",
        "--color pink",
        "--alll",
    ] {
        let text = bank("coalitions", flags).exits(2);
        assert!(text.stdout.is_empty() && text.stderr.starts_with("error: "), "{text:?}");
        assert_eq!(refusal(bank("coalitions", &format!("{flags} --format json")))["code"], "usage", "{flags}");
    }
    for line in ["coalitions --format=json", "coalition x --format json", "import x --from xml --format json"] {
        assert_eq!(refusal(on("", line))["code"], "usage", "{line}");
    }
    bank("prove", "--format yaml").exits(2);
}

#[test]
fn a_usage_error_in_json_keeps_its_tip() {
    assert_snapshot!(bank("coalitions", "--pattern --format json").exits(2).stdout);
}

#[test]
fn unknown_names_get_help() {
    let flags = [
        "large_wir",
        "payroll",
        "--config strcit",
        "--set dual_contrl=true",
        "--set dual_control=maybe",
        "--set outage=true",
        "--with teler",
        "--with teler[1]",
        "--without teller[4]",
        "--with cfo[1]",
    ];
    assert_snapshot!(flags.map(|flags| format!("$ {flags}\n{}", bank("coalitions", flags).exits(2).stderr)).concat());
    let role = refusal(on("principal a role key outcome o = key", "coalitions - --with key --format json"));
    assert_eq!(role["message"], "`key` is a role, not a principal");
}

#[test]
fn global_flags_may_come_before_the_command() {
    assert_eq!(on("", "--quiet --threads 1 check examples/bank.auth").exits(0).stdout, "");
}

#[test]
fn colour_is_used_only_when_asked_for() {
    for (command, flags) in
        [("prove", ""), ("coalitions", ""), ("measure", ""), ("prove", "wrong"), ("prove", "--wrong")]
    {
        let is_coloured = |when: &str| {
            let output = bank(command, &format!("{flags} --color {when}"));
            (output.stdout + &output.stderr).contains('\x1b')
        };
        assert_eq!(["always", "auto", "never"].map(is_coloured), [true, false, false], "{command} {flags}");
    }
    assert!(!bank("prove", "--color always --format json").stdout.contains('\x1b'));
}
