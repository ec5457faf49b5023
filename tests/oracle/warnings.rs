//! The warnings about outcomes and assertions, against the evaluator.

use std::collections::{BTreeMap, BTreeSet};

use crate::case::{Case, generated, with_set_and_given};
use crate::random::seeds;

const CODES: [&str; 3] = ["needs-nobody", "unrealizable-outcome", "vacuous-assertion"];

/// Codes, each with the line of its declaration.
type Warnings = BTreeSet<(&'static str, u64)>;

fn expected(case: &Case) -> Warnings {
    let model = case.model;
    let lines = model.declarations();
    let first = |keyword: &str| lines.iter().position(|line| line.starts_with(keyword)).unwrap() as u64 + 1;
    let mut warnings = Warnings::new();
    for outcome in 0..model.outcomes.len() {
        let line = first("outcome ") + outcome as u64;
        let suffices = |coalition| case.configs.iter().any(|(_, answers)| answers.sufficient(outcome).holds(coalition));
        warnings.extend(suffices(0).then_some((CODES[0], line)));
        warnings.extend((!suffices(model.everyone())).then_some((CODES[1], line)));
    }
    for (position, assertion) in (0..).zip(&model.assertions) {
        let is_vacuous = case.configs.iter().all(|(_, answers)| answers.verdict(assertion).vacuous);
        warnings.extend(is_vacuous.then(|| (CODES[2], first("assert ") + position)));
    }
    warnings
}

/// Gives the warnings that it confirmed.
fn check(case: &Case) -> Warnings {
    // Whichever configuration is chosen, the warnings are about them all.
    let Some((config, _)) = case.configs.iter().find(|(_, answers)| !answers.states.is_empty()) else {
        return Warnings::new();
    };
    let document = case.run("check", &["--config", config]).exits(0).json();
    let diagnostics = document["diagnostics"].as_array().unwrap();
    let mut found = Warnings::new();
    for warning in diagnostics {
        let code = CODES.into_iter().find(|&code| warning["code"] == code);
        found.extend(code.map(|code| (code, warning["line"].as_u64().unwrap())));
    }
    let mut expected = expected(case);
    if let [.., last, more] = &diagnostics[..]
        && more["code"] == "too-many-warnings"
    {
        let shown = |warning: &(&str, u64)| warning.1 < last["line"].as_u64().unwrap();
        expected.retain(shown);
        found.retain(shown);
    }
    assert_eq!(found, expected);
    found
}

#[test]
fn outcomes_and_assertions_get_exactly_the_warnings_that_they_deserve() {
    let mut confirmed = BTreeMap::<&str, usize>::new();
    // The usual seeds come on top of any others, so that every code is sure to be met.
    for seed in (0..96).chain(seeds(0)) {
        let (model, _) = generated(seed);
        for (code, _) in check(&Case::new(seed, &model, &Vec::new(), None)) {
            *confirmed.entry(code).or_default() += 1;
        }
    }
    assert!(CODES.iter().all(|code| confirmed.get(code) >= Some(&5)), "too few to tell: {confirmed:?}");
}

#[test]
fn warnings_follow_set_and_given() {
    for seed in seeds(48) {
        let (model, mut random) = generated(seed);
        with_set_and_given(seed, &model, &mut random).iter().for_each(|case| drop(check(case)));
    }
}
