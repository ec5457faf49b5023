//! The syntax tree as `.auth` text.

use crate::syntax::{Arg, Assignments, Claim, Definition, Expr, Item, Kind, Model, Set, Sort, Term, Type};

fn quoted(name: &str) -> String {
    if name.contains(' ') { format!("`{name}`") } else { name.to_owned() }
}

fn joined<T>(items: impl IntoIterator<Item = T>, separator: &str, print: impl Fn(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(separator)
}

fn type_text(ty: Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Int(low, high) => format!("{low}..{high}"),
        Type::Named(names) => names.join(" | "),
    }
}

impl Model {
    pub(crate) fn text(&self) -> String {
        self.declarations().join("\n") + "\n"
    }

    pub(crate) fn declarations(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for member in &self.members {
            let keyword = if member.is_role { "role" } else { "principal" };
            let size = member.size.map_or(String::new(), |size| format!("[{size}]"));
            lines.push(format!("{keyword} {}{size}{}", quoted(&member.name), self.clause("when", &member.when)));
        }
        lines.extend(self.groups.iter().map(|(name, set)| format!("group {} = {}", quoted(name), self.set_text(set))));
        for variable in &self.variables {
            let keyword = match variable.kind {
                Kind::Setting => "setting",
                Kind::State => "state",
                Kind::Attribute => "attribute",
            };
            let default = variable.default.map_or(String::new(), |value| format!(" = {}", variable.ty.spell(value)));
            lines.push(format!("{keyword} {}: {}{default}", quoted(&variable.name), type_text(variable.ty)));
        }
        for config in &self.configs {
            lines.push(format!("config {} {}", quoted(&config.name), self.assignments_text(&config.settings)));
        }
        lines.extend(self.admits.iter().map(|admit| format!("admit {}", self.expr_text(admit, 0))));
        lines.extend(self.conditions.iter().map(|condition| self.definition_text("condition", condition)));
        lines.extend(self.stages.iter().map(|stage| self.definition_text("stage", stage)));
        for route in &self.routes {
            let (when, body) = (self.clause("when", &route.when), self.expr_text(&route.body, 0));
            lines.push(format!("route {}{when} = {body}", quoted(&route.name)));
        }
        for outcome in &self.outcomes {
            let (attributes, body) = (self.assignments_text(&outcome.attributes), self.clause("=", &outcome.body));
            lines.push(format!("outcome {} weight {} {attributes}{body}", quoted(&outcome.name), outcome.weight));
        }
        for (set, by) in &self.controls {
            lines.push(format!("control {} by {}", self.set_text(set), self.expr_text(by, 0)));
        }
        for assertion in &self.assertions {
            let target = assertion.target.map_or("*".to_owned(), |outcome| quoted(&self.outcomes[outcome].name));
            let claim = match &assertion.claim {
                Claim::Needs(requirement) => format!("{target} needs {}", self.expr_text(requirement, 0)),
                Claim::Survives(count) => format!("{target} survives {count}"),
                Claim::Can(set) => format!("{} can {target}", self.set_text(set)),
                Claim::Cannot(set) => format!("{} cannot {target}", self.set_text(set)),
            };
            lines.push(format!("assert {}: {claim}{}", quoted(&assertion.name), self.clause("when", &assertion.when)));
        }
        lines
    }

    fn clause(&self, lead: &str, expr: &Option<Expr>) -> String {
        expr.as_ref().map_or(String::new(), |expr| format!(" {lead} {}", self.expr_text(expr, 0)))
    }

    fn assignments_text(&self, assignments: &Assignments) -> String {
        let list = joined(assignments, ", ", |&(variable, value)| {
            format!("{} = {}", quoted(&self.variables[variable].name), self.variables[variable].ty.spell(value))
        });
        format!("{{{list}}}")
    }

    fn definition_text(&self, keyword: &str, definition: &Definition) -> String {
        let params = joined(definition.params.iter().enumerate(), ", ", |(at, sort)| match sort {
            Sort::Set | Sort::Single => format!("p{at}"),
            Sort::Value(Type::Int(..)) => format!("p{at}: int"),
            Sort::Value(ty) => format!("p{at}: {}", type_text(*ty)),
        });
        let body = self.expr_text(&definition.body, definition.params.len());
        format!("{keyword} {} = {body}", applied(&definition.name, &params))
    }

