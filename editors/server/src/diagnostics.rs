//! What is shown in a document unasked: its errors at once, and warnings and verdicts when they are known.

use std::collections::BTreeMap;

use authlens_api::resolved::Decision;
use authlens_formats::editor;
use authlens_grammar::ast::DeclKind;
use authlens_grammar::model::Assertion;
use authlens_grammar::{Diagnostic, FileId, Severity, Span, printable};
use hashbrown::HashSet;
use serde_json::{Value, json};

use crate::snapshot::Snapshot;
use crate::solve::Solver;
use crate::view::{self, Findings, ROOT, View};
use crate::wire::{self, Refusal};

const PUBLISH: &str = "textDocument/publishDiagnostics";
const MOST_AT_ONE_PLACE: usize = 20;

pub(crate) fn clear(uri: &str) {
    wire::notify_if(PUBLISH, json!({"uri": uri, "diagnostics": []}), || true);
}

pub(crate) fn publish_errors(snapshot: &Snapshot, uri: &str) {
    if let Some(view) = current(snapshot, uri) {
        publish(snapshot, view, view.checked.as_ref().err().into_iter().flatten());
        publish_in_tables(snapshot, view);
    }
}

/// Each error in a CSV file is shown there too. A file without one is cleared.
fn publish_in_tables(snapshot: &Snapshot, view: &View) {
    let mut by_uri = BTreeMap::<String, Vec<Value>>::new();
    for file in view.program.tables().iter().filter_map(|table| table.file) {
        let errors = view.checked.as_ref().err().into_iter().flatten().filter(|error| primary(error).file == file);
        let written = errors
            .map(|error| written_at(snapshot, view, error, primary(error), printable(&error.message).into_owned()));
        by_uri.extend(snapshot.uri_of_file(view, file).map(|uri| (uri, written.collect())));
    }
    for (uri, diagnostics) in by_uri {
        wire::notify_if(PUBLISH, json!({"uri": uri, "diagnostics": diagnostics}), || view.is_current());
    }
}

pub(crate) fn publish_findings(snapshot: &Snapshot, uris: &[String]) {
    for view in uris.iter().filter_map(|uri| current(snapshot, uri)) {
        let Ok(model) = &view.checked else { continue };
        let Findings { diagnostics, decisions } = findings(snapshot, view);
        // An imported file's warnings are shown when that file is open.
        let is_shown = |it: &&Diagnostic| it.severity == Severity::Error || primary(it).file == ROOT;
        let failures: Vec<_> = decisions.iter().flatten().filter_map(|it| editor::failure(model, it)).collect();
        // The members of a family share one place.
        let failures: Vec<_> = failures
            .chunk_by(|a, b| primary(a) == primary(b))
            .flat_map(|alike| alike.iter().take(MOST_AT_ONE_PLACE))
            .cloned()
            .collect();
        let all: Vec<_> = diagnostics.iter().filter(is_shown).chain(&failures).collect();
        if !all.is_empty() {
            publish(snapshot, view, all);
        }
    }
    // An edit cancels the hints of the documents that import the file too, and may change them.
    if snapshot.workspace.can_refresh_hints && uris.iter().any(|uri| snapshot.is_current(uri)) {
        wire::request("workspace/inlayHint/refresh");
    }
}

/// Each assertion's verdict, after its last word.
pub(crate) fn hints(snapshot: &Snapshot, view: &View, params: &Value) -> Result<Value, Refusal> {
    let Ok(model) = &view.checked else { return Ok(json!([])) };
    let decisions = &findings(snapshot, view).decisions;
    if !view.is_current() {
        return Err(Refusal::outdated());
    }
    let bound = |key: &str| view::offset(view.sources(), ROOT, &params["range"][key]);
    let wanted = bound("start").unwrap_or(0)..=bound("end").unwrap_or(u32::MAX);
    let assertion = |own: &[Decision]| own.first().map(|decision| &model.assertions[decision.assertion]);
    let hints = decisions.chunk_by(|a, b| assertion(a).map(|it| it.span) == assertion(b).map(|it| it.span)).filter_map(|members| {
        let Assertion { span, family, .. } = assertion(&members[0]).filter(|it| it.span.file == ROOT && wanted.contains(&it.span.end))?;
        let (label, tooltip) = match family {
            Some(_) => editor::family_verdicts(model, members),
            None => (editor::verdict_label(model, &members[0]), editor::verdicts(model, &members[0])),
        };
        Some(json!({"position": view.position(ROOT, span.end), "label": label, "tooltip": tooltip, "paddingLeft": true}))
    });
    Ok(hints.collect())
}

