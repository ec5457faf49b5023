//! One rule of the policy engine, and the calls that it matches.

use authlens_grammar::Span;
use serde_json::{Map, Value};

use super::names::{AGENT, GREP};
use super::pattern::Pattern;
use crate::product::Decision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Default,
    AutoEdit,
    Yolo,
    Plan,
}

impl Mode {
    pub(super) const ALL: [Mode; 4] = [Mode::Default, Mode::AutoEdit, Mode::Yolo, Mode::Plan];
    pub(super) const ACTING: [Mode; 3] = [Mode::Default, Mode::AutoEdit, Mode::Yolo];

    /// As settings and flags spell it.
    pub(super) fn name(self) -> &'static str {
        ["default", "auto_edit", "yolo", "plan"][self as usize]
    }

    pub(super) fn name_in_policies(self) -> &'static str {
        ["default", "autoEdit", "yolo", "plan"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) tool: String,
    pub(super) decision: Decision,
    /// A float, added up as the product does, so that ties fall the same way.
    pub(super) priority: f64,
    /// Empty for all of them.
    pub(super) modes: Vec<Mode>,
    pub(super) interactive: Option<bool>,
    pub(super) subagent: Option<String>,
    pub(super) server: Option<String>,
    pub(super) annotations: Option<Map<String, Value>>,
    pub(super) pattern: Option<Pattern>,
    pub(super) allows_redirection: bool,
    /// `None` if it is built in.
    pub(super) span: Option<Span>,
    /// It follows from a setting, and nobody wrote it.
    pub(super) is_implied: bool,
}

/// One tool call, as the engine sees it.
#[derive(Clone, Default)]
pub(super) struct Request<'r> {
    pub(super) tool: &'r str,
    pub(super) arguments: Vec<(&'static str, Value)>,
    pub(super) server: Option<&'r str>,
    pub(super) annotations: Option<&'r Map<String, Value>>,
    /// The sub-agent that makes it.
    pub(super) caller: Option<&'r str>,
}

impl<'r> Request<'r> {
    pub(super) fn new(tool: &'r str, arguments: &[(&'static str, &str)]) -> Self {
        let arguments = arguments.iter().map(|&(key, value)| (key, value.into())).collect();
        Request { tool, arguments, ..Request::default() }
    }

    pub(super) fn argument(&self, key: &str) -> Option<&str> {
        self.arguments.iter().find(|(own, _)| *own == key)?.1.as_str()
    }

    /// What patterns are searched in: compact JSON with sorted keys, and each pair between NUL characters.
    pub(super) fn text(&self) -> String {
        let mut pairs: Vec<String> =
            self.arguments.iter().map(|(key, value)| format!("\0\"{key}\":{value}\0")).collect();
        pairs.sort();
        format!("{{{}}}", pairs.join(","))
    }
}

impl Rule {
    pub(super) fn new(tool: &str, decision: Decision, priority: f64) -> Self {
        Rule {
            tool: tool.to_owned(),
            decision,
            priority,
            modes: Vec::new(),
            interactive: None,
            subagent: None,
            server: None,
            annotations: None,
            pattern: None,
            allows_redirection: false,
            span: None,
            is_implied: false,
        }
    }

    pub(super) fn is_active(&self, mode: Mode, interactive: bool) -> bool {
        (self.modes.is_empty() || self.modes.contains(&mode)) && self.interactive.is_none_or(|own| own == interactive)
    }

    /// Whether it is about this tool and caller, whatever the arguments.
    pub(super) fn concerns(&self, request: &Request) -> bool {
        let is_annotated = |wanted: &Map<String, Value>| {
            request.annotations.is_some_and(|own| wanted.iter().all(|(key, value)| own.get(key) == Some(value)))
        };
        self.names(request)
            && self.subagent.as_deref().is_none_or(|own| Some(own) == request.caller)
            && self.server.as_deref().is_none_or(|own| request.server.is_some_and(|it| own == "*" || own == it))
            && self.annotations.as_ref().is_none_or(is_annotated)
    }

    /// A pattern too costly to try is taken to match if that makes the call easier.
    pub(super) fn accepts(&self, arguments: &str) -> bool {
        self.pattern.as_ref().is_none_or(|it| it.matches(arguments).unwrap_or(self.decision == Decision::Allow))
    }

    fn names(&self, request: &Request) -> bool {
        match (self.tool.as_str(), self.tool.strip_prefix("mcp_").and_then(|rest| rest.strip_suffix("_*"))) {
            ("*", _) => true,
            ("mcp_*", _) => request.server.is_some(),
            (own, Some(server)) => {
                request.server == Some(server) && request.tool.starts_with(own.strip_suffix('*').unwrap_or(own))
            }
            ("search_file_content", _) => request.tool == GREP,
            (own, _) => own == request.tool || request.tool == AGENT && request.argument("agent_name") == Some(own),
        }
    }
}
