//! Splicing edits into source text. Bytes outside an edit stay as they are.

use super::precedence::Precedence;
use super::realign::{Splice, realign};
use super::removed::Removed;
use super::text::{Edit, Piece, Text};
use super::wrap::wrap_long_lines;
use super::{comments, layout};
use crate::base::limits::MAX_FILE_BYTES;
use crate::base::source::{FileId, SourceFile, Sources, Span};
use crate::syntax::{self, Token, TokenKind};
use foldhash::{HashMap, HashSet};
use std::cell::{LazyCell, RefCell};
use std::ops::Range;

/// Copies nest this deep only when they copy each other.
const MAX_NESTING: usize = 64;

/// Edits overlap, copy each other, or copy so much that no file could hold it.
#[derive(Debug, PartialEq, Eq)]
pub struct OverlapError;

/// The text of an outermost edit, while it is being put together.
struct Rendered {
    replaced: Span,
    text: String,
    /// Where each comment that it has carried over starts.
    comments: HashSet<usize>,
    /// The starts of the comments in text that other edits remove, and that no copy has taken along yet.
    set_free: HashSet<usize>,
}

/// One of each of these edits, which all have the same span.
fn distinct<'a>(edits: &[&'a Edit], sources: &Sources) -> Vec<&'a Edit> {
    let mut seen = HashSet::default();
    edits.iter().copied().filter(|edit| edits.len() == 1 || seen.insert(edit.text.plain(sources))).collect()
}

/// The edits of any number of changes, ready to apply.
pub struct EditSet<'a> {
    sources: &'a Sources,
    /// In order of position: an insertion first, then outer edits before inner ones.
    by_file: HashMap<FileId, Vec<&'a Edit>>,
    /// The same edits, in order of their ends.
    by_end: HashMap<FileId, Vec<&'a Edit>>,
    /// The comments of each file, which are found when text that may hold one is first copied from it.
    comments: RefCell<HashMap<FileId, Vec<Token>>>,
}

