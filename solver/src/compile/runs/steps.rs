//! Grounds actions. Only the steps that can write a bit which was asked about are ever ground.

use std::collections::BTreeMap;

use authlens_grammar::model::{
    ActionId, ActorId, Binding, ExprId, ExprKind, Local, Model, Operation, SetKind, Source, Update, VariableId,
};
use authlens_grammar::walk::Piece;
use hashbrown::{HashMap, HashSet};

use super::projection::Projections;
use super::store::Slot;
use crate::budget::{Meter, Reservation};
use crate::circuit::{Gate, Input, Node};
use crate::compile::environment::Moment;
use crate::compile::equations::Frame;
use crate::compile::ground::Grounder;
use crate::compile::{Context, Quantity};
use crate::error::Halt;
use crate::instance::Bound;
use crate::runs::{Effect, Literal, Step};

/// An estimate for a step with one effect, with its entries in the tables.
const BYTES_PER_STEP: usize = 160;

/// The steps that are ground under one context. A step's kind is its action's number.
pub(super) struct Steps {
    /// With a free store.
    context: Context,
    pub(super) all: Vec<(Step, Binding)>,
    /// By bit: the positions of the steps with an effect on it.
    writers: HashMap<u32, Vec<u32>>,
    /// For each var and var group, the effects on it, by their actions and their positions there.
    effects: HashMap<Piece, Vec<(ActionId, usize)>>,
    actions: HashMap<ActionId, Progress>,
    /// What nodes are if everyone takes part.
    for_everyone: HashMap<Node, Node>,
    reservation: Reservation,
}

/// How far one action is ground.
struct Progress {
    is_complete: bool,
    /// For an action with one parameter, the members that have their step.
    members: HashSet<u32>,
    /// The parts of its guard that read a parameter, each with whether it is of the requirement.
    own: Vec<(ExprId, bool)>,
    /// What the other parts ask.
    shared: Vec<Node>,
    guards: Vec<Node>,
}

impl Steps {
    fn new(model: &Model, context: Context, meter: &Meter) -> Self {
        let mut effects = HashMap::<_, Vec<_>>::new();
        for (id, action) in model.actions.iter() {
            action
                .effects
                .iter()
                .enumerate()
                .for_each(|(at, it)| effects.entry(it.target()).or_default().push((id, at)));
        }
        let (all, writers, actions, for_everyone) = Default::default();
        Steps {
            context,
            all,
            writers,
            effects,
            actions,
            for_everyone,
            reservation: Reservation::new(meter.budget(), 0),
        }
    }
}

impl Grounder<'_, '_> {
    /// Lends out the steps of a run. Grounding one never comes back here, since no action reaches an `eventually`.
    pub(super) fn with_steps<T>(&mut self, run: Context, work: impl FnOnce(&mut Self, &mut Steps) -> T) -> T {
        let environments = &mut self.compiler.environments;
        let context = environments.at(run, Moment { run: Some(run), ..environments.moment(run) });
        let mut steps =
            self.compiler.runs.steps.remove(&run).unwrap_or_else(|| Steps::new(self.model, context, self.meter));
        let result = work(self, &mut steps);
        self.compiler.runs.steps.insert(run, steps);
        result
    }

    /// The positions of all steps that can make a literal hold.
    pub(super) fn makers(&mut self, steps: &mut Steps, literal: Literal) -> Result<Vec<u32>, Halt> {
        let (target, member) = match self.compiler.slot(literal.bit).expect("a step writes a bit of the store") {
            Slot::Member(group, actor) => (Piece::Group(*group), Some(*actor)),
            Slot::Value(var, _) => (Piece::Variable(*var), None),
        };
        for (id, position) in steps.effects.get(&target).cloned().unwrap_or_default() {
            self.meter.tick(1)?;
            let action = &self.model.actions[id];
            let is_own = match action.effects[position].update {
                Update::Members(_, Operation::Add, _) if !literal.value => continue,
                Update::Members(_, Operation::Remove, _) if literal.value => continue,
                Update::Members(_, Operation::Assign, _) if !literal.value => false,
                Update::Members(.., set) => matches!(self.model.sets[set].kind, SetKind::Local(Local(0))),
                Update::Value(..) => false,
            };
            let has_one_parameter = action.binders.is_some_and(|binders| self.model.binders[binders].list.len() == 1);
            self.ground_action(steps, id, member.filter(|_| is_own && has_one_parameter))?;
        }
        let makes = |&&step: &&u32| {
            steps.all[step as usize].0.effect_on(literal.bit).is_some_and(|it| it.making(literal.value) != Node::FALSE)
        };
        Ok(steps.writers.get(&literal.bit).into_iter().flatten().filter(makes).copied().collect())
    }

