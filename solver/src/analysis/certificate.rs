//! Evidence for verdicts that can be checked without searching.
//!
//! A claim that holds has a formula and a DRAT proof that the formula is unsatisfiable. A claim that fails has a
//! counterexample, which the plain evaluator replays. Where runs matter, the formula also says that some invariants
//! are inductive, and rests on them in the place of the search.

use authlens_grammar::model::{ActorId, AssertionId, Claim, OutcomeId, Value, VariableId};
use authlens_grammar::sizes::OpenClass;

pub use crate::check::{Flaw, Part, check_refutation};
pub use crate::compile::{Assigned, Invariant, InvariantGate};
pub use crate::sat::Formula;

use super::{Analysis, Sizes};
use crate::budget::Meter;
use crate::check::{self, Evidence, check_drat, read_formula};
use crate::claim::{self, GroundClaim};
use crate::compile::Compiler;
use crate::error::Error;
use crate::sat::Alternatives;
use crate::state::State;
use crate::syntax::Reach;

/// The version of the map from a model and a claim to a formula.
///
/// A stored proof fits one formula, clause for clause. So raise this with any change to the clauses, their order or
/// their variables' numbers, be it in `compile`, `circuit`, `reduce::symmetry`, `claim` or `sat`. The
/// certificates in `tests/certificates/encoding-3` stop verifying on such a change.
pub const ENCODING: u64 = 3;

pub struct Refutation {
    pub formula: Formula,
    /// In DRAT's text form.
    pub proof: Vec<u8>,
    /// One for each `eventually` that the claim reads.
    pub invariants: Vec<Invariant>,
}

/// A counterexample as a certificate gives it.
pub struct Replay {
    pub outcome: OutcomeId,
    pub sizes: Sizes,
    /// Each state variable, with a value of its type.
    pub state: Vec<(VariableId, Value)>,
    /// Those that a `*` claim varied, with values of their types.
    pub attributes: Vec<(VariableId, Value)>,
    /// The coalition, or for `survives` those that drop out. No roles.
    pub members: Vec<ActorId>,
}

impl Analysis {
    /// An invariant shows that no run exists. So it cannot prove a claim that is true because one does.
    pub fn can_be_certified(&self, assertion: AssertionId) -> bool {
        let (model, assertion) = (self.model(), &self.model().assertions[assertion]);
        let needs_a_run = |reach: Reach| reach.has_eventually(model);
        match assertion.claim {
            _ if !model.has_runs_or_vetoes => true,
            // With an open class there is no action, and so no run.
            _ if self.open.is_some() => true,
            Claim::Cannot(_) => true,
            Claim::Needs(needed) => !needs_a_run(Reach::new(model, [needed], &[])),
            Claim::Can(_) | Claim::Survives(_) => {
                !needs_a_run(Reach::new(model, [], &claim::outcomes(model, assertion)))
            }
        }
    }

    /// Proves a claim that is known to hold, and [can be certified](Self::can_be_certified). The proof has passed
    /// the checker.
    pub fn refutation(&self, assertion: AssertionId) -> Result<Refutation, Error> {
        let meter = &mut Meter::new(&self.budget);
        let name = &self.model().assertions[assertion].name.text;
        let invariants = self.budget.timed("compile", || self.invariants(assertion, meter))?;
        let cases = self.budget.timed("compile", || self.claim_formula(assertion, &invariants, meter))?;
        let (proof, formula) = (self.budget.timed("certify", || cases.refute(meter))?, cases.formula);
        let proof = proof
            .ok_or_else(|| Error::Internal(format!("`{name}` holds, but its certificate's formula is satisfiable")))?;
        self.budget
            .timed("certify", || check_drat(&formula.literals, &proof, meter))?
            .map_err(|flaw| Error::Internal(format!("in the certificate of `{name}`, {flaw}")))?;
        Ok(Refutation { formula, proof, invariants })
    }

