//! Reading timestamps and durations, `timeadd` and `timecmp`.

use super::args::exactly;
use crate::eval::value::{Evaluated, Failure, Number, Value};
use regex::Regex;
use std::sync::LazyLock;
use time::format_description::well_known::Rfc3339;
use time::{Duration, OffsetDateTime};

const NO_TIMESTAMP: Failure = Failure::Error("this is no timestamp");
const NO_DURATION: Failure = Failure::Error("this is no duration");
const UNUSUAL_TIMESTAMP: Failure = Failure::Unsure("an unusual timestamp");
const UNUSUAL_DURATION: Failure = Failure::Unsure("a duration that is very long or very precise");

/// What every function of every engine takes, if the day exists.
static PLAIN_TIMESTAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u)^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$")
        .ok()
});

/// What some may take. `timecmp` forgives an hour of one digit, for example, and `timeadd` does not.
static POSSIBLE_TIMESTAMP: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T.+(Z|[+-]..:..)$").ok());

pub fn parse(text: &str) -> Evaluated<OffsetDateTime> {
    if PLAIN_TIMESTAMP.as_ref().ok_or(UNUSUAL_TIMESTAMP)?.is_match(text) {
        OffsetDateTime::parse(text, &Rfc3339).map_err(|_| NO_TIMESTAMP)
    } else if POSSIBLE_TIMESTAMP.as_ref().ok_or(UNUSUAL_TIMESTAMP)?.is_match(text) {
        Err(UNUSUAL_TIMESTAMP)
    } else {
        Err(NO_TIMESTAMP)
    }
}

pub fn compare(args: &[Value]) -> Evaluated {
    let [left, right] = exactly(args)?;
    let order = parse(&left.to_text()?)?.cmp(&parse(&right.to_text()?)?);
    Ok(Number::exact(f64::from(order as i8))?.into())
}

pub fn add(args: &[Value]) -> Evaluated {
    let [start, duration] = exactly(args)?;
    let text = start.to_text()?;
    let (start, duration) = (parse(&text)?, parse_duration(&duration.to_text()?)?);
    // If the offset is that of the machine's time zone, Terraform 1.3 follows that zone into summer time.
    if !text.ends_with('Z') {
        return Err(Failure::Unsure("`timeadd` with a time zone other than `Z`"));
    }
    let end = start.checked_add(duration).filter(|end| end.year() >= 0).ok_or(UNUSUAL_TIMESTAMP)?;
    let ((year, month, day), (hour, minute, second)) = (end.to_calendar_date(), end.to_hms());
    Ok(format!("{year:04}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z", u8::from(month)).into())
}

/// Reads a duration such as `-1h30.5m`.
fn parse_duration(text: &str) -> Evaluated<Duration> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    match rest {
        "" => return Err(NO_DURATION),
        "0" => return Ok(Duration::ZERO),
        _ => {}
    }
    let is_in_a_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: i64 = 0;
    while !rest.is_empty() {
        let (number, after_number) = rest.split_at(rest.find(|c| !is_in_a_number(c)).unwrap_or(rest.len()));
        let (unit, after_unit) = after_number.split_at(after_number.find(is_in_a_number).unwrap_or(after_number.len()));
        total = total.checked_add(nanoseconds(number, unit)?).ok_or(UNUSUAL_DURATION)?;
        rest = after_unit;
    }
    Ok(Duration::nanoseconds(if text.starts_with('-') { -total } else { total }))
}

/// The length of one part of a duration. `number` holds only digits and points.
fn nanoseconds(number: &str, unit: &str) -> Evaluated<i64> {
    let unit: i64 = match unit {
        "ns" => 1,
        // The micro sign and the Greek letter look the same.
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return Err(NO_DURATION),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return Err(NO_DURATION);
    }
    // The engine works out fractions with floats, which are exact while each digit stands for whole nanoseconds.
    let mut last_digit = unit;
    for _ in fraction.chars() {
        if last_digit % 10 != 0 {
            return Err(UNUSUAL_DURATION);
        }
        last_digit /= 10;
    }
    let digits: i64 = format!("{whole}{fraction}").parse().map_err(|_| UNUSUAL_DURATION)?;
    digits.checked_mul(last_digit).ok_or(UNUSUAL_DURATION)
}
