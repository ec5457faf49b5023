//! Inductive invariants, which stand in for the search in a certificate.
//!
//! One compiler *collects* an invariant and a bound for each `eventually`. Another *assumes* them in the same order: it
//! puts each bound in the place of its `eventually`, and states what must be refuted for that to be right.

use std::collections::VecDeque;

use authlens_grammar::model::{ActorId, GroupId, Id, Value, VariableId};
use hashbrown::HashMap;

use super::steps::Steps;
use super::store::Slot;
use crate::circuit::{Atom, Circuit, Gate, Input, Node, Weight};
use crate::compile::ground::Grounder;
use crate::compile::{Compiler, Context, Quantity};
use crate::decide::Question;
use crate::error::Halt;
use crate::runs::{Lemma, Literal};

/// Numbers are positions in `gates`, where each comes after its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    pub gates: Vec<InvariantGate>,
    /// In every store that a run reaches, the first of each pair implies the second.
    pub implications: Vec<[usize; 2]>,
    /// Whoever reaches the goal meets this.
    pub bound: usize,
}

/// The `bool` says whether the test is to hold or to fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InvariantGate {
    Member(ActorId),
    AtLeast(VariableId, Value, bool),
    InGroup(GroupId, ActorId, bool),
    WasGiven(VariableId, Assigned, bool),
    All(Vec<usize>),
    Any(Vec<usize>),
    Threshold(Weight, Vec<(usize, Weight)>),
}

/// What an action last gave a var.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assigned {
    Value(Value),
    /// The value of an attribute that the claim varies.
    Attribute(VariableId),
}

pub(super) enum Certifying {
    Collecting(Vec<Invariant>),
    Assuming { invariants: VecDeque<Invariant>, duties: Vec<Question> },
}

impl Compiler {
    pub(crate) fn collect_invariants(&mut self) {
        self.runs.certifying = Some(Certifying::Collecting(Vec::new()));
    }

    pub(crate) fn assume_invariants(&mut self, invariants: &[Invariant]) {
        self.runs.certifying =
            Some(Certifying::Assuming { invariants: invariants.to_vec().into(), duties: Vec::new() });
    }

    /// Those that were collected, and what must have no solution for those that were assumed.
    pub(crate) fn finish_certifying(&mut self) -> (Vec<Invariant>, Vec<Question>) {
        match self.runs.certifying.take() {
            Some(Certifying::Collecting(invariants)) => (invariants, Vec::new()),
            Some(Certifying::Assuming { duties, .. }) => (Vec::new(), duties),
            None => Default::default(),
        }
    }

    fn written(&self, node: Node, positions: &HashMap<Node, usize>) -> InvariantGate {
        let operands = self.circuit.operands(node).iter().map(|operand| positions[operand]);
        match self.circuit.gate(node) {
            Gate::Constant(true) | Gate::And => InvariantGate::All(operands.collect()),
            Gate::Constant(false) | Gate::Or => InvariantGate::Any(operands.collect()),
            Gate::Threshold { need, weights } => {
                InvariantGate::Threshold(need, operands.zip(weights.iter().copied()).collect())
            }
            Gate::Input(Input::Member(actor)) => InvariantGate::Member(actor),
            Gate::Input(Input::State(atom, holds)) => match self.slot(atom.variable.index() as u32) {
                None => InvariantGate::AtLeast(atom.variable, atom.at_least, holds),
                Some(&Slot::Member(group, actor)) => InvariantGate::InGroup(group, actor, holds),
                Some(&Slot::Value(var, Quantity::Known(value))) => {
                    InvariantGate::WasGiven(var, Assigned::Value(value), holds)
                }
                Some(&Slot::Value(var, Quantity::Free(id))) => {
                    InvariantGate::WasGiven(var, Assigned::Attribute(id), holds)
                }
                Some(Slot::Value(..)) => unreachable!("a certificate has a free setting"),
            },
            Gate::Input(Input::Pending(_)) => unreachable!("an invariant reads an equation"),
        }
    }

