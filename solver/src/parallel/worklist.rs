//! One search tree, shared between threads.
//!
//! A task is worked on for a bounded time. It then leaves its output, and tasks for what remains of it, in its own
//! place in the list. An idle thread steals the earliest open task. Outputs are consumed from the front, so they come
//! in the order of a search on one thread.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::error::Halt;

/// For each thread, this many outputs may wait for an earlier one.
const OUTPUTS_AHEAD: usize = 48;

enum Slot<T, O> {
    Open(T),
    /// By the thread of this number.
    Taken(usize),
    Done(O),
}

/// Does a part of a task. Gives its output, and the rest of the task in order.
pub(crate) type Worker<'w, T, O> = Box<dyn FnMut(T) -> (O, Vec<T>) + 'w>;

pub(crate) struct Worklist<T, O> {
    slots: VecDeque<Slot<T, O>>,
    waiting_outputs: usize,
}

struct Shared<'l, T, O> {
    /// With whether the threads are to stop.
    state: Mutex<(&'l mut Worklist<T, O>, bool)>,
    changed: Condvar,
    most_waiting: usize,
}

impl<T: Send, O: Send> Worklist<T, O> {
    pub(crate) fn new(task: T) -> Self {
        Worklist { slots: VecDeque::from([Slot::Open(task)]), waiting_outputs: 0 }
    }

    /// Goes on until every output is consumed, or `consume` fails. It can then be called again.
    pub(crate) fn drain<'w>(
        &mut self,
        threads: usize,
        worker: &(dyn Fn() -> Worker<'w, T, O> + Sync),
        consume: &mut dyn FnMut(O) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let shared =
            Shared { state: Mutex::new((self, false)), changed: Condvar::new(), most_waiting: threads * OUTPUTS_AHEAD };
        thread::scope(|scope| {
            let (shared, mut helpers) = (&shared, Vec::new());
            let mut start_helpers = || {
                let start =
                    |number| thread::Builder::new().spawn_scoped(scope, move || shared.help(number, worker)).ok();
                helpers = (1..threads).filter_map(start).collect();
            };
            let led = catch_unwind(AssertUnwindSafe(|| shared.lead(&mut worker(), &mut start_helpers, consume)));
            shared.stop();
            let helped: Vec<_> = helpers.into_iter().map(|helper| helper.join()).collect();
            helped.into_iter().for_each(|result| result.unwrap_or_else(|panic| resume_unwind(panic)));
            led.unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    fn take(&mut self, thread: usize, most_waiting: usize) -> Option<T> {
        let within = if self.waiting_outputs < most_waiting { usize::MAX } else { 1 };
        let slot = self.slots.iter_mut().take(within).find(|slot| matches!(slot, Slot::Open(_)))?;
        if let Slot::Open(task) = std::mem::replace(slot, Slot::Taken(thread)) { Some(task) } else { None }
    }

    fn finish(&mut self, thread: usize, (output, rest): (O, Vec<T>)) {
        let is_own = |slot: &Slot<T, O>| matches!(slot, Slot::Taken(by) if *by == thread);
        let place = self.slots.iter().position(is_own).expect("a task that is taken keeps its place");
        self.slots[place] = Slot::Done(output);
        self.waiting_outputs += 1;
        rest.into_iter().rev().for_each(|task| self.slots.insert(place + 1, Slot::Open(task)));
    }
}

impl<'l, T: Send, O: Send> Shared<'l, T, O> {
    fn lock(&self) -> MutexGuard<'_, (&'l mut Worklist<T, O>, bool)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stop(&self) {
        self.lock().1 = true;
        self.changed.notify_all();
    }

    /// The calling thread consumes, and works when there is nothing to consume. A search that is over in its first
    /// task starts no thread.
    fn lead(
        &self,
        work: &mut Worker<T, O>,
        start_helpers: &mut dyn FnMut(),
        consume: &mut dyn FnMut(O) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (mut state, mut has_helpers) = (self.lock(), false);
        while !state.0.slots.is_empty() && !state.1 {
            if let Some(Slot::Done(output)) = state.0.slots.pop_front_if(|slot| matches!(slot, Slot::Done(_))) {
                state.0.waiting_outputs -= 1;
                drop(state);
                self.changed.notify_all();
                consume(output)?;
                state = self.lock();
            } else if let Some(task) = state.0.take(0, self.most_waiting) {
                if state.0.slots.len() > 1 && !std::mem::replace(&mut has_helpers, true) {
                    start_helpers();
                }
                state = self.run(0, task, work, state);
            } else {
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
        Ok(())
    }

    fn help<'w>(&self, thread: usize, worker: &dyn Fn() -> Worker<'w, T, O>) {
        let helped = catch_unwind(AssertUnwindSafe(|| {
            let (mut work, mut state) = (worker(), self.lock());
            while !state.1 {
                state = match state.0.take(thread, self.most_waiting) {
                    Some(task) => self.run(thread, task, &mut work, state),
                    None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
                };
            }
        }));
        if let Err(panic) = helped {
            self.stop();
            resume_unwind(panic);
        }
    }

    fn run<'s>(
        &'s self,
        thread: usize,
        task: T,
        work: &mut Worker<T, O>,
        state: MutexGuard<'s, (&'l mut Worklist<T, O>, bool)>,
    ) -> MutexGuard<'s, (&'l mut Worklist<T, O>, bool)> {
        drop(state);
        let done = work(task);
        let mut state = self.lock();
        state.0.finish(thread, done);
        self.changed.notify_all();
        state
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn halving(broken: u32) -> Worker<'static, Range<u32>, u32> {
        Box::new(move |range| {
            assert!(range.start != broken, "broken");
            let middle = (range.start + 1).midpoint(range.end);
            (
                range.start,
                [range.start + 1..middle, middle..range.end].into_iter().filter(|it| !it.is_empty()).collect(),
            )
        })
    }

    #[test]
    fn outputs_come_in_order_however_often_it_stops() {
        for threads in [1, 2, 5] {
            let (mut list, mut seen) = (Worklist::new(0..5000), Vec::new());
            let mut keep = |output| {
                seen.push(output);
                if output % 700 == 0 { Err(Halt::Allowance) } else { Ok(()) }
            };
            while list.drain(threads, &|| halving(u32::MAX), &mut keep).is_err() {}
            assert!(seen.into_iter().eq(0..5000));
        }
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller() {
        for broken in [0, 1, 2500, 4999] {
            let drain = || Worklist::new(0..5000).drain(3, &|| halving(broken), &mut |_| Ok(()));
            assert_eq!(catch_unwind(drain).unwrap_err().downcast_ref::<&str>(), Some(&"broken"));
        }
    }
}
