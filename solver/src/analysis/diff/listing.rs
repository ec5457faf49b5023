//! Chooses the gains to show. Whether there is one is decided at any cost; the rest has an allowance of work.

use super::Limit;
use super::finder::{Find, Finder};
use super::question::Question;
use super::{Sample, Samples};
use crate::budget::Meter;
use crate::circuit::Position;
use crate::error::{Error, Halt};
use crate::order::Order;

/// For each coalition that is asked for: about a twentieth of a second.
const STEPS_EACH: u64 = 2_000_000;

impl Question {
    pub(super) fn first(&self, meter: &mut Meter) -> Result<Option<Sample>, Error> {
        let mut finder = Finder::new(self, meter)?;
        finder.next(None, meter)?.map(|find| self.first_sample(&finder, &find, meter)).transpose()
    }

    fn first_sample(&self, finder: &Finder, find: &Find, meter: &mut Meter) -> Result<Sample, Error> {
        let first = coalitions(finder, find).next().unwrap_or_else(|| unreachable!("a find stands for no coalition"));
        self.sample(&first, &find.values, meter)
    }

    /// `samples` is true whenever this ends, also by an error.
    pub(super) fn list(
        &self,
        Limit { listed: limit, max_size }: Limit,
        samples: &mut Samples,
        meter: &mut Meter,
    ) -> Result<(), Error> {
        samples.has_more = None;
        let mut finder = Finder::new(self, meter)?;
        max_size.map_or(Ok(()), |size| finder.keep_to(size, meter))?;
        let Some(first) = finder.next(None, meter)? else {
            samples.has_more = Some(false);
            return Ok(());
        };
        let sample = self.first_sample(&finder, &first, meter)?;
        if limit == 0 {
            samples.has_more = Some(true);
            return Ok(());
        }
        samples.listed.push(sample);

        let mut finds = vec![first];
        let allowance = STEPS_EACH.saturating_mul((limit as u64).saturating_add(1));
        let finished = meter.within(allowance, |meter| find_smallest(&mut finder, &mut finds, limit, meter))?;

        // Among coalitions of one size, each find gets a turn before any gets a second.
        let mut candidates = Vec::new();
        for (position, find) in finds.iter().enumerate() {
            for (turn, members) in coalitions(&finder, find).take(limit.saturating_add(1)).enumerate() {
                meter.tick(8 + members.len())?;
                candidates.push((members.len(), turn, members, position));
            }
        }
        let has_more = if candidates.len() > limit { Some(true) } else { finished.map(|()| false) };
        candidates.order();
        let sample = |(_, _, members, position): &(_, _, Vec<Position>, usize)| {
            self.sample(members, &finds[*position].values, meter)
        };
        let mut listed = candidates.iter().take(limit).map(sample).collect::<Result<Vec<_>, _>>()?;
        listed.order_by(|a, b| (a.members.len(), &a.members).cmp(&(b.members.len(), &b.members)));
        *samples = Samples { listed, has_more };
        Ok(())
    }
}

/// Extends `finds` until it holds them all, or more than `limit` with the `limit` smallest among them.
fn find_smallest(finder: &mut Finder, finds: &mut Vec<Find>, limit: usize, meter: &mut Meter) -> Result<(), Halt> {
    finds.iter().try_for_each(|find| finder.exclude(find, meter))?;
    while let Some(find) = finder.next((finds.len() > limit).then(|| finds[limit - 1].size()), meter)? {
        let position = finds.partition_point(|earlier| earlier.size() <= find.size());
        finds.insert(position, find);
        finder.exclude(&finds[position], meter)?;
        finds.truncate(limit.saturating_add(1));
    }
    Ok(())
}

/// The coalitions that a find stands for, each ascending.
fn coalitions<'a>(finder: &'a Finder, find: &'a Find) -> impl Iterator<Item = Vec<Position>> + 'a {
    let classes = || find.picks.iter().map(|&(class, _)| &finder.classes[class]);
    let first: Vec<Vec<usize>> = find.picks.iter().map(|&(_, count)| (0..count).collect()).collect();
    let following = move |choices: &Vec<Vec<usize>>| {
        let mut choices = choices.clone();
        let moved = choices.iter_mut().zip(classes()).rev().any(|(choice, class)| advance(choice, class.len()));
        moved.then_some(choices)
    };
    std::iter::successors(Some(first), following).map(move |choices| {
        let chosen = choices.iter().zip(classes()).flat_map(|(choice, class)| choice.iter().map(|&at| class[at]));
        let mut members: Vec<Position> = chosen.collect();
        members.order();
        members
    })
}

/// Steps to the next ascending choice from `0..size`. After the last, returns to the first and says `false`.
fn advance(choice: &mut [usize], size: usize) -> bool {
    let movable = (0..choice.len()).rfind(|&at| choice[at] + choice.len() - at < size);
    let (from, start) = movable.map_or((0, 0), |at| (at, choice[at] + 1));
    choice[from..].iter_mut().zip(start..).for_each(|(slot, value)| *slot = value);
    movable.is_some()
}
