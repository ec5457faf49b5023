//! Where each name of a program is declared and used, for editors. A program with errors has one too.

use crate::model::{AssertionId, FamilyId, OutcomeId};
use crate::source::{FileId, Span};

#[derive(Clone, Debug, Default)]
pub struct Index {
    /// In the order of their spans.
    pub declarations: Vec<Declaration>,
    /// In the order of their spans. A declaration's own name is one.
    pub occurrences: Vec<Occurrence>,
    /// The declarations that the root file can name, each with the import's alias that it then follows.
    pub in_scope: Vec<(Option<String>, usize)>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// Of the name.
    pub span: Span,
    pub kind: Kind,
    /// With its article: "a stage".
    pub noun: &'static str,
    pub doc: Option<String>,
    /// A variable's values as they are spelt, unless they are integers.
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Actors,
    Variable,
    /// A stage, a condition, a route or an action.
    Rule,
    Config,
    Outcome(OutcomeId),
    Assertion(AssertionId),
    Family(FamilyId),
    /// A parameter, a `some` name, a binder or a column.
    Local,
    Alias,
    /// Values of one name pass from type to type, so all of them are in a sense one.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub span: Span,
    /// Its position in [`Index::declarations`].
    pub declaration: usize,
}

impl Index {
    /// The name that a cursor is in, or just after.
    pub fn at(&self, file: FileId, offset: u32) -> Option<Occurrence> {
        let after = self.occurrences.partition_point(|found| (found.span.file, found.span.start) <= (file, offset));
        self.occurrences[..after].last().copied().filter(|found| found.span.file == file && offset <= found.span.end)
    }
}
