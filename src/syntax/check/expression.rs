//! The grammar of expressions and templates.

use super::cursor::{Cursor, Newlines};
use crate::base::limits::{MAX_CHAINED_OPERATORS, MAX_TRAVERSAL_STEPS};
use crate::syntax::error::{Parsed, SyntaxError};
use crate::syntax::tokens::TokenKind::{self, *};
use crate::syntax::tokens::{Quoting, has_valid_escapes};

/// The `0` of `list.0` has to fit into 64 bits.
const MAX_INDEX_DIGITS: usize = 19;

/// The most binary operators on any path through an expression. It is limited because a tree has a level for each.
type OperatorDepth = usize;

/// What ends a stretch of a template.
#[derive(PartialEq)]
enum TemplateEnd {
    /// The template itself ends.
    Whole,
    Else,
    Endif,
    Endfor,
}

impl Cursor<'_> {
    /// Checks an expression that is not part of another, such as the value of an argument.
    #[inline]
    pub fn value(&mut self) -> Parsed<()> {
        if !self.take_simple_value() {
            self.expression(0)?;
        }
        Ok(())
    }

    /// Checks a template that has no quotes around it.
    pub fn bare_template(&mut self) -> Parsed<()> {
        self.template(Quoting::Raw, 0)?;
        Ok(())
    }

    fn expression(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        let condition = self.binary_operation(depth)?;
        if !self.take_symbol("?") {
            return Ok(condition);
        }
        let then = self.expression(depth + 1)?;
        self.expect_symbol(":")?;
        let otherwise = self.expression(depth + 1)?;
        Ok(condition.max(then).max(otherwise))
    }

    /// One operand, or several with operators between them.
    #[inline]
    fn binary_operation(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        let mut deepest_operand = self.operand(depth)?;
        let mut chained = 0;
        while self.next_text(Symbol).is_some_and(is_binary_operator) {
            self.advance();
            deepest_operand = deepest_operand.max(self.operand(depth)?);
            chained += 1;
            if deepest_operand + chained > MAX_CHAINED_OPERATORS {
                let what = format!("more than {MAX_CHAINED_OPERATORS} operators in a row");
                return Err(SyntaxError::past_limit(self.end, &what));
            }
        }
        Ok(deepest_operand + chained)
    }

    fn operand(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        self.ensure_shallow(depth)?;
        let inner = depth + 1;
        let term = match self.next_kind() {
            Some(Name) => self.name_or_call(inner)?,
            Some(Number) => self.number()?,
            Some(QuoteOpen) => self.enclosed(QuoteClose, |this| this.template(Quoting::Quoted, depth))?,
            Some(HeredocOpen) => self.enclosed(HeredocClose, |this| this.template(Quoting::Raw, depth))?,
            Some(Open(b'(')) => self.enclosed(Close(b')'), |this| this.expression(inner))?,
            Some(Open(b'[')) => self.enclosed(Close(b']'), |this| this.tuple(inner))?,
            Some(Open(_)) => self.enclosed(Close(b'}'), |this| this.object(inner))?,
            _ => return self.unary_operation(inner),
        };
        let steps = self.traversal(inner)?;
        Ok(term.max(steps))
    }

    fn unary_operation(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        if self.take_symbol("-") || self.take_symbol("!") {
            self.operand(depth)
        } else {
            Err(self.expected("an expression"))
        }
    }

    /// Takes the opening token, which is next, then what `inner` checks, and then the `closer`.
    fn enclosed(
        &mut self,
        closer: TokenKind,
        inner: impl FnOnce(&mut Self) -> Parsed<OperatorDepth>,
    ) -> Parsed<OperatorDepth> {
        self.advance();
        self.with_newlines(Newlines::Skipped, |this| {
            let operators = inner(this)?;
            this.expect(closer, "a comma, an operator or the closing bracket")?;
            Ok(operators)
        })
    }

    fn number(&mut self) -> Parsed<OperatorDepth> {
        self.advance();
        // Terraform reads `1.5.0` as one bad number, not as an index into `1.5`.
        if let Some([b'.', b'0'..=b'9', ..]) = self.source.as_bytes().get(self.end..) {
            return Err(self.expected("an operator"));
        }
        Ok(0)
    }

    #[inline]
    fn name(&mut self) -> Parsed<()> {
        self.expect(Name, "a name")?;
        Ok(())
    }

    fn name_or_call(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        self.name()?;
        let mut has_namespace = false;
        while self.take_symbol("::") {
            self.name()?;
            has_namespace = true;
        }
        if self.next_kind() == Some(Open(b'(')) {
            self.enclosed(Close(b')'), |this| this.items(b')', depth))
        } else if has_namespace {
            Err(self.expected("`(`"))
        } else {
            Ok(0)
        }
    }

    /// The attribute names, indexes and splats that follow a term.
    fn traversal(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        let mut operators = 0;
        for _ in 0..=MAX_TRAVERSAL_STEPS {
            if self.take_symbol(".") {
                self.step_after_dot()?;
            } else if self.next_kind() == Some(Open(b'[')) {
                let key = self.enclosed(Close(b']'), |this| this.key_or_splat(depth))?;
                operators = operators.max(key);
            } else {
                return Ok(operators);
            }
        }
        Err(SyntaxError::past_limit(self.end, &format!("more than {MAX_TRAVERSAL_STEPS} steps in a reference")))
    }

    #[inline]
    fn step_after_dot(&mut self) -> Parsed<()> {
        if self.next_text(Number).is_some_and(|digits| digits.len() <= MAX_INDEX_DIGITS) {
            self.advance();
        } else if !self.take_symbol("*") {
            self.name()?;
        }
        Ok(())
    }

    fn key_or_splat(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        if self.take_symbol("*") { Ok(0) } else { self.expression(depth) }
    }

    /// The items of a tuple, or the arguments of a call.
    fn items(&mut self, closer: u8, depth: usize) -> Parsed<OperatorDepth> {
        let mut operators = 0;
        while self.next_kind() != Some(Close(closer)) {
            operators = operators.max(self.expression(depth)?);
            let is_expanded_argument = closer == b')' && self.take_symbol("...");
            if is_expanded_argument || !self.take_symbol(",") {
                break;
            }
        }
        Ok(operators)
    }

    fn tuple(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        if !self.take_keyword("for") {
            return self.items(b']', depth);
        }
        let collection = self.for_header(depth)?;
        self.expect_symbol(":")?;
        let value = self.expression(depth)?;
        let filter = self.for_filter(depth)?;
        Ok(collection.max(value).max(filter))
    }

    fn object(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        if !self.take_keyword("for") {
            return self.with_newlines(Newlines::Significant, |this| this.object_items(depth));
        }
        let collection = self.for_header(depth)?;
        self.expect_symbol(":")?;
        let key = self.expression(depth)?;
        self.expect_symbol("=>")?;
        let value = self.expression(depth)?;
        self.take_symbol("...");
        let filter = self.for_filter(depth)?;
        Ok(collection.max(key).max(value).max(filter))
    }

    fn object_items(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        let mut operators = 0;
        loop {
            self.take_all(Newline);
            if self.next_kind() == Some(Close(b'}')) {
                return Ok(operators);
            }
            let key = self.expression(depth)?;
            if !self.take_symbol("=") && !self.take_symbol(":") {
                return Err(self.expected("`=` and a value after the key"));
            }
            let value = self.expression(depth)?;
            operators = operators.max(key).max(value);
            if self.take(Newline).is_none() && !self.take_symbol(",") {
                return Ok(operators);
            }
        }
    }

    /// What follows `for`, to the end of the collection.
    fn for_header(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        self.name()?;
        if self.take_symbol(",") {
            self.name()?;
        }
        if self.take_keyword("in") { self.expression(depth) } else { Err(self.expected("`in`")) }
    }

    fn for_filter(&mut self, depth: usize) -> Parsed<OperatorDepth> {
        if self.take_keyword("if") { self.expression(depth) } else { Ok(0) }
    }

    fn template(&mut self, quoting: Quoting, depth: usize) -> Parsed<OperatorDepth> {
        match self.template_stretch(quoting, depth)? {
            (operators, TemplateEnd::Whole) => Ok(operators),
            _ => Err(SyntaxError::new(self.end, "this directive closes nothing that is open")),
        }
    }

    /// Takes the literal text that is next in a quoted string, and checks its escapes.
    pub(super) fn quoted_text(&mut self) -> Parsed<()> {
        while let Some(token) = self.take(Text) {
            if !has_valid_escapes(token, self.source) {
                return Err(SyntaxError::bad_escape(token.start));
            }
        }
        Ok(())
    }

    /// Checks a template up to its end, or up to and including an `else`, `endif` or `endfor`.
    fn template_stretch(&mut self, quoting: Quoting, depth: usize) -> Parsed<(OperatorDepth, TemplateEnd)> {
        self.ensure_shallow(depth)?;
        let mut operators = 0;
        loop {
            match quoting {
                Quoting::Quoted => self.quoted_text()?,
                Quoting::Raw => self.take_all(Text),
            }
            let Some(opener) = self.take(SequenceOpen) else { return Ok((operators, TemplateEnd::Whole)) };
            if opener.text(self.source).starts_with('$') {
                operators = operators.max(self.expression(depth + 1)?);
                self.close_sequence()?;
            } else if let Some(end) = self.take_closing_keyword() {
                self.close_sequence()?;
                return Ok((operators, end));
            } else {
                operators = operators.max(self.directive(quoting, depth + 1)?);
            }
        }
    }

    fn take_closing_keyword(&mut self) -> Option<TemplateEnd> {
        let end = match self.next_text(Name)? {
            b"else" => TemplateEnd::Else,
            b"endif" => TemplateEnd::Endif,
            b"endfor" => TemplateEnd::Endfor,
            _ => return None,
        };
        self.advance();
        Some(end)
    }

    /// What follows `%{`, to the end of the matching `endif` or `endfor`.
    fn directive(&mut self, quoting: Quoting, depth: usize) -> Parsed<OperatorDepth> {
        let (header, wanted_end, wanted_text) = if self.take_keyword("if") {
            (self.expression(depth)?, TemplateEnd::Endif, "`%{ endif }`")
        } else if self.take_keyword("for") {
            (self.for_header(depth)?, TemplateEnd::Endfor, "`%{ endfor }`")
        } else {
            return Err(self.expected("`if` or `for`"));
        };
        self.close_sequence()?;
        let (body, mut end) = self.template_stretch(quoting, depth)?;
        let mut else_body = 0;
        if end == TemplateEnd::Else && wanted_end == TemplateEnd::Endif {
            (else_body, end) = self.template_stretch(quoting, depth)?;
        }
        if end != wanted_end {
            return Err(self.expected(wanted_text));
        }
        Ok(header.max(body).max(else_body))
    }

    fn close_sequence(&mut self) -> Parsed<()> {
        self.expect(SequenceClose, "an operator or `}`")?;
        Ok(())
    }
}

#[inline]
fn is_binary_operator(symbol: &[u8]) -> bool {
    matches!(symbol, b"+" | b"-" | b"*" | b"/" | b"%" | b"==" | b"!=" | b"<" | b"<=" | b">" | b">=" | b"&&" | b"||")
}
