//! Follows one configuration's outcomes, controls and claims to the sites, noting the guards on the way.

#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::{BTreeSet, VecDeque};

use authlens_grammar::model::{Arm, DefinitionId, ExprId, ExprKind, Fixed, Item, Model, SetId, Term};
use hashbrown::HashMap;

use super::calls::{Call, Calls};
use super::probe::Probe;
use super::shape::Shape;
use super::sites::{Observation, Overlap};
use crate::budget::Meter;
use crate::circuit::{Node, Weight};
use crate::claim;
use crate::compile::{Context, Coverage, Hull, Quantity};
use crate::error::Halt;
use crate::instance::{ActorSet, Bound, Instance, local_set, local_sets};
use crate::syntax::{all_assertions, needed};

/// What happens at each site in some admissible state.
pub(super) fn observations(
    instance: &Instance,
    shape: &Shape,
    everyone: &mut Probe,
    meter: &mut Meter,
) -> Result<Vec<(ExprId, Observation)>, Halt> {
    let (known, open, seen) = Default::default();
    let (calls, call) = (Calls::new(), Calls::top());
    let mut walk =
        Walk { instance, model: instance.model(), shape, probe: everyone, meter, calls, known, open, call, seen };
    walk.start()?;
    while let Some((call, definition, mut scope)) = walk.open.pop_front() {
        walk.call = call;
        walk.visit(walk.model.definitions[definition].body, Node::TRUE, &mut scope)?;
    }
    let Walk { calls, seen, .. } = walk;
    let made = calls.conditions(everyone.compiler.gates(), meter)?;
    let questions =
        seen.into_iter().map(|(call, path, what)| (what, everyone.both(made[call.index()], path))).collect();
    everyone.possible(questions, meter)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Scope {
    context: Context,
    locals: Vec<Bound<Quantity>>,
    /// On the right of `needs`, a principal means the member itself.
    in_person: bool,
}

/// A *path* is the condition on the state for getting to an expression from the start of the current call.
struct Walk<'w, 'b> {
    instance: &'w Instance,
    model: &'w Model,
    shape: &'w Shape,
    probe: &'w mut Probe,
    meter: &'w mut Meter<'b>,
    calls: Calls,
    known: HashMap<(DefinitionId, Scope), Call>,
    open: VecDeque<(Call, DefinitionId, Scope)>,
    call: Call,
    seen: Vec<(Call, Node, (ExprId, Observation))>,
}

impl Walk<'_, '_> {
    fn start(&mut self) -> Result<(), Halt> {
        let model = self.model;
        let [mut all, mut routed]: [BTreeSet<Context>; 2] = Default::default();
        for (id, outcome) in model.outcomes.iter() {
            let context = self.probe.compiler.context(id, None);
            all.insert(context);
            routed.extend(outcome.body.is_none().then_some(context));
            self.root(None, outcome.body, false, [context])?;
        }
        let mut open_to = vec![Vec::new(); model.routes.len()];
        for &context in &routed {
            let routes = self.probe.compiler.routes_under(context);
            self.meter.tick(routes.len() / 8)?;
            routes.into_iter().for_each(|route| open_to[route.index()].push(context));
        }
        for (route, contexts) in model.routes.items().iter().zip(open_to) {
            // A site within the `when` may be reached before the route turns out to be closed.
            let is_walked_for_all = route.when.is_some_and(|when| self.shape.leads_to_site(when));
            let contexts = if is_walked_for_all { routed.iter().copied().collect() } else { contexts };
            self.root(route.when, Some(route.body), false, contexts)?;
        }
        let distinct = if self.shape.controls_read_attributes { all.len() } else { 1 };
        for control in model.controls.items() {
            self.root(None, Some(control.by), false, all.iter().copied().take(distinct))?;
        }
        for when in model.classes.items().iter().filter_map(|class| class.when).collect::<BTreeSet<_>>() {
            self.root(None, Some(when), false, all.first().copied())?;
        }
        for assertion in all_assertions(model) {
            let needed = needed(assertion.claim);
            if assertion.when.into_iter().chain(needed).any(|expr| self.shape.leads_to_site(expr)) {
                let requests = claim::requests(&mut self.probe.compiler, assertion, self.meter)?;
                let contexts: BTreeSet<Context> = requests.into_iter().map(|(_, context)| context).collect();
                self.root(assertion.when, needed, true, contexts)?;
            }
        }
        Ok(())
    }

    fn root(
        &mut self,
        when: Option<ExprId>,
        body: Option<ExprId>,
        in_person: bool,
        contexts: impl IntoIterator<Item = Context>,
    ) -> Result<(), Halt> {
        if !when.into_iter().chain(body).any(|expr| self.shape.leads_to_site(expr)) {
            return Ok(());
        }
        for context in contexts {
            let scope = &mut Scope { context, locals: Vec::new(), in_person };
            let path = when.map_or(Ok(Node::TRUE), |when| self.pass(when, true, Node::TRUE, scope))?;
            body.map_or(Ok(()), |body| self.visit(body, path, scope))?;
        }
        Ok(())
    }

    fn visit(&mut self, expr: ExprId, path: Node, scope: &mut Scope) -> Result<(), Halt> {
        if path == Node::FALSE || !self.shape.leads_to_site(expr) {
            return Ok(());
        }
        self.meter.tick(4)?;
        crate::deeper(|| self.form(expr, path, scope))
    }

    fn form(&mut self, expr: ExprId, path: Node, scope: &mut Scope) -> Result<(), Halt> {
        match &self.model.exprs[expr].kind {
            ExprKind::Call(definition, arguments) => {
                let locals =
                    self.probe.compiler.bind(arguments, scope.context, &scope.locals, scope.in_person, self.meter)?;
                let inner = (*definition, Scope { locals, context: scope.context, in_person: scope.in_person });
                let callee = *self.known.entry(inner).or_insert_with_key(|(definition, scope)| {
                    let callee = self.calls.add();
                    self.open.push_back((callee, *definition, scope.clone()));
                    callee
                });
                self.calls.link(self.call, path, callee);
            }
            ExprKind::Not(operand) => self.visit(*operand, path, scope)?,
            ExprKind::And(operands) if self.asks_for_any_of_none(operands, scope)? => {}
            ExprKind::And(operands) => self.chain(operands, true, path, scope)?,
            ExprKind::Or(operands) => self.chain(operands, false, path, scope)?,
            ExprKind::Implies(condition, then) => {
                let path = self.pass(*condition, true, path, scope)?;
                self.visit(*then, path, scope)?;
            }
            ExprKind::Some(set, body) => {
                let members = self.members(*set, scope)?;
                let alike = self.instance.interchangeable(&members, local_sets(&scope.locals));
                for first in alike.iter().filter_map(|actors| actors.iter().next()) {
                    scope.locals.push(Bound::Set(ActorSet::single(first)));
                    self.visit(*body, path, scope)?;
                    scope.locals.pop();
                }
            }
            ExprKind::All(set) => {
                let observation =
                    if self.members(*set, scope)?.is_empty() { Observation::Reached } else { Observation::Sound };
                self.see(expr, path, observation);
            }
            ExprKind::Threshold(need, items) => self.threshold(expr, need, items, path, scope)?,
            ExprKind::Match(arms) => self.arms(expr, arms, path, scope)?,
            ExprKind::Constant(_) | ExprKind::Actor(_) | ExprKind::Bare(_) | ExprKind::Outcome(_) => {}
            ExprKind::Member(..) | ExprKind::Eventually(_) | ExprKind::Unopposed(_) => {}
            ExprKind::Compare(..) | ExprKind::OneOf(..) | ExprKind::Subset(..) | ExprKind::Any(_) => {}
        }
        Ok(())
    }

    fn see(&mut self, site: ExprId, path: Node, observation: Observation) {
        if path != Node::FALSE && self.shape.is_site(site) {
            self.seen.push((self.call, path, (site, observation)));
        }
    }

    fn holds(&mut self, expr: ExprId, scope: &Scope) -> Result<Node, Halt> {
        self.probe.compiler.subexpression(expr, scope.context, &scope.locals, scope.in_person, self.meter)
    }

    fn members(&mut self, set: SetId, scope: &Scope) -> Result<ActorSet, Halt> {
        self.instance.members_for(scope.in_person, set, &scope.locals, self.meter)
    }

    /// Visits a condition, and gives the path on which it has `value`.
    fn pass(&mut self, condition: ExprId, value: bool, path: Node, scope: &mut Scope) -> Result<Node, Halt> {
        self.visit(condition, path, scope)?;
        let holds = self.holds(condition, scope)?;
        let guard = if value { holds } else { self.probe.compiler.opposite(holds) };
        Ok(self.probe.both(path, guard))
    }

    /// An `and` goes on while its conditions are true, and an `or` while they are false.
    fn chain(&mut self, operands: &[ExprId], goes_on: bool, mut path: Node, scope: &mut Scope) -> Result<(), Halt> {
        let (conditions, requirements): (Vec<ExprId>, Vec<ExprId>) =
            operands.iter().partition(|&&operand| self.shape.is_condition(operand));
        for condition in conditions {
            path = self.pass(condition, goes_on, path, scope)?;
        }
        requirements.into_iter().try_for_each(|requirement| self.visit(requirement, path, scope))
    }

    /// `any s and all s` is how a model says that an empty `s` is not enough.
    fn asks_for_any_of_none(&mut self, operands: &[ExprId], scope: &Scope) -> Result<bool, Halt> {
        for &operand in operands {
            if let ExprKind::Any(set) = self.model.exprs[operand].kind
                && self.members(set, scope)?.is_empty()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn arms(&mut self, site: ExprId, arms: &[Arm], mut path: Node, scope: &mut Scope) -> Result<(), Halt> {
        self.see(site, path, Observation::Reached);
        let (start, mut coverage) = (path, Coverage::default());
        for (position, arm) in arms.iter().enumerate() {
            let mut taken = path;
            if let Some(guard) = arm.guard {
                taken = self.pass(guard, true, path, scope)?;
                let holds = self.holds(guard, scope)?;
                let gates = self.probe.compiler.gates();
                let hull = Hull::of(gates, holds);
                if let Some(gap) = coverage.gap(&hull, gates) {
                    let beyond = gates.and([holds, gap]);
                    let beyond = self.probe.both(start, beyond);
                    self.probe.hint(taken, beyond);
                }
                if holds != Node::FALSE {
                    coverage.add(&hull);
                }
                let fails = self.probe.compiler.opposite(holds);
                path = self.probe.both(path, fails);
            }
            self.see(site, taken, Observation::Arm(position));
            self.visit(arm.body, taken, scope)?;
            if path == Node::FALSE {
                break;
            }
        }
        Ok(())
    }

    fn threshold(
        &mut self,
        site: ExprId,
        need: &Fixed,
        items: &[Item],
        path: Node,
        scope: &mut Scope,
    ) -> Result<(), Halt> {
        let (model, everyone) = (self.model, self.instance.everyone());
        let need = Weight::from(self.probe.compiler.lowest(need, scope.context, &scope.locals));
        // On the right of `needs` a principal can always take part, so `2 of everyone` need not be compiled.
        let (mut total, mut certain): (Weight, Weight) = (0, 0);
        let mut named = Vec::new();
        for item in items.iter().filter(|item| item.weight > 0) {
            let weight = Weight::from(item.weight);
            match item.term {
                Term::Each(set) => {
                    let members = self.members(set, scope)?;
                    self.meter.tick(members.ranges().len() / 16)?;
                    let size = members.len();
                    total += weight * size as Weight;
                    if scope.in_person {
                        let parties = if members.is(everyone) { size } else { members.intersection(everyone).len() };
                        certain += weight * parties as Weight;
                    }
                    named.push((members, model.sets[set].span));
                }
                Term::Expr(expr) => {
                    total += weight;
                    self.visit(expr, path, scope)?;
                    if let ExprKind::Actor(actor) = model.exprs[expr].kind {
                        named.push((ActorSet::single(actor), model.exprs[expr].span));
                    } else if let ExprKind::Bare(local) = model.exprs[expr].kind {
                        named.push((local_set(&scope.locals, local), model.exprs[expr].span));
                    }
                }
            }
        }
        self.see(site, path, Observation::Sum { need, total });
        if let Some(overlap) = Overlap::among(&named) {
            self.see(site, path, Observation::Overlap(overlap));
        }
        let met = if certain >= need { Node::TRUE } else { self.holds(site, scope)? };
        let met = self.probe.both(path, met);
        self.see(site, met, Observation::Sound);
        Ok(())
    }
}
