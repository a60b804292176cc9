//! Strings, heredocs and templates. Their literal text is read from the source, not the parser.

use super::SyntaxError;
use super::ast::{Expr, ExprKind, TemplatePart};
use super::lower::{Lowered, Lowering};
use crate::base::source::{Span, Word, has_lone_return};
use hcl_edit::template::{Directive, Element, StringTemplate, Template};

#[derive(Clone, Copy)]
struct Content {
    /// Without the quotes, or a heredoc's first and last lines.
    span: Span,
    style: Style,
    /// An indented heredoc with directives or `~`.
    is_unsure: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Quoted,
    Raw,
    /// A `<<-` heredoc.
    Indented,
}

impl Lowering<'_> {
    fn content(&self, span: Span) -> Content {
        let text = self.text(span);
        let line_ends = if text.starts_with("<<") { (text.find('\n'), text.rfind('\n')) } else { (None, None) };
        let (style, start, end) = match line_ends {
            (Some(first), Some(last)) if text.starts_with("<<-") => (Style::Indented, first + 1, last + 1),
            (Some(first), Some(last)) => (Style::Raw, first + 1, last + 1),
            _ => (Style::Quoted, 1, text.len().saturating_sub(1)),
        };
        let is_unsure = style == Style::Indented && ["%{", "${~", "~}"].iter().any(|marker| text.contains(marker));
        Content { span: Span::new(span.file, span.start + start..span.start + end), style, is_unsure }
    }

    pub(super) fn plain_string(&self, span: Span) -> Lowered<ExprKind> {
        let content = self.content(span);
        let text = self.text(content.span);
        if content.style == Style::Quoted && !text.contains(['$', '%', '\\']) {
            return Ok(ExprKind::String(text.into()));
        }
        Ok(finish(vec![self.literal(content.span, content)?], content))
    }

    pub(super) fn string_template(&mut self, template: &StringTemplate, span: Span) -> Lowered<ExprKind> {
        self.joined(template.iter().collect(), self.content(span))
    }

    pub(super) fn bare_template(&mut self, template: &Template) -> Lowered<Expr> {
        let span = self.whole;
        Ok(Expr {
            kind: self.joined(template.iter().collect(), Content { span, style: Style::Raw, is_unsure: false })?,
            span,
        })
    }

    fn joined(&mut self, elements: Vec<&Element>, content: Content) -> Lowered<ExprKind> {
        if let [Element::Interpolation(only)] = elements[..] {
            return Ok(ExprKind::Wrapped(self.boxed(&only.expr)?));
        }
        Ok(finish(self.parts(elements, content)?, content))
    }

    fn parts(&mut self, elements: Vec<&Element>, content: Content) -> Lowered<Vec<TemplatePart>> {
        let lower = |element: &Element| match element {
            Element::Literal(literal) => self.literal(self.span(literal), content),
            Element::Interpolation(interpolation) => self.expr(&interpolation.expr).map(TemplatePart::Value),
            Element::Directive(directive) => self.directive(directive, content),
        };
        elements.into_iter().map(lower).collect()
    }

    fn nested(&mut self, template: Option<&Template>, span: Span, content: Content) -> Lowered<Expr> {
        let parts = self.parts(template.into_iter().flat_map(Template::iter).collect(), content)?;
        Ok(Expr { kind: ExprKind::Template(parts), span })
    }

    fn directive(&mut self, directive: &Directive, content: Content) -> Lowered<TemplatePart> {
        let span = self.span(directive);
        Ok(match directive {
            Directive::If(choice) => {
                let otherwise = choice.else_expr.as_ref().map(|otherwise| &otherwise.template);
                let kind = ExprKind::Conditional {
                    condition: self.boxed(&choice.if_expr.cond_expr)?,
                    then: Box::new(self.nested(Some(&choice.if_expr.template), span, content)?),
                    otherwise: Box::new(self.nested(otherwise, span, content)?),
                };
                TemplatePart::Value(Expr { kind, span })
            }
            Directive::For(body) => {
                let head = &body.for_expr;
                let kind =
                    self.loop_over(head.key_var.as_ref(), &head.value_var, &head.collection_expr, |this, lowered| {
                        lowered.value = this.nested(Some(&head.template), span, content)?;
                        Ok(())
                    })?;
                TemplatePart::Loop(Expr { kind, span })
            }
        })
    }

    fn literal(&self, span: Span, content: Content) -> Lowered<TemplatePart> {
        let span = Span::new(span.file, span.start.max(content.span.start)..span.end.min(content.span.end));
        let mut text = unescape(self.text(span), content.style == Style::Quoted).ok_or_else(|| bad_escape(span))?;
        let (before, after) = (self.text(content.span.before(span)), self.text(content.span.after(span)));
        let (trim_start, trim_end) = (before.ends_with("~}"), after.starts_with("${~") || after.starts_with("%{~"));
        // Outside quotes the engine trims line by line.
        let trims_lines = (trim_start || trim_end) && text.contains('\n');
        if content.style != Style::Quoted && (trims_lines || has_lone_return(&text)) {
            return Ok(TemplatePart::UnsureText);
        }
        if trim_start {
            text = text.trim_start().to_owned();
        }
        if trim_end {
            text.truncate(text.trim_end().len());
        }
        if content.is_unsure {
            return Ok(TemplatePart::UnsureText);
        }
        Ok(TemplatePart::Text(text))
    }
}

