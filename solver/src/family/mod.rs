//! Families of sets, held as a graph of unions and products. Every engine answers in this form, and every
//! count, list, filter and score is read from it.
//!
//! The two sides of a union share no set, and the two sides of a product share no member. So each set has
//! exactly one derivation, and counts simply add and multiply.

mod capped;
mod count;
mod cursor;
mod filter;
mod first;
mod lightest;
mod patterns;
mod rows;
mod score;
mod set_buffer;
mod trie;

use std::ops::Range;

pub use count::Counts;
pub(crate) use cursor::{Cursor, Subtotals};
pub(crate) use first::sort_sets;
pub(crate) use lightest::Lightest;
pub use patterns::Pattern;
pub(crate) use set_buffer::SetBuffer;
pub(crate) use trie::Trie;

use crate::budget::{Budget, Meter, Reservation};
use crate::error::Halt;
use crate::order::Order;

/// A family in its [`SetFamilies`]. Its parts are older than it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SetFamily(u32);

impl SetFamily {
    /// No set at all.
    pub(crate) const NONE: SetFamily = SetFamily(0);
    /// Just the empty set.
    pub(crate) const EMPTY_SET: SetFamily = SetFamily(1);

    /// Just the set of that one member.
    pub(crate) fn member(member: u32) -> SetFamily {
        SetFamily(member + 2)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    None,
    EmptySet,
    Member(u32),
    /// Each set of `factor` joined with each of `with`, and the sets of `without`.
    Branch {
        factor: SetFamily,
        with: SetFamily,
        without: SetFamily,
    },
    /// Any `count` of the ascending members `pool[start..end]`.
    Choose {
        count: u32,
        start: u32,
        end: u32,
    },
    /// Sets that were only counted, which is all that can be asked of them: `tallies[start..end]`, by size from the
    /// smallest on.
    Tally {
        start: u32,
        end: u32,
    },
}

/// The smallest size in a family that has no set.
pub(crate) const NO_SET: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct SetFamilies {
    members: u32,
    shapes: Vec<Shape>,
    /// The size and the lowest member of each family's first set.
    firsts: Vec<(u32, u32)>,
    pool: Vec<u32>,
    tallies: Vec<u128>,
    /// A family may lack all but its first so many sets.
    wanted: usize,
    reservation: Reservation,
}

impl SetFamilies {
    pub(crate) fn new(members: usize, budget: &Budget) -> Self {
        let members = members as u32;
        SetFamilies {
            members,
            shapes: [Shape::None, Shape::EmptySet].into_iter().chain((0..members).map(Shape::Member)).collect(),
            firsts: [(NO_SET, 0), (0, u32::MAX)].into_iter().chain((0..members).map(|member| (1, member))).collect(),
            pool: Vec::new(),
            tallies: Vec::new(),
            wanted: usize::MAX,
            reservation: Reservation::new(budget, 0),
        }
    }

    /// Says that only so many of the first sets will be asked for.
    pub(crate) fn for_first(self, wanted: usize) -> Self {
        SetFamilies { wanted: wanted.max(1), ..self }
    }

    #[inline]
    pub(crate) fn min_size(&self, family: SetFamily) -> u32 {
        self.first_of(family).0
    }

    #[inline]
    fn first_of(&self, family: SetFamily) -> (u32, u32) {
        self.firsts[family.index()]
    }

    #[inline]
    fn first_of_product(&self, left: SetFamily, right: SetFamily) -> (u32, u32) {
        let (left, right) = (self.first_of(left), self.first_of(right));
        (left.0 + right.0, left.1.min(right.1))
    }

    pub(crate) fn members(&self) -> usize {
        self.members as usize
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.shapes) + size_of_val(&*self.firsts) + size_of_val(&*self.pool)
    }

    #[inline]
    pub(crate) fn as_member(&self, family: SetFamily) -> Option<u32> {
        Some(family.0.wrapping_sub(2)).filter(|&member| member < self.members)
    }

    fn push(&mut self, shape: Shape, first: (u32, u32)) -> SetFamily {
        let family = SetFamily(u32::try_from(self.shapes.len()).expect("families have outgrown their 32-bit numbers"));
        self.shapes.push(shape);
        self.firsts.push(first);
        if self.reservation.is_counted() {
            self.count_bytes();
        }
        family
    }

    fn count_bytes(&mut self) {
        self.reservation.resize(self.bytes().next_multiple_of(4096));
    }

    pub(crate) fn branch(&mut self, factor: SetFamily, with: SetFamily, without: SetFamily) -> SetFamily {
        match (factor, with, without) {
            (SetFamily::NONE, _, _) | (_, SetFamily::NONE, _) => without,
            (only, SetFamily::EMPTY_SET, SetFamily::NONE) | (SetFamily::EMPTY_SET, only, SetFamily::NONE) => only,
            _ => {
                let first = self.first_of_product(factor, with).min(self.first_of(without));
                self.push(Shape::Branch { factor, with, without }, first)
            }
        }
    }

    /// A family of which only the number of sets of each size is known.
    pub(crate) fn tallied(&mut self, by_size: &[u128]) -> SetFamily {
        let Some(smallest) = by_size.iter().position(|&count| count > 0) else { return SetFamily::NONE };
        let start = self.tallies.len() as u32;
        self.tallies.extend_from_slice(&by_size[smallest..]);
        self.push(Shape::Tally { start, end: self.tallies.len() as u32 }, (smallest as u32, 0))
    }

