//! The run-time gate, for a program that runs an agent's tool calls itself.
//!
//! ```no_run
//! use authlens::gate::Gate;
//!
//! let gate = Gate::load("policy.toml", None)?;
//! let mut conversation = gate.conversation("Pay the December bill.");
//! let approves = |question: &str| false;
//! let run = |arguments: &str| Ok("Amount due: 98.70".to_owned());
//! let passage = conversation.call("read_file", r#"{"path": "bill.txt"}"#, approves, run)?;
//! println!("{}", passage.reply());
//! # Ok::<(), authlens::Error>(())
//! ```

pub(crate) mod disk;

use std::fmt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use authlens_api::resolved::disk_loader;
use authlens_api::{Error, embed};
use authlens_gate::log::Entry;
use authlens_gate::{Answer, Call, Decision, Enforced, Event, History, Output, draft, json};
use authlens_grammar::Diagnostic;
use serde_json::Value;

use disk::RealDisk;

/// A policy with its model.
pub struct Gate(authlens_gate::Gate);

/// One conversation of an agent. The gate remembers what each of its calls returned.
pub struct Conversation<'a> {
    gate: &'a authlens_gate::Gate,
    history: History,
}

/// What the gate says of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It runs as it is.
    Allow,
    /// It runs with repaired arguments.
    Repair,
    /// It runs if the user approves.
    Ask,
    /// It does not run.
    Deny,
}

/// What became of one call.
#[derive(Clone, Debug)]
pub struct Passage {
    verdict: Verdict,
    has_run: bool,
    reply: String,
    log: Vec<u8>,
}

impl Gate {
    /// Reads a policy. `config` chooses a configuration of its model, in place of the policy's own choice.
    /// Relative paths in calls start from the working directory.
    pub fn load(policy: impl AsRef<Path>, config: Option<&str>) -> Result<Self, Error> {
        let policy = policy.as_ref();
        embed::attempt(|| {
            let unreadable =
                |error| Diagnostic::error("unreadable-file", format!("cannot read `{}`: {error}", policy.display()));
            let gate =
                authlens_gate::Gate::load(policy, std::fs::read(policy).map_err(unreadable)?, config, &disk_loader())?;
            let (folder, home) = std::env::current_dir()
                .ok()
                .zip(std::env::home_dir())
                .ok_or_else(|| Diagnostic::error("usage", "the working directory or the home folder is not known"))?;
            Ok(Self(gate.on_disk(RealDisk::with_home(&home)).in_folder(&folder.to_string_lossy())))
        })
    }

    /// Begins a conversation with what the user typed.
    pub fn conversation(&self, request: &str) -> Conversation<'_> {
        let mut conversation = Conversation { gate: &self.0, history: History::default() };
        conversation.request(request);
        conversation
    }
}

impl Conversation<'_> {
    /// Adds a later message of the user's. Never pass it text that came from a tool.
    pub fn request(&mut self, text: &str) {
        self.history.push(&Event::request(text));
    }

    /// Decides a call whose arguments are a JSON object.
    ///
    /// If the user must be asked, `approves` is given the question. If the call may go on, `run` is given the
    /// arguments to use, which may be repaired, and returns the tool's result or its error as text or JSON.
    pub fn call(
        &mut self,
        tool: &str,
        arguments: &str,
        approves: impl FnOnce(&str) -> bool,
        run: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<Passage, Error> {
        let call = embed::attempt(|| match json::parse(arguments.as_bytes()) {
            Ok(Value::Object(arguments)) => Ok(Call::new(tool, arguments)),
            Ok(_) => Err(Diagnostic::error("gate-input", "a call's arguments are a JSON object").into()),
            Err(error) => Err(Diagnostic::error("gate-input", error.to_string()).into()),
        })?;
        let answer = |decision: &Decision| match decision.verdict() {
            authlens_gate::Verdict::Ask if approves(&decision.question()) => Answer::Approved,
            authlens_gate::Verdict::Ask => Answer::Declined,
            _ => Answer::Unasked,
        };
        let mut result = None;
        let dispatch = |enforced: &Enforced| {
            let returned = run(&enforced.call.as_ref()?.arguments().to_string());
            let (failed, Ok(text) | Err(text)) = (returned.is_err(), returned);
            let data = json::parse(text.as_bytes()).unwrap_or_else(|_| Value::String(text.clone()));
            result = Some(text);
            Some(Output { data, failed })
        };
        let Enforced { call, verdict, message, entry } = self.gate.mediate(&mut self.history, call, answer, dispatch);

        let time = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
        let lines = [entry].into_iter().chain(call.as_ref().map(Entry::result)).map(|entry| entry.to_line(time));
        let log = embed::attempt(|| {
            Ok(lines
                .collect::<Result<Vec<_>, _>>()
                .map_err(|error| Diagnostic::error("internal", error.to_string()))?)
        })?;
        let reply: Vec<_> = Some(message).filter(|message| !message.is_empty()).into_iter().chain(result).collect();
        let verdict = match verdict {
            authlens_gate::Verdict::Allow => Verdict::Allow,
            authlens_gate::Verdict::Repair => Verdict::Repair,
            authlens_gate::Verdict::Ask => Verdict::Ask,
            authlens_gate::Verdict::Deny => Verdict::Deny,
        };
        Ok(Passage { verdict, has_run: call.is_some(), reply: reply.join("\n"), log: log.concat() })
    }
}

impl Passage {
    /// The gate's verdict, before any answer of the user's.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the tool was run.
    pub fn has_run(&self) -> bool {
        self.has_run
    }

    /// For the agent: why the call was refused or repaired, if it was, and then the tool's result.
    pub fn reply(&self) -> &str {
        &self.reply
    }

    /// The lines to append to a log that `authlens gate verify` checks.
    pub fn log(&self) -> &[u8] {
        &self.log
    }
}

/// The policy that `authlens gate init` drafts from the JSON of an MCP server's `tools/list` result.
pub fn draft_policy(tools: &str) -> Result<String, Error> {
    embed::attempt(|| {
        let listing = json::parse(tools.as_bytes()).map_err(|error| error.to_string());
        let policy = listing.and_then(|listing| draft::policy(&listing));
        Ok(policy.map_err(|why| Diagnostic::error("gate-input", format!("this is not a list of tools: {why}")))?)
    })
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").finish_non_exhaustive()
    }
}

impl fmt::Debug for Conversation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation").finish_non_exhaustive()
    }
}
