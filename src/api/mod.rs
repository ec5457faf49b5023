//! The library's public types. No signature here shows a type of another crate.

pub(crate) mod analysis;
pub(crate) mod error;
pub(crate) mod measures;
pub(crate) mod model;
pub(crate) mod options;
pub(crate) mod sets;
pub(crate) mod verdict;
