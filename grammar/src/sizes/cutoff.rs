//! The size past which an open class changes nothing. `docs/reference/sizes.md` gives the argument.

#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::OpenClass;
use crate::model::*;
use crate::nested;
use crate::source::Span;
use crate::walk::Piece;

/// A stage that passes on more chosen members than this is taken to pass on ever more.
const MOST_CHOSEN: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Cutoff {
    /// How many unnamed members `some` can have chosen at once.
    pub chosen: u32,
    /// Whether it can choose one who is outside the coalition, through a control or in a veto.
    pub(super) acts_outside: bool,
    /// More unnamed members than this, inside a coalition or outside it, change nothing.
    pub enough: u64,
    /// The size of the class at which that is so on both sides.
    pub size: u64,
}

pub struct Cutoffs {
    /// One for each of [`Model::open`].
    pub classes: Vec<Cutoff>,
    /// The expressions that read unnamed members which `some` has not chosen, and the positions of their classes.
    pub(super) readers: BTreeMap<ExprId, Vec<usize>>,
}

/// Why there is no cut-off.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    Actions,
    /// These binders make a declaration for each member.
    Family(Span),
    /// This may tell any number of members apart.
    Unbounded(Span),
}

/// Whether a set holds the unnamed members that `some` has not chosen. It holds all of them or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Holds {
    #[default]
    No,
    Maybe,
    Yes,
}

/// What is known of a local, over all the calls that were seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Known {
    holds: Holds,
    /// How many chosen members it may set apart from the rest.
    chosen: u32,
    /// Its largest value.
    most: Value,
}

/// Follows one open class through the model.
struct Flow<'m> {
    model: &'m Model,
    first: u32,
    is_role: bool,
    open: &'m OpenClass,
    most: &'m dyn Fn(VariableId) -> Value,
    /// By definition, and whether the `when` of binders calls it.
    calls: HashMap<(DefinitionId, bool), Vec<Known>>,
    pending: BTreeSet<(DefinitionId, bool)>,
    groups: HashMap<(GroupId, Vec<Known>), Holds>,
    is_in_binders: bool,
    readers: Vec<ExprId>,
    /// The most members that a count asks for. It takes two to tell a set of one from a larger.
    counted: u64,
    /// The most that are chosen at once.
    chosen: u32,
}

type Found<T = ()> = Result<T, Obstacle>;

impl Model {
    /// `most` gives the largest value that a setting or an attribute can have.
    pub fn cutoffs(&self, most: impl Fn(VariableId) -> Value) -> Found<Cutoffs> {
        if !self.actions.is_empty() || !self.varying_sets.is_empty() {
            return Err(Obstacle::Actions);
        }
        let mut flows: Vec<Flow> = self.open.iter().map(|open| Flow::new(self, open, &most)).collect();
        flows.iter_mut().try_for_each(Flow::refuse_families)?;
        let mut cutoffs = Cutoffs { classes: Vec::new(), readers: BTreeMap::new() };
        for (position, mut flow) in flows.into_iter().enumerate() {
            cutoffs.classes.push(flow.cutoff()?);
            for reader in flow.readers.into_iter().collect::<BTreeSet<_>>() {
                cutoffs.readers.entry(reader).or_default().push(position);
            }
        }
        Ok(cutoffs)
    }
}

impl<'m> Flow<'m> {
    fn new(model: &'m Model, open: &'m OpenClass, most: &'m dyn Fn(VariableId) -> Value) -> Self {
        let class = &model.classes[open.class];
        let (calls, pending, groups, is_in_binders, readers, chosen) = Default::default();
        let (first, is_role) = (class.actors.start, class.is_role);
        Flow { model, first, is_role, open, most, calls, pending, groups, is_in_binders, readers, counted: 2, chosen }
    }

    fn refuse_families(&mut self) -> Found {
        self.model.templates.iter().try_for_each(|&piece| {
            let Piece::Binders(binders) = piece else { return Ok(()) };
            self.bind(binders, &mut Vec::new(), Obstacle::Family)
        })
    }

