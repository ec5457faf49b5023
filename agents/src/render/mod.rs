//! An audit for programs: JSON and SARIF. `text` is for people.

pub mod text;

use std::str::FromStr;

use authlens_formats::sarif::{Finding, Level, Log};
use authlens_grammar::{Sources, Span};
use serde_json::{Value as Json, json};

use crate::{
    Action, Answer, Audit, Decision, Explanation, Kind, Notice, Quote, Related, Route, Ruling, Verdict, Workflow,
};

const HELP: &str = "The message names the setting or the action. `authlens audit --all` shows the easiest route \
to each action, and what the audit assumed.";

/// The action is to be no easier than the verdict.
#[derive(Clone)]
pub struct Requirement {
    pub action: Action,
    pub verdict: Verdict,
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (action, verdict) = text.rsplit_once('=').unwrap_or((text, ""));
        let verdict = Verdict::ALL.into_iter().find(|each| each.name() == verdict.trim());
        let verdict =
            verdict.ok_or("expected ACTION=VERDICT, where VERDICT is unattended, reviewed, confirmed or impossible")?;
        Ok(Requirement { action: action.parse()?, verdict })
    }
}

impl Requirement {
    /// `None` for a server that this product does not have.
    fn answer<'a>(&self, audit: &'a Audit) -> Option<&'a Answer> {
        audit.answers.iter().find(|answer| answer.action == self.action)
    }

    /// What is wrong, if it is not met.
    pub fn failure(&self, audit: &Audit) -> Option<String> {
        let answer = self.answer(audit).filter(|answer| answer.verdict < self.verdict)?;
        let possibly = if answer.is_certain() { "" } else { "possibly " };
        Some(format!("`{}` must be {}, but is {possibly}{}", answer.name, self.verdict.name(), answer.verdict.name()))
    }
}

/// `None` for a span that points into no file.
pub(super) fn in_file(sources: &Sources, span: Span) -> Option<Span> {
    Some(span).filter(|span| span.file.index() < sources.ids().len())
}

/// `opencode.json:4`.
pub(super) fn place(sources: &Sources, span: Span) -> String {
    format!("{}:{}", sources.name(span.file), sources.position(span).0)
}

/// `codex`, or `codex in .github/workflows/ci.yml:12`.
pub(super) fn title(kind: Kind, workflow: Option<&Workflow>) -> String {
    let Some(Workflow { file, line, untrusted, .. }) = workflow else { return kind.name().to_owned() };
    format!("{} in {file}:{line}{}", kind.name(), if *untrusted { ", untrusted" } else { "" })
}

/// `fields`, after the file, the line and the column.
fn at(sources: &Sources, span: Span, fields: Json) -> Json {
    let span = in_file(sources, span);
    let (line, column) = span.map(|span| sources.position(span)).unzip();
    joined(json!({"file": span.map(|span| sources.name(span.file)), "line": line, "column": column}), fields)
}

fn joined(first: Json, second: Json) -> Json {
    Json::Object(
        [first, second].iter().filter_map(Json::as_object).flatten().map(|(a, b)| (a.clone(), b.clone())).collect(),
    )
}

fn rule(sources: &Sources, quote: &Quote) -> Json {
    at(sources, quote.span, json!({"rule": quote.excerpt}))
}

fn heading(kind: Kind, version: &str, sources: &Sources, workflow: Option<&Workflow>) -> Json {
    let workflow =
        workflow.map(|it| json!({"file": it.file, "line": it.line, "job": it.job, "untrusted": it.untrusted}));
    json!({"product": kind.name(), "rules_as_of": version, "sources": source_names(sources), "workflow": workflow})
}

