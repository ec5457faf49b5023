//! Where the time went, and what the planner tried. Nothing that is decided reads it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Stats(Arc<Mutex<Record>>);

/// Both lists are in the order of first use.
#[derive(Debug, Default)]
struct Record {
    phases: Vec<(&'static str, Duration)>,
    runners: Vec<(&'static str, Tries)>,
}

/// What one kind of runner did, in any number of races.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tries {
    pub(crate) entered: u64,
    pub(crate) won: u64,
    pub(crate) out_of_memory: u64,
    pub(crate) steps: u64,
    pub(crate) time: Duration,
}

impl Stats {
    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add_time(&self, phase: &'static str, time: Duration) {
        *entry(&mut self.record().phases, phase) += time;
    }

    pub(super) fn add_tries(&self, runner: &'static str, more: Tries) {
        let mut record = self.record();
        let tries = entry(&mut record.runners, runner);
        tries.entered += more.entered;
        tries.won += more.won;
        tries.out_of_memory += more.out_of_memory;
        tries.steps += more.steps;
        tries.time += more.time;
    }
}

fn entry<'a, T: Default>(entries: &'a mut Vec<(&'static str, T)>, name: &'static str) -> &'a mut T {
    let position = entries.iter().position(|entry| entry.0 == name).unwrap_or_else(|| {
        entries.push((name, T::default()));
        entries.len() - 1
    });
    &mut entries[position].1
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (record, millis) = (self.record(), |time: &Duration| time.as_secs_f64() * 1e3);
        writeln!(f, "{:<42}{:>11}", "phase", "ms")?;
        for (phase, time) in &record.phases {
            writeln!(f, "{phase:<42}{:>11.1}", millis(time))?;
        }
        if !record.runners.is_empty() {
            writeln!(
                f,
                "\n{:<42}{:>11}{:>15}{:>8}{:>8}{:>15}",
                "runner", "ms", "steps", "tried", "won", "out of memory"
            )?;
        }
        record.runners.iter().try_for_each(|(runner, Tries { entered, won, out_of_memory, steps, time })| {
            writeln!(f, "{runner:<42}{:>11.1}{steps:>15}{entered:>8}{won:>8}{out_of_memory:>15}", millis(time))
        })
    }
}
