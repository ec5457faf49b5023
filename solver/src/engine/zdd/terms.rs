//! Many flat operands of one gate at once, after Toda: first a diagram of the operands themselves, and then one
//! operation for each of its nodes. Operands that are alike share those nodes, and so that work.

use crate::budget::Meter;
use crate::dd::{Branch, Manager, ONE, Ref, ZERO};
use crate::error::Halt;

/// A gate's operands, each a set of levels.
pub(super) struct Terms {
    diagram: Manager,
    root: Ref,
    /// The result for each node of the diagram so far.
    results: Vec<Ref>,
}

impl Terms {
    /// `ends` cuts `levels` into terms. `terminals` are the results for no term, and for the empty one.
    pub(super) fn new(
        mut levels: Vec<u32>,
        ends: &[usize],
        terminals: [Ref; 2],
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let mut start = 0;
        let ranges: Vec<_> = ends.iter().map(|&end| std::mem::replace(&mut start, end)..end).collect();
        ranges.iter().for_each(|range| levels[range.clone()].sort_unstable());
        // Most comparisons end in the first levels, which stand beside the term to spare a wait for memory.
        let head = |term: &[u32]| {
            (0..4).fold(0, |head, at| head << 32 | term.get(at).map_or(0, |&level| u128::from(level) + 1))
        };
        let mut terms: Vec<(u128, &[u32])> =
            ranges.into_iter().map(|range| &levels[range]).map(|term| (head(term), term)).collect();
        terms.sort_unstable();

        let mut diagram = Manager::new();
        // For each prefix of the last term, the terms that go on from it in other ways.
        let (mut last, mut others): (&[u32], _) = (&[], vec![ZERO]);
        for term in terms.iter().rev().map(|term| term.1).chain([&[][..]]) {
            let shared = last.iter().zip(term).take_while(|(a, b)| a == b).count();
            for depth in (shared..last.len()).rev() {
                others[depth] = diagram.zdd(last[depth], others[depth], others[depth + 1], meter)?;
            }
            others.truncate(shared + 1);
            // A term makes those that go on from it needless.
            if !term.is_empty() {
                others.resize(term.len(), ZERO);
                others.push(ONE);
            }
            last = term;
        }
        Ok(Terms { root: others[0], diagram, results: terminals.into() })
    }

    pub(super) fn nodes(&self) -> usize {
        self.diagram.len()
    }

    /// How far it has come, from 0 to 1.
    pub(super) fn progress(&self) -> f64 {
        self.results.len() as f64 / self.diagram.len() as f64
    }

    /// The level of the next node, and the results for the terms without that level and for those with it.
    pub(super) fn next(&self) -> Option<Branch> {
        let Branch { level, low, high } =
            (self.results.len() < self.diagram.len()).then(|| self.diagram.at(Ref(self.results.len() as u32)))?;
        Some(Branch { level, low: self.results[low.0 as usize], high: self.results[high.0 as usize] })
    }

    pub(super) fn record(&mut self, result: Ref) {
        self.results.push(result);
    }

    pub(super) fn result(&self) -> Ref {
        self.results[self.root.0 as usize]
    }
}
