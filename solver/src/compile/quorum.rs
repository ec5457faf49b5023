//! Grounds the forms that count actors, so that the members of a class stay interchangeable.

use std::ops::Range;

use authlens_grammar::model::{ActorId, ExprId, ExprKind, Item, Local, SetId, SetKind, Term, Value, VariableId};
use authlens_grammar::walk::Piece;
use hashbrown::HashMap;

use super::equations::{Frame, Unknown};
use super::ground::Grounder;
use super::{Context, Quantity};
use crate::circuit::{Node, Weight};
use crate::error::Halt;
use crate::instance::{ActorSet, Bound, local_sets};
use crate::syntax::Side;

/// From this size on, actors with one presence and the same controls are counted together.
const SMALLEST_BLOCK: usize = 4;

/// Splitting on each of this many blocks makes at most 81 thresholds.
const MOST_BLOCKS_TO_SPLIT: usize = 4;

/// Actors that act when `present`, if they take part or are `controlled`.
#[derive(Clone)]
struct Block {
    present: Node,
    controlled: Node,
    members: Vec<Node>,
    weight: Weight,
}

/// A threshold while its items are gathered.
#[derive(Clone, Default)]
struct Tally {
    need: i128,
    items: Vec<(Node, Weight)>,
    blocks: Vec<Block>,
}

impl Grounder<'_, '_> {
    pub(super) fn members(&mut self, set: SetId, frame: &Frame) -> Result<ActorSet, Halt> {
        self.instance.members_for(frame.parties.is_some(), set, &frame.locals, self.meter)
    }

    pub(super) fn acts(&mut self, actor: ActorId, frame: &Frame) -> Result<Node, Halt> {
        if frame.chosen.contains(actor) {
            return Ok(Node::TRUE);
        }
        let (present, controlled) = self.presence_and_control(actor, frame)?;
        let member = self.member(actor, frame);
        Ok(self.either_way(present, controlled, member))
    }

    fn either_way(&mut self, present: Node, controlled: Node, itself: Node) -> Node {
        if (present, controlled) == (Node::TRUE, Node::FALSE) {
            return itself;
        }
        let willing = self.compiler.circuit.or([itself, controlled]);
        self.compiler.circuit.and([present, willing])
    }

    fn member(&mut self, actor: ActorId, frame: &Frame) -> Node {
        if frame.parties.as_ref().unwrap_or(self.instance.everyone()).contains(actor) {
            self.principal(actor)
        } else {
            Node::FALSE
        }
    }

    fn principal(&mut self, actor: ActorId) -> Node {
        if let Some(each) = self.compiler.extreme {
            return each;
        }
        if self.compiler.members.is_empty() {
            self.compiler.members = vec![Node::FALSE; self.model.actor_count() as usize];
        }
        let node = &mut self.compiler.members[actor.0 as usize];
        if *node == Node::FALSE {
            *node = self.compiler.circuit.member(actor);
        }
        *node
    }

    /// Whether the actor is present, and whether a control over it is met.
    fn presence_and_control(&mut self, actor: ActorId, frame: &Frame) -> Result<(Node, Node), Halt> {
        let instance = self.instance;
        if !instance.indirect().contains(actor) || frame.parties.is_some() && instance.everyone().contains(actor) {
            return Ok((Node::TRUE, Node::FALSE));
        }
        let present = match instance.is_always_present(actor) {
            true => Node::TRUE,
            false => {
                let context = self.compiler.environments.along_with(Context::default(), frame.context);
                self.unknown(Unknown::Present(self.model.class_of(actor), context))?
            }
        };
        if present == Node::FALSE || !instance.controls.controlled().contains(actor) {
            return Ok((present, Node::FALSE));
        }
        let context = self.compiler.environments.read_by(frame.context, Side::System);
        let controlled = match instance.controls.over(actor) {
            &[control] => Unknown::Control(control, context),
            _ => Unknown::Controlled(ActorId(instance.cells.containing(actor).start), context),
        };
        Ok((present, self.unknown(controlled)?))
    }

