//! Lines from both peers, on one channel.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::SyncSender;
use std::thread;

use authlens_gate::json::MAX_MESSAGE_BYTES;

#[derive(Clone, Copy)]
pub(super) enum Peer {
    Client,
    Server,
}

pub(super) enum Arrival {
    Line(Peer, Vec<u8>),
    End(Peer),
}

/// The thread ends with its input, or with the process.
pub(super) fn read(input: impl Read + Send + 'static, peer: Peer, arrivals: SyncSender<Arrival>) -> io::Result<()> {
    let work = move || {
        let mut input = BufReader::with_capacity(64 << 10, input);
        while pass_line(&mut input, peer, &arrivals).is_some() {}
        // Nobody may be left to tell.
        let _ = arrivals.send(Arrival::End(peer));
    };
    thread::Builder::new().spawn(work).map(drop)
}

/// Of a line that is too long, passes on just enough to be refused, without waiting for its end.
fn pass_line(input: &mut impl BufRead, peer: Peer, arrivals: &SyncSender<Arrival>) -> Option<()> {
    let mut line = Vec::new();
    input.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
    line.pop_if(|last| *last == b'\n');
    let is_cut = line.len() > MAX_MESSAGE_BYTES;
    arrivals.send(Arrival::Line(peer, line)).ok()?;
    if is_cut {
        input.skip_until(b'\n').ok()?;
    }
    Some(())
}
