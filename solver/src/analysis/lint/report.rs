//! Counts the warnings, and keeps those that come first in the text.

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::{Sources, Span};

use super::Warnings;
use crate::error::Stopped;

const CAP: usize = 20;

pub(super) struct Report<'m> {
    sources: &'m Sources,
    /// Sorted by span.
    first: Vec<(Span, Diagnostic)>,
    count: usize,
}

impl<'m> Report<'m> {
    pub(super) fn new(sources: &'m Sources) -> Self {
        Report { sources, first: Vec::new(), count: 0 }
    }

    /// `word` gets `span` back for its first label. A warning past the cap is never worded.
    pub(super) fn add(&mut self, span: Span, word: impl FnOnce(Span) -> Diagnostic) {
        if self.sources.is_standard(span.file) {
            return;
        }
        self.count += 1;
        let position = self.first.partition_point(|(kept, _)| *kept <= span);
        if position < CAP {
            self.first.insert(position, (span, word(span)));
            self.first.truncate(CAP);
        }
    }

    pub(super) fn finish(self, stopped: Option<Stopped>) -> Warnings {
        let mut shown: Vec<_> = self.first.into_iter().map(|(_, warning)| warning).collect();
        if self.count > CAP {
            let more = Diagnostic::warning("too-many-warnings", format!("showing {CAP} of {} warnings", self.count));
            shown.push(more.help("fix these and run again to see the rest"));
        }
        Warnings { shown, count: self.count, stopped }
    }
}