fn bad_escape(span: Span) -> SyntaxError {
    SyntaxError::new(span.start, "invalid escape sequence in this string")
}

fn finish(mut parts: Vec<TemplatePart>, content: Content) -> ExprKind {
    if content.style == Style::Indented {
        dedent(&mut parts);
    }
    match &mut parts[..] {
        [] => ExprKind::String(Word::default()),
        [TemplatePart::Text(text)] => ExprKind::String(text.as_str().into()),
        _ => ExprKind::Template(parts),
    }
}

/// Removes the indentation that all lines share. Blank lines neither count nor change.
fn dedent(parts: &mut [TemplatePart]) {
    let is_blank = |line: &str| line.trim().is_empty() && line.ends_with('\n');
    let mut shared = usize::MAX;
    let mut starts_line = true;
    for part in parts.iter() {
        let TemplatePart::Text(text) = part else {
            shared = if std::mem::take(&mut starts_line) { 0 } else { shared };
            continue;
        };
        for line in text.split_inclusive('\n') {
            if starts_line && !is_blank(line) {
                shared = shared.min(line.chars().take_while(|c| c.is_whitespace()).count());
            }
            starts_line = line.ends_with('\n');
        }
    }
    for (index, part) in parts.iter_mut().enumerate() {
        if let TemplatePart::Text(text) = part {
            let lines = text.split_inclusive('\n').enumerate().flat_map(|(number, line)| {
                let indented = (index == 0 || number > 0) && !is_blank(line);
                line.chars().skip(if indented { shared } else { 0 })
            });
            *text = lines.collect();
        }
    }
}

pub(super) fn unescape(mut rest: &str, backslashes: bool) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(special) = rest.find(['$', '%', '\\']) {
        text.push_str(&rest[..special]);
        rest = &rest[special..];
        let (replacement, length) = match rest.as_bytes() {
            [b'$', b'$', b'{', ..] => ('$', 2),
            [b'%', b'%', b'{', ..] => ('%', 2),
            [b'\\', escape @ ..] if backslashes => match escape.first()? {
                b'n' => ('\n', 2),
                b'r' => ('\r', 2),
                b't' => ('\t', 2),
                &same @ (b'"' | b'\\') => (char::from(same), 2),
                b'u' => (char::from_u32(u32::from_str_radix(rest.get(2..6)?, 16).ok()?)?, 6),
                b'U' => (char::from_u32(u32::from_str_radix(rest.get(2..10)?, 16).ok()?)?, 10),
                _ => return None,
            },
            other => (char::from(*other.first()?), 1),
        };
        text.push(replacement);
        rest = &rest[length..];
    }
    Some(text + rest)
}
