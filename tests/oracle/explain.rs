//! `explain` against the evaluator.

use serde_json::{Value as Json, json};

use crate::answers::Answers;
use crate::case::{Case, for_each_case};
use crate::evaluate::Scope;
use crate::generate::value;
use crate::syntax::{Actors, Kind, Model, each};

fn read(model: &Model, names: &Json) -> Actors {
    let actor = |name: &Json| (0..model.actor_count()).find(|&actor| *name == model.actor_name(actor)).unwrap();
    names.as_array().unwrap().iter().fold(0, |set, name| set | 1 << actor(name))
}

/// Explains the outcome called `name`, whose answers are those of the case's outcome at `outcome`.
fn check(case: &Case, text: &str, name: &String, outcome: usize, given: Option<Actors>, flags: &[&str]) {
    let coalition = given.map(|given| format!("--coalition={}", case.written(&[given])[0].join(",")));
    let mut args = [&["--all"], flags].concat();
    args.extend(coalition.as_deref());
    args.push(name);
    let document = case.run_on(text, "explain", &args).exits(0).json();
    for (answers, _, result) in case.matched(&document, "outcome", &[name]) {
        check_result(case, answers, outcome, given, result);
    }
}

fn check_result(case: &Case, answers: &Answers, outcome: usize, given: Option<Actors>, result: &Json) {
    let model = case.model;
    let (sufficient, smallest) = (answers.sufficient(outcome), answers.coalitions(outcome).first().copied());
    let state = answers.state_written(&result["state"]).unwrap_or_else(|| panic!("not admissible: {result}"));
    let coalition = given.or(smallest);
    let is_enough = coalition.is_some_and(|coalition| sufficient.holds(coalition));
    assert_eq!(result["coalition"], json!(coalition.map(|set| case.written(&[set]).remove(0))), "{result}");
    assert_eq!(result["sufficient"], is_enough, "{result}");
    assert_eq!(result["realizable"], smallest.is_some(), "{result}");
    assert_eq!(result["stopped_at"].is_null(), is_enough, "{result}");
    assert_eq!(result["complete"], true, "{result}");
    let Some(coalition) = coalition.filter(|_| smallest.is_some()) else {
        return assert!(result["add"].is_null(), "{result}");
    };

    let added = read(model, &result["add"]);
    let fewest = (0..=model.everyone()).filter(|more| sufficient.holds(coalition | more)).map(u32::count_ones).min();
    assert_eq!(Some(added.count_ones()), fewest, "{result}");
    assert!(state.realises[outcome].holds(coalition | added), "not in this state: {result}");

    let steps = result["steps"].as_array().unwrap();
    let of_kind = |kind: &'static str| steps.iter().filter(move |step| step["kind"] == kind);
    let leaves = of_kind("members").fold(0, |set, step| set | read(model, &step["members"]));
    if is_enough {
        assert_eq!(leaves & !coalition, 0, "{result}");
        assert!(state.realises[outcome].holds(leaves), "the leaves fall short: {result}");
        assert!(steps.iter().all(|step| step["repeat"] != "circular"), "{result}");
    } else {
        // What the tree says is missing is all that is: nobody else would help.
        let missing = of_kind("controlled").fold(leaves, |set, step| set | read(model, &step["members"]));
        assert_eq!(missing & coalition, 0, "{result}");
        assert!(!state.realises[outcome].holds(model.everyone() & !missing), "a reason is left out: {result}");
    }
    for step in of_kind("route").filter(|step| step["depth"] == 1) {
        let route = model.routes.iter().find(|route| step["name"] == route.name).unwrap();
        assert_eq!(answers.world(state).meets_route(route, outcome).holds(coalition), is_enough, "{result}");
    }
    for step in of_kind("outcome").skip(1) {
        let inner = model.outcomes.iter().position(|outcome| step["name"] == outcome.name).unwrap();
        assert_eq!(state.realises[inner].holds(coalition), is_enough, "{result}");
    }
    for actor in of_kind("presence").flat_map(|step| each(read(model, &step["members"]))) {
        let when = model.members[model.member_of(actor)].when.as_ref().unwrap();
        assert_eq!(answers.world(state).is_true(when, &Scope::default()), is_enough, "{result}");
    }
}

#[test]
fn sufficiency_states_additions_and_leaves_are_right() {
    for_each_case(48, |case, random| {
        let text = case.model.text();
        for (position, outcome) in case.model.outcomes.iter().enumerate() {
            let mut some =
                |percent| each(case.model.everyone()).filter(|_| random.chance(percent)).map(|at| 1 << at).sum();
            for given in [None, Some(some(25)), Some(some(70))] {
                check(case, &text, &outcome.name, position, given, &[]);
            }
        }
    });
}

#[test]
fn a_varied_outcome_is_a_new_outcome_with_those_attributes() {
    for_each_case(48, |case, random| {
        let (Some(original), Some(&attribute)) =
            (case.model.outcomes.first(), case.model.variables_of(Kind::Attribute).first())
        else {
            return;
        };
        let variable = &case.model.variables[attribute];
        let (mut model, mut copy, value) = (case.model.clone(), original.clone(), value(random, variable.ty));
        copy.attributes.retain(|&(each, _)| each != attribute);
        copy.attributes.push((attribute, value));
        model.outcomes.push(copy);
        let flag = format!("--attribute={}={}", variable.name, variable.ty.spell(value));
        let varied = Case::new(case.seed, &model, &Vec::new(), None);
        check(&varied, &case.model.text(), &original.name, model.outcomes.len() - 1, None, &[&flag]);
    });
}
