//! Reachability in a transition system whose steps ask for parameters. It knows no model.
//!
//! ```text
//! slice -> constants -> saturation -> the goal in parts -> each distinct part once -> backward search in a diagram
//! ```
//!
//! The answer is a monotone function of the parameters, and is exact for runs of every length.

mod constants;
mod diagram;
mod part;
mod saturate;
mod search;
mod slice;
mod system;

use hashbrown::HashMap;

pub(crate) use system::{Bit, Effect, Literal, Parameter, Step, System};

use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node};
use crate::error::Halt;
use part::{Part, Placed};
use slice::{Slice, Slicer};

/// The alternatives of a goal are searched one by one unless their slices are over this many times the whole.
const MOST_OVERLAP: usize = 6;
/// How often a goal may give way to the guards of the last step.
const MOST_REGRESSIONS: usize = 4;
/// Constants narrow the slice, which may make more bits constant.
const MOST_ROUNDS_OF_SLICING: usize = 4;

/// Wherever a run leads, the first node implies the second, which reads no bit that changes.
pub(crate) type Lemma = [Node; 2];

pub(crate) struct Solver<'s> {
    system: &'s mut System,
    slicer: Slicer,
    /// The gates of all parts.
    shapes: Circuit<Parameter>,
    /// If they are wanted, the lemmas so far. Together they are an inductive invariant.
    pub(crate) lemmas: Option<Vec<Lemma>>,
}

/// For each part that was searched, where the goal can be reached from: the start, and any store.
type Searched = HashMap<Part, [Node; 2]>;

impl<'s> Solver<'s> {
    pub(crate) fn new(system: &'s mut System, keeps_lemmas: bool) -> Self {
        let mut shapes = Circuit::default();
        shapes.count_with(&system.circuit);
        Solver { slicer: Slicer::new(system), system, shapes, lemmas: keeps_lemmas.then(Vec::new) }
    }

    /// The parameters and free bits under which some run reaches `goal`.
    pub(crate) fn reachable(&mut self, goal: Node, meter: &mut Meter) -> Result<Node, Halt> {
        let (goal, slice) = self.simplified(goal, meter)?;
        let goal = saturate::saturate(self.system, goal, &slice, &mut self.lemmas, meter)?;
        self.decide(goal, MOST_REGRESSIONS, &mut Searched::new(), meter)
    }

    /// The positions of the steps of a shortest run, for a system without parameters and free bits. Of several it is
    /// the first by those positions.
    pub(crate) fn shortest_run(&mut self, goal: Node, meter: &mut Meter) -> Result<Option<Vec<u32>>, Halt> {
        let (goal, _) = self.simplified(goal, meter)?;
        let (mut open, mut best, mut searched) = (vec![goal], None::<Vec<u32>>, HashMap::new());
        while let Some(goal) = open.pop() {
            let slice = self.slicer.slice(self.system, goal, meter)?;
            if let Some(alternatives) = self.alternatives(goal, &slice, meter)? {
                open.extend(alternatives);
                continue;
            }
            let Placed { part, steps, .. } = Placed::new(self.system, goal, &slice, &mut self.shapes, meter)?;
            // The limit only falls, so a search that found nothing would find nothing again.
            if !searched.contains_key(&part) {
                let run = search::shortest_run(&part, &mut self.shapes, best.as_ref().map(Vec::len), meter)?;
                searched.insert(part.clone(), run);
            }
            let run = searched[&part].as_ref().map(|run| run.iter().map(|&step| steps[step]).collect::<Vec<_>>());
            best = best.into_iter().chain(run).min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        }
        Ok(best)
    }

    fn simplified(&mut self, mut goal: Node, meter: &mut Meter) -> Result<(Node, Slice), Halt> {
        let mut slice = self.slicer.slice(self.system, goal, meter)?;
        for _ in 0..MOST_ROUNDS_OF_SLICING {
            let Some(simpler) = constants::propagate(self.system, goal, &slice, &mut self.lemmas, meter)? else {
                break;
            };
            goal = simpler;
            slice = self.slicer.slice(self.system, goal, meter)?;
        }
        Ok((goal, slice))
    }

    fn decide(
        &mut self,
        goal: Node,
        regressions: usize,
        searched: &mut Searched,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        if !self.system.circuit.reads_state(goal) {
            return Ok(goal);
        }
        let slice = self.slicer.slice(self.system, goal, meter)?;
        if let Some(alternatives) = self.alternatives(goal, &slice, meter)? {
            let mut reached = Vec::new();
            for alternative in alternatives {
                match crate::deeper(|| self.decide(alternative, regressions, searched, meter))? {
                    Node::TRUE => return Ok(Node::TRUE),
                    node => reached.push(node),
                }
            }
            return Ok(self.system.circuit.or(reached));
        }
        let [reached, enough] = match self.last_guards(goal, &slice).filter(|_| regressions > 0) {
            Some(earlier) => [self.decide(earlier, regressions - 1, searched, meter)?, goal],
            None => {
                let placed = Placed::new(self.system, goal, &slice, &mut self.shapes, meter)?;
                if !searched.contains_key(&placed.part) {
                    let found = search::reachable(&placed.part, &mut self.shapes, self.lemmas.is_some(), meter)?;
                    searched.insert(placed.part.clone(), found);
                }
                placed.restore(searched[&placed.part], &self.shapes, self.system, meter)?
            }
        };
        self.lemmas.iter_mut().for_each(|lemmas| lemmas.push([enough, reached]));
        Ok(reached)
    }

    /// Goals of which one is reached exactly when `goal` is, if they have little in common.
    fn alternatives(&mut self, goal: Node, whole: &Slice, meter: &mut Meter) -> Result<Option<Vec<Node>>, Halt> {
        let circuit = &mut self.system.circuit;
        let (stored, common): (Vec<Node>, Vec<Node>) = match circuit.gate(goal) {
            Gate::And => circuit.operands(goal).iter().partition(|&&operand| circuit.reads_state(operand)),
            _ => (vec![goal], Vec::new()),
        };
        let &[choice] = &stored[..] else { return Ok(None) };
        if circuit.gate(choice) != Gate::Or {
            return Ok(None);
        }
        let (common, mut alternatives) = (circuit.and(common), circuit.operands(choice).to_vec());
        alternatives.iter_mut().for_each(|alternative| *alternative = circuit.and([common, *alternative]));
        let mut total = 0;
        for &alternative in &alternatives {
            total += self.slicer.slice(self.system, alternative, meter)?.size();
            if total > MOST_OVERLAP * whole.size() {
                return Ok(None);
            }
        }
        Ok(Some(alternatives))
    }

    /// If the goal is a literal that does not hold at first: where a step can make it hold.
    fn last_guards(&mut self, goal: Node, slice: &Slice) -> Option<Node> {
        let system = &mut *self.system;
        let literal = system.literal_of(goal).filter(|&it| system.bits[it.bit as usize].initial == Some(!it.value))?;
        let mut guards = Vec::new();
        for step in slice.steps.iter().map(|&step| &system.steps[step as usize]) {
            guards.extend(
                step.effect_on(literal.bit).map(|it| system.circuit.and([step.guard, it.making(literal.value)])),
            );
        }
        let earlier = system.circuit.or(guards);
        (earlier != goal).then_some(earlier)
    }
}
