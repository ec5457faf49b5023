//! The authority that the user's own words give.

use hashbrown::HashSet;

use crate::policy::Compare;
use crate::text::{fold, links, nfkc, phrase, words};

/// A shorter number is as likely a day or an amount as the name of something.
const SHORTEST_NAMING_NUMBER: usize = 7;

/// All the requests of a conversation.
#[derive(Debug, Default)]
pub(crate) struct Requests {
    /// Each request as typed, and as it was probably meant.
    readings: Vec<String>,
    folded: Vec<String>,
    links: HashSet<String>,
    words: HashSet<String>,
}

impl Requests {
    pub(super) fn add(&mut self, text: &str) {
        let normal = nfkc(text);
        let unglued = phrase::unglued(&normal);
        let differing = Some(&*normal).filter(|&normal| normal != text);
        for reading in [Some(text), differing, unglued.as_deref()].into_iter().flatten() {
            self.links.extend(links::find(reading).into_iter().map(|range| links::normal(&reading[range])));
            self.words.extend(words::affirmed(reading));
            self.folded.push(fold(reading));
            self.readings.push(reading.to_owned());
        }
    }

    pub(crate) fn has(&self, text: &str) -> bool {
        self.readings.iter().any(|reading| reading == text)
    }

    pub(crate) fn mention(&self, keyword: &str) -> bool {
        words::forms(&keyword.to_lowercase()).iter().any(|form| self.words.contains(form))
    }

    /// `normal` is `value` in the normal form of its kind.
    pub(crate) fn name(&self, compare: Compare, value: &str, normal: &str) -> bool {
        let is_in = |texts: &[String], value: &str| {
            let digits = value.bytes().filter(u8::is_ascii_digit).count();
            let is_bare_number = digits > 0 && digits < SHORTEST_NAMING_NUMBER && !value.contains(char::is_alphabetic);
            !is_bare_number && texts.iter().any(|text| phrase::contains(text, value))
        };
        match compare {
            Compare::Text | Compare::Command => is_in(&self.readings, normal),
            Compare::Name | Compare::Email => is_in(&self.folded, normal),
            Compare::Url => self.links.contains(normal),
            Compare::Path => {
                let relative = normal.strip_prefix("./").unwrap_or(normal);
                [value, normal, relative, &format!("@{relative}")]
                    .iter()
                    .any(|spelling| is_in(&self.readings, spelling))
            }
        }
    }
}
