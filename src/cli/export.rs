//! `authlens export`.

use std::path::PathBuf;

use authlens_api::json::Document;
use authlens_api::resolved::{Configured, Fault};
use authlens_formats::{dimacs, dot};
use authlens_grammar::Diagnostic;
use clap::{Args, ValueEnum};

use super::input;
use super::options::Format;
use super::scenario::ScenarioOptions;
use super::session::Session;

#[derive(Args)]
pub(super) struct Export {
    #[arg(value_name = "MODEL", help = input::MODEL_HELP)]
    model: PathBuf,

    /// The outcome to export
    #[arg(value_name = "OUTCOME")]
    outcome: String,

    /// What to write
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Target,

    /// Print the export as it is, or as a string in a JSON document
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// The SAT instance of one configuration
    Dimacs,
    /// The graph of routes, stages and controls, for Graphviz
    Dot,
}

impl Export {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(Document::plain)
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let names = &*self.scenario.load(session, &self.model)?;
        let (model, outcome) = (&*names.model, names.outcome(&self.outcome)?);
        let premises = self.scenario.selection().premises(&[names]);
        let fault = |error| Fault::from_solver(error, model);
        let (field, text) = match (self.to, &*self.scenario.analyze(session, names)?) {
            (Target::Dimacs, [only]) => {
                let instance = only.analysis().and_then(|analysis| analysis.instance(outcome)).map_err(fault)?;
                ("dimacs", dimacs::instance(model, only.config, outcome, &premises, &instance))
            }
            (Target::Dimacs, several) => {
                let message = format!("a DIMACS file holds one configuration, but {} are chosen", several.len());
                let example = several.first().map_or("NAME", |first| &model.configs[first.config].name.text);
                let help = format!("choose one, as in `--config {example}`");
                return Err(Diagnostic::error("usage", message).help(help).into());
            }
            (Target::Dot, configurations) => {
                let graph = |each: &Configured| Ok((each.config, each.analysis()?.graph(outcome)?));
                let graphs = configurations.iter().map(graph).collect::<Result<Vec<_>, _>>().map_err(fault)?;
                ("dot", dot::graphs(model, &premises, &graphs))
            }
        };
        match session.document() {
            Some(document) => document.add_field(field, text.into()),
            None => drop(session.out.write(text.as_bytes())),
        }
        Ok(())
    }
}
