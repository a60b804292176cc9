//! The list of known items that a list of ids follows item for item, as `aws_subnet.this[*].id` follows the zones
//! that its block counts.

use super::interfaces::is_declared_plainly;
use super::moving_blocks::advice_on_moves;
use super::site::Site;
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::codemods::rekey::recognise::{
    Lengths, ListReaders, holds_variable, is_within, item_for_item_source, sources_of, walks_positions,
};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::{count_of, is_switch, peel_switches};
use crate::eval::value::{Cause, Type, Value};
use crate::model::module::{Decl, Module, Name, meta_reference};
use crate::model::workspace::{ModuleId, variable_type};
use crate::syntax::{Attribute, Expr, ExprKind, For};

/// How the known list compares with the ids, for all inputs. Each is weaker than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    Same,
    AtLeast,
    /// It is long enough for the inputs that we saw.
    Unproven,
}

/// What a search has found on its way.
pub struct Search<'s, 'a> {
    pub cx: &'s Context<'a>,
    pub fuel: &'s Fuel,
    pub length: Length,
    /// The blocks with `count` that the ids pass through.
    pub blocks: Vec<(ModuleId, BlockAddr)>,
    /// One of those blocks may get other keys than the items of its list, which may then repeat.
    pub may_repeat: bool,
    /// The last argument of a call that the search has passed through.
    pub argument: Option<(Decl<'a>, &'a Attribute)>,
    /// What the user could do, if the search fails for a reason that they can remove.
    pub advice: Option<String>,
}

/// Whether the engine knows all of the value when it plans, without reading anything.
fn rests_on_the_configuration(value: &Value) -> bool {
    !value.deep_cause().is_some_and(|cause| cause.is_known_after_apply() || matches!(cause, Cause::Data(_)))
}

/// Whether the list holds no id in these sites, nor would with other inputs, as `on ? [a.id] : []` would.
pub fn never_holds_ids(cx: &Context<'_>, id: ModuleId, sites: &[Site], list: &Expr) -> bool {
    let for_any_inputs =
        sites.iter().map(|site| site.for_any_inputs(cx)).chain([Site::of(&cx.eval.with_unknown_inputs(id))]);
    sites.iter().cloned().chain(for_any_inputs).all(|site| rests_on_the_configuration(&site.value(cx, list)))
}

