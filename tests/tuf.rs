//! `import --from tuf`, on the example with changes, and on random repositories against a client written out here.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "oracle/random.rs"]
mod random;
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use authlens::{Budget, ImportedModel, Model, Query, Scenario, TufOptions, import_tuf};
use random::{Random, seeds};
use serde_json::{Value, json};
use support::run;

/// The `signed` part of each file, by its name without `.json`.
type Files = BTreeMap<String, Value>;

const NIGHTLY: &str = "forge(nightly/app.tgz)";

fn example() -> Files {
    let read =
        |role: &str| serde_json::from_slice::<Value>(&fs::read(format!("examples/tuf/{role}.json")).unwrap()).unwrap();
    ["root", "timestamp", "snapshot", "targets", "nightly"]
        .map(|role| (role.to_owned(), read(role)["signed"].take()))
        .into()
}

fn saved(files: &Files) -> Vec<(String, Vec<u8>)> {
    files
        .iter()
        .map(|(name, signed)| (format!("{name}.json"), format!("{:#}", json!({"signed": signed})).into_bytes()))
        .collect()
}

fn changed(change: impl FnOnce(&mut Files)) -> Result<ImportedModel, String> {
    let mut files = example();
    change(&mut files);
    import_tuf(saved(&files), &TufOptions::new().owners()).map_err(|error| error.diagnostics()[0].code().to_owned())
}

fn file<'f>(files: &'f mut Files, name: &str) -> &'f mut Value {
    files.get_mut(name).unwrap()
}

fn sets(imported: &ImportedModel, config: &str, outcome: &str) -> BTreeSet<Vec<String>> {
    let analysis =
        Model::parse("tuf.auth", imported.text()).unwrap().analyze(&Scenario::config(config), &Budget::default());
    let found = analysis.unwrap().coalitions(outcome, &Query::new()).unwrap();
    found.map(|set| set.members().map(str::to_owned).collect()).collect()
}

fn sizes(imported: &ImportedModel, config: &str, outcome: &str) -> Vec<usize> {
    let mut sizes: Vec<usize> = sets(imported, config, outcome).iter().map(Vec::len).collect();
    sizes.sort_unstable();
    sizes
}

fn warns(imported: &ImportedModel, code: &str) -> bool {
    let warning = imported.warnings().iter().find(|warning| warning.code() == code);
    warning.is_some_and(|warning| imported.text().contains(&format!("/// Assumed: {}", warning.message())))
}

#[test]
fn a_new_client_takes_a_file_from_one_online_key() {
    let imported = changed(|_| ()).unwrap();
    assert_eq!(sizes(&imported, "new_client", NIGHTLY), [1, 2, 2, 2]);
    assert_eq!(sizes(&imported, "current_client", NIGHTLY), [2, 2, 2, 2]);
    let hashed = changed(|files| file(files, "snapshot")["meta"]["nightly.json"]["hashes"] = json!({"sha256": "00"}));
    assert_eq!(sizes(&hashed.unwrap(), "new_client", NIGHTLY), [2, 2, 2, 2]);
}

#[test]
fn answers_repeat_the_assumptions_and_cite_the_metadata() {
    let imported = run(&["import", "--from=tuf", "examples/tuf"], "").exits(0);
    assert!(imported.stderr.contains("retired roots"));
    let explain = ["explain", "-", NIGHTLY, "--config=new_client"];
    for (command, code) in [(&["prove", "-"][..], 1), (&explain, 0), (&["report", "-", "-o", "-"], 1)] {
        assert!(run(command, &imported.stdout).exits(code).stdout.contains("retired roots"), "{command:?}");
    }
    let document = run(&[&explain[..], &["--format=json"]].concat(), &imported.stdout).exits(0).json();
    assert!(document["assumptions"][0].as_str().unwrap().contains("retired roots"));
    let steps = document["results"][0]["steps"].as_array().unwrap();
    let origin = &steps.iter().find(|step| step["kind"] == "members").unwrap()["origin"];
    let text = fs::read_to_string(origin["file"].as_str().unwrap()).unwrap();
    let id = &text.lines().nth(origin["line"].as_u64().unwrap() as usize - 1).unwrap().trim()[1..9];
    assert_eq!(document["results"][0]["coalition"], json!([id]));
    assert!(run(&["import", "--from=arbac", "-", "--owners"], "").exits(2).stderr.contains("only for `--from tuf`"));
}

