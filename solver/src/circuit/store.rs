//! The tables behind a circuit, which hold each distinct gate once.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::gate::{Gate, Input, Node, Weight};
use super::member::Stored;
use crate::budget::{Budget, Reservation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tag {
    Constant,
    Input,
    And,
    Or,
    Threshold,
}

const MEMBER: u8 = 1;
const STATE: u8 = 2;
const PENDING: u8 = 4;

#[derive(Clone, Copy, Debug)]
struct Record {
    tag: Tag,
    /// The kinds of input below the node.
    reads: u8,
    hash: u32,
    start: u32,
    len: u32,
    /// The position of an input, or of a threshold's need, which its weights follow.
    extra: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Store {
    records: Vec<Record>,
    operands: Vec<Node>,
    weights: Vec<Weight>,
    inputs: Vec<Input<Stored>>,
    unique: HashTable<Node>,
    hasher: DefaultHashBuilder,
    pub(super) reservation: Reservation,
}

impl Default for Store {
    fn default() -> Self {
        let constant = Record { tag: Tag::Constant, reads: 0, hash: 0, start: 0, len: 0, extra: 0 };
        Store {
            records: vec![constant; 2],
            operands: Vec::new(),
            weights: Vec::new(),
            inputs: Vec::new(),
            unique: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            reservation: Reservation::default(),
        }
    }
}

/// The table wants its 64 bits well mixed at both ends.
fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl Store {
    pub(super) fn new(budget: &Budget) -> Self {
        Store { reservation: Reservation::new(budget, size_of::<Store>()), ..Store::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    pub(super) fn size(&self) -> usize {
        self.records.len() + self.operands.len()
    }

    #[inline]
    pub(super) fn gate(&self, node: Node) -> Gate<'_, Stored> {
        let record = &self.records[node.index()];
        let extra = record.extra as usize;
        match record.tag {
            Tag::Constant => Gate::Constant(node == Node::TRUE),
            Tag::Input => Gate::Input(self.inputs[extra]),
            Tag::And => Gate::And,
            Tag::Or => Gate::Or,
            Tag::Threshold => Gate::Threshold {
                need: self.weights[extra],
                weights: &self.weights[extra + 1..][..record.len as usize],
            },
        }
    }

    #[inline]
    pub(super) fn operands(&self, node: Node) -> &[Node] {
        let record = &self.records[node.index()];
        &self.operands[record.start as usize..][..record.len as usize]
    }

    pub(super) fn reads_members(&self, node: Node) -> bool {
        self.records[node.index()].reads & MEMBER != 0
    }

    pub(super) fn reads_state(&self, node: Node) -> bool {
        self.records[node.index()].reads & STATE != 0
    }

    pub(super) fn reads_pending(&self, node: Node) -> bool {
        self.records[node.index()].reads & PENDING != 0
    }

    pub(super) fn intern(&mut self, gate: Gate<Stored>, operands: &[Node]) -> Node {
        let hash = self.hasher.hash_one((gate, operands)) as u32;
        let same = |&node: &Node| self.gate(node) == gate && self.operands(node) == operands;
        if let Some(&node) = self.unique.find(widen(hash), same) {
            return node;
        }
        let mut reads = operands.iter().fold(0, |reads, operand| reads | self.records[operand.index()].reads);
        let (tag, extra) = match gate {
            Gate::Constant(value) => return Node::constant(value),
            Gate::And => (Tag::And, 0),
            Gate::Or => (Tag::Or, 0),
            Gate::Input(input) => {
                reads = match input {
                    Input::Member(_) => MEMBER,
                    Input::State(..) => STATE,
                    Input::Pending(_) => PENDING,
                };
                self.inputs.push(input);
                (Tag::Input, self.inputs.len() - 1)
            }
            Gate::Threshold { need, weights } => {
                self.weights.push(need);
                self.weights.extend_from_slice(weights);
                (Tag::Threshold, self.weights.len() - weights.len() - 1)
            }
        };
        debug_assert!(operands.is_sorted_by(|a, b| a < b) && !operands.iter().any(|operand| operand.is_constant()));
        let end = self.records.len().max(self.weights.len()).max(self.operands.len() + operands.len());
        assert!(end < u32::MAX as usize, "a circuit has outgrown its 32-bit positions");
        let node = Node(self.records.len() as u32);
        let (start, len) = (self.operands.len() as u32, operands.len() as u32);
        self.records.push(Record { tag, reads, hash, start, len, extra: extra as u32 });
        self.operands.extend_from_slice(operands);
        self.unique.insert_unique(widen(hash), node, |node| widen(self.records[node.index()].hash));
        if self.reservation.is_counted() {
            self.count_bytes();
        }
        node
    }

    pub(super) fn reserve(&mut self, nodes: usize) {
        self.records.reserve(nodes);
        self.unique.reserve(nodes, |node| widen(self.records[node.index()].hash));
    }

    fn count_bytes(&mut self) {
        let lists = size_of_val(&*self.records) + size_of_val(&*self.operands) + size_of_val(&*self.weights);
        // Rounded, so that few nodes touch the counter that threads share.
        let bytes = (lists + size_of_val(&*self.inputs) + self.unique.allocation_size()).next_multiple_of(1024);
        self.reservation.resize(bytes);
    }

    pub(super) fn truncate(&mut self, len: usize) {
        if len >= self.len() {
            return;
        }
        self.operands.truncate(self.records[len].start as usize);
        let first_extra = |tag| self.records[len..].iter().find(|record| record.tag == tag).map(|r| r.extra as usize);
        self.inputs.truncate(first_extra(Tag::Input).unwrap_or(self.inputs.len()));
        self.weights.truncate(first_extra(Tag::Threshold).unwrap_or(self.weights.len()));
        self.records.truncate(len);
        self.unique.retain(|node| node.index() < len);
        self.unique.shrink_to_fit(|node| widen(self.records[node.index()].hash));
        self.records.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.inputs.shrink_to_fit();
        self.weights.shrink_to_fit();
        self.count_bytes();
    }

    pub(super) fn has_room(&self) -> bool {
        self.operands.len().max(self.records.len()) < 1 << 31
    }
}
