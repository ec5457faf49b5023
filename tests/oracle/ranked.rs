//! `--by cost` and `--by chance`, against a sort of every minimal set.

use std::cmp::Reverse;

use serde_json::json;

use crate::case::{Case, for_each_case};
use crate::random::Random;
use crate::sets::{Filter, listed};
use crate::support::ENGINES;
use crate::syntax::{Actors, each};
use crate::table::Table;

/// By principal, in tenths, so that sums and products are exact and often tie.
struct Tenths(Vec<u128>);

impl Tenths {
    fn random(random: &mut Random, count: usize, values: &[u128]) -> Self {
        Self((0..count).map(|_| random.pick(values)).collect())
    }

    fn text(&self, case: &Case, keyword: &str) -> String {
        let line =
            |(at, tenths)| format!("\n{keyword} {} = {}.{}", case.model.actor_name(at), tenths / 10, tenths % 10);
        self.0.iter().copied().enumerate().map(line).collect()
    }

    fn sum(&self, set: Actors) -> u128 {
        each(set).map(|member| self.0[member]).sum()
    }

    /// In units of a tenth to the power of the number of principals.
    fn product(&self, set: Actors) -> u128 {
        self.0.iter().enumerate().map(|(at, &tenths)| if set >> at & 1 == 1 { tenths } else { 10 }).product()
    }
}

#[test]
fn the_cheapest_and_likeliest_sets_come_first() {
    for_each_case(40, |case, random| {
        let (model, everyone) = (case.model, case.model.everyone());
        let count = each(everyone).count();
        let costs = Tenths::random(random, count, &[0, 1, 2, 3, 10, 25]);
        let [chances, absences] = [(); 2].map(|()| Tenths::random(random, count, &[0, 1, 1, 2, 3, 4, 6, 9, 10]));
        let text =
            model.text() + &costs.text(case, "cost") + &chances.text(case, "chance") + &absences.text(case, "absence");
        for command in [&["coalitions"][..], &["blockers"], &["blockers", "--worst-state"]] {
            let (by_cost, limit) = (random.chance(50), random.pick(&[0, 1, 3, 20, usize::MAX]));
            let filter = if random.chance(40) { Filter::random(random, model) } else { Filter::default() };
            let mut flags = filter.flags(model);
            flags.push(format!("--by={}", if by_cost { "cost" } else { "chance" }));
            flags.push(format!("--engine={}", random.pick(ENGINES)));
            flags.push(if limit == usize::MAX { "--all".to_owned() } else { format!("--limit={limit}") });
            let flags: Vec<_> = command[1..].iter().copied().chain(flags.iter().map(String::as_str)).collect();
            let document = case.run_on(&text, command[0], &flags).exits(0).json();
            for (answers, outcome, result) in case.by_outcome(&document) {
                let realisable = answers.states.iter().map(|it| &it.realises[outcome]).filter(|it| it.holds(everyone));
                let blocking = realisable.fold(Table::constant(everyone, false), |any, it| any.or(&it.blocking()));
                let (mut sets, odds) = match command {
                    ["coalitions"] => (answers.coalitions(outcome), &chances),
                    ["blockers"] => (answers.blockers(outcome), &absences),
                    _ => (blocking.minimal_sets(), &absences),
                };
                if command == ["blockers"] {
                    let smallest = sets.first().map_or(u32::MAX, |set| set.count_ones());
                    let is_worse = blocking.minimal_sets().first().is_some_and(|set| set.count_ones() < smallest);
                    assert_eq!(result["worst_state"].is_object(), is_worse, "{result}");
                }
                sets.retain(|&set| filter.keeps(model, set));
                assert_eq!(result["count"], json!(sets.len().to_string()), "{result}");
                assert_eq!(result["complete"], json!(sets.len() <= limit), "{result}");
                sets.sort_by_key(
                    |&set| if by_cost { (costs.sum(set), Reverse(0)) } else { (0, Reverse(odds.product(set))) },
                );
                sets.truncate(limit);
                assert_eq!(listed(result), case.written(&sets), "{result}");

                let figures = result[if by_cost { "costs" } else { "probabilities" }].as_array().unwrap();
                assert_eq!(figures.len(), sets.len(), "{result}");
                for (figure, &set) in figures.iter().zip(&sets) {
                    let expected = match by_cost {
                        true => costs.sum(set) as f64 / 10.0,
                        false => odds.product(set) as f64 / odds.product(0) as f64,
                    };
                    assert!((figure.as_f64().unwrap() - expected).abs() <= 1e-12 * expected, "{result}");
                }
            }
        }
    });
}
