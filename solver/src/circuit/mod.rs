//! The hash-consed circuit of and, or and weighted-threshold gates.
//!
//! Negation stands only on state atoms, so a circuit is monotone in its inputs. A gate's operands are
//! distinct, ascending, never constant, and older than the gate.

pub(crate) mod fixpoint;
mod gate;
mod member;
mod parents;
mod shrink;
mod store;
mod support;
mod threshold;
mod walk;

use std::marker::PhantomData;

use ref_cast::RefCast;

pub(crate) use gate::{Atom, Gate, Input, Node, Weight};
pub(crate) use member::{Member, Numbered, Position, member_kind, numbered};
pub(crate) use parents::Parents;
pub(crate) use shrink::Shrinker;
pub(crate) use threshold::ThresholdFold;
pub(crate) use walk::NodeMap;

use crate::budget::Budget;
use store::Store;

/// `M` says what its members stand for.
#[derive(Clone, Debug, RefCast)]
#[repr(transparent)]
pub(crate) struct Circuit<M = Position> {
    store: Store,
    kind: PhantomData<M>,
}

impl<M> Default for Circuit<M> {
    fn default() -> Self {
        Circuit { store: Store::default(), kind: PhantomData }
    }
}

impl<M: Member> Circuit<M> {
    /// It counts against `budget`, and so does every circuit that is copied from it.
    pub(crate) fn new(budget: &Budget) -> Self {
        Circuit { store: Store::new(budget), kind: PhantomData }
    }

    /// From now on it counts against the same budget as `other`, unless it has one.
    pub(crate) fn count_with<N>(&mut self, other: &Circuit<N>) {
        if !self.store.reservation.is_counted() {
            self.store.reservation = other.store.reservation.sibling();
        }
    }

    /// The same circuit, for a reader to whom each member stands for the `N` of the same number.
    pub(crate) fn read_as<N: Member>(&self) -> &Circuit<N> {
        Circuit::ref_cast(&self.store)
    }

    pub(crate) fn len(&self) -> usize {
        self.store.len()
    }

    /// The number of nodes and edges.
    pub(crate) fn size(&self) -> usize {
        self.store.size()
    }

    /// Whether there is room for what one more step can add; positions are 32 bits wide.
    pub(crate) fn has_room(&self) -> bool {
        self.store.has_room()
    }

    /// Drops all but the oldest `len` nodes, and gives back their memory.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.store.truncate(len);
    }

    #[inline]
    pub(crate) fn gate(&self, node: Node) -> Gate<'_, M> {
        self.store.gate(node).retyped()
    }

    #[inline]
    pub(crate) fn operands(&self, node: Node) -> &[Node] {
        self.store.operands(node)
    }

    pub(crate) fn reads_members(&self, node: Node) -> bool {
        self.store.reads_members(node)
    }

    pub(crate) fn reads_state(&self, node: Node) -> bool {
        self.store.reads_state(node)
    }

    pub(crate) fn reads_pending(&self, node: Node) -> bool {
        self.store.reads_pending(node)
    }

    #[inline]
    pub(crate) fn as_member(&self, node: Node) -> Option<M> {
        if let Gate::Input(Input::Member(member)) = self.gate(node) { Some(member) } else { None }
    }

    /// Whether `node` is a conjunction with `other` among its operands, as in the chain of a class's counts.
    pub(crate) fn plainly_implies(&self, node: Node, other: Node) -> bool {
        self.gate(node) == Gate::And && self.operands(node).binary_search(&other).is_ok()
    }

    pub(crate) fn input(&mut self, input: Input<M>) -> Node {
        self.intern(Gate::Input(input), &[])
    }

    pub(crate) fn member(&mut self, member: M) -> Node {
        self.input(Input::Member(member))
    }

    pub(crate) fn and(&mut self, operands: impl IntoIterator<Item = Node>) -> Node {
        self.connect(Gate::And, &mut operands.into_iter().collect())
    }

    pub(crate) fn or(&mut self, operands: impl IntoIterator<Item = Node>) -> Node {
        self.connect(Gate::Or, &mut operands.into_iter().collect())
    }

    /// A node like `gate` over other operands, which are left in an unspecified state.
    pub(crate) fn build(&mut self, gate: Gate<M>, operands: &mut Vec<Node>) -> Node {
        match gate {
            Gate::Constant(value) => Node::constant(value),
            Gate::Input(input) => self.input(input),
            Gate::And | Gate::Or => self.connect(gate, operands),
            Gate::Threshold { need, weights } => {
                self.threshold(need, operands.iter().copied().zip(weights.iter().copied()).collect())
            }
        }
    }

    fn connect(&mut self, gate: Gate<M>, operands: &mut Vec<Node>) -> Node {
        let neutral = Node::constant(gate == Gate::And);
        if !operands.is_sorted_by(|a, b| a < b) {
            operands.sort_unstable();
            operands.dedup();
        }
        let constants = operands.iter().take_while(|operand| operand.is_constant()).count();
        match operands.split_at(constants) {
            (constants, _) if constants.iter().any(|&constant| constant != neutral) => Node::constant(gate == Gate::Or),
            (_, []) => neutral,
            (_, [only]) => *only,
            (_, operands) => self.intern(gate, operands),
        }
    }

    #[inline]
    fn intern(&mut self, gate: Gate<M>, operands: &[Node]) -> Node {
        self.store.intern(gate.retyped(), operands)
    }
}
