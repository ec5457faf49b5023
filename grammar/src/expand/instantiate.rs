//! Copies a template, with one binding in place of its binders.

#![deny(clippy::wildcard_enum_match_arm)]

use crate::members::{Bound, Membership, Reader, Unfinished};
use crate::model::*;
use crate::nested;
use crate::walk::Piece;

type Copied<T> = Result<T, Unfinished>;

pub(super) struct Instantiation<'i> {
    model: &'i mut Model,
    membership: &'i Membership,
    /// The template's first locals. The later ones move down to take their place.
    bound: Vec<Bound>,
}

/// What a local of the template is in the copy.
enum Replaced {
    Row(u32),
    Actor(ActorId),
    Local(Local),
}

impl<'i> Instantiation<'i> {
    pub(super) fn new(
        model: &'i mut Model,
        membership: &'i Membership,
        binders: Option<BindersId>,
        binding: &[u32],
    ) -> Self {
        let list = binders.iter().flat_map(|&binders| &model.binders[binders].list);
        let bound = list.zip(binding).map(|(binder, &number)| binder.source.bound(number)).collect();
        Instantiation { model, membership, bound }
    }

    fn read<T>(&self, read: impl FnOnce(&mut Reader, &[Bound]) -> Copied<T>) -> Copied<T> {
        read(&mut self.membership.reader(self.model, &mut |_| true), &self.bound)
    }

    fn is_bound(&self, local: Local) -> bool {
        (local.0 as usize) < self.bound.len()
    }

    fn is_known(&self, key: &Key) -> bool {
        match *key {
            Key::Row(local, _) => self.is_bound(local),
            Key::Written(_) | Key::Member(_) | Key::Cell(_) | Key::Text(_) => {
                let mut locals = key.pieces().into_iter().flat_map(|piece: Piece| self.model.free_locals(piece));
                locals.all(|local| self.is_bound(local))
            }
        }
    }

    fn local(&self, local: Local) -> Replaced {
        match self.bound.get(local.0 as usize) {
            Some(Bound::Value(row)) => Replaced::Row(*row as u32),
            Some(Bound::Set(member)) => Replaced::Actor(ActorId(member.ranges()[0].start)),
            None => Replaced::Local(self.later(local)),
        }
    }

    /// One that is no binder of the template.
    fn later(&self, local: Local) -> Local {
        Local(local.0 - self.bound.len() as u32)
    }

    /// The outcome that an expression names. `None` if that depends on a later local.
    pub(super) fn outcome(&self, expr: ExprId) -> Copied<Option<OutcomeId>> {
        let Expr { kind, span } = &self.model.exprs[expr];
        if let ExprKind::Member(family, keys) = kind
            && keys.iter().all(|key| self.is_known(key))
        {
            return self.read(|reader, bound| reader.outcome(*family, keys, bound, *span)).map(Some);
        }
        Ok(if let ExprKind::Outcome(outcome) = kind { Some(*outcome) } else { None })
    }

    pub(super) fn claim(&mut self, claim: Claim) -> Copied<Claim> {
        Ok(match claim {
            Claim::Needs(needed) => Claim::Needs(self.expr(needed)?),
            Claim::Survives(_) => claim,
            Claim::Can(set) => Claim::Can(self.set(set)?),
            Claim::Cannot(set) => Claim::Cannot(self.set(set)?),
        })
    }

    pub(super) fn expr(&mut self, expr: ExprId) -> Copied<ExprId> {
        let Expr { mut kind, span } = self.model.exprs[expr].clone();
        if let Some(outcome) = self.outcome(expr)? {
            kind = ExprKind::Outcome(outcome);
        }
        nested(|| self.replace_in_expr(&mut kind))?;
        Ok(self.model.exprs.push(Expr { kind, span }))
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e mut ExprId>) -> Copied<()> {
        exprs.into_iter().try_for_each(|expr| self.expr(*expr).map(|copy| *expr = copy))
    }

