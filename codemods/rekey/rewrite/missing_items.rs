//! Keys that must not fail while their list has no such item.
//!
//! The engine validates even a block that has no instances. It then knows a local list, but no instance, so `block[0]`
//! passes where `block[local.names[0]]` does not.

use super::ordered::Picking;
use super::writer::ForEachWriter;
use crate::base::address::quote;
use crate::codemods::rekey::recognise::Member;
use crate::edit::Hcl;
use crate::model::references::Use;
use crate::syntax::Expr;

impl<'a> ForEachWriter<'_, 'a> {
    /// `key`, in `try` if the engine may validate `lookup` while there is no item at `position`.
    pub(super) fn valid_without_its_item(
        &self,
        member: &Member<'a>,
        key: Hcl,
        lookup: &Use<'a>,
        position: &Expr,
        picking: Picking,
    ) -> Hcl {
        let is_protected = lookup.in_try() || lookup.in_conditional();
        if !is_protected && self.may_lack_the_item(member, lookup, position.whole_number(), picking) {
            return Hcl::call("try", [key, Hcl::name(quote(""))]);
        }
        key
    }

    fn may_lack_the_item(
        &self,
        member: &Member<'a>,
        lookup: &Use<'a>,
        number: Option<usize>,
        picking: Picking,
    ) -> bool {
        let cx = self.cx;
        let reader = lookup.owner();
        let may_be_off =
            reader.as_ref().and_then(|block| cx.module.block(block)).is_some_and(|decl| decl.is_repeated());
        // The local that the key is read from is empty while a switch is off.
        if !(self.list_is_a_name() && self.keying().is_simple()) {
            for switch in &member.switches {
                let Ok(condition) = cx.value_for_any_inputs(switch.condition).to_bool() else { continue };
                if condition != switch.on_when || (may_be_off && number.is_some()) {
                    return true;
                }
            }
        }
        let list = cx.value_for_any_inputs(self.counted.collection);
        let needed = if picking == Picking::Index { number.unwrap_or(0) } else { 0 };
        // A member has no instances once its list is emptied.
        let is_in_a_member = reader.is_some_and(|block| self.family.find(&block).is_some());
        list.as_unknown().is_none() && (list.width() <= needed || (is_in_a_member && number.is_some()))
    }
}
