//! Which locals are read, and by which others. It is told from the tokens, which is quicker than building every value.

use crate::base::source::{Sources, Span};
use crate::change::Change;
use crate::edit::Removed;
use crate::model::module::{ConfigFile, Decl, Module, Name};
use crate::model::references::{dotted_words, find_in};
use crate::syntax::{Block, Expr, Token, TokenKind, tokens};
use foldhash::{HashMap, HashSet};

pub struct Reads<'a> {
    module: &'a Module,
    /// The places that read each local.
    by_local: HashMap<&'a str, HashSet<Span>>,
    /// What each local reads, with the places. The reads from outside all locals are under `None`.
    by_reader: HashMap<Option<&'a str>, Vec<(&'a str, Span)>>,
    /// The locals that may have no reads left, last first.
    to_look_at: Vec<&'a str>,
}

impl<'a> Reads<'a> {
    /// Returns `None` if a file cannot be scanned.
    pub fn in_module(module: &'a Module) -> Option<Self> {
        let locals = module.declarations().filter(|decl| matches!(decl.name, Name::Local(_)));
        let mut to_look_at: Vec<&str> = locals.map(|local| local.name.last_word()).collect();
        to_look_at.reverse();
        let mut reads = Self { module, by_local: HashMap::default(), by_reader: HashMap::default(), to_look_at };
        for file in &module.files {
            for block in &file.body.blocks {
                if file.dialect.is_json {
                    reads.add_json(file, block);
                } else if block.kind == "locals" {
                    for local in &block.body.attributes {
                        reads.scan(file, local.span, Some(&local.name))?;
                    }
                } else {
                    reads.scan(file, block.span, None)?;
                }
            }
        }
        Some(reads)
    }

    /// A string in JSON may spell a name with escapes, so its text does not tell.
    fn add_json(&mut self, file: &'a ConfigFile, block: &'a Block) {
        let is_a_local = |node: &Expr| matches!(Name::of(node), Some(Name::Local(_)));
        find_in(file, block, &|_| true, &is_a_local, &mut |place| {
            if let Some((_, name)) = place.node.member() {
                self.by_local.entry(name).or_default().insert(place.span());
                self.by_reader.entry(None).or_default().push((name, place.span()));
            }
        });
    }

    fn scan(&mut self, file: &'a ConfigFile, span: Span, reader: Option<&'a str>) -> Option<()> {
        let text = file.source.slice(span);
        if !text.contains("local") {
            return Some(());
        }
        // A heredoc needs the line end that follows it.
        let with_line_end = file.source.text[span.end..].find('\n').map_or(span.end, |offset| span.end + offset + 1);
        let text = if text.contains("<<") { &file.source.text[span.start..with_line_end] } else { text };
        let mut code = tokens(text).ok()?;
        code.retain(|token| !token.is_comment() && token.kind != TokenKind::Newline);
        let is = |token: &Token, kind: TokenKind, word: &str| token.kind == kind && token.text(text) == word;
        for (at, [root, dot, name]) in code.windows(3).filter_map(<[Token]>::first_chunk).enumerate() {
            let is_an_attribute = || code[..at].last().is_some_and(|before| is(before, TokenKind::Symbol, "."));
            if is(root, TokenKind::Name, "local") && is(dot, TokenKind::Symbol, ".") && !is_an_attribute() {
                let place = Span::new(span.file, span.start + root.start..span.start + name.end);
                self.by_local.entry(name.text(text)).or_default().insert(place);
                self.by_reader.entry(reader).or_default().push((name.text(text), place));
            }
        }
        Some(())
    }

    /// A change may start to read a local, so each that its text names counts as read.
    pub fn add_new_text(&mut self, sources: &Sources, changes: &[Change]) {
        for edit in changes.iter().flat_map(|change| &change.edits) {
            for (_, name) in dotted_words(&edit.text.plain(sources)).flatten().filter(|(root, _)| *root == "local") {
                if let Some(local) = self.module.get(&Name::Local(name.into())) {
                    self.by_local.entry(local.name.last_word()).or_default().insert(edit.span.at_start());
                }
            }
        }
    }

    /// Each local that has no reads is given once.
    pub fn next_unread(&mut self) -> Option<Decl<'a>> {
        while let Some(name) = self.to_look_at.pop() {
            if self.by_local.get(name).is_none_or(HashSet::is_empty)
                && let Some(local) = self.module.get(&Name::Local(name.into()))
            {
                return Some(local);
            }
        }
        None
    }

    pub fn forget_those_in(&mut self, local: Decl<'a>) {
        for (name, place) in self.by_reader.remove(&Some(local.name.last_word())).unwrap_or_default() {
            self.forget(name, place);
        }
    }

    pub fn forget_removed(&mut self, removed: &Removed) {
        let mut gone: Vec<(&str, Span)> = self.by_reader.values().flatten().copied().collect();
        gone.retain(|(_, place)| removed.holds(*place));
        gone.sort_unstable_by_key(|(name, _)| *name);
        for (name, place) in gone {
            self.forget(name, place);
        }
    }

    fn forget(&mut self, name: &'a str, place: Span) {
        if let Some(places) = self.by_local.get_mut(name)
            && places.remove(&place)
            && places.is_empty()
        {
            self.to_look_at.push(name);
        }
    }

    /// Whether something other than a local reads this one, directly or through others.
    pub fn reaches(&self, local: &Name) -> bool {
        let (mut open, mut seen) = (vec![None], HashSet::default());
        while let Some(reader) = open.pop() {
            let read = self.by_reader.get(&reader).into_iter().flatten().map(|(name, _)| *name);
            open.extend(read.filter(|name| seen.insert(*name)).map(Some));
        }
        seen.contains(local.last_word())
    }
}
