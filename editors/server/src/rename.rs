//! Renaming. The models are read again under the new name, and the edit is offered only if they mean the same.

use authlens_formats::editor::place;
use authlens_grammar::index::{Declaration, Occurrence};
use authlens_grammar::lexer::Lexer;
use authlens_grammar::{Span, legal_name, normalize_name, quote_name};
use serde_json::{Map, Value, json};

use crate::navigate::{self, Use};
use crate::snapshot::Snapshot;
use crate::view::View;
use crate::wire::Refusal;

pub(crate) fn prepare(_: &Snapshot, view: &View, params: &Value) -> Result<Value, Refusal> {
    let (found, declaration) = renamable(view, params)?;
    Ok(json!({"range": view.range(found.span), "placeholder": declaration.name}))
}

pub(crate) fn rename(snapshot: &Snapshot, view: &View, params: &Value) -> Result<Value, Refusal> {
    let (_, declaration) = renamable(view, params)?;
    let typed = params["newName"].as_str().unwrap_or_default().trim();
    let new = normalize_name(typed.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(typed));
    if new.is_empty() || legal_name(&new) != new {
        return Err(Refusal::invalid("a name is not empty, and has no backtick or control character"));
    }
    let (old, spelling) = (declaration.name.as_str(), quote_name(&new));

    let views = navigate::views_that_mention(snapshot, view, &[old, &new]);
    let uses = navigate::uses(&views, view, declaration);
    let (mut changes, mut texts, mut places) = (Map::new(), Vec::new(), Vec::new());
    for in_file in uses.chunk_by(|a, b| a.view.place(a.span.file) == b.view.place(b.span.file)) {
        let (view, file) = (in_file[0].view, in_file[0].span.file);
        let uri = snapshot.uri_of_file(view, file).filter(|_| !view.sources().is_standard(file));
        let uri = uri.ok_or_else(|| in_library(old))?;
        let edits = in_file.iter().map(|found| json!({"range": found.view.range(found.span), "newText": spelling}));
        changes.insert(uri.clone(), edits.collect());
        texts.push((uri, replaced(view.sources().text(file), in_file, &spelling)));
        places.push(view.place(file));
    }

    let renamed = snapshot.with_texts(texts);
    for before in views.iter().filter(|view| places.iter().any(|place| view.includes(place))) {
        if let Some(span) = unresolved(before, old) {
            let place = place(before.sources(), span);
            return Err(Refusal::failed(format!("an error hides what `{old}` means in {place}; mend that first")));
        }
        if meanings(before) != meanings(&renamed.read(&before.uri)) {
            return Err(Refusal::failed(format!("`{new}` is taken: renaming would change what a name means")));
        }
    }
    Ok(json!({"changes": changes}))
}

fn renamable<'a>(view: &'a View, params: &Value) -> Result<(Occurrence, &'a Declaration), Refusal> {
    match view.name_at_cursor(params)? {
        None => Err(Refusal::failed("there is no declared name here")),
        Some((_, declaration)) if view.sources().is_standard(declaration.span.file) => {
            Err(in_library(&declaration.name))
        }
        Some((_, declaration))
            if view.program.tables().iter().any(|table| table.file == Some(declaration.span.file)) =>
        {
            Err(Refusal::failed(format!("a table's row declares `{}`: rename it in that file", declaration.name)))
        }
        Some(found) => Ok(found),
    }
}

fn in_library(name: &str) -> Refusal {
    Refusal::failed(format!("`{name}` belongs to the standard library"))
}

fn replaced(text: &str, uses: &[Use], spelling: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for found in uses {
        result.extend([text.get(copied..found.span.start as usize).unwrap_or_default(), spelling]);
        copied = found.span.end as usize;
    }
    result + text.get(copied..).unwrap_or_default()
}

/// A word in a broken part of the text that is spelt like the name, and so may be a use of it.
fn unresolved(view: &View, name: &str) -> Option<Span> {
    view.checked.as_ref().err()?;
    let sources = view.sources();
    let words = sources.ids().flat_map(|file| {
        let names = Lexer::new(sources.text(file), 0).filter(|(_, token, _)| token.is_name());
        names.map(move |(start, _, end)| Span { file, start, end })
    });
    words
        .filter(|&span| normalize_name(sources.snippet(span).trim_matches('`')) == name)
        .find(|&span| view.index.at(span.file, span.start).is_none_or(|found| found.span != span))
}

/// The declaration that each name stands for, and the errors.
fn meanings(view: &View) -> (Vec<usize>, Vec<&'static str>) {
    let errors = view.checked.as_ref().err().into_iter().flatten().map(|error| error.code);
    (view.index.occurrences.iter().map(|found| found.declaration).collect(), errors.collect())
}
