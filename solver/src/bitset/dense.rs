//! The search for transversals with each edge as machine words, for edges that hold many of the variables.
//!
//! One `and` over a variable's critical edges gives every variable that would make it needless, and one over the unmet
//! edges gives every variable that completes the set.

use super::bits::Bits;
use super::hypergraph::{Hypergraph, Rest, Searcher, Task, Visit};

/// So many operations on a word make a step.
pub(super) const WORDS_PER_STEP: usize = 24;

pub(super) struct Edges<const WORDS: usize> {
    edges: Vec<Bits<WORDS>>,
    variables: u32,
    cap: usize,
}

impl<const WORDS: usize> Edges<WORDS> {
    pub(super) fn new(hypergraph: &Hypergraph) -> Self {
        let edges = (0..hypergraph.len()).map(|edge| hypergraph.edge(edge).iter().copied().collect()).collect();
        Edges { edges, variables: hypergraph.variables as u32, cap: hypergraph.cap }
    }

    pub(super) fn searcher(&self) -> impl Searcher {
        let (edges, lists, prefix, lasts, rest) = Default::default();
        Search { all: self, edges, lists, prefix, lasts, limit: 0, rest }
    }
}

/// A range of [`Search::edges`].
type List = (usize, usize);

struct Search<'e, const WORDS: usize> {
    all: &'e Edges<WORDS>,
    /// A stack of edge lists.
    edges: Vec<Bits<WORDS>>,
    /// For each level: the critical edges of each variable of its prefix, and then its unmet edges.
    lists: Vec<List>,
    prefix: Vec<u32>,
    lasts: Vec<u32>,
    limit: usize,
    rest: Rest,
}

impl<const WORDS: usize> Searcher for Search<'_, WORDS> {
    fn run(&mut self, task: &Task, steps: usize, visit: &mut Visit) -> Rest {
        self.restore(&task.prefix);
        self.limit = steps;
        let (candidates, branches) = match task.branches.is_empty() {
            true => self.finish(self.lists[0], (0..self.all.variables).collect(), visit),
            false => (task.candidates.iter().copied().collect(), task.branches.iter().copied().collect()),
        };
        branch(self, candidates, branches, visit);
        self.rest.restoring = 1 + 3 * self.all.edges.len() * WORDS / WORDS_PER_STEP;
        self.rest.steps += self.rest.restoring;
        std::mem::take(&mut self.rest)
    }
}

impl<const WORDS: usize> Search<'_, WORDS> {
    fn restore(&mut self, prefix: &[u32]) {
        let chosen: Bits<WORDS> = prefix.iter().copied().collect();
        let live: Vec<_> = self.all.edges.iter().copied().filter(|&edge| (edge & chosen).has_at_most_one()).collect();
        self.edges.resize(self.edges.len().max(live.len() + 1), Bits::EMPTY);
        self.lists.clear();
        let mut end = 0;
        for met_by in prefix.iter().map(|&variable| Bits::EMPTY.with(variable)).chain([Bits::EMPTY]) {
            let start = end;
            for &edge in &live {
                self.edges[end] = edge;
                end += usize::from(edge & chosen == met_by);
            }
            self.lists.push((start, end));
        }
        self.prefix = prefix.to_vec();
    }

    /// Reports the sets that one more variable completes. Returns the other candidates, and those of them
    /// that are in the unmet edge with the fewest.
    #[inline(always)]
    fn finish(&mut self, unmet: List, candidates: Bits<WORDS>, visit: &mut Visit) -> (Bits<WORDS>, Bits<WORDS>) {
        let (mut completing, mut narrowest) = (candidates, u64::MAX);
        for (position, &edge) in self.edges[unmet.0..unmet.1].iter().enumerate() {
            completing = completing & edge;
            narrowest = narrowest.min(u64::from((edge & candidates).len()) << 32 | position as u64);
        }
        if !completing.is_empty() {
            self.lasts.clear();
            self.lasts.extend(completing.iter());
            self.rest.steps += visit(&self.prefix, &self.lasts);
        }
        let candidates = candidates - completing;
        let may_branch = Bits::full_if(self.prefix.len() + 2 <= self.all.cap);
        (candidates, self.edges[unmet.0 + narrowest as u32 as usize] & candidates & may_branch)
    }

    #[cold]
    fn postpone(&mut self, candidates: Bits<WORDS>, branches: Bits<WORDS>) {
        let [candidates, branches] = [candidates - branches, branches].map(|set| set.iter().collect());
        self.rest.tasks.push(Task { prefix: self.prefix.clone(), candidates, branches });
    }
}

