//! Sets as machine words: antichains built gate by gate, and a search for a hypergraph's minimal transversals.

mod antichain;
mod bits;
mod dense;
mod hypergraph;
mod search;
mod sparse;
mod subsets;

pub(crate) use antichain::{Antichains, MAX_VARIABLES, antichains};
pub(crate) use hypergraph::{Hypergraph, Task};
pub(crate) use search::{Transversals, is_sparse};
