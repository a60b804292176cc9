//! Where a module refers to its blocks, and what depends on what.

mod graph;

pub use graph::inputs_of_whole_module;

use crate::addr::BlockAddr;
use crate::module::{ConfigFile, Module, Name, argument_path, meta_reference};
use crate::source::Span;
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use std::collections::HashMap;

/// One reference, with everything around it.
#[derive(Clone)]
pub struct Use<'a> {
    pub node: &'a Expr,
    /// Outermost first, up to the attribute's whole value.
    pub ancestors: Vec<&'a Expr>,
    pub attribute: &'a Attribute,
    pub nested: Vec<&'a Block>,
    pub top: &'a Block,
    pub file: &'a ConfigFile,
}

/// The references to locals and to blocks with `count` or `for_each`, and the uses of `count.*` and `each.*`.
#[derive(Default)]
pub struct Uses<'a> {
    named: HashMap<Name, Vec<Use<'a>>>,
    repetition: HashMap<BlockAddr, Vec<Use<'a>>>,
}

impl<'a> Uses<'a> {
    pub fn collect(module: &'a Module) -> Self {
        let mut uses = Self::default();
        for file in &module.files {
            for top in file
                .body
                .blocks
                .iter()
                .filter(|block| !matches!(block.kind.as_str(), "moved" | "removed" | "terraform"))
            {
                top.body.walk(&mut |nested, attribute| {
                    attribute.value.walk(&mut |ancestors, node| {
                        let found = || Use {
                            node,
                            ancestors: ancestors.to_vec(),
                            attribute,
                            nested: nested.to_vec(),
                            top,
                            file,
                        };
                        match (Name::of(node), meta_reference(node)) {
                            (Some(name @ Name::Local(_)), _) => uses.named.entry(name).or_default().push(found()),
                            (Some(name), _) if module.get(&name).is_some_and(|decl| decl.is_repeated()) => {
                                uses.named.entry(name).or_default().push(found());
                            }
                            (_, Some(("count" | "each", _))) => {
                                if let Some(owner) = owner_of(top) {
                                    uses.repetition.entry(owner).or_default().push(found());
                                }
                            }
                            _ => {}
                        }
                        true
                    });
                });
            }
        }
        uses
    }

    pub fn of(&self, name: &Name) -> &[Use<'a>] {
        self.named.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn of_block(&self, addr: &BlockAddr) -> &[Use<'a>] {
        self.of(&Name::Block(addr.clone()))
    }

    /// The uses of `count.index`, `each.key` and `each.value` within a block.
    pub fn repetition_in(&self, addr: &BlockAddr) -> &[Use<'a>] {
        self.repetition.get(addr).map_or(&[], Vec::as_slice)
    }
}

fn owner_of(top: &Block) -> Option<BlockAddr> {
    (top.kind != "locals").then(|| Name::declared_by(top).first()?.as_block().cloned())?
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
        owner_of(self.top)
    }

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
    }

    pub fn in_try(&self) -> bool {
        self.ancestors.iter().any(|node| matches!(&node.kind, ExprKind::Call { name, .. } if matches!(name.trim_start_matches("core::"), "try" | "can")))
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
        items.iter().any(|(key, _)| key.is(whole.node)).then_some(whole.node)
    }
}
