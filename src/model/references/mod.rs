//! Where a module refers to its blocks, and what depends on what.

mod graph;
mod words;

pub use graph::{Dependencies, Inputs};
pub use words::dotted_words;

use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::model::module::{ConfigFile, Decl, Module, Name, argument_path, meta_reference};
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;
use words::Pairs;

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

type ByName<'a> = HashMap<Name, Vec<Use<'a>>>;

/// The references in a module. Each kind is collected when it is first asked for, from the values that may hold one.
pub struct Uses<'a> {
    module: &'a Module,
    of_counted: OnceCell<ByName<'a>>,
    /// Of locals, and of blocks with `for_each`.
    of_others: OnceCell<ByName<'a>>,
    repetition: HashMap<&'a BlockAddr, (Decl<'a>, OnceCell<Vec<Use<'a>>>)>,
}

impl<'a> Uses<'a> {
    pub fn new(module: &'a Module) -> Self {
        let repeated = module.blocks().filter(|(_, decl)| decl.is_repeated());
        let repetition = repeated.map(|(block, decl)| (block, (decl, OnceCell::new()))).collect();
        Self { module, of_counted: OnceCell::new(), of_others: OnceCell::new(), repetition }
    }

    pub fn of(&self, name: &Name) -> &[Use<'a>] {
        let is_counted = |decl: Decl<'_>| decl.name.as_block().is_some() && decl.has("count");
        let is_other =
            |decl: Decl<'_>| matches!(decl.name, Name::Local(_)) || (decl.is_repeated() && !is_counted(decl));
        let by_name = match self.module.get(name).is_some_and(is_counted) {
            true => self.of_counted.get_or_init(|| collect(self.module, is_counted)),
            false => self.of_others.get_or_init(|| collect(self.module, is_other)),
        };
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// None, unless the block has `count`.
    pub fn of_counted(&self, addr: &BlockAddr) -> &[Use<'a>] {
        if self.module.block(addr).is_some_and(|decl| decl.has("count")) { self.of_block(addr) } else { &[] }
    }

    pub fn of_block(&self, addr: &BlockAddr) -> &[Use<'a>] {
        self.of(&Name::Block(addr.clone()))
    }

    /// The uses of `count.index`, `each.key` and `each.value` within a block.
    pub fn repetition_in(&self, addr: &BlockAddr) -> &[Use<'a>] {
        let Some((decl, found)) = self.repetition.get(addr) else { return &[] };
        found.get_or_init(|| {
            let mut found = Vec::new();
            let may_hold = |attribute: &Attribute| attribute.may_mention("count") || attribute.may_mention("each");
            let pick = |node: &Expr| matches!(meta_reference(node), Some(("count" | "each", _))).then_some(());
            decl.occurrences().for_each(|part| find_in(part, &may_hold, &pick, &mut |(), place| found.push(place)));
            found
        })
    }
}

fn collect<'a>(module: &'a Module, is_wanted: impl Fn(Decl<'_>) -> bool) -> ByName<'a> {
    let wanted: HashSet<&Name> = module.declarations().filter(|decl| is_wanted(*decl)).map(|decl| decl.name).collect();
    let last_words: HashSet<&str> = wanted.iter().map(|name| name.last_word()).collect();
    let pairs = Pairs::new(wanted.iter().map(|name| (name.word_before(), name.last_word())).collect());
    let may_hold = |attribute: &Attribute| attribute.text().is_none_or(|text| pairs.may_be_in(text));
    let pick = |node: &Expr| {
        node.member().filter(|(_, word)| last_words.contains(word))?;
        Name::of(node).filter(|name| wanted.contains(name))
    };
    let mut by_name = ByName::default();
    if wanted.is_empty() {
        return by_name;
    }
    for file in &module.files {
        let evaluated =
            file.body.blocks.iter().filter(|top| !matches!(top.kind.as_str(), "moved" | "removed" | "terraform"));
        for top in evaluated.filter(|top| top.body.unbuilt_text().is_none_or(|text| pairs.may_be_in(text))) {
            find_in((file, top), &may_hold, &pick, &mut |name, place| {
                by_name.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(place)
            });
        }
    }
    by_name
}

/// Reports each node that `pick` takes, in the attributes that may hold one.
fn find_in<'a, T>(
    (file, top): (&'a ConfigFile, &'a Block),
    may_hold: &impl Fn(&Attribute) -> bool,
    pick: &impl Fn(&Expr) -> Option<T>,
    report: &mut impl FnMut(T, Use<'a>),
) {
    top.body.walk(&mut |nested, attribute| {
        if may_hold(attribute) {
            attribute.value().walk(&mut |ancestors, node| {
                if let Some(picked) = pick(node) {
                    report(
                        picked,
                        Use { node, ancestors: ancestors.to_vec(), attribute, nested: nested.to_vec(), top, file },
                    );
                }
                true
            });
        }
    });
}

fn owner_of(top: &Block) -> Option<BlockAddr> {
    (top.kind != "locals").then(|| Name::declared_by(top).next()?.as_block().cloned())?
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
            || (self.attribute.name == "actions"
                && self.nested.last().is_some_and(|block| block.kind == "action_trigger"))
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
        let at = items.partition_point(|(key, _)| key.span.start < whole.node.span.start);
        items.get(at).is_some_and(|(key, _)| key.is(whole.node)).then_some(whole.node)
    }
}
