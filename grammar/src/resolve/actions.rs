//! Actions and their effects.

use super::Resolver;
use super::lookup::Meaning;
use super::scope::Thing;
use crate::ast;
use crate::model::{ActionId, Effect, Operation, Update, VariableKind};
use crate::sorts::Place;

impl Resolver<'_> {
    pub(super) fn action(
        &mut self,
        id: ActionId,
        binders: Option<ast::BindersId>,
        [when, requirement]: [Option<ast::ExprId>; 2],
        effects: &[ast::Effect],
    ) {
        let resolve = |this: &mut Self| {
            this.model.actions[id].when = when.map(|when| this.condition(when, Place::When));
            this.model.actions[id].requirement = requirement.map(|requirement| this.expr(requirement));
            this.model.actions[id].effects = effects.iter().filter_map(|effect| this.effect(effect)).collect();
        };
        match binders {
            Some(binders) => self.model.actions[id].binders = Some(self.with_binders(binders, resolve).0),
            None => resolve(self),
        }
    }

    fn effect(&mut self, &ast::Effect { target, how, value, when, extent }: &ast::Effect) -> Option<Effect> {
        let update = match self.lookup(target) {
            Meaning::Thing(Thing::Group(group)) if self.model.groups[group].is_var => {
                Some(Update::Members(group, how, self.set(value)))
            }
            Meaning::Thing(Thing::Variable(var))
                if self.model.variables[var].kind == VariableKind::Var && how == Operation::Assign =>
            {
                Some(Update::Value(var, self.fixed(value, self.variable_types[var.index()])))
            }
            other if how == Operation::Assign => {
                let help = "an action sets only what `var` declares; a state is fixed for a whole run";
                self.misused(target, other, "a var", help)
            }
            other => {
                let help = "`+=` and `-=` change a `var group`; there is no arithmetic, so write `n = 2 when n == 1`";
                self.misused(target, other, "a var group", help)
            }
        };
        let when = when.map(|when| self.condition(when, Place::When));
        Some(Effect { span: self.span(extent), update: update?, when })
    }
}
