//! Changes in authority as text.

mod claims;
mod figures;
mod list;
mod measures;
mod tally;

use authlens_api::resolved::diff::{
    Amount, ClaimDifference, Difference, Pair, Sample, Samples, Side, Smallest, SmallestSets,
};
use authlens_api::resolved::{Constraint, Measures};
use authlens_api::words::changes::{claim_word, config_names, outcome_name, side_name, word};
use authlens_api::words::{Premises, actor_label, grouped, label};
use authlens_grammar::Model;
use authlens_grammar::model::{ActorId, ConfigId, VariableId};

use super::{Paint, circumstances};
use crate::sets::condition;
use crate::table::{Align, column_width, pad};
use claims::why;
use list::listed;
use tally::Tally;

/// The column of changes, with the gap after it.
const CHANGE_WIDTH: usize = 10;
const MOST_NAMES: usize = 50;
/// Two smallest sets share a line.
const MOST_NAMES_IN_SMALLEST: usize = 8;
const UNDECIDED: &str = "undecided";

type Configs = Pair<Option<ConfigId>>;

/// Writes differences one at a time, and keeps the tally.
pub struct Changes<'a> {
    models: Pair<&'a Model>,
    paint: Paint,
    premises: Premises,
    configs: Option<Configs>,
    has_written: bool,
    outcomes: Tally,
    claims: Tally,
    /// Whether each side has a coalition that the other lacks.
    gains: Pair<bool>,
}

impl<'a> Changes<'a> {
    pub fn new(models: Pair<&'a Model>, paint: Paint, premises: Premises) -> Self {
        let outcomes = Tally::of(&["widened", "narrowed", "both", "added", "removed", UNDECIDED]);
        let claims = Tally::of(&["removed", "changed", "uncovered", "vacuous", UNDECIDED]);
        Self { models, paint, premises, configs: None, has_written: false, outcomes, claims, gains: Pair::default() }
    }

    pub fn difference(
        &mut self,
        configs: Configs,
        found: &Difference,
        smallest: &Pair<Option<SmallestSets>>,
    ) -> String {
        let change = found.change();
        for word in change.map(word).into_iter().chain((!found.is_decided()).then_some(UNDECIDED)) {
            self.outcomes.add(word);
        }
        self.gains = Pair::from_fn(|side| self.gains[side] || found.gains(side).exist());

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
        text + &self.smallest("coalition", found, smallest, |sets| &sets.coalition)
            + &self.smallest("blocker", found, smallest, |sets| &sets.blocker)
    }

    /// `smallest blocker: 2 (a, b) -> 1 (a)`.
    fn smallest(
        &self,
        noun: &str,
        found: &Difference,
        sides: &Pair<Option<SmallestSets>>,
        pick: fn(&SmallestSets) -> &Smallest,
    ) -> String {
        let shown = |side: Side| {
            Some(match pick(sides[side].as_ref()?) {
                Smallest::Set(members) if members.is_empty() => "0".to_owned(),
                Smallest::Set(members) => {
                    let names = members.iter().map(|&actor| actor_label(self.models[side], actor));
                    format!("{} ({})", grouped(members.len()), listed(names, MOST_NAMES_IN_SMALLEST))
                }
                Smallest::None => "none".to_owned(),
                Smallest::Unknown(_) => "unknown".to_owned(),
            })
        };
        let sets: Vec<String> = Side::BOTH.into_iter().filter_map(shown).collect();
        if sets.is_empty() {
            return String::new();
        }
        let side = if found.gained.listed.is_empty() { Side::Old } else { Side::New };
        let amounts = pinned(found.amounts(), side);
        let at =
            if amounts.is_empty() { String::new() } else { format!(" at {}", condition(self.models[side], &amounts)) };
        format!("    smallest {noun}{at}: {}\n", sets.join(" -> "))
    }

    pub fn claim(&mut self, configs: Configs, found: &ClaimDifference) -> String {
        self.claims.add(found.change.map_or(UNDECIDED, claim_word));
        let color = if found.change.is_ok() { Paint::bad } else { Paint::doubtful };
        let word = color(self.paint, &pad(found.change.map_or("unknown", claim_word), CHANGE_WIDTH, Align::Left));
        let name = self.paint.strong(&label(&self.models.old.assertions[found.assertion].name.text));
        let why = found.change.ok().and_then(|change| why(self.models.new, change));
        format!(
            "{}  {word}assert {name}{}\n",
            self.heading(configs),
            why.map(|why| format!(": {why}")).unwrap_or_default()
        )
    }