    fn read(&mut self, gate: &InvariantGate, nodes: &[Node]) -> Node {
        let each = |operands: &[usize]| operands.iter().map(|&operand| nodes[operand]).collect::<Vec<_>>();
        match *gate {
            InvariantGate::Member(actor) => self.circuit.member(actor),
            InvariantGate::AtLeast(variable, at_least, holds) => {
                self.circuit.input(Input::State(Atom { variable, at_least }, holds))
            }
            InvariantGate::InGroup(group, actor, holds) => self.slot_is(Slot::Member(group, actor), holds),
            InvariantGate::WasGiven(var, Assigned::Value(value), holds) => {
                self.slot_is(Slot::Value(var, Quantity::Known(value)), holds)
            }
            InvariantGate::WasGiven(var, Assigned::Attribute(id), holds) => {
                self.slot_is(Slot::Value(var, Quantity::Free(id)), holds)
            }
            InvariantGate::All(ref operands) => self.circuit.and(each(operands)),
            InvariantGate::Any(ref operands) => self.circuit.or(each(operands)),
            InvariantGate::Threshold(need, ref items) => {
                self.circuit.threshold(need, items.iter().map(|it| (nodes[it.0], it.1)).collect())
            }
        }
    }
}

impl Grounder<'_, '_> {
    pub(super) fn record_invariant(&mut self, lemmas: &[Lemma], bound: Node) {
        let Some(Certifying::Collecting(mut invariants)) = self.compiler.runs.certifying.take() else { return };
        let says_something = |[premise, then]: &&Lemma| *premise != Node::FALSE && *then != Node::TRUE;
        let lemmas: Vec<Lemma> = lemmas.iter().filter(says_something).copied().collect();
        let cone = self.compiler.circuit.cone(&[lemmas.as_flattened(), &[bound]].concat());
        let positions: HashMap<Node, usize> = cone.iter().copied().zip(0..).collect();
        invariants.push(Invariant {
            gates: cone.iter().map(|&node| self.compiler.written(node, &positions)).collect(),
            implications: lemmas.iter().map(|lemma| lemma.map(|node| positions[&node])).collect(),
            bound: positions[&bound],
        });
        self.compiler.runs.certifying = Some(Certifying::Collecting(invariants));
    }

    /// Without an invariant, anyone may reach the goal.
    pub(super) fn assumed_bound(&mut self, goal: Node, run: Context) -> Result<Node, Halt> {
        let Some(Certifying::Assuming { invariants, .. }) = &mut self.compiler.runs.certifying else {
            unreachable!("no invariant is assumed")
        };
        let Some(invariant) = invariants.pop_front() else { return Ok(Node::TRUE) };
        let mut nodes = Vec::new();
        for gate in &invariant.gates {
            self.meter.tick(8)?;
            nodes.push(self.compiler.read(gate, &nodes));
        }
        let lemmas: Vec<Lemma> = invariant.implications.iter().map(|pair| pair.map(|gate| nodes[gate])).collect();
        let bound = nodes[invariant.bound];
        let own = self.with_steps(run, |this, steps| this.duties(steps, &lemmas, [goal, bound]))?;
        if let Some(Certifying::Assuming { duties, .. }) = &mut self.compiler.runs.certifying {
            duties.extend(own);
        }
        Ok(bound)
    }

