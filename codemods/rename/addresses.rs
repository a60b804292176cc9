//! The addresses that name a module's blocks: in `moved`, `removed` and `import`, here and in its callers, and in quotes.

use crate::base::address::BlockAddr;
use crate::base::source::{Span, Word};
use crate::codemods::shared::Context;
use crate::model::module::{ConfigFile, Name};
use crate::model::references::{Use, for_each_node};
use crate::model::workspace::ModuleId;
use crate::syntax::{Attribute, Expr, ExprKind, parse_expr};
use foldhash::HashMap;

#[derive(Default)]
pub struct Addresses {
    /// A `moved` or `removed` block that names each block.
    in_moves: HashMap<BlockAddr, Span>,
    /// Where the name of each block stands in a caller's import, in a `removed` block or in a quoted `depends_on`. It is
    /// empty in JSON.
    to_edit: HashMap<BlockAddr, Vec<Span>>,
}

impl Addresses {
    pub fn of(cx: &Context<'_>) -> Self {
        let mut all = Self::default();
        for holder in [cx.id].into_iter().chain(cx.workspace.ancestors(cx.id)) {
            let module = cx.workspace.module(holder);
            for statement in module.top_level("moved").chain(module.top_level("removed")) {
                let ends = ["from", "to"].into_iter().filter_map(|end| statement.body.value(end));
                for (block, _) in ends.filter_map(|address| step_in_this_module(cx, holder, address)) {
                    all.in_moves.entry(block).or_insert(statement.span);
                }
            }
            // An object is moved before it is looked up there. Under its old address it would be destroyed, not forgotten.
            for file in &module.files {
                for from in file.body.blocks_of("removed").filter_map(|statement| statement.body.attribute("from")) {
                    all.add_to_edit(cx, holder, file, from);
                }
            }
        }
        for (holder, imports) in cx.callers_imports() {
            for (file, target) in imports {
                all.add_to_edit(cx, *holder, file, target);
            }
        }
        all.add_quoted_dependencies(cx);
        all
    }

    fn add_to_edit(&mut self, cx: &Context<'_>, holder: ModuleId, file: &ConfigFile, address: &Attribute) {
        if let Some((block, name)) = step_in_this_module(cx, holder, address.value()) {
            self.to_edit.entry(block).or_default().push(if file.dialect.is_json { address.span } else { name });
        }
    }

    /// The engine still reads `depends_on = ["a.b"]` as a reference.
    fn add_quoted_dependencies(&mut self, cx: &Context<'_>) {
        let may_hold = |text: &str| text.split("depends_on").skip(1).any(|rest| rest.contains('"'));
        let is_text = |node: &Expr| matches!(node.kind, ExprKind::String(_));
        let add = |place: Use<'_>| {
            if let Some((block, name)) = quoted_dependency(cx, &place) {
                self.to_edit.entry(block).or_default().push(name);
            }
        };
        for_each_node(cx.module, |_| true, may_hold, is_text, add);
    }

    pub fn left_by_a_move(&self, block: &BlockAddr) -> Option<Span> {
        self.in_moves.get(block).copied()
    }

    pub fn names_of(&self, block: &BlockAddr) -> &[Span] {
        self.to_edit.get(block).map_or(&[], Vec::as_slice)
    }
}

/// The block that this string names, if it is an entry of `depends_on`, with the place of its name.
fn quoted_dependency(cx: &Context<'_>, place: &Use<'_>) -> Option<(BlockAddr, Span)> {
    if !place.is_a_dependency() || place.ancestors.len() != 1 {
        return None;
    }
    let (block, name) = steps(&parse_expr(place.node.string()?).ok()?).into_iter().next()?;
    // The name comes before any key, and so before any escape.
    let after_quote = place.node.span.start + 1;
    let name = Span::new(place.node.span.file, after_quote + name.start..after_quote + name.end);
    if cx.text(name) == block.name() { Some((block, name)) } else { None }
}

/// The block of this module on the way of an address that is written in `holder`, with the place of its name.
fn step_in_this_module(cx: &Context<'_>, mut holder: ModuleId, address: &Expr) -> Option<(BlockAddr, Span)> {
    for (block, name) in steps(address) {
        if holder == cx.id {
            return Some((block, name));
        }
        holder = cx.workspace.callee(holder, &block)?;
    }
    None
}

/// The blocks that an address leads through. Its keys may be any expressions.
fn steps(address: &Expr) -> Vec<(BlockAddr, Span)> {
    let word = |node: &Expr| match &node.kind {
        ExprKind::Root(word) => Some((word.clone(), node.span)),
        ExprKind::Attr(_, word) => Some((word.clone(), node.attribute_span().unwrap_or(node.span))),
        _ => None,
    };
    let mut words: Vec<(Word, Span)> =
        std::iter::successors(Some(address), |node| node.traversed()).filter_map(word).collect();
    words.reverse();
    let (mut steps, mut rest) = (Vec::new(), &words[..]);
    loop {
        let length = if rest.first().is_some_and(|(word, _)| word == "data") { 3 } else { 2 };
        let Some((own, later)) = rest.split_at_checked(length) else { return steps };
        let own_words: Vec<&str> = own.iter().map(|(word, _)| word.as_str()).collect();
        let Some(Name::Block(block)) = Name::from_words(&own_words) else { return steps };
        steps.push((block, own[length - 1].1));
        rest = later;
    }
}
