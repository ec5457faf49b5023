//! `authlens coalitions` and `authlens blockers`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_api::json::Document;
use authlens_api::resolved::{
    self, ActorSet, Analysis, BandViews, Budget, Directory, Error, Fault, Kind, Query, Split, figure_for, in_order,
    one_at_a_time, select, splits,
};
use authlens_api::words::Premises;
use authlens_formats::sets::{Answer, Request, SetsFormat, Subject};
use authlens_formats::{csv, json_sets, lines, text};
use authlens_grammar::figures::FigureKind;
use authlens_grammar::model::{ConfigId, OutcomeId, VariableKind};
use authlens_grammar::{Diagnostic, Model};
use clap::{Args, ValueEnum};

use super::input;
use super::scenario::ScenarioOptions;
use super::session::Session;
use super::sets_job::{Amount, Ending, Job};

const DEFAULT_LIMIT: usize = 20;

#[derive(Args)]
pub(super) struct Sets {
    #[arg(value_name = "MODEL", help = input::MODEL_HELP)]
    model: PathBuf,

    /// The outcomes to answer for [default: all]
    #[arg(value_name = "OUTCOME")]
    outcomes: Vec<String>,

    /// List the first N sets, by size and then by declaration order [default: 20; all for lines, csv and patterns]
    #[arg(long, value_name = "N", group = "amount")]
    limit: Option<usize>,

    /// List every set, streamed, in an unspecified order
    #[arg(long, group = "amount")]
    all: bool,

    /// List no set, and count however long it takes
    #[arg(long, group = "amount")]
    count: bool,

    /// List the cheapest or the likeliest first; a blocker's chance is that of its members' `absence`
    #[arg(long, value_enum, value_name = "FIGURE", conflicts_with_all = ["count", "patterns"])]
    by: Option<By>,

    /// Answer for each band of this state variable's values over which the sets are the same
    #[arg(long, value_name = "STATE")]
    split: Option<String>,

    /// Give a state and a route for each listed set
    #[arg(long)]
    why: bool,

    /// Group the sets by how many of each class they hold
    #[arg(long)]
    patterns: bool,

    /// In patterns, count the principals whom the outcome cannot tell apart as one class
    #[arg(long, requires = "patterns")]
    merge: bool,

    /// Only sets of at most K members
    #[arg(long, value_name = "K")]
    max_size: Option<usize>,

    /// Only sets with a member of this principal, class or group (repeatable)
    #[arg(long, value_name = "P")]
    with: Vec<String>,

    /// Only sets with no member of this principal, class or group (repeatable)
    #[arg(long, value_name = "P")]
    without: Vec<String>,

    /// Take this principal, class or group as part of every coalition, and list the others (repeatable)
    #[arg(long, value_name = "P")]
    assume: Vec<String>,

    /// Like `--why`, with every route by which each set is enough
    #[arg(long)]
    routes: bool,

    /// How to search; all give the same answers
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,

    /// How to print the sets
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[arg(from_global)]
    memory_limit: Option<u64>,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Cost,
    Chance,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Engine {
    #[default]
    Auto,
    Sat,
    Bitset,
    Zdd,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Lines,
    Csv,
}

/// A job after the part of its work that any thread can do.
enum Progress<'a> {
    Rendered(Vec<u8>, Ending),
    ToStream(Subject<'a>, Box<Job>),
}

#[derive(Args)]
pub(super) struct Blockers {
    #[command(flatten)]
    pub(super) sets: Sets,

    /// The sets that block in at least one state, not in every state
    #[arg(long, help_heading = None)]
    worst_state: bool,
}

impl Blockers {
    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        self.sets.run(if self.worst_state { Kind::WorstStateBlockers } else { Kind::Blockers }, session)
    }
}

