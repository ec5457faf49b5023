//! Decimal numbers, kept exactly, so that sums tie where they should and `1 - p` loses no digit.

use std::fmt;
use std::ops::Add;

use crate::value::parse_integer;

/// A number that is not negative, with up to [`Decimal::PLACES`] digits after its point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal {
    whole: u128,
    /// In units of the last place.
    fraction: u128,
}

impl Decimal {
    pub const PLACES: u32 = 30;
    pub const ZERO: Decimal = Decimal { whole: 0, fraction: 0 };
    pub const ONE: Decimal = Decimal { whole: 1, fraction: 0 };
    const UNITS_IN_ONE: u128 = 10u128.pow(Self::PLACES);

    /// Reads a number's token. `None` if it has too many places.
    pub(crate) fn parse(text: &str) -> Option<Decimal> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = || fraction.bytes().filter(u8::is_ascii_digit).map(|digit| u128::from(digit - b'0'));
        let spare = u32::try_from(digits().count()).ok().and_then(|places| Self::PLACES.checked_sub(places))?;
        let fraction = digits().fold(0, |value, digit| value * 10 + digit) * 10u128.pow(spare);
        Some(Decimal { whole: parse_integer(whole)?.into(), fraction })
    }

    /// One minus a probability.
    pub fn complement(self) -> Decimal {
        match self.units() {
            0 => Decimal::ONE,
            units => Decimal { whole: 0, fraction: Self::UNITS_IN_ONE - units },
        }
    }

    /// A probability in units of the last place.
    pub fn units(self) -> u128 {
        assert!(self <= Decimal::ONE, "a probability is above 1");
        self.whole * Self::UNITS_IN_ONE + self.fraction
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.to_string().parse().unwrap_or_else(|_| unreachable!("a decimal is no float"))
    }
}

impl From<u64> for Decimal {
    fn from(whole: u64) -> Self {
        Decimal { whole: whole.into(), fraction: 0 }
    }
}

impl Add for Decimal {
    type Output = Decimal;

    #[inline]
    fn add(self, other: Decimal) -> Decimal {
        let (whole, fraction) = (self.whole + other.whole, self.fraction + other.fraction);
        match fraction.checked_sub(Self::UNITS_IN_ONE) {
            Some(fraction) => Decimal { whole: whole + 1, fraction },
            None => Decimal { whole, fraction },
        }
    }
}

/// With no zero at the end of its fraction.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.fraction == 0 {
            return write!(f, "{}", self.whole);
        }
        let digits = format!("{:01$}", self.fraction, Self::PLACES as usize);
        write!(f, "{}.{}", self.whole, digits.trim_end_matches('0'))
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal;

    fn number(text: &str) -> Decimal {
        Decimal::parse(text).unwrap()
    }

    #[test]
    fn sums_and_complements_are_exact() {
        assert_eq!(number("0.1") + number("0.2"), number("0.30"));
        assert_eq!((number("1_000.75") + number("0.2_5")).to_string(), "1001");
        assert_eq!(number(&format!("0.{}", "9".repeat(30))).complement().to_f64(), 1e-30);
        assert_eq!([number("0"), number("1.0")].map(Decimal::complement), [Decimal::ONE, Decimal::ZERO]);
        assert_eq!(Decimal::parse(&format!("0.{}", "0".repeat(31))), None);
    }
}
