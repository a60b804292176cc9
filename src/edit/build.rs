//! Building HCL expressions from names and from copies of the user's own, with brackets only where they are needed.

use super::precedence::Precedence;
use super::text::{Edit, Piece, Text};
use crate::base::source::{Sources, Span};
use crate::syntax::{self, Expr, ExprKind, Operator, Token, TokenKind};
use std::fmt::Display;

/// An expression that is to be written. An `&Expr` converts to a copy of it, and a `&str` to a [name](Self::name).
#[derive(Clone, Debug, PartialEq)]
pub struct Hcl {
    text: Text,
    precedence: Precedence,
}

impl Hcl {
    /// A name, an address or a literal, such as `each.key` or `[]`. It is written as it is.
    pub fn name(name: impl Display) -> Self {
        Self::operand(name.to_string().into())
    }

    /// Another spelling of `original`, whose outermost operator is still the same.
    pub fn respelled(original: &Expr, text: impl Into<Text>) -> Self {
        Self { text: text.into(), precedence: Precedence::of(original) }
    }

    /// A copy for a place outside all brackets, where a line end would end the argument.
    pub fn standalone(expr: &Expr, sources: &Sources) -> Self {
        let may_be_cut_short =
            matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Not(_)) || expr.traversed().is_some();
        if may_be_cut_short && sources.slice(expr.span).contains('\n') {
            Self::from(expr).in_brackets()
        } else {
            Self::from(expr).bracketed_if_conditional()
        }
    }

    /// `function(a, b)`
    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::operand(Text::call(function, arguments.into_iter().map(Text::from)))
    }

    /// `{ a = x, b = y }`, where each name is an identifier.
    pub fn object(entries: impl IntoIterator<Item = (String, Self)>) -> Self {
        let entries = entries.into_iter().map(|(name, value)| Text::from(format!("{name} = ")).then(value));
        let entries = entries.reduce(|all, entry| all.then(", ").then(entry)).unwrap_or_default();
        Self::operand(Text::from("{ ").then(entries).then(" }"))
    }

    /// `"${a}.${b}"`, where the dot is the separator.
    pub fn joined_in_a_string(values: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut text = Text::from("\"");
        for (position, value) in values.into_iter().enumerate() {
            if position > 0 {
                text = text.then(separator);
            }
            text = text.then("${").then(value).then("}");
        }
        Self::operand(text.then("\""))
    }

    /// `[a, b]`
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        let items = items.into_iter().map(Text::from).reduce(|all, item| all.then(", ").then(item));
        Self::operand(Text::from("[").then(items.unwrap_or_default()).then("]"))
    }

    /// `"start${value}"`, where `start` needs no escapes.
    pub fn after_text(start: &str, value: Self) -> Self {
        Self::operand(Text::from(format!("\"{start}${{")).then(value).then("}\""))
    }

    /// `condition ? then : otherwise`
    pub fn conditional(condition: Self, then: Self, otherwise: Self) -> Self {
        let [condition, then, otherwise] = [condition, then, otherwise].map(Self::bracketed_if_conditional);
        let text = condition.text.then(" ? ").then(then).then(" : ").then(otherwise);
        Self { text, precedence: Precedence::Conditional }
    }

    /// `self == right`, or the same with another operator.
    pub fn binary(self, operator: Operator, right: impl Into<Self>) -> Self {
        let precedence = Precedence::of_operator(operator);
        let (left, right) = (self.at_least(precedence), right.into().at_least(Precedence::right_of(operator)));
        Self { text: left.text.then(format!(" {} ", operator.as_str())).then(right), precedence }
    }

    /// `!self`
    pub fn negated(self) -> Self {
        Self { text: Text::from("!").then(self.at_least(Precedence::Operand)), precedence: Precedence::Unary }
    }

    /// `self[key]`
    pub fn index(self, key: impl Into<Self>) -> Self {
        self.followed_by(Text::from("[").then(key.into()).then("]"))
    }

    /// `self.a[0]`, where `steps` is `.a[0]`.
    pub fn followed_by(self, steps: impl Into<Text>) -> Self {
        Self::operand(self.at_least(Precedence::Operand).text.then(steps))
    }

    /// `self[*].a[0]`, where `steps` is `.a[0]`.
    pub fn splat(self, steps: impl Into<Text>) -> Self {
        Self { precedence: Precedence::Splat, ..self.followed_by(Text::from("[*]").then(steps)) }
    }

    /// The same, with brackets only where an attribute or an index comes to follow it.
    pub fn closed_to_steps(self) -> Self {
        Self { precedence: self.precedence.min(Precedence::Splat), ..self }
    }

    pub fn in_brackets(self) -> Self {
        Self::operand(Text::from("(").then(self).then(")"))
    }

    pub fn bracketed_if_conditional(self) -> Self {
        self.at_least(Precedence::Or)
    }

    /// The same, in brackets if it is looser than `needed`.
    pub fn at_least(mut self, needed: Precedence) -> Self {
        if self.precedence < needed {
            return self.in_brackets();
        }
        // Another edit may turn the copied expression into a looser one.
        if let [Piece::Copy { needed: own, .. }] = &mut self.text.0[..] {
            *own = needed.max(*own);
        }
        self
    }

    /// Adds what text needs once it leaves its brackets: a line end after a heredoc, and brackets around line ends.
    pub fn fit_for_any_place(mut self, sources: &Sources) -> Self {
        for piece in std::mem::take(&mut self.text.0) {
            let needs_line_end = matches!(piece, Piece::Copy { span, .. } if ends_in_a_heredoc(sources.slice(span)));
            self.text.0.push(piece);
            if needs_line_end {
                self.text.0.push(Piece::New("\n".to_owned()));
            }
        }
        let mut text = self.plain(sources);
        if !text.ends_with('\n') && ends_in_a_heredoc(&text) {
            self.text = self.text.then("\n");
            text.push('\n');
        }
        // A loop variable may be called `for`, and would start a loop of its own after `[` or `{`.
        let starts_with_for = text
            .strip_prefix("for")
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c)));
        if starts_with_for || has_line_end_outside_brackets(&text) { self.in_brackets() } else { self }
    }

    /// The same for the whole value of an argument, where a line end follows anyway.
    pub fn fit_for_an_argument(self, sources: &Sources) -> Self {
        let text = self.plain(sources);
        let is_one_heredoc = text.starts_with("<<") && ends_in_a_heredoc(&text);
        if is_one_heredoc { self } else { self.fit_for_any_place(sources) }
    }

    /// The edit that puts this in place of the expression at `span`. It adds no brackets.
    pub fn replacing(self, span: Span) -> Edit {
        Edit { span, text: self.text, precedence: self.precedence }
    }

    /// The text with its copies as they stand in the source, before any edit.
    pub fn plain(&self, sources: &Sources) -> String {
        self.text.plain(sources)
    }

    /// Text that needs no brackets anywhere, such as a call or a traversal.
    pub fn operand(text: Text) -> Self {
        Self { text, precedence: Precedence::Operand }
    }
}

