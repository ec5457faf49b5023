//! What the command answers, the library answers alike.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, ErrorKind::NotFound};
use std::path::Path;
use std::sync::Mutex;

use authlens::{
    Baseline, Budget, Cancel, DiffOptions, ErrorKind, ExplainOptions, FixOptions, Model, Query, Scenario, Verdict,
    Verification,
};

use crate::support::run;
use crate::{analyze, analyze_text, refusal, written};

const RELEASE: &str = "principal author, reviewer[2]
setting bypass: bool = true
state incident: bool
outcome deploy = (author and any reviewer) or (bypass and incident and author)
assert reviewed: deploy needs any reviewer
";

#[test]
fn an_explanation_is_that_of_the_command() {
    let analysis = Model::parse("<stdin>", RELEASE).unwrap().analyze(&Scenario::default(), &Budget::default()).unwrap();
    let found = analysis.explain("deploy", &ExplainOptions::default().coalition(["reviewer[1]"])).unwrap();
    assert!(!found.is_sufficient());
    assert_eq!(found.to_add().unwrap().to_string(), "author");
    assert_eq!((found.steps()[0].text(), found.steps()[0].line()), ("outcome deploy", 4));
    let printed = run(&["explain", "-", "deploy", "--coalition", "reviewer[1]", "--format", "json"], RELEASE);
    assert_eq!(found.to_json(), printed.stdout);
    assert!(analysis.explain("deploy", &ExplainOptions::default().coalition(["everyone"])).unwrap().is_sufficient());
    assert_eq!(
        refusal(analysis.explain("deploy", &ExplainOptions::default().attribute("size", 1))).0,
        "unknown-attribute"
    );
}

#[test]
fn a_fix_is_that_of_the_command() {
    let analysis = analyze_text(RELEASE).unwrap();
    let repair = analysis.fix(&FixOptions::default()).unwrap();
    assert!(repair.failing().eq(["reviewed"]) && repair.is_complete());
    assert!(repair.fixes().iter().flat_map(|fix| fix.changes()).eq([("bypass", "false")]));
    assert_eq!(repair.to_json(), run(&["fix", "-", "--format", "json"], RELEASE).stdout);
    assert!(analysis.fix(&FixOptions::default().keep("bypass")).unwrap().fixes().is_empty());
}

#[test]
fn a_diff_of_configurations_is_that_of_the_command() {
    let model = crate::bank();
    let [old, new] =
        ["strict", "relaxed"].map(|name| model.analyze(&Scenario::config(name), &Budget::default()).unwrap());
    let diff = old.diff(&new, &DiffOptions::default()).unwrap();
    let printed = run(&["diff", "examples/bank.auth", "--against", "strict", "--format", "json"], "");
    assert_eq!((diff.to_json(), diff.widens()), (printed.stdout, printed.code == 1));
    assert!(diff.changes().iter().any(|change| change.outcome() == "large_wire" && !change.gained().is_empty()));
}

#[test]
fn a_diff_of_models_follows_renames_and_sees_a_removed_claim() {
    let old = analyze_text(RELEASE).unwrap();
    let renamed = analyze_text(&RELEASE.replace("author", "writer")).unwrap();
    assert!(old.diff(&renamed, &DiffOptions::default()).unwrap().widens());
    let same = old.diff(&renamed, &DiffOptions::default().rename("author", "writer")).unwrap();
    assert!(!same.widens() && same.changes().is_empty());

    let silent = analyze_text(RELEASE.split("assert").next().unwrap()).unwrap();
    let diff = old.diff(&silent, &DiffOptions::default()).unwrap();
    assert!(diff.widens() && diff.claims().eq([("reviewed", "removed")]));
}

#[test]
fn a_certificate_counts_only_for_its_own_scenario() {
    let model = Model::parse("release.auth", RELEASE).unwrap();
    let [open, closed] =
        [true, false].map(|on| model.analyze(&Scenario::default().set("bypass", on), &Budget::default()).unwrap());
    for (maker, other, expected) in [(&open, &closed, Verification::Fails), (&closed, &open, Verification::Holds)] {
        let certificate = maker.certify("reviewed").unwrap();
        assert_eq!(certificate.verdict().holds(), expected == Verification::Holds);
        let files: HashMap<_, _> = certificate.files().collect();
        let read = |name: &str| files.get(name).map(|bytes| bytes.to_vec()).ok_or(NotFound.into());
        assert_eq!(maker.verify("reviewed", read).unwrap(), expected);
        assert!(matches!(other.verify("reviewed", read).unwrap(), Verification::Wrong(_)));
    }
    assert_eq!(open.verify("reviewed", |_| Err(NotFound.into())).unwrap(), Verification::Missing);
}

#[test]
fn the_command_verifies_the_certificates_of_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let text = RELEASE.replace("= true", "= false");
    for (name, bytes) in analyze_text(&text).unwrap().certify("reviewed").unwrap().files() {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    run(&["verify", "-", folder.path().to_str().unwrap()], text).exits(0);
}

