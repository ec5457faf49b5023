//! Asks the solver who it takes.

use std::collections::HashMap;
use std::sync::Arc;

use authlens_api::resolved::{
    ActorSet, Analysis, Budget, Error, Query, Scenario, Validated, disk_loader, read_members,
};
use authlens_grammar::model::{ActorId, Id, OutcomeId};
use authlens_grammar::{Extras, Root};

use crate::action::Verdict;

const MOST_COALITIONS: usize = 1000;

pub(crate) struct Solved {
    analysis: Analysis,
    outcomes: HashMap<String, OutcomeId>,
    people: ActorSet,
    reviewers: ActorSet,
}

impl Solved {
    pub(crate) fn new(text: String, budget: &Arc<Budget>) -> Result<Self, Error> {
        let root = Root::Text { name: "audit.auth".to_owned(), bytes: text.into_bytes() };
        let program = authlens_grammar::read(root, &disk_loader());
        let model = authlens_grammar::check(&program, &Extras::default());
        let model = model.map_err(|failure| {
            Error::Internal(format!("the audit's model is not valid: {}", Error::Invalid(failure.diagnostics)))
        })?;
        let is_standard = |span: authlens_grammar::Span| model.sources.is_standard(span.file);
        let users = model
            .classes
            .items()
            .iter()
            .filter(|class| is_standard(class.name.span) && model.sources.snippet(class.name.span) == "user");
        let reviewers = model.groups.iter().find(|(_, group)| group.name.text == "reviewers");
        Ok(Solved {
            people: ActorSet::from_ranges(users.map(|class| class.actors.clone())),
            reviewers: reviewers.map_or(Ok(ActorSet::default()), |(group, _)| {
                read_members(&model, budget, |reader| reader.group(group))
            })?,
            outcomes: model.outcomes.iter().map(|(id, outcome)| (outcome.name.text.clone(), id)).collect(),
            analysis: Validated::new(&Arc::new(model), budget)?
                .analyze(&Scenario { config: Id::new(0), overrides: Vec::new() }, budget.clone())?,
        })
    }

    /// The verdict of the outcome's easiest coalitions, and those coalitions.
    pub(crate) fn easiest(&self, outcome: &str) -> Result<(Verdict, Vec<Vec<String>>), Error> {
        let &outcome = self
            .outcomes
            .get(outcome)
            .ok_or_else(|| Error::Internal(format!("the audit's model lacks `{outcome}`")))?;
        let left_out = [self.people.union(&self.reviewers), self.people.clone(), ActorSet::default()];
        for (verdict, without) in Verdict::ALL.into_iter().zip(left_out) {
            let listing = self.analysis.search(outcome, &Query { without, ..Query::default() })?.first(MOST_COALITIONS);
            if let Some(stopped) = listing.stopped {
                return Err(stopped.into());
            }
            if !listing.sets.is_empty() {
                let names = |set: &Vec<ActorId>| {
                    let (agents, others): (Vec<ActorId>, Vec<ActorId>) =
                        set.iter().partition(|&&actor| !self.people.contains(actor));
                    agents.iter().chain(&others).map(|&actor| self.analysis.model().actor_name(actor)).collect()
                };
                return Ok((verdict, listing.sets.iter().map(names).collect()));
            }
        }
        Ok((Verdict::Impossible, Vec::new()))
    }
}
