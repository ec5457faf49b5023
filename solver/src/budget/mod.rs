//! Limits on time, memory and threads, and cancellation.

mod machine;
mod meter;
mod reservation;
mod stats;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use web_time::Instant;

pub(crate) use meter::Meter;
pub(crate) use reservation::Reservation;
pub use stats::Stats;
pub(crate) use stats::Tries;

use crate::error::Stopped;

const MICROS_BETWEEN_MEMORY_CHECKS: u64 = 2_000;
/// No machine's default limit is lower, so a small run never asks how much memory there is.
const SURELY_AVAILABLE: u64 = 64 << 20;

/// Stops, from any thread and for good, all work whose budget has a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// What some work may spend. Once a limit is passed, every later check fails; a [renewed](Self::renewed)
/// budget starts again.
#[derive(Debug)]
pub struct Budget {
    started: Instant,
    timeout: Option<Duration>,
    memory: Option<u64>,
    /// The sum of the live [`Reservation`]s, which `memory` limits. Without it, `memory` limits the process.
    held: Option<Arc<AtomicU64>>,
    threads: OnceLock<usize>,
    cancel: Cancel,
    stopped: OnceLock<Stopped>,
    run_depth: OnceLock<u64>,
    next_memory_check: AtomicU64,
    steps: AtomicU64,
    stats: Option<Stats>,
}

impl Budget {
    /// Starts the clock. `memory` limits the size of the whole process. The defaults are no time limit, half the
    /// machine's memory and all its cores.
    pub fn new(timeout: Option<Duration>, memory: Option<u64>, threads: Option<usize>) -> Self {
        Budget {
            started: Instant::now(),
            timeout,
            memory,
            held: None,
            threads: threads.map_or_else(OnceLock::new, |threads| OnceLock::from(threads.clamp(1, 256))),
            cancel: Cancel::default(),
            stopped: OnceLock::new(),
            run_depth: OnceLock::new(),
            next_memory_check: AtomicU64::new(if memory.is_some() { 0 } else { MICROS_BETWEEN_MEMORY_CHECKS }),
            steps: AtomicU64::new(0),
            stats: None,
        }
    }

    /// Like [`new`](Self::new), but `held_bytes` limits what the solver's large structures hold, under this budget
    /// and its renewals together. The rest of the process does not count.
    pub fn per_question(timeout: Option<Duration>, held_bytes: Option<u64>, threads: Option<usize>) -> Self {
        Budget { held: Some(Arc::default()), ..Budget::new(timeout, held_bytes, threads) }
    }

    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Budget { cancel, ..self }
    }

    #[must_use]
    pub fn with_stats(self, stats: Option<Stats>) -> Self {
        Budget { stats, ..self }
    }

    /// Adds the time that `work` takes to a phase of the stats, if they are kept.
    #[inline]
    pub fn timed<T>(&self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let started = self.stats.as_ref().map(|stats| (stats, Instant::now()));
        let result = work();
        started.inspect(|(stats, started)| stats.add_time(phase, started.elapsed()));
        result
    }

    pub(crate) fn record(&self, runner: &'static str, tries: Tries) {
        self.stats.iter().for_each(|stats| stats.add_tries(runner, tries));
    }

    /// The same limits and cancel handle, with a fresh clock.
    #[must_use]
    pub fn renewed(&self) -> Budget {
        Budget {
            held: self.held.clone(),
            threads: self.threads.clone(),
            cancel: self.cancel.clone(),
            stats: self.stats.clone(),
            ..Budget::new(self.timeout, self.memory, None)
        }
    }

    pub fn threads(&self) -> usize {
        if machine::HAS_THREADS { *self.threads.get_or_init(machine::cores) } else { 1 }
    }

    /// The work done so far, on all threads.
    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    /// If it ran out in a search for runs: how many steps deep that search had gone.
    pub fn run_depth(&self) -> Option<u64> {
        self.run_depth.get().copied()
    }

    pub(crate) fn ended_search_at(&self, depth: u64) {
        self.run_depth.get_or_init(|| depth);
    }

    pub fn check(&self) -> Result<(), Stopped> {
        self.poll().map_err(|stopped| self.stop(stopped))
    }

    /// Like [`check`](Self::check), but a lack of memory does not end the budget, since the caller may free some.
    fn poll(&self) -> Result<(), Stopped> {
        if let Some(&stopped) = self.stopped.get() {
            return Err(stopped);
        }
        if self.cancel.is_cancelled() {
            return Err(self.stop(Stopped::Cancelled));
        }
        let elapsed = self.started.elapsed();
        if self.timeout.is_some_and(|timeout| elapsed >= timeout) {
            return Err(self.stop(Stopped::Timeout));
        }
        // Asking for the size of the process is slow.
        let now = elapsed.as_micros() as u64;
        if self.held.is_some() || now >= self.next_memory_check.load(Relaxed) {
            self.next_memory_check.store(now + MICROS_BETWEEN_MEMORY_CHECKS, Relaxed);
            self.check_room(0)?;
        }
        Ok(())
    }

    pub(crate) fn is_tight(&self) -> bool {
        self.timeout.is_some() || self.memory.is_some()
    }

    /// Whether what earlier questions left behind takes more than a quarter of the limit on held bytes.
    pub(crate) fn is_short_of_room(&self) -> bool {
        self.held.as_ref().is_some_and(|held| self.is_exceeded_by(held.load(Relaxed).saturating_mul(4)))
    }

    fn check_room(&self, more: u64) -> Result<(), Stopped> {
        let used = self.held.as_ref().map_or_else(machine::process_bytes, |held| held.load(Relaxed));
        if self.is_exceeded_by(used.saturating_add(more)) { Err(Stopped::Memory) } else { Ok(()) }
    }

    fn is_exceeded_by(&self, bytes: u64) -> bool {
        // No limit grants the whole address space, which is what a table whose positions have run out asks for.
        bytes >= usize::MAX as u64
            || match self.memory {
                Some(limit) => bytes > limit,
                None => bytes > SURELY_AVAILABLE && bytes > machine::default_memory_limit(),
            }
    }

    pub(crate) fn stop(&self, reason: Stopped) -> Stopped {
        *self.stopped.get_or_init(|| reason)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Budget::new(None, None, None)
    }
}
