//! Every engine, order and reduction against a truth table, on formulas that the end-to-end tests are too
//! small to lead to each of them.

use authlens_grammar::model::Id;

use super::*;
use crate::budget::Budget;
use crate::circuit::{Atom, Input, Numbered};
use crate::engine::zdd::{Agenda, Attempt, Construction};
use crate::engine::{bounded, sat};
use crate::family::Cursor;
use crate::random::Random;
use crate::reduce::Quotient;

const MEMBERS: u32 = 8;
const STATES: u32 = 3;

/// Later terms read earlier ones, and the last is the root.
#[derive(Debug)]
enum Term {
    Member(u32),
    State(u32, bool),
    AtLeast(u128, Vec<(usize, u128)>),
}

fn formula(random: &mut Random) -> Vec<Term> {
    let mut terms: Vec<Term> = (0..MEMBERS).map(Term::Member).collect();
    let mut readable: Vec<usize> = (0..terms.len()).collect();
    let push = |terms: &mut Vec<Term>, term| {
        terms.push(term);
        terms.len() - 1
    };
    let style = random.below(4);
    for state in (0..STATES).filter(|_| style >= 2) {
        let (on, off) = (push(&mut terms, Term::State(state, true)), push(&mut terms, Term::State(state, false)));
        readable.push(off);
        if style == 3 {
            readable[state as usize] = push(&mut terms, Term::AtLeast(2, vec![(on, 1), (state as usize, 1)]));
        } else {
            readable.push(on);
        }
    }
    let (inputs, gates) = (readable.len(), 3 + random.below(14));
    for _ in 0..gates {
        let among = if style == 0 { inputs } else { readable.len() };
        let mut picked: Vec<usize> = (0..2 + random.below(3)).map(|_| readable[random.below(among)]).collect();
        if style < 2 && random.below(4) == 0 {
            picked.retain(|&term| !(4..8).contains(&term));
            picked.extend(4..8);
        }
        let kind = if style == 0 { 0 } else { random.below(5) };
        let items: Vec<_> =
            picked.iter().map(|&term| (term, if kind == 4 { 1 + random.below(5) as u128 } else { 1 })).collect();
        let total: u128 = items.iter().map(|item| item.1).sum();
        let need = [1, 1, total].get(kind).copied().unwrap_or(1 + random.below(total as usize) as u128);
        readable.push(push(&mut terms, Term::AtLeast(need, items)));
    }
    let need = if style == 0 { gates } else { 1 + random.below(gates) };
    terms.push(Term::AtLeast(need as u128, readable[inputs..].iter().map(|&term| (term, 1)).collect()));
    terms
}

fn holds(terms: &[Term], members: u32, state: u32) -> bool {
    let mut values = Vec::new();
    for term in terms {
        values.push(match term {
            Term::Member(member) => members >> member & 1 == 1,
            Term::State(variable, value) => (state >> variable & 1 == 1) == *value,
            Term::AtLeast(need, items) => {
                items.iter().filter(|item| values[item.0]).map(|item| item.1).sum::<u128>() >= *need
            }
        });
    }
    values[terms.len() - 1]
}

fn by_truth_table(terms: &[Term], quantifier: Quantifier, cap: u32) -> Vec<Vec<u32>> {
    let everyone = (1 << MEMBERS) - 1;
    let suffices = |set: u32| (0..1 << STATES).any(|state| holds(terms, set, state));
    let wins: Vec<bool> = (0..=everyone)
        .map(|set| if quantifier == Quantifier::Exists { suffices(set) } else { !suffices(everyone & !set) })
        .collect();
    let members = |set: u32| (0..MEMBERS).filter(move |member| set >> member & 1 == 1);
    let is_minimal = |&set: &u32| wins[set as usize] && members(set).all(|member| !wins[(set ^ 1 << member) as usize]);
    in_order(
        (0..=everyone)
            .filter(is_minimal)
            .filter(|set| set.count_ones() <= cap)
            .map(|set| members(set).collect())
            .collect(),
    )
}

fn in_order(mut sets: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
    sets.sort_by_key(|set| (set.len(), set.clone()));
    sets
}

