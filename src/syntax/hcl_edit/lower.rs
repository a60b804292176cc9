//! Turns hcl-edit's tree of the masked copy into our own tree of the source.

use super::mask::{MaskedText, MaskedValue, mask};
use super::templates::TemplateSource;
use crate::base::source::{FileId, Span, Word};
use crate::syntax::error::{Parsed, SyntaxError};
use crate::syntax::tokens::Token;
use crate::syntax::tree::{Expr, ExprKind, For, TemplatePart};
use hcl_edit::expr::{self as hcl, Expression, TraversalOperator};
use hcl_edit::template::{Directive, Element, ForDirective, IfDirective, Template};
use hcl_edit::{Decorated, Ident};

/// Builds an expression whose tokens have passed the check. `bound` holds the iterators of the `dynamic` blocks
/// around it.
pub fn build_expr(file: FileId, source: &str, tokens: &[Token], bound: Vec<Word>) -> Parsed<Expr> {
    let masked = mask(source, tokens);
    let mut lowering = Lowering { file, source, tokens, masked: &masked, copy: &masked.root, bound };
    let parsed = lowering.parse_copy()?;
    lowering.expr(&parsed)
}

/// Builds a template that is all of `source`, and whose tokens have passed the check.
pub fn build_template(source: &str, tokens: &[Token]) -> Parsed<Expr> {
    let file = FileId::DETACHED;
    let masked = mask(source, tokens);
    let mut lowering = Lowering { file, source, tokens, masked: &masked, copy: &masked.root, bound: Vec::new() };
    let parsed = hcl_edit::parser::parse_template(&masked.root.text).map_err(|error| lowering.refusal(&error))?;
    let kind = lowering.template(parsed.iter(), &TemplateSource::bare(source))?;
    Ok(Expr { kind, span: Span::new(file, 0..source.len()) })
}

struct Lowering<'a> {
    file: FileId,
    source: &'a str,
    tokens: &'a [Token],
    masked: &'a MaskedValue,
    /// The text whose tree is being lowered: the root of `masked`, or one of its batches.
    copy: &'a MaskedText,
    /// The names that `dynamic` blocks and `for` loops bind at the current node.
    bound: Vec<Word>,
}

impl<'a> Lowering<'a> {
    fn parse_copy(&self) -> Parsed<Expression> {
        hcl_edit::parser::parse_expr(&self.copy.text).map_err(|error| self.refusal(&error))
    }

    /// hcl-edit's own message describes the masked copy, and would mislead.
    fn refusal(&self, error: &hcl_edit::parser::Error) -> SyntaxError {
        let offset = error.location().offset();
        let token = match self.copy.tokens_of(offset..offset + 1) {
            Some((index, _)) => self.tokens.get(index),
            None => self.tokens.last(),
        };
        SyntaxError::new(token.map_or(0, |token| token.start), "the parser cannot read this value")
    }

    fn first_and_last_token(&self, node: &impl hcl_edit::Span) -> Option<(&'a Token, &'a Token)> {
        let (first, last) = self.copy.tokens_of(node.span()?)?;
        Some((self.tokens.get(first)?, self.tokens.get(last)?))
    }

    /// Where a node of the copy stands in the source.
    fn span(&self, node: &impl hcl_edit::Span) -> Span {
        let range = self.first_and_last_token(node).map(|(first, last)| first.start..last.end);
        Span::new(self.file, range.unwrap_or_default())
    }

