//! Why principals and roles act, or do not. Those that share a reason share a step.

use std::collections::BTreeMap;
use std::ops::Range;

use authlens_grammar::Span;
use authlens_grammar::model::{ActorId, Cell, Derived, Owner, SetKind};

use super::outline::NodeId;
use super::reasons::Reasons;
use super::step::Reason;
use super::symmetry::interchangeable;
use crate::check::{Fact, Scope};
use crate::error::Halt;
use crate::instance::ActorSet;

const MOST_ABSENT: usize = 3;

impl<'e: 'm, 'm> Reasons<'e, 'm, '_> {
    /// In a graph that holds, all of `actors` act. In one that fails, none does.
    pub(super) fn actors(&mut self, parent: NodeId, actors: &ActorSet, span: Span, scope: &Scope) -> Result<(), Halt> {
        let (model, instance, holds) = (self.model, self.instance, self.graph.holds);
        let indirect = match scope.in_person {
            true => actors.difference(instance.everyone()),
            false => actors.intersection(instance.indirect()),
        };
        // Where many are out of reach, the reason of each would drown the explanation.
        if !holds && !model.tables.is_empty() && instance.cells.split(&indirect).nth(MOST_ABSENT).is_some() {
            self.graph.add(parent, Reason::Controlled(actors.clone()), span);
            return Ok(());
        }
        let mut plain = actors.difference(&indirect).ranges().to_vec();
        let mut groups: BTreeMap<(u32, bool), Vec<Range<u32>>> = BTreeMap::new();
        for run in interchangeable(instance, &indirect, self.coalition, &Scope::default()) {
            self.evaluator.meter().tick(8)?;
            let first = ActorId(run.start);
            let takes_part = self.coalition.contains(first);
            if takes_part && model.classes[model.class_of(first)].when.is_none() {
                plain.push(run);
            } else {
                groups.entry((instance.cells.containing(first).start, takes_part)).or_default().push(run);
            }
        }
        if !plain.is_empty() {
            self.graph.add(parent, Reason::Members(ActorSet::from_ranges(plain)), span);
        }
        for ((cell, takes_part), runs) in groups {
            let (group, class) = (ActorSet::from_ranges(runs), &model.classes[model.class_of(ActorId(cell))]);
            let is_present = class.when.map_or(Ok(true), |when| self.evaluator.holds(when, &Scope::default()))?;
            let controls = instance.controls.over(ActorId(cell));
            let is_direct = takes_part || (controls.is_empty() && !class.is_role);
            let reason = if is_direct { Reason::Members(group.clone()) } else { Reason::Controlled(group.clone()) };
            let node = if is_present { self.graph.add(parent, reason, span) } else { parent };
            if let Some(when) = class.when.filter(|_| is_present == holds) {
                self.graph.add_test(node, Reason::Presence(group.clone()), model.exprs[when].span, vec![when], None);
            }
            if is_present && !is_direct {
                for &control in controls.iter().filter(|_| holds && !model.tables.is_empty()) {
                    if self.evaluator.establishes(&Fact::Control(control, scope.context))? {
                        let over = model.controls[control].over;
                        // A control that one row gives cites that row itself.
                        if !matches!(
                            model.sets[over].kind,
                            SetKind::Derived(Derived::Cell(Cell { owner: Owner::Row(_), .. }))
                        ) {
                            self.memberships(node, over, &group, &Scope::default())?;
                        }
                        break;
                    }
                }
                self.alternatives(node, controls.iter().map(|&control| Fact::Control(control, scope.context)))?;
            }
        }
        Ok(())
    }

    /// At most `count` of `acting`. Members of the coalition come first, since they need no further reason.
    pub(super) fn first_few(&self, acting: &ActorSet, count: u128) -> ActorSet {
        let (members, others) = (acting.intersection(self.coalition), acting.difference(self.coalition));
        let mut left = u32::try_from(count).unwrap_or(u32::MAX);
        ActorSet::from_ranges(members.ranges().iter().chain(others.ranges()).map(|run| {
            let taken = left.min(run.end - run.start);
            left -= taken;
            run.start..run.start + taken
        }))
    }
}
