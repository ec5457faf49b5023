//! Counts the warnings, groups those that repeat, and keeps those that come first in the text.

use std::collections::BTreeMap;

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::{Model, Span};

use super::Warnings;
use crate::error::Stopped;
use crate::order::Order;

const CAP: usize = 20;
/// More warnings of one kind about one declaration are shown as one.
const MOST_ALIKE: usize = 3;

pub(super) struct Report<'m> {
    model: &'m Model,
    /// By declaration and code.
    alike: BTreeMap<(Span, &'static str), Alike>,
}

#[derive(Default)]
struct Alike {
    /// One for each of the first few places. The members of a family share theirs.
    first: BTreeMap<Span, Diagnostic>,
    count: usize,
}

impl<'m> Report<'m> {
    pub(super) fn new(model: &'m Model) -> Self {
        Report { model, alike: BTreeMap::new() }
    }

    /// `word` gets `span` back for its first label.
    pub(super) fn add(&mut self, span: Span, word: impl FnOnce(Span) -> Diagnostic) {
        if self.model.sources.is_standard(span.file) {
            return;
        }
        let warning = word(span);
        let alike = self.alike.entry((self.model.declaration_at(span).unwrap_or(span), warning.code)).or_default();
        alike.count += 1;
        alike.first.entry(span).or_insert(warning);
        if alike.first.len() > MOST_ALIKE {
            alike.first.pop_last();
        }
    }

    /// Takes out the warnings of these kinds.
    pub(super) fn take(&mut self, is_taken: impl Fn(&str) -> bool) -> Self {
        let (alike, kept) = std::mem::take(&mut self.alike).into_iter().partition(|((_, code), _)| is_taken(code));
        self.alike = kept;
        Report { model: self.model, alike }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.alike.is_empty()
    }

    /// Adds those of `some` whose kind and declaration `others` has too.
    pub(super) fn add_common(&mut self, some: Report, others: &Report) {
        self.alike.extend(some.alike.into_iter().filter(|(key, _)| others.alike.contains_key(key)));
    }

    pub(super) fn finish(self, stopped: Option<Stopped>) -> Warnings {
        let mut shown = Vec::new();
        for Alike { mut first, count } in self.alike.into_values() {
            if count > first.len()
                && let Some((span, mut warning)) = first.pop_first()
            {
                warning.message += &format!(" (and {} more like it in this declaration)", count - 1);
                first = BTreeMap::from([(span, warning)]);
            }
            shown.extend(first);
        }
        let count = shown.len();
        shown.order_by_key(|(span, _)| *span);
        let mut shown: Vec<_> = shown.into_iter().take(CAP).map(|(_, warning)| warning).collect();
        if count > CAP {
            let more = Diagnostic::warning("too-many-warnings", format!("showing {CAP} of {count} warnings"));
            shown.push(more.help("fix these and run again to see the rest"));
        }
        Warnings { shown, count, stopped }
    }
}
