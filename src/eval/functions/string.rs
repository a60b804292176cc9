//! Functions on strings.

use super::args::{BAD_ARGUMENTS, exactly, only, texts};
use super::pattern::compile;
use crate::eval::value::{Data, Evaluated, Failure, Type, Value};
use regex::{Captures, Regex};
use unicode_segmentation::UnicodeSegmentation;

const WIDEST_INDENT: usize = 1024;

fn strings<const N: usize>(args: &[Value]) -> Evaluated<[String; N]> {
    let texts = args.iter().map(Value::to_text).collect::<Evaluated<Vec<_>>>()?;
    texts.try_into().map_err(|_| BAD_ARGUMENTS)
}

/// Calls a function that takes `N` strings.
pub fn apply<const N: usize>(args: &[Value], function: fn([String; N]) -> Value) -> Evaluated {
    strings(args).map(function)
}

/// `upper` or `lower`. The engine maps each character to exactly one other.
pub fn change_case<I: Iterator<Item = char>>(args: &[Value], change: fn(char) -> I) -> Evaluated {
    let mut changed = String::new();
    for c in only(args)?.to_text()?.chars() {
        let mut mapped = change(c);
        match (mapped.next(), mapped.next()) {
            (Some(single), None) => changed.push(single),
            _ => return Err(Failure::Unsure("a letter whose other case is longer")),
        }
    }
    Ok(changed.into())
}

pub fn title(args: &[Value]) -> Evaluated {
    let text = only(args)?.to_text()?;
    if !text.is_ascii() {
        return Err(Failure::Unsure("`title` beyond ASCII"));
    }
    let mut in_word = false;
    let mut titled = String::new();
    for c in text.chars() {
        titled.push(if in_word { c } else { c.to_ascii_uppercase() });
        in_word = c.is_ascii_alphanumeric() || c == '_';
    }
    Ok(titled.into())
}

pub fn indent(args: &[Value]) -> Evaluated {
    let [width, text] = exactly(args)?;
    let width = width.to_index()?;
    if width > WIDEST_INDENT {
        return Err(BAD_ARGUMENTS);
    }
    Ok(text.to_text()?.replace('\n', &format!("\n{}", " ".repeat(width))).into())
}

pub fn join(args: &[Value]) -> Evaluated {
    let [separator, lists @ ..] = args else { return Err(BAD_ARGUMENTS) };
    let pieces = lists.iter().map(texts).collect::<Evaluated<Vec<_>>>()?.concat();
    Ok(pieces.join(&separator.to_text()?).into())
}

pub fn split(args: &[Value]) -> Evaluated {
    let [separator, text] = strings(args)?;
    if separator.is_empty() {
        return Ok(Value::strings(text.chars().map(String::from)));
    }
    Ok(Value::strings(text.split(&separator)))
}

pub fn reverse(args: &[Value]) -> Evaluated {
    Ok(only(args)?.to_text()?.graphemes(true).rev().collect::<String>().into())
}

pub fn substring(args: &[Value]) -> Evaluated {
    let [text, offset, length] = exactly(args)?;
    let (text, offset, length) = (text.to_text()?, offset.to_integer()?, length.to_integer()?);
    let letters: Vec<&str> = text.graphemes(true).collect();
    let start = match usize::try_from(offset) {
        Ok(start) => start,
        Err(_) if length == 0 => return Err(BAD_ARGUMENTS),
        Err(_) => letters.len().saturating_sub(usize::try_from(-offset).unwrap_or(usize::MAX)),
    };
    // A negative length takes all the rest.
    let length = usize::try_from(length).unwrap_or(letters.len());
    Ok(letters.into_iter().skip(start).take(length).collect::<String>().into())
}

/// What one match gives: the matched text, a tuple of its unnamed groups, or an object of its named groups.
fn captured(regex: &Regex, captures: &Captures<'_>) -> Evaluated {
    let group =
        |index: usize| captures.get(index).map_or(Data::Null(Type::String).into(), |found| Value::from(found.as_str()));
    let names: Vec<Option<&str>> = regex.capture_names().skip(1).collect();
    if names.is_empty() {
        return Ok(group(0));
    }
    match names.iter().flatten().count() {
        0 => Ok(Value::tuple((1..=names.len()).map(group))),
        named if named == names.len() => {
            Ok(Value::object(names.iter().flatten().zip(1..).map(|(name, index)| ((*name).to_owned(), group(index)))))
        }
        _ => Err(Failure::Error("named and unnamed groups are mixed")),
    }
}

pub fn regex(args: &[Value]) -> Evaluated {
    let [source, subject] = strings(args)?;
    let regex = compile(&source, &subject)?;
    captured(&regex, &regex.captures(&subject).ok_or(Failure::Error("the pattern does not match"))?)
}

pub fn regex_all(args: &[Value]) -> Evaluated {
    let [source, subject] = strings(args)?;
    let regex = compile(&source, &subject)?;
    let matches =
        regex.captures_iter(&subject).map(|captures| captured(&regex, &captures)).collect::<Evaluated<Vec<_>>>()?;
    Ok(Value::list(matches.first().map_or(Type::String, Value::ty), matches))
}

pub fn replace(args: &[Value]) -> Evaluated {
    let [text, search, replacement] = strings(args)?;
    match search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(source) => Ok(compile(source, &text)?.replace_all(&text, replacement.as_str()).as_ref().into()),
        None => Ok(text.replace(&search, &replacement).into()),
    }
}
