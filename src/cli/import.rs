//! `authlens import`.

use std::path::PathBuf;

use authlens_api::json::Document;
use authlens_api::resolved::Fault;
use authlens_grammar::Diagnostic;
use authlens_import::{arbac, open_psa};
use clap::{Args, ValueEnum};

use super::input;
use super::options::Format;
use super::session::Session;

#[derive(Args)]
pub(super) struct Import {
    /// The files of one model; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The format of the files
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Source,

    /// How to print the model
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Source {
    /// Fault trees
    OpenPsa,
    /// An administrative role policy
    Arbac,
}

impl Import {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(Document::plain)
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&self.files)?;
        let (paths, source, progress) = (self.files.clone(), self.from, session.progress.clone());
        let model = session.runner.within_budget(move || {
            let files = paths.iter().map(|path| input::read(path, &progress)).collect::<Result<_, _>>()?;
            match source {
                Source::OpenPsa => Ok(open_psa::import(files)?),
                Source::Arbac => match <[_; 1]>::try_from(files) {
                    Ok([(name, bytes)]) => Ok(arbac::import(&name, bytes)?),
                    Err(_) => Err(Diagnostic::error("usage", "an ARBAC policy is one file").into()),
                },
            }
        })?;
        match session.document() {
            Some(document) => document.add_field("model", model.into()),
            None => drop(session.out.write(model.as_bytes())),
        }
        Ok(())
    }
}
