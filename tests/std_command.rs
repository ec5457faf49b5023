//! `authlens std`.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

use authlens_stdlib::{NAMES, source};
use support::run;

#[test]
fn every_module_is_listed_with_a_summary() {
    let text = run(&["std"], "").exits(0).stdout;
    let document = run(&["std", "--format", "json"], "").exits(0).json();
    let modules = document["modules"].as_array().unwrap();
    assert_eq!((text.lines().count(), modules.len()), (NAMES.len(), NAMES.len()));
    for ((name, line), module) in NAMES.iter().zip(text.lines()).zip(modules) {
        let summary = module["summary"].as_str().unwrap();
        assert_eq!(module["name"], format!("std/{name}"));
        assert!(summary.ends_with('.') && source(name).unwrap().starts_with(&format!("// {summary}")), "{module}");
        assert!(line.starts_with(&format!("std/{name} ")) && line.ends_with(summary), "{line}");
    }
}

#[test]
fn a_module_is_printed_as_it_is() {
    for name in ["patterns", "std/patterns", "patterns.auth"] {
        assert_eq!(run(&["std", name], "").exits(0).stdout, source("patterns").unwrap());
    }
    let document = run(&["std", "patterns", "--format", "json"], "").exits(0).json();
    assert_eq!(document["modules"][0]["source"], source("patterns").unwrap());
}

#[test]
fn an_unknown_module_gets_help() {
    let help = |name| run(&["std", name, "--format", "json"], "").exits(2).json()["diagnostics"][0]["help"].take();
    assert_eq!(help("paterns"), "did you mean `std/patterns`?");
    assert_eq!(help("../Cargo.toml"), "`authlens std` lists the modules");
}