pub fn json(audit: &Audit, requirements: &[Requirement]) -> Json {
    let sources = &audit.sources;
    let route = |route: &Route| {
        json!({
            "route": route.tool, "agent": route.agent, "example": route.example, "certain": route.certain,
            "opened_by": route.opened_by.map(|span| at(sources, span, Json::Null)),
        })
    };
    let action = |answer: &Answer| {
        json!({
            "action": answer.name, "verdict": answer.verdict.name(), "certain": answer.is_certain(),
            "coalitions": answer.coalitions, "routes": Vec::from_iter(answer.routes.iter().map(route)),
        })
    };
    let related = |it: &Related| {
        joined(rule(sources, &it.quote), json!({"action": it.action.as_ref().map(Action::to_string), "help": it.help}))
    };
    let finding = |notice: &Notice| {
        let finding = &notice.finding;
        let rest = json!({
            "help": finding.help, "action": finding.action.as_ref().map(Action::to_string), "certain": notice.certain,
            "opened_by": Vec::from_iter(notice.opened_by.iter().map(|quote| rule(sources, quote))),
            "related": Vec::from_iter(notice.related.iter().map(related)),
        });
        joined(json!({"code": finding.code, "message": finding.message}), at(sources, finding.span, rest))
    };
    let requirement = |it: &Requirement| {
        Some(
            json!({"action": it.answer(audit)?.name, "verdict": it.verdict.name(), "met": it.failure(audit).is_none()}),
        )
    };
    let results = json!({
        "actions": Vec::from_iter(audit.answers.iter().map(action)),
        "findings": Vec::from_iter(audit.findings.iter().map(finding)),
        "assumptions": audit.assumptions,
        "requirements": Vec::from_iter(requirements.iter().filter_map(requirement)),
    });
    joined(heading(audit.kind, audit.version, sources, audit.workflow.as_ref()), results)
}

pub fn explanation(explanation: &Explanation) -> Json {
    let Explanation { kind, version, sources, workflow, call, rulings } = explanation;
    let ruling = |it: &Ruling| {
        json!({
            "route": it.tool, "agent": it.agent, "decision": it.decision.map(Decision::name),
            "verdict": it.verdict.name(), "decided_by": it.rule.as_ref().map(|quote| rule(sources, quote)),
        })
    };
    let results = json!({"call": call, "rulings": Vec::from_iter(rulings.iter().map(ruling))});
    joined(heading(*kind, version, sources, workflow.as_ref()), results)
}

pub(super) fn source_names(sources: &Sources) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    sources.ids().map(|file| sources.name(file)).filter(|name| seen.insert(*name)).collect()
}

pub fn sarif(audits: &[Audit], requirements: &[Requirement], is_complete: bool) -> Vec<u8> {
    let mut log = Log::new(HELP);
    for audit in audits {
        let (sources, workflow) = (&audit.sources, audit.workflow.as_ref());
        let product = title(audit.kind, workflow);
        // An identity stays the same when lines move.
        let run = workflow.map_or(product.clone(), |it| format!("{} {} {}", audit.kind.name(), it.file, it.job));
        let file = source_names(sources).pop().unwrap_or(project_file(audit.kind));
        let step = workflow.and_then(|it| Some(sources.numbered_line(sources.ids().next()?, it.line)));
        for failure in requirements.iter().filter_map(|requirement| requirement.failure(audit)) {
            let finding = Finding {
                rule: "unmet-requirement",
                description: "An action is easier than is required.",
                level: Level::Error,
                identity: &format!("{run}: {failure}"),
                message: format!("{product}: {failure}"),
                place: step.map(|span| (sources, span)),
                is_known: None,
            };
            log.add_about(finding, file);
        }
        for notice in &audit.findings {
            let related = notice.related.iter().map(|it| format!("\nalso: {}", related(sources, it)));
            let (message, help) = (&notice.finding.message, &notice.finding.help);
            let finding = Finding {
                rule: notice.finding.code,
                description: "A coding agent's configuration does not do what it seems to.",
                level: Level::Warning,
                message: format!("{product}: {message}{}\nhelp: {help}", related.collect::<String>()),
                place: in_file(sources, notice.finding.span).map(|span| (sources, span)),
                identity: &format!("{run} {}", notice.excerpt),
                is_known: None,
            };
            log.add_about(finding, file);
        }
    }
    log.finish(is_complete)
}

/// `opencode.json:4 | "git push *": "ask" (run git push)`.
pub(super) fn related(sources: &Sources, related: &Related) -> String {
    let note = related.help.clone().or(related.action.as_ref().map(Action::to_string));
    quoted(sources, related.quote.span, &related.quote.excerpt) + &note.map(|it| format!(" ({it})")).unwrap_or_default()
}

/// Shows the rule alone and not its line, on which a secret could stand too.
pub(super) fn quoted(sources: &Sources, span: Span, excerpt: &str) -> String {
    format!("{}{}{excerpt}", place(sources, span), if excerpt.is_empty() { "" } else { " | " })
}

/// Where a project would configure the product, for a finding about its defaults.
fn project_file(kind: Kind) -> &'static str {
    match kind {
        Kind::Codex => ".codex/config.toml",
        Kind::Opencode => "opencode.json",
        Kind::Gemini => ".gemini/settings.json",
        Kind::ClaudeCode => ".claude/settings.json",
    }
}
