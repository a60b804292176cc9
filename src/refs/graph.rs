//! What a whole module call depends on, to tell where a reference to all of it would close a cycle.
//!
//! Every indexed reference to a module counts as one to the whole of it, as if it were rewritten
//! already. So the answer holds for any combination of changes.

use crate::addr::BlockAddr;
use crate::module::{Decl, Name};
use crate::syntax::{Attribute, Expr};
use crate::workspace::{ModuleId, Route, Workspace};
use foldhash::{HashMap, HashSet};
use std::cell::RefCell;
use std::rc::Rc;

/// Outputs that each read two of the next module's lead to any number of places.
const MAX_PLACES: usize = 20_000;

/// Attributes of a module that must be evaluated before a call is complete, with all such that refer to the call.
pub enum Inputs {
    Known(HashSet<*const Attribute>),
    /// The search was too long.
    Any,
}

impl Inputs {
    pub fn may_hold(&self, attribute: &Attribute) -> bool {
        match self {
            Self::Known(attributes) => attributes.contains(&std::ptr::from_ref(attribute)),
            Self::Any => true,
        }
    }
}

/// A provider by its local name. Nothing stands for every provider.
type Provider<'w> = Option<&'w str>;

/// What an attribute refers to.
enum Reference<'w> {
    Whole(Decl<'w>),
    /// `module.name.output` depends on that output alone.
    Output(&'w BlockAddr, Decl<'w>),
}

/// The searches in one module. It remembers what one finds for the next.
pub struct Dependencies<'w> {
    workspace: &'w Workspace,
    references: RefCell<HashMap<*const Attribute, Rc<[Reference<'w>]>>>,
    providers: RefCell<HashMap<ModuleId, Rc<HashSet<Provider<'w>>>>>,
    /// For each route, the module's declarations that earlier searches have followed to their ends.
    followed: RefCell<HashMap<usize, HashSet<usize>>>,
}

/// One module, as reached through a chain of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'w> {
    module: ModuleId,
    /// The number of the caller's place, and its call.
    caller: Option<(usize, &'w BlockAddr)>,
}

struct Search<'s, 'w> {
    known: &'s Dependencies<'w>,
    places: Vec<Place<'w>>,
    numbers: HashMap<Place<'w>, usize>,
    start: usize,
    open: Vec<(usize, Decl<'w>)>,
    seen: HashSet<(usize, usize)>,
    seen_attributes: HashSet<(usize, *const Attribute)>,
    seen_providers: HashSet<(usize, Provider<'w>)>,
}

impl<'w> Dependencies<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, references: RefCell::default(), providers: RefCell::default(), followed: RefCell::default() }
    }

    pub fn of_whole_module(&self, routes: &'w [Route], module: ModuleId, call: &BlockAddr) -> Inputs {
        let mut reached = HashSet::default();
        let alone = routes.is_empty().then_some(&[][..]);
        let Some(call) = self.workspace.module(module).block(call) else { return Inputs::Known(reached) };
        let mut followed = self.followed.borrow_mut();
        for (number, calls) in routes.iter().map(|route| &route.calls[..]).chain(alone).enumerate() {
            let followed = followed.entry(number).or_default();
            // What was followed to its end without meeting this call does not refer to it.
            let is_unmet = !followed.contains(&call.number);
            let (places, numbers, open, seen, seen_attributes, seen_providers) = Default::default();
            let mut search =
                Search { known: self, places, numbers, start: 0, open, seen, seen_attributes, seen_providers };
            let caller = calls
                .iter()
                .fold(None, |caller, call| Some((search.number(Place { module: call.caller, caller }), &call.block)));
            search.start = search.number(Place { module, caller });
            search.open.push((search.start, call));
            while let Some((place, decl)) = search.open.pop() {
                if search.places.len() > MAX_PLACES {
                    return Inputs::Any;
                }
                let is_irrelevant = is_unmet && place == search.start && followed.contains(&decl.number);
                if !is_irrelevant && search.seen.insert((place, decl.number)) {
                    search.declaration(place, decl);
                }
            }
            followed.extend(search.seen.iter().filter(|(place, _)| *place == search.start).map(|(_, number)| *number));
            reached
                .extend(search.seen_attributes.iter().filter(|(place, _)| *place == search.start).map(|(_, own)| *own));
        }
        Inputs::Known(reached)
    }

