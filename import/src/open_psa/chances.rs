//! Each basic event's probability, and warnings about those that are stated and cannot be written as they are.

use std::rc::Rc;

use authlens_grammar::Diagnostic;
use authlens_grammar::write::Probability;
use hashbrown::HashMap;

use super::common_cause::Group;
use super::definitions::{Definitions, Site};
use super::event::{Event, Grouping, Kind};
use super::expression::{Evaluator, Gap, MissionTime, Value, gap, product};
use super::problem::{MAX_SHOWN, Place};
use super::xml::content;

#[derive(Default)]
pub(super) struct Chances {
    /// By event, or empty.
    pub(super) probabilities: Vec<Option<Probability>>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Chances {
    /// `negated` is a basic event that the tree negates.
    pub(super) fn read(definitions: &Definitions, mission_time: Option<MissionTime>, negated: Option<&Event>) -> Self {
        let events = &definitions.events;
        if let Some(negated) = negated {
            let warnings = events.iter().any(states_probability).then(|| negation_warning(negated));
            return Self { probabilities: Vec::new(), warnings: warnings.into_iter().collect() };
        }
        let mut evaluator = Evaluator::new(definitions, mission_time);
        let groups: Vec<_> = definitions.groups.iter().map(|(site, it)| causes(&mut evaluator, *site, it)).collect();
        let (mut gaps, mut rounded) = (Vec::new(), Vec::new());
        let mut probabilities = vec![None; events.len()];
        for (event, probability) in events.iter().zip(&mut probabilities).filter(|it| states_probability(it.0)) {
            let site = Site { file: event.file, container: event.container, element: event.element };
            let value = match event.grouping {
                Grouping::Cause { group, size } => groups[group].as_ref().map(|it| it[size]).map_err(Rc::clone),
                _ => stated(&mut evaluator, site),
            };
            match value.and_then(|value| Probability::new(value).ok_or_else(|| out_of_range(site))) {
                Ok(found) => {
                    rounded.extend(found.loses_digits().then_some(event));
                    *probability = Some(found);
                }
                Err(gap) => gaps.push((event, gap)),
            }
        }
        let mut warnings = gap_warnings(&gaps);
        warnings.extend(rounded.first().map(|first| rounding_warning(first, rounded.len())));
        Self { probabilities, warnings }
    }
}

fn states_probability(event: &Event) -> bool {
    event.kind == Kind::Basic && content(event.element).next().is_some()
}

fn stated<'a>(evaluator: &mut Evaluator<'_, 'a>, definition: Site<'a>) -> Value<'a> {
    let mut expressions = content(definition.element);
    match (expressions.next(), expressions.next()) {
        (Some(element), None) => evaluator.value(Site { element, ..definition }),
        _ => Err(gap(definition, "a basic event takes one expression")),
    }
}

fn out_of_range(site: Site<'_>) -> Rc<Gap<'_>> {
    gap(site, "a probability or a factor is not between 0 and 1")
}

/// The probability of one cause of each of the group's sizes.
fn causes<'a>(evaluator: &mut Evaluator<'_, 'a>, site: Site<'a>, group: &Group<'a>) -> Result<Vec<f64>, Rc<Gap<'a>>> {
    let mut fraction = |element| {
        let site = Site { element, ..site };
        evaluator.value(site).and_then(|it| if (0.0..=1.0).contains(&it) { Ok(it) } else { Err(out_of_range(site)) })
    };
    let total = fraction(group.distribution)?;
    let factors = group.factors.iter().map(|&factor| fraction(factor)).collect::<Result<Vec<_>, _>>()?;
    let shares = group.shares(&factors).map_err(|reason| gap(site, reason))?;
    let of_total = |share: &Vec<f64>| product(&[product(share)?, total]).map(without_noise);
    shares.iter().map(of_total).collect::<Result<_, _>>().map_err(|reason| gap(site, reason))
}

/// Keeps 15 digits, so that 0.8 of 0.1 is written as 0.08.
fn without_noise(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}

/// The first of `count` events, and how many others there are.
fn subject(first: &Event, count: usize) -> String {
    let name = first.path.as_deref().unwrap_or(first.name);
    match count {
        1 => format!("`{name}`"),
        2 => format!("`{name}` and 1 other event"),
        _ => format!("`{name}` and {} other events", count - 1),
    }
}

/// One warning for each reason.
fn gap_warnings(gaps: &[(&Event, Rc<Gap>)]) -> Vec<Diagnostic> {
    let mut counts = HashMap::<&str, usize>::new();
    gaps.iter().for_each(|(_, gap)| *counts.entry(&gap.reason).or_default() += 1);
    let firsts = gaps.iter().filter_map(|(event, gap)| Some((event, gap, counts.remove(&*gap.reason)?)));
    let describe = |(event, gap, count): (&&Event, &Rc<Gap>, usize)| {
        let message = format!("no `chance` is written for {}: {}", subject(event, count), gap.reason);
        let warning =
            Diagnostic::warning("no-chance", message).at(Place::of(gap.site.file, gap.site.element).span(), "here");
        Diagnostic { help: gap.help.map(str::to_owned), ..warning }
    };
    let mut warnings: Vec<_> = firsts.take(MAX_SHOWN).map(describe).collect();
    if !counts.is_empty() {
        let message = format!("no `chance` is written for {} more, for other reasons", counts.values().sum::<usize>());
        warnings.push(Diagnostic::warning("no-chance", message));
    }
    warnings
}

fn negation_warning(event: &Event) -> Diagnostic {
    Diagnostic::warning("no-chance", format!("no `chance` is written, since the tree negates {}", subject(event, 1)))
        .at(Place::of(event.file, event.element).span(), "this event")
        .help("a cut set leaves out the events that must not occur, so `risk` would overstate the probability")
}

fn rounding_warning(first: &Event, count: usize) -> Diagnostic {
    Diagnostic::warning(
        "rounded-chance",
        format!("the `chance` of {} keeps fewer than ten digits", subject(first, count)),
    )
    .at(Place::of(first.file, first.element).span(), "here")
    .help("a number has 30 digits after its point, and a smaller probability is written as 10^-30")
}
