//! Functions on numbers.

use super::args::{BAD_ARGUMENTS, exactly, items, only};
use crate::eval::value::{Evaluated, Failure, Number, Type, Value};

/// The engine refuses a longer range.
const MAX_RANGE: usize = 1024;
/// For some higher powers of two, the engine's logarithm is slightly off: `log(pow(2, 29), 2)` is more than 29.
const HIGHEST_EXACT_POWER_OF_TWO: u32 = 28;
/// Far more than the share by which two ways of working out a logarithm can differ.
const LOG_TOLERANCE: f64 = 1e-9;

fn numbers(values: &[Value]) -> Evaluated<Vec<Number>> {
    values.iter().map(Value::to_number).collect()
}

pub fn round(args: &[Value], direction: fn(f64) -> f64) -> Evaluated {
    let rounded = direction(only(args)?.to_number()?.float());
    // Adding zero turns a negative zero into a plain one.
    Ok(Number::exact(rounded + 0.0)?.into())
}

/// `min` or `max`.
pub fn extreme(args: &[Value], beats: fn(Number, Number) -> bool) -> Evaluated {
    let best = numbers(args)?.into_iter().reduce(|best, next| if beats(next, best) { next } else { best });
    best.map(Value::from).ok_or(Failure::Error("at least one number is required"))
}

pub fn sign(args: &[Value]) -> Evaluated {
    Ok(Number::exact(only(args)?.to_integer()?.signum() as f64)?.into())
}

pub fn power(args: &[Value]) -> Evaluated {
    let [base, exponent] = exactly(args)?;
    let whole_power = || {
        let exponent = u32::try_from(exponent.to_integer().ok()?).ok()?;
        base.to_integer().ok()?.checked_pow(exponent)
    };
    let power = whole_power().ok_or(Failure::Unsure("a power that is not a small whole number"))?;
    Ok(Number::exact(power as f64)?.into())
}

/// The engine divides two `f64` logarithms, whose last bits depend on its processor. Only a few results are exact.
pub fn log(args: &[Value]) -> Evaluated {
    let (number, base) = log_arguments(args)?;
    let exact_power_of_two = (0..=HIGHEST_EXACT_POWER_OF_TWO).find(|power| f64::from(1 << power) == number);
    let result = match exact_power_of_two {
        Some(power) if base == 2.0 => f64::from(power),
        Some(0) if base > 1.0 => 0.0,
        _ if number == base => 1.0,
        _ => return Err(Failure::Unsure("a logarithm that needs the engine's own rounding")),
    };
    Ok(Number::exact(result)?.into())
}

/// `ceil(log(…))` or `floor(log(…))`. The last bits of the logarithm matter only close to a whole number.
pub fn rounded_log(args: &[Value], direction: fn(f64) -> f64) -> Evaluated {
    let (number, base) = log_arguments(args)?;
    let estimate = number.log(base);
    if (estimate - estimate.round()).abs() <= estimate.abs() * LOG_TOLERANCE {
        return log(args);
    }
    // Adding zero turns a negative zero into a plain one.
    Ok(Number::exact(direction(estimate) + 0.0)?.into())
}

fn log_arguments(args: &[Value]) -> Evaluated<(f64, f64)> {
    let [number, base] = exactly(args)?;
    let (number, base) = (number.to_number()?.float(), base.to_number()?.float());
    // Some of these give an infinity, and others fail.
    if number <= 0.0 || base <= 0.0 || base == 1.0 {
        return Err(Failure::Unsure("a logarithm that is not defined"));
    }
    Ok((number, base))
}

pub fn parse_int(args: &[Value]) -> Evaluated {
    use std::num::IntErrorKind::{Empty, InvalidDigit};
    let [text, base] = exactly(args)?;
    let base = u32::try_from(base.to_integer()?).ok().filter(|base| (2..=36).contains(base)).ok_or(BAD_ARGUMENTS)?;
    match i64::from_str_radix(text.as_str().ok_or(Failure::Error("a string is required"))?, base) {
        Ok(number) => Ok(Number::exact(number as f64)?.into()),
        Err(error) if matches!(error.kind(), Empty | InvalidDigit) => Err(Failure::Error("this is no whole number")),
        Err(_) => Err(BAD_ARGUMENTS),
    }
}

pub fn sum(args: &[Value]) -> Evaluated {
    match numbers(items(only(args)?)?)?.split_first() {
        Some((first, rest)) => Ok(rest.iter().try_fold(*first, |sum, next| sum.combine(*next, |a, b| a + b))?.into()),
        None => Err(Failure::Error("the list is empty")),
    }
}

pub fn range(args: &[Value]) -> Evaluated {
    let (zero, one) = (Number::from(0), Number::from(1));
    let towards = |start: Number, end: Number| if end < start { one.negated() } else { Ok(one) };
    let (mut next, end, step) = match numbers(args)?[..] {
        [end] => (zero, end, towards(zero, end)?),
        [start, end] => (start, end, towards(start, end)?),
        [start, end, step] if step != zero => (start, end, step),
        _ => return Err(BAD_ARGUMENTS),
    };
    let is_falling = step < zero;
    if next != end && (end < next) != is_falling {
        return Err(Failure::Error("the step leads away from the end"));
    }
    let mut list = Vec::new();
    let is_before_end = |number: Number| if is_falling { number > end } else { number < end };
    while is_before_end(next) {
        if list.len() == MAX_RANGE {
            return Err(Failure::Error("the range is too long"));
        }
        list.push(next.into());
        next = next.combine(step, |a, b| a + b)?;
    }
    Ok(Value::list(Type::Number, list))
}
