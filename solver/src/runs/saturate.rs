//! Takes at once all steps that can only help.
//!
//! A bit is *saturated* if just one of its values is wanted, no kept step takes that away, and the steps that give it
//! read and write saturated bits alone. Any run can start with all such steps, so the bit may as well have its least
//! fixed point, which is a function of the parameters.

use hashbrown::HashMap;

use super::Lemma;
use super::slice::Slice;
use super::system::{Literal, Parameter, System};
use crate::budget::Meter;
use crate::circuit::fixpoint::{self, Equations};
use crate::circuit::{Input, Node, NodeMap, Parents};
use crate::error::Halt;

/// Gives the new goal.
pub(super) fn saturate(
    system: &mut System,
    goal: Node,
    slice: &Slice,
    lemmas: &mut Option<Vec<Lemma>>,
    meter: &mut Meter,
) -> Result<Node, Halt> {
    let cone = system.cone(goal, slice);
    let needs_search = bits_that_need_search(system, slice, &cone, meter)?;
    let is_saturated = |it: &&Literal| !needs_search[it.bit as usize] && system.bits[it.bit as usize].initial.is_some();
    let saturated: Vec<Literal> = slice.wanted.iter().filter(is_saturated).copied().collect();
    if saturated.is_empty() {
        return Ok(goal);
    }
    let mut ways: HashMap<u32, Vec<[Node; 2]>> = saturated.iter().map(|literal| (literal.bit, Vec::new())).collect();
    for step in slice.steps.iter().map(|&step| &system.steps[step as usize]) {
        for effect in slice.effects(step) {
            let condition = effect.makes[0].max(effect.makes[1]);
            ways.get_mut(&effect.bit).into_iter().for_each(|ways| ways.push([step.guard, condition]));
        }
    }
    let known = NodeMap::new(&system.circuit);
    let mut closure = Closure { system, ways, known, path: HashMap::new(), equations: Equations::default() };
    let mut values = HashMap::new();
    for &literal in &saturated {
        let node = literal.node(&mut closure.system.circuit);
        let term = closure.value(node, meter)?;
        let value = fixpoint::solve(&mut closure.system.circuit, &mut closure.equations, term, meter)?;
        lemmas.iter_mut().for_each(|lemmas| lemmas.push([node, value]));
        values.insert(literal, value);
    }
    system.rewrite((goal, slice, &cone), |literal| values.get(&literal).copied(), meter)
}

fn bits_that_need_search(system: &System, slice: &Slice, cone: &[Node], meter: &mut Meter) -> Result<Vec<bool>, Halt> {
    let (circuit, steps) = (&system.circuit, || slice.steps.iter().map(|&step| &system.steps[step as usize]));
    let mut is_wanted = vec![false; 2 * system.bits.len()];
    slice.wanted.iter().for_each(|literal| is_wanted[literal.index()] = true);
    let mut open: Vec<u32> =
        slice.wanted.iter().filter(|it| is_wanted[it.opposite().index()]).map(|it| it.bit).collect();
    let (mut conditions, mut written) = (Vec::new(), vec![Vec::new(); system.bits.len()]);
    for (position, step) in steps().enumerate() {
        for effect in slice.effects(step) {
            let helps = |value: bool| {
                effect.making(value) == Node::FALSE || is_wanted[Literal { bit: effect.bit, value }.index()]
            };
            open.extend((!(helps(false) && helps(true))).then_some(effect.bit));
            written[effect.bit as usize].push(position);
            conditions.extend(effect.makes.into_iter().filter(|it| !it.is_constant()).map(|it| (it, effect.bit)));
        }
    }
    // A condition takes no parameter in the place of a bit.
    let is_free = |bit: u32| system.bits[bit as usize].initial.is_none();
    let roots: Vec<Node> = conditions.iter().map(|condition| condition.0).collect();
    open.extend(circuit.cone(&roots).into_iter().filter_map(|node| system.literal_of(node)).map(|it| it.bit));
    open.retain(|&bit| !is_free(bit));

    let gates: Vec<Node> = cone.iter().copied().filter(|&node| circuit.reads_state(node)).collect();
    let (parents, mut literals) = (Parents::new(circuit, &gates), vec![[None; 2]; system.bits.len()]);
    for (node, literal) in gates.iter().filter_map(|&node| Some((node, system.literal_of(node)?))) {
        literals[literal.bit as usize][usize::from(literal.value)] = Some(node);
    }
    let mut guards: Vec<(Node, usize)> = steps().enumerate().map(|(position, step)| (step.guard, position)).collect();
    guards.sort_unstable();
    conditions.sort_unstable();
    let mut needs_search = vec![false; system.bits.len()];
    let (mut node_is_seen, mut step_is_seen) = (vec![false; circuit.len()], vec![false; slice.steps.len()]);
    while let Some(bit) = open.pop() {
        if std::mem::replace(&mut needs_search[bit as usize], true) {
            continue;
        }
        let (mut spoilt, mut nodes) =
            (written[bit as usize].clone(), Vec::from_iter(literals[bit as usize].into_iter().flatten()));
        while let Some(node) = nodes.pop() {
            if !std::mem::replace(&mut node_is_seen[node.index()], true) {
                meter.tick(4 + parents.of(node).len())?;
                nodes.extend(parents.of(node).iter().map(|parent| parent.0));
                spoilt.extend(paired_with(&guards, node));
                open.extend(paired_with(&conditions, node));
            }
        }
        for position in spoilt.into_iter().filter(|&position| !std::mem::replace(&mut step_is_seen[position], true)) {
            open.extend(slice.effects(&system.steps[slice.steps[position] as usize]).map(|effect| effect.bit));
        }
    }
    Ok(needs_search)
}

