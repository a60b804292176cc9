//! Checks an expression without building it.
//!
//! Only what passes reaches hcl-edit, which takes exponential time to refuse some text, and wrongly accepts some.

use super::cursor::{Checked, Cursor};
use super::lex::TokenKind::{self, *};
use super::template::unescape;
use super::{SyntaxError, runs};
use crate::base::limits::{MAX_CHAINED_OPERATORS, MAX_NESTING, MAX_TRAVERSAL_STEPS};

/// hcl-edit reads the `0` of `list.0` into 64 bits.
const MAX_INDEX_DIGITS: usize = 19;

/// The most binary operators on any path through an expression. Its tree has a level for each.
type Operators = usize;

#[derive(Clone, Copy, PartialEq)]
enum Literals {
    Escaped,
    Raw,
}

/// What ends a stretch of template.
#[derive(PartialEq)]
enum Ending {
    Whole,
    Else,
    Endif,
    Endfor,
}

impl Cursor<'_> {
    /// From after an argument's `=`.
    #[inline]
    pub(super) fn argument_value(&mut self) -> Checked<()> {
        if self.take_simple_value() { Ok(()) } else { self.expression(0).map(drop) }
    }

    pub(super) fn expression(&mut self, depth: usize) -> Checked<Operators> {
        let (mut deepest, mut chained) = (self.operand(depth)?, 0);
        while self.operator().is_some() {
            self.advance();
            (deepest, chained) = (deepest.max(self.operand(depth)?), chained + 1);
            if deepest + chained > MAX_CHAINED_OPERATORS {
                let what = format!("more than {MAX_CHAINED_OPERATORS} operators in a row");
                return Err(SyntaxError::past_limit(self.end, &what));
            }
        }
        if !self.take_symbol("?") {
            return Ok(deepest + chained);
        }
        let then = self.expression(depth + 1)?;
        self.expect_symbol(":")?;
        Ok(self.expression(depth + 1)?.max(then).max(deepest + chained))
    }

    #[inline]
    pub(super) fn ensure_shallow(&mut self, depth: usize) -> Checked<()> {
        if depth <= MAX_NESTING { Ok(()) } else { Err(SyntaxError::too_deep(self.offset())) }
    }

    pub(super) fn operand(&mut self, depth: usize) -> Checked<Operators> {
        self.ensure_shallow(depth)?;
        let inner = depth + 1;
        let operators = match self.kind() {
            Some(Name) => self.name_or_call(inner)?,
            Some(QuoteOpen) => self.enclosed(QuoteClose, |this| this.whole_template(Literals::Escaped, depth))?,
            Some(HeredocOpen) => self.enclosed(HeredocClose, |this| this.whole_template(Literals::Raw, depth))?,
            Some(Open(b'(')) => self.enclosed(Close(b')'), |this| this.expression(inner))?,
            Some(Open(b'[')) => self.enclosed(Close(b']'), |this| this.tuple(inner))?,
            Some(Open(_)) => self.enclosed(Close(b'}'), |this| this.object(inner))?,
            Some(Number) => {
                self.advance();
                // The engine reads `1.5.0` as one bad number.
                if let Some([b'.', b'0'..=b'9', ..]) = self.source.as_bytes().get(self.end..) {
                    return Err(self.expected("an operator"));
                }
                0
            }
            _ if self.take_symbol("-") || self.take_symbol("!") => return self.operand(inner),
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.traversal(inner)?.max(operators))
    }

    /// From the opening token, which is next, to its `closer`.
    fn enclosed(
        &mut self,
        closer: TokenKind,
        inner: impl FnOnce(&mut Self) -> Checked<Operators>,
    ) -> Checked<Operators> {
        self.advance();
        self.with_newlines(true, |this| {
            let operators = inner(this)?;
            this.expect(closer, "a comma, an operator or the closing bracket").map(|_| operators)
        })
    }

    #[inline]
    pub(super) fn name(&mut self) -> Checked<()> {
        self.expect(Name, "a name").map(drop)
    }

    fn name_or_call(&mut self, depth: usize) -> Checked<Operators> {
        self.name()?;
        let mut has_namespace = false;
        while self.take_symbol("::") {
            self.name()?;
            has_namespace = true;
        }
        match self.kind() {
            Some(Open(b'(')) => self.enclosed(Close(b')'), |this| this.items(b')', depth)),
            _ if has_namespace => Err(self.expected("`(`")),
            _ => Ok(0),
        }
    }

    fn traversal(&mut self, depth: usize) -> Checked<Operators> {
        let mut operators = 0;
        for _ in 0..=MAX_TRAVERSAL_STEPS {
            if self.take_symbol(".") {
                match self.text_of(Number).len() {
                    1..=MAX_INDEX_DIGITS => self.advance(),
                    _ if self.take_symbol("*") => {}
                    _ => self.name()?,
                }
            } else if self.kind() == Some(Open(b'[')) {
                let key = |this: &mut Self| if this.take_symbol("*") { Ok(0) } else { this.expression(depth) };
                operators = operators.max(self.enclosed(Close(b']'), key)?);
            } else {
                return Ok(operators);
            }
        }
        Err(SyntaxError::past_limit(self.end, &format!("more than {MAX_TRAVERSAL_STEPS} steps in a reference")))
    }

    /// The items of a tuple or the arguments of a call, of which the last may be expanded.
    fn items(&mut self, closer: u8, depth: usize) -> Checked<Operators> {
        let mut operators = 0;
        while self.kind() != Some(Close(closer)) {
            operators = operators.max(self.expression(depth)?);
            if (closer == b')' && self.take_symbol("...")) || !self.take_symbol(",") {
                break;
            }
        }
        Ok(operators)
    }

    fn tuple(&mut self, depth: usize) -> Checked<Operators> {
        if !self.take_keyword("for") {
            return self.items(b']', depth);
        }
        let collection = self.loop_header(depth)?;
        self.expect_symbol(":")?;
        Ok(self.expression(depth)?.max(self.filter(depth)?).max(collection))
    }

    fn object(&mut self, depth: usize) -> Checked<Operators> {
        if !self.take_keyword("for") {
            return self.with_newlines(false, |this| this.entries(depth));
        }
        let collection = self.loop_header(depth)?;
        self.expect_symbol(":")?;
        let key = self.expression(depth)?;
        self.expect_symbol("=>")?;
        let value = self.expression(depth)?;
        self.take_symbol("...");
        Ok(self.filter(depth)?.max(collection).max(key).max(value))
    }

    fn entries(&mut self, depth: usize) -> Checked<Operators> {
        let mut operators = 0;
        loop {
            while self.take(Newline).is_some() {}
            if self.kind() == Some(Close(b'}')) {
                return Ok(operators);
            }
            operators = operators.max(self.expression(depth)?);
            if !self.take_symbol("=") && !self.take_symbol(":") {
                return Err(self.expected("`=` and a value after the key"));
            }
            operators = operators.max(self.expression(depth)?);
            if self.take(Newline).is_none() && !self.take_symbol(",") {
                return Ok(operators);
            }
        }
    }

    /// From after `for` to the end of the collection.
    fn loop_header(&mut self, depth: usize) -> Checked<Operators> {
        self.name()?;
        if self.take_symbol(",") {
            self.name()?;
        }
        if self.take_keyword("in") { self.expression(depth) } else { Err(self.expected("`in`")) }
    }

    fn filter(&mut self, depth: usize) -> Checked<Operators> {
        if self.take_keyword("if") { self.expression(depth) } else { Ok(0) }
    }

    pub(super) fn bare_template(&mut self) -> Checked<Operators> {
        self.whole_template(Literals::Raw, 0)
    }

    fn whole_template(&mut self, literals: Literals, depth: usize) -> Checked<Operators> {
        match self.template(literals, depth)? {
            (operators, Ending::Whole) => Ok(operators),
            _ => Err(SyntaxError::new(self.end, "this directive closes nothing that is open")),
        }
    }

    /// Literal text in quotes, whose escapes must be known ones.
    pub(super) fn quoted_text(&mut self) -> Checked<()> {
        while let Some(token) = self.take(Text) {
            let may_escape = runs::text(&self.source.as_bytes()[token.start..]) < token.range().len();
            if may_escape && unescape(token.text(self.source), true).is_none() {
                return Err(SyntaxError::new(token.start, "invalid escape sequence in this string"));
            }
        }
        Ok(())
    }

    fn template(&mut self, literals: Literals, depth: usize) -> Checked<(Operators, Ending)> {
        self.ensure_shallow(depth)?;
        let mut operators = 0;
        loop {
            match literals {
                Literals::Escaped => self.quoted_text()?,
                Literals::Raw => while self.take(Text).is_some() {},
            }
            let Some(opener) = self.take(SequenceOpen) else { return Ok((operators, Ending::Whole)) };
            if opener.text(self.source).starts_with('$') {
                operators = operators.max(self.expression(depth + 1)?);
                self.end_sequence()?;
                continue;
            }
            let ending = match self.text_of(Name) {
                b"else" => Ending::Else,
                b"endif" => Ending::Endif,
                b"endfor" => Ending::Endfor,
                _ => {
                    operators = operators.max(self.directive(literals, depth + 1)?);
                    continue;
                }
            };
            self.advance();
            return self.end_sequence().map(|()| (operators, ending));
        }
    }

    fn directive(&mut self, literals: Literals, depth: usize) -> Checked<Operators> {
        let (header, wanted) = if self.take_keyword("if") {
            (self.expression(depth)?, Ending::Endif)
        } else if self.take_keyword("for") {
            (self.loop_header(depth)?, Ending::Endfor)
        } else {
            return Err(self.expected("`if` or `for`"));
        };
        self.end_sequence()?;
        let (first, mut ending) = self.template(literals, depth)?;
        let mut second = 0;
        if ending == Ending::Else && wanted == Ending::Endif {
            (second, ending) = self.template(literals, depth)?;
        }
        if ending != wanted {
            return Err(self.expected(if wanted == Ending::Endif { "`%{ endif }`" } else { "`%{ endfor }`" }));
        }
        Ok(header.max(first).max(second))
    }

    fn end_sequence(&mut self) -> Checked<()> {
        self.expect(SequenceClose, "an operator or `}`").map(drop)
    }
}