    /// Leaves out the principals that cannot be members, so that `everyone` costs what the outcome's cone does.
    fn possible(&self, set: ActorSet, frame: &Frame) -> ActorSet {
        let Some(parties) = &frame.parties else { return set };
        let everyone = self.instance.everyone();
        if set.is(everyone) { parties.clone() } else { set.intersection(parties).union(&set.difference(everyone)) }
    }

    pub(super) fn quorum(&mut self, set: SetId, need: fn(&ActorSet) -> usize, frame: &Frame) -> Result<Node, Halt> {
        let members = self.members(set, frame)?;
        let need = need(&members);
        let is_plain = frame.parties.is_none() && !self.instance.indirect().overlaps(&members);
        if let Some(each) = self.compiler.extreme.filter(|_| is_plain) {
            return Ok(Node::constant(need <= if each == Node::TRUE { members.len() } else { 0 }));
        }
        if need == 1 && frame.chosen.is_empty() && is_plain {
            // Large models are mostly this.
            self.meter.tick(members.len() / 4)?;
            let operands: Vec<Node> = members.iter().map(|actor| self.principal(actor)).collect();
            return Ok(self.compiler.circuit.or(operands));
        }
        let mut tally = Tally { need: need as i128, ..Tally::default() };
        let whole = self.before_exceptions(set, frame)?;
        self.count(&mut tally, members, &whole, 1, frame)?;
        self.total(tally)
    }

    pub(super) fn weighted(&mut self, need: Quantity, items: &[Item], frame: &mut Frame) -> Result<Node, Halt> {
        let mut tally = Tally::default();
        for item in items.iter().filter(|item| item.weight > 0) {
            match item.term {
                Term::Expr(expr) => tally.items.push((self.expr(expr, frame)?, item.weight.into())),
                Term::Each(set) if self.varies(set, frame) => {
                    tally
                        .items
                        .extend(self.each_acting(set, frame)?.into_iter().map(|acts| (acts, item.weight.into())));
                }
                Term::Each(set) => {
                    let (members, whole) = (self.members(set, frame)?, self.before_exceptions(set, frame)?);
                    self.count(&mut tally, members, &whole, item.weight.into(), frame)?;
                }
            }
        }
        match need {
            Quantity::Known(need) => self.total(Tally { need: tally.need + i128::from(need), ..tally }),
            Quantity::Free(count) | Quantity::Setting(count, None) => self.varied_total(&tally, count, frame),
            Quantity::Setting(_, Some(_)) | Quantity::Members(_) => unreachable!("a count is no integer"),
        }
    }

    /// For some cut point, the count is below the next one and the items reach this one.
    fn varied_total(&mut self, tally: &Tally, count: VariableId, frame: &Frame) -> Result<Node, Halt> {
        let cuts = self.cuts(count, frame.context);
        let size = tally.items.len() + tally.blocks.iter().map(|block| block.members.len()).sum::<usize>();
        let mut cases = Vec::new();
        for (position, &cut) in cuts.iter().enumerate() {
            self.meter.tick(size)?;
            let reached = self.total(Tally { need: tally.need + i128::from(cut), ..tally.clone() })?;
            if reached == Node::FALSE {
                break;
            }
            let next = cuts.get(position + 1).copied().unwrap_or(Value::MAX);
            let is_low = self.at_least(count, next, false, frame.context);
            cases.push(self.compiler.circuit.and([is_low, reached]));
        }
        Ok(self.compiler.circuit.or(cases))
    }

    /// The `a` of `a except b`, where a chosen actor might be put back into it.
    fn before_exceptions(&mut self, set: SetId, frame: &Frame) -> Result<ActorSet, Halt> {
        match self.model.sets[set].kind {
            SetKind::Except(whole, _) if !frame.chosen.is_empty() => self.members(whole, frame),
            _ => Ok(ActorSet::default()),
        }
    }

