//! `prove --baseline`: the failures of an earlier run, which this one accepts.

use std::path::Path;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::decode;
use hashbrown::HashSet;
use serde::Deserialize;

use super::input;
use super::session::{Fault, Session};

#[derive(Deserialize)]
struct Document {
    version: u32,
    results: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    assertion: String,
    config: String,
    verdict: Word,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Word {
    Holds,
    Fails,
    Unknown,
}

/// A failure is known by its assertion and configuration, since the counterexample may differ between releases.
pub(super) struct Baseline(HashSet<(String, String)>);

impl Baseline {
    pub(super) fn read(path: &Path, session: &Session) -> Result<Self, Fault> {
        let (path, progress) = (path.to_owned(), session.progress.clone());
        let (name, bytes) = session.within_budget(move || input::read(&path, &progress))?;
        let invalid = |why: String| {
            Diagnostic::error("invalid-baseline", format!("`{name}` is not a result of `prove`: {why}"))
                .help("write one with `authlens prove MODEL --format json > FILE`")
        };
        let text = decode(bytes).map_err(|_| invalid("it is not UTF-8".to_owned()))?;
        let document: Document = serde_json::from_str(&text).map_err(|error| invalid(error.to_string()))?;
        if document.version != 1 {
            return Err(
                invalid(format!("it has version {}, and this release reads version 1", document.version)).into()
            );
        }
        let failures = document.results.into_iter().filter(|entry| entry.verdict == Word::Fails);
        Ok(Baseline(failures.map(|entry| (entry.assertion, entry.config)).collect()))
    }

    pub(super) fn has(&self, assertion: &str, config: &str) -> bool {
        self.0.contains(&(assertion.to_owned(), config.to_owned()))
    }
}
