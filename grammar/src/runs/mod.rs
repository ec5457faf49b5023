//! Actions in the checked model, and the rules on where runs, vetoes and var groups may stand.

mod nesting;
mod readers;
mod varying;

use crate::diagnostic::Errors;
use crate::model::{BindersId, Expr, ExprId, ExprKind, Fixed, GroupId, Id, Model, Name, SetId, VariableId};
use crate::source::Span;
use crate::walk::Piece;
use readers::Readers;

pub type ActionId = Id<Action>;

/// Its parameters are its first locals.
#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    pub is_routine: bool,
    pub binders: Option<BindersId>,
    pub when: Option<ExprId>,
    pub requirement: Option<ExprId>,
    /// They read the store before the step, and apply in this order.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub span: Span,
    pub update: Update,
    pub when: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub enum Update {
    Value(VariableId, Fixed),
    Members(GroupId, Operation, SetId),
}

/// `=`, `+=` or `-=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Assign,
    Add,
    Remove,
}

impl Action {
    /// Its `when`, its requirement, and the `when` of each effect.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> + '_ {
        self.when.into_iter().chain(self.requirement).chain(self.effects.iter().filter_map(|effect| effect.when))
    }

    /// All that it reads.
    pub fn pieces(&self) -> Vec<Piece> {
        let values = self.effects.iter().flat_map(|effect| match &effect.update {
            Update::Value(_, value) => value.pieces(),
            Update::Members(.., set) => vec![Piece::Set(*set)],
        });
        self.exprs().map(Piece::Expr).chain(self.binders.map(Piece::Binders)).chain(values).collect()
    }
}

impl Effect {
    /// The var or the var group that it sets.
    pub fn target(&self) -> Piece {
        match self.update {
            Update::Value(var, _) => Piece::Variable(var),
            Update::Members(group, ..) => Piece::Group(group),
        }
    }
}

impl Model {
    /// Whether a `var group` may decide the set's members, be it through a parameter.
    #[inline]
    pub fn is_varying(&self, set: SetId) -> bool {
        self.varying_sets.get(set.index()) == Some(&true)
    }
}

/// For a model that has no other error, and whose `has_runs_or_vetoes` so far says whether one is written anywhere.
pub(crate) fn judge(model: &mut Model, errors: &mut Errors) {
    let is_form = |expr: &Expr| matches!(expr.kind, ExprKind::Eventually(_) | ExprKind::Unopposed(_));
    let is_own_form = |expr: &Expr| is_form(expr) && !model.sources.is_standard(expr.span.file);
    // One of the standard library's that nothing calls must leave the model as it is.
    if model.has_runs_or_vetoes && !model.exprs.items().iter().any(is_own_form) {
        let is_own = |(_, expr): &(ExprId, &Expr)| {
            !model.sources.is_standard(expr.span.file) && matches!(expr.kind, ExprKind::Call(..))
        };
        let calls = model.exprs.iter().filter(is_own).map(|(id, _)| id);
        let bodies = model.outcomes.items().iter().filter_map(|outcome| outcome.body);
        let roots = calls.chain(bodies).chain(model.routes.items().iter().map(|route| route.body)).map(Piece::Expr);
        let roots = roots.chain(model.actions.items().iter().flat_map(Action::pieces)).collect();
        let is_reached = model
            .pieces(roots, |it| !matches!(it, Piece::Set(_)))
            .any(|it| matches!(it, Piece::Expr(id) if is_form(&model.exprs[id])));
        model.has_runs_or_vetoes = is_reached;
    }
    if model.has_runs_or_vetoes || model.groups.items().iter().any(|group| group.is_var) {
        let readers = Readers::new(model);
        nesting::judge(model, &readers, errors);
        model.varying_sets = varying::judge(model, &readers, errors);
    }
}
