//! The search for a hypergraph's minimal transversals: in which form, in what pieces, and at what cost.

use super::dense::{Edges, WORDS_PER_STEP};
use super::hypergraph::{Hypergraph, Searcher, Task, Visit};
use super::sparse::Occurrences;
use crate::budget::Meter;
use crate::error::Halt;
use crate::random::Random;

/// With more variables, words are slower than lists whatever the edges.
const MOST_DENSE_VARIABLES: usize = 1024;
/// Edges that hold less than this share of the variables are sparse.
const SPARSE_SHARE: usize = 32;
/// A task is cut off after at least this many steps, which is under a millisecond.
const SHORTEST_PIECE: usize = 1 << 14;
/// And after this many times what it costs to get back to its place in the search.
const RESTORINGS_PER_PIECE: usize = 64;
const PROBES: u64 = 48;

/// `size` is the sum of the edges' sizes.
pub(crate) fn is_sparse(size: usize, edges: usize, variables: usize) -> bool {
    size.saturating_mul(SPARSE_SHARE) < edges.saturating_mul(variables)
}

trait Form: Sync {
    fn searcher(&self) -> Box<dyn Searcher + '_>;
}

impl<const WORDS: usize> Form for Edges<WORDS> {
    fn searcher(&self) -> Box<dyn Searcher + '_> {
        Box::new(Edges::searcher(self))
    }
}

impl Form for Occurrences {
    fn searcher(&self) -> Box<dyn Searcher + '_> {
        Box::new(Occurrences::searcher(self))
    }
}

pub(crate) struct Transversals {
    form: Box<dyn Form + Send>,
    /// The steps after which a task is cut off.
    pub(crate) piece: usize,
}

impl Transversals {
    pub(crate) fn new(hypergraph: Hypergraph) -> Self {
        let is_sparse = is_sparse(hypergraph.size(), hypergraph.len(), hypergraph.variables);
        if is_sparse || hypergraph.variables > MOST_DENSE_VARIABLES {
            Self::sparse(hypergraph)
        } else {
            Self::dense(&hypergraph)
        }
    }

    pub(super) fn sparse(hypergraph: Hypergraph) -> Self {
        let restoring = (hypergraph.size() + hypergraph.variables) / 4;
        Self::in_form(Box::new(Occurrences::new(hypergraph)), restoring)
    }

    pub(super) fn dense(hypergraph: &Hypergraph) -> Self {
        let form: Box<dyn Form + Send> = match hypergraph.variables.div_ceil(64) {
            0..=1 => Box::new(Edges::<1>::new(hypergraph)),
            2..=4 => Box::new(Edges::<4>::new(hypergraph)),
            _ => Box::new(Edges::<16>::new(hypergraph)),
        };
        Self::in_form(form, 3 * hypergraph.len() * hypergraph.variables.div_ceil(64) / WORDS_PER_STEP)
    }

    fn in_form(form: Box<dyn Form + Send>, restoring: usize) -> Self {
        Transversals { form, piece: SHORTEST_PIECE.max(RESTORINGS_PER_PIECE * restoring) }
    }

    pub(crate) fn searcher(&self) -> Box<dyn Searcher + '_> {
        self.form.searcher()
    }

    /// The whole search, on this thread.
    pub(crate) fn for_each(&self, visit: &mut Visit, meter: &mut Meter) -> Result<(), Halt> {
        let (mut searcher, mut open) = (self.searcher(), vec![Task::default()]);
        while let Some(task) = open.pop() {
            let rest = searcher.run(&task, self.piece, visit);
            open.extend(rest.tasks.into_iter().rev());
            meter.tick(rest.steps)?;
        }
        Ok(())
    }

    /// The steps that the whole search takes, by Knuth's random probes, and the steps that they took. It is seldom
    /// too high. The probes end early once they have taken `effort` steps.
    pub(crate) fn estimate(&self, effort: usize) -> (f64, usize) {
        let (mut searcher, mut random) = (self.searcher(), Random::default());
        let (mut sum, mut spent, mut probes) = (0.0, 0, 0);
        while probes < PROBES && spent < effort {
            let (mut task, mut like_it) = (Task::default(), 1.0);
            loop {
                let rest = searcher.run(&task, 0, &mut |_, _| 0);
                (sum, spent) = (sum + like_it * (rest.steps - rest.restoring) as f64, spent + rest.steps);
                // The whole search has tried its first branch, and left the others last.
                let is_whole = task.branches.is_empty();
                let Some(mut next) = rest.tasks.into_iter().next_back().filter(|_| spent < effort) else { break };
                let chosen = random.below(next.branches.len());
                like_it *= (next.branches.len() + usize::from(is_whole && next.prefix.is_empty())) as f64;
                next.candidates.extend(next.branches.drain(..chosen));
                next.branches.truncate(1);
                task = next;
            }
            probes += 1;
        }
        (sum / probes as f64, spent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;

    #[test]
    fn both_forms_list_the_minimal_transversals_in_pieces_of_any_size() {
        for seed in 0..300 {
            let random = &mut Random::new(seed);
            let (spacing, cap) = ([1, 20, 100][random.below(3)], [u32::MAX, 3][random.below(2)]);
            let masks: Vec<usize> =
                (0..1 + random.below(12)).map(|_| (random.below(1 << 10) & random.below(1 << 10)).max(1)).collect();
            let meets = |set: usize| masks.iter().all(|mask| mask & set != 0);
            let members = |set: usize| (0..10).filter(move |bit| set >> bit & 1 == 1);
            let is_minimal = |&set: &usize| meets(set) && members(set).all(|bit| !meets(set ^ 1 << bit));
            let expected: Vec<usize> = (0..1 << 10).filter(is_minimal).filter(|set| set.count_ones() <= cap).collect();

            let edges = || masks.iter().map(|&mask| members(mask).map(move |bit| bit * spacing));
            let hypergraph = || Hypergraph::new(edges(), 10 * spacing as usize, cap);
            for mut search in [Transversals::dense(&hypergraph()), Transversals::sparse(hypergraph())] {
                search.piece = [0, 5, 1000][random.below(3)];
                let mut found = Vec::new();
                let mut keep = |prefix: &[u32], lasts: &[u32]| {
                    let set =
                        |last| prefix.iter().chain([last]).map(|variable| 1 << (variable / spacing)).sum::<usize>();
                    found.extend(lasts.iter().map(set));
                    1
                };
                search.for_each(&mut keep, &mut Meter::new(&Budget::default())).unwrap();
                found.sort_unstable();
                assert_eq!(found, expected, "seed {seed}");
            }
        }
    }
}
