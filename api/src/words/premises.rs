//! The `--set`, `--size`, `--given` and `--assume` that an answer rests on, for its heading.

use authlens_grammar::printable;

use super::labels::label;
use super::source::spelling;

#[derive(Clone, Default)]
pub struct Premises {
    /// Each setting's name and value.
    pub set: Vec<(String, String)>,
    /// Each open class whose size is fixed, and that size.
    pub sizes: Vec<(String, String)>,
    pub given: Vec<String>,
    pub assumed: Vec<String>,
}

impl Premises {
    /// `with --set strict=false --given 'not night'`, printable and on one line.
    /// `None` for an answer about the model as it is written.
    pub fn phrase(&self) -> Option<String> {
        let set = self.set.iter().map(|(name, value)| format!("--set {}={}", label(name), label(value)));
        let sizes = self.sizes.iter().map(|(name, size)| format!("--size {}={size}", label(name)));
        let given = self.given.iter().map(|condition| format!("--given '{}'", printable(&spelling(condition))));
        let assumed = self.assumed.iter().map(|name| format!("--assume {}", printable(name)));
        let flags: Vec<_> = set.chain(sizes).chain(given).chain(assumed).collect();
        (!flags.is_empty()).then(|| format!("with {}", flags.join(" ")))
    }

    /// The [`Self::phrase`] after a space, to end a heading; or nothing.
    pub fn suffix(&self) -> String {
        self.phrase().map(|phrase| format!(" {phrase}")).unwrap_or_default()
    }

    /// The [`Self::phrase`] as a heading of its own, with its line feed; or nothing.
    pub fn line(&self) -> String {
        self.phrase().map(|phrase| phrase + "\n").unwrap_or_default()
    }
}
