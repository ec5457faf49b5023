//! The `admit`s, split into parts that share no variable, so that a question takes along only its own.

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::model::{ExprId, VariableId};
use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::{Compiler, Context};
use crate::budget::Meter;
use crate::circuit::{Gate, Input, Node};
use crate::constraint::atoms_among;
use crate::decide;
use crate::error::{Error, Halt};
use crate::state::State;

#[derive(Default)]
pub(super) struct Admissible {
    /// For each constrained variable, the part that it stands in, and that part's number of conditions.
    parts: HashMap<VariableId, (Node, usize)>,
    /// For each such variable, the conjuncts of the conditions that read it.
    conjuncts: HashMap<VariableId, Vec<Node>>,
    /// A state that meets every part. It supplies the variables that a question does not reach.
    pub(super) example: State,
    /// Each `admit` and given condition, with its node.
    pub(super) conditions: Vec<(ExprId, Node)>,
}

impl Admissible {
    pub(super) fn new(compiler: &mut Compiler, meter: &mut Meter) -> Result<Self, Error> {
        let instance = compiler.instance.clone();
        let model = instance.model();
        let exprs: Vec<ExprId> = model.admits.iter().chain(&model.given).copied().collect();
        if exprs.is_empty() {
            return Ok(Admissible::default());
        }
        let nodes = exprs
            .iter()
            .map(|&expr| compiler.expression(expr, Context::default(), meter))
            .collect::<Result<Vec<_>, _>>()?;
        if let Some(example) = example(compiler, &nodes, meter)? {
            let (parts, conjuncts) = (parts(compiler, &nodes), conjuncts(compiler, &nodes));
            return Ok(Admissible { parts, conjuncts, example, conditions: exprs.into_iter().zip(nodes).collect() });
        }

        // Blame the first condition after which no state is left.
        let (mut possible, mut impossible) = (0, nodes.len());
        while impossible - possible > 1 {
            let middle = (possible + impossible) / 2;
            *(if example(compiler, &nodes[..middle], meter)?.is_some() { &mut possible } else { &mut impossible }) =
                middle;
        }
        let config = &model.configs[instance.config].name.text;
        let help = if possible < model.admits.len() {
            "every claim would hold for want of a state; loosen this `admit`, or an earlier one that it contradicts"
        } else {
            "the model's `admit`s rule this out; loosen the condition"
        };
        let error = Diagnostic::error("no-admissible-state", format!("configuration `{config}` admits no state"));
        Err(Error::Invalid(vec![error.at(model.exprs[exprs[possible]].span, "no state is left after this").help(help)]))
    }

    pub(super) fn part_of(&self, variable: VariableId) -> Option<(Node, usize)> {
        self.parts.get(&variable).copied()
    }

    pub(super) fn conjuncts_of(&self, variable: VariableId) -> &[Node] {
        self.conjuncts.get(&variable).map_or(&[], Vec::as_slice)
    }
}

fn example(compiler: &Compiler, conditions: &[Node], meter: &mut Meter) -> Result<Option<State>, Halt> {
    let mut cone = compiler.cone(conditions, meter)?;
    let all = cone.circuit.and(cone.roots.iter().copied().chain([cone.admissible]));
    let found = decide::satisfy(&cone.circuit, &[(all, true)], meter)?;
    Ok(found.map(|found| State::default().with(compiler.instance.model(), &found.atoms).into_base()))
}

/// Conjuncts that share a large condition would each take its size to index. Their variables then get them all.
fn conjuncts(compiler: &mut Compiler, conditions: &[Node]) -> HashMap<VariableId, Vec<Node>> {
    const MOST_SHARING: usize = 16;
    let circuit = &mut compiler.circuit;
    let (whole, all) = (circuit.and(conditions.iter().copied()), circuit.cone(conditions));
    let (mut conjuncts, mut work_left) =
        (HashMap::<VariableId, Vec<Node>>::new(), MOST_SHARING * circuit.size_of(&all));
    let is_conjunct = |node: Node| circuit.gate(node) != Gate::And;
    for conjunct in circuit.cone_above(conditions, is_conjunct).into_iter().filter(|&node| is_conjunct(node)) {
        let cone = circuit.cone(&[conjunct]);
        let Some(left) = work_left.checked_sub(circuit.size_of(&cone)) else {
            return atoms_among(circuit, &all).into_iter().map(|atom| (atom.variable, vec![whole])).collect();
        };
        work_left = left;
        for same in atoms_among(circuit, &cone).chunk_by(|a, b| a.variable == b.variable) {
            conjuncts.entry(same[0].variable).or_default().push(conjunct);
        }
    }
    conjuncts
}

fn parts(compiler: &mut Compiler, conditions: &[Node]) -> HashMap<VariableId, (Node, usize)> {
    let circuit = &mut compiler.circuit;
    let mut linked = UnionFind::<usize>::new(compiler.instance.model().variables.len());
    let mut variables = Vec::new();
    // One variable that each node reads.
    let mut reads: HashMap<Node, usize> = HashMap::new();
    for node in circuit.cone(conditions) {
        if let Gate::Input(Input::State(atom, _)) = circuit.gate(node) {
            variables.push(atom.variable);
            reads.insert(node, atom.variable.index());
        } else if let [first, others @ ..] = circuit.operands(node) {
            let variable = reads[first];
            others.iter().for_each(|other| _ = linked.union(variable, reads[other]));
            reads.insert(node, variable);
        }
    }
    let mut grouped: HashMap<usize, Vec<Node>> = HashMap::new();
    for condition in conditions.iter().filter(|condition| !condition.is_constant()) {
        grouped.entry(linked.find_mut(reads[condition])).or_default().push(*condition);
    }
    let mut built: HashMap<usize, Node> = HashMap::new();
    let part = |variable: VariableId| {
        let group = linked.find_mut(variable.index());
        (
            variable,
            (
                *built.entry(group).or_insert_with(|| circuit.and(grouped[&group].iter().copied())),
                grouped[&group].len(),
            ),
        )
    };
    variables.into_iter().map(part).collect()
}
