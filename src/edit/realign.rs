//! Lays out edited lines again, but only in groups that `fmt` would have left alone before.

use super::layout::Layout;
use crate::syntax::{self, Token};
use std::collections::BTreeMap;
use std::ops::Range;

/// One replaced stretch of a file, in the old text and in the new.
pub(super) struct Splice {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(super) fn realign(old: &str, old_tokens: &[Token], new: String, splices: &[Splice]) -> String {
    let Ok(new_tokens) = syntax::tokens(&new) else { return new };
    let (before, after) = (Layout::new(old, old_tokens), Layout::new(&new, &new_tokens));
    let forward: Vec<_> = splices.iter().map(|splice| (&splice.old, &splice.new)).collect();
    let backward: Vec<_> = splices.iter().map(|splice| (&splice.new, &splice.old)).collect();
    let mut edited: Vec<Range<usize>> = splices.iter().map(|splice| before.groups_at(&splice.old)).collect();
    edited.dedup();
    // An edit can split a group or join two, so the region is grown on both sides.
    let mut regions: Vec<Range<usize>> =
        edited.into_iter().map(|lines| after.groups_at(&translate(&before.bytes_of(lines), &forward))).collect();
    regions.dedup();
    let mut relaid: BTreeMap<usize, String> = BTreeMap::new();
    for region in regions {
        let originals = before.lines_at(&translate(&after.bytes_of(region.clone()), &backward));
        if !originals.clone().all(|line| before.written(line).1 == before.content(line)) {
            continue;
        }
        let standard_indent = originals.into_iter().all(|line| before.written(line).0 == before.indent(line));
        for line in region {
            let indent = if standard_indent { &after.indent(line) } else { after.written(line).0 };
            relaid.insert(line, format!("{indent}{}", after.content(line)));
        }
    }
    let (mut result, mut done) = (String::with_capacity(new.len()), 0);
    for (line, text) in relaid {
        let bytes = after.bytes_of(line..line + 1);
        result.push_str(&new[done..bytes.start]);
        result.push_str(&text);
        done = bytes.end;
    }
    result + &new[done..]
}

/// The same stretch on the other side of the splices, grown to hold any splice that it touches.
fn translate(bytes: &Range<usize>, splices: &[(&Range<usize>, &Range<usize>)]) -> Range<usize> {
    let last_before = |count: usize| count.checked_sub(1).map(|index| splices[index]);
    let start = match last_before(splices.partition_point(|(from, _)| from.start < bytes.start)) {
        Some((from, to)) if from.end <= bytes.start => to.end + (bytes.start - from.end),
        Some((_, to)) => to.start,
        None => bytes.start,
    };
    let end = match last_before(splices.partition_point(|(from, _)| from.start <= bytes.end)) {
        Some((from, to)) => to.end + bytes.end.saturating_sub(from.end),
        None => bytes.end,
    };
    start..end
}
