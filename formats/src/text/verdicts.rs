//! Verdicts as text.

use authlens_api::resolved::{Counterexample, Decision, Verdict};
use authlens_api::words::{Premises, actor_label, counted, grouped, label, one_line, runs};
use authlens_grammar::model::{ActorId, AssertionId, Claim, ConfigId, Value, VariableId};
use authlens_grammar::{Model, printable};

use super::{Paint, at_sizes, circumstances, explain};
use crate::table::{Align, column_width, pad};
use crate::verdicts::VerdictsFormat;

/// The column of verdicts, with the gap after it.
const VERDICT_WIDTH: usize = 9;
const MOST_MEMBERS: usize = 50;
/// Of a family, only so many failures get their explanation, and only so many other remarks are shown.
const MOST_EXPLAINED: usize = 3;

/// Writes decisions one at a time, and keeps the tally.
pub struct Verdicts<'a> {
    model: &'a Model,
    premises: Premises,
    paint: Paint,
    /// `None` for claims from the command line, which have no names worth showing.
    name_width: Option<usize>,
    config: Option<ConfigId>,
    holds: usize,
    vacuous: usize,
    /// Vacuous in every configuration.
    empty: usize,
    fails: usize,
    accepted: usize,
    unknown: usize,
    family: Option<FamilyEntries>,
}

/// The members of one family that have been decided in one configuration. They are written once all are.
struct FamilyEntries {
    /// The first member.
    first: AssertionId,
    config: ConfigId,
    count: usize,
    fails: usize,
    /// Those that are vacuous, accepted or unknown.
    others: usize,
    text: String,
}

impl<'a> Verdicts<'a> {
    pub fn new(
        model: &'a Model,
        assertions: &[AssertionId],
        are_named: bool,
        premises: Premises,
        paint: Paint,
    ) -> Self {
        let mut names: Vec<&str> = assertions.iter().map(|&assertion| shown_name(model, assertion)).collect();
        names.dedup();
        let names = names.into_iter().map(label);
        let name_width = are_named.then(|| column_width(names));
        Self {
            model,
            premises,
            empty: 0,
            paint,
            name_width,
            config: None,
            holds: 0,
            vacuous: 0,
            fails: 0,
            accepted: 0,
            unknown: 0,
            family: None,
        }
    }

    fn entry(&mut self, decision: &Decision) -> String {
        let (model, paint) = (self.model, self.paint);
        let assertion = &model.assertions[decision.assertion];
        let (tally, color, word): (_, fn(Paint, &str) -> String, _) = match &decision.verdict {
            Some(Verdict::Holds { vacuous: false }) => (&mut self.holds, Paint::good, "holds"),
            Some(Verdict::Holds { .. }) if decision.proves_nothing => (&mut self.empty, Paint::bad, "vacuous"),
            Some(Verdict::Holds { vacuous: true }) => (&mut self.vacuous, Paint::doubtful, "holds"),
            Some(Verdict::Fails(_)) if decision.accepted == Some(true) => {
                (&mut self.accepted, Paint::doubtful, "accepted")
            }
            Some(Verdict::Fails(_)) => (&mut self.fails, Paint::bad, "fails"),
            None => (&mut self.unknown, Paint::doubtful, "unknown"),
        };
        *tally += 1;

        let is_same =
            |it: &FamilyEntries| it.config == decision.config && model.assertions[it.first].family == assertion.family;
        let mut text = if self.family.as_ref().is_some_and(is_same) { String::new() } else { self.end_family() };
        text += &self.heading(decision.config);
        let indent = self.indent();
        if assertion.family.is_some() {
            self.add_to_family(decision, word, color);
            return text;
        }
        text += &self.first_line(decision.assertion, color(paint, &pad(word, VERDICT_WIDTH, Align::Left)), "");
        if decision.verdict.is_some() || decision.depth.is_some() {
            text.extend(
                detail(model, decision, paint).lines().map(|line| format!("{indent}{:VERDICT_WIDTH$}{line}\n", "")),
            );
        }
        text
    }

    fn first_line(&self, assertion: AssertionId, verdict: String, remark: &str) -> String {
        let (model, paint) = (self.model, self.paint);
        let name = self
            .name_width
            .map(|width| paint.strong(&pad(&label(shown_name(model, assertion)), width, Align::Left)) + "   ");
        let claim = one_line(model.sources.snippet(model.assertions[assertion].span));
        format!("{}{verdict}{}{claim}{remark}\n", self.indent(), name.unwrap_or_default())
    }

