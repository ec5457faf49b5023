//! `authlens check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use authlens_api::json::Document;
use authlens_api::resolved::lint::Warnings;
use authlens_api::resolved::{Directory, Fault, Scenario};
use authlens_formats::diagnostics::Sarif;
use authlens_formats::text;
use clap::Args;

use super::input;
use super::options::FindingsFormat as Format;
use super::scenario::ScenarioOptions;
use super::session::Session;

#[derive(Args)]
pub(super) struct Check {
    #[arg(required = true, value_name = "MODEL", help = input::MODEL_HELP)]
    models: Vec<PathBuf>,

    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

impl Check {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(Document::plain)
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&self.models)?;
        let mut log = (self.format == Format::Sarif).then(Sarif::default);
        let checked = self.check_all(session, &mut log);
        if let Some(log) = log {
            session.result(&log.finish(checked.is_ok() && session.stopped().is_none()));
        }
        checked
    }

    /// Goes on after a model with errors, so that one run reports on all of them.
    fn check_all(&self, session: &mut Session, log: &mut Option<Sarif>) -> Result<(), Fault> {
        let (mut paths, mut models) = (Vec::new(), Vec::new());
        for path in &self.models {
            match self.scenario.load(session, path) {
                Ok(names) => {
                    paths.push(path);
                    models.push(names);
                }
                Err(stopped @ Fault::Stopped(_)) => return Err(stopped),
                Err(fault) => record(session, log, path, fault),
            }
        }
        let models: Vec<&Directory> = models.iter().map(Arc::as_ref).collect();
        let scenarios = match self.scenario.selection().resolve(&models) {
            // The name may well be one of a model that did not load.
            Err(_) if models.len() < self.models.len() => return Ok(()),
            scenarios => scenarios?,
        };
        for ((path, names), scenarios) in paths.into_iter().zip(models).zip(scenarios) {
            let checked = check(session, names, &scenarios).and_then(|Warnings { shown, count, stopped }| {
                // Denied warnings are logged as the fault that they become.
                if let Some(log) = log.as_mut().filter(|_| !session.runner.denies_warnings) {
                    log.add(&path.display().to_string(), &names.model.sources, &shown);
                }
                session.warn(&names.model.sources, shown)?;
                stopped.map_or(Ok(count), |stopped| Err(Fault::Stopped(stopped)))
            });
            match checked {
                Ok(warnings) if self.format == Format::Text && !session.is_quiet() => {
                    let source = format!("{}{}", path.display(), self.scenario.selection().premises(&[names]).suffix());
                    let summary = text::checked(&source, &names.model, warnings, session.paint);
                    session.result(summary.as_bytes());
                }
                Ok(_) => {}
                Err(fault) => record(session, log, path, fault),
            }
        }
        Ok(())
    }
}

fn record(session: &mut Session, log: &mut Option<Sarif>, model: &Path, fault: Fault) {
    if let (Some(log), Fault::Invalid(failures)) = (log, &fault) {
        for failure in failures {
            log.add(&model.display().to_string(), &failure.sources, &failure.diagnostics);
        }
    }
    session.record(fault);
}

fn check(session: &mut Session, names: &Directory, scenarios: &[Scenario]) -> Result<Warnings, Fault> {
    for configured in session.keep::<[_]>(session.runner.prepare(names, scenarios)?.into()).iter() {
        configured.analysis().map_err(|error| Fault::from_solver(error, &names.model))?;
    }
    let warnings = session.runner.warnings(names, scenarios)?;
    if let Some(stopped) = warnings.stopped {
        session.record(Fault::Stopped(stopped));
    }
    Ok(warnings)
}
