//! The rules of the language that take evaluating sets to check.

use authlens_grammar::Span;
use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::members::{Reader, Unfinished};
use authlens_grammar::model::{
    Action, Argument, DefinitionId, ExprId, ExprKind, Fixed, Local, Model, Operand, SetId, SetKind, Update,
};
use authlens_grammar::walk::Piece;
use hashbrown::{HashMap, HashSet};

use crate::budget::{Budget, Meter};
use crate::error::{Error, Halt};
use crate::instance::{ActorSet, Bound, Membership, NO_LOCALS, local_set};
use crate::order::Order;
use crate::syntax::{Part, all_assertions, claim_roots, closed_roots, coalition, parts};

/// Checks that a bare set parameter always has one member, that each cell and each outcome of a family that is named
/// exists, and that no claim's coalition holds a role.
pub fn validate(model: &Model, budget: &Budget) -> Result<(), Error> {
    validate_under(model, &Membership::new(model), &mut Meter::new(budget))?;
    // A set that has one member at the least sizes may have more at others.
    let cutoffs = (!model.open.is_empty()).then(|| model.cutoffs(|_| 0).ok()).flatten();
    cutoffs.map_or(Ok(()), |cutoffs| validate(&model.with_stand_ins(&cutoffs).model, budget))
}

pub(crate) fn validate_under(model: &Model, membership: &Membership, meter: &mut Meter) -> Result<(), Error> {
    let mut calls = Calls::new(model, membership);
    calls.check(meter)?;
    for set in model.assertions.items().iter().filter_map(|assertion| coalition(assertion.claim)) {
        let members = calls.read(meter, |reader| reader.set(set, NO_LOCALS))?.unwrap_or_default();
        if let Some(role) = members.difference(membership.everyone()).iter().next() {
            let role = model.actor_name(role);
            calls.refuse(
                Diagnostic::error("role-in-claim", format!("the role `{role}` cannot be in a coalition"))
                    .at(model.sets[set].span, format!("this set holds `{role}`"))
                    .help("a role acts only through `control`; name the principals that control it"),
            );
        }
    }
    let mut errors: Vec<_> = calls.errors.into_iter().collect();
    errors.order_by_key(|&(span, _)| span);
    if errors.is_empty() { Ok(()) } else { Err(Error::Invalid(errors.into_iter().map(|(_, error)| error).collect())) }
}

/// Whether any set can be other than its text says, or fail.
fn has_derived_sets(model: &Model) -> bool {
    !model.fields.is_empty() || !model.binders.is_empty()
}

/// Follows every call with what it passes, whatever the guards. Only the *watched* parameters are followed: those that
/// a check reads, and those that flow into one. Most models have none.
struct Calls<'m> {
    model: &'m Model,
    membership: &'m Membership,
    watched: HashSet<(DefinitionId, usize)>,
    seen: HashSet<(DefinitionId, Vec<Bound>)>,
    open: Vec<(DefinitionId, Vec<Bound>, ExprId)>,
    /// For each `some`: whether its name matters, and whether an outer local does.
    choices: HashMap<ExprId, (bool, bool)>,
    /// For each `some` in which only its own name matters, the members that have been tried.
    tried: HashMap<ExprId, ActorSet>,
    /// The first at each place.
    errors: HashMap<Span, Diagnostic>,
}

impl<'m> Calls<'m> {
    fn new(model: &'m Model, membership: &'m Membership) -> Self {
        let (seen, open, choices, tried, errors) = Default::default();
        Calls { model, membership, watched: watched(model), seen, open, choices, tried, errors }
    }

    fn refuse(&mut self, error: Diagnostic) {
        let in_model = error.labels.iter().map(|label| label.0).min().unwrap_or_default();
        self.errors.entry(in_model).or_insert(error);
    }

    fn read<T>(
        &mut self,
        meter: &mut Meter,
        read: impl FnOnce(&mut Reader) -> Result<T, Unfinished>,
    ) -> Result<Option<T>, Halt> {
        Ok(self.membership.try_read(self.model, meter, read)?.map_err(|error| self.refuse(*error)).ok())
    }

