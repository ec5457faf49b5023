//! Finding things in text.

pub(crate) mod links;
pub(crate) mod marks;
pub(crate) mod phrase;
pub(crate) mod words;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub(crate) fn nfkc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>().into() }
}

/// In lower case, with each run of white space as one space.
pub(crate) fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
