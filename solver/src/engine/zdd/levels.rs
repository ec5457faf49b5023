//! Which level of the diagram each input of a core is.

use hashbrown::HashMap;

use crate::circuit::{Gate, Input, Node, Parents};
use crate::constraint::atoms_among;
use crate::dd::Quantification;
use crate::engine::core::{Core, Variable};
use crate::reduce::{Quantifier, Token};

#[derive(Clone, Copy, Debug)]
pub(super) enum Level {
    Member(Variable),
    /// A member that also stands for an atom which is of use only with it, as in `s and e`. Leaving such a
    /// member out can help, so the function is not monotone in it. This halves the levels of a fault tree
    /// with negation, and shrinks its diagram far more.
    Gating(Variable),
    State,
}

impl Level {
    pub(super) fn quantification(self, quantifier: Quantifier) -> Quantification {
        match self {
            Level::Member(_) => Quantification::Kept,
            // With the member, its atom can go either way.
            Level::Gating(_) if quantifier == Quantifier::Exists => Quantification::RemovedWhereTrue,
            // Without the member, its atom can still go either way.
            Level::Gating(_) => Quantification::RemovedWhereFalse,
            Level::State => Quantification::Removed,
        }
    }

    pub(super) fn variable(self) -> Option<Variable> {
        match self {
            Level::Member(variable) | Level::Gating(variable) => Some(variable),
            Level::State => None,
        }
    }
}

pub(super) struct Levels {
    pub(super) all: Vec<Level>,
    /// An input's level, and the value of that level at which it holds.
    places: HashMap<Input<Token>, (u32, bool)>,
    /// Each token's level.
    members: Vec<u32>,
}

impl Levels {
    pub(super) fn new(core: &Core, cone: &[Node], ordered: &[Node]) -> Self {
        let gated = gated_atoms(core, cone);
        let mut levels = Levels { all: Vec::new(), places: HashMap::new(), members: vec![0; core.variables.len()] };
        for input in core.circuit.inputs_of(ordered) {
            if levels.places.contains_key(&input) {
                continue;
            }
            let Input::State(atom, holds) = input else {
                if let Input::Member(member) = input {
                    levels.add_class(core, member);
                }
                continue;
            };
            let opposite = Input::State(atom, !holds);
            let (level, value) =
                match gated.get(&input).map(|&m| (m, true)).or(gated.get(&opposite).map(|&m| (m, false))) {
                    Some((member, value)) => {
                        let level = levels.add_class(core, member);
                        levels.all[level as usize] = Level::Gating(core.variables[member.index()]);
                        (level, value)
                    }
                    None => {
                        levels.all.push(Level::State);
                        (levels.all.len() as u32 - 1, holds)
                    }
                };
            levels.places.extend([(input, (level, value)), (opposite, (level, !value))]);
        }
        levels
    }

    pub(super) fn is_same(&self, other: &Levels) -> bool {
        self.places == other.places
    }

    pub(super) fn place(&self, input: Input<Token>) -> (u32, bool) {
        self.places[&input]
    }

    #[inline]
    pub(super) fn of_member(&self, core: &Core, node: Node) -> u32 {
        self.members[core.circuit.as_member(node).expect("a flat operand reads only members").index()]
    }

    /// For each node, the last level that it reads.
    pub(super) fn deepest(&self, core: &Core) -> Vec<u32> {
        let mut deepest = vec![0; core.circuit.len()];
        for &node in &core.cone {
            deepest[node.index()] = match core.circuit.gate(node) {
                Gate::Input(input) => self.place(input).0,
                _ => core.circuit.operands(node).iter().map(|operand| deepest[operand.index()]).max().unwrap_or(0),
            };
        }
        deepest
    }

    /// A class's tokens stand together, highest first: its counts then share their nodes, and the first
    /// token on a path says how many members the set has.
    fn add_class(&mut self, core: &Core, member: Token) -> u32 {
        let class = core.variables[member.index()].class;
        let tokens =
            core.variables.partition_point(|v| v.class < class)..core.variables.partition_point(|v| v.class <= class);
        for token in tokens.rev() {
            self.places.entry(Input::Member(Token::new(token))).or_insert_with(|| {
                self.members[token] = self.all.len() as u32;
                self.all.push(Level::Member(core.variables[token]));
                (self.all.len() as u32 - 1, true)
            });
        }
        self.place(Input::Member(member)).0
    }
}

/// Whether most of the state costs a diagram no level, as in a fault tree with negation.
pub(crate) fn is_state_gated(core: &Core) -> bool {
    2 * gated_atoms(core, &core.cone).len() > atoms_among(core.circuit, &core.cone).len()
}

/// The state inputs that only ever stand beside one member, which stands nowhere else.
fn gated_atoms(core: &Core, cone: &[Node]) -> HashMap<Input<Token>, Token> {
    let circuit = core.circuit;
    if !circuit.reads_state(core.root) {
        return HashMap::new();
    }
    let joint = if core.quantifier == Quantifier::Exists { Gate::And } else { Gate::Or };
    let parents = Parents::new(circuit, cone);
    let readers = |node: Node| {
        let readers: Vec<Node> = parents.of(node).iter().map(|reader| reader.0).collect();
        readers.iter().all(|&reader| circuit.gate(reader) == joint).then_some(readers)
    };
    let members: HashMap<Vec<Node>, Token> =
        cone.iter().filter_map(|&node| Some((readers(node)?, circuit.as_member(node)?))).collect();
    let gated = |&node: &Node| match circuit.gate(node) {
        Gate::Input(input @ Input::State(..)) => Some((input, *members.get(&readers(node)?)?)),
        _ => None,
    };
    cone.iter().filter_map(gated).collect()
}
