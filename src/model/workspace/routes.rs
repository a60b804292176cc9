//! The ways that lead to each module, and the groups that calls and links tie together.

use super::{Call, Deployment, DeploymentKind, ModuleId, Workspace};
use crate::base::limits::{MAX_CALL_DEPTH, MAX_ROUTES};
use foldhash::{HashMap, HashSet};

/// The calls that lead from a deployed root to a module.
#[derive(Clone, Debug)]
pub struct Route {
    pub root: ModuleId,
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Reach {
    /// Modules call each other in a circle on the way here.
    #[default]
    Circular,
    /// With its place in an order that has callers before their callees.
    Listed(usize),
    /// The same where the routes are too many or too long to list, and one deployment stands for them all.
    TooManyRoutes(usize),
}

impl Workspace {
    /// Comes after the last call and deployment is added.
    pub fn trace_routes(&mut self) {
        let mut waiting: Vec<usize> = self.nodes.iter().map(|node| node.callers.len()).collect();
        let mut ready: Vec<ModuleId> = self.ids().filter(|id| waiting[id.0] == 0).collect();
        ready.reverse();
        let mut routes_by_root: Vec<HashMap<ModuleId, usize>> = self.nodes.iter().map(|_| HashMap::default()).collect();
        let (mut depths, mut place) = (vec![0; self.nodes.len()], 0);
        while let Some(id) = ready.pop() {
            let mut own: HashMap<ModuleId, usize> =
                [(id, 1)].into_iter().filter(|_| self.callers(id).is_empty()).collect();
            for (root, count) in self.callers(id).iter().flat_map(|call| &routes_by_root[call.caller.0]) {
                *own.entry(*root).or_default() += count;
            }
            // Many calls that are all written out are no more work than reading them.
            let most = MAX_ROUTES.max(self.callers(id).len());
            depths[id.0] = self.callers(id).iter().map(|call| depths[call.caller.0] + 1).max().unwrap_or(0);
            let has_too_many_routes = depths[id.0] > MAX_CALL_DEPTH
                || own.values().any(|count| *count > most)
                || self.callers(id).iter().any(|call| self.has_too_many_routes(call.caller));
            if has_too_many_routes {
                let sources = vec!["the inputs of its many callers".to_owned()];
                self.add_deployment(Deployment {
                    sources,
                    ..Deployment::new(id, "callers", DeploymentKind::TooManyRoutes)
                });
            } else {
                routes_by_root[id.0] = own;
            }
            self.nodes[id.0].reach =
                if has_too_many_routes { Reach::TooManyRoutes(place) } else { Reach::Listed(place) };
            place += 1;
            for callee in self.nodes[id.0].callees.values().rev() {
                waiting[callee.0] -= 1;
                ready.extend((waiting[callee.0] == 0).then_some(*callee));
            }
        }
    }

    pub fn is_in_circle(&self, id: ModuleId) -> bool {
        self.nodes[id.0].reach == Reach::Circular
    }

    pub fn has_too_many_routes(&self, id: ModuleId) -> bool {
        matches!(self.nodes[id.0].reach, Reach::TooManyRoutes(_))
    }

    /// None in a circle, and only its own in a crowd.
    pub fn routes(&self, id: ModuleId) -> Vec<Route> {
        let mut routes = Vec::new();
        let mut open = Vec::from_iter((!self.is_in_circle(id)).then(|| Route { root: id, calls: Vec::new() }));
        while let Some(route) = open.pop() {
            for call in self.callers(route.root).iter().rev().filter(|_| !self.has_too_many_routes(id)) {
                open.push(Route { root: call.caller, calls: [std::slice::from_ref(call), &route.calls].concat() });
            }
            if !self.deployments_of(route.root).is_empty() {
                routes.push(route);
            }
        }
        routes
    }

    /// Every module that calls this one, directly or not.
    pub fn ancestors(&self, id: ModuleId) -> Vec<ModuleId> {
        let (mut seen, mut found, mut next) = (HashSet::from_iter([id]), vec![id], 0);
        while let Some(&callee) = found.get(next) {
            found.extend(self.callers(callee).iter().map(|call| call.caller).filter(|caller| seen.insert(*caller)));
            next += 1;
        }
        found.split_off(1)
    }

    /// Sets of modules tied by calls or linked files, each with callers before their callees.
    pub fn groups(&self) -> Vec<Vec<ModuleId>> {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut linked_files = HashSet::default();
        let mut groups = Vec::new();
        for start in self.ids() {
            let (mut members, mut open) = (Vec::new(), vec![start]);
            while let Some(id) = open.pop() {
                if !std::mem::replace(&mut is_seen[id.0], true) {
                    members.push(id);
                    let node = &self.nodes[id.0];
                    open.extend(node.callees.values().copied().chain(node.callers.iter().map(|call| call.caller)));
                    let files = node.module.files.iter().map(|file| file.source.id);
                    let linked = files.filter(|file| self.holders(*file).len() > 1 && linked_files.insert(*file));
                    open.extend(linked.flat_map(|file| self.holders(file)));
                }
            }
            members.sort_by_key(|id| match self.nodes[id.0].reach {
                Reach::Listed(place) | Reach::TooManyRoutes(place) => (place, *id),
                Reach::Circular => (usize::MAX, *id),
            });
            groups.extend((!members.is_empty()).then_some(members));
        }
        groups
    }
}
