//! `authlens diff`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_api::json::{self, Document};
use authlens_api::resolved::diff::{
    Limit, Pair, Renames, Scenarios, Side, by_name, is_reweighted, smallest_sets, unshared_variables,
};
use authlens_api::resolved::{
    self, Comparison, Configured, Directory, Error, Fault, Measures, Scenario, comparable, smallest_stopped,
};
use authlens_formats::text;
use authlens_grammar::model::ConfigId;
use authlens_grammar::{Extras, Model};
use clap::{Args, ValueEnum};

use super::input;
use super::options::Format;
use super::scenario::{self, ScenarioOptions};
use super::session::Session;

#[derive(Args)]
pub(super) struct Diff {
    /// The model before the change: a path, `-` for standard input, or `std/NAME`
    #[arg(value_name = "OLD")]
    old: PathBuf,

    /// The model after the change
    #[arg(value_name = "NEW", required_unless_present_any = ["against", "old_table"])]
    new: Option<PathBuf>,

    /// Compare within one model: this configuration is the old side, and each `--config` a new one
    #[arg(long, value_name = "NAME", conflicts_with = "new")]
    against: Option<String>,

    /// On the old side, read another file in place of a table's; `--table` is for the new side (repeatable)
    #[arg(long, value_name = "NAME=FILE", value_parser = scenario::table_file, conflicts_with = "against")]
    old_table: Vec<(String, PathBuf)>,

    /// Match a renamed principal, variable, outcome, configuration or assertion; other flags take new names (repeatable)
    #[arg(long, value_name = "OLD=NEW", value_parser = renaming, conflicts_with = "against")]
    rename: Vec<(String, String)>,

    /// Which changes in authority exit 1
    #[arg(long, value_enum, value_name = "CHANGE", default_value_t)]
    fail_on: FailOn,

    /// Show at most this many gained, and this many lost, coalitions of each outcome
    #[arg(long, value_name = "N", default_value_t = 5)]
    limit: usize,

    /// Count only the gained and lost coalitions of at most K members
    #[arg(long, value_name = "K")]
    max_size: Option<usize>,

    /// Leave out the measures, which can take longer than the comparison
    #[arg(long)]
    no_measures: bool,

    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum FailOn {
    /// A coalition is gained
    #[default]
    Gain,
    /// A coalition is gained or lost
    Any,
}

/// A configuration on each side that has it.
type Configs<'a> = Pair<Option<&'a Configured>>;

impl Diff {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("changes"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let loaded = self.load(session)?;
        let loaded = self.over_all_sizes(loaded, session)?;
        let names = Pair::from_fn(|side| &*loaded[side]);
        let configured = self.analyze(session, names)?;
        let pairs: Vec<Configs> = match self.against {
            Some(_) => {
                configured.new.iter().skip(1).map(|new| Pair { old: configured.old.first(), new: Some(new) }).collect()
            }
            None => by_name(|side| {
                let configs = &names[side].model.configs;
                configured[side].iter().map(move |each| (configs[each.config].name.text.as_str(), each))
            }),
        };
        let models = names.map(|names| &*names.model);
        let fault = |error| Fault::from_solver(error, models.new);

        // A budget goes to the verdicts first. They also settle the exit code, whether or not anybody reads on.
        let scenarios: Vec<Scenarios> =
            pairs.iter().map(|configs| configs.map(|it| it.map(Configured::analysis))).collect();
        let comparison = Comparison::new(models, &scenarios, Limit { listed: self.limit, max_size: self.max_size })
            .map_err(fault)?;
        let losses_fail = self.fail_on == FailOn::Any;
        if comparison.widens() || losses_fail && comparison.narrows() {
            session.record_failing_claim();
        }
        if let Some(stopped) = comparison.stopped() {
            session.record(Fault::Stopped(stopped));
        }
        let Comparison { outcomes, claims } = comparison;

        for note in text::diff::unshared(models, &unshared_variables(models)) {
            session.note(&note);
        }
        let premises = self.scenario.selection().premises(&[names.new, names.old]);
        let mut as_text = text::diff::Changes::new(models, session.paint, premises);
        let mut as_json = json::diff::Changes::new(models);
        for (at, &configs) in pairs.iter().enumerate() {
            if !session.out.is_open() {
                return Ok(());
            }
            let smallest = smallest_sets(&scenarios[at], &outcomes[at]).map_err(fault)?;
            for (found, smallest) in outcomes[at].iter().zip(&smallest) {
                if let Some(stopped) = smallest_stopped(smallest) {
                    session.record(Fault::Stopped(stopped));
                }
                let shown = match self.format {
                    Format::Text => Some(as_text.difference(ids(configs), found, smallest).into_bytes()),
                    Format::Json => as_json.difference(ids(configs), found, smallest),
                };
                if let Some(bytes) = shown {
                    session.result(&bytes);
                }
            }
            for found in &claims[at] {
                match self.format {
                    Format::Text => drop(session.result(as_text.claim(ids(configs), found).as_bytes())),
                    Format::Json => as_json.add_claim(ids(configs), found),
                }
            }
        }

        // Where every outcome keeps its coalitions and its weight, every measure keeps its value.
        let is_reweighted = is_reweighted(models);
        for (&configs, differences) in pairs.iter().zip(&outcomes).filter(|_| !self.no_measures) {
            if (is_reweighted || differences.iter().any(|found| found.change().is_some()))
                && session.out.is_open()
                && let Some(measures) = measures(session, models, configs)?
            {
                match self.format {
                    Format::Text => drop(session.result(as_text.measures(ids(configs), &measures).as_bytes())),
                    Format::Json => as_json.add_measures(ids(configs), &measures),
                }
            }
        }
        match session.document() {
            Some(document) => as_json.finish(document),
            None => drop(session.result(as_text.summary(losses_fail).as_bytes())),
        }
        Ok(())
    }

