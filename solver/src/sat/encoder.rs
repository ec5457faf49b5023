//! Circuits as clauses. Each gate's variable is equivalent to the gate, so either value may be asked for.

use super::cnf::{Formula, Literal};
use super::counting::Counters;
use crate::budget::Meter;
use crate::circuit::{Atom, Circuit, Gate, Input, Member, Node, Position};
use crate::error::Halt;
use crate::order::Order;

/// Encodes the nodes of one circuit as they are asked for.
pub(crate) struct Encoder<M = Position> {
    pub(crate) clauses: Formula,
    pub(crate) members: Vec<(M, Literal)>,
    pub(crate) atoms: hashbrown::HashMap<Atom, Literal>,
    literals: Vec<Option<Literal>>,
    /// For each encoded node, the first member below it, by the order in which members were encoded.
    leaders: Vec<usize>,
    counters: Counters,
}

impl<M: Member> Encoder<M> {
    pub(crate) fn new() -> Self {
        Self::extending(Formula::new())
    }

    /// For a formula that is only written out: it adds large counts in binary, which is small and slow to solve.
    pub(crate) fn compact() -> Self {
        Encoder { counters: Counters::compact(), ..Self::new() }
    }

    /// Its variables are apart from those that `clauses` has.
    pub(crate) fn extending(clauses: Formula) -> Self {
        Encoder {
            clauses,
            members: Vec::new(),
            atoms: hashbrown::HashMap::new(),
            literals: vec![Some(Literal::FALSE), Some(Literal::TRUE)],
            leaders: Vec::new(),
            counters: Counters::default(),
        }
    }

    /// Adds clauses that hold exactly when `node` has `value`.
    pub(crate) fn require(
        &mut self,
        circuit: &Circuit<M>,
        node: Node,
        value: bool,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let literal = self.literal(circuit, node, meter)?;
        self.clauses.add([literal.is(value)]);
        Ok(())
    }

    pub(crate) fn literal(&mut self, circuit: &Circuit<M>, root: Node, meter: &mut Meter) -> Result<Literal, Halt> {
        self.literals.resize(circuit.len(), None);
        self.leaders.resize(circuit.len(), usize::MAX);
        let known = |literals: &[Option<Literal>], node: Node| {
            literals[node.index()].expect("a node is encoded before its readers")
        };
        for node in circuit.cone_above(&[root], |node| self.literals[node.index()].is_some()) {
            if self.literals[node.index()].is_some() {
                continue;
            }
            let operands: Vec<Literal> = circuit.operands(node).iter().map(|&o| known(&self.literals, o)).collect();
            meter.tick(4 + 4 * operands.len())?;
            let leaders = circuit.operands(node).iter().map(|operand| self.leaders[operand.index()]);
            self.leaders[node.index()] = leaders.min().unwrap_or(usize::MAX);
            let literal = match circuit.gate(node) {
                Gate::Constant(value) => Literal::TRUE.is(value),
                Gate::Input(Input::State(atom, holds)) => {
                    self.atoms.entry(atom).or_insert_with(|| self.clauses.fresh()).is(holds)
                }
                Gate::Input(Input::Pending(equation)) => unreachable!("equation {equation:?} is encoded unsolved"),
                Gate::Input(Input::Member(member)) => {
                    let literal = self.clauses.fresh();
                    self.leaders[node.index()] = self.members.len();
                    self.members.push((member, literal));
                    literal
                }
                Gate::And => self.clauses.all(&operands),
                Gate::Or => self.clauses.any(&operands),
                Gate::Threshold { need, weights } => {
                    // Counters of keys and of their holders agree quickly only if they go in the same order.
                    let mut items: Vec<_> =
                        circuit.operands(node).iter().copied().zip(weights.iter().copied()).collect();
                    items.order_by_key(|item| self.leaders[item.0.index()]);
                    let (nodes, weights): (Vec<Node>, Vec<_>) = items.into_iter().unzip();
                    let operands: Vec<Literal> = nodes.iter().map(|&node| known(&self.literals, node)).collect();
                    let implies_previous =
                        |position: usize| circuit.plainly_implies(nodes[position], nodes[position - 1]);
                    self.counters.threshold(&mut self.clauses, need, &operands, &weights, implies_previous, meter)?
                }
            };
            self.literals[node.index()] = Some(literal);
            meter.check_held(size_of_val(&*self.clauses.literals))?;
        }
        Ok(known(&self.literals, root))
    }
}
