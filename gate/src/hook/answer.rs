//! A decision, in the form that each host obeys.

use serde_json::{Value, json};

use super::{Host, lift};
use crate::call::Call;
use crate::decide::Gate;
use crate::enforce::Answer;
use crate::explain;
use crate::facts::Verdict;
use crate::finalize::Returned;
use crate::history::{Event, History};
use crate::log::Entry;

/// Both `event` and `entry` must be stored before the host is answered.
#[derive(Debug)]
pub struct Reply {
    /// For standard output. With none, the host's own rules decide.
    pub output: Option<Value>,
    /// The taint of a call that may run, since its result may never be reported.
    pub event: Option<Event>,
    pub entry: Entry,
}

impl Host {
    /// Never says `allow`, which would skip the host's own prompt.
    pub fn reply(self, gate: &Gate, history: &History, call: Call) -> Reply {
        let decision = gate.decide_if_sendable(history, call, |call, repaired| self.can_rewrite(call, repaired));
        let (answer, question) = match (self, decision.verdict()) {
            (Host::ClaudeCode | Host::Gemini, Verdict::Ask) => {
                (Answer::LeftToHost, format!("authlens gate: {}", decision.question()))
            }
            (Host::ClaudeCode, Verdict::Repair) => {
                (Answer::LeftToHost, explain::report(decision.call(), "has been repaired", &decision.reasons))
            }
            _ => (Answer::Unasked, String::new()),
        };
        let enforced = gate.enforce(history, decision, answer);
        let output = match (&enforced.call, enforced.verdict) {
            (None, _) | (_, Verdict::Deny) => Some(self.refusal(&enforced.message)),
            (Some(_), Verdict::Allow) => None,
            (Some(_), Verdict::Ask) => Some(self.ask(&question)),
            (Some(repaired), Verdict::Repair) => Some(self.rewrite(repaired, &question, &enforced.message)),
        };
        let event = enforced.call.map(|call| gate.finalize(&call, Returned::data(&Value::Null)));
        Reply { output, event, entry: enforced.entry }
    }

    fn can_rewrite(self, call: &Call, repaired: &Call) -> bool {
        match self {
            Host::ClaudeCode => true,
            // It may merge the new arguments into the old, which would bring a dropped one back.
            Host::Gemini => {
                let count = |call: &Call| call.arguments().as_object().map(|arguments| arguments.len());
                count(call) == count(repaired) && !lift::applies(self, call.tool())
            }
            // It takes a rewrite only with `allow`, and a release that rejects that runs the call as it was.
            Host::Codex => false,
        }
    }

    fn refusal(self, reason: &str) -> Value {
        match self {
            Host::Gemini => json!({"decision": "deny", "reason": reason}),
            Host::ClaudeCode | Host::Codex => permission("deny", reason),
        }
    }

    fn ask(self, question: &str) -> Value {
        match self {
            Host::ClaudeCode => permission("ask", question),
            // Its dialog shows the `systemMessage`.
            Host::Gemini => json!({"decision": "ask", "reason": question, "systemMessage": question}),
            Host::Codex => self.refusal(question),
        }
    }

    fn rewrite(self, repaired: &Call, question: &str, report: &str) -> Value {
        match self {
            // A rewrite goes with `allow` or with `ask`.
            Host::ClaudeCode => {
                let mut output = permission("ask", question);
                output["hookSpecificOutput"]["updatedInput"] = repaired.arguments().clone();
                output["hookSpecificOutput"]["additionalContext"] = report.into();
                output
            }
            Host::Gemini => json!({
                "systemMessage": report,
                "hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": repaired.arguments()},
            }),
            Host::Codex => self.refusal(report),
        }
    }
}

fn permission(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}
