//! A certificate is the record `NAME.json`, and for a claim that holds also `NAME.cnf` and `NAME.drat`, and
//! `NAME.inv` if it reads an `eventually`.

mod check;
mod invariants;
mod naming;
mod record;
mod write;

pub use check::{Checker, ReadFile};
pub use naming::{EXTENSIONS, FORMULA, INVARIANTS, RECORD, Subject};
pub use write::{Certifier, Files, no_certificate};
