//! Administrative role policies in the `.arbac` format, as `.auth` text.

mod parse;
mod write;

use authlens_grammar::source::{Sources, decode};
use authlens_grammar::{Diagnostic, Failure};

/// Turns a policy into a model whose minimal coalitions are the minimal sets of administrators who can bring someone
/// to the goal role.
pub fn import(name: &str, bytes: Vec<u8>) -> Result<String, Failure> {
    let mut sources = Sources::default();
    let model = decode(bytes)
        .map_err(|error| Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {error}")))
        .and_then(|text| {
            let file = sources.add(name.to_owned(), text);
            Ok(write::model(&sources, &parse::policy(&sources, file)?))
        });
    authlens_grammar::format(name, &model.map_err(|error| Failure { sources, diagnostics: vec![error] })?)
}
