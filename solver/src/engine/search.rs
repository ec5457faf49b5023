//! The minimal sets of a conjunction of choices, by the search for transversals. It wins where they are too irregular
//! for a diagram.

use super::core::{Core, flat_members};
use crate::bitset::{Hypergraph, Task, Transversals};
use crate::budget::Meter;
use crate::circuit::Numbered;
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily, Trie};
use crate::parallel::{Worker, Worklist};

/// Whether the core is a conjunction of choices among variables that are each a class.
pub(crate) fn is_hypergraph(core: &Core) -> bool {
    core.is_conjunction() && core.variables.is_sorted_by(|a, b| a.class < b.class) && core.has_two_levels()
}

/// Each set that it finds stands for the product of its variables' factors.
pub(crate) struct Search {
    pub(crate) transversals: Transversals,
    pub(crate) factors: Vec<SetFamily>,
    /// If the sets are only counted: the size and the number of the sets of each factor.
    weights: Option<Vec<(u32, u64)>>,
    work: Worklist<Task, Piece>,
    by_size: Vec<u128>,
    trie: Trie,
}

/// What one piece of the search finds.
#[derive(Default)]
struct Piece {
    steps: usize,
    by_size: Vec<u128>,
    /// Runs of sets: the length of a prefix and the number of last variables, and then those two lists.
    sets: Vec<u32>,
}

impl Search {
    /// With `only_counts`, the family may have nothing but its counts.
    pub(crate) fn new(core: &Core, only_counts: bool, families: &SetFamilies) -> Self {
        let circuit = core.circuit;
        let variables =
            |edge| flat_members(circuit, edge).iter().filter_map(|&node| circuit.as_member(node)).map(Numbered::number);
        let hypergraph =
            Hypergraph::new(circuit.operands(core.root).iter().map(variables), core.variables.len(), core.cap);
        let factors: Vec<SetFamily> = core.variables.iter().map(|variable| variable.factor).collect();
        let fits = |weights: &Vec<(u32, u64)>| {
            weights.iter().try_fold(1u64, |all, weight| all.checked_mul(weight.1)).is_some()
        };
        Search {
            transversals: Transversals::new(hypergraph),
            weights: only_counts.then(|| families.uniform(&factors)).flatten().filter(fits),
            factors,
            work: Worklist::new(Task::default()),
            by_size: Vec::new(),
            trie: Trie::new(),
        }
    }

    /// Whether what it finds takes room among the families.
    pub(crate) fn stores(&self) -> bool {
        self.weights.is_none()
    }

    /// After a halt, it goes on where it was.
    pub(crate) fn run(&mut self, families: &mut SetFamilies, meter: &mut Meter) -> Result<(), Halt> {
        let Search { transversals, factors, weights, work, by_size, trie } = self;
        let (transversals, weights) = (&*transversals, weights.as_deref());
        let worker = || -> Worker<Task, Piece> {
            let mut searcher = transversals.searcher();
            let is_plain = weights.is_some_and(|weights| weights.iter().all(|&weight| weight == (1, 1)));
            Box::new(move |task| {
                let mut piece = Piece::default();
                let rest = searcher.run(&task, transversals.piece, &mut |prefix, lasts| match weights {
                    Some(_) if is_plain => piece.count(prefix.len() + 1, lasts.len() as u64),
                    Some(weights) => piece.weigh(prefix, lasts, weights),
                    None => piece.keep(prefix, lasts),
                });
                (Piece { steps: rest.steps, ..piece }, rest.tasks)
            })
        };
        let mut set = Vec::new();
        work.drain(meter.budget().threads(), &worker, &mut |piece| {
            by_size.resize(by_size.len().max(piece.by_size.len()), 0);
            by_size.iter_mut().zip(piece.by_size).for_each(|(sum, count)| *sum += count);
            let mut runs = &piece.sets[..];
            while let [prefix, lasts, rest @ ..] = runs {
                let (prefix, rest) = rest.split_at(*prefix as usize);
                let (lasts, rest) = rest.split_at(*lasts as usize);
                set.clear();
                set.extend(prefix.iter().map(|&variable| factors[variable as usize]));
                for &last in lasts {
                    set.truncate(prefix.len());
                    set.push(factors[last as usize]);
                    trie.add(families, &set);
                }
                runs = rest;
            }
            meter.tick(piece.steps)
        })
    }

    pub(crate) fn finish(self, families: &mut SetFamilies) -> SetFamily {
        if self.stores() { self.trie.finish(families) } else { families.tallied(&self.by_size) }
    }
}

/// Each gives the steps that it stands for.
impl Piece {
    #[inline]
    fn count(&mut self, size: usize, sets: u64) -> usize {
        if self.by_size.len() <= size {
            self.by_size.resize(size + 1, 0);
        }
        self.by_size[size] += u128::from(sets);
        0
    }

    fn weigh(&mut self, prefix: &[u32], lasts: &[u32], weights: &[(u32, u64)]) -> usize {
        let join = |(size, sets): (u32, u64), &variable: &u32| {
            let (more, ways) = weights[variable as usize];
            (size + more, sets * ways)
        };
        let prefix = prefix.iter().fold((0, 1), join);
        for (size, sets) in lasts.iter().map(|last| join(prefix, last)) {
            self.count(size as usize, sets);
        }
        lasts.len() / 4
    }

    fn keep(&mut self, prefix: &[u32], lasts: &[u32]) -> usize {
        self.sets.extend([prefix.len() as u32, lasts.len() as u32]);
        self.sets.extend_from_slice(prefix);
        self.sets.extend_from_slice(lasts);
        lasts.len()
    }
}
