//! What has been released must keep working: commands, flags, JSON fields, exit codes, `std/` and the library.
//!
//! Each file in `pinned/` lists one kind. No line is ever taken out. `AUTHLENS_PIN=1` adds the new ones.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod flags;
mod json;
mod library;
mod standard;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::fs;

fn assert_pinned(kind: &str, offered: &BTreeSet<String>) {
    let path = format!("{}/tests/surface/pinned/{kind}.txt", env!("CARGO_MANIFEST_DIR"));
    let pinned: BTreeSet<String> = fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let gone: Vec<_> = pinned.difference(offered).collect();
    assert!(gone.is_empty(), "programs may rely on these, which are gone or changed: {gone:#?}");
    if std::env::var_os("AUTHLENS_PIN").is_some() {
        return fs::write(path, offered.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    }
    let new: Vec<_> = offered.difference(&pinned).collect();
    assert!(new.is_empty(), "these are new; if they are here to stay, run this test with AUTHLENS_PIN=1: {new:#?}");
}
