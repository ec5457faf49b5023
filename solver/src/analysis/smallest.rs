//! The first sets of a family that is too hard to build whole.

use super::search::{ALLOWANCE, Listing, Search};
use crate::budget::Meter;
use crate::engine::sat;
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily, Trie};
use crate::order::Order;
use crate::plan::{Engine, Plan};
use crate::reduce::Quantifier;

impl Search {
    /// A few minimal sets, found cheaply, to show if the budget runs out before the smallest are known.
    pub(super) fn any_few(&self, limit: usize, sets: &mut Vec<Vec<u32>>, meter: &mut Meter) -> Result<(), Halt> {
        if limit == 0 || self.plan.quantifier == Quantifier::Forall && self.circuit.reads_state(self.root) {
            return Ok(());
        }
        let take = |set: Vec<u32>| {
            sets.extend(self.passes(&set).then_some(set));
            sets.len() < limit
        };
        let searched =
            meter.within(ALLOWANCE / 16, |meter| sat::some_minimal_sets(&self.circuit, self.root, meter, take));
        sets.order_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        searched.map(drop)
    }

    /// Takes turns, each longer than the last, between building the sets up to a size and searching for
    /// them one by one. `sets` keeps the best answer so far.
    pub(super) fn smallest(
        &self,
        limit: usize,
        listing: &mut Listing,
        sets: &mut Vec<Vec<u32>>,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let largest = self.plan.cap.min(self.members.len() as u32);
        let mut size = 0;
        let mut turn = ALLOWANCE / 8;
        loop {
            let deepen = |meter: &mut Meter| loop {
                let (families, family) = self.solve(Plan { cap: size, ..self.plan }, meter)?;
                let mut found = Vec::new();
                families.first(family, limit, size, None, &mut found, meter)?;
                if found.len() == limit || size == largest {
                    return Ok(found);
                }
                offer(sets, found);
                size += 1;
            };
            let mut answer = if self.plan.engine == Engine::Sat { None } else { meter.within(turn, deepen)? };
            if answer.is_none() {
                answer = self.one_by_one(limit, turn, sets, meter)?;
            }
            if answer.is_none() && turn > ALLOWANCE {
                answer = meter.within(turn, |meter| {
                    let ((families, family), mut found) = (self.solve(self.plan, meter)?, Vec::new());
                    families.first(family, limit, self.plan.cap, None, &mut found, meter).map(|()| found)
                })?;
            }
            if let Some(found) = answer {
                *sets = found;
                return if sets.len() < limit { self.summarise_list(sets, listing, meter) } else { Ok(()) };
            }
            turn = turn.saturating_mul(3);
        }
    }

    fn one_by_one(
        &self,
        limit: usize,
        turn: u64,
        sets: &mut Vec<Vec<u32>>,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Vec<u32>>>, Halt> {
        let mut found = Vec::new();
        let take = |set: Vec<u32>| {
            found.extend((found.len() < limit && self.passes(&set)).then_some(set));
            found.len() < limit
        };
        let finished = self.plan.smallest_first(&self.circuit, self.root, turn, meter, take);
        offer(sets, found.clone());
        Ok(finished?.then_some(found))
    }

    /// A list that fell short of its limit holds every set, and so gives the count after all.
    fn summarise_list(&self, sets: &[Vec<u32>], listing: &mut Listing, meter: &mut Meter) -> Result<(), Halt> {
        let (mut families, mut trie) = (SetFamilies::new(self.members.len(), &self.budget), Trie::new());
        for set in sets {
            trie.add(&mut families, &set.iter().copied().map(SetFamily::member).collect::<Vec<_>>());
        }
        let family = trie.finish(&mut families);
        self.summarise(&families, family, listing, meter)
    }
}

/// Puts the first few sets ahead of those known so far, and keeps the longer list's length.
fn offer(sets: &mut Vec<Vec<u32>>, first: Vec<Vec<u32>>) {
    let len = sets.len().max(first.len());
    sets.extend(first);
    sets.order_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    sets.dedup();
    sets.truncate(len);
}
