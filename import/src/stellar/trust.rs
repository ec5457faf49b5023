//! The structure of the graph that has an edge from each node to every validator that it lists.
//!
//! A minimal quorum lies inside one strongly connected component of it. So does a minimal side of a fork.

use std::collections::VecDeque;

use hashbrown::HashSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, IntoNeighbors, Reversed, Visitable, Walker};

use super::network::Network;

type Graph = DiGraph<(), (), usize>;

/// Each list of nodes is in the order of the file.
pub(super) struct Trust {
    /// For each node, whether it is in some quorum.
    pub(super) is_satisfiable: Vec<bool>,
    /// For each node, whether a quorum set lists it.
    pub(super) is_listed: Vec<bool>,
    /// Of the satisfiable nodes' components, those that contain a quorum.
    pub(super) core: Vec<Vec<usize>>,
    /// The components that fork the network whenever faulty nodes complete a quorum in them. For each there is a node
    /// that it does not list, in a quorum that has none of its members. What is honest of that is the other side.
    pub(super) followers: Vec<Vec<usize>>,
    /// The other nodes with a quorum set, and all that the core depends on. A fork must say on which side each is.
    pub(super) sided: Vec<usize>,
}

impl Trust {
    pub(super) fn of(network: &Network) -> Self {
        let count = network.nodes.len();
        let mut graph = Graph::default();
        // The loops make the nodes, and count each among those that its component lists.
        graph.extend_with_edges((0..count).map(|node| (node, node)));
        let mut is_listed = vec![false; count];
        for node in 0..count {
            for validator in network.listed_by(node).into_iter().unique() {
                is_listed[validator] = true;
                graph.add_edge(node.into(), validator.into(), ());
            }
        }
        let is_satisfiable = largest_quorum(network, &graph, |_, _| true);
        let core = core(network, &graph, &is_satisfiable);

        let mut is_sided = vec![false; count];
        reached(&graph, core.iter().flatten()).for_each(|node| is_sided[node] = true);
        let mut followers = Vec::new();
        let (in_all, mut so_far) = (is_satisfiable.iter().filter(|&&is_so| is_so).count(), 0);
        for component in components(&graph) {
            let own = component.iter().filter(|&&node| is_satisfiable[node]).count();
            let listed = component.iter().flat_map(|&node| graph.neighbors(node.into())).map(NodeIndex::index);
            let listed: HashSet<usize> = listed.filter(|&node| is_satisfiable[node]).collect();
            // Satisfiable nodes have a quorum without the component if it has none of them, or they do not depend on it.
            // Those before it do not, which mostly saves the search.
            let independent =
                || in_all - reached(Reversed(&graph), &component).filter(|&it| is_satisfiable[it]).count();
            let others = listed.len() - own;
            if own == 0 && others < in_all || own > 0 && (others < so_far || others < independent()) {
                followers.push(component);
            } else {
                component.iter().for_each(|&node| is_sided[node] = true);
            }
            so_far += own;
        }
        let has_quorum_set = |node: usize| network.nodes[node].quorum_set.is_some();
        followers.retain(|component| has_quorum_set(component[0]));
        followers.sort_unstable();
        let sided = (0..count).filter(|&node| is_sided[node] && has_quorum_set(node)).collect();
        Trust { is_satisfiable, is_listed, core, followers, sided }
    }
}

/// The nodes, and all that they lead to.
fn reached<'n, G>(graph: G, nodes: impl IntoIterator<Item = &'n usize>) -> impl Iterator<Item = usize>
where
    G: IntoNeighbors<NodeId = NodeIndex<usize>> + Visitable,
{
    let mut search = Dfs::empty(graph);
    search.stack.extend(nodes.into_iter().copied().map(NodeIndex::new));
    search.iter(graph).map(NodeIndex::index)
}

/// Each comes after those that it lists.
fn components(graph: &Graph) -> impl Iterator<Item = Vec<usize>> {
    kosaraju_scc(graph).into_iter().map(|component| component.into_iter().map(NodeIndex::index).sorted().collect())
}

fn core(network: &Network, graph: &Graph, is_satisfiable: &[bool]) -> Vec<Vec<usize>> {
    let is_kept = |edge| graph.edge_endpoints(edge).is_some_and(|(node, _)| is_satisfiable[node.index()]);
    let graph = graph.filter_map(|_, _| Some(()), |edge, _| is_kept(edge).then_some(()));
    let mut all = components(&graph).sorted().collect_vec();
    let mut component_of = vec![0; is_satisfiable.len()];
    for (number, component) in all.iter().enumerate() {
        component.iter().for_each(|&node| component_of[node] = number);
    }
    let is_in_quorum = largest_quorum(network, &graph, |node, validator| {
        is_satisfiable[node] && component_of[node] == component_of[validator]
    });
    all.retain(|component| component.iter().any(|&node| is_in_quorum[node]));
    all
}

/// For each node, whether it is in some quorum, if a node hears only the validators that it `counts`.
fn largest_quorum(network: &Network, graph: &Graph, counts: impl Fn(usize, usize) -> bool) -> Vec<bool> {
    let mut remains = vec![true; network.nodes.len()];
    let (mut is_waiting, mut waiting) = (remains.clone(), VecDeque::from_iter(0..remains.len()));
    while let Some(node) = waiting.pop_front() {
        is_waiting[node] = false;
        let votes = |validator: usize| remains[validator] && counts(node, validator);
        if !network.nodes[node].quorum_set.as_ref().is_some_and(|set| set.is_met_by(&votes)) {
            remains[node] = false;
            let listing = graph.neighbors_directed(node.into(), petgraph::Incoming).map(NodeIndex::index);
            waiting.extend(listing.filter(|&other| remains[other] && !std::mem::replace(&mut is_waiting[other], true)));
        }
    }
    remains
}
