//! The verbs `%f`, `%e` and `%g` of `format`.

use crate::eval::value::{Evaluated, Failure, Number};

const DEFAULT_PRECISION: usize = 6;
/// `%g` writes a number with an exponent if that is lower than this.
const LOWEST_PLAIN_EXPONENT: i32 = -4;

/// One verb, such as `%+8.2f`.
pub struct FloatVerb<'a> {
    pub flags: &'a str,
    pub width: usize,
    pub precision: Option<usize>,
    pub letter: &'a str,
}

impl FloatVerb<'_> {
    pub fn render(&self, number: Number) -> Evaluated<String> {
        let has = |flag: char| self.flags.contains(flag);
        let sign = match (number.float() < 0.0, has('+'), has(' ')) {
            (true, _, _) => "-",
            (_, true, _) => "+",
            (_, _, true) => " ",
            _ => "",
        };
        let digits = self.certain_digits(number.absolute())?;
        let missing = self.width.saturating_sub(sign.len() + digits.len());
        Ok(match (has('-'), has('0')) {
            (true, true) => return Err(Failure::Unsure("a `format` verb with both `-` and `0`")),
            (true, false) => format!("{sign}{digits}{}", " ".repeat(missing)),
            (false, true) => format!("{sign}{}{digits}", "0".repeat(missing)),
            (false, false) => format!("{}{sign}{digits}", " ".repeat(missing)),
        })
    }

    /// The digits, if 512 bits give the same ones as an `f64`.
    fn certain_digits(&self, magnitude: Number) -> Evaluated<String> {
        let float = magnitude.float();
        let is_shortest_form = matches!(self.letter, "g" | "G") && self.precision.is_none();
        // The engine's number lies between the neighbours of ours. If they round alike, so does it.
        if is_shortest_form
            || Number::exact(float).is_ok()
            || self.digits(float.next_down()) == self.digits(float.next_up())
        {
            Ok(self.digits(float))
        } else {
            Err(Failure::Unsure("a rounding that needs more precision than we have"))
        }
    }

    fn digits(&self, float: f64) -> String {
        let decimals = self.precision.unwrap_or(DEFAULT_PRECISION);
        let text = match self.letter {
            "f" => format!("{float:.decimals$}"),
            "e" | "E" => {
                let (mantissa, exponent) = scientific(float, Some(decimals));
                with_exponent(&mantissa, exponent)
            }
            _ => compact(float, self.precision),
        };
        if matches!(self.letter, "E" | "G") { text.to_ascii_uppercase() } else { text }
    }
}

/// `%g`, whose precision counts significant digits. Without one, it writes all that the number has.
fn compact(float: f64, precision: Option<usize>) -> String {
    let significant = precision.map(|digits| digits.max(1));
    let (mantissa, exponent) = scientific(float, significant.map(|digits| digits - 1));
    let highest_plain_exponent = significant.unwrap_or(DEFAULT_PRECISION) as i32 - 1;
    if !(LOWEST_PLAIN_EXPONENT..=highest_plain_exponent).contains(&exponent) {
        return with_exponent(without_trailing_zeros(&mantissa), exponent);
    }
    if significant.is_none() {
        return float.to_string();
    }
    let decimals = (highest_plain_exponent - exponent) as usize;
    without_trailing_zeros(&format!("{float:.decimals$}")).to_owned()
}

/// Splits a number into `1.25` and the power of ten.
fn scientific(float: f64, decimals: Option<usize>) -> (String, i32) {
    let text = match decimals {
        Some(decimals) => format!("{float:.decimals$e}"),
        None => format!("{float:e}"),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

fn with_exponent(mantissa: &str, exponent: i32) -> String {
    format!("{mantissa}e{exponent:+03}")
}

fn without_trailing_zeros(decimal: &str) -> &str {
    if decimal.contains('.') { decimal.trim_end_matches('0').trim_end_matches('.') } else { decimal }
}
