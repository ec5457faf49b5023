//! Hands each message, and each change on disk, to a worker.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use lsp_server::{ErrorCode, Notification, Request};
use serde_json::{Value, json};

use crate::snapshot::Snapshot;
use crate::view::View;
use crate::wire::{self, Refusal};
use crate::worker::{Queue, Worker};
use crate::workspace::Workspace;
use crate::{completion, diagnostics, hover, navigate, rename};

/// How long the work in hand may go on once the editor has asked the server to stop.
const GRACE: Duration = Duration::from_secs(1);
/// How often the imports of the open documents are looked at, since not every editor reports changes to them.
const WATCH_EVERY: Duration = Duration::from_millis(300);

/// Answers a request about one open document.
type Handler = fn(&Snapshot, &View, &Value) -> Result<Value, Refusal>;

pub(crate) struct Server {
    documents: Documents,
    reading: Worker,
    /// For the document that is being edited or looked at, which must not wait for the others.
    proving: Worker,
    proving_others: Worker,
    hovering: Worker,
    searching: Worker,
    /// The watcher ends when this is dropped.
    watching: Sender<()>,
}

#[derive(Clone)]
struct Documents {
    snapshot: Arc<Mutex<Arc<Snapshot>>>,
    reading: Queue,
    proving: Queue,
    proving_others: Queue,
}

impl Documents {
    fn lock(&self) -> MutexGuard<'_, Arc<Snapshot>> {
        self.snapshot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `change` gives the next snapshot, and the documents that it reads anew.
    fn update(&self, edited: Option<&str>, change: impl FnOnce(&Snapshot) -> Option<(Snapshot, Vec<String>)>) {
        let mut current = self.lock();
        let Some((next, renewed)) = change(&current) else { return };
        let closed: Vec<String> =
            current.uris().filter(|&uri| next.uris().all(|open| open != uri)).map(str::to_owned).collect();
        *current = Arc::new(next);
        let (first, others): (Vec<_>, Vec<_>) = renewed.into_iter().partition(|uri| Some(uri.as_str()) == edited);
        let (snapshot, jobs) =
            (Arc::clone(&current), [(self.proving.clone(), first), (self.proving_others.clone(), others)]);
        self.reading.add(move || {
            closed.iter().for_each(|uri| diagnostics::clear(uri));
            for (queue, uris) in jobs {
                uris.iter().for_each(|uri| diagnostics::publish_errors(&snapshot, uri));
                let snapshot = Arc::clone(&snapshot);
                queue.add(move || diagnostics::publish_findings(&snapshot, &uris));
            }
        });
    }
}

impl Server {
    pub(crate) fn start(workspace: Workspace) -> io::Result<Self> {
        let (reading, proving, proving_others) = (Worker::start()?, Worker::start()?, Worker::start()?);
        let documents = Documents {
            snapshot: Arc::new(Mutex::new(Arc::new(Snapshot::empty(workspace)))),
            reading: reading.queue(),
            proving: proving.queue(),
            proving_others: proving_others.queue(),
        };
        let ((watching, stopped), watched) = (mpsc::channel(), documents.clone());
        thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(WATCH_EVERY) == Err(RecvTimeoutError::Timeout) {
                watched.update(None, Snapshot::after_changes_on_disk);
            }
        })?;
        Ok(Server {
            documents,
            reading,
            proving,
            proving_others,
            hovering: Worker::start()?,
            searching: Worker::start()?,
            watching,
        })
    }

    pub(crate) fn request(&self, Request { id, method, params }: Request) {
        let (worker, handler): (_, Handler) = match method.strip_prefix("textDocument/") {
            Some("completion") => (&self.reading, completion::complete),
            Some("definition") => (&self.reading, navigate::definition),
            Some("documentSymbol") => (&self.reading, navigate::symbols),
            Some("formatting") => (&self.reading, formatting),
            Some("prepareRename") => (&self.reading, rename::prepare),
            Some("inlayHint") => (&self.proving, diagnostics::hints),
            Some("hover") => (&self.hovering, hover::hover),
            Some("references") => (&self.searching, navigate::references),
            Some("rename") => (&self.searching, rename::rename),
            _ => return wire::respond(id, Err(Refusal(ErrorCode::MethodNotFound, format!("no method `{method}`")))),
        };
        let snapshot = Arc::clone(&self.documents.lock());
        worker.queue().add(move || {
            let view = params["textDocument"]["uri"].as_str().and_then(|uri| snapshot.view(uri));
            let view = view.ok_or_else(|| Refusal::invalid("the document is not open"));
            wire::respond(id, view.and_then(|view| handler(&snapshot, view, &params)));
        });
    }

    pub(crate) fn notice(&self, Notification { method, params }: &Notification) {
        let edited = params["textDocument"]["uri"].as_str().filter(|_| method == "textDocument/didChange");
        self.documents.update(edited, |snapshot| snapshot.after(method, params));
    }

    /// Answers every request that has come.
    pub(crate) fn stop(self) {
        let snapshot = Arc::clone(&self.documents.snapshot);
        drop((self.watching, self.documents));
        // Without this thread, the budgets still end the work. It must not keep the workspace's folder alive.
        let last = Arc::downgrade(&snapshot);
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(GRACE);
            last.upgrade().inspect(|last| last.lock().unwrap_or_else(PoisonError::into_inner).cancel());
        });
        let workers = [self.reading, self.proving, self.proving_others, self.hovering, self.searching];
        workers.into_iter().for_each(Worker::finish);
    }
}

/// A text with a syntax error is left as it is; its diagnostics say why.
fn formatting(_: &Snapshot, view: &View, _: &Value) -> Result<Value, Refusal> {
    let whole = view.whole();
    Ok(match authlens_grammar::format("", view.sources().snippet(whole)) {
        Ok(text) if text == view.sources().snippet(whole) => json!([]),
        Ok(text) => json!([{"range": view.range(whole), "newText": text}]),
        Err(_) => Value::Null,
    })
}
