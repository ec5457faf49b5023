//! The sets that the store decides. Each member is in under a condition.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, Argument, BindersId, Derived, ExprId, GroupId, SetId, SetKind, Source};
use hashbrown::HashMap;

use super::store::Slot;
use crate::circuit::{Input, Node};
use crate::compile::Quantity;
use crate::compile::equations::Frame;
use crate::compile::ground::Grounder;
use crate::error::Halt;
use crate::instance::{ActorSet, Bound};
use crate::order::Order;
use crate::runs::Literal;

/// Ascending by actor. No condition is false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GuardedSet(Vec<(ActorId, Node)>);

type Members = Vec<(ActorId, Node)>;

impl Grounder<'_, '_> {
    pub(in crate::compile) fn varies(&self, set: SetId, frame: &Frame) -> bool {
        self.model.is_varying(set) && self.run(frame.context).is_some()
    }

    /// The locals, with all who may be in each set.
    pub(super) fn possible_locals(frame: &Frame) -> Vec<Bound> {
        let possible = |local: &Bound<Quantity>| match local {
            Bound::Set(set) => Bound::Set(set.clone()),
            Bound::Value(Quantity::Members(set)) => Bound::Set(set.0.iter().map(|member| member.0).collect()),
            Bound::Value(Quantity::Known(value)) => Bound::Value(*value),
            // No set depends on these.
            Bound::Value(Quantity::Free(_) | Quantity::Setting(..)) => Bound::Value(0),
        };
        frame.locals.iter().map(possible).collect()
    }

    pub(super) fn possible_members(&mut self, group: GroupId) -> Result<ActorSet, Halt> {
        self.instance.read(false, self.meter, |reader| reader.possible()?.group(group))
    }

    pub(super) fn guarded(&mut self, set: SetId, frame: &Frame) -> Result<Members, Halt> {
        if !self.varies(set, frame) {
            return Ok(self.members(set, frame)?.iter().map(|actor| (actor, Node::TRUE)).collect());
        }
        if let SetKind::Derived(derived) = &self.model.sets[set].kind {
            return crate::deeper(|| self.derived(derived, frame));
        }
        let locals = Self::possible_locals(frame);
        let possible = self.instance.read(false, self.meter, |reader| reader.possible()?.set(set, &locals))?;
        let (mut members, known) = (Members::new(), &mut Known::default());
        for actor in possible.iter() {
            let is_in = self.contains_with(set, actor, frame, known)?;
            members.extend((is_in != Node::FALSE).then_some((actor, is_in)));
        }
        Ok(members)
    }

    pub(super) fn contains(&mut self, set: SetId, actor: ActorId, frame: &Frame) -> Result<Node, Halt> {
        self.contains_with(set, actor, frame, &mut Known::default())
    }

    fn contains_with(&mut self, set: SetId, actor: ActorId, frame: &Frame, known: &mut Known) -> Result<Node, Halt> {
        let (model, kind) = (self.model, &self.model.sets[set].kind);
        let find =
            |members: &Members| members.binary_search_by_key(&actor, |it| it.0).map_or(Node::FALSE, |at| members[at].1);
        self.meter.tick(2)?;
        if !self.varies(set, frame) {
            let members = known.constant.get(&set).cloned().map_or_else(|| self.members(set, frame), Ok)?;
            let is_in = members.contains(actor);
            known.constant.extend(
                matches!(kind, SetKind::Union { .. } | SetKind::Except(..) | SetKind::Within(..))
                    .then_some((set, members)),
            );
            return Ok(Node::constant(is_in));
        }
        let mut each = |this: &mut Self, sets: &[SetId]| {
            let each = sets.iter().map(|&set| crate::deeper(|| this.contains_with(set, actor, frame, known)));
            each.collect::<Result<Vec<_>, _>>()
        };
        Ok(match kind {
            SetKind::Group(group) if model.groups[*group].is_var => {
                match self.possible_members(*group)?.contains(actor) {
                    true => self.compiler.slot_is(Slot::Member(*group, actor), true),
                    false => Node::FALSE,
                }
            }
            SetKind::Group(group) => match known.groups.get(&(*group, actor)) {
                Some(&is_in) => is_in,
                None => {
                    let (set, frame) = (model.groups[*group].set, &Frame::new(frame.context));
                    let is_in = crate::deeper(|| self.contains_with(set, actor, frame, known))?;
                    *known.groups.entry((*group, actor)).or_insert(is_in)
                }
            },
            SetKind::Local(local) => match &frame.locals[local.0 as usize] {
                Bound::Set(members) => Node::constant(members.contains(actor)),
                Bound::Value(Quantity::Members(members)) => find(&members.0),
                Bound::Value(_) => unreachable!("a value is read as a set"),
            },
            SetKind::Union { actors, .. } if actors.iter().any(|named| named.contains(&actor.0)) => Node::TRUE,
            SetKind::Union { parts, .. } => {
                let parts = each(self, parts)?;
                self.compiler.circuit.or(parts)
            }
            SetKind::Within(first, others) | SetKind::Except(first, others) => {
                let (mut tests, first) = (each(self, others)?, each(self, &[*first])?);
                if matches!(kind, SetKind::Except(..)) {
                    tests.iter_mut().for_each(|test| *test = self.negate(*test));
                }
                self.compiler.circuit.and(tests.into_iter().chain(first))
            }
            SetKind::Derived(_) => {
                if !known.derived.contains_key(&set) {
                    known.derived.insert(set, self.guarded(set, frame)?);
                }
                find(&known.derived[&set])
            }
            SetKind::Everyone => unreachable!("everyone varies"),
        })
    }

