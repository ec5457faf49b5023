//! Ordered lists of rules, in which the last match decides.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use authlens_grammar::Span;

use super::wildcard::Wildcard;
use crate::environment::{Environment, slashed};
use crate::product::Decision;
use crate::syntax::{Entry, Node};

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) name: Wildcard,
    pub(super) pattern: Wildcard,
    pub(super) decision: Decision,
    /// `None` for a built-in rule.
    pub(super) span: Option<Span>,
}

impl Rule {
    pub(super) fn built_in(name: &str, pattern: &str, decision: Decision) -> Self {
        Rule { name: Wildcard::new(name), pattern: Wildcard::new(pattern), decision, span: None }
    }
}

pub(super) fn decision(node: &Node) -> Option<Decision> {
    [Decision::Allow, Decision::Ask, Decision::Deny].into_iter().find(|each| node.text() == Some(each.name()))
}

/// The rules of one `permission` block.
#[derive(Debug, Default)]
pub(super) struct Block {
    pub(super) rules: Vec<Rule>,
    /// Positions by their pattern's literal start, so that a call meets few of a long list's rules.
    by_head: HashMap<String, Vec<usize>>,
    head_lengths: BTreeSet<usize>,
}

impl Block {
    pub(super) fn new(rules: Vec<Rule>) -> Rc<Self> {
        let mut block = Block::default();
        for (position, rule) in rules.iter().enumerate() {
            block.by_head.entry(rule.pattern.head().to_owned()).or_default().push(position);
            block.head_lengths.insert(rule.pattern.head().len());
        }
        Rc::new(Block { rules, ..block })
    }

    pub(super) fn read(permission: Option<&Node>, environment: &Environment) -> Rc<Self> {
        let mut rules = Vec::new();
        for named in permission.map_or_else(Vec::new, in_order) {
            let rule = |pattern: &str, entry: &Entry| {
                let rule = Rule::built_in(&named.key, &expand_home(pattern, environment), decision(&entry.node)?);
                Some(Rule { span: Some(entry.span()), ..rule })
            };
            rules.extend(rule("*", named));
            rules.extend(in_order(&named.node).into_iter().filter_map(|entry| rule(&entry.key, entry)));
        }
        Block::new(rules)
    }

    /// The position of the last rule that `accepts`, among those whose pattern might match `subject`.
    pub(super) fn last(&self, subject: &str, accepts: impl Fn(&Rule) -> bool) -> Option<usize> {
        let heads = self.head_lengths.range(..=subject.len()).filter_map(|&length| subject.get(..length));
        let lists = heads.filter_map(|head| self.by_head.get(head));
        lists.filter_map(|list| list.iter().rev().copied().find(|&position| accepts(&self.rules[position]))).max()
    }
}

/// As JavaScript orders an object's keys: whole numbers first.
fn in_order(map: &Node) -> Vec<&Entry> {
    let mut entries: Vec<&Entry> = map.entries().iter().collect();
    let index = |key: &str| key.parse::<u32>().ok().filter(|number| number.to_string() == key);
    entries.sort_by_key(|entry| index(&entry.key).unwrap_or(u32::MAX));
    entries
}

fn expand_home(pattern: &str, environment: &Environment) -> String {
    let after_tilde = pattern.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
    match after_tilde.or_else(|| pattern.strip_prefix("$HOME")) {
        Some(rest) => slashed(&environment.home) + rest,
        None => pattern.to_owned(),
    }
}

/// What one check comes to, and the user's rule that decides it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ruling {
    pub(super) decision: Decision,
    pub(super) span: Option<Span>,
}

impl Ruling {
    pub(super) const UNCHECKED: Ruling = Ruling { decision: Decision::Allow, span: None };

    /// A call must pass both checks.
    pub(super) fn and(self, other: Ruling) -> Ruling {
        if (other.decision, other.span.is_some()) > (self.decision, self.span.is_some()) { other } else { self }
    }
}

/// All the rules that one agent follows.
#[derive(Clone, Debug)]
pub(super) struct Ruleset(pub(super) Vec<Rc<Block>>);

impl Ruleset {
    pub(super) fn rules(&self) -> impl DoubleEndedIterator<Item = &Rule> {
        self.0.iter().flat_map(|block| &block.rules)
    }

    pub(super) fn check(&self, name: &str, subject: &str) -> Ruling {
        let subject = subject.replace('\\', "/");
        let accepts = |rule: &Rule| rule.pattern.matches(&subject) && rule.name.matches(name);
        let rule = self.0.iter().rev().find_map(|block| Some(&block.rules[block.last(&subject, accepts)?]));
        Ruling { decision: rule.map_or(Decision::Ask, |rule| rule.decision), span: rule.and_then(|rule| rule.span) }
    }

    /// The denial that takes a tool away altogether, if one does.
    pub(super) fn hiding(&self, name: &str) -> Option<Ruling> {
        let last = self.rules().rfind(|rule| rule.name.matches(name))?;
        (last.decision == Decision::Deny && last.pattern.text() == "*")
            .then_some(Ruling { decision: Decision::Deny, span: last.span })
    }
}
