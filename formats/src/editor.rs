//! What an editor shows: hovers in Markdown, and verdicts as plain text.

use std::path::Path;

use authlens_api::resolved::{Decision, Listing, Verdict};
use authlens_api::words::{counted, grouped, label};
use authlens_grammar::index::Declaration;
use authlens_grammar::model::{ConfigId, FamilyId};
use authlens_grammar::{Diagnostic, Model, Sources, Span, printable};

use crate::markdown;
use crate::text::{members, verdict_detail};

const MOST_SOURCE_LINES: usize = 12;
const LONGEST_LINE: usize = 200;
const MOST_CONFIGS: usize = 16;

/// `source` is the whole declaration that the name is in.
pub fn hover(declaration: &Declaration, source: &str, answers: Option<&str>) -> String {
    let mut lines =
        source.lines().map(|line| line.chars().take(LONGEST_LINE).collect::<String>().replace('\t', "    "));
    let mut shown: Vec<_> = lines.by_ref().take(MOST_SOURCE_LINES).map(|line| printable(&line).into_owned()).collect();
    shown.extend(lines.next().map(|_| "    …".to_owned()));
    let doc = declaration.doc.iter().flat_map(|doc| doc.lines()).map(markdown::escape).collect::<Vec<_>>().join("\n");
    let parts = [
        format!("{} is {}", markdown::escape(&declaration.name), declaration.noun),
        fenced("auth", &shown.join("\n")),
        doc,
        answers.map(|answers| fenced("text", answers)).unwrap_or_default(),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// The fence is longer than any in the text.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// `list` gives `None` if it has no answer.
pub fn coalitions(model: &Model, mut list: impl FnMut(ConfigId) -> Option<Listing>) -> String {
    let mut lines = Vec::new();
    for config in model.configs.ids().take(MOST_CONFIGS) {
        let Listing { sets, counts, complete, stopped, .. } = list(config)
            .unwrap_or(Listing { stopped: Some(authlens_api::resolved::Stopped::Timeout), ..Listing::default() });
        let summary = match (counts, stopped) {
            (_, Some(_)) if sets.is_empty() => "not known within the editor's budget".to_owned(),
            (_, Some(_)) => "some minimal coalitions, perhaps not the smallest".to_owned(),
            (_, None) if sets.is_empty() => "no coalition can realise it".to_owned(),
            (Some(counts), None) if complete => counted(counts.total, "minimal coalition"),
            (Some(counts), None) => format!("the smallest of {}", counted(counts.total, "minimal coalition")),
            (None, None) => "the smallest coalitions".to_owned(),
        };
        lines.push(format!("{}{summary}", heading(model, config)));
        lines.extend(sets.iter().map(|set| format!("  {}", members(model, set))));
    }
    let unshown = model.configs.len().saturating_sub(MOST_CONFIGS);
    lines.extend((unshown > 0).then(|| format!("and {}", counted(unshown, "more configuration"))));
    lines.join("\n")
}

/// How many members a family has, and the first few.
pub fn family(model: &Model, family: FamilyId) -> String {
    const SHOWN: usize = 5;
    let family = &model.families[family];
    let name = |member: u32| match family.is_of_outcomes {
        true => &model.outcomes.items()[member as usize].name.text,
        false => &model.assertions.items()[member as usize].name.text,
    };
    let names = family.members.clone().take(SHOWN).map(|member| format!("\n  {}", printable(name(member))));
    counted(family.members.len(), "member") + &names.collect::<String>()
}

/// The label and the tooltip for all the members of a family, each with a decision for each configuration.
pub fn family_verdicts(model: &Model, members: &[Vec<Decision>]) -> (String, String) {
    let worst = |own: &[Decision]| own.iter().map(rank).min().unwrap_or(1);
    let lowest = members.iter().map(|own| worst(own)).min().unwrap_or(1);
    let alike: Vec<_> = members.iter().filter(|own| worst(own) == lowest).filter_map(|own| own.first()).collect();
    let names = alike.iter().take(MOST_CONFIGS).map(|it| printable(&model.assertions[it.assertion].name.text));
    (
        format!("{} for {} of {}", WORDS[lowest], grouped(alike.len()), grouped(members.len())),
        names.collect::<Vec<_>>().join("\n"),
    )
}

/// A line for each configuration.
pub fn verdicts(model: &Model, decisions: &[Decision]) -> String {
    let line = |decision: &Decision| {
        let word = match decision.verdict {
            Some(Verdict::Holds { vacuous: true }) => "holds",
            _ => WORDS[rank(decision)],
        };
        let detail = verdict_detail(model, decision);
        format!("{}{word}: {detail}", heading(model, decision.config)).trim_end_matches([':', ' ', '\n']).to_owned()
    };
    decisions.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The worst first.
const WORDS: [&str; 4] = ["fails", "unknown", "holds vacuously", "holds"];

fn rank(decision: &Decision) -> usize {
    match decision.verdict {
        Some(Verdict::Fails(_)) => 0,
        None => 1,
        Some(Verdict::Holds { vacuous }) => 3 - usize::from(vacuous),
    }
}

/// `holds`, or `fails in lax; holds in strict`.
pub fn verdict_label(model: &Model, decisions: &[Decision]) -> String {
    let parts = WORDS.iter().enumerate().filter_map(|(wanted, word)| {
        let alike = decisions.iter().filter(|decision| rank(decision) == wanted);
        let names: Vec<_> = alike.map(|decision| label(&model.configs[decision.config].name.text)).collect();
        match names.len() {
            0 => None,
            count if count == decisions.len() => Some((*word).to_owned()),
            1..=3 => Some(format!("{word} in {}", names.join(", "))),
            count => Some(format!("{word} in {count} configurations")),
        }
    });
    parts.collect::<Vec<_>>().join("; ")
}

pub fn failure(model: &Model, decision: &Decision) -> Option<Diagnostic> {
    let assertion = &model.assertions[decision.assertion];
    (rank(decision) == 0).then(|| {
        let config = label(&model.configs[decision.config].name.text);
        let config = if model.configs.len() > 1 { format!(" in {config}") } else { String::new() };
        let message = format!("{} fails{config}: {}", label(&assertion.name.text), verdict_detail(model, decision));
        Diagnostic::error("claim-fails", message.trim_end()).at(assertion.span, "the claim")
    })
}

fn heading(model: &Model, config: ConfigId) -> String {
    if model.configs.len() > 1 { format!("{}: ", label(&model.configs[config].name.text)) } else { String::new() }
}

/// `bank.auth:12`.
pub fn place(sources: &Sources, span: Span) -> String {
    let name = sources.name(span.file);
    let short = Path::new(name).file_name().and_then(|it| it.to_str()).filter(|_| !sources.is_standard(span.file));
    format!("{}:{}", printable(short.unwrap_or(name)), sources.position(span).0)
}
