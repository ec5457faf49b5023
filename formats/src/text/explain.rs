//! Explanations as text: a line for each step, with its place in the source.

use authlens_api::resolved::explain::{Account, Explanation, Finding, Repeat, Step, Tree};
use authlens_api::words::origins::origin;
use authlens_api::words::steps::{describe, listed, names, shown};
use authlens_api::words::{grouped, label};
use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_grammar::{Model, printable};
use unicode_width::UnicodeWidthStr;

use super::{Paint, circumstances};
use crate::table::{Align, pad};

/// A longer step pushes its own place aside, and leaves the others in their column.
const WIDEST: usize = 80;
/// A deeper step shows its depth as a number.
const DEEPEST_INDENT: usize = 40;

/// One result of `explain`. There is no account if a budget ran out first.
pub fn account(model: &Model, config: ConfigId, outcome: OutcomeId, account: Option<&Account>, paint: Paint) -> String {
    let mut text = paint.strong(&label(&model.outcomes[outcome].name.text));
    if model.configs.len() > 1 {
        text += &format!(" (config {})", label(&model.configs[config].name.text));
    }
    let Some(account) = account else { return format!("{text}: {}\n", paint.doubtful("unknown")) };
    text.extend(crate::sets::sizes(model, &account.sizes).map(|sizes| format!(" {sizes}")));
    let coalition = account.coalition.as_ref().map(|members| format!("{{{}}}", names(model, members)));
    let with =
        |circumstances: String| if circumstances.is_empty() { circumstances } else { format!(" {circumstances}") };
    text += &match (&account.finding, coalition) {
        (_, None) => format!(": {}\n", paint.bad("no coalition is enough")),
        (Finding::Enough(witness), Some(coalition)) => {
            let when = with(circumstances(model, None, &witness.matters));
            format!(": {coalition} {}{when}\n", paint.good("is enough"))
        }
        (_, Some(coalition)) => format!(": {coalition} {}\n", paint.bad("is not enough")),
    };
    if let Some(stop) = &account.stop {
        text += &format!("  stopped at {}, {}\n", describe(model, stop, false), place(model, stop));
    }
    text += &match &account.finding {
        Finding::Enough(_) => String::new(),
        Finding::Short(added, witness) => {
            let how = with(circumstances(model, witness.route, &witness.matters));
            format!("  fewest to add: {}, such as {{{}}}{how}\n", grouped(added.len()), names(model, added))
        }
        Finding::Unrealisable => "  nobody can realise it, in any state; this stops everyone together:\n".to_owned(),
        Finding::Unfinished(_) => format!("  fewest to add: {}\n", paint.doubtful("unknown")),
    };
    text + &lines(&rows(model, &account.tree, 1), paint)
}

/// Why a claim fails, in whole lines without a margin. With `Paint::new(false)` it is plain text.
pub fn failure(model: &Model, explanation: &Explanation, paint: Paint) -> String {
    let mut all = rows(model, &explanation.outcome, 0);
    if let Some(unmet) = &explanation.unmet {
        all.push(Row { indent: String::new(), holds: None, text: "but the claim needs:".to_owned(), place: None });
        all.extend(rows(model, unmet, 0));
    }
    lines(&all, paint)
}

struct Row {
    indent: String,
    holds: Option<bool>,
    text: String,
    place: Option<String>,
}

fn rows(model: &Model, tree: &Tree, margin: usize) -> Vec<Row> {
    let row = |step: &Step| {
        let mut indent = "  ".repeat(margin + step.depth.min(DEEPEST_INDENT));
        indent.extend((step.depth > DEEPEST_INDENT).then(|| format!("[{}] ", step.depth)));
        let values = step.values.iter().map(|&(variable, value)| {
            let variable = &model.variables[variable];
            format!("{} = {}", label(&variable.name.text), shown(&variable.ty, value))
        });
        let mut text = describe(model, step, tree.holds);
        text.extend((values.len() > 0).then(|| format!(" ({})", listed(values))));
        text.extend(step.repeat.map(|repeat| match repeat {
            Repeat::Above => ", as above",
            Repeat::Circular => ", which cannot support itself",
        }));
        let is_step = !step.reason.is_gap();
        Row { indent, holds: is_step.then_some(tree.holds), text, place: is_step.then(|| place(model, step)) }
    };
    tree.steps.iter().map(row).collect()
}

fn lines(rows: &[Row], paint: Paint) -> String {
    let width = rows.iter().map(|row| row.indent.len() + row.text.width()).filter(|&width| width <= WIDEST);
    let width = width.max().unwrap_or(0);
    let line = |Row { indent, holds, text, place }: &Row| match holds.zip(place.as_ref()) {
        Some((holds, place)) => {
            let mark = if holds { paint.good("✓") } else { paint.bad("✗") };
            let text = pad(text, width.saturating_sub(indent.len()), Align::Left);
            format!("{indent}{mark} {text}   {}\n", paint.faint(place))
        }
        None => format!("{indent}{text}\n"),
    };
    rows.iter().map(line).collect()
}

fn place(model: &Model, step: &Step) -> String {
    let own = format!("{}:{}", printable(model.sources.name(step.span.file)), model.sources.line(step.span).0);
    origin(model, step).map(|origin| format!("{own}, from {}:{}", printable(&origin.file), origin.line)).unwrap_or(own)
}
