//! What an importer gives: a model, and what it had to take for granted.

use authlens_grammar::source::{Sources, Span};
use authlens_grammar::write::{Notes, Writer};
use authlens_grammar::{Diagnostic, Failure, Origin};

pub struct Imported {
    pub model: String,
    /// What the warnings point into.
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
}

/// What was not seen, or is not modelled. Each is a warning, and an assumption at the top of the model.
#[derive(Default)]
pub(crate) struct Assumptions(Vec<Diagnostic>);

impl Assumptions {
    /// The warning's message is a whole sentence without its full stop, since the model repeats it alone.
    pub(crate) fn add(&mut self, warning: Diagnostic) {
        self.0.push(warning);
    }
}

impl Imported {
    /// Runs an importer that has added its files to `sources`, and formats what it writes.
    pub(crate) fn by(
        sources: Sources,
        import: impl FnOnce(&Sources, &mut Assumptions) -> Result<Writer, Diagnostic>,
    ) -> Result<Self, Failure> {
        let mut assumptions = Assumptions::default();
        let body = match import(&sources, &mut assumptions) {
            Ok(writer) => writer.finish(),
            Err(error) => return Err(Failure { sources, diagnostics: vec![error] }),
        };
        let mut head = Writer::default();
        assumptions.0.iter().for_each(|warning| head.assumption(&warning.message));
        head.blank_line();
        let model = authlens_grammar::format("the imported model", &(head.finish() + &body))?;
        Ok(Imported { model, sources, warnings: assumptions.0 })
    }
}

/// The notes of a declaration that comes from this place.
pub(crate) fn cite(sources: &Sources, place: Span) -> Notes<'_> {
    let origin = Origin { file: sources.name(place.file).into(), line: sources.line(place).0, label: "".into() };
    Notes { doc: None, origin: Some(origin) }
}
