//! `authlens risk`.

use std::path::PathBuf;

use authlens_api::json::{self, Document};
use authlens_api::resolved::{Analysis, BandViews, Fault, RiskSearch, assessments, select, splits};
use authlens_formats::text::risk::Risks;
use authlens_grammar::Diagnostic;
use authlens_grammar::model::VariableKind;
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

    /// Answer for each band of this state variable's values over which the risk is the same
    #[arg(long, value_name = "STATE")]
    split: Option<String>,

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
        let variable = self.split.as_ref().map(|name| names.variable(name, VariableKind::State)).transpose()?;
        let configurations = self.scenario.analyze(session, names)?;
        if outcomes.is_empty() {
            let warning = Diagnostic::warning("no-outcomes", "the model has no outcome, so nothing is at risk");
            session
                .warn(&model.sources, vec![warning.help("declare one, such as `outcome deploy = alice and bob`")])?;
        }
        // All is solved before any is shown, since only solving finds a missing figure.
        let (asked, budget) = ((&*configurations, &*outcomes), &session.runner.budget);
        let premises = &self.scenario.selection().premises(&[names]);
        let text = Risks { model, premises, top: self.top, paint: session.paint };
        if let Some(variable) = variable {
            let by_band =
                |whole: &Analysis, outcome, views: &mut BandViews| whole.risk_by_band(outcome, variable, views);
            let all = splits(model, asked, by_band, self.format == Format::Text, &mut session.cutoff)?;
            let mut risks = all.iter().flat_map(|split| split.bands.iter().flatten());
            session.cutoff.0 = session.cutoff.0.or(risks.find_map(|(_, risk)| risk.stopped));
            match self.format {
                Format::Text => session.result(text.split(&all).as_bytes()),
                Format::Json => all.iter().all(|split| {
                    split.results().iter().all(|(band, risk)| {
                        session.result(&json::risk::result_for(model, (split.config, split.outcome, *band), risk))
                    })
                }),
            };
            return Ok(());
        }
        let all = assessments(model, asked, RiskSearch::answer, budget, &mut session.cutoff)?;
        match self.format {
            Format::Text => session.result(text.all(&all).as_bytes()),
            Format::Json => {
                all.iter().all(|each| session.result(&json::risk::result(model, each.config, each.outcome, &each.risk)))
            }
        };
        Ok(())
    }
}
