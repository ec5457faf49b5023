//! Drops the sets that hold another, through an index that spares comparing all pairs.

use super::bits::Bits;
use crate::budget::Meter;
use crate::error::Halt;

/// Scanning this many sets is quicker than descending further.
const BUCKET: usize = 32;
const SAMPLE: usize = 12;

/// A run of sets, split by one variable at each level. The regions stand in depth-first order.
struct Region<const WORDS: usize> {
    /// What all its sets hold. A set without that has no subset here.
    common: Bits<WORDS>,
    min_size: u32,
    /// The next region that is not inside this one. A bucket has nothing inside.
    after: u32,
    start: u32,
    end: u32,
}

struct SubsetIndex<const WORDS: usize> {
    sets: Vec<Bits<WORDS>>,
    regions: Vec<Region<WORDS>>,
}

impl<const WORDS: usize> SubsetIndex<WORDS> {
    /// The sets must be distinct.
    fn new(sets: Vec<Bits<WORDS>>, meter: &mut Meter) -> Result<Self, Halt> {
        let mut index = SubsetIndex { sets, regions: Vec::new() };
        index.split(0, index.sets.len(), &mut vec![0; WORDS * 64], meter)?;
        Ok(index)
    }

    fn split(&mut self, start: usize, end: usize, tally: &mut [u8], meter: &mut Meter) -> Result<(), Halt> {
        meter.tick(4 + (end - start) * WORDS / 8)?;
        let sets = &mut self.sets[start..end];
        let (common, seen) =
            sets.iter().fold((Bits::FULL, Bits::EMPTY), |(common, seen), &set| (common & set, seen | set));
        let own = self.regions.len();
        self.regions.push(Region { common, min_size: 0, after: 0, start: start as u32, end: end as u32 });
        let varying = seen - common;
        self.regions[own].min_size = if sets.len() <= BUCKET || varying.is_empty() {
            sets.iter().map(Bits::len).min().unwrap_or(u32::MAX)
        } else {
            // The variable that a sample finds in nearest to half of the sets.
            let sample =
                || sets.iter().step_by(sets.len() / SAMPLE).take(SAMPLE).flat_map(|&set| (set & varying).iter());
            sample().for_each(|variable| tally[variable as usize] += 1);
            let balance = |&variable: &u32| tally[variable as usize].abs_diff(SAMPLE as u8 / 2);
            let pivot = varying.iter().min_by_key(balance).expect("some variable varies");
            sample().for_each(|variable| tally[variable as usize] = 0);

            let mut middle = 0;
            for position in 0..sets.len() {
                let goes_first = !sets[position].contains(pivot);
                sets.swap(middle, position);
                middle += usize::from(goes_first);
            }
            let mut min_size = u32::MAX;
            for (from, to) in [(start, start + middle), (start + middle, end)] {
                let half = self.regions.len();
                crate::deeper(|| self.split(from, to, tally, meter))?;
                min_size = min_size.min(self.regions[half].min_size);
            }
            min_size
        };
        self.regions[own].after = self.regions.len() as u32;
        Ok(())
    }

    #[inline(always)]
    fn has_proper_subset(&self, set: &Bits<WORDS>, meter: &mut Meter) -> Result<bool, Halt> {
        let size = set.len();
        let (mut next, mut work, mut found) = (0, 0, false);
        while let (Some(region), false) = (self.regions.get(next), found) {
            work += 2;
            next += 1;
            if region.min_size >= size || !region.common.is_subset(set) {
                next = region.after as usize;
            } else if region.after as usize == next {
                let bucket = &self.sets[region.start as usize..region.end as usize];
                work += bucket.len() / 2;
                // Without an early exit, the scan has no branch and runs on vectors.
                found = bucket.iter().fold(false, |found, other| found | other.is_proper_subset(set));
            }
        }
        meter.tick(1 + work * WORDS / 16)?;
        Ok(found)
    }
}

/// Compiled once, whatever the processor.
#[inline(never)]
fn sort<const WORDS: usize>(sets: &mut [Bits<WORDS>]) {
    sets.sort_unstable();
}

/// The sets that hold no other. Compiled once more for processors with 256-bit vectors.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn minimal<const WORDS: usize>(
    mut sets: Vec<Bits<WORDS>>,
    meter: &mut Meter,
) -> Result<Vec<Bits<WORDS>>, Halt> {
    meter.tick(4 + sets.len() * 2)?;
    meter.reserve(size_of_val(&*sets))?;
    sort(&mut sets);
    sets.dedup();
    let index = SubsetIndex::new(sets, meter)?;
    let mut kept = Vec::new();
    for set in &index.sets {
        if !index.has_proper_subset(set, meter)? {
            kept.push(*set);
        }
    }
    Ok(kept)
}
