//! `coalitions` and `blockers` against the evaluator.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::answers::Answers;
use crate::case::{Case, for_each_case};
use crate::evaluate::actors;
use crate::random::Random;
use crate::support::ENGINES;
use crate::syntax::{Actors, Model, Set, each};

pub(crate) const COMMANDS: [&str; 2] = ["coalitions", "blockers"];

/// More than any generated model has.
pub(crate) const LARGE_LIMIT: &str = "--limit=100000";

#[derive(Clone, Copy)]
pub(crate) enum Listing {
    Default,
    Limit(usize),
    Complete,
    All,
    Count,
    Patterns,
}

#[derive(Default)]
pub(crate) struct Filter {
    max_size: Option<u32>,
    with: Vec<Set>,
    without: Vec<Set>,
}

impl Filter {
    pub(crate) fn random(random: &mut Random, model: &Model) -> Self {
        let mut names: Vec<Set> = each(model.everyone()).map(Set::Actor).collect();
        names.extend(model.parties().map(Set::Member));
        names.extend((0..model.groups.len()).map(Set::Group));
        names.retain(|name| (1..=model.everyone()).contains(&actors(model, name, &[])));
        let max_size = random.chance(40).then(|| random.below(6) as u32);
        let mut some = || (0..random.pick(&[0, 0, 0, 1, 1, 2])).map(|_| random.pick(&names)).collect();
        Self { max_size, with: some(), without: some() }
    }

    pub(crate) fn flags(&self, model: &Model) -> Vec<String> {
        (self.max_size.iter().map(|size| format!("--max-size={size}")))
            .chain(self.with.iter().map(|name| format!("--with={}", model.set_text(name))))
            .chain(self.without.iter().map(|name| format!("--without={}", model.set_text(name))))
            .collect()
    }

    pub(crate) fn keeps(&self, model: &Model, set: Actors) -> bool {
        let meets = |name: &Set| set & actors(model, name, &[]) != 0;
        self.max_size.is_none_or(|size| set.count_ones() <= size)
            && self.with.iter().all(meets)
            && !self.without.iter().any(meets)
    }
}

