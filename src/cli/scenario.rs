//! `--config`, `--set`, `--given`, `--size` and `--table`: which configurations a command answers for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use authlens_api::resolved::{Configured, Directory, Fault, Scenario, Selection};
use clap::Args;

use super::input;
use super::session::Session;

#[derive(Args)]
#[command(next_help_heading = "Scenario")]
pub(super) struct ScenarioOptions {
    /// Only this configuration (repeatable) [default: all]
    #[arg(long, value_name = "NAME")]
    config: Vec<String>,

    /// Override a setting in each chosen configuration (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,

    /// Keep only the admissible states in which this condition holds (repeatable)
    #[arg(long, value_name = "COND")]
    given: Vec<String>,

    /// Fix the size of an open class (repeatable)
    #[arg(long, value_name = "CLASS=N", value_parser = class_size)]
    size: Vec<(String, u64)>,

    /// Read another file in place of a table's (repeatable)
    #[arg(long, value_name = "NAME=FILE", value_parser = table_file)]
    pub(super) table: Vec<(String, PathBuf)>,
}

impl ScenarioOptions {
    pub(super) fn selection(&self) -> Selection<'_> {
        Selection { configs: &self.config, settings: &self.set, given: &self.given, sizes: &self.size }
    }

    pub(super) fn load(&self, session: &Session, path: &Path) -> Result<Arc<Directory>, Fault> {
        input::load(session, path, &self.table, self.selection().extras())
    }

    /// The chosen configurations of one model.
    pub(super) fn analyze(&self, session: &Session, names: &Directory) -> Result<Arc<[Configured]>, Fault> {
        analyze(session, names, &self.selection().scenarios(names)?)
    }
}

pub(super) fn analyze(
    session: &Session,
    names: &Directory,
    scenarios: &[Scenario],
) -> Result<Arc<[Configured]>, Fault> {
    Ok(session.keep(session.runner.analyze(names, scenarios)?.into()))
}

/// Splits at the first `=` outside backticks.
pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let mut quoted = false;
    let is_separator = |character| {
        quoted ^= character == '`';
        character == '=' && !quoted
    };
    let (name, value) = text.split_once(is_separator).ok_or("expected NAME=VALUE, such as dual_control=false")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn class_size(text: &str) -> Result<(String, u64), &'static str> {
    let sized = |(name, size): (String, String)| Some((name, size.replace('_', "").parse().ok()?));
    assignment(text).ok().and_then(sized).ok_or("expected CLASS=N, such as helper=3")
}

pub(super) fn table_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, file) = assignment(text).map_err(|_| "expected NAME=FILE, such as staff=march.csv")?;
    Ok((name, file.into()))
}

/// Splits at the commas outside backticks.
pub(super) fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let is_separator = move |character| {
        quoted ^= character == '`';
        character == ',' && !quoted
    };
    list.split(is_separator).map(str::trim)
}
