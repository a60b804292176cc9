//! Where a state contradicts a list for one block, no other block may trust what that list is made from.
//!
//! The other block may have no argument that would show the difference, and may lie in another module.

use super::evidence::Evidence;
use super::family::Family;
use super::{Recognised, grouping, state_check};
use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::instance::Instance;
use crate::model::module::{Name, meta_reference};
use crate::syntax::Expr;
use foldhash::{HashMap, HashSet};
use std::rc::Rc;

/// Something that a list is made from: an instance of a module, by its serial, and a name in it.
type Origin = (usize, Option<Name>);

/// Each origin of a contradicted list, with the block that showed it and why.
#[derive(Default)]
pub struct Distrusted(HashMap<Origin, (BlockAddr, Refusal)>);

/// Checks every list of the module against the states, whether or not its blocks are to be converted.
pub fn find_contradictions<'a>(cx: &Context<'a>, recognised: Vec<Recognised<'a>>) {
    let walks: Vec<_> = recognised
        .into_iter()
        .filter_map(|own| if let Recognised::Walk(walk) = own { Some(walk) } else { None })
        .collect();
    for family in grouping::group(cx, &walks) {
        let Ok(evidence) = Evidence::gather(cx, &family) else { continue };
        for sample in &evidence.samples {
            let contradiction = family.members().iter().find_map(|member| {
                Some((member.block().clone(), state_check::check(cx, &family, &evidence, member, sample).err()?))
            });
            if let Some(contradiction) = contradiction {
                let mut distrusted = cx.run.distrusted.borrow_mut();
                for origin in origins(cx, &sample.site, family.collection) {
                    distrusted.0.entry(origin).or_insert_with(|| contradiction.clone());
                }
            }
        }
    }
}

pub fn ensure_trusted(cx: &Context<'_>, family: &Family<'_>, block: &BlockAddr, site: &Rc<Instance>) -> Decided<()> {
    let distrusted = cx.run.distrusted.borrow();
    if distrusted.0.is_empty() || !block.needs_moves() {
        return Ok(());
    }
    let Some((other, refusal)) =
        origins(cx, site, family.collection).iter().find_map(|origin| distrusted.0.get(origin))
    else {
        return Ok(());
    };
    let why = format!("it shares the source of its list with {other}, for which {}", refusal.why);
    Err(Refusal::new(Code::StateContradicts, why, &refusal.next_step))
}

/// The root's inputs that the list reads, and the collections that are written down on the way. `None` is the workspace.
fn origins(cx: &Context<'_>, site: &Rc<Instance>, list: &Expr) -> Vec<Origin> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let mut open: Vec<(Rc<Instance>, &Expr)> = vec![(Rc::clone(site), list)];
    while let Some((instance, expr)) = open.pop() {
        let module = cx.workspace.module(instance.module);
        let top = std::iter::successors(Some(&instance), |inner| Some(&inner.called_by.as_ref()?.parent)).last();
        expr.walk(&mut |_, node| {
            if matches!(meta_reference(node), Some(("terraform" | "tofu", "workspace"))) {
                found.extend(top.map(|root| (root.serial, None)));
            }
            let Some(decl) = Name::of(node).and_then(|name| module.get(&name)) else { return true };
            if !seen.insert((instance.serial, decl.number)) {
                return true;
            }
            match (decl.name, &instance.called_by) {
                (Name::Variable(name), Some(call)) => {
                    let call_decl = cx.workspace.module(call.parent.module).block(&call.block);
                    let argument = call_decl.and_then(|call| call.value(name));
                    let repetition = call_decl.and_then(|call| call.value("for_each").or(call.value("count")));
                    let reads_item = argument.is_some_and(|argument| argument.mentions("each"));
                    open.extend(
                        argument
                            .into_iter()
                            .chain(if reads_item { repetition } else { None })
                            .map(|expr| (Rc::clone(&call.parent), expr)),
                    );
                }
                (Name::Local(_) | Name::Block(_), _) => {
                    open.extend(
                        decl.attributes().into_iter().map(|(_, attribute)| (Rc::clone(&instance), attribute.value())),
                    );
                }
                _ => {}
            }
            // Lists that share a prefix or a switch are not the same list, unless a deployment may have set it otherwise.
            let is_an_input = matches!(decl.name, Name::Variable(_)) && instance.called_by.is_none();
            if is_an_input || !cx.eval.named(&instance, decl.name).is_primitive() {
                found.push((instance.serial, Some(decl.name.clone())));
            }
            true
        });
    }
    found
}