impl<'a> Search<'_, 'a> {
    /// An expression of the same module as `list`. `sites` are the instances of that module.
    pub fn known_list(&mut self, id: ModuleId, sites: &[Site], list: &'a Expr) -> Option<&'a Expr> {
        let (cx, module) = (self.cx, self.cx.workspace.module(id));
        if !self.fuel.take_step() {
            return None;
        }
        if let Some(advice) = advice_on_moves(cx, module, sites, module.resolve(peel_switches(module, list).1)) {
            self.advice = Some(advice);
            return None;
        }
        let values = || sites.iter().map(|site| site.value(cx, list));
        if values().any(|value| value.ty().is_keyed()) {
            let keys = cx.build_call("keys", &[list]);
            return if has_names(cx, sites, keys) { Some(keys) } else { None };
        }
        if never_holds_ids(cx, id, sites, list) {
            return Some(if values().any(|value| value.is_set()) { cx.build_call("tolist", &[list]) } else { list });
        }
        let (switches, inner) = peel_switches(module, list);
        if !switches.is_empty() {
            self.weaken(Length::AtLeast);
        }
        let whole = module.resolve(inner);
        if let Some(block) = Name::block_of(whole) {
            return self.counted_by(id, sites, block);
        }
        if let Some((call, output)) = whole.member()
            && let Some(call) = only_instance_of_a_call(module, call)
        {
            return self.through_a_call(id, sites, &call, output);
        }
        let source = match &whole.kind {
            ExprKind::Splat { source, .. } => source,
            ExprKind::For(body)
                if body.key.is_none() && body.filter.is_none() && !reads_its_whole_list(module, body) =>
            {
                body.value.walk(&mut |_, node| {
                    self.blocks
                        .extend(Name::block_of(node).filter(|own| counts_a_list(module, own)).map(|own| (id, own)));
                    true
                });
                &body.collection
            }
            _ => whole.argument_of("tolist").or(whole.argument_of("values"))?,
        };
        self.known_list(id, sites, source)
    }

    fn weaken(&mut self, length: Length) {
        self.length = self.length.max(length);
    }

    /// The list that has an item for each instance of the block.
    fn counted_by(&mut self, id: ModuleId, sites: &[Site], block: BlockAddr) -> Option<&'a Expr> {
        let (cx, module) = (self.cx, self.cx.workspace.module(id));
        let whole = count_of(module, &block)?;
        // The list will be copied, which text in JSON cannot be.
        module.block(&block).filter(|decl| decl.is_editable())?;
        if let Some(list) = cx.borrowed_keys_of(id, &block) {
            // The converted block has a key from this list for each instance, but the list may be longer.
            self.weaken(Length::AtLeast);
            self.blocks.push((id, block));
            return self.known_list(id, sites, list);
        }
        let (switches, count) = peel_switches(module, whole);
        let indexed = indexed_by_position(module, &block);
        let is_long_enough = |list: &&Expr| {
            sites.iter().all(|site| {
                let (items, instances) = (site.value(cx, list), site.value(cx, whole).to_index());
                items.as_unknown().is_some() || instances.is_ok_and(|instances| instances <= items.width())
            })
        };
        let list = Lengths::of(module, count).lists.into_iter().chain(indexed.iter().copied()).find(is_long_enough)?;
        let is_its_length = module.resolve(count).argument_of("length").is_some_and(|own| own.is(list));
        self.weaken(if is_its_length && switches.is_empty() {
            Length::Same
        } else if is_within(module, count, list, self.fuel) || indexed.iter().any(|own| module.same(own, list)) {
            Length::AtLeast
        } else {
            Length::Unproven
        });
        let lookups = lookups_in(module, &block);
        self.may_repeat |= !cx.settings.keys.is_empty() || lookups.iter().any(|own| !module.same(own, list));
        self.blocks.push((id, block));
        // A block that counts `zones` but reads `sort(zones)` has its instances in the sorted order.
        let readers = ListReaders::new(module, [list]);
        let is_in_order =
            |own: &Expr| module.same(item_for_item_source(module, own), item_for_item_source(module, list));
        let walked =
            match lookups.iter().find(|own| readers.is_read_by(own) && !is_in_order(own) && !reads_a_block(own)) {
                Some(own) if module.before_reordering(own).is_some_and(|inner| module.same(inner, list)) => own,
                Some(_) => return None,
                None => list,
            };
        self.known_list(id, sites, walked)
    }

    /// The argument of the call, if the output follows the variable that it is given for.
    fn through_a_call(&mut self, id: ModuleId, sites: &[Site], call: &BlockAddr, output: &str) -> Option<&'a Expr> {
        let cx = self.cx;
        let decl = cx.workspace.module(id).block(call).filter(|decl| is_declared_plainly(*decl))?;
        let inner_sites: Vec<Site> = sites.iter().map(|site| site.callee(cx, call)).collect::<Option<_>>()?;
        let callee = inner_sites.first()?.instance.module;
        if cx.workspace.is_unpinned(callee) {
            self.advice = Some(format!("give {call} an exact `version` or `ref`, so that its output keeps its order"));
            return None;
        }
        let module = cx.workspace.module(callee);
        let value = module.get(&Name::Output(output.into()))?.value("value")?;
        let (switches, followed) = peel_switches(module, self.known_list(callee, &inner_sites, value)?);
        if !switches.is_empty() {
            self.weaken(Length::AtLeast);
        }
        let name @ Name::Variable(_) = Name::of(module.resolve(followed))? else { return None };
        // A set would put the items in another order.
        variable_type(module.get(&name)?).filter(|ty| matches!(ty, Type::List(_) | Type::Any))?;
        let argument = decl.attribute(name.last_word()).filter(|own| !own.value().mentions("count"))?;
        self.argument = Some((decl, argument));
        self.known_list(id, sites, argument.value())
    }
}

