//! `import` blocks in callers, which name instances of this module's blocks.

use super::writer::ForEachWriter;
use crate::base::address::{BlockAddr, quote};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::recognise::Member;
use crate::edit::Edit;
use crate::instance::Instance;
use crate::model::module::{Name, address_of};
use crate::model::workspace::Call;
use crate::syntax::{Attribute, Expr, ExprKind};
use foldhash::HashSet;

impl<'a> ForEachWriter<'_, 'a> {
    pub(super) fn rewrite_callers_imports(&self, member: &Member<'a>) -> Decided<Vec<Edit>> {
        let imports = self.cx.callers_imports();
        if self.cx.has_too_many_routes() {
            let may_name_it =
                imports.values().flatten().filter(|(_, target)| target.may_mention(member.address().name()));
            return match may_name_it.min_by_key(|(file, target)| (&file.path, target.span.start)) {
                Some((_, target)) => Err(refusal(target)),
                None => Ok(Vec::new()),
            };
        }
        // Any module on the way may hold an import. Routes that end alike below it need it rewritten once.
        let endings = self.cx.routes.iter().flat_map(|route| (0..route.calls.len()).map(|depth| &route.calls[depth..]));
        let (mut edits, mut seen) = (Vec::new(), HashSet::default());
        for calls in endings.filter(|calls| imports.contains_key(&calls[0].caller) && seen.insert(*calls)) {
            let blocks: Vec<&BlockAddr> = calls.iter().map(|call| &call.block).chain([member.address()]).collect();
            for (file, target) in &imports[&calls[0].caller] {
                let mut steps = std::iter::successors(Some(target.value()), |node| node.traversed());
                let Some(instance) = steps.find(|node| node.as_index().is_some() && names_blocks(node, &blocks)) else {
                    continue;
                };
                match self.with_new_key(calls, instance) {
                    Some(edit) if !file.dialect.is_json => edits.push(edit),
                    _ => return Err(refusal(target)),
                }
            }
        }
        Ok(edits)
    }

    /// The edit to the address of one instance, if all deployments have the same key there.
    fn with_new_key(&self, calls: &[Call], instance: &Expr) -> Option<Edit> {
        let (block, position) = instance.as_index()?;
        let mut path = address_of(instance)?;
        path.0.pop();
        let is_meant = |module_instance: &Instance| {
            let callers =
                std::iter::successors(module_instance.called_by.as_ref(), |call| call.parent.called_by.as_ref());
            module_instance.path.0.ends_with(&path.0)
                && callers.take(calls.len()).last().is_some_and(|top| top.parent.module == calls[0].caller)
        };
        let key = self.plan.literal_key(position.whole_number()?, is_meant)?;
        Some(Edit::new(instance.span.after(block.span), format!("[{}]", quote(key))))
    }
}

/// Whether the address is made of exactly these blocks, with any keys. Those may be computed, as `each.key` is.
fn names_blocks(address: &Expr, blocks: &[&BlockAddr]) -> bool {
    let Some((last, callers)) = blocks.split_last() else { return false };
    let address = if let ExprKind::Index(without_key, _) = &address.kind { without_key } else { address };
    if callers.is_empty() {
        return Name::block_of(address).as_ref() == Some(*last);
    }
    let Some((before, name)) = address.member() else { return false };
    let Some((path, kind)) = before.member() else { return false };
    // A data source cannot be imported, and must not be taken for a resource of the same name.
    name == last.name()
        && kind == Name::Block((*last).clone()).word_before()
        && last.needs_moves()
        && names_blocks(path, callers)
}

fn refusal(target: &Attribute) -> Refusal {
    let why = "an `import` block in a caller names its instances, and no single key is right there";
    Refusal::new(Code::FixedReference, why, "apply the import, delete that block, and run again").at(target.span)
}
