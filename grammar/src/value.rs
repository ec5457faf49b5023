//! Values and types as text.

use std::fmt;

use crate::model::{Type, Value};
use crate::name::{normalize_name, quote_name};

/// The largest integer that a model may write.
pub(crate) const MAX_INTEGER: u64 = 1_000_000_000_000_000_000;

/// Reads ASCII digits with single `_` between them. `None` for anything else, or past [`MAX_INTEGER`].
pub(crate) fn parse_integer(text: &str) -> Option<u64> {
    let mut value = 0;
    let mut after_digit = false;
    for byte in text.bytes() {
        match byte {
            b'0'..=b'9' => value = value * 10 + u64::from(byte - b'0'),
            b'_' if after_digit => {}
            _ => return None,
        }
        if value > MAX_INTEGER {
            return None;
        }
        after_digit = byte != b'_';
    }
    after_digit.then_some(value)
}

/// What `allow` and `deny` mean as `bool` values.
pub(crate) fn verdict(name: &str) -> Option<bool> {
    match name {
        "allow" => Some(true),
        "deny" => Some(false),
        _ => None,
    }
}

impl Type {
    /// Reads a value typed outside a model, where backticks are optional. `None` if it is not of this type.
    pub fn parse(&self, text: &str) -> Option<Value> {
        match self {
            Type::Bool => text.parse().ok().or_else(|| verdict(text)).map(Value::from),
            Type::Text => None,
            Type::Range(low, high) => parse_integer(text).filter(|value| (low..=high).contains(&value)),
            Type::Named(names) => {
                let name =
                    normalize_name(text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(text));
                names.iter().position(|each| *each == name).map(|position| position as Value)
            }
        }
    }
}

/// As a declaration writes it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("bool"),
            Type::Text => f.write_str("text"),
            Type::Range(low, high) => write!(f, "{low}..{high}"),
            Type::Named(names) => {
                f.write_str(&names.iter().map(|name| quote_name(name)).collect::<Vec<_>>().join(" | "))
            }
        }
    }
}
