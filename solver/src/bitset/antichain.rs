//! The minimal sets of every gate, from the inputs up.

use std::rc::Rc;

use super::bits::Bits;
use super::hypergraph::Hypergraph;
use super::search::Transversals;
use super::subsets::minimal;
use crate::budget::{Budget, Meter, Reservation};
use crate::circuit::{Circuit, Gate, Node, Numbered, ThresholdFold};
use crate::error::Halt;
use crate::order::Order;

/// Beyond this a set takes more room than a diagram node for each of its members would.
pub(crate) const MAX_VARIABLES: usize = 4096;
/// A product is thinned out whenever it has grown by this many sets, or has doubled.
const BATCH: usize = 1 << 20;
/// From this many disjunctions of variables on, searching beats multiplying them out.
const MANY_EDGES: usize = 6;

/// Sets of which none lies within another.
#[derive(Default)]
struct Antichain<const WORDS: usize> {
    sets: Vec<Bits<WORDS>>,
    _reservation: Reservation,
}

type Shared<const WORDS: usize> = Rc<Antichain<WORDS>>;

impl<const WORDS: usize> Antichain<WORDS> {
    fn shared(sets: Vec<Bits<WORDS>>, budget: &Budget) -> Shared<WORDS> {
        Rc::new(Antichain { _reservation: Reservation::new(budget, size_of_val(&*sets)), sets })
    }

    fn support(&self) -> Bits<WORDS> {
        self.sets.iter().fold(Bits::EMPTY, |support, &set| support | set)
    }
}

/// The work on the antichains of a circuit that reads no state.
pub(crate) trait Antichains {
    /// After a halt, it goes on from the start of the gate that it was at.
    fn run(&mut self, meter: &mut Meter) -> Result<(), Halt>;

    /// How many gates are finished.
    fn done(&self) -> usize;

    fn bytes(&self) -> usize;

    /// Hands over the root's sets, each ascending, with those that start alike together.
    fn for_each(&self, visit: &mut dyn FnMut(&[u32]) -> Result<(), Halt>) -> Result<(), Halt>;
}

/// `cone` holds the root and the nodes below it, each after its operands. `costs` gives what each variable adds to
/// the cost of a set, and sets that cost more than `cap` may be left out.
pub(crate) fn antichains<'c>(
    circuit: &'c Circuit,
    cone: &'c [Node],
    costs: Vec<u32>,
    cap: u32,
) -> Box<dyn Antichains + 'c> {
    match costs.len() {
        0..=64 => Box::new(Progress::<1>::new(circuit, cone, costs, cap)),
        65..=256 => Box::new(Progress::<4>::new(circuit, cone, costs, cap)),
        257..=1024 => Box::new(Progress::<16>::new(circuit, cone, costs, cap)),
        1025..=MAX_VARIABLES => Box::new(Progress::<64>::new(circuit, cone, costs, cap)),
        more => unreachable!("no bit set holds {more} variables"),
    }
}

struct Progress<'c, const WORDS: usize> {
    circuit: &'c Circuit,
    cone: &'c [Node],
    costs: Vec<u32>,
    cap: u32,
    done: usize,
    /// For each node, how many gates are yet to read it.
    readers: Vec<u32>,
    values: Vec<Shared<WORDS>>,
}

impl<'c, const WORDS: usize> Progress<'c, WORDS> {
    fn new(circuit: &'c Circuit, cone: &'c [Node], costs: Vec<u32>, cap: u32) -> Self {
        let mut readers = vec![0u32; circuit.len()];
        cone.iter().flat_map(|&node| circuit.operands(node)).for_each(|operand| readers[operand.index()] += 1);
        Progress { circuit, cone, costs, cap, done: 0, readers, values: vec![Rc::default(); circuit.len()] }
    }
}

