//! What may not reach an `eventually` or an `unopposed`. These rules keep both monotone, and runs within runs out.

use hashbrown::HashSet;

use super::readers::Readers;
use crate::diagnostic::{Diagnostic, Errors};
use crate::model::{ExprId, ExprKind, Model};
use crate::source::Span;
use crate::walk::Piece;

/// Each `eventually`, or else each `unopposed`: its place, itself, and what it holds.
fn forms(model: &Model, eventually: bool) -> impl Iterator<Item = (Span, ExprId, ExprId)> {
    model.exprs.iter().filter_map(move |(id, expr)| match expr.kind {
        ExprKind::Eventually(inner) if eventually => Some((expr.span, id, inner)),
        ExprKind::Unopposed(inner) if !eventually => Some((expr.span, id, inner)),
        _ => None,
    })
}

pub(super) fn judge(model: &Model, readers: &Readers, errors: &mut Errors) {
    let controls = || model.controls.items().iter().map(|control| ("a `control`", control.by));
    let vetoes = || forms(model, false).map(|(.., inner)| ("an `unopposed`", inner));
    let actions = model.actions.items().iter().filter_map(|action| Some(("an action", action.requirement?)));
    let runs = forms(model, true).map(|(.., inner)| ("an `eventually`", inner));

    let mut refuse = |eventually: bool, places: Vec<(&str, ExprId)>, help: &str| {
        let sources = forms(model, eventually).map(|(span, id, _)| (Piece::Expr(id), span));
        let (reaching, mut reported) = (readers.reaching(sources, |_| true), HashSet::new());
        let word = if eventually { "eventually" } else { "unopposed" };
        for (noun, expr) in places {
            let span = model.exprs[expr].span;
            let Some(&source) = reaching.get(&Piece::Expr(expr)).filter(|_| reported.insert(span)) else { continue };
            errors.report(|| {
                let error = Diagnostic::error("nested-run", format!("{noun} may not reach an `{word}`")).help(help);
                match source == span {
                    true => error.at(span, "here"),
                    false => error.at(span, "this reaches it").at(source, "it stands here"),
                }
            });
        }
    };
    let help =
        "these are read in one store: name there what the run leads to, and put one `eventually` around the whole";
    refuse(true, controls().chain(actions).chain(vetoes()).chain(runs).collect(), help);
    let help =
        "who opposes depends on who acts, so it cannot decide that; ask for it in a stage, an action or an outcome";
    refuse(false, controls().chain(vetoes()).collect(), help);
}
