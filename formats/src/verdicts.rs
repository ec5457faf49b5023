//! What each format of `prove` does with a decision.

use authlens_api::json;
use authlens_api::resolved::{Decision, Verdict};
use authlens_api::words::Premises;
use authlens_grammar::Model;

use crate::junit::{self, Case, Status};
use crate::sarif::{Finding, Level, Log};
use crate::text;

pub trait VerdictsFormat {
    /// What can be written now. A format that needs totals first keeps it for the end.
    fn decision(&mut self, decision: &Decision) -> Option<Vec<u8>>;

    /// Whether it would show why this claim fails.
    fn explains(&self, _: &Decision) -> bool {
        true
    }

    fn finish(self: Box<Self>) -> Option<Vec<u8>>;
}

impl VerdictsFormat for json::Verdicts<'_> {
    fn decision(&mut self, decision: &Decision) -> Option<Vec<u8>> {
        Some(self.result(decision))
    }

    fn explains(&self, _: &Decision) -> bool {
        false
    }

    fn finish(self: Box<Self>) -> Option<Vec<u8>> {
        None
    }
}

pub struct Sarif<'a> {
    model: &'a Model,
    premises: Premises,
    log: Log,
    is_complete: bool,
}

impl<'a> Sarif<'a> {
    pub fn new(model: &'a Model, premises: Premises) -> Self {
        Sarif { model, premises, log: Log::default(), is_complete: true }
    }
}

impl VerdictsFormat for Sarif<'_> {
    fn decision(&mut self, decision: &Decision) -> Option<Vec<u8>> {
        let (model, assertion) = (self.model, &self.model.assertions[decision.assertion]);
        let (level, word) = match decision.verdict {
            Some(Verdict::Holds { vacuous: false }) => return None,
            Some(Verdict::Holds { .. }) if decision.proves_nothing => (Level::Error, "proves nothing"),
            Some(Verdict::Holds { vacuous: true }) => (Level::Warning, "holds"),
            Some(Verdict::Fails(_)) => {
                (if decision.accepted == Some(true) { Level::Note } else { Level::Error }, "fails")
            }
            None => (Level::Warning, "is unknown"),
        };
        self.is_complete &= decision.verdict.is_some();
        let (name, config) = (&assertion.name.text, &model.configs[decision.config].name.text);
        self.log.add(Finding {
            rule: name,
            description: assertion.name.doc.as_deref().unwrap_or(model.sources.snippet(assertion.span)),
            level,
            message: format!(
                "{name} {word} in configuration {config}{}: {}",
                self.premises.suffix(),
                text::verdict_detail(model, decision)
            ),
            place: Some((&model.sources, assertion.span)),
            identity: config,
            is_known: decision.accepted.filter(|_| word == "fails"),
        });
        None
    }

    fn finish(self: Box<Self>) -> Option<Vec<u8>> {
        Some(self.log.finish(self.is_complete))
    }
}

pub struct Junit<'a> {
    model: &'a Model,
    source: String,
    premises: Premises,
    cases: Vec<Case>,
}

impl<'a> Junit<'a> {
    pub fn new(model: &'a Model, source: String, premises: Premises) -> Self {
        Junit { model, source, premises, cases: Vec::new() }
    }
}

impl VerdictsFormat for Junit<'_> {
    fn decision(&mut self, decision: &Decision) -> Option<Vec<u8>> {
        let (model, assertion) = (self.model, &self.model.assertions[decision.assertion]);
        self.cases.push(Case {
            suite: model.configs[decision.config].name.text.clone() + &self.premises.suffix(),
            name: assertion.name.text.clone(),
            file: model.sources.name(assertion.span.file).to_owned(),
            line: model.sources.position(assertion.span).0,
            status: match decision.verdict {
                Some(Verdict::Holds { .. }) if decision.proves_nothing => Status::Failed,
                Some(Verdict::Holds { .. }) => Status::Passed,
                Some(Verdict::Fails(_)) if decision.accepted == Some(true) => Status::Skipped,
                Some(Verdict::Fails(_)) => Status::Failed,
                None => Status::Error,
            },
            detail: text::verdict_detail(model, decision),
        });
        None
    }

    fn finish(self: Box<Self>) -> Option<Vec<u8>> {
        Some(junit::report(&self.source, &self.cases).into_bytes())
    }
}
