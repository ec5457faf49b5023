//! The smallest set that blocks an outcome in one state, where that is fewer than it takes in every state.

use authlens_grammar::model::{ActorId, OutcomeId};

use super::{Analysis, Kind, Listing, Query, Search, Witness, Witnesses};
use crate::budget::Meter;
use crate::error::Error;

#[derive(Clone, Debug)]
pub struct WorstState {
    pub set: Vec<ActorId>,
    /// An admissible state in which the outcome is realisable, but not without the set.
    pub witness: Witness,
}

/// It holds nothing for an outcome that reads no state.
pub struct WorstStateSearch(Option<Box<Searches>>);

struct Searches {
    in_one_state: Search,
    in_every_state: Search,
    witnesses: Witnesses,
    /// The query's list, unless it is empty, starts with a smallest blocker.
    lists_smallest: bool,
}

impl Analysis {
    /// The query's filters do not change the answer.
    pub fn worst_state(&self, outcome: OutcomeId, query: &Query) -> Result<WorstStateSearch, Error> {
        self.require_sizes("`blockers`")?;
        let reads_state = {
            let mut compiler = self.compiler();
            let requirement = compiler.outcome(outcome, &mut Meter::new(&self.budget))?;
            compiler.compiled().reads_state(requirement)
        };
        if !reads_state {
            return Ok(WorstStateSearch(None));
        }
        let search = |kind| self.search(outcome, &Query { kind, engine: query.engine, ..Query::default() });
        Ok(WorstStateSearch(Some(Box::new(Searches {
            in_one_state: search(Kind::WorstStateBlockers)?,
            in_every_state: search(Kind::Blockers)?,
            witnesses: self.witnesses(outcome, Kind::WorstStateBlockers)?,
            lists_smallest: query.kind == Kind::Blockers && query.with.is_empty() && query.without.is_empty(),
        }))))
    }
}

impl WorstStateSearch {
    /// The first such set, by size and then by members. `None`: no state is worse than all of them together.
    /// `listing` is the answer to the query, if that is known, and only saves work.
    pub fn find(self, listing: Option<&Listing>) -> Result<Option<WorstState>, Error> {
        let Some(searches) = self.0 else { return Ok(None) };
        let Searches { in_one_state, in_every_state, witnesses, lists_smallest } = *searches;
        let smallest_blocker = listing.filter(|_| lists_smallest).and_then(Listing::smallest_size);
        let budget = in_one_state.budget.clone();
        let meter = &mut Meter::new(&budget);
        let found = match smallest_blocker {
            // Where the outcome is realisable, it takes somebody to block it.
            Some(0 | 1) => None,
            Some(size) => in_one_state.at_most(size - 1).first_set(meter)?,
            None => match in_one_state.first_set(meter)? {
                Some(set) => in_every_state.at_most(set.len()).first_set(meter)?.is_none().then_some(set),
                None => None,
            },
        };
        let Some(set) = found else { return Ok(None) };
        let witness = witnesses.of(&set)?.ok_or_else(|| Error::Internal("a blocker blocks in no state".to_owned()))?;
        Ok(Some(WorstState { set, witness }))
    }
}
