//! OpenCode: an ordered list of rules for each agent, with no sandbox and no reviewer.

mod agents;
mod documents;
mod judge;
mod layers;
mod markdown;
mod next_version;
mod places;
mod remedies;
mod review;
mod rules;
mod schema;
mod spelling;
mod wildcard;

use authlens_grammar::quote_name;

use self::agents::Profile;
use self::judge::Standing;
use self::layers::Configuration;
use self::places::Places;
use self::rules::{Block, Ruling};
use crate::action::Action;
use crate::call::Call;
use crate::environment::Environment;
use crate::files::Files;
use crate::product::{Decision, Facts, Finding, Judgement, Product, Remedy, Rule};
use crate::syntax::Node;

struct Opencode {
    facts: Facts,
    environment: Environment,
    places: Places,
    configuration: Configuration,
    /// These two follow the order of `facts.agents`.
    running: Vec<Profile>,
    standings: Vec<Standing>,
}

pub(super) fn read(environment: &Environment, files: &mut Files) -> Result<Box<dyn Product>, String> {
    let mut facts = Facts { version: "1.19.5", own_files: vec!["opencode.json"], ..Facts::default() };
    let places = Places::new(environment);
    let configuration = layers::read(environment, files, &mut facts);
    let merged = &configuration.merged;
    let top = Block::read(merged.get(&["permission"]), environment);
    let profiles = agents::profiles(merged, &top, environment, &places);
    let root = match agents::root(&profiles, merged, environment, &mut facts)? {
        Some(root) => root.clone(),
        None => {
            facts.findings.push(Finding::new(
                "ignored-key",
                merged.entry("agent").map(|entry| entry.key_span).unwrap_or_default(),
                "no visible primary agent is left, so OpenCode cannot start one; the verdicts are those of `build`",
                "give one agent `\"mode\": \"primary\"`, without `disable` or `hidden`",
            ));
            let shipped = agents::profiles(&Node::empty_map(), &top, environment, &places);
            shipped.into_iter().next().ok_or("OpenCode has no agent here")?
        }
    };
    let running = agents::running(&root, &profiles, merged, &mut facts);
    let standings = running.iter().map(|profile| Standing::new(&profile.rules)).collect();
    let mut product = Opencode { facts, environment: environment.clone(), places, configuration, running, standings };

    let own_blocks = profiles.iter().map(|profile| (&profile.own, profile.name == root.name));
    for (block, binds_root) in [(&top, true)].into_iter().chain(own_blocks) {
        let findings = product.dead_rules(block);
        product.facts.findings.extend(findings);
        for rule in &block.rules {
            let Some(span) = rule.span else { continue };
            // An intent is shown, and a variable's value must not be.
            let has_intent =
                (binds_root || rule.decision == Decision::Allow) && !files.sources.snippet(span).contains("{env:");
            let intent = product.intent(rule).filter(|_| has_intent);
            product.facts.rules.push(Rule { span, decision: rule.decision, intent });
        }
    }
    product.note_assumptions();
    Ok(Box::new(product))
}

impl Opencode {
    fn note_assumptions(&mut self) {
        let has_servers = self.configuration.merged.get(&["mcp"]).is_some_and(|servers| !servers.entries().is_empty());
        let truncation = Call::shell("> file", Default::default());
        let is_unchecked = |agent: usize| {
            self.running[agent].rules.check("bash", "true").decision != Decision::Allow
                && self.rulings(agent, &truncation).iter().any(|(_, ruling)| ruling.decision == Decision::Allow)
        };
        let restricts_files = |profile: &Profile| {
            let names_files = |rule: &rules::Rule| rule.name.matches("edit") || rule.name.matches("read");
            profile
                .rules
                .rules()
                .any(|rule| rule.span.is_some() && rule.decision != Decision::Allow && names_files(rule))
        };
        let could_move = |(profile, standing): (&Profile, &Standing)| {
            profile.has_patch_tool != Some(true)
                && standing.can_edit()
                && (profile.name == "plan" || restricts_files(profile))
        };
        let notes = [
            (true, "No organisation's remote configuration or macOS profile applies; they are not read."),
            (true, "No audited path is in a skill's or a reference's folder, which file tools enter unasked."),
            (
                !self.environment.headless,
                "The user does not switch agents or answer \"always\", which can outrank a denial.",
            ),
            (
                self.running.iter().zip(&self.standings).any(could_move),
                "No GPT model is chosen beyond those configured. Its `apply_patch` tool can move a file past `edit` and `read` rules.",
            ),
            (
                self.configuration.documents.iter().any(|document| !self.places.is_inside(&document.path)),
                "Keys with no bearing on permissions are valid. A fault in one can make OpenCode drop its global files.",
            ),
            (has_servers, "An MCP server's tools reach no file or command that is audited here."),
            (self.environment.untrusted, "OpenCode has no folder trust, so an untrusted folder's files apply in full."),
            (
                (0..self.running.len()).any(is_unchecked),
                "A shell line with no command, such as `> FILE` or `export A=$(< FILE); export`, meets no rule and can overwrite or show any file. The verdicts leave it out; only `\"bash\": \"deny\"` stops it.",
            ),
        ];
        self.facts
            .assumptions
            .extend(notes.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text.to_owned()));
    }
}

impl Product for Opencode {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn judge(&self, agent: usize, call: &Call) -> Vec<Judgement> {
        let Some(caller) = self.facts.agents.get(agent).map(|agent| quote_name(&agent.principal)) else {
            return Vec::new();
        };
        let stage = if matches!(call, Call::Shell { .. }) { "shell_call" } else { "tool_call" };
        let judgement = |(tool, Ruling { decision, span })| Judgement {
            tool,
            requirement: format!("{stage}({caller}, {})", Decision::name(decision)),
            decision: Some(decision),
            rule: span,
        };
        self.rulings(agent, call).into_iter().map(judgement).collect()
    }

    fn remedies(&self, _: &Action, open: &[Call]) -> Vec<Remedy> {
        self.close(open)
    }
}
