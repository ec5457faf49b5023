//! `--set` and `--given` against the evaluator.

use crate::case::{generated, with_set_and_given};
use crate::random::seeds;
use crate::sets::{COMMANDS, Filter, Listing};
use crate::support::ENGINES;
use crate::{claims, measures, sets};

#[test]
fn every_answer_follows_set_and_given() {
    for seed in seeds(30) {
        let (model, mut random) = generated(seed);
        let Some(case) = with_set_and_given(seed, &model, &mut random) else { continue };
        if case.configs.iter().any(|(_, answers)| answers.states.is_empty()) {
            case.run(random.pick(&["coalitions", "blockers", "measure", "prove"]), &[]).exits(2);
            continue;
        }
        for command in COMMANDS {
            sets::check(&case, command, random.pick(ENGINES), Listing::Complete, &Filter::default());
        }
        measures::check(&case);
        claims::check(&case);
    }
}
