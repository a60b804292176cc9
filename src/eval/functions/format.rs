//! `format` and `formatlist`.

use super::args::BAD_ARGUMENTS;
use super::encoding;
use super::format_float::FloatVerb;
use crate::eval::value::{Data, Evaluated, Failure, Type, Value};
use regex::{Captures, Regex};
use std::sync::LazyLock;
use unicode_segmentation::UnicodeSegmentation;

const UNSURE: Failure = Failure::Unsure("this `format` verb");

static VERB: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"^%(?<flags>[-+ #0]*)(?<width>[1-9][0-9]{0,2})?(?<point>\.(?<precision>[0-9]{1,2})?)?",
        r"(?:\[(?<argument>[1-9][0-9]?)\])?(?<verb>[sdvqtxXobfeEgG])",
    ))
    .ok()
});

/// For a null without a type, the engine gives an unknown value, even if the call is otherwise wrong.
fn require_types(values: &[Value]) -> Evaluated<()> {
    if values.iter().any(|value| value.data == Data::Null(Type::Any)) {
        return Err(Failure::Unsure("`format` with a null that has no type"));
    }
    Ok(())
}

pub fn format(args: &[Value]) -> Evaluated {
    let [template, values @ ..] = args else { return Err(BAD_ARGUMENTS) };
    require_types(values)?;
    let template = template.to_text()?;
    let mut text = String::new();
    let mut rest = template.as_str();
    // The position of the value for the next verb, and how many values the verbs have reached.
    let (mut next, mut used) = (0, 0);
    while let Some(percent) = rest.find('%') {
        text.push_str(&rest[..percent]);
        rest = &rest[percent..];
        if let Some(after) = rest.strip_prefix("%%") {
            text.push('%');
            rest = after;
            continue;
        }
        let verb = VERB.as_ref().and_then(|pattern| pattern.captures(rest)).ok_or(UNSURE)?;
        let position = number(&verb, "argument").map_or(next, |counted_from_one| counted_from_one - 1);
        let value = values.get(position).ok_or(Failure::Error("there are too few arguments"))?;
        text.push_str(&render(&verb, value)?);
        next = position + 1;
        used = used.max(next);
        rest = &rest[verb[0].len()..];
    }
    if used < values.len() {
        return Err(Failure::Error("there are too many arguments"));
    }
    Ok((text + rest).into())
}

fn number(verb: &Captures<'_>, part: &str) -> Option<usize> {
    verb.name(part)?.as_str().parse().ok()
}

fn render(verb: &Captures<'_>, value: &Value) -> Evaluated<String> {
    // Some engines give an unknown value for a null.
    if value.is_null() {
        return Err(UNSURE);
    }
    let (flags, letter, width) = (&verb["flags"], &verb["verb"], number(verb, "width").unwrap_or(0));
    // A point without digits means zero.
    let precision = verb.name("point").map(|_| number(verb, "precision").unwrap_or(0));
    if matches!(letter, "f" | "e" | "E" | "g" | "G") {
        return FloatVerb { flags, width, precision, letter }.render(value.to_number()?);
    }
    if precision.is_some() || !matches!(flags, "" | "-" | "0") {
        return Err(UNSURE);
    }
    let not_negative = || u64::try_from(value.to_integer()?).map_err(|_| UNSURE);
    let text = match (letter, &value.data) {
        ("v", Data::Number(number)) if number.integer().is_some_and(|whole| whole.abs() < 100_000) => {
            number.to_string()
        }
        ("v", Data::Number(_)) => return Err(UNSURE),
        ("v", Data::String(_)) | ("s", _) => value.to_text()?,
        ("v", _) => encoding::json(value)?,
        ("q", _) => encoding::json(&value.to_text()?.into())?,
        ("t", _) if width == 0 => value.to_bool()?.to_string(),
        ("d", _) if flags != "0" => value.to_integer()?.to_string(),
        ("d", _) => not_negative()?.to_string(),
        ("x", _) => format!("{:x}", not_negative()?),
        ("X", _) => format!("{:X}", not_negative()?),
        ("o", _) => format!("{:o}", not_negative()?),
        ("b", _) => format!("{:b}", not_negative()?),
        _ => return Err(UNSURE),
    };
    let missing = width.saturating_sub(text.graphemes(true).count());
    Ok(match flags {
        "-" => text + &" ".repeat(missing),
        "0" => "0".repeat(missing) + &text,
        _ => " ".repeat(missing) + &text,
    })
}

pub fn format_list(args: &[Value]) -> Evaluated {
    require_types(args)?;
    args.first().ok_or(BAD_ARGUMENTS)?.to_text()?;
    let mut lengths = args.iter().filter_map(Value::as_items).map(<[Value]>::len);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err(Failure::Error("the lists differ in length"));
    }
    let row = |index: usize| {
        args.iter().map(|arg| arg.as_items().map_or(arg, |items| &items[index]).clone()).collect::<Vec<_>>()
    };
    Ok(Value::strings((0..length).map(|index| format(&row(index))).collect::<Evaluated<Vec<_>>>()?))
}