    fn callee(&self, module: ModuleId, block: &BlockAddr) -> Option<ModuleId> {
        self.workspace.callee(module, block).filter(|callee| !self.workspace.is_in_circle(*callee))
    }

    fn references(&self, module: ModuleId, attribute: &'w Attribute) -> Rc<[Reference<'w>]> {
        let find = || {
            let mut found = Vec::new();
            attribute.value().walk(&mut |_, node| {
                let output = self.single_output(module, node).filter(|_| attribute.name != "depends_on");
                let whole = || self.workspace.module(module).get(&Name::of(node)?).map(Reference::Whole);
                output.or_else(whole).map(|reference| found.push(reference)).is_none()
            });
            found.into()
        };
        Rc::clone(self.references.borrow_mut().entry(attribute).or_insert_with(find))
    }

    fn single_output(&self, module: ModuleId, node: &Expr) -> Option<Reference<'w>> {
        let (object, output) = node.member().filter(|_| node.origin().keyword() == Some("module"))?;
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
                vec![chosen.or(kind.split('_').next())]
            }
            Name::Block(call) => match self.callee(module, call).map(|callee| self.providers_within(callee)) {
                Some(inner) if inner.is_empty() => Vec::new(),
                Some(inner) => inner.iter().copied().chain(passed_providers(decl)).collect(),
                None => vec![None],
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
            names.extend(node.keyword().map(Some));
            true
        });
    }
    names
}

impl<'w> Search<'_, 'w> {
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
        decl.for_each_attribute(&mut |_, attribute| self.attribute(place, attribute));
        if let Some(((outer, call), Name::Variable(variable))) = self.caller(place).zip(Some(decl.name)) {
            call.attribute(variable).into_iter().for_each(|argument| self.attribute(outer, argument));
        }
        // Everything in a module waits for the instances of its calls.
        let mut inner = place;
        while let Some((outer, call)) = self.caller(inner).filter(|_| self.seen.insert((inner, usize::MAX))) {
            let repetition = ["count", "for_each", "depends_on"].into_iter().filter_map(|name| call.attribute(name));
            repetition.for_each(|attribute| self.attribute(outer, attribute));
            inner = outer;
        }
        for provider in self.known.providers_of(self.places[place].module, decl) {
            self.provider(place, provider);
        }
    }

    fn provider(&mut self, place: usize, provider: Provider<'w>) {
        if !self.seen_providers.insert((place, provider)) {
            return;
        }
        let declared = self.known.workspace.module(self.places[place].module).providers();
        let used = declared.filter(|decl| provider.is_none_or(|name| name == decl.name.last_word()));
        self.open.extend(used.map(|decl| (place, decl)));
        if let Some((outer, call)) = self.caller(place) {
            passed_providers(call).into_iter().chain([provider]).for_each(|passed| self.provider(outer, passed));
        }
    }

    fn attribute(&mut self, place: usize, attribute: &'w Attribute) {
        if !attribute.may_refer() || !self.seen_attributes.insert((place, attribute)) {
            return;
        }
        let module = self.places[place].module;
        for reference in self.known.references(module, attribute).iter() {
            match *reference {
                Reference::Whole(decl) => self.open.push((place, decl)),
                Reference::Output(block, output) => {
                    let callee = self.known.callee(module, block);
                    let inner = callee.map(|module| self.number(Place { module, caller: Some((place, block)) }));
                    self.open.extend(inner.map(|inner| (inner, output)));
                }
            }
        }
    }
}