impl<'a> EditSet<'a> {
    pub fn new(sources: &'a Sources, edits: impl IntoIterator<Item = &'a Edit>) -> Self {
        let mut by_file: HashMap<FileId, Vec<&Edit>> = HashMap::default();
        for edit in edits {
            by_file.entry(edit.span.file).or_default().push(edit);
        }
        for edits in by_file.values_mut() {
            edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty(), std::cmp::Reverse(edit.span.end)));
            // Each module that links a file makes the same edits to it, and so do two changes that need one new output.
            *edits = edits.chunk_by(|a, b| a.span == b.span).flat_map(|alike| distinct(alike, sources)).collect();
        }
        let mut by_end = by_file.clone();
        for edits in by_end.values_mut() {
            edits.sort_by_key(|edit| edit.span.end);
        }
        Self { sources, by_file, by_end, comments: RefCell::default() }
    }

    /// The pairs of edits that cannot both be applied. One within a larger one is no such case if its text is copied.
    pub fn overlaps(&self) -> Vec<[&'a Edit; 2]> {
        let removed = LazyCell::new(|| Removed::by(self.by_file.values().flatten().copied()));
        let is_dropped = |inner: Span, outer: &Edit| {
            !outer.text.copies().any(|copy| copy.contains(inner)) && !removed.is_copied_elsewhere(inner)
        };
        let mut pairs = Vec::new();
        for edits in self.by_file.values() {
            // The edits that hold the current position, outermost first.
            let mut around: Vec<&Edit> = Vec::new();
            for &edit in edits {
                while around.pop_if(|outer| outer.span.end <= edit.span.start).is_some() {}
                match around.last() {
                    Some(outer) if outer.span == edit.span || !outer.span.contains(edit.span) => {
                        pairs.push([*outer, edit])
                    }
                    Some(outer) if is_dropped(edit.span, outer) => {
                        pairs.push([*outer, edit]);
                        around.push(edit);
                    }
                    _ => around.push(edit),
                }
                pairs.extend(edit.text.copies().filter_map(|copy| self.edit_cut_by(copy)).map(|cut| [edit, cut]));
            }
        }
        pairs
    }

    pub fn files(&self) -> impl Iterator<Item = &'a SourceFile> {
        self.by_file.keys().filter_map(|id| self.sources.get(*id).map(AsRef::as_ref))
    }

    /// The text as it reads in another file. Its copies have their edits applied, and lose their comments.
    pub fn text_of(&self, text: &Text) -> Result<String, OverlapError> {
        let edit = Edit::new(Span::new(FileId::DETACHED, 0..0), text.clone());
        Ok(self.rendered(&edit, &mut HashSet::default())?.text)
    }

    /// It takes from `set_free` the comments that it copies.
    fn rendered(&self, edit: &Edit, set_free: &mut HashSet<usize>) -> Result<Rendered, OverlapError> {
        let (text, comments) = Default::default();
        let mut result = Rendered { replaced: edit.span, text, comments, set_free: std::mem::take(set_free) };
        self.render(edit, Precedence::Conditional, &mut result, 0)?;
        *set_free = std::mem::take(&mut result.set_free);
        Ok(result)
    }

    /// The new text of the file. `block_ends` are the ends of its top-level blocks, so that only the blocks that are
    /// edited need to be laid out again.
    pub fn apply(&self, file: &SourceFile, block_ends: impl Iterator<Item = usize>) -> Result<String, OverlapError> {
        let after_blank_line = |end: usize| {
            let rest = file.text.get(end..)?;
            Some(file.text.len() - rest.strip_prefix("\n\n").or(rest.strip_prefix("\r\n\r\n"))?.len())
        };
        let cuts: Vec<usize> = [0].into_iter().chain(block_ends.filter_map(after_blank_line)).collect();
        let next_cut = |offset: usize| cuts.partition_point(|cut| *cut <= offset);
        let edits = self.outermost(Span::new(file.id, 0..file.text.len()), None)?;
        let (mut new, mut done) = (String::with_capacity(file.text.len() + 16 * edits.len()), 0);
        for edits in edits.chunk_by(|a, b| next_cut(a.span.end) == next_cut(b.span.start)) {
            let start = cuts[next_cut(edits[0].span.start) - 1];
            let end = cuts.get(next_cut(edits[edits.len() - 1].span.end)).copied().unwrap_or(file.text.len());
            new.push_str(file.text.get(done..start).ok_or(OverlapError)?);
            new.push_str(&self.apply_within(file, start..end, edits)?);
            done = end;
        }
        Ok(new + &file.text[done..])
    }

    fn apply_within(&self, file: &SourceFile, stretch: Range<usize>, edits: &[&Edit]) -> Result<String, OverlapError> {
        let (old, offset) = (&file.text[stretch.clone()], stretch.start);
        let tokens = syntax::tokens(old).unwrap_or_default();
        let line_end = file.line_end().unwrap_or("\n");
        let mut replacements: Vec<(Range<usize>, String)> = Vec::new();
        let mut comments_above = Vec::new();
        let range_of = |edit: &Edit| edit.span.start - offset..edit.span.end - offset;
        let only_removes =
            |edit: &Edit| edit.text.0.iter().all(|piece| matches!(piece, Piece::New(new) if new.trim().is_empty()));
        let removals = edits.iter().filter(|edit| only_removes(edit));
        let removed_comments = removals.flat_map(|edit| comments::within(&tokens, range_of(edit)));
        let mut set_free: HashSet<usize> = removed_comments.map(|comment| offset + comment.start).collect();
        let results = edits.iter().map(|edit| self.rendered(edit, &mut set_free)).collect::<Result<Vec<_>, _>>()?;
        for (edit, result) in edits.iter().zip(results) {
            let (replaced, mut text) = (range_of(edit), String::new());
            let is_lost = |comment: &Token| {
                let start = offset + comment.start;
                if only_removes(edit) { set_free.contains(&start) } else { !result.comments.contains(&start) }
            };
            for comment in comments::within(&tokens, replaced.clone()).filter(is_lost) {
                let words = comment.text(old);
                if comment.kind == TokenKind::BlockComment && !result.text.trim().is_empty() {
                    text += &format!("{words} ");
                    continue;
                }
                let (mut start, mut indent) = layout::line_start(&tokens, old, replaced.start);
                // The line may start in text that an earlier edit replaces.
                while let Some((earlier, _)) =
                    replacements[..replacements.partition_point(|(old, _)| old.start < start)].last()
                    && start < earlier.end
                {
                    (start, indent) = layout::line_start(&tokens, old, earlier.start);
                }
                comments_above.push((start..start, format!("{indent}{words}{line_end}")));
            }
            text += &result.text.replace("\r\n", "\n").replace('\n', line_end);
            replacements.push((replaced, text));
        }
        replacements.append(&mut comments_above);
        replacements.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut new, mut splices, mut done) = (String::with_capacity(old.len()), Vec::new(), 0);
        for (replaced, text) in replacements {
            new.push_str(old.get(done..replaced.start).ok_or(OverlapError)?);
            done = replaced.end;
            splices.push(Splice { old: replaced, new: new.len()..new.len() + text.len() });
            new.push_str(&text);
        }
        new.push_str(old.get(done..).ok_or(OverlapError)?);
        wrap_long_lines(&mut new, &mut splices, line_end);
        Ok(realign(old, &tokens, new, &splices))
    }

    /// The edits in `within` that lie in no other. `except` is the edit that copies this span, if one does.
    fn outermost(&self, within: Span, except: Option<&Edit>) -> Result<Vec<&'a Edit>, OverlapError> {
        let edits = self.by_file.get(&within.file).map_or(&[][..], Vec::as_slice);
        let from = edits.partition_point(|edit| edit.span.start < within.start);
        let mut found: Vec<&Edit> = Vec::new();
        for &edit in edits[from..].iter().take_while(|edit| edit.span.start <= within.end) {
            let beside_a_copy =
                except.is_some() && edit.span.is_empty() && [within.start, within.end].contains(&edit.span.start);
            if !within.contains(edit.span) || beside_a_copy || except.is_some_and(|except| std::ptr::eq(except, edit)) {
                continue;
            }
            match found.last() {
                Some(last) if last.span.end <= edit.span.start => found.push(edit),
                Some(last) if last.span.contains(edit.span) && last.span != edit.span => {}
                Some(_) => return Err(OverlapError),
                None => found.push(edit),
            }
        }
        Ok(found)
    }

    /// An edit that lies partly in a copy could be neither applied to it nor left out.
    fn edit_cut_by(&self, copy: Span) -> Option<&'a Edit> {
        let (by_start, by_end) = (self.by_file.get(&copy.file)?, self.by_end.get(&copy.file)?);
        let starting = &by_start[by_start.partition_point(|edit| edit.span.start <= copy.start)..];
        let ending = &by_end[by_end.partition_point(|edit| edit.span.end <= copy.start)..];
        let starting_within = starting.iter().take_while(|edit| edit.span.start < copy.end);
        let ending_within = ending.iter().take_while(|edit| edit.span.end < copy.end);
        starting_within.chain(ending_within).copied().find(|edit| !copy.contains(edit.span))
    }

    /// `in_its_place` is what the place of the edit needs, which an edit that is one copy hands on to that copy.
    fn render(
        &self,
        edit: &Edit,
        in_its_place: Precedence,
        result: &mut Rendered,
        depth: usize,
    ) -> Result<(), OverlapError> {
        if depth > MAX_NESTING || result.text.len() as u64 > MAX_FILE_BYTES {
            return Err(OverlapError);
        }
        for piece in &edit.text.0 {
            match piece {
                Piece::New(new) => result.text.push_str(new),
                &Piece::Copy { span, needed } => {
                    if self.edit_cut_by(span).is_some() {
                        return Err(OverlapError);
                    }
                    let needed = if edit.text.0.len() == 1 { needed.max(in_its_place) } else { needed };
                    let mut rest = span;
                    for inner in self.outermost(span, Some(edit))? {
                        let needs_brackets = inner.span == span && inner.precedence < needed;
                        let (open, close) = if needs_brackets { ("(", ")") } else { ("", "") };
                        self.copy(rest.before(inner.span), result);
                        result.text.push_str(open);
                        let is_bare = inner.span == span && !needs_brackets;
                        self.render(inner, if is_bare { needed } else { Precedence::Conditional }, result, depth + 1)?;
                        result.text.push_str(close);
                        rest = rest.after(inner.span);
                    }
                    self.copy(rest, result);
                }
            }
        }
        Ok(())
    }

    /// A comment from outside the replaced text stays where it is, unless its place is removed.
    fn copy(&self, span: Span, result: &mut Rendered) {
        let text = self.sources.slice(span);
        if !comments::may_be_in(text) {
            return result.text.push_str(text);
        }
        let Some(file) = self.sources.get(span.file) else { return };
        let mut known = self.comments.borrow_mut();
        let all = known.entry(file.id).or_insert_with(|| comments::all_in(&file.text));
        let repeated = comments::within(all, span.range()).filter(|comment| {
            let is_its_own = result.replaced.contains(Span::new(file.id, comment.range()));
            let is_kept = if is_its_own {
                result.comments.insert(comment.start)
            } else {
                file.id == result.replaced.file && result.set_free.remove(&comment.start)
            };
            !is_kept
        });
        result.text.push_str(&comments::without(&file.text, span, repeated));
    }
}