    /// The name or the number with which a node ends, as the source has it.
    fn last_word(&self, node: &impl hcl_edit::Span) -> &'a str {
        self.first_and_last_token(node).map(|(_, last)| last.text(self.source)).unwrap_or_default()
    }

    fn text(&self, span: Span) -> &'a str {
        self.source.get(span.range()).unwrap_or_default()
    }

    fn boxed(&mut self, expr: &Expression) -> Parsed<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    fn expr(&mut self, expr: &Expression) -> Parsed<Expr> {
        let span = self.span(expr);
        let kind = match expr {
            Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_) => self.name(self.text(span)),
            // A space may follow a minus sign.
            Expression::Number(_) => ExprKind::Number(self.text(span).split_whitespace().collect()),
            Expression::String(_) => TemplateSource::enclosed(self.source, span.range()).only_text()?,
            Expression::StringTemplate(template) => {
                self.template(template.iter(), &TemplateSource::enclosed(self.source, span.range()))?
            }
            Expression::Array(items) if self.text(span).starts_with('{') => self.object(items)?,
            Expression::Array(items) => ExprKind::Tuple(self.items(items.iter())?),
            Expression::Parenthesis(inner) => ExprKind::Wrapped(self.boxed(inner.inner())?),
            Expression::Conditional(conditional) => ExprKind::Conditional {
                condition: self.boxed(&conditional.cond_expr)?,
                then: self.boxed(&conditional.true_expr)?,
                otherwise: self.boxed(&conditional.false_expr)?,
            },
            Expression::FuncCall(call) => ExprKind::Call {
                name: self.function_name(&call.name),
                args: self.items(call.args.iter())?,
                expand: call.args.expand_final(),
            },
            Expression::Traversal(traversal) => {
                let start = self.expr(&traversal.expr)?;
                return self.traversal(start, &traversal.operators);
            }
            Expression::UnaryOp(unary) => match unary.operator.value() {
                hcl::UnaryOperator::Not => ExprKind::Not(self.boxed(&unary.expr)?),
                hcl::UnaryOperator::Neg => ExprKind::Negate(self.boxed(&unary.expr)?),
            },
            Expression::BinaryOp(binary) => {
                ExprKind::Binary(self.boxed(&binary.lhs_expr)?, *binary.operator.value(), self.boxed(&binary.rhs_expr)?)
            }
            Expression::ForExpr(for_expr) => self.for_expr(for_expr)?,
            // The mask leaves neither of these in the copy.
            Expression::HeredocTemplate(_) => return Err(SyntaxError::new(span.start, "invalid heredoc")),
            Expression::Object(_) => return Err(SyntaxError::new(span.start, "invalid `for` expression")),
        };
        Ok(Expr { kind, span })
    }

    fn name(&self, name: &str) -> ExprKind {
        match name {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            name if self.bound.iter().any(|bound| bound == name) => ExprKind::Bound(name.into()),
            name => ExprKind::Root(name.into()),
        }
    }

    fn function_name(&self, function: &hcl::FuncName) -> Word {
        let name = self.last_word(&function.name);
        let namespace: Vec<&str> = function.namespace.iter().map(|part| self.last_word(part)).collect();
        match namespace[..] {
            // `core::length` is another name for `length`.
            [] | ["core"] => name.into(),
            _ => format!("{}::{name}", namespace.join("::")).into(),
        }
    }

    /// Lowers the items of a list or the arguments of a call, including those that the mask has cut out.
    fn items<'e>(&mut self, items: impl Iterator<Item = &'e Expression>) -> Parsed<Vec<Expr>> {
        let mut lowered = Vec::with_capacity(items.size_hint().0);
        for item in items {
            match item.as_variable().and_then(|variable| self.masked.batch(variable)) {
                Some(batch) => lowered.extend(self.batch(batch)?),
                None => lowered.push(self.expr(item)?),
            }
        }
        lowered.shrink_to_fit();
        Ok(lowered)
    }

    fn batch(&mut self, batch: &'a MaskedText) -> Parsed<Vec<Expr>> {
        let outer = std::mem::replace(&mut self.copy, batch);
        let list = self.parse_copy()?;
        let Expression::Array(items) = &list else {
            return Err(SyntaxError::new(self.span(&list).start, "invalid list"));
        };
        let lowered = self.items(items.iter())?;
        self.copy = outer;
        Ok(lowered)
    }

    fn object(&mut self, keys_and_values: &hcl::Array) -> Parsed<ExprKind> {
        let mut rest = self.items(keys_and_values.iter())?.into_iter();
        let mut items = Vec::with_capacity(rest.len() / 2);
        while let (Some(mut key), Some(value)) = (rest.next(), rest.next()) {
            // A bare word is a string when it is a key.
            if matches!(key.kind, ExprKind::Root(_) | ExprKind::Bound(_) | ExprKind::Null | ExprKind::Bool(_)) {
                key.kind = ExprKind::String(self.text(key.span).into());
            }
            items.push((key, value));
        }
        Ok(ExprKind::Object(items))
    }

    /// Applies the steps to `node`. hcl-edit gives them as a flat list, and we nest them.
    fn traversal(&mut self, mut node: Expr, mut steps: &[Decorated<TraversalOperator>]) -> Parsed<Expr> {
        while let [step, rest @ ..] = steps {
            steps = rest;
            let step_span = self.span(step);
            let mut span = Span { end: step_span.end, ..node.span };
            let object = Box::new(node);
            let kind = match step.value() {
                TraversalOperator::GetAttr(_) => ExprKind::Attr(object, self.last_word(step).into()),
                TraversalOperator::Index(key) => ExprKind::Index(object, self.boxed(key)?),
                TraversalOperator::LegacyIndex(_) => {
                    let key = Expr { kind: ExprKind::Number(self.last_word(step).into()), span: step_span };
                    ExprKind::Index(object, Box::new(key))
                }
                splat @ (TraversalOperator::FullSplat(_) | TraversalOperator::AttrSplat(_)) => {
                    let (reached, beyond) = rest.split_at(splat_reach(splat, rest));
                    let element = Expr { kind: ExprKind::Element, span: step_span.at_end() };
                    let each = self.traversal(element, reached)?;
                    steps = beyond;
                    span.end = each.span.end;
                    ExprKind::Splat { source: object, each: Box::new(each) }
                }
            };
            node = Expr { kind, span };
        }
        Ok(node)
    }

    fn for_expr(&mut self, for_expr: &hcl::ForExpr) -> Parsed<ExprKind> {
        let collection = self.expr(&for_expr.intro.collection_expr)?;
        let outer_names = self.bound.len();
        let (key_var, value_var) = self.bind(for_expr.intro.key_var.as_ref(), &for_expr.intro.value_var);
        let key = for_expr.key_expr.as_ref().map(|key| self.expr(key)).transpose()?;
        let value = self.expr(&for_expr.value_expr)?;
        let filter = for_expr.cond.as_ref().map(|filter| self.expr(&filter.expr)).transpose()?;
        self.bound.truncate(outer_names);
        let grouped = for_expr.grouping;
        Ok(ExprKind::For(Box::new(For { key_var, value_var, collection, key, value, grouped, filter })))
    }

    /// Brings the variables of a loop into scope, and returns their names.
    fn bind(&mut self, key_var: Option<&Decorated<Ident>>, value_var: &Decorated<Ident>) -> (Option<Word>, Word) {
        let key_var = key_var.map(|name| Word::from(self.last_word(name)));
        let value_var = Word::from(self.last_word(value_var));
        self.bound.extend(key_var.clone());
        self.bound.push(value_var.clone());
        (key_var, value_var)
    }

    fn template<'e>(
        &mut self,
        elements: impl Iterator<Item = &'e Element>,
        written: &TemplateSource<'_>,
    ) -> Parsed<ExprKind> {
        let elements: Vec<&Element> = elements.collect();
        // `"${x}"` gives `x` itself, and not its text.
        if let [Element::Interpolation(only)] = elements[..] {
            return Ok(ExprKind::Wrapped(self.boxed(&only.expr)?));
        }
        let parts = self.template_parts(elements.into_iter(), written)?;
        Ok(written.join(parts))
    }

    fn template_parts<'e>(
        &mut self,
        elements: impl Iterator<Item = &'e Element>,
        written: &TemplateSource<'_>,
    ) -> Parsed<Vec<TemplatePart>> {
        let mut parts = Vec::with_capacity(elements.size_hint().0);
        for element in elements {
            let span = self.span(element);
            parts.push(match element {
                Element::Literal(_) => written.literal(span.range())?,
                Element::Interpolation(interpolation) => TemplatePart::Value(self.expr(&interpolation.expr)?),
                Element::Directive(directive) => match directive.as_ref() {
                    Directive::If(directive) => TemplatePart::Value(self.if_directive(directive, span, written)?),
                    Directive::For(directive) => TemplatePart::Loop(self.for_directive(directive, span, written)?),
                },
            });
        }
        Ok(parts)
    }

    fn if_directive(&mut self, directive: &IfDirective, span: Span, written: &TemplateSource<'_>) -> Parsed<Expr> {
        let condition = self.boxed(&directive.if_expr.cond_expr)?;
        let then = self.directive_body(&directive.if_expr.template, span, written)?;
        let otherwise = match &directive.else_expr {
            Some(else_expr) => self.directive_body(&else_expr.template, span, written)?,
            None => Expr { kind: ExprKind::Template(Vec::new()), span },
        };
        let kind = ExprKind::Conditional { condition, then: Box::new(then), otherwise: Box::new(otherwise) };
        Ok(Expr { kind, span })
    }

    fn for_directive(&mut self, directive: &ForDirective, span: Span, written: &TemplateSource<'_>) -> Parsed<Expr> {
        let header = &directive.for_expr;
        let collection = self.expr(&header.collection_expr)?;
        let outer_names = self.bound.len();
        let (key_var, value_var) = self.bind(header.key_var.as_ref(), &header.value_var);
        let value = self.directive_body(&header.template, span, written)?;
        self.bound.truncate(outer_names);
        let lowered = For { key_var, value_var, collection, key: None, value, grouped: false, filter: None };
        Ok(Expr { kind: ExprKind::For(Box::new(lowered)), span })
    }

    /// The body gets the `span` of its whole directive.
    fn directive_body(&mut self, body: &Template, span: Span, written: &TemplateSource<'_>) -> Parsed<Expr> {
        Ok(Expr { kind: ExprKind::Template(self.template_parts(body.iter(), written)?), span })
    }
}

/// How many of the later steps apply to each element. `[*]` reaches all of them, but `.*` only those with a dot.
fn splat_reach(splat: &TraversalOperator, later: &[Decorated<TraversalOperator>]) -> usize {
    if matches!(splat, TraversalOperator::FullSplat(_)) {
        return later.len();
    }
    let steps = later.iter().map(Decorated::value);
    steps.take_while(|step| matches!(step, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))).count()
}
