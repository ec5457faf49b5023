//! A function as a tree of independent modules. One pass up gives its probability, and one pass down gives the same
//! with each member fixed.

use super::counter::Counter;
use super::diagram::Diagram;
use super::number::{Probability, Sides};
use super::ranges::RangeSums;
use crate::budget::{Budget, Meter, Reservation};
use crate::error::Halt;

/// An event in its [`Events`]. Its parts are older than it is, and no other event has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Event(u32);

impl Event {
    pub(crate) const NEVER: Event = Event(0);
    pub(crate) const ALWAYS: Event = Event(1);

    pub(crate) fn member(member: u32) -> Event {
        Event(member + 2)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Events, none of them constant, of which it only matters whether so many occur.
pub(crate) struct Class {
    pub(crate) parts: Vec<Event>,
    /// Ascending, from 1 up to the number of parts.
    pub(crate) thresholds: Vec<u32>,
}

/// It is never constant.
struct Module {
    classes: Vec<Class>,
    diagram: Diagram,
}

pub(crate) struct Events {
    members: usize,
    modules: Vec<Module>,
    reservation: Reservation,
}

/// What the pass up leaves of a module for the pass down.
struct Weighed<'e> {
    /// By class. A lone part needs none.
    counters: Vec<Option<Box<Counter<'e>>>>,
    bands: RangeSums,
}

impl Events {
    pub(crate) fn new(members: usize, budget: &Budget) -> Self {
        Events { members, modules: Vec::new(), reservation: Reservation::new(budget, 0) }
    }

    /// The diagram has a node besides its terminals.
    pub(crate) fn module(&mut self, classes: Vec<Class>, diagram: Diagram) -> Event {
        self.reservation.grow(diagram.bytes());
        self.modules.push(Module { classes, diagram });
        Event((self.members + self.modules.len() + 1) as u32)
    }

    /// At least `count` of the `parts` occur.
    pub(crate) fn choose(&mut self, count: usize, parts: &[Event]) -> Event {
        let count = count.saturating_sub(parts.iter().filter(|&&part| part == Event::ALWAYS).count());
        let parts: Vec<Event> = parts.iter().copied().filter(|part| part.0 > Event::ALWAYS.0).collect();
        match parts[..] {
            _ if count == 0 => Event::ALWAYS,
            _ if count > parts.len() => Event::NEVER,
            [only] => only,
            _ => {
                let mut diagram = Diagram::new([2]);
                diagram.push(0, [(1, 1), (0, 0)]);
                self.module(vec![Class { parts, thresholds: vec![count as u32] }], diagram)
            }
        }
    }

    /// Each module with the index of its event, parts first.
    fn numbered(&self) -> impl DoubleEndedIterator<Item = (usize, &Module)> {
        self.modules.iter().enumerate().map(|(position, module)| (self.members + 2 + position, module))
    }

    /// By event: whether it can change `root`.
    fn relevant(&self, root: Event) -> Vec<bool> {
        let mut matters = vec![false; self.members + 2 + self.modules.len()];
        matters[root.index()] = true;
        for (event, Module { classes, diagram }) in self.numbered().rev() {
            if matters[event] {
                let read = classes.iter().zip(diagram.reads()).filter(|(_, is_read)| *is_read);
                read.flat_map(|(class, _)| &class.parts).for_each(|part| matters[part.index()] = true);
            }
        }
        matters
    }

    /// By member: whether it can change `root`.
    pub(crate) fn matters(&self, root: Event) -> Vec<bool> {
        self.relevant(root)[2..][..self.members].to_vec()
    }

    /// The probability of `root`; and by member, if it [matters](Self::matters), the same if that one occurs and if it
    /// does not.
    pub(crate) fn probability(
        &self,
        root: Event,
        members: impl IntoIterator<Item = Sides>,
        meter: &mut Meter,
    ) -> Result<(Probability, Vec<Sides>), Halt> {
        let relevant = self.relevant(root);
        let mut sides: Vec<Sides> = [Sides::FALSE, Sides::TRUE].into_iter().chain(members).collect();
        sides.resize(relevant.len(), Sides::FALSE);
        let mut weighed = Vec::new();
        for (event, module) in self.numbered().filter(|(event, _)| relevant[*event]) {
            let own = module.weigh(&sides, meter)?;
            sides[event] = module.diagram.probability(&own.bands, meter)?;
            weighed.push((event, module, own));
        }
        let (probability, mut given) = (sides[root.index()].yes, sides);
        given[root.index()] = Sides::TRUE;
        for (event, module, Weighed { counters, bands }) in weighed.into_iter().rev() {
            let by_band = module.diagram.given_each(given[event], &bands, meter)?;
            for (position, (class, counter)) in module.classes.iter().zip(counters).enumerate() {
                let by_band = &by_band[module.diagram.bands_of(position)];
                let Some(counter) = counter else {
                    given[class.parts[0].index()] = Sides { no: by_band[0], yes: by_band[1] };
                    continue;
                };
                for (part, sides) in class.parts.iter().zip(counter.given_each(by_band, meter)?) {
                    given[part.index()] = sides;
                }
            }
        }
        Ok((probability, given[2..][..self.members].to_vec()))
    }
}

impl Module {
    fn weigh(&self, sides: &[Sides], meter: &mut Meter) -> Result<Weighed<'_>, Halt> {
        let (mut counters, mut bands) = (Vec::new(), Vec::new());
        for Class { parts, thresholds } in &self.classes {
            if let [only] = parts[..] {
                bands.extend([sides[only.index()].no, sides[only.index()].yes]);
                counters.push(None);
                continue;
            }
            let parts: Vec<Sides> = parts.iter().map(|part| sides[part.index()]).collect();
            let counter = Counter::new(&parts, thresholds, meter)?;
            bands.extend(counter.bands(meter)?);
            counters.push(Some(Box::new(counter)));
        }
        Ok(Weighed { counters, bands: RangeSums::new(&bands) })
    }
}
