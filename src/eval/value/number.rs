//! Numbers. The engine computes with 512 bits, so we give a result only where an `f64` is sure to give the same one.

use super::failure::Failure;
use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};

/// An `f64` holds every whole number up to this one.
const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
/// An `f64` keeps this many significant decimal digits of any number.
const EXACT_DIGITS: usize = 15;
/// Arithmetic on fractions is trusted for multiples of one 1024th, up to `LARGEST_WITH_FRACTION`.
const FRACTION_STEPS: f64 = 1024.0;
const LARGEST_WITH_FRACTION: f64 = 65_536.0;
const INEXACT: Failure = Failure::Unsure("a number that needs more precision than we have");

/// A finite number whose shortest decimal form is just what the engine prints.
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
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let Ok(value) = text.parse::<f64>() else {
            // The engine also reads a binary exponent, as in `1p4`.
            let may_have_binary_exponent =
                text.contains(['p', 'P']) && text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
            return Err(if may_have_binary_exponent { INEXACT } else { Failure::Error("a number is required") });
        };
        let mantissa: String =
            text.chars().take_while(|c| !matches!(c, 'e' | 'E')).filter(char::is_ascii_digit).collect();
        let digits = mantissa.trim_matches('0').len();
        let is_too_precise = digits > EXACT_DIGITS && text.parse::<i64>().is_err();
        let underflows = digits > 0 && value.abs() < 1e-300;
        if !value.is_finite() || value.abs() > LARGEST_EXACT || is_too_precise || underflows {
            return Err(INEXACT);
        }
        Self::unless_negative_zero(value)
    }

    /// The engine has a negative zero, and prints it in some places only.
    fn unless_negative_zero(value: f64) -> Result<Self, Failure> {
        if value == 0.0 && value.is_sign_negative() { Err(Failure::Unsure("a negative zero")) } else { Ok(Self(value)) }
    }

    /// Takes a result of arithmetic, if it is a whole number or a short binary fraction. Others may have been rounded.
    pub fn exact(value: f64) -> Result<Self, Failure> {
        let largest = if value.fract() == 0.0 { LARGEST_EXACT } else { LARGEST_WITH_FRACTION };
        if value.abs() <= largest && (value * FRACTION_STEPS).fract() == 0.0 {
            Self::unless_negative_zero(value)
        } else {
            Err(INEXACT)
        }
    }

    pub fn float(self) -> f64 {
        self.0
    }

    pub fn integer(self) -> Option<i64> {
        (self.0.fract() == 0.0).then_some(self.0 as i64)
    }

    pub fn negated(self) -> Result<Self, Failure> {
        Self::unless_negative_zero(-self.0)
    }

    pub fn absolute(self) -> Self {
        Self(self.0.abs())
    }

    /// Applies an arithmetic operation, if both the operands and the result are exact.
    pub fn combine(self, other: Self, operation: fn(f64, f64) -> f64) -> Result<Self, Failure> {
        let (left, right) = (Self::exact(self.0)?.0, Self::exact(other.0)?.0);
        let result = operation(left, right);
        // A large result may have lost the fraction of an operand.
        let has_fraction = left.fract() != 0.0 || right.fract() != 0.0;
        if has_fraction && result.abs() > LARGEST_WITH_FRACTION { Err(INEXACT) } else { Self::exact(result) }
    }

    pub fn divide(self, divisor: Self) -> Result<Self, Failure> {
        let quotient = self.combine(divisor, |left, right| left / right)?;
        if quotient.0.mul_add(divisor.0, -self.0) == 0.0 { Ok(quotient) } else { Err(INEXACT) }
    }
}
