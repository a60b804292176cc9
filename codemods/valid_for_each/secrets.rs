//! Whether a value can be both known and sensitive, told from the text of all that it refers to.

use crate::base::address::BlockAddr;
use crate::codemods::shared::Context;
use crate::model::module::Name;
use crate::model::references::dotted_words;
use crate::syntax::Attribute;
use foldhash::HashSet;

/// It remembers the numbers of the declarations that lead to no secret.
#[derive(Default)]
pub struct SecretSearch(HashSet<usize>);

impl SecretSearch {
    pub fn may_reach(&mut self, cx: &Context<'_>, attribute: &Attribute) -> bool {
        let (mut open, mut seen) = (vec![attribute], HashSet::default());
        while let Some(attribute) = open.pop() {
            let Some(text) = attribute.text() else { return true };
            if text.match_indices("sensitive").any(|(at, _)| !text[..at].ends_with("non")) {
                return true;
            }
            for pair in dotted_words(text) {
                let Some((root, word)) = pair else { return true };
                let name = match root {
                    "local" => Name::Local(word.into()),
                    "var" => Name::Variable(word.into()),
                    "module" => Name::Block(BlockAddr::Module(word.into())),
                    "data" if cx.has_state() => return true,
                    _ => continue,
                };
                let Some(decl) =
                    cx.module.get(&name).filter(|decl| !self.0.contains(&decl.number) && seen.insert(decl.number))
                else {
                    continue;
                };
                let may_be_secret = match &name {
                    Name::Local(_) => {
                        decl.for_each_attribute(&mut |_, value| open.push(value));
                        false
                    }
                    Name::Block(call) if cx.workspace.callee(cx.id, call).is_some() => true,
                    _ => decl.has("sensitive") || decl.has("ephemeral"),
                };
                if may_be_secret {
                    return true;
                }
            }
        }
        self.0.extend(seen);
        false
    }
}