    fn over_all_sizes(
        &self,
        loaded: Pair<Arc<Directory>>,
        session: &mut Session,
    ) -> Result<Pair<Arc<Directory>>, Fault> {
        let Pair { old, new } = comparable(Pair::from_fn(|side| &*loaded[side].model))?;
        if old.is_some() || new.is_some() {
            session.note("the size of each open class is compared as a state, up to a cut-off past which nothing changes; the counts are of those sizes");
        }
        let named = |closed: Option<_>, open| closed.map_or(open, |model| Arc::new(Directory::new(model)));
        let new = named(new, loaded.new);
        Ok(Pair { old: if self.against.is_some() { Arc::clone(&new) } else { named(old, loaded.old) }, new })
    }

    /// Both models, the old one under the new names.
    fn load(&self, session: &Session) -> Result<Pair<Arc<Directory>>, Fault> {
        let (renames, extras) = (Renames::new(&self.rename)?, self.scenario.selection().extras());
        if self.against.is_some() {
            let both = self.scenario.load(session, &self.old)?;
            return Ok(Pair { old: Arc::clone(&both), new: both });
        }
        let new = self.new.as_ref().unwrap_or(&self.old);
        input::refuse_stdin_twice(&[self.old.clone(), new.clone()])?;
        if renames.is_empty() {
            let old = input::load(session, &self.old, &self.old_table, extras)?;
            return Ok(Pair { old, new: self.scenario.load(session, new)? });
        }
        let program = input::parse(session, &self.old, &self.old_table)?;
        let mut old = input::check(session, &program, Extras { given: Vec::new(), ..extras.clone() })?;
        let new = self.scenario.load(session, new)?;
        if !extras.given.is_empty() {
            let given = extras.given.iter().map(|condition| renames.undo_in(condition, &old.model)).collect();
            old = input::check(session, &program, Extras { given, ..extras })?;
        }
        Ok(Pair { old: session.keep(Arc::new(Directory::new(renames.apply(&old.model, &new.model)?))), new })
    }

    /// With `--against`, the two sides are one list, which starts with that configuration.
    fn analyze(&self, session: &Session, names: Pair<&Directory>) -> Result<Pair<Arc<[Configured]>>, Fault> {
        let Some(against) = &self.against else {
            let scenarios = self.scenario.selection().resolve(&[names.old, names.new])?;
            let old = scenario::analyze(session, names.old, &scenarios[0])?;
            return Ok(Pair { old, new: scenario::analyze(session, names.new, &scenarios[1])? });
        };
        let (baseline, selection) = (names.old.config(against)?, self.scenario.selection());
        let mut scenarios = selection.scenarios(names.old)?;
        scenarios.retain(|scenario| scenario.config != baseline);
        scenarios.insert(0, Scenario { config: baseline, overrides: selection.overrides(names.old)? });
        let configured = scenario::analyze(session, names.old, &scenarios)?;
        Ok(Pair { old: Arc::clone(&configured), new: configured })
    }
}

fn renaming(text: &str) -> Result<(String, String), &'static str> {
    scenario::assignment(text).map_err(|_| "expected OLD=NEW, such as alice=ana")
}

fn ids(configs: Configs) -> Pair<Option<ConfigId>> {
    configs.map(|configured| configured.map(|configured| configured.config))
}

/// The measures of each side that has the configuration. `None` if a budget ran out.
fn measures(
    session: &mut Session,
    models: Pair<&Model>,
    configs: Configs,
) -> Result<Option<Pair<Option<Measures>>>, Fault> {
    let mut measures = Pair::default();
    for side in Side::BOTH {
        let (model, Some(configured)) = (models[side], configs[side]) else { continue };
        match configured.analysis().and_then(resolved::measures) {
            Ok(found) => measures[side] = Some(found),
            Err(Error::Stopped(stopped)) => {
                session.record(Fault::Stopped(stopped));
                return Ok(None);
            }
            Err(error) => return Err(Fault::from_solver(error, model)),
        }
    }
    Ok(Some(measures))
}
