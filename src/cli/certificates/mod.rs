//! Certificate folders.
//!
//! A certificate is the record `NAME.json`, and for a claim that holds also `NAME.cnf` and `NAME.drat`. The record is
//! removed first and written last, so a record always has its own formula and proof beside it.

mod check;
mod folder;
mod record;
mod write;

pub(super) use check::Checker;
pub(super) use folder::{Folder, Subject};
pub(super) use write::Certifier;
