//! `count = length(list)` becomes `for_each`.

mod disguised;
mod indexed;
mod numbers;
mod ordinals;
mod switches;

use super::api::{Codemod, Pass, Trigger};
use super::rekey::recognise::{AssumedCount, CountEvidence, FirstItems, Iteration, Lengths, Numbering, Source};
use super::shared::conditions::{Fact, facts};
use super::shared::switch::{Switch, is_switch, peel_switches};
use super::shared::{Context, RepeatedBlock};
use crate::base::limits::Fuel;
use crate::change::{Code, Decided, Labels, Refusal};
use crate::syntax::Expr;
use indexed::{lookups_in, reordered, unlisted};

pub const CODEMOD: Codemod = Codemod {
    name: "count-to-for-each",
    summary: "`count = length(list)` becomes `for_each`, with `moved` blocks",
    page: include_str!("README.md"),
    is_default: true,
    labels: Labels::PLAIN,
    triggers: &[Trigger::Argument("count")],
    passes: &[Pass::Families { argument: "count", recognise }],
};

fn recognise<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>) -> Option<Decided<Iteration<'a>>> {
    if is_switch(cx.module, block.attribute.value()) {
        return None;
    }
    let (mut switches, count) = switches::switched_count(cx, block.attribute.value());
    if cx.module.definition(count).is_some() {
        let why = "its count leads through more locals than tfcodemod's limit allows, or through a circle of them";
        return Some(Err(Refusal::new(
            Code::NotEvaluated,
            why,
            "name the last of those locals in `count`, and run again",
        )));
    }
    let walked = walked_by(cx, block, &mut switches, count)?;
    if let Some(refusal) = ordinals::refusal(cx, block.address) {
        return Some(Err(refusal));
    }
    Some(walked.map(|(source, assumed_count)| Iteration {
        switches,
        source,
        numbering: Numbering::Count,
        assumed_count,
    }))
}

/// What the block has one instance for each item of. It drops the switches that the list makes needless.
fn walked_by<'a>(
    cx: &Context<'a>,
    repeated: &RepeatedBlock<'a>,
    switches: &mut Vec<Switch<'a>>,
    count: &'a Expr,
) -> Option<Decided<(Source<'a>, Option<AssumedCount<'a>>)>> {
    let block = repeated.address;
    let lookups = lookups_in(cx, block);
    let is_a_length = count.argument_of("length").is_some();
    if let Some(assumed) = numbers::set_beside(cx, &lookups, count) {
        return Some(Ok((Source::List(assumed.list), Some(assumed))));
    }
    let mut lengths = Lengths::of(cx.module, count);
    lengths.lists.retain(|list| match Source::of(cx, list) {
        Source::Block(parent) if numbers::list_beside(cx, &parent, &Fuel::new()).is_some() => true,
        source => source.is_list_driven(cx),
    });
    let Some(first) = lengths.lists.first() else { return numbers::list_beside(cx, block, &Fuel::new()).map(Ok) };
    let is_indexed = |list: &&&Expr| lookups.iter().any(|lookup| lookup.list.any(&|node| cx.module.same(node, list)));
    let list = *lengths.lists.iter().find(is_indexed).unwrap_or(first);

    if !is_a_length {
        if let Some(list) =
            disguised::summed_list(cx, &lookups, count).or_else(|| disguised::pairs(cx, block, &lookups, count))
        {
            return Some(Ok((Source::of(cx, list), None)));
        }
        // A count that has a name keeps it.
        let written = peel_switches(cx.module, repeated.attribute.value()).1;
        let count = if cx.module.resolve(written).is(count) { written } else { count };
        let first_items = FirstItems { list: reordered(cx, &lookups, list), count };
        if let Some(found) = disguised::first_items(cx, block, switches, first_items, &lengths) {
            return Some(found.map(|(list, assumed)| (Source::List(list), assumed)));
        }
    }
    if lengths.has_other_cases {
        let why = "the count is a list's length only for some inputs, and `for_each` over that list would lose the other cases";
        let next = "build one list in a local that covers every case, count that, and run again";
        return Some(Err(Refusal::new(Code::CountNotALength, why, next)));
    }
    // `length(list) > 0 ? length(list) : 0` needs no switch.
    let has_items = [Fact::HasItems(cx.module.canonical(list), true)];
    switches.retain(|switch| facts(cx.module, switch.condition, switch.on_when) != has_items);
    let assumed =
        if is_a_length { None } else { Some(AssumedCount { count, list, evidence: CountEvidence::Computed }) };
    Some(Ok((Source::of(cx, unlisted(cx, reordered(cx, &lookups, list))), assumed)))
}
