//! The node store and operation cache that binary and zero-suppressed diagrams share.

use super::pages::{prefetch, regrown};
use crate::budget::{Meter, Reservation};
use crate::error::Halt;

/// A node. As a BDD the terminals are false and true; as a ZDD, no set and just the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ref(pub(crate) u32);

pub(crate) const ZERO: Ref = Ref(0);
pub(crate) const ONE: Ref = Ref(1);

/// Below every variable.
pub(super) const TERMINAL: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Branch {
    pub(crate) level: u32,
    pub(crate) low: Ref,
    pub(crate) high: Ref,
}

/// What a cached result answers. A cap on cost is added in the higher bits.
#[derive(Clone, Copy)]
pub(super) enum Op {
    And = 1,
    Or,
    Quantify,
    Difference,
    Union,
    Join,
    NonSupersets,
    Within,
    PastBlock,
    Before,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Key(Ref, Ref, u32);

impl Key {
    #[inline(always)]
    pub(super) fn new(op: Op, left: Ref, right: Ref) -> Self {
        Key(left, right, op as u32)
    }

    #[inline(always)]
    fn hash(self) -> usize {
        mix(self.0, self.1, self.2) as usize
    }

    #[inline(always)]
    pub(super) fn capped(self, cap: u32) -> Self {
        Key(self.0, self.1, self.2 | cap << 4)
    }
}

const FIRST_SLOTS: usize = 1 << 8;
/// Up to this many slots, the cache has one for every two nodes. From there on it grows at a quarter of that rate,
/// since it waits for memory itself and old results are seldom asked for again.
const LARGE_CACHE: usize = 1 << 20;

#[inline(always)]
fn mix(a: Ref, b: Ref, c: u32) -> u64 {
    let pair = u64::from(a.0) << 32 | u64::from(b.0);
    let product = u128::from(pair ^ u64::from(c).wrapping_mul(0xd6e8_feb8_6659_fd93)) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

impl Branch {
    /// The number after that of its newer side.
    #[inline(always)]
    fn after_sides(self) -> usize {
        self.low.max(self.high).0 as usize + 1
    }
}

pub(crate) struct Manager {
    /// Each after its sides.
    nodes: Vec<Branch>,
    /// Finds a node by its content, with open addressing. A node that directly follows one of its sides is found
    /// there and has no slot, which spares most new nodes a wait for memory.
    index: Vec<u32>,
    indexed: usize,
    /// The bits of a slot that hold a number. The others hold some of the node's hash, so that a miss seldom reads it.
    number_mask: u32,
    /// Direct-mapped, and so lossy.
    cache: Vec<(Key, Ref)>,
    /// The steps that one operation counts for. It grows as the tables outgrow the processor's caches.
    pub(super) step_cost: usize,
    reservation: Reservation,
}

impl Manager {
    pub(crate) fn new() -> Self {
        let mut nodes = Vec::with_capacity(FIRST_SLOTS);
        nodes.extend([ZERO, ONE].map(|own| Branch { level: TERMINAL, low: own, high: own }));
        Manager {
            nodes,
            index: vec![0; FIRST_SLOTS],
            indexed: 0,
            number_mask: FIRST_SLOTS as u32 - 1,
            cache: vec![Default::default(); FIRST_SLOTS / 2],
            step_cost: 2,
            reservation: Reservation::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub(crate) fn at(&self, node: Ref) -> Branch {
        self.nodes[node.0 as usize]
    }

    #[inline(always)]
    pub(super) fn cached(&self, key: Key) -> Option<Ref> {
        let (stored, result) = self.cache[key.hash() & (self.cache.len() - 1)];
        (stored == key).then_some(result)
    }

    #[inline(always)]
    pub(super) fn remember(&mut self, key: Key, result: Ref) -> Ref {
        let slot = key.hash() & (self.cache.len() - 1);
        self.cache[slot] = (key, result);
        result
    }

    #[inline(always)]
    pub(crate) fn bdd(&mut self, level: u32, low: Ref, high: Ref, meter: &Meter) -> Result<Ref, Halt> {
        if low == high { Ok(low) } else { self.node(Branch { level, low, high }, meter) }
    }

    #[inline(always)]
    pub(crate) fn zdd(&mut self, level: u32, low: Ref, high: Ref, meter: &Meter) -> Result<Ref, Halt> {
        if high == ZERO { Ok(low) } else { self.node(Branch { level, low, high }, meter) }
    }

    /// Asks for what an operation on these two reads first.
    #[inline(always)]
    pub(super) fn expect(&self, key: Key) {
        prefetch(&self.nodes, key.0.0 as usize);
        prefetch(&self.nodes, key.1.0 as usize);
        prefetch(&self.cache, key.hash() & (self.cache.len() - 1));
    }

    #[inline(always)]
    fn node(&mut self, branch: Branch, meter: &Meter) -> Result<Ref, Halt> {
        let after = branch.after_sides();
        match self.nodes.get(after) {
            None => self.push(branch, meter),
            Some(&next) if next == branch => Ok(Ref(after as u32)),
            Some(_) => self.indexed(branch, meter),
        }
    }

    #[inline(always)]
    fn push(&mut self, branch: Branch, meter: &Meter) -> Result<Ref, Halt> {
        if self.nodes.len() > self.number_mask as usize {
            self.grow_nodes(meter)?;
        }
        self.nodes.push(branch);
        Ok(Ref(self.nodes.len() as u32 - 1))
    }

    #[inline]
    fn indexed(&mut self, branch: Branch, meter: &Meter) -> Result<Ref, Halt> {
        if self.is_index_full() {
            self.grow_index(meter)?;
        }
        let (mut slot, tag) = self.place(branch);
        while self.index[slot] != 0 {
            let node = self.index[slot] ^ tag;
            if node <= self.number_mask && self.nodes[node as usize] == branch {
                return Ok(Ref(node));
            }
            slot = (slot + 1) & (self.index.len() - 1);
        }
        let mask = self.number_mask;
        let node = self.push(branch, meter)?;
        if mask == self.number_mask {
            self.index[slot] = tag | node.0;
            self.indexed += 1;
        } else {
            self.enter(node.0 as usize);
        }
        Ok(node)
    }

    fn is_index_full(&self) -> bool {
        self.indexed * 4 >= self.index.len() * 3
    }

    /// A node's first slot, and the bits of its hash that stand beside its number there.
    #[inline(always)]
    fn place(&self, branch: Branch) -> (usize, u32) {
        let hash = mix(branch.low, branch.high, branch.level);
        (hash as usize & (self.index.len() - 1), (hash >> 32) as u32 & !self.number_mask)
    }

    #[inline]
    fn enter(&mut self, node: usize) {
        let (mut slot, tag) = self.place(self.nodes[node]);
        while self.index[slot] != 0 {
            slot = (slot + 1) & (self.index.len() - 1);
        }
        self.index[slot] = tag | node as u32;
        self.indexed += 1;
    }

    #[cold]
    fn grow_nodes(&mut self, meter: &Meter) -> Result<(), Halt> {
        let capacity = if self.nodes.len() < 1 << 16 { self.nodes.len() * 4 } else { self.nodes.len() * 2 };
        meter.reserve(if capacity as u64 > 1 << 31 { usize::MAX } else { size_of_val(&*self.nodes) })?;
        let slots = (capacity / 2).min(LARGE_CACHE).max(capacity / 8);
        meter.reserve(slots * size_of::<(Key, Ref)>())?;
        self.nodes = regrown(&self.nodes, capacity);
        if slots > self.cache.len() {
            self.cache = regrown(&self.cache, slots);
        }
        // An entry belongs in one of the copies of its slot, and is harmless in the others.
        while self.cache.len() < slots {
            self.cache.extend_from_within(..);
        }
        // A larger number takes bits from the hash.
        let mask = capacity as u32 - 1;
        let lost = mask & !std::mem::replace(&mut self.number_mask, mask);
        self.index.iter_mut().for_each(|entry| *entry &= !lost);
        self.step_cost = (capacity.ilog2() as usize).saturating_sub(16).clamp(2, 6);
        self.count_bytes(meter);
        Ok(())
    }

    #[cold]
    fn grow_index(&mut self, meter: &Meter) -> Result<(), Halt> {
        let slots = self.index.len() * if self.index.len() < 1 << 16 { 4 } else { 2 };
        meter.reserve((slots - self.index.len()) * size_of::<u32>())?;
        // The nodes say all that the old table did, so it goes first.
        self.index = Vec::new();
        self.index = regrown(&[], slots);
        self.reindex(slots);
        self.count_bytes(meter);
        Ok(())
    }

    fn reindex(&mut self, slots: usize) {
        const AHEAD: usize = 24;
        self.index.clear();
        self.index.resize(slots, 0);
        self.indexed = 0;
        for node in 2..self.nodes.len() {
            if let Some(&later) = self.nodes.get(node + AHEAD).filter(|later| later.after_sides() != node + AHEAD) {
                prefetch(&self.index, self.place(later).0);
            }
            if self.nodes[node].after_sides() != node {
                self.enter(node);
            }
        }
    }

    /// Frees all but the nodes. No operation may follow.
    pub(crate) fn seal(&mut self) {
        (self.index, self.cache) = Default::default();
    }

    pub(crate) fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Branch>() + size_of_val(&*self.index) + size_of_val(&*self.cache)
    }

    fn count_bytes(&mut self, meter: &Meter) {
        self.reservation = Reservation::new(meter.budget(), self.bytes());
    }

    /// Drops every node that no root reaches, and gives the roots their new numbers. The others keep their order, and
    /// the tables keep their pages.
    pub(crate) fn collect(&mut self, roots: &mut [&mut Ref], meter: &Meter) -> Result<(), Halt> {
        meter.reserve(self.nodes.len() / 4)?;
        let mut live = vec![0u64; self.nodes.len().div_ceil(64)];
        let mark = |live: &mut [u64], node: Ref| live[node.0 as usize / 64] |= 1 << (node.0 % 64);
        roots.iter().map(|root| **root).chain([ZERO, ONE]).for_each(|root| mark(&mut live, root));
        for (node, branch) in self.nodes.iter().enumerate().rev() {
            if live[node / 64] >> (node % 64) & 1 == 1 {
                [branch.low, branch.high].into_iter().for_each(|side| mark(&mut live, side));
            }
        }
        let before = |sum: &mut u32, word: &u64| Some((std::mem::replace(sum, *sum + word.count_ones()), *word));
        let ranks: Vec<(u32, u64)> = live.iter().scan(0, before).collect();
        let moved = |node: Ref| {
            let (before, word) = ranks[node.0 as usize / 64];
            Ref(before + (word & ((1 << (node.0 % 64)) - 1)).count_ones())
        };
        let mut node = 0;
        self.nodes.retain_mut(|branch| {
            let is_live = live[node / 64] >> (node % 64) & 1 == 1;
            node += 1;
            if is_live {
                (branch.low, branch.high) = (moved(branch.low), moved(branch.high));
            }
            is_live
        });
        roots.iter_mut().for_each(|root| **root = moved(**root));
        self.cache.fill(Default::default());
        // No more nodes need a slot than before, since one that followed a side of its own still does.
        self.reindex(self.index.len());
        Ok(())
    }
}
