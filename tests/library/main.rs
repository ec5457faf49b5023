//! The public Rust API, used as another crate would.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bands;
mod files;
mod questions;
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use authlens::{Analysis, Budget, Coalitions, Count, Error, ErrorKind, Model, Query, Scenario, Verdict};

fn bank() -> Model {
    Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bank.auth")).unwrap()
}

fn analyze(scenario: Scenario) -> Analysis {
    bank().analyze(&scenario, &Budget::default()).unwrap()
}

fn analyze_text(text: &str) -> Result<Analysis, Error> {
    Model::parse("test.auth", text)?.analyze(&Scenario::default(), &Budget::default())
}

fn written(sets: Result<Coalitions, Error>) -> Vec<String> {
    sets.unwrap().map(|set| set.to_string()).collect()
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> (String, String) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    let first = &error.diagnostics()[0];
    assert!(error.to_string().contains(first.message()));
    (first.code().to_owned(), first.help().unwrap_or_default().to_owned())
}

#[test]
fn a_model_names_its_parts() {
    let model = bank();
    assert!(model.configs().eq(["strict", "relaxed"]));
    assert!(model.outcomes().eq(["small_payment", "large_wire"]));
    assert!(model.assertions().eq(["four_eyes"]));
    assert!(model.principals().eq([
        "teller[1]",
        "teller[2]",
        "teller[3]",
        "manager[1]",
        "manager[2]",
        "cfo",
        "on_call"
    ]));
}

#[test]
fn a_limit_gives_the_first_sets_and_no_limit_gives_all() {
    let analysis = analyze(Scenario::config("strict"));
    let first = written(analysis.coalitions("large_wire", &Query::new().limit(2)));
    assert_eq!(first, ["on_call", "teller[1], manager[1], cfo"]);

    let mut ordered = written(analysis.coalitions("large_wire", &Query::new().limit(100)));
    let mut all = written(analysis.coalitions("large_wire", &Query::new()));
    ordered.sort();
    all.sort();
    assert_eq!((all.len(), all), (8, ordered));
}

#[test]
fn filters_apply_to_lists_and_counts() {
    let analysis = analyze(Scenario::config("strict"));
    let count = |query: Query| analysis.count("large_wire", &query).unwrap();
    assert_eq!(count(Query::new().limit(1)), Count::from(8));
    assert_eq!(count(Query::new().max_size(2)), Count::from(1));
    assert_eq!(count(Query::new().with("teller").with("manager[2]")), Count::from(3));
    let query = Query::new().without("teller").without("on_call");
    assert_eq!(written(analysis.coalitions("large_wire", &query)), ["manager[1], manager[2], cfo"]);
}

#[test]
fn blockers_are_listed_and_counted() {
    let analysis = analyze(Scenario::config("strict"));
    let smallest = analysis.blockers("large_wire", &Query::new().limit(1)).unwrap().next().unwrap();
    assert!(smallest.members().eq(["cfo", "on_call"]));
    assert!(smallest.contains("cfo") && !smallest.contains("teller[1]") && smallest.len() == 2);
    assert_eq!(analysis.count_blockers("large_wire", &Query::new()).unwrap().to_u64(), Some(4));
}

#[test]
fn a_huge_family_is_counted_and_sampled_without_being_listed() {
    let analysis = analyze_text("principal x[100] outcome goal = 50 of x").unwrap();
    let count = analysis.count("goal", &Query::new()).unwrap();
    assert_eq!((count.to_string().as_str(), count.to_u64()), ("100891344545564193334812497256", None));
    let sizes: Vec<_> = analysis.coalitions("goal", &Query::new()).unwrap().take(3).map(|set| set.len()).collect();
    assert_eq!(sizes, [50; 3]);
}

#[test]
fn a_scenario_overrides_settings_and_narrows_states() {
    let alone = |scenario, name| analyze(scenario).suffices("large_wire", [name]).unwrap();
    let strict = || Scenario::config("strict");
    assert!(!alone(strict(), "teller"));
    assert!(alone(strict().set("dual_control", true).set("dual_control", false), "teller[1]"));
    assert!(alone(strict(), "on_call"));
    assert!(!alone(strict().given("not outage"), "on_call"));
}

