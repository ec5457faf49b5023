//! The table of bands with which a split answer opens, and the name of each result under it.

use authlens_api::resolved::{Band, Overview, Split};
use authlens_api::words::{Premises, band_label, counted, label};
use authlens_grammar::Model;
use authlens_grammar::model::{ActorId, ConfigId, OutcomeId};

use super::{Paint, members};
use crate::sets::result_name;
use crate::table::{Align, Table};

#[derive(Clone, Copy)]
pub struct Headings<'a> {
    pub model: &'a Model,
    pub premises: &'a Premises,
    pub paint: Paint,
}

impl Headings<'_> {
    pub fn title(&self, config: ConfigId, outcome: OutcomeId, band: Option<&Band>) -> String {
        result_name(self.model, (config, outcome, band), |name| self.paint.strong(name)) + &self.premises.suffix()
    }

    /// A row for each band, and a blank line. Empty if the bands are not known.
    pub fn table<T>(&self, split: &Split<T>) -> String {
        let &Split { config, outcome, bands: Ok(ref bands), ref overviews } = split else { return String::new() };
        let heading = format!("{}: {}\n", self.title(config, outcome, None), counted(bands.len(), "band"));
        let mut table =
            Table::new(["band", "route", "smallest coalition", "smallest blocker"].map(|it| (it, Align::Left)));
        for ((band, _), overview) in bands.iter().zip(overviews) {
            let cells = overview.as_ref().map_or_else(|| ["unknown"; 3].map(str::to_owned), |it| self.cells(it));
            table.push(std::iter::once(band_label(self.model, band)).chain(cells).collect());
        }
        let mut lines: Vec<_> = table.padded().map(|cells| cells.join("   ").trim_end().to_owned()).collect();
        lines[0] = self.paint.faint(&lines[0]);
        lines.iter().fold(heading, |text, line| text + "  " + line + "\n") + "\n"
    }

    fn cells(&self, Overview { routes, coalition, blocker }: &Overview) -> [String; 3] {
        let routes: Vec<_> = routes.iter().map(|&route| label(&self.model.routes[route].name.text)).collect();
        let set = |set: &Option<Vec<ActorId>>| match set.as_deref() {
            None => "none".to_owned(),
            Some([]) => "(nobody)".to_owned(),
            Some(set) => members(self.model, set),
        };
        [if routes.is_empty() { "-".to_owned() } else { routes.join(", ") }, set(coalition), set(blocker)]
    }
}
