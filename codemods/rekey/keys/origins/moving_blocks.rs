//! Blocks that an earlier `fix` has given keys.
//!
//! Their rewritten references can show names that the old ones did not. A trace stops at them while their moves are in
//! the files, or a second `fix` would convert what the first left alone.

use super::site::Site;
use crate::base::address::{BlockAddr, Key};
use crate::codemods::shared::Context;
use crate::instance::Instance;
use crate::model::module::{Module, Name};
use crate::syntax::Expr;

/// What the user could do, if the list reads such a block. `sites` are instances of `module`.
pub fn advice_on_moves(cx: &Context<'_>, module: &Module, sites: &[Site], list: &Expr) -> Option<String> {
    let mut found = None;
    list.walk(&mut |_, node| {
        if let Some(block) = Name::block_of(node)
            && module.block(&block).is_some_and(|decl| decl.has("for_each"))
            && sites.iter().any(|site| moves_from_positions(cx, &site.instance, &block))
        {
            found = Some(block);
        }
        found.is_none()
    });
    Some(format!("apply the moves of {} everywhere, delete them, and run again", found?))
}

fn moves_from_positions(cx: &Context<'_>, instance: &Instance, block: &BlockAddr) -> bool {
    let mut root = instance;
    while let Some(call) = &root.called_by {
        root = &call.parent;
    }
    [Key::Index(0), Key::Name("0".to_owned())].into_iter().any(|first| {
        let old = instance.path.child(block, Some(first));
        let new = cx.eval.existing_moves.borrow_mut().follow(cx.workspace, root.module, old.clone());
        new.last_key() != old.last_key()
    })
}
