//! What can be made of one configuration, to keep or to hand on.

use authlens::{Analysis, Error, FixOptions, export_dimacs, export_dot, export_junit, export_sarif};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::options::with_each;

/// These are apart from the questions, so that the playground is downloaded without their code.
#[derive(Deserialize)]
#[serde(tag = "write", rename_all = "snake_case", deny_unknown_fields)]
pub enum Document {
    Fix { only: Vec<String>, keep: Vec<String>, revoke: Option<String> },
    Certify { assertion: String },
    Dimacs { outcome: String },
    Dot { outcome: String },
    Sarif,
    Junit,
}

impl Document {
    pub fn write(self, analysis: &Analysis) -> Result<Json, Error> {
        Ok(match self {
            Document::Fix { only, keep, revoke } => {
                let options =
                    with_each(with_each(FixOptions::default(), only, FixOptions::only), keep, FixOptions::keep);
                analysis.fix(&with_each(options, revoke, FixOptions::revoke))?.to_json().into()
            }
            Document::Certify { assertion } => analysis
                .certify(&assertion)?
                .files()
                .map(|(name, text)| (name, String::from_utf8_lossy(text)))
                .collect(),
            Document::Dimacs { outcome } => export_dimacs(analysis, &outcome)?.into(),
            Document::Dot { outcome } => export_dot(analysis, &outcome)?.into(),
            Document::Sarif => export_sarif(analysis)?.into(),
            Document::Junit => export_junit(analysis)?.into(),
        })
    }
}
