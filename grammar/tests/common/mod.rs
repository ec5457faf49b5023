#![allow(dead_code, unreachable_pub)]

use authlens_grammar::{Extras, Failure, MemoryLoader, Model, Root, check, read};

/// Checks the first of `files`, with the others on hand for it to import.
pub fn check_files<N: AsRef<str>, T: AsRef<[u8]>>(files: &[(N, T)], extras: &Extras) -> Result<Model, Failure> {
    let mut loader = MemoryLoader::default();
    for (name, text) in files {
        loader.add(name.as_ref(), text.as_ref());
    }
    check(&read(Root::Path(files[0].0.as_ref().into()), &loader), extras)
}

pub fn check_text(text: impl AsRef<[u8]>) -> Result<Model, Failure> {
    check_files(&[("main.auth", text)], &Extras::default())
}

#[track_caller]
pub fn accepted(checked: Result<Model, Failure>) -> Model {
    checked.unwrap_or_else(|failure| panic!("{failure}"))
}

#[track_caller]
pub fn model(text: &str) -> Model {
    accepted(check_text(text))
}

/// Empty if there is a model.
pub fn codes(checked: Result<Model, Failure>) -> Vec<&'static str> {
    checked.err().into_iter().flat_map(|failure| failure.diagnostics).map(|error| error.code).collect()
}
