//! Several writers of one stream.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread;

use crate::error::Halt;

const CHUNK_BYTES: usize = 64 << 10;
/// Waking the thread that writes is slow, so it is sent more at once.
const QUEUED_CHUNK_BYTES: usize = 1 << 20;
const CHUNKS_AHEAD: usize = 4;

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
    /// The buffers come back, since fresh pages cost more than filling them.
    Queued(SyncSender<Chunk>, Receiver<Vec<u8>>),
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
        let full = if self.producers > 1 { QUEUED_CHUNK_BYTES } else { CHUNK_BYTES };
        if self.buffer.len() >= full { self.pass_on(Then::GoesOn) } else { Ok(()) }
    }

    pub(crate) fn end_turn(&mut self) -> Result<(), Halt> {
        if self.producers > 1 { self.pass_on(Then::EndsTurn) } else { Ok(()) }
    }

    fn pass_on(&mut self, then: Then) -> Result<(), Halt> {
        let taken = match &mut self.sink {
            Sink::Direct(write) => self.buffer.is_empty() || write(&self.buffer),
            Sink::Queued(queue, written) => {
                let next = written.try_recv().unwrap_or_else(|_| Vec::with_capacity(self.buffer.capacity()));
                queue.send((std::mem::replace(&mut self.buffer, next), then)).is_ok()
            }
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
                let ((queue, chunks), (back, written)) = (sync_channel(CHUNKS_AHEAD), channel());
                let job = move || {
                    Producer { index, producers, buffer: Vec::new(), sink: Sink::Queued(queue, written) }.run(produce)
                };
                thread::Builder::new().spawn_scoped(scope, job).ok().map(|handle| ((chunks, back), handle))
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

fn drain(queues: Vec<(Receiver<Chunk>, Sender<Vec<u8>>)>, write: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Halt> {
    let mut ring = VecDeque::from(queues);
    while let Some((queue, back)) = ring.front() {
        // If its thread has panicked, closing the queues ends the others.
        let (bytes, then) = queue.recv().map_err(|_| Halt::Closed)?;
        if !bytes.is_empty() && !write(&bytes) {
            return Err(Halt::Closed);
        }
        // A producer that has finished needs no buffer.
        let _ = back.send(bytes);
        match then {
            Then::GoesOn => {}
            Then::EndsTurn => ring.rotate_left(1),
            Then::Finishes => drop(ring.pop_front()),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn a_panic_ends_an_endless_stream() {
        let produce = |producer: &mut Producer| -> Result<(), Halt> {
            assert!(producer.index != 1, "broken");
            loop {
                producer.buffer.push(b'x');
                producer.end_turn()?;
            }
        };
        let panic = catch_unwind(AssertUnwindSafe(|| in_turns(3, produce, &mut |_| true))).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"broken"));
    }
}
