//! The repairs that a policy declares.

use serde_json::Value;

use crate::call::{Call, Step};
use crate::facts::Concern;
use crate::policy::{Repair, Tool};
use crate::propose::Finding;

const REMOVED_LINK: &str = "[link removed]";

/// The declared repair that would remove this finding.
pub(crate) fn for_finding(tool: &Tool, finding: &Finding) -> Option<Repair> {
    let declared = tool.repairs.iter().filter(|(path, _)| path.covers(&finding.place));
    declared.map(|(_, repair)| *repair.get_ref()).find(|repair| match repair {
        Repair::Drop => true,
        Repair::RemoveLinks => finding.concern == Concern::ForeignLink && !finding.is_key,
        Repair::Clamp => {
            finding.concern == Concern::OverCeiling && finding.value.parse().is_ok_and(|number: f64| number > 0.0)
        }
    })
}

/// `None` if some finding has no repair.
pub(crate) fn apply(tool: &Tool, call: &Call, findings: &[&Finding]) -> Option<Call> {
    let mut ordered: Vec<(&Finding, Repair)> =
        findings.iter().map(|&finding| Some((finding, for_finding(tool, finding)?))).collect::<Option<_>>()?;
    // From the end, so that no change moves a place that is still to come.
    ordered.sort_by_key(|&(finding, repair)| {
        std::cmp::Reverse((&finding.place, repair != Repair::Drop, finding.extent.start))
    });
    ordered.dedup_by(|(later, repair), (earlier, first)| {
        *repair == Repair::Drop && *first == Repair::Drop && later.place == earlier.place
    });
    let mut arguments = call.arguments().clone();
    for (finding, repair) in ordered {
        let (last, parents) = finding.place.split_last()?;
        let parent = parents.iter().try_fold(&mut arguments, child)?;
        match (repair, last) {
            (Repair::Drop, Step::Key(key)) => drop(parent.as_object_mut()?.shift_remove(*key)),
            (Repair::Drop, Step::Index(index)) => {
                parent.as_array_mut().filter(|items| *index < items.len())?.remove(*index);
            }
            (Repair::RemoveLinks, _) => {
                let value = child(parent, last)?;
                let text = value.as_str()?;
                *value =
                    [text.get(..finding.extent.start)?, REMOVED_LINK, text.get(finding.extent.end..)?].concat().into();
            }
            (Repair::Clamp, _) => {
                let ceilings = tool.ceilings.iter().filter(|(path, _)| path.covers(&finding.place));
                let lowest = ceilings.map(|(_, ceiling)| *ceiling.get_ref()).reduce(f64::min)?;
                *child(parent, last)? = if lowest.fract() == 0.0 { (lowest as u64).into() } else { lowest.into() };
            }
        }
    }
    let Value::Object(arguments) = arguments else { return None };
    Some(Call::new(call.tool(), arguments))
}

fn child<'v>(value: &'v mut Value, step: &Step) -> Option<&'v mut Value> {
    match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    }
}
