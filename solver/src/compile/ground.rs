//! Expressions to circuit nodes.

#![deny(clippy::wildcard_enum_match_arm)]

use authlens_grammar::model::{ActorId, Argument, Arm, Comparison, DefinitionId, ExprId, ExprKind, Model, OutcomeId};

use super::Compiler;
use super::coverage::{Coverage, Hull};
use super::equations::{Frame, Unknown};
use super::inputs::EquationId;
use crate::budget::Meter;
use crate::circuit::{Input, Node, Numbered, fixpoint};
use crate::error::Halt;
use crate::instance::{ActorSet, Instance, local_actor, local_sets};

/// Equations nested deeper than this go on a work list, so a chain of any length needs little stack.
const INLINE_DEPTH: usize = 48;

pub(super) struct Grounder<'g, 'b> {
    pub(super) compiler: &'g mut Compiler,
    pub(super) instance: &'g Instance,
    pub(super) model: &'g Model,
    pub(super) meter: &'g mut Meter<'b>,
    depth: usize,
}

impl<'g, 'b> Grounder<'g, 'b> {
    pub(super) fn new(compiler: &'g mut Compiler, instance: &'g Instance, meter: &'g mut Meter<'b>) -> Self {
        Grounder { compiler, instance, model: instance.model(), meter, depth: 0 }
    }

    pub(super) fn unknown(&mut self, unknown: Unknown) -> Result<Node, Halt> {
        let equations = &mut self.compiler.equations;
        let number = match equations.numbers.get(&unknown) {
            Some(&number) => number,
            None => {
                let number = EquationId::from_number(equations.system.bodies.len() as u32);
                equations.system.bodies.push(None);
                equations.numbers.insert(unknown.clone(), number);
                // A condition may be negated, so it cannot stay pending.
                let is_condition = match unknown {
                    Unknown::Call(definition, _) => !self.model.definitions[definition].is_stage,
                    Unknown::Present(..) => true,
                    Unknown::Outcome(..) | Unknown::Route(..) | Unknown::AnyRoute(_) => false,
                    Unknown::Control(..) | Unknown::Controlled(..) => false,
                };
                if is_condition || self.depth < INLINE_DEPTH {
                    self.define(number, unknown)?;
                } else {
                    equations.deferred.push((number, unknown));
                }
                number
            }
        };
        let body = self.compiler.equations.system.bodies[number.index()];
        Ok(body.unwrap_or_else(|| self.compiler.circuit.input(Input::Pending(number))))
    }

    pub(super) fn define_deferred(&mut self) -> Result<(), Halt> {
        while let Some((number, unknown)) = self.compiler.equations.deferred.pop() {
            self.define(number, unknown)?;
        }
        Ok(())
    }

    /// Grounds and solves something at a moment of its own, whose equations cannot wait for those under way.
    pub(super) fn apart(&mut self, expr: ExprId, frame: &mut Frame) -> Result<Node, Halt> {
        let waiting = std::mem::take(&mut self.compiler.equations.deferred);
        let term = self.expr(expr, frame)?;
        self.define_deferred()?;
        self.compiler.equations.deferred = waiting;
        fixpoint::solve(&mut self.compiler.circuit, &mut self.compiler.equations.system, term, self.meter)
    }

    fn define(&mut self, number: EquationId, unknown: Unknown) -> Result<(), Halt> {
        self.compiler.equations.count_bytes();
        self.meter.tick(8)?;
        self.depth += 1;
        let body = self.right_side(unknown)?;
        self.depth -= 1;
        self.compiler.equations.system.bodies[number.index()] = Some(body);
        Ok(())
    }

    fn right_side(&mut self, unknown: Unknown) -> Result<Node, Halt> {
        let (model, instance) = (self.model, self.instance);
        match unknown {
            Unknown::Call(definition, mut frame) => self.expr(model.definitions[definition].body, &mut frame),
            Unknown::Outcome(outcome, context) => match model.outcomes[outcome].body {
                Some(body) => self.expr(body, &mut Frame::new(context)),
                None => self.unknown(Unknown::AnyRoute(context)),
            },
            Unknown::AnyRoute(context) => {
                let routes = self.compiler.routes_under(context);
                self.any_of(routes.into_iter().map(|route| Unknown::Route(route, context)))
            }
            Unknown::Route(route, context) => {
                let route = &model.routes[route];
                let parts: Vec<ExprId> = route.when.into_iter().chain([route.body]).collect();
                self.chain(&parts, Node::FALSE, &mut Frame::new(context))
            }
            Unknown::Controlled(actor, context) => {
                self.any_of(instance.controls.over(actor).iter().map(|&control| Unknown::Control(control, context)))
            }
            Unknown::Control(control, context) => self.expr(model.controls[control].by, &mut Frame::new(context)),
            Unknown::Present(class, context) => {
                model.classes[class].when.map_or(Ok(Node::TRUE), |when| self.expr(when, &mut Frame::new(context)))
            }
        }
    }

