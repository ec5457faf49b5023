//! `authlens import`.

mod github;
mod open_psa;
mod stellar;
mod tuf;

use std::path::PathBuf;

use authlens_api::json::Document;
use authlens_api::resolved::Fault;
use authlens_grammar::{Diagnostic, Sources};
use authlens_import::{Imported, arbac};
use clap::{Args, ValueEnum};

use super::input;
use super::options::Format;
use super::progress::Progress;
use super::session::Session;

#[derive(Args, Clone)]
pub(super) struct Import {
    /// The files of one model, or their folder; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The format of the files
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Source,

    /// How to print the model
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    github: github::Flags,

    #[command(flatten)]
    open_psa: open_psa::Flags,

    #[command(flatten)]
    stellar: stellar::Flags,

    #[command(flatten)]
    tuf: tuf::Flags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Source {
    /// Fault trees
    OpenPsa,
    /// An administrative role policy
    Arbac,
    /// A folder of saved replies of GitHub's API
    Github,
    /// The nodes file of Stellar, or of another federated network
    Stellar,
    /// A metadata folder of The Update Framework
    Tuf,
}

/// Files, each a name and its content.
type Files = Vec<(String, Vec<u8>)>;

impl Import {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(Document::plain)
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&self.files)?;
        self.refuse_other_flags()?;
        let (own, progress) = (self.clone(), session.progress.clone());
        let Imported { model, sources, warnings } = session.runner.within_budget(move || own.import(&progress))?;
        session.warn(&sources, warnings)?;
        match session.document() {
            Some(document) => document.add_field("model", model.into()),
            None => drop(session.out.write(model.as_bytes())),
        }
        Ok(())
    }

    fn refuse_other_flags(&self) -> Result<(), Diagnostic> {
        let given = [
            (Source::Github, self.github.first_given()),
            (Source::OpenPsa, self.open_psa.first_given()),
            (Source::Stellar, self.stellar.first_given()),
            (Source::Tuf, self.tuf.first_given()),
        ];
        let other = given
            .into_iter()
            .filter(|(source, _)| *source != self.from)
            .find_map(|(source, flag)| source.to_possible_value().zip(flag));
        other.map_or(Ok(()), |(source, flag)| {
            Err(Diagnostic::error("usage", format!("`{flag}` is only for `--from {}`", source.get_name())))
        })
    }

    fn import(&self, progress: &Progress) -> Result<Imported, Fault> {
        match self.from {
            Source::OpenPsa => self.open_psa.import(read_all(&self.files, progress)?),
            Source::Github => self.github.import(the_one(&self.files, "a GitHub snapshot is one folder")?),
            Source::Arbac => {
                let (name, bytes) = input::read(the_one(&self.files, "an ARBAC policy is one file")?, progress)?;
                Ok(Imported { model: arbac::import(&name, bytes)?, sources: Sources::default(), warnings: Vec::new() })
            }
            Source::Stellar => self.stellar.import(&self.files, progress),
            Source::Tuf => self.tuf.import(&self.files, progress),
        }
    }
}

fn read_all(paths: &[PathBuf], progress: &Progress) -> Result<Files, Fault> {
    paths.iter().map(|path| input::read(path, progress)).collect()
}

fn the_one<'p>(paths: &'p [PathBuf], refusal: &str) -> Result<&'p PathBuf, Diagnostic> {
    if let [path] = paths { Ok(path) } else { Err(Diagnostic::error("usage", refusal)) }
}
