//! Groups a family's sets by how many of each class they hold.

use std::cmp::Reverse;

use authlens_grammar::model::ClassId;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use num_bigint::BigUint;

use super::count::binomial;
use super::{Counts, Cursor, NO_SET, SetFamilies, SetFamily, Shape};
use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// In declaration order.
    pub members: Vec<(ClassId, u32)>,
    /// `None` for infinitely many.
    pub count: Option<BigUint>,
}

impl Pattern {
    /// The counts of ordered patterns, summed by size.
    pub(crate) fn by_size(patterns: &[Pattern]) -> Vec<(usize, Option<BigUint>)> {
        let sum =
            |alike: &[Pattern]| (size(&alike[0].members) as usize, alike.iter().map(|it| it.count.as_ref()).sum());
        patterns.chunk_by(|a, b| size(&a.members) == size(&b.members)).map(sum).collect()
    }
}

/// The sets of one profile.
#[derive(Clone)]
struct Sets {
    /// `None` for infinitely many.
    count: Option<BigUint>,
    /// The first of them, if examples are wanted.
    example: Vec<u32>,
}

type Profile = Vec<(ClassId, u32)>;
type Profiles = HashMap<Profile, Sets>;
/// A pattern, and one of its sets.
type Example = (Pattern, Vec<u32>);

/// How sets are grouped, and into how many patterns at most.
#[derive(Clone, Copy)]
struct Grouping<'g> {
    classes: &'g [ClassId],
    /// If examples are wanted: whether each member stands for any number of others.
    unnamed: Option<&'g [bool]>,
    limit: usize,
}

fn size(profile: &Profile) -> u32 {
    profile.iter().map(|part| part.1).sum()
}

/// Sums up ascending entries by class.
fn profile(entries: &[(ClassId, u32)]) -> Profile {
    entries.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum())).collect()
}

fn add(profiles: &mut Profiles, profile: Profile, more: Sets) {
    match profiles.entry(profile) {
        Entry::Vacant(entry) => _ = entry.insert(more),
        Entry::Occupied(mut entry) => {
            let sets = entry.get_mut();
            sets.count = sets.count.take().zip(more.count).map(|(some, more)| some + more);
            if more.example < sets.example {
                sets.example = more.example;
            }
        }
    }
}

/// In the order of their first sets.
fn ordered(profiles: Profiles) -> Vec<Example> {
    let each = profiles.into_iter().map(|(members, Sets { count, example })| (Pattern { members, count }, example));
    let mut patterns: Vec<Example> = each.collect();
    patterns.sort_by_cached_key(|(p, _)| {
        (size(&p.members), p.members.iter().map(|&(c, n)| (c, Reverse(n))).collect::<Vec<_>>())
    });
    patterns
}