    fn cutoff(&mut self) -> Found<Cutoff> {
        let model = self.model;
        let mut roots: Vec<ExprId> = [&model.admits[..], &model.given].concat();
        roots.extend(model.classes.items().iter().filter_map(|class| class.when));
        roots.extend(model.routes.items().iter().flat_map(|route| route.when.into_iter().chain([route.body])));
        roots.extend(model.outcomes.items().iter().filter_map(|outcome| outcome.body));
        let mut acts_outside = model.has_runs_or_vetoes;
        for control in model.controls.items() {
            acts_outside |= self.set(control.over, &mut Vec::new())? != Holds::No;
            roots.push(control.by);
        }
        for assertion in model.assertions.items() {
            roots.extend(assertion.when);
            match assertion.claim {
                Claim::Needs(needed) => roots.push(needed),
                Claim::Can(set) | Claim::Cannot(set) => _ = self.set(set, &mut Vec::new())?,
                Claim::Survives(_) => {}
            }
        }
        self.exprs(roots, &mut Vec::new())?;
        while let Some(call) = self.pending.pop_first() {
            self.is_in_binders = call.1;
            self.expr(model.definitions[call.0].body, &mut self.calls[&call].clone())?;
        }
        let (least, named) = (model.classes[self.open.class].actors.len() as u64, self.open.named.len() as u64);
        let enough = (self.counted + u64::from(self.chosen)).max(least - named);
        Ok(Cutoff {
            chosen: self.chosen,
            acts_outside,
            enough,
            size: named + if self.is_role { enough } else { 2 * enough },
        })
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = ExprId>, locals: &mut Vec<Known>) -> Found {
        exprs.into_iter().try_for_each(|expr| nested(|| self.expr(expr, locals)))
    }

    fn expr(&mut self, id: ExprId, locals: &mut Vec<Known>) -> Found {
        let Expr { kind, span } = &self.model.exprs[id];
        match kind {
            ExprKind::Constant(_) | ExprKind::Actor(_) | ExprKind::Bare(_) | ExprKind::Outcome(_) => {}
            ExprKind::Member(..) | ExprKind::Compare(..) | ExprKind::OneOf(..) => {}
            ExprKind::Call(definition, arguments) => self.call(*definition, arguments, locals, *span)?,
            ExprKind::Not(one) | ExprKind::Eventually(one) | ExprKind::Unopposed(one) => self.exprs([*one], locals)?,
            ExprKind::And(operands) | ExprKind::Or(operands) => self.exprs(operands.iter().copied(), locals)?,
            ExprKind::Implies(premise, then) => self.exprs([*premise, *then], locals)?,
            ExprKind::Match(arms) => {
                self.exprs(arms.iter().flat_map(|arm| arm.guard.into_iter().chain([arm.body])), locals)?
            }
            ExprKind::Subset(part, whole) => {
                self.set(*whole, locals)?;
                if self.read(id, *part, locals)? && self.is_in_binders {
                    return Err(Obstacle::Unbounded(*span));
                }
            }
            ExprKind::Any(set) | ExprKind::All(set) => _ = self.read(id, *set, locals)?,
            ExprKind::Threshold(need, items) => {
                for &Item { term, weight } in items {
                    match term {
                        Term::Expr(expr) => self.exprs([expr], locals)?,
                        Term::Each(set) if weight > 0 && self.read(id, set, locals)? => {
                            self.counted = self.counted.max(self.largest(need, locals).div_ceil(weight));
                        }
                        Term::Each(_) => {}
                    }
                }
            }
            ExprKind::Some(set, body) => {
                let is_new = self.read(id, *set, locals)?;
                let chosen = u32::from(is_new || self.set_apart(*set, locals) > 0);
                locals.push(Known { chosen, ..Known::default() });
                if is_new {
                    self.chosen = self.chosen.max(locals.iter().map(|local| local.chosen).sum());
                }
                if self.chosen > MOST_CHOSEN {
                    return Err(Obstacle::Unbounded(*span));
                }
                self.exprs([*body], locals)?;
                locals.pop();
            }
        }
        Ok(())
    }

    /// Whether `reader` may find members in the set that are neither named nor chosen.
    fn read(&mut self, reader: ExprId, set: SetId, locals: &mut Vec<Known>) -> Found<bool> {
        let finds = self.set(set, locals)? != Holds::No;
        self.readers.extend(finds.then_some(reader));
        Ok(finds)
    }

    fn call(&mut self, callee: DefinitionId, arguments: &[Argument], locals: &mut Vec<Known>, span: Span) -> Found {
        let (call, mut given) = ((callee, self.is_in_binders), self.arguments(arguments, locals)?);
        if given.iter().any(|known| known.chosen > MOST_CHOSEN) {
            return Err(Obstacle::Unbounded(span));
        }
        for (new, old) in given.iter_mut().zip(self.calls.get(&call).into_iter().flatten()) {
            let holds = if new.holds == old.holds { old.holds } else { Holds::Maybe };
            *new = Known { holds, chosen: new.chosen.max(old.chosen), most: new.most.max(old.most) };
        }
        if self.calls.get(&call) != Some(&given) {
            self.calls.insert(call, given);
            self.pending.insert(call);
        }
        Ok(())
    }

