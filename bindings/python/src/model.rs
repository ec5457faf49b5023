//! Loading a model, and the questions about whole models.

use std::path::PathBuf;

use authlens::{Cancel, TableSource};
use authlens_questions::{Comparison, Setup};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::work::{from_json, interruptibly};

#[pyclass(frozen)]
#[derive(Clone)]
pub(crate) struct Model(pub(crate) authlens::Model);

#[derive(FromPyObject)]
enum Table {
    Csv(PyBackedBytes),
    File(PathBuf),
}

fn sources(tables: Vec<(String, Table)>) -> Vec<(String, TableSource)> {
    let source = |table| match table {
        Table::Csv(content) => TableSource::Csv(content.to_vec()),
        Table::File(path) => TableSource::File(path),
    };
    tables.into_iter().map(|(name, table)| (name, source(table))).collect()
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python, path: PathBuf, tables: Vec<(String, Table)>) -> PyResult<Self> {
        let tables = sources(tables);
        interruptibly(py, &Cancel::default(), move || authlens::Model::load_with_tables(path, tables)).map(Self)
    }

    #[staticmethod]
    fn parse(py: Python, name: String, text: String, tables: Vec<(String, Table)>) -> PyResult<Self> {
        let tables = sources(tables);
        interruptibly(py, &Cancel::default(), move || authlens::Model::parse_with_tables(&name, &text, tables))
            .map(Self)
    }

    #[staticmethod]
    fn standard(py: Python, name: String) -> PyResult<Self> {
        interruptibly(py, &Cancel::default(), move || authlens::Model::standard(&name)).map(Self)
    }

    fn configs(&self) -> Vec<&str> {
        self.0.configs().collect()
    }

    fn outcomes(&self) -> Vec<&str> {
        self.0.outcomes().collect()
    }

    fn assertions(&self) -> Vec<&str> {
        self.0.assertions().collect()
    }

    fn principals(&self) -> Vec<String> {
        self.0.principals().collect()
    }

    fn assumptions(&self) -> Vec<&str> {
        self.0.assumptions().collect()
    }

    /// The command's JSON, and whether authority widens.
    fn diff(&self, py: Python, new: Model, setup: &str, comparison: &str) -> PyResult<(String, bool)> {
        let (setup, comparison): (Setup, Comparison) = (from_json(setup)?, from_json(comparison)?);
        let (old, cancel) = (self.0.clone(), Cancel::default());
        let budget = setup.budget(&cancel);
        let diff =
            interruptibly(py, &cancel, move || old.diff(&new.0, &setup.scenario(), &comparison.options(), &budget))?;
        Ok((diff.to_json(), diff.widens()))
    }
}

#[pyfunction]
pub(crate) fn report(py: Python, models: Vec<Model>, setup: &str, limit: usize) -> PyResult<String> {
    let (setup, cancel): (Setup, _) = (from_json(setup)?, Cancel::default());
    let budget = setup.budget(&cancel);
    interruptibly(py, &cancel, move || {
        authlens::report(&Vec::from_iter(models.iter().map(|model| &model.0)), &setup.scenario(), limit, &budget)
    })
}

#[pyfunction]
pub(crate) fn format_text(py: Python, name: String, text: String) -> PyResult<String> {
    interruptibly(py, &Cancel::default(), move || authlens::format(&name, &text))
}
