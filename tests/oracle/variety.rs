//! The comparisons are only as good as the models, so the generator must not drift into trivial ones.

use std::collections::BTreeSet;

use crate::case::{Case, generated};
use crate::syntax::Claim;

#[test]
fn generated_models_have_answers_worth_comparing() {
    let (mut outcomes, mut rich, mut state_dependent) = (0, 0, 0);
    let mut verdicts = BTreeSet::new();
    for seed in 0..48 {
        let (model, _) = generated(seed);
        for (_, answers) in &Case::new(seed, &model, &Vec::new(), None).configs {
            for outcome in 0..model.outcomes.len() {
                let (sets, overall) = (answers.coalitions(outcome), answers.sufficient(outcome));
                outcomes += 1;
                rich += usize::from(sets.len() > 1 && sets.iter().any(|set| set.count_ones() > 1));
                state_dependent += usize::from(answers.states.iter().any(|state| state.realises[outcome] != overall));
            }
            for assertion in &model.assertions {
                let form = match assertion.claim {
                    Claim::Needs(_) => "needs",
                    Claim::Survives(_) => "survives",
                    Claim::Can(_) => "can",
                    Claim::Cannot(_) => "cannot",
                };
                let verdict = answers.verdict(assertion);
                verdicts.insert((form, verdict.holds, verdict.vacuous));
            }
        }
    }
    assert!(rich * 3 > outcomes, "{rich} of {outcomes} outcomes have several coalitions, one of them joint");
    assert!(state_dependent * 8 > outcomes, "{state_dependent} of {outcomes} outcomes depend on the state");
    assert_eq!(verdicts.len(), 4 * 3, "each form should fail, hold and be vacuous: {verdicts:?}");
}
