//! Changes in authority as text.

use authlens_grammar::Model;
use authlens_grammar::model::{ActorId, ConfigId, VariableId};
use authlens_solver::Measures;
use authlens_solver::diff::{Change, Difference, Pair, Sample, Samples, Side, by_name};

use super::{Paint, circumstances, grouped};
use crate::render::escape::{actor_label, label};
use crate::render::rounded;
use crate::render::table::{Align, Table, column_width, pad};

/// The column of changes, with the gap after it.
const CHANGE_WIDTH: usize = 10;
const MOST_NAMES: usize = 50;
/// Sums of the same scores in another order differ by less than this share.
const ROUNDING: f64 = 1e-9;

type Configs = Pair<Option<ConfigId>>;

/// Writes differences one at a time, and keeps the tally.
pub(crate) struct Changes<'a> {
    models: Pair<&'a Model>,
    paint: Paint,
    configs: Option<Configs>,
    has_written: bool,
    tally: [(Change, usize); 5],
    undecided: usize,
    widens: bool,
}

impl<'a> Changes<'a> {
    pub(crate) fn new(models: Pair<&'a Model>, paint: Paint) -> Self {
        let tally = [Change::Widened, Change::Narrowed, Change::Both, Change::Added, Change::Removed].map(|it| (it, 0));
        Self { models, paint, configs: None, has_written: false, tally, undecided: 0, widens: false }
    }

    /// `None` for an outcome that has not changed.
    pub(crate) fn difference(&mut self, configs: Configs, found: &Difference) -> Option<String> {
        let change = found.change();
        if change.is_none() && found.is_decided() {
            return None;
        }
        self.tally.iter_mut().filter(|(kind, _)| Some(*kind) == change).for_each(|(_, count)| *count += 1);
        self.undecided += usize::from(!found.is_decided());
        self.widens |= found.gained.exist();

        let color = match (found.gained.exist(), found.is_decided()) {
            (true, _) => Paint::bad,
            (false, true) => Paint::good,
            (false, false) => Paint::doubtful,
        };
        let word = color(self.paint, &pad(change.map_or("unknown", word), CHANGE_WIDTH, Align::Left));
        let name = self.paint.strong(&label(outcome_name(self.models, found)));
        let is_idle = found.is_decided() && !found.gained.exist() && !found.lost.exist();
        let remark = if is_idle { ", which nobody can realise" } else { "" };
        let mut text = format!("{}  {word}{name}{remark}\n", self.heading(configs));
        if change.is_some() {
            text += &self.samples(Side::New, &found.gained);
            text += &self.samples(Side::Old, &found.lost);
        }
        Some(text)
    }

    fn samples(&self, side: Side, samples: &Samples) -> String {
        let model = self.models[side];
        let sign = if side == Side::New { self.paint.bad("+") } else { self.paint.good("-") };
        let coalitions: Vec<String> = samples.listed.iter().map(|sample| coalition(model, &sample.members)).collect();
        let width = column_width(&coalitions);
        let line = |(sample, coalition): (&Sample, &String)| {
            let mut why = circumstances(model, sample.route, &sample.matters);
            if sample.is_unadmitted {
                why += &format!(" (the {} side does not admit this state)", side_name(side.other()));
            }
            format!("{}   {}", pad(coalition, width, Align::Left), why.trim_start())
        };
        let rest = match (samples.has_more, samples.listed.is_empty()) {
            (Some(false), _) => None,
            (Some(true), false) => Some("and more"),
            (Some(true), true) => Some("some coalitions"),
            (None, false) => Some("and perhaps more"),
            (None, true) => Some("unknown"),
        };
        let lines = samples.listed.iter().zip(&coalitions).map(line).chain(rest.map(|rest| self.paint.faint(rest)));
        lines.map(|line| format!("    {sign} {}\n", line.trim_end())).collect()
    }

    /// The two overall measures, and the Principal Authority of each principal for whom it has changed.
    pub(crate) fn measures(&mut self, configs: Configs, measures: &Pair<Option<Measures>>) -> String {
        let models = self.models;
        let of = |read: fn(&Measures) -> Option<f64>| Pair::from_fn(|side| measures[side].as_ref().and_then(read));
        let mut rows = vec![
            ("System Authority".to_owned(), of(|measures| measures.system_authority)),
            ("Separation".to_owned(), of(|measures| measures.separation)),
        ];
        let scores = by_name(|side| {
            let scores = measures[side].iter().flat_map(|measures| &measures.principal_authority);
            scores.map(move |&(class, score)| {
                let name = models[side].classes[class].name.text.as_str();
                (name, (name, score))
            })
        });
        for entry in scores {
            let values = entry.map(|entry| entry.and_then(|(_, score)| score));
            if let Some((name, _)) =
                entry.new.or(entry.old).filter(|_| shift(values.map(|it| it.or(Some(0.0)))).is_some())
            {
                rows.push((format!("Authority of {}", label(name)), values));
            }
        }

        let title = format!("Measures in {}", label(config_names(models, configs).0));
        let columns = ["old", "new", "change"].map(|title| (title.to_owned(), Align::Right));
        let mut table = Table::new([(title, Align::Left)].into_iter().chain(columns));
        for (name, values) in rows {
            let signed = |by: f64| format!("{}{}", if by > 0.0 { '+' } else { '-' }, rounded(Some(by.abs())));
            table.push(vec![
                name,
                rounded(values.old),
                rounded(values.new),
                shift(values).map(signed).unwrap_or_default(),
            ]);
        }
        let mut text = self.gap().to_owned();
        for (number, line) in table.padded().map(|cells| cells.join("   ")).enumerate() {
            text += &if number == 0 { self.paint.strong(&line) } else { line.trim_end().to_owned() };
            text.push('\n');
        }
        text
    }

