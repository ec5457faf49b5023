//! The organisations file: a list of `{"id", "name", "validators"}`.

use std::collections::BTreeSet;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Span;
use hashbrown::HashMap;

use super::network::{Network, entries_of, text};
use crate::json::Json;

pub(super) struct Organization {
    pub(super) id: String,
    pub(super) name: String,
    /// Those of its validators that the nodes file names.
    pub(super) nodes: BTreeSet<usize>,
    pub(super) span: Span,
}

/// Entries with one id are one organisation. An id and a name each stand in for the other.
pub(super) fn read(file: Json, network: &Network) -> Result<Vec<Organization>, Diagnostic> {
    let (mut all, mut by_id) = (Vec::new(), HashMap::new());
    for entry in entries_of(file, "a list of one or more organisations")? {
        let keys = entry.required("validators")?.strings()?;
        let id = entry.optional("id").map(Json::string).transpose()?.filter(|id| !id.is_empty());
        let name = text(&entry, "name").or_else(|| id.clone()).ok_or_else(|| {
            Diagnostic::error("invalid-stellar", "an organisation has neither a name nor an id")
                .at(entry.span, "this one")
        })?;
        let position = *by_id.entry(id.unwrap_or_else(|| name.clone())).or_insert_with_key(|id| {
            all.push(Organization { id: id.clone(), name, nodes: BTreeSet::new(), span: entry.span });
            all.len() - 1
        });
        all[position].nodes.extend(keys.iter().filter_map(|key| network.by_key.get(key)));
    }
    if all.iter().all(|organization| organization.nodes.is_empty()) {
        let error = Diagnostic::error("invalid-stellar", "no organisation has a validator that the nodes file names");
        return Err(error.at(file.start(), "in this list").help("the two files must be of one network"));
    }
    Ok(all)
}
