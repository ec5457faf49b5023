//! Backward search in one part, from the goal to the initial store.

use hashbrown::HashMap;

use super::diagram::{Builder, at_start, node_of};
use super::part::{Part, Variable};
use super::system::{Literal, Parameter, Step};
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node, Weight};
use crate::dd::{Manager, ONE, Ref, Relation, ZERO};
use crate::error::Halt;

/// A diagram's recursions take no more stack than this for each variable.
const STACK_PER_VARIABLE: usize = 2048;
/// Garbage is collected when the nodes have grown by this many, and have doubled.
const LEAST_GARBAGE: usize = 1 << 20;

struct Search {
    manager: Manager,
    relations: Vec<Relation>,
    /// The stores from which the goal is known to be reachable: now, and after each earlier round that is kept.
    layers: Vec<Ref>,
    live_nodes: usize,
    /// All runs of up to this many steps have been covered.
    depth: u64,
}

/// Under which parameters the goal can be reached from the start, and if that `is_wanted`, from any store.
pub(super) fn reachable(
    part: &Part,
    shapes: &mut Circuit<Parameter>,
    is_wanted: bool,
    meter: &mut Meter,
) -> Result<[Node; 2], Halt> {
    Search::run(part, shapes, meter, |search, shapes, meter| {
        loop {
            let mut has_grown = false;
            if at_start(&mut search.manager, part, search.layers[0], &mut HashMap::new(), meter)? == ONE {
                return Ok([Node::TRUE; 2]);
            }
            // Each relation builds on those before it, which covers more than one step in a round.
            for relation in 0..search.relations.len() {
                has_grown |= search.extend(relation, 0, meter)?;
            }
            if !has_grown {
                let start = at_start(&mut search.manager, part, search.layers[0], &mut HashMap::new(), meter)?;
                let stores = if is_wanted { search.layers[0] } else { ZERO };
                let manager = &search.manager;
                return Ok([
                    node_of(manager, part, start, shapes, meter)?,
                    node_of(manager, part, stores, shapes, meter)?,
                ]);
            }
            search.depth += 1;
        }
    })
}

/// The positions of its steps, for a part without parameters. `None` if it would have over `most`.
pub(super) fn shortest_run(
    part: &Part,
    shapes: &mut Circuit<Parameter>,
    most: Option<usize>,
    meter: &mut Meter,
) -> Result<Option<Vec<usize>>, Halt> {
    let initial = |variable: &Variable| match variable {
        Variable::Bit(Some(initial)) => *initial,
        Variable::Bit(None) | Variable::Parameter => unreachable!("a run is asked for under open parameters"),
    };
    let mut store: Vec<bool> = part.variables.iter().map(initial).collect();
    Search::run(part, shapes, meter, |search, shapes, meter| {
        search.relations = search.manager.cluster(std::mem::take(&mut search.relations), meter)?;
        while !search.holds(search.layers.len() - 1, &store) {
            let (last, mut has_grown) = (search.layers.len() - 1, false);
            search.layers.push(search.layers[last]);
            for relation in (0..search.relations.len()).filter(|_| most != Some(last)) {
                has_grown |= search.extend(relation, last, meter)?;
            }
            if !has_grown {
                return Ok(None);
            }
            search.depth += 1;
        }
        let mut run = Vec::new();
        for layer in (0..search.layers.len() - 1).rev() {
            let (before, mut values) = (store.clone(), HashMap::new());
            let mut is_closer = |step: &Step| {
                let mut holds = |node| evaluate(shapes, node, &before, &mut values);
                if !holds(step.guard) {
                    return false;
                }
                for effect in &step.effects {
                    store[effect.bit as usize] ^= holds(effect.making(!before[effect.bit as usize]));
                }
                let is_closer = search.holds(layer, &store);
                step.effects
                    .iter()
                    .filter(|_| !is_closer)
                    .for_each(|it| store[it.bit as usize] = before[it.bit as usize]);
                is_closer
            };
            meter.tick(part.steps.len())?;
            run.push(part.steps.iter().position(&mut is_closer).expect("each layer is one step from the next"));
        }
        Ok(Some(run))
    })
}

impl Search {
    fn run<T>(
        part: &Part,
        shapes: &mut Circuit<Parameter>,
        meter: &mut Meter,
        work: impl FnOnce(&mut Search, &mut Circuit<Parameter>, &mut Meter) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let stack = (128 << 10) + STACK_PER_VARIABLE * part.variables.len();
        stacker::maybe_grow(stack, 2 * stack, || {
            let mut manager = Manager::new();
            let mut builder = Builder::new(&mut manager, shapes);
            let (relations, layers) = (builder.relations(part, meter)?, vec![builder.diagram(part.goal, meter)?]);
            let mut search = Search { manager, relations, layers, live_nodes: 0, depth: 0 };
            let result = work(&mut search, shapes, meter);
            if let Err(Halt::Stopped(_)) = result {
                meter.budget().ended_search_at(search.depth);
            }
            result
        })
    }

    /// Adds to the last layer the stores from which a relation leads into `layer`. Says whether any are new.
    fn extend(&mut self, relation: usize, layer: usize, meter: &mut Meter) -> Result<bool, Halt> {
        let last = self.layers.len() - 1;
        let before = self.manager.before(self.layers[layer], &self.relations[relation], relation as u32, meter)?;
        let more = self.manager.apply::<false>(self.layers[last], before, meter)?;
        let has_grown = std::mem::replace(&mut self.layers[last], more) != more;
        if self.manager.len() > LEAST_GARBAGE + 2 * self.live_nodes {
            let relations = self.relations.iter_mut().map(|relation| &mut relation.pairs);
            self.manager.collect(&mut relations.chain(&mut self.layers).collect::<Vec<_>>(), meter)?;
            self.live_nodes = self.manager.len();
        }
        Ok(has_grown)
    }

    fn holds(&self, layer: usize, store: &[bool]) -> bool {
        let mut diagram = self.layers[layer];
        while diagram > ONE {
            let branch = self.manager.at(diagram);
            diagram = if store[branch.level as usize / 2] { branch.high } else { branch.low };
        }
        diagram == ONE
    }
}

fn evaluate(shapes: &Circuit<Parameter>, root: Node, store: &[bool], values: &mut HashMap<Node, bool>) -> bool {
    if let Some(&known) = values.get(&root) {
        return known;
    }
    let mut operands = shapes.operands(root).iter().map(|&it| crate::deeper(|| evaluate(shapes, it, store, values)));
    let holds = match shapes.gate(root) {
        Gate::Constant(value) => value,
        Gate::Input(_) => Literal::of(shapes, root).is_some_and(|literal| store[literal.bit as usize] == literal.value),
        Gate::And => operands.all(|holds| holds),
        Gate::Or => operands.any(|holds| holds),
        Gate::Threshold { need, weights } => {
            operands.zip(weights).filter(|item| item.0).map(|item| item.1).sum::<Weight>() >= need
        }
    };
    values.insert(root, holds);
    holds
}
