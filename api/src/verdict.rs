//! What a claim comes to.

use authlens_grammar::{Diagnostic, Model};

use crate::json::{self, Document};
use crate::resolved::{Decision, Fault, left_out};
use crate::run::Run;
use crate::sets::{Coalition, named_sizes, named_state};

/// Whether an assertion holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds, and covers at least one case.
    Holds,
    /// It holds only because it covers no case, which is usually a mistake in the model.
    Vacuous,
    /// It fails.
    Fails(Counterexample),
}

/// An outcome, a state and a set of principals for which a claim fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    outcome: String,
    sizes: Vec<(String, u64)>,
    state: Vec<(String, String)>,
    attributes: Vec<(String, String)>,
    route: Option<String>,
    members: Coalition,
    runs: Vec<Run>,
}

/// The verdict on each of a model's assertions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdicts {
    verdicts: Vec<(String, Verdict)>,
    passes: bool,
    json: String,
}

impl Verdicts {
    pub(crate) fn new(model: &Model, decisions: Vec<Decision>) -> Result<Self, Fault> {
        let (format, mut document) =
            (json::Verdicts::new(model, false), Document::listing("results").with_assumptions(model));
        if let count @ 1.. = left_out(model, decisions.iter().map(|decision| decision.assertion)) {
            document.add_field("left_out", count.into());
        }
        let json = document.with_results(decisions.iter().map(|decision| format.result(decision)), None);
        let proves_something = !decisions.is_empty() && decisions.iter().all(|decision| !decision.proves_nothing);
        let named = |Decision { assertion, verdict, .. }| {
            let verdict = verdict.ok_or_else(|| Diagnostic::error("internal", "a claim has no verdict"))?;
            Ok((model.assertions[assertion].name.text.clone(), Verdict::new(model, verdict)))
        };
        let verdicts: Vec<_> = decisions.into_iter().map(named).collect::<Result<_, Fault>>()?;
        Ok(Self { passes: proves_something && verdicts.iter().all(|(_, verdict)| verdict.holds()), verdicts, json })
    }

    /// Each assertion in declaration order, with its verdict.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Verdict)> {
        self.verdicts.iter().map(|(assertion, verdict)| (assertion.as_str(), verdict))
    }

    /// Whether `prove` exits with 0: there is an assertion, all hold, and none is vacuous in every configuration.
    pub fn passes(&self) -> bool {
        self.passes
    }

    /// What `prove --format json` prints.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

impl Verdict {
    pub(crate) fn new(model: &Model, verdict: authlens_solver::Verdict) -> Self {
        match verdict {
            authlens_solver::Verdict::Holds { vacuous: false } => Verdict::Holds,
            authlens_solver::Verdict::Holds { vacuous: true } => Verdict::Vacuous,
            authlens_solver::Verdict::Fails(found) => Verdict::Fails(Counterexample::new(model, &found)),
        }
    }

    /// Whether the claim holds, vacuously or not.
    pub fn holds(&self) -> bool {
        matches!(self, Verdict::Holds | Verdict::Vacuous)
    }
}

impl Counterexample {
    pub(crate) fn new(model: &Model, found: &authlens_solver::Counterexample) -> Self {
        let attributes = found.attributes.iter();
        Self {
            outcome: model.outcomes[found.outcome].name.text.clone(),
            sizes: named_sizes(model, &found.sizes),
            state: named_state(model, &found.state),
            attributes: attributes
                .map(|&(id, value)| (model.variables[id].name.text.clone(), value.to_string()))
                .collect(),
            route: found.route.map(|route| model.routes[route].name.text.clone()),
            members: Coalition::new(model, &found.members),
            runs: Run::all(model, &found.runs),
        }
    }

    /// The outcome's name.
    pub fn outcome(&self) -> &str {
        &self.outcome
    }

    /// Each open class in declaration order, with its size. They are the least at which the claim fails.
    pub fn sizes(&self) -> impl Iterator<Item = (&str, u64)> {
        self.sizes.iter().map(|(class, size)| (class.as_str(), *size))
    }

    /// Every state variable in declaration order, with its value: `true`, `5000` or `night`.
    pub fn state(&self) -> impl Iterator<Item = (&str, &str)> {
        self.state.iter().map(|(variable, value)| (variable.as_str(), value.as_str()))
    }

    /// The value of one state variable. `None` if there is no such variable.
    pub fn value(&self, variable: &str) -> Option<&str> {
        self.state().find(|(name, _)| *name == variable).map(|(_, value)| value)
    }

    /// The integer attributes that a `*` claim varied, each with a value at which the claim fails.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|(attribute, value)| (attribute.as_str(), value.as_str()))
    }

    /// The route by which the members realise the outcome, if they use one.
    pub fn route(&self) -> Option<&str> {
        self.route.as_deref()
    }

    /// For `needs` and `cannot`, a smallest coalition that breaks the claim; for `can`, the claim's set;
    /// for `survives`, the fewest missing principals that break it.
    pub fn members(&self) -> &Coalition {
        &self.members
    }

    /// A shortest run for each `eventually` that the coalition relies on.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }
}
