//! The work behind one result of `coalitions` or `blockers`.

use authlens_api::resolved::{Analysis, Error, Query, Ranked, Search, Witnesses, WorstStateSearch};
use authlens_formats::sets::{Answer, SetsFormat, Stream, Subject, WorstStateAnswer};
use authlens_grammar::Model;
use authlens_grammar::figures::FigureKind;
use authlens_grammar::model::OutcomeId;

use super::session::Session;

/// A whole list of more sets than this is streamed, and so not sorted.
const MOST_SORTED: usize = 10_000;

/// How many sets a result lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Amount {
    /// The first few, counted if that is quick.
    First(usize),
    /// The first few, counted however long that takes.
    Counted(usize),
    /// The first few by a figure.
    Ranked(FigureKind, usize),
    /// All, sorted if they are few.
    Whole,
    Streamed,
}

/// One outcome in one configuration, compiled.
pub(super) struct Job {
    outcome: OutcomeId,
    search: Search,
    witnesses: Option<Witnesses>,
    worst_state: Option<WorstStateSearch>,
}

/// What remains to be reported once a result is written.
pub(super) struct Ending {
    pub(super) notes: Vec<String>,
    pub(super) error: Option<Error>,
}

impl Job {
    /// `all_routes` is `None` if no witness is wanted.
    pub(super) fn new(
        analysis: &Analysis,
        outcome: OutcomeId,
        query: &Query,
        all_routes: Option<bool>,
        worst_state: bool,
    ) -> Result<Self, Error> {
        let witnesses = |all| {
            analysis.witnesses(outcome, query.kind).map(|it| it.assuming(query.assumed.clone()).with_all_routes(all))
        };
        Ok(Self {
            outcome,
            search: analysis.search(outcome, query)?,
            witnesses: all_routes.map(witnesses).transpose()?,
            worst_state: worst_state.then(|| analysis.worst_state(outcome, query)).transpose()?,
        })
    }

    /// Gives the job back if its sets must be streamed.
    pub(super) fn answer(self, model: &Model, amount: Amount) -> Result<Answer, Box<Self>> {
        let by_size = |listing| Ranked { listing, totals: Vec::new() };
        let found = match amount {
            Amount::First(limit) => Some(by_size(self.search.first(limit))),
            Amount::Counted(limit) => Some(by_size(self.search.first_counted(limit))),
            Amount::Ranked(figure, limit) => {
                let name = format!("`{}`", model.outcomes[self.outcome].name.text);
                match self.search.first_by(model, figure, limit, &name) {
                    Ok(ranked) => Some(ranked),
                    Err(error) => return Ok(Answer::unfinished(error)),
                }
            }
            Amount::Whole => self.search.all_if_few(MOST_SORTED).map(by_size),
            Amount::Streamed => None,
        };
        let Some(Ranked { listing, totals }) = found else { return Err(Box::new(self)) };
        let answer = Answer::new(listing, self.witnesses.as_ref()).with_totals(totals);
        // A list by a figure need not start with a smallest set.
        let listing = (!matches!(amount, Amount::Ranked(..))).then_some(&answer.listing);
        let found = self.worst_state.map(|search| search.find(listing).into());
        Ok(answer.with_worst_state(found.unwrap_or(WorstStateAnswer::NotAsked)))
    }

    pub(super) fn stream(self, subject: Subject, format: &dyn SetsFormat, session: &mut Session) -> Ending {
        // First, since the stream may take all of the budget.
        let worst_state = self.worst_state.map_or(WorstStateAnswer::NotAsked, |search| search.find(None).into());
        session.begin_result();
        let mut write = |bytes: &[u8]| session.out.write(bytes);
        let mut stream = Stream::new(&self.search, self.witnesses.as_ref(), worst_state, &mut write);
        let listing = format.streamed(subject, &mut stream);
        Ending::new(subject, stream.finish(listing), format)
    }
}

impl Ending {
    pub(super) fn new(subject: Subject, answer: Answer, format: &dyn SetsFormat) -> Self {
        Self { notes: format.notes(subject, &answer), error: answer.error() }
    }
}
