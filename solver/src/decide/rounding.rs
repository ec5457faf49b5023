//! A question about members, restated about the few counts of each class that can decide it.
//!
//! Circuits are monotone. So a class's count can be lowered to the nearest one that a true goal tests, or raised to just
//! below the nearest one that a false goal tests, and every goal is still met. Where one side tests few counts, a sum
//! over large classes on the other side shrinks to a few weighted items.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use crate::budget::Meter;
use crate::circuit::{Circuit, Member, Node, Numbered};
use crate::error::Halt;
use crate::order::Order;
use crate::reduce::{Quotient, Token};

/// A class with no more tokens than this is left as it is.
const FEW: usize = 8;

pub(super) struct Counted<'c, M> {
    /// Its roots are the goals' nodes.
    pub(super) quotient: Quotient<'c, M>,
    rounded: Vec<Rounded>,
}

/// A class of which only the `kept` tokens are left in the circuit.
struct Rounded {
    tokens: Range<u32>,
    kept: Vec<u32>,
    is_down: bool,
}

impl<'c, M: Member> Counted<'c, M> {
    /// Asking only how many of a class take part keeps counting claims from being pigeonhole problems.
    pub(super) fn new(circuit: &'c Circuit<M>, goals: &[(Node, bool)], meter: &mut Meter) -> Result<Self, Halt> {
        let roots: Vec<Node> = goals.iter().map(|goal| goal.0).collect();
        let mut quotient = Quotient::new(circuit, &roots, |_, _| true, meter)?;
        let (mut large, mut end) = (Vec::new(), 0);
        for class in quotient.tokens.chunk_by(|a, b| a.class == b.class) {
            let start = end;
            end += class.len() as u32;
            large.extend((class.len() > FEW).then_some(start..end));
        }
        if large.is_empty() {
            return Ok(Counted { quotient, rounded: Vec::new() });
        }

        let circuit = quotient.circuit.to_mut();
        meter.tick(4 * circuit.len())?;
        let chains: Vec<Vec<Node>> = large.iter().map(|tokens| chain(circuit, tokens.clone())).collect();
        let counts: HashSet<Node> = chains.iter().flatten().copied().collect();
        let cone = |roots: &[Node]| circuit.cone_above(roots, |node| counts.contains(&node));
        let [by_true, by_false] = [true, false].map(|value| {
            let side = quotient.roots.iter().zip(goals).filter(|(_, goal)| goal.1 == value);
            cone(&side.map(|(&root, _)| root).collect::<Vec<_>>()).into_iter().collect::<HashSet<Node>>()
        });
        let round = |(tokens, chain): (Range<u32>, &Vec<Node>)| {
            let [down, up] = [&by_true, &by_false].map(|tested| {
                tokens
                    .clone()
                    .zip(chain)
                    .filter(|(_, node)| tested.contains(*node))
                    .map(|(token, _)| token)
                    .collect::<Vec<_>>()
            });
            let is_down = down.len() <= up.len();
            Some(Rounded { tokens, kept: if is_down { down } else { up }, is_down })
                .filter(|class| class.kept.len() <= FEW)
        };
        // Rounding only some would make a sum weighted while it is still large, which is harder than it was.
        let Some(rounded) = large.into_iter().zip(&chains).map(round).collect::<Option<Vec<_>>>() else {
            return Ok(Counted { quotient, rounded: Vec::new() });
        };

        let (nodes, mut replacements) = (cone(&quotient.roots), HashMap::new());
        for (class, old) in rounded.iter().zip(chains) {
            let new = [vec![Node::TRUE], chain(circuit, class.kept.iter().copied()), vec![Node::FALSE]].concat();
            for (token, node) in class.tokens.clone().zip(old) {
                let below = class.kept.partition_point(|&kept| kept < token);
                replacements.insert(node, new[below + usize::from(class.is_down || class.kept.contains(&token))]);
            }
        }
        let rebuilt = circuit.rewrite(&nodes, |_, node, _| replacements.get(&node).copied());
        quotient.roots.iter_mut().for_each(|root| *root = rebuilt.at(*root));
        Ok(Counted { quotient, rounded })
    }

    /// Original members that meet the goals, given ascending tokens that do.
    pub(super) fn members_for(&self, found: &[Token]) -> Vec<M> {
        let mut tokens = found.to_vec();
        for Rounded { tokens: class, kept, is_down } in &self.rounded {
            let (held, lacking) = kept.split_at(
                kept.iter().take_while(|&&token| found.binary_search(&Token::from_number(token)).is_ok()).count(),
            );
            let end = match is_down {
                true => held.last().map_or(class.start, |last| last + 1),
                false => lacking.first().map_or(class.end, |&first| first),
            };
            // A token after a gap counts for nothing, so the others of the class may stay.
            tokens.extend((class.start..end).map(Token::from_number));
        }
        tokens.order();
        tokens.dedup();
        self.quotient.members_for(&tokens)
    }
}

/// For each of `tokens`, the node that says that it and all before it are in.
fn chain(circuit: &mut Circuit<Token>, tokens: impl Iterator<Item = u32>) -> Vec<Node> {
    let extend = |prefix: &mut Node, token| {
        let token = circuit.member(Token::from_number(token));
        *prefix = circuit.and([*prefix, token]);
        Some(*prefix)
    };
    tokens.scan(Node::TRUE, extend).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::budget::{Budget, Meter};
    use crate::circuit::{Circuit, Numbered, Position, Weight};
    use crate::decide::satisfy;

    const SIZE: u32 = 24;

    proptest! {
        #[test]
        fn answers_agree_with_trying_every_count(
            ways in prop::collection::vec((0..=SIZE, 0..=SIZE), 1..4),
            weight in 1..4u32,
            need in 12..60u32,
            value: bool,
        ) {
            let mut circuit = Circuit::default();
            let [a, b] = [0, SIZE].map(|first| (first..first + SIZE).map(|m| circuit.member(Position::from_number(m))).collect::<Vec<_>>());
            let items = |class: &[_], weight: u32| class.iter().map(|&m| (m, Weight::from(weight))).collect::<Vec<_>>();
            let mut routes = Vec::new();
            for &(of_a, of_b) in &ways {
                let both = [circuit.threshold(of_a.into(), items(&a, 1)), circuit.threshold(of_b.into(), items(&b, 1))];
                routes.push(circuit.and(both));
            }
            let sum = circuit.threshold(need.into(), [items(&a, weight), items(&b, 1)].concat());
            let goals = [(circuit.or(routes), value), (sum, !value)];

            let meets = |in_a: u32, in_b: u32| {
                ways.iter().any(|way| in_a >= way.0 && in_b >= way.1) == value && (weight * in_a + in_b >= need) != value
            };
            match satisfy(&circuit, &goals, &mut Meter::new(&Budget::default())).unwrap() {
                Some(found) => {
                    let in_a = found.members.iter().filter(|&&member| member.number() < SIZE).count() as u32;
                    prop_assert!(meets(in_a, found.members.len() as u32 - in_a));
                }
                None => prop_assert!(!(0..=SIZE).any(|in_a| (0..=SIZE).any(|in_b| meets(in_a, in_b)))),
            }
        }
    }
}
