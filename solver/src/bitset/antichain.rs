//! The minimal sets of every gate, from the inputs up.

use std::rc::Rc;

use super::bits::Bits;
use super::hypergraph::Hypergraph;
use super::subsets::minimal;
use crate::budget::{Budget, Meter, Reservation};
use crate::circuit::{Circuit, Gate, Member, Node, ThresholdFold};
use crate::error::Halt;
use crate::order::Order;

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

/// Builds the antichains of a circuit that reads no state.
pub(crate) struct Antichains<'a, 'b, M> {
    pub(crate) circuit: &'a Circuit<M>,
    /// What each variable adds to the cost of a set.
    pub(crate) costs: &'a [u32],
    /// Sets that cost more may be left out.
    pub(crate) cap: u32,
    pub(crate) meter: &'a mut Meter<'b>,
}

impl<M: Member> Antichains<'_, '_, M> {
    /// The minimal sets of `root`. `cone` holds the nodes below it, each after its operands.
    pub(crate) fn of<const WORDS: usize>(&mut self, root: Node, cone: &[Node]) -> Result<Vec<Bits<WORDS>>, Halt> {
        let circuit = self.circuit;
        let mut readers = vec![0u32; circuit.len()];
        cone.iter().flat_map(|&node| circuit.operands(node)).for_each(|operand| readers[operand.index()] += 1);
        let mut values: Vec<Shared<WORDS>> = vec![Rc::default(); circuit.len()];
        for &node in cone {
            let operands = circuit.operands(node);
            values[node.index()] =
                self.gate(node, operands.iter().map(|operand| values[operand.index()].clone()).collect())?;
            for operand in operands {
                readers[operand.index()] -= 1;
                if readers[operand.index()] == 0 {
                    values[operand.index()] = Rc::default();
                }
            }
        }
        Ok(values[root.index()].sets.clone())
    }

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
            let mut keep = |prefix: &[u32], last| {
                sets.push(prefix.iter().copied().chain([last]).collect());
                growing.resize(sets.capacity() * WORDS * 8);
            };
            hypergraph.search(&mut keep, self.meter)?;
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
        let mut lefts = left.sets.clone();
        lefts.sort_unstable_by_key(|&set| set & shared);
        self.meter.tick(1 + lefts.len())?;
        let mut sets = Vec::new();
        let mut growing = Reservation::new(self.meter.budget(), 0);
        let mut thin_at = BATCH;
        for alike in lefts.chunk_by(|&a, &b| a & shared == b & shared) {
            let given = alike[0] & shared;
            let lacking = if given.is_empty() { right.sets.clone() } else { self.lacking(&right.sets, given)? };
            for &set in alike {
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
