//! Functions on strings.

use super::{BAD_ARGUMENTS, exactly, only, texts};
use crate::eval::PAST_LIMIT;
use crate::eval::value::{Data, Evaluated, Failure, Type, Value};
use foldhash::HashMap;
use regex::{Captures, Regex, RegexBuilder};
use std::cell::RefCell;
use std::rc::Rc;
use unicode_segmentation::UnicodeSegmentation;

/// Finding every match can take time in the square of the length.
const LONGEST_SEARCHED: usize = 50_000;
const MOST_PATTERNS_KEPT: usize = 128;

/// By pattern, and by whether it was compiled for ASCII text alone.
type Compiled = HashMap<(String, bool), Option<Rc<Regex>>>;

thread_local! {
    /// A loop uses one pattern for every item, and compiling it takes far longer than matching.
    static PATTERNS: RefCell<Compiled> = RefCell::default();
}

fn strings<const N: usize>(args: &[Value]) -> Evaluated<[String; N]> {
    let texts = args.iter().map(Value::to_text).collect::<Evaluated<Vec<_>>>()?;
    texts.try_into().map_err(|_| BAD_ARGUMENTS)
}

pub fn map<const N: usize>(args: &[Value], apply: fn([String; N]) -> Value) -> Evaluated {
    strings(args).map(apply)
}

/// The engine maps each character to exactly one other.
pub fn recase(args: &[Value], to_upper: bool) -> Evaluated {
    let recased = only(args)?
        .to_text()?
        .chars()
        .map(|c| {
            let mapped: Vec<char> = if to_upper { c.to_uppercase().collect() } else { c.to_lowercase().collect() };
            match mapped[..] {
                [single] => Ok(single),
                _ => Err(Failure::Unsure("a letter whose other case is longer")),
            }
        })
        .collect::<Evaluated<String>>()?;
    Ok(recased.into())
}

pub fn title(args: &[Value]) -> Evaluated {
    let text = only(args)?.to_text()?;
    if !text.is_ascii() {
        return Err(Failure::Unsure("`title` beyond ASCII"));
    }
    let mut in_word = false;
    let titled = text.chars().map(|c| {
        let starts_word = !std::mem::replace(&mut in_word, c.is_ascii_alphanumeric() || c == '_');
        if starts_word { c.to_ascii_uppercase() } else { c }
    });
    Ok(titled.collect::<String>().into())
}

pub fn indent(args: &[Value]) -> Evaluated {
    let [width, text] = exactly(args)?;
    let width = Some(width.to_index()?).filter(|width| *width <= 1024).ok_or(BAD_ARGUMENTS)?;
    Ok(text.to_text()?.replace('\n', &format!("\n{}", " ".repeat(width))).into())
}

pub fn join(args: &[Value]) -> Evaluated {
    let [separator, lists @ ..] = args else { return Err(BAD_ARGUMENTS) };
    Ok(lists.iter().map(texts).collect::<Evaluated<Vec<_>>>()?.concat().join(&separator.to_text()?).into())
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
    Ok(letters.into_iter().skip(start).take(usize::try_from(length).unwrap_or(usize::MAX)).collect::<String>().into())
}

/// Compiles a pattern only where our dialect and the engine's agree on it.
fn pattern(source: &str, subject: &str) -> Evaluated<Rc<Regex>> {
    const UNSURE: Failure = Failure::Unsure("a regular expression that the engine may read differently");
    let has_any = |parts: &[&str]| parts.iter().any(|part| source.contains(part));
    let unicode_classes = has_any(&["\\d", "\\D", "\\w", "\\W", "\\s", "\\S", "\\b", "\\B"])
        && (!subject.is_ascii() || subject.contains('\u{b}'));
    if subject.len() > LONGEST_SEARCHED {
        return Err(PAST_LIMIT);
    }
    let mut in_class = false;
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let length = match c {
            '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            '[' if in_class && rest.starts_with("[:") => rest.find(":]").ok_or(UNSURE)? + 2,
            '[' if in_class || rest.starts_with("[]") || rest.starts_with("[^]") => return Err(UNSURE),
            '[' | ']' => {
                in_class = c == '[';
                1
            }
            _ if in_class && ["&&", "--", "~~"].iter().any(|operator| rest.starts_with(operator)) => {
                return Err(UNSURE);
            }
            _ => c.len_utf8(),
        };
        rest = &rest[length..];
    }
    if unicode_classes
        || has_any(&["\\<", "\\>", "(?x", "\\u", "\\U", "\\b{", ", ", "{ ", " }"]) && has_any(&["\\", "{", "(?x"])
    {
        return Err(UNSURE);
    }
    PATTERNS.with_borrow_mut(|known| {
        if known.len() >= MOST_PATTERNS_KEPT {
            known.clear();
        }
        // Without Unicode a class is far smaller, but not every pattern compiles so.
        let is_ascii = source.is_ascii() && subject.is_ascii();
        let build = |unicode: bool| RegexBuilder::new(source).unicode(unicode).build().ok();
        let compile = || is_ascii.then(|| build(false)).flatten().or_else(|| build(true)).map(Rc::new);
        known.entry((source.to_owned(), is_ascii)).or_insert_with(compile).clone().ok_or(UNSURE)
    })
}

fn captured(regex: &Regex, captures: &Captures<'_>) -> Evaluated {
    let group =
        |index: usize| captures.get(index).map_or(Data::Null(Type::String).into(), |found| Value::from(found.as_str()));
    let names: Vec<Option<&str>> = regex.capture_names().skip(1).collect();
    match names.iter().flatten().count() {
        _ if names.is_empty() => Ok(group(0)),
        0 => Ok(Value::tuple((1..=names.len()).map(group))),
        named if named == names.len() => {
            Ok(Value::object(names.iter().flatten().zip(1..).map(|(name, index)| ((*name).to_owned(), group(index)))))
        }
        _ => Err(Failure::Error("named and unnamed groups are mixed")),
    }
}

pub fn regex(args: &[Value]) -> Evaluated {
    let [source, subject] = strings(args)?;
    let regex = pattern(&source, &subject)?;
    captured(&regex, &regex.captures(&subject).ok_or(Failure::Error("the pattern does not match"))?)
}

pub fn regex_all(args: &[Value]) -> Evaluated {
    let [source, subject] = strings(args)?;
    let regex = pattern(&source, &subject)?;
    let matches =
        regex.captures_iter(&subject).map(|captures| captured(&regex, &captures)).collect::<Evaluated<Vec<_>>>()?;
    Ok(Value::list(matches.first().map_or(Type::String, Value::ty), matches))
}

pub fn replace(args: &[Value]) -> Evaluated {
    let [text, search, replacement] = strings(args)?;
    match search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(source) => Ok(pattern(source, &text)?.replace_all(&text, replacement.as_str()).as_ref().into()),
        None => Ok(text.replace(&search, &replacement).into()),
    }
}
