//! The rules of the language that take evaluating sets to check.

#![deny(clippy::wildcard_enum_match_arm)]

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::model::{Argument, DefinitionId, ExprId, ExprKind, Local, Model, SetId};
use hashbrown::{HashMap, HashSet};

use crate::budget::{Budget, Meter};
use crate::error::{Error, Halt};
use crate::instance::{ActorSet, Bound, Membership, NO_LOCALS, local_set};
use crate::order::Order;
use crate::syntax::{Part, all_assertions, claim_roots, coalition, locals_in, parts, system_roots};

/// Checks that a bare set parameter always has one member, and that no claim's coalition holds a role.
pub fn validate(model: &Model, budget: &Budget) -> Result<(), Error> {
    let mut meter = Meter::new(budget);
    let membership = Membership::new(model);
    let mut errors = Calls::new(model, &membership).check(&mut meter)?;
    for set in model.assertions.items().iter().filter_map(|assertion| coalition(assertion.claim)) {
        if let Some(role) =
            membership.of(model, set, NO_LOCALS, &mut meter)?.difference(membership.everyone()).iter().next()
        {
            let role = model.actor_name(role);
            errors.push(
                Diagnostic::error("role-in-claim", format!("the role `{role}` cannot be in a coalition"))
                    .at(model.sets[set].span, format!("this set holds `{role}`"))
                    .help("a role acts only through `control`; name the principals that control it"),
            );
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(Error::Invalid(errors)) }
}

/// Follows every call with the sets that it passes, whatever the guards. Only the *watched* parameters are
/// followed: those written bare, and those that flow into one. Most models have none.
struct Calls<'m> {
    model: &'m Model,
    membership: &'m Membership,
    watched: HashSet<(DefinitionId, usize)>,
    seen: HashSet<(DefinitionId, Vec<Bound>)>,
    open: Vec<(DefinitionId, Vec<Bound>, ExprId)>,
    /// By the place where the parameter is bare.
    errors: HashMap<ExprId, Diagnostic>,
}

impl<'m> Calls<'m> {
    fn new(model: &'m Model, membership: &'m Membership) -> Self {
        let (seen, open, errors) = Default::default();
        Calls { model, membership, watched: watched(model), seen, open, errors }
    }

    fn check(mut self, meter: &mut Meter) -> Result<Vec<Diagnostic>, Halt> {
        if self.watched.is_empty() {
            return Ok(Vec::new());
        }
        let model = self.model;
        let plain = model.definitions.items().iter().filter(|definition| definition.params.is_empty());
        let roots = (plain.map(|definition| definition.body))
            .chain(system_roots(model))
            .chain(all_assertions(model).flat_map(claim_roots));
        for root in roots {
            self.visit(root, &mut Vec::new(), None, meter)?;
        }
        while let Some((definition, mut locals, call)) = self.open.pop() {
            self.visit(model.definitions[definition].body, &mut locals, Some((definition, call)), meter)?;
        }
        let mut errors: Vec<_> = self.errors.into_iter().collect();
        errors.order_by_key(|&(expr, _)| expr);
        Ok(errors.into_iter().map(|(_, error)| error).collect())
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
            for choice in self.choices(set, body, locals, meter)? {
                locals.push(Bound::Set(choice));
                crate::deeper(|| self.visit(body, locals, caller, meter))?;
                locals.pop();
            }
            return Ok(());
        }
        let (mut called, mut bound) = (None, Vec::new());
        for part in parts(kind) {
            match part {
                Part::Expr(operand) => crate::deeper(|| self.visit(operand, locals, caller, meter))?,
                Part::Bare(local) => self.check_bare(expr, local, locals, caller),
                Part::Argument(definition, position, argument) => {
                    called = Some(definition);
                    bound.push(Bound::Set(match *argument {
                        Argument::Set(set) if self.watched.contains(&(definition, position)) => {
                            self.membership.of(model, set, locals, meter)?
                        }
                        // Nothing that is checked depends on the other parameters, so they stand for nobody.
                        Argument::Set(_) | Argument::Value(_) => ActorSet::default(),
                    }));
                }
                // A definition without parameters is a root itself.
                Part::Call(_) => {}
                Part::Acting(_) | Part::Tested(_) | Part::Actor(_) | Part::Outcome => {}
                Part::Comparison(..) | Part::Count(..) => {}
            }
        }
        if let Some(definition) = called
            && self.seen.insert((definition, bound.clone()))
        {
            self.open.push((definition, bound, expr));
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
            self.errors.entry(expr).or_insert_with(|| {
                Diagnostic::error("bare-set", format!("`{name}` is written bare, but is given {size} members"))
                    .at(model.exprs[expr].span, "this must be exactly one principal or role")
                    .at(model.exprs[call].span, "given here")
                    .help(format!("write `any {name}` or `all {name}`"))
            });
        }
    }

    /// The values to try for the name of a `some`. One that reaches no watched parameter needs no value.
    fn choices(&self, set: SetId, body: ExprId, locals: &[Bound], meter: &mut Meter) -> Result<Vec<ActorSet>, Halt> {
        let mut uses = LocalUses::new(self.model, locals.len() + 1);
        uses.gather(body, &mut Vec::new());
        if !uses.flows.iter().any(|(to, from)| *from == locals.len() && self.watched.contains(to)) {
            return Ok(vec![ActorSet::default()]);
        }
        Ok(self.membership.of(self.model, set, locals, meter)?.iter().map(ActorSet::single).collect())
    }
}

fn watched(model: &Model) -> HashSet<(DefinitionId, usize)> {
    let mut open = Vec::new();
    let mut sources: HashMap<_, Vec<_>> = HashMap::new();
    for (id, definition) in model.definitions.iter().filter(|(_, definition)| !definition.params.is_empty()) {
        let mut uses = LocalUses::new(model, definition.params.len());
        uses.gather(definition.body, &mut Vec::new());
        open.extend(uses.bare.into_iter().map(|param| (id, param)));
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
    /// A parameter of a called stage, and a local that its argument depends on.
    flows: Vec<((DefinitionId, usize), usize)>,
}

impl<'m> LocalUses<'m> {
    fn new(model: &'m Model, outer: usize) -> Self {
        LocalUses { model, outer, bare: Vec::new(), flows: Vec::new() }
    }

    /// `inner` holds, for each `some` name in scope, the outer locals that its set depends on.
    fn gather(&mut self, expr: ExprId, inner: &mut Vec<Vec<usize>>) {
        let kind = &self.model.exprs[expr].kind;
        let depth = inner.len();
        if let ExprKind::Some(set, _) = *kind {
            inner.push(self.sources(set, inner));
        }
        for part in parts(kind) {
            match part {
                Part::Expr(operand) => crate::deeper(|| self.gather(operand, inner)),
                Part::Bare(Local(local)) => self.bare.extend(Some(local as usize).filter(|&local| local < self.outer)),
                Part::Argument(definition, position, &Argument::Set(set)) => {
                    let sources = self.sources(set, inner);
                    self.flows.extend(sources.into_iter().map(|from| ((definition, position), from)));
                }
                Part::Argument(.., Argument::Value(_)) | Part::Call(_) | Part::Comparison(..) | Part::Count(..) => {}
                Part::Acting(_) | Part::Tested(_) | Part::Actor(_) | Part::Outcome => {}
            }
        }
        inner.truncate(depth);
    }

    fn sources(&self, set: SetId, inner: &[Vec<usize>]) -> Vec<usize> {
        let mut sources = Vec::new();
        for Local(local) in locals_in(self.model, set) {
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
