//! Rules out an action for all members at once, before any of its steps is ground.
//!
//! It follows one member who stands for any, and only a few var groups. Whatever else an action asks for is taken to
//! be had, so each real run projects onto one of these. If the action's `when` is never met here, it never is.

use authlens_grammar::model::{Action, ActionId, ExprKind, GroupId, Local, Model, Operation, SetId, SetKind, Update};
use hashbrown::{HashMap, HashSet};

use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::{ActorSet, Instance};
use crate::order::Order;

/// A projection has no more groups than this.
const MOST_GROUPS: usize = 12;
/// All projections of one model may take this much. The actions nearest to the goal are asked about first.
const ALLOWANCE: u64 = 1 << 24;

/// That the member is in a var group, or is not.
type Test = (GroupId, bool);

pub(super) struct Projections {
    /// By var group: each way to join or leave it, with what it asks of the member.
    moves: HashMap<GroupId, Vec<(Vec<Test>, bool)>>,
    /// For some groups, ascending: the combinations of them that a member may come to be in.
    reached: HashMap<Vec<GroupId>, Vec<u32>>,
    allowance: u64,
}

/// What an action's `when` plainly asks of its first parameter.
fn tests(model: &Model, action: &Action) -> Vec<Test> {
    let (mut tests, mut open) = (Vec::new(), Vec::from_iter(action.when.map(|when| (when, true))));
    while let Some((expr, holds)) = open.pop() {
        match model.exprs[expr].kind {
            ExprKind::And(ref operands) if holds => open.extend(operands.iter().map(|&operand| (operand, true))),
            ExprKind::Not(operand) => open.push((operand, !holds)),
            ExprKind::Subset(part, whole) if is_parameter(model, part) => match model.sets[whole].kind {
                SetKind::Group(group) if model.groups[group].is_var => tests.push((group, holds)),
                _ => {}
            },
            _ => {}
        }
    }
    tests
}

fn is_parameter(model: &Model, set: SetId) -> bool {
    matches!(model.sets[set].kind, SetKind::Local(Local(0)))
}

impl Projections {
    pub(super) fn new(model: &Model) -> Self {
        let mut moves = HashMap::<_, Vec<_>>::new();
        for action in model.actions.items() {
            let changes = action.effects.iter().filter_map(|effect| match effect.update {
                Update::Members(group, how, set) => Some((group, how, set)),
                Update::Value(..) => None,
            });
            // Several changes are taken one by one, and then the first may spoil the tests for the next.
            let is_alone = changes.clone().count() == 1;
            for (group, how, set) in changes {
                let own = if is_alone && is_parameter(model, set) { tests(model, action) } else { Vec::new() };
                moves.entry(group).or_default().extend(match how {
                    Operation::Add => vec![(own, true)],
                    Operation::Remove => vec![(own, false)],
                    Operation::Assign => vec![(own, true), (Vec::new(), false)],
                });
            }
        }
        Projections { moves, reached: HashMap::new(), allowance: ALLOWANCE }
    }

    /// `false` says nothing.
    pub(super) fn rules_out(&mut self, instance: &Instance, action: ActionId, meter: &mut Meter) -> Result<bool, Halt> {
        let tests = tests(instance.model(), &instance.model().actions[action]);
        let (mut groups, mut tried): (Vec<GroupId>, _) = (tests.iter().map(|test| test.0).collect(), 0);
        // First its own groups, then also those that their moves ask about, and so on.
        loop {
            groups.order();
            groups.dedup();
            if tests.len() < 2 || self.allowance == 0 || !(tried + 1..=MOST_GROUPS).contains(&groups.len()) {
                return Ok(false);
            }
            if !self.reached.contains_key(&groups) {
                let reached = self.explore(instance, &groups, meter)?;
                self.reached.insert(groups.clone(), reached);
            }
            let asked = masks(&groups, &tests);
            if !self.reached[&groups].iter().any(|&combination| meets(combination, asked)) {
                return Ok(true);
            }
            tried = groups.len();
            let asked = groups.iter().flat_map(|group| self.moves.get(group)).flatten().flat_map(|it| &it.0);
            groups = asked.map(|test| test.0).chain(groups.iter().copied()).collect();
        }
    }

    fn explore(&mut self, instance: &Instance, groups: &[GroupId], meter: &mut Meter) -> Result<Vec<u32>, Halt> {
        let initial = groups.iter().map(|&group| instance.read(false, meter, |reader| reader.group(group)));
        let initial = initial.collect::<Result<Vec<ActorSet>, _>>()?;
        let edges = initial.iter().flat_map(|members| members.ranges()).flat_map(|run| [run.start, run.end]).chain([0]);
        let combination =
            |actor: u32| (0..).zip(&initial).map(|(bit, it)| u32::from(it.meets(&(actor..actor + 1))) << bit).sum();
        let mut reached: Vec<u32> =
            edges.filter(|&actor| actor < instance.model().actor_count()).map(combination).collect();
        let mut work = reached.len() * groups.len();
        let mut seen = vec![false; 1 << groups.len()];
        reached.retain(|&combination| !std::mem::replace(&mut seen[combination as usize], true));
        let each = |(bit, group): (u32, _)| {
            self.moves.get(group).into_iter().flatten().map(move |it| (masks(groups, &it.0), 1 << bit, it.1))
        };
        let moves: Vec<_> = (0..).zip(groups).flat_map(each).collect::<HashSet<_>>().into_iter().collect();
        let mut position = 0;
        while let Some(&from) = reached.get(position) {
            for &(_, bit, joins) in moves.iter().filter(|it| meets(from, it.0)) {
                let to: u32 = if joins { from | bit } else { from & !bit };
                reached.extend((!std::mem::replace(&mut seen[to as usize], true)).then_some(to));
            }
            position += 1;
        }
        work += reached.len() * moves.len();
        self.allowance = self.allowance.saturating_sub(work as u64);
        meter.tick(work / 4).map(|()| reached)
    }
}

/// Of the tests that concern `groups`: the bits that must be clear, and those that must be set.
fn masks(groups: &[GroupId], tests: &[Test]) -> [u32; 2] {
    let mut masks = [0; 2];
    for &(group, holds) in tests {
        masks[usize::from(holds)] |= groups.binary_search(&group).map_or(0, |position| 1 << position);
    }
    masks
}

fn meets(combination: u32, [clear, set]: [u32; 2]) -> bool {
    combination & clear == 0 && combination & set == set
}