    fn samples(&self, side: Side, samples: &Samples) -> String {
        let model = self.models[side];
        let sign = if side == Side::New { self.paint.bad("+") } else { self.paint.good("-") };
        let coalitions: Vec<String> = samples.listed.iter().map(|sample| coalition(model, &sample.members)).collect();
        let width = column_width(&coalitions);
        let line = |(sample, coalition): (&Sample, &String)| {
            let matters = [pinned(&sample.amounts, side), sample.matters.clone()].concat();
            let (mut why, rival) = (circumstances(model, sample.route, &matters), side.other());
            if sample.is_unadmitted {
                why += &format!(" (the {} side does not admit this state)", side_name(rival));
            } else if !sample.rival_matters.is_empty() {
                let state = condition(self.models[rival], &sample.rival_matters);
                why += &format!(" (the {} side stops it when {state})", side_name(rival));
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

    pub fn measures(&mut self, configs: Configs, measures: &Pair<Option<Measures>>) -> String {
        let table = measures::table(self.models, config_names(self.models, configs).0, measures);
        let mut text = self.opening();
        for (number, line) in table.padded().map(|cells| cells.join("   ")).enumerate() {
            text += &if number == 0 { self.paint.strong(&line) } else { line.trim_end().to_owned() };
            text.push('\n');
        }
        text
    }

    /// A line for the outcomes and one for the assertions, if any has changed.
    pub fn summary(&mut self, losses_fail: bool) -> String {
        let authority = if self.gains.new {
            self.paint.bad("authority widens")
        } else if self.gains.old && losses_fail {
            self.paint.bad("authority narrows")
        } else if self.outcomes.has(|word| word == UNDECIDED) {
            self.paint.doubtful("authority may widen")
        } else {
            self.paint.good("authority does not widen")
        };
        let claims = match self.claims.has(|word| word != UNDECIDED) {
            true => self.paint.bad("assertions need review"),
            false => self.paint.doubtful("assertions may need review"),
        };
        let mut lines = self.outcomes.line(&authority) + &self.claims.line(&claims);
        if lines.is_empty() {
            lines = self.paint.good("no change in who can do what") + "\n";
        }
        self.opening() + &figures::lines(self.models) + &lines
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
        format!("{}config {}{remark}{}\n", self.gap(), self.paint.strong(&label(name)), self.premises.suffix())
    }

    /// What stands before a block that has no heading.
    fn opening(&mut self) -> String {
        let premises = if self.has_written { String::new() } else { self.premises.line() };
        premises + self.gap()
    }

    /// An empty line before each block but the first.
    fn gap(&mut self) -> &'static str {
        if std::mem::replace(&mut self.has_written, true) { "\n" } else { "" }
    }
}

/// A renamed state variable looks like a change, so the reader is told of those that are not matched.
pub fn unshared(models: Pair<&Model>, variables: &Pair<Vec<VariableId>>) -> Vec<String> {
    let note = |side: Side| {
        let names = variables[side].iter().map(|&id| label(&models[side].variables[id].name.text).into_owned());
        let (side, names) = (side_name(side), listed(names, MOST_NAMES));
        format!("the other side ignores the state that only the {side} side has: {names}")
    };
    Side::BOTH.into_iter().filter(|&side| !variables[side].is_empty()).map(note).collect()
}

/// The amounts that make a difference, as conditions of this side.
fn pinned(amounts: &[Amount], side: Side) -> Vec<Constraint> {
    let read = amounts.iter().filter(|amount| amount.is_read).map(|amount| amount.on(side));
    read.map(|(variable, value)| Constraint { variable, low: value, high: value }).collect()
}

/// The configuration's name, and its name on the old side if that is another.
fn coalition(model: &Model, members: &[ActorId]) -> String {
    if members.is_empty() {
        return "(needs nobody)".to_owned();
    }
    listed(members.iter().map(|&actor| actor_label(model, actor)), MOST_NAMES)
}