fn listed(families: &SetFamilies, family: SetFamily, cap: u32) -> Vec<Vec<u32>> {
    let mut cursor = Cursor::new(families, cap);
    cursor.start(families, [family]);
    std::iter::from_fn(|| cursor.next(families).map(<[u32]>::to_vec)).collect()
}

struct Case {
    circuit: Circuit<Module>,
    root: Node,
    quantifier: Quantifier,
    cap: u32,
    expected: Vec<Vec<u32>>,
}

fn for_each_case(check: impl Fn(&Case, &mut Meter) -> Vec<Vec<Vec<u32>>>) {
    let budget = Budget::default();
    let mut sets = 0;
    for seed in 0..400 {
        let random = &mut Random::new(seed);
        let terms = formula(random);
        let (mut circuit, mut nodes) = (Circuit::default(), Vec::new());
        for term in &terms {
            nodes.push(match term {
                Term::Member(member) => circuit.member(Module::from_number(*member)),
                Term::State(variable, value) => {
                    circuit.input(Input::State(Atom { variable: Id::new(*variable), at_least: 1 }, *value))
                }
                Term::AtLeast(need, items) => {
                    circuit.threshold(*need, items.iter().map(|&(term, weight)| (nodes[term], weight)).collect())
                }
            });
        }
        let quantifier = [Quantifier::Exists, Quantifier::Forall][random.below(2)];
        let root = nodes[terms.len() - 1];
        let root = if quantifier == Quantifier::Forall { circuit.dual(root) } else { root };
        let cap = [u32::MAX, u32::MAX, 2, 3][random.below(4)];
        let case = Case { circuit, root, quantifier, cap, expected: by_truth_table(&terms, quantifier, cap) };
        sets += case.expected.len();
        for (index, answer) in check(&case, &mut Meter::new(&budget)).into_iter().enumerate() {
            assert_eq!(answer, case.expected, "seed {seed}, answer {index}: {terms:?}");
        }
    }
    assert!(sets > 1000, "the formulas are too dull: {sets} sets");
}

fn solve(case: &Case, engine: Engine, meter: &mut Meter) -> (SetFamilies, SetFamily) {
    solve_for(case, engine, Goal::Anything, meter)
}

fn solve_for(case: &Case, engine: Engine, goal: Goal, meter: &mut Meter) -> (SetFamilies, SetFamily) {
    let plan = Plan { engine, quantifier: case.quantifier, cap: case.cap };
    let solution = plan.solve(case.circuit.read_as(), case.root, MEMBERS as usize, goal, meter).unwrap();
    (solution.families, solution.family)
}

fn without_state(case: &Case, few_guards: usize, meter: &mut Meter) -> (Circuit<Module>, Node) {
    let mut elimination =
        stateless::Elimination::with_few_guards(case.circuit.clone(), case.root, case.quantifier, few_guards);
    while meter.within(500, |meter| elimination.cases_mut().run(false, meter)).unwrap().is_none() {}
    elimination.finish(meter).unwrap()
}

#[test]
fn a_goal_loses_nothing_that_it_asks_for() {
    for_each_case(|case, meter| {
        for engine in [Engine::Auto, Engine::Bitset] {
            let (families, family) = solve_for(case, engine, Goal::Count, meter);
            let sizes = case.expected.chunk_by(|a, b| a.len() == b.len()).map(|same| (same[0].len(), same.len()));
            assert_eq!(families.count(family, case.cap, meter).unwrap(), crate::Counts::new(sizes));
        }
        for wanted in 1..4 {
            let ((families, family), mut first) =
                (solve_for(case, Engine::Auto, Goal::First(wanted), meter), Vec::new());
            families.first(family, wanted, case.cap, None, &mut first, meter).unwrap();
            assert_eq!(first, case.expected[..wanted.min(case.expected.len())]);
        }
        Vec::new()
    });
}

#[test]
fn every_engine_after_the_reductions() {
    for_each_case(|case, meter| {
        let solved = [Engine::Auto, Engine::Sat, Engine::Bitset, Engine::Zdd].map(|engine| solve(case, engine, meter));
        solved.iter().map(|(families, family)| in_order(listed(families, *family, case.cap))).collect()
    });
}

