//! `formatdate`.

use super::args::exactly;
use super::timestamp;
use crate::eval::value::{Evaluated, Failure, Value};
use time::{OffsetDateTime, UtcOffset};

const UNSURE: Failure = Failure::Unsure("this `formatdate` format");
/// Real formats are far shorter, and the engine was not compared on longer ones.
const LONGEST_FORMAT: usize = 1024;

pub fn format_date(args: &[Value]) -> Evaluated {
    let [format, time] = exactly(args)?;
    let (format, time) = (format.to_text()?, timestamp::parse(&time.to_text()?)?);
    // The engine refuses most formats with an open quote, but not all.
    if format.len() > LONGEST_FORMAT || !format.matches('\'').count().is_multiple_of(2) {
        return Err(UNSURE);
    }
    let mut text = String::new();
    let mut is_quoted = false;
    let mut chars = format.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\'' {
            match chars.next_if_eq(&'\'') {
                Some(doubled) => text.push(doubled),
                None => is_quoted = !is_quoted,
            }
        } else if is_quoted || !c.is_ascii_alphabetic() {
            text.push(c);
        } else {
            let mut repeats = 1;
            while chars.next_if_eq(&c).is_some() {
                repeats += 1;
            }
            text.push_str(&field(c, repeats, time)?);
        }
    }
    Ok(text.into())
}

/// The text for a run of one letter, such as `MMM`.
fn field(letter: char, repeats: usize, time: OffsetDateTime) -> Evaluated<String> {
    let padded = |number: u8| format!("{number:0repeats$}");
    let is_morning = time.hour() < 12;
    Ok(match (letter, repeats) {
        ('Y', 4) => format!("{:04}", time.year()),
        ('Y', 2) => format!("{:02}", time.year() % 100),
        ('M', 4) => time.month().to_string(),
        ('M', 3) => time.month().to_string().chars().take(3).collect(),
        ('M', 1 | 2) => padded(time.month().into()),
        ('D', 1 | 2) => padded(time.day()),
        ('E', 4) => time.weekday().to_string(),
        ('E', 3) => time.weekday().to_string().chars().take(3).collect(),
        ('h', 1 | 2) => padded(time.hour()),
        ('H', 1 | 2) => padded((time.hour() + 11) % 12 + 1),
        ('A', 2) => if is_morning { "AM" } else { "PM" }.to_owned(),
        ('a', 2) => if is_morning { "am" } else { "pm" }.to_owned(),
        ('m', 1 | 2) => padded(time.minute()),
        ('s', 1 | 2) => padded(time.second()),
        ('Z', 1) if time.offset().is_utc() => "Z".to_owned(),
        ('Z', 3) if time.offset().is_utc() => "UTC".to_owned(),
        ('Z', 1 | 5) => offset_text(time.offset(), ":"),
        ('Z', 3 | 4) => offset_text(time.offset(), ""),
        _ => return Err(Failure::Error("these letters mean nothing in a date format")),
    })
}

fn offset_text(offset: UtcOffset, separator: &str) -> String {
    let sign = if offset.is_negative() { '-' } else { '+' };
    format!("{sign}{:02}{separator}{:02}", offset.whole_hours().abs(), offset.minutes_past_hour().abs())
}
