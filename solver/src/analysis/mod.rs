//! The questions that can be asked of one scenario.
//!
//! A question is asked in two steps. The first compiles, and yields a value that owns all it needs. The
//! second solves, on any thread. Taking the first steps in order keeps the answers the same for any number
//! of threads.

mod bands;
pub mod certificate;
pub mod diff;
pub mod explain;
pub mod export;
pub mod fix;
pub mod lint;
mod measure;
mod merge;
mod prove;
mod ranked;
mod risk;
mod search;
pub(crate) mod sizes;
mod smallest;
mod stream;
#[cfg(test)]
mod tests;
mod witness;
mod worst_state;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use authlens_grammar::members::Deleted;
use authlens_grammar::model::{Model, OutcomeId, Value, VariableId};
use hashbrown::HashMap;

pub use bands::{Band, BandViews, Overview};
pub use measure::{Measures, Reach, measure};
pub use prove::{Counterexample, Obligation, Vacuity, Verdict, Violation};
pub use ranked::{Ranked, Total, figures_of};
pub use risk::{Cheapest, Importance, Likelihood, Risk, RiskSearch};
pub use search::{Kind, Listing, Query, Search};
pub use sizes::{Sizes, with_sizes_as_states};
pub use stream::{Render, Sets};
pub use witness::{Witness, Witnesses};
pub use worst_state::{WorstState, WorstStateSearch};

use crate::budget::{Budget, Meter};
use crate::check::{Evaluator, Situation};
use crate::compile::{Compiler, RunFinder};
use crate::error::Error;
use crate::instance::{ActorSet, Instance, Membership, Scenario, Structure};
use crate::state::State;
use crate::validate::validate_under;

pub struct Analysis {
    instance: Arc<Instance>,
    finder: Arc<RunFinder>,
    budget: Arc<Budget>,
    shared: Arc<Shared>,
    /// With an open class, the other fields are of the least sizes.
    open: Option<Arc<sizes::Open>>,
    /// Held from this view's first use of the compiler on, since it may remember nodes from then on.
    lease: OnceLock<Arc<()>>,
}

/// What all views of one analysis share.
struct Shared {
    compiler: Mutex<Compiler>,
    /// Alive while some view has a lease.
    leases: Mutex<Weak<()>>,
}

/// Prepares the scenarios of one model. They share what no setting changes, and all their work if no setting differs.
pub struct Analyses {
    model: Arc<Model>,
    structure: Option<Arc<Structure>>,
    known: HashMap<Vec<(VariableId, Value)>, Weak<Shared>>,
}

impl Analyses {
    pub fn of(model: Arc<Model>) -> Self {
        Analyses { model, structure: None, known: HashMap::new() }
    }

    /// Fails as invalid if the scenario admits no state.
    pub fn under(&mut self, scenario: &Scenario, budget: Arc<Budget>) -> Result<Analysis, Error> {
        let meter = &mut Meter::new(&budget);
        let structure = self.structure.take().map_or_else(|| Structure::new(self.model.clone(), meter), Ok)?;
        let instance = Arc::new(Instance::new(self.structure.insert(structure), scenario));
        let known = self.known.entry(instance.settings.clone()).or_default();
        let shared = match known.upgrade() {
            Some(shared) => shared,
            None => Arc::new(Shared {
                compiler: Mutex::new(Compiler::new(instance.clone(), meter)?),
                leases: Mutex::default(),
            }),
        };
        *known = Arc::downgrade(&shared);
        let open =
            || sizes::Open { model: self.model.clone(), scenario: scenario.clone(), stand_ins: Mutex::default() };
        Ok(Analysis {
            open: (!self.model.open.is_empty()).then(|| Arc::new(open())),
            finder: Arc::new(RunFinder::new(instance.clone())),
            instance,
            budget,
            shared,
            lease: OnceLock::new(),
        })
    }
}