#[test]
fn a_group_stands_for_its_principals_and_not_its_roles() {
    let analysis =
        analyze_text("principal a, b role key group g = {a, key} control key by b outcome open = key").unwrap();
    assert!(!analysis.suffices("open", ["g"]).unwrap());
    assert!(analysis.suffices("open", ["g", "b"]).unwrap());
}

#[test]
fn measures_are_those_of_the_command() {
    let measures = analyze(Scenario::config("strict")).measures().unwrap();
    assert_eq!(
        (measures.system_authority(), measures.separation(), measures.unrealizable()),
        (Some(1.0), Some(1.0), 0)
    );
    assert!(measures.by_min_size().eq([(1, 2)]));
    let expected = [("teller", 0.5), ("manager", 0.5), ("cfo", 0.25), ("on_call", 1.0)];
    assert_eq!(measures.principal_authority().count(), expected.len());
    for ((name, score), (expected_name, expected_score)) in measures.principal_authority().zip(expected) {
        assert_eq!(name, expected_name);
        assert!((score.unwrap() - expected_score).abs() < 1e-12, "{name}: {score:?}");
    }
}

#[test]
fn a_claim_holds_is_vacuous_or_has_a_counterexample() {
    let verdict = |scenario| analyze(scenario).prove("four_eyes").unwrap();
    assert_eq!(verdict(Scenario::config("strict").given("not outage")), Verdict::Holds);
    assert_eq!(verdict(Scenario::config("relaxed")), Verdict::Vacuous);
    assert!(Verdict::Vacuous.holds());

    let failing = verdict(Scenario::config("strict"));
    assert!(!failing.holds());
    let Verdict::Fails(found) = failing else { panic!("{failing:?}") };
    assert_eq!((found.outcome(), found.route()), ("large_wire", Some("break_glass")));
    assert!(found.members().members().eq(["on_call"]));
    assert!(found.state().eq([("shift", "night"), ("outage", "true")]));
    assert_eq!(found.value("dual_control"), None);
}

#[test]
fn an_error_in_the_text_has_a_place() {
    let error = Model::parse("typo.auth", "principal alice\noutcome go = alcie").unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert_eq!((diagnostic.file(), diagnostic.position()), (Some("typo.auth"), Some((2, 14))));
    assert!(diagnostic.help().unwrap().contains("alice"));
}

#[test]
fn wrong_names_are_refused_with_help() {
    let (model, budget) = (bank(), Budget::default());
    let analysis = analyze(Scenario::config("strict"));
    let pair = |code: &str, help: &str| (code.to_owned(), help.to_owned());
    assert_eq!(refusal(Model::load("no/such/file.auth")).0, "unreadable-file");
    assert_eq!(refusal(model.analyze(&Scenario::default(), &budget)).0, "unknown-config");
    assert_eq!(
        refusal(model.analyze(&Scenario::config("strcit"), &budget)),
        pair("unknown-config", "did you mean `strict`?")
    );
    assert_eq!(refusal(model.analyze(&Scenario::config("strict").set("dual_control", 7), &budget)).0, "invalid-value");
    assert_eq!(refusal(analysis.count("wire", &Query::new())).0, "unknown-outcome");
    assert_eq!(refusal(analysis.suffices("large_wire", ["teller[4]"])).0, "unknown-principal");
    assert_eq!(refusal(analysis.prove("four_eye")), pair("unknown-assertion", "did you mean `four_eyes`?"));
    refusal(model.analyze(&Scenario::config("strict").given("outage and shift == day"), &budget));
}

#[test]
fn a_spent_budget_is_an_error() {
    let count =
        |budget: Budget| bank().analyze(&Scenario::config("strict"), &budget)?.count("large_wire", &Query::new());
    assert_eq!(count(Budget::default().timeout(Duration::ZERO)).unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(count(Budget::default().memory_limit(1)).unwrap_err().kind(), ErrorKind::Memory);
    assert_eq!(count(Budget::default().timeout(Duration::MAX).threads(0)).unwrap(), Count::from(8));
}

#[test]
fn threads_share_a_model_and_an_analysis() {
    let model = bank();
    let analysis = model.analyze(&Scenario::config("relaxed"), &Budget::default()).unwrap();
    let sets = std::thread::scope(|scope| {
        scope.spawn(|| analysis.coalitions(model.outcomes().last().unwrap(), &Query::new())).join().unwrap()
    });
    assert_eq!(written(sets).len(), 6);
}
