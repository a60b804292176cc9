//! Lays out edited lines again, but only in groups that `fmt` would have left alone before.

use super::Splice;
use super::layout::{Line, lay_out};
use std::ops::Range;

pub(super) fn realign(old: &str, new: String, splices: &[Splice]) -> String {
    let (Some(old_lines), Some(new_lines)) = (lay_out(old), lay_out(&new)) else { return new };
    let forward: Vec<_> = splices.iter().map(|splice| (&splice.old, &splice.new)).collect();
    let backward: Vec<_> = splices.iter().map(|splice| (&splice.new, &splice.old)).collect();
    let mut relaid: Vec<Option<String>> = vec![None; new_lines.len()];
    for splice in splices {
        // An edit can split a group or join two, so the region is grown on both sides.
        let before = bytes_of(&old_lines[group_around(&old_lines, &splice.old)]);
        let region = group_around(&new_lines, &translate(&before, &forward));
        let originals = &old_lines[lines_at(&old_lines, &translate(&bytes_of(&new_lines[region.clone()]), &backward))];
        if !originals.iter().all(|line| split_indent(old, line).1 == line.content()) {
            continue;
        }
        let standard_indent = originals.iter().all(|line| split_indent(old, line).0 == " ".repeat(line.indent));
        for index in region {
            let line = &new_lines[index];
            let indent = if standard_indent { &" ".repeat(line.indent) } else { split_indent(&new, line).0 };
            relaid[index] = Some(format!("{indent}{}", line.content()));
        }
    }
    let (mut result, mut done) = (String::with_capacity(new.len()), 0);
    for (line, text) in new_lines.iter().zip(relaid) {
        if let Some(text) = text {
            result.push_str(&new[done..line.range.start]);
            result.push_str(&text);
            done = line.range.end;
        }
    }
    result + &new[done..]
}

fn split_indent<'a>(text: &'a str, line: &Line) -> (&'a str, &'a str) {
    let whole = &text[line.range.clone()];
    whole.split_at(whole.len() - whole.trim_start_matches([' ', '\t']).len())
}

fn bytes_of(lines: &[Line]) -> Range<usize> {
    lines.first().map_or(0, |line| line.range.start)..lines.last().map_or(0, |line| line.range.end)
}

fn lines_at(lines: &[Line], bytes: &Range<usize>) -> Range<usize> {
    let start = lines.partition_point(|line| line.range.end < bytes.start);
    start..lines.partition_point(|line| line.range.start <= bytes.end).max(start)
}

fn group_around(lines: &[Line], bytes: &Range<usize>) -> Range<usize> {
    let Range { mut start, mut end } = lines_at(lines, bytes);
    while start > 0 && start < end && lines[start - 1].aligns_with(&lines[start]) {
        start -= 1;
    }
    while start < end && end < lines.len() && lines[end - 1].aligns_with(&lines[end]) {
        end += 1;
    }
    start..end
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
