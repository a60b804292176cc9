//! The locals that a change adds, so that a list, a key or a table is written once.

use crate::base::address::BlockAddr;
use crate::base::names::first_free;
use crate::base::source::{Span, line_range};
use crate::codemods::shared::{Context, RepeatedBlock};
use crate::edit::{Edit, Hcl, Text};
use crate::model::module::Name;
use foldhash::{HashMap, HashSet};
use std::cell::RefCell;

#[derive(Clone, Default)]
pub struct NewLocals {
    /// The name for the text of each value.
    names: RefCell<HashMap<String, String>>,
    taken: RefCell<HashSet<String>>,
    /// The lines of each, under the block above which they go.
    lines: RefCell<HashMap<BlockAddr, Vec<Text>>>,
}

impl NewLocals {
    /// The reference to a local with this value, if one has been added.
    pub fn find(&self, cx: &Context<'_>, value: &Hcl) -> Option<Hcl> {
        self.names.borrow().get(&value.plain(&cx.workspace.sources)).map(|name| Hcl::name(format!("local.{name}")))
    }

    /// The same, but it adds the local above `block` if need be, under the first of `names` that is free.
    pub fn add(&self, cx: &Context<'_>, block: &BlockAddr, names: &[String], value: Hcl, comment: Option<&str>) -> Hcl {
        if let Some(known) = self.find(cx, &value) {
            return known;
        }
        let is_free = |name: &str| {
            let mut deployments = cx.workspace.deployments_of(cx.id).iter().map(|id| cx.workspace.deployment(*id));
            cx.module.get(&Name::Local(name.into())).is_none()
                && !cx.has_new_local(name)
                && !self.taken.borrow().contains(name)
                && !deployments.any(|deployment| deployment.overlay.text.contains(name))
        };
        let numbered = || first_free(names.last().map_or("items", String::as_str), "_", is_free);
        let name = names.iter().find(|name| is_free(name)).cloned().unwrap_or_else(numbered);
        self.names.borrow_mut().insert(value.plain(&cx.workspace.sources), name.clone());
        self.taken.borrow_mut().insert(name.clone());
        let start = format!("{}  {name} = ", comment.map_or(String::new(), |comment| format!("  # {comment}\n")));
        let line = Text::from(start).then(value.fit_for_any_place(&cx.workspace.sources)).then("\n");
        self.lines.borrow_mut().entry(block.clone()).or_default().push(line);
        Hcl::name(format!("local.{name}"))
    }

    /// Inserts a `locals` block above the block and its comments, if any go there.
    pub fn edit_above(&self, cx: &Context<'_>, block: &RepeatedBlock<'_>) -> Option<Edit> {
        let (lines, span) = (self.lines.borrow().get(block.address)?.clone(), block.decl.span()?);
        let before = cx.text(Span::new(span.file, 0..span.start));
        let mut start = span.start;
        while let Some(above) = line_range(before, start).start.checked_sub(1).map(|end| line_range(before, end))
            && before.get(above.clone()).is_some_and(|line| line.starts_with('#') || line.starts_with("//"))
        {
            start = above.start;
        }
        let lines = lines.into_iter().reduce(|all, line| all.then("\n").then(line))?;
        Some(Edit::new(Span::new(span.file, start..start), Text::from("locals {\n").then(lines).then("}\n\n")))
    }

    /// Keeps later changes from taking the names, once this one is sure.
    pub fn record(&self, cx: &Context<'_>) {
        for name in self.taken.borrow().iter() {
            cx.add_new_local(name);
        }
    }
}
