//! The common forms, whose tree follows from the tokens. The parser is some ten times slower, so it gets only the
//! other operands: splats, heredocs, directives and rare spellings.

use super::ast::{Expr, ExprKind, TemplatePart};
use super::cursor::{Checked, Cursor};
use super::lex::TokenKind::{self, *};
use super::lower::Lowering;
use super::template::unescape;
use crate::base::source::{Span, Word};

impl Lowering<'_> {
    /// The expression at the cursor, which has passed the grammar.
    pub(super) fn value(&mut self, cursor: &mut Cursor<'_>) -> Checked<Expr> {
        let condition = self.operation(cursor, 0)?;
        if !cursor.take_symbol("?") {
            return Ok(condition);
        }
        let then = Box::new(self.value(cursor)?);
        cursor.expect_symbol(":")?;
        let otherwise = Box::new(self.value(cursor)?);
        let span = Span { end: cursor.end, ..condition.span };
        Ok(Expr { kind: ExprKind::Conditional { condition: Box::new(condition), then, otherwise }, span })
    }

    /// As far as the operators bind more tightly than `above`.
    fn operation(&mut self, cursor: &mut Cursor<'_>, above: u8) -> Checked<Expr> {
        let mut left = self.operand(cursor)?;
        while let Some(operator) = cursor.operator().filter(|operator| operator.precedence() > above) {
            cursor.advance();
            let right = Box::new(self.operation(cursor, operator.precedence())?);
            let span = Span { end: cursor.end, ..left.span };
            left = Expr { kind: ExprKind::Binary(Box::new(left), operator, right), span };
        }
        Ok(left)
    }

    fn operand(&mut self, cursor: &mut Cursor<'_>) -> Checked<Expr> {
        let from = Span { start: cursor.offset(), ..self.whole };
        if cursor.take_symbol("!") {
            let kind = ExprKind::Not(Box::new(self.operand(cursor)?));
            return Ok(Expr { kind, span: Span { end: cursor.end, ..from } });
        }
        // What follows a large value would make us read it twice, so that is looked at first.
        if !is_plain(&mut cursor.clone()) {
            let mut start = cursor.clone();
            cursor.operand(0)?;
            return self.parse(start.tokens_until(cursor), Span { end: cursor.end, ..from });
        }
        let kind = self.term(cursor)?;
        self.steps(cursor, Expr { kind, span: Span { end: cursor.end, ..from } })
    }

    fn term(&mut self, cursor: &mut Cursor<'_>) -> Checked<ExprKind> {
        let first = cursor.peek().ok_or_else(|| cursor.expected("an expression"))?;
        let word = || Word::from(first.text(self.source));
        cursor.advance();
        Ok(match first.kind {
            Number => ExprKind::Number(word()),
            QuoteOpen => self.quoted(cursor, first.start)?,
            Name if cursor.take(Open(b'(')).is_some() => {
                let name = word();
                let (args, expand) = self.items(cursor, b')')?;
                ExprKind::Call { name, args, expand }
            }
            Name => self.keyword(word()),
            Open(b'(') => ExprKind::Wrapped(self.enclosed(cursor, Close(b')'))?.into()),
            Open(bracket) if cursor.skipping_newlines().take_keyword("for") => {
                cursor.with_newlines(true, |cursor| self.loop_in(bracket, cursor))?
            }
            Open(b'[') => ExprKind::Tuple(self.items(cursor, b']')?.0),
            _ => ExprKind::Object(cursor.with_newlines(false, |cursor| self.entries(cursor))?),
        })
    }

    /// From `for`, up to and with the closing bracket.
    fn loop_in(&mut self, bracket: u8, cursor: &mut Cursor<'_>) -> Checked<ExprKind> {
        cursor.take_keyword("for");
        let first = name(cursor)?;
        let (key_var, value_var) = if cursor.take_symbol(",") { (Some(first), name(cursor)?) } else { (None, first) };
        cursor.take_keyword("in");
        let collection = self.value(cursor)?;
        cursor.expect_symbol(":")?;
        self.with_loop(key_var, value_var, collection, |this, body| {
            if bracket == b'{' {
                body.key = Some(this.value(cursor)?);
                cursor.expect_symbol("=>")?;
            }
            body.value = this.value(cursor)?;
            body.grouped = cursor.take_symbol("...");
            body.filter = cursor.take_keyword("if").then(|| this.value(cursor)).transpose()?;
            cursor.expect(Close(if bracket == b'{' { b'}' } else { b']' }), "the closing bracket").map(drop)
        })
    }

    /// Up to and with the closer.
    fn enclosed(&mut self, cursor: &mut Cursor<'_>, closer: TokenKind) -> Checked<Expr> {
        cursor.with_newlines(true, |cursor| {
            let inner = self.value(cursor)?;
            cursor.expect(closer, "the closing bracket").map(|_| inner)
        })
    }

    /// From after the quote at `start`.
    fn quoted(&mut self, cursor: &mut Cursor<'_>, start: usize) -> Checked<ExprKind> {
        let mut text = cursor.take(Text);
        if let Some(closer) = cursor.take(QuoteClose) {
            return self.plain_string(Span::new(self.whole.file, start..closer.end));
        }
        let mut parts = Vec::new();
        loop {
            parts.extend(text.and_then(|text| unescape(text.text(self.source), true)).map(TemplatePart::Text));
            if cursor.take(SequenceOpen).is_none() {
                break;
            }
            parts.push(TemplatePart::Value(self.enclosed(cursor, SequenceClose)?));
            text = cursor.take(Text);
        }
        cursor.expect(QuoteClose, "the closing quote")?;
        Ok(match <[TemplatePart; 1]>::try_from(parts) {
            Ok([TemplatePart::Value(only)]) => ExprKind::Wrapped(only.into()),
            Ok(parts) => ExprKind::Template(parts.into()),
            Err(parts) => ExprKind::Template(parts),
        })
    }

    /// The names and indexes that follow.
    fn steps(&mut self, cursor: &mut Cursor<'_>, mut node: Expr) -> Checked<Expr> {
        loop {
            let span = node.span;
            let kind = if cursor.take_symbol(".") {
                ExprKind::Attr(Box::new(node), name(cursor)?)
            } else if cursor.take(Open(b'[')).is_some() {
                ExprKind::Index(Box::new(node), self.enclosed(cursor, Close(b']'))?.into())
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

fn name(cursor: &mut Cursor<'_>) -> Checked<Word> {
    cursor.expect(Name, "a name").map(|name| name.text(cursor.source).into())
}

/// Whether the operand at the cursor has one of the common forms, whatever lies within its brackets.
fn is_plain(cursor: &mut Cursor<'_>) -> bool {
    let is_common = match cursor.peek().map(|first| (first.kind, first.start)) {
        Some((Name | Number, _)) => {
            cursor.advance();
            if cursor.kind() == Some(Open(b'(')) {
                cursor.skip_enclosed();
            }
            !cursor.take_symbol("::")
        }
        Some((QuoteOpen, start)) => {
            cursor.skip_enclosed();
            let text = &cursor.source.as_bytes()[start..cursor.end];
            memchr::memchr2(b'%', b'~', text).is_none() || !text.contains(&b'{')
        }
        Some((Open(_), _)) => {
            cursor.skip_enclosed();
            true
        }
        _ => false,
    };
    is_common && skip_steps(cursor)
}

/// The place after the bracket that is next.
fn inside<'a>(cursor: &Cursor<'a>) -> Cursor<'a> {
    let mut inside = cursor.skipping_newlines();
    inside.advance();
    inside
}

/// Passes over names and indexes. False at a splat, or at an index that is spelled as in `list.0`.
fn skip_steps(cursor: &mut Cursor<'_>) -> bool {
    loop {
        if cursor.take_symbol(".") {
            if cursor.take(Name).is_none() {
                return false;
            }
        } else if cursor.kind() == Some(Open(b'[')) {
            if inside(cursor).take_symbol("*") {
                return false;
            }
            cursor.skip_enclosed();
        } else {
            return true;
        }
    }
}
