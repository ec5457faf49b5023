//! The nodes file: a list of `{"publicKey", "quorumSet"}`.

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Span;
use hashbrown::HashMap;

use super::quorum_set::QuorumSet;
use crate::json::{Json, Object};

/// The most levels of one quorum set, with its own.
const DEEPEST: usize = 32;

pub(super) struct Node {
    pub(super) key: String,
    pub(super) name: Option<String>,
    pub(super) organization_id: Option<String>,
    pub(super) is_inactive: bool,
    /// `None` if it has none that any nodes could meet.
    pub(super) quorum_set: Option<QuorumSet>,
    /// Its entry, or else where it is first listed.
    pub(super) span: Span,
}

pub(super) struct Network {
    /// Those with an entry, in the order of the file, and then those that are only listed.
    pub(super) nodes: Vec<Node>,
    pub(super) by_key: HashMap<String, usize>,
    pub(super) span: Span,
}

impl Network {
    pub(super) fn read(file: Json) -> Result<Self, Diagnostic> {
        let mut network = Network { nodes: Vec::new(), by_key: HashMap::new(), span: file.start() };
        let mut entries = Vec::new();
        for entry in entries_of(file, "a list of one or more nodes")? {
            entries.push((network.position(entry.required("publicKey")?)?, entry));
        }
        let mut is_read = vec![false; network.nodes.len()];
        for (position, entry) in entries {
            let quorum_set = entry.optional("quorumSet").map(|json| network.quorum_set(json, 1)).transpose()?;
            let quorum_set = quorum_set.filter(|set| set.is_met_by(&|_| true));
            let node = &mut network.nodes[position];
            if !std::mem::replace(&mut is_read[position], true) {
                node.quorum_set = quorum_set;
            } else if node.quorum_set != quorum_set {
                let message = format!("the node `{}` has two entries with different quorum sets", node.key);
                let error = Diagnostic::error("invalid-stellar", message).help("keep the one that is current");
                return Err(error.at(node.span, "this one").at(entry.span, "and this one"));
            }
            node.name = node.name.take().or(text(&entry, "name"));
            node.organization_id = node.organization_id.take().or(text(&entry, "organizationId"));
            let flags = ["active", "isValidating"].into_iter().filter_map(|field| entry.optional(field));
            node.is_inactive |= flags.filter_map(|flag| flag.boolean().ok()).any(|is_so| !is_so);
        }
        Ok(network)
    }

    /// Adds the node if it is new.
    fn position(&mut self, json: Json) -> Result<usize, Diagnostic> {
        Ok(*self.by_key.entry(json.string()?).or_insert_with_key(|key| {
            let (key, span) = (key.clone(), json.span);
            self.nodes.push(Node {
                key,
                name: None,
                organization_id: None,
                is_inactive: false,
                quorum_set: None,
                span,
            });
            self.nodes.len() - 1
        }))
    }

    fn quorum_set(&mut self, json: Json, level: usize) -> Result<QuorumSet, Diagnostic> {
        if level > DEEPEST {
            let message = format!("a quorum set is nested more than {DEEPEST} levels deep");
            return Err(Diagnostic::error("invalid-stellar", message).at(json.start(), "from here on"));
        }
        let set = json.object()?;
        let threshold = set.required("threshold")?.count()?;
        let inner = set.optional("innerQuorumSets");
        let validators = if inner.is_some() { set.optional("validators") } else { Some(set.required("validators")?) };
        let [validators, inner] = [validators, inner].map(|list| list.map_or(Ok(Vec::new()), Json::list));
        let validators = validators?.into_iter().map(|key| self.position(key)).collect::<Result<_, _>>()?;
        let inner = inner?.into_iter().map(|inner| self.quorum_set(inner, level + 1)).collect::<Result<_, _>>()?;
        Ok(QuorumSet::new(threshold, validators, inner, set.span))
    }

    /// The validators that a node lists at any depth.
    pub(super) fn listed_by(&self, node: usize) -> Vec<usize> {
        self.nodes[node].quorum_set.as_ref().map(QuorumSet::listed).unwrap_or_default()
    }

    /// Those of the nodes that have a quorum set, each with it.
    pub(super) fn quorum_sets<'n>(&'n self, nodes: &'n [usize]) -> impl Iterator<Item = (usize, &'n QuorumSet)> {
        nodes.iter().filter_map(|&node| Some((node, self.nodes[node].quorum_set.as_ref()?)))
    }
}

/// The objects of a file that is a list of at least one.
pub(super) fn entries_of<'s>(file: Json<'s>, expected: &str) -> Result<Vec<Object<'s>>, Diagnostic> {
    let entries = file.list().ok().filter(|entries| !entries.is_empty()).ok_or_else(|| file.refusal(expected))?;
    entries.into_iter().map(Json::object).collect()
}

/// A field that may be missing or blank.
pub(super) fn text(entry: &Object, field: &str) -> Option<String> {
    entry.optional(field)?.string().ok().filter(|text| !text.trim().is_empty())
}
