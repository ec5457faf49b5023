//! Quorum sets, over the positions of nodes.

use std::cmp::Ordering;

use authlens_grammar::source::Span;

/// A set of nodes meets it if the validators in that set, and the inner sets that it meets, number `threshold` or more.
/// Two are equal if they differ at most in their place and the order of their items.
#[derive(Clone)]
pub(super) struct QuorumSet {
    pub(super) threshold: usize,
    /// Sorted. One that is listed twice counts twice.
    pub(super) validators: Vec<usize>,
    /// Sorted.
    pub(super) inner: Vec<QuorumSet>,
    pub(super) span: Span,
}

impl QuorumSet {
    pub(super) fn new(threshold: usize, mut validators: Vec<usize>, mut inner: Vec<Self>, span: Span) -> Self {
        validators.sort_unstable();
        inner.sort();
        QuorumSet { threshold, validators, inner, span }
    }

    pub(super) fn items(&self) -> usize {
        self.validators.len() + self.inner.len()
    }

    pub(super) fn is_met_by(&self, has: &impl Fn(usize) -> bool) -> bool {
        let validators = self.validators.iter().filter(|&&node| has(node)).count();
        validators + self.inner.iter().filter(|inner| inner.is_met_by(has)).count() >= self.threshold
    }

    /// The validators at any depth, as often as they are listed.
    pub(super) fn listed(&self) -> Vec<usize> {
        self.validators.iter().copied().chain(self.inner.iter().flat_map(Self::listed)).collect()
    }

    /// What is left to meet where some votes are `settled`. None of its inner sets has a [`Self::verdict`].
    pub(super) fn given(&self, settled: &impl Fn(usize) -> Option<bool>) -> Self {
        let mut met = 0;
        let mut is_open = |verdict: Option<bool>| {
            met += usize::from(verdict == Some(true));
            verdict.is_none()
        };
        let validators = self.validators.iter().copied().filter(|&node| is_open(settled(node))).collect();
        let inner = self.inner.iter().map(|inner| inner.given(settled)).filter(|it| is_open(it.verdict())).collect();
        Self::new(self.threshold.saturating_sub(met), validators, inner, self.span)
    }

    /// Whether it is met, if the threshold alone decides that.
    pub(super) fn verdict(&self) -> Option<bool> {
        (self.threshold == 0 || self.threshold > self.items()).then_some(self.threshold == 0)
    }

    /// The set that nodes meet if the others do not meet this one.
    pub(super) fn blocking(&self) -> Self {
        let inner = self.inner.iter().map(Self::blocking).collect();
        Self::new((self.items() + 1).saturating_sub(self.threshold), self.validators.clone(), inner, self.span)
    }

    /// The set that faulty nodes meet if two sides can both meet this one: enough items must serve both. It is right if
    /// the set comes from [`Self::given`], lists no validator twice, and each validator can be on either side.
    pub(super) fn splitting(&self) -> Self {
        let inner = self.inner.iter().map(Self::splitting).collect();
        Self::new((2 * self.threshold).saturating_sub(self.items()), self.validators.clone(), inner, self.span)
    }
}

impl Ord for QuorumSet {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.validators, self.threshold, &self.inner).cmp(&(&other.validators, other.threshold, &other.inner))
    }
}

impl PartialOrd for QuorumSet {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for QuorumSet {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for QuorumSet {}
