//! Questions about open classes, answered for all sizes at once.
//!
//! They are put to the model's stand-ins, whose existence is a part of the state. A stand-in inside the coalition is
//! always a member, and one outside it never is, so the state also says how many unnamed members take part.

mod claims;
mod coalitions;
mod counting;
mod tipping;

use std::sync::{Arc, Mutex, PoisonError};

use authlens_grammar::model::{ClassId, Model, Value, VariableId};
use authlens_grammar::sizes::{Cutoff, Cutoffs, Obstacle, StandIns};

use super::Analysis;
use crate::error::{Error, Stopped};
use crate::instance::Scenario;
pub(super) use claims::OpenClaim;
pub(super) use coalitions::OpenWitnesses;
use counting::Counting;

/// A size for each open class, in declaration order.
pub type Sizes = Vec<(ClassId, u64)>;

/// Up to this many members in all, a counterexample is also replayed on the model itself, and explained.
const MOST_SPELLED_OUT: u64 = 20_000;

/// What the analysis of a model with open classes has besides that of its least sizes.
pub(super) struct Open {
    pub(super) model: Arc<Model>,
    pub(super) scenario: Scenario,
    /// Made on first use.
    pub(super) stand_ins: Mutex<Option<(Analysis, Arc<Counting>)>>,
}

/// The cut-offs under any settings, or the reason that there are none.
pub(crate) fn cutoffs(model: &Model, most: impl Fn(VariableId) -> Option<Value>) -> Result<Cutoffs, Error> {
    let most = |variable| most(variable).unwrap_or(model.variables[variable].ty.bounds().1);
    model.cutoffs(most).map_err(|obstacle| match obstacle {
        Obstacle::Actions => Error::Invalid(vec![model.needs_sizes("a model with actions")]),
        Obstacle::Family(span) => {
            Error::Invalid(vec![model.needs_sizes("a family over an open class").at(span, "this ranges over one")])
        }
        Obstacle::Unbounded(_) => Stopped::NoCutoff.into(),
    })
}

/// Closed models in which each open class has a state variable for its size. A class of one name has the same largest
/// size in all, past which no comparison of them changes. `what` names the question, should that size be too large.
pub fn with_sizes_as_states<const N: usize>(models: [&Model; N], what: &str) -> Result<[Option<Model>; N], Error> {
    /// Each member up to the cut-off is spelled out.
    const MOST_UNNAMED: u64 = 200;
    let mut all = Vec::new();
    for model in models {
        all.push((!model.open.is_empty()).then(|| cutoffs(model, |_| None)).transpose()?);
    }
    let size = |name: &str| {
        let (mut least, mut enough) = (0, 0);
        for (model, cutoffs) in models.iter().zip(&all) {
            let is_it = |class: ClassId| model.classes[class].name.text == name;
            least = model
                .classes
                .ids()
                .filter(|&id| is_it(id))
                .map(|id| model.classes[id].actors.len())
                .fold(least, Ord::max);
            let open = model.open.iter().zip(cutoffs.iter().flat_map(|it| &it.classes));
            enough = open.filter(|(open, _)| is_it(open.class)).map(|(_, it)| it.size).fold(enough, Ord::max);
        }
        (enough <= MOST_UNNAMED).then_some(least as u32 + enough as u32)
    };
    let mut closed = [const { None }; N];
    for ((model, cutoffs), closed) in models.iter().zip(&all).zip(&mut closed) {
        let Some(cutoffs) = cutoffs else { continue };
        let sizes =
            model.open.iter().map(|open| size(&model.classes[open.class].name.text).filter(|&it| it <= open.room));
        let too_large = || Error::Invalid(vec![model.needs_sizes(&format!("with a cut-off this large, {what}"))]);
        *closed = Some(model.with_sizes_as_states(cutoffs, &sizes.collect::<Option<Vec<_>>>().ok_or_else(too_large)?));
    }
    Ok(closed)
}

impl Analysis {
    /// For a question that has no answer for all sizes at once. `what` names it in the error.
    pub fn require_sizes(&self, what: &str) -> Result<(), Error> {
        if self.open.is_none() { Ok(()) } else { Err(Error::Invalid(vec![self.model().needs_sizes(what)])) }
    }

    /// For each open class, a size past which no answer changes.
    pub fn cutoffs(&self) -> Result<Sizes, Error> {
        let Some(open) = &self.open else { return Ok(Sizes::new()) };
        let (_, counting) = self.stand_ins(open)?;
        let size = |cutoff: &Cutoff| cutoff.size;
        Ok(open.model.open.iter().map(|it| it.class).zip(counting.cutoffs.iter().map(size)).collect())
    }

    /// The same scenario with these sizes, which must be from the least up.
    pub(super) fn at_sizes(&self, open: &Open, sizes: &Sizes) -> Result<Analysis, Error> {
        let fitting = open.model.open.iter().zip(sizes).map(|(open, &(class, size))| {
            u32::try_from(size)
                .ok()
                .filter(|&size| size <= open.room)
                .ok_or_else(|| counting::too_large(self.model(), class, size))
        });
        let model = open.model.at_sizes(&fitting.collect::<Result<Vec<_>, _>>()?);
        Analysis::new(Arc::new(model), &open.scenario, self.budget.clone())
    }

    /// [`Self::at_sizes`], unless that would cost far more than finding them did.
    pub(super) fn at_small_sizes(&self, open: &Open, sizes: &Sizes) -> Result<Option<Analysis>, Error> {
        let is_small =
            sizes.iter().try_fold(0u64, |sum, size| sum.checked_add(size.1)).is_some_and(|sum| sum <= MOST_SPELLED_OUT);
        is_small.then(|| self.at_sizes(open, sizes)).transpose()
    }

    /// The same scenario with the sizes as state variables, if there is an open class.
    pub(super) fn over_sizes(&self, what: &str) -> Result<Option<Analysis>, Error> {
        let Some(open) = &self.open else { return Ok(None) };
        let [closed] = with_sizes_as_states([&open.model], what)?;
        closed.map(|model| Analysis::new(Arc::new(model), &open.scenario, self.budget.clone())).transpose()
    }

    fn stand_ins(&self, open: &Open) -> Result<(Analysis, Arc<Counting>), Error> {
        let mut known = open.stand_ins.lock().unwrap_or_else(PoisonError::into_inner);
        let (analysis, counting) = match &mut *known {
            Some(known) => known,
            none => {
                let cutoffs = cutoffs(&open.model, |variable| self.instance.fixed_value(variable))?;
                let StandIns { model, classes } = open.model.with_stand_ins(&cutoffs);
                let counting = Counting { model: open.model.clone(), classes, cutoffs: cutoffs.classes };
                none.insert((Analysis::new(Arc::new(model), &open.scenario, self.budget.clone())?, Arc::new(counting)))
            }
        };
        Ok((analysis.with_budget(self.budget.clone()), counting.clone()))
    }
}
