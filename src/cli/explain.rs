//! `authlens explain`.

use std::path::PathBuf;

use authlens_api::json::{self, Document};
use authlens_api::resolved::explain::{Detail, Finding};
use authlens_api::resolved::{Error, Fault};
use authlens_formats::text;
use authlens_grammar::model::VariableKind;
use clap::Args;

use super::input;
use super::options::Format;
use super::scenario::{ScenarioOptions, assignment, items};
use super::session::Session;

#[derive(Args)]
pub(super) struct Explain {
    #[arg(value_name = "MODEL", help = input::MODEL_HELP)]
    model: PathBuf,

    /// The outcome to explain
    #[arg(value_name = "OUTCOME")]
    outcome: String,

    /// Principals, classes, groups or `everyone`, with commas between (repeatable) [default: a smallest coalition]
    #[arg(long, value_name = "A,B")]
    coalition: Vec<String>,

    /// Give the outcome another value of an attribute (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    attribute: Vec<(String, String)>,

    /// Show every step, however long the chains and lists
    #[arg(long)]
    all: bool,

    /// Also show why this step of a run can be taken
    #[arg(long, value_name = "N")]
    step: Option<usize>,

    /// How to print the explanation
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

impl Explain {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("results"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let names = &*self.scenario.load(session, &self.model)?;
        let (outcome, attributes) =
            (names.outcome(&self.outcome)?, names.assignments(&self.attribute, VariableKind::Attribute)?);
        let model = &*names.model;
        let members = self.coalition.iter().flat_map(|list| items(list)).filter(|name| !name.is_empty());
        let coalition =
            (!self.coalition.is_empty()).then(|| names.coalition(members, &session.runner.budget)).transpose();
        let coalition = coalition.map_err(|error| Fault::from_solver(error, model))?;
        let detail = self.step.map_or(if self.all { Detail::Full } else { Detail::Brief }, Detail::RunStep);
        let premises = self.scenario.selection().premises(&[names]).line();
        for (position, configured) in self.scenario.analyze(session, names)?.iter().enumerate() {
            let analysis = configured.begin();
            let account = match analysis
                .and_then(|analysis| analysis.explain(outcome, &attributes, coalition.as_ref(), detail))
            {
                Ok(account) => Some(account),
                Err(Error::Stopped(stopped)) => {
                    session.record(Fault::Stopped(stopped));
                    None
                }
                Err(error) => return Err(Fault::from_solver(error, model)),
            };
            if let Some(Finding::Unfinished(stopped)) = account.as_ref().map(|account| &account.finding) {
                session.record(Fault::Stopped(*stopped));
            }
            let result = match self.format {
                Format::Json => json::explain::account(model, configured.config, outcome, account.as_ref()),
                Format::Text => {
                    let gap = if position > 0 { "\n" } else { "" };
                    let text =
                        text::explain::account(model, configured.config, outcome, account.as_ref(), session.paint);
                    format!("{gap}{premises}{text}").into_bytes()
                }
            };
            if !session.result(&result) {
                break;
            }
        }
        session.repeat_assumptions(model, true);
        Ok(())
    }
}
