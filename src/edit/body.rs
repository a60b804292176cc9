//! Replacing, removing and adding the arguments and nested blocks of one block.

use super::lines::{indentation_at, one_level_deeper, without_lines};
use super::text::{Edit, Text};
use crate::base::source::{Sources, Span};
use crate::syntax::Block;

/// An item is an argument or a nested block. New text starts at its first word, and has no line end after its last.
pub struct BodyEdit<'a> {
    sources: &'a Sources,
    block: &'a Block,
    pub replaced: Vec<(Span, Text)>,
    pub removed: Vec<Span>,
    /// Removed too, but copied to another place with their comments. A span may take in the comment after its item.
    pub moved_away: Vec<Span>,
    pub new_arguments: Vec<Text>,
    pub new_blocks: Vec<Text>,
}

impl<'a> BodyEdit<'a> {
    pub fn new(sources: &'a Sources, block: &'a Block) -> Self {
        let (replaced, removed, moved_away, new_arguments, new_blocks) = Default::default();
        Self { sources, block, replaced, removed, moved_away, new_arguments, new_blocks }
    }

    /// That of the block's items, for the later lines of new text.
    pub fn indentation(&self) -> String {
        match self.items().next() {
            Some(item) if !self.is_on_one_line() => indentation_at(self.sources, item).to_owned(),
            _ => one_level_deeper(indentation_at(self.sources, self.block.span)),
        }
    }

    /// Whether the block would be left with nothing in it.
    pub fn leaves_nothing(&self) -> bool {
        self.kept().next().is_none() && !self.adds_items()
    }

    pub fn into_edits(self) -> Vec<Edit> {
        let Some(inside) = self.block.inside() else { return Vec::new() };
        if self.is_on_one_line() && (self.adds_items() || !self.items().all(|item| self.keeps(item))) {
            return vec![Edit::new(inside, self.on_lines_of_their_own())];
        }
        let new_line = format!("\n{}", self.indentation());
        let last_argument = self.block.body.attributes.iter().map(|own| own.span).rfind(|own| self.keeps(*own));
        let last_item = self.kept().max_by_key(|item| (!self.comes_last(*item), item.end));
        let mut additions: Vec<(Span, Text)> = Vec::new();
        for argument in &self.new_arguments {
            let end = self.end_of_line(last_argument.unwrap_or(inside.at_start()));
            additions.push((end, Text::from(new_line.as_str()).then(argument.clone())));
        }
        // A blank line parts the first arguments from a nested block that follows them.
        if let Some((end, _)) = additions.last()
            && let Some(next) = self.kept().filter(|item| item.start >= end.end).min_by_key(|item| item.start)
            && self.sources.slice(inside.after(*end).before(next)).matches('\n').count() == 1
            && last_argument.is_none()
        {
            additions.push((*end, "\n".into()));
        }
        for block in &self.new_blocks {
            let gap = if last_item.is_none() && additions.is_empty() { "" } else { "\n" };
            let end = self.end_of_line(last_item.unwrap_or(inside.at_start()));
            additions.push((end, Text::from(format!("{gap}{new_line}")).then(block.clone())));
        }
        let mut edits = without_lines(self.sources, [&self.removed[..], &self.moved_away].concat(), &self.moved_away);
        edits.extend(self.replaced.into_iter().map(|(item, text)| Edit::new(item, text)));
        for together in additions.chunk_by(|a, b| a.0 == b.0) {
            let text = together.iter().fold(Text::default(), |all, (_, text)| all.then(text.clone()));
            edits.push(Edit::new(together[0].0, text));
        }
        edits
    }

    /// The inside of a block such as `a { b = 1 }`, which can hold no more than that.
    fn on_lines_of_their_own(&self) -> Text {
        let current = |item: Span| match self.replaced.iter().find(|(own, _)| *own == item) {
            Some((_, text)) => text.clone(),
            None => item.into(),
        };
        let arguments = self.kept().map(current).chain(self.new_arguments.iter().cloned());
        let new_line = format!("\n{}", self.indentation());
        let mut text = arguments.fold(Text::default(), |all, argument| all.then(new_line.as_str()).then(argument));
        for block in &self.new_blocks {
            let gap = if text.is_empty() { "" } else { "\n" };
            text = text.then(format!("{gap}{new_line}")).then(block.clone());
        }
        if text.is_empty() { text } else { text.then(format!("\n{}", indentation_at(self.sources, self.block.span))) }
    }

    /// The place after the item and the comments that follow it, before the line end.
    fn end_of_line(&self, item: Span) -> Span {
        let rest = self.block.inside().unwrap_or(item).after(item);
        let tokens = crate::syntax::tokens(self.sources.slice(rest)).unwrap_or_default();
        let comments = tokens.iter().take_while(|token| token.is_comment());
        let length = comments.last().map_or(0, |comment| comment.end);
        Span { end: item.end + length, ..item }.at_end()
    }

    fn is_on_one_line(&self) -> bool {
        let Some(inside) = self.block.inside() else { return false };
        let first_item = self.items().min_by_key(|item| item.start).unwrap_or(inside.at_end());
        !self.sources.slice(inside.before(first_item)).contains('\n')
    }

    /// By convention, these follow the arguments and blocks of the provider.
    fn comes_last(&self, item: Span) -> bool {
        let first_word = self.sources.slice(item).split([' ', '\t', '{', '=']).next();
        matches!(first_word, Some("connection" | "depends_on" | "lifecycle" | "provisioner"))
    }

    fn adds_items(&self) -> bool {
        !self.new_arguments.is_empty() || !self.new_blocks.is_empty()
    }

    fn items(&self) -> impl Iterator<Item = Span> {
        let body = &self.block.body;
        body.attributes.iter().map(|attribute| attribute.span).chain(body.blocks.iter().map(|block| block.span))
    }

    fn keeps(&self, item: Span) -> bool {
        !self.removed.iter().chain(&self.moved_away).any(|removed| removed.contains(item))
    }

    fn kept(&self) -> impl Iterator<Item = Span> {
        self.items().filter(|item| self.keeps(*item))
    }
}
