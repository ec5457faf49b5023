//! Independent jobs, on a pool of threads.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, channel, sync_channel};
use std::thread;

use crate::budget::Budget;

/// Jobs go to a thread in batches of up to this many, since most take only microseconds.
const LARGEST_BATCH: usize = 64;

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
    let jobs: &mut dyn Iterator<Item = J> = &mut jobs;
    if alone || !pooled(budget.threads(), jobs, &work, &mut consume) {
        let _ = jobs.map(work).all(consume);
    }
}

/// `false`: no thread could be started, and no job was taken.
fn pooled<J: Send, R: Send>(
    threads: usize,
    jobs: &mut dyn Iterator<Item = J>,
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
}
