//! The names of a certificate's files.

use sha2::{Digest, Sha256};

pub const RECORD: &str = "json";
pub const FORMULA: &str = "cnf";
pub(super) const PROOF: &str = "drat";
pub const INVARIANTS: &str = "inv";
pub const EXTENSIONS: [&str; 4] = [RECORD, FORMULA, PROOF, INVARIANTS];
const TYPED: &str = "claim@";
const LONGEST_PART: usize = 64;

/// What a certificate is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Assertion(&'a str),
    /// A claim from the command line, in its one-line spelling.
    Typed(&'a str),
}

impl Subject<'_> {
    /// Two certificates never share a name, also where case does not count.
    pub fn file_name(self, config: &str) -> String {
        match self {
            Subject::Assertion(name) => format!("{}.{}", part(name), part(config)),
            Subject::Typed(claim) => format!("{TYPED}{}.{}", digest(claim), part(config)),
        }
    }

    /// Whether this is the name of some typed claim's certificate in `config`.
    pub fn is_typed(file_name: &str, config: &str) -> bool {
        file_name.split_once('.').is_some_and(|(claim, rest)| claim.starts_with(TYPED) && rest == part(config))
    }
}

/// A name that every file system takes stays as it is. Any other is cut down, and told apart by its digest.
fn part(name: &str) -> String {
    let safe = |(position, character): (usize, char)| match character {
        'a'..='z' | 'A'..='Z' | '0'..='9' => character.to_ascii_lowercase(),
        '-' if position > 0 => '-',
        _ => '_',
    };
    let part: String = name.chars().take(LONGEST_PART).enumerate().map(safe).collect();
    let is_windows_device = matches!(
        part.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    if part == name && !is_windows_device { part } else { format!("{part}+{}", digest(name)) }
}

fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}
