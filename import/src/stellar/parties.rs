//! A principal for each validator, or for each organisation with a role for each of its validators.

use authlens_grammar::source::Sources;
use authlens_grammar::write::{Code, Declaration, Name, Notes};
use hashbrown::HashSet;
use itertools::Itertools;

use super::author::Author;
use super::network::Network;
use super::organizations::Organization;
use super::trust::Trust;
use crate::imported::cite;

/// Starts the model.
pub(super) fn declare<'a>(
    sources: &'a Sources,
    network: &'a Network,
    trust: &Trust,
    organizations: &[Organization],
) -> Author<'a> {
    let mut author = Author::new(sources, network);
    let owned: HashSet<usize> = organizations.iter().flat_map(|it| &it.nodes).copied().collect();
    let owners = name_all(&mut author, organizations, &owned);
    let is_declared = |&node: &usize| trust.is_listed[node] || network.nodes[node].quorum_set.is_some();

    author.writer.declare(&Declaration::Import("stellar"), &Notes::default());
    author.writer.blank_line();
    for (position, node) in network.nodes.iter().enumerate().filter(|(position, _)| is_declared(position)) {
        let kind = Code::new(if owned.contains(&position) { "role" } else { "principal" }, &[]);
        let template = if trust.is_satisfiable[position] { "$ $" } else { "$ $ when unknown_can_vote" };
        let notes = Notes { doc: node.name.as_deref(), ..cite(sources, node.span) };
        author.writer.code(template, &[&kind, &author.actors[position]], &notes);
    }
    for (organization, owner) in organizations.iter().zip(owners) {
        let nodes = organization.nodes.iter().copied().filter(is_declared).collect_vec();
        if !nodes.is_empty() {
            let roles = Code::set(nodes.iter().map(|&node| &author.actors[node]));
            author.writer.blank_line();
            author.declare("principal $", &[&owner], organization.span);
            author.declare("control $ by $", &[&roles, &owner], organization.span);
        }
    }
    author
}

/// Names the nodes, and gives the organisations' names. Those that answers show have the first choice.
fn name_all(author: &mut Author, organizations: &[Organization], owned: &HashSet<usize>) -> Vec<Name<'static>> {
    let nodes = &author.network.nodes;
    let wanted = nodes.iter().map(|node| &node.key).chain(organizations.iter().map(|it| &it.name)).collect_vec();
    let mut claimed = vec![None; wanted.len()];
    for position in (0..wanted.len()).sorted_by_key(|position| owned.contains(position)) {
        claimed[position] = author.names.claim(wanted[position]);
    }
    let names =
        claimed.into_iter().zip(wanted).map(|(name, wanted)| name.unwrap_or_else(|| author.names.fresh(wanted)));
    author.actors = names.collect();
    author.actors.split_off(nodes.len())
}