pub(crate) fn listed(result: &Json) -> Vec<Vec<String>> {
    serde_json::from_value(result["sets"].clone()).unwrap()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn tally<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, String> {
    let mut counts = BTreeMap::<K, usize>::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts.into_iter().map(|(key, count)| (key, count.to_string())).collect()
}

pub(crate) fn check(case: &Case, command: &str, engine: &str, listing: Listing, filter: &Filter) {
    let minimal = |answers: &Answers, outcome| match command {
        "blockers" => answers.blockers(outcome),
        _ => answers.coalitions(outcome),
    };
    check_against(case, &[command], engine, listing, filter, minimal);
}

/// Runs a command with flags of its own, which must list these `minimal` sets, and gives its document.
pub(crate) fn check_against(
    case: &Case,
    command: &[&str],
    engine: &str,
    listing: Listing,
    filter: &Filter,
    minimal: impl Fn(&Answers, usize) -> Vec<Actors>,
) -> Json {
    let mut flags = filter.flags(case.model);
    flags.extend(command[1..].iter().map(|&flag| flag.to_owned()));
    flags.push(format!("--engine={engine}"));
    let (listing_flags, limit) = match listing {
        Listing::Default => (vec![], 20),
        Listing::Limit(limit) => (vec![format!("--limit={limit}")], limit),
        Listing::Complete => (vec![LARGE_LIMIT.to_owned()], usize::MAX),
        Listing::All => (vec!["--all".to_owned()], usize::MAX),
        Listing::Count => (vec!["--count".to_owned()], 0),
        Listing::Patterns => (vec![LARGE_LIMIT.to_owned(), "--patterns".to_owned()], usize::MAX),
    };
    let flags: Vec<&str> = flags.iter().chain(&listing_flags).map(String::as_str).collect();
    let document = case.run(command[0], &flags).exits(0).json();
    for (answers, outcome, result) in case.by_outcome(&document) {
        let mut sets = minimal(answers, outcome);
        sets.retain(|&set| filter.keeps(case.model, set));
        let expected = case.written(&sets[..limit.min(sets.len())]);
        let streamed = matches!(listing, Listing::All);
        if streamed {
            assert_eq!(sorted(listed(result)), sorted(expected), "{result}");
        } else {
            assert_eq!(listed(result), expected, "{result}");
        }
        assert_eq!(result["complete"], sets.len() <= limit, "{result}");
        if !(streamed && result["count"].is_null()) {
            assert_eq!(result["count"], sets.len().to_string(), "{result}");
            assert_eq!(result["by_size"], json!(tally(sets.iter().map(|set| set.count_ones()))), "{result}");
        }
        if matches!(listing, Listing::Patterns) {
            check_patterns(case.model, &sets, result);
        }
    }
    document
}

fn check_patterns(model: &Model, sets: &[Actors], result: &Json) {
    type Pattern = BTreeMap<String, u32>;
    let pattern = |set: &Actors| -> Pattern {
        let held = |member: usize| (model.members[member].name.clone(), (set & model.actors_of(member)).count_ones());
        model.parties().map(held).filter(|held| held.1 > 0).collect()
    };
    let read = |entry: &Json| -> (Pattern, String) {
        (serde_json::from_value(entry["members"].clone()).unwrap(), entry["count"].as_str().unwrap().to_owned())
    };
    let found = sorted(result["patterns"].as_array().unwrap().iter().map(read).collect());
    assert_eq!(found, Vec::from_iter(tally(sets.iter().map(pattern))), "{result}");
}

fn check_witness(answers: &Answers, outcome: usize, set: Actors, witness: &Json) {
    let model = answers.model;
    let state = answers.state_written(&witness["state"]).unwrap_or_else(|| panic!("not admissible: {witness}"));
    let meets = if model.outcomes[outcome].body.is_some() {
        assert!(witness["route"].is_null(), "goal{outcome} has no route: {witness}");
        state.realises[outcome].clone()
    } else {
        let route = model.routes.iter().find(|route| witness["route"] == route.name);
        answers.world(state).meets_route(route.unwrap_or_else(|| panic!("no such route: {witness}")), outcome)
    };
    assert!(meets.holds(set), "{set:b} does not realise goal{outcome} so: {witness}");
}

#[test]
fn every_engine_lists_the_minimal_sets_in_order() {
    for_each_case(24, |case, _| {
        for command in COMMANDS {
            for engine in ENGINES {
                check(case, command, engine, Listing::Complete, &Filter::default());
            }
        }
    });
}

#[test]
fn every_listing_honours_every_filter() {
    for_each_case(18, |case, random| {
        for command in COMMANDS {
            for engine in ENGINES {
                let few = Listing::Limit(random.between(1, 6));
                let listings = [Listing::Default, few, few, Listing::All, Listing::Count, Listing::Patterns];
                let filter = if random.chance(75) { Filter::random(random, case.model) } else { Filter::default() };
                check(case, command, engine, random.pick(&listings), &filter);
            }
        }
    });
}

#[test]
fn each_witness_realises_its_outcome() {
    for_each_case(24, |case, random| {
        let flags = ["--why", "--limit=30", "--engine", random.pick(ENGINES)];
        let document = case.run("coalitions", &flags).exits(0).json();
        for (answers, outcome, result) in case.by_outcome(&document) {
            let mut sets = answers.coalitions(outcome);
            sets.truncate(30);
            assert_eq!(listed(result), case.written(&sets), "{result}");
            let witnesses = result["witnesses"].as_array().unwrap();
            assert_eq!(witnesses.len(), sets.len(), "{result}");
            for (&set, witness) in sets.iter().zip(witnesses) {
                check_witness(answers, outcome, set, witness);
            }
        }
    });
}
