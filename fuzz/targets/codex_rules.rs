//! Any `.rules` file is evaluated or refused, in bounded time and memory.

#![no_main]

#[allow(dead_code, reason = "only the parser is fuzzed")]
#[path = "../../agents/src/products/codex/rules_file/mod.rs"]
mod rules_file;

libfuzzer_sys::fuzz_target!(|text: &str| drop(rules_file::parse(text)));
