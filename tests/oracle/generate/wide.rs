//! Models with many parts of one kind, which the product grounds without trying each against each.

use super::{add_assertions, value};
use crate::random::Random;
use crate::syntax::{Assertion, Claim, Expr, Kind, Member, Model, Outcome, Route, Set, Term, Type, Variable, integer};

const REGION: Type = Type::Named(&["north", "east", "south", "west", "centre"]);
const SERVICE: Type = Type::Named(&["mail", "pay", "chat", "store", "build", "sign"]);
const FLAGS: usize = 4;
const PEOPLE: usize = 7;

fn people(count: usize) -> Model {
    let person = |index| Member { name: format!("person{index}"), is_role: false, size: None, when: None };
    Model { members: (0..count).map(person).collect(), ..Model::default() }
}

fn some_people(random: &mut Random, model: &Model, fewest: usize, most: usize) -> Set {
    let mut actors: Vec<usize> = (0..model.actor_count()).collect();
    random.shuffle(&mut actors);
    Set::Union(actors[..random.between(fewest, most)].iter().copied().map(Set::Actor).collect())
}

fn quorum(random: &mut Random, model: &Model) -> Expr {
    Expr::Count(integer(random.between(1, 2) as u64), some_people(random, model, 2, 3))
}

fn add_outcome(model: &mut Model, attributes: Vec<(usize, u64)>, body: Option<Expr>) {
    model.outcomes.push(Outcome { name: format!("goal{}", model.outcomes.len()), weight: 1.0, attributes, body });
}

/// The variables are a region, an hour and some flags, which `admit`s tie together. The state of all zeros is admitted.
fn with_states(random: &mut Random) -> Model {
    let mut model = people(PEOPLE);
    let flags = (0..FLAGS).map(|index| (format!("flag{index}"), Type::Bool));
    for (name, ty) in [("region".to_owned(), REGION), ("hour".to_owned(), Type::Int(0, 3))].into_iter().chain(flags) {
        model.variables.push(Variable { name, kind: Kind::State, ty, default: None });
    }
    for _ in 0..random.below(6) {
        let premise = Expr::Is(Term::Variable(2 + random.below(FLAGS)));
        let conclusion = Expr::Or((0..random.between(1, 2)).map(|_| test(random, &model, None)).collect());
        model.admits.push(Expr::Implies(Box::new(premise), Box::new(conclusion)));
    }
    model
}

fn test(random: &mut Random, model: &Model, variable: Option<usize>) -> Expr {
    let variable = variable.unwrap_or_else(|| random.below(2 + FLAGS));
    let (term, ty) = (Term::Variable(variable), model.variables[variable].ty);
    let literal = |random: &mut Random| Term::Literal(ty, value(random, ty));
    match ty {
        Type::Bool if random.chance(50) => Expr::Is(term),
        Type::Bool => Expr::Not(Box::new(Expr::Is(term))),
        Type::Int(..) => Expr::Compare(term, random.pick(&["<=", "<", ">=", ">", "==", "!="]), literal(random)),
        Type::Named(_) if random.chance(20) => Expr::OneOf(term, vec![literal(random), literal(random)]),
        Type::Named(_) => Expr::Compare(term, random.pick(&["==", "==", "==", "!="]), literal(random)),
    }
}

/// Most guards begin with a test of `key`.
fn guard(random: &mut Random, model: &Model, key: usize) -> Expr {
    let key = random.chance(90).then_some(key);
    let first = test(random, model, key);
    Expr::And([first].into_iter().chain((0..random.below(3)).map(|_| test(random, model, None))).collect())
}

/// Its first outcome is one long `match`.
pub(crate) fn arms(random: &mut Random) -> Model {
    let mut model = with_states(random);
    let key = random.below(2);
    let mut arms: Vec<_> =
        (0..random.between(4, 12)).map(|_| (Some(guard(random, &model, key)), quorum(random, &model))).collect();
    arms.extend(random.chance(50).then(|| (None, quorum(random, &model))));
    add_outcome(&mut model, Vec::new(), Some(Expr::Match(arms)));
    add_assertions(random, &mut model, true);
    model
}

/// Routes that an attribute and the state select, and an outcome for most values of the attribute.
pub(crate) fn routes(random: &mut Random) -> Model {
    let mut model = with_states(random);
    let service = model.variables.len();
    model.variables.push(Variable { name: "service".to_owned(), kind: Kind::Attribute, ty: SERVICE, default: Some(0) });
    for index in 0..random.between(4, 10) {
        let when = match random.below(8) {
            0 => None,
            1 => Some(Expr::Or(vec![guard(random, &model, service), guard(random, &model, service)])),
            _ => Some(guard(random, &model, service)),
        };
        let arms = vec![(Some(test(random, &model, None)), quorum(random, &model)), (None, quorum(random, &model))];
        let body = if random.chance(50) { Expr::Match(arms) } else { quorum(random, &model) };
        model.routes.push(Route { name: format!("way{index}"), when, body });
    }
    for value in SERVICE.values().filter(|&value| value == 0 || random.chance(70)) {
        add_outcome(&mut model, vec![(service, value)], None);
    }
    add_assertions(random, &mut model, true);
    model
}

/// Two to four different people, each from a group. The groups overlap, and no class makes their members alike.
pub(crate) fn different_people(random: &mut Random) -> Model {
    let mut model = people(random.between(6, 10));
    for index in 0..3 {
        model.groups.push((format!("team{index}"), some_people(random, &model, 2, 6)));
    }
    let depth = random.between(2, 4);
    let apart = |random: &mut Random, level: usize| {
        let (group, earlier) = (Set::Group(random.below(3)), (0..level).filter(|_| random.chance(85)));
        let earlier: Vec<Set> = earlier.map(Set::Bound).collect();
        if earlier.is_empty() { group } else { Set::Except(Box::new(group), Box::new(Set::Union(earlier))) }
    };
    let mut body = match random.below(4) {
        0 => Expr::Count(integer(2), apart(random, depth - 1)),
        1 => Expr::Or(vec![Expr::Within(Set::Bound(0), Set::Group(0)), Expr::Any(apart(random, depth - 1))]),
        2 => Expr::And(vec![quorum(random, &model), Expr::Any(apart(random, depth - 1))]),
        _ => Expr::Some(apart(random, depth - 1), Box::new(Expr::Is(Term::Literal(Type::Bool, 1)))),
    };
    for level in (0..depth - 1).rev() {
        body = Expr::Some(apart(random, level), Box::new(body));
    }
    add_outcome(&mut model, Vec::new(), Some(body));
    if random.chance(30) {
        model.controls.push((Set::Actor(0), Expr::Acts(Set::Actor(1))));
    }
    let needs = |count: usize| Claim::Needs(Expr::Count(integer(count as u64), Set::Everyone));
    for (index, claim) in
        [needs(depth), needs(depth + 1), Claim::Survives(1), Claim::Survives(2)].into_iter().enumerate()
    {
        model.assertions.push(Assertion { name: format!("claim{index}"), target: Some(0), claim, when: None });
    }
    model
}
