//! What a whole module call depends on, to tell where a reference to all of it would close a cycle.
//!
//! Every indexed reference to a module counts as one to the whole of it, as if it were rewritten
//! already. So the answer holds for any combination of changes.

use crate::base::address::BlockAddr;
use crate::model::module::{Decl, Name};
use crate::model::workspace::{Call, ModuleId, Route, Workspace};
use crate::syntax::{Attribute, Expr};
use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use std::cell::RefCell;
use std::rc::Rc;

/// If each module reads the outputs of two calls of the next one, the places to visit double with every level.
const MAX_PLACES: usize = 20_000;

/// The attributes of one module that lie on a cycle together.
type Cycle = Rc<HashSet<*const Attribute>>;

/// Of the attributes that refer to a call, those that must be evaluated before it is complete.
pub enum CycleMembers {
    /// The cycles through the call, on each route that has one.
    Known(Vec<Cycle>),
    /// The search was too long.
    Any,
}

impl CycleMembers {
    pub fn may_hold(&self, attribute: &Attribute) -> bool {
        match self {
            Self::Known(cycles) => cycles.iter().any(|cycle| cycle.contains(&std::ptr::from_ref(attribute))),
            Self::Any => true,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Provider<'w> {
    /// By its local name.
    Named(&'w str),
    /// A module that we cannot read may use any provider.
    Any,
}

/// What an attribute refers to.
enum Reference<'w> {
    Whole(Decl<'w>),
    /// `module.name.output` depends on that output alone.
    Output(&'w BlockAddr, Decl<'w>),
}

/// Answers for the calls of one module. Each search reuses what the earlier ones found.
pub struct Dependencies<'w> {
    workspace: &'w Workspace,
    references: RefCell<HashMap<*const Attribute, Rc<[Reference<'w>]>>>,
    providers: RefCell<HashMap<ModuleId, Rc<HashSet<Provider<'w>>>>>,
    /// For each route, the module's declarations that searches have followed to their ends, each with its cycles.
    followed: RefCell<HashMap<usize, HashMap<usize, Option<Cycle>>>>,
}

/// One module, as reached through a chain of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'w> {
    module: ModuleId,
    /// The number of the caller's place, and its call.
    caller: Option<(usize, &'w BlockAddr)>,
}

/// Something that the engine waits for.
#[derive(Clone, Copy)]
enum Step<'w> {
    Declaration(Decl<'w>),
    Attribute(&'w Attribute),
    Provider(Provider<'w>),
    /// The instances of the call that leads to a place.
    Expansion,
}

#[derive(PartialEq, Eq, Hash)]
enum StepId<'w> {
    Declaration(usize),
    Attribute(*const Attribute),
    Provider(Provider<'w>),
    Expansion,
}

struct Search<'s, 'w> {
    known: &'s Dependencies<'w>,
    followed: &'s mut HashMap<usize, Option<Cycle>>,
    places: Vec<Place<'w>>,
    numbers: HashMap<Place<'w>, usize>,
    start: usize,
    /// Each step with the number of its place, and an edge to each that it waits for.
    graph: DiGraph<(usize, Step<'w>), ()>,
    nodes: HashMap<(usize, StepId<'w>), NodeIndex>,
    /// The step whose edges are being added.
    current: NodeIndex,
}

impl<'w> Dependencies<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, references: RefCell::default(), providers: RefCell::default(), followed: RefCell::default() }
    }

    pub fn of_whole_module(&self, routes: &'w [Route], module: ModuleId, call: &BlockAddr) -> CycleMembers {
        let mut cycles = Vec::new();
        let mut chains: Vec<&[Call]> = routes.iter().map(|route| &route.calls[..]).collect();
        if chains.is_empty() {
            chains.push(&[]);
        }
        let Some(call) = self.workspace.module(module).block(call) else { return CycleMembers::Known(cycles) };
        let mut followed = self.followed.borrow_mut();
        for (number, calls) in chains.into_iter().enumerate() {
            let followed = followed.entry(number).or_default();
            if !followed.contains_key(&call.number) && Search::new(self, followed, calls, module).run(call).is_none() {
                return CycleMembers::Any;
            }
            cycles.extend(followed.get(&call.number).cloned().flatten());
        }
        CycleMembers::Known(cycles)
    }

    fn callee(&self, module: ModuleId, block: &BlockAddr) -> Option<ModuleId> {
        self.workspace.callee(module, block).filter(|callee| !self.workspace.is_in_circle(*callee))
    }

    fn references(&self, module: ModuleId, attribute: &'w Attribute) -> Rc<[Reference<'w>]> {
        let find = || {
            let mut found = Vec::new();
            attribute.value().walk(&mut |_, node| {
                let output = if attribute.name == "depends_on" { None } else { self.single_output(module, node) };
                let whole = || self.workspace.module(module).get(&Name::of(node)?).map(Reference::Whole);
                let Some(reference) = output.or_else(whole) else { return true };
                found.push(reference);
                false
            });
            found.into()
        };
        Rc::clone(self.references.borrow_mut().entry(attribute).or_insert_with(find))
    }

    fn single_output(&self, module: ModuleId, node: &Expr) -> Option<Reference<'w>> {
        let (object, output) = node.member()?;
        if node.origin().keyword() != Some("module") {
            return None;
        }
        let call = self.workspace.module(module).block(&Name::block_of(object)?).filter(|call| !call.is_repeated())?;
        let block = call.name.as_block()?;
        let callee = self.workspace.module(self.callee(module, block)?);
        Some(Reference::Output(block, callee.get(&Name::Output(output.into()))?))
    }

    /// The providers of `module` that a block uses, with all that it calls.
    fn providers_of(&self, module: ModuleId, decl: Decl<'w>) -> Vec<Provider<'w>> {
        match decl.name {
            Name::Block(BlockAddr::Resource { kind, .. }) => {
                let chosen = decl.value("provider").and_then(|provider| provider.origin().keyword());
                vec![chosen.or(kind.split('_').next()).map_or(Provider::Any, Provider::Named)]
            }
            Name::Block(call) => match self.callee(module, call).map(|callee| self.providers_within(callee)) {
                Some(inner) if inner.is_empty() => Vec::new(),
                Some(inner) => inner.iter().copied().chain(passed_providers(decl)).collect(),
                None => vec![Provider::Any],
            },
            _ => Vec::new(),
        }
    }

    fn providers_within(&self, module: ModuleId) -> Rc<HashSet<Provider<'w>>> {
        if let Some(known) = self.providers.borrow().get(&module) {
            return Rc::clone(known);
        }
        let used = self.workspace.module(module).blocks().flat_map(|(_, decl)| self.providers_of(module, decl));
        let used = Rc::new(used.collect());
        Rc::clone(self.providers.borrow_mut().entry(module).or_insert(used))
    }
}

fn passed_providers(call: Decl<'_>) -> Vec<Provider<'_>> {
    let mut names = Vec::new();
    if let Some(passed) = call.value("providers") {
        passed.walk(&mut |_, node| {
            names.extend(node.keyword().map(Provider::Named));
            true
        });
    }
    names
}

impl<'s, 'w> Search<'s, 'w> {
    fn new(
        known: &'s Dependencies<'w>,
        followed: &'s mut HashMap<usize, Option<Cycle>>,
        calls: &'w [Call],
        module: ModuleId,
    ) -> Self {
        let (places, numbers, graph, nodes, current) = Default::default();
        let mut search = Self { known, followed, places, numbers, start: 0, graph, nodes, current };
        let caller = calls
            .iter()
            .fold(None, |caller, call| Some((search.number(Place { module: call.caller, caller }), &call.block)));
        search.start = search.number(Place { module, caller });
        search
    }

    /// Follows all that the call waits for, and records the cycles among that. Returns `None` past the limit.
    fn run(mut self, call: Decl<'w>) -> Option<()> {
        self.node(self.start, Step::Declaration(call));
        while let Some(&(place, step)) = self.graph.node_weight(self.current) {
            if self.places.len() > MAX_PLACES {
                return None;
            }
            match step {
                Step::Declaration(decl) => self.declaration(place, decl),
                Step::Attribute(attribute) => self.attribute(place, attribute),
                Step::Provider(provider) => self.provider(place, provider),
                Step::Expansion => self.expansion(place),
            }
            self.current = NodeIndex::new(self.current.index() + 1);
        }
        for component in kosaraju_scc(&self.graph) {
            let own = component.iter().map(|node| self.graph[*node]).filter(|(place, _)| *place == self.start);
            let attributes = own.clone().filter_map(|(_, step)| match step {
                Step::Attribute(attribute) => Some(std::ptr::from_ref(attribute)),
                _ => None,
            });
            let cycle: Option<Cycle> = if component.len() > 1 { Some(Rc::new(attributes.collect())) } else { None };
            for (_, step) in own {
                if let Step::Declaration(decl) = step {
                    self.followed.insert(decl.number, cycle.clone());
                }
            }
        }
        Some(())
    }

    fn node(&mut self, place: usize, step: Step<'w>) -> NodeIndex {
        let id = match step {
            Step::Declaration(decl) => StepId::Declaration(decl.number),
            Step::Attribute(attribute) => StepId::Attribute(attribute),
            Step::Provider(provider) => StepId::Provider(provider),
            Step::Expansion => StepId::Expansion,
        };
        *self.nodes.entry((place, id)).or_insert_with(|| self.graph.add_node((place, step)))
    }

    fn wait_for(&mut self, place: usize, step: Step<'w>) {
        let leads_nowhere_new = match step {
            Step::Declaration(decl) => place == self.start && self.followed.contains_key(&decl.number),
            Step::Attribute(attribute) => !attribute.may_refer(),
            Step::Provider(_) | Step::Expansion => false,
        };
        if !leads_nowhere_new {
            let node = self.node(place, step);
            self.graph.add_edge(self.current, node, ());
        }
    }

    fn number(&mut self, place: Place<'w>) -> usize {
        *self.numbers.entry(place).or_insert_with(|| {
            self.places.push(place);
            self.places.len() - 1
        })
    }

    /// The place of the caller, and the call that leads here.
    fn caller(&self, place: usize) -> Option<(usize, Decl<'w>)> {
        let (outer, block) = self.places[place].caller?;
        Some((outer, self.known.workspace.module(self.places[outer].module).block(block)?))
    }

    /// The contents of a call reach outside only through its arguments and its providers.
    fn declaration(&mut self, place: usize, decl: Decl<'w>) {
        decl.for_each_attribute(&mut |_, attribute| self.wait_for(place, Step::Attribute(attribute)));
        if let Name::Variable(variable) = decl.name
            && let Some((outer, call)) = self.caller(place)
            && let Some(argument) = call.attribute(variable)
        {
            self.wait_for(outer, Step::Attribute(argument));
        }
        self.wait_for(place, Step::Expansion);
        for provider in self.known.providers_of(self.places[place].module, decl) {
            self.wait_for(place, Step::Provider(provider));
        }
    }

    fn expansion(&mut self, place: usize) {
        if let Some((outer, call)) = self.caller(place) {
            for attribute in ["count", "for_each", "depends_on"].into_iter().filter_map(|name| call.attribute(name)) {
                self.wait_for(outer, Step::Attribute(attribute));
            }
            self.wait_for(outer, Step::Expansion);
        }
    }

    fn provider(&mut self, place: usize, provider: Provider<'w>) {
        let declared = self.known.workspace.module(self.places[place].module).providers();
        let used = declared.filter(|decl| [Provider::Any, Provider::Named(decl.name.last_word())].contains(&provider));
        for decl in used {
            self.wait_for(place, Step::Declaration(decl));
        }
        if let Some((outer, call)) = self.caller(place) {
            for passed in passed_providers(call).into_iter().chain([provider]) {
                self.wait_for(outer, Step::Provider(passed));
            }
        }
    }

    fn attribute(&mut self, place: usize, attribute: &'w Attribute) {
        let module = self.places[place].module;
        for reference in self.known.references(module, attribute).iter() {
            match *reference {
                Reference::Whole(decl) => self.wait_for(place, Step::Declaration(decl)),
                Reference::Output(block, output) => {
                    if let Some(module) = self.known.callee(module, block) {
                        let inner = self.number(Place { module, caller: Some((place, block)) });
                        self.wait_for(inner, Step::Declaration(output));
                    }
                }
            }
        }
    }
}
