//! The search for transversals with occurrence lists, for small edges and deep searches.
//!
//! Adding a variable touches only its own edges, in place, and taking it out undoes that.

use bitvec::vec::BitVec;

use super::hypergraph::{Hypergraph, Rest, Searcher, Task, Visit};

/// So many visits to an edge make a step.
const EDGES_PER_STEP: usize = 6;
/// The edge to branch on is the narrowest of this many, which are the smallest that are unmet.
const EDGES_COMPARED: usize = 16;

/// An edge's number is its rank by size.
pub(super) struct Occurrences {
    hypergraph: Hypergraph,
    /// Each edge's place in the hypergraph.
    places: Vec<u32>,
    /// For each variable, its edges.
    lists: Vec<Vec<u32>>,
}

impl Occurrences {
    pub(super) fn new(hypergraph: Hypergraph) -> Self {
        let mut ranked: Vec<u64> =
            (0..hypergraph.len()).map(|at| (hypergraph.edge(at).len() as u64) << 32 | at as u64).collect();
        ranked.sort_unstable();
        let places: Vec<u32> = ranked.into_iter().map(|entry| entry as u32).collect();
        let mut lists = vec![Vec::new(); hypergraph.variables];
        for (edge, &place) in places.iter().enumerate() {
            hypergraph.edge(place as usize).iter().for_each(|&variable| lists[variable as usize].push(edge as u32));
        }
        Occurrences { hypergraph, places, lists }
    }

    pub(super) fn searcher(&self) -> impl Searcher {
        let (edges, variables) = (self.places.len(), self.lists.len());
        Search {
            all: self,
            meetings: vec![Meeting::default(); edges],
            unmet: BitVec::repeat(true, edges),
            unmet_count: edges,
            critical: vec![0; variables],
            needless: 0,
            is_candidate: vec![false; variables],
            prefix: Vec::new(),
            work: 0,
            limit: 0,
            tasks: Vec::new(),
        }
    }
}

/// The variables of the prefix that are in one edge.
#[derive(Clone, Copy, Default)]
struct Meeting {
    count: u32,
    /// Their exclusive or, which names the one that meets the edge alone.
    mixed: u32,
}

struct Search<'o> {
    all: &'o Occurrences,
    meetings: Vec<Meeting>,
    unmet: BitVec,
    unmet_count: usize,
    /// For each variable, the number of its critical edges.
    critical: Vec<u32>,
    /// How many variables of the prefix have lost their last.
    needless: usize,
    is_candidate: Vec<bool>,
    prefix: Vec<u32>,
    /// In visits to an edge, as is `limit`.
    work: usize,
    limit: usize,
    tasks: Vec<Task>,
}

impl Searcher for Search<'_> {
    fn run(&mut self, task: &Task, steps: usize, visit: &mut Visit) -> Rest {
        task.prefix.iter().for_each(|&variable| self.add(variable));
        self.limit = steps.saturating_mul(EDGES_PER_STEP);
        self.is_candidate.fill(task.branches.is_empty());
        task.candidates.iter().for_each(|&variable| self.is_candidate[variable as usize] = true);
        let branches = if task.branches.is_empty() { self.narrowest(0).1 } else { task.branches.clone() };
        let restoring = std::mem::take(&mut self.work);
        self.branch(&branches, 0, visit);
        let steps = self.work / EDGES_PER_STEP;
        task.prefix.iter().for_each(|_| self.remove_last());
        self.work = 0;
        let restoring = 1 + (2 * restoring + self.is_candidate.len() * (1 + self.tasks.len()) / 2) / EDGES_PER_STEP;
        Rest { steps: steps + restoring, restoring, tasks: std::mem::take(&mut self.tasks) }
    }
}

impl Search<'_> {
    fn add(&mut self, variable: u32) {
        let (edges, unmet) = (&self.all.lists[variable as usize], self.unmet.as_raw_mut_slice());
        let mut own = 0;
        for &edge in edges {
            let meeting = &mut self.meetings[edge as usize];
            if meeting.count == 0 {
                unmet[(edge / usize::BITS) as usize] &= !(1 << (edge % usize::BITS));
                own += 1;
            } else if meeting.count == 1 {
                let critical = &mut self.critical[meeting.mixed as usize];
                *critical -= 1;
                self.needless += usize::from(*critical == 0);
            }
            *meeting = Meeting { count: meeting.count + 1, mixed: meeting.mixed ^ variable };
        }
        self.critical[variable as usize] = own;
        self.unmet_count -= own as usize;
        self.work += 2 + edges.len();
        self.prefix.push(variable);
    }

    fn remove_last(&mut self) {
        let variable = self.prefix.pop().expect("only what was added is removed");
        let (edges, unmet) = (&self.all.lists[variable as usize], self.unmet.as_raw_mut_slice());
        for &edge in edges {
            let meeting = &mut self.meetings[edge as usize];
            *meeting = Meeting { count: meeting.count - 1, mixed: meeting.mixed ^ variable };
            if meeting.count == 0 {
                unmet[(edge / usize::BITS) as usize] |= 1 << (edge % usize::BITS);
            } else if meeting.count == 1 {
                let critical = &mut self.critical[meeting.mixed as usize];
                self.needless -= usize::from(*critical == 0);
                *critical += 1;
            }
        }
        self.unmet_count += self.critical[variable as usize] as usize;
        self.work += 2 + edges.len();
    }

    /// The first unmet edge, given that none is before `from`, and the candidates to branch on.
    fn narrowest(&mut self, from: usize) -> (usize, Vec<u32>) {
        let (all, is_candidate) = (self.all, &self.is_candidate);
        let members = |edge: usize| all.hypergraph.edge(all.places[edge] as usize);
        let candidates =
            |edge: usize| members(edge).iter().copied().filter(|&variable| is_candidate[variable as usize]);
        let unmet =
            self.unmet[from..].iter_ones().map(|offset| from + offset).take(EDGES_COMPARED.min(self.unmet_count));
        let (mut first, mut last, mut best) = (usize::MAX, from, (usize::MAX, 0));
        for edge in unmet {
            (first, last, best) = (first.min(edge), edge, best.min((candidates(edge).count(), edge)));
            self.work += 2 + members(edge).len() / 4;
            if best.0 <= 1 {
                break;
            }
        }
        self.work += 8 + (last - from) / 256;
        (first, candidates(best.1).collect())
    }

    /// No edge before `from` is unmet. The branches are candidates afterwards.
    fn branch(&mut self, branches: &[u32], from: usize, visit: &mut Visit) {
        branches.iter().for_each(|&variable| self.is_candidate[variable as usize] = false);
        for (position, &variable) in branches.iter().enumerate() {
            if self.work > self.limit {
                self.postpone(&branches[position..]);
                break;
            }
            self.add(variable);
            if self.needless == 0 && self.unmet_count == 0 {
                self.work += EDGES_PER_STEP * visit(&self.prefix[..self.prefix.len() - 1], &[variable]);
            } else if self.needless == 0 && self.prefix.len() < self.all.hypergraph.cap {
                let (from, branches) = self.narrowest(from);
                crate::deeper(|| self.branch(&branches, from, visit));
            }
            self.remove_last();
            self.is_candidate[variable as usize] = true;
        }
        branches.iter().for_each(|&variable| self.is_candidate[variable as usize] = true);
    }

    #[cold]
    fn postpone(&mut self, branches: &[u32]) {
        let candidates = (0..).zip(&self.is_candidate).filter_map(|(variable, &is)| is.then_some(variable)).collect();
        self.tasks.push(Task { prefix: self.prefix.clone(), candidates, branches: branches.to_vec() });
    }
}
