//! The size of the smallest set that each member is in.

use super::{NO_SET, SetFamilies, SetFamily, Shape};

fn lower(slot: &mut u32, size: u32) {
    *slot = size.min(*slot);
}

impl SetFamilies {
    /// For each family up to `root`, the fewest members that a set of the root has besides one of its sets.
    pub(super) fn fewest_around(&self, root: SetFamily) -> Vec<u32> {
        let mut around = vec![NO_SET; root.index() + 1];
        around[root.index()] = 0;
        for index in (0..around.len()).rev() {
            let outside = around[index];
            if let Shape::Branch { factor, with, without } = self.shapes[index]
                && outside != NO_SET
            {
                lower(&mut around[factor.index()], outside + self.min_size(with));
                lower(&mut around[with.index()], outside + self.min_size(factor));
                lower(&mut around[without.index()], outside);
            }
        }
        around
    }

    /// [`NO_SET`] for a member that is in none.
    pub(crate) fn smallest_with_each(&self, root: SetFamily) -> Vec<u32> {
        let mut smallest = vec![NO_SET; self.members as usize];
        for (shape, outside) in self.shapes.iter().zip(self.fewest_around(root)).filter(|part| part.1 != NO_SET) {
            match *shape {
                Shape::Member(member) => lower(&mut smallest[member as usize], outside + 1),
                Shape::Choose { count, start, end } => {
                    self.pooled(start, end)
                        .iter()
                        .for_each(|&member| lower(&mut smallest[member as usize], outside + count));
                }
                Shape::Tally { .. } => super::only_counted(),
                Shape::None | Shape::EmptySet | Shape::Branch { .. } => {}
            }
        }
        smallest
    }
}
