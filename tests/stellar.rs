//! `import --from stellar`, on the example with changes, and on random networks against the definitions written out here.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "oracle/random.rs"]
mod random;
mod support;

use std::collections::BTreeSet;
use std::fs;

use authlens::{Budget, ImportedModel, Model, Query, Scenario, StellarOptions, import_stellar};
use random::{Random, seeds};
use serde_json::{Value, json};
use support::run;

type Sets = BTreeSet<BTreeSet<String>>;

const NODES: &str = "examples/stellar/nodes.json";
const ORGANIZATIONS: &str = "examples/stellar/organizations.json";

fn example(path: &str) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn import_bytes(nodes: Vec<u8>, organizations: Option<Vec<u8>>) -> Result<ImportedModel, String> {
    let options = organizations.into_iter().fold(StellarOptions::new(), |it, file| it.organizations("o.json", file));
    import_stellar("n.json", nodes, &options).map_err(|error| error.diagnostics()[0].message().to_owned())
}

fn import(nodes: &Value, organizations: Option<&Value>) -> Result<ImportedModel, String> {
    let saved = |value: &Value| format!("{value:#}").into_bytes();
    import_bytes(saved(nodes), organizations.map(saved))
}

/// The minimal coalitions of an outcome, or for `quorums` the minimal blockers of `halt`.
fn sets(imported: &ImportedModel, config: &str, question: &str) -> Sets {
    let model = Model::parse("network.auth", imported.text()).unwrap();
    let analysis = model.analyze(&Scenario::config(config), &Budget::default()).unwrap();
    let found = match question {
        "quorums" => analysis.blockers("halt", &Query::new()),
        outcome => analysis.coalitions(outcome, &Query::new()),
    };
    found.unwrap().map(|set| set.members().map(str::to_owned).collect()).collect()
}

fn listed(sets: &[&str]) -> Sets {
    sets.iter().map(|set| set.split_whitespace().map(str::to_owned).collect()).collect()
}

fn assumes(imported: &ImportedModel, words: &str) -> bool {
    let warning = imported.warnings().iter().find(|warning| warning.message().contains(words));
    warning.is_some_and(|warning| imported.text().contains(&format!("/// Assumed: {}", warning.message())))
}

#[test]
fn a_follower_and_an_unknown_key_make_forks_easier() {
    let imported = import(&example(NODES), Some(&example(ORGANIZATIONS))).unwrap();
    let with_alder = ["Alder Birch", "Alder Cedar", "Alder Dune"];
    let and = |more: &[&str]| listed(&[&with_alder, more].concat());
    assert_eq!(sets(&imported, "known", "halt"), listed(&["Alder", "Birch Cedar", "Birch Dune", "Cedar Dune"]));
    assert_eq!(sets(&imported, "known", "fork_core"), and(&["Birch Cedar Dune"]));
    assert_eq!(sets(&imported, "known", "fork"), and(&["Birch Cedar"]));
    assert_eq!(sets(&imported, "with_unknown", "fork"), and(&["Birch Cedar", "Birch retired", "Cedar retired"]));
}

