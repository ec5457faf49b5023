//! `authlens fix`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_api::json::{self, Document};
use authlens_api::resolved::fix::Repair;
use authlens_api::resolved::{Configured, Fault, in_order};
use authlens_formats::text;
use clap::Args;

use super::input;
use super::options::Format;
use super::prove::nothing_to;
use super::scenario::{ScenarioOptions, items};
use super::session::Session;

#[derive(Args)]
pub(super) struct Fix {
    #[arg(value_name = "MODEL", help = input::MODEL_HELP)]
    model: PathBuf,

    /// Change only these settings (repeatable, or separated by commas) [default: all]
    #[arg(long, value_name = "SETTING")]
    only: Vec<String>,

    /// Do not change these settings (repeatable, or separated by commas)
    #[arg(long, value_name = "SETTING")]
    keep: Vec<String>,

    /// Find the fewest rows of this table to delete, and change no setting
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["only", "keep"])]
    revoke: Option<String>,

    /// How to print the fixes
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

impl Fix {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("fixes"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let names = &*self.scenario.load(session, &self.model)?;
        let model = &*names.model;
        let [only, keep] =
            [&self.only, &self.keep].map(|lists| lists.iter().flat_map(|list| items(list)).collect::<Vec<_>>());
        let changeable = names.changeable_settings(&only, &keep)?;
        let table = self.revoke.as_ref().map(|name| names.table(name)).transpose()?;
        let configurations = self.scenario.analyze(session, names)?;
        if model.assertions.is_empty() {
            return Err(nothing_to("fix").help("add an `assert`").into());
        }

        let budget = Arc::clone(&session.runner.budget);
        let repair = |configured: &Configured| {
            let repair = match configured.begin() {
                Ok(analysis) => table.map_or_else(|| analysis.repair(&changeable), |table| analysis.revoke(table)),
                Err(error) => Repair { error: Some(error), ..Repair::default() },
            };
            (configured.config, repair)
        };
        let mut summaries = Vec::new();
        in_order(&budget, configurations.iter(), repair, |(config, repair)| {
            match &repair.error {
                Some(error) if !session.record(Fault::from_solver(error.clone(), model)) => return false,
                None if !repair.failing.is_empty() && repair.fixes.is_empty() => session.record_failing_claim(),
                _ => {}
            }
            match self.format {
                Format::Text => {
                    let gap = if summaries.is_empty() {
                        self.scenario.selection().premises(&[names]).line()
                    } else {
                        "\n".to_owned()
                    };
                    let text = text::fix::repair(
                        model,
                        config,
                        &repair,
                        table.is_none().then_some(changeable.len()),
                        session.paint,
                    );
                    session.result(format!("{gap}{text}").as_bytes())
                }
                Format::Json => repair.fixes.iter().all(|fix| session.result(&json::fix::fix(model, config, fix))),
            };
            summaries.push(json::fix::summary(model, config, &repair));
            // When nobody reads any more, the exit code still has to be right.
            true
        });
        if let Some(document) = session.document() {
            document.add_field("configs", summaries.into());
        }
        Ok(())
    }
}
