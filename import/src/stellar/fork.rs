//! The outcomes `fork` and `fork_core`: two sets of honest nodes are each a quorum, with the votes of the faulty ones.
//!
//! State is what makes the question hard, so only the nodes that need a side get one.

use std::collections::BTreeMap;

use authlens_grammar::write::{Code, Name};
use hashbrown::HashMap;
use itertools::Itertools;

use super::author::{Asked, Author, all_of, any_of};
use super::network::Network;
use super::quorum_set::QuorumSet;
use super::trust::Trust;

/// For each node, the condition that it is an honest member of a side.
type Sides = HashMap<usize, Name<'static>>;

pub(super) fn declare(author: &mut Author, trust: &Trust) {
    let core = trust.core.iter().flatten().copied().sorted().collect_vec();
    let mut ways = vec![Code::new("fork_core", &[])];
    let is_core_split = if let Some(set) = symmetric(author.network, &core).filter(|_| core == trust.sided) {
        author.section(&[
            "The core has one quorum set. Two sides can both meet `t` of `n` items if `2t - n` of those serve both, as a",
            "faulty node does.",
        ]);
        threshold(author, &set.splitting().given(&|_| None), Asked::IsSplit, &HashMap::new())
    } else {
        let sides = sides(author, &trust.sided);
        if core != trust.sided {
            ways = vec![split(&sides, &trust.sided)];
        }
        split(&sides, &core)
    };
    author.declare("outcome fork_core = $", &[&is_core_split], author.network.span);
    if !trust.followers.is_empty() {
        author.section(&[
            "The network goes on without these followers. Each splits off once the faulty nodes give it a quorum, alone or",
            "with the nodes that it trusts and that trust it.",
        ]);
    }
    ways.extend(trust.followers.iter().map(|component| splits_off(author, component)));
    author.declare("outcome fork = $", &[&any_of(ways)], author.network.span);
}

/// The quorum set that all the nodes have, if [`QuorumSet::splitting`] says just who can split them.
fn symmetric(network: &Network, nodes: &[usize]) -> Option<QuorumSet> {
    let set = network.quorum_sets(nodes).map(|(_, set)| set).all_equal_value().ok()?.given(&|_| None);
    let listed = set.listed();
    let lists_own_once = listed.iter().all_unique() && listed.iter().all(|node| nodes.binary_search(node).is_ok());
    // With an item to spare, a minimal splitting set does not meet the set alone, so each side has an honest node.
    (lists_own_once && set.threshold < set.items()).then_some(set)
}

/// Declares the nodes' sides, and `is_quorum`.
fn sides(author: &mut Author, nodes: &[usize]) -> Sides {
    let (network, mut sides, mut backs) = (author.network, Sides::new(), HashMap::new());
    if nodes.is_empty() {
        return sides;
    }
    author.section(&["In a fork, an honest node backs its own side. Any other backs both if it is in the coalition."]);
    for &node in nodes {
        let [is_honest, side, joins, stage] = ["is honest", "is on", "joins", "backs"].map(|it| author.about(node, it));
        let (actor, place) = (author.actors[node].clone(), network.nodes[node].span);
        // One state of three values would need a constraint, which ties the ways to fork together for the solver.
        author.declare("state $: bool", &[&is_honest], place);
        author.declare("state $: left | right", &[&side], place);
        author.declare("condition $(side: left | right) = $ and $ == side", &[&joins, &is_honest, &side], place);
        let template = "stage $(side: left | right) = $(side) or not $ and $";
        author.declare(template, &[&stage, &joins, &is_honest, &actor], place);
        sides.insert(node, joins);
        backs.insert(node, Code::new("$(side)", &[&stage]));
    }
    let mut demands = Vec::new();
    for (set, members) in by_quorum_set(network, nodes) {
        let is_backed = threshold(author, &set.given(&|_| None), Asked::Backs, &backs);
        demands.push(Code::new("($ implies $)", &[&some_on(&sides, &members, "side"), &is_backed]));
    }
    author.declare("stage is_quorum(side: left | right) = $", &[&all_of(demands)], network.span);
    sides
}

/// Each side is a quorum, and has one of these nodes.
fn split(sides: &Sides, nodes: &[usize]) -> Code {
    if sides.is_empty() {
        return Code::new("false", &[]);
    }
    let [left, right] = ["left", "right"].map(|side| some_on(sides, nodes, side));
    Code::new("($) and ($) and is_quorum(left) and is_quorum(right)", &[&left, &right])
}

fn some_on(sides: &Sides, nodes: &[usize], side: &'static str) -> Code {
    any_of(nodes.iter().map(|node| Code::new("$($)", &[&sides[node], &Code::new(side, &[])])).collect())
}

/// Declares that faulty nodes complete a quorum in the component. Nodes with one quorum set can all be in it if one can.
fn splits_off(author: &mut Author, component: &[usize]) -> Code {
    let (network, first) = (author.network, component[0]);
    let classes = by_quorum_set(network, component);
    let body = if let [(set, _)] = classes[..] {
        let rest = set.given(&|node| component.binary_search(&node).is_ok().then_some(true));
        threshold(author, &rest, Asked::IsMet, &HashMap::new())
    } else {
        let (mut states, mut votes) = (Vec::new(), HashMap::new());
        for (_, members) in &classes {
            let state = author.about(members[0], "is misled");
            author.declare("state $: bool", &[&state], network.nodes[members[0]].span);
            votes.extend(members.iter().map(|&node| (node, Code::new("$ or $", &[&state, &author.actors[node]]))));
            states.push(state);
        }
        let demands = classes.iter().zip(&states).map(|((set, _), state)| {
            Code::new("($ implies $)", &[state, &threshold(author, &set.given(&|_| None), Asked::IsMet, &votes)])
        });
        let demands = all_of(demands.collect());
        Code::new("($) and $", &[&any_of(states), &demands])
    };
    let name = author.about(first, if component.len() == 1 { "splits off" } else { "or a peer splits off" });
    author.declare("stage $ = $", &[&name, &body], network.nodes[first].span);
    Code::new("$", &[&name])
}

/// A node that is not among the `votes` votes only if it is faulty.
fn threshold(author: &mut Author, set: &QuorumSet, asked: Asked, votes: &HashMap<usize, Code>) -> Code {
    let vote = |node: usize| votes.get(&node).cloned().unwrap_or_else(|| Code::new("$", &[&author.actors[node]]));
    let votes: HashMap<usize, Code> = set.listed().into_iter().map(|node| (node, vote(node))).collect();
    author.threshold(set, asked, &|node| votes[&node].clone())
}

/// Each different quorum set, with the nodes that have it.
fn by_quorum_set<'n>(network: &'n Network, nodes: &'n [usize]) -> Vec<(&'n QuorumSet, Vec<usize>)> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    network.quorum_sets(nodes).for_each(|(node, set)| classes.entry(set).or_default().push(node));
    classes.into_iter().sorted_by_key(|(_, members)| members[0]).collect()
}
