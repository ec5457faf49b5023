//! The second pass: everything in a declaration that may name another.

use super::Resolver;
use super::lookup::{LocalKind, Meaning};
use super::scope::Thing;
use super::types::TypeId;
use crate::ast::{self, Assign, ClaimKind, DeclKind, Ident, Tree};
use crate::diagnostic::{Diagnostic, quoted};
use crate::model::*;
use crate::name::quote_name;
use crate::sorts::{Owner, Place};
use crate::source::{FileId, Span};
use crate::walk::Piece;

/// The ids of one table, handed out in the order in which the first pass made them.
#[derive(Default)]
struct Cursor(u32);

impl Cursor {
    fn next<T>(&mut self) -> Id<T> {
        self.0 += 1;
        Id::new(self.0 - 1)
    }
}

/// Settings or attributes, with those among them that have no default.
struct Assignable {
    kind: VariableKind,
    required: Vec<VariableId>,
}

impl<'a> Resolver<'a> {
    pub(super) fn resolve_bodies(&mut self) {
        let settings = self.assignable(VariableKind::Setting);
        let attributes = self.assignable(VariableKind::Attribute);
        let [
            mut classes,
            mut groups,
            mut configs,
            mut definitions,
            mut routes,
            mut outcomes,
            mut assertions,
            mut tables,
            mut actions,
        ]: [Cursor; 9] = Default::default();
        for &(file, index) in &self.program.order {
            self.enter(file);
            let tree = self.tree;
            let decl = tree.decls[index as usize];
            match decl.kind {
                DeclKind::Actors { members, when, .. } => {
                    let when = when.map(|when| self.before_outcomes(when, Place::Presence));
                    tree.members[members].iter().for_each(|_| self.model.classes[classes.next()].when = when);
                }
                DeclKind::Table { .. } => {
                    classes.0 +=
                        self.model.tables[tables.next()].actors.as_ref().map_or(0, |actors| actors.len() as u32);
                }
                DeclKind::Group { params, set, .. } => {
                    let id: GroupId = groups.next();
                    let types = self.group_param_types[id.index()].clone();
                    self.model.groups[id].set = self.with_params(&tree.params[params], &types, |this| {
                        this.owned_by(Owner::Group(id), |this| this.set(set))
                    });
                }
                DeclKind::Config { name, assigns } => {
                    self.model.configs[configs.next()].settings =
                        self.assignments(name, &tree.assigns[assigns], &settings);
                }
                DeclKind::Admit(condition) => {
                    let condition = self.before_outcomes(condition, Place::Admit);
                    self.model.admits.push(condition);
                }
                DeclKind::Definition { params, body, .. } => {
                    self.define(definitions.next(), &tree.params[params], body)
                }
                DeclKind::Route { when, body, .. } => {
                    let id = routes.next();
                    self.model.routes[id].when = when.map(|when| self.condition(when, Place::When));
                    self.model.routes[id].body = self.expr(body);
                }
                DeclKind::Outcome { name, family, assigns, body, .. } => {
                    let id = outcomes.next();
                    self.model.outcomes[id].attributes = self.assignments(name, &tree.assigns[assigns], &attributes);
                    self.in_family(self.model.outcomes[id].family.zip(family), |this| {
                        this.model.outcomes[id].body = body.map(|body| this.expr(body));
                        this.model.outcomes[id].body.map(Piece::Expr).into_iter().collect()
                    });
                }
                DeclKind::Control { over, by, binders } => self.control(over, by, binders, self.span(decl.extent)),
                DeclKind::Figure { kind, over, amount, binders } => {
                    self.figure(kind, over, amount, binders, self.span(decl.extent))
                }
                DeclKind::Action { binders, when, requirement, effects, .. } => {
                    self.action(actions.next(), binders, [when, requirement], &tree.effects[effects])
                }
                DeclKind::Assert { family, claim, .. } => {
                    let id = assertions.next();
                    self.in_family(self.model.assertions[id].family.zip(family), |this| {
                        this.claim(id, tree.claims[claim])
                    });
                }
                DeclKind::Import { .. } | DeclKind::Variable { .. } | DeclKind::Given(_) | DeclKind::Claim(_) => {}
            }
        }
        if self.model.configs.is_empty() {
            self.add_default_config(&settings.required);
        }
    }

