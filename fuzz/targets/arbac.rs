//! Whatever the importer accepts becomes a valid model, and whatever it refuses can be shown.

#![no_main]

use authlens_grammar::{Extras, MemoryLoader, Root, check, read};
use authlens_import::arbac;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match arbac::import("policy.arbac", bytes.to_vec()) {
        Ok(text) => {
            let root = Root::Text { name: "policy.auth".to_owned(), bytes: text.into_bytes() };
            if let Err(failure) = check(&read(root, &MemoryLoader::default()), &Extras::default()) {
                panic!("{failure}");
            }
        }
        Err(failure) => assert!(!failure.to_string().is_empty()),
    }
});
