//! Keeps the sets up to a size, for a reader whose order does not put the small ones first.

use hashbrown::HashMap;

use super::{SetFamilies, SetFamily, Shape};
use crate::budget::Meter;
use crate::error::Halt;

impl SetFamilies {
    /// The sets of `root` that have at most `cap` members.
    pub(crate) fn capped(&mut self, root: SetFamily, cap: u32, meter: &mut Meter) -> Result<SetFamily, Halt> {
        let mut largest = vec![0; root.index() + 1];
        for family in self.parts(root) {
            largest[family.index()] = match self.shapes[family.index()] {
                Shape::None => 0,
                Shape::EmptySet | Shape::Member(_) | Shape::Choose { .. } => self.min_size(family),
                Shape::Tally { .. } => super::only_counted(),
                Shape::Branch { factor, with, without } => {
                    (largest[factor.index()] + largest[with.index()]).max(largest[without.index()])
                }
            };
        }
        Sizer { families: self, largest, known: HashMap::new(), meter }.between(root, 0, cap)
    }
}

struct Sizer<'s, 'b> {
    families: &'s mut SetFamilies,
    /// By family: the size of its largest set.
    largest: Vec<u32>,
    known: HashMap<(SetFamily, u32, u32), SetFamily>,
    meter: &'s mut Meter<'b>,
}

impl Sizer<'_, '_> {
    fn sizes(&self, family: SetFamily) -> (u32, u32) {
        (self.families.min_size(family), self.largest[family.index()])
    }

    /// The sets that have from `fewest` to `most` members.
    fn between(&mut self, family: SetFamily, fewest: u32, most: u32) -> Result<SetFamily, Halt> {
        let (smallest, largest) = self.sizes(family);
        let (fewest, most) = (fewest.max(smallest), most.min(largest));
        if fewest > most {
            return Ok(SetFamily::NONE);
        }
        let Some([factor, with, without]) =
            self.families.sides(family).filter(|_| (fewest, most) != (smallest, largest))
        else {
            return Ok(family);
        };
        if let Some(&known) = self.known.get(&(family, fewest, most)) {
            return Ok(known);
        }
        let kept = crate::deeper(|| {
            let (mut kept, (smallest, largest)) = (self.between(without, fewest, most)?, self.sizes(factor));
            for size in smallest..=largest.min(most) {
                self.meter.tick(4)?;
                let left = self.between(factor, size, size)?;
                let right = self.between(with, fewest.saturating_sub(size), most - size)?;
                kept = self.families.branch(left, right, kept);
            }
            Ok::<_, Halt>(kept)
        })?;
        self.known.insert((family, fewest, most), kept);
        Ok(kept)
    }
}