impl Analysis {
    /// Fails as invalid if the scenario admits no state.
    pub fn new(model: Arc<Model>, scenario: &Scenario, budget: Arc<Budget>) -> Result<Analysis, Error> {
        Analyses::of(model).under(scenario, budget)
    }

    /// Frees what its questions have compiled, unless `next` would compile the same. No comparison may be under way.
    pub fn make_way_for(&self, next: &Analysis) {
        if !Arc::ptr_eq(&self.shared, &next.shared) {
            self.compiler().reset();
        }
    }

    /// A view that shares the compiled circuit, and whose questions spend `budget`. Under a limit on held bytes,
    /// that is a renewal of the first budget, which the circuit counts against.
    pub fn with_budget(&self, budget: Arc<Budget>) -> Analysis {
        let (instance, finder) = (self.instance.clone(), self.finder.clone());
        Analysis {
            instance,
            finder,
            budget,
            shared: self.shared.clone(),
            open: self.open.clone(),
            lease: OnceLock::new(),
        }
    }

    /// The same scenario, with some rows deleted from the system. Fails as invalid if the model then is.
    fn without(&self, deleted: Deleted) -> Result<Analysis, Error> {
        self.require_sizes("deleting rows")?;
        let (meter, membership) = (&mut Meter::new(&self.budget), Membership::without(self.model(), Some(deleted)));
        validate_under(self.model(), &membership, meter)?;
        let instance = Arc::new(self.instance.with_membership(membership, meter)?);
        let shared = Shared { compiler: Mutex::new(Compiler::new(instance.clone(), meter)?), leases: Mutex::default() };
        let finder = Arc::new(RunFinder::new(instance.clone()));
        Ok(Analysis {
            instance,
            finder,
            budget: self.budget.clone(),
            shared: Arc::new(shared),
            open: None,
            lease: OnceLock::new(),
        })
    }

    pub fn model(&self) -> &Model {
        self.instance.model()
    }

    pub fn suffices(&self, outcome: OutcomeId, coalition: &ActorSet) -> Result<bool, Error> {
        Ok(self
            .witnesses(outcome, Kind::Coalitions)?
            .without_runs()
            .of(&coalition.iter().collect::<Vec<_>>())?
            .is_some())
    }

    /// Whether the coalition realises the outcome in this one state, which must be admissible for that.
    /// `None`: deciding takes more than `steps`.
    pub fn realises_in(
        &self,
        state: &State,
        outcome: OutcomeId,
        coalition: &ActorSet,
        steps: u64,
    ) -> Result<Option<bool>, Error> {
        self.require_sizes("a question about one state")?;
        Ok(Meter::new(&self.budget).within(steps, |meter| {
            let mut evaluator = Evaluator::new(Situation::new(&*self.finder, state, coalition), meter);
            Ok(evaluator.state_is_admissible()? && evaluator.realises(outcome)?)
        })?)
    }

    fn compiler(&self) -> MutexGuard<'_, Compiler> {
        let compiler = self.shared.compiler.lock().unwrap_or_else(|poisoned| {
            self.shared.compiler.clear_poison();
            let mut compiler = poisoned.into_inner();
            compiler.recover();
            compiler
        });
        self.lease.get_or_init(|| {
            let mut leases = self.shared.leases.lock().unwrap_or_else(PoisonError::into_inner);
            let lease = leases.upgrade().unwrap_or_default();
            *leases = Arc::downgrade(&lease);
            lease
        });
        compiler
    }
}

impl Drop for Analysis {
    /// What this view's questions compiled is only a cache, and must not take the room of the next question.
    fn drop(&mut self) {
        let has_other_views = Arc::strong_count(&self.shared) > 1;
        if self.lease.get().is_some() && has_other_views && self.budget.is_short_of_room() {
            // Leases are only taken under this lock.
            let mut compiler = self.compiler();
            if self.lease.get().is_some_and(|lease| Arc::strong_count(lease) == 1) {
                compiler.reset();
            }
        }
    }
}