fn paired_with<T: Copy>(sorted: &[(Node, T)], node: Node) -> impl Iterator<Item = T> {
    sorted[sorted.partition_point(|pair| pair.0 < node)..]
        .iter()
        .take_while(move |pair| pair.0 == node)
        .map(|pair| pair.1)
}

struct Closure<'s> {
    system: &'s mut System,
    /// For each saturated bit, the guard and the condition of each effect on it.
    ways: HashMap<u32, Vec<[Node; 2]>>,
    known: NodeMap,
    /// The nodes under way, each with its equation once it has been met again.
    path: HashMap<Node, Option<usize>>,
    equations: Equations,
}

impl Closure<'_> {
    /// A node that is met again on the way down stands as a pending input there.
    fn value(&mut self, node: Node, meter: &mut Meter) -> Result<Node, Halt> {
        let circuit = &mut self.system.circuit;
        if let Some(value) = self.known.get(node).or((!circuit.reads_state(node)).then_some(node)) {
            return Ok(value);
        }
        if let Some(equation) = self.path.get_mut(&node) {
            let equation = *equation.get_or_insert_with(|| {
                self.equations.bodies.push(None);
                self.equations.bodies.len() - 1
            });
            return Ok(circuit.input(Input::Pending(Parameter(equation as u32))));
        }
        meter.tick(4 + circuit.operands(node).len())?;
        self.path.insert(node, None);
        let value = crate::deeper(|| self.unfolded(node, meter))?;
        if let Some(Some(equation)) = self.path.remove(&node) {
            self.equations.bodies[equation] = Some(value);
        }
        self.known.insert(node, value);
        Ok(value)
    }

    fn unfolded(&mut self, node: Node, meter: &mut Meter) -> Result<Node, Halt> {
        let Some(literal) = self.system.literal_of(node) else {
            let mut operands = self.system.circuit.operands(node).to_vec();
            for operand in &mut operands {
                *operand = self.value(*operand, meter)?;
            }
            return Ok(self.system.circuit.rebuild(node, &mut operands));
        };
        match self.system.bits[literal.bit as usize].initial {
            None => Ok(node),
            Some(initial) if initial == literal.value => Ok(Node::TRUE),
            Some(_) => {
                let mut ways = Vec::new();
                for [guard, condition] in self.ways.remove(&literal.bit).expect("a saturated step reads saturated bits")
                {
                    let guard = self.value(guard, meter)?;
                    ways.push(self.system.circuit.and([guard, condition]));
                }
                Ok(self.system.circuit.or(ways))
            }
        }
    }
}
