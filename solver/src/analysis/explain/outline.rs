//! The graph of reasons, and its layout as a tree that a person can read.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use authlens_grammar::Span;
use authlens_grammar::model::{ExprId, Value, VariableId};
use hashbrown::HashSet;

use super::runs::Run;
use super::step::{Detail, Reason, Repeat, Step, Tree};
use crate::budget::Meter;
use crate::check::{Fact, Request, Valuation};
use crate::error::Halt;
use crate::instance::ActorSet;
use crate::syntax::{reached_through, variables};

/// A brief tree shows this many levels at each end of a chain that is over three times as long.
const CHAIN_END: usize = 8;
const MOST_SIBLINGS: usize = 20;
const MOST_STEPS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(usize);

impl NodeId {
    /// Stands above the first steps, and is no step itself.
    pub(super) const TOP: NodeId = NodeId(0);
}

type Values = Vec<(VariableId, Value)>;

pub(super) struct Node {
    pub(super) reason: Reason,
    pub(super) fact: Option<Fact>,
    span: Span,
    /// The conditions that decide this step, or its call of a stage, under the attributes of `context`.
    tests: Vec<ExprId>,
    context: Option<Request>,
    children: Vec<NodeId>,
    /// For a step that was laid out in another store: its values and its repeat.
    grafted: Option<(Values, Option<Repeat>)>,
}

/// A node comes after the parent that added it. Only a fact has other parents too.
pub(super) struct Graph<'e> {
    values: Valuation<'e>,
    pub(super) holds: bool,
    nodes: Vec<Node>,
    pub(super) runs: Vec<Run>,
}

/// A node whose children are being laid out.
struct Visit {
    node: NodeId,
    done: usize,
    depth: usize,
}

impl Node {
    fn new(reason: Reason, span: Span) -> Self {
        Node { reason, fact: None, span, tests: Vec::new(), context: None, children: Vec::new(), grafted: None }
    }
}

impl<'e> Graph<'e> {
    pub(super) fn new(values: Valuation<'e>) -> Self {
        Graph { values, holds: false, nodes: vec![Node::new(Reason::Part, Span::default())], runs: Vec::new() }
    }

    pub(super) fn add(&mut self, parent: NodeId, reason: Reason, span: Span) -> NodeId {
        self.add_test(parent, reason, span, Vec::new(), None)
    }

    pub(super) fn add_test(
        &mut self,
        parent: NodeId,
        reason: Reason,
        span: Span,
        tests: Vec<ExprId>,
        context: Option<Request>,
    ) -> NodeId {
        let node = NodeId(self.nodes.len());
        self.nodes.push(Node { tests, context, ..Node::new(reason, span) });
        self.link(parent, node);
        node
    }

    pub(super) fn link(&mut self, parent: NodeId, child: NodeId) {
        self[parent].children.push(child);
    }

    /// Puts the steps of another tree below `parent`.
    pub(super) fn graft(&mut self, parent: NodeId, tree: Tree) {
        let mut path = vec![parent];
        for Step { depth, reason, span, values, repeat } in tree.steps {
            path.truncate(depth + 1);
            let node = self.add(path[depth], reason, span);
            self[node].grafted = Some((values, repeat));
            path.push(node);
        }
    }

    /// The members of the coalition whom its reasons name.
    pub(super) fn members(&self) -> ActorSet {
        let named =
            self.nodes.iter().filter_map(|node| if let Reason::Members(set) = &node.reason { Some(set) } else { None });
        ActorSet::from_ranges(named.flat_map(|set| set.ranges().iter().cloned()))
    }

