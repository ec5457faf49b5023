//! What an audit is asked: which configurations apply to a folder, and which actions to judge in each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use authlens_api::resolved::{Budget, Cutoff, Fault};
use authlens_grammar::{Diagnostic, Model};

use crate::action::Action;
use crate::audit::Audit;
use crate::environment::Environment;
use crate::explain::Explanation;
use crate::files::Files;
use crate::products::Kind;
use crate::render::Requirement;
use crate::start::Workflow;
use crate::survey::Configuration;
use crate::workflows::Workflows;

pub const NOTHING_FOUND: &str = "no configuration of Codex, OpenCode, Gemini CLI or Claude Code applies here";
pub const TRY_DEFAULTS: &str = "to audit a product's defaults, name it: `authlens audit --product opencode`";

/// A configuration, and how its agent is started.
pub type Run = (Configuration, Environment);

/// The fields mean what the flags of `authlens audit` do.
#[derive(Default)]
pub struct Request {
    pub folder: PathBuf,
    pub home: Option<PathBuf>,
    pub system: Option<PathBuf>,
    pub project_only: bool,
    pub products: Vec<Kind>,
    pub workflow: Option<String>,
    pub no_workflows: bool,
    pub mode: Option<String>,
    pub agent: Option<String>,
    pub headless: bool,
    pub untrusted: bool,
    pub trusted: Vec<String>,
    pub actions: Vec<Action>,
    pub requirements: Vec<Requirement>,
    /// One configuration's model is wanted, and the project's own comes before those of its workflows.
    pub is_for_model: bool,
}

pub struct Found {
    pub runs: Vec<Run>,
    /// Why some workflows are left out.
    pub skipped: Vec<String>,
}

impl Request {
    pub fn find(&self) -> Result<Found, Diagnostic> {
        let environment = self.environment()?;
        let (mut runs, mut skipped) = (self.configurations(&environment)?, Vec::new());
        if !self.no_workflows && (!self.is_for_model || runs.is_empty()) {
            runs.extend(self.workflow_runs(&environment, &mut skipped)?);
        }
        if runs.is_empty() && (self.is_for_model || !self.requirements.is_empty()) {
            return Err(Diagnostic::error("no-configuration", NOTHING_FOUND).help(TRY_DEFAULTS));
        }
        Ok(Found { runs, skipped })
    }

    /// A run that a budget cuts short is left out.
    pub fn audit(&self, runs: &[Run], budget: &Arc<Budget>, cutoff: &mut Cutoff) -> Result<Vec<Audit>, Fault> {
        let mut audits = Vec::new();
        for (configuration, environment) in runs {
            let required = self.requirements.iter().map(|requirement| requirement.action.clone());
            let chosen = if self.actions.is_empty() { configuration.usual_actions() } else { self.actions.clone() };
            let actions: Vec<Action> = required.chain(chosen).filter(|it| is_for(it, configuration, runs)).collect();
            let audit = configuration.audit(environment, &actions, budget);
            audits.extend(cutoff.unless_stopped(&Model::default(), audit)?);
        }
        Ok(audits)
    }

    fn environment(&self) -> Result<Environment, Diagnostic> {
        let is_this_machine = self.home.is_none() && !self.project_only;
        let unicode = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let no_home = || Diagnostic::error("usage", "the home folder is not known").help("give it with `--home`");
        Ok(Environment {
            project: folder(&self.folder)?,
            home: match &self.home {
                Some(home) => folder(home)?,
                None => std::env::home_dir().map(|home| folder(&home).unwrap_or(home)).ok_or_else(no_home)?,
            },
            reads_user_files: !self.project_only,
            system: self.system.as_deref().map(folder).transpose()?.or(is_this_machine.then(|| "/".into())),
            variables: std::env::vars_os().filter(|_| is_this_machine).filter_map(unicode).collect(),
            mode: self.mode.clone(),
            agent: self.agent.clone(),
            headless: self.headless,
            untrusted: self.untrusted,
            trusted: self.trusted.clone(),
        })
    }

    fn configurations(&self, environment: &Environment) -> Result<Vec<Run>, Diagnostic> {
        let mut configurations = Vec::new();
        for kind in Kind::ALL.into_iter().filter(|&kind| self.is_chosen(kind) && self.workflow.is_none()) {
            // Whether a product has a file must not depend on a mode or an agent of another.
            let has_file = || {
                let mut files = Files::default();
                drop(kind.read(
                    &Environment { mode: None, agent: None, untrusted: false, ..environment.clone() },
                    &mut files,
                ));
                files.sources.ids().len() > 0
            };
            if self.products.is_empty() && !has_file() {
                continue;
            }
            let configuration = Configuration::read(kind, environment, &mut Files::default()).map_err(|why| {
                Diagnostic::error("usage", format!("{}: {why}", kind.name()))
                    .help("`--product` limits the audit to one product")
            })?;
            configurations.push((configuration, environment.clone()));
        }
        Ok(configurations)
    }

    fn is_chosen(&self, kind: Kind) -> bool {
        self.products.is_empty() || self.products.contains(&kind)
    }

    fn workflow_runs(&self, environment: &Environment, skipped: &mut Vec<String>) -> Result<Vec<Run>, Diagnostic> {
        let Workflows { mut runs, unread } = Workflows::read(environment);
        for why in unread {
            // A run that was not read would meet any requirement.
            if !self.requirements.is_empty() {
                let help = "correct the file, or leave the workflows out with `--no-workflows`";
                return Err(Diagnostic::error("unreadable-file", why).help(help));
            }
            skipped.push(format!("{why}; its agent runs are not audited"));
        }
        runs.retain(|(run, _)| self.is_chosen(run.kind()));
        let Some(wanted) = &self.workflow else { return Ok(runs) };
        let is_wanted = |it: &Workflow| {
            let names = [it.file.clone(), format!("{}:{}", it.file, it.line)];
            names.iter().any(|name| Path::new(name).ends_with(wanted.trim_start_matches("./")))
        };
        runs.retain(|(run, _)| run.workflow().is_some_and(|it| is_wanted(it) && !(self.is_for_model && it.untrusted)));
        if runs.is_empty() {
            return Err(Diagnostic::error("usage", format!("no workflow has an agent run at `{wanted}`")));
        }
        Ok(runs)
    }
}

/// A server's tool is audited where that server is. If it is nowhere, the configuration with the most servers refuses it.
fn is_for(action: &Action, configuration: &Configuration, all: &[Run]) -> bool {
    let all = || all.iter().map(|(other, _)| other);
    let refuses = || all().max_by_key(|other| other.server_count()).is_some_and(|it| std::ptr::eq(it, configuration));
    configuration.knows(action) || !all().any(|other| other.knows(action)) && refuses()
}

/// Which rule decides one call, in each run that could make it.
pub fn explain(call: &Action, runs: &[Run], budget: &Arc<Budget>) -> Result<Vec<Explanation>, Fault> {
    let asked = runs.iter().filter(|(configuration, _)| is_for(call, configuration, runs));
    let explained = asked.map(|(configuration, environment)| configuration.explain(environment, call, budget));
    explained.collect::<Result<_, _>>().map_err(|error| Fault::from_solver(error, &Model::default()))
}

fn folder(path: &Path) -> Result<PathBuf, Diagnostic> {
    let error = |why: String| Diagnostic::error("unreadable-file", format!("cannot use `{}`: {why}", path.display()));
    let real = dunce::canonicalize(path).map_err(|cause| error(cause.to_string()))?;
    if real.is_dir() {
        Ok(real)
    } else {
        Err(error("it is not a folder".to_owned()).help("name the folder that the agent runs in"))
    }
}
