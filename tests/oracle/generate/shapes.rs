//! Models that are structure alone, with no variable or control: the shapes that engines take apart.

use super::{Expressions, add_assertions, add_principals};
use crate::random::Random;
use crate::syntax::{Definition, Expr, Item, Model, Outcome, Set, each, integer};

const MAX_PRINCIPALS: usize = 12;

/// Conjunctions of choices, whose minimal sets are the transversals of a hypergraph.
pub(crate) fn choices(random: &mut Random) -> Model {
    let mut model = cast(random);
    let count = model.actor_count();
    for _ in 0..2 {
        let (widest, plain) = (random.between(2, 5), random.chance(65));
        let choices = (0..random.between(2, 10)).map(|_| {
            let set = Set::Union((0..random.between(2, widest)).map(|_| Set::Actor(random.below(count))).collect());
            if plain || random.chance(70) { Expr::Any(set) } else { Expressions::new(random, &model, false).choice() }
        });
        let body = Expr::And(choices.collect());
        add_outcome(&mut model, body);
    }
    add_assertions(random, &mut model, true);
    model
}

/// A DAG of and, or and threshold gates. Each part is used once, which makes independent
/// modules, and with some chance again, which ties them together.
pub(crate) fn gates(random: &mut Random) -> Model {
    let mut model = cast(random);
    let mut unused = Vec::new();
    for member in model.parties() {
        match model.members[member].size {
            Some(size) if random.chance(50) => {
                unused.push(Expr::Count(integer(random.between(1, size) as u64), Set::Member(member)));
            }
            _ => unused.extend(each(model.actors_of(member)).map(|actor| Expr::Acts(Set::Actor(actor)))),
        }
    }
    let (mut parts, sharing) = (unused.clone(), random.pick(&[0, 15, 40, 70]));
    while unused.len() > 1 {
        random.shuffle(&mut unused);
        let mut operands = unused.split_off(unused.len() - random.between(2, unused.len().min(3)));
        for _ in 0..2 {
            operands.extend(random.chance(sharing).then(|| random.pick(&parts)));
        }
        let body = match random.below(3) {
            0 => Expr::And(operands),
            1 => Expr::Or(operands),
            _ => Expressions::new(random, &model, true).threshold(operands.into_iter().map(Item::One).collect()),
        };
        let stage = model.stages.len();
        model.stages.push(Definition { name: format!("gate{stage}"), params: Vec::new(), body });
        unused.push(Expr::Stage(stage, Vec::new()));
        parts.push(Expr::Stage(stage, Vec::new()));
    }
    add_outcome(&mut model, unused.remove(0));
    let pairs = (0..3).map(|_| Expr::And(vec![random.pick(&parts), random.pick(&parts)]));
    add_outcome(&mut model, Expr::Or(pairs.collect()));
    add_assertions(random, &mut model, true);
    model
}

fn cast(random: &mut Random) -> Model {
    let (mut model, principals) = (Model::default(), random.between(7, MAX_PRINCIPALS));
    add_principals(random, &mut model, principals);
    model
}

fn add_outcome(model: &mut Model, body: Expr) {
    let name = format!("goal{}", model.outcomes.len());
    model.outcomes.push(Outcome { name, weight: 1.0, attributes: Vec::new(), body: Some(body) });
}
