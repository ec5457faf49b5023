//! The state in which a given set breaks a claim, and its replay on the model.

use authlens_grammar::model::{ActorId, Claim, OutcomeId, RouteId, Value, VariableId};

use crate::analysis::Sizes;
use crate::analysis::explain::Run;
use crate::analysis::witness::what_matters;
use crate::budget::Meter;
use crate::check::Evidence;
use crate::circuit::{Atom, Circuit, Input, Node};
use crate::claim::{Case, GroundClaim, varied_attributes};
use crate::compile::Way;
use crate::constraint::Constraint;
use crate::decide;
use crate::error::{Halt, Stopped};
use crate::instance::Instance;
use crate::state::State;

/// This many outcomes are tried for a failure at their declared amounts.
const MOST_DECLARED: usize = 64;

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub outcome: OutcomeId,
    /// The least at which the claim fails. Empty without an open class.
    pub sizes: Sizes,
    pub state: State,
    /// The attributes that a `*` claim varied, in declaration order.
    pub attributes: Vec<(VariableId, Value)>,
    /// The part of the state, and of those attributes, that the failure depends on.
    pub matters: Vec<Constraint>,
    /// For `needs` and `cannot`, the route that the coalition takes.
    pub route: Option<RouteId>,
    /// The coalition, or for `survives` those that drop out.
    pub members: Vec<ActorId>,
    /// For `needs` and `cannot`, a shortest run for each `eventually` that the coalition relies on.
    pub runs: Vec<Run>,
    /// The budget that ran out in the search for a smaller set.
    pub stopped: Option<Stopped>,
}

impl Counterexample {
    pub(crate) fn evidence(&self) -> Evidence<'_> {
        Evidence { outcome: self.outcome, state: &self.state, attributes: &self.attributes, members: &self.members }
    }

    /// For one of `outcomes`, which are among those of `case`. `None`: the members break the claim in no state.
    pub(super) fn find(
        claim: &GroundClaim,
        case: &Case,
        outcomes: &[OutcomeId],
        members: Vec<ActorId>,
        base: &State,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Halt> {
        let model = claim.instance.model();
        let roots = [case.selected, case.when, case.realised, case.needed];
        let roots: Vec<Node> = roots.into_iter().chain(case.ways.iter().map(|way| way.1)).collect();
        let is_in = |actor| members.binary_search(&actor).is_ok() != matches!(claim.claim, Claim::Survives(_));
        let (mut circuit, roots) = case.cone.for_coalition(&roots, is_in);
        let reasons: Vec<Way> = match claim.claim {
            Claim::Can(_) | Claim::Survives(_) => vec![(None, circuit.dual(roots[2]))],
            Claim::Needs(_) | Claim::Cannot(_) => {
                case.ways.iter().map(|way| way.0).zip(roots[4..].iter().copied()).collect()
            }
        };
        let (unmet, any_reason) = (circuit.dual(roots[3]), circuit.or(reasons.iter().map(|reason| reason.1)));
        let fails = circuit.and([roots[0], any_reason, unmet]);

        let is_routed = model.outcomes[outcomes[0]].body.is_none();
        let varied = varied_attributes(model, &model.assertions[claim.assertion]);
        let varied: Vec<VariableId> = varied.into_iter().filter(|_| is_routed).collect();
        let Some((outcome, state)) = choose(&claim.instance, &circuit, fails, outcomes, &varied, base, meter)? else {
            return Ok(None);
        };
        for (route, reason) in reasons {
            let failure = circuit.and([roots[1], reason, unmet]);
            if let Some(matters) = what_matters(model, &circuit, failure, &state, meter)? {
                let attributes = varied.iter().map(|&id| (id, state.value(model, id))).collect();
                let (runs, stopped, sizes) = Default::default();
                return Ok(Some(Counterexample {
                    outcome,
                    sizes,
                    state,
                    attributes,
                    matters,
                    route,
                    members,
                    runs,
                    stopped,
                }));
            }
        }
        Ok(None)
    }
}

/// An outcome, and values for the state and the `varied` attributes, with which `fails` holds. A failure at an
/// outcome's declared amounts is the easiest to follow, so it comes first.
fn choose(
    instance: &Instance,
    circuit: &Circuit,
    fails: Node,
    outcomes: &[OutcomeId],
    varied: &[VariableId],
    base: &State,
    meter: &mut Meter,
) -> Result<Option<(OutcomeId, State)>, Halt> {
    for &outcome in outcomes.iter().take(if varied.is_empty() { 0 } else { MOST_DECLARED }) {
        meter.tick(circuit.len())?;
        let declared = |variable| instance.value(variable, Some(outcome));
        let (rest, roots) = circuit.restrict(&[fails], |input| match input {
            Input::State(atom, holds) if varied.contains(&atom.variable) => {
                Some((declared(atom.variable) >= atom.at_least) == holds)
            }
            _ => None,
        });
        if let Some(mut found) = decide::satisfy(&rest, &[(roots[0], true)], meter)? {
            found.atoms.extend(varied.iter().map(|&variable| (Atom { variable, at_least: declared(variable) }, true)));
            return Ok(Some((outcome, base.with(instance.model(), &found.atoms))));
        }
    }
    let found = decide::satisfy(circuit, &[(fails, true)], meter)?;
    Ok(found.map(|found| (outcomes[0], base.with(instance.model(), &found.atoms))))
}
