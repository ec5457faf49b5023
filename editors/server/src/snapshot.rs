//! The open documents at one moment. As a loader it gives their texts in place of what is on disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use authlens_api::resolved::Cancel;
use authlens_grammar::{FileId, Loader, Root, Sources, Span};
use serde_json::{Value, json};

use crate::uri;
use crate::view::{self, ROOT, View};
use crate::workspace::Workspace;

pub(crate) struct Snapshot {
    pub(crate) workspace: Arc<Workspace>,
    /// By URI.
    documents: BTreeMap<String, (Document, Arc<Reading>)>,
}

/// It passes from snapshot to snapshot, with all that was found out, until one of its files changes.
#[derive(Default)]
struct Reading {
    view: OnceLock<View>,
    cancel: Cancel,
}

#[derive(Clone)]
struct Document {
    /// As [`View::place`] gives it.
    place: PathBuf,
    text: Arc<str>,
    version: Option<i64>,
}

impl Snapshot {
    pub(crate) fn empty(workspace: Workspace) -> Self {
        Self::new(Arc::new(workspace), BTreeMap::new())
    }

    fn new(workspace: Arc<Workspace>, documents: BTreeMap<String, Document>) -> Self {
        let documents = documents.into_iter().map(|(uri, document)| (uri, (document, Arc::default()))).collect();
        Snapshot { workspace, documents }
    }

    /// The next snapshot, and the documents that it reads anew. `None` if the notification is of no interest.
    pub(crate) fn after(&self, method: &str, params: &Value) -> Option<(Self, Vec<String>)> {
        let (subject, mut documents) = (&params["textDocument"], self.documents());
        let (uri, version) = (subject["uri"].as_str(), subject["version"].as_i64());
        match method {
            "textDocument/didOpen" => {
                documents.insert(uri?.to_owned(), self.document(uri?, subject["text"].as_str()?, version));
            }
            "textDocument/didChange" => {
                let mut text = documents.get(uri?)?.text.to_string();
                for change in params["contentChanges"].as_array()? {
                    text = changed(text, change)?;
                }
                documents.insert(uri?.to_owned(), self.document(uri?, &text, version));
            }
            "textDocument/didClose" => drop(documents.remove(uri?)),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return None,
        }
        let changes = params["changes"].as_array().into_iter().flatten().filter_map(|change| change["uri"].as_str());
        let touched = uri.filter(|_| method != "textDocument/didSave").into_iter().chain(changes);
        Some(self.followed_by(documents, &touched.map(|uri| self.document(uri, "", None).place).collect::<Vec<_>>()))
    }

    /// Like [`Self::after`], if a file that an open document reads has changed on disk.
    pub(crate) fn after_changes_on_disk(&self) -> Option<(Self, Vec<String>)> {
        let mut views = self.documents.values().filter_map(|(_, reading)| reading.view.get());
        views.any(|view| self.is_stale_on_disk(view)).then(|| self.followed_by(self.documents(), &[]))
    }

    fn is_stale_on_disk(&self, view: &View) -> bool {
        view.inputs.have_changed(|place| self.open_at(place).is_some())
    }

    fn followed_by(&self, documents: BTreeMap<String, Document>, touched: &[PathBuf]) -> (Self, Vec<String>) {
        let (mut next, mut kept) = (Self::new(Arc::clone(&self.workspace), documents), Vec::new());
        for (uri, (document, reading)) in &self.documents {
            let reads = |view: &View, place: &PathBuf| view.inputs.contain(place) || document.place == *place;
            let stands = |view: &&View| !touched.iter().any(|place| reads(view, place)) && !self.is_stale_on_disk(view);
            match reading.view.get().filter(stands).and(next.documents.get_mut(uri)) {
                Some(entry) => {
                    entry.1 = Arc::clone(reading);
                    kept.push(uri.as_str());
                }
                None => reading.cancel.cancel(),
            }
        }
        let renewed = next.uris().filter(|uri| !kept.contains(uri)).map(str::to_owned).collect();
        (next, renewed)
    }

    /// As if these texts, each with its URI, were open.
    pub(crate) fn with_texts(&self, texts: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut documents = self.documents();
        documents.extend(texts.into_iter().map(|(uri, text)| (uri.clone(), self.document(&uri, &text, None))));
        Self::new(Arc::clone(&self.workspace), documents)
    }

    fn documents(&self) -> BTreeMap<String, Document> {
        self.documents.iter().map(|(uri, (document, _))| (uri.clone(), document.clone())).collect()
    }

