//! `risk`, against a sum over every set of principals.

use serde_json::{Value as Json, json};

use crate::case::{Case, for_each_case, with_set_and_given};
use crate::generate::wide;
use crate::random::{Random, seeds};
use crate::support::run;
use crate::syntax::{Actors, each};
use crate::table::Table;

/// As it is written, and the probabilities that it occurs and that it does not.
type Odds = (&'static str, f64, f64);

const ODDS: [Odds; 8] = [
    ("0.1", 0.1, 0.9),
    ("0.5", 0.5, 0.5),
    ("0.03", 0.03, 0.97),
    ("0.75", 0.75, 0.25),
    ("0.000000000000000000000001", 1e-24, 1.0),
    ("0.99999999999999999999", 1.0, 1e-20),
    ("0", 0.0, 1.0),
    ("1", 1.0, 0.0),
];

/// Each list is by principal.
pub(crate) struct Figures {
    names: Vec<String>,
    /// In tenths.
    costs: Vec<usize>,
    chances: Vec<Odds>,
    absences: Vec<Odds>,
}

impl Figures {
    pub(crate) fn random(random: &mut Random, names: Vec<String>) -> Self {
        let mut odds = || {
            let variety = random.between(1, ODDS.len());
            names.iter().map(|_| random.pick(&ODDS[..variety])).collect()
        };
        let (chances, absences) = (odds(), odds());
        Figures { costs: names.iter().map(|_| random.below(12)).collect(), chances, absences, names }
    }

    pub(crate) fn text(&self) -> String {
        let lines = self.names.iter().enumerate().map(|(at, name)| {
            let (cost, chance, absence) = (self.costs[at], self.chances[at].0, self.absences[at].0);
            format!("\ncost {name} = {}.{} chance {name} = {chance} absence {name} = {absence}", cost / 10, cost % 10)
        });
        lines.collect()
    }

    pub(crate) fn check(&self, result: &Json, sufficient: &Table, fatal: &Table) {
        let cost = |set: Actors| each(set).map(|member| self.costs[member]).sum::<usize>();
        let cheapest = sufficient.minimal_sets().into_iter().min_by_key(|&set| cost(set)).map(|set| {
            json!({"cost": cost(set) as f64 / 10.0, "coalition": each(set).map(|at| &self.names[at]).collect::<Vec<_>>()})
        });
        assert_eq!(result["cheapest"], json!(cheapest), "{result}");
        self.check_event(&result["compromise"], sufficient, &self.chances);
        self.check_event(&result["loss"], fatal, &self.absences);
    }

    fn check_event(&self, got: &Json, event: &Table, odds: &[Odds]) {
        let all = || 0..(1 as Actors) << odds.len();
        let assert_close = |got: &Json, odds: &[Odds]| {
            let of =
                |set: Actors| odds.iter().enumerate().map(move |(at, it)| if set >> at & 1 == 1 { it.1 } else { it.2 });
            let expected: f64 = all().filter(|&set| event.holds(set)).map(|set| of(set).product::<f64>()).sum();
            assert!((got.as_f64().unwrap() - expected).abs() <= 1e-11 * expected + 1e-300, "{got} is not {expected}");
        };
        assert_close(&got["probability"], odds);
        for (at, name) in self.names.iter().enumerate() {
            let matters = all().any(|set| event.holds(set) != event.holds(set ^ 1 << at));
            assert_eq!(got["principals"].get(name).is_some(), matters, "{name} in {got}");
            for (side, fixed) in [("with", ODDS[7]), ("without", ODDS[6])].into_iter().filter(|_| matters) {
                assert_close(&got["principals"][name][side], &[&odds[..at], &[fixed], &odds[at + 1..]].concat());
            }
        }
    }
}

fn check(case: &Case, random: &mut Random) {
    let (model, everyone) = (case.model, case.model.everyone());
    let figures = Figures::random(random, each(everyone).map(|actor| model.actor_name(actor)).collect());
    let document = case.run_on(&(model.text() + &figures.text()), "risk", &[]).exits(0).json();
    for (answers, outcome, result) in case.by_outcome(&document) {
        let blocking = answers.states.iter().map(|state| state.realises[outcome].blocking());
        let fatal = blocking.fold(Table::constant(everyone, false), |any, table| any.or(&table));
        figures.check(result, &answers.sufficient(outcome), &fatal);
    }
}

#[test]
fn the_figures_of_any_model_are_right() {
    for_each_case(48, |case, random| {
        check(case, random);
        let narrowed = with_set_and_given(case.seed, case.model, random);
        let narrowed = narrowed.filter(|case| case.configs.iter().all(|(_, answers)| !answers.states.is_empty()));
        narrowed.iter().for_each(|case| check(case, random));
    });
}

#[test]
fn the_figures_of_wide_models_are_right() {
    for seed in seeds(12) {
        let random = &mut Random::new(seed);
        let model = [wide::arms, wide::routes, wide::different_people][seed as usize % 3](random);
        check(&Case::new(seed, &model, &Vec::new(), None), random);
    }
}

/// Alternatives that each ask for a weighted count over two classes, and for a value of the state.
#[test]
fn classes_that_several_thresholds_count_are_right() {
    const SIZES: [usize; 3] = [6, 4, 1];
    for seed in seeds(40) {
        let random = &mut Random::new(seed);
        let mut vote = |_| {
            let weights = SIZES.map(|_| random.pick(&[0, 0, 1, 1, 1, 2, 5]));
            let total: usize = weights.iter().zip(SIZES).map(|(weight, size)| weight * size).sum();
            (weights, random.between(1, total.max(1)))
        };
        let ways: Vec<[([usize; 3], usize); 2]> = (0..3).map(|_| [0, 1].map(&mut vote)).collect();
        let guards: Vec<usize> = ways.iter().map(|_| random.below(4)).collect();
        let written =
            |([a, b, c], need): ([usize; 3], usize)| format!("{need} of [each a: {a}, each b: {b}, c[1]: {c}]");
        let way = |(votes, &guard): (&[_; 2], &usize)| {
            format!("({} and {})", votes.map(written).join(" and "), ["true", "true", "s", "not s"][guard])
        };
        let body: Vec<String> = ways.iter().zip(&guards).map(way).collect();
        let members = ["a", "b", "c"]
            .into_iter()
            .zip(SIZES)
            .flat_map(|(class, size)| (1..=size).map(move |n| format!("{class}[{n}]")));
        let figures = Figures::random(random, members.collect());
        let text =
            format!("principal a[6], b[4], c[1] state s: bool outcome x = {}{}", body.join(" or "), figures.text());

        let meets = |set: Actors, (weights, need): &([usize; 3], usize)| {
            each(set).map(|at| weights[usize::from(at >= 6) + usize::from(at >= 10)]).sum::<usize>() >= *need
        };
        let [up, down] = [3, 2].map(|closed| {
            let open = || ways.iter().zip(&guards).filter(|(_, guard)| **guard != closed);
            Table::from_fn((1 << 11) - 1, |set| open().any(|(votes, _)| votes.iter().all(|vote| meets(set, vote))))
        });
        println!("{text}");
        let document = run(&["risk", "-", "--format=json"], &text).exits(0).json();
        figures.check(&document["results"][0], &up.clone().or(&down), &up.blocking().or(&down.blocking()));
    }
}

/// The probability of each count, by Pascal's rule.
fn counts(members: usize, chance: f64) -> Vec<f64> {
    (0..members).fold(vec![1.0], |row, _| {
        let pairs = row.iter().chain(&[0.0]).zip([0.0].iter().chain(&row));
        pairs.map(|(same, fewer)| same * (1.0 - chance) + fewer * chance).collect()
    })
}

#[test]
fn thresholds_that_add_up_large_classes_are_right() {
    const CLASSES: [(&str, usize, f64); 3] = [("a", 90, 0.4), ("b", 70, 0.25), ("c", 2, 0.5)];
    for seed in seeds(12) {
        let random = &mut Random::new(seed);
        let votes = [(); 3].map(|()| (CLASSES.map(|_| random.pick(&[0, 1, 2, 3, 5])), random.between(1, 250)));
        let [x, y, z] = votes.map(|([a, b, c], need)| format!("{need} of [each a: {a}, each b: {b}, each c: {c}]"));
        let classes = CLASSES.map(|(name, size, chance)| format!("principal {name}[{size}] chance {name} = {chance}"));
        let text = format!("{} outcome x = ({x} and {y}) or {z}", classes.join(" "));
        println!("{text}");
        let got = run(&["risk", "-", "--format=json"], &text).exits(0).json()["results"][0]["compromise"].take();

        // With one member of a class fixed, or with none.
        let expected = |fixed: Option<(usize, usize)>| {
            let [a, b, c] = [0, 1, 2].map(|class| {
                let own = fixed.filter(|fixed| fixed.0 == class).map(|fixed| fixed.1);
                let row = counts(CLASSES[class].1 - usize::from(own.is_some()), CLASSES[class].2);
                (own.unwrap_or(0)..).zip(row).collect::<Vec<_>>()
            });
            let mut sum = 0.0;
            for ((a, b), c) in
                a.iter().flat_map(|a| b.iter().map(move |b| (a, b))).flat_map(|ab| c.iter().map(move |c| (ab, c)))
            {
                let [x, y, z] =
                    votes.map(|(weights, need)| weights[0] * a.0 + weights[1] * b.0 + weights[2] * c.0 >= need);
                sum += if x && y || z { a.1 * b.1 * c.1 } else { 0.0 };
            }
            sum
        };
        let assert_close = |got: &Json, expected: f64| {
            assert!((got.as_f64().unwrap() - expected).abs() <= 1e-11 * expected, "{got} is not {expected}");
        };
        assert_close(&got["probability"], expected(None));
        for (class, (name, ..)) in CLASSES.iter().enumerate() {
            for (side, joins) in [("without", 0), ("with", 1)] {
                let member = got["principals"].get(format!("{name}[2]"));
                assert_close(member.map_or(&got["probability"], |it| &it[side]), expected(Some((class, joins))));
            }
        }
    }
}
