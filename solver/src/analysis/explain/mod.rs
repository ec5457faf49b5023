//! Why a coalition realises an outcome, or what stops it.
//!
//! The solver finds the state and the members. The reasons come from the plain evaluator, which also rechecks
//! what the solver found: `reasons` records them as a graph, and `outline` lays that out as a tree.

mod actors;
mod membership;
mod outline;
mod reasons;
mod runs;
mod step;
mod symmetry;

use std::collections::BTreeMap;

use authlens_grammar::Diagnostic;
use authlens_grammar::model::{AssertionId, Claim, OutcomeId, Value, VariableId, VariableKind};

pub(super) use runs::runs_relied_on;
pub use runs::{Change, Run, RunStep};
pub use step::{Argument, Detail, Reason, Repeat, Step, Tree};

use super::{Analysis, Counterexample, Kind, Query, Sizes, Witness};
use crate::budget::Meter;
use crate::check::Situation;
use crate::circuit::Input;
use crate::error::{Error, Halt, Stopped};
use crate::instance::ActorSet;
use crate::state::State;
use reasons::Reasons;

/// Why a counterexample breaks its claim, in the counterexample's state.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// How the coalition realises the outcome; for `can` and `survives`, what stops it.
    pub outcome: Tree,
    /// For `needs`, what of the right side the coalition does not meet.
    pub unmet: Option<Tree>,
}

/// The answer for one coalition and one outcome.
#[derive(Clone, Debug)]
pub struct Account {
    /// `None` if a smallest was asked for, and there is none.
    pub coalition: Option<ActorSet>,
    pub finding: Finding,
    /// The sizes and the state that the tree speaks of.
    pub sizes: Sizes,
    pub state: State,
    pub tree: Tree,
    /// The innermost stage that stops the coalition, or without one the route or outcome.
    pub stop: Option<Step>,
}

#[derive(Clone, Debug)]
pub enum Finding {
    Enough(Witness),
    /// These are the fewest to add in any state, and the witness is for the coalition with them.
    Short(ActorSet, Witness),
    /// No coalition is enough, and the tree is that of everyone together.
    Unrealisable,
    /// The coalition is not enough, and the budget ran out in the search for members to add.
    Unfinished(Stopped),
}

impl Analysis {
    /// `None` at sizes too large to spell out.
    pub fn explain_failure(
        &self,
        assertion: AssertionId,
        found: &Counterexample,
    ) -> Result<Option<Explanation>, Error> {
        if let Some(open) = &self.open {
            return self
                .at_small_sizes(open, &found.sizes)?
                .map_or(Ok(None), |it| it.explain_failure(assertion, found));
        }
        let claim = self.model().assertions[assertion].claim;
        let named: ActorSet = found.members.iter().copied().collect();
        let coalition = if matches!(claim, Claim::Survives(_)) { self.everyone().difference(&named) } else { named };
        let meter = &mut Meter::new(&self.budget);
        let situation = self.situation(&found.state, &found.attributes, &coalition);
        let situation = Situation { has_dropouts: matches!(claim, Claim::Survives(_)), ..situation };
        let outcome = Reasons::new(situation, meter).of_outcome(found.outcome)?.tree(Detail::Brief, meter)?;
        let Claim::Needs(needed) = claim else { return Ok(Some(Explanation { outcome, unmet: None })) };
        let unmet = Reasons::new(situation, meter).of_needed(needed, found.outcome)?;
        Ok(Some(Explanation { outcome, unmet: Some(unmet.tree(Detail::Brief, meter)?) }))
    }

    /// All the steps by which a counterexample's coalition realises its outcome.
    pub(super) fn realisation(&self, found: &Counterexample) -> Result<Tree, Halt> {
        let (coalition, meter) = (found.members.iter().copied().collect(), &mut Meter::new(&self.budget));
        let reasons = Reasons::new(self.situation(&found.state, &found.attributes, &coalition), meter);
        reasons.of_outcome(found.outcome)?.tree(Detail::Full, meter)
    }

