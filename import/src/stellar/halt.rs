//! The outcome `halt`: no quorum is left.

use authlens_grammar::write::{Code, Name};
use hashbrown::HashMap;

use super::author::{Asked, Author, all_of};
use super::trust::Trust;

pub(super) fn declare(author: &mut Author, trust: &Trust) {
    author.section(&[
        "A node is down if it stops, or if too much of its quorum set is down. Every quorum contains one that lies inside",
        "a component of the core, so no other node counts.",
    ]);
    let (network, mut all) = (author.network, Vec::new());
    for component in &trust.core {
        let down: HashMap<usize, Name> = component.iter().map(|&node| (node, author.about(node, "is down"))).collect();
        for (node, set) in network.quorum_sets(component) {
            let set = set.blocking().given(&|validator| (!down.contains_key(&validator)).then_some(true));
            let is_lost = author.threshold(&set, Asked::IsLost, &|validator| Code::new("$", &[&down[&validator]]));
            let actor = author.actors[node].clone();
            author.declare("stage $ = $ or $", &[&down[&node], &actor, &is_lost], network.nodes[node].span);
            all.push(down[&node].clone());
        }
    }
    author.declare("outcome halt = $", &[&all_of(all)], network.span);
}
