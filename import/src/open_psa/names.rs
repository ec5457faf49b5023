//! Names for the model that stay distinct, however alike their sources.

use std::borrow::Cow;

use authlens_grammar::legal_name;
use authlens_grammar::write::Name;
use hashbrown::HashMap;

use super::event::Event;

pub(super) struct Names<'a> {
    /// Each name in use, and the last suffix given to a rival for it.
    taken: HashMap<Cow<'a, str>, usize>,
}

impl<'a> Names<'a> {
    /// Names every event. Those whose names the language takes unchanged choose first.
    pub(super) fn of_events(events: &'a [Event]) -> (Self, Vec<Name<'a>>) {
        let mut names = Self { taken: HashMap::with_capacity(events.len()) };
        let mut written = vec![Name::new("_"); events.len()];
        let mut changed = Vec::new();
        for (event, written) in events.iter().zip(&mut written) {
            let wanted = event.path.as_deref().unwrap_or(event.name);
            match legal_name(wanted) {
                name if event.path.is_none() && name == wanted => *written = names.claim(name),
                name => changed.push((name, written)),
            }
        }
        for (name, written) in changed {
            *written = names.claim(name);
        }
        (names, written)
    }

    /// A new name as close to `wanted` as can be.
    pub(super) fn fresh(&mut self, wanted: &str) -> Name<'a> {
        self.claim(Cow::Owned(legal_name(wanted).into_owned()))
    }

    fn claim(&mut self, wanted: Cow<'a, str>) -> Name<'a> {
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            name = Cow::Owned(format!("{wanted}_{suffix}"));
        }
        self.taken.insert(name.clone(), 1);
        Name::new(name)
    }
}