/// The call in `module.name`, or in `module.name[0]` if its count is a switch.
fn only_instance_of_a_call(module: &Module, instance: &Expr) -> Option<BlockAddr> {
    let (call, is_indexed) = match &instance.kind {
        ExprKind::Index(call, index) if index.whole_number() == Some(0) => (&**call, true),
        _ => (instance, false),
    };
    let call = Name::block_of(call).filter(BlockAddr::is_module)?;
    let has_one =
        if is_indexed { is_switch(module, count_of(module, &call)?) } else { !module.block(&call)?.is_repeated() };
    if has_one { Some(call) } else { None }
}

/// A copy of such a list would have to be edited with it.
pub fn is_written_in_place(list: &Expr) -> bool {
    let holds_items =
        |node: &Expr| matches!(node.kind, ExprKind::Tuple(_) | ExprKind::Object(_)) && !node.is_empty_collection();
    // As in `split(",", "a,b")`.
    let reads_nothing = !list.is_empty_collection() && !list.any(&|node| Name::of(node).is_some());
    list.any(&holds_items) || reads_nothing
}

/// Whether the keys of a map are known, and are not just the positions of a list.
pub fn has_names(cx: &Context<'_>, sites: &[Site], keys: &Expr) -> bool {
    sites
        .iter()
        .map(|site| site.value(cx, keys))
        .all(|keys| rests_on_the_configuration(&keys) && !keys.children().any(|key| key.as_str() == Some("0")))
}

fn counts_a_list(module: &Module, block: &BlockAddr) -> bool {
    count_of(module, block).is_some_and(|count| !is_switch(module, count))
}

/// Such a loop gives every item another value when one is removed.
pub fn reads_its_whole_list(module: &Module, body: &For) -> bool {
    let mut found = false;
    body.value.walk(&mut |_, node| {
        let is_own_item =
            node.as_index().is_some_and(|(_, key)| body.key_var.is_some() && key.keyword() == body.key_var.as_deref());
        found |= module.same(node, &body.collection);
        !is_own_item
    });
    found
}

/// Whether the list's items, or a map's keys, are computed from positions. They would be no better keys than those.
pub fn holds_positions<'a>(cx: &Context<'a>, id: ModuleId, list: &'a Expr, fuel: &Fuel) -> bool {
    let module = cx.workspace.module(id);
    sources_of(module, list).into_iter().map(Expr::without_parentheses).any(|source| {
        if let ExprKind::For(body) = &source.kind {
            let holds = |position| holds_variable(body.key.as_ref().unwrap_or(&body.value), position);
            return body.key_var.as_deref().is_some_and(holds) && walks_positions(cx, id, body);
        }
        let for_each = Name::block_of(source).and_then(|block| module.block(&block)?.value("for_each"));
        source
            .call("range")
            .is_some_and(|bounds| bounds.iter().any(|bound| !Lengths::of(module, bound).lists.is_empty()))
            || for_each.is_some_and(|for_each| !fuel.take_step() || holds_positions(cx, id, for_each, fuel))
    })
}

fn reads_a_block(list: &Expr) -> bool {
    list.any(&|node| Name::block_of(node).is_some())
}

/// Each list that the block indexes with its position, in any way.
fn lookups_in<'a>(module: &'a Module, block: &BlockAddr) -> Vec<&'a Expr> {
    let mut lists = Vec::new();
    for (_, value) in module.block(block).into_iter().flat_map(|decl| decl.arguments()) {
        value.walk(&mut |_, node| {
            lists.extend(node.as_index().filter(|(_, index)| index.mentions("count")).map(|(list, _)| list));
            true
        });
    }
    lists
}

/// The lists in the block's `list[count.index]`, which fails if one of them is too short.
fn indexed_by_position<'a>(module: &'a Module, block: &BlockAddr) -> Vec<&'a Expr> {
    let mut lists = Vec::new();
    for (_, value) in module.block(block).into_iter().flat_map(|decl| decl.arguments()) {
        value.walk(&mut |_, node| {
            if let ExprKind::Index(list, index) = &node.kind
                && meta_reference(index) == Some(("count", "index"))
            {
                lists.push(&**list);
            }
            !matches!(node.kind, ExprKind::Conditional { .. }) && node.call("try").is_none()
        });
    }
    lists
}
