//! `authlens measure`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_api::json::{self, Document};
use authlens_api::resolved::{Configured, Directory, Fault, Profile, Survey};
use authlens_formats::comparison::Remark;
use authlens_formats::{csv, holdings, markdown, text};
use authlens_grammar::Model;
use authlens_grammar::model::{VariableId, VariableKind};
use clap::{Args, ValueEnum};

use super::input;
use super::scenario::{self, ScenarioOptions};
use super::session::Session;

#[derive(Args)]
pub(super) struct Measure {
    #[arg(required = true, value_name = "MODEL", help = input::MODEL_HELP)]
    models: Vec<PathBuf>,

    /// Split the outcomes by this attribute's values
    #[arg(long, value_name = "ATTRIBUTE")]
    by: Option<String>,

    /// In text, show this many principals, those with most authority first
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,

    /// How to print the measures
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
    Csv,
    Markdown,
}

/// A model, the attribute that splits its outcomes, and its configurations.
type Prepared<'a> = (&'a Model, Option<VariableId>, Arc<[Configured]>);

impl Measure {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("profiles"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&self.models)?;
        let load = |path: &PathBuf| self.scenario.load(session, path);
        let loaded = self.models.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let models: Vec<&Directory> = loaded.iter().map(Arc::as_ref).collect();
        let mut prepared = Vec::new();
        for (names, scenarios) in models.iter().zip(self.scenario.selection().resolve(&models)?) {
            let by = self.by.as_ref().map(|name| names.variable(name, VariableKind::Attribute)).transpose()?;
            prepared.push((&*names.model, by, scenario::analyze(session, names, &scenarios)?));
        }
        let (profiles, remarks) = self.measure(session, &prepared)?;
        let premises = self.scenario.selection().premises(&models);
        match self.format {
            Format::Text => {
                session.result(text::profiles(&profiles, &remarks, &premises, self.top, session.paint).as_bytes())
            }
            Format::Json => profiles.iter().all(|profile| session.result(&json::profile(profile))),
            Format::Csv => session.result(&csv::profiles(&profiles)),
            Format::Markdown => session.result(markdown::profiles(&profiles, &premises).as_bytes()),
        };
        Ok(())
    }

    /// The profiles; and for text, the remarks on each model that has a profile.
    fn measure<'a>(
        &self,
        session: &mut Session,
        prepared: &'a [Prepared],
    ) -> Result<(Vec<Profile<'a>>, Vec<Vec<Remark>>), Fault> {
        let (mut profiles, mut surveys) = (Vec::new(), Vec::new());
        for (path, (model, by, configurations)) in self.models.iter().zip(prepared) {
            let survey = Survey::new(path.display().to_string(), model, configurations, &mut session.cutoff)?;
            let before = profiles.len();
            profiles.extend(survey.profiles(*by));
            surveys.extend((self.format == Format::Text && profiles.len() > before).then_some(survey));
        }
        let remarks =
            surveys.iter().map(|survey| holdings::remarks(survey, &mut session.cutoff)).collect::<Result<_, _>>()?;
        Ok((profiles, remarks))
    }
}
