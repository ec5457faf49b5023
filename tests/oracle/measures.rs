//! `measure` against the evaluator.

use crate::case::{Case, for_each_case};
use crate::support::close;

pub(crate) fn check(case: &Case) {
    let document = case.run("measure", &[]).exits(0).json();
    let profiles = document["profiles"].as_array().unwrap();
    assert_eq!(profiles.len(), case.configs.len(), "{document}");
    for (profile, (config, answers)) in profiles.iter().zip(&case.configs) {
        assert_eq!(profile["config"], *config);
        for (key, expected) in answers.profile().as_object().unwrap() {
            assert!(close(&profile[key], expected), "{key} in {config}: got {}, expected {expected}", profile[key]);
        }
    }
}

#[test]
fn measures_follow_their_definitions() {
    for_each_case(36, |case, _| check(case));
}