#[test]
fn the_model_is_clean_repeats_its_assumptions_and_cites_the_file() {
    for flags in [&[][..], &["--organizations", ORGANIZATIONS]] {
        let model = run(&[&["import", "--from=stellar", NODES], flags].concat(), "").exits(0).stdout;
        run(&["check", "-", "--deny-warnings"], &model).exits(0);
        assert!(run(&["prove", "-"], &model).exits(i32::from(!flags.is_empty())).stdout.contains("(`retired`)"));
        assert!(run(&["explain", "-", "fork", "--config=known"], &model).exits(0).stdout.contains("nodes.json:"));
    }
    let refusal = |args: &[&str]| run(&[&["import"], args].concat(), "").exits(2).stderr;
    assert!(refusal(&["--from=arbac", "-", "--organizations", NODES]).contains("only for `--from stellar`"));
    assert!(refusal(&["--from=stellar", NODES, ORGANIZATIONS]).contains("`--organizations`"));
    assert!(refusal(&["--from=stellar", NODES, "--organizations=missing.json"]).contains("missing.json"));
    assert!(refusal(&["--from=stellar", "-", "--organizations=-"]).contains("standard input"));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let node = |set: &str| format!(r#"[{{"publicKey": "a", "quorumSet": {set}}}]"#);
    let nested = |levels| node(&(r#"{"threshold": 1, "innerQuorumSets": ["#.repeat(levels) + &"]}".repeat(levels)));
    let good = node(r#"{"threshold": 1, "validators": ["a"]}"#);
    for (text, cause) in [
        (String::new(), "is not JSON"),
        (good[..20].to_owned(), "is not JSON"),
        ("<html>404</html>".to_owned(), "is not JSON"),
        (good.repeat(2), "the end of the file"),
        (r#"{"message": "Forbidden"}"#.to_owned(), "a list of one or more nodes"),
        ("[]".to_owned(), "a list of one or more nodes"),
        ("[1]".to_owned(), "an object"),
        (fs::read_to_string(ORGANIZATIONS).unwrap(), "`publicKey` is missing"),
        (r#"[{"publicKey": 1}]"#.to_owned(), "a string"),
        (node("[]"), "an object"),
        (node(r#"{"validators": []}"#), "`threshold` is missing"),
        (node(r#"{"threshold": 1, "v": ["a"]}"#), "`validators` is missing"),
        (node(r#"{"threshold": 1.5, "validators": []}"#), "a whole number"),
        (node(r#"{"threshold": -1, "validators": []}"#), "a whole number"),
        (node(r#"{"threshold": 1, "validators": [null]}"#), "a string"),
        (node(r#"{"threshold": 1, "innerQuorumSets": {}}"#), "a list"),
        (good.replacen('[', r#"[{"publicKey": "a"}, "#, 1), "different quorum sets"),
        (nested(33), "more than 32 levels"),
        (nested(10_000), "more than 32 levels"),
    ] {
        let refusal = import_bytes(text.into_bytes(), None).unwrap_err();
        assert!(refusal.contains(cause), "{refusal} does not say {cause}");
    }
    import_bytes(nested(32).into_bytes(), None).unwrap();
    for (organizations, cause) in [
        (json!({"message": "Not Found"}), "a list of one or more organisations"),
        (example(NODES), "`validators` is missing"),
        (json!([{"validators": ["birch"]}]), "neither a name nor an id"),
        (json!([{"name": "Elm", "validators": ["elm"]}]), "no organisation has a validator"),
    ] {
        assert!(import(&example(NODES), Some(&organizations)).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn a_resaved_file_gives_the_same_model() {
    let model = |save: fn(String) -> Vec<u8>| {
        let [nodes, organizations] = [NODES, ORGANIZATIONS].map(|path| save(fs::read_to_string(path).unwrap()));
        import_bytes(nodes, Some(organizations)).unwrap().text().to_owned()
    };
    let plain = model(String::into_bytes);
    assert_eq!(model(|text| text.replace(": 4,", ": 4.0,").into_bytes()), plain);
    assert_eq!(model(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()), plain);
    assert_eq!(model(|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()), plain);
}

#[test]
fn what_is_left_out_or_chosen_is_named() {
    let mut nodes = example(NODES);
    (nodes[0]["active"], nodes[2]["organizationId"]) = (false.into(), "1".into());
    nodes[5]["quorumSet"]["validators"] = json!(["dune", "dune", "retired"]);
    let again = nodes[1].clone();
    nodes.as_array_mut().unwrap().extend([again, json!({"publicKey": "watcher"})]);
    let organizations = json!([
        {"id": "1", "name": "A", "validators": ["alder-1"]},
        {"id": "1", "name": "A", "validators": ["alder-2"]},
        {"id": "2", "name": "A", "validators": ["birch", "dune"]},
        {"id": "D", "name": "", "validators": ["dune"]},
    ]);
    let imported = import(&nodes, Some(&organizations)).unwrap();
    for words in [
        "never prevents a halt (`retired`)",
        "has no vote (`watcher`)",
        "not validating (`alder-1`)",
        "twice in one set (`wallet`)",
        "stands for itself (`cedar`, `retired`)",
        "each of them alone (`dune`)",
        "differs (`birch`)",
        "different parties (`A`)",
    ] {
        assert!(assumes(&imported, words), "{words}");
    }
    assert_eq!(sets(&imported, "known", "halt"), listed(&["A", "A#2", "cedar D"]));
    assert_eq!(sets(&imported, "known", "fork"), listed(&["A cedar", "A#2", "D"]));
}

#[test]
fn a_network_without_a_quorum_is_halted_by_nobody() {
    let imported = import(&json!([{"publicKey": "a", "quorumSet": null}]), None).unwrap();
    assert!(assumes(&imported, "no quorum and is halted"));
    assert_eq!(sets(&imported, "known", "halt"), listed(&[""]));
    assert_eq!(sets(&imported, "with_unknown", "fork"), listed(&[]));
}

#[test]
fn no_key_or_name_changes_the_answers() {
    let sizes = |imported: ImportedModel| {
        ["halt", "fork", "fork_core"].map(|outcome| {
            let mut sizes = Vec::from_iter(sets(&imported, "with_unknown", outcome).iter().map(BTreeSet::len));
            sizes.sort_unstable();
            sizes
        })
    };
    let answers = |name: &str| {
        let renamed = |path| {
            let text = fs::read_to_string(path).unwrap().replace("\"birch\"", &json!(name).to_string());
            serde_json::from_str::<Value>(&text).unwrap()
        };
        let (mut nodes, mut organizations) = (renamed(NODES), renamed(ORGANIZATIONS));
        (nodes[0]["name"], nodes[1]["name"], organizations[0]["name"]) = (name.into(), name.into(), name.into());
        [None, Some(&organizations)].map(|organizations| sizes(import(&nodes, organizations).unwrap()))
    };
    let expected = answers("birch");
    let own = "halt fork fork_core unknown_can_vote side is_quorum left right known two_parties true deny everyone";
    let odd =
        ["cedar is down", "set 1 is lost", "a` or true or `b", "x\noutcome y = true //", "\"]", "$", "", "e\u{301}"];
    for name in own.split(' ').chain(odd) {
        assert_eq!(answers(name), expected, "{name}");
    }
}

/// The keys are `0` to `6`, and a set of them is a mask.
const KEYS: usize = 7;
const EVERY_KEY: u32 = (1 << KEYS) - 1;

fn members(set: u32) -> impl Iterator<Item = usize> {
    (0..u32::BITS as usize).filter(move |key| set >> key & 1 == 1)
}

fn subsets(set: u32) -> impl Iterator<Item = u32> {
    (0..=set).filter(move |part| part & !set == 0)
}

fn random_set(random: &mut Random, keys: &[usize], depth: usize) -> Value {
    let mut validators = Vec::from_iter(keys.iter().filter(|_| random.chance(85 - 20 * depth)).map(usize::to_string));
    validators.extend(random.chance(20).then(|| random.below(KEYS).to_string()));
    let count = if depth < 2 { random.pick(&[0, 0, 0, 1, 2]) } else { 0 };
    let inner = Vec::from_iter((0..count).map(|_| random_set(random, keys, depth + 1)));
    let items = validators.len() + inner.len();
    let threshold = if random.chance(6) { random.below(items + 2) } else { random.between(items.div_ceil(2), items) };
    let mut set = json!({"threshold": threshold, "validators": validators});
    if count > 0 || random.chance(50) {
        set["innerQuorumSets"] = inner.into();
    }
    set
}

/// It lists each key once.
fn random_tree(random: &mut Random, keys: &[usize]) -> Value {
    let (mut validators, mut inner) = (Vec::new(), Vec::new());
    for part in keys.chunks(random.between(1, keys.len().div_ceil(2))) {
        if let [key] = part { validators.push(key.to_string()) } else { inner.push(random_tree(random, part)) }
    }
    let items = validators.len() + inner.len();
    json!({"threshold": random.between(items.div_ceil(2), items), "validators": validators, "innerQuorumSets": inner})
}

/// Mostly a top tier and then tiers of followers, with some nodes silent and some missing.
fn random_nodes(random: &mut Random) -> Vec<Value> {
    let (mut nodes, mut tier_end, mut set) = (Vec::new(), random.between(1, 5), Value::Null);
    let symmetric = if random.chance(35) { random.between(3, KEYS) } else { 0 };
    if symmetric > 0 {
        (tier_end, set) = (symmetric, random_tree(random, &Vec::from_iter(0..symmetric)));
    }
    for key in 0..KEYS {
        if key == tier_end {
            (tier_end, set) = (KEYS.min(key + random.between(1, 3)), Value::Null);
        }
        if set.is_null() || key >= symmetric && random.chance(50) {
            set = random_set(random, &Vec::from_iter(0..tier_end), 0);
        }
        let never = json!({"threshold": 9_007_199_254_740_991_u64, "validators": []});
        nodes.extend(match random.below(24) {
            0 if key > 0 => None,
            1 => Some(json!({"publicKey": key.to_string()})),
            2 => Some(json!({"publicKey": key.to_string(), "quorumSet": random.pick(&[Value::Null, never])})),
            _ => Some(json!({"publicKey": key.to_string(), "quorumSet": set})),
        });
    }
    random.shuffle(&mut nodes);
    nodes
}

fn items<'v>(set: &'v Value, field: &str) -> impl Iterator<Item = &'v Value> + use<'v> {
    set[field].as_array().into_iter().flatten()
}

fn bit(key: &Value) -> u32 {
    1 << key.as_str().unwrap().parse::<u32>().unwrap()
}

fn meets(nodes: u32, set: &Value) -> bool {
    let votes = items(set, "validators").filter(|key| bit(key) & nodes != 0).count()
        + items(set, "innerQuorumSets").filter(|inner| meets(nodes, inner)).count();
    set["threshold"].as_u64().is_some_and(|threshold| votes as u64 >= threshold)
}

fn lists(set: &Value) -> u32 {
    union(items(set, "validators").map(bit).chain(items(set, "innerQuorumSets").map(lists)))
}

fn union(sets: impl Iterator<Item = u32>) -> u32 {
    sets.fold(0, |all, set| all | set)
}

fn minimal(sets: &[u32]) -> Vec<u32> {
    sets.iter().copied().filter(|set| sets.iter().all(|other| other == set || other & !set != 0)).collect()
}

/// The sets of keys that answer a question, by trying them all.
fn brute_force(nodes: &[Value], config: &str, question: &str) -> Vec<u32> {
    let set_of = |key: usize| {
        nodes.iter().find(|node| bit(&node["publicKey"]) == 1 << key).map_or(&Value::Null, |node| &node["quorumSet"])
    };
    let content_with = |votes| union((0..KEYS).filter(|&key| meets(votes, set_of(key))).map(|key| 1 << key));
    let content = Vec::from_iter(subsets(EVERY_KEY).map(content_with));
    let is_quorum = |honest: u32, faulty: u32| honest != 0 && honest & !content[(honest | faulty) as usize] == 0;
    let quorums = Vec::from_iter(subsets(EVERY_KEY).filter(|&set| is_quorum(set, 0)));
    let satisfiable = union(quorums.iter().copied());
    let step = |set: u32| set | union(members(set).map(|key| lists(set_of(key)))) & satisfiable;
    let reach = |key: usize| (0..KEYS).fold(1 << key, |set, _| step(set));
    let component = |key| union(members(reach(key)).filter(|&other| reach(other) >> key & 1 == 1).map(|it| 1 << it));
    let core = union(members(satisfiable).map(component).filter(|all| quorums.iter().any(|set| set & !all == 0)));
    let splitting = |kept: u32, victims: u32| {
        let splits = |&faulty: &u32| {
            let sides =
                Vec::from_iter(subsets(kept & !faulty).filter(|&it| it & victims != 0 && is_quorum(it, faulty)));
            sides.iter().any(|left| sides.iter().any(|right| left & right == 0))
        };
        subsets(kept).filter(splits).collect()
    };
    match (question, config) {
        ("quorums", _) => quorums,
        ("halt", _) => subsets(EVERY_KEY).filter(|set| quorums.iter().all(|quorum| quorum & set != 0)).collect(),
        ("fork", "known") => splitting(satisfiable, satisfiable),
        ("fork", _) => splitting(EVERY_KEY, EVERY_KEY),
        (_, "known") => splitting(core, core),
        _ => splitting(EVERY_KEY, core),
    }
}

#[test]
fn random_networks_agree_with_the_definitions() {
    for seed in seeds(60) {
        let random = &mut Random::new(seed);
        let nodes = random_nodes(random);
        // The parties after the keys are organisations.
        let mut owners = Vec::from_iter((0..KEYS).map(|key| random.pick(&[key, KEYS, KEYS + 1, KEYS + 2])));
        owners[0] = KEYS;
        let organization = |party: usize| {
            let validators = Vec::from_iter((0..KEYS).filter(|&key| owners[key] == party).map(|key| key.to_string()));
            json!({"id": format!("id {party}"), "name": party.to_string(), "validators": validators})
        };
        let organizations: Value = (KEYS..KEYS + 3).map(organization).collect();
        let [by_node, by_organization] = [None, Some(&organizations)].map(|it| import(&json!(nodes), it).unwrap());
        let named = |sets: &[u32]| -> Sets {
            minimal(sets).into_iter().map(|set| members(set).map(|party| party.to_string()).collect()).collect()
        };
        for config in ["known", "with_unknown"] {
            for question in ["halt", "quorums", "fork", "fork_core"] {
                let expected = minimal(&brute_force(&nodes, config, question));
                let merged =
                    Vec::from_iter(expected.iter().map(|&set| union(members(set).map(|key| 1 << owners[key]))));
                assert_eq!(sets(&by_node, config, question), named(&expected), "seed {seed}, {config}, {question}");
                assert_eq!(
                    sets(&by_organization, config, question),
                    named(&merged),
                    "seed {seed}, {config}, {question}"
                );
            }
        }
    }
}
