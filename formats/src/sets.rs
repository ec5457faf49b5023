//! What every format for coalitions and blockers is given, and must provide.

use std::sync::OnceLock;

use authlens_api::resolved::{
    Band, Constraint, Error, Kind, Listing, Pattern, Search, Sizes, Split, Stopped, Total, Witness, Witnesses,
    WorstState,
};
use authlens_api::words::{Premises, actor_label, band_label, label};
use authlens_grammar::figures::FigureKind;
use authlens_grammar::model::{ActorId, ConfigId, OutcomeId};
use authlens_grammar::{Model, printable};

use crate::name_table::NameTable;

pub trait SetsFormat: Sync {
    /// What comes before the first result.
    fn header(&self) -> Vec<u8> {
        Vec::new()
    }

    /// One result that is held in memory.
    fn listed(&self, subject: Subject, answer: &Answer) -> Vec<u8>;

    /// One result whose sets are written as they are found. Gives what is known of them by the end.
    fn streamed(&self, subject: Subject, stream: &mut Stream) -> Listing;

    /// What the user should know about a result, and the format cannot say.
    fn notes(&self, _subject: Subject, _answer: &Answer) -> Vec<String> {
        Vec::new()
    }
}

/// What the command line asks of every result.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub model: &'a Model,
    pub premises: &'a Premises,
    pub kind: Kind,
    pub is_filtered: bool,
    pub only_counts: bool,
    pub patterns: bool,
    /// How many patterns a format shows that has them in place of the sets.
    pub patterns_shown: usize,
    pub why: bool,
    /// The figure that puts the sets in order, if one does.
    pub by: Option<FigureKind>,
    pub is_split: bool,
}

/// Which result this is.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub config: ConfigId,
    pub outcome: OutcomeId,
    /// In a split answer, it is `None` only if a budget ran out before the bands were known.
    pub band: Option<&'a Band>,
    /// With the first of an outcome's bands: all of them.
    pub opens: Option<&'a Split<()>>,
    pub is_first: bool,
}

pub struct Answer {
    pub listing: Listing,
    /// One for each set, if a figure has put them in order.
    pub(crate) totals: Vec<Total>,
    /// One for each set, if they were asked for.
    pub(crate) witnesses: Vec<Option<Witness>>,
    pub(crate) worst_state: WorstStateAnswer,
    error: Option<Error>,
}

/// Whether a smaller set blocks in one state than in every state.
pub enum WorstStateAnswer {
    NotAsked,
    Unknown(Error),
    NoSmaller,
    Smaller(WorstState),
}

impl From<Result<Option<WorstState>, Error>> for WorstStateAnswer {
    fn from(found: Result<Option<WorstState>, Error>) -> Self {
        found.map_or_else(Self::Unknown, |found| found.map_or(Self::NoSmaller, Self::Smaller))
    }
}

/// Every set of one search, on its way to the output.
pub struct Stream<'a> {
    search: &'a Search,
    witnesses: Option<&'a Witnesses>,
    pub(crate) worst_state: WorstStateAnswer,
    write: &'a mut dyn FnMut(&[u8]) -> bool,
    error: OnceLock<Error>,
}

impl Request<'_> {
    pub(crate) fn names(&self, subject: Subject) -> (&str, &str) {
        (&self.model.configs[subject.config].name.text, &self.model.outcomes[subject.outcome].name.text)
    }

    pub(crate) fn members(&self, set: &[ActorId], separator: &str) -> String {
        set.iter().map(|&actor| actor_label(self.model, actor)).collect::<Vec<_>>().join(separator)
    }

    /// `1 teller + 1 manager + cfo`.
    pub(crate) fn pattern(&self, listing: &Listing, pattern: &Pattern) -> String {
        let terms = pattern.members.iter().map(|&(class, count)| {
            if let Some(name) = listing.merged.get(&class) {
                return format!("{count} {}", if name.starts_with('{') { printable(name) } else { label(name) });
            }
            let class = &self.model.classes[class];
            let name = label(&class.name.text);
            if class.indexed { format!("{count} {name}") } else { name.into_owned() }
        });
        terms.collect::<Vec<_>>().join(" + ")
    }

    /// The notes of a format that holds nothing but its rows.
    pub(crate) fn notes(&self, subject: Subject, answer: &Answer) -> Vec<String> {
        let name = result_name(self.model, (subject.config, subject.outcome, subject.band), str::to_owned);
        let notes = [self.left_out(&answer.listing), answer.worst_state.remark(self.model)].into_iter().flatten();
        notes.map(|note| format!("{name}: {note}")).collect()
    }

    fn left_out(&self, listing: &Listing) -> Option<String> {
        if self.patterns {
            let Some(patterns) = &listing.patterns else { return Some(no_patterns(listing).to_owned()) };
            let (shown, total) = (self.patterns_shown, patterns.len());
            return (shown < total).then(|| format!("only the first {shown} of {total} patterns are listed"));
        }
        if listing.complete || listing.stopped.is_some() || self.only_counts {
            return None;
        }
        let total = listing.counts.as_ref().map_or_else(String::new, |counts| format!(" of {}", counts.total));
        Some(format!("only the first {}{total} sets are listed", listing.sets.len()))
    }
}

