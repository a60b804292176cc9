//! Finding where one attribute of a block's instances is read, however the instances get there.
//!
//! The instances are followed through indexes, splats, loops, locals, `each.value` and the functions that hand them on.

use crate::base::address::quote;
use crate::base::source::{Span, Word};
use crate::edit::Edit;
use crate::model::module::{Decl, Module, Name, meta_reference};
use crate::model::references::{Use, Uses, find_in};
use crate::syntax::{Block, Expr, ExprKind};
use foldhash::HashSet;

/// Deeper collections come only from locals that hold each other.
const MOST_LEVELS: usize = 8;
/// Functions whose result holds the items of their arguments, as they did.
const HAND_ON_ITEMS: [&str; 8] = ["coalescelist", "concat", "merge", "reverse", "slice", "tolist", "tomap", "values"];
/// Functions that give one of their arguments.
const HAND_ON: [&str; 4] = ["coalesce", "nonsensitive", "sensitive", "try"];

pub struct AttributeReads<'a> {
    /// Each is `x.name`, `x["name"]` or `lookup(x, "name")`.
    pub found: Vec<Use<'a>>,
    /// The reads that cannot be edited, since they stand in JSON or may apply to other values too.
    pub fixed: Vec<Use<'a>>,
    /// The places beyond which the instances cannot be followed, and so may be read in any way.
    pub lost: Vec<Span>,
}

/// What an expression holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Held {
    /// How many collections lie around the objects.
    levels: usize,
    /// How many names of the path lead to these objects. With none, they are the instances.
    depth: usize,
    /// Whether other values may be among them, which a read would then apply to as well.
    is_mixed: bool,
}

impl Held {
    fn item(self) -> Self {
        Self { levels: self.levels.saturating_sub(1), ..self }
    }

    fn collected(self) -> Self {
        Self { levels: self.levels + 1, ..self }
    }

    /// The same where it stands among these values, which are harmless if they hold nothing.
    fn among<'e>(self, own: &Expr, values: impl IntoIterator<Item = &'e Expr>) -> Self {
        let holds_nothing =
            |value: &Expr| value.is_empty_collection() || value.without_parentheses().kind == ExprKind::Null;
        let is_mixed = self.is_mixed || values.into_iter().any(|value| !value.is(own) && !holds_nothing(value));
        Self { is_mixed, ..self }
    }
}

struct Search<'s, 'a> {
    module: &'a Module,
    uses: &'s Uses<'a>,
    path: &'s [Word],
    open: Vec<(Use<'a>, Held)>,
    reads: AttributeReads<'a>,
}

impl<'a> AttributeReads<'a> {
    /// `path` is the attribute's name, after those of the nested blocks that lead to it.
    pub fn of(module: &'a Module, uses: &Uses<'a>, block: Decl<'a>, path: &[Word]) -> Self {
        let reads = Self { found: Vec::new(), fixed: Vec::new(), lost: Vec::new() };
        let mut search = Search { module, uses, path, open: Vec::new(), reads };
        let instance = Held { levels: 0, depth: 0, is_mixed: false };
        let whole = if block.is_repeated() { instance.collected() } else { instance };
        search.open.extend(uses.of(block.name).iter().map(|place| (place.clone(), whole)));
        for (file, top) in block.occurrences() {
            let is_self = |node: &Expr| node.kind == ExprKind::Root("self".into());
            find_in(file, top, &|own| own.may_mention("self"), &is_self, &mut |own| search.open.push((own, instance)));
        }
        let mut seen = HashSet::default();
        while let Some((place, held)) = search.open.pop() {
            if seen.insert((std::ptr::from_ref(place.node), held)) && search.follow(&place, held).is_none() {
                search.reads.lost.push(place.span());
            }
        }
        search.reads.found.sort_by_key(|read| (&read.file.path, read.node.span.end));
        search.reads.found.dedup_by(|a, b| a.node.is(b.node));
        search.reads
    }
}

/// The edit that makes one of the reads name another attribute.
pub fn renamed_read(read: &Expr, name: &str) -> Option<Edit> {
    match &read.kind {
        ExprKind::Index(_, key) => Some(Edit::new(key.span, quote(name))),
        ExprKind::Call { args, .. } => Some(Edit::new(args.get(1)?.span, quote(name))),
        _ => Some(Edit::new(read.attribute_span()?, name)),
    }
}

impl<'a> Search<'_, 'a> {
    /// Takes one step outwards. Returns `None` where the objects are lost from sight.
    fn follow(&mut self, place: &Use<'a>, held: Held) -> Option<()> {
        if held.levels > MOST_LEVELS {
            return None;
        }
        let Some(outer) = place.up() else { return self.follow_beyond_the_argument(place, held) };
        let node = place.node;
        let held_there = match &outer.node.kind {
            ExprKind::Wrapped(_) => held,
            ExprKind::Attr(_, name) => return self.step_into(outer, Some(name), held),
            ExprKind::Index(object, key) if object.is(node) => return self.step_into(outer, key.string(), held),
            ExprKind::Splat { each, .. } if each.is(node) => held.collected(),
            ExprKind::Splat { each, .. } => {
                self.open.push((outer.down_to(each.origin())?, held.item()));
                return Some(());
            }
            // They are only compared, as a rule with null.
            ExprKind::Binary(..) => return Some(()),
            ExprKind::Conditional { then, otherwise, .. } => held.among(node, [&**then, otherwise]),
            ExprKind::Tuple(items) => held.among(node, items).collected(),
            ExprKind::Object(entries) => held.among(node, entries.iter().map(|(_, value)| value)).collected(),
            ExprKind::For(body) if body.value.is(node) && body.grouped => held.collected().collected(),
            ExprKind::For(body) if body.value.is(node) => held.collected(),
            ExprKind::For(body) if body.collection.is(node) && held.levels > 0 => {
                self.follow_loop_variable(&outer, &body.value_var, held.item());
                return Some(());
            }
            ExprKind::Call { name, args, expand } => {
                let is_expanded = *expand && args.last().is_some_and(|last| last.is(node));
                let held = if is_expanded { held.item() } else { held };
                return self.follow_call(outer.clone(), name, args, node, held);
            }
            _ => return None,
        };
        self.open.push((outer, held_there));
        Some(())
    }

