//! Routes whose `when` holds for no outcome, in no state.

use std::collections::{BTreeMap, BTreeSet};

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::model::{ExprId, Model, Route};

use super::probe::Probe;
use super::ranges::Comparisons;
use super::report::Report;
use crate::budget::Meter;
use crate::error::Halt;
use crate::syntax::Reach;

/// The routes that the configurations so far have left closed, by their `when`.
pub(super) struct Routes<'m> {
    model: &'m Model,
    closed: BTreeMap<ExprId, &'m Route>,
    /// Otherwise the routes are unused, or the model admits no state, and that is the thing to report.
    is_tried: bool,
}

impl<'m> Routes<'m> {
    pub(super) fn new(model: &'m Model, elsewhere: &Reach) -> Self {
        let guarded = model.routes.items().iter().filter_map(|route| Some((route.when?, route)));
        let closed = guarded.filter(|(when, _)| !elsewhere.exprs.contains(when)).collect();
        Routes { model, closed, is_tried: false }
    }

    pub(super) fn try_opening(&mut self, probe: &mut Probe, meter: &mut Meter) -> Result<(), Halt> {
        let routed = self.model.outcomes.iter().filter(|(_, outcome)| outcome.body.is_none());
        let distinct: BTreeSet<_> = routed.map(|(id, _)| probe.compiler.context(id, None)).collect();
        for context in distinct {
            self.is_tried = true;
            let guards =
                probe.compiler.routes_under(context).into_iter().filter_map(|route| self.model.routes[route].when);
            let question = |when| Ok((when, probe.compiler.expression(when, context, meter)?));
            let questions =
                guards.filter(|when| self.closed.contains_key(when)).map(question).collect::<Result<_, Halt>>()?;
            for when in probe.possible(questions, meter)? {
                self.closed.remove(&when);
            }
        }
        Ok(())
    }

    /// Call when every configuration has been tried.
    pub(super) fn judge(self, comparisons: &mut Comparisons, report: &mut Report) {
        for (when, route) in self.closed.into_iter().filter(|_| self.is_tried) {
            let guard = self.model.exprs[when].span;
            let cause = comparisons.take_within(guard);
            report.add(route.name.span, |span| {
                let message = format!("no outcome and state reaches the route `{}`", route.name.text);
                let warning = Diagnostic::warning("unreachable-route", message)
                    .at(span, "never open, in any configuration")
                    .help("correct its `when`, declare an outcome or a configuration that meets it, or remove it");
                match cause {
                    Some(cause) => cause.label(warning),
                    None => warning.at(guard, "this never holds"),
                }
            });
        }
    }
}
