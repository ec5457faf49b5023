//! Threads that leave the order of results as one thread would have it.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::thread;

use crate::budget::Budget;
use crate::error::Halt;

/// Jobs go to a thread in batches of up to this many, since most take only microseconds.
const LARGEST_BATCH: usize = 64;
const CHUNK_BYTES: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 16;

/// Pulls `jobs` in order on the calling thread, runs `work` on the budget's threads, and hands the
/// results to `consume` in order, until that returns `false`. A job's panic goes on in the caller, in its turn.
pub fn in_order<J: Send, R: Send>(
    budget: &Budget,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) -> R + Sync,
    mut consume: impl FnMut(R) -> bool,
) {
    let mut jobs = jobs.fuse();
    let alone = jobs.size_hint().1.is_some_and(|most| most < 2) || budget.threads() == 1;
    if alone || !pooled(budget.threads(), &mut jobs, &work, &mut consume) {
        let _ = jobs.all(|job| consume(work(job)));
    }
}

/// `false`: no thread could be started, and no job was taken.
fn pooled<J: Send, R: Send>(
    threads: usize,
    jobs: &mut impl Iterator<Item = J>,
    work: &(impl Fn(J) -> R + Sync),
    consume: &mut impl FnMut(R) -> bool,
) -> bool {
    let (submit, queue) = channel::<(Vec<J>, SyncSender<thread::Result<R>>)>();
    let queue = Mutex::new(queue);
    let next_batch = || queue.lock().expect("no job runs under the queue's lock").recv().ok();
    let serve = || {
        while let Some((batch, results)) = next_batch() {
            let _ = batch.into_iter().try_for_each(|job| results.send(catch_unwind(AssertUnwindSafe(|| work(job)))));
        }
    };
    thread::scope(|scope| {
        let submit = submit;
        let spawn = || thread::Builder::new().spawn_scoped(scope, serve).is_ok();
        if !spawn() {
            return false;
        }
        let mut waiting = VecDeque::new();
        let mut taken = 0;
        loop {
            while waiting.len() < 4 * threads {
                let batch: Vec<J> = jobs.take((taken / (16 * threads)).clamp(1, LARGEST_BATCH)).collect();
                if batch.is_empty() {
                    break;
                }
                if (1..threads).contains(&taken) {
                    spawn();
                }
                taken += batch.len();
                let (results, receiver) = sync_channel(batch.len());
                waiting.push_back(receiver);
                submit.send((batch, results)).expect("the queue outlives the threads");
            }
            let Some(results) = waiting.pop_front() else { return true };
            // Collected first, so that this thread wakes once for a batch.
            let results: Vec<_> = results.iter().collect();
            if !results.into_iter().all(|result| consume(result.unwrap_or_else(|panic| resume_unwind(panic)))) {
                return true;
            }
        }
    })
}

/// Some output, and what its writer does next.
type Chunk = (Vec<u8>, Then);

#[derive(Clone, Copy)]
enum Then {
    GoesOn,
    EndsTurn,
    Finishes,
}

enum Sink<'w> {
    Direct(&'w mut dyn FnMut(&[u8]) -> bool),
    Queued(SyncSender<Chunk>),
}

/// One of several writers that take turns, in a ring, to add to one stream.
pub(crate) struct Producer<'w> {
    pub(crate) index: usize,
    pub(crate) producers: usize,
    pub(crate) buffer: Vec<u8>,
    sink: Sink<'w>,
}

impl Producer<'_> {
    #[inline]
    pub(crate) fn pass_on_if_full(&mut self) -> Result<(), Halt> {
        if self.buffer.len() >= CHUNK_BYTES { self.pass_on(Then::GoesOn) } else { Ok(()) }
    }

    pub(crate) fn end_turn(&mut self) -> Result<(), Halt> {
        if self.producers > 1 { self.pass_on(Then::EndsTurn) } else { Ok(()) }
    }

    fn pass_on(&mut self, then: Then) -> Result<(), Halt> {
        let taken = match &mut self.sink {
            Sink::Direct(write) => self.buffer.is_empty() || write(&self.buffer),
            Sink::Queued(queue) => queue.send((self.buffer.clone(), then)).is_ok(),
        };
        self.buffer.clear();
        if taken { Ok(()) } else { Err(Halt::Closed) }
    }

    fn run<T>(mut self, produce: &impl Fn(&mut Producer) -> Result<T, Halt>) -> Result<T, Halt> {
        let result = produce(&mut self);
        let passed = if result.as_ref().err() == Some(&Halt::Closed) { Ok(()) } else { self.pass_on(Then::Finishes) };
        result.and_then(|value| passed.map(|()| value))
    }
}

