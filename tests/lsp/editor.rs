//! A client of the language server, with a scratch folder as its workspace.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// Only so that a hung server fails the test.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Editor {
    pub(crate) server: Child,
    pub(crate) folder: tempfile::TempDir,
    messages: Receiver<Value>,
    /// Those that came while another was awaited.
    unread: Vec<Value>,
    serial: i64,
}

impl Editor {
    pub(crate) fn start(files: &[(&str, &str)]) -> Self {
        Self::with_timeout("100", files)
    }

    pub(crate) fn with_timeout(seconds: &str, files: &[(&str, &str)]) -> Self {
        let mut editor = Self::unintroduced(seconds);
        for (name, text) in files {
            let path = editor.folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let answer = editor.request("initialize", json!({"rootUri": editor.uri(""), "capabilities": {}}));
        assert_eq!(answer["result"]["serverInfo"]["name"], "authlens");
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn unintroduced(seconds: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_authlens"));
        command.args(["lsp", "--stdio", "--timeout", seconds]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let mut body = vec![0; header["Content-Length:".len()..].trim().parse::<usize>().unwrap() + 2];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let folder = tempfile::Builder::new().prefix("my models").tempdir().unwrap();
        Editor { server, folder, messages, unread: Vec::new(), serial: 0 }
    }

    /// A name with a colon is a URI already.
    pub(crate) fn uri(&self, name: &str) -> String {
        let path = self.folder.path().join(name).to_str().unwrap().replace('\\', "/").replace(' ', "%20");
        if name.contains(':') { name.to_owned() } else { format!("file:///{}", path.trim_start_matches('/')) }
    }

    pub(crate) fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Gives the id.
    pub(crate) fn begin(&mut self, method: &str, params: Value) -> i64 {
        self.serial += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.serial, "method": method, "params": params}).to_string());
        self.serial
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.wait(|message| message["id"] == id)
    }

    #[track_caller]
    pub(crate) fn wait(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&is_it) {
                return self.unread.remove(at);
            }
            let next = self.messages.recv_timeout(PATIENCE);
            self.unread.push(next.unwrap_or_else(|error| panic!("{error}, after {:#?}", self.unread)));
        }
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        self.unread.clear();
        let document = json!({"uri": self.uri(name), "languageId": "auth", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub(crate) fn change(&mut self, name: &str, change: Value) {
        self.unread.retain(|message| message["id"].is_number());
        let document = json!({"uri": self.uri(name), "version": 2});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    /// Waits until a document's diagnostics have just these codes.
    #[track_caller]
    pub(crate) fn diagnostics(&mut self, name: &str, codes: &[&str]) -> Value {
        let uri = self.uri(name);
        let has_codes =
            |all: &Vec<Value>| all.iter().map(|one| one["code"].as_str().unwrap()).eq(codes.iter().copied());
        let is_it =
            |it: &Value| it["params"]["uri"] == uri && it["params"]["diagnostics"].as_array().is_some_and(has_codes);
        self.wait(is_it)["params"]["diagnostics"].take()
    }

    /// Opens a text, and makes a request where it has `^`.
    pub(crate) fn at(&mut self, method: &str, name: &str, marked: &str, mut params: Value) -> Value {
        self.open(name, &marked.replace('^', ""));
        let before = marked.split('^').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["position"] = json!({"line": before.matches('\n').count(), "character": character});
        params["textDocument"] = json!({"uri": self.uri(name)});
        self.request(&format!("textDocument/{method}"), params)
    }

    /// `name:line:column`, both from 0.
    pub(crate) fn brief(&self, location: &Value) -> String {
        let (uri, start) = (location["uri"].as_str().unwrap(), &location["range"]["start"]);
        format!("{}:{}:{}", uri.strip_prefix(&self.uri("")).unwrap_or(uri), start["line"], start["character"])
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}
