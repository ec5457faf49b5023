//! The deterministic count of work that paces a budget's checks.

use std::sync::atomic::Ordering::Relaxed;

use super::Budget;
use crate::error::{Halt, Stopped};

/// A step is some 25 ns of work, whatever does it.
const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;

/// One task's count of steps. Decisions rest on steps, never on the clock, so that runs repeat exactly.
pub(crate) struct Meter<'b> {
    budget: &'b Budget,
    used: u64,
    limit: u64,
    reported: u64,
    next_check: u64,
    /// The task is one of several ways to an answer. If it lacks memory, the others may go on.
    is_expendable: bool,
}

impl<'b> Meter<'b> {
    pub(crate) fn new(budget: &'b Budget) -> Self {
        Meter { budget, used: 0, limit: u64::MAX, reported: 0, next_check: 0, is_expendable: false }
    }

    /// For a runner's turn of `steps`. Its steps are then [counted](Self::count) by the meter of the race.
    pub(crate) fn for_turn(budget: &'b Budget, steps: u64) -> Self {
        Meter { limit: steps, is_expendable: true, ..Meter::new(budget) }
    }

    /// Counts steps that another meter has already reported to the budget.
    pub(crate) fn count(&mut self, steps: u64) {
        self.used += steps;
        self.reported += steps;
    }

    /// Whether the budget lets the task go on.
    pub(crate) fn poll(&self) -> Result<(), Halt> {
        self.budget.poll().map_err(|stopped| self.halt(stopped))
    }

    pub(crate) fn halt(&self, stopped: Stopped) -> Halt {
        Halt::Stopped(if self.is_expendable { stopped } else { self.budget.stop(stopped) })
    }

    /// A meter with no limit, for work whose steps this one counts later.
    pub(crate) fn sibling(&self) -> Meter<'b> {
        Meter { is_expendable: self.is_expendable, ..Meter::new(self.budget) }
    }

    pub(crate) fn budget(&self) -> &'b Budget {
        self.budget
    }

    pub(crate) fn used(&self) -> u64 {
        self.used
    }

    pub(crate) fn remaining(&self) -> u64 {
        self.limit.saturating_sub(self.used)
    }

    #[inline]
    pub(crate) fn tick(&mut self, steps: usize) -> Result<(), Halt> {
        self.used += steps as u64;
        if self.used >= self.next_check { self.check() } else { Ok(()) }
    }

    #[cold]
    fn check(&mut self) -> Result<(), Halt> {
        self.budget.steps.fetch_add(self.used - self.reported, Relaxed);
        self.reported = self.used;
        self.poll()?;
        self.check_allowance()?;
        self.next_check = self.limit.min(self.used + STEPS_BETWEEN_CHECKS);
        Ok(())
    }

    pub(crate) fn check_allowance(&self) -> Result<(), Halt> {
        if self.used >= self.limit { Err(Halt::Allowance) } else { Ok(()) }
    }

    /// Asks before one large allocation, which could pass the limit between two checks.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<(), Halt> {
        if bytes >= 1 << 20 || self.budget.held.is_some() {
            self.budget.check_room(bytes as u64).map_err(|stopped| self.halt(stopped))?;
        }
        Ok(())
    }

    /// Fails if a limit on held bytes has no room for `bytes` that no reservation counts.
    #[inline]
    pub(crate) fn check_held(&self, bytes: usize) -> Result<(), Halt> {
        if self.budget.held.is_some() { self.reserve(bytes) } else { Ok(()) }
    }

    /// Runs `work` for at most `steps`. `None`: they were not enough.
    pub(crate) fn within<T>(
        &mut self,
        steps: u64,
        work: impl FnOnce(&mut Self) -> Result<T, Halt>,
    ) -> Result<Option<T>, Halt> {
        let outer = self.limit;
        self.limit = outer.min(self.used.saturating_add(steps));
        self.next_check = self.next_check.min(self.limit);
        let own_limit_is_nearer = self.limit < outer;
        let result = work(self);
        self.limit = outer;
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Halt::Allowance) if own_limit_is_nearer => Ok(None),
            Err(halt) => Err(halt),
        }
    }
}
