//! `authlens report`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_api::json::Document;
use authlens_api::resolved::Fault;
use authlens_formats::html::{self, Prepared};
use authlens_formats::text;
use authlens_grammar::Diagnostic;
use clap::Args;

use super::destination::{Destination, FileKind, files_of};
use super::input;
use super::options::Format;
use super::scenario::{self, ScenarioOptions};
use super::session::Session;

/// Every report has this tag in its head, before any text of the user's.
const REPORT: FileKind = FileKind {
    name: "a report",
    recognizes: &|content| {
        let start = String::from_utf8_lossy(content.get(..1024).unwrap_or(content));
        start.trim_start_matches('\u{feff}').starts_with('<')
            && start.contains(r#"<meta name="authlens-report-version""#)
    },
};

#[derive(Args)]
pub(super) struct Report {
    #[arg(required = true, value_name = "MODEL", help = input::MODEL_HELP)]
    models: Vec<PathBuf>,

    /// The page to write, or `-` for standard output
    #[arg(long, short, value_name = "FILE.html")]
    output: PathBuf,

    /// List the first N coalitions and blockers of each outcome
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,

    /// How to print what was written, and any diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

impl Report {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(Document::plain)
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&self.models)?;
        let models = self.models.iter().map(PathBuf::as_path);
        let destination = (self.output.as_os_str() != "-").then(|| Destination::new(&self.output, REPORT, models));
        let destination = destination.transpose()?;
        if destination.is_none() && self.format == Format::Json {
            return Err(Diagnostic::error("usage", "`-o -` and `--format json` both need standard output").into());
        }
        let prepared = match self.prepare(session, destination.as_ref()) {
            // An earlier page must not pass for this run's, so even an empty one is written.
            Err(stopped @ Fault::Stopped(_)) => {
                session.record(stopped);
                Vec::new()
            }
            prepared => prepared?,
        };
        let (given, budget) = (self.scenario.selection().given, &session.runner.budget);
        let html::Report { html: page, configurations, failures } =
            html::report(&prepared, given, self.limit, budget, &mut session.cutoff)?;
        if failures > 0 {
            session.record_failing_claim();
        }
        let Some(destination) = destination else {
            session.result(page.as_bytes());
            return Ok(());
        };
        destination.write(page.as_bytes())?;
        let file = self.output.display().to_string();
        if let Some(document) = session.document() {
            document.add_field("file", file.into());
            document.add_field("configurations", configurations.into());
            document.add_field("failing_claims", failures.into());
        } else if !session.is_quiet() {
            session.result(text::reported(&file, configurations, failures, session.paint).as_bytes());
        }
        Ok(())
    }

    fn prepare(&self, session: &Session, destination: Option<&Destination>) -> Result<Vec<Prepared>, Fault> {
        let load = |path: &PathBuf| self.scenario.load(session, path);
        let loaded = self.models.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let models: Vec<_> = loaded.iter().map(Arc::as_ref).collect();
        let mut prepared = Vec::new();
        for ((path, names), scenarios) in
            self.models.iter().zip(&models).zip(self.scenario.selection().resolve(&models)?)
        {
            destination.map_or(Ok(()), |destination| destination.spare(files_of(&names.model.sources)))?;
            let configurations = scenario::analyze(session, names, &scenarios)?;
            prepared.push(Prepared {
                source: path.display().to_string(),
                model: Arc::clone(&names.model),
                configurations,
                scenarios,
            });
        }
        Ok(prepared)
    }
}
