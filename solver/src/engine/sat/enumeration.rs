//! All minimal sets.

use super::finder::{Finder, numbers};
use super::sampling::Sampling;
use crate::budget::Meter;
use crate::circuit::{Circuit, Node, Numbered, Position};
use crate::error::Halt;
use crate::order::Order;

/// The minimal sets for which a circuit holds in some state, one at a time.
pub(crate) struct Enumeration<'b> {
    circuit: Circuit,
    root: Node,
    /// A solver that was interrupted is of no use, and is made anew.
    finder: Option<Finder<'b>>,
    pub(crate) sets: Vec<Vec<u32>>,
    /// The steps that finding them took.
    steps: u64,
    sampling: Sampling,
}

impl<'b> Enumeration<'b> {
    pub(crate) fn new(circuit: Circuit, root: Node) -> Self {
        Enumeration { circuit, root, finder: None, sets: Vec::new(), steps: 0, sampling: Sampling::default() }
    }

    /// Ends when all sets are found, and sorts them. It stops between two sets if it can, and does so after the first
    /// if it `samples`.
    pub(crate) fn run(&mut self, samples: bool, meter: &mut Meter<'b>) -> Result<(), Halt> {
        /// Even the first turn may be passed by this much.
        const LEAST_OVERRUN: u64 = 1 << 16;
        loop {
            let mut own = meter.sibling();
            let steps = meter.remaining().saturating_add(self.steps + LEAST_OVERRUN);
            let found = own.within(steps, |meter| self.find_next(meter));
            self.steps += own.used();
            meter.count(own.used());
            if found? == Some(false) {
                self.sets.order();
                return Ok(());
            }
            meter.tick(0)?;
            if samples && self.sets.len() == 1 {
                return Err(Halt::Allowance);
            }
        }
    }

    /// Whether there was one more.
    pub(crate) fn find_next(&mut self, meter: &mut Meter<'b>) -> Result<bool, Halt> {
        let mut finder = match self.finder.take() {
            Some(finder) => finder,
            None => {
                let mut finder = Finder::new(self.circuit.clone(), self.root, meter)?;
                for set in &self.sets {
                    finder.exclude_supersets(&set.iter().copied().map(Position::from_number).collect::<Vec<_>>());
                }
                finder
            }
        };
        let Some(found) = finder.solver.solve(&[], meter)? else { return Ok(false) };
        self.sets.push(numbers(finder.minimal(&found, meter)?));
        self.sampling.state.get_or_insert(found.atoms);
        self.finder = Some(finder);
        Ok(true)
    }

    /// Learns how many sets there are, until that is known, or listing them is known to take `steps`.
    pub(crate) fn sample(&mut self, steps: f64, meter: &mut Meter) -> Result<(), Halt> {
        let enough = steps / self.steps_per_set();
        self.finder.as_mut().map_or(Ok(()), |finder| self.sampling.draw(enough, &mut finder.shrinker, meter))
    }

    /// The steps that all sets take, which is seldom too high. `None` until the first set is found.
    pub(crate) fn estimate(&self) -> Option<f64> {
        (!self.sets.is_empty()).then(|| self.sampling.estimate().max(self.sets.len() as f64) * self.steps_per_set())
    }

    fn steps_per_set(&self) -> f64 {
        /// Making the clauses takes about as long as this many sets.
        const SETS_FOR_SETTING_UP: usize = 4;
        self.steps as f64 / (self.sets.len() + SETS_FOR_SETTING_UP) as f64
    }

    pub(crate) fn bytes(&self) -> usize {
        /// A set is kept here, and as a clause.
        const BYTES_PER_MEMBER: usize = 16;
        self.sets.iter().map(|set| (4 + set.len()) * BYTES_PER_MEMBER).sum()
    }
}
