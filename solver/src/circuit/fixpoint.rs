//! The least solution of some equations, as a circuit without cycles.

use hashbrown::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeFiltered, EdgeRef};

use super::{Circuit, Gate, Input, Member, Node, Numbered};
use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;

/// The unsolved nodes, each with an edge to those that it reads.
type Graph = DiGraph<Node, ()>;

/// What the pending inputs of a circuit stand for.
#[derive(Default)]
pub(crate) struct Equations {
    /// The right sides, by number. While one is missing, only a pending input can stand for it.
    pub(crate) bodies: Vec<Option<Node>>,
    /// The least solution of each node that reads a pending input, once it is known.
    pub(crate) solved: HashMap<Node, Node>,
}

/// `term` with every pending input replaced by its least solution.
pub(crate) fn solve<M: Member>(
    circuit: &mut Circuit<M>,
    equations: &mut Equations,
    term: Node,
    meter: &mut Meter,
) -> Result<Node, Halt> {
    let is_open = |equations: &Equations, node| circuit.reads_pending(node) && !equations.solved.contains_key(&node);
    if is_open(equations, term) {
        let mut graph = Graph::new();
        let mut vertices: HashMap<_, _> = HashMap::from([(term, graph.add_node(term))]);
        let mut next = 0;
        while let Some(&node) = graph.node_weight(NodeIndex::new(next)) {
            meter.tick(8 + circuit.operands(node).len())?;
            for read in reads(circuit, equations, node).filter(|&read| is_open(equations, read)) {
                let target = *vertices.entry(read).or_insert_with(|| graph.add_node(read));
                graph.add_edge(NodeIndex::new(next), target, ());
            }
            next += 1;
        }
        System::new(circuit, equations, &graph).solve(meter)?;
    }
    let solution = equations.solved.get(&term).copied().unwrap_or(term);
    assert!(!circuit.reads_pending(solution), "an equation is left unsolved");
    Ok(solution)
}

fn reads<'a, M: Member>(
    circuit: &'a Circuit<M>,
    equations: &Equations,
    node: Node,
) -> impl Iterator<Item = Node> + use<'a, M> {
    let body = match circuit.gate(node) {
        // A missing right side must not read as false.
        Gate::Input(Input::Pending(equation)) => {
            Some(equations.bodies[equation.number() as usize].expect("an equation is ground before it is solved"))
        }
        _ => None,
    };
    circuit.operands(node).iter().copied().chain(body)
}

/// Passes on whatever holds below it.
fn is_relay<M: Member>(circuit: &Circuit<M>, node: Node) -> bool {
    matches!(circuit.gate(node), Gate::Or | Gate::Input(_))
}

struct System<'s, M> {
    circuit: &'s mut Circuit<M>,
    equations: &'s mut Equations,
    /// A vertex is one node, or a cycle of relays, which all hold together: roles that can assume each other.
    graph: DiGraph<Vec<Node>, ()>,
    vertices: HashMap<Node, NodeIndex>,
    values: Vec<Node>,
}

impl<'s, M: Member> System<'s, M> {
    fn new(circuit: &'s mut Circuit<M>, equations: &'s mut Equations, open: &Graph) -> Self {
        let relays = EdgeFiltered::from_fn(open, |edge| is_relay(circuit, open[edge.source()]));
        let mut graph = DiGraph::new();
        let mut vertices = HashMap::new();
        for cycle in kosaraju_scc(&relays) {
            let vertex = graph.add_node(cycle.iter().map(|&member| open[member]).collect());
            vertices.extend(cycle.iter().map(|&member| (open[member], vertex)));
        }
        for edge in open.edge_references() {
            let (from, to) = (vertices[&open[edge.source()]], vertices[&open[edge.target()]]);
            if from != to {
                graph.add_edge(from, to, ());
            }
        }
        System { circuit, equations, values: vec![Node::FALSE; graph.node_count()], graph, vertices }
    }

    fn solve(mut self, meter: &mut Meter) -> Result<(), Halt> {
        let mut finished = vec![0; self.values.len()];
        let mut search = DfsPostOrder::empty(&self.graph);
        let mut clock = 0;
        for start in self.graph.node_indices().rev() {
            search.move_to(start);
            while let Some(vertex) = search.next(&self.graph) {
                clock += 1;
                finished[vertex.index()] = clock;
            }
        }
        for mut component in kosaraju_scc(&self.graph) {
            component.order_by_key(|vertex| finished[vertex.index()]);
            // Only these are read before they are written. In any state, each round but the last turns one
            // of them true or has nothing left to do.
            let is_feedback = |&vertex: &NodeIndex| {
                let mut readers = self.graph.neighbors_directed(vertex, petgraph::Incoming);
                component.len() > 1 && readers.any(|reader| finished[reader.index()] < finished[vertex.index()])
            };
            let feedback: Vec<NodeIndex> = component.iter().copied().filter(is_feedback).collect();
            for _ in 0..=feedback.len() {
                let before: Vec<Node> = feedback.iter().map(|vertex| self.values[vertex.index()]).collect();
                for &vertex in &component {
                    self.update(vertex, meter)?;
                }
                if feedback.iter().map(|vertex| self.values[vertex.index()]).eq(before) {
                    break;
                }
            }
        }
        self.equations.solved.extend(self.vertices.iter().map(|(&node, vertex)| (node, self.values[vertex.index()])));
        Ok(())
    }

    fn update(&mut self, vertex: NodeIndex, meter: &mut Meter) -> Result<(), Halt> {
        let nodes = &self.graph[vertex];
        let value = |read: Node| match self.vertices.get(&read) {
            Some(&other) if other == vertex => Node::FALSE,
            Some(other) => self.values[other.index()],
            None => self.equations.solved.get(&read).copied().unwrap_or(read),
        };
        let mut operands: Vec<Node> =
            nodes.iter().flat_map(|&node| reads(self.circuit, self.equations, node)).map(value).collect();
        meter.tick(4 + operands.len())?;
        self.values[vertex.index()] = match nodes[..] {
            [node] if !is_relay(self.circuit, node) => self.circuit.rebuild(node, &mut operands),
            _ => self.circuit.or(operands),
        };
        Ok(())
    }
}