    fn derived(&mut self, derived: &Derived, frame: &Frame) -> Result<Members, Halt> {
        let (element, binders) = match derived {
            Derived::Call(group, arguments) => {
                let locals = self.bind_in_store(arguments, frame)?;
                return self.guarded(self.model.groups[*group].set, &Frame { locals, ..Frame::new(frame.context) });
            }
            Derived::Comprehension(element, binders) => (*element, *binders),
            Derived::Table(_) | Derived::Cell(_) | Derived::BareCell(_) => unreachable!("a table varies"),
        };
        let (outer, mut given) = (Self::possible_locals(frame), Members::new());
        let bindings =
            self.instance.read(false, self.meter, |reader| reader.possible()?.bindings_under(binders, &outer))?;
        for binding in bindings.chunks(self.model.binders[binders].list.len()) {
            let inner = &mut frame.clone();
            let is_bound = self.bind_members(binders, binding, inner)?;
            for (actor, is_in) in self.guarded(element, inner)? {
                given.push((actor, self.compiler.circuit.and(is_bound.iter().copied().chain([is_in]))));
            }
        }
        given.order();
        let any = |ways: &[(ActorId, Node)]| (ways[0].0, self.compiler.circuit.or(ways.iter().map(|way| way.1)));
        Ok(given.chunk_by(|a, b| a.0 == b.0).map(any).filter(|member| member.1 != Node::FALSE).collect())
    }

    /// Adds a binding to the locals. Gives, for each member, when it is in its set.
    pub(super) fn bind_members(
        &mut self,
        binders: BindersId,
        binding: &[u32],
        frame: &mut Frame,
    ) -> Result<Vec<Node>, Halt> {
        let mut are_in = Vec::new();
        for (binder, &number) in self.model.binders[binders].list.iter().zip(binding) {
            let local = match binder.source {
                Source::Rows(_) => Bound::Value(Quantity::Known(number.into())),
                Source::Members(set) => {
                    are_in.push(self.contains(set, ActorId(number), frame)?);
                    Bound::Set(ActorSet::single(ActorId(number)))
                }
            };
            frame.locals.push(local);
        }
        Ok(are_in)
    }

    pub(in crate::compile) fn bind_in_store(
        &mut self,
        arguments: &[Argument],
        frame: &Frame,
    ) -> Result<Vec<Bound<Quantity>>, Halt> {
        let mut bind = |argument: &Argument| {
            let set = match argument {
                Argument::Value(value) => {
                    return Ok(Bound::Value(self.compiler.fixed(value, frame.context, &frame.locals)));
                }
                Argument::Set(set) if !self.varies(*set, frame) => return self.members(*set, frame).map(Bound::Set),
                Argument::Set(set) => *set,
            };
            let mut members = self.guarded(set, frame)?;
            // A stage that passes itself a set made from its own would never meet the same argument twice.
            if has_guarded_local(frame) && !matches!(self.model.sets[set].kind, SetKind::Local(_) | SetKind::Group(_)) {
                let known = &mut HashMap::new();
                for member in &mut members {
                    member.1 = self.canonical(member.1, known)?;
                }
                members.retain(|member| member.1 != Node::FALSE);
            }
            Ok(match members.iter().all(|member| member.1 == Node::TRUE) {
                true => Bound::Set(members.iter().map(|member| member.0).collect()),
                false => Bound::Value(Quantity::Members(Arc::new(GuardedSet(members)))),
            })
        };
        arguments.iter().map(&mut bind).collect()
    }

