//! A probability, as a number that the language can hold.

use std::fmt::Write;

/// How many digits a number has after its point at most.
const PLACES: usize = 30;
/// The least positive number that can be written.
const LEAST: f64 = 1e-30;

/// From 0 to 1. It is written as 0 only if it is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probability(f64);

impl Probability {
    pub fn new(value: f64) -> Option<Self> {
        // `abs` turns -0 into 0.
        (0.0..=1.0).contains(&value).then_some(Self(value.abs()))
    }

    /// Whether what is written is wrong within the first ten digits.
    pub fn loses_digits(self) -> bool {
        const TOLERANCE: f64 = 1e-10;
        if self.0 >= LEAST / TOLERANCE {
            return false;
        }
        let mut text = String::new();
        self.write(&mut text);
        !text.parse().is_ok_and(|written: f64| (written - self.0).abs() <= self.0 * TOLERANCE)
    }

    pub(super) fn write(self, out: &mut String) {
        let start = out.len();
        let _ = write!(out, "{}", self.0);
        if out.len() - start > "0.".len() + PLACES {
            out.truncate(start);
            out.push_str(format!("{:.PLACES$}", self.0.max(LEAST)).trim_end_matches('0'));
        }
    }
}
