//! The first sets of a family, by size and then by their members, without looking at the others.
//!
//! Joining a set with another that it does not meet keeps this order, so each part need only supply its own
//! first few (lazy k-best, after Huang and Chiang).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use hashbrown::HashMap;
use num_bigint::BigUint;

use super::{Counts, Cursor, SetFamilies, SetFamily, Shape};
use crate::budget::{Meter, Reservation};
use crate::error::Halt;
use crate::order::Order;

type Set = Rc<[u32]>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// Ranks in `factor` and in `with`.
    Joined(usize, usize),
    Without(usize),
}

/// A size and a lowest member. Until its set is fetched they are a lower bound, and it goes first among its like.
type Candidate = Reverse<((u32, u32), Option<Set>, Source)>;

#[derive(Default)]
struct Ranking {
    sets: Vec<Set>,
    candidates: BinaryHeap<Candidate>,
}

impl SetFamilies {
    /// Up to `limit` sets of at most `cap` members. `counts` only helps to pick the method.
    pub(crate) fn first(
        &self,
        root: SetFamily,
        limit: usize,
        cap: u32,
        counts: Option<&Counts>,
        found: &mut Vec<Vec<u32>>,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let mut reservation = Reservation::new(meter.budget(), 0);
        if let Some(size) = counts.and_then(|counts| size_worth_sorting(counts, limit)) {
            let mut cursor = Cursor::new(self, size);
            cursor.start(self, [root]);
            while let Some(set) = cursor.next(self) {
                found.push(set.to_vec());
                reservation.grow(size_of::<Vec<u32>>() + size_of_val(set));
                let went_on = meter.tick(16).and_then(|()| leave_room_to_show(found, limit, meter));
                went_on.inspect_err(|_| found.truncate(limit))?;
            }
            sort_sets(found);
            found.truncate(limit);
            return Ok(());
        }
        let mut ranker = Ranker { families: self, rankings: HashMap::new(), reservation, meter };
        for rank in 0..limit {
            match ranker.nth(root, rank)? {
                Some(set) if set.len() <= cap as usize => found.push(set.to_vec()),
                _ => break,
            }
            leave_room_to_show(found, limit, ranker.meter)?;
        }
        Ok(())
    }
}

/// Listed sets get witnesses and become text, which takes several times their own memory. That must fit too.
fn leave_room_to_show(found: &[Vec<u32>], limit: usize, meter: &Meter) -> Result<(), Halt> {
    const SETS_BETWEEN_CHECKS: usize = 1 << 10;
    const BYTES_PER_SET: usize = 192;
    const BYTES_PER_MEMBER: usize = 24;
    match found.last().filter(|_| found.len().is_multiple_of(SETS_BETWEEN_CHECKS)) {
        Some(last) => meter.reserve(found.len().min(limit) * (BYTES_PER_SET + BYTES_PER_MEMBER * last.len())),
        None => Ok(()),
    }
}

/// By size, and then by members.
pub(crate) fn sort_sets(sets: &mut [Vec<u32>]) {
    sets.order_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
}

/// The size up to which there are enough sets, if they are not many more than that.
fn size_worth_sorting(counts: &Counts, limit: usize) -> Option<u32> {
    let mut sets = BigUint::ZERO;
    let enough = counts.by_size.iter().find(|(_, count)| {
        sets += count;
        sets >= limit.into()
    });
    let (size, _) = enough.or(counts.by_size.last())?;
    (sets <= limit.saturating_mul(4).into()).then_some(*size as u32)
}

struct Ranker<'r, 'b> {
    families: &'r SetFamilies,
    rankings: HashMap<SetFamily, Ranking>,
    reservation: Reservation,
    meter: &'r mut Meter<'b>,
}

impl Ranker<'_, '_> {
    fn nth(&mut self, family: SetFamily, rank: usize) -> Result<Option<Set>, Halt> {
        let families = self.families;
        let mut ranking = match families.shapes[family.index()] {
            Shape::None => return Ok(None),
            Shape::Tally { .. } => super::only_counted(),
            Shape::EmptySet => return Ok((rank == 0).then(|| Set::from([]))),
            Shape::Member(member) => return Ok((rank == 0).then(|| Set::from([member]))),
            Shape::Choose { .. } | Shape::Branch { .. } => self.rankings.remove(&family).unwrap_or_default(),
        };
        while ranking.sets.len() <= rank {
            let next = match families.shapes[family.index()] {
                Shape::Choose { count, start, end } => {
                    next_choice(families.pooled(start, end), count as usize, ranking.sets.last())
                }
                Shape::Branch { factor, with, without } => {
                    crate::deeper(|| self.next_of_branch(&mut ranking, factor, with, without))?
                }
                Shape::None | Shape::EmptySet | Shape::Member(_) | Shape::Tally { .. } => {
                    unreachable!("only a compound family is ranked")
                }
            };
            let Some(next) = next else { break };
            self.reservation.grow(size_of::<Candidate>() + size_of_val(&*next));
            self.meter.tick(8 + next.len() / 8)?;
            ranking.sets.push(next);
        }
        let set = ranking.sets.get(rank).cloned();
        self.rankings.insert(family, ranking);
        Ok(set)
    }

    fn next_of_branch(
        &mut self,
        ranking: &mut Ranking,
        factor: SetFamily,
        with: SetFamily,
        without: SetFamily,
    ) -> Result<Option<Set>, Halt> {
        let Ranking { sets, candidates } = ranking;
        if sets.is_empty() {
            let joined = self.families.first_of_product(factor, with);
            candidates.push(Reverse((joined, None, Source::Joined(0, 0))));
            candidates.push(Reverse((self.families.first_of(without), None, Source::Without(0))));
        }
        while let Some(Reverse((bound, set, source))) = candidates.pop() {
            if set.is_some() {
                let successors = match source {
                    Source::Joined(left, right) => {
                        [Some(Source::Joined(left, right + 1)), (right == 0).then_some(Source::Joined(left + 1, 0))]
                    }
                    Source::Without(rank) => [Some(Source::Without(rank + 1)), None],
                };
                candidates.extend(successors.into_iter().flatten().map(|source| Reverse((bound, None, source))));
                return Ok(set);
            }
            let fetched = match source {
                Source::Without(rank) => self.nth(without, rank)?,
                Source::Joined(left, right) => {
                    self.nth(factor, left)?.zip(self.nth(with, right)?).map(|(left, right)| {
                        let mut joined = [&left[..], &right[..]].concat();
                        // The stable sort merges the two runs.
                        joined.sort();
                        Set::from(joined)
                    })
                }
            };
            candidates.extend(fetched.map(|set| {
                Reverse(((set.len() as u32, set.first().map_or(u32::MAX, |&first| first)), Some(set), source))
            }));
        }
        Ok(None)
    }
}

/// The `count` of `members` that come after `previous`.
fn next_choice(members: &[u32], count: usize, previous: Option<&Set>) -> Option<Set> {
    let Some(previous) = previous else { return Some(members[..count].into()) };
    let last = &members[members.len() - count..];
    let moved = (0..count).rfind(|&position| previous[position] != last[position])?;
    let from = members.partition_point(|&member| member <= previous[moved]);
    Some(previous[..moved].iter().chain(&members[from..][..count - moved]).copied().collect())
}
