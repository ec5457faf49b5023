//! Sorting that is compiled once.
//!
//! The standard sorts are compiled anew for each type and comparison, which made up a quarter of this crate. They are
//! about twice as fast, so the hot paths keep them.

use std::cmp::Ordering;

/// All three are stable.
pub(crate) trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut sources = sorted_positions(self.len(), &|a, b| compare(&self[a], &self[b]));
        for start in 0..sources.len() {
            let mut place = start;
            while sources[place] != start {
                let source = std::mem::replace(&mut sources[place], place);
                self.swap(place, source);
                place = source;
            }
            sources[place] = place;
        }
    }
}

/// Empty if they are in order already.
#[inline(never)]
fn sorted_positions(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|next| compare(next - 1, next).is_le()) {
        return Vec::new();
    }
    let mut positions: Vec<usize> = (0..len).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Order;

    proptest! {
        #[test]
        fn it_agrees_with_the_standard_stable_sort(mut items: Vec<(bool, bool, u8)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| (item.0, item.1));
            items.order_by_key(|item| (item.0, item.1));
            prop_assert_eq!(items, expected);
        }
    }
}
