//! Weighted thresholds: their normal form, and their expansion into choices.

use std::collections::BTreeMap;

use super::{Circuit, Gate, Member, Node, Weight};
use crate::error::Halt;

impl<M: Member> Circuit<M> {
    /// In the normal form no operand is enough alone or is needed always, and the weights share no factor.
    pub(crate) fn threshold(&mut self, mut need: Weight, mut items: Vec<(Node, Weight)>) -> Node {
        items.sort_unstable();
        items.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
        items.retain(|&(node, weight)| {
            if node == Node::TRUE {
                need = need.saturating_sub(weight);
            }
            weight > 0 && !node.is_constant()
        });

        // Each layer of operands that decide alone wraps what is left.
        let mut layers: Vec<(Gate<M>, Vec<Node>)> = Vec::new();
        let core = loop {
            let total: Weight = items.iter().map(|item| item.1).sum();
            if need == 0 || total < need {
                break Node::constant(need == 0);
            }
            let enough: Vec<Node> = items.extract_if(.., |item| item.1 >= need).map(|item| item.0).collect();
            if !enough.is_empty() {
                layers.push((Gate::Or, enough));
                continue;
            }
            let spare = total - need;
            let (needed, weights): (Vec<Node>, Vec<Weight>) = items.extract_if(.., |item| item.1 > spare).unzip();
            if !needed.is_empty() {
                need = need.saturating_sub(weights.iter().sum());
                layers.push((Gate::And, needed));
                continue;
            }
            let factor = items.iter().fold(0, |factor, item| gcd(item.1, factor));
            let (operands, weights): (Vec<Node>, Vec<Weight>) =
                items.iter().map(|&(node, weight)| (node, weight / factor)).unzip();
            break self.intern(Gate::Threshold { need: need.div_ceil(factor), weights: &weights }, &operands);
        };
        layers.into_iter().rev().fold(core, |inner, (gate, mut operands)| {
            operands.push(inner);
            self.connect(gate, &mut operands)
        })
    }
}

fn gcd(mut a: Weight, mut b: Weight) -> Weight {
    while b > 1 {
        (a, b) = (b, a % b);
    }
    if b == 1 { 1 } else { a }
}

/// Builds "the weights reach the need" as a decision diagram over the items in order.
///
/// Each distinct function is built once: a result is kept with the whole interval of needs that give it
/// (Abío et al., "A New Look at BDDs for Pseudo-Boolean Constraints"), so the size of the weights costs nothing.
pub(crate) struct ThresholdFold<T> {
    need: i128,
    /// For each item, and for the end, the weight of the items from there on.
    rest: Vec<i128>,
    never: T,
    always: T,
    /// For each item, by the highest need of an interval: its lowest need, and the result.
    known: Vec<BTreeMap<i128, (i128, T)>>,
    open: Vec<(usize, i128)>,
    /// For each item, the next one that can hold without it.
    skips: Vec<usize>,
}

impl<T: Copy> ThresholdFold<T> {
    pub(crate) fn new(need: Weight, weights: &[Weight], [never, always]: [T; 2]) -> Self {
        let mut rest = vec![0; weights.len() + 1];
        for (index, &weight) in weights.iter().enumerate().rev() {
            rest[index] = rest[index + 1] + weight as i128;
        }
        let need = need as i128;
        let (known, skips) = (vec![BTreeMap::new(); weights.len()], (1..=weights.len()).collect());
        ThresholdFold { need, rest, never, always, known, open: vec![(0, need)], skips }
    }

    /// Spares the cases that cannot occur, where an item implies the one before it.
    pub(crate) fn with_implications(mut self, implies_previous: impl Fn(usize) -> bool) -> Self {
        for item in (1..self.skips.len()).rev().filter(|&item| implies_previous(item)) {
            self.skips[item - 1] = self.skips[item];
        }
        self
    }

    /// `choose(i, with, without)` makes "item `i` and `with`, or else `without`", where `without` implies
    /// `with`. If it fails, a later run goes on from there.
    pub(crate) fn run(&mut self, mut choose: impl FnMut(usize, T, T) -> Result<T, Halt>) -> Result<T, Halt> {
        while let Some(&(index, need)) = self.open.last() {
            if index == 0 && self.find(index, need).is_some() {
                break;
            }
            let weight = self.rest[index] - self.rest[index + 1];
            let Some(with) = self.find(index + 1, need - weight) else {
                self.open.push((index + 1, need - weight));
                continue;
            };
            let Some(without) = self.find(self.skips[index], need) else {
                self.open.push((self.skips[index], need));
                continue;
            };
            let (low, high) = (without.0.max(with.0 + weight), without.1.min(with.1 + weight));
            let result = if with.0 == without.0 && self.skips[index] == index + 1 {
                with.2
            } else {
                choose(index, with.2, without.2)?
            };
            self.known[index].insert(high, (low, result));
            self.open.pop();
        }
        Ok(self.find(0, self.need).expect("the fold ends with its own need known").2)
    }

    fn find(&self, index: usize, need: i128) -> Option<(i128, i128, T)> {
        // Far enough from every sum to stand for infinity, and to have sums added to it.
        const FAR: i128 = i128::MAX / 4;
        if need <= 0 {
            Some((-FAR, 0, self.always))
        } else if need > self.rest[index] {
            Some((self.rest[index] + 1, FAR, self.never))
        } else {
            let (&high, &(low, result)) = self.known[index].range(need..).next()?;
            (low <= need).then_some((low, high, result))
        }
    }
}
