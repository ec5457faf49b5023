//! Walking and copying the part of a circuit below some nodes, at a cost that follows that part.

use hashbrown::HashMap;

use super::{Circuit, Gate, Input, Member, Node, Position, Weight};

/// A map from nodes that starts sparse in a large circuit, and turns dense when it fills.
pub(crate) struct NodeMap {
    sparse: HashMap<Node, Node>,
    dense: Vec<Node>,
    nodes: usize,
}

impl NodeMap {
    const ABSENT: Node = Node(u32::MAX);

    pub(crate) fn new<M: Member>(circuit: &Circuit<M>) -> Self {
        let nodes = circuit.len();
        NodeMap { sparse: HashMap::new(), dense: vec![Self::ABSENT; if nodes <= 2048 { nodes } else { 0 }], nodes }
    }

    #[inline]
    pub(crate) fn get(&self, node: Node) -> Option<Node> {
        match self.dense.get(node.index()) {
            Some(&value) => (value != Self::ABSENT).then_some(value),
            None => self.sparse.get(&node).copied(),
        }
    }

    /// The value of a node that is known to have one.
    #[inline]
    pub(crate) fn at(&self, node: Node) -> Node {
        self.get(node).expect("a node is mapped before its readers")
    }

    #[inline]
    pub(crate) fn insert(&mut self, node: Node, value: Node) {
        if self.dense.is_empty() && self.sparse.len() > self.nodes / 64 {
            self.dense = vec![Self::ABSENT; self.nodes];
            for (node, value) in self.sparse.extract_if(|node, _| node.index() < self.nodes) {
                self.dense[node.index()] = value;
            }
        }
        match self.dense.get_mut(node.index()) {
            Some(slot) => *slot = value,
            None => drop(self.sparse.insert(node, value)),
        }
    }
}

impl<M: Member> Circuit<M> {
    /// The nodes below `roots`, depth first, each after its operands.
    pub(crate) fn cone(&self, roots: &[Node]) -> Vec<Node> {
        self.cone_above(roots, |_| false)
    }

