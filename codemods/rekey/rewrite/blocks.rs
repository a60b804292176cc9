//! The edits within the blocks of a family.

use super::for_each::ItemUse;
use super::index_uses::{BlockRewrite, IndexUse};
use super::pins::Pins;
use super::writer::ForEachWriter;
use crate::base::address::position_in;
use crate::base::wording::listed;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Base, KeyPlan, Keying};
use crate::codemods::rekey::recognise::{FamilyError, Member};
use crate::model::settings::Positions;

/// One rewrite for each member, and the table of numbers that they read, if any do.
pub fn rewrite_blocks(writer: &ForEachWriter<'_, '_>) -> Result<(Vec<BlockRewrite>, Option<Pins>), FamilyError> {
    let (cx, family) = (writer.cx, writer.family);
    let uses: Vec<Vec<IndexUse<'_>>> = family.members().iter().map(|member| writer.index_uses(member)).collect();
    if writer.plan.keying == Keying::MapKey {
        ensure_map_is_walked(writer.plan, &uses).map_err(FamilyError::All)?;
    }

    let mut pins = None;
    if cx.settings.positions == Positions::Pin
        && let Some(member) = uses.iter().position(|own| own.iter().any(|found| writer.is_pinnable(found)))
    {
        pins = Some(pin_positions(writer).map_err(|refusal| FamilyError::Members(vec![(member, refusal)]))?);
    }
    let mut rewrites =
        family.try_each(|position, member| rewrite_block(writer, member, &uses[position], pins.as_ref()))?;
    // The table goes above the first block.
    if let Some(pins) = &pins
        && let Some(rewrite) = rewrites.first_mut()
        && let Some((_, block)) = family.members().first().and_then(|member| member.block.decl.occurrences().next())
    {
        rewrite.edits.push(pins.table(cx, block));
    }
    Ok((rewrites, pins))
}

/// A count that only borrows a map's size pairs instances with its keys by chance.
fn ensure_map_is_walked(plan: &KeyPlan, uses: &[Vec<IndexUse<'_>>]) -> Decided<()> {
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

fn pin_positions(writer: &ForEachWriter<'_, '_>) -> Decided<Pins> {
    let mut pins = Pins::new(writer.cx, writer.family.collection)?;
    for sample in &writer.plan.samples {
        for (number, key) in sample.keys.iter().flatten().enumerate() {
            pins.add(writer.cx, &sample.module_instance, key, number)?;
        }
    }
    Ok(pins)
}

fn rewrite_block<'a>(
    writer: &ForEachWriter<'_, 'a>,
    member: &Member<'a>,
    uses: &[IndexUse<'a>],
    pins: Option<&Pins>,
) -> Decided<BlockRewrite> {
    let reads_item = uses.iter().flat_map(|found| &found.lookup).any(|lookup| lookup.base == Base::Items);
    let item_use = if reads_item { ItemUse::Read } else { ItemUse::Unread };
    let for_each = writer.for_each(member, writer.switch_style(member)?, item_use);
    let mut rewrite = writer.rewrite_index_uses(member, uses, for_each.each_value, pins)?;
    if writer.cx.settings.positions == Positions::Skip && !rewrite.shifting.is_empty() {
        let arguments = listed(&rewrite.shifting, 6);
        let why = format!("it uses its position in {arguments}, and `--positions skip` leaves such blocks alone");
        let next = "use `--positions pin` or `keep`, or put these values into the items";
        return Err(Refusal::new(Code::PositionNeeded, why, next));
    }
    rewrite.edits.extend(for_each.edits);
    Ok(rewrite)
}
