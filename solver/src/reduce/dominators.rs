//! The dominator tree of a cone: a node's ancestors are the gates on every path to it from the root.

use crate::circuit::Node;

/// Skew-binary jump pointers find an ancestor in logarithmic time.
pub(super) struct Dominators {
    /// The root is its own.
    pub(super) parent: Vec<usize>,
    jump: Vec<usize>,
    pub(super) depth: Vec<u32>,
}

impl Dominators {
    const UNREAD: usize = usize::MAX;

    /// `reads` gives what each node of the cone reads. Vertices from `nodes` up to `vertices` read nothing.
    pub(super) fn new<I: Iterator<Item = usize>>(
        cone: &[Node],
        nodes: usize,
        vertices: usize,
        reads: impl Fn(Node) -> I,
    ) -> Self {
        let mut tree =
            Dominators { parent: vec![Self::UNREAD; vertices], jump: vec![0; vertices], depth: vec![0; vertices] };
        for &node in cone.iter().rev() {
            tree.settle(node.index());
            reads(node).for_each(|read| tree.add_reader(read, node.index()));
        }
        (nodes..vertices).for_each(|vertex| tree.settle(vertex));
        tree
    }

    fn add_reader(&mut self, vertex: usize, reader: usize) {
        let known = self.parent[vertex];
        self.parent[vertex] = if known == Self::UNREAD { reader } else { self.common_ancestor(known, reader) };
    }

    /// Fixes the place of a vertex whose readers have all been added.
    fn settle(&mut self, vertex: usize) {
        let parent = self.parent[vertex];
        if parent == Self::UNREAD {
            (self.parent[vertex], self.jump[vertex]) = (vertex, vertex);
            return;
        }
        let (once, twice) = (self.jump[parent], self.jump[self.jump[parent]]);
        let evenly_spaced = self.depth[parent] - self.depth[once] == self.depth[once] - self.depth[twice];
        self.jump[vertex] = if evenly_spaced { twice } else { parent };
        self.depth[vertex] = self.depth[parent] + 1;
    }

    pub(super) fn ancestor(&self, mut vertex: usize, depth: u32) -> usize {
        while self.depth[vertex] > depth {
            vertex = if self.depth[self.jump[vertex]] >= depth { self.jump[vertex] } else { self.parent[vertex] };
        }
        vertex
    }

    fn common_ancestor(&self, a: usize, b: usize) -> usize {
        let depth = self.depth[a].min(self.depth[b]);
        let (mut a, mut b) = (self.ancestor(a, depth), self.ancestor(b, depth));
        while a != b {
            let up = if self.jump[a] == self.jump[b] { &self.parent } else { &self.jump };
            (a, b) = (up[a], up[b]);
        }
        a
    }
}
