//! The manual and `-h` agree on the commands, their flags, and the flags' values.

use std::collections::{BTreeMap, BTreeSet};

use crate::pages::{Page, Section};
use crate::support::run;

/// The manual mentions these flags of other programs.
const FOREIGN_FLAGS: [&str; 4] = ["--acp", "--bdd", "--password", "--zbdd"];

/// A command's flags, each with its possible values if it lists them. The key `""` stands for its arguments.
type Flags = BTreeMap<String, Vec<String>>;

/// Every command that has none under it, by its words.
type Commands = BTreeMap<String, Flags>;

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

fn gather(command: &[&str], found: &mut Commands) {
    let help = run(&[command, &["-h"]].concat(), "").exits(0).stdout;
    let mut flags = Flags::new();
    for (heading, entry) in entries(&help) {
        let values = entry.split_once("[possible values: ").map_or("", |(_, rest)| rest.split(']').next().unwrap());
        let values: Vec<String> = values.split_terminator(", ").map(str::to_owned).collect();
        let mut words = entry.split(' ').map(|word| word.trim_end_matches(','));
        match heading {
            "Commands:" if entry.starts_with("help ") => {}
            "Commands:" => gather(&[command, &[words.next().unwrap()]].concat(), found),
            "Arguments:" => flags.entry(String::new()).or_default().extend(values),
            _ => flags.extend(words.take_while(|word| is_flag(word)).map(|flag| (flag.to_owned(), values.clone()))),
        }
    }
    if !help.contains("Commands:") {
        found.insert(command.join(" "), flags);
    }
}

fn commands() -> Commands {
    let mut found = Commands::new();
    gather(&[], &mut found);
    found
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic)
}

/// Whether a command takes all that follows its name in a code span, such as `--to dimacs|dot`. Placeholders are free.
fn takes(flags: &Flags, arguments: &str) -> bool {
    let mut values = flags.get("").map_or(&[][..], Vec::as_slice);
    arguments.split_whitespace().all(|word| {
        let expected = std::mem::take(&mut values);
        if is_flag(word) {
            return flags.get(word).inspect(|possible| values = possible).is_some();
        }
        let is_free = expected.is_empty() || word.starts_with(char::is_uppercase);
        is_free || word.split('|').all(|value| expected.iter().any(|possible| possible == value))
    })
}

/// The command that a code span starts with, and the rest of the span.
fn invocation<'a>(commands: &'a Commands, span: &'a str) -> Option<(&'a str, &'a str)> {
    let span = span.strip_prefix("authlens ").unwrap_or(span);
    commands.keys().find_map(|name| {
        let rest = span.strip_prefix(name.as_str()).filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
        Some((name.as_str(), rest))
    })
}

/// The commands that a section's table of flags is about.
fn subjects<'a>(page: &Page, section: &'a Section) -> Vec<&'a str> {
    match (page.name(), section.heading.text.as_str()) {
        ("commands", "Flags of every command") => {
            "check coalitions blockers measure risk prove verify explain diff fix report export".split(' ').collect()
        }
        ("commands", _) => section.heading.code.iter().map(String::as_str).collect(),
        ("audit", _) => vec!["audit"],
        ("certificates", _) => vec!["verify"],
        ("diff", _) => vec!["diff"],
        ("explain", _) => vec!["explain"],
        ("fix", _) => vec!["fix"],
        ("gate", "Logs") => vec!["gate verify"],
        ("gate-hook", _) => vec!["gate hook"],
        ("gate-proxy", _) => vec!["gate proxy"],
        ("report", _) => vec!["report"],
        _ => Vec::new(),
    }
}

/// The changelog also names what is gone, and the audit's rules and the internals name other programs' flags.
fn pages() -> Vec<Page> {
    let is_left_out = |page: &Page| {
        page.name() == "CHANGELOG" || page.name().starts_with("audit-") || page.path.starts_with("docs/internals")
    };
    Page::all().into_iter().filter(|page| !is_left_out(page)).collect()
}

#[test]
fn each_command_takes_the_flags_in_its_table() {
    let (commands, mut checked) = (commands(), 0);
    for page in pages() {
        for section in &page.sections {
            let rows = section
                .tables
                .iter()
                .filter(|table| ["Flag", "Argument"].iter().any(|title| table.header[0].text.starts_with(title)));
            for row in rows.flat_map(|table| &table.rows) {
                let mut subjects = subjects(&page, section);
                if row[1].text.starts_with("for ") {
                    subjects.retain(|name| row[1].code.first().is_some_and(|only| only == name));
                }
                assert!(!subjects.is_empty(), "whose flag is {} in {}?", row[0].text, page.path.display());
                for (name, span) in subjects.iter().flat_map(|name| row[0].code.iter().map(move |span| (name, span))) {
                    assert!(takes(&commands[*name], span), "`{name}` does not take `{span}`");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn each_flag_in_the_text_exists() {
    let (commands, mut wrong) = (commands(), Vec::new());
    for page in pages() {
        for span in page.sections.iter().flat_map(|section| &section.code).flat_map(|span| span.split(" | ")) {
            let exists = match invocation(&commands, span) {
                Some((name, rest)) => takes(&commands[name], rest),
                None if span.starts_with("--") && !FOREIGN_FLAGS.contains(&span) => {
                    commands.values().any(|flags| takes(flags, span))
                }
                None => true,
            };
            wrong.extend((!exists).then(|| format!("{}: {span}", page.path.display())));
        }
    }
    assert!(wrong.is_empty(), "no command takes these: {wrong:#?}");
}

#[test]
fn the_manual_lists_every_command_and_shows_every_flag() {
    let commands = commands();
    let tables = ["docs/reference/commands.md", "docs/guides/gate.md"].map(Page::read);
    let spans = tables.iter().flat_map(|page| page.rows(&["Command", "Job"])).flat_map(|row| &row[0].code);
    let listed: BTreeSet<&str> = spans
        .filter(|span| *span != "gate")
        .map(|span| invocation(&commands, span).map_or(span.as_str(), |(name, _)| name))
        .collect();
    assert_eq!(listed, commands.keys().map(String::as_str).collect());

    let pages = pages();
    let spans = pages.iter().flat_map(|page| &page.sections).flat_map(|section| &section.code);
    let blocks = pages.iter().flat_map(|page| &page.blocks).map(|(_, block)| block);
    let shown: BTreeSet<&str> = spans.chain(blocks).flat_map(|text| text.split_whitespace()).collect();
    let long_flags = commands.values().flat_map(Flags::keys).filter(|flag| flag.starts_with("--"));
    let hidden: BTreeSet<_> = long_flags.filter(|flag| !shown.contains(flag.as_str())).collect();
    assert!(hidden.is_empty(), "the manual does not show {hidden:?}");
    run(&["--version"], "").exits(0);
}