    pub(super) fn resolve_extras(&mut self, trees: &'a [(FileId, Tree)], claims: usize) {
        if claims > 0 {
            // No family is expanded for its assertions to be replaced.
            for (position, replaced) in (0..).zip(std::mem::take(&mut self.model.assertions).into_items()) {
                if self.keyed_targets.remove(&Id::new(position)).is_none() && replaced.family.is_none() {
                    self.model.replaced_assertions.push(replaced);
                }
            }
        }
        for (file, tree) in trees {
            (self.file, self.tree) = (*file, tree);
            for decl in &tree.decls {
                match decl.kind {
                    DeclKind::Given(condition) => {
                        let condition = self.before_outcomes(condition, Place::Given);
                        self.model.given.push(condition);
                    }
                    DeclKind::Claim(claim) => {
                        let number = self.model.assertions.len() + 1;
                        let text = if claims > 1 { format!("claim{number}") } else { "claim".to_owned() };
                        let id = self.declare_assertion(Name { text, span: self.span(decl.extent), doc: None });
                        self.claim(id, tree.claims[claim]);
                    }
                    _ => {}
                }
            }
        }
    }

    fn owned_by<T>(&mut self, owner: Owner, resolve: impl FnOnce(&mut Self) -> T) -> T {
        self.owner = Some(owner);
        let resolved = resolve(self);
        self.owner = None;
        resolved
    }

    /// A condition that is decided before any outcome is, and so may read no attribute.
    fn before_outcomes(&mut self, condition: ast::ExprId, place: Place) -> ExprId {
        self.owned_by(Owner::BeforeOutcomes(place), |this| this.condition(condition, place))
    }

    fn control(&mut self, over: ast::TermId, by: ast::ExprId, binders: Option<ast::BindersId>, span: Span) {
        let resolve = |this: &mut Self| {
            let over = this.set(over);
            this.controlled = Some(over);
            let by = this.expr(by);
            this.controlled = None;
            Control { span, over, by, binding: None }
        };
        let control = match binders {
            Some(binders) => {
                let (binders, control) = self.with_binders(binders, resolve);
                self.model.templates.extend([
                    Piece::Binders(binders),
                    Piece::Set(control.over),
                    Piece::Expr(control.by),
                ]);
                Control { binding: Some((binders, Binding::default())), ..control }
            }
            None => resolve(self),
        };
        self.model.controls.push(control);
    }

    /// `resolve` gives what the declaration is made of. In a family, that is its template.
    fn in_family(&mut self, family: Option<(FamilyId, ast::BindersId)>, resolve: impl FnOnce(&mut Self) -> Vec<Piece>) {
        let Some((family, binders)) = family else { return drop(resolve(self)) };
        let (binders, pieces) = self.with_binders(binders, resolve);
        self.model.families[family].binders = binders;
        self.model.templates.extend(pieces.into_iter().chain([Piece::Binders(binders)]));
    }

    fn define(&mut self, id: DefinitionId, params: &[ast::Param], body: ast::ExprId) {
        let types = self.param_types[id.index()].clone();
        self.model.definitions[id].body =
            self.with_params(params, &types, |this| match this.model.definitions[id].is_stage {
                true => this.expr(body),
                false => this.owned_by(Owner::Condition(id), |this| this.condition(body, Place::Condition)),
            });
    }

    fn with_params<T>(
        &mut self,
        params: &[ast::Param],
        types: &[Option<TypeId>],
        resolve: impl FnOnce(&mut Self) -> T,
    ) -> T {
        for (param, ty) in params.iter().zip(types) {
            if let Some(Local(first)) =
                self.bind(param.name, ty.map_or(LocalKind::Set(None), LocalKind::Value), "a parameter")
            {
                self.report(|this| {
                    Diagnostic::error(
                        "duplicate-name",
                        format!("two parameters are both called {}", quoted(this.text(param.name))),
                    )
                    .at(this.span(param.name.extent), "again")
                    .at(this.span(params[first as usize].name.extent), "first")
                    .help("rename one")
                });
            }
        }
        let resolved = resolve(self);
        params.iter().for_each(|_| self.locals.pop());
        resolved
    }

    /// `None` for a member of a family, which is found once there are members.
    fn target(&mut self, id: AssertionId, ast::Target { name, keys, extent }: ast::Target) -> Option<OutcomeId> {
        let (meaning, keys) = (self.lookup(name), &self.tree.parts[keys]);
        let Meaning::Thing(Thing::Outcome(outcome)) = meaning else {
            return self.misused(
                name,
                meaning,
                "an outcome",
                "a claim is about one outcome, or with `*` about all of them",
            );
        };
        match self.model.outcomes[outcome].family {
            None if keys.is_empty() => Some(outcome),
            None => self.misused(name, meaning, "a family", "leave out the parentheses"),
            Some(family) => {
                let kind = self.family_member(family, name, keys, extent)?;
                let member = self.model.exprs.push(Expr { kind, span: self.span(extent) });
                self.model.templates.push(Piece::Expr(member));
                self.keyed_targets.insert(id, member);
                None
            }
        }
    }

