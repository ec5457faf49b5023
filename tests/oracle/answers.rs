//! The right answers for one configuration, found by trying every state.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::evaluate::{Scope, World, actors, membership_tables};
use crate::syntax::{Actors, Assertion, Assignments, Claim, Expr, Kind, Model, Set, Type, Value};
use crate::table::Table;

/// An admissible state.
pub(crate) struct State {
    /// By variable, settings included.
    pub(crate) values: Vec<Value>,
    /// By outcome: the coalitions that realise it here.
    pub(crate) realises: Vec<Table>,
}

pub(crate) struct Answers<'a> {
    pub(crate) model: &'a Model,
    pub(crate) states: Vec<State>,
    joined: Vec<Table>,
}

pub(crate) struct Verdict {
    pub(crate) holds: bool,
    pub(crate) vacuous: bool,
}

/// The values of all variables in each admissible state. Later `settings` override earlier ones.
pub(crate) fn admissible(model: &Model, settings: &Assignments, given: Option<&Expr>) -> Vec<Vec<Value>> {
    let mut fixed: Vec<Value> = model.variables.iter().map(|variable| variable.default.unwrap_or(0)).collect();
    for &(setting, value) in settings {
        fixed[setting] = value;
    }
    let mut states = vec![fixed];
    for variable in model.variables_of(Kind::State) {
        for state in std::mem::take(&mut states) {
            states.extend(model.variables[variable].ty.values().map(|value| {
                let mut state = state.clone();
                state[variable] = value;
                state
            }));
        }
    }
    states.retain(|values| {
        let mut world = World::new(model, &[], values.clone());
        model.admits.iter().chain(given).all(|admit| world.is_true(admit, &Scope::default()))
    });
    states
}

impl<'a> Answers<'a> {
    pub(crate) fn new(model: &'a Model, settings: &Assignments, given: Option<&Expr>) -> Self {
        let joined = membership_tables(model);
        let solve = |values: Vec<Value>| {
            let mut world = World::new(model, &joined, values.clone());
            let realises = (0..model.outcomes.len()).map(|at| world.meets(&Expr::Outcome(at), &Scope::default()));
            State { realises: realises.collect(), values }
        };
        Self { model, states: admissible(model, settings, given).into_iter().map(solve).collect(), joined }
    }

    pub(crate) fn world(&self, state: &State) -> World<'_> {
        World::new(self.model, &self.joined, state.values.clone())
    }

    /// The admissible state that results write this way.
    pub(crate) fn state_written(&self, written: &Json) -> Option<&State> {
        let write = |state: &State| -> Json {
            let entries = self.model.variables_of(Kind::State).into_iter().map(|at| {
                let (variable, value) = (&self.model.variables[at], state.values[at]);
                let value = if variable.ty == Type::Bool { json!(value == 1) } else { json!(variable.ty.spell(value)) };
                (variable.name.clone(), value)
            });
            Json::Object(entries.collect())
        };
        self.states.iter().find(|state| write(state) == *written)
    }

    pub(crate) fn sufficient(&self, outcome: usize) -> Table {
        let never = Table::constant(self.model.everyone(), false);
        self.states.iter().fold(never, |any, state| any.or(&state.realises[outcome]))
    }

    pub(crate) fn coalitions(&self, outcome: usize) -> Vec<Actors> {
        self.sufficient(outcome).minimal_sets()
    }

    pub(crate) fn blockers(&self, outcome: usize) -> Vec<Actors> {
        self.sufficient(outcome).blocking().minimal_sets()
    }

    fn portfolio(&self) -> Vec<usize> {
        (0..self.model.outcomes.len()).filter(|&outcome| self.model.outcomes[outcome].weight > 0.0).collect()
    }

    /// The measures, under the keys that `measure` gives them.
    pub(crate) fn profile(&self) -> Json {
        let model = self.model;
        let portfolio: Vec<(f64, Vec<Actors>)> =
            self.portfolio().into_iter().map(|at| (model.outcomes[at].weight, self.coalitions(at))).collect();
        let sum = |score: &dyn Fn(&[Actors]) -> Option<f64>| -> f64 {
            portfolio.iter().map(|(weight, sets)| weight * score(sets).unwrap_or(0.0)).sum()
        };
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let size = |set: &Actors| f64::from(set.count_ones());
        let (total, realisable) = (sum(&|_| Some(1.0)), sum(&|sets| sets.first().map(|_| 1.0)));
        let authority = model.parties().map(|member| {
            let holds_it = |set: &&Actors| *set & model.actors_of(member) != 0;
            let scores = sum(&|sets| sets.iter().find(holds_it).map(|set| 1.0 / size(set)));
            (&model.members[member].name, ratio(scores, total))
        });
        let mut by_min_size = BTreeMap::<u32, usize>::new();
        for smallest in portfolio.iter().filter_map(|(_, sets)| sets.first()) {
            *by_min_size.entry(smallest.count_ones()).or_default() += 1;
        }
        json!({
            "system_authority": ratio(realisable, total),
            "separation": ratio(sum(&|sets| sets.first().map(size)), realisable),
            "by_min_size": by_min_size,
            "unrealizable": portfolio.iter().filter(|(_, sets)| sets.is_empty()).count(),
            "principal_authority": authority.collect::<BTreeMap<_, _>>(),
        })
    }

    /// Whether the claim speaks of this outcome in this state.
    pub(crate) fn selects(&self, assertion: &Assertion, outcome: usize, state: &State) -> bool {
        assertion.target.map_or_else(|| self.portfolio().contains(&outcome), |target| target == outcome)
            && assertion.when.iter().all(|when| self.world(state).is_true(when, &Scope::of(outcome)))
    }

    /// The sets that `prove` may show against the claim, for this outcome and state.
    pub(crate) fn counterexamples(&self, claim: &Claim, outcome: usize, state: &State) -> Vec<Actors> {
        let realises = &state.realises[outcome];
        let only = |mut sets: Vec<Actors>, refutes: &dyn Fn(Actors) -> bool| {
            sets.retain(|&set| refutes(set));
            sets
        };
        match claim {
            Claim::Needs(requirement) => {
                let meets = self.world(state).meets(requirement, &Scope::of(outcome).in_person());
                only(realises.minimal_sets(), &|set| !meets.holds(set))
            }
            Claim::Cannot(inside) => only(realises.minimal_sets(), &|set| set & !actors(self.model, inside, &[]) == 0),
            Claim::Can(set) => only(vec![actors(self.model, set, &[])], &|set| !realises.holds(set)),
            Claim::Survives(losses) => only(realises.blocking().minimal_sets(), &|set| set.count_ones() <= *losses),
        }
    }

    pub(crate) fn verdict(&self, assertion: &Assertion) -> Verdict {
        let pairs = (0..self.model.outcomes.len()).flat_map(|at| self.states.iter().map(move |state| (at, state)));
        let selected: Vec<_> = pairs.filter(|&(outcome, state)| self.selects(assertion, outcome, state)).collect();
        let vacuous = match assertion.claim {
            Claim::Can(_) | Claim::Survives(_) | Claim::Cannot(Set::Everyone) => selected.is_empty(),
            _ => !selected.iter().any(|&(outcome, state)| state.realises[outcome].holds(self.model.everyone())),
        };
        let holds = selected.iter().all(|&(at, state)| self.counterexamples(&assertion.claim, at, state).is_empty());
        Verdict { holds, vacuous }
    }
}
