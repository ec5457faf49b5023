//! Works through a circuit module by module, whatever is wanted of each.

use std::cell::Cell;

use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node};
use crate::error::Halt;
use crate::reduce::{Module, Modules, Quantifier, Quotient, simplify};

pub(super) const LARGE_CLASS: usize = 64;

/// What a solved module is known by.
pub(super) trait Solved: Copy + Eq {
    const FALSE: Self;
    const TRUE: Self;
}

/// One module, whose inner modules are solved.
pub(super) enum Task<'t, S> {
    /// So many of these hold.
    Choose(usize, &'t [S]),
    /// Each member of the circuit stands for its leaf, which is not constant. `module` is its node in the whole.
    Core { module: Node, circuit: Box<Circuit<Module>>, root: Node, leaves: &'t [S] },
}

pub(super) fn reduce(
    circuit: &mut Circuit<Module>,
    root: Node,
    quantifier: Quantifier,
    meter: &mut Meter,
) -> Result<Modules, Halt> {
    meter.budget().timed("reduce", || {
        let root = simplify(circuit, root, quantifier, meter)?;
        Modules::expose(circuit, root, meter)
    })
}

/// Solves the modules of `cone` from the bottom, and gives the root's. Each member of the circuit stands for its leaf.
pub(super) fn solve<S: Solved>(
    mut circuit: Circuit<Module>,
    (modules, cone): (&Modules, Vec<Node>),
    leaves: &[S],
    meter: &mut Meter,
    mut solve: impl FnMut(Task<S>, &mut Meter) -> Result<S, Halt>,
) -> Result<S, Halt> {
    let mut solved = vec![S::FALSE; circuit.len()];
    let inner: Vec<Node> = cone.into_iter().filter(|&node| modules.contains(node)).collect();
    let is_one_core = inner.len() == leaves.len() + 1
        && inner[..leaves.len()].iter().all(|&node| circuit.as_member(node).is_some())
        && leaves.iter().all(|&leaf| leaf != S::FALSE && leaf != S::TRUE);
    for node in inner {
        let operands = circuit.operands(node);
        let count = match circuit.gate(node) {
            Gate::Constant(value) => Some(usize::from(!value)),
            Gate::And => Some(operands.len()),
            Gate::Or => Some(1),
            Gate::Threshold { need, weights } if weights.iter().all(|&weight| weight == 1) => Some(need as usize),
            Gate::Threshold { .. } | Gate::Input(_) => None,
        };
        solved[node.index()] = if let Some(member) = circuit.as_member(node) {
            leaves[member.index()]
        } else if let Some(count) = count.filter(|_| operands.iter().all(|&operand| modules.contains(operand))) {
            let parts: Vec<S> = operands.iter().map(|operand| solved[operand.index()]).collect();
            solve(Task::Choose(count, &parts), meter)?
        } else {
            let is_leaf = |inner: Node| inner != node && modules.contains(inner);
            let (core, root, leaves) = match is_one_core {
                true => (std::mem::take(&mut circuit), node, leaves.to_vec()),
                false => meter.budget().timed("reduce", || extract(&circuit, node, is_leaf, &solved)),
            };
            solve(Task::Core { module: node, circuit: Box::new(core), root, leaves: &leaves }, meter)?
        };
    }
    Ok(solved[modules.root.index()])
}

/// The circuit of one module, in which each module inside it is a member, or a constant if it is one.
fn extract<S: Solved>(
    circuit: &Circuit<Module>,
    module: Node,
    is_leaf: impl Fn(Node) -> bool,
    solved: &[S],
) -> (Circuit<Module>, Node, Vec<S>) {
    let mut cone = circuit.cone_above(&[module], &is_leaf);
    cone.sort_unstable();
    let (mut core, mut leaves) = (Circuit::default(), Vec::new());
    let copies = circuit.copy(&cone, &mut core, |node, core| {
        is_leaf(node).then(|| match solved[node.index()] {
            leaf if leaf == S::FALSE || leaf == S::TRUE => Node::constant(leaf == S::TRUE),
            leaf => {
                leaves.push(leaf);
                core.member(Module::new(leaves.len() - 1))
            }
        })
    });
    (core, copies.at(module), leaves)
}

/// A core, with tokens for the classes of interchangeable members that gain by them.
pub(super) fn quotient<'c>(
    circuit: &'c Circuit<Module>,
    root: Node,
    meter: &mut Meter,
) -> Result<Quotient<'c, Module>, Halt> {
    // Tokens cost more than members in a threshold, so they must be far fewer. One large class does no harm.
    let has_exception = Cell::new(false);
    let is_worthwhile = |size, tokens| 2 * tokens <= size || size >= LARGE_CLASS && !has_exception.replace(true);
    meter.budget().timed("reduce", || Quotient::new(circuit, &[root], is_worthwhile, meter))
}
