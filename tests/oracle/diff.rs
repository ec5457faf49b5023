//! `diff` against a comparison of every coalition in every pair of states.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use serde_json::{Value as Json, json};

use crate::answers::{Answers, State};
use crate::case::{Case, generated};
use crate::generate::{Expressions, value};
use crate::random::{Random, seeds};
use crate::support::{Output, close, run};
use crate::syntax::{Actors, Expr, Kind, Member, Model, Outcome, Set, Term, Type, Variable, each, integer};

/// More than any outcome here has minimal coalitions.
const ALL: usize = 1000;

type Names = BTreeSet<String>;

fn names(model: &Model, set: Actors) -> Names {
    each(set).map(|actor| model.actor_name(actor)).collect()
}

/// The values of a state, by each variable's name and kind of type.
fn spelt(model: &Model, state: &State) -> BTreeMap<(String, u8), String> {
    let entry = |at: usize| {
        let Variable { name, ty, .. } = &model.variables[at];
        let kind = match ty {
            Type::Bool => 0,
            Type::Int(..) => 1,
            Type::Named(_) => 2,
        };
        ((name.clone(), kind), ty.spell(state.values[at]))
    };
    model.variables_of(Kind::State).into_iter().map(entry).collect()
}

/// An outcome in a configuration, on a side that has both.
type Side<'a> = Option<(&'a Answers<'a>, usize)>;

fn side<'a>(answers: Option<&'a Answers<'a>>, outcome: &str) -> Side<'a> {
    Some((answers?, answers?.model.outcomes.iter().position(|it| it.name == outcome)?))
}

/// The admissible states of `rival` that agree with a state of `model` on the variables that both have.
fn agreeing<'a>(model: &Model, state: &State, rival: &'a Answers) -> Vec<&'a State> {
    let ours = spelt(model, state);
    let agrees =
        |theirs: &&State| spelt(rival.model, theirs).iter().all(|(key, it)| ours.get(key).is_none_or(|our| our == it));
    rival.states.iter().filter(agrees).collect()
}

/// The coalitions that are minimal in this state, and that the rival has in none that agrees with it.
fn gains_in(model: &Model, outcome: usize, state: &State, rival: Side) -> Vec<Names> {
    let mut sets: Vec<Names> =
        state.realises[outcome].minimal_sets().into_iter().map(|set| names(model, set)).collect();
    if let Some((rival, outcome)) = rival {
        let states = agreeing(model, state, rival);
        sets.retain(|set| {
            let namesakes = each(rival.model.everyone()).filter(|&actor| set.contains(&rival.model.actor_name(actor)));
            let namesakes: Actors = namesakes.map(|actor| 1 << actor).sum();
            !states.iter().any(|theirs| theirs.realises[outcome].holds(namesakes))
        });
    }
    sets
}

/// Checks one direction of an entry, and says whether there is a gain.
fn check_gains(entry: Option<&Json>, key: &str, gainer: Side, rival: Side, limit: usize) -> bool {
    let (listed, more) = entry.map_or((&[][..], &Json::Bool(false)), |entry| {
        (entry[key].as_array().unwrap().as_slice(), &entry[format!("more_{key}")])
    });
    let Some((answers, outcome)) = gainer else {
        assert!(listed.is_empty() && *more == false);
        return false;
    };
    let model = answers.model;
    let all: BTreeSet<Names> = answers.states.iter().flat_map(|state| gains_in(model, outcome, state, rival)).collect();
    let mut shown = Vec::new();
    for sample in listed {
        let set: Names = serde_json::from_value(sample["coalition"].clone()).unwrap();
        let state = answers.state_written(&sample["state"]).unwrap_or_else(|| panic!("inadmissible: {sample}"));
        assert!(gains_in(model, outcome, state, rival).contains(&set), "not {key}: {sample}");
        if let Some((rival, _)) = rival {
            assert_eq!(sample["admitted_by_both"], !agreeing(model, state, rival).is_empty(), "{sample}");
        }
        assert!(!shown.contains(&set), "listed twice: {sample}");
        shown.push(set);
    }
    let mut sizes: Vec<usize> = all.iter().map(Names::len).collect();
    sizes.sort_unstable();
    sizes.truncate(limit);
    assert_eq!(shown.iter().map(Names::len).collect::<Vec<_>>(), sizes, "{key}: {shown:?} of {all:?}");
    assert_eq!(*more, all.len() > limit, "{key}: {shown:?} of {all:?}");
    !all.is_empty()
}