/// Tries each of `branches`, none of which completes the set. Compiled once more for processors with 256-bit vectors.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn branch<const WORDS: usize>(
    search: &mut Search<'_, WORDS>,
    candidates: Bits<WORDS>,
    branches: Bits<WORDS>,
    visit: &mut Visit,
) {
    let level_end = search.lists.len();
    let level = level_end - search.prefix.len() - 1;
    let unmet = search.lists[level_end - 1];
    let (held, top) =
        search.lists[level..].iter().fold((0, 0), |(held, top), list| (held + list.1 - list.0, list.1.max(top)));
    if search.edges.len() < top + held + unmet.1 - unmet.0 + 1 {
        search.edges.resize(top + held + unmet.1 - unmet.0 + 1, Bits::EMPTY);
    }

    let mut later = candidates - branches;
    for variable in branches.iter() {
        if search.rest.steps > search.limit {
            return search.postpone(later, branches - later);
        }
        let mut candidates = later;
        later = later.with(variable);
        search.rest.steps += 3 + (held + 3 * (unmet.1 - unmet.0)) * WORDS.div_ceil(2) / (2 * WORDS_PER_STEP);

        let (below, above) = search.edges.split_at_mut(top);
        let (mut useful, mut redundant) = (Bits::EMPTY, Bits::FULL);
        for &edge in &below[unmet.0..unmet.1] {
            let is_met = Bits::full_if(edge.contains(variable));
            useful = useful | (edge - is_met);
            redundant = redundant & (edge | (Bits::FULL - is_met));
        }
        candidates = (candidates & useful) - redundant;
        // The newest variables have the fewest critical edges, and rule out the most.
        for list in search.lists[level..level_end - 1].iter().rev() {
            if candidates.is_empty() {
                break;
            }
            let mut redundant = candidates;
            for edges in below[list.0..list.1].chunks(16) {
                redundant =
                    edges.iter().fold(redundant, |all, &edge| all & (edge | Bits::full_if(edge.contains(variable))));
                if redundant.is_empty() {
                    break;
                }
            }
            candidates = candidates - redundant;
        }
        if candidates.is_empty() {
            continue;
        }
        let mut still_unmet = 0;
        for &edge in &below[unmet.0..unmet.1] {
            above[still_unmet] = edge;
            still_unmet += usize::from(!edge.contains(variable));
        }

        search.prefix.push(variable);
        let inner_unmet = (top, top + still_unmet);
        let (candidates, branches) = search.finish(inner_unmet, candidates, visit);
        if !branches.is_empty() {
            let mut end = inner_unmet.1;
            for position in level..level_end {
                let (list, start) = (search.lists[position], end);
                let is_newest = position == level_end - 1;
                let (below, above) = search.edges.split_at_mut(top);
                for &edge in &below[list.0..list.1] {
                    above[end - top] = edge;
                    end += usize::from(edge.contains(variable) == is_newest);
                }
                search.lists.push((start, end));
            }
            search.lists.push(inner_unmet);
            search.rest.steps += 4 + held * WORDS.div_ceil(2) / WORDS_PER_STEP;
            if search.prefix.len().is_multiple_of(16) {
                crate::deeper(|| branch(search, candidates, branches, visit));
            } else {
                branch(search, candidates, branches, visit);
            }
            search.lists.truncate(level_end);
        }
        search.prefix.pop();
    }
}
