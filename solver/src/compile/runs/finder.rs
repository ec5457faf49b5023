//! Finds a shortest run for one coalition in one state, and the actions that no run takes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use authlens_grammar::model::{ActionId, ExprId, Value, VariableId, VariableKind};

use super::gather::Given;
use crate::budget::Meter;
use crate::check::{Guide, Quest, Request, Scope, Taken};
use crate::circuit::Node;
use crate::compile::equations::Frame;
use crate::compile::ground::Grounder;
use crate::compile::{Compiler, Context, Quantity};
use crate::error::{Error, Halt};
use crate::instance::{ActorSet, Bound, Instance};
use crate::runs::Solver;

/// The recheck and the explanation of one answer ask for the same few runs.
const MOST_REMEMBERED: usize = 16;

/// Its runs do not depend on what it was asked before, so threads may share it.
pub(crate) struct RunFinder {
    instance: Arc<Instance>,
    /// Whoever searches takes it out, or makes another.
    compiler: Mutex<Option<Compiler>>,
    found: Mutex<VecDeque<(Key, Option<Vec<Taken>>)>>,
}

/// A [`Quest`] that owns its parts.
type Key = (ExprId, Scope, Vec<(VariableId, Value)>, ActorSet, bool);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RunFinder {
    pub(crate) fn new(instance: Arc<Instance>) -> Self {
        RunFinder { instance, compiler: Mutex::default(), found: Mutex::default() }
    }
}

impl Guide for RunFinder {
    fn instance(&self) -> &Instance {
        &self.instance
    }

    fn shortest_run(&self, quest: Quest, meter: &mut Meter) -> Result<Option<Vec<Taken>>, Halt> {
        let model = self.instance.model();
        let states = model.variables.ids().filter(|&id| model.variables[id].kind == VariableKind::State);
        let values = states
            .map(|id| (id, quest.values.state.value(model, id)))
            .chain(quest.values.varied.iter().copied())
            .collect();
        let key = (quest.goal, quest.scope.clone(), values, quest.coalition.clone(), quest.has_dropouts);
        if let Some((_, run)) = locked(&self.found).iter().find(|found| found.0 == key) {
            return Ok(run.clone());
        }
        let idle = locked(&self.compiler).take();
        let mut compiler = match idle.map_or_else(|| Compiler::new(self.instance.clone(), meter), Ok) {
            Ok(compiler) => compiler,
            Err(Error::Stopped(stopped)) => return Err(stopped.into()),
            // The scenario has been compiled before, so only an allowance can have ended this.
            Err(Error::Invalid(_) | Error::Internal(_)) => {
                return Err(meter.check_allowance().expect_err("a scenario compiles twice"));
            }
        };
        let run = compiler.shortest_run(quest, meter)?;
        *locked(&self.compiler) = Some(compiler);
        let mut found = locked(&self.found);
        found.push_front((key, run.clone()));
        found.truncate(MOST_REMEMBERED);
        Ok(run)
    }
}

impl Compiler {
    /// After an error the compiler must not be used again.
    fn shortest_run(&mut self, quest: Quest, meter: &mut Meter) -> Result<Option<Vec<Taken>>, Halt> {
        let varied = |request: Request| if request.is_varied { quest.values.varied } else { &[] };
        let context = quest.scope.context.map_or_else(Context::default, |it| self.context_with(it.outcome, varied(it)));
        let context = if quest.has_dropouts { self.with_dropouts(context) } else { context };
        let local = |local: &Bound| match local {
            Bound::Set(set) => Bound::Set(set.clone()),
            Bound::Value(value) => Bound::Value(Quantity::Known(*value)),
        };
        let frame = Frame { locals: quest.scope.locals.iter().map(local).collect(), ..Frame::new(context) };
        let instance = self.instance.clone();
        let mut grounder = Grounder::new(self, &instance, meter);
        let (goal, run) = grounder.goal(quest.goal, &frame)?;
        let mut gathered = grounder.gather(goal, run, Given::Exactly(quest.coalition, quest.values.state))?;
        let run = Solver::new(&mut gathered.system, false).shortest_run(gathered.goal, meter)?;
        let taken = |step: u32| {
            let (action, binding) = gathered.steps[step as usize].clone();
            Taken { action, binding }
        };
        Ok(run.map(|run| run.into_iter().map(taken).collect()))
    }

    /// The states in which everyone together can come to take an action, under the attributes of `context`.
    pub(crate) fn takes(&mut self, action: ActionId, context: Context, meter: &mut Meter) -> Result<Node, Halt> {
        self.ground(meter, |grounder| {
            grounder.with_free_members(|grounder, _| {
                let guards = grounder.with_steps(context, |grounder, steps| grounder.guards(steps, action))?;
                // The first step often settles it, at a small part of the cost.
                let mut found = Vec::new();
                for guards in [&guards[..guards.len().min(1)], &guards[guards.len().min(1)..]] {
                    let goal = grounder.compiler.circuit.or(guards.iter().copied());
                    match grounder.reachable(goal, context, Given::All(true))? {
                        Node::TRUE => return Ok(Node::TRUE),
                        states => found.push(states),
                    }
                }
                Ok(grounder.compiler.circuit.or(found))
            })
        })
    }
}
