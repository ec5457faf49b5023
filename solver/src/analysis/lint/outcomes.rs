//! Outcomes that need nobody or that nobody can realise, and assertions that are always vacuous.

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::model::{Assertion, AssertionId, Model, OutcomeId};
use hashbrown::HashSet;

use super::probe::Probe;
use super::report::Report;
use crate::budget::Meter;
use crate::circuit::Node;
use crate::claim;
use crate::error::Halt;
use crate::instance::Instance;
use crate::syntax::Reach;

/// What the configurations so far have left open.
pub(super) struct Outcomes {
    need_someone: Vec<OutcomeId>,
    unrealised: Vec<OutcomeId>,
    vacuous: Vec<AssertionId>,
}

impl Outcomes {
    pub(super) fn new(model: &Model, elsewhere: &Reach) -> Self {
        let unrealised = model.outcomes.ids().filter(|outcome| !elsewhere.outcomes.contains(outcome)).collect();
        Outcomes { need_someone: model.outcomes.ids().collect(), unrealised, vacuous: model.assertions.ids().collect() }
    }

    /// One configuration in which an outcome needs nobody is enough for a warning.
    pub(super) fn try_nobody(
        &mut self,
        instance: &Instance,
        nobody: &mut Probe,
        report: &mut Report,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let model = instance.model();
        let free = realisable(&self.need_someone, nobody, meter)?;
        self.need_someone.retain(|outcome| free.binary_search(outcome).is_err());
        for outcome in free {
            let name = &model.outcomes[outcome].name;
            report.add(name.span, |span| {
                let mut message = format!("the outcome `{}` needs nobody", name.text);
                if model.configs.len() > 1 {
                    message += &format!(" in configuration `{}`", model.configs[instance.config].name.text);
                }
                Diagnostic::warning("needs-nobody", message)
                    .at(span, "in some state, this happens with no principal acting")
                    .help("`allow` and conditions ask for nobody: also require whoever makes the request")
            });
        }
        Ok(())
    }

    pub(super) fn try_everyone(
        &mut self,
        instance: &Instance,
        everyone: &mut Probe,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let model = instance.model();
        let realised = realisable(&self.unrealised, everyone, meter)?;
        self.unrealised.retain(|outcome| realised.binary_search(outcome).is_err());

        // One outcome usually keeps a claim about `*` from being vacuous, and then the others cost nothing.
        for most_outcomes in [1, usize::MAX] {
            let mut questions = Vec::new();
            for &id in &self.vacuous {
                questions
                    .push((id, non_vacuous_states(&model.assertions[id], most_outcomes, instance, everyone, meter)?));
            }
            let meaningful: HashSet<_> = everyone.possible(questions, meter)?.into_iter().collect();
            self.vacuous.retain(|assertion| !meaningful.contains(assertion));
        }
        Ok(())
    }

    /// Call when every configuration has been tried.
    pub(super) fn judge(self, model: &Model, report: &mut Report) {
        for outcome in self.unrealised.into_iter().map(|id| &model.outcomes[id]) {
            report.add(outcome.name.span, |span| {
                let message = format!("no configuration can realise the outcome `{}`", outcome.name.text);
                let help = if outcome.body.is_none() && model.routes.is_empty() {
                    "it has no `=` and the model has no `route`: add one or the other"
                } else {
                    "look for a guard that never holds, a role without a control, or a cycle with no way in"
                };
                Diagnostic::warning("unrealizable-outcome", message)
                    .at(span, "not even everyone together is enough")
                    .help(help)
            });
        }
        for assertion in self.vacuous.into_iter().map(|id| &model.assertions[id]) {
            report.add(assertion.name.span, |span| {
                let message = format!("the assertion `{}` is vacuous in every configuration", assertion.name.text);
                let help = match (assertion.when, assertion.target) {
                    (Some(_), _) => "its `when` selects no outcome and state that the claim could fail in; loosen it",
                    (None, Some(_)) => "nobody can realise its outcome; to claim just that, write `everyone cannot …`",
                    (None, None) => "`*` stands for the outcomes of positive weight, and none can be realised",
                };
                Diagnostic::warning("vacuous-assertion", message).at(span, "this holds, but says nothing").help(help)
            });
        }
    }
}

fn realisable(outcomes: &[OutcomeId], probe: &mut Probe, meter: &mut Meter) -> Result<Vec<OutcomeId>, Halt> {
    let question = |&outcome| Ok((outcome, probe.compiler.outcome(outcome, meter)?));
    let questions = outcomes.iter().map(question).collect::<Result<_, Halt>>()?;
    probe.possible(questions, meter)
}

/// The states in which the first few of its outcomes keep an assertion from being vacuous.
fn non_vacuous_states(
    assertion: &Assertion,
    most_outcomes: usize,
    instance: &Instance,
    everyone: &mut Probe,
    meter: &mut Meter,
) -> Result<Node, Halt> {
    let must_be_realisable = claim::must_be_realisable(instance, assertion.claim, meter)?;
    let mut cases = Vec::new();
    for (outcome, context) in claim::requests(&mut everyone.compiler, assertion, meter)?.into_iter().take(most_outcomes)
    {
        meter.tick(2)?;
        let compiler = &mut everyone.compiler;
        let when = compiler.selection(assertion.when, context, meter)?;
        let realised = if must_be_realisable { compiler.request(outcome, context, meter)? } else { Node::TRUE };
        cases.push(everyone.both(when, realised));
    }
    Ok(everyone.compiler.gates().or(cases))
}
