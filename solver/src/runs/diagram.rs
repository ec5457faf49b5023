//! A part's nodes and steps as binary decision diagrams, and such a diagram as a node again.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::part::{Part, Variable};
use super::system::{Literal, Parameter, Step};
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Input, Node, ThresholdFold, Weight};
use crate::dd::{Branch, Manager, ONE, Ref, Relation, ZERO};
use crate::error::Halt;
use crate::order::Order;

pub(super) struct Builder<'a> {
    manager: &'a mut Manager,
    shapes: &'a mut Circuit<Parameter>,
    known: HashMap<Node, Ref>,
    negations: HashMap<Node, Node>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(manager: &'a mut Manager, shapes: &'a mut Circuit<Parameter>) -> Self {
        let known = HashMap::from([(Node::FALSE, ZERO), (Node::TRUE, ONE)]);
        Builder { manager, shapes, known, negations: HashMap::new() }
    }

    pub(super) fn diagram(&mut self, root: Node, meter: &mut Meter) -> Result<Ref, Halt> {
        if let Some(&known) = self.known.get(&root) {
            return Ok(known);
        }
        for node in self.shapes.cone_above(&[root], |node| self.known.contains_key(&node)) {
            if self.known.contains_key(&node) {
                continue;
            }
            let operands: Vec<Ref> = self.shapes.operands(node).iter().map(|operand| self.known[operand]).collect();
            let diagram = match self.shapes.gate(node) {
                Gate::Input(Input::Member(parameter)) => self.manager.bdd(2 * parameter.0, ZERO, ONE, meter)?,
                Gate::Input(Input::State(atom, value)) => self.is(2 * atom.variable.index() as u32, value, meter)?,
                Gate::Input(Input::Pending(_)) | Gate::Constant(_) => unreachable!("a part reads an equation"),
                Gate::And => self.connect::<true>(operands, meter)?,
                Gate::Or => self.connect::<false>(operands, meter)?,
                Gate::Threshold { need, weights } => {
                    let items = operands.into_iter().zip(weights.iter().copied()).collect();
                    self.threshold(need, items, meter)?
                }
            };
            self.known.insert(node, diagram);
        }
        Ok(self.known[&root])
    }

    fn is(&mut self, level: u32, value: bool, meter: &Meter) -> Result<Ref, Halt> {
        if value { self.manager.bdd(level, ZERO, ONE, meter) } else { self.manager.bdd(level, ONE, ZERO, meter) }
    }

    /// From the lowest up, so that operands on levels of their own cost only their size.
    fn connect<const AND: bool>(&mut self, mut operands: Vec<Ref>, meter: &mut Meter) -> Result<Ref, Halt> {
        operands.order_by_key(|&operand| Reverse(self.manager.at(operand).level));
        operands
            .into_iter()
            .try_fold(if AND { ONE } else { ZERO }, |all, next| self.manager.apply::<AND>(all, next, meter))
    }

    fn threshold(&mut self, need: Weight, mut items: Vec<(Ref, Weight)>, meter: &mut Meter) -> Result<Ref, Halt> {
        items.order_by_key(|item| self.manager.at(item.0).level);
        let weights: Vec<Weight> = items.iter().map(|item| item.1).collect();
        ThresholdFold::new(need, &weights, [ZERO, ONE]).run(|position, with, without| {
            let taken = self.manager.apply::<true>(items[position].0, with, meter)?;
            self.manager.apply::<false>(taken, without, meter)
        })
    }

    /// One for each kind of step, by kind.
    pub(super) fn relations(&mut self, part: &Part, meter: &mut Meter) -> Result<Vec<Relation>, Halt> {
        let mut steps: Vec<&Step> = part.steps.iter().collect();
        steps.sort_by_key(|step| (step.kind, step.effects.last().map(|effect| effect.bit)));
        let mut relations = Vec::new();
        for alike in steps.chunk_by(|a, b| a.kind == b.kind) {
            // What all ask for may be as wide as all their bits, and so is asked for once.
            let mut common = self.conjuncts(alike[0].guard);
            for step in alike {
                let own = self.conjuncts(step.guard);
                common.retain(|conjunct| own.binary_search(conjunct).is_ok());
            }
            let Relation { pairs, written } = self.any_of(alike, &common, meter)?;
            let common = self.shapes.and(common);
            let common = self.diagram(common, meter)?;
            relations.push(Relation { pairs: self.manager.apply::<true>(pairs, common, meter)?, written });
        }
        Ok(relations)
    }

    fn conjuncts(&self, guard: Node) -> Vec<Node> {
        if self.shapes.gate(guard) == Gate::And { self.shapes.operands(guard).to_vec() } else { vec![guard] }
    }

    /// By halves, since each step must also say that it leaves the others' bits alone.
    fn any_of(&mut self, steps: &[&Step], common: &[Node], meter: &mut Meter) -> Result<Relation, Halt> {
        if let [step] = steps {
            return self.relation(step, common, meter);
        }
        let (first, second) = steps.split_at(steps.len() / 2);
        let halves = [self.any_of(first, common, meter)?, self.any_of(second, common, meter)?];
        self.manager.either([&halves[0], &halves[1]], meter)
    }

    fn relation(&mut self, step: &Step, common: &[Node], meter: &mut Meter) -> Result<Relation, Halt> {
        let mut parts = Vec::new();
        for conjunct in self.conjuncts(step.guard).into_iter().filter(|it| common.binary_search(it).is_err()) {
            parts.push(self.diagram(conjunct, meter)?);
        }
        for effect in &step.effects {
            let mut either = ZERO;
            for value in [false, true] {
                let had = Literal { bit: effect.bit, value }.node(self.shapes);
                let spared = self.shapes.dual_remembering(effect.making(!value), &mut self.negations);
                let kept = self.shapes.and([had, spared]);
                let has = self.shapes.or([effect.making(value), kept]);
                let sides = [self.diagram(has, meter)?, self.is(2 * effect.bit + 1, value, meter)?];
                let case = self.manager.apply::<true>(sides[0], sides[1], meter)?;
                either = self.manager.apply::<false>(either, case, meter)?;
            }
            parts.push(either);
        }
        let written = step.effects.iter().map(|effect| 2 * effect.bit).collect();
        Ok(Relation { pairs: self.connect::<true>(parts, meter)?, written })
    }
}

