//! Replays a counterexample on the model itself.

use authlens_grammar::model::{ActorId, AssertionId, Claim, OutcomeId, Value, VariableId};

use super::evaluate::Evaluator;
use super::runs::Guide;
use super::scope::{Scope, Situation};
use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::ActorSet;
use crate::state::State;

/// What is said to break a claim.
pub(crate) struct Evidence<'a> {
    pub(crate) outcome: OutcomeId,
    pub(crate) state: &'a State,
    /// Those that a `*` claim varied.
    pub(crate) attributes: &'a [(VariableId, Value)],
    /// The coalition, or for `survives` those that drop out.
    pub(crate) members: &'a [ActorId],
}

pub(crate) fn breaks(
    guide: &dyn Guide,
    assertion: AssertionId,
    evidence: Evidence,
    meter: &mut Meter,
) -> Result<bool, Halt> {
    let Evidence { outcome, state, attributes, members } = evidence;
    let instance = guide.instance();
    let assertion = &instance.model().assertions[assertion];
    let named: ActorSet = members.iter().copied().collect();
    let (coalition, claimed) = match assertion.claim {
        Claim::Survives(_) => (instance.everyone().difference(&named), ActorSet::default()),
        Claim::Can(set) | Claim::Cannot(set) => (named, instance.closed_members(set, meter)?),
        Claim::Needs(_) => (named, ActorSet::default()),
    };
    let situation = Situation::new(guide, state, &coalition).varying(attributes);
    let has_dropouts = matches!(assertion.claim, Claim::Survives(_));
    let mut evaluator = Evaluator::new(Situation { has_dropouts, ..situation }, meter);
    let scope = Scope::of(evaluator.request(outcome));
    if !evaluator.state_is_admissible()? || !assertion.when.map_or(Ok(true), |when| evaluator.holds(when, &scope))? {
        return Ok(false);
    }
    let realises = evaluator.realises(outcome)?;
    Ok(match assertion.claim {
        Claim::Needs(needed) => realises && !evaluator.holds(needed, &Scope { in_person: true, ..scope })?,
        Claim::Cannot(_) => realises && coalition.difference(&claimed).is_empty(),
        Claim::Can(_) => !realises && coalition == claimed,
        Claim::Survives(dropouts) => !realises && members.len() as u64 <= dropouts,
    })
}
