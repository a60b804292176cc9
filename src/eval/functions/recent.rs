//! The large documents that a thread decoded last. Many roots often read the same few files.

use super::args::only;
use crate::base::source::Word;
use crate::eval::value::{Evaluated, Value};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

const DOCUMENTS_KEPT: usize = 8;
/// A smaller document is as quick to decode again, and a larger one takes too much memory to keep.
const BYTES_WORTH_KEEPING: RangeInclusive<usize> = 1 << 10..=1 << 20;

struct Decoded {
    format: &'static str,
    text: Word,
    result: Evaluated,
}

thread_local! {
    /// The most recent comes first.
    static RECENT: RefCell<VecDeque<Decoded>> = const { RefCell::new(VecDeque::new()) };
}

/// Decodes the only argument, or reuses the result for the same text in the same `format`.
pub fn decoded(format: &'static str, args: &[Value], decode: fn(&str) -> Evaluated) -> Evaluated {
    let text = only(args)?.to_word()?;
    if !BYTES_WORTH_KEEPING.contains(&text.len()) {
        return decode(&text);
    }
    RECENT.with_borrow_mut(|recent| {
        let position = recent.iter().position(|known| known.format == format && known.text == text);
        let result = match position.and_then(|position| recent.remove(position)) {
            Some(known) => known.result,
            None => decode(&text),
        };
        recent.truncate(DOCUMENTS_KEPT - 1);
        recent.push_front(Decoded { format, text, result: result.clone() });
        result
    })
}
