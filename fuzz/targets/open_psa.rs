//! Whatever the importer accepts becomes a valid model, and whatever it refuses can be shown.

#![no_main]

use authlens_grammar::{Extras, MemoryLoader, Root, check, read};
use authlens_import::Imported;
use authlens_import::open_psa::{self, MissionTime, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A zero byte starts another file, which the others can include as `1.xml`, `2.xml` and so on.
    let parts = bytes.split(|&byte| byte == 0).enumerate();
    let several = parts.map(|(index, part)| (format!("{index}.xml"), part.to_vec())).collect();
    import(several);
    import(vec![("tree.xml".to_owned(), bytes.to_vec())]);
});

fn import(files: Vec<(String, Vec<u8>)>) {
    let options = Options { mission_time: MissionTime::hours(24.0), ..Options::default() };
    match open_psa::import(files, &options) {
        Ok(Imported { model: text, sources, warnings }) => {
            assert!(warnings.iter().all(|warning| !warning.render(&sources, false).is_empty()));
            let root = Root::Text { name: "tree.auth".to_owned(), bytes: text.into_bytes() };
            if let Err(failure) = check(&read(root, &MemoryLoader::default()), &Extras::default()) {
                panic!("{failure}");
            }
        }
        Err(failure) => assert!(!failure.to_string().is_empty()),
    }
}
