//! What the model leaves out, or has to choose.

use authlens_grammar::Diagnostic;
use itertools::Itertools;

use super::network::Network;
use super::organizations::Organization;
use super::quorum_set::QuorumSet;
use super::trust::Trust;
use crate::imported::Assumptions;

/// A warning names at most so many.
const NAMED: usize = 8;

pub(super) fn about_nodes(network: &Network, trust: &Trust, assumptions: &mut Assumptions) {
    let mut warn = |code, claim, nodes| warn(assumptions, code, claim, keys(network, nodes));
    let all = || 0..network.nodes.len();
    let (unknown, unlisted) =
        all().filter(|&node| !trust.is_satisfiable[node]).partition(|&node| trust.is_listed[node]);
    warn(
        "not-seen",
        "a validator that the file puts in no quorum votes only in `with_unknown`, and never prevents a halt",
        unknown,
    );
    warn("not-modelled", "a node that is in no quorum, and that nobody lists, has no vote", unlisted);
    let inactive = trust.core.iter().flatten().copied().filter(|&node| network.nodes[node].is_inactive);
    warn(
        "not-modelled",
        "a core node runs, even if the file says that it is not active or not validating",
        inactive.collect(),
    );
    let repeating = all().filter(|&node| network.nodes[node].quorum_set.as_ref().is_some_and(repeats_a_validator));
    warn(
        "repeated-validator",
        "a validator counts twice for a node that lists it twice in one set",
        repeating.collect(),
    );
    if trust.core.is_empty() {
        let message = "the file describes the whole network, which then has no quorum and is halted already";
        assumptions.add(Diagnostic::warning("no-quorum", message));
    }
}

pub(super) fn about_organizations(
    network: &Network,
    trust: &Trust,
    organizations: &[Organization],
    assumptions: &mut Assumptions,
) {
    let mut owners = vec![Vec::new(); network.nodes.len()];
    for organization in organizations {
        organization.nodes.iter().for_each(|&node| owners[node].push(&organization.id));
    }
    let validators = |is_meant: &dyn Fn(usize) -> bool| {
        keys(network, (0..owners.len()).filter(|&node| trust.is_listed[node] && is_meant(node)).collect())
    };
    let mut warn = |code, claim, names| warn(assumptions, code, claim, names);
    warn("not-seen", "a validator in no organisation stands for itself", validators(&|node| owners[node].is_empty()));
    let shared = validators(&|node| owners[node].len() > 1);
    warn("odd-organization", "a validator in several organisations is controlled by each of them alone", shared);
    let disputed =
        validators(&|node| network.nodes[node].organization_id.as_ref().is_some_and(|id| !owners[node].contains(&id)));
    warn("odd-organization", "the organisations file is right where a validator's `organizationId` differs", disputed);
    let namesakes = organizations.iter().map(|organization| organization.name.as_str()).duplicates().collect();
    warn("odd-organization", "organisations with one name and different ids are different parties", namesakes);
}

fn repeats_a_validator(set: &QuorumSet) -> bool {
    set.validators.iter().tuple_windows().any(|(one, next)| one == next) || set.inner.iter().any(repeats_a_validator)
}

fn keys(network: &Network, nodes: Vec<usize>) -> Vec<&str> {
    nodes.into_iter().map(|node| network.nodes[node].key.as_str()).collect()
}

/// Adds the claim, if there is anything that it is about.
fn warn(assumptions: &mut Assumptions, code: &'static str, claim: &str, names: Vec<&str>) {
    if !names.is_empty() {
        let named = names.iter().take(NAMED).map(|name| format!("`{name}`")).join(", ");
        let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
        assumptions.add(Diagnostic::warning(code, format!("{claim} ({named}{more})")));
    }
}
