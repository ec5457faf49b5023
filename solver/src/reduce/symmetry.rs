//! Replaces interchangeable members by their count.
//!
//! A class of twins gets one *token* for each count that some gate tests, and "at least the j-th count" is
//! the conjunction of the first j tokens. The result is again monotone, and each of its minimal sets stands
//! for every way of picking that many members. So `5000 of t` is one token.

use std::borrow::Cow;
use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::twins::twins;
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Member, Node, Numbered, Parents, Weight, member_kind};
use crate::error::Halt;
use crate::order::Order;

member_kind! {
    /// A position in [`Quotient::tokens`].
    pub(crate) struct Token
}

/// What a token says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cardinality {
    pub(crate) class: u32,
    /// With the tokens before it in its class, this one says that so many members are in.
    pub(crate) count: u32,
}

pub(crate) struct Quotient<'c, M> {
    pub(crate) circuit: Cow<'c, Circuit<Token>>,
    pub(crate) roots: Vec<Node>,
    /// Those of one class stand together, by ascending count.
    pub(crate) tokens: Vec<Cardinality>,
    /// The original members of each class, ascending. One that has no twin is a class of its own.
    pub(crate) classes: Vec<Vec<M>>,
}

/// The counts of a class that matter to one gate: it fails below `fewest`, and gains nothing above `most`.
#[derive(Clone, Copy)]
struct Window {
    class: usize,
    weight: Weight,
    fewest: u32,
    most: u32,
}

impl<'c, M: Member> Quotient<'c, M> {
    /// `worthwhile` gets the size of a class and the number of tokens that would replace it.
    pub(crate) fn new(
        circuit: &'c Circuit<M>,
        roots: &[Node],
        worthwhile: impl Fn(usize, usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let cone = circuit.cone(roots);
        meter.tick(circuit.size_of(&cone))?;
        let parents = Parents::new(circuit, &cone);
        let mut members: Vec<(M, Node)> =
            cone.iter().filter_map(|&node| Some((circuit.as_member(node)?, node))).collect();
        members.order();

        let mut totals = HashMap::new();
        let mut windows: HashMap<Node, Vec<Window>> = HashMap::new();
        let mut counted: Vec<(Vec<Node>, BTreeSet<u32>)> = Vec::new();
        for class in
            twins(circuit, &parents, members.iter().map(|member| member.1).filter(|node| !roots.contains(node)))
        {
            let window = |&(gate, position): &(Node, u32)| {
                (gate, Window::new(circuit, gate, position, counted.len(), class.len() as u32, &mut totals))
            };
            let seen: Vec<(Node, Window)> = parents.of(class[0]).iter().map(window).collect();
            let counts: BTreeSet<u32> =
                seen.iter().flat_map(|(_, window)| window.fewest.max(1)..=window.most).collect();
            if worthwhile(class.len(), counts.len()) {
                seen.into_iter().for_each(|(gate, window)| windows.entry(gate).or_default().push(window));
                counted.push((class, counts));
            }
        }
        if counted.is_empty() {
            let numbers = 0..members.last().map_or(0, |last| last.0.number() + 1);
            return Ok(Quotient {
                circuit: Cow::Borrowed(circuit.read_as()),
                roots: roots.to_vec(),
                tokens: numbers.clone().map(|class| Cardinality { class, count: 1 }).collect(),
                classes: numbers.map(|member| vec![M::from_number(member)]).collect(),
            });
        }

        let class_of: HashMap<Node, usize> = counted
            .iter()
            .enumerate()
            .flat_map(|(index, (class, _))| class.iter().map(move |&node| (node, index)))
            .collect();
        let mut target = Circuit::default();
        target.count_with(circuit);
        let (mut tokens, mut classes) = (Vec::new(), Vec::new());
        let mut copies = crate::circuit::NodeMap::new(circuit);
        let mut at_least: HashMap<(usize, u32), Node> = HashMap::new();
        for &(member, node) in &members {
            let class = classes.len() as u32;
            let Some(&index) = class_of.get(&node) else {
                copies.insert(node, target.member(Token::new(tokens.len())));
                tokens.push(Cardinality { class, count: 1 });
                classes.push(vec![member]);
                continue;
            };
            let (twins, counts) = &counted[index];
            if twins[0] == node {
                let mut prefix = Node::TRUE;
                at_least.insert((index, 0), prefix);
                for &count in counts {
                    let token = target.member(Token::new(tokens.len()));
                    tokens.push(Cardinality { class, count });
                    prefix = target.and([prefix, token]);
                    at_least.insert((index, count), prefix);
                }
                classes.push(twins.iter().filter_map(|&twin| circuit.as_member(twin)).collect());
            }
        }

        for &node in cone.iter().filter(|&&node| circuit.as_member(node).is_none()) {
            let (gate, operands) = (circuit.gate(node), circuit.operands(node));
            let windows = windows.get(&node).map_or(&[][..], Vec::as_slice);
            let kept = (0..operands.len()).filter(|&position| !class_of.contains_key(&operands[position]));
            let copy = if let Gate::Threshold { need, weights } = gate {
                let mut items: Vec<_> =
                    kept.map(|position| (copies.at(operands[position]), weights[position])).collect();
                for w in windows {
                    items.extend((w.fewest + 1..=w.most).map(|count| (at_least[&(w.class, count)], w.weight)));
                }
                let given: Weight = windows.iter().map(|w| w.weight * Weight::from(w.fewest)).sum();
                let rest = target.threshold(need.saturating_sub(given), items);
                target.and(windows.iter().map(|w| at_least[&(w.class, w.fewest)]).chain([rest]))
            } else {
                let kept = kept.map(|position| copies.at(operands[position]));
                target.build(
                    gate.translated(),
                    &mut kept.chain(windows.iter().map(|w| at_least[&(w.class, w.most)])).collect(),
                )
            };
            copies.insert(node, copy);
        }
        let roots = roots.iter().map(|&root| copies.at(root)).collect();
        Ok(Quotient { circuit: Cow::Owned(target), roots, tokens, classes })
    }

    /// Original members for which the circuit is what it is for these ascending tokens.
    pub(crate) fn members_for(&self, tokens: &[Token]) -> Vec<M> {
        let mut members = Vec::new();
        let mut previous = None;
        for number in tokens.iter().map(|token| token.number()) {
            let Cardinality { class, count } = self.tokens[number as usize];
            let before = number.checked_sub(1).filter(|&before| self.tokens[before as usize].class == class);
            // A token counts only if all before it in its class are in.
            if before.is_none() || before == previous {
                let from = before.map_or(0, |before| self.tokens[before as usize].count);
                members.extend(&self.classes[class as usize][from as usize..count as usize]);
                previous = Some(number);
            }
        }
        members.order();
        members
    }
}

impl Window {
    fn new<M: Member>(
        circuit: &Circuit<M>,
        gate: Node,
        position: u32,
        class: usize,
        size: u32,
        totals: &mut HashMap<Node, Weight>,
    ) -> Self {
        match circuit.gate(gate) {
            Gate::Threshold { need, weights } => {
                let weight = weights[position as usize];
                let others = *totals.entry(gate).or_insert_with(|| weights.iter().sum()) - weight * Weight::from(size);
                let fewest = need.saturating_sub(others).div_ceil(weight) as u32;
                Window { class, weight, fewest, most: need.div_ceil(weight).min(size.into()) as u32 }
            }
            Gate::And => Window { class, weight: 1, fewest: size, most: size },
            Gate::Or => Window { class, weight: 1, fewest: 1, most: 1 },
            Gate::Constant(_) | Gate::Input(_) => unreachable!("only a gate has operands"),
        }
    }
}
