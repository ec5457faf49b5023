//! Fingerprints of a text, by which a later text is found to repeat it. The history keeps these, never the text.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::nfkc;

/// This many tokens in a row are a passage.
const PASSAGE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    /// With its length.
    Word(usize),
    /// A token that is unlikely to recur by chance: an account number, a key.
    Identifier(usize),
    Passage,
}

/// Stored histories depend on these exact values.
pub(crate) fn for_each_mark(text: &str, mut visit: impl FnMut(u64, Sign)) {
    let lower = nfkc(text).to_lowercase();
    let pieces = lower.split(|each: char| !each.is_alphanumeric() && !".@-_".contains(each));
    let tokens = pieces.map(|piece| piece.trim_matches(|each: char| !each.is_alphanumeric()));
    let mut window = [0; 8 * PASSAGE];
    for (position, token) in tokens.filter(|token| !token.is_empty()).enumerate() {
        let mark = xxh3_64(token.as_bytes());
        visit(mark, if is_identifier(token) { Sign::Identifier(token.len()) } else { Sign::Word(token.len()) });
        window.copy_within(8.., 0);
        window[8 * (PASSAGE - 1)..].copy_from_slice(&mark.to_le_bytes());
        if position + 1 >= PASSAGE {
            visit(xxh3_64_with_seed(&window, 1), Sign::Passage);
        }
    }
}

fn is_identifier(token: &str) -> bool {
    let bytes = token.as_bytes();
    let is_amount = bytes.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.') && token.matches('.').count() == 1;
    let is_date = matches!(
        bytes,
        [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _, b'-', b'0'..=b'3', _]
            | [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, b't', ..]
    );
    let has_digit = bytes.iter().any(u8::is_ascii_digit);
    let is_long_word = bytes.len() >= 20 && token.is_ascii() && !token.contains(['.', '@', '-', '_']);
    (bytes.len() >= 6 && has_digit && !is_amount && !is_date) || is_long_word
}
