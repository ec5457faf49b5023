//! Checks a certificate by itself. It shares no code with what builds the graph or finds the cut.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Certificate, EFFECT, SOURCE};
use crate::facts::Verdict;
use crate::rules::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("the cut has an edge that no action is bound to")]
    UnboundCut,
    #[error("a path from a source to the effect is left")]
    PathLeft,
    #[error("the verdict is not the action that the cut is bound to")]
    WrongAction,
    #[error("the model gives another verdict on these facts")]
    NotTheModel,
}

impl Certificate {
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), Flaw> {
        let actions: Option<Vec<Action>> = self.cut.iter().map(|&at| self.edges.get(at)?.action).collect();
        let bound = actions.ok_or(Flaw::UnboundCut)?.into_iter().map(|action| match action {
            Action::Redact => Verdict::Repair,
            Action::Ask => Verdict::Ask,
            Action::Block => Verdict::Deny,
        });
        if self.has_path_left() {
            return Err(Flaw::PathLeft);
        }
        if bound.max().unwrap_or(Verdict::Allow) != self.verdict
            || self.repaired.is_some() != (self.verdict == Verdict::Repair)
        {
            return Err(Flaw::WrongAction);
        }
        let follows_model = match &self.repaired {
            Some(repaired) => {
                let as_made =
                    repaired.facts.iter().map(|facts| (facts.effect, facts.tainted, facts.grant, facts.repaired));
                as_made.eq(self.facts.iter().map(|facts| (facts.effect, facts.tainted, facts.grant, true)))
                    && rules.strictest(&repaired.facts) == Verdict::Allow
            }
            None => rules.strictest(&self.facts) == self.verdict,
        };
        if follows_model { Ok(()) } else { Err(Flaw::NotTheModel) }
    }

    fn has_path_left(&self) -> bool {
        let cut: BTreeSet<usize> = self.cut.iter().copied().collect();
        let mut onward: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (_, edge) in self.edges.iter().enumerate().filter(|(at, _)| !cut.contains(at)) {
            onward.entry(&edge.from).or_default().push(&edge.to);
        }
        let mut reached = vec![SOURCE];
        while let Some(node) = reached.pop() {
            if node == EFFECT {
                return true;
            }
            reached.extend(onward.remove(node).unwrap_or_default());
        }
        false
    }
}
