//! The expressions that the rest of the program reads. Two are equal if they say the same, wherever they stand.

use crate::base::source::{FileId, Span, Word};

pub use hcl_edit::expr::BinaryOperator as Operator;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// The number as it is written, since a float would round it.
    Number(Word),
    String(Word),
    Template(Vec<TemplatePart>),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    /// `(x)` or `"${x}"`, which both give `x` unchanged.
    Wrapped(Box<Expr>),
    /// A free name, such as `var` or a resource type.
    Root(Word),
    /// A name bound by a `for` or a `dynamic` block.
    Bound(Word),
    Attr(Box<Expr>, Word),
    Index(Box<Expr>, Box<Expr>),
    /// In `list[*].id`, `source` is `list`, and `each` is `.id` applied to an [`ExprKind::Element`].
    Splat {
        source: Box<Expr>,
        each: Box<Expr>,
    },
    /// The current element of a splat.
    Element,
    Call {
        name: Word,
        args: Vec<Expr>,
        /// Whether `...` follows the last argument.
        expand: bool,
    },
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    For(Box<For>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePart {
    Text(String),
    /// Text whose white space we cannot be sure to trim as Terraform does.
    UnsureText,
    Value(Expr),
    /// A `for` directive, as a `for` expression whose results are joined.
    Loop(Expr),
}

/// `{ for key_var, value_var in collection : key => value... if filter }`. The form that makes a tuple has no `key`.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub key_var: Option<Word>,
    pub value_var: Word,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    /// Whether `...` follows the value.
    pub grouped: bool,
    pub filter: Option<Expr>,
}

impl Expr {
    /// The expression without redundant parentheses or quotes.
    pub fn without_parentheses(&self) -> &Self {
        match &self.kind {
            ExprKind::Wrapped(inner) => inner.without_parentheses(),
            _ => self,
        }
    }

    /// Whether a codemod has made this node. Its children may still be the user's own.
    pub fn is_built(&self) -> bool {
        self.span.file == FileId::BUILT
    }

