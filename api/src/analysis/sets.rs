//! The questions about sets of principals.

use std::sync::Arc;

use authlens_grammar::Diagnostic;
use authlens_solver::{self as solver, Kind, Ranked, Search, Stopped, Total};

use super::{Analysis, View, solved};
use crate::error::Error;
use crate::options::Query;
use crate::partial::Partial;
use crate::pattern::Pattern;
use crate::resolved::{self, By};
use crate::sets::{Coalition, Coalitions, Count, WorstState};
use crate::stream::Stream;
use crate::witness::Witness;

impl Analysis {
    /// The minimal coalitions of an outcome: the sets of principals that can realise it in some admissible
    /// state, and have no smaller part that can. With an open class, there is one example of each pattern.
    pub fn coalitions(&self, outcome: &str, query: &Query) -> Result<Coalitions, Error> {
        self.list(Kind::Coalitions, outcome, query)
    }

    /// The minimal blockers of an outcome: the sets of principals without whom it cannot be realised in any
    /// admissible state, and that have no smaller such part. In one state, fewer may do:
    /// see [`worst_state`](Self::worst_state).
    pub fn blockers(&self, outcome: &str, query: &Query) -> Result<Coalitions, Error> {
        self.list(Kind::Blockers, outcome, query)
    }

    /// The minimal sets that block an outcome in at least one admissible state in which it is realisable.
    pub fn worst_state_blockers(&self, outcome: &str, query: &Query) -> Result<Coalitions, Error> {
        self.list(Kind::WorstStateBlockers, outcome, query)
    }

    /// The first of the [`worst_state_blockers`](Self::worst_state_blockers) with its state, if it is smaller than
    /// each of the [`blockers`](Self::blockers).
    pub fn worst_state(&self, outcome: &str) -> Result<Option<WorstState>, Error> {
        let outcome = self.outcome(outcome)?;
        let found =
            self.solve(|question| question.solver.worst_state(outcome, &solver::Query::default())?.find(None))?;
        Ok(found.map(|found| WorstState::new(&self.names.model, &found)))
    }

    /// The cheapest or likeliest minimal coalitions first, each with its cost or probability. With a `limit`, the others
    /// are never listed. It is an error if a member of some set has no such figure.
    pub fn coalitions_by(&self, outcome: &str, by: By, query: &Query) -> Result<Vec<(Coalition, f64)>, Error> {
        self.ranked(Kind::Coalitions, outcome, by, query)
    }

    /// Like [`coalitions_by`](Self::coalitions_by), for the minimal blockers.
    pub fn blockers_by(&self, outcome: &str, by: By, query: &Query) -> Result<Vec<(Coalition, f64)>, Error> {
        self.ranked(Kind::Blockers, outcome, by, query)
    }

    /// Like [`coalitions_by`](Self::coalitions_by), for the [`worst_state_blockers`](Self::worst_state_blockers).
    pub fn worst_state_blockers_by(
        &self,
        outcome: &str,
        by: By,
        query: &Query,
    ) -> Result<Vec<(Coalition, f64)>, Error> {
        self.ranked(Kind::WorstStateBlockers, outcome, by, query)
    }

    /// Every minimal coalition, for a caller that wants millions. It ignores the query's `limit`.
    pub fn stream(&self, outcome: &str, query: &Query) -> Result<Stream, Error> {
        self.streamed(Kind::Coalitions, outcome, query)
    }

    /// Like [`stream`](Self::stream), for the minimal blockers.
    pub fn stream_blockers(&self, outcome: &str, query: &Query) -> Result<Stream, Error> {
        self.streamed(Kind::Blockers, outcome, query)
    }

    /// How many minimal coalitions there are, without listing them.
    pub fn count(&self, outcome: &str, query: &Query) -> Result<Count, Error> {
        self.tally(Kind::Coalitions, outcome, query)
    }

    /// How many minimal blockers there are, without listing them.
    pub fn count_blockers(&self, outcome: &str, query: &Query) -> Result<Count, Error> {
        self.tally(Kind::Blockers, outcome, query)
    }

    /// How many [`worst_state_blockers`](Self::worst_state_blockers) there are, without listing them.
    pub fn count_worst_state_blockers(&self, outcome: &str, query: &Query) -> Result<Count, Error> {
        self.tally(Kind::WorstStateBlockers, outcome, query)
    }

    /// The minimal coalitions, grouped by how many of each class they hold. It ignores the query's `limit`.
    pub fn patterns(&self, outcome: &str, query: &Query) -> Result<Vec<Pattern>, Error> {
        self.grouped(Kind::Coalitions, outcome, query)
    }

    /// Like [`patterns`](Self::patterns), for the minimal blockers.
    pub fn blocker_patterns(&self, outcome: &str, query: &Query) -> Result<Vec<Pattern>, Error> {
        self.grouped(Kind::Blockers, outcome, query)
    }