    /// The guards of all the steps of an action.
    pub(super) fn guards(&mut self, steps: &mut Steps, id: ActionId) -> Result<Vec<Node>, Halt> {
        self.ground_action(steps, id, None)?;
        Ok(steps.actions[&id].guards.clone())
    }

    /// All its steps, or only that for one member.
    fn ground_action(&mut self, steps: &mut Steps, id: ActionId, only: Option<ActorId>) -> Result<(), Halt> {
        let mut progress = steps.actions.remove(&id).map_or_else(|| self.begin_action(steps, id), Ok)?;
        let (model, binders) = (self.model, self.model.actions[id].binders);
        let (bindings, width) = match (binders, only) {
            _ if progress.is_complete => (Vec::new(), 1),
            (None, _) => (vec![0], 1),
            (Some(_), Some(member)) => (vec![member.0], 1),
            (Some(binders), None) => {
                let all = self.instance.read(false, self.meter, |reader| reader.possible()?.bindings(binders))?;
                (all, model.binders[binders].list.len())
            }
        };
        for binding in bindings.chunks(width).filter(|binding| width > 1 || progress.members.insert(binding[0])) {
            let frame = &mut Frame::new(steps.context);
            let mut guard = binders.map_or(Ok(Vec::new()), |binders| self.bind_members(binders, binding, frame))?;
            let when = binders.and_then(|binders| model.binders[binders].when).filter(|_| only.is_some());
            for (expr, is_requirement) in when.map(|when| (when, false)).into_iter().chain(progress.own.iter().copied())
            {
                if !guard.contains(&Node::FALSE) {
                    guard.push(self.guard_part(steps, id, expr, is_requirement, frame)?);
                }
            }
            let guard = self.conjunction(guard.into_iter().chain(progress.shared.iter().copied()));
            if guard != Node::FALSE {
                let effects = self.effects(id, frame)?;
                effects.iter().for_each(|it| steps.writers.entry(it.bit).or_default().push(steps.all.len() as u32));
                steps.reservation.grow(BYTES_PER_STEP + 2 * size_of_val(&*effects));
                progress.guards.push(guard);
                let binding = if binders.is_some() { binding.into() } else { Binding::default() };
                steps.all.push((Step { kind: id.index() as u32, guard, effects }, binding));
            }
        }
        progress.is_complete |= only.is_none();
        steps.actions.insert(id, progress);
        Ok(())
    }

    fn begin_action(&mut self, steps: &mut Steps, id: ActionId) -> Result<Progress, Halt> {
        let (model, action) = (self.model, &self.model.actions[id]);
        let sources = action.binders.iter().flat_map(|&binders| &model.binders[binders].list);
        // No shared part reads these.
        let unread = |source| match source {
            Source::Rows(_) => Bound::Value(Quantity::Known(0)),
            Source::Members(_) => Bound::Set(Default::default()),
        };
        let frame = &mut Frame { locals: sources.map(|it| unread(it.source)).collect(), ..Frame::new(steps.context) };
        let (mut own, mut shared) = (Vec::new(), Vec::new());
        // A certificate takes nobody's word that an action is never taken.
        if self.compiler.runs.certifying.is_none() {
            let projections = self.compiler.runs.projections.get_or_insert_with(|| Projections::new(model));
            shared.extend(projections.rules_out(self.instance, id, self.meter)?.then_some(Node::FALSE));
        }
        let mut open: Vec<_> =
            action.requirement.map(|it| (it, true)).into_iter().chain(action.when.map(|it| (it, false))).collect();
        while let Some((expr, is_requirement)) = open.pop().filter(|_| !shared.contains(&Node::FALSE)) {
            let is_parameter = |local: &Local| (local.0 as usize) < frame.locals.len();
            if let ExprKind::And(operands) = &model.exprs[expr].kind {
                open.extend(operands.iter().rev().map(|&operand| (operand, is_requirement)));
            } else if model.free_locals(Piece::Expr(expr)).iter().any(is_parameter) {
                own.push((expr, is_requirement));
            } else {
                shared.push(self.guard_part(steps, id, expr, is_requirement, frame)?);
            }
        }
        Ok(Progress {
            is_complete: shared.contains(&Node::FALSE),
            members: HashSet::new(),
            own,
            shared,
            guards: Vec::new(),
        })
    }