    fn check(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let model = self.model;
        if self.watched.is_empty() && !has_derived_sets(model) {
            return Ok(());
        }
        let plain = model.definitions.items().iter().filter(|definition| definition.params.is_empty());
        let roots = (plain.map(|definition| definition.body))
            .chain(closed_roots(model))
            .chain(all_assertions(model).flat_map(claim_roots));
        for root in roots {
            self.visit(root, &mut Vec::new(), None, meter)?;
        }
        model.actions.items().iter().try_for_each(|action| self.check_action(action, meter))?;
        while let Some((definition, mut locals, call)) = self.open.pop() {
            self.visit(model.definitions[definition].body, &mut locals, Some((definition, call)), meter)?;
        }
        let initial = model.groups.items().iter().filter(|group| group.is_var).map(|group| group.set);
        let sets = model.controls.items().iter().map(|control| control.over).chain(initial);
        sets.into_iter().try_for_each(|set| self.check_set(set, &[], meter))
    }

    /// With every binding that a run may come to, unless no check can tell them apart.
    fn check_action(&mut self, action: &Action, meter: &mut Meter) -> Result<(), Halt> {
        let model = self.model;
        let list = action.binders.map_or(&[][..], |binders| &model.binders[binders].list);
        let tells_apart = |piece| match piece {
            Piece::Field(_) | Piece::Definition(_) => true,
            Piece::Set(set) => matches!(model.sets[set].kind, SetKind::Derived(_)),
            Piece::Expr(expr) => matches!(model.exprs[expr].kind, ExprKind::Member(..)),
            _ => false,
        };
        let is_plain = list.len() < 2 && !model.pieces(action.pieces(), |piece| !piece.is_named()).any(tells_apart);
        let bindings = match action.binders.filter(|_| !is_plain || !model.fields.is_empty()) {
            Some(binders) => self.read(meter, |reader| reader.possible()?.bindings(binders))?.unwrap_or_default(),
            None => vec![0],
        };
        for binding in bindings.chunks(list.len().max(1)) {
            let locals = &mut list.iter().zip(binding).map(|(binder, &it)| binder.source.bound(it)).collect::<Vec<_>>();
            action.exprs().try_for_each(|expr| self.visit(expr, locals, None, meter))?;
            for effect in &action.effects {
                match effect.update {
                    Update::Members(.., set) => self.check_set(set, locals, meter)?,
                    Update::Value(_, Fixed::Read(Operand::Cell(cell))) => {
                        _ = self.read(meter, |it| it.cell(cell, locals))?
                    }
                    Update::Value(..) => {}
                }
            }
        }
        Ok(())
    }

    /// All who may ever be in a set. `None` after an error.
    fn possible(&mut self, set: SetId, locals: &[Bound], meter: &mut Meter) -> Result<Option<ActorSet>, Halt> {
        match self.model.is_varying(set) {
            true => self.read(meter, |reader| reader.possible()?.set(set, locals)),
            false => self.read(meter, |reader| reader.set(set, locals)),
        }
    }

    fn visit(
        &mut self,
        expr: ExprId,
        locals: &mut Vec<Bound>,
        caller: Option<(DefinitionId, ExprId)>,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        meter.tick(2)?;
        let model = self.model;
        let kind = &model.exprs[expr].kind;
        if let ExprKind::Some(set, body) = *kind {
            self.check_set(set, locals, meter)?;
            for choice in self.choices(set, body, locals, meter)? {
                locals.push(Bound::Set(choice));
                crate::deeper(|| self.visit(body, locals, caller, meter))?;
                locals.pop();
            }
            return Ok(());
        }
        if let ExprKind::Member(family, keys) = kind {
            self.read(meter, |reader| reader.outcome(*family, keys, locals, model.exprs[expr].span))?;
        }
        let (mut called, mut bound) = (None, Vec::new());
        for part in parts(kind) {
            part.set().map_or(Ok(()), |set| self.check_set(set, locals, meter))?;
            for cell in part.cells() {
                self.read(meter, |reader| reader.cell(cell, locals))?;
            }
            match part {
                Part::Expr(operand) => crate::deeper(|| self.visit(operand, locals, caller, meter))?,
                Part::Bare(local) => self.check_bare(expr, local, locals, caller),
                Part::Argument(definition, position, argument) => {
                    called = Some(definition);
                    // Nothing that is checked depends on the other parameters, so they stand for nobody.
                    let is_watched = self.watched.contains(&(definition, position));
                    bound.push(if is_watched {
                        self.argument(argument, locals, meter)?
                    } else {
                        Some(Bound::Set(ActorSet::default()))
                    });
                }
                // A definition without parameters is a root itself.
                Part::Call(_) => {}
                Part::Acting(_) | Part::Tested(_) | Part::Actor | Part::Outcome | Part::Elsewhere => {}
                Part::Comparison(..) | Part::Count(..) => {}
            }
        }
        if let Some((definition, bound)) = called.zip(bound.into_iter().collect::<Option<Vec<_>>>())
            && self.seen.insert((definition, bound.clone()))
        {
            self.open.push((definition, bound, expr));
        }
        Ok(())
    }

