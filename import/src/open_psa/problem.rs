//! What stops an import or deserves a warning, and where.

use authlens_grammar::diagnostic::{Diagnostic, Failure};
use authlens_grammar::source::{FileId, Sources, Span};
use roxmltree::Node;

pub(super) const MAX_SHOWN: usize = 20;

/// A range of bytes in one of the decoded files.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) file: usize,
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Place {
    /// The element's start tag. The whole element can be thousands of lines long.
    pub(super) fn of(file: usize, element: Node) -> Self {
        let start = element.range().start;
        let rest = element.document().input_text().get(start..).unwrap_or_default();
        Self { file, start, end: start + rest.find('>').map_or(0, |at| at + 1) }
    }

    pub(super) fn span(self) -> Span {
        let narrow = |offset: usize| u32::try_from(offset).unwrap_or(u32::MAX);
        Span { file: FileId(narrow(self.file)), start: narrow(self.start), end: narrow(self.end) }
    }
}

pub(super) struct Problem {
    code: &'static str,
    place: Place,
    message: String,
    help: Option<String>,
    first_definition: Option<Place>,
}

impl Problem {
    pub(super) fn new(code: &'static str, place: Place, message: impl Into<String>) -> Self {
        Self { code, place, message: message.into(), help: None, first_definition: None }
    }

    /// An element that the format does not allow.
    pub(super) fn invalid(file: usize, element: Node, message: impl Into<String>) -> Self {
        Self::new("invalid-open-psa", Place::of(file, element), message)
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(super) fn first_defined(self, place: Place) -> Self {
        Self { first_definition: Some(place), ..self }
    }
}

/// The first problems as diagnostics, in the order of the text.
pub(super) fn failure(sources: Sources, mut problems: Vec<Problem>) -> Failure {
    problems.sort_by_key(|problem| (problem.place.file, problem.place.start));
    let describe = |problem: Problem| {
        let mut diagnostic = Diagnostic::error(problem.code, problem.message).at(problem.place.span(), "here");
        if let Some(place) = problem.first_definition {
            diagnostic = diagnostic.at(place.span(), "first defined here");
        }
        match problem.help {
            Some(help) => diagnostic.help(help),
            None => diagnostic,
        }
    };
    let more = (problems.len() > MAX_SHOWN).then(|| {
        Diagnostic::error("too-many-errors", format!("showing {MAX_SHOWN} of {} errors", problems.len()))
            .help("fix these and run again to see the rest")
    });
    let diagnostics = problems.into_iter().take(MAX_SHOWN).map(describe).chain(more).collect();
    Failure { sources, diagnostics }
}