impl WorstStateAnswer {
    /// What a reader of the blockers must know as well.
    pub(crate) fn remark(&self, model: &Model) -> Option<String> {
        match self {
            Self::NotAsked | Self::NoSmaller => None,
            Self::Unknown(_) => Some("worst state: unknown".to_owned()),
            Self::Smaller(WorstState { set, witness }) => {
                let members = set.iter().map(|&actor| actor_label(model, actor)).collect::<Vec<_>>().join(", ");
                let state = condition(model, &witness.matters);
                Some(format!("worst state: {{{members}}}, of size {}, is enough to block it when {state}", set.len()))
            }
        }
    }
}

/// `spend (config strict, age <= 143)`. `stress` dresses the outcome's name.
pub(crate) fn result_name(
    model: &Model,
    (config, outcome, band): (ConfigId, OutcomeId, Option<&Band>),
    stress: impl Fn(&str) -> String,
) -> String {
    let config = (model.configs.len() > 1).then(|| format!("config {}", label(&model.configs[config].name.text)));
    let scope: Vec<_> = config.into_iter().chain(band.map(|band| band_label(model, band))).collect();
    let outcome = stress(&label(&model.outcomes[outcome].name.text));
    if scope.is_empty() { outcome } else { format!("{outcome} ({})", scope.join(", ")) }
}

pub(crate) fn pattern_size(pattern: &Pattern) -> u32 {
    pattern.members.iter().map(|(_, count)| count).sum()
}

/// A count in decimal, or `infinite`.
pub(crate) fn amount(count: Option<impl ToString>) -> String {
    count.map_or_else(|| "infinite".to_owned(), |count| count.to_string())
}

/// `at sizes helper = 3, teller = 2`, or nothing.
pub(crate) fn sizes(model: &Model, sizes: &Sizes) -> Option<String> {
    let each: Vec<_> =
        sizes.iter().map(|&(class, size)| format!("{} = {size}", label(&model.classes[class].name.text))).collect();
    (!each.is_empty()).then(|| format!("at {} {}", if each.len() == 1 { "size" } else { "sizes" }, each.join(", ")))
}

/// Why a listing lacks the patterns that were asked for.
pub(crate) fn no_patterns(listing: &Listing) -> &'static str {
    match listing.has_too_many_patterns {
        true => "no patterns: they are too many to hold; `--max-size` leaves fewer",
        false if listing.stopped == Some(Stopped::NoCutoff) => "no patterns: there is no cut-off",
        false => "no patterns: the budget ran out first",
    }
}

/// `outage and shift == night`.
pub(crate) fn condition(model: &Model, constraints: &[Constraint]) -> String {
    let shown: Vec<_> = constraints.iter().map(|constraint| constraint.show(model)).collect();
    printable(&shown.join(" and ")).into_owned()
}

impl Answer {
    pub fn new(listing: Listing, source: Option<&Witnesses>) -> Self {
        let (mut witnesses, mut error) = (Vec::new(), None);
        if let Some(source) = source {
            let found = listing.sets.iter().map_while(|set| source.of(set).map_err(|cause| error = Some(cause)).ok());
            witnesses.extend(found);
            witnesses.resize_with(listing.sets.len(), || None);
        }
        Self { listing, totals: Vec::new(), witnesses, worst_state: WorstStateAnswer::NotAsked, error }
    }

    pub fn with_totals(self, totals: Vec<Total>) -> Self {
        Self { totals, ..self }
    }

