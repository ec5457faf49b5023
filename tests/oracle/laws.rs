//! What must hold between the binary's own answers, whatever the evaluator says.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use crate::case::for_each_case;
use crate::sets::{COMMANDS, LARGE_LIMIT, listed};
use crate::support::{ENGINES, Output};
use crate::syntax::Model;

fn results(output: Output) -> Vec<Json> {
    assert!(output.code <= 1, "{output:?}");
    output.json()["results"].as_array().unwrap().clone()
}

#[test]
fn the_blockers_of_the_blockers_are_the_coalitions() {
    for_each_case(12, |case, random| {
        let flags = [LARGE_LIMIT, "--engine", random.pick(ENGINES)];
        let mut members = case.model.members[case.model.parties()].to_vec();
        members.iter_mut().for_each(|member| member.when = None);
        let mut dual = Model { members, ..Model::default() }.text();
        for (index, result) in results(case.run("blockers", &flags)).iter().enumerate() {
            let terms: Vec<_> = listed(result).iter().map(|set| format!(" or all {{{}}}", set.join(", "))).collect();
            dual += &format!("outcome dual{index} = false{}\n", terms.concat());
        }
        let families = |output| results(output).iter().map(listed).collect::<Vec<_>>();
        assert_eq!(families(case.run("coalitions", &flags)), families(case.run_on(&dual, "blockers", &flags)));
    });
}

/// Undoes the renaming, which puts a number and a space in front.
fn original(name: &str) -> String {
    name.rsplit(' ').next().unwrap().to_owned()
}

fn keyed<T>(output: Output, key: &str, answer: impl Fn(&Json) -> T) -> BTreeMap<[String; 2], T> {
    let names = |result: &Json| ["config", key].map(|key| original(result[key].as_str().unwrap()));
    results(output).iter().map(|result| (names(result), answer(result))).collect()
}

#[test]
fn renaming_and_reordering_change_nothing() {
    for_each_case(12, |case, random| {
        let mut renamed = case.model.clone();
        for name in renamed.names_mut() {
            *name = format!("{} {name}", random.below(100));
        }
        let mut declarations = renamed.declarations();
        random.shuffle(&mut declarations);
        let text = declarations.join("\n");
        let family = |result: &Json| -> BTreeSet<BTreeSet<String>> {
            listed(result).iter().map(|set| set.iter().map(|name| original(name)).collect()).collect()
        };
        for command in COMMANDS {
            let before = keyed(case.run(command, &[LARGE_LIMIT]), "outcome", family);
            assert_eq!(keyed(case.run_on(&text, command, &[LARGE_LIMIT]), "outcome", family), before);
        }
        let verdict = |result: &Json| (result["verdict"].clone(), result["vacuous"].clone());
        let before = keyed(case.run("prove", &[]), "assertion", verdict);
        assert_eq!(keyed(case.run_on(&text, "prove", &[]), "assertion", verdict), before);
    });
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for_each_case(6, |case, random| {
        let all = ["--all", "--engine", random.pick(ENGINES)];
        let commands: [(&str, &[&str]); 5] =
            [("coalitions", &all), ("blockers", &all), ("coalitions", &["--why"]), ("measure", &[]), ("prove", &[])];
        for (command, flags) in commands {
            let [one, three] = ["--threads=1", "--threads=3"].map(|it| case.run(command, &[flags, &[it]].concat()));
            assert!(one.code <= 1, "{one:?}");
            assert_eq!(one, three);
        }
    });
}
