//! Records why something holds or fails, for one coalition in one state.
//!
//! Each fact has one node. One that holds is explained from the facts derived before it, so nothing supports
//! itself. Facts wait on a list, so only the nesting of one expression uses the stack.

#![deny(clippy::wildcard_enum_match_arm)]

use std::cmp::Reverse;
use std::collections::VecDeque;

use authlens_grammar::Span;
use authlens_grammar::model::{ActorId, Arm, ExprId, ExprKind, Item, Model, OutcomeId, SetId, Term};
use hashbrown::HashMap;

use super::outline::{Graph, NodeId};
use super::step::{Argument, Detail, Reason};
use super::symmetry::{evaluator, interchangeable};
use crate::budget::Meter;
use crate::check::{Evaluator, Fact, Request, Scope, Situation};
use crate::error::Halt;
use crate::instance::{ActorSet, Bound, Instance, local_set};
use crate::order::Order;
use crate::syntax::{Part, is_condition, parts, variables};

pub(super) struct Reasons<'e, 'm, 'b> {
    pub(super) instance: &'e Instance,
    pub(super) model: &'e Model,
    pub(super) coalition: &'e ActorSet,
    pub(super) evaluator: Evaluator<'m, 'b>,
    pub(super) graph: Graph<'e>,
    /// The step of each run whose own reasons are shown.
    pub(super) opened: Option<usize>,
    known: HashMap<Fact, NodeId>,
    open: VecDeque<(NodeId, Fact)>,
}