#[test]
fn every_diagram_even_when_interrupted() {
    for_each_case(|case, meter| {
        let leaves: Vec<SetFamily> = (0..MEMBERS).map(SetFamily::member).collect();
        let mut families = SetFamilies::new(MEMBERS as usize, &Budget::default());
        let quotient = Quotient::new(&case.circuit, &[case.root], |_, _| true, meter).unwrap();
        let core = Core::new(&quotient, &leaves, case.quantifier, case.cap, &mut families, meter).unwrap();
        let agenda = Agenda::new(&core);
        let ways = diagrams::WAYS.iter().chain(diagrams::WAYS_FOR_TWO_LEVELS.iter().filter(|_| core.has_two_levels()));
        let ways = ways.filter(|way| way.0 == Construction::FromFunction || !case.circuit.reads_state(case.root));
        let run = |&(construction, order, ..): &diagrams::Way| {
            let mut attempt = Attempt::new(&core, &agenda, construction, order);
            (1..).find_map(|turn| meter.within(4 * turn, |meter| attempt.run(meter)).unwrap());
            let family = attempt.finish(&mut families, meter).unwrap();
            in_order(listed(&families, family, case.cap))
        };
        ways.map(run).collect()
    });
}

#[test]
fn every_width_of_bit_set() {
    for_each_case(|case, meter| {
        let ((stateless, root), spacing) = (without_state(case, 10, meter), [1, 30, 120, 200][case.circuit.len() % 4]);
        let mut wide = Circuit::default();
        let spaced = |node, wide: &mut Circuit<Module>| {
            stateless.as_member(node).map(|member| wide.member(Module::from_number(member.number() * spacing)))
        };
        let root = stateless.copy(&stateless.cone(&[root]), &mut wide, spaced).at(root);
        let leaves: Vec<SetFamily> = (0..MEMBERS * spacing).map(|member| SetFamily::member(member / spacing)).collect();
        let mut families = SetFamilies::new(MEMBERS as usize, &Budget::default());
        let quotient = Quotient::new(&wide, &[root], |_, _| false, meter).unwrap();
        let core = Core::new(&quotient, &leaves, case.quantifier, case.cap, &mut families, meter).unwrap();
        let winner = race::run(&core, (&wide, root), (Engine::Bitset, Goal::Anything), &mut families, meter);
        let Ok(Winner::Solved(family)) = winner else { unreachable!() };
        vec![in_order(listed(&families, family, case.cap))]
    });
}

#[test]
fn both_ways_of_removing_the_state() {
    for_each_case(|case, meter| {
        let answer = |few_guards| {
            let (circuit, root) = without_state(case, few_guards, meter);
            assert!(!circuit.reads_state(root));
            let (families, family) = solve(&Case { circuit, root, expected: Vec::new(), ..*case }, Engine::Zdd, meter);
            in_order(listed(&families, family, case.cap))
        };
        [0, usize::MAX].map(answer).into()
    });
}

#[test]
fn the_smallest_sets_come_in_order() {
    for_each_case(|case, meter| {
        let (mut by_sat, mut by_ranking) = (Vec::new(), Vec::new());
        let take = &mut |set| {
            by_sat.push(set);
            true
        };
        sat::smallest_sets(case.circuit.read_as(), case.root, case.quantifier, case.cap, meter, take).unwrap();
        let (families, family) = solve(case, Engine::Auto, meter);
        families.first(family, 1000, case.cap, None, &mut by_ranking, meter).unwrap();
        let ((stateless, root), mut by_bounds) = (without_state(case, 10, meter), Vec::new());
        let take = &mut |set| {
            by_bounds.push(set);
            true
        };
        bounded::smallest_sets(stateless.read_as(), root, case.cap, meter, take).unwrap();
        vec![by_sat, by_ranking, by_bounds]
    });
}

#[test]
fn skipping_lands_where_stepping_does() {
    for_each_case(|case, meter| {
        let (families, family) = solve(case, Engine::Auto, meter);
        let (all, subtotals) = (listed(&families, family, u32::MAX), families.subtotals(family));
        for gap in 0..5 {
            let mut cursor = Cursor::new(&families, u32::MAX);
            cursor.start(&families, [family]);
            let next = || {
                cursor.skip(&families, &subtotals, gap as u64);
                cursor.next(&families).map(<[u32]>::to_vec)
            };
            assert!(std::iter::from_fn(next).eq(all.iter().skip(gap).step_by(gap + 1).cloned()));
        }
        Vec::new()
    });
}