    /// `name` is that of the attribute or key which `step` reads, if it is written out.
    fn step_into(&mut self, step: Use<'a>, name: Option<&str>, held: Held) -> Option<()> {
        // A nested block may be a list of objects or just one, and only a list takes no name.
        let is_one_object = held.levels == 0 || (held.levels == 1 && held.depth > 0 && name.is_some());
        if !is_one_object {
            self.open.push((step, held.item()));
        } else if name? == self.path.get(held.depth)? {
            if held.is_mixed || step.file.dialect.is_json {
                self.reads.fixed.push(step);
            } else if held.depth + 1 == self.path.len() {
                self.reads.found.push(step);
            } else {
                self.open.push((step, Held { levels: 1, depth: held.depth + 1, is_mixed: false }));
            }
        }
        Some(())
    }

    fn follow_call(&mut self, call: Use<'a>, function: &str, args: &'a [Expr], own: &Expr, held: Held) -> Option<()> {
        let held_there = match (function, args) {
            ("can" | "length", _) => return Some(()),
            ("lookup", [object, key, default @ ..]) if object.is(own) => {
                let held = if held.levels > 0 { held.among(own, default) } else { held };
                return self.step_into(call, key.string(), held);
            }
            _ if HAND_ON.contains(&function) => held.among(own, args),
            _ if held.levels == 0 => return None,
            ("keys", _) => return Some(()),
            ("one" | "element", [list, ..]) if list.is(own) => held.item(),
            ("slice", _) => held,
            ("flatten", _) => Held { levels: 1, ..held },
            _ if HAND_ON_ITEMS.contains(&function) => held.among(own, args),
            _ => return None,
        };
        self.open.push((call, held_there));
        Some(())
    }

    fn follow_loop_variable(&mut self, for_loop: &Use<'a>, name: &str, held: Held) {
        for_loop.node.walk(&mut |ancestors, node| {
            if node.keyword() == Some(name) {
                let place = Use { node, ancestors: [&for_loop.ancestors, ancestors].concat(), ..for_loop.clone() };
                if place.binding_loop().is_some_and(|own| own.is(for_loop.node)) {
                    self.open.push((place, held));
                }
            }
            true
        });
    }

    /// The objects are the whole value of the argument.
    fn follow_beyond_the_argument(&mut self, place: &Use<'a>, held: Held) -> Option<()> {
        if place.top.kind == "locals" {
            let reads = self.uses.of(&Name::Local(place.attribute.name.clone()));
            self.open.extend(reads.iter().map(|read| (read.clone(), held)));
        } else if place.attribute.name == "for_each" && held.levels > 0 {
            self.follow_iterator(place, held.item())?;
        } else if place.is_evaluated() {
            return None;
        }
        Some(())
    }

    /// Follows `each.value`, or the `value` of a `dynamic` block's iterator.
    fn follow_iterator(&mut self, for_each: &Use<'a>, held: Held) -> Option<()> {
        let Some(dynamic) = for_each.nested.last() else {
            let decl = for_each.owner().and_then(|owner| self.module.block(&owner));
            let blocks = decl.map_or(vec![(for_each.file, for_each.top)], |decl| decl.occurrences().collect());
            let is_value = |node: &Expr| meta_reference(node) == Some(("each", "value"));
            for (file, top) in blocks {
                find_in(file, top, &|own| own.may_mention("each"), &is_value, &mut |own| self.open.push((own, held)));
            }
            return Some(());
        };
        let name = dynamic.iterator()?;
        let is_iterator = |node: &Expr| matches!(&node.kind, ExprKind::Bound(own) if own == name);
        find_in(for_each.file, for_each.top, &|own| own.may_mention(name), &is_iterator, &mut |place| {
            let is_bound_by_it = binding_block(&place, name).is_some_and(|own| std::ptr::eq(own, *dynamic));
            if !is_bound_by_it || place.binding_loop().is_some() {
                return;
            }
            match place.next_step() {
                Some(step) if step.node.member().is_some_and(|(_, part)| part == "value") => {
                    self.open.push((step, held))
                }
                Some(_) => {}
                None => self.reads.lost.push(place.span()),
            }
        });
        Some(())
    }
}

/// The innermost `dynamic` block whose iterator has this name. Its own `for_each` lies outside it.
fn binding_block<'a>(place: &Use<'a>, name: &str) -> Option<&'a Block> {
    let is_own_for_each = place.attribute.name == "for_each" && place.nested.last()?.kind == "dynamic";
    let around = place.nested.iter().rev().skip(usize::from(is_own_for_each));
    around.copied().find(|block| block.iterator() == Some(name))
}
