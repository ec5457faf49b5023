//! Every signature and trait of the crate. The test is that this file compiles.

#![allow(dead_code)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::Path;
use std::time::Duration;

use authlens::*;

fn model(model: &Model) -> Result<Analysis, Error> {
    let _: [Result<Model, Error>; 3] = [Model::load("a"), Model::load(Path::new("a")), Model::parse("name", "text")];
    let _: [Vec<&str>; 3] = [model.configs().collect(), model.outcomes().collect(), model.assertions().collect()];
    let _: Vec<String> = model.principals().collect();
    let scenario: Scenario = Scenario::config("a").set("b", 1).set(String::new(), true).given("c");
    let budget: Budget = Budget::default().timeout(Duration::ZERO).memory_limit(1_u64).threads(1_usize);
    model.analyze(&scenario, &budget)
}

fn analysis(analysis: &Analysis) -> Result<(Measures, Verdict), Error> {
    let query: Query = Query::new().limit(1_usize).max_size(1_usize).with("a").without(String::new());
    let [_, mut sets]: [Coalitions; 2] = [analysis.coalitions("x", &query)?, analysis.blockers("x", &query)?];
    let _: Option<Coalition> = sets.next();
    let [_, count]: [Count; 2] = [analysis.count("x", &query)?, analysis.count_blockers("x", &query)?];
    let _: (Option<u64>, Count) = (count.to_u64(), Count::from(1_u64));
    let _: [bool; 2] = [analysis.suffices("x", ["a"])?, analysis.suffices("x", vec![String::new()])?];
    Ok((analysis.measures()?, analysis.prove("a")?))
}

fn answers(measures: &Measures, verdict: &Verdict, found: &Counterexample) {
    let _: (Option<f64>, Option<f64>, usize) =
        (measures.system_authority(), measures.separation(), measures.unrealizable());
    let _: Vec<(usize, usize)> = measures.by_min_size().collect();
    let _: Vec<(&str, Option<f64>)> = measures.principal_authority().collect();
    let _: bool =
        verdict.holds() || matches!(verdict, Verdict::Holds | Verdict::Vacuous | Verdict::Fails(Counterexample { .. }));
    let _: (&str, Option<&str>, Option<&str>) = (found.outcome(), found.value("a"), found.route());
    let _: Vec<(&str, &str)> = found.state().collect();
    let set: &Coalition = found.members();
    let _: (bool, bool, usize, usize) = (set.contains("a"), set.is_empty(), set.len(), set.members().len());
    let _: Vec<&str> = set.members().collect();
}

fn errors(error: &Error, one: &Diagnostic) {
    let _: [ErrorKind; 5] =
        [error.kind(), ErrorKind::Invalid, ErrorKind::Timeout, ErrorKind::Memory, ErrorKind::Internal];
    let _: &[Diagnostic] = error.diagnostics();
    let _: (&str, &str, Option<&str>, Option<&str>) = (one.code(), one.message(), one.help(), one.file());
    let _: Option<(usize, usize)> = one.position();
}

fn traits() {
    fn shared<T: Debug + Send + Sync + 'static>() {}
    fn cloned<T: Clone>() {}
    fn optional<T: Default>() {}
    fn value<T: Clone + Display + Eq + Hash>() {}
    fn error<T: std::error::Error>() {}
    shared::<(Model, Analysis, Scenario, Budget, Query, Coalition, Count, Measures, Verdict, Error, Diagnostic)>();
    cloned::<(Model, Scenario, Budget, Query, Measures, Verdict, ErrorKind)>();
    optional::<(Scenario, Budget, Query)>();
    value::<Coalition>();
    value::<Count>();
    error::<Error>();
}

fn sizes(found: &Counterexample, witness: &Witness, count: &Count) -> Scenario {
    let _: [Vec<(&str, u64)>; 2] = [found.sizes().collect(), witness.sizes().collect()];
    let _: (bool, ErrorKind) = (count.is_infinite(), ErrorKind::NoCutoff);
    Scenario::default().size("a", 1_u64)
}

fn imports(model: &Model, step: &Step) -> Result<[ImportedModel; 2], Error> {
    let _: (Vec<&str>, Option<(&str, usize)>) = (model.assumptions().collect(), step.origin());
    let tree = import_open_psa_with(Vec::new(), &OpenPsaOptions::new().mission_time(1.0).include_from_disk())?;
    let _: (&str, &[Diagnostic]) = (tree.text(), tree.warnings());
    Ok([tree, import_tuf(vec![(String::new(), vec![0_u8])], &TufOptions::new().target("a").owners())?])
}

fn real_systems() -> [Result<ImportedModel, Error>; 3] {
    let options = GitHubOptions::new().branch("a").path(String::new());
    [
        import_github(vec![(String::new(), vec![0_u8])], &options),
        import_github_folder("a", &options),
        import_stellar("a", vec![0_u8], &StellarOptions::new().organizations("b", vec![0_u8])),
    ]
}

fn bindings(model: &Model, analysis: &Analysis, sets: &mut Coalitions) -> Result<(Diff, String), Error> {
    let (scenario, budget) = (Scenario::default(), Budget::default());
    let tables = [("a", TableSource::Csv(vec![0_u8])), ("b", TableSource::File("c".into()))];
    let _: [Model; 2] = [Model::parse_with_tables("name", "text", tables)?, Model::standard("a")?];
    let _: (Vec<&str>, bool) = (model.open_classes().collect(), Cancel::default().is_cancelled());
    let _: [Verdicts; 2] = [analysis.prove_each(&[String::new()])?, analysis.prove_claims(&[String::new()])?];
    let _: (Option<Vec<u32>>, Option<String>) = (sets.next_numbered().map(Iterator::collect), sets.name(0_u32));
    let [_, _, section] = [Section::Assertions, Section::Measures, Section::Risk];
    let diff = model.diff(model, &scenario, &DiffOptions::default(), &budget)?;
    Ok((diff, report_section(&[model], &scenario, section, &budget)?))
}
