//! The other members of its family that a block reads.

use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::codemods::rekey::recognise::{Family, Member, projection_of_block};
use crate::codemods::shared::Context;
use crate::model::module::{Decl, Name, meta_reference};
use crate::syntax::Expr;
use foldhash::HashSet;

pub struct SiblingRead {
    pub block: BlockAddr,
    pub argument: String,
    /// It reads only the instance for the same item.
    pub is_own_instance: bool,
}

/// The arguments that can make a plan change an instance.
pub fn deciding_arguments(decl: Decl<'_>) -> Vec<(String, &Expr)> {
    let lifecycles = decl.occurrences().flat_map(|(_, block)| block.body.blocks_of("lifecycle"));
    let triggers = lifecycles.filter_map(|lifecycle| lifecycle.body.value("replace_triggered_by"));
    let mut arguments = decl.arguments();
    arguments.extend(triggers.map(|trigger| ("lifecycle.replace_triggered_by".to_owned(), trigger)));
    arguments
}

pub fn sibling_reads<'a>(cx: &Context<'a>, family: &Family<'a>, member: &Member<'a>) -> Vec<SiblingRead> {
    let mut reads = Vec::new();
    for (argument, value) in deciding_arguments(member.block.decl) {
        let mut add = |block: BlockAddr, is_own_instance| {
            if block != *member.address() && family.find(&block).is_some() {
                reads.push(SiblingRead { block, argument: argument.clone(), is_own_instance });
            }
        };
        let (mut open, mut seen, fuel) = (vec![value], HashSet::default(), Fuel::new());
        while fuel.take_step()
            && let Some(expr) = open.pop()
        {
            expr.walk(&mut |_, node| {
                if let Some((collection, index)) = node.as_index()
                    && expr.is(value)
                    && member.is_position(index.without_parentheses())
                    && let Some((block, _)) = projection_of_block(cx, collection)
                {
                    add(block, true);
                    return false;
                }
                if let Some(block) = Name::block_of(node) {
                    // A keyed block outside the family passes on what it reads of the members.
                    let between =
                        cx.module.block(&block).filter(|decl| decl.has("for_each") && family.find(&block).is_none());
                    let theirs = between.into_iter().flat_map(deciding_arguments).map(|(_, value)| value);
                    open.extend(
                        theirs
                            .chain(between.and_then(|decl| decl.value("for_each")))
                            .filter(|value| seen.insert(value.span)),
                    );
                    add(block, false);
                } else if let Some(parent) = member.parent()
                    && expr.is(value)
                    && meta_reference(node) == Some(("each", "value"))
                {
                    add(parent.clone(), true);
                }
                open.extend(cx.module.definition(node).filter(|definition| seen.insert(definition.span)));
                true
            });
        }
    }
    reads
}
