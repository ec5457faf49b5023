//! The runs and vetoes in an explanation: who takes each step, and what it changes.

use authlens_grammar::Span;
use authlens_grammar::model::{ActionId, Binding, ExprId, GroupId, Model, OutcomeId, Value, VariableId};

use super::outline::NodeId;
use super::reasons::Reasons;
use super::step::{Detail, Reason};
use crate::budget::Meter;
use crate::check::{Replayed, Scope, Situation};
use crate::error::Halt;
use crate::instance::{ActorSet, Instance, Store};

/// Steps from the initial store, which the plain evaluator has replayed.
#[derive(Clone, Debug)]
pub struct Run {
    /// Of the goal that it reaches.
    pub goal: Span,
    pub steps: Vec<RunStep>,
}

#[derive(Clone, Debug)]
pub struct RunStep {
    pub action: ActionId,
    pub binding: Binding,
    /// The principals who meet its requirement. For a routine action they need not be in the coalition.
    pub by: ActorSet,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub enum Change {
    Value(VariableId, Value),
    Joined(GroupId, ActorSet),
    Left(GroupId, ActorSet),
}

impl RunStep {
    /// A member's name or a row's key, for each parameter.
    pub fn arguments(&self, model: &Model) -> Vec<String> {
        let binders = model.actions[self.action].binders.iter().flat_map(|&binders| &model.binders[binders].list);
        binders.zip(&self.binding).map(|(binder, &number)| model.key(binder.source, number)).collect()
    }
}

/// For a coalition that realises the outcome.
pub(crate) fn runs_relied_on(situation: Situation, outcome: OutcomeId, meter: &mut Meter) -> Result<Vec<Run>, Halt> {
    if !situation.values.instance.model().has_runs_or_vetoes {
        return Ok(Vec::new());
    }
    Ok(Reasons::new(situation, meter).of_outcome(outcome)?.runs)
}

impl<'e: 'm, 'm> Reasons<'e, 'm, '_> {
    pub(super) fn eventually(&mut self, parent: NodeId, span: Span, goal: ExprId, scope: &Scope) -> Result<(), Halt> {
        let Some(run) = self.evaluator.run_to(goal, scope)? else {
            self.graph.add(parent, Reason::Eventually(0), span);
            return Ok(());
        };
        let (Replayed { steps, stores }, situation, model) = (&*run, self.evaluator.situation, self.model);
        let (node, mut shown) = (self.graph.add(parent, Reason::Eventually(steps.len()), span), Vec::new());
        for (position, taken) in steps.iter().enumerate() {
            let (action, now) = (&model.actions[taken.action], self.instance.in_store(&stores[position]));
            let reasons = Reasons::new(situation.at(&now).taking(action), self.evaluator.meter());
            let why = reasons.of_all(action.when.into_iter().chain(action.requirement), &taken.scope(model, scope))?;
            let changes = changes(&now, &stores[position + 1], self.evaluator.meter())?;
            let step = RunStep { action: taken.action, binding: taken.binding.clone(), by: why.members(), changes };
            let line = self.graph.add(node, Reason::Taken(position + 1, step.clone()), action.name.span);
            if self.opened == Some(position + 1) {
                let mut tree = why.tree(Detail::Full, self.evaluator.meter())?;
                for step in tree.steps.iter_mut().filter(|_| action.is_routine) {
                    if let Reason::Members(actors) | Reason::Controlled(actors) = &step.reason {
                        step.reason = Reason::InGoodFaith(actors.clone());
                    }
                }
                self.graph.graft(line, tree);
            }
            shown.push(step);
        }
        let last = self.instance.in_store(&stores[steps.len()]);
        let why = Reasons::new(situation.at(&last), self.evaluator.meter()).of_all([goal], &scope.enclosed())?;
        self.graph.graft(node, why.tree(Detail::Full, self.evaluator.meter())?);
        self.graph.runs.push(Run { goal: model.exprs[goal].span, steps: shown });
        Ok(())
    }

    pub(super) fn unopposed(&mut self, parent: NodeId, span: Span, veto: ExprId, scope: &Scope) -> Result<(), Halt> {
        let mut enough = ActorSet::default();
        if !self.graph.holds {
            let (opponents, situation) = (self.evaluator.opponents(scope)?, self.evaluator.situation);
            let reasons = Reasons::new(Situation { coalition: &opponents, ..situation }, self.evaluator.meter());
            enough = reasons.of_all([veto], &scope.enclosed())?.members();
        }
        self.graph.add(parent, Reason::Unopposed(enough), span);
        Ok(())
    }
}

fn changes(before: &Instance, after: &Store, meter: &mut Meter) -> Result<Vec<Change>, Halt> {
    let values = after.values.iter().filter(|&(&var, &value)| before.value(var, None) != value);
    let mut changes: Vec<Change> = values.map(|(&var, &value)| Change::Value(var, value)).collect();
    for (&group, members) in &after.groups {
        let earlier = before.read(false, meter, |reader| reader.group(group))?;
        let (joined, left) = (members.difference(&earlier), earlier.difference(members));
        changes.extend((!joined.is_empty()).then_some(Change::Joined(group, joined)));
        changes.extend((!left.is_empty()).then_some(Change::Left(group, left)));
    }
    Ok(changes)
}
