//! Giving a declaration another name, with all that refers to it. The `rename` command and `snake-case-names` use it.

mod addresses;
mod blocks;
mod interface;
mod renamer;

pub use renamer::Renamer;

use super::api::{Codemod, Pass, Trigger};
use super::shared::{Context, Proposals};
use crate::change::Labels;

pub const CODEMOD: Codemod = Codemod {
    name: "rename",
    summary: "a declaration gets another name",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels::PLAIN,
    triggers: &[Trigger::ALWAYS],
    passes: &[Pass::Module(run)],
};

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    if let Some(renaming) = &cx.run.selection.renaming
        && renaming.module == cx.id
        && let Some(decl) = cx.module.get(&renaming.old)
    {
        Renamer::new(cx, &[decl]).propose(proposals, decl, &renaming.new);
    }
}
