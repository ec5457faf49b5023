//! `authlens verify`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use authlens_api::json::{self, Document};
use authlens_api::resolved::finding::{Finding, SCOPE, Status};
use authlens_api::resolved::{Fault, select};
use authlens_api::stored::certificates::{Checker, Subject};
use authlens_api::words::spelling;
use authlens_formats::text::verify::Findings;
use authlens_grammar::model::{Assertion, AssertionId};
use authlens_grammar::{Extras, Model, printable};
use clap::Args;

use super::certificate_folder::Folder;
use super::input;
use super::options::Format;
use super::prove::nothing_to;
use super::scenario::{ScenarioOptions, analyze};
use super::session::Session;

#[derive(Args)]
pub(super) struct Verify {
    #[arg(value_name = "MODEL", help = input::MODEL_HELP)]
    model: PathBuf,

    /// The folder that `prove --certificate` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The assertions to check [default: all, and each typed claim that has a certificate]
    #[arg(value_name = "ASSERTION")]
    assertions: Vec<String>,

    /// Check this claim, as it was given to `prove`, in place of the assertions (repeatable)
    #[arg(long, value_name = "TEXT", conflicts_with = "assertions")]
    claim: Vec<String>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

impl Verify {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("results"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let program = input::parse(session, &self.model, &self.scenario.table)?;
        let written = input::check(session, &program, self.scenario.selection().extras())?;
        let names = &*match self.claim.is_empty() {
            true => Arc::clone(&written),
            false => input::check(
                session,
                &program,
                Extras { claims: self.claim.clone(), ..self.scenario.selection().extras() },
            )?,
        };
        let model = &*names.model;
        let assertions = select(&model.assertions, &self.assertions, |name| names.assertions(name))?;
        let scenarios = self.scenario.selection().scenarios(names)?;
        let folder = Folder::new(&self.folder);
        let stored = folder.names()?;

        let configs = scenarios.iter().map(|scenario| &model.configs[scenario.config].name.text);
        let findings: Vec<_> = configs.flat_map(|config| self.wanted(model, &assertions, config, &stored)).collect();
        analyze(session, names, &scenarios)?;
        if findings.is_empty() {
            return Err(nothing_to("verify").help("add an `assert`, or name a typed claim with `--claim`").into());
        }

        let runner = session.runner.clone();
        let read = |file: &str| folder.read(&runner, file);
        let mut checker = Checker::new(&runner, &read, (&program, Arc::clone(&written)), self.scenario.selection())?;
        let mut as_text = Findings::new(model.configs.len() > 1, session.paint);
        if self.format == Format::Text {
            session.result(self.scenario.selection().premises(&[names]).line().as_bytes());
        }
        for mut finding in findings {
            if let Err(fault) = checker.check(&mut finding) {
                session.record(fault);
            }
            if !matches!(finding.status, Status::Holds | Status::Unchecked) {
                session.record_failing_claim();
            }
            match self.format {
                Format::Text => session.result(as_text.finding(&finding).as_bytes()),
                Format::Json => session.result(&json::verify::finding(&finding)),
            };
        }
        if self.format == Format::Text {
            session.result(as_text.summary().as_bytes());
        }

        let ignored = strays(&written.model, stored);
        if let Some(document) = session.document() {
            document.add_field("ignored", ignored.into());
            document.add_field("scope", SCOPE.into());
        } else {
            for name in ignored {
                session.note(&format!(
                    "{} is ignored: the model has no such assertion or configuration",
                    printable(&name)
                ));
            }
        }
        Ok(())
    }

    /// The certificates to check in one configuration.
    fn wanted(
        &self,
        model: &Model,
        assertions: &[AssertionId],
        config: &str,
        stored: &BTreeSet<String>,
    ) -> Vec<Finding> {
        let unchecked = |name, assertion, claim| Finding::unchecked(name, config, assertion, claim);
        let named = |Assertion { name, span, .. }: &Assertion| {
            let claim = spelling(model.sources.snippet(*span));
            match self.claim.is_empty() {
                true => {
                    unchecked(Subject::Assertion(&name.text).file_name(config), Some(name.text.clone()), Some(claim))
                }
                false => unchecked(Subject::Typed(&claim).file_name(config), None, Some(claim)),
            }
        };
        let mut findings: Vec<_> = assertions.iter().map(|&id| named(&model.assertions[id])).collect();
        if self.claim.is_empty() && self.assertions.is_empty() {
            let typed = stored.iter().filter(|name| Subject::is_typed(name, config));
            findings.extend(typed.map(|name| unchecked(name.clone(), None, None)));
        }
        findings
    }
}

/// The stored certificates that are about nothing in this model.
fn strays(model: &Model, mut stored: BTreeSet<String>) -> Vec<String> {
    for config in model.configs.items().iter().map(|config| &config.name.text) {
        for assertion in model.assertions.items() {
            stored.remove(&Subject::Assertion(&assertion.name.text).file_name(config));
        }
        stored.retain(|name| !Subject::is_typed(name, config));
    }
    stored.into_iter().collect()
}
