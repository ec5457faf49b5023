//! The words of a request, and the forms of a keyword.

use super::nfkc;

const NEGATIONS: [&str; 7] = ["not", "no", "never", "without", "don't", "don’t", "dont"];

/// In lower case, and without those that directly follow a negation.
pub(crate) fn affirmed(text: &str) -> Vec<String> {
    let lower = nfkc(text).to_lowercase();
    let pieces: Vec<&str> = lower.split_whitespace().collect();
    let previous = std::iter::once("").chain(pieces.iter().copied());
    let kept = pieces.iter().zip(previous).filter(|(_, previous)| !NEGATIONS.contains(previous));
    kept.map(|(piece, _)| piece.trim_matches(|each: char| !each.is_alphanumeric()).to_owned()).collect()
}

/// The word with the usual English endings. Some are no words, which does no harm.
pub(crate) fn forms(word: &str) -> Vec<String> {
    let mut forms: Vec<String> = ["", "s", "es", "ed", "ing"].iter().map(|ending| format!("{word}{ending}")).collect();
    match word.char_indices().next_back() {
        Some((at, 'e')) => forms.extend(["ed", "ing"].map(|ending| format!("{}{ending}", &word[..at]))),
        Some((at, 'y')) => forms.extend(["ies", "ied"].map(|ending| format!("{}{ending}", &word[..at]))),
        Some((_, last)) => forms.extend(["ed", "ing"].map(|ending| format!("{word}{last}{ending}"))),
        None => {}
    }
    forms
}
