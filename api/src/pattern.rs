//! Minimal sets that differ only in which members of a class they hold.

use std::collections::BTreeMap;

use authlens_grammar::Model;
use authlens_grammar::model::ClassId;

use crate::sets::Count;

/// The minimal sets that hold the same number of each class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    members: Vec<(String, usize)>,
    count: Count,
}

impl Pattern {
    pub(crate) fn new(model: &Model, merged: &BTreeMap<ClassId, String>, pattern: &authlens_solver::Pattern) -> Self {
        let members = pattern.members.iter();
        Self {
            members: members
                .map(|&(class, count)| {
                    (merged.get(&class).unwrap_or(&model.classes[class].name.text).clone(), count as usize)
                })
                .collect(),
            count: Count::new(pattern.count.clone()),
        }
    }

    /// Each principal or class in declaration order, with how many of it a set holds.
    pub fn members(&self) -> impl Iterator<Item = (&str, usize)> {
        self.members.iter().map(|(name, count)| (name.as_str(), *count))
    }

    /// How many sets have this pattern.
    pub fn count(&self) -> &Count {
        &self.count
    }
}
