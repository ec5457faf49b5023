//! A hypergraph, and the pieces into which the search for its minimal transversals is cut.
//!
//! A transversal meets every edge. The search is MMCS (Murakami and Uno): add a variable from an unmet edge, while
//! each variable that is in keeps a *critical* edge that it alone meets.

/// One or more edges, none of them empty.
pub(crate) struct Hypergraph {
    pub(super) variables: usize,
    /// The variables of all edges in a row, and where each edge starts.
    members: Vec<u32>,
    starts: Vec<usize>,
    /// Sets of more variables are not looked for.
    pub(super) cap: usize,
}

impl Hypergraph {
    pub(crate) fn new(edges: impl Iterator<Item = impl Iterator<Item = u32>>, variables: usize, cap: u32) -> Self {
        let mut hypergraph = Hypergraph { variables, members: Vec::new(), starts: vec![0], cap: cap as usize };
        for edge in edges {
            hypergraph.members.extend(edge);
            hypergraph.starts.push(hypergraph.members.len());
        }
        debug_assert!(hypergraph.len() > 0 && hypergraph.starts.is_sorted_by(|a, b| a < b), "an edge is empty");
        hypergraph
    }

    /// The number of edges.
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The sum of the edges' sizes.
    pub(crate) fn size(&self) -> usize {
        self.members.len()
    }

    pub(super) fn edge(&self, edge: usize) -> &[u32] {
        &self.members[self.starts[edge]..self.starts[edge + 1]]
    }
}

/// A node of the search, with the branches that are still to be tried there.
#[derive(Clone, Default)]
pub(crate) struct Task {
    pub(super) prefix: Vec<u32>,
    /// What a set may hold besides the prefix, its branch, and the branches before that one.
    pub(super) candidates: Vec<u32>,
    /// There is none only in the task of the whole search, which is the default.
    pub(super) branches: Vec<u32>,
}

/// Takes a set for each of the second list: that variable with the first list, which is in the order of the search.
/// Returns the steps that it took.
pub(crate) type Visit<'v> = dyn FnMut(&[u32], &[u32]) -> usize + 'v;

/// What a piece of work on a task has spent, and has left.
#[derive(Default)]
pub(crate) struct Rest {
    pub(crate) steps: usize,
    /// The part of them that went to getting back to the task's place.
    pub(super) restoring: usize,
    /// In the order of the search.
    pub(crate) tasks: Vec<Task>,
}

/// One thread's state of a search.
pub(crate) trait Searcher {
    /// Tries one branch of the task, and more until `steps` are spent.
    fn run(&mut self, task: &Task, steps: usize, visit: &mut Visit) -> Rest;
}
