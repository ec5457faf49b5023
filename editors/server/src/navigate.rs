//! Definitions, references and a document's outline.

use std::collections::BTreeMap;
use std::path::Path;

use authlens_grammar::ast::DeclKind;
use authlens_grammar::index::{Declaration, Kind};
use authlens_grammar::source::decode;
use authlens_grammar::{Loader, Span, normalize_name};
use hashbrown::HashSet;
use serde_json::{Value, json};

use crate::snapshot::Snapshot;
use crate::uri;
use crate::view::{ROOT, View};
use crate::wire::Refusal;

pub(crate) fn definition(snapshot: &Snapshot, view: &View, params: &Value) -> Result<Value, Refusal> {
    let declared = view.name_at_cursor(params)?.map(|(_, declaration)| declaration.span);
    let span = declared.or(imported_at(view, view.cursor(params)?));
    Ok(span.and_then(|span| snapshot.location(view, span)).into())
}

/// The start of the file whose path the cursor is in.
fn imported_at(view: &View, cursor: u32) -> Option<Span> {
    let decls = view.program.tree(ROOT)?.decls.iter().filter(|decl| matches!(decl.kind, DeclKind::Import { .. }));
    let mut imports = view.program.imports().iter().filter(|import| import.from == ROOT).zip(decls);
    let (import, _) = imports.find(|(_, decl)| (decl.extent.start..=decl.extent.end).contains(&cursor))?;
    Some(Span { file: import.target?, start: 0, end: 0 })
}

pub(crate) fn references(snapshot: &Snapshot, view: &View, params: &Value) -> Result<Value, Refusal> {
    let Some((_, declaration)) = view.name_at_cursor(params)? else { return Ok(Value::Null) };
    let views = views_that_mention(snapshot, view, &[&declaration.name]);
    let wants_declaration = params["context"]["includeDeclaration"] != false;
    let uses = uses(&views, view, declaration).into_iter().filter(|found| wants_declaration || !found.declares);
    Ok(uses.filter_map(|found| snapshot.location(found.view, found.span)).collect())
}

pub(crate) fn symbols(_: &Snapshot, view: &View, _: &Value) -> Result<Value, Refusal> {
    let own = view.index.declarations.iter().filter(|declaration| declaration.span.file == ROOT);
    let symbols = own.filter_map(|declaration| {
        // The protocol's numbers for a class, a variable, a function, a module, an event and a boolean.
        let kind = match declaration.kind {
            Kind::Actors => 5,
            Kind::Variable => 13,
            Kind::Rule => 12,
            Kind::Config => 2,
            Kind::Outcome(_) => 24,
            Kind::Assertion(_) | Kind::Family(_) => 17,
            Kind::Local | Kind::Alias | Kind::Value => return None,
        };
        Some(json!({
            "name": declaration.name, "detail": declaration.noun, "kind": kind,
            "range": view.range(view.enclosing(declaration.span)), "selectionRange": view.range(declaration.span),
        }))
    });
    Ok(symbols.collect())
}

/// `view` itself, the other open documents, and the workspace's models that have one of the names in their text.
pub(crate) fn views_that_mention(snapshot: &Snapshot, view: &View, names: &[&str]) -> Vec<View> {
    let mentions = |path: &Path| {
        let text = snapshot.load(path).ok().and_then(|bytes| decode(bytes).ok()).unwrap_or_default();
        let text = normalize_name(&text);
        names.iter().any(|name| text.contains(name))
    };
    let mut seen = HashSet::new();
    let closed = snapshot.workspace.models(view.place(ROOT)).into_iter().filter(|path| {
        let place = snapshot.identify(path);
        snapshot.uri_of(&place).is_none() && seen.insert(place) && mentions(path)
    });
    let uris = snapshot.uris().map(str::to_owned).chain(closed.map(|path| uri::from_path(&path)));
    uris.map(|uri| snapshot.read(&uri)).collect()
}

pub(crate) struct Use<'a> {
    pub(crate) view: &'a View,
    pub(crate) span: Span,
    declares: bool,
}

/// Of a declaration of `home`, each once, by file and position.
pub(crate) fn uses<'a>(views: &'a [View], home: &View, wanted: &Declaration) -> Vec<Use<'a>> {
    let (place, mut found) = (home.place(wanted.span.file), BTreeMap::new());
    // A value is shared by name, so each file that has it draws in the models that import that file.
    let (mut places, mut waiting): (_, Vec<_>) = (HashSet::<&Path>::from_iter([place]), views.iter().collect());
    while let Some(at) = waiting.iter().position(|view| places.iter().any(|place| view.includes(place))) {
        let view = waiting.swap_remove(at);
        for occurrence in &view.index.occurrences {
            let (span, meant) = (occurrence.span, &view.index.declarations[occurrence.declaration]);
            let is_it = match wanted.kind {
                Kind::Value => meant.kind == Kind::Value && meant.name == wanted.name,
                _ => meant.span.start == wanted.span.start && view.place(meant.span.file) == place,
            };
            if is_it {
                places.insert(view.place(meant.span.file));
                found.insert((view.place(span.file), span.start), Use { view, span, declares: span == meant.span });
            }
        }
    }
    found.into_values().collect()
}