impl<const WORDS: usize> Antichains for Progress<'_, WORDS> {
    fn run(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let mut gates = Gates { circuit: self.circuit, costs: &self.costs, cap: self.cap, meter };
        while let Some(&node) = self.cone.get(self.done) {
            let operands = self.circuit.operands(node);
            gates.meter.tick(4 + operands.len())?;
            self.values[node.index()] =
                gates.gate(node, operands.iter().map(|operand| self.values[operand.index()].clone()).collect())?;
            for operand in operands {
                self.readers[operand.index()] -= 1;
                if self.readers[operand.index()] == 0 {
                    self.values[operand.index()] = Rc::default();
                }
            }
            self.done += 1;
        }
        Ok(())
    }

    fn done(&self) -> usize {
        self.done
    }

    fn bytes(&self) -> usize {
        self.values.iter().map(|value| size_of_val(&*value.sets)).sum()
    }

    fn for_each(&self, visit: &mut dyn FnMut(&[u32]) -> Result<(), Halt>) -> Result<(), Halt> {
        let root = self.cone.last().expect("a cone holds its root");
        let mut sets: Vec<_> = self.values[root.index()].sets.iter().map(|set| set.reversed()).collect();
        sets.sort_unstable();
        let mut members = Vec::new();
        sets.into_iter().try_for_each(|set| {
            members.clear();
            members.extend(set.reversed().iter());
            visit(&members)
        })
    }
}

struct Gates<'a, 'b> {
    circuit: &'a Circuit,
    costs: &'a [u32],
    cap: u32,
    meter: &'a mut Meter<'b>,
}

impl Gates<'_, '_> {
    fn gate<const WORDS: usize>(&mut self, node: Node, operands: Vec<Shared<WORDS>>) -> Result<Shared<WORDS>, Halt> {
        let (circuit, budget) = (self.circuit, self.meter.budget());
        let of = |sets: &[Bits<WORDS>]| Antichain::shared(sets.to_vec(), budget);
        match circuit.gate(node) {
            Gate::Constant(false) => Ok(of(&[])),
            Gate::Constant(true) => Ok(of(&[Bits::EMPTY])),
            Gate::Input(_) => {
                Ok(of(&[Bits::EMPTY.with(circuit.as_member(node).expect("antichains read no state").number())]))
            }
            Gate::Or => self.union(&operands),
            Gate::And => self.conjunction(operands),
            Gate::Threshold { need, weights } => {
                let mut results = vec![of(&[]), of(&[Bits::EMPTY])];
                let result = ThresholdFold::new(need, weights, [0, 1]).run(|position, with, without| {
                    let joined = self.product(&operands[position], &results[with])?;
                    results.push(self.union(&[joined, results[without].clone()])?);
                    Ok(results.len() - 1)
                })?;
                Ok(results.swap_remove(result))
            }
        }
    }

    fn conjunction<const WORDS: usize>(&mut self, mut operands: Vec<Shared<WORDS>>) -> Result<Shared<WORDS>, Halt> {
        let is_edge =
            |operand: &Shared<WORDS>| !operand.sets.is_empty() && operand.sets.iter().all(|set| set.len() == 1);
        if operands.iter().filter(|operand| is_edge(operand)).count() >= MANY_EDGES {
            let edges = operands.extract_if(.., |operand| is_edge(operand)).map(|operand| operand.support().iter());
            let hypergraph = Hypergraph::new(edges, self.costs.len(), self.cap);
            let mut sets = Vec::new();
            let mut growing = Reservation::new(self.meter.budget(), 0);
            let mut keep = |prefix: &[u32], lasts: &[u32]| {
                let prefix: Bits<WORDS> = prefix.iter().copied().collect();
                sets.extend(lasts.iter().map(|&last| prefix.with(last)));
                growing.resize(sets.capacity() * WORDS * 8);
                lasts.len()
            };
            Transversals::new(hypergraph).for_each(&mut keep, self.meter)?;
            operands.push(Antichain::shared(sets, self.meter.budget()));
        }
        operands.order_by_key(|operand| operand.sets.len());
        operands.iter().try_fold(Antichain::shared(vec![Bits::EMPTY], self.meter.budget()), |so_far, operand| {
            self.product(&so_far, operand)
        })
    }

