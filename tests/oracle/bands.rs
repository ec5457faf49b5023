//! `--split`, against the answer at each value in turn.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::answers::{Answers, State};
use crate::case::{Case, for_each_case, with_set_and_given};
use crate::random::Random;
use crate::risk::Figures;
use crate::sets::{LARGE_LIMIT, listed};
use crate::syntax::{Kind, Type, Value, each};
use crate::table::Table;

/// The sets that are in `family` in at least one of the states.
fn in_some(answers: &Answers, states: &[&State], family: impl Fn(&State) -> Option<Table>) -> Table {
    let never = Table::constant(answers.model.everyone(), false);
    states.iter().filter_map(|state| family(state)).fold(never, |any, table| any.or(&table))
}

fn by_value<'a>(answers: &'a Answers, variable: usize) -> BTreeMap<Value, Vec<&'a State>> {
    let mut states = BTreeMap::<_, Vec<_>>::new();
    answers.states.iter().for_each(|state| states.entry(state.values[variable]).or_default().push(state));
    states
}

/// The values with equal answers, which for an integer must also follow each other.
fn grouped<T: PartialEq>(ty: Type, answers: impl Iterator<Item = (Value, T)>) -> Vec<(Vec<Value>, T)> {
    let mut bands: Vec<(Vec<Value>, T)> = Vec::new();
    for (value, answer) in answers {
        let may_join = |values: &[Value]| !matches!(ty, Type::Int(..)) || values[values.len() - 1] + 1 == value;
        match bands.iter_mut().find(|band| band.1 == answer && may_join(&band.0)) {
            Some(band) => band.0.push(value),
            None => bands.push((vec![value], answer)),
        }
    }
    bands
}

fn written(ty: Type, values: &[Value]) -> Json {
    match ty {
        Type::Bool => values.iter().map(|&value| value == 1).collect(),
        Type::Named(_) => values.iter().map(|&value| ty.spell(value)).collect(),
        Type::Int(..) => json!({"from": values[0].to_string(), "to": values[values.len() - 1].to_string()}),
    }
}

fn results_of<'j>(document: &'j Json, config: &str, outcome: &str) -> Vec<&'j Json> {
    let results = document["results"].as_array().unwrap().iter();
    results.filter(|result| result["config"] == config && result["outcome"] == outcome).collect()
}

/// Checks a state variable of each case that has one, with and without `--set` and `--given`.
fn for_each_split(count: u64, check: impl Fn(&Case, usize, &mut Random)) {
    for_each_case(count, |case, random| {
        let variables = case.model.variables_of(Kind::State);
        let narrowed = with_set_and_given(case.seed, case.model, random);
        let narrowed = narrowed.filter(|case| case.configs.iter().all(|(_, answers)| !answers.states.is_empty()));
        for case in std::iter::once(case).chain(&narrowed).filter(|_| !variables.is_empty()) {
            check(case, random.pick(&variables), random);
        }
    });
}

#[test]
fn each_band_has_the_sets_of_each_of_its_values() {
    let several = Cell::new(0);
    for_each_split(48, |case, variable, _| {
        let (model, ty) = (case.model, case.model.variables[variable].ty);
        let split = format!("--split={}", model.variables[variable].name);
        for command in [&["coalitions", "--why"][..], &["blockers"], &["blockers", "--worst-state"]] {
            let document = case.run(command[0], &[&command[1..], &[&split, LARGE_LIMIT]].concat()).exits(0).json();
            for ((config, answers), outcome) in
                case.configs.iter().flat_map(|it| (0..model.outcomes.len()).map(move |at| (it, at)))
            {
                let sufficient = |state: &State| Some(state.realises[outcome].clone());
                let blocking =
                    |state: &State| sufficient(state).filter(|it| it.holds(model.everyone())).map(|it| it.blocking());
                let sets = |states: &[&State]| match command {
                    ["coalitions", ..] => in_some(answers, states, sufficient).minimal_sets(),
                    ["blockers"] => in_some(answers, states, sufficient).blocking().minimal_sets(),
                    _ => in_some(answers, states, blocking).minimal_sets(),
                };
                let bands =
                    grouped(ty, by_value(answers, variable).into_iter().map(|(value, states)| (value, sets(&states))));
                let results = results_of(&document, config, &model.outcomes[outcome].name);
                let got: Vec<_> = results.iter().map(|result| (result["band"].clone(), listed(result))).collect();
                let expected: Vec<_> =
                    bands.iter().map(|(values, sets)| (written(ty, values), case.written(sets))).collect();
                assert_eq!(got, expected, "{config}, outcome {outcome}");
                for (result, (values, sets)) in results.iter().zip(&bands) {
                    for (witness, &set) in result["witnesses"].as_array().into_iter().flatten().zip(sets) {
                        let state = answers.state_written(&witness["state"]).unwrap();
                        assert!(
                            values.contains(&state.values[variable]) && state.realises[outcome].holds(set),
                            "{result}"
                        );
                    }
                }
                several.set(several.get() + usize::from(bands.len() > 1));
            }
        }
    });
    assert!(several.get() > 0);
}

#[test]
fn each_band_has_the_risk_of_each_of_its_values() {
    for_each_split(36, |case, variable, random| {
        let (model, ty) = (case.model, case.model.variables[variable].ty);
        let figures = Figures::random(random, each(model.everyone()).map(|actor| model.actor_name(actor)).collect());
        let split = format!("--split={}", model.variables[variable].name);
        let document = case.run_on(&(model.text() + &figures.text()), "risk", &[&split]).exits(0).json();
        for ((config, answers), outcome) in
            case.configs.iter().flat_map(|it| (0..model.outcomes.len()).map(move |at| (it, at)))
        {
            let results = results_of(&document, config, &model.outcomes[outcome].name);
            let holds = |band: &Json, value: Value| match band.as_array() {
                Some(values) => values.contains(&written(ty, &[value])[0]),
                None => {
                    let [from, to] = ["from", "to"].map(|end| band[end].as_str().unwrap().parse().unwrap());
                    (from..=to).contains(&value)
                }
            };
            let answer_at = |(value, states): (Value, Vec<&State>)| {
                let result = results.iter().find(|result| holds(&result["band"], value)).unwrap();
                let sufficient = in_some(answers, &states, |state| Some(state.realises[outcome].clone()));
                let fatal = in_some(answers, &states, |state| Some(state.realises[outcome].blocking()));
                figures.check(result, &sufficient, &fatal);
                (value, ["cheapest", "compromise", "loss"].map(|part| &result[part]))
            };
            let bands = grouped(ty, by_value(answers, variable).into_iter().map(answer_at));
            let got: Vec<_> = results.iter().map(|result| result["band"].clone()).collect();
            assert_eq!(got, bands.iter().map(|band| written(ty, &band.0)).collect::<Vec<_>>(), "{document}");
        }
    });
}