    /// The one node that all conditions with the same meaning get: cases by their first bit.
    fn canonical(&mut self, condition: Node, known: &mut HashMap<Node, Node>) -> Result<Node, Halt> {
        if let Some(&node) = known.get(&condition) {
            return Ok(node);
        }
        let circuit = &self.compiler.circuit;
        let cone = circuit.cone(&[condition]);
        let Some(bit) = cone.iter().filter_map(|&node| Literal::of(circuit, node)).map(|it| it.bit).min() else {
            return Ok(condition);
        };
        self.meter.tick(4 * cone.len())?;
        let mut cases = [Node::FALSE; 2];
        for (case, value) in cases.iter_mut().zip([false, true]) {
            let rest = self.compiler.circuit.assign(condition, |input| match input {
                Input::State(atom, holds) if atom.variable.index() == bit as usize => Some(holds == value),
                _ => None,
            });
            *case = crate::deeper(|| self.canonical(rest, known))?;
        }
        let circuit = &mut self.compiler.circuit;
        let node = match cases {
            [same, other] if same == other => same,
            _ => {
                let sides = [false, true].map(|value| {
                    let (own, other) = (cases[usize::from(value)], cases[usize::from(!value)]);
                    let literal = if other == Node::TRUE { Node::TRUE } else { Literal { bit, value }.node(circuit) };
                    circuit.and([literal, own])
                });
                circuit.or(sides)
            }
        };
        Ok(*known.entry(condition).or_insert(node))
    }

    pub(in crate::compile) fn stored_subset(&mut self, part: SetId, whole: SetId, frame: &Frame) -> Result<Node, Halt> {
        let (mut tests, known) = (Vec::new(), &mut Known::default());
        for (actor, is_in) in self.guarded(part, frame)? {
            let sides = [self.negate(is_in), self.contains_with(whole, actor, frame, known)?];
            tests.push(self.compiler.circuit.or(sides));
        }
        Ok(self.compiler.circuit.and(tests))
    }

    /// For each who may be in the set: that it is, and acts.
    pub(in crate::compile) fn each_acting(&mut self, set: SetId, frame: &Frame) -> Result<Vec<Node>, Halt> {
        let members = self.guarded(set, frame)?;
        let acting = |(actor, is_in)| self.acts(actor, frame).map(|acts| self.compiler.circuit.and([is_in, acts]));
        members.into_iter().map(acting).collect()
    }

    pub(in crate::compile) fn all_acting(&mut self, set: SetId, frame: &Frame) -> Result<Node, Halt> {
        let mut tests = Vec::new();
        for (actor, is_in) in self.guarded(set, frame)? {
            let sides = [self.negate(is_in), self.acts(actor, frame)?];
            tests.push(self.compiler.circuit.or(sides));
        }
        Ok(self.compiler.circuit.and(tests))
    }

    /// Whether a `some` must try each member. A certificate's bounds are not trusted to treat peers alike.
    pub(in crate::compile) fn may_tell_peers_apart(&self, set: SetId, frame: &Frame) -> bool {
        self.model.has_runs_or_vetoes
            && (self.varies(set, frame) || has_guarded_local(frame) || self.compiler.runs.certifying.is_some())
    }

    pub(in crate::compile) fn each_choice(
        &mut self,
        set: SetId,
        body: ExprId,
        frame: &mut Frame,
    ) -> Result<Node, Halt> {
        let mut choices = Vec::new();
        for (actor, is_in) in self.guarded(set, frame)? {
            let acts = self.acts(actor, frame)?;
            frame.locals.push(Bound::Set(ActorSet::single(actor)));
            let holds = if acts == Node::FALSE { Ok(acts) } else { self.expr(body, frame) };
            frame.locals.pop();
            choices.push(self.compiler.circuit.and([is_in, acts, holds?]));
        }
        Ok(self.compiler.circuit.or(choices))
    }
}

/// What the tests of several actors against one set share.
#[derive(Default)]
struct Known {
    constant: HashMap<SetId, ActorSet>,
    derived: HashMap<SetId, Members>,
    groups: HashMap<(GroupId, ActorId), Node>,
}

fn has_guarded_local(frame: &Frame) -> bool {
    frame.locals.iter().any(|local| matches!(local, Bound::Value(Quantity::Members(_))))
}