impl SetFamilies {
    /// The patterns of the sets within `cap`, in the order of their first sets. `None`: there are more than `limit`.
    /// `classes` gives each member's class, and is ascending.
    pub(crate) fn patterns(
        &self,
        root: SetFamily,
        cap: u32,
        counts: &Counts,
        classes: &[ClassId],
        limit: usize,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Pattern>>, Halt> {
        let each_set_is_a_pattern = classes.is_sorted_by(|a, b| a < b);
        let worth_listing =
            if each_set_is_a_pattern { limit } else { (self.shapes.len() - self.members as usize).saturating_mul(8) };
        let profiles = if counts.total <= worth_listing.min(limit).into() {
            Some(self.profiles_by_listing(root, cap, classes, meter)?)
        } else if each_set_is_a_pattern {
            None
        } else {
            self.profiles_by_parts(root, cap, Grouping { classes, unnamed: None, limit }, meter)?
        };
        Ok(profiles.map(|profiles| ordered(profiles).into_iter().map(|(pattern, _)| pattern).collect()))
    }

    /// Like [`Self::patterns`], each with its first set. A set with an `unnamed` member stands for infinitely many.
    pub(crate) fn patterns_with_examples(
        &self,
        root: SetFamily,
        cap: u32,
        (classes, unnamed): (&[ClassId], &[bool]),
        limit: usize,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Example>>, Halt> {
        Ok(self.profiles_by_parts(root, cap, Grouping { classes, unnamed: Some(unnamed), limit }, meter)?.map(ordered))
    }

    fn profiles_by_listing(
        &self,
        root: SetFamily,
        cap: u32,
        classes: &[ClassId],
        meter: &mut Meter,
    ) -> Result<Profiles, Halt> {
        let mut profiles = Profiles::new();
        let mut cursor = Cursor::new(self, cap);
        cursor.start(self, [root]);
        while let Some(set) = cursor.next(self) {
            meter.tick(8 + set.len())?;
            let entries: Profile = set.iter().map(|&member| (classes[member as usize], 1)).collect();
            add(&mut profiles, profile(&entries), Sets { count: Some(1u32.into()), example: Vec::new() });
        }
        Ok(profiles)
    }

    fn profiles_by_parts(
        &self,
        root: SetFamily,
        cap: u32,
        grouping: Grouping,
        meter: &mut Meter,
    ) -> Result<Option<Profiles>, Halt> {
        let around = self.fewest_around(root);
        let mut known: HashMap<SetFamily, Profiles> = HashMap::new();
        let parts = self.parts(root);
        let mut readers = self.readers(&parts);
        for family in parts {
            // Only what fits in a set of the root is kept, so no part has more patterns than the root has.
            let Some(room) =
                cap.checked_sub(around[family.index()]).filter(|&room| self.min_size(family) <= room.min(NO_SET - 1))
            else {
                known.insert(family, Profiles::new());
                continue;
            };
            let profiles = match self.shapes[family.index()] {
                Shape::Tally { .. } => super::only_counted(),
                Shape::None => Some(Profiles::new()),
                Shape::EmptySet => Some(Profiles::from([grouping.of_one_class(&[], 0, meter)?])),
                Shape::Member(member) => Some(Profiles::from([grouping.of_one_class(&[member], 1, meter)?])),
                Shape::Branch { factor, with, without } => {
                    let own = (readers[without.index()] == 1).then(|| known.remove(&without)).flatten();
                    let mut sum = own.unwrap_or_else(|| known[&without].clone());
                    sum.retain(|profile, _| size(profile) <= room);
                    join(sum, &known[&factor], &known[&with], 0..=room, grouping.limit, meter)?
                }
                Shape::Choose { count, start, end } => {
                    let class = |member: &u32| grouping.classes[*member as usize];
                    let pool: Vec<&[u32]> = self.pooled(start, end).chunk_by(|a, b| class(a) == class(b)).collect();
                    grouping.choices((count, count), &pool, meter)?
                }
            };
            let Some(profiles) = profiles else { return Ok(None) };
            known.insert(family, profiles);
            for part in self.sides(family).into_iter().flatten() {
                readers[part.index()] -= 1;
                if readers[part.index()] == 0 {
                    known.remove(&part);
                }
            }
        }
        Ok(Some(known.remove(&root).expect("a family is one of its own parts")))
    }
}

impl Grouping<'_> {
    /// The ways to take so many of these members, who are of one class.
    fn of_one_class(self, members: &[u32], taken: u32, meter: &mut Meter) -> Result<(Profile, Sets), Halt> {
        let profile = members.first().filter(|_| taken > 0).map(|&first| (self.classes[first as usize], taken));
        let is_infinite =
            self.unnamed.is_some_and(|unnamed| taken > 0 && members.iter().any(|&it| unnamed[it as usize]));
        let count = (!is_infinite).then(|| binomial(members.len() as u32, taken, meter)).transpose()?;
        let example = self.unnamed.map(|_| members[..taken as usize].to_vec()).unwrap_or_default();
        meter.tick(example.len() / 16)?;
        Ok((Vec::from_iter(profile), Sets { count, example }))
    }

    /// The ways to take from `fewest` to `most` members from these classes.
    fn choices(self, (fewest, most): (u32, u32), pool: &[&[u32]], meter: &mut Meter) -> Result<Option<Profiles>, Halt> {
        if let [members] = *pool {
            let ways = (fewest..=most.min(members.len() as u32)).map(|taken| self.of_one_class(members, taken, meter));
            return ways.collect::<Result<_, _>>().map(Some);
        }
        let (left, right) = pool.split_at(pool.len() / 2);
        let mut half = |own, other: &[&[u32]]| {
            self.choices((fewest.saturating_sub(other.iter().map(|class| class.len() as u32).sum()), most), own, meter)
        };
        let Some(lefts) = half(left, right)? else { return Ok(None) };
        let Some(rights) = half(right, left)? else { return Ok(None) };
        join(Profiles::new(), &lefts, &rights, fewest..=most, self.limit, meter)
    }
}

/// Adds to `sum` each join of a left and a right profile that has one of the `sizes`.
fn join(
    mut sum: Profiles,
    lefts: &Profiles,
    rights: &Profiles,
    sizes: std::ops::RangeInclusive<u32>,
    limit: usize,
    meter: &mut Meter,
) -> Result<Option<Profiles>, Halt> {
    let mut rights: Vec<_> = rights.iter().map(|(profile, sets)| (size(profile), profile, sets)).collect();
    rights.order_by_key(|right| right.0);
    meter.tick(8 * (sum.len() + rights.len()))?;
    // Sorted, so that the steps spent before giving up do not depend on the hash order.
    let mut lefts: Vec<_> = lefts.iter().collect();
    lefts.order_by_key(|left| left.0);
    for (left, left_sets) in lefts {
        let own = size(left);
        let from = rights.partition_point(|right| own + right.0 < *sizes.start());
        let fitting = &rights[from..rights.partition_point(|right| own + right.0 <= *sizes.end()).max(from)];
        meter.tick(16 * fitting.len())?;
        for &(_, right, right_sets) in fitting {
            let mut entries = [&left[..], right].concat();
            entries.order();
            let count = left_sets.count.as_ref().zip(right_sets.count.as_ref()).map(|(left, right)| left * right);
            let mut example = [&left_sets.example[..], &right_sets.example].concat();
            example.order();
            meter.tick(example.len() / 16)?;
            add(&mut sum, profile(&entries), Sets { count, example });
        }
        if sum.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(sum))
}
