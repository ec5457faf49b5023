//! Models with many arms, routes or choices of a person, against the evaluator.

use crate::case::Case;
use crate::claims;
use crate::evaluate::Scope;
use crate::generate::wide;
use crate::random::{Random, seeds};
use crate::sets::{self, COMMANDS, Filter, Listing};
use crate::syntax::{Expr, Model};

fn check_answers(count: u64, generate: fn(&mut Random) -> Model) {
    for seed in seeds(count) {
        let model = generate(&mut Random::new(seed));
        let case = Case::new(seed, &model, &Vec::new(), None);
        for command in COMMANDS {
            sets::check(&case, command, "auto", Listing::Complete, &Filter::default());
        }
        claims::check(&case);
    }
}

#[test]
fn long_matches_are_answered_rightly() {
    check_answers(16, wide::arms);
}

#[test]
fn routes_by_attribute_are_answered_rightly() {
    check_answers(12, wide::routes);
}

#[test]
fn different_people_from_overlapping_groups_are_answered_rightly() {
    check_answers(32, wide::different_people);
}

#[test]
fn just_the_arms_that_no_state_reaches_get_a_warning() {
    let mut confirmed = 0;
    for seed in (0..40).chain(seeds(0)) {
        let mut model = wide::arms(&mut Random::new(seed));
        model.assertions.clear();
        let case = Case::new(seed, &model, &Vec::new(), None);
        let (Some(Expr::Match(arms)), answers) = (&model.outcomes[0].body, &case.configs[0].1) else { panic!() };
        let chosen = answers.states.iter().map(|state| {
            let mut world = answers.world(state);
            arms.iter().position(|(guard, _)| guard.as_ref().is_none_or(|guard| world.is_true(guard, &Scope::of(0))))
        });
        let chosen: Vec<usize> = chosen.flatten().collect();
        let unreached: Vec<usize> = (0..arms.len()).filter(|arm| !chosen.contains(arm)).collect();

        let (document, text) = (case.run("check", &[]).exits(0).json(), model.text());
        let warnings = document["diagnostics"].as_array().unwrap().iter().filter(|it| it["code"] == "unreachable-arm");
        let arm_of = |warning: &serde_json::Value| {
            let [line, column] = ["line", "column"].map(|field| warning[field].as_u64().unwrap() as usize - 1);
            text.lines().nth(line).unwrap()[..column].matches("=>").count()
        };
        let warnings: Vec<_> = warnings.collect();
        let shown = if unreached.len() > 3 { 1 } else { unreached.len() };
        assert_eq!(warnings.iter().copied().map(arm_of).collect::<Vec<_>>(), unreached[..shown]);
        let more = format!("and {} more", unreached.len().saturating_sub(1));
        assert!(shown == unreached.len() || warnings[0]["message"].as_str().unwrap().contains(&more), "{document}");
        confirmed += unreached.len();
    }
    assert!(confirmed >= 40, "too few to tell: {confirmed}");
}
