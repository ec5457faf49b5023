//! The exit code of each kind of run, and the path and type of each field that the manual names.
//!
//! The manual does not give every field's type, so `fields.txt` does. `AUTHLENS_PIN=1` writes that file anew.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use crate::pages::{Page, ROOT};
use crate::support::run;

/// The pages under `docs/` that describe a command's JSON.
fn pages_of(command: &str) -> Vec<Page> {
    let names: &[&str] = match command {
        "audit" => &["guides/audit"],
        "diff" => &["guides/diff", "reference/commands"],
        "explain" => &["guides/explain", "reference/runs"],
        "export" => &["guides/export"],
        "fix" => &["guides/fix"],
        "fmt" => &["guides/editors"],
        "gate prune" => &["reference/gate-hosts"],
        "gate replay" | "gate verify" => &["guides/gate"],
        "prove" => &["reference/commands", "guides/ci", "reference/runs"],
        "report" => &["guides/report"],
        "verify" => &["guides/certificates"],
        _ => &["reference/commands"],
    };
    names.iter().map(|name| Page::read(format!("docs/{name}.md"))).collect()
}

/// The keys in a path such as `fixes[].changes.*`.
fn keys(path: &str) -> impl Iterator<Item = &str> {
    path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|key| !key.is_empty())
}

/// The words of the pages' code spans, and the keys of their samples.
fn documented(pages: &[Page]) -> BTreeSet<&str> {
    let spans = pages.iter().flat_map(|page| &page.sections).flat_map(|section| &section.code);
    let blocks = pages.iter().flat_map(|page| &page.blocks);
    let sampled = blocks.flat_map(|(_, block)| block.split("\":").filter_map(|before| before.rsplit('"').next()));
    spans.flat_map(|span| keys(span)).chain(sampled).chain(["version"]).collect()
}

/// Their keys are the user's names, or sizes.
const MAPS: [&str; 11] = [
    "principals",
    "state",
    "other_state",
    "by",
    "by_size",
    "by_min_size",
    "principal_authority",
    "members",
    "changes",
    "attributes",
    "values",
];

/// Only a run that a budget cuts off midway prints these, and no run here does that reliably.
const CUT_OFF: [&str; 2] = ["undecided", "undecided_claims"];

const MODEL: &str = "
    principal a, t[2]
    state night: bool
    setting strict: bool = false
    attribute amount: 0..9 = 1
    config lax {}
    config tight { strict = true }
    route r when night = a and (strict implies any t)
    outcome x
    assert two: x needs 2 of everyone
";

/// `DIR` is a scratch folder, `~` is a space within an argument, and standard input holds [`MODEL`].
const RUNS: &[(&str, i32)] = &[
    ("check -", 0),
    ("check examples/bank.auth --deny-warnings", 2),
    ("coalitions - --why", 0),
    ("coalitions - --patterns", 0),
    ("coalitions - --timeout 0", 3),
    ("coalitions - no_such_outcome", 2),
    ("coalitions examples/ageing-wallet.auth --by cost --split age", 0),
    ("blockers examples/ageing-wallet.auth --by chance --split age", 0),
    ("blockers - --why", 0),
    ("measure - --by amount", 0),
    ("risk DIR/figures.auth", 0),
    ("risk -", 2),
    ("prove - --config tight", 0),
    ("prove - --certificate DIR/proofs", 1),
    ("prove - --violations 2", 1),
    ("prove - --write-baseline DIR/all.json", 0),
    ("prove tests/certificates/amounts.auth", 1),
    ("verify tests/certificates/amounts.auth tests/certificates/v1-amounts", 1),
    ("diff tests/certificates/amounts.auth DIR/raised.auth", 1),
    ("diff DIR/limit.auth DIR/higher.auth", 1),
    ("diff DIR/shifts.auth DIR/always.auth", 1),
    ("blockers DIR/shifts.auth", 0),
    ("prove - --baseline DIR/known.json", 0),
    ("prove examples/multisig.auth --claim x", 2),
    ("prove DIR/fragile.auth", 1),
    ("verify - DIR/proofs", 1),
    ("verify - DIR/proofs --config tight", 0),
    ("verify DIR/fragile.auth DIR/proofs", 1),
    ("explain - x --config tight", 0),
    ("explain - x --config tight --coalition a", 0),
    ("diff - --config lax --against tight", 1),
    ("diff - --config tight --against lax", 0),
    ("fix -", 0),
    ("fix DIR/fragile.auth", 1),
    ("export - x --config lax --to dimacs", 0),
    ("report - --config tight -o DIR/page.html", 0),
    ("import --from open-psa DIR/tree.xml", 0),
    ("prove examples/stale-approval.auth", 1),
    ("explain examples/stale-approval.auth ship_backdoor --step 1", 0),
    ("std patterns", 0),
    ("init -", 0),
    ("init DIR/new.auth", 0),
    ("fmt - --check", 1),
    ("prove examples/bank.auth --baseline tests/cli/baseline.v1.json", 0),
    ("audit tests/audit/cases/opencode-grep-reads-env --home DIR --product opencode", 0),
    ("audit tests/audit/cases/claude-git-dash-c --home DIR --require fetch~https://example.org=unattended", 0),
    ("audit tests/audit/cases/claude-git-dash-c --home DIR --explain git~push", 0),
    ("gate replay --policy tests/gate/policy.v1.toml --why tests/gate/episodes.jsonl", 0),
    ("gate prune --older-than 30 --home DIR", 0),
    ("gate verify tests/gate/log.v1.jsonl", 0),
    ("gate verify DIR/forged.log", 1),
];