    /// A state and a route in which these principals realise the outcome. `None` if they never do.
    pub fn witness(
        &self,
        outcome: &str,
        coalition: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Option<Witness>, Error> {
        let outcome = self.outcome(outcome)?;
        let found = self.solve(|View { solver, budget }| {
            let members: Vec<_> = self.names.coalition(coalition, budget)?.iter().collect();
            solver.witnesses(outcome, Kind::Coalitions)?.of(&members)
        })?;
        Ok(found.map(|found| Witness::new(&self.names.model, &found)))
    }

    /// Whether these principals together can realise the outcome in some admissible state.
    /// A class or a group stands for all its principals.
    pub fn suffices(&self, outcome: &str, coalition: impl IntoIterator<Item: AsRef<str>>) -> Result<bool, Error> {
        Ok(self.witness(outcome, coalition)?.is_some())
    }

    fn list(&self, kind: Kind, outcome: &str, query: &Query) -> Result<Coalitions, Error> {
        let (model, search) = (Arc::clone(&self.names.model), self.search(kind, outcome, query)?);
        let Some(limit) = query.limit.or((!model.open.is_empty()).then_some(usize::MAX)) else {
            let sets = solved(&model, || Ok(search.iter()?))?;
            return Ok(Coalitions::new(model, sets));
        };
        let listing = solved(&model, || Ok(search.first(limit)))?;
        let sets = Coalitions::new(model, listing.sets.into_iter());
        let stopped = listing.stopped.or(listing.has_too_many_patterns.then_some(Stopped::Memory));
        Error::unless_stopped(sets, stopped, |sets| Partial::Sets(sets.collect()))
    }

    fn ranked(&self, kind: Kind, outcome: &str, by: By, query: &Query) -> Result<Vec<(Coalition, f64)>, Error> {
        self.solve(|question| question.solver.require_sizes("an order by cost or chance"))?;
        let (model, search) = (&self.names.model, self.search(kind, outcome, query)?);
        let (figure, limit) = (resolved::figure_for(by, kind), query.limit.unwrap_or(usize::MAX));
        let Ranked { listing, totals } =
            solved(model, || search.first_by(model, figure, limit, &format!("`{outcome}`")))?;
        let numbers = totals.into_iter().map(|total| match total {
            Total::Cost(cost) => cost.to_f64(),
            Total::Probability(probability) => probability.to_f64(),
        });
        let sets: Vec<_> = listing.sets.iter().map(|set| Coalition::new(model, set)).zip(numbers).collect();
        Error::unless_stopped(sets, listing.stopped, |sets| Partial::Sets(sets.into_iter().map(|it| it.0).collect()))
    }

    fn streamed(&self, kind: Kind, outcome: &str, query: &Query) -> Result<Stream, Error> {
        self.solve(|question| question.solver.require_sizes("a stream of every set"))?;
        let search = self.search(kind, outcome, query)?;
        Ok(Stream { members: Coalition::new(&self.names.model, search.members()), search })
    }

    fn tally(&self, kind: Kind, outcome: &str, query: &Query) -> Result<Count, Error> {
        let search = self.search(kind, outcome, query)?;
        let listing = solved(&self.names.model, || Ok(search.count()))?;
        if listing.is_infinite() {
            return Ok(Count::new(None));
        }
        match (listing.counts, listing.stopped.or(listing.has_too_many_patterns.then_some(Stopped::Memory))) {
            (Some(counts), _) => Ok(Count::new(Some(counts.total))),
            (None, Some(stopped)) => Err(Error::stopped(stopped)),
            (None, None) => Err(Error::internal("a count ended without a reason")),
        }
    }

    fn grouped(&self, kind: Kind, outcome: &str, query: &Query) -> Result<Vec<Pattern>, Error> {
        let most = resolved::most_patterns(self.limits.memory_limit);
        let search = self.search_with(kind, outcome, query, Some(most))?;
        let listing = solved(&self.names.model, || Ok(search.count()))?;
        match (listing.patterns, listing.stopped.or(listing.has_too_many_patterns.then_some(Stopped::Memory))) {
            (Some(patterns), _) => {
                Ok(patterns.iter().map(|pattern| Pattern::new(&self.names.model, &listing.merged, pattern)).collect())
            }
            (None, Some(stopped)) => Err(Error::stopped(stopped)),
            (None, None) => Err(Error::internal("a search for patterns ended without a reason")),
        }
    }

    fn search(&self, kind: Kind, outcome: &str, query: &Query) -> Result<Search, Error> {
        self.search_with(kind, outcome, query, None)
    }

    fn search_with(&self, kind: Kind, outcome: &str, query: &Query, patterns: Option<usize>) -> Result<Search, Error> {
        let outcome = self.outcome(outcome)?;
        let band = query.band.as_ref().map(|band| band.resolve(&self.names)).transpose().map_err(Error::argument)?;
        self.solve(|View { solver, budget }| {
            let narrowed = band.as_ref().map(|band| solver.within(band)).transpose()?;
            let solver = narrowed.as_ref().unwrap_or(solver);
            let with = query.with.iter().map(|name| self.names.principals(name, budget)).collect::<Result<_, _>>()?;
            let (without, assumed) =
                (self.names.coalition(&query.without, budget)?, self.names.coalition(&query.assumed, budget)?);
            if kind != Kind::Coalitions && !query.assumed.is_empty() {
                return Err(solver::Error::Invalid(vec![Diagnostic::error(
                    "usage",
                    "`assume` is for coalitions only",
                )]));
            }
            solver.search(
                outcome,
                &solver::Query {
                    kind,
                    max_size: query.max_size,
                    with,
                    without,
                    assumed,
                    patterns,
                    merges: query.merges,
                    ..Default::default()
                },
            )
        })
    }
}
