//! A finished decision diagram. Each node asks which band one class's count is in; a lone member has two bands.

use std::ops::Range;

use super::number::{Probability, Sides};
use super::ranges::{RangeAdditions, RangeSums};
use crate::budget::Meter;
use crate::error::Halt;

#[derive(Clone, Copy)]
struct Node {
    class: u32,
    /// Its edges start where those of the node before it end.
    edges_end: u32,
}

/// It is taken from this band up to that of the edge before it.
#[derive(Clone, Copy)]
struct Edge {
    band: u32,
    target: u32,
}

/// The bands of all classes are numbered in one row, from the top class down.
pub(crate) struct Diagram {
    /// The first band of each class, and then the number of bands. The terminals have that last class.
    starts: Vec<usize>,
    /// False, true, and then each node after its targets. The root is last.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Diagram {
    /// With the number of bands of each class, from the top down.
    pub(crate) fn new(bands: impl IntoIterator<Item = usize>) -> Self {
        let mut starts = vec![0];
        bands.into_iter().for_each(|bands| starts.push(starts[starts.len() - 1] + bands));
        Diagram { nodes: vec![Node { class: starts.len() as u32 - 1, edges_end: 0 }; 2], starts, edges: Vec::new() }
    }

    /// Adds a node, and gives its number. Each edge is a band and a target. The bands descend, to 0.
    pub(crate) fn push(&mut self, class: u32, edges: impl IntoIterator<Item = (u32, u32)>) -> u32 {
        self.edges.extend(edges.into_iter().map(|(band, target)| Edge { band, target }));
        let edges_end = u32::try_from(self.edges.len()).expect("edges have outgrown their 32-bit numbers");
        self.nodes.push(Node { class, edges_end });
        self.nodes.len() as u32 - 1
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.edges)
    }

    pub(super) fn bands_of(&self, class: usize) -> Range<usize> {
        self.starts[class]..self.starts[class + 1]
    }

    /// For each class, whether the function depends on it.
    pub(super) fn reads(&self) -> Vec<bool> {
        let mut reads = vec![false; self.starts.len() - 1];
        self.nodes[2..].iter().for_each(|node| reads[node.class as usize] = true);
        reads
    }

    #[inline]
    fn edges_of(&self, node: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
        let Node { class, edges_end } = self.nodes[node];
        let Range { start, mut end } = self.bands_of(class as usize);
        self.edges[self.nodes[node - 1].edges_end as usize..edges_end as usize].iter().map(move |edge| {
            let from = start + edge.band as usize;
            (from..std::mem::replace(&mut end, from), edge.target as usize)
        })
    }

    /// For each node, the expected value of the terminal that is reached from it.
    fn expected(&self, terminals: Sides, bands: &RangeSums, meter: &mut Meter) -> Result<Vec<Probability>, Halt> {
        meter.reserve(self.nodes.len() * size_of::<Probability>())?;
        let mut values = Vec::with_capacity(self.nodes.len());
        values.extend([terminals.no, terminals.yes]);
        for node in 2..self.nodes.len() {
            meter.tick(1)?;
            values.push(self.edges_of(node).map(|(taken, target)| bands.of(taken) * values[target]).sum());
        }
        Ok(values)
    }

    /// From the probability of each band, that of the function.
    pub(super) fn probability(&self, bands: &RangeSums, meter: &mut Meter) -> Result<Sides, Halt> {
        let mut of = |terminals| Ok::<_, Halt>(self.expected(terminals, bands, meter)?[self.nodes.len() - 1]);
        Ok(Sides { no: of(Sides::FALSE)?, yes: of(Sides::TRUE)? })
    }

    /// For each band of a class that it reads, the expected value of the terminal if the class is in that band.
    ///
    /// Each path either takes an edge of the class or jumps over it, so one sweep from the root serves all classes.
    pub(super) fn given_each(
        &self,
        terminals: Sides,
        bands: &RangeSums,
        meter: &mut Meter,
    ) -> Result<Vec<Probability>, Halt> {
        let values = self.expected(terminals, bands, meter)?;
        meter.reserve(size_of_val(&*values))?;
        let mut reached = vec![Probability::ZERO; values.len()];
        reached[values.len() - 1] = Probability::ONE;
        let mut given = RangeAdditions::new(self.starts[self.starts.len() - 1]);
        for node in (2..values.len()).rev() {
            meter.tick(2)?;
            let (here, below) = (reached[node], self.starts[self.nodes[node].class as usize + 1]);
            for (taken, target) in self.edges_of(node) {
                let flow = here * bands.of(taken.clone());
                reached[target] += flow;
                given.add(taken, here * values[target]);
                given.add(below..self.starts[self.nodes[target].class as usize], flow * values[target]);
            }
        }
        Ok(given.finish())
    }
}