/// Each leaf's path, with its type. `null` and what is empty show none.
type Fields = BTreeSet<(String, Option<&'static str>)>;

fn gather(path: &str, value: &Value, found: &mut Fields) {
    let kind = match value {
        Value::Null => None,
        Value::Bool(_) => Some("boolean"),
        Value::Number(_) => Some("number"),
        Value::String(_) => Some("string"),
        Value::Array(items) => {
            items.iter().for_each(|item| gather(&format!("{path}[]"), item, found));
            None
        }
        Value::Object(object) => {
            let is_map = MAPS.iter().any(|map| path.ends_with(&format!(".{map}")));
            for (key, item) in object {
                gather(&format!("{path}.{}", if is_map { "*" } else { key }), item, found);
            }
            None
        }
    };
    found.insert((path.to_owned(), kind));
}

/// Checks each run's exit code, and gives each command's fields.
fn printed() -> BTreeMap<String, Fields> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("known.json", &run(&["prove", "-", "--format", "json"], MODEL).stdout);
    write("figures.auth", "principal a outcome x = a cost a = 5 chance a = 0.1 absence a = 0.2");
    write("fragile.auth", "principal a outcome x = a assert two: x survives 1");
    let amounts = include_str!("../certificates/amounts.auth");
    write("raised.auth", &amounts.replace("< 1_000_000", "< 2_000_000").replace("> 100", "> 200"));
    write("shifts.auth", "principal a, b state day: bool outcome x = match { day => a, else => b }");
    write("always.auth", "principal a, b outcome x = a or b");
    let limit = "principal a, b attribute n: 0..9 = 0 route r = a or b and n < 3 outcome x assert one: a can x";
    write("limit.auth", limit);
    write("higher.auth", &limit.replace("n < 3", "n < 5"));
    write("forged.log", &include_str!("../gate/log.v1.jsonl").replace("\"dispatched\":false", "\"dispatched\":true"));
    write(
        "tree.xml",
        r#"<opsa-mef><define-fault-tree name="t"><define-gate name="g"><basic-event name="a"/></define-gate>
           <define-basic-event name="a"/></define-fault-tree></opsa-mef>"#,
    );
    let mut found = BTreeMap::new();
    for &(line, code) in RUNS {
        let words: Vec<String> = line
            .split(' ')
            .map(|word| word.replace('~', " ").replace("DIR", folder.path().to_str().unwrap()))
            .collect();
        let arguments: Vec<&str> = words.iter().map(String::as_str).chain(["--format", "json"]).collect();
        let output = run(&arguments, MODEL);
        assert_eq!((output.code, &output.json()["version"]), (code, &Value::from(1)), "{line}: {output:?}");
        let command = arguments[..if arguments[0] == "gate" { 2 } else { 1 }].join(" ");
        gather("", &output.json(), found.entry(command).or_default());
    }
    found
}

/// Each field in a table of fields is printed by some command that the page describes.
fn assert_tables_are_true(printed: &BTreeMap<String, Fields>) {
    let mut keys_by_page = BTreeMap::<_, BTreeSet<_>>::new();
    for (command, fields) in printed {
        for page in pages_of(command) {
            keys_by_page.entry(page.path).or_default().extend(fields.iter().flat_map(|(path, _)| keys(path)));
        }
    }
    for (path, real) in keys_by_page {
        let page = Page::read(&path);
        let rows = page.tables().filter(|table| table.header[0].text == "Field").flat_map(|table| &table.rows);
        let listed = rows.flat_map(|row| &row[0].code).flat_map(|field| keys(field));
        let missing: Vec<_> = listed.filter(|key| !real.contains(key) && !CUT_OFF.contains(key)).collect();
        assert!(missing.is_empty(), "{} lists fields that no run prints: {missing:?}", path.display());
    }
}

#[test]
fn exit_codes_and_fields() {
    let printed = printed();
    assert_tables_are_true(&printed);
    let mut offered = BTreeSet::new();
    for (command, fields) in &printed {
        let pages = pages_of(command);
        let documented = documented(&pages);
        let shown = fields.iter().filter(|(path, _)| keys(path).all(|key| documented.contains(key)));
        offered.extend(shown.filter_map(|(path, kind)| Some(format!("{command} {path}: {}", (*kind)?))));
    }
    let path = format!("{ROOT}/tests/surface/fields.txt");
    if std::env::var_os("AUTHLENS_PIN").is_some() {
        fs::write(&path, offered.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    }
    let pinned: BTreeSet<String> = fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let gone: Vec<_> = pinned.difference(&offered).collect();
    assert!(
        gone.is_empty(),
        "these left the output or the manual, and need an upgrade step in CHANGELOG.md: {gone:#?}"
    );
    let new: Vec<_> = offered.difference(&pinned).collect();
    assert!(new.is_empty(), "the manual now names these, so run this test with AUTHLENS_PIN=1: {new:#?}");
}
