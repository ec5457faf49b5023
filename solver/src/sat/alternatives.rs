//! A formula that says that one of several unrelated parts is satisfied, and its refutation part by part.
//!
//! A solver that is given them all spends each conflict among the variables of the others.

use std::fmt::Write;

use super::cnf::{Formula, Literal};
use super::refute::refute;
use crate::budget::Meter;
use crate::error::Halt;

pub(crate) struct Alternatives {
    pub(crate) formula: Formula,
    /// Where each part's clauses start, and its first variable, which switches it on. Then where the last one ends.
    starts: Vec<(usize, Literal)>,
}

impl Alternatives {
    pub(crate) fn new(mut formula: Formula, mut starts: Vec<(usize, Literal)>) -> Self {
        let end = (formula.literals.len(), Literal(formula.variables + 1));
        formula.add(starts.iter().map(|start| start.1));
        starts.push(end);
        Alternatives { formula, starts }
    }

    /// Like [`refute`]. A step in the proof of one part holds for the whole, unless that part is switched off.
    pub(crate) fn refute(&self, meter: &mut Meter) -> Result<Option<Vec<u8>>, Halt> {
        if self.starts.len() <= 2 {
            return refute(&self.formula, meter);
        }
        let mut proof = String::new();
        for pair in self.starts.windows(2) {
            let [(start, Literal(switch)), (end, Literal(next))] = [pair[0], pair[1]];
            // The first variable is the constant, and the switch is the second.
            let shifted = |number: i32, by: i32| if number.abs() > 1 { number + number.signum() * by } else { number };
            let mut part = Formula { variables: next - switch + 1, ..Formula::new() };
            part.literals.extend(self.formula.literals[start..end].iter().map(|&number| shifted(number, 2 - switch)));
            part.add([Literal(2)]);
            let Some(steps) = refute(&part, meter)? else { return Ok(None) };
            for step in String::from_utf8_lossy(&steps).lines().filter(|step| !step.starts_with('d')) {
                let numbers =
                    step.split_whitespace().map(|number| number.parse().expect("a step is a list of numbers"));
                for number in numbers.filter(|&number| number != 0 && number != -2) {
                    _ = write!(proof, "{} ", shifted(number, switch - 2));
                }
                _ = writeln!(proof, "-{switch} 0");
            }
        }
        Ok(Some((proof + "0\n").into_bytes()))
    }
}
