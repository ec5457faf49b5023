//! `authlens explain`.
use super::session::{Fault, Session};
use crate::render::json::Document;
#[derive(clap::Args)]
pub(super) struct Explain {}
impl Explain {
    pub(super) fn document(&self) -> Option<Document> {
        None
    }
    pub(super) fn run(&self, _: &mut Session) -> Result<(), Fault> {
        Err(authlens_grammar::Diagnostic::error("usage", "this command is not available yet").into())
    }
}
