//! Generated models for the benchmarks. Each has an outcome called `goal`, its first.

// Each benchmark uses its own part of this module.
#![allow(dead_code, clippy::unwrap_used)]

use std::sync::Arc;

use authlens_grammar::model::Id;
use authlens_grammar::{Extras, MemoryLoader, Model, Program, Root};
use authlens_solver::{Analysis, Budget, Scenario};

pub(crate) fn read(text: &str) -> Program {
    authlens_grammar::read(Root::Text { name: "bench.auth".into(), bytes: text.into() }, &MemoryLoader::default())
}

pub(crate) fn model(text: &str) -> Arc<Model> {
    Arc::new(authlens_grammar::check(&read(text), &Extras::default()).unwrap())
}

/// The first configuration, on one thread.
pub(crate) fn analysis(model: &Arc<Model>) -> Analysis {
    let scenario = Scenario { config: Id::new(0), overrides: Vec::new() };
    Analysis::new(Arc::clone(model), &scenario, Arc::new(Budget::new(None, None, Some(1)))).unwrap()
}

pub(crate) fn threshold(needed: usize, members: usize) -> String {
    format!("principal x[{members}]\noutcome goal = {needed} of x\n")
}

/// Independent pairs, of which each must give one member: 2^pairs coalitions.
pub(crate) fn matching(pairs: usize) -> String {
    all_choices(2 * pairs, (0..pairs).map(|pair| vec![2 * pair + 1, 2 * pair + 2]))
}

/// Choices that overlap at random, so that there is no structure to exploit.
pub(crate) fn random_choices(members: usize, choices: usize, percent: u64) -> String {
    let mut seed = 1_u64;
    let mut is_chosen = move |_: &usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) % 100 < percent
    };
    let drawn = (0..choices).map(|_| (1..=members).filter(&mut is_chosen).collect::<Vec<_>>());
    all_choices(members, drawn.filter(|choice| !choice.is_empty()))
}

fn all_choices(members: usize, choices: impl Iterator<Item = Vec<usize>>) -> String {
    let any = |choice: Vec<usize>| {
        format!("any {{{}}}", choice.iter().map(|member| format!("x[{member}]")).collect::<Vec<_>>().join(", "))
    };
    format!("principal x[{members}]\noutcome goal = {}\n", choices.map(any).collect::<Vec<_>>().join("\n  and "))
}

/// Ten people, a pipeline role, a freeze switch and two outcomes for each team.
pub(crate) fn organisation(teams: usize) -> String {
    let shared = "principal security[3], ciso
state incident: bool
role pager
control pager by any security and incident
stage reviewed(team, leads) = some author in team { any leads except author }
outcome goal weight 0 = migrate0
";
    let team = |i: usize| {
        let next = (i + 1) % teams;
        format!(
            "principal dev{i}[8], lead{i}[2]
role ci{i}
state frozen{i}: bool
control ci{i} by reviewed({{dev{i}, lead{i}}}, lead{i}) and not frozen{i}
outcome deploy{i} = ci{i} or (pager and ciso)
outcome migrate{i} = deploy{i} and any lead{next}
"
        )
    };
    std::iter::once(shared.to_owned()).chain((0..teams).map(team)).collect()
}

/// Stages that each hand on to the next, the last to the first: one large cycle.
pub(crate) fn ring(stages: usize) -> String {
    let stage = |i: usize| format!("stage s{i} = x[{}] or s{}\n", i + 1, (i + 1) % stages);
    format!("principal x[{stages}]\noutcome goal = s0\n{}", (0..stages).map(stage).collect::<String>())
}