    pub fn with_worst_state(self, worst_state: WorstStateAnswer) -> Self {
        Self { worst_state, ..self }
    }

    /// The answer of a search that could not begin.
    pub fn unfinished(error: Error) -> Self {
        let stopped = if let Error::Stopped(stopped) = error { Some(stopped) } else { None };
        let listing = Listing { stopped, ..Listing::default() };
        Self {
            listing,
            totals: Vec::new(),
            witnesses: Vec::new(),
            worst_state: WorstStateAnswer::NotAsked,
            error: Some(error),
        }
    }

    pub fn error(self) -> Option<Error> {
        let unknown = if let WorstStateAnswer::Unknown(error) = self.worst_state { Some(error) } else { None };
        let stopped = self.listing.stopped.or(self.listing.has_too_many_patterns.then_some(Stopped::Memory));
        self.error.or(unknown).or(stopped.map(Error::Stopped))
    }
}

impl<'a> Stream<'a> {
    pub fn new(
        search: &'a Search,
        witnesses: Option<&'a Witnesses>,
        worst_state: WorstStateAnswer,
        write: &'a mut dyn FnMut(&[u8]) -> bool,
    ) -> Self {
        Self { search, witnesses, worst_state, write, error: OnceLock::new() }
    }

    /// The answer that has been written, without its sets.
    pub fn finish(self, listing: Listing) -> Answer {
        Answer {
            listing,
            totals: Vec::new(),
            witnesses: Vec::new(),
            worst_state: self.worst_state,
            error: self.error.into_inner(),
        }
    }

    /// Whether nothing has cut the stream short so far.
    pub(crate) fn is_intact(&mut self) -> bool {
        self.error.get().is_none() && self.write("")
    }

    pub(crate) fn write(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        (self.write)(bytes.as_ref())
    }

    /// The principals at the positions that `render` gets.
    pub(crate) fn members(&self) -> &'a [ActorId] {
        self.search.members()
    }

    /// A table of the [`Self::members`].
    pub(crate) fn names<N: Into<Vec<u8>>>(&self, separator: &str, mut name: impl FnMut(ActorId) -> N) -> NameTable {
        NameTable::new(self.search.members().iter().map(|&actor| name(actor)), separator)
    }

    /// Writes every set, with `separator` between each and the next. Every call gives the same order.
    pub(crate) fn sets(&mut self, separator: Option<u8>, render: impl Fn(&[u32], &mut Vec<u8>) + Sync) -> Listing {
        pour(self.search, self.write, &self.error, separator, render)
    }

    /// Like [`Self::sets`], with each set's witness.
    pub(crate) fn witnessed_sets(
        &mut self,
        separator: Option<u8>,
        render: impl Fn(&[u32], Option<Witness>, &mut Vec<u8>) + Sync,
    ) -> Listing {
        let (members, witnesses, error) = (self.search.members(), self.witnesses, &self.error);
        pour(self.search, self.write, error, separator, |positions, out| {
            let set: Vec<_> = positions.iter().map(|&position| members[position as usize]).collect();
            let found = witnesses.filter(|_| error.get().is_none()).map(|witnesses| witnesses.of(&set));
            let witness = found.and_then(|found| found.map_err(|cause| error.set(cause)).ok());
            render(positions, witness.flatten(), out);
        })
    }
}

fn pour(
    search: &Search,
    write: &mut dyn FnMut(&[u8]) -> bool,
    error: &OnceLock<Error>,
    separator: Option<u8>,
    render: impl Fn(&[u32], &mut Vec<u8>) + Sync,
) -> Listing {
    // A worker cannot know whether its set is the first. So each set follows a separator, and the first byte is dropped.
    let mut unwanted = usize::from(separator.is_some());
    let separated = |set: &[u32], out: &mut Vec<u8>| {
        if let Some(separator) = separator {
            out.push(separator);
        }
        render(set, out);
    };
    let mut listing = search.stream(&separated, &mut |bytes| {
        bytes.is_empty() || (write(&bytes[std::mem::take(&mut unwanted)..]) && error.get().is_none())
    });
    // The budget may have stopped the search, or a witness.
    match (listing.stopped, error.get()) {
        (Some(stopped), _) => drop(error.set(Error::Stopped(stopped))),
        (None, Some(Error::Stopped(stopped))) => listing.stopped = Some(*stopped),
        (None, _) => {}
    }
    listing
}
