//! What a whole module call depends on, to tell where a reference to all of it would close a cycle.
//!
//! Every indexed reference to a module counts as one to the whole of it, as if it were rewritten
//! already. So the answer holds for any combination of changes.

use crate::addr::BlockAddr;
use crate::module::{Decl, Name};
use crate::syntax::{Attribute, Expr};
use crate::workspace::{Call, ModuleId, Route, Workspace};
use std::collections::HashSet;

/// One module, as reached through these calls.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    calls: Vec<Call>,
    module: ModuleId,
}

impl Place {
    fn caller(&self) -> Option<(Self, &BlockAddr)> {
        let (call, outer) = self.calls.split_last()?;
        Some((Self { calls: outer.to_vec(), module: call.caller }, &call.block))
    }
}

struct Search<'w> {
    workspace: &'w Workspace,
    start: Place,
    open: Vec<(Place, Name)>,
    seen: HashSet<(Place, Name)>,
    reached: Vec<&'w Attribute>,
}

/// The attributes of `module` that must be evaluated before `call` is complete.
pub fn inputs_of_whole_module<'w>(
    workspace: &'w Workspace,
    routes: &[Route],
    module: ModuleId,
    call: &BlockAddr,
) -> Vec<&'w Attribute> {
    let search = |calls: Vec<Call>| {
        let start = Place { calls, module };
        let open = vec![(start.clone(), Name::Block(call.clone()))];
        let mut search = Search { workspace, start, open, seen: HashSet::new(), reached: Vec::new() };
        while let Some((place, name)) = search.open.pop() {
            if search.seen.insert((place.clone(), name.clone()))
                && let Some(decl) = workspace.module(place.module).get(&name)
            {
                search.declaration(&place, decl);
            }
        }
        search.reached
    };
    routes.iter().map(|route| route.calls.clone()).chain([Vec::new()]).flat_map(search).collect()
}

impl<'w> Search<'w> {
    fn callee(&self, place: &Place, block: &BlockAddr) -> Option<Place> {
        let module = self.workspace.callee(place.module, block)?;
        let call = Call { caller: place.module, block: block.clone() };
        (!place.calls.contains(&call)).then(|| Place { calls: [place.calls.clone(), vec![call]].concat(), module })
    }

    fn declaration(&mut self, place: &Place, decl: Decl<'w>) {
        decl.attributes().into_iter().for_each(|(_, attribute)| self.attribute(place, attribute));
        self.arguments_of_caller(place, decl.name);
        match decl.name {
            Name::Block(block @ BlockAddr::Module(_)) => match self.callee(place, block) {
                Some(inner) => {
                    let contents = self.workspace.module(inner.module).declarations();
                    self.open.extend(contents.map(|decl| (inner.clone(), decl.name.clone())));
                }
                None => self.providers(place, &|_| true),
            },
            Name::Block(BlockAddr::Resource { kind, .. }) => {
                let chosen = decl.value("provider").and_then(|provider| provider.origin().keyword());
                self.providers(place, &|name| Some(name) == chosen.or(kind.split('_').next()));
            }
            _ => {}
        }
    }

    /// Everything in a module waits for the instances of its calls, and a variable for its argument too.
    fn arguments_of_caller(&mut self, place: &Place, name: &Name) {
        let Some((outer, block)) = place.caller() else { return };
        let Some(call) = self.workspace.module(outer.module).block(block) else { return };
        let variable = if let Name::Variable(variable) = name { Some(variable.as_str()) } else { None };
        for attribute in ["count", "for_each", "depends_on"]
            .into_iter()
            .chain(variable)
            .filter_map(|argument| call.attribute(argument))
        {
            self.attribute(&outer, attribute);
        }
        self.arguments_of_caller(&outer, &Name::Block(block.clone()));
    }

    fn providers(&mut self, place: &Place, is_used: &dyn Fn(&str) -> bool) {
        let names = self.workspace.module(place.module).declarations().map(|decl| decl.name);
        let used = names.filter(|name| matches!(name, Name::Provider(provider) if is_used(provider)));
        self.open.extend(used.map(|name| (place.clone(), name.clone())));
        if let Some((outer, block)) = place.caller() {
            let passed = self.workspace.module(outer.module).block(block).and_then(|call| call.value("providers"));
            self.providers(&outer, &|name| is_used(name) || passed.is_some_and(|passed| passed.mentions(name)));
        }
    }

    fn attribute(&mut self, place: &Place, attribute: &'w Attribute) {
        if *place == self.start {
            self.reached.push(attribute);
        }
        attribute.value().walk(&mut |_, node| {
            let found = self.single_output(place, node).filter(|_| attribute.name != "depends_on");
            let found = found.or_else(|| Some((place.clone(), Name::of(node)?)));
            let descend = found.is_none();
            self.open.extend(found);
            descend
        });
    }

    /// `module.name.output` depends on that output alone.
    fn single_output(&self, place: &Place, node: &Expr) -> Option<(Place, Name)> {
        let (object, output) = node.member()?;
        let block = Name::block_of(object)?;
        self.workspace.module(place.module).block(&block).filter(|call| !call.is_repeated())?;
        Some((self.callee(place, &block)?, Name::Output(output.to_owned())))
    }
}
