//! `import` blocks in callers, which name instances of this module's blocks.

use super::family::Member;
use super::spelling::Speller;
use crate::base::address::quote;
use crate::change::{Code, Decided, Refusal};
use crate::edit::Edit;
use crate::instance::Instance;
use crate::model::module::address_of;
use crate::model::workspace::Call;
use crate::syntax::{Attribute, Expr, ExprKind};
use foldhash::HashSet;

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
        if self.cx.has_too_many_routes() {
            let may_name_it = imports.values().flatten().filter(|(_, to)| to.may_mention(member.block().name()));
            return may_name_it
                .min_by_key(|(file, to)| (&file.path, to.span.start))
                .map_or(Ok(edits), |(_, to)| Err(refusal(to)));
        }
        // Any module on the way may hold an import. Routes that end alike below it need it rewritten once.
        let endings = self.cx.routes.iter().flat_map(|route| (0..route.calls.len()).map(|depth| &route.calls[depth..]));
        let mut seen = HashSet::default();
        for calls in endings.filter(|calls| imports.contains_key(&calls[0].caller) && seen.insert(*calls)) {
            let blocks = calls.iter().map(|call| &call.block).chain([member.block()]);
            let wanted = blocks.map(ToString::to_string).collect::<Vec<_>>().join(".");
            for (file, target) in &imports[&calls[0].caller] {
                let mut steps = std::iter::successors(Some(target.value()), |node| node.traversed());
                if let Some(instance) = steps.find(|node| node.lookup().is_some() && words(node) == wanted) {
                    edits.push(
                        self.follow(calls, instance)
                            .filter(|_| !file.dialect.is_json)
                            .ok_or_else(|| refusal(target))?,
                    );
                }
            }
        }
        Ok(edits)
    }

    fn follow(&self, calls: &[Call], instance: &Expr) -> Option<Edit> {
        let (block, position) = instance.lookup()?;
        let mut path = address_of(instance)?;
        path.0.pop();
        let is_there = |site: &Instance| {
            let callers = std::iter::successors(site.called_by.as_ref(), |call| call.parent.called_by.as_ref());
            site.path.0.ends_with(&path.0)
                && callers.take(calls.len()).last().is_some_and(|top| top.parent.module == calls[0].caller)
        };
        let key = self.evidence.literal_key(position.whole_number()?, is_there)?;
        Some(Edit::new(instance.span.after(block.span), format!("[{}]", quote(key))))
    }
}
