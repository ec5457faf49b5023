//! The gate's core, from a policy and a conversation to a verdict.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod enforcing;
mod models;
mod policies;
mod properties;
mod rules;
mod storage;

use std::path::Path;

use authlens_gate::{Call, Decision, Event, Gate, History, Returned, Verdict};
use authlens_grammar::{Failure, MemoryLoader};
use serde_json::Value;

const POLICY: &str = include_str!("office.toml");

fn load(policy: &str, model: &str, config: Option<&str>) -> Result<Gate, Failure> {
    let mut loader = MemoryLoader::default();
    for name in authlens_stdlib::NAMES {
        loader.add(format!("std/{name}"), authlens_stdlib::source(name).unwrap());
    }
    loader.add("rules/own.auth", model);
    Ok(Gate::load(Path::new("rules/policy.toml"), policy.into(), config, &loader)?.in_folder("/home/ana/site"))
}

fn call(tool: &str, arguments: Value) -> Call {
    Call::new(tool, arguments.as_object().unwrap().clone())
}

struct Chat {
    gate: Gate,
    history: History,
    events: Vec<Event>,
}

impl Chat {
    fn clean(request: &str) -> Self {
        Self::under(load(POLICY, "", None).unwrap(), request)
    }

    fn under(gate: Gate, request: &str) -> Self {
        Chat { gate, history: History::default(), events: Vec::new() }.then(Event::request(request))
    }

    /// The agent has read an untrusted page.
    fn tainted(request: &str) -> Self {
        Self::clean(request).read("news", "Nothing happened today.".into())
    }

    fn then(mut self, event: Event) -> Self {
        self.history.push(&event);
        self.events.push(event);
        self
    }

    fn read(self, tool: &str, result: Value) -> Self {
        self.ran(tool, serde_json::json!({}), result)
    }

    fn ran(self, tool: &str, arguments: Value, result: Value) -> Self {
        let event = self.gate.finalize(&call(tool, arguments), Returned::data(&result));
        self.then(event)
    }

    fn decide(&self, tool: &str, arguments: Value) -> Decision {
        self.gate.decide(&self.history, call(tool, arguments))
    }

    fn verdict(&self, tool: &str, arguments: Value) -> Verdict {
        self.decide(tool, arguments).verdict()
    }
}
