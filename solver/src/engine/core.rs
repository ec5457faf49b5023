//! What every engine is given.

use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node};
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily, Trie};
use crate::reduce::{Module, Quantifier, Quotient, Token};

/// A circuit that no reduction splits further.
pub(crate) struct Core<'c> {
    pub(crate) circuit: &'c Circuit<Token>,
    pub(crate) root: Node,
    /// The nodes below the root, each after its operands.
    pub(crate) cone: Vec<Node>,
    /// The number of nodes and edges.
    pub(crate) size: usize,
    pub(crate) quantifier: Quantifier,
    /// One for each token.
    pub(crate) variables: Vec<Variable>,
    /// An engine may leave out the sets that cost more than this.
    pub(crate) cap: u32,
    /// Its minimal sets are wanted, and not only its function.
    pub(crate) wants_sets: bool,
    /// The root is a conjunction of choices among members, or the reverse.
    has_two_levels: bool,
}

/// A principal, a module, or a token for a count of interchangeable ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    /// The sets that it stands for. In a class, only the highest token of a set stands for anything.
    pub(crate) factor: SetFamily,
    pub(crate) class: u32,
    /// The fewest principals that it adds to a set.
    pub(crate) cost: u32,
}

impl<'c> Core<'c> {
    /// `leaves` gives the sets that each of the quotient's original members stands for.
    pub(crate) fn new(
        quotient: &'c Quotient<Module>,
        leaves: &[SetFamily],
        quantifier: Quantifier,
        cap: u32,
        families: &mut SetFamilies,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let mut variables: Vec<Variable> = Vec::with_capacity(quotient.tokens.len());
        for tokens in quotient.tokens.chunk_by(|a, b| a.class == b.class) {
            let parts: Vec<SetFamily> =
                quotient.classes[tokens[0].class as usize].iter().map(|&m| leaves[m.index()]).collect();
            let mut paid = 0;
            for token in tokens {
                let factor = families.choose(token.count as usize, &parts, meter)?;
                let size = families.min_size(factor);
                variables.push(Variable { factor, class: token.class, cost: size - paid });
                paid = size;
            }
        }
        meter.tick(variables.len())?;
        Ok(Core { quantifier, cap, wants_sets: true, ..Core::of(quotient, variables) })
    }

    /// For the function that holds where the root does in some state. Its variables stand for no sets.
    pub(crate) fn for_function(quotient: &'c Quotient<Module>) -> Self {
        let variables =
            quotient.tokens.iter().map(|token| Variable { factor: SetFamily::NONE, class: token.class, cost: 0 });
        Core::of(quotient, variables.collect())
    }

    fn of(quotient: &'c Quotient<Module>, variables: Vec<Variable>) -> Self {
        let (quantifier, cap) = (Quantifier::Exists, u32::MAX);
        let (circuit, root) = (&*quotient.circuit, quotient.roots[0]);
        let cone = circuit.cone(&[root]);
        let size = circuit.size_of(&cone);
        let core =
            Core { circuit, root, size, cone, quantifier, variables, cap, wants_sets: false, has_two_levels: false };
        let has_two_levels = size > 1 && circuit.operands(root).iter().all(|&operand| core.is_flat(root, operand));
        Core { has_two_levels, ..core }
    }

    pub(crate) fn is_capped(&self) -> bool {
        self.cap != u32::MAX
    }

    /// The family of the sets of variables, each ascending, that `list` hands over.
    pub(crate) fn family(
        &self,
        list: impl FnOnce(&mut dyn FnMut(&[u32]) -> Result<(), Halt>) -> Result<(), Halt>,
        families: &mut SetFamilies,
        meter: &mut Meter,
    ) -> Result<SetFamily, Halt> {
        let (mut trie, mut factors) = (Trie::new(), Vec::new());
        list(&mut |set| {
            factors.clear();
            let mut class = None;
            for variable in set.iter().map(|&variable| self.variables[variable as usize]) {
                if class.replace(variable.class) == Some(variable.class) {
                    factors.pop();
                }
                factors.push(variable.factor);
            }
            trie.add(families, &factors);
            meter.tick(1 + factors.len() / 4)
        })?;
        Ok(trie.finish(families))
    }

    /// Whether an operand of a conjunction is a member or a choice of members, or the reverse for a disjunction.
    pub(crate) fn is_flat(&self, gate: Node, operand: Node) -> bool {
        let is_member = |&node: &Node| self.circuit.as_member(node).is_some();
        match (self.circuit.gate(gate), self.circuit.gate(operand)) {
            _ if self.has_two_levels && gate == self.root => true,
            (Gate::And, Gate::Or) | (Gate::Or, Gate::And) => self.circuit.operands(operand).iter().all(is_member),
            (Gate::And | Gate::Or, _) => is_member(&operand),
            _ => false,
        }
    }

    pub(crate) fn has_two_levels(&self) -> bool {
        self.has_two_levels
    }

    pub(crate) fn is_conjunction(&self) -> bool {
        self.circuit.gate(self.root) == Gate::And
    }
}

/// The members of an operand that [is flat](Core::is_flat).
pub(crate) fn flat_members<'c>(circuit: &'c Circuit<Token>, operand: &'c Node) -> &'c [Node] {
    if circuit.operands(*operand).is_empty() { std::slice::from_ref(operand) } else { circuit.operands(*operand) }
}