impl From<&Expr> for Hcl {
    fn from(expr: &Expr) -> Self {
        Self::respelled(expr, expr)
    }
}

impl From<&str> for Hcl {
    fn from(name: &str) -> Self {
        Self::name(name)
    }
}

impl From<Hcl> for Text {
    fn from(hcl: Hcl) -> Self {
        hcl.text
    }
}

/// The `for x in list` and the `if` of a loop, which still needs its result.
#[derive(Clone)]
pub struct Loop {
    header: Text,
    filter: Text,
}

impl Loop {
    /// `variables` is `x` or `key, x`.
    pub fn new(variables: &str, collection: impl Into<Hcl>) -> Self {
        let header = Text::from(format!("for {variables} in ")).then(collection.into().bracketed_if_conditional());
        Self { header, filter: Text::default() }
    }

    pub fn filtered(self, test: Option<Hcl>) -> Self {
        Self { filter: test.map_or_else(Text::default, |test| Text::from(" if ").then(test)), ..self }
    }

    /// `[for … : value]`
    pub fn list(self, value: impl Into<Hcl>) -> Hcl {
        Hcl::operand(Text::from("[").then(self.header).then(" : ").then(value.into()).then(self.filter).then("]"))
    }

    /// `{ for … : key => value }`
    pub fn map(self, key: impl Into<Hcl>, value: impl Into<Hcl>) -> Hcl {
        let entry = Text::from(key.into()).then(" => ").then(value.into());
        Hcl::operand(Text::from("{ ").then(self.header).then(" : ").then(entry).then(self.filter).then(" }"))
    }
}

fn ends_in_a_heredoc(expression: &str) -> bool {
    if !expression.contains("<<") {
        return false;
    }
    let tokens = syntax::tokens(&format!("{expression}\n")).unwrap_or_default();
    let is_code = |token: &&Token| token.kind != TokenKind::Newline;
    tokens.iter().rfind(is_code).is_some_and(|last| last.kind == TokenKind::HeredocClose)
}

fn has_line_end_outside_brackets(expression: &str) -> bool {
    if !expression.contains('\n') {
        return false;
    }
    let mut depth = 0;
    for token in syntax::tokens(expression).unwrap_or_default() {
        match token.kind {
            TokenKind::Open(_) | TokenKind::SequenceOpen => depth += 1,
            TokenKind::Close(_) | TokenKind::SequenceClose => depth -= 1,
            TokenKind::Newline if depth == 0 => return true,
            _ => {}
        }
    }
    false
}
