//! Limits on time and memory, and the deterministic count of work that paces their checks.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::error::{Halt, Stopped};

/// A step is some 25 ns of work, whatever does it.
const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;
const MICROS_BETWEEN_MEMORY_CHECKS: u64 = 2_000;
/// No machine's default limit is lower, so a small run never asks how much memory there is.
const SURELY_AVAILABLE: u64 = 64 << 20;

/// What one run may spend. Once a limit is passed, every later check fails.
#[derive(Debug)]
pub struct Budget {
    started: Instant,
    timeout: Option<Duration>,
    memory: Option<u64>,
    threads: OnceLock<usize>,
    stopped: OnceLock<Stopped>,
    next_memory_check: AtomicU64,
    steps: AtomicU64,
}

impl Budget {
    /// Starts the clock. The defaults are no time limit, half the machine's memory and all its cores.
    pub fn new(timeout: Option<Duration>, memory: Option<u64>, threads: Option<usize>) -> Self {
        Budget {
            started: Instant::now(),
            timeout,
            memory,
            threads: threads.map_or_else(OnceLock::new, |threads| OnceLock::from(threads.clamp(1, 256))),
            stopped: OnceLock::new(),
            next_memory_check: AtomicU64::new(if memory.is_some() { 0 } else { MICROS_BETWEEN_MEMORY_CHECKS }),
            steps: AtomicU64::new(0),
        }
    }

    pub fn threads(&self) -> usize {
        *self.threads.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// The work done so far, on all threads.
    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    pub fn check(&self) -> Result<(), Stopped> {
        if let Some(&stopped) = self.stopped.get() {
            return Err(stopped);
        }
        let elapsed = self.started.elapsed();
        if self.timeout.is_some_and(|timeout| elapsed >= timeout) {
            return Err(self.stop(Stopped::Timeout));
        }
        let now = elapsed.as_micros() as u64;
        if now >= self.next_memory_check.load(Relaxed) {
            self.next_memory_check.store(now + MICROS_BETWEEN_MEMORY_CHECKS, Relaxed);
            self.check_room(0)?;
        }
        Ok(())
    }

    /// Ends the work as if its time were up.
    pub fn cancel(&self) {
        self.stop(Stopped::Timeout);
    }

    pub(crate) fn is_tight(&self) -> bool {
        self.timeout.is_some() || self.memory.is_some()
    }

    fn check_room(&self, more: u64) -> Result<(), Stopped> {
        let resident = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64);
        let needed = resident.saturating_add(more);
        let passed = match self.memory {
            Some(limit) => needed > limit,
            None => needed > SURELY_AVAILABLE && needed > default_memory_limit(),
        };
        if passed { Err(self.stop(Stopped::Memory)) } else { Ok(()) }
    }

    fn stop(&self, reason: Stopped) -> Stopped {
        *self.stopped.get_or_init(|| reason)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Budget::new(None, None, None)
    }
}

fn default_memory_limit() -> u64 {
    static LIMIT: OnceLock<u64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let container = system.cgroup_limits().map(|limits| limits.total_memory);
        let known = [Some(system.total_memory()), container].into_iter().flatten().filter(|&bytes| bytes > 0);
        // A growing table reserves up to twice what it touches, and each thread reserves a heap.
        let address_space = address_space_limit().map(|bytes| bytes / 3);
        known.map(|bytes| bytes / 2).chain(address_space).min().unwrap_or(u64::MAX)
    })
}

#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    rlimit::Resource::AS.get().ok().map(|(soft, _)| soft)
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}

/// One task's count of steps. Decisions rest on steps, never on the clock, so that runs repeat exactly.
pub(crate) struct Meter<'b> {
    budget: &'b Budget,
    used: u64,
    limit: u64,
    reported: u64,
    next_check: u64,
}

impl<'b> Meter<'b> {
    pub(crate) fn new(budget: &'b Budget) -> Self {
        Meter { budget, used: 0, limit: u64::MAX, reported: 0, next_check: 0 }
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
        self.budget.check()?;
        if self.used >= self.limit {
            return Err(Halt::Allowance);
        }
        self.next_check = self.limit.min(self.used + STEPS_BETWEEN_CHECKS);
        Ok(())
    }

    /// Asks before one large allocation, which could pass the limit between two checks.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<(), Halt> {
        if bytes >= 4 << 20 {
            self.budget.check_room(bytes as u64)?;
        }
        Ok(())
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
