//! `--format sarif`: a SARIF 2.1.0 log, as code-scanning services read it.

use authlens_grammar::{Sources, Span};
use hashbrown::HashMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::escape::printable;
use super::json::to_bytes;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Error,
    Warning,
    Note,
}

pub(crate) struct Finding<'a> {
    pub(crate) rule: &'a str,
    /// What the rule asks for.
    pub(crate) description: &'a str,
    pub(crate) level: Level,
    pub(crate) message: String,
    pub(crate) place: Option<(&'a Sources, Span)>,
    /// Tells this finding from the others of its rule, and stays the same when lines move.
    pub(crate) identity: &'a str,
    /// With a baseline: whether it has the finding.
    pub(crate) is_known: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Log {
    rules: Vec<Json>,
    positions: HashMap<String, usize>,
    results: Vec<Json>,
}

impl Log {
    pub(crate) fn add(&mut self, finding: Finding) {
        let rule = *self.positions.entry_ref(finding.rule).or_insert_with(|| {
            self.rules.push(json!({"id": finding.rule, "shortDescription": message(finding.description)}));
            self.rules.len() - 1
        });
        let level = match finding.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        };
        let mut result = json!({
            "ruleId": finding.rule, "ruleIndex": rule, "level": level, "message": message(&finding.message),
            "locations": Vec::from_iter(finding.place.map(location)),
            "partialFingerprints": {"authlens/v1": finding.identity},
        });
        if let Some(is_known) = finding.is_known {
            result["baselineState"] = if is_known { "unchanged" } else { "new" }.into();
        }
        self.results.push(result);
    }

    /// `is_complete`: every question was answered.
    pub(crate) fn finish(self, is_complete: bool) -> Vec<u8> {
        let driver = json!({"name": "authlens", "version": env!("CARGO_PKG_VERSION"), "rules": self.rules});
        let run = json!({
            "tool": {"driver": driver}, "invocations": [{"executionSuccessful": is_complete}],
            "columnKind": "unicodeCodePoints", "results": self.results,
        });
        [to_bytes(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})), b"\n".to_vec()].concat()
    }
}

/// In a message, braces mark a placeholder and `[text](target)` a link.
fn message(text: &str) -> Json {
    let lines: Vec<_> = text.trim_end().lines().map(printable).collect();
    json!({"text": lines.join("\n").replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn location((sources, span): (&Sources, Span)) -> Json {
    let (start, end) = (sources.position(span), sources.position(Span { start: span.end, ..span }));
    let region = json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1});
    json!({"physicalLocation": {"artifactLocation": {"uri": uri(sources.name(span.file))}, "region": region}})
}

fn uri(name: &str) -> String {
    let path = name.replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(path.trim_start_matches("./"), NOT_IN_A_PATH).to_string();
    if std::path::Path::new(name).is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