    fn union<const WORDS: usize>(&mut self, operands: &[Shared<WORDS>]) -> Result<Shared<WORDS>, Halt> {
        let total: usize = operands.iter().map(|operand| operand.sets.len()).sum();
        self.meter.tick(operands.len() + total * WORDS / 8)?;
        self.meter.reserve(total * WORDS * 8)?;
        let (mut seen, mut independent) = (Bits::EMPTY, true);
        for operand in operands {
            let support = operand.support();
            independent &= (seen & support).is_empty() && operand.sets.first() != Some(&Bits::EMPTY);
            seen = seen | support;
        }
        let sets = operands.iter().flat_map(|operand| &operand.sets).copied().collect();
        Ok(Antichain::shared(if independent { sets } else { minimal(sets, self.meter)? }, self.meter.budget()))
    }

    fn product<const WORDS: usize>(
        &mut self,
        left: &Shared<WORDS>,
        right: &Shared<WORDS>,
    ) -> Result<Shared<WORDS>, Halt> {
        let (left, right) = if left.sets.len() >= right.sets.len() { (left, right) } else { (right, left) };
        let shared = left.support() & right.support();
        // Sets that agree on the shared variables lack the same things, which are worked out once for them.
        self.meter.tick(8 + left.sets.len())?;
        self.meter.reserve(2 * size_of_val(&*left.sets))?;
        let mut lefts: Vec<_> = left.sets.iter().map(|&set| (set & shared, set)).collect();
        lefts.sort_unstable_by_key(|left| left.0);
        let mut sets = Vec::new();
        let mut growing = Reservation::new(self.meter.budget(), 0);
        let mut thin_at = BATCH;
        for alike in lefts.chunk_by(|a, b| a.0 == b.0) {
            let given = alike[0].0;
            let lacking = if given.is_empty() { right.sets.clone() } else { self.lacking(&right.sets, given)? };
            for &(_, set) in alike {
                self.meter.tick(1 + lacking.len() * WORDS / 8)?;
                let joined = lacking.iter().map(|&more| set | more);
                if self.cap != u32::MAX {
                    let cost =
                        |set: &Bits<WORDS>| set.iter().map(|variable| self.costs[variable as usize]).sum::<u32>();
                    sets.extend(joined.filter(|set| cost(set) <= self.cap));
                } else {
                    sets.extend(joined);
                }
                growing.resize(sets.capacity() * WORDS * 8);
                if !shared.is_empty() && sets.len() >= thin_at {
                    sets = minimal(sets, self.meter)?;
                    thin_at = sets.len() + sets.len().max(BATCH);
                }
            }
        }
        Ok(Antichain::shared(if shared.is_empty() { sets } else { minimal(sets, self.meter)? }, self.meter.budget()))
    }

    /// The minimal sets that complete `given` to one of `sets`.
    fn lacking<const WORDS: usize>(
        &mut self,
        sets: &[Bits<WORDS>],
        given: Bits<WORDS>,
    ) -> Result<Vec<Bits<WORDS>>, Halt> {
        self.meter.tick(1 + sets.len() * WORDS / 8)?;
        // A variable that is enough alone rules out every other set that it is in, and that is most of them.
        let mut enough = Bits::EMPTY;
        for rest in sets.iter().map(|&set| set - given) {
            match rest.len() {
                0 => return Ok(vec![Bits::EMPTY]),
                1 => enough = enough | rest,
                _ => {}
            }
        }
        let mut lacking = minimal(
            sets.iter().filter(|&&set| (set & enough).is_empty()).map(|&set| set - given).collect(),
            self.meter,
        )?;
        lacking.extend(enough.iter().map(|variable| Bits::EMPTY.with(variable)));
        Ok(lacking)
    }
}
