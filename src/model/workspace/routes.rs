//! The chains of calls that lead to each module, and the groups that calls and linked files tie together.

use super::deployment::{Deployment, DeploymentKind};
use super::graph::Workspace;
use super::ids::{Call, ModuleId};
use crate::base::components::connected_components;
use crate::base::limits::{MAX_CALL_DEPTH, MAX_ROUTES};
use foldhash::{HashMap, HashSet};

/// The calls that lead from a deployed root to a module.
#[derive(Clone, Debug)]
pub struct Route {
    pub root: ModuleId,
    pub calls: Vec<Call>,
}

impl Workspace {
    /// Ranks the modules, and finds those with too many routes. Call it after the last call and deployment is added.
    pub fn trace_routes(&mut self) {
        let mut routes_by_root: Vec<HashMap<ModuleId, usize>> = vec![HashMap::default(); self.modules.len()];
        let mut depths = vec![0; self.modules.len()];
        for (rank, id) in self.callers_first().into_iter().enumerate() {
            let callers = self.callers(id);
            let mut routes: HashMap<ModuleId, usize> = HashMap::default();
            if callers.is_empty() {
                routes.insert(id, 1);
            }
            for (root, count) in callers.iter().flat_map(|call| &routes_by_root[call.caller.0]) {
                *routes.entry(*root).or_default() += count;
            }
            depths[id.0] = callers.iter().map(|call| depths[call.caller.0] + 1).max().unwrap_or(0);

            // Calls that are each written out are no more work to follow than they were to read.
            let most_routes = MAX_ROUTES.max(callers.len());
            let has_too_many_routes = depths[id.0] > MAX_CALL_DEPTH
                || routes.values().any(|count| *count > most_routes)
                || callers.iter().any(|call| self.has_too_many_routes(call.caller));
            if has_too_many_routes {
                let mut stand_in = Deployment::new(id, "callers", DeploymentKind::TooManyRoutes);
                stand_in.sources.push("the inputs of its many callers".to_owned());
                self.add_deployment(stand_in);
            } else {
                routes_by_root[id.0] = routes;
            }
            let node = self.node_mut(id);
            node.rank = Some(rank);
            node.has_too_many_routes = has_too_many_routes;
        }
    }

    /// The modules, each after all its callers. Those in or below a circle of calls are left out.
    fn callers_first(&self) -> Vec<ModuleId> {
        let mut callers_left: Vec<usize> = self.ids().map(|id| self.callers(id).len()).collect();
        let mut ready: Vec<ModuleId> = self.ids().filter(|id| callers_left[id.0] == 0).collect();
        ready.reverse();
        let mut order = Vec::with_capacity(self.modules.len());
        while let Some(id) = ready.pop() {
            order.push(id);
            for callee in self.callees(id).rev() {
                callers_left[callee.0] -= 1;
                if callers_left[callee.0] == 0 {
                    ready.push(callee);
                }
            }
        }
        order
    }

    /// Whether modules call each other in a circle on the way to this one.
    pub fn is_in_circle(&self, id: ModuleId) -> bool {
        self.node(id).rank.is_none()
    }

    pub fn has_too_many_routes(&self, id: ModuleId) -> bool {
        self.node(id).has_too_many_routes
    }

    /// The routes from each deployed root to the module. A module in a circle has none. One with too many routes has
    /// only the empty route, from the deployment that stands for them.
    pub fn routes(&self, id: ModuleId) -> Vec<Route> {
        if self.is_in_circle(id) {
            return Vec::new();
        }
        let from_itself = Route { root: id, calls: Vec::new() };
        if self.has_too_many_routes(id) {
            return vec![from_itself];
        }
        let mut routes = Vec::new();
        let mut to_extend = vec![from_itself];
        while let Some(route) = to_extend.pop() {
            for call in self.callers(route.root).iter().rev() {
                to_extend.push(Route { root: call.caller, calls: [std::slice::from_ref(call), &route.calls].concat() });
            }
            if !self.deployments_of(route.root).is_empty() {
                routes.push(route);
            }
        }
        routes
    }

    /// Every module that calls this one, directly or not, nearest first.
    pub fn ancestors(&self, id: ModuleId) -> Vec<ModuleId> {
        let mut seen = HashSet::from_iter([id]);
        let mut found = vec![id];
        let mut next = 0;
        while let Some(&callee) = found.get(next) {
            for call in self.callers(callee) {
                if seen.insert(call.caller) {
                    found.push(call.caller);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    /// The sets of modules that calls or linked configuration files tie together. In each, callers come before their
    /// callees, and modules in a circle come last.
    pub fn groups(&self) -> Vec<Vec<ModuleId>> {
        let mut ties = Vec::new();
        for id in self.ids() {
            let files = self.module(id).files.iter();
            let first_holders = files.filter_map(|file| self.holders(file.source.id).first().copied());
            ties.extend(self.callees(id).chain(first_holders).map(|other| (id.0, other.0)));
        }
        let in_call_order = |members: Vec<usize>| {
            let mut members: Vec<ModuleId> = members.into_iter().map(ModuleId).collect();
            members.sort_by_key(|id| (self.is_in_circle(*id), self.node(*id).rank, *id));
            members
        };
        connected_components(self.modules.len(), ties).into_iter().map(in_call_order).collect()
    }
}
