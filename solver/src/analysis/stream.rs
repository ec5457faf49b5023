//! Every set of a search, written out as it is found.

use authlens_grammar::model::ActorId;

use super::search::{Listing, Search};
use crate::bitset::Task;
use crate::budget::{Budget, Meter};
use crate::engine::search;
use crate::error::{Halt, Stopped};
use crate::family::{Counts, Cursor, SetBuffer, SetFamilies, SetFamily, Subtotals};
use crate::parallel::{Producer, Worker, Worklist, in_turns};
use crate::plan::{Goal, Solution};

/// About how many members a thread writes in one turn.
const MEMBERS_PER_TURN: u32 = 1 << 17;
/// A search is rendered on several threads if none of its sets stands for more than this many.
const MOST_SETS_PER_TRANSVERSAL: u64 = 1 << 12;

/// Appends one set to a buffer, on any thread. Its members are ascending positions in [`Search::members`].
pub type Render<'r> = dyn Fn(&[u32], &mut Vec<u8>) + Sync + 'r;

impl Search {
    /// `write` gets the rendered sets in a fixed order, and returns `false` to end.
    pub fn stream(&self, render: &Render, write: &mut dyn FnMut(&[u8]) -> bool) -> Listing {
        self.expect_closed();
        let mut listing = Listing::default();
        let halt = self.write_all(render, write, &mut listing).err();
        listing.stopped = halt.filter(|&halt| halt != Halt::Closed).map(Halt::expect_stopped);
        listing
    }

    fn write_all(
        &self,
        render: &Render,
        write: &mut dyn FnMut(&[u8]) -> bool,
        listing: &mut Listing,
    ) -> Result<(), Halt> {
        let meter = &mut Meter::new(&self.budget);
        let Solution { families, family, search } = self.solution(self.plan, Goal::Stream, meter)?;
        let writer = || Writer::new(&families, self.plan.cap, render);
        let tallies = self.budget.timed("list", || match &search {
            Some(search) if families.product_total(&search.factors) <= MOST_SETS_PER_TRANSVERSAL => {
                write_in_pieces(search, &writer, write, meter)
            }
            Some(search) => in_turns(1, |producer| writer().search(search, producer, &self.budget), write),
            None => {
                let subtotals = families.subtotals(family);
                let turn = u64::from(MEMBERS_PER_TURN.div_ceil(subtotals.largest_set.max(1)));
                let worth_sharing = self.plan.cap == u32::MAX && subtotals.total() > 4 * turn;
                let producers = if worth_sharing { self.budget.threads() } else { 1 };
                in_turns(producers, |producer| writer().family(family, &subtotals, turn, producer, &self.budget), write)
            }
        })?;
        let total = |size: usize| tallies.iter().filter_map(|tally| tally.get(size)).sum::<u64>();
        listing.counts = Some(Counts::new((0..=self.members.len()).map(|size| (size, total(size)))));
        listing.complete = true;
        if self.classes.is_some() { self.summarise(&families, family, listing, meter) } else { Ok(()) }
    }

    /// The sets one at a time, in an unspecified order.
    pub fn iter(&self) -> Result<Sets, Stopped> {
        self.expect_closed();
        let solved = self.solve(self.plan, Goal::Anything, &mut Meter::new(&self.budget));
        let (families, family) = solved.map_err(Halt::expect_stopped)?;
        let mut cursor = Cursor::new(&families, self.plan.cap);
        cursor.start(&families, [family]);
        Ok(Sets { families, cursor, members: self.members.clone() })
    }
}

pub struct Sets {
    families: SetFamilies,
    cursor: Cursor,
    members: Vec<ActorId>,
}

impl Iterator for Sets {
    type Item = Vec<ActorId>;

    fn next(&mut self) -> Option<Vec<ActorId>> {
        Some(self.cursor.next(&self.families)?.iter().map(|&member| self.members[member as usize]).collect())
    }
}

/// Each thread renders the pieces of the search that it does.
fn write_in_pieces<'a>(
    search: &'a search::Search,
    writer: &(dyn Fn() -> Writer<'a> + Sync),
    write: &mut dyn FnMut(&[u8]) -> bool,
    meter: &mut Meter,
) -> Result<Vec<Vec<u64>>, Halt> {
    let worker = || -> Worker<'a, Task, (Vec<u8>, Vec<u64>, usize)> {
        let (mut searcher, mut writer, mut room) = (search.transversals.searcher(), writer(), 0);
        let members = writer.plain_members(&search.factors);
        Box::new(move |task| {
            let mut out = Vec::with_capacity(room);
            let rest = searcher.run(&task, search.transversals.piece, &mut |prefix, lasts| match &members {
                Some(members) => writer.put_plain(members, prefix, lasts, &mut out),
                None => lasts.iter().map(|&last| writer.put_product(&search.factors, prefix, last, &mut out)).sum(),
            });
            room = out.len().min(1 << 16);
            ((out, std::mem::take(&mut writer.by_size), rest.steps), rest.tasks)
        })
    };
    let mut by_size = Vec::new();
    Worklist::new(Task::default()).drain(meter.budget().threads(), &worker, &mut |(bytes, counts, steps)| {
        by_size.resize(by_size.len().max(counts.len()), 0);
        by_size.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        if bytes.is_empty() || write(&bytes) { meter.tick(steps) } else { Err(Halt::Closed) }
    })?;
    Ok(vec![by_size])
}

