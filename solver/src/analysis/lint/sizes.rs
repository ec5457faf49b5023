//! With an open class, what is so at the least sizes need not be so at others.

use std::sync::Arc;

use authlens_grammar::model::{Model, Value, VariableId};

use super::report::Report;
use crate::budget::Meter;
use crate::error::Error;

/// No size bears on these.
const OF_THE_TEXT: [&str; 7] = [
    "counted-twice",
    "hidden-import",
    "no-eventually",
    "uncontrolled-role",
    "unmatched-string",
    "unset-var",
    "unused-declaration",
];
/// A larger cut-off is not worth a warning's time.
const MOST_MEMBERS: u64 = 200;

/// Of the other warnings, keeps those that the cut-off gives too.
pub(super) fn keep_those_of_all_sizes(
    model: &Model,
    overrides: &[(VariableId, Value)],
    report: &mut Report,
    meter: &mut Meter,
) -> Result<(), Error> {
    let at_least_sizes = report.take(|code| !model.open.is_empty() && !OF_THE_TEXT.contains(&code));
    if at_least_sizes.is_empty() {
        return Ok(());
    }
    let cutoffs = model.cutoffs(|variable| model.variables[variable].ty.bounds().1).ok();
    let Some(cutoffs) = cutoffs.filter(|it| it.classes.iter().all(|cutoff| cutoff.size <= MOST_MEMBERS)) else {
        return Ok(());
    };
    let large = Arc::new(model.at_sizes(&cutoffs.classes.iter().map(|cutoff| cutoff.size as u32).collect::<Vec<_>>()));
    let mut at_cutoff = Report::new(&large);
    super::search(&large, overrides, &mut at_cutoff, meter)?;
    report.add_common(at_cutoff, &at_least_sizes);
    Ok(())
}