    fn claim(&mut self, id: AssertionId, written: ast::Claim) -> Vec<Piece> {
        let target = written.target.and_then(|target| self.target(id, target));
        let claim = match written.kind {
            ClaimKind::Needs(requirement) => Claim::Needs(self.expr(requirement)),
            ClaimKind::Survives(count) => Claim::Survives(count),
            ClaimKind::Can(set) => Claim::Can(self.set(set)),
            ClaimKind::Cannot(set) => Claim::Cannot(self.set(set)),
        };
        let when = written.when.map(|when| self.condition(when, Place::When));
        let span = self.span(written.extent);
        let assertion = &mut self.model.assertions[id];
        (assertion.span, assertion.target, assertion.claim, assertion.when) = (span, target, claim, when);
        let claimed = match claim {
            Claim::Needs(needed) => Some(Piece::Expr(needed)),
            Claim::Can(set) | Claim::Cannot(set) => Some(Piece::Set(set)),
            Claim::Survives(_) => None,
        };
        claimed.into_iter().chain(when.map(Piece::Expr)).collect()
    }

    fn assignable(&self, kind: VariableKind) -> Assignable {
        let required =
            self.model.variables.iter().filter(|(_, variable)| variable.kind == kind && variable.default.is_none());
        Assignable { kind, required: required.map(|(id, _)| id).collect() }
    }

    /// The values that the configuration or outcome `owner` gives, sorted by variable.
    fn assignments(&mut self, owner: Ident, assigns: &[Assign], allowed: &Assignable) -> Vec<(VariableId, Value)> {
        let wanted = if allowed.kind == VariableKind::Setting { "a setting" } else { "an attribute" };
        let mut given = Vec::with_capacity(assigns.len());
        for &Assign { target, value } in assigns {
            match self.lookup(target) {
                Meaning::Thing(Thing::Variable(id)) if self.model.variables[id].kind == allowed.kind => {
                    given.push((id, self.constant(value, self.variable_types[id.index()]), self.span(target.extent)));
                }
                other => {
                    let help =
                        "a configuration fixes settings, an outcome fixes attributes, and `admit` narrows states";
                    self.misused::<()>(target, other, wanted, help);
                }
            }
        }
        given.sort_by_key(|&(id, ..)| id);
        for pair in given.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.report(|this| {
                let name = quoted(&this.model.variables[pair[0].0].name.text);
                Diagnostic::error("duplicate-assignment", format!("{name} is given a value twice"))
                    .at(pair[1].2, "again")
                    .at(pair[0].2, "first")
                    .help("remove one of them")
            });
        }
        // A name that was refused may have been meant for the missing variable.
        let is_missing = |id: &&VariableId| given.binary_search_by_key(*id, |&(id, ..)| id).is_err();
        if given.len() == assigns.len()
            && let Some(&missing) = allowed.required.iter().find(is_missing)
        {
            self.report(|this| {
                let Variable { name, ty, .. } = &this.model.variables[missing];
                let example = quoted(&format!("{{ {} = {} }}", quote_name(&name.text), ty.show(ty.bounds().0)));
                let message = format!("{} gives no value to {}", quoted(this.text(owner)), quoted(&name.text));
                Diagnostic::error("missing-value", message)
                    .at(this.span(owner.extent), "a value is needed here")
                    .at(name.span, format!("{wanted} without a default"))
                    .help(format!("give it one here, as in {example}, or a default where it is declared"))
            });
        }
        given.into_iter().map(|(id, value, _)| (id, value)).collect()
    }

    fn add_default_config(&mut self, required: &[VariableId]) {
        let name = Name { text: "default".to_owned(), span: Span::default(), doc: None };
        self.model.configs.push(Config { name, settings: Vec::new() });
        // Text that could not be read may hold the configurations.
        if !self.program.errors.is_empty() {
            return;
        }
        for &setting in required {
            self.report(|this| {
                let Variable { name, ty, .. } = &this.model.variables[setting];
                Diagnostic::error("missing-value", format!("the setting {} has no value", quoted(&name.text)))
                    .at(name.span, "it has no default, and there is no `config`")
                    .help(format!("add a default such as `= {}`, or set it in a `config`", ty.show(ty.bounds().0)))
            });
        }
    }
}
