//! The edits within the blocks of a family.

use super::for_each::EachValue;
use super::index_uses::{BlockRewrite, IndexUse};
use super::named::NamedList;
use super::numbers::Numbers;
use super::writer::ForEachWriter;
use crate::base::address::position_in;
use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Base, KeyPlan, Keying, Need, Origin};
use crate::codemods::rekey::positions::{KeysInOrder, Pinner};
use crate::codemods::rekey::recognise::{Family, FamilyError, ListReaders};
use crate::codemods::shared::Context;
use crate::model::references::Use;

/// One rewrite for each member. `writers` has one for each list.
pub fn rewrite_blocks<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    writers: &[ForEachWriter<'_, 'a>],
) -> Result<Vec<BlockRewrite<'a>>, FamilyError<'a>> {
    let uses: Vec<Vec<IndexUse<'_>>> =
        family.members().map(|(list, member)| writers[list].index_uses(member)).collect();
    // A map is never read in step, so it is its family's only list.
    if let Some(writer) = writers.iter().find(|writer| *writer.keying() == Keying::MapKey) {
        ensure_map_is_walked(writer.plan, &uses).map_err(|refusal| family.refusing_all(&refusal))?;
    }
    let readers = ListReaders::new(cx.module, family.lists.iter().map(|list| list.collection))
        .with_blocks(family.members().map(|(_, member)| member.address()));
    let numbers: Vec<Numbers<'_, 'a>> = writers.iter().map(numbers_for).collect();
    family.try_each_with(&uses, |list, member, uses| {
        writers[list].rewrite_index_uses(member, uses, &readers, &numbers[list])
    })
}

impl<'a> ForEachWriter<'_, 'a> {
    /// Makes the list carry its names. `rewrites` are those of the members.
    pub fn name_the_list(&self, origin: &Origin<'a>, rewrites: &[BlockRewrite<'a>]) -> Decided<NamedList> {
        let members = self.counted.members();
        let counts = members.iter().map(|member| member.block.attribute.value().span);
        let conditions = || members.iter().flat_map(|member| &member.switches).map(|switch| switch.condition.span);
        let lookups = rewrites.iter().flat_map(|rewrite| rewrite.judged.by_key.iter().copied());
        let own: Vec<Span> = counts.chain(lookups).collect();
        let is_own =
            |span: Span| own.iter().any(|own| own.contains(span)) && !conditions().any(|own| own.contains(span));
        let reads_by_position = |place: &Use<'a>| {
            let is_whole_address = place.is_address() && place.next_step().is_none();
            !is_whole_address && place.passed_to("length").is_none() && !is_own(place.node.span)
        };
        let order_is_read = rewrites.iter().any(|own| matches!(own.each_value, EachValue::Position | EachValue::Both))
            || members.iter().flat_map(|member| self.cx.uses.of_block(member.address())).any(reads_by_position);
        NamedList::of(self.cx, origin, &is_own, order_is_read)
    }
}

fn numbers_for<'w, 'a>(writer: &ForEachWriter<'w, 'a>) -> Numbers<'w, 'a> {
    let ForEachWriter { cx, plan, counted, .. } = *writer;
    let keys: Vec<KeysInOrder<'w>> =
        plan.samples.iter().filter_map(|sample| Some((&sample.module_instance, sample.keys.as_deref()?))).collect();
    let keys_are_its_own = plan.keys_at(cx, &cx.eval.with_unknown_inputs(cx.id)).is_some();
    let key_list = plan.keying().list_in_step().unwrap_or(counted.collection);
    let has_unseen_keys = plan
        .samples
        .iter()
        .any(|sample| (sample.need == Need::Required && sample.keys.is_none()) || !sample.alternatives.is_empty());
    Numbers::new(Pinner { cx, keys, keys_are_its_own, has_unseen_keys }, counted.collection, key_list)
}

/// A count that only borrows a map's size pairs instances with its keys by chance.
fn ensure_map_is_walked(plan: &KeyPlan<'_>, uses: &[Vec<IndexUse<'_>>]) -> Decided<()> {
    let are_positions = |keys: &Vec<String>| {
        !keys.is_empty() && keys.iter().all(|key| position_in(key).is_some_and(|number| number < keys.len()))
    };
    if plan.samples.iter().filter_map(|sample| sample.keys.as_ref()).any(are_positions) {
        let why = "the keys of the map that it counts are positions themselves";
        return Err(Refusal::new(Code::PositionalKey, why, "give that map real keys, and run again"));
    }
    let bases = || uses.iter().flatten().map(|found| found.lookup.as_ref().map(|lookup| &lookup.base));
    let reads_the_map = bases().any(|base| matches!(base, Some(Base::Items | Base::Keys)));
    let uses_the_number = bases().any(|base| base.is_none());
    if uses_the_number && !reads_the_map {
        let why = "it counts a map or a keyed block, but does not read it through `keys()` or `values()`, so nothing ties an instance to a key";
        return Err(Refusal::new(Code::NoKey, why, "count the list that it reads, and run again"));
    }
    Ok(())
}
