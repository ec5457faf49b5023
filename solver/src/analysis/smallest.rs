//! The first sets of a family that is too hard to build whole.

use std::cell::{OnceCell, RefCell};

use authlens_grammar::model::ActorId;

use super::search::{ALLOWANCE, Listing, Search};
use crate::budget::Meter;
use crate::engine::bounded;
use crate::engine::sat::{self, Enumeration};
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily, Trie, sort_sets};
use crate::plan::{Engine, Goal, Plan, Way, first_to_finish};
use crate::reduce::{Module, Quantifier, simplify};

/// Enough for most families, so that no other way is tried.
const FIRST_TURN: u64 = 1 << 16;
/// For each node and edge, what reducing a circuit takes.
const STEPS_TO_REDUCE: u64 = 16;

impl Search {
    /// A few minimal sets, found cheaply, to show if the budget runs out before the smallest are known.
    pub(super) fn any_few(&self, limit: usize, sets: &mut Vec<Vec<u32>>, meter: &mut Meter) -> Result<(), Halt> {
        if limit == 0 || self.plan.quantifier == Quantifier::Forall && self.circuit.reads_state(self.root) {
            return Ok(());
        }
        let mut found = Enumeration::new(self.circuit.clone(), self.root);
        let searched = meter.within(ALLOWANCE / 16, |meter| {
            while sets.len() < limit && found.find_next(meter)? {
                sets.extend(found.sets.last().filter(|set| self.passes(set)).cloned());
            }
            Ok(())
        });
        sort_sets(sets);
        searched.map(drop)
    }

    /// The first set, by size and then by members. Nothing is counted.
    pub(super) fn first_set(&self, meter: &mut Meter) -> Result<Option<Vec<ActorId>>, Halt> {
        let mut sets = Vec::new();
        self.race_for_first(1, &mut sets, meter)?;
        Ok(sets.first().map(|set| self.actors(set)))
    }

    /// `sets` keeps the best answer so far.
    pub(super) fn smallest(
        &self,
        limit: usize,
        listing: &mut Listing,
        sets: &mut Vec<Vec<u32>>,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        self.race_for_first(limit, sets, meter)?;
        if sets.len() < limit { self.summarise_list(sets, listing, meter) } else { Ok(()) }
    }

    fn race_for_first(&self, limit: usize, sets: &mut Vec<Vec<u32>>, meter: &mut Meter) -> Result<(), Halt> {
        if limit == 0 {
            return Ok(());
        }
        let (Plan { engine, quantifier, cap }, sets) = (self.plan, RefCell::new(sets));
        let up_to = |cap: u32, meter: &mut Meter| {
            let ((families, family), mut found) =
                (self.solve(Plan { cap, ..self.plan }, Goal::First(limit), meter)?, Vec::new());
            families.first(family, limit, cap, None, &mut found, meter).map(|()| found)
        };
        let mut whole = |meter: &mut Meter| up_to(cap, meter).map(|found| **sets.borrow_mut() = found);
        let mut size = 0;
        let mut by_size = |meter: &mut Meter| loop {
            let found = up_to(size, meter)?;
            if found.len() == limit || size >= cap.min(self.members.len() as u32) {
                **sets.borrow_mut() = found;
                return Ok(());
            }
            offer(&mut sets.borrow_mut(), found);
            size += 1;
        };
        let simplified = OnceCell::new();
        let one_by_one = |by_sat: bool, meter: &mut Meter| {
            if simplified.get().is_none() {
                let mut circuit = self.circuit.read_as::<Module>().clone();
                let root = simplify(&mut circuit, self.root, quantifier, meter)?;
                simplified.get_or_init(|| (circuit, root));
            }
            let (circuit, root) = simplified.get().expect("it was just set");
            let mut found = Vec::new();
            let take = &mut |set: Vec<u32>| {
                found.extend(self.passes(&set).then_some(set));
                found.len() < limit
            };
            let searched = match by_sat || circuit.reads_state(*root) {
                true => sat::smallest_sets(circuit.read_as(), *root, quantifier, cap, meter, take),
                false => bounded::smallest_sets(circuit.read_as(), *root, cap, meter, take),
            };
            if searched.is_ok() {
                **sets.borrow_mut() = found
            } else {
                offer(&mut sets.borrow_mut(), found)
            }
            searched
        };
        let (mut by_bounds, mut by_sat) =
            (|meter: &mut Meter| one_by_one(false, meter), |meter: &mut Meter| one_by_one(true, meter));
        let unless_sat = f64::from(engine != Engine::Sat);
        let ways = &mut [
            Way::new("first sets: from all", 1.0, &mut whole),
            Way::new("first sets: size by size", unless_sat, &mut by_size),
            Way::new("first sets: branch and bound", unless_sat / 2.0, &mut by_bounds),
            Way::new("first sets: sat", 1.0 / 2.0, &mut by_sat),
        ];
        first_to_finish(ways, FIRST_TURN + STEPS_TO_REDUCE * self.circuit.size() as u64, meter)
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
    sort_sets(sets);
    sets.dedup();
    sets.truncate(len);
}
