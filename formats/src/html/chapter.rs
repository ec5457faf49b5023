//! The answers about one model.

use authlens_api::resolved::{Assessment, Decision, Profile};
use authlens_grammar::Model;
use authlens_grammar::model::{Value, VariableId};

use super::entry::Entry;
use crate::comparison::Remark;

/// What the page says of one model.
pub(super) struct Chapter<'a> {
    pub(super) source: String,
    pub(super) model: &'a Model,
    pub(super) overrides: Vec<(VariableId, Value)>,
    pub(super) profiles: Vec<Profile<'a>>,
    pub(super) remarks: Vec<Remark>,
    /// Those of one assertion stand together.
    pub(super) decisions: Vec<Decision>,
    /// For each profile, an entry for each outcome.
    pub(super) entries: Vec<Vec<Entry>>,
    /// Empty if the model has no figures, or an open class.
    pub(super) assessments: Vec<Assessment>,
}

impl<'a> Chapter<'a> {
    pub(super) fn new(source: String, model: &'a Model, overrides: Vec<(VariableId, Value)>) -> Self {
        let (profiles, remarks, decisions, entries, assessments) = Default::default();
        Self { source, model, overrides, profiles, remarks, decisions, entries, assessments }
    }
}