impl Sets {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("results"))
    }

    pub(super) fn run(&self, kind: Kind, session: &mut Session) -> Result<(), Fault> {
        self.check_flags(kind)?;
        let names = &*self.scenario.load(session, &self.model)?;
        let model = &*names.model;
        let outcomes = select(&model.outcomes, &self.outcomes, |name| names.outcomes(name))?;
        let is_open = !model.open.is_empty();
        let needs_sizes = [
            (kind != Kind::Coalitions, "`blockers`"),
            (self.merge, "`--merge`"),
            (self.by.is_some(), "`--by`"),
            (self.split.is_some(), "`--split`"),
            (self.format == Format::Lines, "`--format lines`"),
        ];
        if let Some((_, what)) = needs_sizes.into_iter().find(|(applies, _)| is_open && *applies) {
            return Err(Fault::from_solver(Error::Invalid(vec![model.needs_sizes(what)]), model));
        }
        let query =
            self.query(kind, names, &session.runner.budget).map_err(|error| Fault::from_solver(error, model))?;
        let variable = self.split.as_ref().map(|name| names.variable(name, VariableKind::State)).transpose()?;
        let configurations = self.scenario.analyze(session, names)?;
        if outcomes.is_empty() {
            let warning = Diagnostic::warning("no-outcomes", "the model has no outcome, so there is nothing to list");
            session
                .warn(&model.sources, vec![warning.help("declare one, such as `outcome deploy = alice and bob`")])?;
        } else if self.format == Format::Lines {
            require_one("outcome", outcomes.len(), "name one after the model")?;
            require_one("configuration", configurations.len(), "choose one with `--config`")?;
        }

        let splits = variable.map(|variable| {
            let bands = |whole: &Analysis, outcome, _: &mut BandViews| {
                Ok(whole.bands(outcome, variable, kind)?.into_iter().map(|band| (band, ())).collect())
            };
            splits(model, (&configurations, &outcomes), bands, self.format == Format::Text, &mut session.cutoff)
        });
        let splits = splits.transpose()?.unwrap_or_default();

        let premises = Premises { assumed: self.assume.clone(), ..self.scenario.selection().premises(&[names]) };
        let request = self.request(kind, model, &premises);
        let format: Box<dyn SetsFormat> = match self.format {
            Format::Text => Box::new(text::Sets::new(request, session.paint)),
            Format::Json => Box::new(json_sets::Sets::new(request)),
            Format::Lines => Box::new(lines::Sets::new(request)),
            Format::Csv => Box::new(csv::Sets::new(request)),
        };
        session.out.write(&format.header());

        let (budget, amount) = (Arc::clone(&session.runner.budget), self.amount(kind, is_open));
        let shows_worst_state =
            kind == Kind::Blockers || (kind == Kind::WorstStateBlockers && self.format == Format::Json);
        let pairs =
            one_at_a_time(&configurations).flat_map(|configured| outcomes.iter().map(move |&each| (configured, each)));
        let subjects = pairs.enumerate().flat_map(|(position, (configured, outcome))| {
            let split = splits.get(position);
            let stopped = split.and_then(|split| split.bands.as_ref().err().copied());
            let each = subjects(configured.config, outcome, split, position == 0);
            each.into_iter().map(move |subject| (configured, subject, stopped))
        });
        let mut views = BandViews::default();
        let mut jobs = subjects.map(|(configured, subject, stopped)| {
            let whole = stopped.map_or_else(|| configured.begin(), |stopped| Err(stopped.into()));
            let analysis = whole.and_then(|whole| subject.band.map_or(Ok(whole), |band| views.of(whole, band)));
            let all_routes = request.why.then_some(self.routes);
            (subject, analysis.and_then(|it| Job::new(it, subject.outcome, &query, all_routes, shows_worst_state)))
        });
        let work = |(subject, job): (_, Result<Job, Error>)| {
            let answer = match job.map(|job| job.answer(model, amount)) {
                Ok(Ok(answer)) => answer,
                Ok(Err(job)) => return Progress::ToStream(subject, job),
                Err(error) => Answer::unfinished(error),
            };
            Progress::Rendered(format.listed(subject, &answer), Ending::new(subject, answer, &*format))
        };
        let mut print = |progress| {
            let (bytes, Ending { notes, error }) = match progress {
                Progress::Rendered(bytes, ending) => (Some(bytes), ending),
                Progress::ToStream(subject, job) => (None, job.stream(subject, &*format, session)),
            };
            let is_sound = error.is_none_or(|error| session.record(Fault::from_solver(error, model)));
            let goes_on = match bytes {
                Some(bytes) => is_sound && session.result(&bytes),
                None => session.out.end_result() && is_sound,
            };
            notes.iter().filter(|_| goes_on).for_each(|note| session.note(note));
            goes_on
        };
        if amount == Amount::Streamed {
            jobs.all(|job| print(work(job)));
        } else {
            in_order(&budget, jobs, work, print);
        }
        Ok(())
    }

    fn figure(&self, kind: Kind) -> Option<FigureKind> {
        let by = match self.by? {
            By::Cost => resolved::By::Cost,
            By::Chance => resolved::By::Chance,
        };
        Some(figure_for(by, kind))
    }

    fn amount(&self, kind: Kind, is_open: bool) -> Amount {
        if let Some(figure) = self.figure(kind) {
            return Amount::Ranked(figure, if self.all { usize::MAX } else { self.limit.unwrap_or(DEFAULT_LIMIT) });
        }
        let holds_only_rows = matches!(self.format, Format::Lines | Format::Csv);
        match self.limit {
            // In CSV, patterns take the place of the sets.
            _ if self.count || ((self.patterns || is_open) && holds_only_rows) => Amount::Counted(0),
            // One example of each pattern that is shown.
            limit if is_open => Amount::Counted(limit.unwrap_or(usize::MAX)),
            _ if self.all => Amount::Streamed,
            limit if self.patterns => Amount::Counted(limit.unwrap_or(DEFAULT_LIMIT)),
            None if holds_only_rows => Amount::Whole,
            limit => Amount::First(limit.unwrap_or(DEFAULT_LIMIT)),
        }
    }

    fn check_flags(&self, kind: Kind) -> Result<(), Diagnostic> {
        if kind != Kind::Coalitions && (self.routes || !self.assume.is_empty()) {
            return Err(Diagnostic::error("usage", "`--assume` and `--routes` are for `coalitions` only"));
        }
        let is_split = self.split.is_some();
        let flag =
            [(self.why, "--why"), (self.routes, "--routes"), (self.patterns, "--patterns"), (is_split, "--split")]
                .into_iter()
                .find(|(given, _)| *given);
        match flag {
            Some((_, flag)) if self.format == Format::Lines => {
                Err(Diagnostic::error("usage", format!("`--format lines` holds sets only, so it cannot show `{flag}`"))
                    .help("use `--format text`, `json` or `csv`"))
            }
            _ => Ok(()),
        }
    }

    fn query(&self, kind: Kind, names: &Directory, budget: &Budget) -> Result<Query, Error> {
        let resolve = |given: &[String]| -> Result<Vec<_>, Error> {
            given.iter().map(|name| names.principals(name, budget)).collect()
        };
        let engine = match self.engine {
            Engine::Auto => resolved::Engine::Auto,
            Engine::Sat => resolved::Engine::Sat,
            Engine::Bitset => resolved::Engine::Bitset,
            Engine::Zdd => resolved::Engine::Zdd,
        };
        let with = resolve(&self.with)?;
        let union = |sets: Vec<ActorSet>| sets.iter().fold(ActorSet::default(), |all, each| all.union(each));
        let (without, assumed) = (union(resolve(&self.without)?), union(resolve(&self.assume)?));
        let patterns =
            (self.patterns || !names.model.open.is_empty()).then(|| resolved::most_patterns(self.memory_limit));
        Ok(Query { kind, engine, max_size: self.max_size, with, without, assumed, patterns, merges: self.merge })
    }

    fn request<'a>(&self, kind: Kind, model: &'a Model, premises: &'a Premises) -> Request<'a> {
        let patterns = self.patterns || !model.open.is_empty();
        let is_list = !self.count && !self.all && !patterns;
        Request {
            model,
            premises,
            kind,
            is_filtered: self.max_size.is_some() || !self.with.is_empty() || !self.without.is_empty(),
            only_counts: self.count,
            patterns,
            patterns_shown: self.limit.unwrap_or(usize::MAX),
            why: self.why || self.routes || (is_list && self.format == Format::Text && kind != Kind::Blockers),
            by: self.figure(kind),
            is_split: self.split.is_some(),
        }
    }
}

/// The results of one outcome in one configuration: one for each band, or else just one.
fn subjects(config: ConfigId, outcome: OutcomeId, split: Option<&Split<()>>, is_first: bool) -> Vec<Subject<'_>> {
    let whole = Subject { config, outcome, band: None, opens: None, is_first };
    let Some(Ok(bands)) = split.map(|split| &split.bands) else { return vec![whole] };
    let each = bands.iter().enumerate().map(|(position, (band, ()))| Subject {
        band: Some(band),
        opens: split.filter(|_| position == 0),
        is_first: is_first && position == 0,
        ..whole
    });
    each.collect()
}

fn require_one(noun: &str, chosen: usize, help: &str) -> Result<(), Diagnostic> {
    if chosen == 1 {
        return Ok(());
    }
    let message = format!("`--format lines` takes one {noun}, but there are {chosen}");
    Err(Diagnostic::error("usage", message).help(format!("{help}, or use `--format csv`")))
}
