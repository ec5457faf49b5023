//! `--set` and `--given` against the evaluator.

use crate::case::{Case, generated};
use crate::generate::{Expressions, value};
use crate::random::seeds;
use crate::sets::{COMMANDS, Filter, Listing};
use crate::support::ENGINES;
use crate::syntax::Kind;
use crate::{claims, measures, sets};

#[test]
fn every_answer_follows_set_and_given() {
    for seed in seeds(30) {
        let (model, mut random) = generated(seed);
        if model.variables.is_empty() {
            continue;
        }
        let mut overrides = Vec::new();
        for setting in model.variables_of(Kind::Setting) {
            overrides.extend(random.chance(60).then(|| (setting, value(&mut random, model.variables[setting].ty))));
        }
        let given = Expressions::new(&mut random, &model, true).without_attributes().guard(70);
        let case = Case::new(seed, &model, &overrides, given.as_ref());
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