    /// Whether both are the same node, and not merely equal.
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    /// The name, if the expression is a single name.
    pub fn keyword(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Root(name) | ExprKind::Bound(name) => Some(name),
            _ => None,
        }
    }

    /// The text, if the expression is a literal string.
    pub fn string(&self) -> Option<&str> {
        match &self.without_parentheses().kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// A literal whole number, quoted or not.
    pub fn whole_number(&self) -> Option<usize> {
        match &self.without_parentheses().kind {
            ExprKind::Number(digits) | ExprKind::String(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub fn is_empty_collection(&self) -> bool {
        match &self.without_parentheses().kind {
            ExprKind::Tuple(items) => items.is_empty(),
            ExprKind::Object(items) => items.is_empty(),
            ExprKind::Call { name, args, .. } if matches!(name.as_str(), "toset" | "tolist" | "tomap") => {
                args.iter().all(Self::is_empty_collection)
            }
            _ => false,
        }
    }

    /// Whether this, as a `count` or a `for_each`, plainly gives no instances.
    pub fn gives_no_instances(&self) -> bool {
        self.whole_number() == Some(0) || self.is_empty_collection()
    }

    /// The arguments, if this is a plain call of `function`.
    pub fn call(&self, function: &str) -> Option<&[Self]> {
        match &self.without_parentheses().kind {
            ExprKind::Call { name, args, expand: false } if name == function => Some(args),
            _ => None,
        }
    }

    /// The argument, if this is a call of `function` with exactly one.
    pub fn argument_of(&self, function: &str) -> Option<&Self> {
        match self.call(function)? {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The object and the name in `object.name` or `object["name"]`.
    pub fn member(&self) -> Option<(&Self, &str)> {
        match &self.kind {
            ExprKind::Attr(object, name) => Some((object, name)),
            ExprKind::Index(object, key) => Some((object, key.string()?)),
            _ => None,
        }
    }

    /// Where the name stands in `object.name`.
    pub fn attribute_span(&self) -> Option<Span> {
        let ExprKind::Attr(_, name) = &self.kind else { return None };
        Some(Span { start: self.span.end.checked_sub(name.len())?, ..self.span })
    }

    /// The collection and the position in `collection[position]` or `element(collection, position)`.
    pub fn as_index(&self) -> Option<(&Self, &Self)> {
        match (&self.kind, self.call("element")) {
            (ExprKind::Index(collection, position), _) => Some((collection, position)),
            (ExprKind::Call { .. }, Some([collection, position])) => Some((collection, position)),
            _ => None,
        }
    }

    /// Whether this is a call of `element`, which wraps around where an index would fail.
    pub fn is_element(&self) -> bool {
        self.call("element").is_some()
    }

    /// Whether this is `try` or `can`.
    pub fn catches_errors(&self) -> bool {
        matches!(&self.kind, ExprKind::Call { name, .. } if name == "try" || name == "can")
    }

    /// Whether this is a conditional, `&&` or `||`, which may ignore an error in the part that it does not need.
    pub fn chooses(&self) -> bool {
        matches!(self.kind, ExprKind::Conditional { .. } | ExprKind::Binary(_, Operator::And | Operator::Or, _))
    }

    pub fn may_hide_an_error(&self) -> bool {
        self.catches_errors() || self.chooses()
    }

    /// What an attribute access, index or splat is applied to.
    pub fn traversed(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Attr(object, _) | ExprKind::Index(object, _) | ExprKind::Splat { source: object, .. } => {
                Some(object)
            }
            _ => None,
        }
    }

    /// Where a chain of traversals starts.
    pub fn origin(&self) -> &Self {
        self.traversed().map_or(self, Self::origin)
    }

    /// Tries `test` on the children in order, and returns whether it held for one.
    fn any_child<'a>(&'a self, test: &mut dyn FnMut(&'a Self) -> bool) -> bool {
        use ExprKind::*;
        match &self.kind {
            Null | Bool(_) | Number(_) | String(_) | Root(_) | Bound(_) | Element => false,
            Template(parts) => parts.iter().any(|part| match part {
                TemplatePart::Value(expr) | TemplatePart::Loop(expr) => test(expr),
                TemplatePart::Text(_) | TemplatePart::UnsureText => false,
            }),
            Tuple(items) | Call { args: items, .. } => items.iter().any(test),
            Object(items) => items.iter().any(|(key, value)| test(key) || test(value)),
            Wrapped(inner) | Attr(inner, _) | Not(inner) | Negate(inner) => test(inner),
            Index(left, right) | Binary(left, _, right) | Splat { source: left, each: right } => {
                test(left) || test(right)
            }
            Conditional { condition, then, otherwise } => test(condition) || test(then) || test(otherwise),
            For(body) => {
                let children = [Some(&body.collection), body.key.as_ref(), Some(&body.value), body.filter.as_ref()];
                children.into_iter().flatten().any(test)
            }
        }
    }

    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        self.any_child(&mut |child| {
            visit(child);
            false
        });
    }

    /// Visits each node with its ancestors, outermost first. If `visit` returns `false`, the node's children are
    /// skipped.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&[&'a Self], &'a Self) -> bool) {
        self.walk_below(&mut Vec::with_capacity(16), visit);
    }

    fn walk_below<'a>(&'a self, ancestors: &mut Vec<&'a Self>, visit: &mut impl FnMut(&[&'a Self], &'a Self) -> bool) {
        if visit(ancestors, self) {
            ancestors.push(self);
            self.for_each_child(|child| child.walk_below(ancestors, visit));
            ancestors.pop();
        }
    }

    /// Whether `test` holds for this node or for one at any depth below it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.any_child(&mut |child| child.any(test))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.any(&|node| node.keyword() == Some(name))
    }
}
