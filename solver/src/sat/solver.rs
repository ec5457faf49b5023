//! Incremental solving. Only this module and `refute` speak to varisat.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use varisat::{ExtendFormula, Lit, ProofFormat};

use super::cnf::Literal;
use super::encoder::Encoder;
use crate::budget::{Meter, Reservation};
use crate::circuit::{Atom, Circuit, Member, Node, Position};
use crate::error::Halt;
use crate::order::Order;

const STEPS_TO_START: usize = 400;

/// Values for a circuit's inputs. Those that it does not mention do not matter.
#[derive(Clone, Debug)]
pub(crate) struct Assignment<M = Position> {
    /// The members that are in, ascending.
    pub(crate) members: Vec<M>,
    pub(crate) atoms: Vec<(Atom, bool)>,
}

/// varisat has no interrupt, but it stops when its proof cannot be written. The proof is thrown away, and
/// its length is the measure of the work done.
struct Interrupter<'b> {
    meter: Meter<'b>,
    progress: Rc<Progress>,
}

#[derive(Default)]
struct Progress {
    spent: Cell<u64>,
    allowed: Cell<u64>,
    /// Once this is set, the solver must not be used again.
    halt: Cell<Option<Halt>>,
}

impl io::Write for Interrupter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let progress = &self.progress;
        progress.spent.set(progress.spent.get() + bytes.len() as u64);
        let spent = (progress.spent.get() >= progress.allowed.get()).then_some(Halt::Allowance);
        progress.halt.set(progress.halt.get().or(self.meter.poll().err()).or(spent));
        if progress.halt.get().is_some() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An incremental solver for the nodes of one circuit.
pub(crate) struct Solver<'b, M = Position> {
    varisat: varisat::Solver<'b>,
    encoder: Encoder<M>,
    /// For the clauses that varisat was given. It bounds the learnt ones itself.
    reservation: Reservation,
    progress: Rc<Progress>,
}

impl<'b, M: Member> Solver<'b, M> {
    pub(crate) fn new(meter: &Meter<'b>) -> Self {
        let progress = Rc::new(Progress { spent: Cell::new(STEPS_TO_START as u64), ..Progress::default() });
        let mut varisat = varisat::Solver::new();
        varisat.write_proof(Interrupter { meter: meter.sibling(), progress: progress.clone() }, ProofFormat::Varisat);
        Solver { varisat, encoder: Encoder::new(), reservation: Reservation::new(meter.budget(), 0), progress }
    }

    pub(crate) fn literal(&mut self, circuit: &Circuit<M>, node: Node, meter: &mut Meter) -> Result<Literal, Halt> {
        self.encoder.literal(circuit, node, meter)
    }

    pub(crate) fn require(
        &mut self,
        circuit: &Circuit<M>,
        node: Node,
        value: bool,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        self.encoder.require(circuit, node, value, meter)
    }

    pub(crate) fn fresh(&mut self) -> Literal {
        self.encoder.clauses.fresh()
    }

    pub(crate) fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.encoder.clauses.add(clause);
    }

    pub(crate) fn solve(&mut self, assumptions: &[Literal], meter: &mut Meter) -> Result<Option<Assignment<M>>, Halt> {
        self.progress.allowed.set(meter.remaining());
        let literals = std::mem::take(&mut self.encoder.clauses.literals);
        meter.reserve(self.encoder.clauses.variables as usize * 16 + literals.len() * 16)?;
        self.reservation.grow(literals.len() * 16);
        let mut clause = Vec::new();
        for number in literals {
            if number == 0 {
                meter.tick(8)?;
                self.varisat.add_clause(&clause);
                clause.clear();
            } else {
                clause.push(lit(Literal(number)));
            }
        }
        self.halted()?;
        self.varisat.assume(&assumptions.iter().copied().map(lit).collect::<Vec<_>>());
        let verdict = self.varisat.solve();
        let variables = self.encoder.clauses.variables as usize;
        meter.tick(self.progress.spent.take() as usize + variables)?;
        self.halted()?;
        if !verdict.expect("varisat fails only when its proof writer halts it") {
            return Ok(None);
        }

        let mut values = vec![false; variables + 1];
        for lit in self.varisat.model().expect("a satisfiable formula has a model") {
            values[lit.var().to_dimacs() as usize] = lit.is_positive();
        }
        let is_true = |literal: Literal| values[literal.0 as usize];
        let mut members: Vec<M> = self.encoder.members.iter().filter(|m| is_true(m.1)).map(|m| m.0).collect();
        let mut atoms: Vec<_> = self.encoder.atoms.iter().map(|(&atom, &literal)| (atom, is_true(literal))).collect();
        members.order();
        atoms.order();
        Ok(Some(Assignment { members, atoms }))
    }

    fn halted(&self) -> Result<(), Halt> {
        self.progress.halt.get().map_or(Ok(()), Err)
    }
}

fn lit(literal: Literal) -> Lit {
    Lit::from_dimacs(literal.0 as isize)
}