    /// `authority widens: 2 widened, 1 removed`.
    pub(crate) fn summary(&mut self) -> String {
        let counts = self.tally.iter().map(|&(change, count)| (count, word(change)));
        let counts = counts.chain([(self.undecided, "undecided")]).filter(|(count, _)| *count > 0);
        let counts: Vec<String> = counts.map(|(count, word)| format!("{} {word}", grouped(count))).collect();
        let verdict = if self.widens {
            self.paint.bad("authority widens")
        } else if self.undecided > 0 {
            self.paint.doubtful("authority may widen")
        } else if counts.is_empty() {
            return format!("{}{}\n", self.gap(), self.paint.good("no change in who can do what"));
        } else {
            self.paint.good("authority does not widen")
        };
        format!("{}{verdict}: {}\n", self.gap(), counts.join(", "))
    }

    /// Names the configuration above its first difference.
    fn heading(&mut self, configs: Configs) -> String {
        if self.configs.replace(configs) == Some(configs) {
            return String::new();
        }
        let (name, against) = config_names(self.models, configs);
        let remark = match (against, configs.old, configs.new) {
            (Some(against), ..) => format!(", against {}", self.paint.strong(&label(against))),
            (_, None, _) => ", added".to_owned(),
            (_, _, None) => ", removed".to_owned(),
            _ => String::new(),
        };
        format!("{}config {}{remark}\n", self.gap(), self.paint.strong(&label(name)))
    }

    /// An empty line before each block but the first.
    fn gap(&mut self) -> &'static str {
        if std::mem::replace(&mut self.has_written, true) { "\n" } else { "" }
    }
}

/// A renamed state variable can hide a change, so the reader is told of those that are not compared.
pub(crate) fn unshared(models: Pair<&Model>, variables: &Pair<Vec<VariableId>>) -> Vec<String> {
    let note = |side: Side| {
        let names = variables[side].iter().map(|&id| label(&models[side].variables[id].name.text).into_owned());
        format!("state that only the {} side has may take any value there: {}", side_name(side), listed(names))
    };
    Side::BOTH.into_iter().filter(|&side| !variables[side].is_empty()).map(note).collect()
}

pub(in crate::render) fn word(change: Change) -> &'static str {
    match change {
        Change::Widened => "widened",
        Change::Narrowed => "narrowed",
        Change::Both => "both",
        Change::Added => "added",
        Change::Removed => "removed",
    }
}

/// The configuration's name, and its name on the old side if that is another.
pub(in crate::render) fn config_names(models: Pair<&Model>, configs: Configs) -> (&str, Option<&str>) {
    let names = Pair::from_fn(|side| configs[side].map(|id| models[side].configs[id].name.text.as_str()));
    let name = names.new.or(names.old).unwrap_or_default();
    (name, names.old.filter(|&old| old != name))
}

pub(in crate::render) fn outcome_name<'m>(models: Pair<&'m Model>, found: &Difference) -> &'m str {
    let names = Pair::from_fn(|side| found.outcomes[side].map(|id| models[side].outcomes[id].name.text.as_str()));
    names.new.or(names.old).unwrap_or_default()
}

fn side_name(side: Side) -> &'static str {
    match side {
        Side::Old => "old",
        Side::New => "new",
    }
}

/// By how much a measure has moved. `None` if it has not, or is undefined on a side.
fn shift(values: Pair<Option<f64>>) -> Option<f64> {
    let (old, new) = values.old.zip(values.new)?;
    ((new - old).abs() > ROUNDING * old.max(new)).then_some(new - old)
}

fn coalition(model: &Model, members: &[ActorId]) -> String {
    if members.is_empty() {
        return "(needs nobody)".to_owned();
    }
    listed(members.iter().map(|&actor| actor_label(model, actor)))
}

fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let rest = (names.len() > MOST_NAMES).then(|| format!("and {} more", grouped(names.len() - MOST_NAMES)));
    names.take(MOST_NAMES).chain(rest).collect::<Vec<_>>().join(", ")
}
