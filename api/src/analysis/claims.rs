//! The questions about claims.

use std::io;
use std::sync::Arc;

use authlens_grammar::Extras;
use authlens_grammar::model::AssertionId;

use super::Analysis;
use crate::baseline::Baseline;
use crate::certificate::{Certificate, Verification};
use crate::error::{Error, catch_bugs};
use crate::resolved::finding::{Finding, Status};
use crate::resolved::{Directory, Fault, Runner, select};
use crate::stored::baseline::{MOST_VIOLATIONS, too_many_violations};
use crate::stored::certificates::{Certifier, Checker, Subject, no_certificate};
use crate::verdict::{Counterexample, Verdict, Verdicts};

impl Analysis {
    /// Decides one of the model's assertions.
    pub fn prove(&self, assertion: &str) -> Result<Verdict, Error> {
        self.decide(self.assertion(assertion)?)
    }

    /// Decides all of the model's assertions.
    pub fn prove_all(&self) -> Result<Verdicts, Error> {
        self.ask(|question| Verdicts::new(question.model(), question.decisions()?))
    }

    /// Decides the assertions of these names, in declaration order. A family's name stands for all its members,
    /// and no name for every assertion.
    pub fn prove_each(&self, assertions: &[String]) -> Result<Verdicts, Error> {
        self.ask(|question| {
            let chosen = select(&question.model().assertions, assertions, |name| self.names.assertions(name))?;
            Verdicts::new(question.model(), question.decisions_of(chosen.into_iter())?)
        })
    }

    /// Decides a claim that the model does not make, such as `teller cannot large_wire when outage`.
    pub fn prove_claim(&self, claim: &str) -> Result<Verdict, Error> {
        self.claiming(vec![claim.to_owned()])?.decide(AssertionId::new(0))
    }

    /// Decides such claims in the place of the model's assertions, as `prove --claim` does.
    pub fn prove_claims(&self, claims: &[String]) -> Result<Verdicts, Error> {
        self.claiming(claims.to_vec())?.prove_all()
    }

    fn claiming(&self, claims: Vec<String>) -> Result<Analysis, Error> {
        let extras = Extras { claims, ..self.asked.selection().extras() };
        let names = Directory::checked(&self.program, &extras).map_err(Error::invalid)?;
        Analysis::new(Arc::clone(&self.program), names, &self.asked, &self.limits)
    }

    /// Up to `limit` minimal sets that break an assertion, smallest first. There is none if it holds.
    pub fn violations(&self, assertion: &str, limit: usize) -> Result<Vec<Counterexample>, Error> {
        let assertion = self.assertion(assertion)?;
        self.solve(|question| {
            let found = question.solver.obligation(assertion)?.counterexamples(limit)?;
            Ok(found.iter().map(|found| Counterexample::new(&self.names.model, found)).collect())
        })
    }

    /// Makes the baseline accept the violations that an assertion has now, and no others.
    pub fn accept_violations(&self, assertion: &str, baseline: &mut Baseline) -> Result<(), Error> {
        let assertion = self.assertion(assertion)?;
        let all = self.solve(|question| question.solver.obligation(assertion)?.violations(MOST_VIOLATIONS + 1))?;
        if all.len() > MOST_VIOLATIONS {
            return Err(Error::argument(too_many_violations(&self.names.model, assertion)));
        }
        baseline.0.record(&self.names.model, self.scenario.config, assertion, &all);
        Ok(())
    }

    /// A violation of an assertion that the baseline does not accept, if there is one.
    pub fn new_violation(&self, assertion: &str, baseline: &Baseline) -> Result<Option<Counterexample>, Error> {
        let assertion = self.assertion(assertion)?;
        let accepted = baseline.0.accepted(&self.names, self.scenario.config, assertion).unwrap_or_default();
        let found = self.solve(|question| question.solver.obligation(assertion)?.beyond(&accepted))?;
        Ok(found.map(|found| Counterexample::new(&self.names.model, &found)))
    }

    /// Decides an assertion, with evidence that [`verify`](Self::verify) or `authlens verify` can check.
    pub fn certify(&self, assertion: &str) -> Result<Certificate, Error> {
        let assertion = self.assertion(assertion)?;
        let certifier = Certifier::new(&self.names, self.asked.selection(), &[]).map_err(Error::argument)?;
        self.solve(|question| {
            let verdict = question.solver.obligation(assertion)?.decide()?;
            let files = certifier.certify(&question.solver, self.scenario.config, assertion, &verdict)?;
            let none =
                || authlens_grammar::Diagnostic::error("no-certificate", no_certificate(&self.names.model, assertion));
            let files = files.ok_or_else(|| authlens_solver::Error::Invalid(vec![none()]))?;
            Ok(Certificate::new(Verdict::new(&self.names.model, verdict), files))
        })
    }

    /// Checks an assertion's certificate. `read` is given the name of each file that it takes.
    pub fn verify(&self, assertion: &str, read: impl Fn(&str) -> io::Result<Vec<u8>>) -> Result<Verification, Error> {
        let model = &self.names.model;
        let assertion = &model.assertions[self.assertion(assertion)?].name.text;
        let config = &model.configs[self.scenario.config].name.text;
        let mut finding = Finding::unchecked(Subject::Assertion(assertion).file_name(config), config, None, None);
        let runner = Runner::new(Arc::new(self.budget.renewed()));
        let (read, checked) = (|file: &str| Ok(read(file)), (&self.program, Arc::clone(&self.names)));
        let mut checker = Checker::new(&runner, &read, checked, self.asked.selection()).map_err(Error::argument)?;
        catch_bugs(|| match (checker.check(&mut finding), finding.status) {
            (Err(Fault::Stopped(stopped)), _) => Err(Error::stopped(stopped)),
            (Err(Fault::Invalid(_)), _) | (_, Status::Unchecked) => {
                Err(Error::internal("a check ended without a reason"))
            }
            (_, Status::Holds) => Ok(Verification::Holds),
            (_, Status::Vacuous) => Ok(Verification::Vacuous),
            (_, Status::Fails) => Ok(Verification::Fails),
            (_, Status::Wrong(problem)) => Ok(Verification::Wrong(problem)),
            (_, Status::Missing) => Ok(Verification::Missing),
        })
    }

    fn decide(&self, assertion: AssertionId) -> Result<Verdict, Error> {
        let verdict = self.solve(|question| question.solver.obligation(assertion)?.decide())?;
        Ok(Verdict::new(&self.names.model, verdict))
    }

    fn assertion(&self, name: &str) -> Result<AssertionId, Error> {
        self.names.assertion(name).map_err(Error::argument)
    }
}
