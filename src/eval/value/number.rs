//! Numbers, only as far as a float gives exactly what the engine's 512 bits give.

use super::{Evaluated, Failure};
use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};

const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
const FRACTION_STEPS: f64 = 1024.0;
const INEXACT: Failure = Failure::Unsure("a number that needs more precision than we have");

/// Finite, and printed by its shortest decimal form just as the engine prints it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Number(f64);

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        Self(count as f64)
    }
}

impl Number {
    pub fn parse(text: &str) -> Evaluated<Self> {
        let value: f64 = text.parse().map_err(|_| match text.trim_start_matches(['+', '-']).contains(['p', 'P']) {
            true if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => INEXACT,
            _ => Failure::Error("a number is required"),
        })?;
        let mantissa: String =
            text.chars().take_while(|c| !matches!(c, 'e' | 'E')).filter(char::is_ascii_digit).collect();
        let digits = mantissa.trim_matches('0').len();
        let whole_and_small = text.parse::<i64>().is_ok();
        let underflows = digits > 0 && value.abs() < 1e-300;
        if !value.is_finite() || value.abs() > LARGEST_EXACT || (digits > 15 && !whole_and_small) || underflows {
            return Err(INEXACT);
        }
        Self::signed(value)
    }

    /// The engine has a negative zero, and prints it in some places only.
    fn signed(value: f64) -> Evaluated<Self> {
        if value == 0.0 && value.is_sign_negative() { Err(Failure::Unsure("a negative zero")) } else { Ok(Self(value)) }
    }

    /// A result of arithmetic, which must be a short binary fraction to be trusted.
    pub fn exact(value: f64) -> Evaluated<Self> {
        let in_range = value.abs() <= if value.fract() == 0.0 { LARGEST_EXACT } else { 65_536.0 };
        if in_range && (value * FRACTION_STEPS).fract() == 0.0 { Self::signed(value) } else { Err(INEXACT) }
    }

    pub fn float(self) -> f64 {
        self.0
    }

    pub fn integer(self) -> Option<i64> {
        (self.0.fract() == 0.0).then_some(self.0 as i64)
    }

    pub fn negated(self) -> Evaluated<Self> {
        Self::signed(-self.0)
    }

    pub fn absolute(self) -> Self {
        Self(self.0.abs())
    }

    pub fn combine(self, other: Self, operation: fn(f64, f64) -> f64) -> Evaluated<Self> {
        let (left, right) = (Self::exact(self.0)?.0, Self::exact(other.0)?.0);
        let result = operation(left, right);
        // A large result may have lost the fraction of an operand.
        let has_fraction = left.fract() != 0.0 || right.fract() != 0.0;
        if has_fraction && result.abs() > 65_536.0 { Err(INEXACT) } else { Self::exact(result) }
    }

    pub fn divide(self, divisor: Self) -> Evaluated<Self> {
        let quotient = self.combine(divisor, |left, right| left / right)?;
        if quotient.0.mul_add(divisor.0, -self.0) == 0.0 { Ok(quotient) } else { Err(INEXACT) }
    }
}
