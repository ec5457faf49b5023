//! The model as it is written: its names, and a stage for each different quorum set.

use authlens_grammar::source::{Sources, Span};
use authlens_grammar::write::{Code, Name, Part, Writer};
use hashbrown::HashMap;
use itertools::Itertools;

use super::network::Network;
use super::quorum_set::QuorumSet;
use crate::imported::cite;
use crate::names::Names;

/// The names that every model has.
const RESERVED: [&str; 6] = ["halt", "fork", "fork_core", "unknown_can_vote", "side", "is_quorum"];
/// So many characters of a node's name or key go into the names of its stages.
const LONGEST_LABEL: usize = 24;

pub(super) struct Author<'a> {
    pub(super) sources: &'a Sources,
    pub(super) network: &'a Network,
    pub(super) writer: Writer,
    /// Each node's principal or role.
    pub(super) actors: Vec<Name<'static>>,
    pub(super) names: Names,
    /// What refers to the stage with each body.
    stages: HashMap<(Asked, Code), Code>,
}

/// What a quorum set's stage says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Asked {
    IsLost,
    IsMet,
    IsSplit,
    /// It has the parameter `side`.
    Backs,
}

impl<'a> Author<'a> {
    pub(super) fn new(sources: &'a Sources, network: &'a Network) -> Self {
        Author {
            sources,
            network,
            writer: Writer::default(),
            actors: Vec::new(),
            names: Names::without(RESERVED),
            stages: HashMap::new(),
        }
    }

    /// A new name that says something of a node.
    pub(super) fn about(&mut self, node: usize, predicate: &str) -> Name<'static> {
        let node = &self.network.nodes[node];
        let label: String = node.name.as_ref().unwrap_or(&node.key).chars().take(LONGEST_LABEL).collect();
        self.names.fresh(&format!("{} {predicate}", label.trim()))
    }

    pub(super) fn section(&mut self, comments: &[&str]) {
        self.writer.blank_line();
        comments.iter().for_each(|comment| self.writer.comment(comment));
    }

    pub(super) fn declare(&mut self, template: &'static str, parts: &[&dyn Part], place: Span) {
        self.writer.code(template, parts, &cite(self.sources, place));
    }

    /// A requirement that holds if the votes meet a set, which comes from [`QuorumSet::given`].
    pub(super) fn threshold(&mut self, set: &QuorumSet, asked: Asked, vote: &impl Fn(usize) -> Code) -> Code {
        if let Some(verdict) = set.verdict() {
            return Code::new("$", &[&verdict]);
        }
        let mut items = set.validators.iter().map(|&node| vote(node)).collect_vec();
        items.extend(set.inner.iter().map(|inner| self.threshold(inner, asked, vote)));
        let items = items.into_iter().dedup_with_count().map(|(count, item)| match count {
            1 => item,
            _ => Code::new("$: $", &[&item, &(count as u64)]),
        });
        let body = Code::new("$ of [$]", &[&(set.threshold as u64), &Code::join(items, ", ")]);
        if let Some(stage) = self.stages.get(&(asked, body.clone())) {
            return stage.clone();
        }
        let (predicate, declaration, reference) = match asked {
            Asked::IsLost => ("is lost", "stage $ = $", "$"),
            Asked::IsMet => ("is met", "stage $ = $", "$"),
            Asked::IsSplit => ("is split", "stage $ = $", "$"),
            Asked::Backs => ("backs", "stage $(side: left | right) = $", "$(side)"),
        };
        let name = self.names.fresh(&format!("set {} {predicate}", self.stages.len() + 1));
        self.declare(declaration, &[&name, &body], set.span);
        self.stages.entry((asked, body)).or_insert(Code::new(reference, &[&name])).clone()
    }
}

/// Holds if every part does.
pub(super) fn all_of(parts: Vec<impl Part>) -> Code {
    if parts.is_empty() { Code::new("true", &[]) } else { Code::join(parts, " and ") }
}

/// Holds if some part does. It binds less tightly than `and`.
pub(super) fn any_of(parts: Vec<impl Part>) -> Code {
    if parts.is_empty() { Code::new("false", &[]) } else { Code::join(parts, " or ") }
}
