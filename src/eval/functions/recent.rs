//! The large documents that a thread decoded last. Many roots often read the same few files.

use super::only;
use crate::base::source::Word;
use crate::eval::value::{Evaluated, Value};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

const KEPT: usize = 8;
/// A smaller one is as quick to decode again, and a larger one is too much to hold on to.
const BYTES: RangeInclusive<usize> = 1 << 10..=1 << 20;

thread_local! {
    static RECENT: RefCell<VecDeque<(&'static str, Word, Evaluated)>> = const { RefCell::new(VecDeque::new()) };
}

pub fn decoded(format: &'static str, args: &[Value], decode: fn(&str) -> Evaluated) -> Evaluated {
    let text = only(args)?.to_word()?;
    if !BYTES.contains(&text.len()) {
        return decode(&text);
    }
    RECENT.with_borrow_mut(|recent| {
        let known = recent.iter().position(|(own, known, _)| *own == format && *known == text);
        let result = known.and_then(|at| recent.remove(at)).map_or_else(|| decode(&text), |(_, _, result)| result);
        recent.truncate(KEPT - 1);
        recent.push_front((format, text, result.clone()));
        result
    })
}
