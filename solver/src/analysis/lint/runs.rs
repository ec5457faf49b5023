//! Actions that no run takes, vars that nothing sets, and actions that no answer depends on.

use std::collections::BTreeSet;

use authlens_grammar::FileId;
use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::model::{Action, ActionId, Effect, ExprId, ExprKind, Model, VariableKind};
use authlens_grammar::walk::Piece;
use hashbrown::HashSet;

use super::probe::Probe;
use super::report::Report;
use crate::budget::Meter;
use crate::error::Halt;
use crate::syntax::Reach;

/// All actions together may take this much. Those that are left are taken to be reachable.
const STEPS_FOR_ACTIONS: u64 = 1 << 26;

fn goals(model: &Model) -> impl Iterator<Item = ExprId> {
    let exprs = model.exprs.items().iter().filter(|_| model.has_runs_or_vetoes);
    exprs.filter_map(|expr| if let ExprKind::Eventually(goal) = expr.kind { Some(goal) } else { None })
}

/// What is also read in another store than the initial one, or for the opponents. That is not judged.
pub(super) fn read_elsewhere(model: &Model) -> Reach {
    let inner = model.exprs.items().iter().filter(|_| model.has_runs_or_vetoes).filter_map(|expr| match expr.kind {
        ExprKind::Eventually(inner) | ExprKind::Unopposed(inner) => Some(inner),
        _ => None,
    });
    let mut roots: Vec<ExprId> = inner.chain(model.actions.items().iter().flat_map(Action::exprs)).collect();
    if !model.actions.is_empty() {
        roots.extend(model.controls.items().iter().map(|control| control.by));
        roots.extend(model.classes.items().iter().filter_map(|class| class.when));
    }
    Reach::new(model, roots, &[])
}

/// For a model that is no library.
pub(super) fn judge_declarations(model: &Model, report: &mut Report) {
    let set: HashSet<Piece> = model.actions.items().iter().flat_map(|it| &it.effects).map(Effect::target).collect();
    let vars = model
        .variables
        .iter()
        .filter(|(_, it)| it.kind == VariableKind::Var)
        .map(|(id, it)| (Piece::Variable(id), &it.name));
    let groups = model.groups.iter().filter(|(_, it)| it.is_var).map(|(id, it)| (Piece::Group(id), &it.name));
    for (_, name) in vars.chain(groups).filter(|(piece, name)| !set.contains(piece) && name.span.file == FileId(0)) {
        report.add(name.span, |span| {
            Diagnostic::warning("unset-var", format!("no action sets the var `{}`", name.text))
                .at(span, "it keeps its initial value")
                .help("add the action that changes it, or declare it as a `setting` or a plain `group`")
        });
    }
    let own = model.actions.items().iter().find(|action| !model.sources.is_standard(action.name.span.file));
    if let Some(first) = own.filter(|_| goals(model).next().is_none()) {
        report.add(first.name.span, |span| {
            Diagnostic::warning("no-eventually", "the model has actions, but no `eventually`")
                .at(span, "so no step is ever taken")
                .help("an outcome is read in the initial store unless it says otherwise: write `eventually { … }`")
        });
    }
}

/// The actions that no run has taken in the configurations so far.
pub(super) struct Actions {
    untaken: Vec<ActionId>,
    is_tried: bool,
}

impl Actions {
    pub(super) fn new(model: &Model) -> Self {
        Actions {
            untaken: goals(model).next().map(|_| model.actions.ids().collect()).unwrap_or_default(),
            is_tried: false,
        }
    }

    pub(super) fn try_taking(&mut self, model: &Model, everyone: &mut Probe, meter: &mut Meter) -> Result<(), Halt> {
        if self.untaken.is_empty() {
            return Ok(());
        }
        let contexts: BTreeSet<_> = model.outcomes.ids().map(|id| everyone.compiler.context(id, None)).collect();
        for context in contexts {
            let mut still = Vec::new();
            meter.within(STEPS_FOR_ACTIONS, |meter| {
                for &action in &self.untaken {
                    let states = everyone.compiler.takes(action, context, meter)?;
                    still.extend((!everyone.compiler.is_possible(states, meter)?).then_some(action));
                }
                Ok(())
            })?;
            (self.untaken, self.is_tried) = (still, true);
        }
        Ok(())
    }

    /// Call when every configuration has been tried.
    pub(super) fn judge(self, model: &Model, report: &mut Report) {
        for name in self.untaken.into_iter().filter(|_| self.is_tried).map(|action| &model.actions[action].name) {
            report.add(name.span, |span| {
                Diagnostic::warning("unreachable-action", format!("no run can take the action `{}`", name.text))
                    .at(span, "not even everyone together gets here")
                    .help("look for a `when` that no step makes true, or a requirement that nobody meets")
            });
        }
    }
}