    fn sets<'s>(&mut self, sets: impl IntoIterator<Item = &'s mut SetId>) -> Copied<()> {
        sets.into_iter().try_for_each(|set| self.set(*set).map(|copy| *set = copy))
    }

    fn replace_in_expr(&mut self, kind: &mut ExprKind) -> Copied<()> {
        match kind {
            ExprKind::Constant(_) | ExprKind::Actor(_) | ExprKind::Outcome(_) => {}
            ExprKind::Bare(local) => match self.local(*local) {
                Replaced::Actor(actor) => *kind = ExprKind::Actor(actor),
                Replaced::Local(later) => *local = later,
                Replaced::Row(_) => unreachable!("a row is written bare"),
            },
            ExprKind::Member(_, keys) => keys.iter_mut().try_for_each(|key| self.key(key))?,
            ExprKind::Call(_, arguments) => self.arguments(arguments)?,
            ExprKind::Not(operand) | ExprKind::Eventually(operand) | ExprKind::Unopposed(operand) => {
                self.exprs([operand])?
            }
            // An equality of sets is known by the two sets that its halves share.
            ExprKind::And(halves) if let Some((a, b)) = self.model.equal_sets(halves) => {
                let (a, b, span) = (self.set(a)?, self.set(b)?, self.model.exprs[halves[0]].span);
                *kind = self.model.equality(a, b, span);
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => self.exprs(operands)?,
            ExprKind::Implies(premise, then) => self.exprs([premise, then])?,
            ExprKind::Compare(left, _, right) => {
                self.operand(left);
                self.fixed(right)?;
            }
            ExprKind::OneOf(left, values) => {
                self.operand(left);
                values.iter_mut().try_for_each(|value| self.fixed(value))?;
            }
            ExprKind::Subset(part, whole) => self.sets([part, whole])?,
            ExprKind::All(set)
                if let SetKind::Derived(Derived::BareCell(cell)) = self.model.sets[*set].kind
                    && self.is_fixed(cell) =>
            {
                *kind = ExprKind::Actor(self.read(|reader, bound| reader.bare_cell(cell, bound))?);
            }
            ExprKind::Any(set) | ExprKind::All(set) => self.sets([set])?,
            ExprKind::Threshold(need, items) => {
                self.fixed(need)?;
                for item in items {
                    match &mut item.term {
                        Term::Expr(expr) => self.exprs([expr])?,
                        Term::Each(set) => self.sets([set])?,
                    }
                }
            }
            ExprKind::Some(set, body) => {
                self.sets([set])?;
                self.exprs([body])?;
            }
            ExprKind::Match(arms) => {
                self.exprs(arms.iter_mut().flat_map(|arm| arm.guard.iter_mut().chain([&mut arm.body])))?
            }
        }
        Ok(())
    }

    pub(super) fn set(&mut self, set: SetId) -> Copied<SetId> {
        let Set { mut kind, span } = self.model.sets[set].clone();
        match &mut kind {
            SetKind::Everyone | SetKind::Group(_) | SetKind::Derived(Derived::Table(_)) => return Ok(set),
            SetKind::Union { parts, .. } if parts.is_empty() => return Ok(set),
            SetKind::Union { parts, .. } => nested(|| self.sets(parts))?,
            SetKind::Except(first, others) | SetKind::Within(first, others) => {
                nested(|| self.sets([first].into_iter().chain(others)))?
            }
            SetKind::Local(local) => match self.local(*local) {
                Replaced::Actor(actor) => kind = SetKind::of_actors(actor.0..actor.0 + 1),
                Replaced::Local(later) => *local = later,
                Replaced::Row(_) => unreachable!("a row is read as a set"),
            },
            SetKind::Derived(Derived::Cell(cell) | Derived::BareCell(cell)) => self.cell(cell),
            SetKind::Derived(Derived::Call(_, arguments)) => nested(|| self.arguments(arguments))?,
            SetKind::Derived(Derived::Comprehension(element, binders)) => nested(|| {
                *binders = self.binders(*binders)?;
                self.sets([element])
            })?,
        }
        Ok(self.model.sets.push(Set { kind, span }))
    }

    fn binders(&mut self, id: BindersId) -> Copied<BindersId> {
        let mut binders = self.model.binders[id].clone();
        binders.first = self.later(binders.first);
        for binder in &mut binders.list {
            if let Source::Members(set) = &mut binder.source {
                self.sets([set])?;
            }
        }
        self.exprs(&mut binders.when)?;
        Ok(self.model.binders.push(binders))
    }

    fn arguments(&mut self, arguments: &mut [Argument]) -> Copied<()> {
        arguments.iter_mut().try_for_each(|argument| match argument {
            Argument::Set(set) => self.sets([set]),
            Argument::Value(value) => self.fixed(value),
        })
    }

    fn key(&mut self, key: &mut Key) -> Copied<()> {
        if self.is_known(key) {
            *key = Key::Written(self.read(|reader, bound| reader.key(key, bound))?);
        }
        match key {
            Key::Written(_) => {}
            Key::Row(local, _) | Key::Text(local) => *local = self.later(*local),
            Key::Member(set) => self.sets([set])?,
            Key::Cell(cell) => self.cell(cell),
        }
        Ok(())
    }

    fn fixed(&mut self, fixed: &mut Fixed) -> Copied<()> {
        match fixed {
            Fixed::Literal(_) => {}
            &mut Fixed::Read(Operand::Cell(cell)) if self.is_fixed(cell) => {
                *fixed = Fixed::Literal(self.read(|reader, bound| reader.cell(cell, bound))?)
            }
            Fixed::Read(operand) | Fixed::Converted(operand, _) => self.operand(operand),
        }
        Ok(())
    }

    fn operand(&self, operand: &mut Operand) {
        match operand {
            Operand::Variable(_) => {}
            Operand::Param(local) => *local = self.later(*local),
            Operand::Cell(cell) => self.cell(cell),
        }
    }

    fn is_fixed(&self, cell: Cell) -> bool {
        !matches!(cell.owner, Owner::Local(local) if !self.is_bound(local))
    }

    fn cell(&self, cell: &mut Cell) {
        if let Owner::Local(local) = cell.owner {
            cell.owner = match self.local(local) {
                Replaced::Row(row) => Owner::Row(row),
                Replaced::Actor(actor) => Owner::Actor(actor),
                Replaced::Local(later) => Owner::Local(later),
            };
        }
    }
}
