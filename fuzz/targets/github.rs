//! Whatever the importer accepts becomes a valid model, and whatever it refuses can be shown.

#![no_main]

use authlens_grammar::{DiskLoader, Extras, Root, check, read};
use authlens_import::github::{Options, import};

macro_rules! example {
    ($($name:literal),* $(,)?) => { [$(($name, include_bytes!(concat!("../../examples/github/snapshot/", $name)).as_slice())),*] };
}

const FILES: [(&str, &[u8]); 13] = example![
    ".github/CODEOWNERS",
    "rulesets/7.json",
    "protection/main.json",
    "collaborators.json",
    "keys.json",
    "installations.json",
    "teams.json",
    "teams/security.json",
    "org-owners.json",
    "rulesets.json",
    "repo.json",
    "actions-permissions.json",
    "actions-workflow-permissions.json",
];

// The input is the files, with a zero byte between each and the next. One that is empty or left out is the example's.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut given = bytes.split(|&byte| byte == 0);
    let files =
        FILES.map(|(name, own)| (name.to_owned(), given.next().filter(|it| !it.is_empty()).unwrap_or(own).to_vec()));
    let path = bytes.len().is_multiple_of(2).then(|| "src/auth/login.rs".to_owned());
    match import(files.into(), &Options { branch: None, path }) {
        Ok(imported) => {
            let root = Root::Text { name: "github.auth".to_owned(), bytes: imported.model.into_bytes() };
            let loader = DiskLoader::new(authlens_stdlib::source, authlens_stdlib::NAMES);
            if let Err(failure) = check(&read(root, &loader), &Extras::default()) {
                panic!("{failure}");
            }
        }
        Err(failure) => assert!(!failure.to_string().is_empty()),
    }
});
