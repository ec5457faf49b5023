//! Probabilities as floats with a wider exponent. A thousand chances of 0.1 in a row would underflow an `f64`.

use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, Mul};

use authlens_grammar::figures::Decimal;

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// What one step of the scale multiplies by, and its inverse.
const UP: f64 = power_of_two(512);
const DOWN: f64 = power_of_two(-512);
const LOWEST: f64 = power_of_two(-256);
const HIGHEST: f64 = power_of_two(256);

/// A number that is not negative. It has no subtraction, so no digit ever cancels.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Probability {
    scale: i32,
    /// From `LOWEST` up to `HIGHEST`, or 0 at a scale below every other.
    mantissa: f64,
}

impl Probability {
    pub const ZERO: Probability = Probability { scale: i32::MIN / 4, mantissa: 0.0 };
    pub const ONE: Probability = Probability { scale: 0, mantissa: 1.0 };

    #[inline]
    fn scaled(mantissa: f64, scale: i32) -> Self {
        match mantissa {
            LOWEST..HIGHEST => Probability { scale, mantissa },
            0.0 => Self::ZERO,
            ..LOWEST => Probability { scale: scale - 1, mantissa: mantissa * UP },
            _ => Probability { scale: scale + 1, mantissa: mantissa * DOWN },
        }
    }

    /// For a number between 10^-200 and 10^200, or 0.
    pub(crate) fn new(value: f64) -> Self {
        Self::scaled(value, 0)
    }

    /// Rounding may take a sum just past 1.
    pub(crate) fn at_most_one(self) -> Self {
        if self > Self::ONE { Self::ONE } else { self }
    }

    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    /// It is 0 below about 10^-323.
    pub fn to_f64(self) -> f64 {
        let step = if self.scale < 0 { DOWN } else { UP };
        (0..self.scale.unsigned_abs().min(3)).fold(self.mantissa, |value, _| value * step)
    }

    /// Minus infinity for 0.
    pub fn log10(self) -> f64 {
        self.mantissa.log10() + f64::from(self.scale) * UP.log10()
    }

    /// A float of full precision, and the power of ten that it is to be multiplied by.
    fn with_power_of_ten(self) -> (f64, i64) {
        const EXACT_POWER: (f64, i64) = (1e22, 22);
        if self.is_zero() || self.scale >= -1 {
            return (self.to_f64(), 0);
        }
        let steps = -self.log10() as i64 / EXACT_POWER.1;
        let (mut value, mut square) = (self, Self::new(EXACT_POWER.0));
        for bit in 0..i64::BITS - steps.leading_zeros() {
            value = if steps >> bit & 1 == 1 { value * square } else { value };
            square = square * square;
        }
        (value.to_f64(), -steps * EXACT_POWER.1)
    }
}

/// A probability for each way that an event can go: that it does, or that something else occurs if it does.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Sides {
    pub(crate) no: Probability,
    pub(crate) yes: Probability,
}

impl Sides {
    pub(super) const FALSE: Sides = Sides { no: Probability::ONE, yes: Probability::ZERO };
    pub(super) const TRUE: Sides = Sides { no: Probability::ZERO, yes: Probability::ONE };
}

impl From<Decimal> for Sides {
    fn from(value: Decimal) -> Self {
        Sides { no: value.complement().into(), yes: value.into() }
    }
}

impl From<Decimal> for Probability {
    fn from(value: Decimal) -> Self {
        Self::new(value.to_f64())
    }
}

impl Add for Probability {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (large, small) = if self.scale >= other.scale { (self, other) } else { (other, self) };
        match large.scale - small.scale {
            0 => Self::scaled(large.mantissa + small.mantissa, large.scale),
            1 => Self::scaled(large.mantissa + small.mantissa * DOWN, large.scale),
            _ => large,
        }
    }
}

impl AddAssign for Probability {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Probability {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::scaled(self.mantissa * other.mantissa, self.scale + other.scale)
    }
}

impl Div for Probability {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        assert!(!other.is_zero(), "a probability is divided by 0");
        Self::scaled(self.mantissa / other.mantissa, self.scale - other.scale)
    }
}

impl Sum for Probability {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Product for Probability {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}

/// A JSON number, with as many significant digits as the precision says, or else 12, less the zeros at its end.
/// Below 0.0001 it has an exponent.
impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, power) = self.with_power_of_ten();
        let rounded = format!("{:.*e}", f.precision().unwrap_or(12).saturating_sub(1), value);
        let (digits, exponent) = rounded.split_once('e').ok_or(fmt::Error)?;
        let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
        match exponent.parse::<i64>().map_err(|_| fmt::Error)? + power {
            0 => f.write_str(digits),
            exponent @ -4..0 => write!(f, "0.{}{}", "0".repeat((-exponent - 1) as usize), digits.replace('.', "")),
            exponent => write!(f, "{digits}e{exponent}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Probability;

    #[test]
    fn it_keeps_its_digits_where_a_float_underflows() {
        let tiny: Probability = std::iter::repeat_n(Probability::new(0.1), 1000).product();
        assert_eq!((tiny.to_f64(), (tiny + tiny * Probability::new(0.25)).to_string()), (0.0, "1.25e-1000".to_owned()));
        assert!(Probability::ZERO < tiny && tiny < Probability::new(1e-200));
        assert_eq!((tiny + Probability::ONE, tiny / tiny), (Probability::ONE, Probability::ONE));
        let shown =
            [0.0, 1.0, 0.5, 0.000_123_46, 0.000_099_999_9, 3e-30].map(|it| format!("{:.4}", Probability::new(it)));
        assert_eq!(shown, ["0", "1", "0.5", "0.0001235", "0.0001", "3e-30"]);
    }
}