    fn add_to_family(&mut self, decision: &Decision, word: &str, color: fn(Paint, &str) -> String) {
        let (model, paint, indent) = (self.model, self.paint, self.indent());
        let (first, config, text) = (decision.assertion, decision.config, String::new());
        let family = self.family.get_or_insert(FamilyEntries { first, config, count: 0, fails: 0, others: 0, text });
        family.count += 1;
        let so_far = match decision.verdict {
            Some(Verdict::Holds { vacuous: false }) => return,
            Some(Verdict::Fails(_)) if decision.accepted != Some(true) => &mut family.fails,
            _ => &mut family.others,
        };
        *so_far += 1;
        let is_early = *so_far <= MOST_EXPLAINED;
        if is_early || word == "fails" {
            let (name, detail) = (printable(&model.assertions[first].name.text), detail(model, decision, paint));
            let word = if word == "fails" || detail.starts_with("vacuous") {
                String::new()
            } else {
                color(paint, word) + ": "
            };
            let mut lines = detail.lines().take(if is_early || decision.violations.is_some() { usize::MAX } else { 1 });
            family.text += &format!(
                "{indent}{:VERDICT_WIDTH$}{}: {word}{}\n",
                "",
                paint.strong(&name),
                lines.next().unwrap_or_default()
            );
            family.text.extend(lines.map(|line| format!("{indent}{:VERDICT_WIDTH$}  {line}\n", "")));
        }
    }

    fn end_family(&mut self) -> String {
        let Some(FamilyEntries { first, count, fails, others, text, .. }) = self.family.take() else {
            return String::new();
        };
        let (color, word, remark): (fn(Paint, &str) -> String, _, _) = match (fails, others) {
            (0, 0) => (Paint::good, "holds", format!("{0} of {0} hold", grouped(count))),
            (0, _) => (Paint::doubtful, "mixed", format!("0 of {} fail", grouped(count))),
            _ => (
                Paint::bad,
                "fails",
                format!("{} of {} {}", grouped(fails), grouped(count), if fails == 1 { "fails" } else { "fail" }),
            ),
        };
        let remark = if others == 0 {
            remark
        } else {
            format!("{remark}, and {} vacuous, accepted or unknown", grouped(others))
        };
        self.first_line(first, color(self.paint, &pad(word, VERDICT_WIDTH, Align::Left)), &format!(": {remark}"))
            + &text
    }

    /// `3 claims: 2 hold, 1 fails`.
    fn summary(&self) -> String {
        let parts = [
            (self.holds, "holds", "hold"),
            (self.vacuous, "holds vacuously", "hold vacuously"),
            (self.empty, "proves nothing", "prove nothing"),
            (self.fails, "fails", "fail"),
            (self.accepted, "fails as in the baseline", "fail as in the baseline"),
            (self.unknown, "is unknown", "are unknown"),
        ];
        let total = counted(parts.iter().map(|(count, ..)| count).sum::<usize>(), "verdict");
        let parts = parts.into_iter().filter(|(count, ..)| *count > 0);
        let parts =
            parts.map(|(count, one, many)| format!("{} {}", grouped(count), if count == 1 { one } else { many }));
        format!("\n{total}: {}\n", parts.collect::<Vec<_>>().join(", "))
    }

    fn indent(&self) -> &'static str {
        if self.model.configs.len() > 1 { "  " } else { "" }
    }

    /// Names the configuration above its first decision, if the model has several.
    fn heading(&mut self, config: ConfigId) -> String {
        let previous = self.config.replace(config);
        if previous == Some(config) {
            return String::new();
        }
        if self.model.configs.len() == 1 {
            return self.premises.line();
        }
        let gap = if previous.is_some() { "\n" } else { "" };
        let name = self.paint.strong(&label(&self.model.configs[config].name.text));
        format!("{gap}config {name}{}\n", self.premises.suffix())
    }
}

impl VerdictsFormat for Verdicts<'_> {
    fn decision(&mut self, decision: &Decision) -> Option<Vec<u8>> {
        Some(self.entry(decision).into_bytes()).filter(|text| !text.is_empty())
    }

    fn explains(&self, decision: &Decision) -> bool {
        let is_same = |it: &&FamilyEntries| {
            self.model.assertions[it.first].family == self.model.assertions[decision.assertion].family
        };
        self.family
            .as_ref()
            .filter(is_same)
            .is_none_or(|family| family.config != decision.config || family.fails < MOST_EXPLAINED)
    }

    fn finish(mut self: Box<Self>) -> Option<Vec<u8>> {
        Some((self.end_family() + &self.summary()).into_bytes())
    }
}