/// Runs `produce` once for each producer, and gives `write` their output turn by turn. Memory stays bounded,
/// since a producer that is far ahead waits.
pub(crate) fn in_turns<T: Send>(
    producers: usize,
    produce: impl Fn(&mut Producer) -> Result<T, Halt> + Sync,
    write: &mut dyn FnMut(&[u8]) -> bool,
) -> Result<Vec<T>, Halt> {
    let produce = &produce;
    let threaded = (producers > 1).then(|| {
        thread::scope(|scope| {
            let start = |index| {
                let (queue, chunks) = sync_channel(CHUNKS_AHEAD);
                let job =
                    move || Producer { index, producers, buffer: Vec::new(), sink: Sink::Queued(queue) }.run(produce);
                thread::Builder::new().spawn_scoped(scope, job).ok().map(|handle| (chunks, handle))
            };
            let (queues, handles): (Vec<_>, Vec<_>) = (0..producers).map(start).collect::<Option<_>>()?;
            let drained = drain(queues, write);
            // All are joined first, so that one's halt cannot hide another's panic.
            let joined =
                handles.into_iter().map(|producer| producer.join().unwrap_or_else(|panic| resume_unwind(panic)));
            let results: Vec<_> = joined.collect();
            Some(drained.and(results.into_iter().collect()))
        })
    });
    threaded.flatten().unwrap_or_else(|| {
        Ok(vec![Producer { index: 0, producers: 1, buffer: Vec::new(), sink: Sink::Direct(write) }.run(produce)?])
    })
}

fn drain(queues: Vec<Receiver<Chunk>>, write: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Halt> {
    let mut ring = VecDeque::from(queues);
    while let Some(queue) = ring.front() {
        match queue.recv() {
            Ok((bytes, _)) if !bytes.is_empty() && !write(&bytes) => return Err(Halt::Closed),
            Ok((_, Then::GoesOn)) => {}
            Ok((_, Then::EndsTurn)) => ring.rotate_left(1),
            Ok((_, Then::Finishes)) => drop(ring.pop_front()),
            // Its thread has panicked. Closing the queues ends the others.
            Err(_) => return Err(Halt::Closed),
        }
    }
    Ok(())
}

/// Every result of [`in_order`].
pub fn all_in_order<J: Send, R: Send>(
    budget: &Budget,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::new();
    in_order(budget, jobs, work, |result| {
        results.push(result);
        true
    });
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message_of(work: impl FnOnce()) -> &'static str {
        catch_unwind(AssertUnwindSafe(work)).unwrap_err().downcast_ref::<&str>().unwrap()
    }

    #[test]
    fn a_panic_reaches_the_caller_after_the_results_before_it() {
        for threads in [1, 2, 5] {
            let (budget, mut seen) = (Budget::new(None, None, Some(threads)), Vec::new());
            let work = |job| if job < 300 { job } else { panic!("broken") };
            let keep = |job| {
                seen.push(job);
                true
            };
            assert_eq!(message_of(|| in_order(&budget, 0..5000, work, keep)), "broken");
            assert!(seen.into_iter().eq(0..300));
        }
    }

    #[test]
    fn a_panic_ends_an_endless_stream() {
        let produce = |producer: &mut Producer| -> Result<(), Halt> {
            assert!(producer.index != 1, "broken");
            loop {
                producer.buffer.push(b'x');
                producer.end_turn()?;
            }
        };
        assert_eq!(message_of(|| drop(in_turns(3, produce, &mut |_| true))), "broken");
    }
}