    fn document(&self, uri: &str, text: &str, version: Option<i64>) -> Document {
        let real = uri::to_path(uri).map(|path| self.identify(&path));
        let module = real.as_ref().and_then(|real| self.workspace.library_module(real));
        let place = module.map(|name| format!("std/{name}").into()).or(real).unwrap_or_else(|| uri.into());
        // Reading would drop a byte-order mark, which the editor counts as a column.
        let text = text.strip_prefix('\u{FEFF}').map_or_else(|| text.into(), |rest| format!(" {rest}").into());
        Document { place, text, version }
    }

    pub(crate) fn uris(&self) -> impl Iterator<Item = &str> {
        self.documents.keys().map(String::as_str)
    }

    pub(crate) fn version(&self, uri: &str) -> Option<i64> {
        self.documents.get(uri)?.0.version
    }

    pub(crate) fn uri_of(&self, place: &Path) -> Option<&str> {
        self.open_at(place).map(|(uri, _)| uri)
    }

    fn open_at(&self, place: &Path) -> Option<(&str, &Document)> {
        let mut documents = self.documents.iter().map(|(uri, (document, _))| (uri.as_str(), document));
        documents.find(|(_, document)| document.place == place)
    }

    /// Of an open document, made when it is first asked for.
    pub(crate) fn view(&self, uri: &str) -> Option<&View> {
        Some(self.documents.get(uri)?.1.view.get_or_init(|| self.read(uri)))
    }

    /// Whether the document is open, and none of its files has changed since.
    pub(crate) fn is_current(&self, uri: &str) -> bool {
        self.documents.get(uri).is_some_and(|(_, reading)| !reading.cancel.is_cancelled())
    }

    /// Of any document.
    pub(crate) fn read(&self, uri: &str) -> View {
        let open = self.documents.get(uri).map(|(document, _)| document);
        let module = open.and_then(|document| document.place.strip_prefix("std").ok()?.to_str());
        let root = match (module, uri::to_path(uri)) {
            (Some(name), Some(_)) => Root::Standard(name.to_owned()),
            (_, Some(path)) => Root::Path(path),
            (_, None) => {
                let bytes = open.map(|document| document.text.as_bytes().to_vec()).unwrap_or_default();
                Root::Text { name: uri.to_owned(), bytes }
            }
        };
        View::new(
            uri,
            root,
            self,
            self.documents.get(uri).map(|(_, reading)| reading.cancel.clone()).unwrap_or_default(),
        )
    }

    pub(crate) fn location(&self, view: &View, span: Span) -> Option<Value> {
        Some(json!({"uri": self.uri_of_file(view, span.file)?, "range": view.range(span)}))
    }

    /// An open document keeps the spelling that the editor gave it.
    pub(crate) fn uri_of_file(&self, view: &View, file: FileId) -> Option<String> {
        let name = view.sources().name(file);
        Some(match self.uri_of(view.place(file)) {
            _ if file == ROOT => view.uri.clone(),
            Some(open) => open.to_owned(),
            None if view.sources().is_standard(file) => uri::from_path(&self.workspace.library_file(name)?),
            None if Path::new(name).is_absolute() => uri::from_path(Path::new(name)),
            None => uri::from_path(view.place(file)),
        })
    }

    pub(crate) fn cancel(&self) {
        self.documents.values().for_each(|(_, reading)| reading.cancel.cancel());
    }
}

fn changed(text: String, change: &Value) -> Option<String> {
    let (new, range) = (change["text"].as_str()?, &change["range"]);
    if range.is_null() {
        return Some(new.to_owned());
    }
    let mut sources = Sources::default();
    let file = sources.add(String::new(), text);
    let [start, end] = ["start", "end"].map(|key| view::offset(&sources, file, &range[key]).map(|at| at as usize));
    let (text, start) = (sources.text(file), start?);
    Some([&text[..start], new, &text[end?.max(start)..]].concat())
}

impl Loader for Snapshot {
    /// A new document has a folder before it has a file.
    fn identify(&self, path: &Path) -> PathBuf {
        let disk = &self.workspace.loader;
        let parts = path.parent().zip(path.file_name()).filter(|_| !path.exists());
        parts.map_or_else(|| disk.identify(path), |(folder, name)| disk.identify(folder).join(name))
    }

    fn load(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.open_at(&self.identify(path)) {
            Some((_, document)) => Ok(document.text.as_bytes().to_vec()),
            // A pipe or a device may never end, and may be the server's own input.
            None if path.exists() && !path.is_file() && !path.is_dir() => {
                Err(io::Error::other("it is not a plain file"))
            }
            None => self.workspace.loader.load(path),
        }
    }

    fn standard(&self, name: &str) -> Option<&str> {
        self.workspace.loader.standard(name)
    }

    fn standard_names(&self) -> Vec<&str> {
        self.workspace.loader.standard_names()
    }
}