/// A member of a family goes by the family's name.
fn shown_name(model: &Model, assertion: AssertionId) -> &str {
    let assertion = &model.assertions[assertion];
    &assertion.family.map_or(&assertion.name, |family| &model.families[family].name).text
}

/// What there is to say besides the verdict, as plain lines.
pub(crate) fn verdict_detail(model: &Model, decision: &Decision) -> String {
    detail(model, decision, Paint::new(false))
}

fn detail(model: &Model, decision: &Decision, paint: Paint) -> String {
    let claim = model.assertions[decision.assertion].claim;
    match &decision.verdict {
        Some(Verdict::Holds { vacuous: false }) => String::new(),
        Some(Verdict::Holds { .. }) if decision.proves_nothing => {
            let instead = match claim {
                Claim::Needs(_) | Claim::Cannot(_) => ", or claim `everyone cannot` if that is what is meant",
                Claim::Can(_) | Claim::Survives(_) => "",
            };
            format!("{}\nit is so in every configuration, and proves nothing: widen it{instead}", vacuity(claim))
        }
        Some(Verdict::Holds { vacuous: true }) => vacuity(claim).to_owned(),
        Some(Verdict::Fails(found)) => {
            let tree = decision.explanation.as_ref().map(|explanation| explain::failure(model, explanation, paint));
            let mut text = format!("{}\n{}", counterexample(model, found, claim), tree.unwrap_or_default());
            text.extend(found.stopped.map(|_| "a budget ran out, so a smaller set may break it too\n"));
            text.extend(decision.violations.iter().filter(|all| !all.is_empty()).map(|_| "violations:\n"));
            let violations = decision.violations.iter().flatten();
            text.extend(violations.map(|found| format!("  {}\n", counterexample(model, found, claim))));
            text
        }
        None if model.has_no_cutoff() => "no size was found past which the open classes change nothing".to_owned(),
        None => {
            let depth = decision.depth.map(|depth| format!("; {}", runs::depth(depth))).unwrap_or_default();
            format!("a budget ran out before it was decided{depth}")
        }
    }
}

fn vacuity(claim: Claim) -> &'static str {
    match claim {
        Claim::Needs(_) | Claim::Cannot(_) => "vacuous: it covers no outcome and state that anyone can realise",
        Claim::Can(_) | Claim::Survives(_) => "vacuous: it covers no outcome and state",
    }
}

fn counterexample(model: &Model, found: &Counterexample, claim: Claim) -> String {
    let mut outcome = label(&model.outcomes[found.outcome].name.text).into_owned();
    if !found.attributes.is_empty() {
        let value = |&(id, value): &(VariableId, Value)| format!("{} = {value}", label(&model.variables[id].name.text));
        outcome += &format!(" ({})", found.attributes.iter().map(value).collect::<Vec<_>>().join(", "));
    }
    let members = members(model, &found.members);
    let finding = match (claim, found.members.is_empty()) {
        (Claim::Needs(_) | Claim::Cannot(_), true) => format!("it takes nobody to realise {outcome}"),
        (Claim::Needs(_) | Claim::Cannot(_), false) => format!("{members} can realise {outcome}"),
        (Claim::Can(_), true) => format!("{outcome} is not realised without anybody"),
        (Claim::Can(_), false) => format!("{members} cannot realise {outcome}"),
        (Claim::Survives(_), true) => format!("even with nobody missing, {outcome} cannot be realised"),
        (Claim::Survives(_), false) => format!("without {members}, the rest cannot realise {outcome}"),
    };
    let finding = format!("{finding} {}", circumstances(model, found.route, &found.matters));
    at_sizes(model, format!("{} {}", finding.trim_end(), runs::summary(model, &found.runs)).trim_end(), &found.sizes)
}

pub(crate) fn members(model: &Model, members: &[ActorId]) -> String {
    let mut shown: Vec<_> = members.iter().take(MOST_MEMBERS).map(|&actor| actor_label(model, actor)).collect();
    if members.len() > MOST_MEMBERS {
        shown.push(format!("and {} more", grouped(members.len() - MOST_MEMBERS)));
    }
    format!("{{{}}}", shown.join(", "))
}
