//! Random sets, conditions and requirements that are valid where they stand.

use super::value;
use crate::evaluate::actors;
use crate::random::Random;
use crate::syntax::{Arg, Expr, Item, Kind, Model, Set, Sort, Term, Type, Value, integer};

/// The largest integer of the language. A few such weights add up to more than 2^63.
const HUGE: Value = 1_000_000_000_000_000_000;

pub(crate) struct Expressions<'a> {
    random: &'a mut Random,
    model: &'a Model,
    /// Whether an instance of a class may be named.
    instances: bool,
    attributes: bool,
    bound: Vec<Sort>,
}

impl<'a> Expressions<'a> {
    pub(crate) fn new(random: &'a mut Random, model: &'a Model, instances: bool) -> Self {
        Self { random, model, instances, attributes: true, bound: Vec::new() }
    }

    pub(crate) fn without_attributes(self) -> Self {
        Self { attributes: false, ..self }
    }

    pub(crate) fn binding(self, params: &[Sort]) -> Self {
        Self { bound: params.to_vec(), ..self }
    }

    fn several<T>(&mut self, low: usize, high: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.random.between(low, high)).map(|_| make(self)).collect()
    }

    fn bound_set(&mut self, sorts: &[Sort]) -> Option<Set> {
        let fitting: Vec<_> = (0..self.bound.len()).filter(|&at| sorts.contains(&self.bound[at])).collect();
        (!fitting.is_empty() && self.random.chance(55)).then(|| Set::Bound(self.random.pick(&fitting)))
    }

    fn single(&mut self) -> Set {
        let model = self.model;
        let mut nameable: Vec<_> = (0..model.actor_count()).collect();
        if !self.instances && model.members.iter().any(|member| member.size.is_none()) {
            nameable.retain(|&actor| model.members[model.member_of(actor)].size.is_none());
        }
        self.bound_set(&[Sort::Single]).unwrap_or_else(|| Set::Actor(self.random.pick(&nameable)))
    }

    /// At depth 0, a name.
    pub(crate) fn set(&mut self, depth: usize) -> Set {
        match if depth == 0 { self.random.below(6) } else { self.random.between(3, 15) } {
            0 => self.single(),
            1..4 => self.bound_set(&[Sort::Set, Sort::Single]).unwrap_or_else(|| self.member()),
            4 if !self.model.groups.is_empty() => Set::Group(self.random.below(self.model.groups.len())),
            4 | 5 => self.member(),
            6 | 7 => Set::Everyone,
            8 if self.random.chance(20) => Set::Union(Vec::new()),
            8..13 => Set::Union(self.several(2, 4, |this| this.set(depth / 2))),
            _ => Set::Except(Box::new(self.set(depth)), Box::new(self.set(depth - 1))),
        }
    }

    /// Larger classes come up more often.
    fn member(&mut self) -> Set {
        Set::Member(self.model.member_of(self.random.below(self.model.actor_count())))
    }

    /// How many members the set has, if each bound name were the first principal.
    fn rough_size(&self, set: &Set) -> usize {
        actors(self.model, set, &vec![1; self.bound.len()]).count_ones() as usize
    }

    /// The variables and value parameters in scope.
    fn terms(&self, states: bool) -> Vec<(Term, Type)> {
        let variables = self.model.variables.iter().enumerate().filter(|(_, variable)| match variable.kind {
            Kind::Setting => true,
            Kind::State => states,
            Kind::Attribute => self.attributes,
        });
        let params = self.bound.iter().enumerate().filter_map(|(at, sort)| match sort {
            Sort::Value(ty) => Some((Term::Bound(at), *ty)),
            _ => None,
        });
        variables.map(|(at, variable)| (Term::Variable(at), variable.ty)).chain(params).collect()
    }

    fn literal(&mut self, ty: Type) -> Term {
        match ty {
            // It may lie outside the range.
            Type::Int(_, high) => integer(value(self.random, Type::Int(0, high + 1))),
            _ => Term::Literal(ty, value(self.random, ty)),
        }
    }

    /// Now and then a setting, attribute or parameter of that type, in place of `literal`.
    fn fixed(&mut self, ty: Type, literal: Term) -> Term {
        let mut terms = self.terms(false);
        terms.retain(|term| term.1 == ty || matches!((term.1, ty), (Type::Int(..), Type::Int(..))));
        if terms.is_empty() || self.random.chance(65) { literal } else { self.random.pick(&terms).0 }
    }

    fn args(&mut self, params: &[Sort]) -> Vec<Arg> {
        let arg = |sort: &Sort| match *sort {
            Sort::Single => Arg::Set(self.single()),
            Sort::Set => Arg::Set(self.set(1)),
            Sort::Value(ty) => {
                let literal = self.literal(ty);
                Arg::Value(self.fixed(ty, literal))
            }
        };
        params.iter().map(arg).collect()
    }

    fn test(&mut self) -> Expr {
        let mut terms = self.terms(true);
        // States are where the traps are, so they count twice.
        terms.extend(
            self.model.variables_of(Kind::State).iter().map(|&at| (Term::Variable(at), self.model.variables[at].ty)),
        );
        if terms.is_empty() || self.random.chance(3) {
            return Expr::Is(Term::Literal(Type::Bool, self.random.chance(70).into()));
        }
        let (term, ty) = self.random.pick(&terms);
        let (op, literal) = (self.random.pick(&["==", "!=", "<", "<=", ">", ">="]), self.literal(ty));
        match ty {
            Type::Bool if self.random.chance(85) => Expr::Is(term),
            Type::Int(..) | Type::Named(_) if self.random.chance(25) => {
                Expr::OneOf(term, self.several(1, 2, |this| this.literal(ty)))
            }
            Type::Int(..) => Expr::Compare(term, op, self.fixed(ty, literal)),
            _ => Expr::Compare(term, op, literal),
        }
    }

    pub(crate) fn guard(&mut self, percent: usize) -> Option<Expr> {
        self.random.chance(percent).then(|| self.condition(1))
    }

    pub(crate) fn condition(&mut self, depth: usize) -> Expr {
        let callable = if self.attributes { self.model.conditions.len() } else { self.model.conditions.len().min(1) };
        let inner = |this: &mut Self| this.condition(depth - 1);
        match self.random.below(if depth == 0 { 7 } else { 16 }) {
            0 if callable > 0 => {
                let at = self.random.below(callable);
                Expr::Condition(at, self.args(&self.model.conditions[at].params))
            }
            1 if !self.bound.is_empty() || self.random.chance(20) => Expr::Within(self.set(0), self.set(1)),
            0..7 => self.test(),
            7 | 8 => Expr::Not(Box::new(inner(self))),
            9 => Expr::And(self.several(2, 3, inner)),
            10 | 11 => Expr::Or(self.several(2, 3, inner)),
            12 => Expr::Implies(Box::new(inner(self)), Box::new(inner(self))),
            13 => self.matching(inner),
            choice => {
                let items = self.several(2, 4, |this| Item::One(inner(this)));
                let threshold = self.threshold(items);
                if choice == 14 { threshold } else { Expr::Not(Box::new(threshold)) }
            }
        }
    }

    fn matching(&mut self, mut arm: impl FnMut(&mut Self) -> Expr) -> Expr {
        let mut arms = self.several(1, 2, |this| (Some(this.condition(0)), arm(this)));
        arms.extend(self.random.chance(80).then(|| (None, arm(self))));
        Expr::Match(arms)
    }

    /// The quota is mostly near the sum of some items, where an inexact sum would show.
    pub(super) fn threshold(&mut self, items: Vec<Item>) -> Expr {
        let weights: &[Value] = match self.random.below(8) {
            0 => &[HUGE, HUGE - 1, HUGE / 2, HUGE / 3, HUGE / 3 + 1, 1, 0],
            1..4 => &[1],
            _ => &[1, 1, 2, 2, 3, 5, 0],
        };
        let items: Vec<_> = items.into_iter().map(|item| (item, self.random.pick(weights))).collect();
        let mut quota = Value::from(self.random.chance(25));
        for (item, weight) in &items {
            let copies = if let Item::Each(set) = item { self.rough_size(set) } else { 1 };
            for _ in (0..copies).filter(|_| self.random.chance(50)) {
                quota = (quota + weight).min(HUGE);
            }
        }
        Expr::Threshold(self.quota(quota), items)
    }

    fn quota(&mut self, wanted: Value) -> Term {
        let literal = integer(if self.random.chance(95) { wanted.max(1) } else { wanted });
        self.fixed(Type::Int(0, HUGE), literal)
    }

    pub(super) fn choice(&mut self) -> Expr {
        let set = self.set(1);
        let size = self.rough_size(&set);
        match self.random.below(6) {
            0 if size <= 4 => Expr::All(set),
            1 | 2 => Expr::Any(set),
            _ => {
                let wanted = self.random.between(size.min(2), size.min(4)) + usize::from(self.random.chance(5));
                Expr::Count(self.quota(wanted as Value), set)
            }
        }
    }

    /// A requirement that tends to need several principals.
    pub(crate) fn joint(&mut self, depth: usize) -> Expr {
        if self.random.chance(40) {
            return self.requirement(depth);
        }
        Expr::And(vec![self.requirement(depth - 1), self.requirement(depth - 1)])
    }

    pub(crate) fn requirement(&mut self, depth: usize) -> Expr {
        let model = self.model;
        let inner = |this: &mut Self| this.requirement(depth - 1);
        match if depth == 0 { self.random.below(11) } else { self.random.between(7, 24) } {
            0..3 => Expr::Acts(self.single()),
            3 if self.random.chance(70) => Expr::Outcome(self.random.below(model.outcomes.len())),
            8..11 if !model.stages.is_empty() => {
                let at = self.random.below(model.stages.len());
                Expr::Stage(at, self.args(&model.stages[at].params))
            }
            3..11 => self.choice(),
            11 | 12 => Expr::And(self.several(2, 3, inner)),
            13..16 => Expr::Or(self.several(2, 3, inner)),
            16 => Expr::And(vec![self.condition(1), inner(self)]),
            17 => Expr::Implies(Box::new(self.condition(1)), Box::new(inner(self))),
            18 | 19 => self.matching(inner),
            20..23 if self.bound.len() < 3 => {
                let set = self.set(1);
                self.bound.push(Sort::Single);
                let body = inner(self);
                self.bound.pop();
                Expr::Some(set, Box::new(body))
            }
            _ => {
                let items = self.several(2, 4, |this| match this.random.below(8) {
                    0..3 => Item::Each(this.set(1)),
                    3 => Item::One(this.condition(0)),
                    _ => Item::One(inner(this)),
                });
                self.threshold(items)
            }
        }
    }
}