    pub(crate) fn set_text(&self, set: &Set) -> String {
        match set {
            Set::Actor(actor) => quoted(&self.members[self.member_of(*actor)].name) + &self.index_suffix(*actor),
            Set::Member(member) => quoted(&self.members[*member].name),
            Set::Group(group) => quoted(&self.groups[*group].0),
            Set::Bound(at) => format!("p{at}"),
            Set::Everyone => "everyone".to_owned(),
            Set::Union(parts) => format!("{{{}}}", joined(parts, ", ", |part| self.set_text(part))),
            Set::Except(kept, removed) => match **removed {
                Set::Except(..) => format!("{} except ({})", self.set_text(kept), self.set_text(removed)),
                _ => format!("{} except {}", self.set_text(kept), self.set_text(removed)),
            },
        }
    }

    fn term_text(&self, term: &Term) -> String {
        match *term {
            Term::Literal(ty, value) => ty.spell(value),
            Term::Variable(variable) => quoted(&self.variables[variable].name),
            Term::Bound(at) => format!("p{at}"),
        }
    }

    /// `bound` names are in scope.
    pub(crate) fn expr_text(&self, expr: &Expr, bound: usize) -> String {
        let text = |expr: &Expr| self.expr_text(expr, bound);
        let call = |definition: &Definition, args: &[Arg]| {
            let args = joined(args, ", ", |arg| match arg {
                Arg::Set(set) => self.set_text(set),
                Arg::Value(term) => self.term_text(term),
            });
            applied(&definition.name, &args)
        };
        match expr {
            Expr::Is(term) => self.term_text(term),
            Expr::Compare(left, op, right) => format!("{} {op} {}", self.term_text(left), self.term_text(right)),
            Expr::OneOf(term, values) => {
                format!("{} in {{{}}}", self.term_text(term), joined(values, ", ", |value| self.term_text(value)))
            }
            Expr::Within(inner, outer) => format!("{} in {}", self.set_text(inner), self.set_text(outer)),
            Expr::Acts(single) => self.set_text(single),
            Expr::Any(set) => format!("any {}", self.set_text(set)),
            Expr::All(set) => format!("all {}", self.set_text(set)),
            Expr::Count(quota, set) => format!("{} of {}", self.term_text(quota), self.set_text(set)),
            Expr::Threshold(quota, items) => {
                let items = joined(items, ", ", |(item, weight)| {
                    let weight = if *weight == 1 { String::new() } else { format!(": {weight}") };
                    match item {
                        Item::One(expr) => text(expr) + &weight,
                        Item::Each(set) => format!("each {}{weight}", self.set_text(set)),
                    }
                });
                format!("{} of [{items}]", self.term_text(quota))
            }
            Expr::Some(set, body) => {
                format!("some p{bound} in {} {{ {} }}", self.set_text(set), self.expr_text(body, bound + 1))
            }
            Expr::Match(arms) => {
                let arms = joined(arms, ", ", |(guard, arm)| {
                    format!("{} => {}", guard.as_ref().map_or("else".to_owned(), text), text(arm))
                });
                format!("match {{ {arms} }}")
            }
            Expr::Not(operand) => format!("not {}", text(operand)),
            Expr::And(operands) => format!("({})", joined(operands, " and ", text)),
            Expr::Or(operands) => format!("({})", joined(operands, " or ", text)),
            Expr::Implies(premise, conclusion) => format!("({} implies {})", text(premise), text(conclusion)),
            Expr::Condition(condition, args) => call(&self.conditions[*condition], args),
            Expr::Stage(stage, args) => call(&self.stages[*stage], args),
            Expr::Outcome(outcome) => quoted(&self.outcomes[*outcome].name),
        }
    }
}

fn applied(name: &str, list: &str) -> String {
    if list.is_empty() { quoted(name) } else { format!("{}({list})", quoted(name)) }
}