/// Checks a whole run, and returns the kinds of change that it reports.
fn check(output: &Output, pairs: &[(&String, Option<&Answers>, Option<&Answers>)], limit: usize) -> Names {
    assert!(output.code <= 1, "{output:?}");
    let document = output.json();
    let (changes, measures) = (document["changes"].as_array().unwrap(), document["measures"].as_array().unwrap());
    let (mut kinds, mut widens) = (Vec::new(), false);
    for &(config, old, new) in pairs {
        let outcomes = old.iter().chain(&new).flat_map(|answers| &answers.model.outcomes);
        for name in outcomes.map(|outcome| &outcome.name).collect::<BTreeSet<_>>() {
            let entry = changes.iter().find(|entry| entry["config"] == **config && entry["outcome"] == **name);
            let (old, new) = (side(old, name), side(new, name));
            let gains = (check_gains(entry, "gained", new, old, limit), check_gains(entry, "lost", old, new, limit));
            let expected = match gains {
                _ if old.is_none() => Some("added"),
                _ if new.is_none() => Some("removed"),
                (true, true) => Some("both"),
                (true, false) => Some("widened"),
                (false, true) => Some("narrowed"),
                (false, false) => None,
            };
            assert_eq!(entry.map(|entry| entry["change"].as_str().unwrap()), expected, "{name} in {config}");
            kinds.extend(expected.map(str::to_owned));
            widens |= gains.0;
        }
        let profiles = [old, new].map(|answers| answers.map_or(Json::Null, Answers::profile));
        match measures.iter().find(|entry| entry["config"] == **config) {
            Some(entry) => assert!(close(&entry["old"], &profiles[0]) && close(&entry["new"], &profiles[1]), "{entry}"),
            None => assert!(
                ["system_authority", "separation"].iter().all(|key| close(&profiles[0][key], &profiles[1][key]))
            ),
        }
    }
    assert_eq!(changes.len(), kinds.len(), "{document}");
    assert_eq!(output.code, i32::from(widens));
    kinds.into_iter().collect()
}

/// What a test prints is shown only if it fails.
fn diff_texts(seed: u64, old: &str, new: &str, limit: usize) -> Output {
    println!("AUTHLENS_SEEDS={seed}..{} --limit={limit}\n{old}\n-- becomes --\n{new}", seed + 1);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(old.as_bytes()).unwrap();
    run(&["diff", file.path().to_str().unwrap(), "-", "--format=json", &format!("--limit={limit}")], new)
}

fn check_models(seed: u64, old: &Model, new: &Model, random: &mut Random) -> Names {
    let cases = [old, new].map(|model| Case::new(seed, model, &Vec::new(), None));
    if cases.iter().flat_map(|case| &case.configs).any(|(_, answers)| answers.states.is_empty()) {
        return Names::new();
    }
    let configs: BTreeSet<&String> = cases.iter().flat_map(|case| &case.configs).map(|(name, _)| name).collect();
    let answers = |side: usize, name: &String| cases[side].configs.iter().find(|it| it.0 == *name).map(|it| &it.1);
    let pairs: Vec<_> = configs.into_iter().map(|name| (name, answers(0, name), answers(1, name))).collect();
    let (limit, mut declarations) = (random.pick(&[0, 1, 2, 3, ALL, ALL]), new.declarations());
    random.shuffle(&mut declarations);
    check(&diff_texts(seed, &old.text(), &declarations.join("\n"), limit), &pairs, limit)
}

fn mutate(model: &mut Model, random: &mut Random) {
    let source = model.clone();
    let states = source.variables_of(Kind::State);
    let (outcome, member) = (random.below(source.outcomes.len()), random.below(source.members.len()));
    let requirement = Expressions::new(random, &source, true).requirement(1);
    let condition = Expressions::new(random, &source, true).without_attributes().guard(100);
    match random.below(12) {
        0 => model.routes.iter_mut().for_each(|route| route.when = None),
        1 => model.admits.extend(condition),
        2 => drop(model.admits.pop()),
        3 => model.members[member].when = condition,
        4 => model.controls.push((Set::Member(member), requirement)),
        5 if random.chance(60) => model.members[member].name += "x",
        5 => model.outcomes[outcome].name += "x",
        6 if !source.configs.is_empty() => model.configs[0].name += "x",
        7 | 8 if !states.is_empty() => model.variables[random.pick(&states)].name += "x",
        9 => {
            for setting in source.variables_of(Kind::Setting) {
                model.variables[setting].default = Some(value(random, source.variables[setting].ty));
            }
        }
        _ => {
            let parts = source.outcomes[outcome].body.iter().cloned().chain([requirement]).collect();
            model.outcomes[outcome].body = Some(if random.chance(50) { Expr::And(parts) } else { Expr::Or(parts) });
        }
    }
}

