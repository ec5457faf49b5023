//! One question to one configuration.

use std::slice;
use std::sync::Arc;

use authlens_grammar::Model;
use authlens_grammar::model::AssertionId;
use authlens_solver::{Budget, Error, Verdict};

use super::decision::{Decision, decisions};
use super::fault::{Cutoff, Fault};
use super::names::Directory;
use super::runner::Configured;
use super::selection::Selection;
use crate::words::Premises;

pub struct Question<'a> {
    pub names: &'a Directory,
    pub selection: Selection<'a>,
    pub configured: Configured,
    pub budget: Arc<Budget>,
}

impl Question<'_> {
    pub fn model(&self) -> &Model {
        &self.names.model
    }

    pub fn premises(&self) -> Premises {
        self.selection.premises(&[self.names])
    }

    pub fn fault(&self, error: Error) -> Fault {
        Fault::from_solver(error, self.model())
    }

    /// Every assertion, decided.
    pub fn decisions(&self) -> Result<Vec<Decision>, Fault> {
        self.decisions_of(self.model().assertions.ids())
    }

    pub(crate) fn decisions_of(&self, assertions: impl Iterator<Item = AssertionId>) -> Result<Vec<Decision>, Fault> {
        let mut cutoff = Cutoff::default();
        let mut all =
            decisions(self.model(), assertions, slice::from_ref(&self.configured), &self.budget, &mut cutoff)?;
        cutoff.0.map_or(Ok(()), |stopped| Err(Fault::Stopped(stopped)))?;
        let mut vacuity = self.selection.vacuity(self.names, &self.budget)?;
        for decision in all.iter_mut().filter(|it| matches!(it.verdict, Some(Verdict::Holds { vacuous: true }))) {
            decision.proves_nothing = vacuity.proves_nothing(decision.assertion).map_err(|error| self.fault(error))?;
        }
        Ok(all)
    }
}
