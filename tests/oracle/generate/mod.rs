//! Seeded random models, all of them valid.

pub(crate) mod amounts;
mod expressions;
pub(crate) mod shapes;
pub(crate) mod wide;

pub(crate) use expressions::Expressions;

use crate::answers::admissible;
use crate::evaluate::actors;
use crate::random::Random;
use crate::syntax::{
    Assertion, Assignments, Claim, Config, Definition, Expr, Kind, Member, Model, Outcome, Route, Set, Sort, Type,
    Value, Variable,
};

const LEVEL: Type = Type::Named(&["low", "mid", "high"]);
const RULE: Type = Type::Named(&["allow", "ask", "deny"]);
const TYPES: &[Type] = &[Type::Bool, Type::Bool, Type::Bool, LEVEL, RULE, Type::Int(0, 3), Type::Int(1, 4)];

/// The evaluator's time grows with both.
const MAX_PRINCIPALS: usize = 9;
const MAX_STATES: usize = 16;

/// A model that may use any part of the language within one file.
pub(crate) fn model(random: &mut Random) -> Model {
    let mut model = Model::default();
    let principals = random.between(4, MAX_PRINCIPALS);
    add_principals(random, &mut model, principals);
    for index in 0..random.below(3) {
        let size = random.chance(30).then(|| random.between(1, 3));
        model.members.push(Member { name: format!("key{index}"), is_role: true, size, when: None });
    }
    add_variables(random, &mut model);
    // A class stays symmetric only while nothing names one of its instances.
    let instances = random.chance(50);
    add_headings(random, &mut model, instances);
    add_requirements(random, &mut model, instances);
    add_assertions(random, &mut model, instances);
    model
}

pub(crate) fn value(random: &mut Random, ty: Type) -> Value {
    random.pick(&ty.values().collect::<Vec<_>>())
}

fn add_principals(random: &mut Random, model: &mut Model, mut left: usize) {
    while left > 0 {
        let size = match random.below(10) {
            0..2 if left >= 5 => Some(random.between(4, 6.min(left - 1))),
            2..4 => Some(random.between(1, 3.min(left))),
            _ => None,
        };
        left -= size.unwrap_or(1);
        // Against the alphabet, so that sorting by name cannot pass for declaration order.
        let name = char::from(b'o' - model.members.len() as u8).to_string();
        model.members.push(Member { name, is_role: false, size, when: None });
    }
}

fn add_variables(random: &mut Random, model: &mut Model) {
    let (configs, mut states) = (random.below(3), 1);
    for (kind, prefix) in [(Kind::Setting, "opt"), (Kind::State, "now"), (Kind::Attribute, "attr")] {
        for index in 0..random.below(4) {
            let ty = random.pick(TYPES);
            if kind == Kind::State {
                states *= ty.values().count();
                if states > MAX_STATES {
                    break;
                }
            }
            let needs_default = kind == Kind::Setting && configs == 0;
            let default = (kind != Kind::State && (needs_default || random.chance(80))).then(|| value(random, ty));
            model.variables.push(Variable { name: format!("{prefix}{index}"), kind, ty, default });
        }
    }
    for index in 0..configs {
        let settings = assignments(random, model, Kind::Setting);
        model.configs.push(Config { name: format!("mode{index}"), settings });
    }
}

fn assignments(random: &mut Random, model: &Model, kind: Kind) -> Assignments {
    let assign = |at: usize| {
        let variable = &model.variables[at];
        (variable.default.is_none() || random.chance(60)).then(|| (at, value(random, variable.ty)))
    };
    model.variables_of(kind).into_iter().filter_map(assign).collect()
}

fn params(random: &mut Random) -> Vec<Sort> {
    let sort = |random: &mut Random| match random.below(3) {
        0 => Sort::Set,
        1 => Sort::Single,
        _ => Sort::Value(random.pick(TYPES)),
    };
    (0..random.below(3)).map(|_| sort(random)).collect()
}

