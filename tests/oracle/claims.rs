//! `prove` against the evaluator.

use serde_json::{Value as Json, json};

use crate::answers::Answers;
use crate::case::{Case, for_each_case};
use crate::syntax::{Assertion, Claim};

pub(crate) fn check(case: &Case) {
    let output = case.run("prove", &[]);
    assert!(output.code <= 1, "{output:?}");
    let document = output.json();
    let names: Vec<_> = case.model.assertions.iter().map(|assertion| &assertion.name).collect();
    let mut all_hold = true;
    for (answers, position, result) in case.matched(&document, "assertion", &names) {
        let assertion = &case.model.assertions[position];
        let verdict = answers.verdict(assertion);
        assert_eq!(result["verdict"], if verdict.holds { "holds" } else { "fails" }, "{result}");
        assert_eq!(result["vacuous"], verdict.vacuous, "{result}");
        if verdict.holds {
            assert!(result["counterexample"].is_null(), "{result}");
        } else {
            check_counterexample(case, answers, assertion, result);
        }
        all_hold &= verdict.holds;
    }
    output.exits(i32::from(!all_hold));
}

fn check_counterexample(case: &Case, answers: &Answers, assertion: &Assertion, result: &Json) {
    let shown = &result["counterexample"];
    let outcome = case.model.outcomes.iter().position(|outcome| shown["outcome"] == outcome.name);
    let outcome = outcome.unwrap_or_else(|| panic!("no such outcome: {result}"));
    let state = answers.state_written(&shown["state"]).unwrap_or_else(|| panic!("not admissible: {result}"));
    assert!(answers.selects(assertion, outcome, state), "outside the claim: {result}");
    let set = &shown[if matches!(assertion.claim, Claim::Survives(_)) { "missing" } else { "coalition" }];
    let right = case.written(&answers.counterexamples(&assertion.claim, outcome, state));
    assert!(right.iter().any(|right| json!(right) == *set), "expected one of {right:?}: {result}");
}

#[test]
fn verdicts_are_right_and_counterexamples_minimal() {
    for_each_case(48, |case, _| check(case));
}
