//! Sets of principals, and their counts.

use std::fmt;
use std::sync::Arc;

use authlens_grammar::Model;
use authlens_grammar::model::{ActorId, VariableKind};
use num_bigint::BigUint;

/// A set of principals: a minimal coalition, or a minimal blocker. It displays as `teller[1], cfo`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Coalition(Vec<String>);

impl Coalition {
    pub(crate) fn new(model: &Model, actors: &[ActorId]) -> Self {
        Self(actors.iter().map(|&actor| model.actor_name(actor)).collect())
    }

    /// The members' names, in declaration order.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether this principal, such as `cfo` or `teller[1]`, is a member.
    pub fn contains(&self, principal: &str) -> bool {
        self.members().any(|member| member == principal)
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// An empty coalition means that the outcome needs nobody; an empty blocker, that nobody can realise it.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Coalition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.join(", "))
    }
}

/// An iterator over minimal coalitions or minimal blockers. The search is over by the time it exists,
/// so it cannot fail; it spells out each set only when asked for it.
pub struct Coalitions {
    model: Arc<Model>,
    sets: Box<dyn Iterator<Item = Vec<ActorId>> + Send>,
}

impl Coalitions {
    pub(crate) fn new(model: Arc<Model>, sets: impl Iterator<Item = Vec<ActorId>> + Send + 'static) -> Self {
        Self { model, sets: Box::new(sets) }
    }

    /// The next set with a number in the place of each name, for a caller that keeps the names in a form of its own.
    pub fn next_numbered(&mut self) -> Option<impl ExactSizeIterator<Item = u32> + use<>> {
        self.sets.next().map(|actors| actors.into_iter().map(|actor| actor.0))
    }

    /// The name that such a number stands for.
    pub fn name(&self, number: u32) -> Option<String> {
        let actor = Some(ActorId(number)).filter(|_| !self.model.classes.is_empty())?;
        self.model.possible_actors(self.model.class_of(actor)).contains(actor).then(|| self.model.actor_name(actor))
    }
}

impl Iterator for Coalitions {
    type Item = Coalition;

    fn next(&mut self) -> Option<Coalition> {
        self.sets.next().map(|actors| Coalition::new(&self.model, &actors))
    }
}

impl fmt::Debug for Coalitions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coalitions").finish_non_exhaustive()
    }
}

/// A state in which fewer principals can block an outcome than it takes in every state, and who they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorstState {
    blocker: Coalition,
    state: Vec<(String, String)>,
}

impl WorstState {
    pub(crate) fn new(model: &Model, found: &authlens_solver::WorstState) -> Self {
        Self { blocker: Coalition::new(model, &found.set), state: named_state(model, &found.witness.state) }
    }

    /// A smallest set without whom the outcome cannot be realised in this state, though it can with them.
    pub fn blocker(&self) -> &Coalition {
        &self.blocker
    }

    /// Every state variable in declaration order, with its value: `true`, `5000` or `night`.
    pub fn state(&self) -> impl Iterator<Item = (&str, &str)> {
        self.state.iter().map(|(variable, value)| (variable.as_str(), value.as_str()))
    }
}

pub(crate) fn named_state(model: &Model, state: &authlens_solver::State) -> Vec<(String, String)> {
    let variables = model.variables.iter().filter(|(_, variable)| variable.kind == VariableKind::State);
    variables.map(|(id, variable)| (variable.name.text.clone(), variable.ty.show(state.value(model, id)))).collect()
}

pub(crate) fn named_sizes(model: &Model, sizes: &authlens_solver::Sizes) -> Vec<(String, u64)> {
    sizes.iter().map(|&(class, size)| (model.classes[class].name.text.clone(), size)).collect()
}

/// An exact number of sets, of any size. It displays in decimal, or as `infinite`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(Number);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Number {
    Finite(BigUint),
    Infinite,
}

impl Count {
    pub(crate) fn new(finite: Option<BigUint>) -> Self {
        Self(finite.map_or(Number::Infinite, Number::Finite))
    }

    /// `None` if the count does not fit.
    pub fn to_u64(&self) -> Option<u64> {
        if let Number::Finite(count) = &self.0 { u64::try_from(count).ok() } else { None }
    }

    /// Only an open class gives infinitely many sets.
    pub fn is_infinite(&self) -> bool {
        self.0 == Number::Infinite
    }
}

impl From<u64> for Count {
    fn from(count: u64) -> Self {
        Self::new(Some(count.into()))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Number::Finite(count) => fmt::Display::fmt(count, f),
            Number::Infinite => f.pad("infinite"),
        }
    }
}
