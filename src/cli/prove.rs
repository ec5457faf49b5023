//! `authlens prove`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_grammar::model::AssertionId;
use authlens_grammar::{Diagnostic, Extras, Model};
use authlens_solver::{Error, Obligation, Verdict, in_order};
use clap::{Args, ValueEnum};

use super::baseline::Baseline;
use super::certificates::Certifier;
use super::input;
use super::scenario::{Configured, ScenarioOptions, select};
use super::session::{Fault, Session};
use crate::render::json::{self, Document};
use crate::render::verdicts::{Junit, Sarif, VerdictsFormat};
use crate::render::{Decision, text};

#[derive(Args)]
pub(super) struct Prove {
    #[arg(value_name = "MODEL", help = input::MODEL_HELP)]
    model: PathBuf,

    /// The assertions to decide [default: all]
    #[arg(value_name = "ASSERTION")]
    assertions: Vec<String>,

    /// Decide this claim, with its optional `when`, in place of the assertions (repeatable)
    #[arg(long, value_name = "TEXT", conflicts_with = "assertions")]
    claim: Vec<String>,

    /// Write a proof of each claim that holds, and a counterexample to each that fails, for `verify`
    #[arg(long, value_name = "DIR")]
    certificate: Option<PathBuf>,

    /// Accept the failures in this earlier JSON result, and fail only on new ones
    #[arg(long, value_name = "FILE", conflicts_with = "claim")]
    baseline: Option<PathBuf>,

    /// How to print the verdicts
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
    Sarif,
    Junit,
}

impl Prove {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("results"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&[&self.model].into_iter().chain(&self.baseline).cloned().collect::<Vec<_>>())?;
        let names = input::load(session, &self.model, Extras { claims: self.claim.clone(), ..self.scenario.extras() })?;
        let model = &*names.model;
        let assertions = select(&model.assertions, &self.assertions, |name| names.assertion(name))?;
        let baseline = self.baseline.as_ref().map(|path| Baseline::read(path, session)).transpose()?;
        let configurations = self.scenario.analyze(session, names)?;
        let (scenarios, claims) = ((&self.scenario, configurations), (&assertions[..], &self.claim[..]));
        let certifier = self.certificate.as_ref().map(|path| Certifier::open(session, path, names, scenarios, claims));
        let certifier = certifier.transpose()?;
        if assertions.is_empty() {
            let warning = Diagnostic::warning("no-assertions", "the model has no assertion, so nothing is proved");
            session.warn(&model.sources, vec![warning.help("add an `assert`, or give a claim with `--claim`")])?;
            if self.format == Format::Text {
                return Ok(());
            }
        }

        let budget = Arc::clone(&session.budget);
        let jobs = configurations.iter().flat_map(|configured| assertions.iter().map(move |&each| (configured, each)));
        let jobs = jobs.map(|(configured, assertion)| {
            let analysis = budget.check().map_err(Error::Stopped).and_then(|()| configured.analysis());
            (configured, assertion, analysis.and_then(|analysis| analysis.obligation(assertion)))
        });
        let decide = |(configured, assertion, obligation): (_, _, Result<Obligation, Error>)| {
            (configured, assertion, obligation.and_then(|obligation| obligation.decide()))
        };
        let mut format = self.format(model, &assertions, session);
        let (mut any_fails, mut mended, mut is_sound) = (false, 0, true);
        in_order(&budget, jobs, decide, |(configured, assertion, verdict): (&Configured, _, _)| {
            let config = configured.config;
            let mut verdict = verdict.map_err(|error| Fault::from_solver(error, model));
            if let Some(certifier) = &certifier {
                verdict = verdict.and_then(|verdict| certifier.certify(config, assertion, verdict));
            }
            let verdict = verdict.map_err(|fault| is_sound = session.record(fault)).ok();
            let explanation = match &verdict {
                Some(Verdict::Fails(found)) if self.format != Format::Json && session.out.is_open() => {
                    let explained = configured.analysis().and_then(|it| it.explain_failure(assertion, found));
                    explained.map_err(|error| is_sound = session.record(Fault::from_solver(error, model))).ok()
                }
                _ => None,
            };
            let fails = matches!(verdict, Some(Verdict::Fails(_)));
            let (name, config_name) = (&model.assertions[assertion].name.text, &model.configs[config].name.text);
            let is_known = baseline.as_ref().map(|baseline| baseline.has(name, config_name));
            any_fails |= fails && is_known != Some(true);
            mended += usize::from(is_known == Some(true) && matches!(verdict, Some(Verdict::Holds { .. })));
            let decision =
                Decision { config, assertion, verdict, explanation, accepted: is_known.map(|known| known && fails) };
            if is_sound
                && session.out.is_open()
                && let Some(bytes) = format.decision(&decision)
            {
                session.result(&bytes);
            }
            // When nobody reads any more, the exit code still has to be right.
            is_sound && (session.out.is_open() || !any_fails || certifier.is_some())
        });
        if any_fails {
            session.record_failing_claim();
        }
        if let Some(bytes) = format.finish().filter(|_| is_sound) {
            session.result(&bytes);
        }
        if mended > 0 {
            let which =
                if mended == 1 { "failure of the baseline now holds" } else { "failures of the baseline now hold" };
            session.note(&format!("{mended} {which}; write the baseline again to keep it so"));
        }
        Ok(())
    }

    fn format<'a>(
        &self,
        model: &'a Model,
        assertions: &[AssertionId],
        session: &Session,
    ) -> Box<dyn VerdictsFormat + 'a> {
        match self.format {
            Format::Text => Box::new(text::Verdicts::new(model, assertions, self.claim.is_empty(), session.paint)),
            Format::Json => Box::new(json::Verdicts::new(model)),
            Format::Sarif => Box::new(Sarif::new(model)),
            Format::Junit => Box::new(Junit::new(model, self.model.display().to_string())),
        }
    }
}
