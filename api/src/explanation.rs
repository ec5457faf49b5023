//! Why a coalition is enough, or what stops it.

use std::fmt::Display;

use authlens_grammar::Model;
use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_solver::ActorSet;
use authlens_solver::explain::{self, Account, Finding};

use crate::json::{self, Document};
use crate::run::Run;
use crate::sets::Coalition;
use crate::words::origins::origin;
use crate::words::steps::describe;

/// What [`Analysis::explain`](crate::Analysis::explain) explains. By default, a smallest coalition.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ExplainOptions {
    pub(crate) coalition: Option<Vec<String>>,
    pub(crate) attributes: Vec<(String, String)>,
    pub(crate) all: bool,
    pub(crate) step: Option<usize>,
}

impl ExplainOptions {
    /// These principals, classes or groups, or `everyone`.
    pub fn coalition(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { coalition: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Gives the outcome another value of an attribute.
    pub fn attribute(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.attributes.push((name.into(), value.to_string()));
        self
    }

    /// Keeps every step, however long the chains and lists.
    pub fn all(self) -> Self {
        Self { all: true, ..self }
    }

    /// Also says why the step of a run that has this number, from 1, can be taken.
    pub fn step(self, number: usize) -> Self {
        Self { step: Some(number), ..self }
    }
}

/// The steps by which a coalition realises an outcome, or those at which it fails.
#[derive(Clone, Debug)]
pub struct Explanation {
    coalition: Option<Coalition>,
    is_sufficient: bool,
    to_add: Option<Coalition>,
    stopped_at: Option<Step>,
    steps: Vec<Step>,
    runs: Vec<Run>,
    json: String,
}

/// One line of an [`Explanation`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    depth: usize,
    text: String,
    file: String,
    line: usize,
    origin: Option<(String, usize)>,
}

impl Explanation {
    pub(crate) fn new(model: &Model, config: ConfigId, outcome: OutcomeId, account: &Account) -> Self {
        let named = |set: &ActorSet| Coalition::new(model, &set.iter().collect::<Vec<_>>());
        let (to_add, stopped) = match &account.finding {
            Finding::Enough(_) => (Some(Coalition::new(model, &[])), None),
            Finding::Short(added, _) => (Some(named(added)), None),
            Finding::Unrealisable => (None, None),
            Finding::Unfinished(stopped) => (None, Some(*stopped)),
        };
        let result = json::explain::account(model, config, outcome, Some(account));
        Self {
            coalition: account.coalition.as_ref().map(named),
            is_sufficient: matches!(account.finding, Finding::Enough(_)),
            to_add,
            stopped_at: account.stop.as_ref().map(|step| Step::new(model, step, false)),
            steps: account.tree.steps.iter().map(|step| Step::new(model, step, account.tree.holds)).collect(),
            runs: Run::all(model, &account.tree.runs),
            json: Document::listing("results").with_assumptions(model).with_results([result], stopped),
        }
    }

    /// The coalition explained. `None` if a smallest was asked for, and there is none.
    pub fn coalition(&self) -> Option<&Coalition> {
        self.coalition.as_ref()
    }

    /// Whether the coalition realises the outcome in some admissible state.
    pub fn is_sufficient(&self) -> bool {
        self.is_sufficient
    }

    /// The fewest principals that would make the coalition enough. `None` if none would.
    pub fn to_add(&self) -> Option<&Coalition> {
        self.to_add.as_ref()
    }

    /// The innermost stage that stops the coalition, or without one the route or the outcome.
    pub fn stopped_at(&self) -> Option<&Step> {
        self.stopped_at.as_ref()
    }

    /// A tree as a flat list: each step rests on the deeper ones that follow it.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// A shortest run for each `eventually` that the coalition relies on.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// What `explain --format json` prints.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

impl Step {
    fn new(model: &Model, step: &explain::Step, holds: bool) -> Self {
        Self {
            depth: step.depth,
            text: describe(model, step, holds),
            file: model.sources.name(step.span.file).to_owned(),
            line: model.sources.line(step.span).0,
            origin: origin(model, step).map(|origin| (origin.file.into_owned(), origin.line)),
        }
    }

    /// The outcome has depth 0.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The step in words, such as `stage approval(maker = teller[1])`. The wording may change between releases.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file that declares it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// In an imported model: the file and the line that the step was made from.
    pub fn origin(&self) -> Option<(&str, usize)> {
        self.origin.as_ref().map(|(file, line)| (file.as_str(), *line))
    }
}
