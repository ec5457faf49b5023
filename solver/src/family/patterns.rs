//! Groups a family's sets by how many of each class they hold.

use std::cmp::Reverse;

use authlens_grammar::model::ClassId;
use hashbrown::HashMap;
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
    pub count: BigUint,
}

type Profile = Vec<(ClassId, u32)>;
type Profiles = HashMap<Profile, BigUint>;

fn size(profile: &Profile) -> u32 {
    profile.iter().map(|part| part.1).sum()
}

/// Sums up ascending entries by class.
fn profile(entries: &[(ClassId, u32)]) -> Profile {
    entries.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum())).collect()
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
            self.profiles_by_parts(root, cap, classes, limit, meter)?
        };
        Ok(profiles.map(|profiles| {
            let mut patterns: Vec<Pattern> =
                profiles.into_iter().map(|(members, count)| Pattern { members, count }).collect();
            patterns.sort_by_cached_key(|p| {
                (size(&p.members), p.members.iter().map(|&(c, n)| (c, Reverse(n))).collect::<Vec<_>>())
            });
            patterns
        }))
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
            *profiles.entry(profile(&entries)).or_default() += 1u32;
        }
        Ok(profiles)
    }

    fn profiles_by_parts(
        &self,
        root: SetFamily,
        cap: u32,
        classes: &[ClassId],
        limit: usize,
        meter: &mut Meter,
    ) -> Result<Option<Profiles>, Halt> {
        let around = self.fewest_around(root);
        let single = |profile: Profile, count: BigUint| Profiles::from([(profile, count)]);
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
                Shape::EmptySet => Some(single(Vec::new(), 1u32.into())),
                Shape::Member(member) => Some(single(vec![(classes[member as usize], 1)], 1u32.into())),
                Shape::Branch { factor, with, without } => {
                    let own = (readers[without.index()] == 1).then(|| known.remove(&without)).flatten();
                    let mut sum = own.unwrap_or_else(|| known[&without].clone());
                    sum.retain(|profile, _| size(profile) <= room);
                    join(sum, &known[&factor], &known[&with], 0..=room, limit, meter)?
                }
                Shape::Choose { count, start, end } => {
                    let entries: Profile =
                        self.pooled(start, end).iter().map(|&member| (classes[member as usize], 1)).collect();
                    choices(count, &profile(&entries), limit, meter)?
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

/// The ways to take `count` members from classes of these sizes.
fn choices(count: u32, pool: &[(ClassId, u32)], limit: usize, meter: &mut Meter) -> Result<Option<Profiles>, Halt> {
    fn within(
        count: (u32, u32),
        pool: &[(ClassId, u32)],
        limit: usize,
        meter: &mut Meter,
    ) -> Result<Option<Profiles>, Halt> {
        let (fewest, most) = count;
        if let [(class, members)] = *pool {
            let profile = |taken| if taken == 0 { Vec::new() } else { vec![(class, taken)] };
            let ways = (fewest..=most.min(members)).map(|taken| Ok((profile(taken), binomial(members, taken, meter)?)));
            return ways.collect::<Result<_, _>>().map(Some);
        }
        let (left, right) = pool.split_at(pool.len() / 2);
        let mut half = |own, other: &[(ClassId, u32)]| {
            within((fewest.saturating_sub(other.iter().map(|c| c.1).sum()), most), own, limit, meter)
        };
        let Some(lefts) = half(left, right)? else { return Ok(None) };
        let Some(rights) = half(right, left)? else { return Ok(None) };
        join(Profiles::new(), &lefts, &rights, fewest..=most, limit, meter)
    }
    within((count, count), pool, limit, meter)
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
    let mut rights: Vec<_> = rights.iter().map(|(profile, count)| (size(profile), profile, count)).collect();
    rights.order_by_key(|right| right.0);
    meter.tick(8 * (sum.len() + rights.len()))?;
    // Sorted, so that the steps spent before giving up do not depend on the hash order.
    let mut lefts: Vec<_> = lefts.iter().collect();
    lefts.order();
    for (left, left_count) in lefts {
        let own = size(left);
        let from = rights.partition_point(|right| own + right.0 < *sizes.start());
        let fitting = &rights[from..rights.partition_point(|right| own + right.0 <= *sizes.end()).max(from)];
        meter.tick(16 * fitting.len())?;
        for &(_, right, right_count) in fitting {
            let mut entries = [&left[..], right].concat();
            entries.order();
            *sum.entry(profile(&entries)).or_default() += left_count * right_count;
        }
        if sum.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(sum))
}
