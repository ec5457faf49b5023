//! The counts by size of each part of a family, for as long as they are needed.

use std::collections::VecDeque;
use std::ops::{AddAssign, Mul};

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::SetFamily;
use crate::budget::Meter;
use crate::error::Halt;

pub(super) trait Number:
    Clone + Zero + One + PartialEq + for<'a> AddAssign<&'a Self> + Into<BigUint> + TryFrom<BigUint>
{
    /// What one multiplication by it costs, in eighths of a step.
    fn cost(&self) -> usize;
}

impl Number for u64 {
    fn cost(&self) -> usize {
        1
    }
}

impl Number for BigUint {
    fn cost(&self) -> usize {
        24 + self.bits() as usize / 16
    }
}

/// A family's counts, the first for its smallest size. Its last reader takes it over, so that a long chain of families
/// works on one row.
type Row<N> = VecDeque<N>;

#[derive(Clone, Copy)]
struct Place {
    row: u32,
    readers: u32,
}

pub(super) struct Rows<N> {
    /// By family.
    places: Vec<Place>,
    rows: Vec<Row<N>>,
    free: Vec<u32>,
    /// Empty rows that have their room still.
    spare: Vec<Row<N>>,
    /// The number of counts in `rows`.
    held: usize,
}

impl<N: Number> Rows<N>
where
    for<'a> &'a N: Mul<&'a N, Output = N>,
{
    /// `readers` says how often each family is read.
    pub(super) fn new(readers: Vec<u32>) -> Self {
        Rows {
            places: readers.into_iter().map(|readers| Place { row: 0, readers }).collect(),
            rows: Vec::new(),
            free: Vec::new(),
            spare: Vec::new(),
            held: 0,
        }
    }

    pub(super) fn into_row(mut self, family: SetFamily) -> Row<N> {
        self.rows.swap_remove(self.places[family.index()].row as usize)
    }

    fn of(&self, family: SetFamily) -> &Row<N> {
        &self.rows[self.places[family.index()].row as usize]
    }

    pub(super) fn keep(&mut self, family: SetFamily, row: Row<N>, meter: &Meter) -> Result<(), Halt> {
        let position = self.free.pop().unwrap_or_else(|| {
            self.rows.push(Row::new());
            self.rows.len() as u32 - 1
        });
        self.held += row.len();
        (self.rows[position as usize], self.places[family.index()].row) = (row, position);
        meter.check_held(self.held * size_of::<N>())
    }

    /// Ends one reading of a family. The last one gets its row.
    fn release(&mut self, family: SetFamily) -> Option<Row<N>> {
        let place = &mut self.places[family.index()];
        place.readers -= 1;
        let row = (place.readers == 0).then(|| std::mem::take(&mut self.rows[place.row as usize]))?;
        self.free.push(place.row);
        self.held -= row.len();
        Some(row)
    }

    fn recycle(&mut self, row: Option<Row<N>>) {
        if let Some(mut row) = row {
            row.clear();
            self.spare.push(row);
        }
    }

    pub(super) fn product(
        &mut self,
        left: SetFamily,
        right: SetFamily,
        room: usize,
        meter: &mut Meter,
    ) -> Result<Row<N>, Halt> {
        let (short, long) = if self.of(left).len() <= self.of(right).len() { (left, right) } else { (right, left) };
        let is_one = self.of(short).len() == 1 && self.of(short)[0].is_one();
        let mut product = Row::new();
        if !(is_one && self.places[long.index()].readers == 1) {
            product = self.spare.pop().unwrap_or_default();
            let (shorts, longs) = (self.of(short), self.of(long));
            for (offset, count) in shorts.iter().take(room).enumerate() {
                let terms = longs.iter().take(room - offset);
                meter.tick(terms.len() * longs.front().map_or(1, N::cost) / 8)?;
                match offset {
                    0 if is_one => product.extend(terms.cloned()),
                    0 => product.extend(terms.map(|other| count * other)),
                    _ => {
                        product.resize(offset + terms.len(), N::zero());
                        product.range_mut(offset..).zip(terms).for_each(|(sum, other)| *sum += &(count * other));
                    }
                }
            }
            let row = self.release(long);
            self.recycle(row);
        } else if let Some(row) = self.release(long) {
            product = row;
        }
        let row = self.release(short);
        self.recycle(row);
        Ok(product)
    }

    /// Each side comes with the position of its first count in the sum.
    pub(super) fn sum(
        &mut self,
        own: (Row<N>, usize),
        (other, at): (SetFamily, usize),
        room: usize,
        meter: &mut Meter,
    ) -> Result<Row<N>, Halt> {
        let place = self.places[other.index()].row as usize;
        let ((mut sum, start), (added, at)) = match self.release(other) {
            Some(row) if row.len() > own.0.len() => ((row, at), (Some(own.0), own.1)),
            row => (own, (row, at)),
        };
        let start = if sum.is_empty() || start >= room {
            sum.clear();
            0
        } else {
            start
        };
        (0..start).for_each(|_| sum.push_front(N::zero()));
        let terms = added.as_ref().unwrap_or(&self.rows[place]).iter().take(room.saturating_sub(at));
        meter.tick(1 + (start + terms.len()) * sum.back().map_or(1, N::cost) / 16)?;
        if terms.len() > 0 {
            sum.resize(sum.len().max(at + terms.len()), N::zero());
            sum.range_mut(at..).zip(terms).for_each(|(sum, count)| *sum += count);
        }
        self.recycle(added);
        Ok(sum)
    }
}
