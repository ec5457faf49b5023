//! The comment that says where a generated declaration comes from: `//@ plant.xml:12 pump`.
//!
//! It follows the declaration on its last line. A character that could be misread is spelt as `\u{3a}`.

use std::borrow::Cow;

use crate::printable::is_unprintable;

const MARK: &str = "//@ ";
const ESCAPE: &str = r"\u{";

/// A place in another system's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin<'a> {
    pub file: Cow<'a, str>,
    /// From 1.
    pub line: usize,
    /// What that file calls the thing. It may be empty.
    pub label: Cow<'a, str>,
}

impl<'a> Origin<'a> {
    /// Reads the comment, if the text after a declaration starts with one.
    pub(crate) fn at_start_of(text: &'a str) -> Option<Self> {
        let text = text.trim_start_matches([' ', '\t']).strip_prefix(MARK)?.split(['\n', '\r']).next()?;
        let (colon, _) = text.match_indices(':').find(|&(at, _)| starts_line_number(&text[at..]))?;
        let rest = text[colon + 1..].trim_end();
        let (line, label) = rest.split_once(' ').unwrap_or((rest, ""));
        Some(Origin { file: unescape(&text[..colon]), line: line.parse().ok()?, label: unescape(label) })
    }

    /// Writes the whole comment.
    pub(crate) fn write(&self, out: &mut String) {
        out.push_str(MARK);
        escape(&self.file, out);
        out.extend([":", itoa::Buffer::new().format(self.line)]);
        if !self.label.is_empty() {
            out.push(' ');
            escape(&self.label, out);
        }
    }
}

fn starts_line_number(text: &str) -> bool {
    matches!(text.as_bytes(), [b':', b'0'..=b'9', ..])
}

fn escape(text: &str, out: &mut String) {
    // Not short-circuiting lets the compiler test many bytes at once.
    if text.bytes().fold(true, |is_plain, byte| is_plain & byte.is_ascii_graphic() & (byte != b':') & (byte != b'\\')) {
        return out.push_str(text);
    }
    for (at, character) in text.char_indices() {
        let rest = &text[at..];
        // The formatter trims a comment's end.
        let is_last_space = character.is_whitespace() && rest.len() == character.len_utf8();
        if is_unprintable(character) || is_last_space || starts_line_number(rest) || rest.starts_with(ESCAPE) {
            out.extend(character.escape_unicode());
        } else {
            out.push(character);
        }
    }
}

fn unescape(text: &str) -> Cow<'_, str> {
    let Some((start, rest)) = text.split_once(ESCAPE) else { return Cow::Borrowed(text) };
    let mut plain = start.to_owned();
    for piece in rest.split(ESCAPE) {
        let character = |digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
        match piece.split_once('}').and_then(|(digits, after)| Some((character(digits)?, after))) {
            Some((character, after)) => {
                plain.push(character);
                plain.push_str(after);
            }
            None => plain.extend([ESCAPE, piece]),
        }
    }
    Cow::Owned(plain)
}
