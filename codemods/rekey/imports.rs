//! `import` blocks in callers, which name instances of this module's blocks.

use super::family::Member;
use super::spelling::Speller;
use crate::addr::quote;
use crate::edit::Edit;
use crate::finding::{Code, Decided, Refusal};
use crate::instance::Instance;
use crate::module::address_of;
use crate::syntax::{Attribute, Expr, ExprKind};
use crate::workspace::Route;

/// The words of an address, without its keys.
fn words(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Attr(before, word) => format!("{}.{word}", words(before)),
        ExprKind::Index(before, _) => words(before),
        _ => expr.keyword().unwrap_or_default().to_owned(),
    }
}

impl<'a> Speller<'_, 'a> {
    pub fn rewrite_callers_imports(&self, member: &Member<'a>) -> Decided<Vec<Edit>> {
        let mut edits = Vec::new();
        let imports = self.cx.callers_imports();
        let refusal = |target: &Attribute| {
            let why = "an `import` block in a caller names its instances, and no single key is right there";
            Refusal::new(Code::FixedReference, why, "apply the import, delete that block, and run again")
                .at(target.span)
        };
        if self.cx.is_crowded() {
            let may_name_it = imports.values().flatten().filter(|(_, to)| to.may_mention(member.block().name()));
            return may_name_it
                .min_by_key(|(file, to)| (&file.path, to.span.start))
                .map_or(Ok(edits), |(_, to)| Err(refusal(to)));
        }
        for route in self.cx.routes.iter().filter(|route| imports.contains_key(&route.root)) {
            let blocks = route.calls.iter().map(|call| &call.block).chain([member.block()]);
            let wanted = blocks.map(ToString::to_string).collect::<Vec<_>>().join(".");
            for (file, target) in &imports[&route.root] {
                let mut steps = std::iter::successors(Some(target.value()), |node| node.traversed());
                if let Some(instance) = steps.find(|node| node.lookup().is_some() && words(node) == wanted) {
                    edits.push(
                        self.follow(route, instance)
                            .filter(|_| !file.dialect.is_json)
                            .ok_or_else(|| refusal(target))?,
                    );
                }
            }
        }
        Ok(edits)
    }

    fn follow(&self, route: &Route, instance: &Expr) -> Option<Edit> {
        let (block, position) = instance.lookup()?;
        let mut path = address_of(instance)?;
        path.0.pop();
        let is_there = |site: &Instance| {
            site.path == path
                && self.cx.eval.deployment_of(site).is_some_and(|deployment| deployment.root == route.root)
        };
        let key = self.evidence.literal_key(position.whole_number()?, is_there)?;
        Some(Edit::new(instance.span.after(block.span), format!("[{}]", quote(key))))
    }
}
