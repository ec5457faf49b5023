//! `--format text`, for people.

mod bands;
pub mod diff;
pub mod explain;
pub mod fix;
mod measures;
pub mod risk;
mod sets;
mod verdicts;
pub mod verify;

use anstyle::{AnsiColor, Style};
use authlens_api::resolved::{Constraint, Sizes, Witness};
use authlens_api::words::{counted, label, one_line, runs};
use authlens_grammar::model::{AssertionId, RouteId};
use authlens_grammar::{Model, printable};

use super::sets::condition;

pub use bands::Headings;
pub use measures::profiles;
pub use sets::Sets;
pub use verdicts::Verdicts;
pub(super) use verdicts::{members, verdict_detail};

/// Colours text, or leaves it plain. Pad a text before painting it.
#[derive(Clone, Copy)]
pub struct Paint {
    color: bool,
}

impl Paint {
    pub fn new(color: bool) -> Self {
        Self { color }
    }

    pub fn strong(self, text: &str) -> String {
        self.with(Style::new().bold(), text)
    }

    pub fn bad(self, text: &str) -> String {
        self.with(AnsiColor::Red.on_default().bold(), text)
    }

    pub fn good(self, text: &str) -> String {
        self.with(AnsiColor::Green.on_default(), text)
    }

    pub fn doubtful(self, text: &str) -> String {
        self.with(AnsiColor::Yellow.on_default(), text)
    }

    pub fn faint(self, text: &str) -> String {
        self.with(Style::new().dimmed(), text)
    }

    fn with(self, style: Style, text: &str) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

/// What `check` says of a model without errors.
pub fn checked(source: &str, model: &Model, warnings: usize, paint: Paint) -> String {
    let principals = model.classes.items().iter().filter(|class| !class.is_role).map(|class| class.actors.len());
    let may_grow = model.open.iter().any(|open| !model.classes[open.class].is_role);
    let contents = [
        counted(principals.sum::<usize>(), "principal") + if may_grow { " or more" } else { "" },
        counted(model.outcomes.len(), "outcome"),
        counted(model.configs.len(), "configuration"),
        counted(model.assertions.len(), "assertion"),
    ];
    let verdict = if warnings == 0 { paint.good("ok") } else { paint.doubtful(&counted(warnings, "warning")) };
    format!("{}: {verdict} ({})\n", printable(source), contents.join(", "))
}

/// What `report` says of the page that it wrote.
pub fn reported(file: &str, configurations: usize, failures: usize, paint: Paint) -> String {
    let failures = (failures > 0).then(|| format!(", {}", paint.bad(&counted(failures, "failing claim"))));
    format!(
        "wrote {} ({}{})\n",
        printable(file),
        counted(configurations, "configuration"),
        failures.unwrap_or_default()
    )
}

/// A claim's source text on one line.
pub(super) fn claim(model: &Model, assertion: AssertionId) -> String {
    one_line(model.sources.snippet(model.assertions[assertion].span))
}

/// `by break_glass, when outage and shift == night`. Empty if there is no route, and any state will do.
pub(super) fn circumstances(model: &Model, route: Option<RouteId>, matters: &[Constraint]) -> String {
    let route = route.map(|route| format!("by {}", label(&model.routes[route].name.text)));
    let state = (!matters.is_empty()).then(|| format!("when {}", condition(model, matters)));
    route.into_iter().chain(state).collect::<Vec<_>>().join(", ")
}

/// [`circumstances`], and the runs.
pub(crate) fn how(model: &Model, witness: &Witness) -> String {
    let (when, runs) = (circumstances(model, witness.route, &witness.matters), runs::summary(model, &witness.runs));
    at_sizes(model, format!("{when} {runs}").trim(), &witness.sizes)
}

/// `text`, and after it the sizes of the open classes.
pub(super) fn at_sizes(model: &Model, text: &str, sizes: &Sizes) -> String {
    let parts =
        Some(text.to_owned()).filter(|text| !text.is_empty()).into_iter().chain(super::sets::sizes(model, sizes));
    parts.collect::<Vec<_>>().join(", ")
}
