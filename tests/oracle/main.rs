//! Compares the binary with a brute-force evaluator on seeded random models.
//!
//! Nothing here shares code with the product. `syntax`, `print`, `generate`, `evaluate`, `answers` and
//! `case` know no command, so a test of another command needs only `case::for_each_case`.
//! `AUTHLENS_SEEDS=0..1000 cargo test --test oracle` runs other seeds than the default few.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod answers;
mod case;
mod evaluate;
mod generate;
mod print;
mod random;
mod reads;
mod syntax;
mod table;

mod bands;
mod claims;
mod diff;
mod explain;
mod fix;
mod laws;
mod measures;
mod ranked;
mod risk;
mod runs;
mod scenarios;
mod sets;
mod sizes;
mod tables;
mod variety;
mod warnings;
mod wide;
mod worst_state;
