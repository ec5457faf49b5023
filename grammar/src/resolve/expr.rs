//! Expressions.

use super::Resolver;
use super::lookup::{LocalKind, Meaning};
use super::scope::Thing;
use super::types::{BOOL, INT, TEXT, TypeId};
use crate::ast::{self, Extent, ItemKind, Ref, TermId, TermKind};
use crate::diagnostic::{Diagnostic, abridged, quoted};
use crate::model::*;
use crate::nested;
use crate::sorts::{Mention, Place};

const ASKS_TO_ACT: &str = "this asks that someone acts";
const IS_AN_OUTCOME: &str = "an outcome is a requirement";

impl Resolver<'_> {
    pub(super) fn expr(&mut self, id: ast::ExprId) -> ExprId {
        let ast::Expr { kind, extent } = self.tree.exprs[id];
        let kind = nested(|| self.expr_kind(kind, extent)).unwrap_or(ExprKind::Constant(false));
        self.model.exprs.push(Expr { kind, span: self.span(extent) })
    }

    pub(super) fn condition(&mut self, id: ast::ExprId, place: Place) -> ExprId {
        let outer = self.place.replace(place);
        let condition = self.expr(id);
        self.place = outer;
        condition
    }

    /// Marks the text at `extent` as a requirement. Taking the place leaves it with one error at most.
    fn require(&mut self, extent: Extent, why: &str, is_stage: bool) {
        if let Some(place) = self.place.take() {
            self.report(|this| place.refuse(this.span(extent), why, is_stage));
        }
    }

    fn expr_kind(&mut self, kind: ast::ExprKind, extent: Extent) -> Option<ExprKind> {
        use ast::ExprKind as Written;
        let tree = self.tree;
        if matches!(kind, Written::Any(_) | Written::All(_) | Written::OfSet(..) | Written::Some(..)) {
            self.require(extent, ASKS_TO_ACT, false);
        }
        Some(match kind {
            Written::Bool(value) => ExprKind::Constant(value),
            Written::Paren(inner) => {
                return nested(|| self.expr_kind(tree.exprs[inner].kind, tree.exprs[inner].extent));
            }
            Written::Term(term) => return self.bare(tree.terms[term]),
            Written::Call(callee, arguments) => {
                let meaning = self.lookup(callee);
                return self.call(callee, meaning, &tree.parts[arguments], extent);
            }
            Written::Not(operand) => ExprKind::Not(self.condition(operand, Place::Not)),
            Written::And(operands) => {
                ExprKind::And(tree.operands[operands].iter().map(|&each| self.expr(each)).collect())
            }
            Written::Or(operands) => {
                ExprKind::Or(tree.operands[operands].iter().map(|&each| self.expr(each)).collect())
            }
            Written::Implies(left, right) => ExprKind::Implies(self.condition(left, Place::Premise), self.expr(right)),
            Written::Compare(left, comparison, right) => return self.compare(left, comparison, right, extent),
            Written::In(left, right) => return self.membership(left, right),
            Written::Any(set) => ExprKind::Any(self.set(set)),
            Written::All(set) => ExprKind::All(self.set(set)),
            Written::OfSet(count, set) => ExprKind::Threshold(
                self.fixed(count, INT),
                Box::new([Item { term: Term::Each(self.set(set)), weight: 1 }]),
            ),
            Written::OfItems(count, items) => ExprKind::Threshold(
                self.fixed(count, INT),
                tree.items[items].iter().map(|&item| self.item(item)).collect(),
            ),
            Written::Some(name, set, body) => {
                let set = self.set(set);
                self.bind(name, LocalKind::Set(self.table_of(set)), "a chosen member");
                let body = self.expr(body);
                self.locals.pop();
                ExprKind::Some(set, body)
            }
            Written::Match(arms) => self.arms(&tree.arms[arms]),
            Written::Eventually(goal) => ExprKind::Eventually(self.enclosed(goal, extent, "this asks for a run")),
            Written::Unopposed(veto) => {
                ExprKind::Unopposed(self.enclosed(veto, extent, "this asks that nobody objects"))
            }
        })
    }

    /// What an `eventually` or an `unopposed` holds.
    fn enclosed(&mut self, inner: ast::ExprId, extent: Extent, why: &str) -> ExprId {
        self.require(extent, why, false);
        self.model.has_runs_or_vetoes = true;
        self.expr(inner)
    }

    /// A name or an instance on its own.
    fn bare(&mut self, term: ast::Term) -> Option<ExprKind> {
        let name = match term.kind {
            TermKind::Name(name) => name,
            TermKind::Instance(name, index) => {
                let actor = self.instance(name, index, term.extent)?;
                self.require(term.extent, ASKS_TO_ACT, false);
                return Some(ExprKind::Actor(actor));
            }
            _ => return None,
        };
        let meaning = self.lookup(name);
        if let Some((operand, ty)) = self.operand(meaning, name.extent) {
            if ty == BOOL {
                return Some(ExprKind::Compare(operand, Comparison::Equal, Fixed::Literal(1)));
            }
            return self.fail(|this| {
                let (written, values) = (this.snippet(name.extent), this.types.get(ty));
                let value = if ty == TEXT { "\"yes\"".to_owned() } else { values.show(values.bounds().0) };
                let example = quoted(&format!("{written} == {value}"));
                Diagnostic::error(
                    "type-mismatch",
                    format!("{} is not a `bool`, so it cannot stand alone", quoted(written)),
                )
                .at(this.span(name.extent), format!("its type is {}", this.describe_type(ty)))
                .help(format!("compare it with a value: {example}"))
            });
        }
        let (kind, why) = match meaning {
            Meaning::Verdict(value) => return Some(ExprKind::Constant(value)),
            Meaning::SetLocal(local) => (ExprKind::Bare(local), ASKS_TO_ACT),
            Meaning::Cell(cell, _) => {
                (ExprKind::All(self.add_set(SetKind::Derived(Derived::BareCell(cell)), name.extent)), ASKS_TO_ACT)
            }
            Meaning::Thing(Thing::Outcome(outcome)) if self.model.outcomes[outcome].family.is_none() => {
                (ExprKind::Outcome(outcome), IS_AN_OUTCOME)
            }
            Meaning::Thing(Thing::Class(class)) if !self.model.classes[class].indexed => {
                (ExprKind::Actor(ActorId(self.model.classes[class].actors.start)), ASKS_TO_ACT)
            }
            Meaning::Thing(thing @ (Thing::Class(_) | Thing::Group(_) | Thing::Table(_))) => {
                return self.fail(|this| {
                    let written = abridged(this.snippet(name.extent));
                    let message = format!("`{written}` is {}: say how many of its members must act", this.noun(thing));
                    Diagnostic::error("missing-quantifier", message)
                        .at(this.span(name.extent), "one of them, or all?")
                        .help(this.quantifier_help(&written, thing))
                });
            }
            _ => return self.call(name, meaning, &[], name.extent),
        };
        self.require(name.extent, why, false);
        Some(kind)
    }

    /// A control over several gives them all to whoever meets it, which `control card by officer` seldom means.
    fn quantifier_help(&self, written: &str, thing: Thing) -> String {
        let is_one = |set: &Set| match &set.kind {
            SetKind::Union { actors, parts } => parts.is_empty() && matches!(&actors[..], [only] if only.len() == 1),
            _ => false,
        };
        let Some(over) = self.controlled.map(|over| &self.model.sets[over]).filter(|over| !is_one(over)) else {
            return format!("write `any {written}`, `all {written}` or `2 of {written}`");
        };
        let is_union = matches!(over.kind, SetKind::Union { .. });
        let over = abridged(self.sources.snippet(over.span));
        let one = if is_union && !over.contains(['{', '(']) { format!("{over}[1]") } else { "…".to_owned() };
        let holder = if matches!(thing, Thing::Class(_)) { format!("{written}[1]") } else { "…".to_owned() };
        format!(
            "if each holds its own, write a line for each pair, as in `control {one} by {holder}`; \
             with `any` here, one member alone would act as all of `{over}`"
        )
    }

    fn call(&mut self, callee: Ref, meaning: Meaning, arguments: &[TermId], extent: Extent) -> Option<ExprKind> {
        let definition = match meaning {
            Meaning::Thing(Thing::Stage(stage)) => {
                self.require(callee.extent, "a stage is a requirement", true);
                stage
            }
            Meaning::Thing(Thing::Condition(condition)) => {
                self.mention(Mention::Condition(condition), callee.extent);
                condition
            }
            Meaning::Thing(Thing::Outcome(outcome)) if let Some(family) = self.model.outcomes[outcome].family => {
                self.require(extent, IS_AN_OUTCOME, false);
                return self.family_member(family, callee, arguments, extent);
            }
            Meaning::Thing(Thing::Group(_)) => {
                return self.misused(
                    callee,
                    meaning,
                    "a stage or a condition",
                    "put `any`, `all` or `2 of` before a group",
                );
            }
            other => return self.misused(callee, other, "a stage or a condition", "nothing else takes arguments"),
        };
        Some(ExprKind::Call(definition, self.arguments(Thing::Stage(definition), callee, arguments, extent)?))
    }

    /// The parameters of a group, a stage or a condition, and their types.
    fn params_of(&self, callee: Thing) -> (&[Param], &[Option<TypeId>]) {
        match callee {
            Thing::Group(id) => (&self.model.groups[id].params, &self.group_param_types[id.index()]),
            Thing::Stage(id) | Thing::Condition(id) => {
                (&self.model.definitions[id].params, &self.param_types[id.index()])
            }
            _ => (&[], &[]),
        }
    }

    pub(super) fn arguments(
        &mut self,
        called: Thing,
        callee: Ref,
        arguments: &[TermId],
        extent: Extent,
    ) -> Option<Box<[Argument]>> {
        if self.params_of(called).0.len() != arguments.len() {
            return self.fail(|this| this.wrong_count(called, callee, arguments.len(), extent));
        }
        let arguments = arguments.iter().enumerate().map(|(position, &argument)| {
            let (params, types) = self.params_of(called);
            let (param, Some(ty)) = (params[position].name.span, types[position]) else {
                return Argument::Set(self.set(argument));
            };
            let value = self.fixed(argument, ty);
            let text = self.text_of(&value, self.tree.terms[argument].extent).filter(|_| ty == TEXT);
            self.texts.passed.extend(text.map(|text| (param, text)));
            Argument::Value(value)
        });
        Some(arguments.collect())
    }

    fn wrong_count(&self, called: Thing, callee: Ref, given: usize, extent: Extent) -> Diagnostic {
        let (name, params) = (called.name(&self.model), self.params_of(called).0);
        let written = self.snippet(callee.extent);
        let takes = if params.len() == 1 { "1 argument".to_owned() } else { format!("{} arguments", params.len()) };
        let names: Vec<_> = params.iter().map(|param| param.name.text.as_str()).collect();
        let help = match names.len() {
            0 => format!("write {} alone", quoted(written)),
            1 if given > 1 => "to pass several principals as one set, put them in braces: `{a, b}`".to_owned(),
            _ => format!("call it as {}", quoted(&format!("{written}({})", names.join(", ")))),
        };
        Diagnostic::error("argument-count", format!("{} takes {takes}, but is given {given}", quoted(written)))
            .at(self.span(extent), "in this call")
            .at(name.span, "declared here")
            .help(help)
    }

    fn compare(&mut self, left: Ref, comparison: Comparison, right: TermId, extent: Extent) -> Option<ExprKind> {
        let (meaning, is_equality) =
            (self.lookup(left), matches!(comparison, Comparison::Equal | Comparison::NotEqual));
        if is_equality && is_set(meaning) {
            let (left, right, span) = (self.named_set(left), self.set(right), self.span(extent));
            let kind = self.model.equality(left, right, span);
            return Some(if comparison == Comparison::Equal {
                kind
            } else {
                ExprKind::Not(self.model.exprs.push(Expr { kind, span }))
            });
        }
        let Some((operand, ty)) = self.operand(meaning, left.extent) else {
            let help = "a comparison has a variable, a cell or a value parameter on its left; sets are compared with `in`, `==` and `!=`";
            return self.misused(left, meaning, "a variable", help);
        };
        if ty == TEXT && !is_equality {
            return self.fail(|this| {
                Diagnostic::error("type-mismatch", "texts have no order")
                    .at(this.span(extent), "only `==`, `!=` and `in` compare them")
                    .help("if the column holds numbers, give it the type `int`")
            });
        }
        Some(ExprKind::Compare(operand, comparison, self.compared_with((operand, ty), right)))
    }

    fn compared_with(&mut self, (left, ty): (Operand, TypeId), right: TermId) -> Fixed {
        let (value, extent) = (self.fixed(right, self.comparable(ty)), self.tree.terms[right].extent);
        if ty == TEXT {
            let sides = self.text_of(&Fixed::Read(left), extent).zip(self.text_of(&value, extent));
            self.texts.compared.extend(sides.map(<[_; 2]>::from));
        }
        value
    }

    /// `x in {v, w}` or `p in s`, as the left side decides.
    fn membership(&mut self, left: TermId, right: TermId) -> Option<ExprKind> {
        let tree = self.tree;
        let TermKind::Name(name) = tree.terms[left].kind else {
            return Some(ExprKind::Subset(self.set(left), self.set(right)));
        };
        let meaning = self.lookup(name);
        let Some((operand, ty)) = self.operand(meaning, name.extent) else {
            return match meaning {
                _ if is_set(meaning) => Some(ExprKind::Subset(self.set(left), self.set(right))),
                other => self.misused(
                    name,
                    other,
                    "a variable or a set",
                    "write `shift in {day, night}` or `alice in staff`",
                ),
            };
        };
        match tree.terms[right].kind {
            TermKind::Braces(values) if !tree.parts[values].is_empty() => {
                let values = tree.parts[values].iter().map(|&value| self.compared_with((operand, ty), value));
                Some(ExprKind::OneOf(operand, values.collect()))
            }
            _ => self.fail(|this| {
                Diagnostic::error(
                    "invalid-value",
                    format!("expected values of {} in braces", quoted(this.snippet(name.extent))),
                )
                .at(this.span(tree.terms[right].extent), "not a list of values")
                .help("list one or more values, as in `shift in {day, night}`")
            }),
        }
    }

    fn item(&mut self, item: ast::Item) -> Item {
        let term = match item.kind {
            ItemKind::Expr(expr) => Term::Expr(self.expr(expr)),
            ItemKind::Each(set) => {
                self.require(item.extent, ASKS_TO_ACT, false);
                Term::Each(self.set(set))
            }
        };
        Item { term, weight: item.weight.unwrap_or(1) }
    }

    fn arms(&mut self, arms: &[ast::Arm]) -> ExprKind {
        if let Some([early, unreached]) = arms.windows(2).find(|pair| pair[0].guard.is_none()) {
            self.report(|this| {
                Diagnostic::error("else-not-last", "`else` must be the last arm of a `match`")
                    .at(this.span(early.extent), "this always matches")
                    .at(this.span(unreached.extent), "so this is never reached")
                    .help("move the `else` arm to the end")
            });
        }
        let arms = arms.iter().map(|arm| Arm {
            guard: arm.guard.map(|guard| self.condition(guard, Place::Guard)),
            body: self.expr(arm.body),
            span: self.span(arm.extent),
        });
        ExprKind::Match(arms.collect())
    }
}

fn is_set(meaning: Meaning) -> bool {
    matches!(
        meaning,
        Meaning::SetLocal(_)
            | Meaning::Cell(_, CellKind::Member)
            | Meaning::Thing(Thing::Class(_) | Thing::Group(_) | Thing::Table(_))
    )
}