    /// Like [`cone`](Self::cone), but lists a node that `is_floor` without what is below it.
    pub(crate) fn cone_above(&self, roots: &[Node], is_floor: impl Fn(Node) -> bool) -> Vec<Node> {
        let mut seen = NodeMap::new(self);
        let mut order = Vec::new();
        let mut path = vec![(Node::FALSE, roots.iter())];
        while let Some((node, operands)) = path.last_mut() {
            match operands.find(|&&operand| seen.get(operand).is_none()) {
                Some(&operand) => {
                    seen.insert(operand, operand);
                    path.push((operand, if is_floor(operand) { &[] } else { self.operands(operand) }.iter()));
                }
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order.pop();
        order
    }

    /// The number of nodes and edges among `nodes`.
    pub(crate) fn size_of(&self, nodes: &[Node]) -> usize {
        nodes.iter().map(|&node| 1 + self.operands(node).len()).sum()
    }

    pub(crate) fn inputs_of<'a>(&'a self, nodes: &'a [Node]) -> impl Iterator<Item = Input<M>> + 'a {
        nodes.iter().filter_map(|&node| if let Gate::Input(input) = self.gate(node) { Some(input) } else { None })
    }

    /// Copies `cone` into `target`, except for the nodes that `replace` gives a value.
    pub(crate) fn copy(
        &self,
        cone: &[Node],
        target: &mut Self,
        replace: impl FnMut(Node, &mut Self) -> Option<Node>,
    ) -> NodeMap {
        self.copy_gates(cone, target, replace, |gate| gate)
    }

    /// [`copy`](Self::copy), to another kind of member. `replace` must give every member a value.
    pub(crate) fn translate<N: Member>(
        &self,
        cone: &[Node],
        target: &mut Circuit<N>,
        replace: impl FnMut(Node, &mut Circuit<N>) -> Option<Node>,
    ) -> NodeMap {
        self.copy_gates(cone, target, replace, |gate| gate.translated())
    }

    /// A circuit of its own for `cone`, the members that it has positions for, ascending, and each node's copy.
    pub(crate) fn extract(&self, cone: &[Node]) -> (Circuit<Position>, Vec<M>, NodeMap) {
        let mut members: Vec<M> = cone.iter().filter_map(|&node| self.as_member(node)).collect();
        members.sort_unstable();
        // Members come first and in order, so that a gate's operands need no sorting.
        let mut circuit = Circuit::default();
        let inputs: Vec<Node> = (0..members.len()).map(|index| circuit.member(Position::new(index))).collect();
        let copies = self.translate(cone, &mut circuit, |node, _| {
            Some(inputs[members.binary_search(&self.as_member(node)?).expect("the cone's members are listed")])
        });
        (circuit, members, copies)
    }

    fn copy_gates<N: Member>(
        &self,
        cone: &[Node],
        target: &mut Circuit<N>,
        mut replace: impl FnMut(Node, &mut Circuit<N>) -> Option<Node>,
        convert: impl Fn(Gate<M>) -> Gate<N>,
    ) -> NodeMap {
        target.count_with(self);
        target.store.reserve(cone.len());
        let mut copies = NodeMap::new(self);
        let mut operands = Vec::new();
        for &node in cone {
            let copy = replace(node, target).unwrap_or_else(|| {
                operands.clear();
                operands.extend(self.operands(node).iter().map(|&operand| copies.at(operand)));
                target.build(convert(self.gate(node)), &mut operands)
            });
            copies.insert(node, copy);
        }
        copies
    }

    /// A circuit of its own for `roots`, in which the inputs that `fix` decides are constants.
    pub(crate) fn restrict(&self, roots: &[Node], fix: impl Fn(Input<M>) -> Option<bool>) -> (Self, Vec<Node>) {
        let mut target = Circuit::default();
        let copies = self.copy(&self.cone(roots), &mut target, |node, _| match self.gate(node) {
            Gate::Input(input) => fix(input).map(Node::constant),
            _ => None,
        });
        (target, roots.iter().map(|&root| copies.at(root)).collect())
    }

    /// Rebuilds `cone` in place, from the bottom. `change` gets each node with its rebuilt operands, which it
    /// may edit, and may give the node's new value outright. Operands that `cone` leaves out stay as they are.
    pub(crate) fn rewrite(
        &mut self,
        cone: &[Node],
        mut change: impl FnMut(&mut Self, Node, &mut Vec<Node>) -> Option<Node>,
    ) -> NodeMap {
        let mut rebuilt = NodeMap::new(self);
        let mut operands = Vec::new();
        for &node in cone {
            operands.clear();
            operands.extend(self.operands(node).iter().map(|&operand| rebuilt.get(operand).unwrap_or(operand)));
            let value = change(self, node, &mut operands).unwrap_or_else(|| self.rebuild(node, &mut operands));
            rebuilt.insert(node, value);
        }
        rebuilt
    }

    /// `root` with the inputs that `fix` decides made constant.
    pub(crate) fn assign(&mut self, root: Node, fix: impl Fn(Input<M>) -> Option<bool>) -> Node {
        let constant = |circuit: &mut Self, node, _: &mut Vec<Node>| match circuit.gate(node) {
            Gate::Input(input) => fix(input).map(Node::constant),
            _ => None,
        };
        self.rewrite(&self.cone(&[root]), constant).at(root)
    }

    /// [`Self::assign`], for many roots that share nodes. `known` serves one `fix` only.
    pub(crate) fn assign_remembering(
        &mut self,
        root: Node,
        fix: impl Fn(Input<M>) -> Option<bool>,
        known: &mut HashMap<Node, Node>,
    ) -> Node {
        for node in self.cone_above(&[root], |node| known.contains_key(&node)) {
            let value = match self.gate(node) {
                _ if known.contains_key(&node) => continue,
                Gate::Input(input) => fix(input).map_or(node, Node::constant),
                _ => self.rebuild(node, &mut self.operands(node).iter().map(|operand| known[operand]).collect()),
            };
            known.insert(node, value);
        }
        known[&root]
    }

    /// A node like `model` over other operands.
    pub(crate) fn rebuild(&mut self, model: Node, operands: &mut Vec<Node>) -> Node {
        match self.gate(model) {
            Gate::Constant(_) | Gate::Input(_) => model,
            _ if self.operands(model) == operands.as_slice() => model,
            Gate::And => self.build(Gate::And, operands),
            Gate::Or => self.build(Gate::Or, operands),
            Gate::Threshold { need, weights } => {
                let items = operands.iter().copied().zip(weights.iter().copied()).collect();
                self.threshold(need, items)
            }
        }
    }

    /// The node that holds for a set exactly when `root` fails for everything outside that set, in the same
    /// state. For a condition that is its negation.
    pub(crate) fn dual(&mut self, root: Node) -> Node {
        self.dual_remembering(root, &mut HashMap::new())
    }

    pub(crate) fn dual_remembering(&mut self, root: Node, duals: &mut HashMap<Node, Node>) -> Node {
        for node in self.cone_above(&[root], |node| duals.contains_key(&node)) {
            if duals.contains_key(&node) {
                continue;
            }
            let operands = self.operands(node).iter().map(|operand| duals[operand]);
            let dual = match self.gate(node) {
                Gate::Constant(value) => Node::constant(!value),
                Gate::Input(Input::State(atom, holds)) => self.input(Input::State(atom, !holds)),
                Gate::Input(_) => node,
                Gate::And => self.build(Gate::Or, &mut operands.collect()),
                Gate::Or => self.build(Gate::And, &mut operands.collect()),
                Gate::Threshold { need, weights } => {
                    let total: Weight = weights.iter().sum();
                    self.threshold(total - need + 1, operands.zip(weights.iter().copied()).collect())
                }
            };
            duals.insert(node, dual);
        }
        duals[&root]
    }
}
