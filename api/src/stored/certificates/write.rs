//! Makes certificates.

use authlens_grammar::model::{AssertionId, ConfigId};
use authlens_grammar::{Diagnostic, Model};
use authlens_solver::certificate::ENCODING;
use authlens_solver::{Analysis, Error, Verdict};
use serde_json::{Map, Value as Json};

use super::invariants;
use super::naming::{FORMULA, INVARIANTS, PROOF, RECORD, Subject};
use super::record::{Example, Record, VERSION, Word, assignments, fixed_sizes, sizes, value_text};
use crate::resolved::{Directory, Selection};
use crate::stored::dimacs;
use crate::words::{label, spelling};

/// One certificate.
pub struct Files {
    /// Without an extension.
    pub name: String,
    /// Each extension with its file's bytes. The record comes last.
    pub contents: Vec<(&'static str, Vec<u8>)>,
}

/// Makes the certificates of one run.
pub struct Certifier<'a> {
    model: &'a Model,
    set: Map<String, Json>,
    given: &'a [String],
    /// The claims that stand in the place of the model's assertions.
    typed: &'a [String],
}

impl<'a> Certifier<'a> {
    pub fn new(names: &'a Directory, selection: Selection<'a>, typed: &'a [String]) -> Result<Self, Diagnostic> {
        let model = &*names.model;
        Ok(Certifier { model, set: assignments(model, selection.overrides(names)?), given: selection.given, typed })
    }

    fn claim(&self, assertion: AssertionId) -> String {
        spelling(self.model.sources.snippet(self.model.assertions[assertion].span))
    }

    pub fn file_name(&self, config: ConfigId, assertion: AssertionId) -> String {
        let config = &self.model.configs[config].name.text;
        match self.typed.is_empty() {
            true => Subject::Assertion(&self.model.assertions[assertion].name.text).file_name(config),
            false => Subject::Typed(&self.claim(assertion)).file_name(config),
        }
    }

    /// `None` for a claim that holds, but whose shape allows no certificate.
    pub fn certify(
        &self,
        analysis: &Analysis,
        config: ConfigId,
        id: AssertionId,
        verdict: &Verdict,
    ) -> Result<Option<Files>, Error> {
        let (model, name) = (self.model, self.file_name(config, id));
        let assertion = &model.assertions[id];
        let (word, counterexample) = match verdict {
            Verdict::Holds { .. } if !analysis.can_be_certified(id) => return Ok(None),
            Verdict::Holds { .. } => (Word::Holds, None),
            Verdict::Fails(found)
                if !model.open.iter().zip(&found.sizes).all(|(open, size)| size.1 <= u64::from(open.room)) =>
            {
                let message = format!(
                    "{} fails only at sizes too large for a certificate to be replayed",
                    label(&assertion.name.text)
                );
                return Err(Error::Invalid(vec![Diagnostic::error("no-certificate", message)]));
            }
            Verdict::Fails(found) => (Word::Fails, Some(Example::new(model, assertion, found))),
        };
        let record = Record {
            version: VERSION,
            encoding: ENCODING,
            assertion: assertion.name.text.clone(),
            claim: self.claim(id),
            config: model.configs[config].name.text.clone(),
            set: self.set.clone(),
            size: fixed_sizes(model),
            cutoff: if counterexample.is_none() { sizes(model, &analysis.cutoffs()?) } else { Map::new() },
            given: self.given.to_vec(),
            typed: self.typed.to_vec(),
            verdict: word,
            counterexample,
        };
        let mut contents = Vec::new();
        if let Word::Holds = word {
            let refutation = analysis.refutation(id)?;
            contents.push((FORMULA, dimacs::formula(&refutation.formula, comments(&record)).into_bytes()));
            contents.push((PROOF, refutation.proof));
            if !refutation.invariants.is_empty() {
                contents.push((INVARIANTS, invariants::write(model, &refutation.invariants)));
            }
        }
        let text = serde_json::to_string_pretty(&record).map_err(|error| Error::Internal(error.to_string()))?;
        contents.push((RECORD, (text + "\n").into_bytes()));
        Ok(Some(Files { name, contents }))
    }
}

/// Why [`Certifier::certify`] gave none.
pub fn no_certificate(model: &Model, assertion: AssertionId) -> String {
    let name = label(&model.assertions[assertion].name.text);
    format!(
        "{name} gets no certificate: it holds because some runs exist, and an invariant can only show that none does"
    )
}

/// For whoever is handed the formula without its record.
fn comments(record: &Record) -> impl Iterator<Item = String> {
    let heading = [
        format!("authlens encoding {}: satisfiable exactly if the claim fails", record.encoding),
        format!("claim {}", record.claim),
        format!("config {}", record.config),
    ];
    let set = record.set.iter().map(|(name, value)| format!("set {name}={}", value_text(value)));
    let sizes = [("size", &record.size), ("cutoff", &record.cutoff)].into_iter();
    let sizes =
        sizes.flat_map(|(word, all)| all.iter().map(move |(name, size)| format!("{word} {name}={}", value_text(size))));
    heading
        .into_iter()
        .chain(set)
        .chain(sizes)
        .chain(record.given.iter().map(|condition| format!("given {}", spelling(condition))))
}