fn current<'a>(snapshot: &'a Snapshot, uri: &str) -> Option<&'a View> {
    snapshot.is_current(uri).then(|| snapshot.view(uri))?
}

fn findings<'a>(snapshot: &Snapshot, view: &'a View) -> &'a Findings {
    view.findings.get_or_init(|| {
        view.checked.as_ref().map(|model| Solver::findings(view, model, snapshot.workspace.limits)).unwrap_or_default()
    })
}

fn publish<'a>(snapshot: &Snapshot, view: &View, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let diagnostics: Vec<_> = diagnostics.into_iter().map(|each| written(snapshot, view, each)).collect();
    let mut params = json!({"uri": view.uri, "diagnostics": diagnostics});
    if let Some(version) = snapshot.version(&view.uri) {
        params["version"] = version.into();
    }
    wire::notify_if(PUBLISH, params, || view.is_current());
}

fn primary(diagnostic: &Diagnostic) -> Span {
    diagnostic.labels.first().map(|(span, _)| *span).unwrap_or_default()
}

/// One that is about another file stands where this file is named in it, or else at the import that leads there.
fn written(snapshot: &Snapshot, view: &View, diagnostic: &Diagnostic) -> Value {
    let (first, mut message) = (primary(diagnostic), printable(&diagnostic.message).into_owned());
    let own = diagnostic.labels.iter().map(|(span, _)| *span).find(|span| span.file == ROOT);
    let span = own.or_else(|| import_of(view, first.file)).unwrap_or_default();
    if first.file != ROOT {
        message = format!("in {}: {message}", editor::place(view.sources(), first));
    }
    written_at(snapshot, view, diagnostic, span, message)
}

fn written_at(snapshot: &Snapshot, view: &View, diagnostic: &Diagnostic, span: Span, mut message: String) -> Value {
    message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {}", printable(help))));
    let others = diagnostic.labels.iter().filter(|(other, _)| *other != span);
    let related = others.filter_map(|(other, label)| {
        Some(json!({"location": snapshot.location(view, *other)?, "message": printable(label)}))
    });
    json!({
        "range": view.range(span),
        "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
        "code": diagnostic.code,
        "source": "authlens",
        "message": message,
        "relatedInformation": related.collect::<Vec<_>>(),
    })
}

fn import_of(view: &View, file: FileId) -> Option<Span> {
    if let Some(table) = view.program.tables().iter().find(|table| table.file == Some(file)) {
        return if table.path.file == ROOT { Some(table.path) } else { import_of(view, table.path.file) };
    }
    let imports = view.program.imports();
    let (mut leading, mut waiting) = (HashSet::<FileId>::from_iter([file]), vec![file]);
    while let Some(next) = waiting.pop().filter(|_| file != ROOT) {
        let importers = imports.iter().filter(|import| import.target == Some(next)).map(|import| import.from);
        waiting.extend(importers.filter(|&importer| importer != ROOT && leading.insert(importer)));
    }
    let paths = view.program.tree(ROOT)?.decls.iter().filter_map(|decl| match decl.kind {
        DeclKind::Import { path, .. } => Some(path.in_file(ROOT)),
        _ => None,
    });
    let mut own = imports.iter().filter(|import| import.from == ROOT).zip(paths);
    own.find(|(import, _)| import.target.is_some_and(|target| leading.contains(&target))).map(|(_, path)| path)
}