    pub(super) fn tree(&self, detail: Detail, meter: &mut Meter) -> Result<Tree, Halt> {
        let is_brief = detail == Detail::Brief;
        let heights = self.heights();
        let mut shown: Vec<Option<Repeat>> = vec![None; self.nodes.len()];
        let mut steps = Vec::new();
        let mut path = vec![Visit { node: NodeId::TOP, done: 0, depth: 0 }];
        while let Some(Visit { node: parent, done, mut depth }) = path.pop() {
            meter.tick(8)?;
            let rest = &self[parent].children[done..];
            let is_cut = is_brief && (steps.len() >= MOST_STEPS || done >= MOST_SIBLINGS && rest.len() > 1);
            let Some(mut node) = rest.first().copied().filter(|_| !is_cut) else {
                let gap = |&next| Step { reason: Reason::SkippedSteps(rest.len()), ..self.bare_step(next, depth) };
                steps.extend(rest.first().map(gap));
                shown[parent.0] = Some(Repeat::Above);
                continue;
            };
            path.push(Visit { node: parent, done: done + 1, depth });
            if is_brief && depth >= CHAIN_END && heights[node.0] > 2 * CHAIN_END && shown[node.0].is_none() {
                let levels = heights[node.0] - CHAIN_END;
                steps.push(Step { reason: Reason::SkippedLevels(levels), ..self.bare_step(node, depth) });
                for _ in 0..levels {
                    let tallest = self.later_children(node).max_by_key(|child| heights[child.0]);
                    node = tallest.unwrap_or_else(|| unreachable!("a chain is shorter than its height"));
                }
                depth += 1;
            }
            let repeat = shown[node.0].filter(|_| !self[node].children.is_empty());
            let (values, repeat) =
                self[node].grafted.clone().map_or_else(|| self.values(node, meter).map(|it| (it, repeat)), Ok)?;
            steps.push(Step { values, repeat, ..self.bare_step(node, depth) });
            if repeat.is_none() {
                shown[node.0] = Some(Repeat::Circular);
                path.push(Visit { node, done: 0, depth: depth + 1 });
            }
        }
        Ok(Tree { holds: self.holds, steps, runs: self.runs.clone() })
    }

    /// Follows the facts that `would_hold` from the top down. Gives the last stage among them, or without one the
    /// last route or outcome.
    pub(super) fn stop(&self, mut would_hold: impl FnMut(&Fact) -> Result<bool, Halt>) -> Result<Step, Halt> {
        let (mut stage, mut other) = (None, NodeId::TOP);
        let (mut open, mut seen) = (vec![NodeId::TOP], HashSet::new());
        while let Some(node) = open.pop() {
            if let Some(fact) = &self[node].fact {
                if !seen.insert(node) || !would_hold(fact)? {
                    continue;
                }
                match fact {
                    Fact::Call(..) => stage = Some(node),
                    Fact::Route(..) | Fact::Outcome(_) => other = node,
                    Fact::Control(..) => {}
                }
                open.clear();
            }
            open.extend(self[node].children.iter().rev());
        }
        Ok(self.bare_step(stage.unwrap_or(other), 0))
    }

    fn bare_step(&self, node: NodeId, depth: usize) -> Step {
        Step { depth, reason: self[node].reason.clone(), span: self[node].span, values: Vec::new(), repeat: None }
    }

    /// These edges form no cycle.
    fn later_children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self[node].children.iter().copied().filter(move |&child| child > node)
    }

    /// For each node, the levels from it down, itself included.
    fn heights(&self) -> Vec<usize> {
        let mut heights = vec![1; self.nodes.len()];
        for node in (0..self.nodes.len()).rev() {
            heights[node] += self.later_children(NodeId(node)).map(|child| heights[child.0]).max().unwrap_or(0);
        }
        heights
    }

    fn values(&self, node: NodeId, meter: &mut Meter) -> Result<Vec<(VariableId, Value)>, Halt> {
        let (model, node) = (self.values.instance.model(), &self[node]);
        let (shown, context) = match node.fact {
            Some(Fact::Outcome(request)) => {
                let varied = if request.is_varied { self.values.varied } else { &[] };
                let given = model.outcomes[request.outcome].attributes.iter().chain(varied);
                (given.map(|&(attribute, _)| attribute).collect::<BTreeSet<_>>(), Some(request))
            }
            _ => {
                let is_condition = |definition| !model.definitions[definition].is_stage;
                let mut read = BTreeSet::new();
                for expr in reached_through(model, node.tests.iter().copied(), is_condition) {
                    meter.tick(2)?;
                    read.extend(variables(&model.exprs[expr].kind));
                }
                (read, node.context)
            }
        };
        Ok(shown.into_iter().map(|variable| (variable, self.values.of(variable, context))).collect())
    }
}

impl Index<NodeId> for Graph<'_> {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0]
    }
}

impl IndexMut<NodeId> for Graph<'_> {
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.0]
    }
}