/// `stores`, with each bit at its initial value.
pub(super) fn at_start(
    manager: &mut Manager,
    part: &Part,
    stores: Ref,
    known: &mut HashMap<Ref, Ref>,
    meter: &mut Meter,
) -> Result<Ref, Halt> {
    if let Some(&result) = known.get(&stores).or((stores <= ONE).then_some(&stores)) {
        return Ok(result);
    }
    meter.tick(2)?;
    let Branch { level, low, high } = manager.at(stores);
    let result = match part.variables[level as usize / 2] {
        Variable::Bit(Some(initial)) => at_start(manager, part, if initial { high } else { low }, known, meter)?,
        Variable::Bit(None) | Variable::Parameter => {
            let (low, high) =
                (at_start(manager, part, low, known, meter)?, at_start(manager, part, high, known, meter)?);
            manager.bdd(level, low, high, meter)?
        }
    };
    known.insert(stores, result);
    Ok(result)
}

/// A diagram that is monotone in the parameters, as a node.
pub(super) fn node_of(
    manager: &Manager,
    part: &Part,
    root: Ref,
    shapes: &mut Circuit<Parameter>,
    meter: &mut Meter,
) -> Result<Node, Halt> {
    let (mut readers, mut open) = (HashMap::<Ref, usize>::new(), vec![root]);
    while let Some(diagram) = open.pop() {
        meter.tick(8)?;
        let count = readers.entry(diagram).or_default();
        *count += 1;
        open.extend(
            [manager.at(diagram).low, manager.at(diagram).high].into_iter().filter(|_| *count == 1 && diagram > ONE),
        );
    }
    let is_parameter =
        |diagram: Ref| diagram > ONE && part.variables[manager.at(diagram).level as usize / 2] == Variable::Parameter;
    // Parameters that can stand in for each other share one gate, where the solver's symmetry finds them.
    let continues =
        |Branch { low, high, .. }: Branch| is_parameter(low) && readers[&low] == 1 && manager.at(low).high == high;
    let mut order: Vec<Ref> = readers.keys().copied().filter(|&diagram| diagram > ONE).collect();
    order.order();
    let mut nodes = HashMap::<Ref, Node>::from([(ZERO, Node::FALSE), (ONE, Node::TRUE)]);
    let inner: hashbrown::HashSet<Ref> = order
        .iter()
        .filter(|&&it| is_parameter(it))
        .map(|&it| manager.at(it))
        .filter(|&it| continues(it))
        .map(|it| it.low)
        .collect();
    for diagram in order.into_iter().filter(|diagram| !inner.contains(diagram)) {
        let mut branch = manager.at(diagram);
        let (variable, high) = (branch.level / 2, nodes[&branch.high]);
        let sides = if is_parameter(diagram) {
            let mut alike = vec![shapes.member(Parameter(variable))];
            while continues(branch) {
                branch = manager.at(branch.low);
                alike.push(shapes.member(Parameter(branch.level / 2)));
            }
            let any = shapes.or(alike);
            [shapes.and([any, high]), nodes[&branch.low]]
        } else {
            let side = |shapes: &mut Circuit<Parameter>, value: bool, own: Node, other: Node| {
                let literal =
                    if other == Node::TRUE { Node::TRUE } else { Literal { bit: variable, value }.node(shapes) };
                shapes.and([literal, own])
            };
            [side(shapes, true, high, nodes[&branch.low]), side(shapes, false, nodes[&branch.low], high)]
        };
        nodes.insert(diagram, shapes.or(sides));
    }
    Ok(nodes[&root])
}
