//! The steps that a goal depends on, as a transition system of its own, and that system's answers as nodes again.
//!
//! Each largest node that reads no bit of the store becomes one parameter. In the condition of an effect, which may be
//! negated, it becomes a free bit.

use authlens_grammar::model::{ActionId, ActorId, Binding, Model};
use hashbrown::{HashMap, HashSet};

use super::steps::Steps;
use super::store::Slot;
use crate::circuit::{Circuit, Gate, Input, Node};
use crate::compile::Context;
use crate::compile::ground::Grounder;
use crate::error::Halt;
use crate::instance::ActorSet;
use crate::order::Order;
use crate::runs::{Bit, Effect, Literal, Parameter, Step, System};
use crate::state::State;

/// What is known of the coalition and the state.
#[derive(Clone, Copy)]
pub(super) enum Given<'g> {
    Nothing,
    /// Everyone takes part, or nobody does.
    All(bool),
    Exactly(&'g ActorSet, &'g State),
}

impl Given<'_> {
    fn value(self, model: &Model, input: Input<ActorId>) -> Option<bool> {
        match (self, input) {
            (Given::All(each), Input::Member(_)) => Some(each),
            (Given::Exactly(coalition, _), Input::Member(actor)) => Some(coalition.contains(actor)),
            (Given::Exactly(_, state), Input::State(atom, holds)) => Some(state.satisfies(model, atom) == holds),
            _ => None,
        }
    }
}

pub(super) struct Gathered {
    pub(super) system: System,
    pub(super) goal: Node,
    /// What each step of the system is. They are in the order of the text.
    pub(super) steps: Vec<(ActionId, Binding)>,
    /// In the compiler's circuit: each parameter, and where each bit is true.
    parameters: Vec<Node>,
    bits: Vec<Node>,
}

struct Gathering<'g> {
    given: Given<'g>,
    gathered: Gathered,
    /// For nodes in guards, and for those in conditions.
    copies: [HashMap<Node, Node>; 2],
    reads_store: HashMap<Node, bool>,
    assigned: HashMap<Node, Node>,
    /// The system's number for each bit of the store.
    numbers: HashMap<u32, u32>,
    wanted: HashSet<Literal>,
    open: Vec<Literal>,
}

impl Grounder<'_, '_> {
    pub(super) fn gather(&mut self, goal: Node, run: Context, given: Given) -> Result<Gathered, Halt> {
        let system = System { circuit: Circuit::new(self.meter.budget()), bits: Vec::new(), steps: Vec::new() };
        let gathered = Gathered { system, goal, steps: Vec::new(), parameters: Vec::new(), bits: Vec::new() };
        let (copies, reads_store, assigned, numbers, wanted, open) = Default::default();
        let mut work = Gathering { given, gathered, copies, reads_store, assigned, numbers, wanted, open };
        work.gathered.goal = self.copy(&mut work, goal, false)?;
        self.with_steps(run, |this, steps| this.gather_steps(&mut work, steps))?;
        Ok(work.gathered)
    }

    fn gather_steps(&mut self, work: &mut Gathering, steps: &mut Steps) -> Result<(), Halt> {
        let (mut kept, mut is_seen) = (Vec::new(), Vec::new());
        while let Some(literal) = work.open.pop() {
            let makers = self.makers(steps, literal)?;
            is_seen.resize(steps.all.len(), false);
            for position in makers.into_iter().filter(|&it| !std::mem::replace(&mut is_seen[it as usize], true)) {
                let Step { kind, guard, ref effects } = steps.all[position as usize].0;
                let guard = self.copy(work, guard, false)?;
                if guard == Node::FALSE {
                    continue;
                }
                let copy = |effect: &Effect| {
                    let makes = [self.copy(work, effect.makes[0], true)?, self.copy(work, effect.makes[1], true)?];
                    Ok(Effect { bit: self.number(work, effect.bit)?, makes })
                };
                let mut effects = effects.iter().map(copy).collect::<Result<Box<[_]>, Halt>>()?;
                effects.order_by_key(|effect| effect.bit);
                kept.push((Step { kind, guard, effects }, steps.all[position as usize].1.clone()));
            }
        }
        kept.sort_unstable_by(|a: &(Step, Binding), b| (a.0.kind, &a.1).cmp(&(b.0.kind, &b.1)));
        for (step, binding) in kept {
            work.gathered.steps.push((ActionId::new(step.kind), binding));
            work.gathered.system.steps.push(step);
        }
        Ok(())
    }

