//! From hcl-edit's tree of the masked copy to our own tree of the source.

use super::SyntaxError;
use super::ast::*;
use super::lex::Token;
use super::mask::mask;
use crate::base::source::{Span, Word};
use hcl_edit::expr::{self as hcl, Expression, TraversalOperator};

use hcl_edit::{Decorated, Ident};

pub(super) type Lowered<T> = Result<T, SyntaxError>;

pub(super) struct Lowering<'a> {
    /// What the parser was last given.
    pub(super) whole: Span,
    pub(super) source: &'a str,
    bound: Vec<Word>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(source: &'a str, whole: Span, bound: Vec<Word>) -> Self {
        Self { whole, source, bound }
    }

    /// Hands one part of a value to the parser.
    pub(super) fn parse(&mut self, tokens: &[Token], part: Span) -> Lowered<Expr> {
        self.whole = part;
        self.expr(
            &hcl_edit::parser::parse_expr(&mask(self.source, part.range(), tokens))
                .map_err(|error| super::refused(part, &error))?,
        )
    }

    pub(super) fn keyword(&self, name: Word) -> ExprKind {
        match name.as_str() {
            "null" => ExprKind::Null,
            "true" | "false" => ExprKind::Bool(name == "true"),
            _ if self.bound.contains(&name) => ExprKind::Bound(name),
            _ => ExprKind::Root(name),
        }
    }

    /// A bare word before `=` is a string.
    pub(super) fn as_key(&self, key: Expr) -> Expr {
        let is_word = matches!(key.kind, ExprKind::Root(_) | ExprKind::Bound(_) | ExprKind::Null | ExprKind::Bool(_));
        if is_word { Expr { kind: ExprKind::String(self.text(key.span).into()), ..key } } else { key }
    }

    pub(super) fn span(&self, node: &impl hcl_edit::Span) -> Span {
        let within = node.span().unwrap_or_default();
        Span::new(self.whole.file, self.whole.start + within.start..self.whole.start + within.end)
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        self.source.get(span.range()).unwrap_or_default()
    }

    pub(super) fn boxed(&mut self, expr: &Expression) -> Lowered<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    pub(super) fn expr(&mut self, expr: &Expression) -> Lowered<Expr> {
        let span = self.span(expr);
        let kind = match expr {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(_) => ExprKind::Number(self.text(span).split_whitespace().collect()),
            Expression::String(_) => self.plain_string(span)?,
            Expression::StringTemplate(template) => self.string_template(template, span)?,
            Expression::HeredocTemplate(_) => return Err(SyntaxError::new(span.start, "invalid heredoc")),
            Expression::Array(items) if self.text(span).starts_with('{') => self.object(items)?,
            Expression::Array(items) => ExprKind::Tuple(self.all(items.iter(), items.len())?),
            Expression::Object(_) => return Err(SyntaxError::new(span.start, "invalid `for` expression")),
            Expression::Parenthesis(inner) => ExprKind::Wrapped(self.boxed(inner.inner())?),
            Expression::Variable(name) => self.keyword(name_of(name)),
            Expression::Conditional(choice) => ExprKind::Conditional {
                condition: self.boxed(&choice.cond_expr)?,
                then: self.boxed(&choice.true_expr)?,
                otherwise: self.boxed(&choice.false_expr)?,
            },
            Expression::FuncCall(call) => {
                let namespace = call.name.namespace.iter().flat_map(|part| [part.as_str(), "::"]);
                let args = self.all(call.args.iter(), call.args.len())?;
                ExprKind::Call {
                    name: namespace.chain([call.name.name.as_str()]).collect(),
                    args,
                    expand: call.args.expand_final(),
                }
            }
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
            Expression::ForExpr(body) => self.for_expr(body)?,
        };
        Ok(Expr { kind, span })
    }

    fn all<'e>(&mut self, exprs: impl Iterator<Item = &'e Expression>, count: usize) -> Lowered<Vec<Expr>> {
        let mut lowered = Vec::with_capacity(count);
        for expr in exprs {
            lowered.push(self.expr(expr)?);
        }
        Ok(lowered)
    }

    fn object(&mut self, keys_and_values: &hcl::Array) -> Lowered<ExprKind> {
        let mut items = Vec::with_capacity(keys_and_values.len() / 2);
        let mut rest = keys_and_values.iter();
        while let (Some(key), Some(value)) = (rest.next(), rest.next()) {
            let key = self.expr(key)?;
            items.push((self.as_key(key), self.expr(value)?));
        }
        Ok(ExprKind::Object(items))
    }

    fn for_expr(&mut self, body: &hcl::ForExpr) -> Lowered<ExprKind> {
        let intro = &body.intro;
        self.loop_over(intro.key_var.as_ref(), &intro.value_var, &intro.collection_expr, |this, lowered| {
            lowered.key = body.key_expr.as_ref().map(|key| this.expr(key)).transpose()?;
            lowered.value = this.expr(&body.value_expr)?;
            lowered.filter = body.cond.as_ref().map(|filter| this.expr(&filter.expr)).transpose()?;
            lowered.grouped = body.grouping;
            Ok(())
        })
    }

    /// Lowers a loop's header, and lets `fill` lower its body with the variables bound.
    pub(super) fn loop_over(
        &mut self,
        key_var: Option<&Decorated<Ident>>,
        value_var: &Decorated<Ident>,
        collection: &Expression,
        fill: impl FnOnce(&mut Self, &mut For) -> Lowered<()>,
    ) -> Lowered<ExprKind> {
        let collection = self.expr(collection)?;
        self.with_loop(key_var.map(name_of), name_of(value_var), collection, fill)
    }

    pub(super) fn with_loop(
        &mut self,
        key_var: Option<Word>,
        value_var: Word,
        collection: Expr,
        fill: impl FnOnce(&mut Self, &mut For) -> Lowered<()>,
    ) -> Lowered<ExprKind> {
        let mut lowered = For {
            key_var,
            value_var,
            value: Expr { kind: ExprKind::Null, span: collection.span },
            collection,
            key: None,
            grouped: false,
            filter: None,
        };
        let depth = self.bound.len();
        self.bound.extend(lowered.key_var.iter().chain([&lowered.value_var]).cloned());
        fill(self, &mut lowered)?;
        self.bound.truncate(depth);
        Ok(ExprKind::For(Box::new(lowered)))
    }

    fn traversal(&mut self, mut node: Expr, mut operators: &[Decorated<TraversalOperator>]) -> Lowered<Expr> {
        while let [operator, rest @ ..] = operators {
            operators = rest;
            let own = self.span(operator);
            let mut span = Span { end: own.end, ..node.span };
            let object = Box::new(node);
            let kind = match operator.value() {
                TraversalOperator::GetAttr(name) => ExprKind::Attr(object, name_of(name)),
                TraversalOperator::Index(key) => ExprKind::Index(object, self.boxed(key)?),
                TraversalOperator::LegacyIndex(_) => {
                    let is_in_number = |c: char| c.is_ascii_digit() || "eE+-".contains(c);
                    let digits = self.text(own).rsplit(|c| !is_in_number(c)).next().unwrap_or_default().into();
                    ExprKind::Index(object, Box::new(Expr { kind: ExprKind::Number(digits), span: own }))
                }
                splat @ (TraversalOperator::FullSplat(_) | TraversalOperator::AttrSplat(_)) => {
                    // `[*]` reaches to the end, but `.*` only over further dotted steps.
                    let reaches = |next: &&Decorated<TraversalOperator>| {
                        matches!(splat, TraversalOperator::FullSplat(_))
                            || matches!(next.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                    };
                    let (inside, outside) = rest.split_at(rest.iter().take_while(reaches).count());
                    let each = self.traversal(Expr { kind: ExprKind::Element, span: own.at_end() }, inside)?;
                    (operators, span.end) = (outside, each.span.end);
                    ExprKind::Splat { source: object, each: Box::new(each) }
                }
            };
            node = Expr { kind, span };
        }
        Ok(node)
    }
}

fn name_of(identifier: &Decorated<Ident>) -> Word {
    identifier.as_str().into()
}
