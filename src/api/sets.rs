//! Sets of principals, and their counts.

use std::fmt;
use std::sync::Arc;

use authlens_grammar::Model;
use authlens_grammar::model::ActorId;
use num_bigint::BigUint;

/// A set of principals: a minimal coalition, or a minimal blocker. It displays as `teller[1], cfo`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Coalition(Vec<String>);

impl Coalition {
    pub(super) fn new(model: &Model, actors: &[ActorId]) -> Self {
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
    pub(super) fn new(model: Arc<Model>, sets: impl Iterator<Item = Vec<ActorId>> + Send + 'static) -> Self {
        Self { model, sets: Box::new(sets) }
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

/// An exact number of sets, of any size. It displays in decimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(super) BigUint);

impl Count {
    /// `None` if the count does not fit.
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(&self.0).ok()
    }
}

impl From<u64> for Count {
    fn from(count: u64) -> Self {
        Self(count.into())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}
