//! `authlens import`.

use std::path::PathBuf;

use authlens_api::json::Document;
use authlens_api::resolved::Fault;
use authlens_grammar::{Diagnostic, Sources};
use authlens_import::arbac;
use authlens_import::open_psa::{self, Imported, Includes, MissionTime};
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

    /// The time at which a fault tree's exponential laws are read
    #[arg(long, value_name = "HOURS", value_parser = hours, allow_negative_numbers = true)]
    mission_time: Option<MissionTime>,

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

fn hours(text: &str) -> Result<MissionTime, &'static str> {
    text.parse().ok().and_then(MissionTime::hours).ok_or("expected a number of hours, such as `8760` or `0.5`")
}

impl Import {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(Document::plain)
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&self.files)?;
        let (paths, source, progress) = (self.files.clone(), self.from, session.progress.clone());
        let options = open_psa::Options { mission_time: self.mission_time, includes: Includes::Disk };
        if options.mission_time.is_some() && !matches!(source, Source::OpenPsa) {
            return Err(Diagnostic::error("usage", "`--mission-time` is only for `--from open-psa`").into());
        }
        let Imported { model, sources, warnings } = session.runner.within_budget(move || {
            let files = paths.iter().map(|path| input::read(path, &progress)).collect::<Result<_, _>>()?;
            match source {
                Source::OpenPsa => Ok(open_psa::import(files, &options)?),
                Source::Arbac => match <[_; 1]>::try_from(files) {
                    Ok([(name, bytes)]) => Ok(Imported {
                        model: arbac::import(&name, bytes)?,
                        sources: Sources::default(),
                        warnings: Vec::new(),
                    }),
                    Err(_) => Err(Diagnostic::error("usage", "an ARBAC policy is one file").into()),
                },
            }
        })?;
        session.warn(&sources, warnings)?;
        match session.document() {
            Some(document) => document.add_field("model", model.into()),
            None => drop(session.out.write(model.as_bytes())),
        }
        Ok(())
    }
}
