//! The language server.
//!
//! The main thread only reads messages. Each edit makes a new snapshot, and cancels the solving of the documents that
//! read the file. All other work waits for a worker thread of its kind, so that nothing quick stands behind something slow.

mod completion;
mod diagnostics;
mod hover;
mod inputs;
mod navigate;
mod rename;
mod server;
mod snapshot;
mod solve;
mod uri;
mod view;
mod wire;
mod worker;
mod workspace;

use std::io;

use authlens_grammar::DiskLoader;
use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

pub use workspace::{Limits, MakeFolder};

use server::Server;
use wire::Refusal;
use workspace::Workspace;

pub enum Ending {
    AfterShutdown,
    Abrupt,
}

pub fn serve(loader: DiskLoader, limits: Limits, make_folder: MakeFolder) -> io::Result<Ending> {
    let mut input = io::stdin().lock();
    let (mut server, mut ending) = (None::<Server>, Ending::Abrupt);
    let result = loop {
        let request = match wire::read(&mut input) {
            Err(error) => break Err(error),
            Ok(None) => break Ok(()),
            Ok(Some(Message::Notification(notice))) if notice.method == "exit" => break Ok(()),
            Ok(Some(Message::Notification(notice))) => {
                server.iter().for_each(|server| server.notice(&notice));
                continue;
            }
            Ok(Some(Message::Response(_))) => continue,
            Ok(Some(Message::Request(request))) => request,
        };
        let answer = match (&server, &ending, request.method.as_str()) {
            (None, Ending::Abrupt, "initialize") => {
                server = Some(Server::start(Workspace::new(loader, limits, make_folder, &request.params))?);
                Ok(introduction())
            }
            (None, Ending::Abrupt, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "send `initialize` first".into()))
            }
            (None, ..) => Err(Refusal(ErrorCode::InvalidRequest, "the server has shut down".into())),
            (Some(_), _, "shutdown") => {
                server.take().into_iter().for_each(Server::stop);
                ending = Ending::AfterShutdown;
                Ok(Value::Null)
            }
            (Some(server), ..) => {
                server.request(request);
                continue;
            }
        };
        wire::respond(request.id, answer);
    };
    server.into_iter().for_each(Server::stop);
    result.map(|()| ending)
}

fn introduction() -> Value {
    json!({
        "serverInfo": {"name": "authlens", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": 2, "save": true},
            "completionProvider": {"triggerCharacters": [".", "/", "\""]},
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "documentSymbolProvider": true,
            "hoverProvider": true,
            "inlayHintProvider": true,
            "referencesProvider": true,
            "renameProvider": {"prepareProvider": true},
        },
    })
}
