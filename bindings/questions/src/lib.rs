//! The library's questions and answers as JSON, for the languages that bind to it. Each question is one call.

mod document;
mod options;
mod question;

use authlens::{Diagnostic, Error, ErrorKind};
use serde_json::{Value as Json, json};

pub use document::Document;
pub use options::{Comparison, Listing, Setup};
pub use question::Question;

/// As the command's JSON has one.
pub fn diagnostic(diagnostic: &Diagnostic) -> Json {
    let (line, column) = diagnostic.position().unzip();
    json!({
        "code": diagnostic.code(), "message": diagnostic.message(), "file": diagnostic.file(),
        "line": line, "column": column, "help": diagnostic.help(),
    })
}

/// Its `kind`, its `message` as the command prints it, and its `diagnostics`.
pub fn failure(error: &Error) -> Json {
    let kind = match error.kind() {
        ErrorKind::Invalid => "invalid",
        ErrorKind::Timeout => "timeout",
        ErrorKind::Memory => "memory",
        ErrorKind::Cancelled => "cancelled",
        ErrorKind::NoCutoff => "no_cutoff",
        _ => "internal",
    };
    json!({"kind": kind, "message": error.to_string(), "diagnostics": error.diagnostics().iter().map(diagnostic).collect::<Json>()})
}
