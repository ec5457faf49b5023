//! `authlens prove`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_grammar::{Diagnostic, Extras};
use authlens_solver::{Error, Obligation, Verdict, in_order};
use clap::Args;

use super::certificates::Certifier;
use super::input;
use super::options::Format;
use super::scenario::{ScenarioOptions, select};
use super::session::{Fault, Session};
use crate::render::json::{self, Document};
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

    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

impl Prove {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("results"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let names = input::load(session, &self.model, Extras { claims: self.claim.clone(), ..self.scenario.extras() })?;
        let model = &*names.model;
        let assertions = select(&model.assertions, &self.assertions, |name| names.assertion(name))?;
        let configurations = self.scenario.analyze(session, names)?;
        let (scenarios, claims) = ((&self.scenario, configurations), (&assertions[..], &self.claim[..]));
        let certifier = self.certificate.as_ref().map(|path| Certifier::open(session, path, names, scenarios, claims));
        let certifier = certifier.transpose()?;
        if assertions.is_empty() {
            let warning = Diagnostic::warning("no-assertions", "the model has no assertion, so nothing is proved");
            return session.warn(&model.sources, vec![warning.help("add an `assert`, or give a claim with `--claim`")]);
        }

        let budget = Arc::clone(&session.budget);
        let jobs = configurations.iter().flat_map(|configured| assertions.iter().map(move |&each| (configured, each)));
        let jobs = jobs.map(|(configured, assertion)| {
            let analysis = budget.check().map_err(Error::Stopped).and_then(|()| configured.analysis());
            (configured.config, assertion, analysis.and_then(|analysis| analysis.obligation(assertion)))
        });
        let decide = |(config, assertion, obligation): (_, _, Result<Obligation, Error>)| {
            (config, assertion, obligation.and_then(|obligation| obligation.decide()))
        };
        let mut as_text = text::Verdicts::new(model, &assertions, self.claim.is_empty(), session.paint);
        let as_json = json::Verdicts::new(model);
        let (mut any_fails, mut is_sound) = (false, true);
        in_order(&budget, jobs, decide, |(config, assertion, verdict)| {
            let mut verdict = verdict.map_err(|error| Fault::from_solver(error, model));
            if let Some(certifier) = &certifier {
                verdict = verdict.and_then(|verdict| certifier.certify(config, assertion, verdict));
            }
            let verdict = verdict.map_err(|fault| is_sound = session.record(fault)).ok();
            any_fails |= matches!(verdict, Some(Verdict::Fails(_)));
            if is_sound && session.out.is_open() {
                let decision = Decision { config, assertion, verdict };
                match self.format {
                    Format::Text => session.result(as_text.decision(&decision).as_bytes()),
                    Format::Json => session.result(&as_json.decision(&decision)),
                };
            }
            // When nobody reads any more, the exit code still has to be right.
            is_sound && (session.out.is_open() || !any_fails || certifier.is_some())
        });
        if any_fails {
            session.record_failing_claim();
        }
        if is_sound && self.format == Format::Text {
            session.result(as_text.summary().as_bytes());
        }
        Ok(())
    }
}
