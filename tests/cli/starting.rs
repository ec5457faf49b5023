//! What a newcomer runs first: `init`, `completions` and `--help`.

use std::fs;

use crate::on;
use crate::support::run;

#[test]
fn the_starter_model_says_what_its_comments_claim() {
    let model = on("", "init -").exits(0).stdout;
    on(&model, "check - --deny-warnings").exits(0);
    assert!(on(&model, "prove -").exits(0).stdout.ends_with("3 verdicts: 3 hold\n"));
    on(&model, "prove - nobody_alone --set reviews=0").exits(1);
}

#[test]
fn init_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (init, file) = (["init", folder.path().to_str().unwrap()], folder.path().join("model.auth"));
    run(&init, "").exits(0);
    assert_eq!(fs::read_to_string(&file).unwrap(), on("", "init -").stdout);
    fs::write(&file, "mine").unwrap();
    assert!(run(&init, "").exits(2).stderr.contains("exists already"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "mine");
}

#[test]
fn completions_know_the_flags_of_inner_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = on("", &format!("completions {shell}")).exits(0).stdout;
        assert!(script.contains("max-size") && script.contains("print-policy"), "{shell}");
    }
    on("", "completions cmd").exits(2);
}

#[test]
fn every_command_has_an_example() {
    let mut waiting = vec![String::new()];
    let mut examples = 0;
    while let Some(command) = waiting.pop() {
        let help = on("", &format!("{command} --help")).exits(0).stdout;
        let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
        let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        waiting.extend(names.filter(|name| !["", "help"].contains(name)).map(|name| format!("{command} {name}")));
        let example = help.split_once("Example:\n").unwrap_or_else(|| panic!("none for{command}")).1;
        assert!(example.trim_start().starts_with(&format!("authlens{command}")), "{example}");
        examples += 1;
    }
    assert!(examples > 20);
}