    fn guard_part(
        &mut self,
        steps: &mut Steps,
        id: ActionId,
        expr: ExprId,
        is_requirement: bool,
        frame: &mut Frame,
    ) -> Result<Node, Halt> {
        let node = self.apart(expr, frame)?;
        let has_dropouts = self.compiler.environments.moment(frame.context).has_dropouts;
        if !is_requirement || !self.model.actions[id].is_routine || has_dropouts {
            return Ok(node);
        }
        let everyone = |input| matches!(input, Input::Member(_)).then_some(true);
        Ok(self.compiler.circuit.assign_remembering(node, everyone, &mut steps.for_everyone))
    }

    /// Narrow conjunctions are merged, so that the steps of an action plainly share what they all ask.
    fn conjunction(&mut self, parts: impl Iterator<Item = Node>) -> Node {
        const WIDEST_MERGED: usize = 8;
        let (circuit, mut operands) = (&mut self.compiler.circuit, Vec::new());
        for part in parts {
            let is_merged = circuit.gate(part) == Gate::And && circuit.operands(part).len() <= WIDEST_MERGED;
            operands.extend_from_slice(if is_merged { circuit.operands(part) } else { std::slice::from_ref(&part) });
        }
        circuit.and(operands)
    }

    fn effects(&mut self, id: ActionId, frame: &mut Frame) -> Result<Box<[Effect]>, Halt> {
        let (mut bits, mut vars) = (BTreeMap::<u32, [Node; 2]>::new(), BTreeMap::<VariableId, Vec<_>>::new());
        for effect in &self.model.actions[id].effects {
            let when = effect.when.map_or(Ok(Node::TRUE), |when| self.expr(when, frame))?;
            let (group, how, set) = match &effect.update {
                _ if when == Node::FALSE => continue,
                Update::Value(var, value) => {
                    vars.entry(*var)
                        .or_default()
                        .push((when, self.compiler.fixed(value, frame.context, &frame.locals)));
                    continue;
                }
                &Update::Members(group, how, set) => (group, how, set),
            };
            let (possible, mut named) = (self.possible_members(group)?, self.guarded(set, frame)?);
            named.retain(|member| possible.contains(member.0));
            if how == Operation::Assign {
                let unnamed = possible.difference(&named.iter().map(|member| member.0).collect());
                named.extend(unnamed.iter().map(|actor| (actor, Node::FALSE)));
            }
            self.meter.tick(4 * named.len())?;
            for (actor, is_named) in named {
                let [leaves, joins] = match how {
                    Operation::Assign => [self.negate(is_named), is_named],
                    Operation::Add => [Node::FALSE, is_named],
                    Operation::Remove => [is_named, Node::FALSE],
                };
                let now = [leaves, joins].map(|it| self.compiler.circuit.and([when, it]));
                let makes = bits.entry(self.compiler.bit(Slot::Member(group, actor))).or_default();
                *makes = [0, 1].map(|value| {
                    let spared = self.negate(now[1 - value]);
                    let earlier = self.compiler.circuit.and([makes[value], spared]);
                    self.compiler.circuit.or([now[value], earlier])
                });
            }
        }
        for (var, assignments) in vars {
            self.assignments(var, assignments, frame.context, &mut bits)?;
        }
        let effects = bits.into_iter().map(|(bit, makes)| Effect { bit, makes });
        Ok(effects.filter(|effect| effect.makes != [Node::FALSE; 2]).collect())
    }

    /// Of the assignments to one var whose `when` holds, the last counts.
    fn assignments(
        &mut self,
        var: VariableId,
        assignments: Vec<(Node, Quantity)>,
        context: Context,
        bits: &mut BTreeMap<u32, [Node; 2]>,
    ) -> Result<(), Halt> {
        let (mut none_later, mut ways) = (Node::TRUE, HashMap::<Quantity, Vec<Node>>::new());
        for (when, value) in assignments.into_iter().rev() {
            ways.entry(value).or_default().push(self.compiler.circuit.and([when, none_later]));
            let skipped = self.negate(when);
            none_later = self.compiler.circuit.and([skipped, none_later]);
        }
        let (any, run) = (self.negate(none_later), self.run(context).expect("an action is ground inside a run"));
        for value in self.compiler.later_values(var, run).iter() {
            self.meter.tick(8)?;
            let is_given = self.compiler.circuit.or(ways.remove(value).unwrap_or_default());
            let is_passed_over = self.negate(is_given);
            let is_lost = if is_given == any { Node::FALSE } else { self.compiler.circuit.and([any, is_passed_over]) };
            bits.insert(self.compiler.bit(Slot::Value(var, value.clone())), [is_lost, is_given]);
        }
        Ok(())
    }
}