/// Everything that a requirement can refer to. Stages and outcomes get their bodies later, so that cycles arise.
fn add_headings(random: &mut Random, model: &mut Model, instances: bool) {
    for index in 0..random.below(3) {
        let set = Expressions::new(random, model, instances).set(2);
        model.groups.push((format!("team{index}"), set));
    }
    for index in 0..random.below(3) {
        let params = params(random);
        let expressions = Expressions::new(random, model, instances).binding(&params);
        // Only the first condition is sure to read no attribute.
        let body = if index == 0 { expressions.without_attributes() } else { expressions }.condition(2);
        model.conditions.push(Definition { name: format!("cond{index}"), params, body });
    }
    for member in 0..model.members.len() {
        let when = Expressions::new(random, model, instances).without_attributes().guard(15);
        model.members[member].when = when;
    }
    for _ in 0..random.below(3) {
        let admit = Expressions::new(random, model, instances).without_attributes().condition(2);
        model.admits.push(admit);
        if model.effective_configs().iter().any(|config| admissible(model, &config.settings, None).is_empty()) {
            model.admits.pop();
        }
    }
    for index in 0..random.below(4) {
        model.stages.push(Definition { name: format!("step{index}"), params: params(random), body: Expr::Outcome(0) });
    }
    for index in 0..random.between(1, 4) {
        let weight = random.pick(&[1.0, 1.0, 1.0, 2.0, 7.0, 0.25, 0.0]);
        let attributes = assignments(random, model, Kind::Attribute);
        model.outcomes.push(Outcome { name: format!("goal{index}"), weight, attributes, body: None });
    }
}

fn add_requirements(random: &mut Random, model: &mut Model, instances: bool) {
    for stage in 0..model.stages.len() {
        let body = Expressions::new(random, model, instances).binding(&model.stages[stage].params).requirement(2);
        model.stages[stage].body = body;
    }
    for index in 0..random.below(4) {
        let mut expressions = Expressions::new(random, model, instances);
        let route = Route { name: format!("way{index}"), when: expressions.guard(50), body: expressions.joint(2) };
        model.routes.push(route);
    }
    for outcome in 0..model.outcomes.len() {
        if random.chance(if model.routes.is_empty() { 95 } else { 50 }) {
            let body = Expressions::new(random, model, instances).joint(3);
            model.outcomes[outcome].body = Some(body);
        }
    }
    let mut controlled: Vec<Set> = (model.parties().end..model.members.len()).map(Set::Member).collect();
    controlled.retain(|_| random.chance(90));
    for _ in 0..random.below(3) {
        let depth = usize::from(random.chance(20));
        controlled.push(Expressions::new(random, model, instances).set(depth));
    }
    for set in controlled {
        let by = Expressions::new(random, model, instances).requirement(1);
        model.controls.push((set, by));
    }
}

fn add_assertions(random: &mut Random, model: &mut Model, instances: bool) {
    for index in 0..6 {
        let target = random.chance(75).then(|| random.below(model.outcomes.len()));
        let losses = random.below(3) as u32;
        let mut expressions = Expressions::new(random, model, instances);
        let claim = match index {
            0 => Claim::Survives(losses),
            1 => Claim::Can(coalition(model, expressions.set(2))),
            2 | 3 => Claim::Cannot(coalition(model, expressions.set(2))),
            _ => Claim::Needs(expressions.requirement(index - 4)),
        };
        let when = expressions.guard(50);
        model.assertions.push(Assertion { name: format!("claim{index}"), target, claim, when });
    }
}

/// The set without its roles. All the principals are written `everyone`, the form that `cannot` treats apart.
fn coalition(model: &Model, set: Set) -> Set {
    let (members, everyone) = (actors(model, &set, &[]), model.everyone());
    if members & everyone == everyone {
        Set::Everyone
    } else if members & !everyone == 0 {
        set
    } else {
        let roles = (model.parties().end..model.members.len()).map(Set::Member).collect();
        Set::Except(Box::new(set), Box::new(Set::Union(roles)))
    }
}
