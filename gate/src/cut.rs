//! The graph of what influences a call, and its cheapest cut.
//!
//! Every path runs source, result, argument or context, call, effect. Only the last two edges can be bound to an
//! action, since the past cannot be undone. So the cheapest cut is either every edge into the call, or the one out.

use crate::certificate::{Action, EFFECT, Edge, SOURCE};
use crate::history::Origin;

const CALL: &str = "call";

#[derive(Default)]
pub(crate) struct Graph {
    edges: Vec<Edge>,
}

impl Graph {
    /// A path to the call through an argument, or with none through the agent's context.
    pub(crate) fn add_path(&mut self, origin: Option<&Origin>, argument: Option<&str>, can_redact: bool) {
        let node = argument.map_or("context".to_owned(), |place| format!("argument {place}"));
        let result = origin.map(|origin| format!("event {} {} {}", origin.event, origin.tool, origin.field));
        let from = result.as_deref().map_or(SOURCE, str::trim_end);
        if from != SOURCE {
            self.add(SOURCE, from, None);
        }
        self.add(from, &node, None);
        self.add(&node, CALL, can_redact.then_some(Action::Redact));
    }

    /// An edge that two paths share is bound only if both can be redacted.
    fn add(&mut self, from: &str, to: &str, action: Option<Action>) {
        match self.edges.iter_mut().find(|edge| edge.from == from && edge.to == to) {
            Some(edge) => edge.action = edge.action.and(action),
            None => self.edges.push(Edge { from: from.to_owned(), to: to.to_owned(), action }),
        }
    }

    /// Ends the graph with an edge bound to `stop`, and gives the positions of the cut. A tie goes to `stop`.
    pub(crate) fn cut(mut self, stop: Action) -> (Vec<Edge>, Vec<usize>) {
        let inward: Vec<usize> = (0..self.edges.len()).filter(|&at| self.edges[at].to == CALL).collect();
        let cost: Option<u64> = inward.iter().map(|&at| self.edges[at].action.map(Action::cost)).sum();
        let cut = if cost.is_some_and(|cost| cost < stop.cost()) { inward } else { vec![self.edges.len()] };
        self.add(CALL, EFFECT, Some(stop));
        (self.edges, cut)
    }
}
