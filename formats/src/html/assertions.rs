//! Each assertion, with the configurations that share a verdict and its reason.

use authlens_api::resolved::explain::{Run, RunStep};
use authlens_api::resolved::{Decision, Verdict};
use authlens_api::words::{counted, grouped, one_line, runs};
use authlens_grammar::Model;
use serde_json::{Value as Json, json};

use super::chapter::Chapter;
use super::words::{anchor, doc, grouped_by_key};
use crate::text::{claim, verdict_detail};

/// In the order in which a reader needs them.
const WORDS: [&str; 4] = ["fails", "unknown", "vacuous", "holds"];

const MOST_STEPS: usize = 40;
const MOST_PEOPLE: usize = 10;

fn word(decision: &Decision) -> &'static str {
    match decision.verdict {
        Some(Verdict::Fails(_)) => "fails",
        None => "unknown",
        Some(Verdict::Holds { vacuous: true }) => "vacuous",
        Some(Verdict::Holds { vacuous: false }) => "holds",
    }
}

/// For each run of a counterexample, its goal and its first steps.
fn timelines(model: &Model, decision: &Decision) -> Vec<Json> {
    let Some(Verdict::Fails(found)) = &decision.verdict else { return Vec::new() };
    let step = |step: &RunStep| {
        let changes: Vec<String> = step.changes.iter().map(|change| runs::change(model, change)).collect();
        let is_routine = model.actions[step.action].is_routine;
        json!({"action": runs::call(model, step), "by": runs::taker(model, step), "routine": is_routine, "changes": changes})
    };
    let timeline = |run: &Run| {
        let (steps, more) = (run.steps.iter().take(MOST_STEPS).map(step), run.steps.len().saturating_sub(MOST_STEPS));
        json!({"goal": one_line(model.sources.snippet(run.goal)), "steps": steps.collect::<Json>(), "more": more})
    };
    found.runs.iter().filter(|run| !run.steps.is_empty()).map(timeline).collect()
}

/// What the model says of those who break a claim.
fn people(model: &Model, decision: &Decision) -> Vec<Json> {
    let Some(Verdict::Fails(found)) = &decision.verdict else { return Vec::new() };
    let mut classes: Vec<_> = found.members.iter().map(|&actor| model.class_of(actor)).collect();
    classes.dedup();
    let described = classes.into_iter().map(|class| &model.classes[class].name).filter(|name| name.doc.is_some());
    described.take(MOST_PEOPLE).map(|name| json!({"name": name.text, "doc": doc(name)})).collect()
}

fn urgency(result: &Json) -> Option<usize> {
    WORDS.iter().position(|word| result["word"] == *word)
}

/// What fails comes first. `number` is the chapter's position in the page.
pub(super) fn view(chapter: &Chapter, number: usize) -> Vec<Json> {
    let model = chapter.model;
    let assertion = |decisions: &[Decision]| {
        let results = grouped_by_key(decisions.iter().map(|decision| {
            (
                (word(decision), verdict_detail(model, decision), timelines(model, decision), people(model, decision)),
                &model.configs[decision.config].name.text,
            )
        }));
        let results = results.into_iter().map(|((word, detail, timelines, people), configs)| {
            let mut lines = detail.lines();
            let reason = lines.next().unwrap_or_default().trim_start_matches("vacuous: ");
            json!({"word": word, "configs": configs, "reason": reason, "steps": lines.collect::<Vec<_>>(), "timelines": timelines, "people": people})
        });
        let mut results: Vec<Json> = results.collect();
        results.sort_by_key(urgency);
        let id = decisions[0].assertion;
        let name = &model.assertions[id].name;
        json!({"name": name.text, "doc": doc(name), "claim": claim(model, id), "anchor": anchor("assertion", number, &name.text), "results": results})
    };
    let family_of = |decision: &Decision| model.assertions[decision.assertion].family;
    let mut views = Vec::new();
    for alike in chapter.decisions.chunk_by(|one, next| family_of(one) == family_of(next)) {
        let members = || alike.chunk_by(|one, next| one.assertion == next.assertion);
        let (plain, shown): (Vec<_>, Vec<_>) =
            members().partition(|own| own.iter().all(|it| family_of(it).is_some() && word(it) == "holds"));
        views.extend(shown.into_iter().map(assertion));
        // The members of a family that hold share one entry.
        if let Some((first, family)) = plain.first().zip(family_of(&alike[0])) {
            let mut view = assertion(first);
            view["name"] = format!(
                "{}: {} of {}",
                model.families[family].name.text,
                grouped(plain.len()),
                grouped(members().count())
            )
            .into();
            views.push(view);
        }
    }
    views.sort_by_key(|view| urgency(&view["results"][0]));
    views
}

/// The first thing that the page says, with the word that colours it.
pub(super) fn headline(chapters: &[Chapter]) -> Json {
    let assertions: Vec<&[Decision]> = chapters
        .iter()
        .flat_map(|chapter| chapter.decisions.chunk_by(|one, next| one.assertion == next.assertion))
        .collect();
    let any = |wanted| assertions.iter().filter(|own| own.iter().any(|it| word(it) == wanted)).count();
    let idle = assertions.iter().filter(|own| own.iter().all(|it| word(it) == "vacuous")).count();
    let all = counted(assertions.len(), "assertion");
    let findings = [
        ("fails", any("fails"), "fails", "fail"),
        ("unknown", any("unknown"), "is undecided", "are undecided"),
        ("vacuous", idle, "proves nothing", "prove nothing"),
    ];
    match findings.into_iter().find(|finding| finding.1 > 0) {
        Some((word, count, one, many)) => {
            json!({"word": word, "text": format!("{} of {all} {}", grouped(count), if count == 1 { one } else { many })})
        }
        None if assertions.is_empty() => {
            json!({"word": "vacuous", "text": "There are no assertions, so nothing is proved"})
        }
        None => json!({"word": "holds", "text": "Every assertion holds"}),
    }
}

/// How often each verdict occurs, for those that do.
pub(super) fn tally(chapters: &[Chapter]) -> Vec<Json> {
    let decisions = || chapters.iter().flat_map(|chapter| &chapter.decisions);
    let counts = WORDS.map(|wanted| (wanted, decisions().filter(|decision| word(decision) == wanted).count()));
    counts.iter().filter(|(_, count)| *count > 0).map(|(word, count)| json!({"word": word, "count": count})).collect()
}
