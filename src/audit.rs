//! What coding agents' configurations really allow.
//!
//! ```no_run
//! use authlens::Budget;
//! use authlens::audit::{Audit, Options};
//!
//! let options = Options::new(".").project_only().require("run git push=confirmed");
//! for failure in Audit::run(&options, &Budget::default())?.failures() {
//!     println!("{failure}");
//! }
//! # Ok::<(), authlens::Error>(())
//! ```

use std::fmt;
use std::path::PathBuf;

use authlens_agents::render::{self, Requirement};
use authlens_agents::request::{self, Request};
use authlens_agents::{Action, Kind};
use authlens_api::json::{self, Document};
use authlens_api::resolved::{Cutoff, Fault};
use authlens_api::{Budget, Error, embed};
use authlens_grammar::Diagnostic;

/// What to audit. Each method does what the flag of `authlens audit` with that name does.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    folder: PathBuf,
    home: Option<PathBuf>,
    system: Option<PathBuf>,
    project_only: bool,
    products: Vec<String>,
    workflow: Option<String>,
    no_workflows: bool,
    mode: Option<String>,
    agent: Option<String>,
    headless: bool,
    untrusted: bool,
    trusted: Vec<String>,
    actions: Vec<String>,
    requirements: Vec<String>,
}

impl Options {
    /// The agents that run in this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    /// Where the user-level files are. System files and environment variables then do not count.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        Self { home: Some(folder.into()), ..self }
    }

    /// The folder that stands for `/` in the paths of system files.
    pub fn system(self, folder: impl Into<PathBuf>) -> Self {
        Self { system: Some(folder.into()), ..self }
    }

    /// Leaves out user files, system files and environment variables.
    pub fn project_only(self) -> Self {
        Self { project_only: true, ..self }
    }

    /// Audits this product, also if it has no file. By default, each that has one is audited.
    pub fn product(mut self, name: impl Into<String>) -> Self {
        self.products.push(name.into());
        self
    }

    /// Audits only the agent runs of one GitHub workflow, given as `FILE` or `FILE:LINE`.
    pub fn workflow(self, place: impl Into<String>) -> Self {
        Self { workflow: Some(place.into()), ..self }
    }

    /// Leaves out the agent runs in the project's GitHub workflows.
    pub fn no_workflows(self) -> Self {
        Self { no_workflows: true, ..self }
    }

    /// The mode in which the agent is started.
    pub fn mode(self, mode: impl Into<String>) -> Self {
        Self { mode: Some(mode.into()), ..self }
    }

    /// The agent that is started.
    pub fn agent(self, name: impl Into<String>) -> Self {
        Self { agent: Some(name.into()), ..self }
    }

    /// The agent runs with nobody to ask.
    pub fn headless(self) -> Self {
        Self { headless: true, ..self }
    }

    /// The user has not trusted the folder.
    pub fn untrusted(self) -> Self {
        Self { untrusted: true, ..self }
    }

    /// Takes a program or an MCP server that the audit does not know to be harmless.
    pub fn trust(mut self, program: impl Into<String>) -> Self {
        self.trusted.push(program.into());
        self
    }

    /// Judges this action, such as `read .env`, in place of the usual ones.
    pub fn action(mut self, action: impl Into<String>) -> Self {
        self.actions.push(action.into());
        self
    }

    /// Demands that an action is no easier than a verdict, as in `run git push=confirmed`.
    pub fn require(mut self, requirement: impl Into<String>) -> Self {
        self.requirements.push(requirement.into());
        self
    }

    fn request(&self) -> Result<Request, Diagnostic> {
        let options = self.clone();
        if options.workflow.is_some() && (options.no_workflows || options.mode.is_some() || options.agent.is_some()) {
            return Err(usage("`workflow` goes with none of `no_workflows`, `mode` and `agent`"));
        }
        if options.system.is_some() && options.project_only {
            return Err(usage("`system` does not go with `project_only`"));
        }
        let product = |name: &String| Kind::named(name).ok_or_else(|| usage(format!("there is no product `{name}`")));
        Ok(Request {
            products: options.products.iter().map(product).collect::<Result<_, _>>()?,
            actions: options.actions.iter().map(|text| text.parse().map_err(usage)).collect::<Result<_, _>>()?,
            requirements: options
                .requirements
                .iter()
                .map(|text| text.parse().map_err(usage))
                .collect::<Result<_, _>>()?,
            folder: options.folder,
            home: options.home,
            system: options.system,
            project_only: options.project_only,
            workflow: options.workflow,
            no_workflows: options.no_workflows,
            mode: options.mode,
            agent: options.agent,
            headless: options.headless,
            untrusted: options.untrusted,
            trusted: options.trusted,
            is_for_model: false,
        })
    }
}

