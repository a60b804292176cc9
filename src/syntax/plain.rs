//! Plain data: literals, references, and lists, objects and calls of those. It is most of what people write,
//! and its tree follows from the tokens, so only the other parts of a value go to the parser.

use super::ast::{Expr, ExprKind};
use super::cursor::{Checked, Cursor};
use super::lex::TokenKind::{self, *};
use super::lower::Lowering;
use crate::source::{Span, Word};

impl Lowering<'_> {
    /// The expression at the cursor, which has passed the grammar.
    pub(super) fn value(&mut self, cursor: &mut Cursor<'_>) -> Checked<Expr> {
        let (mut start, span) = (cursor.clone(), Span { start: cursor.offset(), ..self.whole });
        // Whatever follows a large value would make us read it twice, so that is looked at first.
        if is_one_term(&mut cursor.clone())
            && let Some(kind) = self.plain(cursor, span)?
        {
            return Ok(Expr { kind, span: Span { end: cursor.end, ..span } });
        }
        *cursor = start.clone();
        cursor.expression(0)?;
        self.parse(start.tokens_until(cursor), Span { end: cursor.end, ..span })
    }

    fn plain(&mut self, cursor: &mut Cursor<'_>, from: Span) -> Checked<Option<ExprKind>> {
        let Some(first) = cursor.peek() else { return Ok(None) };
        let word = || Word::from(first.text(self.source));
        cursor.advance();
        Ok(Some(match (first.kind, cursor.kind()) {
            (Number, _) => ExprKind::Number(word()),
            (QuoteOpen, _) => {
                cursor.take(Text);
                let Some(closer) = cursor.take(QuoteClose) else { return Ok(None) };
                self.plain_string(Span { end: closer.end, ..from })?
            }
            (Name, Some(Open(b'('))) => {
                let name = word();
                cursor.advance();
                let (args, expand) = self.items(cursor, b')')?;
                ExprKind::Call { name, args, expand }
            }
            (Name, _) => {
                let root = Expr { kind: self.keyword(word()), span: Span { end: first.end, ..from } };
                self.steps(cursor, root)?.kind
            }
            (Open(b'[' | b'{'), _) if cursor.clone().with_newlines(true, |ahead| ahead.take_keyword("for")) => {
                return Ok(None);
            }
            (Open(b'['), _) => ExprKind::Tuple(self.items(cursor, b']')?.0),
            (Open(b'{'), _) => ExprKind::Object(cursor.with_newlines(false, |cursor| self.entries(cursor))?),
            _ => return Ok(None),
        }))
    }

    /// The names and indexes that follow.
    fn steps(&mut self, cursor: &mut Cursor<'_>, mut node: Expr) -> Checked<Expr> {
        loop {
            let span = node.span;
            let kind = if cursor.take_symbol(".") {
                ExprKind::Attr(Box::new(node), cursor.expect(Name, "a name")?.text(self.source).into())
            } else if cursor.take(Open(b'[')).is_some() {
                let key = cursor.with_newlines(true, |cursor| {
                    let key = self.value(cursor)?;
                    cursor.expect(Close(b']'), "`]`").map(|_| key)
                })?;
                ExprKind::Index(Box::new(node), Box::new(key))
            } else {
                return Ok(node);
            };
            node = Expr { kind, span: Span { end: cursor.end, ..span } };
        }
    }

    /// Up to and with the closing bracket. Also tells whether the last item is expanded.
    fn items(&mut self, cursor: &mut Cursor<'_>, closer: u8) -> Checked<(Vec<Expr>, bool)> {
        cursor.with_newlines(true, |cursor| {
            let (mut items, mut expand) = (Vec::new(), false);
            while cursor.take(Close(closer)).is_none() {
                items.push(self.value(cursor)?);
                expand = !cursor.take_symbol(",") && cursor.take_symbol("...");
            }
            items.shrink_to_fit();
            Ok((items, expand))
        })
    }

    fn entries(&mut self, cursor: &mut Cursor<'_>) -> Checked<Vec<(Expr, Expr)>> {
        let mut entries = Vec::new();
        loop {
            while cursor.take(Newline).is_some() || cursor.take_symbol(",") {}
            if cursor.take(Close(b'}')).is_some() {
                entries.shrink_to_fit();
                return Ok(entries);
            }
            let key = self.value(cursor)?;
            cursor.expect(Symbol, "`=`")?;
            entries.push((self.as_key(key), self.value(cursor)?));
        }
    }
}

/// Whether a reference, a call, or one pair of brackets or quotes is all that stands here.
fn is_one_term(cursor: &mut Cursor<'_>) -> bool {
    let is_opener = |kind: Option<TokenKind>| matches!(kind, Some(Open(_) | QuoteOpen));
    match cursor.kind() {
        Some(Name) => {
            cursor.advance();
            if cursor.kind() == Some(Open(b'(')) {
                cursor.skip_enclosed();
            } else {
                if !skip_steps(cursor) {
                    return false;
                }
            }
        }
        Some(Number) => cursor.advance(),
        kind if is_opener(kind) => cursor.skip_enclosed(),
        _ => return false,
    }
    matches!(cursor.kind(), None | Some(Newline | Close(_)))
        || matches!(cursor.text_of(Symbol), b"," | b"=" | b":" | b"...")
}

/// Passes over names and indexes. False at a splat, or at an index that is spelled as in `list.0`.
fn skip_steps(cursor: &mut Cursor<'_>) -> bool {
    loop {
        if cursor.take_symbol(".") {
            if cursor.take(Name).is_none() {
                return false;
            }
        } else if cursor.kind() == Some(Open(b'[')) {
            let mut inside = cursor.clone();
            inside.advance();
            if inside.with_newlines(true, |inside| inside.take_symbol("*")) {
                return false;
            }
            cursor.skip_enclosed();
        } else {
            return true;
        }
    }
}
