//! `authlens audit`.

use std::path::PathBuf;

use authlens_agents::render::{self, Requirement};
use authlens_agents::request::{Found, NOTHING_FOUND, Request, Run, TRY_DEFAULTS, explain};
use authlens_agents::{Action, Audit, Kind};
use authlens_api::json::{self, Document};
use authlens_api::resolved::Fault;
use authlens_grammar::Diagnostic;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::FindingsFormat as Format;
use super::session::Session;

#[derive(Args)]
pub(super) struct AuditCommand {
    /// The folder in which the agent runs
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,

    /// `read PATH`, `write PATH`, `delete PATH`, `run COMMAND`, `fetch URL` or `mcp SERVER TOOL` (repeatable)
    /// [default: the usual ones, and one for each ask and deny rule]
    #[arg(long, value_name = "ACTION")]
    action: Vec<Action>,

    /// Exit with 1 if the action is easier than `reviewed`, `confirmed` or `impossible` (repeatable)
    #[arg(long, value_name = "ACTION=VERDICT")]
    require: Vec<Requirement>,

    /// Show which rule of which file decides one call, such as `run git push` or `read .env`
    #[arg(long, value_name = "CALL", value_parser = Action::of_call, conflicts_with_all = ["action", "require", "emit"])]
    explain: Option<Action>,

    /// Take this program or MCP server, which the audit does not know, to be harmless (repeatable)
    #[arg(long, value_name = "PROGRAM")]
    trust: Vec<String>,

    /// Audit only the agent runs of this GitHub workflow, or only the one on this line
    #[arg(long, value_name = "FILE[:LINE]", conflicts_with_all = ["no_workflows", "mode", "agent"])]
    workflow: Option<String>,

    /// Leave out the agent runs in the project's GitHub workflows
    #[arg(long)]
    no_workflows: bool,

    /// Audit this product, also with no file (repeatable) [default: each that has a file]
    #[arg(long, value_name = "NAME", value_parser = product())]
    product: Vec<Kind>,

    /// Where the user-level files are. System files and environment variables then do not count
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,

    /// The folder that stands for `/` in the paths of system files [default: `/`, unless --home is given]
    #[arg(long, value_name = "DIR", conflicts_with = "project_only")]
    system: Option<PathBuf>,

    /// Leave out user files, system files and environment variables
    #[arg(long)]
    project_only: bool,

    /// The mode in which the agent is started [default: as configured]
    #[arg(long, value_name = "MODE")]
    mode: Option<String>,

    /// The agent that is started [default: as configured]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,

    /// The agent runs with nobody to ask
    #[arg(long)]
    headless: bool,

    /// The user has not trusted the folder
    #[arg(long)]
    untrusted: bool,

    /// Print the `.auth` model, for `prove`, `diff`, `fix` and `report`
    #[arg(long, conflicts_with = "format")]
    emit: bool,

    /// Show every action, finding and assumption, not just a screen of them
    #[arg(long)]
    all: bool,

    /// How to print the audit
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl AuditCommand {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("products"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let request = self.request();
        let Found { runs: configurations, skipped } = request.find()?;
        skipped.iter().for_each(|why| session.note(why));
        if self.emit && configurations.len() > 1 {
            let error = Diagnostic::error("usage", "`--emit` prints one model, but several products apply");
            return Err(error
                .help("choose one with `--product`, or a workflow's run with `--workflow FILE:LINE`")
                .into());
        }
        match &self.explain {
            Some(call) => self.explain(call, &configurations, session)?,
            None => self.audit(&request, &configurations, session)?,
        }
        match (configurations.is_empty(), self.format) {
            (false, _) => {}
            (true, Format::Text) => drop(session.result(format!("{NOTHING_FOUND}\n{TRY_DEFAULTS}\n").as_bytes())),
            (true, _) => session.note(&format!("{NOTHING_FOUND}; {TRY_DEFAULTS}")),
        }
        Ok(())
    }

    fn explain(&self, call: &Action, configurations: &[Run], session: &mut Session) -> Result<(), Fault> {
        if self.format == Format::Sarif {
            return Err(Diagnostic::error("usage", "`--explain` prints text or JSON, not SARIF").into());
        }
        for (position, explanation) in explain(call, configurations, &session.runner.budget)?.into_iter().enumerate() {
            session.result(&match self.format {
                Format::Json => json::to_bytes(&render::explanation(&explanation)),
                _ => apart(position, &render::text::explanation(&explanation, session.paint)),
            });
        }
        Ok(())
    }

    fn audit(&self, request: &Request, configurations: &[Run], session: &mut Session) -> Result<(), Fault> {
        let audits = request.audit(configurations, &session.runner.budget, &mut session.cutoff)?;
        if audits.iter().any(|audit| self.require.iter().any(|requirement| requirement.failure(audit).is_some())) {
            session.record_failing_claim();
        }
        self.print(&audits, session.stopped().is_none(), session);
        Ok(())
    }

    fn print(&self, audits: &[Audit], is_complete: bool, session: &mut Session) {
        if self.format == Format::Sarif {
            session.result(&render::sarif(audits, &self.require, is_complete));
            return;
        }
        // What was asked for by name is never left out.
        let asked = if self.all { usize::MAX } else { self.action.len() + self.require.len() };
        for (position, audit) in audits.iter().enumerate() {
            session.result(&match self.format {
                _ if self.emit => audit.model.clone().into_bytes(),
                Format::Json => json::to_bytes(&render::json(audit, &self.require)),
                _ => apart(position, &render::text::audit(audit, &self.require, asked, session.paint)),
            });
        }
    }

    fn request(&self) -> Request {
        Request {
            folder: self.folder.clone(),
            home: self.home.clone(),
            system: self.system.clone(),
            project_only: self.project_only,
            products: self.product.clone(),
            workflow: self.workflow.clone(),
            no_workflows: self.no_workflows,
            mode: self.mode.clone(),
            agent: self.agent.clone(),
            headless: self.headless,
            untrusted: self.untrusted,
            trusted: self.trust.clone(),
            actions: self.action.clone(),
            requirements: self.require.clone(),
            is_for_model: self.emit,
        }
    }
}

/// With an empty line before all but the first.
fn apart(position: usize, text: &str) -> Vec<u8> {
    format!("{}{text}", if position == 0 { "" } else { "\n" }).into_bytes()
}

fn product() -> impl TypedValueParser<Value = Kind> {
    let find = |name: String| Kind::named(&name).ok_or("no such product");
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(find)
}
