//! Which key each indexed instance in a state belongs to: by its arguments, or else by the order of the list.

use super::candidates::Candidates;
use crate::base::address::{BlockAddr, Key};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{configured_arguments, sensitive_refusal};
use crate::codemods::rekey::moves::KeyPairs;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::peel_switches;
use crate::codemods::shared::unknown::refusal_for;
use crate::eval::value::{Marks, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::{MAX_ALIASES, Module, Name};
use crate::syntax::ExprKind;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

/// The block's old positions in this module instance's state, each with its key.
pub fn pairs_in_state(cx: &Context<'_>, module_instance: &Rc<Instance>, block: &BlockAddr) -> Decided<KeyPairs> {
    Pairing { cx, module_instance, blocks_followed: 0 }.pairs(block)
}

/// The keys in the order of the list that the block's `for_each` walks, if it walks one.
pub fn written_order(cx: &Context<'_>, module_instance: &Rc<Instance>, block: &BlockAddr) -> Option<Vec<Key>> {
    Pairing { cx, module_instance, blocks_followed: 0 }.written_order(block)
}

#[derive(Clone, Copy)]
struct Pairing<'p, 'a> {
    cx: &'p Context<'a>,
    module_instance: &'p Rc<Instance>,
    /// How many other blocks led here. They might form a circle.
    blocks_followed: usize,
}

/// A block's instances in the state that are still addressed by position, and what their arguments tell.
struct Matches {
    old: Vec<OldInstance>,
    /// All keys that the block has now.
    keys: Vec<Key>,
    /// How many of those the state does not hold yet.
    free_keys: usize,
    /// How many instances the state holds, under any key.
    deployed: usize,
}

struct OldInstance {
    position: usize,
    key: Key,
    /// The free keys whose arguments it does not contradict.
    fitting: Vec<Key>,
}

impl<'p> Pairing<'p, '_> {
    fn pairs(self, block: &BlockAddr) -> Decided<KeyPairs> {
        let mut matches = self.matches(block);
        // The keys or the arguments may read a resource that has to be paired first, as an id does.
        while !matches.as_ref().is_ok_and(|own| own.by_arguments().is_some()) && self.pair_what_was_read() {
            matches = self.matches(block);
        }
        let matches = matches?;
        if let Some(pairs) = matches.by_arguments() {
            return Ok(pairs);
        }
        // The list may have been sorted since, so the arguments of a block with the same keys show the old order better.
        let mut order = None;
        for sibling in self.siblings(block, &matches.keys) {
            let Ok(theirs) = self.matches(sibling) else { continue };
            match theirs.by_arguments() {
                Some(pairs) if order.is_none() && pairs.len() == matches.keys.len() => order = Some(new_keys(pairs)),
                // The order would come from a list that this block shows to be wrong.
                None if theirs.is_contradicted() => return Err(self.contradiction()),
                _ => {}
            }
        }
        if let Some(pairs) = order.or_else(|| self.written_order(block)).and_then(|order| matches.by_order(&order)) {
            return Ok(pairs);
        }
        if matches.is_contradicted() {
            return Err(self.contradiction());
        }
        let why = "the order cannot be established: `for_each` walks no list, and no argument tells the instances in the state apart";
        let next = "write these `moved` blocks by hand, then check them with `tfcodemod verify`";
        Err(Refusal::new(Code::OrderUnknown, why, next))
    }

    /// Returns whether that has made any more values known.
    fn pair_what_was_read(self) -> bool {
        let (cx, mut has_paired) = (self.cx, false);
        while self.blocks_followed < MAX_ALIASES
            && let Some((module_instance, block)) = cx.eval.next_unpaired_resource()
        {
            let other = Pairing { cx, module_instance: &module_instance, blocks_followed: self.blocks_followed + 1 };
            if other.module().block(&block).is_some_and(|decl| decl.has("for_each"))
                && let Ok(pairs) = other.pairs(&block)
                && !pairs.is_empty()
            {
                cx.eval.pair_resource(&module_instance, block, pairs);
                has_paired = true;
            }
        }
        has_paired
    }

    fn module(self) -> &'p Module {
        self.cx.workspace.module(self.module_instance.module)
    }

    fn matches(self, block: &BlockAddr) -> Decided<Matches> {
        let Self { cx, module_instance, .. } = self;
        let expansion = cx.eval.expand(module_instance, block);
        let (keys, deployed) = (expansion.keys(), cx.eval.deployed(module_instance, block).unwrap_or_default());
        let declared: HashSet<&Key> = keys.iter().collect();
        let is_keyed_by_position =
            expansion.unknown_value().is_none() && deployed.contains_key(&Some(Key::Name("0".to_owned())));
        let position = |key: &Key| match key {
            Key::Index(position) => Some(*position),
            Key::Name(_) if is_keyed_by_position && !declared.contains(key) => key.position(),
            Key::Name(_) => None,
        };
        let old: BTreeMap<usize, (&Key, &Value)> =
            deployed.iter().filter_map(|(key, held)| Some((position(key.as_ref()?)?, (key.as_ref()?, held)))).collect();
        if old.is_empty() {
            return Ok(Matches { old: Vec::new(), keys, free_keys: 0, deployed: deployed.len() });
        }
        if let Some(cause) = expansion.unknown_value().and_then(Value::cause) {
            return Err(refusal_for(cx, module_instance, "the keys depend", cause));
        }
        if expansion.marks.intersects(Marks::SECRET) {
            return Err(sensitive_refusal("its `for_each`"));
        }
        let free: Vec<&Repetition> =
            expansion.instances.iter().filter(|own| !deployed.contains_key(&own.key())).collect();
        let arguments: Vec<Value> =
            free.iter().map(|own| configured_arguments(cx, module_instance, block, own, &|_| true)).collect();
        let candidates = Candidates::new(&arguments);
        let old = old.into_iter().map(|(position, (key, held))| OldInstance {
            position,
            key: key.clone(),
            fitting: candidates.fitting(held).filter_map(|candidate| free[candidate].key()).collect(),
        });
        Ok(Matches { old: old.collect(), keys, free_keys: free.len(), deployed: deployed.len() })
    }

    /// The other blocks that have these keys.
    fn siblings(self, block: &BlockAddr, keys: &[Key]) -> impl Iterator<Item = &'p BlockAddr> {
        let blocks = self.module().blocks().map(|(other, _)| other);
        blocks.filter(move |other| *other != block && self.cx.eval.expand(self.module_instance, other).keys() == keys)
    }

    fn written_order(self, block: &BlockAddr) -> Option<Vec<Key>> {
        let (cx, module) = (self.cx, self.module());
        let for_each = module.resolve(peel_switches(module, module.block(block)?.value("for_each")?).1);
        let (collection, body) = match &for_each.kind {
            ExprKind::For(body) => (&body.collection, Some(body)),
            _ => (for_each.argument_of("toset").unwrap_or(for_each), None),
        };
        if self.blocks_followed < MAX_ALIASES
            && let Some(parent) = Name::block_of(collection.without_parentheses())
        {
            let next = Self { blocks_followed: self.blocks_followed + 1, ..self };
            return match next.pairs(&parent) {
                Ok(pairs) if !pairs.is_empty() => Some(new_keys(pairs)),
                _ => next.written_order(&parent),
            };
        }
        let list = cx.eval.value(self.module_instance, collection);
        if !list.ty().is_ordered() {
            return None;
        }
        let keys = match body {
            Some(body) => cx.eval.keys_in_order(self.module_instance, body).ok()?,
            None => list.as_items()?.to_vec(),
        };
        keys.iter().map(|key| key.to_text().ok().map(Key::Name)).collect()
    }

    fn contradiction(self) -> Refusal {
        let deployment = self.cx.describe(self.module_instance);
        let why = format!(
            "the state contradicts the source in {deployment}: some instance in it matches none of the block's keys"
        );
        let next = "use the inputs that were last applied, and change the list only after the moves";
        Refusal::new(Code::StateContradicts, why, next)
    }
}

impl Matches {
    /// The pairs, if each instance fits exactly one key, and no two fit the same.
    fn by_arguments(&self) -> Option<KeyPairs> {
        let mut taken = HashSet::new();
        let pairs = self.old.iter().map(|old| match &old.fitting[..] {
            [only] if taken.insert(only) => Some((old.key.clone(), only.clone())),
            _ => None,
        });
        pairs.collect()
    }

    /// The pairs, if the keys were in this order and no instance contradicts that.
    fn by_order(&self, order: &[Key]) -> Option<KeyPairs> {
        if order.len() != self.deployed {
            return None;
        }
        let pair = |old: &OldInstance| {
            let new = order.get(old.position).filter(|key| old.fitting.contains(key))?;
            Some((old.key.clone(), new.clone()))
        };
        self.old.iter().map(pair).collect()
    }

    fn is_contradicted(&self) -> bool {
        self.old.len() > self.free_keys || self.old.iter().any(|old| old.fitting.is_empty())
    }
}

fn new_keys(pairs: KeyPairs) -> Vec<Key> {
    pairs.into_iter().map(|(_, new)| new).collect()
}
