//! The warnings about a `match`, a threshold or an `all`, from all that was seen of it in any call.
//!
//! A site that nothing reaches gets none: whatever keeps it from being reached is the thing to report.

use std::collections::{BTreeMap, BTreeSet};

use authlens_grammar::Span;
use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::model::{ActorId, Arm, ExprId, ExprKind, Model};

use super::ranges::Comparisons;
use super::report::Report;
use crate::circuit::Weight;
use crate::instance::ActorSet;
use crate::order::Order;

/// One thing that happens at a site. Each says that the site is reached.
pub(super) enum Observation {
    Reached,
    /// The threshold is met, or the `all` has members.
    Sound,
    Arm(usize),
    Sum {
        need: Weight,
        total: Weight,
    },
    Overlap(Overlap),
}

/// An actor, and two items of one threshold that it stands in.
pub(super) struct Overlap {
    actor: ActorId,
    first: Span,
    again: Span,
}

impl Overlap {
    pub(super) fn among(items: &[(ActorSet, Span)]) -> Option<Self> {
        if items.len() < 2 {
            return None;
        }
        let runs = items.iter().flat_map(|(set, span)| set.ranges().iter().map(|run| (run.start, run.end, *span)));
        let mut runs: Vec<_> = runs.collect();
        runs.order();
        // If any two runs overlap then two neighbours do, and the runs of one set never do.
        let pair = runs.windows(2).find(|pair| pair[1].0 < pair[0].1)?;
        Some(Overlap { actor: ActorId(pair[1].0), first: pair[0].2.min(pair[1].2), again: pair[0].2.max(pair[1].2) })
    }
}

#[derive(Default)]
struct Site {
    is_sound: bool,
    arms: BTreeSet<usize>,
    /// The need and the total weight, in each call.
    sums: BTreeSet<(Weight, Weight)>,
    overlap: Option<Overlap>,
}

#[derive(Default)]
pub(super) struct Sites(BTreeMap<ExprId, Site>);

impl Sites {
    pub(super) fn extend(&mut self, observations: Vec<(ExprId, Observation)>) {
        for (expr, observation) in observations {
            let site = self.0.entry(expr).or_default();
            match observation {
                Observation::Reached => {}
                Observation::Sound => site.is_sound = true,
                Observation::Arm(position) => _ = site.arms.insert(position),
                Observation::Sum { need, total } => _ = site.sums.insert((need, total)),
                Observation::Overlap(overlap) => _ = site.overlap.get_or_insert(overlap),
            }
        }
    }

    /// Call when every configuration has been walked.
    pub(super) fn judge(self, model: &Model, comparisons: &mut Comparisons, report: &mut Report) {
        for (expr, site) in self.0 {
            let expr = &model.exprs[expr];
            match &expr.kind {
                ExprKind::Match(arms) => site.report_arms(model, arms, comparisons, report),
                ExprKind::All(_) if !site.is_sound => report.add(expr.span, empty_all),
                ExprKind::Threshold(..) if !site.is_sound => report.add(expr.span, |span| site.impossible(span)),
                _ => {}
            }
            if let Some(Overlap { actor, first, again }) = site.overlap {
                report.add(again, |span| {
                    let message = format!("this threshold counts `{}` twice", model.actor_name(actor));
                    Diagnostic::warning("counted-twice", message)
                        .at(span, "and again")
                        .at(first, "once")
                        .help("leave it out of one item with `except`; if it should count for more, give it a weight")
                });
            }
        }
    }
}

impl Site {
    fn report_arms(&self, model: &Model, arms: &[Arm], comparisons: &mut Comparisons, report: &mut Report) {
        for (_, arm) in arms.iter().enumerate().filter(|(position, _)| !self.arms.contains(position)) {
            let help = match arm.guard {
                Some(_) => "the first match wins: move it above a wider arm, declare an outcome for it, or remove it",
                None => "the arms above take every case: declare an outcome that they leave, or remove it",
            };
            let cause = arm.guard.and_then(|guard| comparisons.take_within(model.exprs[guard].span));
            report.add(arm.span, |span| {
                let warning = Diagnostic::warning("unreachable-arm", "no outcome and state reaches this arm")
                    .at(span, "never chosen, in any configuration");
                match cause {
                    Some(cause) => cause.label(warning).help("check the value and its unit, or widen the type"),
                    None => warning.help(help),
                }
            });
        }
    }

    fn impossible(&self, span: Span) -> Diagnostic {
        let warning = Diagnostic::warning("impossible-threshold", "this threshold can never be met");
        let label = match self.sums.first() {
            _ if self.sums.iter().any(|(need, total)| total >= need) => {
                return warning
                    .at(span, "enough of these never hold at once, where this is reached")
                    .help("look for members that are never present together, or roles that nobody can act as");
            }
            Some((need, total)) if self.sums.len() == 1 => {
                format!("this asks for {need}, but all together count {total}")
            }
            _ => "in every call, this asks for more than all together count".to_owned(),
        };
        warning.at(span, label).help("lower the count, or add members")
    }
}

fn empty_all(span: Span) -> Diagnostic {
    Diagnostic::warning("empty-all", "`all` of an empty set always holds")
        .at(span, "this set never has a member")
        .help("give the set members; if an empty one should not be enough, write `any s and all s`")
}
