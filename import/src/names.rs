//! Names for what a model declares, of which no two are the same.

use authlens_grammar::write::Name;
use hashbrown::{HashMap, HashSet};

#[derive(Default)]
pub(crate) struct Names {
    taken: HashSet<String>,
    /// The last number that was tried for each name.
    numbers: HashMap<String, usize>,
}

impl Names {
    pub(crate) fn without(reserved: impl IntoIterator<Item: Into<String>>) -> Self {
        Names { taken: reserved.into_iter().map(Into::into).collect(), numbers: HashMap::new() }
    }

    /// The name, if it is still free.
    pub(crate) fn claim(&mut self, wanted: &str) -> Option<Name<'static>> {
        self.taken.insert(wanted.to_owned()).then(|| Name::new(wanted.to_owned()))
    }

    /// The name, or if that is taken, the name with a number.
    pub(crate) fn fresh(&mut self, wanted: &str) -> Name<'static> {
        let mut found = self.claim(wanted);
        loop {
            if let Some(name) = found {
                return name;
            }
            let number = *self.numbers.entry_ref(wanted).and_modify(|number| *number += 1).or_insert(2);
            found = self.claim(&format!("{wanted}#{number}"));
        }
    }
}
