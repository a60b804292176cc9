//! One place in an expression, with everything around it.

use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::model::module::{ConfigFile, Name, argument_path};
use crate::syntax::{Attribute, Block, Expr, ExprKind};

/// A reference or any other expression, and where it stands.
#[derive(Clone)]
pub struct Use<'a> {
    pub node: &'a Expr,
    /// The expressions around the node, from the attribute's whole value down to the node's parent.
    pub ancestors: Vec<&'a Expr>,
    pub attribute: &'a Attribute,
    /// The blocks between `top` and the attribute.
    pub nested: Vec<&'a Block>,
    /// The top-level block.
    pub top: &'a Block,
    pub file: &'a ConfigFile,
}

impl<'a> Use<'a> {
    /// The same place, seen from the node's parent.
    pub fn up(&self) -> Option<Self> {
        let mut outer = self.clone();
        outer.node = outer.ancestors.pop()?;
        Some(outer)
    }

    pub fn parent(&self) -> Option<&'a Expr> {
        self.ancestors.last().copied()
    }

    /// The place of the outermost parentheses or quotes that hold just this node.
    pub fn unwrapped(&self) -> Self {
        self.up()
            .filter(|outer| matches!(outer.node.kind, ExprKind::Wrapped(_)))
            .map_or_else(|| self.clone(), |outer| outer.unwrapped())
    }

    /// The attribute access, index or splat that is applied to this node.
    pub fn next_step(&self) -> Option<Self> {
        self.up().filter(|outer| outer.node.traversed().is_some_and(|inner| inner.is(self.node)))
    }

    /// The end of the traversal that starts at this node.
    pub fn last_step(&self) -> Self {
        self.next_step().map_or_else(|| self.clone(), |outer| outer.last_step())
    }

    /// The call of `function` that has this node as its only argument.
    pub fn passed_to(&self, function: &str) -> Option<Self> {
        self.unwrapped().up().filter(|outer| outer.node.argument_of(function).is_some())
    }

    /// The resource, data source or module call that holds the reference.
    pub fn owner(&self) -> Option<BlockAddr> {
        if self.top.kind == "locals" {
            return None;
        }
        Name::declared_by(self.top).next()?.as_block().cloned()
    }

    /// The attribute's name within its top-level block, such as `ingress.port`.
    pub fn argument(&self) -> String {
        argument_path(&self.nested, self.attribute)
    }

    /// Where to point a reader. JSON files have no finer spans than their start.
    pub fn span(&self) -> Span {
        if self.file.dialect.is_json { self.attribute.span } else { self.node.span }
    }

    pub fn is_in(&self, meta_argument: &str) -> bool {
        self.attribute.name == meta_argument && self.nested.is_empty()
    }

    /// What stands there is in no plan, so its changes do nothing to an existing object.
    pub fn is_in_a_provisioner(&self) -> bool {
        self.nested.first().is_some_and(|block| matches!(block.kind.as_str(), "provisioner" | "connection"))
    }

    pub fn in_lifecycle(&self, argument: &str) -> bool {
        self.attribute.name == argument && self.nested.last().is_some_and(|block| block.kind == "lifecycle")
    }

    pub fn is_import_target(&self) -> bool {
        self.top.kind == "import" && self.is_in("to") && self.last_step().ancestors.is_empty()
    }

    /// Whether the engine reads this as an address and does not evaluate it.
    pub fn is_address(&self) -> bool {
        let is_dependency = self.attribute.name == "depends_on" && self.top.kind != "locals";
        is_dependency
            || self.is_import_target()
            || self.in_lifecycle("replace_triggered_by")
            || self.in_lifecycle("ignore_changes")
            || (self.attribute.name == "actions"
                && self.nested.last().is_some_and(|block| block.kind == "action_trigger"))
    }

    /// Whether the engine works out a value for this. It does not for an address, a provider or a type.
    pub fn is_evaluated(&self) -> bool {
        let is_a_type = self.is_in("type") && matches!(self.top.kind.as_str(), "variable" | "output");
        let is_converted_to =
            |outer: &&Expr| matches!(outer.call("convert"), Some([_, ty]) if ty.span.contains(self.node.span));
        !matches!(self.top.kind.as_str(), "moved" | "removed" | "terraform")
            && !is_a_type
            && !self.is_address()
            && !self.names_a_provider()
            && !self.ancestors.iter().any(is_converted_to)
    }

    /// Whether this is in the `depends_on` of a block, and not in an argument that happens to have that name.
    pub fn is_a_dependency(&self) -> bool {
        let is_in_a_check = self.top.kind == "check" && self.nested.len() == 1;
        self.attribute.name == "depends_on" && self.top.kind != "locals" && (self.nested.is_empty() || is_in_a_check)
    }

    /// Whether this is in the `provider` of a resource or the `providers` of a module call.
    pub fn names_a_provider(&self) -> bool {
        match self.top.kind.as_str() {
            "resource" | "data" | "ephemeral" | "import" => self.is_in("provider"),
            "module" => self.is_in("providers"),
            "check" => self.attribute.name == "provider" && self.nested.len() == 1,
            _ => false,
        }
    }

    /// The place of a node that lies at or below this one.
    pub fn down_to(&self, wanted: &Expr) -> Option<Self> {
        let mut found = None;
        self.node.walk(&mut |ancestors, node| {
            if node.is(wanted) {
                found = Some(Self { node, ancestors: [&self.ancestors, ancestors].concat(), ..self.clone() });
            }
            found.is_none()
        });
        found
    }

    /// The `for` expression that binds this node, if that is a loop variable.
    pub fn binding_loop(&self) -> Option<&'a Expr> {
        let ExprKind::Bound(name) = &self.node.kind else { return None };
        let children = self.ancestors.iter().skip(1).chain([&self.node]);
        let binds = |(outer, child): &(&&Expr, &&Expr)| match &outer.kind {
            ExprKind::For(body) => {
                !body.collection.is(child) && (body.value_var == *name || body.key_var.as_ref() == Some(name))
            }
            _ => false,
        };
        self.ancestors.iter().zip(children).filter(binds).last().map(|(outer, _)| *outer)
    }

    /// Whether `try` or `can` would catch an error here.
    pub fn in_try(&self) -> bool {
        self.ancestors.iter().any(|outer| outer.catches_errors())
    }

    /// Whether this is part of a conditional, `&&` or `||`, which may ignore an error here.
    pub fn in_conditional(&self) -> bool {
        self.ancestors.iter().any(|outer| outer.chooses())
    }

    /// Whether this may be evaluated on destroy, when only `self`, `count.index` and `each.key` exist.
    pub fn runs_on_destroy(&self) -> bool {
        let on_destroy = |block: &Block| {
            block.kind == "provisioner"
                && block.body.value("when").is_some_and(|when| when.keyword().or(when.string()) == Some("destroy"))
        };
        self.nested.first().is_some_and(|block| {
            on_destroy(block) || (block.kind == "connection" && self.top.body.blocks.iter().any(on_destroy))
        })
    }

    /// The loop variables that may be in scope here.
    pub fn bound_names(&self) -> Vec<&'a str> {
        let loops = self.ancestors.iter().filter_map(|node| match &node.kind {
            ExprKind::For(body) => Some(body.key_var.as_deref().into_iter().chain([body.value_var.as_str()])),
            _ => None,
        });
        loops.flatten().chain(self.nested.iter().filter_map(|block| block.iterator())).collect()
    }

    /// The object key that starts with this node and is not in parentheses.
    pub fn bare_key(&self) -> Option<&'a Expr> {
        let whole = self.last_step();
        let ExprKind::Object(items) = &whole.parent()?.kind else { return None };
        let at = items.partition_point(|(key, _)| key.span.start < whole.node.span.start);
        items.get(at).map(|(key, _)| key).filter(|key| key.is(whole.node))
    }
}
