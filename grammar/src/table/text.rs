//! What the text of a cell stands for.

use std::hash::{DefaultHasher, Hasher};

use hashbrown::HashMap;
use unicase::UniCase;

use crate::model::Value;
use crate::name::normalize_name;
use crate::value::parse_integer;

/// The form in which texts are compared: without outer spaces, and with Unicode's case folding.
pub(crate) fn folded(text: &str) -> String {
    match text.trim() {
        text if text.is_ascii() => text.to_ascii_lowercase(),
        text => normalize_name(&UniCase::new(normalize_name(text)).to_folded_case()).into_owned(),
    }
}

/// Equal texts get one value, and different ones never do. Being a hash, it is the same in the two models of a `diff`.
pub(crate) fn intern(texts: &mut HashMap<Value, String>, text: &str) -> Value {
    let (text, key, mut hasher) = (text.trim(), folded(text), DefaultHasher::new());
    hasher.write(key.as_bytes());
    let mut value = hasher.finish() >> 1;
    loop {
        let known = texts.entry(value).or_insert_with(|| text.to_owned());
        if known == text || folded(known) == key {
            return value;
        }
        value += 1;
    }
}

/// Digits, which one kind of mark may group in threes. A fraction of one or two zeros is no fraction.
pub(crate) fn integer(text: &str) -> Option<u64> {
    let (whole, point) = match text.strip_suffix("00").or(text.strip_suffix('0')) {
        Some(rest) if rest.ends_with(['.', ',']) => (&rest[..rest.len() - 1], rest.chars().last()),
        _ => (text, None),
    };
    let Some(mark) = whole.chars().find(|digit| !digit.is_ascii_digit()) else { return parse_integer(whole) };
    let is_grouping = (matches!(mark, ',' | '\'' | '’' | '_') || mark.is_whitespace()) && point != Some(mark);
    let groups: Vec<&str> =
        whole.split(|each: char| each == mark || each.is_whitespace() && mark.is_whitespace()).collect();
    let are_threes = (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let digits = groups.concat();
    let is_plain = !digits.starts_with('0') && digits.bytes().all(|digit| digit.is_ascii_digit());
    parse_integer(&digits).filter(|_| is_grouping && are_threes && is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_is_read_only_where_it_can_mean_nothing_else() {
        for text in ["1250000", "1,250,000", "1'250'000", "1_250_000", "1 250\u{a0}000", "1250000.0", "1,250,000.00"] {
            assert_eq!(integer(text), Some(1_250_000), "{text}");
        }
        assert_eq!(["0", "10", "100", "1,000", "007"].map(integer), [0, 10, 100, 1_000, 7].map(Some));
        for text in
            ["", "12,5", "1.000", "0,125", "1,25,000", "1,250'000", "1,250,00", "2500.50", "-1", "1e3", ",000", ".0"]
        {
            assert_eq!(integer(text), None, "{text}");
        }
    }

    #[test]
    fn texts_are_equal_but_for_case_and_outer_spaces() {
        let texts = &mut HashMap::new();
        for (a, b) in [("Straße", " STRASSE "), ("ΟΔΟΣ", "οδος"), ("é", "E\u{301}")] {
            assert_eq!(intern(texts, a), intern(texts, b), "{a}");
        }
        assert_ne!(intern(texts, "far end"), intern(texts, "farend"));
    }
}
