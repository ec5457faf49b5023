//! The sets of a family by total weight, then by size and then by members, each without a look at the later ones.
//!
//! Joining a set with another that it does not meet keeps this order, so each part need only supply its own first few.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Add;
use std::rc::Rc;

use hashbrown::HashMap;

use super::{SetFamilies, SetFamily, Shape};
use crate::budget::{Meter, Reservation};
use crate::error::Halt;
use crate::order::Order;

/// Sums must be exact, or the order would depend on how a set was put together.
pub(crate) trait Additive: Copy + Default + Ord + Add<Output = Self> {}

impl<W: Copy + Default + Ord + Add<Output = W>> Additive for W {}

/// What a set is sorted by before its members are compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key<W> {
    weight: W,
    size: u32,
    lowest: u32,
}

impl<W: Additive> Key<W> {
    fn of_empty_set() -> Self {
        Key { weight: W::default(), size: 0, lowest: u32::MAX }
    }

    fn of_member(member: u32, weights: &[W]) -> Self {
        Key { weight: weights[member as usize], size: 1, lowest: member }
    }

    fn joined(self, other: Self) -> Self {
        Key { weight: self.weight + other.weight, size: self.size + other.size, lowest: self.lowest.min(other.lowest) }
    }
}

type Keyed<W> = (Key<W>, Rc<[u32]>);

/// Members by weight, each with the key of the set of all up to it.
type Pool<W> = Vec<(u32, Key<W>)>;

/// Where a set comes from.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// Ranks in `factor` and in `with`.
    Joined(usize, usize),
    Without(usize),
    /// Of a pool by weight: the first so many, and those at these descending positions.
    Chosen(usize, Vec<usize>),
}

/// Until its set is fetched, the key is a lower bound, and it goes first among its like.
type Candidate<W> = Reverse<(Key<W>, Option<Rc<[u32]>>, Source)>;

struct Ranking<W> {
    sets: Vec<Keyed<W>>,
    candidates: BinaryHeap<Candidate<W>>,
}

pub(crate) struct Lightest<'f, W> {
    families: &'f SetFamilies,
    weights: &'f [W],
    /// By family: the key of its first set, if it has one.
    firsts: Vec<Option<Key<W>>>,
    pools: HashMap<(u32, u32), Pool<W>>,
    rankings: HashMap<SetFamily, Ranking<W>>,
    reservation: Reservation,
}

impl<'f, W: Additive> Lightest<'f, W> {
    /// `weights` is by member.
    pub(crate) fn new(
        families: &'f SetFamilies,
        root: SetFamily,
        weights: &'f [W],
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let bytes = (root.index() + 1) * size_of::<Option<Key<W>>>();
        meter.reserve(bytes)?;
        let (mut firsts, mut pools) = (vec![None::<Key<W>>; root.index() + 1], HashMap::new());
        for family in families.parts(root) {
            meter.tick(1)?;
            firsts[family.index()] = match families.shapes[family.index()] {
                Shape::None => None,
                Shape::EmptySet => Some(Key::of_empty_set()),
                Shape::Member(member) => Some(Key::of_member(member, weights)),
                Shape::Tally { .. } => super::only_counted(),
                Shape::Choose { count, start, end } => {
                    let pool =
                        pools.entry((start, end)).or_insert_with(|| by_weight(families.pooled(start, end), weights));
                    Some(pool[count as usize - 1].1)
                }
                Shape::Branch { factor, with, without } => {
                    let joined =
                        firsts[factor.index()].zip(firsts[with.index()]).map(|(left, right)| left.joined(right));
                    joined.into_iter().chain(firsts[without.index()]).min()
                }
            };
        }
        let reservation = Reservation::new(meter.budget(), bytes);
        Ok(Lightest { families, weights, firsts, pools, rankings: HashMap::new(), reservation })
    }

    /// The set of this rank, with its weight. `family` is the root or a part of it.
    pub(crate) fn nth(
        &mut self,
        family: SetFamily,
        rank: usize,
        meter: &mut Meter,
    ) -> Result<Option<(W, Vec<u32>)>, Halt> {
        Ok(self.keyed(family, rank, meter)?.map(|(key, set)| (key.weight, set.to_vec())))
    }