#[test]
fn a_baseline_accepts_what_it_records_and_nothing_else() {
    let (analysis, mut baseline) = (analyze_text(RELEASE).unwrap(), Baseline::default());
    assert_eq!(analysis.new_violation("reviewed", &baseline).unwrap().unwrap().members().to_string(), "author");
    analysis.accept_violations("reviewed", &mut baseline).unwrap();
    let baseline = Baseline::parse("baseline.json", baseline.to_bytes()).unwrap();
    assert_eq!(analysis.new_violation("reviewed", &baseline).unwrap(), None);

    let wider =
        analyze_text(&RELEASE.replace("principal ", "principal bot, ").replace("deploy = ", "deploy = bot or "))
            .unwrap();
    assert_eq!(wider.new_violation("reviewed", &baseline).unwrap().unwrap().members().to_string(), "bot");
    assert_eq!(wider.violations("reviewed", 10).unwrap().len(), 2);
    assert_eq!(refusal(Baseline::parse("baseline.json", "[]")).0, "invalid-baseline");
}

#[test]
fn a_claim_need_not_be_in_the_model() {
    let analysis = analyze_text(RELEASE).unwrap();
    assert_eq!(analysis.prove_claim("deploy needs author").unwrap(), Verdict::Holds);
    assert!(!analysis.prove_claim("author cannot deploy when incident").unwrap().holds());
}

#[test]
fn a_stream_visits_the_sets_of_the_list() {
    let analysis = analyze(Scenario::config("strict"));
    let both = [
        (analysis.stream("large_wire", &Query::new()), analysis.coalitions("large_wire", &Query::new())),
        (analysis.stream_blockers("large_wire", &Query::new()), analysis.blockers("large_wire", &Query::new())),
    ];
    for (stream, listed) in both {
        let (stream, visited) = (stream.unwrap(), Mutex::new(Vec::new()));
        let names: Vec<String> = stream.members().map(str::to_owned).collect();
        let named = |set: &[u32]| set.iter().map(|&at| names[at as usize].clone()).collect::<BTreeSet<_>>();
        stream.for_each(|set| visited.lock().unwrap().push(named(set))).unwrap();
        let mut visited = visited.into_inner().unwrap();
        let mut listed: Vec<BTreeSet<_>> =
            written(listed).iter().map(|set| set.split(", ").map(str::to_owned).collect()).collect();
        visited.sort();
        listed.sort();
        assert!(listed.len() > 1);
        assert_eq!(visited, listed);
    }
}

#[test]
fn a_cancel_ends_a_stream_that_would_not_end() {
    let (model, cancel) =
        (Model::parse("wide.auth", "principal p[80]\noutcome x = 40 of p").unwrap(), Cancel::default());
    let analysis = model.analyze(&Scenario::default(), &Budget::default().cancel_with(&cancel)).unwrap();
    let ended = analysis.stream("x", &Query::new()).unwrap().for_each(|_| cancel.cancel());
    assert_eq!(ended.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(analysis.measures().unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_loader_supplies_the_model_and_its_imports() {
    let read = |path: &Path| match path.to_str().unwrap() {
        "models/main.auth" => Ok(b"import \"../people.auth\"\nimport \"std/patterns\"\noutcome x = ana".to_vec()),
        "people.auth" => Ok(b"principal ana".to_vec()),
        _ => Err(io::Error::from(NotFound)),
    };
    assert!(Model::load_with("models/main.auth", read).unwrap().principals().eq(["ana"]));
    assert_eq!(Model::load_with("examples/bank.auth", read).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn warnings_are_those_of_check() {
    let text = "principal a, idle\noutcome x = a";
    let warnings = analyze_text(text).unwrap().warnings().unwrap();
    let printed = run(&["check", "-", "--format", "json"], text).json();
    assert_eq!(warnings.len(), 1);
    assert_eq!(warnings[0].code(), printed["diagnostics"][0]["code"]);
}

#[test]
fn text_is_formatted_and_fault_trees_are_imported() {
    assert_eq!(authlens::format("a.auth", "principal   a").unwrap(), "principal a\n");
    let tree = r#"<opsa-mef><define-fault-tree name="t"><define-gate name="top">
        <and><basic-event name="a"/><basic-event name="b"/></and></define-gate></define-fault-tree></opsa-mef>"#;
    let text = authlens::import_open_psa(vec![("tree.xml".to_owned(), tree.into())]).unwrap();
    assert_eq!(written(analyze_text(&text).unwrap().coalitions("top", &Query::new())), ["a, b"]);
}

#[test]
fn a_risk_is_that_of_the_command() {
    let text = "principal a, b[2] outcome x = a or all b cost a = 9 cost b = 2.5 chance everyone = 0.5";
    let risk = analyze_text(text).unwrap().risk("x").unwrap();
    assert_eq!(risk.to_json(), run(&["risk", "-", "--format=json"], text).exits(0).stdout);
    assert_eq!(risk.cheapest().map(|(who, cost)| (who.to_string(), cost)), Some(("b[1], b[2]".to_owned(), 5.0)));
    let (compromise, loss) = (risk.compromise().unwrap(), risk.loss());
    let first = &compromise.principals()[0];
    assert_eq!((compromise.probability(), compromise.log10(), loss), (0.625, 0.625f64.log10(), None));
    assert_eq!((first.principal(), first.with(), first.without(), first.share()), ("a", 1.0, 0.25, 0.6));
    let error = analyze_text("principal a, b outcome x = a and b cost a = 1").unwrap().risk("x").unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "missing-figure");
}