    fn arguments(&mut self, arguments: &[Argument], locals: &mut Vec<Known>) -> Found<Vec<Known>> {
        let known = |argument: &Argument| {
            Ok(match argument {
                Argument::Set(set) => {
                    Known { holds: self.set(*set, locals)?, chosen: self.set_apart(*set, locals), most: 0 }
                }
                Argument::Value(value) => Known { most: self.largest(value, locals), ..Known::default() },
            })
        };
        arguments.iter().map(known).collect()
    }

    fn largest(&self, value: &Fixed, locals: &[Known]) -> Value {
        match *value {
            Fixed::Literal(value) => value,
            Fixed::Read(Operand::Variable(variable)) => (self.most)(variable),
            Fixed::Read(Operand::Param(local)) => locals[local.0 as usize].most,
            Fixed::Read(Operand::Cell(cell)) => {
                let columns = self.model.columns_of(cell.field).filter(|(_, column)| column.kind == CellKind::Int);
                columns.flat_map(|(_, column)| &column.values).copied().max().unwrap_or(0)
            }
            Fixed::Converted(..) => 0,
        }
    }

    /// How many chosen members a set may set apart from the rest.
    fn set_apart(&self, set: SetId, locals: &[Known]) -> u32 {
        if locals.iter().all(|local| local.chosen == 0) {
            return 0;
        }
        let read: BTreeSet<u32> = self.model.free_locals(Piece::Set(set)).into_iter().map(|local| local.0).collect();
        read.into_iter().map(|local| locals[local as usize].chosen).sum()
    }

    fn sets(&mut self, sets: &[SetId], locals: &mut Vec<Known>) -> Found<Vec<Holds>> {
        sets.iter().map(|&set| nested(|| self.set(set, locals))).collect()
    }

    fn set(&mut self, id: SetId, locals: &mut Vec<Known>) -> Found<Holds> {
        let surely = |holds| if holds { Holds::Yes } else { Holds::No };
        Ok(match &self.model.sets[id].kind {
            SetKind::Everyone => surely(!self.is_role),
            SetKind::Local(local) => locals[local.0 as usize].holds,
            SetKind::Union { actors, parts } => {
                let starts_here = actors.first().is_some_and(|range| range.start == self.first);
                let is_the_class = starts_here && self.open.mentions.binary_search(&id).is_ok();
                self.sets(parts, locals)?.into_iter().fold(surely(is_the_class), Ord::max)
            }
            SetKind::Within(first, others) => {
                let first = nested(|| self.set(*first, locals))?;
                self.sets(others, locals)?.into_iter().fold(first, Ord::min)
            }
            SetKind::Except(first, others) => {
                let first = nested(|| self.set(*first, locals))?;
                match self.sets(others, locals)?.into_iter().max() {
                    Some(Holds::Yes) => Holds::No,
                    Some(Holds::Maybe) => first.min(Holds::Maybe),
                    Some(Holds::No) | None => first,
                }
            }
            SetKind::Group(group) => self.group(*group, Vec::new())?,
            SetKind::Derived(Derived::Call(group, arguments)) => {
                let arguments = self.arguments(arguments, locals)?;
                self.group(*group, arguments)?
            }
            SetKind::Derived(Derived::Table(_) | Derived::Cell(_) | Derived::BareCell(_)) => Holds::No,
            SetKind::Derived(Derived::Comprehension(element, binders)) => {
                let outer = locals.len();
                self.bind(*binders, locals, Obstacle::Unbounded)?;
                let holds = nested(|| self.set(*element, locals))?;
                locals.truncate(outer);
                holds.min(Holds::Maybe)
            }
        })
    }

    fn group(&mut self, group: GroupId, arguments: Vec<Known>) -> Found<Holds> {
        let call = (group, arguments);
        if let Some(&holds) = self.groups.get(&call) {
            return Ok(holds);
        }
        let holds = nested(|| self.set(self.model.groups[group].set, &mut call.1.clone()))?;
        self.groups.insert(call, holds);
        Ok(holds)
    }

    /// Adds the binders to `locals`. Which members they range over must not depend on the size.
    fn bind(&mut self, id: BindersId, locals: &mut Vec<Known>, obstacle: fn(Span) -> Obstacle) -> Found {
        let binders = &self.model.binders[id];
        for binder in &binders.list {
            if let Source::Members(set) = binder.source
                && nested(|| self.set(set, locals))? != Holds::No
            {
                return Err(obstacle(binders.span));
            }
            locals.push(Known::default());
        }
        let was_in_binders = std::mem::replace(&mut self.is_in_binders, true);
        self.exprs(binders.when, locals)?;
        self.is_in_binders = was_in_binders;
        Ok(())
    }
}
