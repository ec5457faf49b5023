//! Bytes to text, and back.

use std::fmt;

/// Why bytes are not text, with enough of them decoded to show where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    /// The text, with U+FFFD for whatever could not be read.
    pub lossy: String,
    /// Where in `lossy` the first fault is.
    pub offset: usize,
    /// What the bytes look like instead.
    pub guess: &'static str,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the text is not UTF-8: it looks like {}", self.guess)
    }
}

impl std::error::Error for DecodeError {}

/// Reads UTF-8, or UTF-16 with a byte-order mark. The mark is dropped. A `Vec` of UTF-8 is not copied.
pub fn decode(bytes: impl Into<Vec<u8>>) -> Result<String, DecodeError> {
    let mut bytes = bytes.into();
    match bytes.as_slice() {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err(unreadable("UTF-32")),
        [0xFF, 0xFE, rest @ ..] => return decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => return decode_utf16(rest, u16::from_be_bytes),
        [1..=0x7F, 0, 1..=0x7F, 0, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => {
            return Err(unreadable("UTF-16 without a byte-order mark"));
        }
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes).map_err(|error| DecodeError {
        lossy: String::from_utf8_lossy(error.as_bytes()).into_owned(),
        offset: error.utf8_error().valid_up_to(),
        guess: if error.as_bytes().contains(&0) { "binary data" } else { "Latin-1 or another legacy encoding" },
    })
}

/// The text, in the encoding and with the byte-order mark of `original`, which [`decode`] has read.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let units = || std::iter::once(0xFEFF).chain(text.encode_utf16());
    match original {
        [0xFF, 0xFE, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => [&original[..3], text.as_bytes()].concat(),
        _ => text.into(),
    }
}

fn unreadable(guess: &'static str) -> DecodeError {
    DecodeError { lossy: String::new(), offset: 0, guess }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    let mut fault = None;
    let characters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    for character in characters.chain(odd_byte.iter().map(|_| None)) {
        if character.is_none() {
            fault.get_or_insert(text.len());
        }
        text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    match fault {
        None => Ok(text),
        Some(offset) => Err(DecodeError { lossy: text, offset, guess: "damaged UTF-16" }),
    }
}