    /// Whether `formula` is the one that this scenario gives the claim, and `proof` refutes it.
    pub fn check_proof(
        &self,
        assertion: AssertionId,
        invariants: &[Invariant],
        formula: &[u8],
        proof: &[u8],
    ) -> Result<Result<(), Flaw>, Error> {
        if !self.can_be_certified(assertion) {
            return Ok(Err(Flaw::OtherFormula));
        }
        let meter = &mut Meter::new(&self.budget);
        Ok(match read_formula(formula, meter)? {
            Ok(literals) if literals == self.claim_formula(assertion, invariants, meter)?.formula.literals => {
                check_drat(&literals, proof, meter)?
            }
            Ok(_) => Err(Flaw::OtherFormula),
            Err(flaw) => Err(flaw),
        })
    }

    /// For a certificate of an earlier encoding, whose formula nothing here can tie to the model: checks its proof,
    /// and then decides the claim anew. Gives whether it holds, by a new proof that has passed the checker too.
    pub fn migrate_proof(
        &self,
        assertion: AssertionId,
        formula: &[u8],
        proof: &[u8],
    ) -> Result<Result<bool, Flaw>, Error> {
        if let Err(flaw) = check_refutation(formula, proof, &self.budget)? {
            return Ok(Err(flaw));
        }
        if !self.can_be_certified(assertion) {
            return Ok(Err(Flaw::OtherFormula));
        }
        if self.obligation(assertion)?.fails()? {
            return Ok(Ok(false));
        }
        self.refutation(assertion).map(|_| Ok(true))
    }

    /// Whether the claim does fail for this outcome, state and members.
    pub fn check_counterexample(&self, assertion: AssertionId, replay: &Replay) -> Result<Result<(), Flaw>, Error> {
        let (model, outcome) = (self.model(), replay.outcome);
        if let Some(open) = &self.open {
            let is_size = |(open, &(class, size)): (&OpenClass, &(_, u64))| {
                open.class == class && size >= model.classes[class].actors.len() as u64
            };
            if replay.sizes.len() != model.open.len() || !model.open.iter().zip(&replay.sizes).all(is_size) {
                return Ok(Err(Flaw::NoCounterexample));
            }
            return self.at_sizes(open, &replay.sizes)?.check_counterexample(assertion, replay);
        }
        let varied = claim::varied_attributes(model, &model.assertions[assertion]);
        let may_vary = |attribute| model.outcomes[outcome].body.is_none() && varied.contains(attribute);
        let is_covered = claim::outcomes(model, &model.assertions[assertion]).contains(&outcome)
            && replay.attributes.iter().all(|(attribute, _)| may_vary(attribute))
            && replay.members.iter().all(|&actor| self.instance.everyone().contains(actor));
        let is_typed = replay.state.iter().chain(&replay.attributes).all(|&(variable, value)| {
            let (low, high) = model.variables[variable].ty.bounds();
            (low..=high).contains(&value)
        });
        let state = &State::new(replay.state.iter().copied());
        let evidence = Evidence { outcome, state, attributes: &replay.attributes, members: &replay.members };
        let breaks =
            is_covered && is_typed && check::breaks(&*self.finder, assertion, evidence, &mut Meter::new(&self.budget))?;
        Ok(if breaks { Ok(()) } else { Err(Flaw::NoCounterexample) })
    }

    /// Compiles afresh, since a shared compiler numbers its nodes by what it was asked before.
    fn claim_formula(
        &self,
        assertion: AssertionId,
        invariants: &[Invariant],
        meter: &mut Meter,
    ) -> Result<Alternatives, Error> {
        if let Some(open) = &self.open {
            return self.open_formula(open, assertion, meter);
        }
        let mut compiler = Compiler::new(self.instance.clone(), meter)?;
        compiler.assume_invariants(invariants);
        let claim = GroundClaim::new(&mut compiler, assertion, meter)?;
        Ok(claim.formula(compiler.finish_certifying().1, meter)?)
    }

    fn invariants(&self, assertion: AssertionId, meter: &mut Meter) -> Result<Vec<Invariant>, Error> {
        if !self.model().has_runs_or_vetoes || self.open.is_some() {
            return Ok(Vec::new());
        }
        let mut compiler = Compiler::new(self.instance.clone(), meter)?;
        compiler.collect_invariants();
        GroundClaim::new(&mut compiler, assertion, meter)?;
        Ok(compiler.finish_certifying().0)
    }
}
