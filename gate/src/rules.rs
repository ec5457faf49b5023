//! The `.auth` model, asked about one call's facts.

use std::sync::Arc;

use authlens_api::resolved::{ActorSet, Analysis, Budget, Error, Scenario, State, Validated};
use authlens_grammar::model::{ConfigId, Model, Name, OutcomeId, VariableId, VariableKind};
use authlens_grammar::{Diagnostic, Extras, Failure, Loader, Root, Span};

use crate::facts::{Facts, Verdict};

const STANDARD: &str = "std/gate";
const ARMS: &str = "gate-arms";
/// Some milliseconds. `std/gate` takes about a hundred steps.
const MOST_STEPS: u64 = 400_000;

pub struct Rules {
    analysis: Analysis,
    outcome: OutcomeId,
    variables: Vec<VariableId>,
    agent: ActorSet,
    agent_and_user: ActorSet,
    config: String,
}

impl Rules {
    /// `std/gate` has no configurations, so one that is asked of it is taken from `std/gate-arms`.
    pub fn load(root: Root, config: Option<&str>, outcome: Option<&str>, loader: &dyn Loader) -> Result<Self, Failure> {
        let root = match root {
            Root::Standard(name) if name == "gate" && config.is_some_and(|config| config != "default") => {
                Root::Standard(ARMS.to_owned())
            }
            root => root,
        };
        let model = Arc::new(authlens_grammar::check(&authlens_grammar::read(root, loader), &Extras::default())?);
        Self::new(&model, config, outcome)
            .map_err(|diagnostics| Failure { sources: model.sources.clone(), diagnostics })
    }

    fn new(model: &Arc<Model>, config: Option<&str>, outcome: Option<&str>) -> Result<Self, Vec<Diagnostic>> {
        let variables = states(model).map_err(|error| vec![error])?;
        let config = choose_config(model, config).map_err(|error| vec![error])?;
        let outcome = choose_outcome(model, outcome).map_err(|error| vec![error])?;
        let members = |names: &[&str]| {
            let classes = model.classes.items().iter();
            let named = classes.filter(|class| names.iter().any(|name| is_standard(model, class.name.span, name)));
            ActorSet::from_ranges(named.map(|class| class.actors.clone()))
        };
        let budget = Arc::new(Budget::default());
        let scenario = Scenario { config, overrides: Vec::new() };
        let analysis = Validated::new(model, &budget)
            .and_then(|mut valid| valid.analyze(&scenario, budget))
            .and_then(|analysis| analysis.require_sizes("a gate").map(|()| analysis))
            .and_then(|analysis| require_own_assertions(&analysis).map(|()| analysis));
        Ok(Rules {
            analysis: analysis.map_err(|error| match error {
                Error::Invalid(diagnostics) => diagnostics,
                error => vec![Diagnostic::error("gate-model", format!("the model cannot be used: {error}"))],
            })?,
            outcome,
            variables,
            agent: members(&["agent"]),
            agent_and_user: members(&["agent", "user"]),
            config: model.configs[config].name.text.clone(),
        })
    }

    pub(crate) fn model(&self) -> &Model {
        self.analysis.model()
    }

    pub fn config(&self) -> &str {
        &self.config
    }

    /// Never `Repair`. What the model does not admit, or does not decide in time, is refused.
    pub(crate) fn verdict(&self, facts: Facts) -> Verdict {
        let state = State::new(self.variables.iter().copied().zip(facts.values()));
        let suffices = |coalition| {
            matches!(self.analysis.realises_in(&state, self.outcome, coalition, MOST_STEPS), Ok(Some(true)))
        };
        if suffices(&self.agent) {
            Verdict::Allow
        } else if suffices(&self.agent_and_user) {
            Verdict::Ask
        } else {
            Verdict::Deny
        }
    }

    /// For a call with these effects. One with none was never understood.
    pub(crate) fn strictest(&self, facts: &[Facts]) -> Verdict {
        facts.iter().map(|&facts| self.verdict(facts)).max().unwrap_or(Verdict::Deny)
    }
}

/// The policy that is enforced is the one that is proved. Those of `std/gate` are proved by its tests.
fn require_own_assertions(analysis: &Analysis) -> Result<(), Error> {
    let (model, mut failures) = (analysis.model(), Vec::new());
    for (id, assertion) in model.assertions.iter().filter(|(_, each)| !model.sources.is_standard(each.span.file)) {
        if analysis.obligation(id)?.fails()? {
            let message = format!("the assertion `{}` of the gate's model fails", assertion.name.text);
            let error = Diagnostic::error("gate-model", message).at(assertion.span, "the gate would not enforce this");
            failures.push(error.help("`authlens prove` on the model shows a counterexample"));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(Error::Invalid(failures)) }
}

fn is_standard(model: &Model, span: Span, name: &str) -> bool {
    model.sources.is_standard(span.file)
        && model.sources.name(span.file) == STANDARD
        && model.sources.snippet(span) == name
}

/// The variables of [`Facts::STATES`], which must be all that the model has.
fn states(model: &Model) -> Result<Vec<VariableId>, Diagnostic> {
    let states = || model.variables.iter().filter(|(_, variable)| variable.kind == VariableKind::State);
    let find = |name: &&str| Some(states().find(|(_, state)| is_standard(model, state.name.span, name))?.0);
    let known: Vec<VariableId> = Facts::STATES.iter().map(find).collect::<Option<_>>().ok_or_else(|| {
        Diagnostic::error("gate-model", "the gate's model does not import `std/gate`").help("add `import \"std/gate\"`")
    })?;
    match states().find(|(id, _)| !known.contains(id)) {
        None => Ok(known),
        Some((_, state)) => Err(Diagnostic::error("gate-model", format!("the gate cannot know `{}`", state.name.text))
            .at(state.name.span, "a state of the model's own")
            .help("make it a setting, or use the states of `std/gate`")),
    }
}

fn choose_config(model: &Model, wanted: Option<&str>) -> Result<ConfigId, Diagnostic> {
    let configs: Vec<_> = model.configs.iter().map(|(id, config)| (id, &config.name)).collect();
    choose(&configs, wanted, "unknown-config", "config")
}

/// The model's own outcomes go before `call`, so that a stricter one is never passed over in silence.
fn choose_outcome(model: &Model, wanted: Option<&str>) -> Result<OutcomeId, Diagnostic> {
    let all: Vec<_> = model.outcomes.iter().map(|(id, outcome)| (id, &outcome.name)).collect();
    let own: Vec<_> = all.iter().copied().filter(|(_, name)| !model.sources.is_standard(name.span.file)).collect();
    choose(if wanted.is_some() || own.is_empty() { &all } else { &own }, wanted, "unknown-outcome", "outcome")
}

fn choose<T: Copy>(named: &[(T, &Name)], wanted: Option<&str>, code: &'static str, key: &str) -> Result<T, Diagnostic> {
    let found = match (wanted, named) {
        (Some(wanted), _) => named.iter().find(|(_, name)| name.text == wanted),
        (None, [only]) => Some(only),
        (None, _) => None,
    };
    found.map(|&(id, _)| id).ok_or_else(|| {
        let message = match wanted {
            Some(wanted) => format!("the gate's model has no {key} `{wanted}`"),
            None => format!("the gate's model has more than one {key}"),
        };
        let names: Vec<_> = named.iter().take(12).map(|(_, name)| format!("`{}`", name.text)).collect();
        Diagnostic::error(code, message).help(format!("set `{key}` in the policy to one of {}", names.join(", ")))
    })
}
