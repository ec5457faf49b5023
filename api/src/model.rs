//! Loading a model.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use authlens_grammar::model::ActorId;
use authlens_grammar::{Extras, FileId, Loader, Program, Root};
use authlens_solver::diff::Pair;

use crate::analysis::Analysis;
use crate::diff::{Diff, DiffOptions};
use crate::error::{Error, catch_bugs};
use crate::loader::{CallersLoader, TableSource, WithTables};
use crate::options::{Budget, Scenario};
use crate::partial::Partial;
use crate::resolved::{Directory, Runner, disk_loader};

/// A checked `.auth` model, with everything that it imports. Clones share it.
#[derive(Clone)]
pub struct Model {
    /// Kept so that a scenario's conditions can be resolved against it.
    program: Arc<Program>,
    names: Arc<Directory>,
}

impl Model {
    /// Reads the model in a file. Its imports are relative to that file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(Root::Path(path.as_ref().to_owned()), &disk_loader(), &[])
    }

    /// Like [`load`](Self::load), with other files or contents for the tables of these names.
    pub fn load_with_tables(
        path: impl AsRef<Path>,
        tables: impl IntoIterator<Item = (impl Into<String>, impl Into<TableSource>)>,
    ) -> Result<Self, Error> {
        let loader = WithTables::new(tables);
        Self::read(Root::Path(path.as_ref().to_owned()), &loader, &loader.paths)
    }

    /// Like [`load`](Self::load), but each file, imports and tables included, comes from `read` and never from the disk.
    /// The standard library is not asked for.
    pub fn load_with(path: impl AsRef<Path>, read: impl Fn(&Path) -> io::Result<Vec<u8>>) -> Result<Self, Error> {
        Self::read(Root::Path(path.as_ref().to_owned()), &CallersLoader(read), &[])
    }

    /// Reads a model from text. Errors call it `name`, and its imports are relative to the working directory.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::read(Root::Text { name: name.to_owned(), bytes: text.into() }, &disk_loader(), &[])
    }

    /// Like [`parse`](Self::parse), with other files or contents for the tables of these names.
    pub fn parse_with_tables(
        name: &str,
        text: &str,
        tables: impl IntoIterator<Item = (impl Into<String>, impl Into<TableSource>)>,
    ) -> Result<Self, Error> {
        let loader = WithTables::new(tables);
        Self::read(Root::Text { name: name.to_owned(), bytes: text.into() }, &loader, &loader.paths)
    }

    /// The module of the standard library that the command calls `std/NAME`.
    pub fn standard(name: &str) -> Result<Self, Error> {
        Self::read(Root::Standard(name.to_owned()), &disk_loader(), &[])
    }

    /// What changes from this model to `new`, with configurations matched by name. A scenario that names none stands
    /// for all of them. The budget is for the whole comparison.
    pub fn diff(
        &self,
        new: &Model,
        scenario: &Scenario,
        options: &DiffOptions,
        budget: &Budget,
    ) -> Result<Diff, Error> {
        let (old, new) = (self.names_under(scenario)?, new.names_under(scenario)?);
        let (diff, stopped) = catch_bugs(|| {
            let runner = Runner::new(Arc::new(budget.start()));
            Diff::of_models(Pair { old, new }, scenario.selection(), options, &runner).map_err(Error::from_fault)
        })?;
        Error::unless_stopped(diff, stopped, Partial::Diff)
    }

    /// Prepares one configuration for questions.
    ///
    /// The errors that take solving to find come from here, such as a configuration that admits no state.
    pub fn analyze(&self, scenario: &Scenario, budget: &Budget) -> Result<Analysis, Error> {
        Analysis::new(Arc::clone(&self.program), self.names_under(scenario)?, scenario, budget)
    }

    pub(crate) fn names_under(&self, scenario: &Scenario) -> Result<Arc<Directory>, Error> {
        match scenario.given.is_empty() && scenario.sizes.is_empty() {
            true => Ok(Arc::clone(&self.names)),
            false => Directory::checked(&self.program, &scenario.selection().extras()).map_err(Error::invalid),
        }
    }

    /// The names of the configurations, in declaration order. A model that declares none has `default`.
    pub fn configs(&self) -> impl Iterator<Item = &str> {
        self.names.model.configs.items().iter().map(|config| config.name.text.as_str())
    }

    /// The names of the outcomes, in declaration order.
    pub fn outcomes(&self) -> impl Iterator<Item = &str> {
        self.names.model.outcomes.items().iter().map(|outcome| outcome.name.text.as_str())
    }

    /// The names of the assertions, in declaration order.
    pub fn assertions(&self) -> impl Iterator<Item = &str> {
        self.names.model.assertions.items().iter().map(|assertion| assertion.name.text.as_str())
    }

    /// What the model takes for granted: its lines that start with `/// Assumed:`. An importer writes them.
    pub fn assumptions(&self) -> impl Iterator<Item = &str> {
        self.names.model.assumptions().into_iter()
    }

    /// The names of the members of the families of this name, outcomes first.
    pub fn family(&self, name: &str) -> impl Iterator<Item = &str> {
        let (names, model) = (&self.names, &self.names.model);
        let outcomes = names.outcomes(name).into_iter().flatten().map(|id| &model.outcomes[id]);
        let assertions = names.assertions(name).into_iter().flatten().map(|id| &model.assertions[id]);
        let members = outcomes.map(|it| (it.family, &it.name)).chain(assertions.map(|it| (it.family, &it.name)));
        members.filter_map(|(family, name)| family.map(|_| name.text.as_str()))
    }

    /// The names of the principals, each instance by itself, in declaration order.
    pub fn principals(&self) -> impl Iterator<Item = String> {
        let model = &self.names.model;
        let classes = model.classes.items().iter().filter(|class| !class.is_role);
        classes.flat_map(|class| class.actors.clone()).map(|number| model.actor_name(ActorId(number)))
    }

    /// The names of the classes that may have any number of members, in declaration order.
    pub fn open_classes(&self) -> impl Iterator<Item = &str> {
        let model = &self.names.model;
        model.open.iter().map(|open| model.classes[open.class].name.text.as_str())
    }

    fn read(root: Root, loader: &dyn Loader, tables: &[(String, PathBuf)]) -> Result<Self, Error> {
        catch_bugs(|| {
            let program = authlens_grammar::read_with_tables(root, loader, tables);
            let names = Directory::checked(&program, &Extras::default()).map_err(Error::invalid)?;
            Ok(Self { program: Arc::new(program), names })
        })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("name", &self.names.model.sources.name(FileId(0))).finish_non_exhaustive()
    }
}

/// A model's text in the canonical style, as `authlens fmt` writes it. Errors call it `name`.
pub fn format(name: &str, text: &str) -> Result<String, Error> {
    catch_bugs(|| authlens_grammar::format(name, text).map_err(Error::invalid))
}