#[test]
fn a_mutated_model_differs_as_brute_force_says() {
    let mut kinds = Names::new();
    for seed in seeds(120) {
        let (old, mut random) = generated(seed);
        let mut new = old.clone();
        (0..random.between(1, 3)).for_each(|_| mutate(&mut new, &mut random));
        kinds.extend(check_models(seed, &old, &new, &mut random));
    }
    assert!(kinds.len() == 5 || seeds(120) != (0..120), "only {kinds:?}");
}

/// A small model that leans on its state. Two of them share names, but seldom types, values or class sizes.
fn stateful(random: &mut Random, shapes: &mut Random) -> Model {
    const TYPES: &[&[Type]] = &[
        &[Type::Bool, Type::Bool, Type::Bool, Type::Int(0, 1)],
        &[Type::Int(0, 3), Type::Int(0, 3), Type::Int(1, 4), Type::Int(1, 2), Type::Int(6, 7)],
        &[
            Type::Named(&["low", "mid", "high"]),
            Type::Named(&["high", "low", "mid"]),
            Type::Named(&["mid", "high", "low"]),
            Type::Named(&["low", "high"]),
            Type::Named(&["top", "low", "mid", "high"]),
            Type::Named(&["low", "mid"]),
        ],
    ];
    let mut model = Model::default();
    for (name, size) in [("t", Some(random.pick(&[3, 3, 3, 4]))), ("a", None), ("b", None)] {
        model.members.push(Member { name: name.to_owned(), is_role: false, size, when: None });
    }
    for (index, types) in TYPES.iter().enumerate() {
        let name = format!("now{index}{}", if random.chance(20) { "x" } else { "" });
        model.variables.push(Variable { name, kind: Kind::State, ty: random.pick(types), default: None });
    }
    let test = |shapes: &mut Random| {
        let variable = shapes.below(TYPES.len());
        let (ty, comparison) = (model.variables[variable].ty, shapes.pick(&["==", "!=", "<=", ">="]));
        Expr::Compare(Term::Variable(variable), comparison, Term::Literal(ty, value(shapes, ty)))
    };
    let admits: Vec<Expr> = (0..random.below(2)).map(|_| Expr::Or(vec![test(random), test(random)])).collect();
    let mut outcomes = Vec::new();
    for index in 0..3 {
        let arm = |shapes: &mut Random| {
            let quota = integer(shapes.between(1, 2) as u64);
            let who = shapes.pick(&[
                Expr::Count(quota, Set::Member(0)),
                Expr::Any(Set::Member(1)),
                Expr::Any(Set::Member(2)),
            ]);
            Expr::And(vec![test(shapes), who])
        };
        let choices = (0..shapes.between(1, 2)).map(|_| Expr::Or(vec![arm(shapes), arm(shapes)])).collect();
        let (name, body) = (format!("goal{index}"), Some(Expr::And(choices)));
        outcomes.push(Outcome { name, weight: 1.0, attributes: Vec::new(), body });
    }
    Model { admits, outcomes, ..model }
}

#[test]
fn states_match_by_name_whatever_their_types() {
    for seed in seeds(100) {
        let mut random = Random::new(seed);
        let [old, new] = [(); 2].map(|()| stateful(&mut random, &mut Random::new(!seed)));
        check_models(seed, &old, &new, &mut random);
    }
}

#[test]
fn configurations_differ_as_brute_force_says() {
    for seed in seeds(90) {
        let (model, mut random) = generated(seed);
        if model.configs.len() == 2 {
            let (case, limit) = (Case::new(seed, &model, &Vec::new(), None), random.pick(&[2, ALL]));
            let output = case.run("diff", &["--config=mode1", "--against=mode0", &format!("--limit={limit}")]);
            check(&output, &[(&case.configs[1].0, Some(&case.configs[0].1), Some(&case.configs[1].1))], limit);
        }
    }
}

#[test]
fn reordering_and_respelling_change_nothing() {
    for seed in seeds(30) {
        let (old, mut random) = generated(seed);
        let mut new = old.clone();
        let definitions = new.stages.iter_mut().chain(&mut new.conditions).map(|it| &mut it.name);
        definitions.chain(new.routes.iter_mut().map(|it| &mut it.name)).for_each(|name| *name += "x");
        for body in
            new.outcomes.iter_mut().flat_map(|it| &mut it.body).chain(new.routes.iter_mut().map(|it| &mut it.body))
        {
            let absorbed = Expr::And(vec![body.clone(), Expressions::new(&mut random, &old, true).requirement(1)]);
            *body = Expr::Or(vec![absorbed, body.clone()]);
        }
        let mut declarations = new.declarations();
        random.shuffle(&mut declarations);
        let output = diff_texts(seed, &old.text(), &declarations.join("\n"), ALL).exits(0);
        assert_eq!(output.json(), json!({"version": 1, "changes": [], "measures": []}));
    }
}
