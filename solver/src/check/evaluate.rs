//! A plain evaluator of the model itself, for one coalition in one state.

#![deny(clippy::wildcard_enum_match_arm)]

use std::sync::Arc;

use authlens_grammar::model::{
    ActorId, Argument, ExprId, ExprKind, Fixed, Model, Operand, OutcomeId, SetId, Term, Value,
};
use hashbrown::{HashMap, HashSet};

use super::runs::Replayed;
use super::scope::{Fact, Request, Scope, Situation};
use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::{ActorSet, Bound, Instance, local_actor, local_value};

/// Picks, among the acting members of a `some`, those to try.
type Choices<'e> = Box<dyn Fn(&ActorSet, &Scope) -> Vec<ActorId> + 'e>;

pub(crate) struct Evaluator<'e, 'b> {
    instance: &'e Instance,
    model: &'e Model,
    pub(crate) situation: Situation<'e>,
    /// The run that each goal has, if any.
    pub(super) runs: HashMap<(ExprId, Scope), Option<Arc<Replayed>>>,
    meter: &'e mut Meter<'b>,
    /// Each fact that holds, and how many were known before it. It rests on those alone.
    derived: HashMap<Fact, usize>,
    /// The facts tried in this round. One that is met again, in a cycle, counts as not yet derived.
    tried: HashSet<Fact>,
    /// The facts that are known not to hold.
    refuted: HashSet<Fact>,
    /// If set, only this many of the derived facts count. Conditions keep their value, since they may be negated.
    horizon: Option<usize>,
    /// `None`: a `some` tries every member, as in each recheck.
    choices: Option<Choices<'e>>,
}

impl<'e, 'b> Evaluator<'e, 'b> {
    pub(crate) fn new(situation: Situation<'e>, meter: &'e mut Meter<'b>) -> Self {
        let instance = situation.values.instance;
        Evaluator {
            instance,
            model: instance.model(),
            situation,
            runs: HashMap::new(),
            meter,
            derived: HashMap::new(),
            tried: HashSet::new(),
            refuted: HashSet::new(),
            horizon: None,
            choices: None,
        }
    }

    /// Lets a `some` try only these of its acting members. A yes is still right, and a no is as right as the choice.
    pub(crate) fn trying_only(self, choices: impl Fn(&ActorSet, &Scope) -> Vec<ActorId> + 'e) -> Self {
        Evaluator { choices: Some(Box::new(choices)), ..self }
    }

    pub(crate) fn request(&self, outcome: OutcomeId) -> Request {
        Request { outcome, is_varied: !self.situation.values.varied.is_empty() }
    }