impl<'e: 'm, 'm, 'b> Reasons<'e, 'm, 'b> {
    pub(super) fn new(situation: Situation<'e>, meter: &'m mut Meter<'b>) -> Self {
        Reasons {
            instance: situation.values.instance,
            model: situation.values.instance.model(),
            coalition: situation.coalition,
            graph: Graph::new(situation.values),
            evaluator: evaluator(situation, meter),
            opened: None,
            known: HashMap::new(),
            open: VecDeque::new(),
        }
    }

    pub(super) fn opening(self, detail: Detail) -> Self {
        Reasons { opened: if let Detail::RunStep(number) = detail { Some(number) } else { None }, ..self }
    }

    /// For expressions that all hold.
    pub(super) fn of_all(mut self, exprs: impl IntoIterator<Item = ExprId>, scope: &Scope) -> Result<Graph<'e>, Halt> {
        self.graph.holds = true;
        for expr in exprs {
            assert!(self.evaluator.holds(expr, scope)?, "what was replayed does not hold");
            self.expr(NodeId::TOP, expr, scope)?;
        }
        self.finish()
    }

    pub(super) fn of_outcome(mut self, outcome: OutcomeId) -> Result<Graph<'e>, Halt> {
        self.graph.holds = self.evaluator.realises(outcome)?;
        self.fact(NodeId::TOP, Fact::Outcome(self.evaluator.request(outcome)));
        self.finish()
    }

    pub(super) fn of_needed(mut self, expr: ExprId, outcome: OutcomeId) -> Result<Graph<'e>, Halt> {
        let scope = &Scope { in_person: true, ..Scope::of(self.evaluator.request(outcome)) };
        self.graph.holds = self.evaluator.holds(expr, scope)?;
        self.expr(NodeId::TOP, expr, scope)?;
        self.finish()
    }

    fn finish(mut self) -> Result<Graph<'e>, Halt> {
        while let Some((node, fact)) = self.open.pop_front() {
            self.evaluator.look_before(&fact);
            self.unfold(node, fact)?;
        }
        Ok(self.graph)
    }

    pub(super) fn fact(&mut self, parent: NodeId, fact: Fact) {
        if let Some(&node) = self.known.get(&fact) {
            return self.graph.link(parent, node);
        }
        let model = self.model;
        let (reason, span) = match &fact {
            Fact::Outcome(Request { outcome, .. }) => (Reason::Outcome(*outcome), model.outcomes[*outcome].name.span),
            Fact::Route(route, _) => (Reason::Route(*route), model.routes[*route].name.span),
            Fact::Control(control, _) => (Reason::Control(Vec::new()), model.controls[*control].span),
            Fact::Call(stage, scope) => {
                let arguments = scope.locals.iter().map(|local| match local {
                    Bound::Set(set) => Argument::Set(set.clone()),
                    Bound::Value(value) => Argument::Value(*value),
                });
                (Reason::Stage(*stage, arguments.collect()), model.definitions[*stage].name.span)
            }
        };
        let node = self.graph.add(parent, reason, span);
        self.graph[node].fact = Some(fact.clone());
        self.known.insert(fact.clone(), node);
        self.open.push_back((node, fact));
    }

    /// The first of `facts` that holds, or all of them if none does.
    pub(super) fn alternatives(&mut self, parent: NodeId, facts: impl Iterator<Item = Fact>) -> Result<(), Halt> {
        for fact in facts {
            if !self.graph.holds {
                self.fact(parent, fact);
            } else if self.evaluator.establishes(&fact)? {
                self.fact(parent, fact);
                break;
            }
        }
        Ok(())
    }

    fn unfold(&mut self, node: NodeId, fact: Fact) -> Result<(), Halt> {
        let model = self.model;
        match fact {
            Fact::Call(stage, scope) => self.expr(node, model.definitions[stage].body, &scope),
            Fact::Control(control, context) => {
                self.graph[node].reason = Reason::Control(self.origin_of(control)?);
                self.expr(node, model.controls[control].by, &Scope { context, ..Scope::default() })
            }
            Fact::Route(route, request) => {
                let route = &model.routes[route];
                let parts: Vec<ExprId> = route.when.into_iter().chain([route.body]).collect();
                self.conjunction(node, &parts, &Scope::of(request))
            }
            Fact::Outcome(request) => match model.outcomes[request.outcome].body {
                Some(body) => self.expr(node, body, &Scope::of(request)),
                None => self.alternatives(node, model.routes.ids().map(|route| Fact::Route(route, request))),
            },
        }
    }

    /// Adds the reasons for an expression whose value is that of the whole graph.
    fn expr(&mut self, parent: NodeId, expr: ExprId, scope: &Scope) -> Result<(), Halt> {
        self.evaluator.meter().tick(8)?;
        crate::deeper(|| self.form(parent, expr, scope))
    }

    fn form(&mut self, parent: NodeId, expr: ExprId, scope: &Scope) -> Result<(), Halt> {
        let (model, holds) = (self.model, self.graph.holds);
        let span = model.exprs[expr].span;
        let each = |set| [Item { term: Term::Each(set), weight: 1 }];
        match &model.exprs[expr].kind {
            ExprKind::Actor(actor) => self.actors(parent, &ActorSet::single(*actor), span, scope)?,
            ExprKind::Bare(local) => self.actors(parent, &local_set(&scope.locals, *local), span, scope)?,
            ExprKind::Outcome(outcome) => self.fact(parent, Fact::Outcome(Request::declared(*outcome))),
            ExprKind::Member(family, keys) => {
                let outcome = self.instance.outcome(*family, keys, &scope.locals, self.evaluator.meter())?;
                self.fact(parent, Fact::Outcome(Request::declared(outcome)));
            }
            ExprKind::Any(set) => self.quorum(parent, span, 1, &each(*set), scope)?,
            ExprKind::All(set) => {
                let needs = self.members(*set, scope)?.len() as u128;
                self.quorum(parent, span, needs, &each(*set), scope)?;
            }
            ExprKind::Some(set, body) => self.some(parent, span, *set, *body, scope)?,
            ExprKind::Match(arms) => self.first_match(parent, span, arms, scope)?,
            ExprKind::Eventually(goal) => self.eventually(parent, span, *goal, scope)?,
            ExprKind::Unopposed(veto) => self.unopposed(parent, span, *veto, scope)?,
            ExprKind::Call(stage, arguments) if model.definitions[*stage].is_stage => {
                let locals = self.evaluator.bind(arguments, scope)?;
                // Calls with equal values share a node, which therefore cannot say where its values came from.
                let parent = match variables(&model.exprs[expr].kind).next().is_some() {
                    true => self.graph.add_test(parent, Reason::Part, span, vec![expr], scope.context),
                    false => parent,
                };
                self.fact(parent, Fact::Call(*stage, Scope { locals, ..*scope }));
                for set in parts(&model.exprs[expr].kind).into_iter().filter_map(Part::set) {
                    self.passed_memberships(parent, set, scope)?;
                }
            }
            ExprKind::And(parts) if !is_condition(model, expr) => self.conjunction(parent, parts, scope)?,
            ExprKind::Or(parts) if !is_condition(model, expr) => {
                let parent = if holds { parent } else { self.graph.add(parent, Reason::Part, span) };
                for &part in parts {
                    if !holds {
                        self.item(parent, part, scope)?;
                    } else if self.evaluator.holds(part, scope)? {
                        return self.expr(parent, part, scope);
                    }
                }
            }
            ExprKind::Implies(premise, then) if !is_condition(model, expr) => {
                let node = self.graph.add_test(parent, Reason::Part, span, vec![*premise], scope.context);
                if self.evaluator.holds(*premise, scope)? {
                    self.expr(node, *then, scope)?;
                }
            }
            ExprKind::Threshold(needs, items) if !is_condition(model, expr) => {
                self.quorum(parent, span, self.evaluator.fixed(needs, scope).into(), items, scope)?;
            }
            ExprKind::Constant(_)
            | ExprKind::Call(..)
            | ExprKind::Not(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Implies(..)
            | ExprKind::Compare(..)
            | ExprKind::OneOf(..)
            | ExprKind::Subset(..)
            | ExprKind::Threshold(..) => {
                self.graph.add_test(parent, Reason::Condition, span, vec![expr], scope.context);
            }
        }
        Ok(())
    }

    /// One of a list. An `and` gets a node, so that its parts do not read as more of the list.
    fn item(&mut self, mut parent: NodeId, expr: ExprId, scope: &Scope) -> Result<(), Halt> {
        if matches!(self.model.exprs[expr].kind, ExprKind::And(_)) && !is_condition(self.model, expr) {
            parent = self.graph.add(parent, Reason::Part, self.model.exprs[expr].span);
        }
        self.expr(parent, expr, scope)
    }

    /// Where it fails: each part that fails, or just one that no member could mend.
    fn conjunction(&mut self, parent: NodeId, parts: &[ExprId], scope: &Scope) -> Result<(), Halt> {
        let mut shown = Vec::new();
        for &part in parts {
            if self.graph.holds {
                shown.push(part);
            } else if !self.evaluator.holds(part, scope)? {
                if is_condition(self.model, part) {
                    return self.expr(parent, part, scope);
                }
                shown.push(part);
            }
        }
        shown.into_iter().try_for_each(|part| self.expr(parent, part, scope))
    }

    fn first_match(&mut self, parent: NodeId, span: Span, arms: &[Arm], scope: &Scope) -> Result<(), Halt> {
        let mut guards = Vec::new();
        for arm in arms {
            guards.extend(arm.guard);
            if arm.guard.map_or(Ok(true), |guard| self.evaluator.holds(guard, scope))? {
                let reason = Reason::Arm(arm.guard.map(|guard| self.model.exprs[guard].span));
                let node = self.graph.add_test(parent, reason, arm.span, guards, scope.context);
                return self.expr(node, arm.body, scope);
            }
        }
        self.graph.add_test(parent, Reason::NoArm, span, guards, scope.context);
        Ok(())
    }

    fn some(&mut self, parent: NodeId, span: Span, set: SetId, body: ExprId, scope: &Scope) -> Result<(), Halt> {
        let holds = self.graph.holds;
        let members = self.members(set, scope)?;
        let acting = self.evaluator.who_acts(&members, scope)?;
        let parent = if holds { parent } else { self.graph.add(parent, Reason::Part, span) };
        for run in interchangeable(self.instance, &acting, self.coalition, scope) {
            let (actor, mut inner) = (ActorId(run.start), scope.clone());
            inner.locals.push(Bound::Set(ActorSet::single(actor)));
            if !holds {
                let node = self.graph.add(parent, Reason::Choice { actor, alike: run.len() - 1 }, span);
                self.expr(node, body, &inner)?;
            } else if self.evaluator.holds(body, &inner)? {
                let node = self.graph.add(parent, Reason::Choice { actor, alike: 0 }, span);
                self.memberships(node, set, &ActorSet::single(actor), scope)?;
                self.actors(node, &ActorSet::single(actor), span, scope)?;
                return self.expr(node, body, &inner);
            }
        }
        self.actors(parent, &members.difference(&acting), span, scope)
    }

    fn quorum(&mut self, parent: NodeId, span: Span, needs: u128, items: &[Item], scope: &Scope) -> Result<(), Halt> {
        let node = self.graph.add(parent, Reason::Part, span);
        let mut items: Vec<Item> = items.iter().copied().filter(|item| item.weight > 0).collect();
        let holds = self.graph.holds;
        if holds {
            // With the heaviest first, no item that is taken can be spared.
            items.order_by_key(|item| Reverse(item.weight));
        }
        let (mut has, mut counted) = (0, Vec::new());
        for Item { term, weight } in items {
            if holds && has >= needs {
                break;
            }
            let count = match term {
                Term::Expr(expr) => {
                    let is_met = self.evaluator.holds(expr, scope)?;
                    if is_met == holds {
                        self.item(node, expr, scope)?;
                    }
                    usize::from(is_met)
                }
                Term::Each(set) => {
                    let members = self.members(set, scope)?;
                    let mut acting = self.evaluator.who_acts(&members, scope)?;
                    if holds {
                        acting = self.first_few(&acting, (needs - has).div_ceil(weight.into()));
                        self.memberships(node, set, &acting, scope)?;
                        self.actors(node, &acting, span, scope)?;
                    } else {
                        counted.extend_from_slice(acting.ranges());
                        self.actors(node, &members.difference(&acting), span, scope)?;
                    }
                    acting.len()
                }
            };
            has += count as u128 * u128::from(weight);
        }
        self.graph[node].reason = Reason::Quorum { has, needs, counted: ActorSet::from_ranges(counted) };
        Ok(())
    }

    fn members(&mut self, set: SetId, scope: &Scope) -> Result<ActorSet, Halt> {
        self.instance.members_for(scope.in_person, set, &scope.locals, self.evaluator.meter())
    }
}
