//! `--format markdown`.

use super::escape::printable;
use super::table::Align;
use super::text::profile_table;
use super::{Profile, rounded, score_matrix};

/// One table: a row for each profile, with a column for each principal after the other measures.
pub(crate) fn profiles(profiles: &[Profile]) -> String {
    let (principals, scores) = score_matrix(profiles);
    let scores = scores.into_iter().map(|row| row.into_iter().map(rounded).collect());
    let table = profile_table(profiles, escape, &principals, scores);
    let rule = table.widths().into_iter().zip(&table.aligns).map(|(width, align)| match align {
        Align::Left => "-".repeat(width.max(2)),
        Align::Right => "-".repeat(width.max(2) - 1) + ":",
    });
    let mut rows: Vec<_> = table.padded().collect();
    rows.insert(1, rule.collect());
    rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}

fn escape(text: &str) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    let is_alphanumeric = |at: usize| characters.get(at).is_some_and(|character| character.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &character) in characters.iter().enumerate() {
        // Inside a word, `_` marks no emphasis.
        let is_inside_word = at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1);
        if r"\`*[]<>|~&$!".contains(character) || (character == '_' && !is_inside_word) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