    /// Adds an item for each of `members`.
    ///
    /// A chosen actor acts, so it may be counted or not if the need moves with it. It is counted where its
    /// peers are: `k of s except p` becomes `k + 1 of s`, which is one node whichever `p` was chosen.
    fn count(
        &mut self,
        tally: &mut Tally,
        members: ActorSet,
        whole: &ActorSet,
        weight: Weight,
        frame: &Frame,
    ) -> Result<(), Halt> {
        let mut counted = members;
        if !frame.chosen.is_empty() {
            let others = counted.difference(&frame.chosen);
            let has_peers = |&actor: &ActorId| whole.contains(actor) || self.instance.has_peer(&others, actor);
            let with_peers = others.union(&frame.chosen.iter().filter(has_peers).collect());
            tally.need += (with_peers.len() as i128 - counted.len() as i128) * weight as i128;
            counted = with_peers;
        }
        let counted = self.possible(counted, frame);
        self.meter.tick(counted.len())?;

        let mut blocks: Vec<Block> = Vec::new();
        let mut positions = HashMap::new();
        for cell in self.instance.cells.split(&counted) {
            let (present, controlled) = self.presence_and_control(ActorId(cell.start), frame)?;
            let position = *positions.entry((present, controlled)).or_insert(blocks.len());
            if position == blocks.len() {
                blocks.push(Block { present, controlled, members: Vec::new(), weight });
            }
            blocks[position].members.extend(cell.map(|actor| self.member(ActorId(actor), frame)));
        }
        for block in blocks {
            let is_plain = (block.present, block.controlled) == (Node::TRUE, Node::FALSE);
            if is_plain || block.members.len() < SMALLEST_BLOCK {
                let acts = |member| (self.either_way(block.present, block.controlled, member), weight);
                tally.items.extend(block.members.iter().copied().map(acts));
            } else {
                tally.blocks.push(block);
            }
        }
        Ok(())
    }

    /// A block enters as "at least j of it act" for each j that can tip the sum, which keeps its members
    /// as direct operands of the same gates.
    fn total(&mut self, Tally { need, mut items, mut blocks }: Tally) -> Result<Node, Halt> {
        let need = need.max(0) as Weight;
        let full = |block: &Block| block.weight * block.members.len() as Weight;
        let total = items.iter().map(|item| item.1).sum::<Weight>() + blocks.iter().map(full).sum::<Weight>();
        if need == 0 || total < need {
            return Ok(Node::constant(need == 0));
        }
        let window = |block: &Block| {
            let fewest = need.saturating_sub(total - full(block)).div_ceil(block.weight);
            (fewest, need.div_ceil(block.weight).min(block.members.len() as Weight))
        };
        let is_wide = |block: &Block| window(block).1 - window(block).0 >= SMALLEST_BLOCK as Weight;
        if let Some(wide) = blocks.iter().position(is_wide).filter(|_| blocks.len() <= MOST_BLOCKS_TO_SPLIT) {
            let block = blocks.remove(wide);
            return self.split(block, Tally { need: need as i128, items, blocks });
        }
        let mut required = Vec::new();
        let mut left = need;
        for block in &blocks {
            let (fewest, most) = window(block);
            left = left.saturating_sub(fewest * block.weight);
            for count in fewest.max(1)..=most {
                self.meter.tick(block.members.len())?;
                let themselves =
                    self.compiler.circuit.threshold(count, block.members.iter().map(|&m| (m, 1)).collect());
                let enough = self.either_way(block.present, block.controlled, themselves);
                if count == fewest { required.push(enough) } else { items.push((enough, block.weight)) }
            }
        }
        required.push(self.compiler.circuit.threshold(left, items));
        Ok(self.compiler.circuit.and(required))
    }

    /// Where many counts of a block matter, it is cheaper to tell its three cases apart: none of it acts, all
    /// of it does, or those who take part do.
    fn split(&mut self, block: Block, rest: Tally) -> Result<Node, Halt> {
        self.meter.tick(rest.items.len() + block.members.len())?;
        let absent = if block.present == Node::TRUE { Node::FALSE } else { self.total(rest.clone())? };
        let need = rest.need - (block.weight * block.members.len() as Weight) as i128;
        let by_control =
            if block.controlled == Node::FALSE { Node::FALSE } else { self.total(Tally { need, ..rest.clone() })? };
        let by_control = self.compiler.circuit.and([block.controlled, by_control]);
        let mut willing = rest;
        willing.items.extend(block.members.iter().map(|&member| (member, block.weight)));
        let willing = self.total(willing)?;
        let present = self.either_way(block.present, by_control, willing);
        Ok(self.compiler.circuit.or([absent, present]))
    }

