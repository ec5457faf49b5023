//! `authlens risk`.

use std::path::PathBuf;

use authlens_api::json::{self, Document};
use authlens_api::resolved::{Fault, RiskSearch, assessments, select};
use authlens_formats::text::risk::Risks;
use authlens_grammar::Diagnostic;
use clap::{Args, ValueEnum};

use super::input;
use super::scenario::ScenarioOptions;
use super::session::Session;

#[derive(Args)]
pub(super) struct Risk {
    #[arg(help = input::MODEL_HELP)]
    model: PathBuf,

    /// The outcomes to answer for [default: all]
    #[arg(value_name = "OUTCOME")]
    outcomes: Vec<String>,

    /// In text, show this many rows of principals, those with the largest share of the risk first
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Risk {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("results"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let names = &*self.scenario.load(session, &self.model)?;
        let model = &*names.model;
        let outcomes = select(&model.outcomes, &self.outcomes, |name| names.outcomes(name))?;
        let configurations = self.scenario.analyze(session, names)?;
        if outcomes.is_empty() {
            let warning = Diagnostic::warning("no-outcomes", "the model has no outcome, so nothing is at risk");
            session
                .warn(&model.sources, vec![warning.help("declare one, such as `outcome deploy = alice and bob`")])?;
        }
        // All is solved before any is shown, since only solving finds a missing figure.
        let (asked, budget) = ((&*configurations, &*outcomes), &session.runner.budget);
        let all = assessments(model, asked, RiskSearch::answer, budget, &mut session.cutoff)?;
        match self.format {
            Format::Text => {
                let premises = &self.scenario.selection().premises(&[names]);
                session.result(Risks { model, premises, top: self.top, paint: session.paint }.all(&all).as_bytes())
            }
            Format::Json => {
                all.iter().all(|each| session.result(&json::risk::result(model, each.config, each.outcome, &each.risk)))
            }
        };
        Ok(())
    }
}
