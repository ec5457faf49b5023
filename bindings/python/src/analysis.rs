//! The questions about one configuration.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use authlens::{Cancel, Coalitions, Error};
use authlens_questions::{Comparison, Document, Listing, Question, Setup};
use hashbrown::HashMap;
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyString};

use crate::model::Model;
use crate::work::{from_json, interruptibly};

type Prepared = (Arc<authlens::Analysis>, Cancel);

#[pyclass(frozen)]
pub(crate) struct Analysis {
    model: Model,
    setup: Setup,
    /// A cancellation is for good, so after Ctrl-C this is made again.
    prepared: Mutex<Option<Prepared>>,
}

impl Analysis {
    fn slot(&self) -> MutexGuard<'_, Option<Prepared>> {
        self.prepared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn prepared(&self, py: Python) -> PyResult<Prepared> {
        if let Some(prepared) = self.slot().clone().filter(|(_, cancel)| !cancel.is_cancelled()) {
            return Ok(prepared);
        }
        let (model, scenario, cancel) = (self.model.0.clone(), self.setup.scenario(), Cancel::default());
        let budget = self.setup.budget(&cancel);
        let analysis = interruptibly(py, &cancel, move || model.analyze(&scenario, &budget))?;
        Ok(self.slot().insert((Arc::new(analysis), cancel)).clone())
    }

    fn solve<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&authlens::Analysis) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (analysis, cancel) = self.prepared(py)?;
        interruptibly(py, &cancel, move || work(&analysis))
    }
}

#[pymethods]
impl Analysis {
    #[new]
    fn new(py: Python, model: Model, setup: &str) -> PyResult<Self> {
        let analysis = Analysis { model, setup: from_json(setup)?, prepared: Mutex::default() };
        analysis.prepared(py)?;
        Ok(analysis)
    }

    fn ask(&self, py: Python, question: &str) -> PyResult<String> {
        let question: Question = from_json(question)?;
        self.solve(py, move |analysis| Ok(question.answer(analysis)?.to_string()))
    }

    fn write(&self, py: Python, document: &str) -> PyResult<String> {
        let document: Document = from_json(document)?;
        self.solve(py, move |analysis| Ok(document.write(analysis)?.to_string()))
    }

    fn sets(&self, py: Python, listing: &str) -> PyResult<Sets> {
        let listing: Listing = from_json(listing)?;
        Ok(Sets { sets: Mutex::new(self.solve(py, move |analysis| listing.sets(analysis))?), names: HashMap::new() })
    }

    /// The command's JSON, and whether authority widens. It spends the budget of `new`.
    fn diff(&self, py: Python, new: &Analysis, comparison: &str) -> PyResult<(String, bool)> {
        let (options, (old, _)) = (from_json::<Comparison>(comparison)?.options(), self.prepared(py)?);
        let diff = new.solve(py, move |new| old.diff(new, &options))?;
        Ok((diff.to_json(), diff.widens()))
    }
}

#[pyclass]
pub(crate) struct Sets {
    /// The lock is never taken. It only makes the class one that threads may share.
    sets: Mutex<Coalitions>,
    /// Each name is made, and hashed, once.
    names: HashMap<u32, Py<PyString>>,
}

#[pymethods]
impl Sets {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyFrozenSet>>> {
        // `list(sets)` runs no Python code, and so would never see Ctrl-C.
        py.check_signals()?;
        let sets = self.sets.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(numbers) = sets.next_numbered() else { return Ok(None) };
        let spelt = |number| PyString::new(py, &sets.name(number).unwrap_or_default()).unbind();
        PyFrozenSet::new(
            py,
            numbers.map(|number| self.names.entry(number).or_insert_with(|| spelt(number)).clone_ref(py)),
        )
        .map(Some)
    }
}