    fn number(&mut self, work: &mut Gathering, bit: u32) -> Result<u32, Halt> {
        if let Some(&number) = work.numbers.get(&bit) {
            return Ok(number);
        }
        let slot = self.compiler.slot(bit).expect("a step writes a bit of the store").clone();
        let owner = if let Slot::Member(_, actor) = slot { Some(actor.0) } else { None };
        let is_set = Literal { bit, value: true }.node(&mut self.compiler.circuit);
        let number = work.gathered.add_bit(Bit { initial: Some(self.initial_value(&slot)?), owner }, is_set);
        Ok(*work.numbers.entry(bit).or_insert(number))
    }

    fn reads_store(&self, work: &mut Gathering, node: Node) -> bool {
        let circuit = &self.compiler.circuit;
        if !circuit.reads_state(node) || circuit.operands(node).is_empty() {
            return self.compiler.stored_literal(node).is_some();
        }
        work.reads_store.get(&node).copied().unwrap_or_else(|| {
            let reads = circuit.operands(node).iter().any(|&operand| crate::deeper(|| self.reads_store(work, operand)));
            *work.reads_store.entry(node).or_insert(reads)
        })
    }

    fn copy(&mut self, work: &mut Gathering, node: Node, is_condition: bool) -> Result<Node, Halt> {
        if let Some(&copy) =
            node.is_constant().then_some(&node).or_else(|| work.copies[usize::from(is_condition)].get(&node))
        {
            return Ok(copy);
        }
        self.meter.tick(8 + self.compiler.circuit.operands(node).len())?;
        let copy = if let Some(literal) = self.compiler.stored_literal(node) {
            let wanted = [Some(literal), is_condition.then_some(literal.opposite())].into_iter().flatten();
            work.open.extend(wanted.filter(|&literal| work.wanted.insert(literal)));
            Literal { bit: self.number(work, literal.bit)?, ..literal }.node(&mut work.gathered.system.circuit)
        } else if self.reads_store(work, node) {
            crate::deeper(|| self.copy_gate(work, node, is_condition))?
        } else {
            let (model, given, gathered) = (self.model, work.given, &mut work.gathered);
            let rest = match given {
                Given::Nothing => node,
                _ => self.compiler.circuit.assign_remembering(
                    node,
                    |input| given.value(model, input),
                    &mut work.assigned,
                ),
            };
            if rest.is_constant() {
                rest
            } else if is_condition {
                let bit = gathered.add_bit(Bit { initial: None, owner: None }, rest);
                Literal { bit, value: true }.node(&mut gathered.system.circuit)
            } else {
                gathered.parameters.push(rest);
                gathered.system.circuit.member(Parameter(gathered.parameters.len() as u32 - 1))
            }
        };
        work.copies[usize::from(is_condition)].insert(node, copy);
        Ok(copy)
    }

    /// An operand that reads no bit may decide the gate, and then nothing wants the others.
    fn copy_gate(&mut self, work: &mut Gathering, node: Node, is_condition: bool) -> Result<Node, Halt> {
        let circuit = &self.compiler.circuit;
        let (mut operands, gate) = (circuit.operands(node).to_vec(), circuit.gate(node));
        let decisive = matches!(gate, Gate::And | Gate::Or).then(|| Node::constant(gate == Gate::Or));
        for &operand in &operands {
            if !self.reads_store(work, operand) && Some(self.copy(work, operand, is_condition)?) == decisive {
                return self.copy(work, operand, is_condition);
            }
        }
        for operand in &mut operands {
            *operand = self.copy(work, *operand, is_condition)?;
        }
        Ok(work.gathered.system.circuit.build(self.compiler.circuit.gate(node).translated(), &mut operands))
    }

    /// Nodes of the system, in the compiler's circuit.
    pub(super) fn restore(&mut self, gathered: &Gathered, roots: &[Node]) -> Result<Vec<Node>, Halt> {
        let (own, compiler) = (&gathered.system.circuit, &mut *self.compiler);
        let cone = own.cone(roots);
        self.meter.tick(4 * cone.len())?;
        let copies = own.translate(&cone, &mut compiler.circuit, |node, circuit| match Literal::of(own, node) {
            Some(Literal { bit, value: true }) => Some(gathered.bits[bit as usize]),
            Some(Literal { bit, .. }) => {
                Some(circuit.dual_remembering(gathered.bits[bit as usize], &mut compiler.negations))
            }
            None => own.as_member(node).map(|parameter| gathered.parameters[parameter.0 as usize]),
        });
        Ok(roots.iter().map(|&root| copies.at(root)).collect())
    }
}

impl Gathered {
    fn add_bit(&mut self, bit: Bit, is_set: Node) -> u32 {
        self.system.bits.push(bit);
        self.bits.push(is_set);
        self.bits.len() as u32 - 1
    }
}
