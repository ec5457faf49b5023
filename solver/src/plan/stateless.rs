//! Removes the state from a circuit, by finding out with SAT what it allows.

use hashbrown::HashMap;

use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node, Position};
use crate::engine::sat::Enumeration;
use crate::error::Halt;
use crate::reduce::{Module, Quantifier};

/// Up to this many guards have at most 252 maximal combinations.
const FEW_GUARDS: usize = 10;

/// The work towards a node that reads no state, and holds for the sets for which a root does in some state, or in
/// every one.
pub(super) struct Elimination<'b> {
    circuit: Circuit<Module>,
    /// It holds in some state. For every state, it is the dual of the one that was given.
    root: Node,
    quantifier: Quantifier,
    /// The nodes that read both members and state, and their operands.
    cone: Vec<Node>,
    method: Method,
    cases: Enumeration<'b>,
}

enum Method {
    /// One copy of the circuit for each maximal combination of these guards that some state meets. A case names those
    /// that it lacks.
    ByGuards(Vec<Node>),
    /// One conjunction for each minimal combination of these stateless parts that is enough in some state.
    ByParts(Vec<Node>),
}

impl<'b> Elimination<'b> {
    pub(super) fn new(circuit: Circuit<Module>, root: Node, quantifier: Quantifier) -> Self {
        Self::with_few_guards(circuit, root, quantifier, FEW_GUARDS)
    }

    pub(super) fn with_few_guards(
        mut circuit: Circuit<Module>,
        root: Node,
        quantifier: Quantifier,
        few_guards: usize,
    ) -> Self {
        let root = if quantifier == Quantifier::Forall { circuit.dual(root) } else { root };
        let root = gather_unmixed(&mut circuit, root);
        let cone = circuit.cone_above(&[root], |node| !is_mixed(&circuit, node));
        let guards: Vec<Node> = cone.iter().copied().filter(|&node| !circuit.reads_members(node)).collect();
        let (cases, method) = if guards.len() <= few_guards {
            (by_guards(&circuit, root, &guards), Method::ByGuards(guards))
        } else {
            let parts: Vec<Node> = cone.iter().copied().filter(|&node| !circuit.reads_state(node)).collect();
            (by_parts(&circuit, root, &parts), Method::ByParts(parts))
        };
        Elimination { circuit, root, quantifier, cone, method, cases }
    }

    pub(super) fn cases(&self) -> &Enumeration<'b> {
        &self.cases
    }

    pub(super) fn cases_mut(&mut self) -> &mut Enumeration<'b> {
        &mut self.cases
    }

    /// Once all cases are found.
    pub(super) fn finish(self, meter: &mut Meter) -> Result<(Circuit<Module>, Node), Halt> {
        let Elimination { mut circuit, root, quantifier, cone, method, cases } = self;
        let mut nodes = Vec::new();
        for case in &cases.sets {
            nodes.push(match &method {
                Method::ByParts(parts) => circuit.and(case.iter().map(|&part| parts[part as usize])),
                Method::ByGuards(guards) => {
                    meter.tick(circuit.size_of(&cone))?;
                    let copies =
                        circuit.rewrite(&cone, |circuit, node, _| match guards.iter().position(|&it| it == node) {
                            Some(index) => Some(Node::constant(!case.contains(&(index as u32)))),
                            None => (!circuit.reads_state(node)).then_some(node),
                        });
                    copies.at(root)
                }
            });
        }
        let root = circuit.or(nodes);
        let root = if quantifier == Quantifier::Forall { circuit.dual(root) } else { root };
        Ok((circuit, root))
    }
}

fn is_mixed(circuit: &Circuit<Module>, node: Node) -> bool {
    circuit.reads_members(node) && circuit.reads_state(node)
}

/// Leaves each mixed `and` and `or` at most one operand that reads only state, and one that reads none.
fn gather_unmixed(circuit: &mut Circuit<Module>, root: Node) -> Node {
    let rebuilt = circuit.rewrite(&circuit.cone(&[root]), |circuit, node, operands| {
        if is_mixed(circuit, node) && matches!(circuit.gate(node), Gate::And | Gate::Or) {
            for reads in [Circuit::reads_members, Circuit::reads_state] {
                let mut unmixed: Vec<Node> = operands.extract_if(.., |operand| !reads(circuit, *operand)).collect();
                operands.push(circuit.rebuild(node, &mut unmixed));
            }
        }
        None
    });
    rebuilt.at(root)
}

fn by_guards<'b>(circuit: &Circuit<Module>, root: Node, guards: &[Node]) -> Enumeration<'b> {
    let mut question = Circuit::default();
    let copies = circuit.translate(&circuit.cone(guards), &mut question, |_, _| None);
    let is_required = |guard: &Node| circuit.gate(root) == Gate::And && circuit.operands(root).contains(guard);
    let met_or_dropped = |(index, guard): (usize, &Node)| {
        let dropped = if is_required(guard) { Node::FALSE } else { question.member(Position::new(index)) };
        question.or([copies.at(*guard), dropped])
    };
    let conditions: Vec<Node> = guards.iter().enumerate().map(met_or_dropped).collect();
    let all = question.and(conditions);
    Enumeration::new(question, all)
}

fn by_parts<'b>(circuit: &Circuit<Module>, root: Node, parts: &[Node]) -> Enumeration<'b> {
    let numbers: HashMap<Node, Position> = parts.iter().copied().zip((0..).map(Position::new)).collect();
    let mut skeleton = Circuit::default();
    let above_parts = circuit.cone_above(&[root], |node| !circuit.reads_state(node));
    let copies = circuit
        .translate(&above_parts, &mut skeleton, |node, skeleton| numbers.get(&node).map(|&part| skeleton.member(part)));
    Enumeration::new(skeleton, copies.at(root))
}