    fn any_of(&mut self, unknowns: impl Iterator<Item = Unknown>) -> Result<Node, Halt> {
        let operands = unknowns.map(|unknown| self.unknown(unknown)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.compiler.circuit.or(operands))
    }

    pub(super) fn expr(&mut self, expr: ExprId, frame: &mut Frame) -> Result<Node, Halt> {
        self.meter.tick(2)?;
        if !self.compiler.circuit.has_room() {
            self.meter.reserve(usize::MAX)?;
        }
        crate::deeper(|| self.form(&self.model.exprs[expr].kind, frame))
    }

    fn form(&mut self, kind: &ExprKind, frame: &mut Frame) -> Result<Node, Halt> {
        Ok(match kind {
            ExprKind::Constant(value) => Node::constant(*value),
            ExprKind::Actor(actor) => self.acts(*actor, frame)?,
            ExprKind::Bare(local) => self.acts(local_actor(&frame.locals, *local), frame)?,
            ExprKind::Outcome(outcome) => self.outcome(*outcome, frame)?,
            ExprKind::Member(family, keys) => {
                let outcome = self.instance.outcome(*family, keys, &frame.locals, self.meter)?;
                self.outcome(outcome, frame)?
            }
            ExprKind::Call(definition, arguments) => self.call(*definition, arguments, frame)?,
            ExprKind::Not(operand) => {
                let operand = self.expr(*operand, frame)?;
                self.negate(operand)
            }
            ExprKind::And(operands) => self.chain(operands, Node::FALSE, frame)?,
            ExprKind::Or(operands) => self.chain(operands, Node::TRUE, frame)?,
            ExprKind::Implies(condition, then) => match self.expr(*condition, frame)? {
                Node::FALSE => Node::TRUE,
                condition => {
                    let operands = [self.negate(condition), self.expr(*then, frame)?];
                    self.compiler.circuit.or(operands)
                }
            },
            ExprKind::Compare(left, comparison, right) => {
                self.comparison(*left, *comparison, right, frame.context, &frame.locals)?
            }
            ExprKind::OneOf(left, values) => {
                let equal = |right| self.comparison(*left, Comparison::Equal, right, frame.context, &frame.locals);
                let operands = values.iter().map(equal).collect::<Result<Vec<_>, _>>()?;
                self.compiler.circuit.or(operands)
            }
            ExprKind::Subset(part, whole) if self.varies(*part, frame) || self.varies(*whole, frame) => {
                self.stored_subset(*part, *whole, frame)?
            }
            ExprKind::Any(set) if self.varies(*set, frame) => {
                let acting = self.each_acting(*set, frame)?;
                self.compiler.circuit.or(acting)
            }
            ExprKind::All(set) if self.varies(*set, frame) => self.all_acting(*set, frame)?,
            ExprKind::Some(set, body) if self.may_tell_peers_apart(*set, frame) => {
                self.each_choice(*set, *body, frame)?
            }
            ExprKind::Subset(part, whole) => {
                Node::constant(self.members(*part, frame)?.difference(&self.members(*whole, frame)?).is_empty())
            }
            ExprKind::Any(set) => self.quorum(*set, |_| 1, frame)?,
            ExprKind::All(set) => self.quorum(*set, ActorSet::len, frame)?,
            ExprKind::Threshold(need, items) => {
                self.weighted(self.compiler.fixed(need, frame.context, &frame.locals), items, frame)?
            }
            ExprKind::Some(set, body) => self.some(*set, *body, frame)?,
            ExprKind::Match(arms) => self.first_match(arms, frame)?,
            ExprKind::Eventually(goal) => self.eventually(*goal, frame)?,
            ExprKind::Unopposed(veto) => self.unopposed(*veto, frame)?,
        })
    }