    /// A value that is watched is a text. `None` after an error.
    fn argument(&mut self, argument: &Argument, locals: &[Bound], meter: &mut Meter) -> Result<Option<Bound>, Halt> {
        Ok(match *argument {
            Argument::Set(set) => self.possible(set, locals, meter)?.map(Bound::Set),
            Argument::Value(Fixed::Literal(value)) => Some(Bound::Value(value)),
            Argument::Value(Fixed::Read(Operand::Param(local))) => Some(locals[local.0 as usize].clone()),
            Argument::Value(Fixed::Read(Operand::Cell(cell))) => {
                self.read(meter, |reader| reader.cell(cell, locals))?.map(Bound::Value)
            }
            // In a model without texts, a variable may have the one value `text`.
            Argument::Value(Fixed::Read(Operand::Variable(_)) | Fixed::Converted(..)) => Some(Bound::Value(0)),
        })
    }

    fn check_set(&mut self, set: SetId, locals: &[Bound], meter: &mut Meter) -> Result<(), Halt> {
        for part in fallible_parts(self.model, set) {
            self.possible(part, locals, meter)?;
        }
        Ok(())
    }

    fn check_bare(&mut self, expr: ExprId, local: Local, locals: &[Bound], caller: Option<(DefinitionId, ExprId)>) {
        let (model, size) = (self.model, local_set(locals, local).len());
        if let Some((definition, call)) = caller
            && let Some(param) = model.definitions[definition].params.get(local.0 as usize)
            && size != 1
        {
            let name = &param.name.text;
            self.errors.entry(model.exprs[expr].span).or_insert_with(|| {
                Diagnostic::error("bare-set", format!("`{name}` is written bare, but is given {size} members"))
                    .at(model.exprs[expr].span, "this must be exactly one principal or role")
                    .at(model.exprs[call].span, "given here")
                    .help(format!("write `any {name}` or `all {name}`"))
            });
        }
    }

    /// The values to try for the name of a `some`. One that no check reads needs no value.
    fn choices(
        &mut self,
        set: SetId,
        body: ExprId,
        locals: &[Bound],
        meter: &mut Meter,
    ) -> Result<Vec<ActorSet>, Halt> {
        let (own, watched) = (locals.len(), &self.watched);
        let (matters, outer_matters) = *self.choices.entry(body).or_insert_with(|| {
            let mut uses = LocalUses::new(self.model, own + 1);
            uses.gather(body, &mut Vec::new());
            uses.read.extend(uses.flows.iter().filter(|flow| watched.contains(&flow.0)).map(|flow| flow.1));
            (uses.read.contains(&own), uses.read.iter().chain(&uses.bare).any(|&local| local < own))
        });
        if !matters {
            return Ok(vec![ActorSet::default()]);
        }
        let mut members = self.possible(set, locals, meter)?.unwrap_or_default();
        if !outer_matters {
            let tried = self.tried.entry(body).or_default();
            members = members.difference(tried);
            *tried = if members.is_empty() { tried.clone() } else { tried.union(&members) };
        }
        Ok(members.iter().map(ActorSet::single).collect())
    }
}