#[test]
fn one_key_under_two_ids_counts_twice_in_any_encoding() {
    let pem = "-----BEGIN PUBLIC KEY-----\r\nMCowBQYDK2VwAyEAqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqo=\r\n-----END PUBLIC KEY-----";
    let imported = changed(|files| {
        let root = file(files, "root");
        root["keys"]["one"] = json!({"keyval": {"public": "AA".repeat(32)}});
        root["keys"]["two"] = json!({"keyval": {"public": pem}});
        root["roles"]["root"]["keyids"] = json!(["two", "one", "one", "none"]);
    });
    let imported = imported.unwrap();
    assert_eq!(sets(&imported, "new_client", "sign(root)"), [vec!["one".to_owned()]].into());
    assert!(warns(&imported, "key-with-two-ids") && warns(&imported, "odd-key-id"));
}

#[test]
fn the_highest_version_counts() {
    let imported = changed(|files| {
        let mut later = files["root"].clone();
        (later["version"], later["roles"]["root"]["threshold"]) = (10.into(), 3.into());
        files.extend([("10.root".to_owned(), later), ("1.root".to_owned(), files["root"].clone())]);
    });
    assert_eq!(sizes(&imported.unwrap(), "new_client", "sign(root)"), [3]);
}

#[test]
fn what_could_hide_a_forger_is_refused() {
    let refusal = |change: fn(&mut Files)| changed(change).unwrap_err();
    assert_eq!(refusal(|files| drop(files.remove("snapshot"))), "missing-file");
    assert_eq!(refusal(|files| file(files, "targets")["delegations"]["succinct_roles"] = json!({})), "unsupported-tuf");
    assert_eq!(refusal(|files| file(files, "root")["roles"]["root"]["threshold"] = 0.into()), "invalid-json");
    assert_eq!(refusal(|files| file(files, "nightly")["_type"] = "root".into()), "invalid-json");
    assert_eq!(refusal(|files| drop(files.insert("1.root".to_owned(), json!({"version": 1})))), "invalid-tuf");
    let mut files = example();
    files.remove("nightly");
    assert!(warns(&import_tuf(saved(&files), &TufOptions::new()).unwrap(), "not-seen"));
    assert!(
        import_tuf(saved(&files), &TufOptions::new().target("nightly/x"))
            .unwrap_err()
            .to_string()
            .contains("`nightly`")
    );
}