    /// Explains `coalition`, or without one the first of the smallest that suffice.
    ///
    /// `attributes` replace the outcome's own, and of two values for one the last counts. Wherever the model names the
    /// outcome, it keeps its declared attributes.
    pub fn explain(
        &self,
        outcome: OutcomeId,
        attributes: &[(VariableId, Value)],
        coalition: Option<&ActorSet>,
        detail: Detail,
    ) -> Result<Account, Error> {
        let attributes = &Vec::from_iter(BTreeMap::from_iter(attributes.iter().copied()));
        for &(attribute, value) in attributes {
            let variable = &self.model().variables[attribute];
            let (low, high) = variable.ty.bounds();
            let fits = variable.kind == VariableKind::Attribute && (low..=high).contains(&value);
            assert!(fits, "`{}` is no attribute that can be {value}", variable.name.text);
        }
        if let Some(open) = &self.open {
            return self.explain_open(open, (outcome, attributes), coalition, detail);
        }
        let witnesses = self.witnesses_with(outcome, attributes, Kind::Coalitions)?.without_runs();
        let witness = |members: &ActorSet| witnesses.of(&members.iter().collect::<Vec<_>>());
        let account =
            |coalition: Option<&ActorSet>, finding| self.account(outcome, attributes, coalition, finding, detail);
        let mut fallback = None;
        if let Some(given) = coalition {
            if let Some(witness) = witness(given)? {
                return account(coalition, Finding::Enough(witness));
            }
            // Once a budget has run out there is no time for a tree, so one is made beforehand.
            if self.budget.is_tight() {
                fallback = Some(account(coalition, Finding::Unfinished(Stopped::Timeout))?);
            }
        }
        let completed = || {
            let given = coalition.cloned().unwrap_or_default();
            let Some(added) = self.fewest_to_add(outcome, attributes, &given)? else {
                return account(coalition, Finding::Unrealisable);
            };
            let witness = witness(&given.union(&added))?.ok_or_else(|| self.disagreement(outcome))?;
            match coalition {
                Some(_) => account(coalition, Finding::Short(added, witness)),
                None => account(Some(&added), Finding::Enough(witness)),
            }
        };
        match (completed(), fallback) {
            (Err(Error::Stopped(stopped)), Some(known)) => {
                Ok(Account { finding: Finding::Unfinished(stopped), ..known })
            }
            (result, _) => result,
        }
    }

    fn situation<'s>(
        &'s self,
        state: &'s State,
        attributes: &'s [(VariableId, Value)],
        coalition: &'s ActorSet,
    ) -> Situation<'s> {
        Situation::new(&*self.finder, state, coalition).varying(attributes)
    }

    fn everyone(&self) -> &ActorSet {
        self.instance.everyone()
    }

    fn fewest_to_add(
        &self,
        outcome: OutcomeId,
        attributes: &[(VariableId, Value)],
        given: &ActorSet,
    ) -> Result<Option<ActorSet>, Error> {
        let mut search = self.search_with(outcome, attributes, &Query::default())?;
        let is_in =
            |input: Input| matches!(input, Input::Member(member) if given.contains(search.members[member.index()]));
        search.root = search.circuit.assign(search.root, |input| is_in(input).then_some(true));
        let listing = search.first(1);
        match listing.stopped {
            Some(stopped) => Err(stopped.into()),
            None => Ok(listing.sets.first().map(|set| set.iter().copied().collect())),
        }
    }

    fn account(
        &self,
        outcome: OutcomeId,
        attributes: &[(VariableId, Value)],
        coalition: Option<&ActorSet>,
        finding: Finding,
        detail: Detail,
    ) -> Result<Account, Error> {
        let state = match &finding {
            Finding::Enough(witness) | Finding::Short(_, witness) => witness.state.clone(),
            Finding::Unrealisable | Finding::Unfinished(_) => self.compiler().base_state(),
        };
        let members = coalition.filter(|_| !matches!(finding, Finding::Unrealisable)).unwrap_or(self.everyone());
        let meter = &mut Meter::new(&self.budget);
        let graph =
            Reasons::new(self.situation(&state, attributes, members), meter).opening(detail).of_outcome(outcome)?;
        let tree = graph.tree(detail, meter)?;
        let longest = tree.runs.iter().map(|run| run.steps.len()).max().unwrap_or(0);
        if let Detail::RunStep(number) = detail
            && !(1..=longest).contains(&number)
            && !matches!(finding, Finding::Unfinished(_))
        {
            let error = Diagnostic::error("unknown-step", format!("the explanation has no step {number} of a run"));
            let help = match longest {
                0 => "only a coalition that realises the outcome by some actions has steps to open".to_owned(),
                _ => format!("its steps are numbered from 1 to {longest}"),
            };
            return Err(Error::Invalid(vec![error.help(help)]));
        }
        let mut is_confirmed = tree.holds == matches!(finding, Finding::Enough(_));
        let stop = match &finding {
            Finding::Enough(_) => None,
            Finding::Short(added, _) => {
                let completed = members.union(added);
                let mut evaluator = symmetry::evaluator(self.situation(&state, attributes, &completed), meter);
                is_confirmed &= evaluator.realises(outcome)?;
                Some(graph.stop(|fact| evaluator.establishes(fact))?)
            }
            Finding::Unrealisable | Finding::Unfinished(_) => Some(graph.stop(|_| Ok::<_, Halt>(true))?),
        };
        if !is_confirmed {
            return Err(self.disagreement(outcome));
        }
        Ok(Account { coalition: coalition.cloned(), finding, sizes: Sizes::new(), state, tree, stop })
    }

    fn disagreement(&self, outcome: OutcomeId) -> Error {
        let name = &self.model().outcomes[outcome].name.text;
        Error::Internal(format!("the search and the evaluator disagree about `{name}`"))
    }
}