/// The outermost parts of a set whose evaluation can fail.
fn fallible_parts(model: &Model, set: SetId) -> Vec<SetId> {
    let is_fallible = |set: SetId| matches!(model.sets[set].kind, SetKind::Derived(_) | SetKind::Group(_));
    let roots = if has_derived_sets(model) { vec![Piece::Set(set)] } else { Vec::new() };
    let pieces = model.pieces(roots, |piece| matches!(piece, Piece::Set(set) if !is_fallible(set)));
    pieces
        .filter_map(|piece| if let Piece::Set(set) = piece { Some(set).filter(|&set| is_fallible(set)) } else { None })
        .collect()
}

fn watched(model: &Model) -> HashSet<(DefinitionId, usize)> {
    let mut open = Vec::new();
    let mut sources: HashMap<_, Vec<_>> = HashMap::new();
    for (id, definition) in model.definitions.iter().filter(|(_, definition)| !definition.params.is_empty()) {
        let mut uses = LocalUses::new(model, definition.params.len());
        uses.gather(definition.body, &mut Vec::new());
        open.extend(uses.bare.into_iter().chain(uses.read).map(|param| (id, param)));
        uses.flows.into_iter().for_each(|(to, from)| sources.entry(to).or_default().push((id, from)));
    }
    let mut watched = HashSet::new();
    while let Some(param) = open.pop() {
        if watched.insert(param) {
            open.extend(sources.remove(&param).unwrap_or_default());
        }
    }
    watched
}

/// How an expression uses the first `outer` locals.
struct LocalUses<'m> {
    model: &'m Model,
    outer: usize,
    bare: Vec<usize>,
    /// Those that a cell, a derived set or the keys of an outcome depend on.
    read: Vec<usize>,
    /// A parameter of a called stage, and a local that its argument depends on.
    flows: Vec<((DefinitionId, usize), usize)>,
}

impl<'m> LocalUses<'m> {
    fn new(model: &'m Model, outer: usize) -> Self {
        LocalUses { model, outer, bare: Vec::new(), read: Vec::new(), flows: Vec::new() }
    }

    /// `inner` holds, for each `some` name in scope, the outer locals that its set depends on.
    fn gather(&mut self, expr: ExprId, inner: &mut Vec<Vec<usize>>) {
        let (model, depth) = (self.model, inner.len());
        let kind = &model.exprs[expr].kind;
        if let ExprKind::Some(set, _) = *kind {
            inner.push(self.sources([Piece::Set(set)], inner));
        }
        if let ExprKind::Member(..) = kind {
            self.read.extend(self.sources([Piece::Expr(expr)], inner));
        }
        for part in parts(kind) {
            let sets = part.set().into_iter().flat_map(|set| fallible_parts(model, set)).map(Piece::Set);
            let cells = part.cells().flat_map(|cell| Fixed::Read(Operand::Cell(cell)).pieces());
            self.read.extend(self.sources(sets.chain(cells), inner));
            match part {
                Part::Expr(operand) => crate::deeper(|| self.gather(operand, inner)),
                Part::Bare(Local(local)) => self.bare.extend(Some(local as usize).filter(|&local| local < self.outer)),
                Part::Argument(definition, position, argument) => {
                    let sources = match argument {
                        Argument::Set(set) => self.sources([Piece::Set(*set)], inner),
                        Argument::Value(value) => self.sources(value.pieces(), inner),
                    };
                    self.flows.extend(sources.into_iter().map(|from| ((definition, position), from)));
                }
                Part::Call(_) | Part::Comparison(..) | Part::Count(..) => {}
                Part::Acting(_) | Part::Tested(_) | Part::Actor | Part::Outcome | Part::Elsewhere => {}
            }
        }
        inner.truncate(depth);
    }

    fn sources(&self, pieces: impl IntoIterator<Item = Piece>, inner: &[Vec<usize>]) -> Vec<usize> {
        let mut sources = Vec::new();
        for Local(local) in pieces.into_iter().flat_map(|piece| self.model.free_locals(piece)) {
            match (local as usize).checked_sub(self.outer) {
                None => sources.push(local as usize),
                Some(depth) => sources.extend(&inner[depth]),
            }
        }
        sources.order();
        sources.dedup();
        sources
    }
}
