//! Grounds `eventually` and `unopposed`. Each becomes an ordinary node over members and state, so that every question
//! can be asked of it.
//!
//! Inside an `eventually` the store is free: `store` gives it bits, `sets` reads the sets that those decide, `steps`
//! grounds the actions that write them, and `gather` hands what a goal depends on to [`crate::runs`].

mod finder;
mod gather;
mod invariant;
mod projection;
mod sets;
mod steps;
mod store;

use authlens_grammar::model::ExprId;
use hashbrown::HashMap;

pub(crate) use finder::RunFinder;
pub use invariant::{Assigned, Invariant, InvariantGate};
pub(crate) use sets::GuardedSet;

use super::Context;
use super::environment::Moment;
use super::equations::Frame;
use super::ground::Grounder;
use crate::circuit::Node;
use crate::error::Halt;
use crate::runs::Solver;
use crate::syntax::Side;
use gather::Given;
use invariant::Certifying;

/// What a compiler knows of runs so far.
#[derive(Default)]
pub(super) struct Runs {
    store: store::Store,
    /// By the context that the actions are read under.
    steps: HashMap<Context, steps::Steps>,
    reachable: HashMap<(Node, Context), Node>,
    certifying: Option<Certifying>,
    projections: Option<projection::Projections>,
}

impl Runs {
    /// Drops all that holds a node. A certificate's compiler is not used again after an error.
    pub(super) fn forget(&mut self) {
        *self = Runs::default();
    }
}

impl Grounder<'_, '_> {
    /// Inside an `eventually`, the context that its actions are read under.
    pub(super) fn run(&self, context: Context) -> Option<Context> {
        self.compiler.environments.moment(context).run
    }

    pub(super) fn eventually(&mut self, goal: ExprId, frame: &Frame) -> Result<Node, Halt> {
        let reached = self.with_free_members(|this, extreme| {
            let (goal, run) = this.goal(goal, frame)?;
            if let Some(&known) = this.compiler.runs.reachable.get(&(goal, run)) {
                return Ok(known);
            }
            let reached = match (extreme, &this.compiler.runs.certifying) {
                (Some(each), _) => this.reachable(goal, run, Given::All(each == Node::TRUE))?,
                (None, Some(Certifying::Assuming { .. })) => this.assumed_bound(goal, run)?,
                // With everyone, most guards are constant. Often that shows at little cost that nobody gets there.
                (None, _) => match this.reachable(goal, run, Given::All(true))? {
                    Node::FALSE => Node::FALSE,
                    _ => this.reachable(goal, run, Given::Nothing)?,
                },
            };
            this.compiler.runs.reachable.insert((goal, run), reached);
            Ok(reached)
        });
        if let Err(Halt::Stopped(_)) = reached {
            self.meter.budget().ended_search_at(0);
        }
        reached
    }

    /// The goal in a free store, and the context of the actions.
    fn goal(&mut self, goal: ExprId, frame: &Frame) -> Result<(Node, Context), Halt> {
        let environments = &mut self.compiler.environments;
        let run = environments.read_by(frame.context, Side::System);
        let context = environments.at(frame.context, Moment { run: Some(run), ..environments.moment(run) });
        Ok((self.apart(goal, &mut Frame { locals: frame.locals.clone(), ..Frame::new(context) })?, run))
    }

    fn reachable(&mut self, goal: Node, run: Context, given: Given) -> Result<Node, Halt> {
        let mut gathered = self.gather(goal, run, given)?;
        let mut solver = Solver::new(&mut gathered.system, self.compiler.runs.certifying.is_some());
        let reached = solver.reachable(gathered.goal, self.meter)?;
        let lemmas = solver.lemmas.take().unwrap_or_default();
        let nodes = self.restore(&gathered, &[lemmas.as_flattened(), &[reached]].concat())?;
        let (reached, lemmas) = (nodes[nodes.len() - 1], nodes.as_chunks().0);
        if reached == Node::FALSE || matches!(given, Given::Nothing) {
            self.record_invariant(lemmas, reached);
        }
        Ok(reached)
    }

    /// Whoever does not act for the coalition is an opponent, so the veto fails exactly if its dual holds for those who do.
    pub(super) fn unopposed(&mut self, veto: ExprId, frame: &Frame) -> Result<Node, Halt> {
        let environments = &mut self.compiler.environments;
        let moment = environments.moment(frame.context);
        let opposing = environments.at(frame.context, Moment { is_opposing: true, ..moment });
        let inner = &mut Frame { locals: frame.locals.clone(), ..Frame::new(opposing) };
        let veto = self.with_free_members(|this, _| this.apart(veto, inner))?;
        let failed = self.compiler.circuit.dual_remembering(veto, &mut self.compiler.negations);
        let (cone, mut acts) = (self.compiler.circuit.cone(&[failed]), HashMap::new());
        self.meter.tick(cone.len())?;
        for &node in &cone {
            if let Some(actor) = self.compiler.circuit.as_member(node) {
                let frame = &Frame::new(frame.context);
                acts.insert(node, if moment.has_dropouts { Node::TRUE } else { self.acts(actor, frame)? });
            }
        }
        Ok(self.compiler.circuit.rewrite(&cone, |_, node, _| acts.get(&node).copied()).at(failed))
    }

    /// Opponents and honest people are not the coalition, so they are inputs even where that is a constant.
    fn with_free_members<T>(&mut self, work: impl FnOnce(&mut Self, Option<Node>) -> T) -> T {
        let extreme = self.compiler.extreme.take();
        let result = work(self, extreme);
        self.compiler.extreme = extreme;
        result
    }
}
