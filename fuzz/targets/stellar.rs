//! Whatever the importer accepts becomes a valid model, and whatever it refuses can be shown.

#![no_main]

use authlens_grammar::{DiskLoader, Extras, Root, check, read};
use authlens_import::stellar::import;

// The input is a nodes file, and after a zero byte an organisations file.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(2, |&byte| byte == 0).map(|it| ("stellar.json".to_owned(), it.to_vec()));
    match import(files.next().unwrap_or_default(), files.next()) {
        Ok(imported) => {
            let root = Root::Text { name: "network.auth".to_owned(), bytes: imported.model.into_bytes() };
            let loader = DiskLoader::new(authlens_stdlib::source, authlens_stdlib::NAMES);
            if let Err(failure) = check(&read(root, &loader), &Extras::default()) {
                panic!("{failure}");
            }
        }
        Err(failure) => assert!(!failure.to_string().is_empty()),
    }
});
