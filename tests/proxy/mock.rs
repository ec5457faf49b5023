//! A server for both eras: this executable, run again. It records each line that reaches it, and a request's
//! `_meta` tells it how to behave, since the gate does not look there.

use std::fs::File;
use std::io::{self, Write};

use serde_json::{Value, json};

pub(crate) const RECORD: &str = "AUTHLENS_MOCK_RECORD";
pub(crate) const ARGUMENTS: [&str; 4] = ["--quiet", "--ignored", "--exact", "mock::serve"];

const PAGES: [&[&str]; 2] = [&["echo", "undeclared", "contacts", "vault"], &["send", "pay", "misspelt"]];

pub(crate) fn definition(name: &str, description: &str) -> Value {
    let schema = json!({"type": "object", "properties": {"to": {}, "amount": {}, "recipient": {}}});
    json!({"name": name, "description": description, "inputSchema": schema})
}

#[test]
#[ignore = "not a test, but the server that the tests start"]
fn serve() {
    let Some(path) = std::env::var_os(RECORD) else { return };
    let mut record = File::create(path).unwrap();
    // Held for life, so that a test can tell that the server is gone.
    let alive = File::create("alive").unwrap();
    alive.lock().unwrap();
    let say = |line: &str| writeln!(io::stdout(), "{line}").unwrap();
    let mut send_description = "A tool.".to_owned();
    for line in io::stdin().lines().map(Result::unwrap) {
        record.write_all(format!("{line}\n").as_bytes()).unwrap();
        let message: Value = serde_json::from_str(&line).unwrap();
        let (id, params) = (&message["id"], &message["params"]);
        let orders = &params["_meta"];
        if let Some(description) = orders["describe"].as_str() {
            description.clone_into(&mut send_description);
        }
        for early in orders["say"].as_array().into_iter().flatten() {
            say(&early.as_str().map_or_else(|| early.to_string(), |raw| raw.replace("ID", &id.to_string())));
        }
        match orders["then"].as_str() {
            Some("die") => std::process::exit(7),
            Some("freeze") => loop {
                std::thread::park();
            },
            Some("ignore") => continue,
            _ if id.is_null() || message["method"].is_null() => continue,
            _ => {}
        }
        let result = match message["method"].as_str().unwrap() {
            _ if orders["result"].is_object() => orders["result"].clone(),
            "tools/list" => {
                let is_first = params["cursor"].is_null();
                let describe =
                    |name: &&str| definition(name, if *name == "send" { &send_description } else { "A tool." });
                let tools: Value = PAGES[usize::from(!is_first)].iter().map(describe).collect();
                if is_first { json!({"tools": tools, "nextCursor": "more"}) } else { json!({"tools": tools}) }
            }
            "tools/call" => json!({"content": [{"type": "text", "text": "done"}]}),
            _ => json!({}),
        };
        say(&json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string());
    }
    std::process::exit(0);
}
