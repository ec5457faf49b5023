//! One document read as the root of a model, and its spans as the protocol writes them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use authlens_api::resolved::{Cancel, Decision};
use authlens_grammar::index::{Declaration, Index, Occurrence};
use authlens_grammar::{Diagnostic, FileId, Loader, Model, Program, Root, Sources, Span, check_with_index};
use serde_json::{Value, json};

use crate::inputs::{Inputs, Recorder};
use crate::wire::Refusal;

pub(crate) const ROOT: FileId = FileId(0);

pub(crate) struct View {
    pub(crate) uri: String,
    pub(crate) program: Program,
    pub(crate) checked: Result<Arc<Model>, Vec<Diagnostic>>,
    pub(crate) index: Index,
    pub(crate) findings: OnceLock<Findings>,
    pub(crate) inputs: Inputs,
    /// Ends the solving, once one of the inputs has changed.
    pub(crate) cancel: Cancel,
    /// By file.
    places: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// Warnings, and the errors that only solving finds.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// For each assertion, one for each configuration.
    pub(crate) decisions: Vec<Vec<Decision>>,
}

impl View {
    pub(crate) fn new(uri: &str, root: Root, loader: &dyn Loader, cancel: Cancel) -> Self {
        let recorder = Recorder::new(loader);
        let (program, inputs) = (authlens_grammar::read(root, &recorder), recorder.into_inputs());
        let (checked, index) = check_with_index(&program);
        let sources = program.sources();
        let place = |file| match sources.name(file) {
            name if sources.is_standard(file) || name == uri => name.into(),
            name => loader.identify(Path::new(name)),
        };
        let places = sources.ids().map(place).collect();
        let checked = checked.map(Arc::new).map_err(|failure| failure.diagnostics);
        View { uri: uri.to_owned(), program, checked, index, findings: OnceLock::new(), inputs, cancel, places }
    }

    pub(crate) fn is_current(&self) -> bool {
        !self.cancel.is_cancelled()
    }

    pub(crate) fn sources(&self) -> &Sources {
        self.program.sources()
    }

    /// What a file is known by in every view: its real path, `std/NAME`, or the URI of a text that has no file.
    pub(crate) fn place(&self, file: FileId) -> &Path {
        self.places.get(file.index()).map_or(Path::new(""), PathBuf::as_path)
    }

    pub(crate) fn includes(&self, place: &Path) -> bool {
        self.places.iter().any(|own| own == place)
    }

    pub(crate) fn whole(&self) -> Span {
        Span { file: ROOT, start: 0, end: self.sources().text(ROOT).len() as u32 }
    }

    /// The whole declaration that a span is in.
    pub(crate) fn enclosing(&self, span: Span) -> Span {
        let decls = self.program.tree(span.file).map_or(&[][..], |tree| &tree.decls);
        let found = decls.get(decls.partition_point(|decl| decl.extent.end < span.end));
        found.filter(|decl| decl.extent.start <= span.start).map_or(span, |decl| decl.extent.in_file(span.file))
    }

    pub(crate) fn cursor(&self, params: &Value) -> Result<u32, Refusal> {
        offset(self.sources(), ROOT, &params["position"]).ok_or_else(|| Refusal::invalid("the request has no position"))
    }

    pub(crate) fn name_at_cursor(&self, params: &Value) -> Result<Option<(Occurrence, &Declaration)>, Refusal> {
        Ok(self.index.at(ROOT, self.cursor(params)?).map(|found| (found, &self.index.declarations[found.declaration])))
    }

    /// Columns count UTF-16 units.
    pub(crate) fn position(&self, file: FileId, offset: u32) -> Value {
        let (number, line) = self.sources().line(Span { file, start: offset, end: offset });
        let before = self.sources().snippet(Span { end: offset, ..line });
        let character = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        json!({"line": number - 1, "character": character})
    }

    pub(crate) fn range(&self, span: Span) -> Value {
        json!({"start": self.position(span.file, span.start), "end": self.position(span.file, span.end)})
    }
}

/// A position past the end of its line, or of the text, stands for that end.
pub(crate) fn offset(sources: &Sources, file: FileId, position: &Value) -> Option<u32> {
    let line = sources.numbered_line(file, usize::try_from(position["line"].as_u64()?).ok()?.saturating_add(1));
    let (wanted, mut column) = (position["character"].as_u64()?, 0);
    let found = sources.snippet(line).char_indices().find(|(_, character)| {
        column += character.len_utf16() as u64;
        column > wanted
    });
    Some(found.map_or(line.end, |(at, _)| line.start + at as u32))
}