    /// That the invariant fails at first, that a step breaks it, and that it lets someone past the bound reach the goal.
    fn duties(&mut self, steps: &mut Steps, lemmas: &[Lemma], [goal, bound]: [Node; 2]) -> Result<[Question; 3], Halt> {
        let stored = |compiler: &Compiler, roots: &[Node]| {
            let cone = compiler.circuit.cone(roots);
            cone.into_iter().filter_map(|node| compiler.stored_literal(node)).map(|it| it.bit).collect::<Vec<_>>()
        };
        let (mut initial, mut writers) = (HashMap::new(), Vec::new());
        // A bound that reads the store is none, and fails the first duty.
        let is_bound_stored = !stored(self.compiler, &[bound]).is_empty();
        for bit in stored(self.compiler, lemmas.as_flattened()) {
            let slot = self.compiler.slot(bit).expect("the literal is of the store").clone();
            if initial.insert(bit, self.initial_value(&slot)?).is_none() {
                for value in [false, true] {
                    writers.extend(self.makers(steps, Literal { bit, value })?);
                }
            }
        }
        writers.sort_unstable();
        writers.dedup();
        let writers: Vec<_> = writers.into_iter().map(|step| &steps.all[step as usize].0).collect();
        let conditions =
            writers.iter().flat_map(|step| step.effects.iter().flat_map(|it| it.makes).chain([step.guard]));
        let roots: Vec<Node> = conditions.chain(lemmas.as_flattened().iter().copied()).chain([goal, bound]).collect();

        // Members and the choice of a step become atoms too, so that any node can be negated.
        let (own, mut circuit) = (&self.compiler.circuit, Circuit::default());
        let mut last_variable = u32::MAX;
        let mut fresh = |circuit: &mut Circuit| {
            last_variable -= 1;
            circuit.input(Input::State(Atom { variable: Id::new(last_variable), at_least: 1 }, true))
        };
        let cone = own.cone(&roots);
        self.meter.tick(8 * cone.len())?;
        let copies = own.translate(&cone, &mut circuit, |node, circuit| own.as_member(node).map(|_| fresh(circuit)));
        let negations = &mut HashMap::new();
        let mut implies = |circuit: &mut Circuit, premise: Node, then: Node| {
            let fails = circuit.dual_remembering(premise, negations);
            circuit.or([fails, then])
        };
        let lemmas: Vec<Node> =
            lemmas.iter().map(|it| implies(&mut circuit, copies.at(it[0]), copies.at(it[1]))).collect();
        let invariant = circuit.and(lemmas);

        let (mut is_step, mut choices, mut makes) = (Vec::new(), Vec::new(), HashMap::<Literal, Vec<Node>>::new());
        for step in writers {
            let is_chosen = fresh(&mut circuit);
            choices.push((is_chosen, 1));
            is_step.push(implies(&mut circuit, is_chosen, copies.at(step.guard)));
            for (effect, value) in step.effects.iter().flat_map(|effect| [(effect, false), (effect, true)]) {
                let made = circuit.and([is_chosen, copies.at(effect.making(value))]);
                makes.entry(Literal { bit: effect.bit, value }).or_default().push(made);
            }
        }
        let (is_step, two_steps, cone) =
            (circuit.and(is_step), circuit.threshold(2, choices), circuit.cone(&[invariant]));
        let at_first = circuit.rewrite(&cone, |circuit, node, _| {
            let literal = Literal::of(circuit, node)?;
            Some(Node::constant(*initial.get(&literal.bit)? == literal.value))
        });
        let after = circuit.rewrite(&cone, |circuit, node, _| {
            let literal = Literal::of(circuit, node).filter(|literal| initial.contains_key(&literal.bit))?;
            let [made, undone] =
                [literal, literal.opposite()].map(|it| circuit.or(makes.get(&it).into_iter().flatten().copied()));
            let spared = implies(circuit, undone, Node::FALSE);
            let kept = circuit.and([node, spared]);
            Some(circuit.or([made, kept]))
        });
        let at_first = if is_bound_stored { Node::FALSE } else { at_first.at(invariant) };
        let goals = [
            vec![(at_first, false)],
            vec![(invariant, true), (is_step, true), (two_steps, false), (after.at(invariant), false)],
            vec![(invariant, true), (copies.at(goal), true), (copies.at(bound), false)],
        ];
        Ok(goals.map(|goals| {
            let (own, roots) = circuit.restrict(&goals.iter().map(|goal| goal.0).collect::<Vec<_>>(), |_| None);
            (own, roots.into_iter().zip(goals.iter().map(|goal| goal.1)).collect())
        }))
    }
}