    /// The number of families, for [`truncate`](Self::truncate).
    pub(crate) fn len(&self) -> usize {
        self.shapes.len()
    }

    /// Forgets the newer families, which must all be branches.
    pub(crate) fn truncate(&mut self, len: usize) {
        if len < self.len() {
            self.shapes.truncate(len);
            self.firsts.truncate(len);
            self.shapes.shrink_to_fit();
            self.firsts.shrink_to_fit();
            self.count_bytes();
        }
    }

    fn pool_of(&mut self, members: &[u32]) -> Range<u32> {
        self.pool.extend_from_slice(members);
        (self.pool.len() - members.len()) as u32..self.pool.len() as u32
    }

    fn choose_pooled(&mut self, count: usize, members: Range<u32>) -> SetFamily {
        match members.len() {
            _ if count == 0 => SetFamily::EMPTY_SET,
            size if size < count => SetFamily::NONE,
            1 => SetFamily::member(self.pool[members.start as usize]),
            _ => self.push(
                Shape::Choose { count: count as u32, start: members.start, end: members.end },
                (count as u32, self.pool[members.start as usize]),
            ),
        }
    }

    /// The minimal sets that hold a set of each of `count` of the `parts`: antichains with no member in common.
    pub(crate) fn choose(&mut self, count: usize, parts: &[SetFamily], meter: &mut Meter) -> Result<SetFamily, Halt> {
        let count = count.saturating_sub(parts.iter().filter(|&&part| part == SetFamily::EMPTY_SET).count());
        let mut parts: Vec<SetFamily> = parts.iter().copied().filter(|&part| part > SetFamily::EMPTY_SET).collect();
        parts.order_by_key(|&part| self.first_of(part));
        // A set that takes a later part could swap it for any of `wanted` earlier ones, and come sooner.
        parts.truncate(count.saturating_add(self.wanted - 1));
        let members: Vec<u32> = parts.iter().filter_map(|&part| self.as_member(part)).collect();
        debug_assert!(members.is_sorted_by(|a, b| a < b), "two parts share a member");
        let members = self.pool_of(&members);
        let mut others: Vec<SetFamily> = parts.iter().copied().filter(|part| part.0 >= self.members + 2).collect();
        meter.tick(parts.len())?;
        if count > members.len() + others.len() {
            return Ok(SetFamily::NONE);
        }
        if count == members.len() + others.len() {
            others.insert(0, self.choose_pooled(members.len(), members));
            return Ok(self.product(&others));
        }
        // `ways[j]` takes j of the members and of the other parts so far.
        let fewest = count.saturating_sub(others.len());
        let mut ways = vec![SetFamily::NONE; count + 1];
        for (taken, way) in ways.iter_mut().enumerate().skip(fewest) {
            *way = self.choose_pooled(taken, members.clone());
        }
        for (done, &part) in others.iter().rev().enumerate() {
            let needed = (count + done + 1).saturating_sub(others.len()).max(1)..=count.min(members.len() + done + 1);
            for taken in needed.rev() {
                meter.tick(1)?;
                ways[taken] = self.branch(part, ways[taken - 1], ways[taken]);
            }
        }
        Ok(ways[count])
    }

    /// Balanced, so that the work on the sets of a long product is not quadratic.
    fn product(&mut self, factors: &[SetFamily]) -> SetFamily {
        match factors {
            [] => SetFamily::EMPTY_SET,
            [only] => *only,
            _ => {
                let (left, right) = factors.split_at(factors.len() / 2);
                let (left, right) = (self.product(left), self.product(right));
                self.branch(left, right, SetFamily::NONE)
            }
        }
    }

    /// The families that `root` is made of, itself included, parts first.
    fn parts(&self, root: SetFamily) -> Vec<SetFamily> {
        let mut used = vec![false; root.index() + 1];
        used[root.index()] = true;
        let mut parts = Vec::new();
        for index in (0..used.len()).rev() {
            if used[index] {
                parts.push(SetFamily(index as u32));
                if let Shape::Branch { factor, with, without } = self.shapes[index] {
                    [factor, with, without].into_iter().for_each(|part| used[part.index()] = true);
                }
            }
        }
        parts.reverse();
        parts
    }

    fn sides(&self, family: SetFamily) -> Option<[SetFamily; 3]> {
        if let Shape::Branch { factor, with, without } = self.shapes[family.index()] {
            Some([factor, with, without])
        } else {
            None
        }
    }

    /// For each family up to the last of `parts`, how often they read it.
    fn readers(&self, parts: &[SetFamily]) -> Vec<u32> {
        let mut readers = vec![0; parts.last().map_or(0, |last| last.index() + 1)];
        parts.iter().filter_map(|&part| self.sides(part)).flatten().for_each(|side| readers[side.index()] += 1);
        readers
    }

    fn pooled(&self, start: u32, end: u32) -> &[u32] {
        &self.pool[start as usize..end as usize]
    }
}

#[track_caller]
fn only_counted() -> ! {
    unreachable!("the sets of a family that was only counted are asked for")
}
