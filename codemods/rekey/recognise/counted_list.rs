//! A list, and the blocks that count it.

use super::iteration::{Iteration, Numbering, Source};
use crate::base::address::{BlockAddr, Key};
use crate::codemods::shared::switch::{Switch, peel_switches};
use crate::codemods::shared::{Context, RepeatedBlock};
use crate::model::module::meta_reference;
use crate::syntax::Expr;
use foldhash::HashMap;

#[derive(Clone)]
pub struct CountedList<'a> {
    pub collection: &'a Expr,
    /// Some member walks it through `keys()` or `values()`. That a plain `length(x)` counts a map shows only in its value.
    pub is_walked_as_a_map: bool,
    members: Vec<Member<'a>>,
    /// The position of each block in `members`.
    positions: HashMap<&'a BlockAddr, usize>,
}

#[derive(Clone)]
pub struct Member<'a> {
    pub block: RepeatedBlock<'a>,
    pub iteration: Iteration<'a>,
    /// Its own, and then those of the blocks that it follows.
    pub switches: Vec<Switch<'a>>,
    /// Whether some items have no instance.
    pub is_filtered: bool,
}

impl<'a> Member<'a> {
    pub fn address(&self) -> &'a BlockAddr {
        self.block.address
    }

    /// The block whose instances it follows.
    pub fn parent(&self) -> Option<&BlockAddr> {
        if let Source::Block(parent) = &self.iteration.source { Some(parent) } else { None }
    }

    /// If not, it has a `for_each` whose keys are positions.
    pub fn has_count(&self) -> bool {
        matches!(self.iteration.numbering, Numbering::Count)
    }

    /// Whether the expression is `count.index`, or the `each.key` that stands for it.
    pub fn is_position(&self, expr: &Expr) -> bool {
        meta_reference(expr) == Some(if self.has_count() { ("count", "index") } else { ("each", "key") })
    }

    /// Whether `each.value` is the list's item in the block as it stands.
    pub fn has_item_as_each_value(&self) -> bool {
        match self.iteration.numbering {
            Numbering::Plain => true,
            Numbering::Custom(_, body) => body.value.without_parentheses().keyword() == Some(&body.value_var),
            Numbering::Count | Numbering::Projected(_) | Numbering::Inherited => false,
        }
    }

    pub fn old_key(&self, position: usize) -> Key {
        if self.has_count() { Key::Index(position) } else { Key::Name(position.to_string()) }
    }
}

impl<'a> CountedList<'a> {
    pub fn over(collection: &'a Expr) -> Self {
        Self { collection, is_walked_as_a_map: false, members: Vec::new(), positions: HashMap::default() }
    }

    pub fn add(&mut self, member: Member<'a>) {
        self.positions.insert(member.address(), self.members.len());
        self.members.push(member);
    }

    pub fn retain(&mut self, keep: impl FnMut(&Member<'a>) -> bool) {
        self.members.retain(keep);
        self.positions = self.members.iter().map(Member::address).zip(0..).collect();
    }

    pub fn member(&self, block: &BlockAddr) -> Option<&Member<'a>> {
        self.members.get(*self.positions.get(block)?)
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    /// What the list is unless it is empty, as `list` is in `coalesce(list, [])`.
    pub fn before_fallback(&self, cx: &Context<'a>) -> Option<&'a Expr> {
        let whole = cx.module.resolve(self.collection);
        let inner = match whole.call("coalesce").or(whole.call("try")) {
            Some([inner, fallback]) if fallback.is_empty_collection() => inner,
            _ => peel_switches(cx.module, whole).1,
        };
        if inner.is(whole) { None } else { Some(inner) }
    }
}