/// One thread's share of the output.
struct Writer<'a> {
    families: &'a SetFamilies,
    cursor: Cursor,
    cap: u32,
    render: &'a Render<'a>,
    set: SetBuffer,
    by_size: Vec<u64>,
}

#[inline(always)]
fn tally(by_size: &mut Vec<u64>, size: usize, sets: usize) {
    if by_size.len() <= size {
        by_size.resize(size + 1, 0);
    }
    by_size[size] += sets as u64;
}

impl<'a> Writer<'a> {
    fn new(families: &'a SetFamilies, cap: u32, render: &'a Render<'a>) -> Self {
        let set = SetBuffer::new(families.members());
        Writer { families, cursor: Cursor::new(families, cap), cap, render, set, by_size: Vec::new() }
    }

    /// Writes up to `most` of the cursor's sets, and says whether it may have more.
    fn pour(&mut self, most: u64, producer: &mut Producer, meter: &mut Meter) -> Result<bool, Halt> {
        for _ in 0..most {
            let Some(set) = self.cursor.next(self.families) else { return Ok(false) };
            (self.render)(set, &mut producer.buffer);
            tally(&mut self.by_size, set.len(), 1);
            meter.tick(1 + set.len() / 16)?;
            producer.pass_on_if_full()?;
        }
        Ok(true)
    }

    fn family(
        mut self,
        family: SetFamily,
        subtotals: &Subtotals,
        turn: u64,
        producer: &mut Producer,
        budget: &Budget,
    ) -> Result<Vec<u64>, Halt> {
        let (meter, others) = (&mut Meter::new(budget), producer.producers as u64 - 1);
        self.cursor.start(self.families, [family]);
        self.cursor.skip(self.families, subtotals, producer.index as u64 * turn);
        while self.pour(turn, producer, meter)? {
            producer.end_turn()?;
            self.cursor.skip(self.families, subtotals, others * turn);
        }
        Ok(self.by_size)
    }

    /// For a search whose sets each stand for too many to hold.
    fn search(mut self, search: &search::Search, producer: &mut Producer, budget: &Budget) -> Result<Vec<u64>, Halt> {
        let (meter, mut searcher, mut open) =
            (&mut Meter::new(budget), search.transversals.searcher(), vec![Task::default()]);
        while let Some(task) = open.pop() {
            let mut written = Ok(true);
            let rest = searcher.run(&task, search.transversals.piece, &mut |prefix, lasts| {
                for &last in lasts {
                    self.start_product(&search.factors, prefix, last);
                    written = written.and_then(|_| self.pour(u64::MAX, producer, meter));
                }
                lasts.len()
            });
            written.and_then(|_| meter.tick(rest.steps))?;
            open.extend(rest.tasks.into_iter().rev());
        }
        Ok(self.by_size)
    }

    fn start_product(&mut self, factors: &[SetFamily], prefix: &[u32], last: u32) {
        self.cursor.start(self.families, prefix.iter().chain([&last]).map(|&variable| factors[variable as usize]));
    }

    /// Gives the steps that it took, as does [`put_plain`](Self::put_plain).
    fn put_product(&mut self, factors: &[SetFamily], prefix: &[u32], last: u32, out: &mut Vec<u8>) -> usize {
        self.start_product(factors, prefix, last);
        let mut steps = 2;
        while let Some(set) = self.cursor.next(self.families) {
            (self.render)(set, out);
            tally(&mut self.by_size, set.len(), 1);
            steps += 1 + set.len() / 16;
        }
        steps
    }

    /// What each variable stands for, if each is just a member.
    fn plain_members(&self, factors: &[SetFamily]) -> Option<Vec<u32>> {
        factors.iter().map(|&factor| self.families.as_member(factor)).collect()
    }

    #[inline]
    fn put_plain(&mut self, members: &[u32], prefix: &[u32], lasts: &[u32], out: &mut Vec<u8>) -> usize {
        /// Up to this size, ranking by counting beats sorting, since it has no branch to mispredict.
        const SHORT: usize = 16;
        if prefix.len() >= self.cap as usize {
            return 0;
        }
        self.set.reset(|sorted| {
            let mut chosen = [u32::MAX; SHORT];
            let given = prefix.iter().map(|&variable| members[variable as usize]);
            if prefix.len() <= SHORT {
                chosen.iter_mut().zip(given).for_each(|(slot, member)| *slot = member);
                for &member in &chosen[..prefix.len()] {
                    sorted[chosen.iter().map(|&other| u32::from(other < member)).sum::<u32>() as usize] = member;
                }
            } else {
                sorted.iter_mut().zip(given).for_each(|(slot, member)| *slot = member);
                sorted[..prefix.len()].sort_unstable();
            }
            prefix.len()
        });
        lasts.iter().for_each(|&last| (self.render)(self.set.with(members[last as usize]), out));
        tally(&mut self.by_size, prefix.len() + 1, lasts.len());
        lasts.len() * (1 + prefix.len() / 16)
    }
}
