//! Costs and probabilities as text.

use std::borrow::Cow;

use authlens_api::resolved::{Assessment, Cheapest, Likelihood, Probability, Risk, Split};
use authlens_api::words::{Premises, grouped};
use authlens_grammar::Model;
use authlens_grammar::figures::{Decimal, FigureKind};

use super::{Headings, Paint, members};
use crate::shares::{Share, events, ranked};
use crate::table::{Align, Table};

/// Explains the columns, once, under the last result.
const LEGEND: &str = "share: the part of the risk that goes if that principal is made perfect
with, without: the risk if it surely does, and surely does not, join or drop out";

pub struct Risks<'a> {
    pub model: &'a Model,
    pub premises: &'a Premises,
    /// The rows of each table of principals.
    pub top: usize,
    pub paint: Paint,
}

impl Risks<'_> {
    pub fn all(&self, assessments: &[Assessment]) -> String {
        let result = |each: &Assessment| format!("{}:\n{}", self.title(each), self.parts(&each.risk));
        let mut blocks: Vec<String> = assessments.iter().map(result).collect();
        blocks.extend(self.legend(assessments.iter().map(|each| &each.risk)));
        blocks.join("\n")
    }

    pub fn title(&self, assessment: &Assessment) -> String {
        self.headings().title(assessment.config, assessment.outcome, None)
    }

    /// For each outcome, its table of bands and then each band's result.
    pub fn split(&self, splits: &[Split<Risk>]) -> String {
        let (headings, mut blocks) = (self.headings(), Vec::new());
        for split in splits {
            let result = |(band, risk): &(_, Cow<Risk>)| {
                format!("{}:\n{}", headings.title(split.config, split.outcome, *band), self.parts(risk))
            };
            blocks.push(headings.table(split) + &split.results().iter().map(result).collect::<Vec<_>>().join("\n"));
        }
        blocks.extend(self.legend(splits.iter().flat_map(|split| split.bands.iter().flatten()).map(|(_, risk)| risk)));
        blocks.join("\n")
    }

    fn headings(&self) -> Headings<'_> {
        Headings { model: self.model, premises: self.premises, paint: self.paint }
    }

    /// `None` if no result has a table.
    pub fn legend<'r>(&self, risks: impl IntoIterator<Item = &'r Risk>) -> Option<String> {
        let mut likelihoods = risks.into_iter().flat_map(events).filter_map(|(.., likelihood)| likelihood);
        (self.top > 0 && likelihoods.any(|it| !it.principals.is_empty())).then(|| self.paint.faint(LEGEND) + "\n")
    }

    /// The lines of one result, under its title.
    pub fn parts(&self, risk: &Risk) -> String {
        let line = |name: &str, answer: Option<String>| {
            format!("  {name:<10}   {}\n", answer.unwrap_or_else(|| self.paint.doubtful("unknown; incomplete")))
        };
        let mut text = String::new();
        if self.model.figures.has(FigureKind::Cost) {
            text += &line("cheapest", risk.cheapest.as_ref().map(|found| self.cheapest(found.as_ref())));
        }
        for (name, kind, likelihood) in events(risk).into_iter().filter(|event| self.model.figures.has(event.1)) {
            text += &line(name, likelihood.map(|found| self.probability(found)));
            text.extend(likelihood.map(|found| self.principals(kind, found)));
        }
        text
    }

    fn cheapest(&self, found: Option<&Cheapest>) -> String {
        let Some(Cheapest { cost, coalition }) = found else { return "none: nobody can realise it".to_owned() };
        let who = if coalition.is_empty() { "nobody".to_owned() } else { members(self.model, coalition) };
        format!("{}, with {who}", self.paint.strong(&cost_text(*cost)))
    }

    fn probability(&self, found: &Likelihood) -> String {
        let remark = match found.probability.to_f64() {
            _ if found.principals.is_empty() => " (whatever anyone does)".to_owned(),
            probability @ 1e-15..0.1 => format!(" (1 in {})", grouped(probability.recip().round() as u64)),
            _ => String::new(),
        };
        self.paint.strong(&format!("{:.9}", found.probability)) + &remark
    }

    fn principals(&self, kind: FigureKind, likelihood: &Likelihood) -> String {
        let shares = ranked(self.model, kind, likelihood);
        let (shown, rest) = shares.split_at(self.top.min(shares.len()));
        if shown.is_empty() {
            return String::new();
        }
        let left = [kind.keyword(), "with", "without"].map(|title| (title, Align::Left));
        let mut table = Table::new([("principal", Align::Left), ("share", Align::Right)].into_iter().chain(left));
        for row in shown {
            let numbers = [Probability::from(row.figure), row.each().with, row.each().without].map(short);
            table.push([row.label(self.model), row.percent()].into_iter().chain(numbers).collect());
        }
        let mut lines: Vec<String> = table.padded().map(|cells| cells.join("   ").trim_end().to_owned()).collect();
        lines[0] = self.paint.faint(&lines[0]);
        let more: usize = rest.iter().map(Share::principals).sum();
        lines.extend((more > 0).then(|| self.paint.faint(&format!("and {} more: see `--top`", grouped(more)))));
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }
}

/// `1,250.5`.
pub fn cost_text(cost: Decimal) -> String {
    let digits = cost.to_string();
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    grouped(whole) + fraction
}

/// Four digits, or as many more as it takes to tell the probability from 1.
pub fn short(probability: Probability) -> String {
    let mut shown = (4..=12).map(|digits| format!("{probability:.digits$}"));
    shown.find(|text| text != "1").unwrap_or_else(|| "1".to_owned())
}