    /// Grounds the body once for a whole group of interchangeable candidates, where that is enough.
    ///
    /// The body for one candidate is symmetric in the others. If two candidates give the same node, it is
    /// symmetric in them all, and so is the body for each.
    pub(super) fn some(&mut self, set: SetId, body: ExprId, frame: &mut Frame) -> Result<Node, Halt> {
        let candidates = self.members(set, frame)?;
        let mut candidates = self.possible(candidates, frame);
        let mut groups: Vec<(Node, Vec<Range<u32>>)> = Vec::new();
        let mut positions = HashMap::new();
        let mut add = |node: Node, actors: &ActorSet| {
            let position = *positions.entry(node).or_insert(groups.len());
            if position == groups.len() {
                groups.push((node, Vec::new()));
            }
            groups[position].1.extend_from_slice(actors.ranges());
        };
        let unseen = self.unseen_by(body, &candidates, frame)?;
        if let Some(actor) = unseen.iter().next() {
            frame.locals.push(Bound::Set(ActorSet::single(actor)));
            let node = self.expr(body, frame);
            frame.locals.pop();
            add(node?, &unseen);
            candidates = candidates.difference(&unseen);
        }
        let named = local_sets(&frame.locals).chain([&frame.chosen]).chain(&frame.parties);
        for alike in self.instance.interchangeable(&candidates, named) {
            self.meter.tick(alike.ranges().len())?;
            let mut first = None;
            for (position, actor) in alike.iter().enumerate() {
                let node = self.with_chosen(actor, body, frame)?;
                if position == 1 && first == Some(node) {
                    add(node, &alike);
                    break;
                }
                add(*first.insert(node), &ActorSet::single(actor));
            }
        }
        let whole = self.before_exceptions(set, frame)?;
        let whole = if groups.len() == 1 { whole } else { ActorSet::default() };
        let mut choices = Vec::new();
        for (node, runs) in groups.into_iter().filter(|group| group.0 != Node::FALSE) {
            let mut tally = Tally { need: 1, ..Tally::default() };
            self.count(&mut tally, ActorSet::from_ranges(runs), &whole, 1, frame)?;
            let anyone = self.total(tally)?;
            choices.push(self.compiler.circuit.and([anyone, node]));
        }
        Ok(self.compiler.circuit.or(choices))
    }

    /// The candidates that all give one body. In `some a in s { some b in t except a { .. } }`, if nothing else
    /// reads `a`, they are those outside `t`.
    fn unseen_by(&mut self, body: ExprId, candidates: &ActorSet, frame: &Frame) -> Result<ActorSet, Halt> {
        let model = self.model;
        let ExprKind::Some(set, inner) = model.exprs[body].kind else { return Ok(ActorSet::default()) };
        let SetKind::Except(whole, removed) = &model.sets[set].kind else { return Ok(ActorSet::default()) };
        let own = Local(frame.locals.len() as u32);
        let is_own = |set: &SetId| matches!(model.sets[*set].kind, SetKind::Local(local) if local == own);
        let others = removed.iter().filter(|set| !is_own(set)).map(|&set| Piece::Set(set));
        let rest = others.chain([Piece::Set(*whole), Piece::Expr(inner)]).collect();
        if candidates.is_empty()
            || self.varies(set, frame)
            || model.pieces(rest, |piece| !piece.is_named()).any(|piece| piece == Piece::Local(own))
        {
            return Ok(ActorSet::default());
        }
        // The stand-in keeps the locals that `whole` binds at their places.
        let mut locals = frame.locals.clone();
        locals.push(Bound::Set(ActorSet::default()));
        let seen = self.instance.members_for(frame.parties.is_some(), *whole, &locals, self.meter)?;
        Ok(candidates.difference(&seen))
    }

    fn with_chosen(&mut self, actor: ActorId, body: ExprId, frame: &mut Frame) -> Result<Node, Halt> {
        let single = ActorSet::single(actor);
        let chosen = frame.chosen.union(&single);
        let outer = std::mem::replace(&mut frame.chosen, chosen);
        frame.locals.push(Bound::Set(single));
        let node = self.expr(body, frame);
        frame.locals.pop();
        frame.chosen = outer;
        node
    }
}