    pub(crate) fn meter(&mut self) -> &mut Meter<'b> {
        self.meter
    }

    /// From now on, answers from the facts that were derived before this one. If it does not hold, from all.
    pub(crate) fn look_before(&mut self, fact: &Fact) {
        self.horizon = self.derived.get(fact).copied();
    }

    pub(crate) fn establishes(&mut self, fact: &Fact) -> Result<bool, Halt> {
        self.settle(|this| this.fact(fact.clone()))
    }

    /// Those of `members` that act.
    pub(crate) fn who_acts(&mut self, members: &ActorSet, scope: &Scope) -> Result<ActorSet, Halt> {
        self.settle(|this| Ok(this.acting_among(members, scope)?.len() == members.len()))?;
        self.acting_among(members, scope)
    }

    pub(crate) fn realises(&mut self, outcome: OutcomeId) -> Result<bool, Halt> {
        self.establishes(&Fact::Outcome(self.request(outcome)))
    }

    pub(crate) fn holds(&mut self, expr: ExprId, scope: &Scope) -> Result<bool, Halt> {
        self.settle(|this| this.expr(expr, &mut scope.clone()))
    }

    pub(crate) fn state_is_admissible(&mut self) -> Result<bool, Halt> {
        for &condition in self.model.admits.iter().chain(&self.model.given) {
            if !self.expr(condition, &mut Scope::default())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Asks again until the answer is yes or a round derives nothing new, which is the least solution.
    fn settle(&mut self, question: impl Fn(&mut Self) -> Result<bool, Halt>) -> Result<bool, Halt> {
        loop {
            self.tried = HashSet::new();
            let known = self.derived.len();
            let answer = question(self)?;
            if self.derived.len() == known {
                // Each fact that was tried failed for want of others that were, so none can be the first to hold.
                self.refuted.extend(self.tried.drain());
                return Ok(answer);
            }
            if answer {
                return Ok(true);
            }
        }
    }

    fn fact(&mut self, fact: Fact) -> Result<bool, Halt> {
        let rank = self.derived.get(&fact);
        let is_condition = matches!(fact, Fact::Call(definition, _) if !self.model.definitions[definition].is_stage);
        if let Some(horizon) = self.horizon.filter(|_| !is_condition) {
            return Ok(rank.is_some_and(|&rank| rank < horizon));
        }
        if rank.is_some() {
            return Ok(true);
        }
        if self.refuted.contains(&fact) || !self.tried.insert(fact.clone()) {
            return Ok(false);
        }
        self.meter.tick(8)?;
        let model = self.model;
        let holds = match &fact {
            Fact::Call(definition, scope) => self.expr(model.definitions[*definition].body, &mut scope.clone())?,
            Fact::Control(control, context) => {
                self.expr(model.controls[*control].by, &mut Scope { context: *context, ..Scope::default() })?
            }
            Fact::Route(route, request) => {
                let (route, mut scope) = (&model.routes[*route], Scope::of(*request));
                !self.any(route.when.into_iter().chain([route.body]), |this, expr| Ok(!this.expr(expr, &mut scope)?))?
            }
            Fact::Outcome(request) => match model.outcomes[request.outcome].body {
                Some(body) => self.expr(body, &mut Scope::of(*request))?,
                None => self.any(model.routes.ids(), |this, route| this.fact(Fact::Route(route, *request)))?,
            },
        };
        if holds {
            self.derived.insert(fact, self.derived.len());
        }
        Ok(holds)
    }

    fn any<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut test: impl FnMut(&mut Self, T) -> Result<bool, Halt>,
    ) -> Result<bool, Halt> {
        for item in items {
            if test(self, item)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn expr(&mut self, expr: ExprId, scope: &mut Scope) -> Result<bool, Halt> {
        self.meter.tick(1)?;
        crate::deeper(|| self.form(&self.model.exprs[expr].kind, scope))
    }

    fn form(&mut self, kind: &ExprKind, scope: &mut Scope) -> Result<bool, Halt> {
        Ok(match kind {
            ExprKind::Constant(value) => *value,
            ExprKind::Actor(actor) => self.acts(*actor, scope)?,
            ExprKind::Bare(local) => self.acts(local_actor(&scope.locals, *local), scope)?,
            ExprKind::Outcome(outcome) => self.fact(Fact::Outcome(Request::declared(*outcome)))?,
            ExprKind::Member(family, keys) => {
                let outcome = self.instance.outcome(*family, keys, &scope.locals, self.meter)?;
                self.fact(Fact::Outcome(Request::declared(outcome)))?
            }
            ExprKind::Call(definition, arguments) => {
                let locals = self.bind(arguments, scope)?;
                self.fact(Fact::Call(
                    *definition,
                    Scope { locals, context: scope.context, in_person: scope.in_person },
                ))?
            }
            ExprKind::Not(operand) => !self.expr(*operand, scope)?,
            ExprKind::And(operands) => !self.any(operands, |this, &operand| Ok(!this.expr(operand, scope)?))?,
            ExprKind::Or(operands) => self.any(operands, |this, &operand| this.expr(operand, scope))?,
            ExprKind::Implies(condition, then) => !self.expr(*condition, scope)? || self.expr(*then, scope)?,
            ExprKind::Compare(operand, comparison, right) => {
                comparison.holds(self.read(*operand, scope), self.fixed(right, scope))
            }
            ExprKind::OneOf(operand, values) => {
                values.iter().any(|value| self.fixed(value, scope) == self.read(*operand, scope))
            }
            ExprKind::Subset(part, whole) => {
                self.members(*part, scope)?.difference(&self.members(*whole, scope)?).is_empty()
            }
            ExprKind::Any(set) => !self.acting(*set, scope)?.is_empty(),
            ExprKind::All(set) => self.acting(*set, scope)?.len() == self.members(*set, scope)?.len(),
            ExprKind::Threshold(need, items) => {
                let mut sum = 0;
                for item in items {
                    let count = match item.term {
                        Term::Expr(expr) => usize::from(self.expr(expr, scope)?),
                        Term::Each(set) => self.acting(set, scope)?.len(),
                    };
                    sum += count as u128 * u128::from(item.weight);
                }
                sum >= self.fixed(need, scope).into()
            }
            ExprKind::Some(set, body) => {
                let acting = self.acting(*set, scope)?;
                let choices = match &self.choices {
                    Some(choose) => choose(&acting, scope),
                    None => acting.iter().collect(),
                };
                self.any(choices, |this, actor| {
                    scope.locals.push(Bound::Set(ActorSet::single(actor)));
                    let holds = this.expr(*body, scope);
                    scope.locals.pop();
                    holds
                })?
            }
            ExprKind::Match(arms) => {
                for arm in arms {
                    if arm.guard.map_or(Ok(true), |guard| self.expr(guard, scope))? {
                        return self.expr(arm.body, scope);
                    }
                }
                false
            }
            ExprKind::Eventually(goal) => self.run_to(*goal, scope)?.is_some(),
            ExprKind::Unopposed(veto) => !self.is_opposed(*veto, scope)?,
        })
    }

    fn read(&self, operand: Operand, scope: &Scope) -> Value {
        match operand {
            Operand::Variable(variable) => self.situation.values.of(variable, scope.context),
            Operand::Cell(cell) => self.instance.cell(cell, &scope.locals),
            Operand::Param(local) => *local_value(&scope.locals, local),
        }
    }

    pub(crate) fn fixed(&self, fixed: &Fixed, scope: &Scope) -> Value {
        match fixed {
            Fixed::Literal(value) => *value,
            Fixed::Read(operand) => self.read(*operand, scope),
            Fixed::Converted(operand, table) => table[self.read(*operand, scope) as usize],
        }
    }

    pub(crate) fn bind(&mut self, arguments: &[Argument], scope: &Scope) -> Result<Vec<Bound>, Halt> {
        let bind = |argument: &Argument| match argument {
            Argument::Set(set) => self.members(*set, scope).map(Bound::Set),
            Argument::Value(fixed) => Ok(Bound::Value(self.fixed(fixed, scope))),
        };
        arguments.iter().map(bind).collect()
    }

    fn members(&mut self, set: SetId, scope: &Scope) -> Result<ActorSet, Halt> {
        self.instance.members_for(scope.in_person, set, &scope.locals, self.meter)
    }

    fn acting(&mut self, set: SetId, scope: &Scope) -> Result<ActorSet, Halt> {
        let members = self.members(set, scope)?;
        self.acting_among(&members, scope)
    }

    /// A `when` speaks of a whole declaration and a control of a whole set, so between their edges one answer serves.
    pub(super) fn acting_among(&mut self, members: &ActorSet, scope: &Scope) -> Result<ActorSet, Halt> {
        let instance = self.instance;
        let taking_part = members.intersection(self.situation.coalition);
        let others = match scope.in_person && members.is(instance.everyone()) {
            true => ActorSet::default(),
            false => members.intersection(instance.controls.controlled()).difference(&taking_part),
        };
        let mut acting = Vec::new();
        let model = self.model;
        let edge =
            |start| model.classes[model.class_of(ActorId(start))].actors.end.min(instance.controls.next_edge(start));
        for run in taking_part.split(edge).chain(others.split(edge)) {
            if self.acts(ActorId(run.start), scope)? {
                acting.push(run);
            }
        }
        Ok(ActorSet::from_ranges(acting))
    }

    fn acts(&mut self, actor: ActorId, scope: &Scope) -> Result<bool, Halt> {
        self.meter.tick(2)?;
        let class = &self.model.classes[self.model.class_of(actor)];
        let takes_part = !class.is_role && self.situation.coalition.contains(actor);
        if scope.in_person && !class.is_role {
            return Ok(takes_part);
        }
        if !class.when.map_or(Ok(true), |when| self.expr(when, &mut Scope::default()))? {
            return Ok(false);
        }
        let controls = self.instance.controls.over(actor);
        Ok(takes_part || self.any(controls, |this, &control| this.fact(Fact::Control(control, scope.context)))?)
    }
}
