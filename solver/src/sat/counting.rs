//! Thresholds as clauses: shared totalizers for equal weights, a decision diagram over them for unequal
//! ones, and binary adders where that diagram would be too large.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashMap;

use super::cnf::{Formula, Literal};
use crate::budget::Meter;
use crate::circuit::{ThresholdFold, Weight};
use crate::error::Halt;

const LARGEST_DIAGRAM: u64 = 300_000;
/// Inputs times outputs, in a compact encoding.
const LARGEST_TOTALIZER: usize = 250_000;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Counter {
    /// Each literal implies the one before it, so the j-th already says "at least j".
    Sorted(Vec<Literal>),
    Sum(usize, usize),
}

/// Equal operands get the same counter, so two sides of a claim that count the same people agree at once.
#[derive(Default)]
pub(super) struct Counters {
    /// Each with the number of its inputs.
    counters: Vec<(Counter, usize)>,
    numbers: HashMap<Counter, usize>,
    outputs: HashMap<(usize, usize), Literal>,
    is_compact: bool,
}

impl Counters {
    pub(super) fn compact() -> Self {
        Counters { is_compact: true, ..Self::default() }
    }

    pub(super) fn threshold(
        &mut self,
        clauses: &mut Formula,
        need: Weight,
        operands: &[Literal],
        weights: &[Weight],
        implies_previous: impl Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Literal, Halt> {
        if self.is_compact {
            let margin = need.min(weights.iter().sum::<Weight>() - need).min(operands.len() as Weight) as usize;
            if operands.len().saturating_mul(margin) > LARGEST_TOTALIZER {
                meter.tick(operands.len() * 256)?;
                return Ok(added(clauses, need, operands, weights));
            }
        }
        let mut groups: BTreeMap<Reverse<Weight>, Vec<Vec<Literal>>> = BTreeMap::new();
        for (position, (&operand, &weight)) in operands.iter().zip(weights).enumerate() {
            let runs = groups.entry(Reverse(weight)).or_default();
            match runs.last_mut() {
                Some(run) if weights[position - 1] == weight && implies_previous(position) => run.push(operand),
                _ => runs.push(vec![operand]),
            }
        }
        let groups: Vec<(Weight, usize)> =
            groups.into_iter().map(|(Reverse(weight), runs)| (weight, self.counter(&runs))).collect();
        if let [(weight, counter)] = groups[..] {
            return self.at_least(clauses, counter, need.div_ceil(weight) as usize, meter);
        }

        let mut steps = Vec::new();
        for (weight, counter) in groups {
            let useful = need.div_ceil(weight).min(self.counters[counter].1 as Weight) as usize;
            steps.extend((1..=useful).map(|count| (weight, counter, count)));
        }
        let step_weights: Vec<Weight> = steps.iter().map(|step| step.0).collect();
        let trial =
            |meter: &mut Meter| ThresholdFold::new(need, &step_weights, [(), ()]).run(|_, (), ()| meter.tick(1));
        if meter.within(LARGEST_DIAGRAM, trial)?.is_none() {
            meter.tick(operands.len() * 256)?;
            return Ok(added(clauses, need, operands, weights));
        }
        ThresholdFold::new(need, &step_weights, [Literal::FALSE, Literal::TRUE]).run(|position, with, without| {
            meter.tick(16)?;
            let (_, counter, count) = steps[position];
            let (item, gate) = (self.at_least(clauses, counter, count, meter)?, clauses.fresh());
            clauses.add([!without, gate]);
            clauses.add([!item, !with, gate]);
            clauses.add([!gate, with]);
            clauses.add([!gate, item, without]);
            Ok(gate)
        })
    }

    fn counter(&mut self, runs: &[Vec<Literal>]) -> usize {
        let (counter, inputs) = if let [run] = runs {
            (Counter::Sorted(run.clone()), run.len())
        } else {
            let (left, right) = runs.split_at(runs.len() / 2);
            let (left, right) = (self.counter(left), self.counter(right));
            (Counter::Sum(left, right), self.counters[left].1 + self.counters[right].1)
        };
        *self.numbers.entry(counter).or_insert_with_key(|counter| {
            self.counters.push((counter.clone(), inputs));
            self.counters.len() - 1
        })
    }

    /// Outputs are made when first asked for, so a need near either end costs little.
    fn at_least(
        &mut self,
        clauses: &mut Formula,
        counter: usize,
        count: usize,
        meter: &mut Meter,
    ) -> Result<Literal, Halt> {
        let (left, right) = match &self.counters[counter] {
            _ if count == 0 => return Ok(Literal::TRUE),
            (_, inputs) if count > *inputs => return Ok(Literal::FALSE),
            (Counter::Sorted(run), _) => return Ok(run[count - 1]),
            (Counter::Sum(left, right), _) => (*left, *right),
        };
        if let Some(&output) = self.outputs.get(&(counter, count)) {
            return Ok(output);
        }
        let (left_inputs, right_inputs) = (self.counters[left].1, self.counters[right].1);
        let shares =
            |total: usize| (total.saturating_sub(right_inputs)..=total.min(left_inputs)).map(move |l| (l, total - l));
        let output = clauses.fresh();
        for (l, r) in shares(count) {
            meter.tick(8)?;
            let reached = [self.at_least(clauses, left, l, meter)?, self.at_least(clauses, right, r, meter)?];
            clauses.add([!reached[0], !reached[1], output]);
        }
        for (l, r) in shares(count - 1) {
            let passed = [self.at_least(clauses, left, l + 1, meter)?, self.at_least(clauses, right, r + 1, meter)?];
            clauses.add([passed[0], passed[1], !output]);
        }
        self.outputs.insert((counter, count), output);
        Ok(output)
    }
}

/// Adds the weights in binary, column by column, and compares the sum with `need` on the way up.
fn added(clauses: &mut Formula, need: Weight, operands: &[Literal], weights: &[Weight]) -> Literal {
    let total: Weight = weights.iter().sum();
    let mut column = VecDeque::new();
    let mut enough = Literal::TRUE;
    for bit in 0..Weight::BITS - total.leading_zeros() {
        column.extend(
            operands.iter().zip(weights).filter(|(_, weight)| *weight >> bit & 1 == 1).map(|(&operand, _)| operand),
        );
        let mut carries = VecDeque::new();
        while column.len() > 1 {
            let [a, b, c] = [(); 3].map(|()| column.pop_front().unwrap_or(Literal::FALSE));
            let (sum, carry) = (clauses.fresh(), clauses.fresh());
            for [x, y, z] in (0..8).map(|signs| [1, 2, 4].map(|sign| signs & sign != 0)) {
                clauses.add([a.is(!x), b.is(!y), c.is(!z), sum.is(x ^ y ^ z)]);
            }
            for (x, y) in [(a, b), (a, c), (b, c)] {
                clauses.add([!x, !y, carry]);
                clauses.add([x, y, !carry]);
            }
            column.push_back(sum);
            carries.push_back(carry);
        }
        let digit = column.pop_front().unwrap_or(Literal::FALSE);
        enough = if need >> bit & 1 == 1 { clauses.all(&[digit, enough]) } else { clauses.any(&[digit, enough]) };
        column = carries;
    }
    enough
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use varisat::{ExtendFormula, Lit};

    use super::*;

    proptest! {
        #[test]
        fn adders_agree_with_the_sum(weights in prop::collection::vec(1..1u128 << 70, 1..7), taken: u8, goal: u8) {
            let sum_of = |mask: u8| weights.iter().enumerate().filter(|(i, _)| mask >> i & 1 == 1).map(|(_, w)| w).sum::<u128>();
            let need = sum_of(goal).max(1);
            let mut clauses = Formula::new();
            let operands: Vec<Literal> = weights.iter().map(|_| clauses.fresh()).collect();
            let enough = added(&mut clauses, need, &operands, &weights);
            operands.iter().enumerate().for_each(|(i, operand)| clauses.add([operand.is(taken >> i & 1 == 1)]));

            let mut solver = varisat::Solver::new();
            for clause in clauses.literals.split(|&n| n == 0).filter(|clause| !clause.is_empty()) {
                solver.add_clause(&clause.iter().map(|&n| Lit::from_dimacs(n as isize)).collect::<Vec<_>>());
            }
            for value in [true, false] {
                solver.assume(&[Lit::from_dimacs(enough.is(value).0 as isize)]);
                prop_assert_eq!(solver.solve().unwrap(), value == (sum_of(taken) >= need));
            }
        }
    }
}
