//! Replays a run on the model itself, and reads a veto.

use std::sync::Arc;

use authlens_grammar::model::{ActionId, ActorId, Binding, ExprId, Model, Operation, Source, Update};

use super::evaluate::Evaluator;
use super::scope::{Scope, Situation, Valuation};
use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::{ActorSet, Instance, Store};

/// One step of a run.
#[derive(Clone, Debug)]
pub(crate) struct Taken {
    pub(crate) action: ActionId,
    pub(crate) binding: Binding,
}

/// What a run is wanted for.
#[derive(Clone, Copy)]
pub(crate) struct Quest<'q> {
    pub(crate) goal: ExprId,
    pub(crate) scope: &'q Scope,
    pub(crate) values: Valuation<'q>,
    pub(crate) coalition: &'q ActorSet,
    pub(crate) has_dropouts: bool,
}

/// A scenario, with someone who searches it for runs.
pub(crate) trait Guide {
    fn instance(&self) -> &Instance;

    fn shortest_run(&self, quest: Quest, meter: &mut Meter) -> Result<Option<Vec<Taken>>, Halt>;
}

/// A run that has been found right.
pub(crate) struct Replayed {
    pub(crate) steps: Vec<Taken>,
    /// The store before each step, and then the last.
    pub(crate) stores: Vec<Store>,
}

impl Taken {
    /// That of its action's `when`, requirement and effects.
    pub(crate) fn scope(&self, model: &Model, around: &Scope) -> Scope {
        let binders = model.actions[self.action].binders.iter().flat_map(|&binders| &model.binders[binders].list);
        let locals = binders.zip(&self.binding).map(|(binder, &number)| binder.source.bound(number)).collect();
        Scope { locals, context: around.context, in_person: false }
    }
}

impl Evaluator<'_, '_> {
    /// A shortest run after which the coalition meets `goal`.
    pub(crate) fn run_to(&mut self, goal: ExprId, scope: &Scope) -> Result<Option<Arc<Replayed>>, Halt> {
        let key = (goal, scope.enclosed());
        if let Some(known) = self.runs.get(&key) {
            return Ok(known.clone());
        }
        let (situation, scope) = (self.situation, &key.1);
        let Situation { values, coalition, has_dropouts, guide } = situation;
        let run = match guide.shortest_run(Quest { goal, scope, values, coalition, has_dropouts }, self.meter())? {
            Some(steps) => Some(Arc::new(replay(situation, steps, (goal, scope), self.meter())?)),
            None => None,
        };
        self.runs.insert(key, run.clone());
        Ok(run)
    }

    /// The principals who do not act for the coalition, and may stand against it.
    pub(crate) fn opponents(&mut self, scope: &Scope) -> Result<ActorSet, Halt> {
        let everyone = self.situation.values.instance.everyone();
        match self.situation.has_dropouts {
            true => Ok(ActorSet::default()),
            false => Ok(everyone.difference(&self.acting_among(everyone, &scope.enclosed())?)),
        }
    }

    pub(super) fn is_opposed(&mut self, veto: ExprId, scope: &Scope) -> Result<bool, Halt> {
        let (opponents, situation) = (self.opponents(scope)?, self.situation);
        Evaluator::new(Situation { coalition: &opponents, ..situation }, self.meter()).holds(veto, &scope.enclosed())
    }
}

fn replay(
    situation: Situation,
    steps: Vec<Taken>,
    (goal, scope): (ExprId, &Scope),
    meter: &mut Meter,
) -> Result<Replayed, Halt> {
    let (initial, mut stores) = (situation.values.instance, vec![Store::default()]);
    for (position, taken) in steps.iter().enumerate() {
        let now = initial.in_store(&stores[position]);
        let next =
            step(situation.at(&now), taken, &taken.scope(initial.model(), scope), stores[position].clone(), meter)?;
        stores.push(next.expect("each step of a run that was found can be taken"));
    }
    let last = initial.in_store(&stores[steps.len()]);
    assert!(Evaluator::new(situation.at(&last), meter).holds(goal, scope)?, "a run that was found misses its goal");
    Ok(Replayed { steps, stores })
}

/// The store after the step. `None`: it cannot be taken.
fn step(
    situation: Situation,
    taken: &Taken,
    scope: &Scope,
    mut store: Store,
    meter: &mut Meter,
) -> Result<Option<Store>, Halt> {
    let (now, model) = (situation.values.instance, situation.values.instance.model());
    let (action, binders) =
        (&model.actions[taken.action], model.actions[taken.action].binders.map(|it| &model.binders[it]));
    for (position, binder) in binders.iter().flat_map(|binders| binders.list.iter().enumerate()) {
        if let Source::Members(set) = binder.source
            && !now
                .members_for(false, set, &scope.locals[..position], meter)?
                .contains(ActorId(taken.binding[position]))
        {
            return Ok(None);
        }
    }
    let mut evaluator = Evaluator::new(situation.taking(action), meter);
    for expr in [binders.and_then(|binders| binders.when), action.when, action.requirement].into_iter().flatten() {
        if !evaluator.holds(expr, scope)? {
            return Ok(None);
        }
    }
    for effect in &action.effects {
        match &effect.update {
            _ if !effect.when.map_or(Ok(true), |when| evaluator.holds(when, scope))? => {}
            Update::Value(var, value) => _ = store.values.insert(*var, evaluator.fixed(value, scope)),
            &Update::Members(group, how, set) => {
                let before = || now.read(false, evaluator.meter(), |reader| reader.group(group));
                let before = store.groups.remove(&group).map_or_else(before, Ok)?;
                let named = now.members_for(false, set, &scope.locals, evaluator.meter())?;
                let after = match how {
                    Operation::Assign => named,
                    Operation::Add => before.union(&named),
                    Operation::Remove => before.difference(&named),
                };
                store.groups.insert(group, after);
            }
        }
    }
    Ok(Some(store))
}