/// The audit of each configuration that applies to a folder.
pub struct Audit {
    products: Vec<authlens_agents::Audit>,
    requirements: Vec<Requirement>,
    skipped: Vec<String>,
}

/// The audit of one product's configuration, or of one of its runs in a workflow.
#[derive(Clone, Copy)]
pub struct Product<'a>(&'a authlens_agents::Audit);

impl Audit {
    /// Reads the configurations and judges them. It runs nothing, and opens no connection.
    pub fn run(options: &Options, budget: &Budget) -> Result<Self, Error> {
        embed::attempt(|| {
            let (request, mut cutoff) = (options.request()?, Cutoff::default());
            let found = request.find()?;
            let products = request.audit(&found.runs, &embed::runner(budget).budget, &mut cutoff)?;
            cutoff.0.map_or(Ok(()), |stopped| Err(Fault::Stopped(stopped)))?;
            Ok(Self { products, requirements: request.requirements, skipped: found.skipped })
        })
    }

    /// There is none if no configuration applies.
    pub fn products(&self) -> impl Iterator<Item = Product<'_>> {
        self.products.iter().map(Product)
    }

    /// A sentence for each requirement that a product does not meet.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.products.iter().flat_map(|audit| self.requirements.iter().filter_map(|it| it.failure(audit)))
    }

    /// A sentence for each workflow that could not be read, and so is not audited.
    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        self.skipped.iter().map(String::as_str)
    }

    /// What `audit --format json` prints, which has the routes and the findings too.
    pub fn to_json(&self) -> String {
        let results = self.products.iter().map(|audit| json::to_bytes(&render::json(audit, &self.requirements)));
        Document::listing("products").with_results(results, None)
    }

    /// What `audit --format sarif` prints.
    pub fn to_sarif(&self) -> String {
        String::from_utf8_lossy(&render::sarif(&self.products, &self.requirements, true)).into_owned()
    }
}

impl<'a> Product<'a> {
    /// `codex`, `opencode`, `gemini` or `claude-code`.
    pub fn name(self) -> &'a str {
        self.0.kind.name()
    }

    /// Each action, with `unattended`, `reviewed`, `confirmed` or `impossible`.
    pub fn verdicts(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.answers.iter().map(|answer| (answer.name.as_str(), answer.verdict.name()))
    }

    /// The text of the model that gave the verdicts, for [`Model::parse`](crate::Model::parse).
    pub fn model(self) -> &'a str {
        &self.0.model
    }
}

/// Which rule of which file decides one call, as `audit --explain CALL --format json` prints it.
pub fn explain(options: &Options, call: &str, budget: &Budget) -> Result<String, Error> {
    embed::attempt(|| {
        let (call, found) = (Action::of_call(call).map_err(usage)?, options.request()?.find()?);
        let explained = request::explain(&call, &found.runs, &embed::runner(budget).budget)?;
        let results = explained.iter().map(|explanation| json::to_bytes(&render::explanation(explanation)));
        Ok(Document::listing("products").with_results(results, None))
    })
}

fn usage(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("usage", message.into())
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.products()).finish()
    }
}

impl fmt::Debug for Product<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Product").field("name", &self.name()).finish_non_exhaustive()
    }
}
