//! Directed graphs over `0..n`, searched without recursion.

/// Each node's edges keep the order in which they were given.
#[derive(Debug)]
pub(crate) struct Graph {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

const UNSEEN: u32 = u32::MAX;

impl Graph {
    pub(crate) fn new(nodes: usize, mut edges: Vec<(u32, u32)>) -> Self {
        edges.sort_by_key(|&(from, _)| from);
        let mut starts = vec![0; nodes + 1];
        for &(from, _) in &edges {
            starts[from as usize + 1] += 1;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        Self { starts, targets: edges.into_iter().map(|(_, to)| to).collect() }
    }

    pub(crate) fn successors(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// Each node's strongly connected component, by Tarjan's algorithm.
    ///
    /// Components are numbered as the search finishes them, so no edge leads to a higher number.
    pub(crate) fn components(&self) -> Vec<u32> {
        let nodes = self.starts.len() - 1;
        let mut component = vec![UNSEEN; nodes];
        let mut lowest = vec![UNSEEN; nodes];
        let mut unfinished = Vec::new();
        let mut path = Vec::new();
        let mut finished = 0;
        for root in 0..nodes {
            let mut entering = (lowest[root] == UNSEEN).then_some(root);
            loop {
                // A node's place on `unfinished` serves as its number.
                if let Some(node) = entering.take() {
                    lowest[node] = unfinished.len() as u32;
                    path.push((node, unfinished.len(), self.successors(node as u32)));
                    unfinished.push(node);
                }
                let Some((node, place, remaining)) = path.last_mut() else { break };
                match remaining.first().map(|&next| next as usize) {
                    Some(next) if lowest[next] == UNSEEN => entering = Some(next),
                    Some(next) => {
                        if component[next] == UNSEEN {
                            lowest[*node] = lowest[*node].min(lowest[next]);
                        }
                        *remaining = &remaining[1..];
                    }
                    None => {
                        if lowest[*node] as usize == *place {
                            unfinished.drain(*place..).for_each(|member| component[member] = finished);
                            finished += 1;
                        }
                        path.pop();
                    }
                }
            }
        }
        component
    }
}