    fn outcome(&mut self, outcome: OutcomeId, frame: &Frame) -> Result<Node, Halt> {
        let declared = self.compiler.context(outcome, None);
        let context = self.compiler.environments.along_with(declared, frame.context);
        self.unknown(Unknown::Outcome(outcome, context))
    }

    /// An `and`, which false decides, or an `or`, which true decides.
    fn chain(&mut self, exprs: &[ExprId], decisive: Node, frame: &mut Frame) -> Result<Node, Halt> {
        let mut operands = Vec::with_capacity(exprs.len());
        for &expr in exprs {
            match self.expr(expr, frame)? {
                operand if operand == decisive => return Ok(decisive),
                operand => operands.push(operand),
            }
        }
        let circuit = &mut self.compiler.circuit;
        Ok(if decisive == Node::TRUE { circuit.or(operands) } else { circuit.and(operands) })
    }

    fn call(&mut self, definition: DefinitionId, arguments: &[Argument], frame: &Frame) -> Result<Node, Halt> {
        let locals = match self.run(frame.context) {
            Some(_) => self.bind_in_store(arguments, frame)?,
            None => self.compiler.bind(arguments, frame.context, &frame.locals, frame.parties.is_some(), self.meter)?,
        };
        let mut inner = Frame { locals, ..Frame::new(frame.context) };
        if self.model.definitions[definition].is_stage {
            inner.parties.clone_from(&frame.parties);
            // A chosen actor that the arguments have nothing to do with would only multiply the equations.
            if !frame.chosen.is_empty() {
                let matters =
                    |&actor: &ActorId| local_sets(&inner.locals).any(|set| self.instance.has_peer(set, actor));
                inner.chosen = frame.chosen.iter().filter(matters).collect();
            }
        }
        self.unknown(Unknown::Call(definition, inner))
    }

    fn first_match(&mut self, arms: &[Arm], frame: &mut Frame) -> Result<Node, Halt> {
        let mut reached = Vec::new();
        for arm in arms {
            let guard = arm.guard.map_or(Ok(Node::TRUE), |guard| self.expr(guard, frame))?;
            if guard != Node::FALSE {
                reached.push((guard, self.expr(arm.body, frame)?));
            }
            if guard == Node::TRUE {
                break;
            }
        }
        let mut coverage = Coverage::default();
        let mut blocks: Vec<Vec<(Node, Node)>> = Vec::new();
        for (guard, body) in reached {
            let hull = Hull::of(&self.compiler.circuit, guard);
            match blocks.last_mut().filter(|_| coverage.is_apart_from(&hull)) {
                Some(block) => block.push((guard, body)),
                None => {
                    blocks.push(vec![(guard, body)]);
                    coverage = Coverage::default();
                }
            }
            coverage.add(&hull);
        }
        Ok(blocks.into_iter().rev().fold(Node::FALSE, |later, block| {
            let [(guard, body)] = block[..] else { return self.any_arm(&block, later) };
            if body == later {
                return body;
            }
            // An arm that always holds need not shut the later ones, nor be shut when they always hold.
            let skipped = if body == Node::TRUE { Node::TRUE } else { self.negate(guard) };
            let circuit = &mut self.compiler.circuit;
            let taken = if later == Node::TRUE { body } else { circuit.and([guard, body]) };
            let passed = circuit.and([skipped, later]);
            circuit.or([taken, passed])
        }))
    }

    /// Arms of which no two can match at once need not shut each other.
    fn any_arm(&mut self, arms: &[(Node, Node)], later: Node) -> Node {
        let mut ways: Vec<Node> = arms.iter().map(|&(guard, body)| self.compiler.circuit.and([guard, body])).collect();
        if later != Node::FALSE {
            let skipped: Vec<Node> = arms.iter().map(|arm| self.negate(arm.0)).chain([later]).collect();
            ways.push(self.compiler.circuit.and(skipped));
        }
        self.compiler.circuit.or(ways)
    }

    pub(super) fn negate(&mut self, condition: Node) -> Node {
        assert!(!self.compiler.circuit.reads_pending(condition), "an unsolved requirement is negated");
        if condition.is_constant() {
            return Node::constant(condition == Node::FALSE);
        }
        self.compiler.circuit.dual_remembering(condition, &mut self.compiler.negations)
    }
}
