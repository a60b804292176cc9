//! What the blocks over a list read of its items, which tells what a key needs.

use super::conventions::words_of;
use super::keying::Field;
use super::list_shape::ListShape;
use super::lookups::{Base, resolve_indexed_list};
use crate::base::address::BlockAddr;
use crate::codemods::rekey::recognise::{CountedList, Numbering};
use crate::codemods::shared::{Context, item_name};
use crate::eval::constant;
use crate::eval::value::Value;
use crate::model::module::meta_reference;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

/// A list, as the blocks over it use it.
pub struct ListInUse<'a> {
    pub list: &'a Expr,
    pub blocks: Vec<&'a BlockAddr>,
    /// Those of the blocks in which `each.value` is the item.
    pub with_item_as_each_value: Vec<&'a BlockAddr>,
    /// In the order in which they are written.
    pub reads: Vec<ItemRead>,
}

pub struct ItemRead {
    /// It is empty where the whole item is read.
    pub field: Field,
    /// What `lookup` or `try` gives in its place. It is null unless that is a plain literal.
    pub default: Option<Value>,
    /// It is used as an index.
    pub is_an_index: bool,
}

impl<'a> ListInUse<'a> {
    pub fn counted(cx: &Context<'a>, counted: &CountedList<'a>, shape: ListShape) -> Self {
        let mut all = Self::unread(counted.collection);
        for member in counted.members() {
            all.blocks.push(member.address());
            if member.has_item_as_each_value() {
                all.add_reads_of_each_value(cx, member.address());
            } else if let Numbering::Custom(_, body) = member.iteration.numbering {
                body.value.walk(&mut |ancestors, node| {
                    if node.keyword() == Some(&body.value_var) {
                        all.reads.push(read_around(Field::new(), ancestors, node));
                    }
                    true
                });
            }
            for position in
                cx.uses.repetition_in(member.address()).iter().filter(|place| member.is_position(place.node))
            {
                if let Some(Use { node, ancestors, .. }) = position.unwrapped().up()
                    && let Some((collection, _)) = node.as_index()
                    && let Some(lookup) = resolve_indexed_list(cx, counted, shape, member, collection)
                    && lookup.base == Base::Items
                {
                    all.reads.push(read_around(
                        lookup.steps.iter().flat_map(|steps| field_of(steps)).collect(),
                        &ancestors,
                        node,
                    ));
                }
            }
        }
        all
    }

    /// For a block whose `for_each` is the list itself.
    pub fn given_to_for_each(cx: &Context<'a>, list: &'a Expr, block: &'a BlockAddr) -> Self {
        let mut all = Self { blocks: vec![block], ..Self::unread(list) };
        all.add_reads_of_each_value(cx, block);
        all
    }

    pub fn unread(list: &'a Expr) -> Self {
        Self { list, blocks: Vec::new(), with_item_as_each_value: Vec::new(), reads: Vec::new() }
    }

    fn add_reads_of_each_value(&mut self, cx: &Context<'a>, block: &'a BlockAddr) {
        self.with_item_as_each_value.push(block);
        for place in cx.uses.repetition_in(block) {
            if meta_reference(place.node) == Some(("each", "value")) {
                self.reads.push(read_around(Field::new(), &place.ancestors, place.node));
            }
        }
    }

    /// The words by which the list and its blocks are called.
    pub fn nouns(&self) -> Vec<String> {
        let mut nouns = vec![item_name(self.list, &[])];
        for block in &self.blocks {
            let words = words_of(block.name());
            nouns.extend(words.iter().map(|word| word.trim_end_matches('s').to_owned()).chain(words.clone()));
            if let BlockAddr::Resource { kind, .. } = block {
                nouns.extend(words_of(kind).into_iter().skip(1).filter(|word| word != "data"));
            }
        }
        nouns
    }
}

/// The names and numbers that a traversal starts with.
fn field_of(steps: &Expr) -> Field {
    let mut nodes: Vec<&Expr> = std::iter::successors(Some(steps), |node| node.traversed()).collect();
    nodes.pop();
    nodes.into_iter().rev().map_while(step_name).collect()
}

fn step_name(step: &Expr) -> Option<String> {
    match (&step.kind, step.member()) {
        (_, Some((_, name))) => Some(name.to_owned()),
        (ExprKind::Index(_, key), _) => key.whole_number().map(|number| number.to_string()),
        _ => None,
    }
}

/// Follows the part at `node` outwards, for as long as more is picked from it.
fn read_around<'e>(mut field: Field, ancestors: &[&'e Expr], mut node: &'e Expr) -> ItemRead {
    let literal = |expr: &Expr| Some(constant(expr)).filter(Value::is_primitive).unwrap_or_else(Value::null);
    let (mut default, mut is_an_index) = (None, false);
    for &outer in ancestors.iter().rev() {
        if matches!(outer.kind, ExprKind::Wrapped(_)) {
            node = outer;
            continue;
        }
        if outer.traversed().is_some_and(|inner| inner.is(node))
            && let Some(name) = step_name(outer)
        {
            field.push(name);
        } else if let Some([object, name, fallback @ ..]) = outer.call("lookup")
            && object.is(node)
            && let Some(name) = name.string()
        {
            field.push(name.to_owned());
            default = fallback.first().map(literal);
        } else if let Some([first, .., fallback]) = outer.call("try").or(outer.call("coalesce"))
            && first.is(node)
        {
            default = Some(literal(fallback));
            break;
        } else {
            is_an_index = outer.as_index().is_some_and(|(_, index)| index.is(node));
            break;
        }
        node = outer;
    }
    ItemRead { field, default, is_an_index }
}
