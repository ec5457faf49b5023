//! Fault trees in the Open-PSA Model Exchange Format, as `.auth` text.
//!
//! `include` gathers the files, `markup` refuses what would go unread, `definitions` finds their events, `logic` reads
//! the gates' formulas, `chances` the probabilities, and `write` prints the model under the names that `names` hands
//! out.

mod chances;
mod common_cause;
mod cycle;
mod definitions;
mod encoding;
mod event;
mod expression;
mod include;
mod literal;
mod logic;
mod markup;
mod names;
mod problem;
mod repeats;
mod scopes;
mod write;
mod xml;

use authlens_grammar::diagnostic::Failure;
use roxmltree::Document;

use crate::Imported;
use chances::Chances;
use definitions::Definitions;
pub use expression::MissionTime;
use include::Files;
pub use include::Includes;
use logic::Logic;
use problem::Problem;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub mission_time: Option<MissionTime>,
    pub includes: Includes,
}

/// Turns the files of one Open-PSA model, each a name and its content, into a model whose
/// minimal coalitions are the minimal cut sets.
pub fn import(files: Vec<(String, Vec<u8>)>, options: &Options) -> Result<Imported, Failure> {
    let mut problems = Vec::new();
    let files = Files::gather(files, options.includes, &mut problems);
    translate(&files, options.mission_time, &mut problems).ok_or_else(|| problem::failure(files.sources, problems))
}

/// `None` if there is a problem. Each step runs only on sound input, so no error is an echo of another.
fn translate(files: &Files, mission_time: Option<MissionTime>, problems: &mut Vec<Problem>) -> Option<Imported> {
    problems.is_empty().then_some(())?;
    let sources = &files.sources;
    let documents: Vec<Document> = sources
        .ids()
        .filter_map(|file| xml::parse(file.index(), sources.text(file)).map_err(|problem| problems.push(problem)).ok())
        .collect();
    problems.is_empty().then_some(())?;
    documents.iter().enumerate().for_each(|(file, document)| markup::check(file, document, problems));
    problems.is_empty().then_some(())?;
    let definitions = Definitions::read(files, &documents, problems);
    problems.is_empty().then_some(())?;
    let logic = Logic::read(&definitions, problems);
    problems.is_empty().then_some(())?;
    let events = &definitions.events;
    let needs = write::needed_polarities(events, &logic);
    let Chances { probabilities, warnings } = Chances::read(&definitions, mission_time, needs.negated(events));
    let model = write::model(sources, events, &logic, &needs, &probabilities);
    Some(Imported { model, sources: sources.clone(), warnings })
}
