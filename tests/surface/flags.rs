//! Commands, flags and their values, as `-h` shows them.

use std::collections::BTreeSet;

use crate::support::run;

/// The entries under each heading, with their wrapped lines joined.
fn entries(help: &str) -> Vec<(&str, String)> {
    let (mut heading, mut entries) = ("", Vec::<(&str, String)>::new());
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        match (line.len() - line.trim_start().len(), entries.last_mut()) {
            (0, _) => heading = line,
            (7.., Some((_, entry))) => *entry += &format!(" {}", line.trim()),
            _ => entries.push((heading, line.trim().to_owned())),
        }
    }
    entries
}

fn gather(command: &[&str], global: &BTreeSet<String>, found: &mut BTreeSet<String>) {
    let help = run(&[command, &["-h"]].concat(), "").exits(0).stdout;
    let name = [&["authlens"], command].concat().join(" ");
    let mut own = global.clone();
    let entries = entries(&help);
    for (_, entry) in entries.iter().filter(|(_, entry)| entry.starts_with(['-', '<', '['])) {
        let is_spelling =
            |word: &&str| word.starts_with(['-', '<']) || word.starts_with('[') && !word.contains(char::is_lowercase);
        let spelling = entry.split(' ').take_while(is_spelling).collect::<Vec<_>>().join(" ");
        if spelling.starts_with('-') && !own.insert(spelling.clone()) {
            continue;
        }
        let values = entry.split_once("[possible values: ").map_or("", |(_, rest)| rest.split(']').next().unwrap());
        found.extend(values.split(", ").map(|value| format!("{name} {spelling} {value}").trim_end().to_owned()));
    }
    for (_, entry) in entries.iter().filter(|(heading, entry)| *heading == "Commands:" && !entry.starts_with("help ")) {
        gather(&[command, &[entry.split(' ').next().unwrap()]].concat(), &own, found);
    }
    found.insert(name);
}

#[test]
fn commands_and_flags() {
    let mut found = BTreeSet::new();
    gather(&[], &BTreeSet::new(), &mut found);
    crate::assert_pinned("flags", &found);
}
