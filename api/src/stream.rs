//! Every minimal set, at the speed of the search.

use std::fmt;

use authlens_solver::Search;

use crate::error::{Error, catch_bugs};
use crate::sets::Coalition;

/// A search whose sets go straight to a visitor, with no name spelt out and no list kept.
pub struct Stream {
    pub(crate) search: Search,
    pub(crate) members: Coalition,
}

impl Stream {
    /// The principals that a set can hold. A set is given as positions in this list.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &str> {
        self.members.members()
    }

    /// Calls `visit` once for each set, in an unspecified order and from any of the budget's threads.
    /// After an error, some sets have not been visited. A [`Cancel`](crate::Cancel) ends the search early.
    pub fn for_each(self, visit: impl Fn(&[u32]) + Sync) -> Result<(), Error> {
        catch_bugs(|| {
            // The search hands on its output, and checks the budget, by the bytes that it has written.
            let render = |set: &[u32], out: &mut Vec<u8>| {
                visit(set);
                out.push(0);
            };
            self.search.stream(&render, &mut |_| true).stopped.map_or(Ok(()), |stopped| Err(Error::stopped(stopped)))
        })
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("members", &self.members).finish_non_exhaustive()
    }
}
