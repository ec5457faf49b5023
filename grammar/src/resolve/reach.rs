//! Which files a file imports, directly or not, without a table of all pairs.
//!
//! Files in one import cycle share a rank, and ranks follow a depth-first search. What a file reaches is
//! then a few runs of ranks: one, along a chain or in a tree. (The interval labels of Agrawal, Borgida
//! and Jagadish.)

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashSet;

use crate::graph::Graph;
use crate::imports::Import;
use crate::source::FileId;

/// A rank that needs more runs stores none, and is searched on demand. That keeps memory linear.
const MOST_RUNS: usize = 64;

pub(super) struct Reach {
    ranks: Vec<u32>,
    /// Between ranks.
    graph: Graph,
    runs: Vec<Option<Vec<Range<u32>>>>,
}

impl Reach {
    pub(super) fn new(files: usize, imports: &[Import]) -> Self {
        let mut edges: Vec<_> = imports.iter().filter_map(|import| Some((import.from.0, import.target?.0))).collect();
        let between = |ranks: &[u32], edges: &[(u32, u32)]| {
            let edges = edges.iter().map(|&(from, to)| (ranks[from as usize], ranks[to as usize]));
            Graph::new(files, edges.filter(|(from, to)| from != to).collect())
        };

        // Searching the longest chain first keeps it in one run, in whatever order its files were imported.
        let ranks = Graph::new(files, edges.clone()).components();
        let graph = between(&ranks, &edges);
        let mut heights: Vec<u32> = Vec::with_capacity(files);
        for rank in 0..files as u32 {
            heights.push(graph.successors(rank).iter().map(|&next| heights[next as usize] + 1).max().unwrap_or(0));
        }
        edges.sort_by_key(|&(_, to)| Reverse(heights[ranks[to as usize] as usize]));

        let ranks = Graph::new(files, edges.clone()).components();
        let mut reach = Self { graph: between(&ranks, &edges), ranks, runs: Vec::with_capacity(files) };
        for rank in 0..files as u32 {
            let known: Option<Vec<_>> =
                reach.graph.successors(rank).iter().map(|&next| reach.runs[next as usize].as_deref()).collect();
            let runs =
                known.map(|known| merge(known.concat().into_iter().chain(std::iter::once(rank..rank + 1)).collect()));
            reach.runs.push(runs.filter(|runs| runs.len() <= MOST_RUNS));
        }
        reach
    }

    pub(super) fn rank(&self, file: FileId) -> u32 {
        self.ranks[file.index()]
    }

    /// The ranks of the file and of all that it imports, as sorted runs that do not touch.
    pub(super) fn runs(&self, file: FileId) -> Cow<'_, [Range<u32>]> {
        let start = self.rank(file);
        if let Some(runs) = &self.runs[start as usize] {
            return Cow::Borrowed(runs);
        }
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![start], HashSet::new());
        while let Some(rank) = pending.pop() {
            if let Some(runs) = &self.runs[rank as usize] {
                found.extend_from_slice(runs);
            } else {
                found.push(rank..rank + 1);
                pending.extend(self.graph.successors(rank).iter().filter(|&&next| seen.insert(next)));
            }
        }
        Cow::Owned(merge(found))
    }
}

fn merge(mut runs: Vec<Range<u32>>) -> Vec<Range<u32>> {
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    runs
}
