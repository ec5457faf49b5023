//! Whatever the importer accepts becomes a valid model, and whatever it refuses can be shown.

#![no_main]

use authlens_grammar::{DiskLoader, Extras, Root, check, read};
use authlens_import::tuf::{Options, import};

const NAMES: [&str; 6] =
    ["root.json", "timestamp.json", "snapshot.json", "targets.json", "nightly.json", "2.nightly.json"];

// The input is the files, with a zero byte between each and the next.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = NAMES.into_iter().zip(bytes.split(|&byte| byte == 0)).map(|(name, it)| (name.to_owned(), it.to_vec()));
    match import(files.collect(), &Options { targets: Vec::new(), owners: bytes.len().is_multiple_of(2) }) {
        Ok(imported) => {
            let root = Root::Text { name: "tuf.auth".to_owned(), bytes: imported.model.into_bytes() };
            let loader = DiskLoader::new(authlens_stdlib::source, authlens_stdlib::NAMES);
            if let Err(failure) = check(&read(root, &loader), &Extras::default()) {
                panic!("{failure}");
            }
        }
        Err(failure) => assert!(!failure.to_string().is_empty()),
    }
});