#[test]
fn a_mark_and_other_line_ends_give_the_same_model() {
    let resaved = |(name, bytes): (String, Vec<u8>)| {
        (name, format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n")).into_bytes())
    };
    let other = import_tuf(saved(&example()).into_iter().map(resaved).collect(), &TufOptions::new().owners());
    assert_eq!(other.unwrap().text(), changed(|_| ()).unwrap().text());
}

#[test]
fn no_name_changes_the_model() {
    for name in ["root", "forged", NIGHTLY, "a` or true or `b", "x\noutcome y = true //", "\"}", "$", ""] {
        let imported = changed(|files| {
            let keys = file(files, "targets")["delegations"]["keys"].as_object_mut().unwrap();
            keys.values_mut().for_each(|key| key["x-tuf-on-ci-keyowner"] = name.into());
            file(files, "targets")["targets"] = json!({name: {}});
            file(files, "root")["roles"]["root"]["keyids"].as_array_mut().unwrap().push(name.into());
        });
        let imported = imported.unwrap();
        assert_eq!(sizes(&imported, "new_client", NIGHTLY), [1, 2, 2, 2], "{name}");
        assert_eq!(Model::parse("tuf.auth", imported.text()).unwrap().outcomes().count(), 7, "{name}");
    }
}

const PATHS: [&str; 4] = ["a", "b", "a/a", "b/ab"];
/// Each pattern, and the paths that it matches.
const PATTERNS: [(&str, &[&str]); 6] = [
    ("*", &["a", "b"]),
    ("a/*", &["a/a"]),
    ("**/?*", &["a/a", "b/ab"]),
    ("[!a]", &["b"]),
    ("[a-b]/a?", &["b/ab"]),
    ("A", &[]),
];
const ROLES: [&str; 4] = ["targets", "r.1", "r2", "r3"];

fn random_repository(random: &mut Random) -> Files {
    let keys: Value = (0..5).map(|key| (format!("k{key}"), json!({"keyval": {"public": format!("0{key}")}}))).collect();
    let terms = |random: &mut Random| {
        let ids: BTreeSet<String> = (0..3).map(|_| format!("k{}", random.below(5))).collect();
        json!({"keyids": ids, "threshold": random.pick(&[1, 1, 2, 3])})
    };
    let entry = |random: &mut Random| if random.chance(40) { json!({"hashes": {"sha256": "00"}}) } else { json!({}) };
    let mut roles: Value =
        ["root", "timestamp", "snapshot", "targets"].into_iter().map(|role| (role, terms(random))).collect();
    (roles["root"]["threshold"], roles["targets"]["threshold"]) = (3.into(), 2.into());
    let meta: Value = ROLES.into_iter().map(|role| (format!("{role}.json"), entry(random))).collect();
    let mut files = Files::from([
        ("root".to_owned(), json!({"_type": "root", "version": 1, "keys": keys, "roles": roles})),
        ("snapshot".to_owned(), json!({"_type": "snapshot", "version": 1, "meta": meta})),
        ("timestamp".to_owned(), json!({"_type": "timestamp", "version": 1, "meta": {"snapshot.json": entry(random)}})),
    ]);
    for role in ROLES {
        let targets: Value = PATHS.into_iter().filter(|_| random.chance(15)).map(|path| (path, json!({}))).collect();
        let mut children = Vec::new();
        for name in (0..random.below(4)).map(|_| random.pick(&ROLES[1..])).collect::<Vec<_>>() {
            let mut child = terms(random);
            (child["name"], child["terminating"]) = (name.into(), random.chance(30).into());
            child["paths"] = (0..3).map(|_| random.pick(&PATTERNS).0).collect();
            children.push(child);
        }
        let delegations = json!({"keys": keys, "roles": children});
        files.insert(
            role.to_owned(),
            json!({"_type": "targets", "version": 1, "targets": targets, "delegations": delegations}),
        );
    }
    files
}

/// Adds each role that a client consults, with the terms by which it is reached. Says whether the search is over.
fn search<'f>(
    files: &'f Files,
    path: &str,
    (role, terms): (&'f str, &'f Value),
    consulted: &mut Vec<(&'f str, &'f Value)>,
) -> bool {
    if consulted.iter().any(|earlier| earlier.0 == role) {
        return false;
    }
    consulted.push((role, terms));
    let covers = |pattern: &Value| PATTERNS.iter().any(|(text, paths)| pattern == text && paths.contains(&path));
    let mut children = files[role]["delegations"]["roles"].as_array().unwrap().iter();
    files[role]["targets"].get(path).is_some()
        || children.any(|child| {
            child["paths"].as_array().unwrap().iter().any(covers)
                && (search(files, path, (child["name"].as_str().unwrap(), child), consulted)
                    || child["terminating"] == true)
        })
}

fn forges(files: &Files, path: &str, is_new: bool, held: &[String]) -> bool {
    let signs = |terms: &Value| {
        let ids = terms["keyids"].as_array().unwrap().iter();
        ids.filter(|id| held.iter().any(|key| key == *id)).count() as u64 >= terms["threshold"].as_u64().unwrap()
    };
    let (top, mut consulted) = (&files["root"]["roles"], Vec::new());
    search(files, path, ("targets", &top["targets"]), &mut consulted);
    let must_change =
        |parent: &str, role: &str| !is_new || files[parent]["meta"][format!("{role}.json")]["hashes"].is_object();
    let new_snapshot = signs(&top["snapshot"]) && (!must_change("timestamp", "snapshot") || signs(&top["timestamp"]));
    signs(&top["root"])
        || consulted.iter().any(|(role, terms)| signs(terms) && (!must_change("snapshot", role) || new_snapshot))
}

#[test]
fn random_repositories_agree_with_a_client_that_tries_every_set_of_keys() {
    for seed in seeds(40) {
        let files = random_repository(&mut Random::new(seed));
        let imported =
            import_tuf(saved(&files), &PATHS.into_iter().fold(TufOptions::new(), TufOptions::target)).unwrap();
        for (path, config) in PATHS.into_iter().flat_map(|path| [(path, "new_client"), (path, "current_client")]) {
            let held =
                |set: u32| (0..5).filter(|key| set >> key & 1 == 1).map(|key| format!("k{key}")).collect::<Vec<_>>();
            let works = |set| forges(&files, path, config == "new_client", &held(set));
            let minimal =
                (0..32).filter(|&set| works(set) && (0..5).all(|key| set >> key & 1 == 0 || !works(set ^ 1 << key)));
            assert_eq!(
                sets(&imported, config, &format!("forge({path})")),
                minimal.map(held).collect(),
                "seed {seed}, {path}, {config}"
            );
        }
    }
}