    fn keyed(&mut self, family: SetFamily, rank: usize, meter: &mut Meter) -> Result<Option<Keyed<W>>, Halt> {
        let Some(first) = self.firsts[family.index()] else { return Ok(None) };
        let shape = self.families.shapes[family.index()];
        let mut ranking = match shape {
            Shape::EmptySet => return Ok((rank == 0).then(|| (first, Rc::from([])))),
            Shape::Member(member) => return Ok((rank == 0).then(|| (first, Rc::from([member])))),
            _ => self.rankings.remove(&family).unwrap_or_else(|| self.start(shape, first)),
        };
        while ranking.sets.len() <= rank
            && let Some(Reverse((key, set, source))) = ranking.candidates.pop()
        {
            match set {
                Some(set) => {
                    let unfetched = |source| Reverse((key, None, source));
                    ranking.candidates.extend(successors(shape, source).into_iter().flatten().map(unfetched));
                    ranking.sets.push((key, set));
                }
                None => {
                    let Some((key, set)) = crate::deeper(|| self.fetch(shape, &source, meter))? else { continue };
                    self.reservation.grow(size_of::<Candidate<W>>() + size_of_val(&*set));
                    meter.tick(8 + set.len() / 4)?;
                    ranking.candidates.push(Reverse((key, Some(set), source)));
                }
            }
        }
        let set = ranking.sets.get(rank).cloned();
        self.rankings.insert(family, ranking);
        Ok(set)
    }

    fn start(&self, shape: Shape, first: Key<W>) -> Ranking<W> {
        let sources = match shape {
            Shape::Choose { count, .. } => [Some((first, Source::Chosen(count as usize, Vec::new()))), None],
            Shape::Branch { factor, with, without } => {
                let [factor, with, without] = [factor, with, without].map(|part| self.firsts[part.index()]);
                let joined = factor.zip(with).map(|(left, right)| (left.joined(right), Source::Joined(0, 0)));
                [joined, without.map(|key| (key, Source::Without(0)))]
            }
            _ => unreachable!("only a compound family is ranked"),
        };
        let candidates = sources.into_iter().flatten().map(|(key, source)| Reverse((key, None, source))).collect();
        Ranking { sets: Vec::new(), candidates }
    }

    fn fetch(&mut self, shape: Shape, source: &Source, meter: &mut Meter) -> Result<Option<Keyed<W>>, Halt> {
        let (key, mut set): (_, Vec<u32>) = match (shape, source) {
            (Shape::Branch { without, .. }, &Source::Without(rank)) => return self.keyed(without, rank, meter),
            (Shape::Branch { factor, with, .. }, &Source::Joined(left, right)) => {
                let Some((left, right)) = self.keyed(factor, left, meter)?.zip(self.keyed(with, right, meter)?) else {
                    return Ok(None);
                };
                (left.0.joined(right.0), [&left.1[..], &right.1[..]].concat())
            }
            (Shape::Choose { start, end, .. }, Source::Chosen(kept, moved)) => {
                let pool = &self.pools[&(start, end)];
                let set: Vec<u32> = (0..*kept).chain(moved.iter().copied()).map(|position| pool[position].0).collect();
                (
                    set.iter()
                        .map(|&member| Key::of_member(member, self.weights))
                        .fold(Key::of_empty_set(), Key::joined),
                    set,
                )
            }
            _ => unreachable!("a set comes from a family of another shape"),
        };
        // The stable sort merges runs.
        set.sort();
        Ok(Some((key, set.into())))
    }
}

fn by_weight<W: Additive>(members: &[u32], weights: &[W]) -> Pool<W> {
    let mut members = members.to_vec();
    members.order_by_key(|&member| weights[member as usize]);
    let so_far = |key: &mut Key<W>, member| {
        *key = key.joined(Key::of_member(member, weights));
        Some((member, *key))
    };
    members.into_iter().scan(Key::of_empty_set(), so_far).collect()
}

/// Each set but the first is the successor of one other, which comes before it.
fn successors(shape: Shape, source: Source) -> [Option<Source>; 2] {
    match (shape, source) {
        (_, Source::Joined(left, right)) => {
            [Some(Source::Joined(left, right + 1)), (right == 0).then_some(Source::Joined(left + 1, 0))]
        }
        (_, Source::Without(rank)) => [Some(Source::Without(rank + 1)), None],
        // The member that moved last takes one more step, or the one before it takes its first.
        (Shape::Choose { start, end, .. }, Source::Chosen(kept, moved)) => {
            let step = |kept, settled: &[usize], to: usize| {
                let is_free = to < settled.last().copied().unwrap_or((end - start) as usize);
                is_free.then(|| Source::Chosen(kept, [settled, &[to]].concat()))
            };
            let further = moved.split_last().and_then(|(last, settled)| step(kept, settled, last + 1));
            [further, kept.checked_sub(1).and_then(|fewer| step(fewer, &moved, kept))]
        }
        (_, Source::Chosen(..)) => unreachable!("members are chosen from a family that has no pool"),
    }
}
