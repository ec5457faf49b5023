//! The measures of authority.

use crate::json::{self, Document};
use crate::resolved::Profile;

/// The measures of one configuration, over its outcomes of positive weight. With no such outcome, each is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct Measures {
    system_authority: Option<f64>,
    separation: Option<f64>,
    by_min_size: Vec<(u32, usize)>,
    unrealizable: usize,
    principal_authority: Vec<(String, Option<f64>)>,
    by: Option<String>,
    json: String,
}

impl Measures {
    pub(crate) fn new(profile: Profile) -> Self {
        Self {
            json: Document::listing("profiles").with_results([json::profile(&profile)], None),
            by: profile.by.map(|(attribute, value)| profile.model.variables[attribute].ty.show(value)),
            principal_authority: profile.scores().map(|(name, score)| (name.to_owned(), score)).collect(),
            system_authority: profile.measures.system_authority,
            separation: profile.measures.separation,
            unrealizable: profile.measures.unrealizable,
            by_min_size: profile.measures.by_min_size,
        }
    }

    /// The attribute's value, for one part from [`measures_by`](crate::Analysis::measures_by).
    pub fn by(&self) -> Option<&str> {
        self.by.as_deref()
    }

    /// What `measure --format json` prints of these measures.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }

    /// The share of the total weight that can be realised.
    pub fn system_authority(&self) -> Option<f64> {
        self.system_authority
    }

    /// The weighted mean size of a realisable outcome's smallest coalition. `None` if no outcome is realisable.
    pub fn separation(&self) -> Option<f64> {
        self.separation
    }

    /// Each size of a smallest coalition, ascending, with the number of outcomes that have it.
    pub fn by_min_size(&self) -> impl Iterator<Item = (usize, usize)> {
        self.by_min_size.iter().map(|&(size, outcomes)| (size as usize, outcomes))
    }

    /// The number of outcomes that nobody can realise.
    pub fn unrealizable(&self) -> usize {
        self.unrealizable
    }

    /// Each principal or class in declaration order, with its weighted mean score. Its score for an outcome is
    /// one over the size of the smallest minimal coalition that contains it, and 0 if none does.
    pub fn principal_authority(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.principal_authority.iter().map(|(name, score)| (name.as_str(), *score))
    }
}
