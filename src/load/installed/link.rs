//! Tying each remote call whose outputs are read to an installed copy that can be trusted.

use super::copy::CopyFiles;
use super::manifest::{Manifest, Record};
use super::reads::calls_read_in;
use super::source::RemoteSource;
use super::version::{allows, allows_only_one};
use crate::base::address::BlockAddr;
use crate::base::limits::MAX_CALL_DEPTH;
use crate::base::source::{FileId, Word};
use crate::eval::value::NoCopy;
use crate::load::discover::local_source;
use crate::load::environment::Environment;
use crate::load::tracked_files::TrackedFiles;
use crate::model::module::{Module, Name};
use crate::model::workspace::{Call, ModuleId, Workspace};
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Call it once the workspace has all its own modules and their deployments. It changes none of them.
pub fn link_installed_modules(files: &TrackedFiles<'_>, environment: &Environment, workspace: &mut Workspace) {
    let mut manifests = HashMap::default();
    for root in workspace.ids().filter(|id| !workspace.deployments_of(*id).is_empty()) {
        // One that is broken says no more than none.
        let manifest = Manifest::read(files, environment, &workspace.module(root).dir).unwrap_or_default();
        manifests.insert(root, manifest);
    }
    if manifests.values().all(|manifest| manifest.records.is_empty()) {
        return;
    }
    let mut linker = Linker { files, next_file_id: workspace.sources.first_unused_id(), workspace };
    for id in linker.workspace.ids() {
        let module = linker.workspace.module(id);
        let is_remote = |block: &BlockAddr| block.is_module() && linker.workspace.callee(id, block).is_none();
        if !module.blocks().any(|(block, _)| is_remote(block)) {
            continue;
        }
        let mut sites = Vec::new();
        for route in linker.workspace.routes(id) {
            let path = route.calls.iter().map(|call| call.block.name().to_owned()).collect();
            sites.extend(manifests.get(&route.root).map(|manifest| Site { manifest, path, dir: module.dir.clone() }));
        }
        linker.link_calls_of(id, &sites);
    }
}

/// A module as one route reaches it. Each route has an entry of its own in its root's manifest.
struct Site<'m> {
    manifest: &'m Manifest,
    /// The names of the calls from the root down.
    path: Vec<String>,
    dir: PathBuf,
}

/// What a `module` block asks for.
struct Wanted<'w> {
    source: &'w str,
    version: Option<&'w str>,
}

impl<'w> Wanted<'w> {
    /// Returns `None` if the source or the version is computed, or differs between the engines.
    fn by(caller: &'w Module, block: &BlockAddr) -> Option<Self> {
        let call = caller.block(block).filter(|call| !call.is_ambiguous())?;
        let version = match call.value("version") {
            Some(version) => Some(caller.resolve(version).string()?),
            None => None,
        };
        Some(Self { source: caller.resolve(call.value("source")?).string()?, version })
    }

    fn is_met_by(&self, record: &Record) -> bool {
        let has_the_version = match (self.version, &record.version) {
            (Some(constraints), Some(version)) => allows(constraints, version),
            (Some(_), None) => false,
            (None, _) => true,
        };
        has_the_version && RemoteSource::parse(self.source).matches(&RemoteSource::parse(&record.source))
    }

    fn is_pinned(&self) -> bool {
        self.version.is_some_and(allows_only_one) || RemoteSource::parse(self.source).has_fixed_revision()
    }
}

/// The copy that serves one call.
struct Found<'m> {
    module: Module,
    is_pinned: bool,
    sites: Vec<Site<'m>>,
}

struct Linker<'l> {
    files: &'l TrackedFiles<'l>,
    workspace: &'l mut Workspace,
    next_file_id: FileId,
}

impl Linker<'_> {
    fn link_calls_of(&mut self, caller: ModuleId, sites: &[Site<'_>]) {
        for (block, outputs) in calls_read_in(self.workspace.module(caller)) {
            if self.workspace.callee(caller, &block).is_some() {
                continue;
            }
            let call = Call { caller, block };
            match self.find_copy(&call, &outputs, sites) {
                Ok(Found { module, is_pinned, sites }) => {
                    let callee = self.workspace.add_installed(call, module, is_pinned);
                    self.link_calls_of(callee, &sites);
                }
                Err(why) => self.workspace.add_not_installed(call, why),
            }
        }
    }

    fn find_copy<'m>(&mut self, call: &Call, outputs: &BTreeSet<Word>, from: &[Site<'m>]) -> Result<Found<'m>, NoCopy> {
        let caller = self.workspace.module(call.caller);
        let wanted = Wanted::by(caller, &call.block).ok_or(NoCopy::Computed)?;
        let is_local = local_source(self.files.fs, &caller.dir, wanted.source).is_some();
        let is_pinned = if is_local {
            // A local call stays within its caller's package. One in the user's code has a folder that is missing.
            self.workspace.as_installed(call.caller).ok_or(NoCopy::Missing)?.is_pinned
        } else {
            wanted.is_pinned()
        };

        let (mut sites, mut first_failure) = (Vec::new(), None);
        for site in from {
            match self.follow(site, &call.block, &wanted) {
                Ok(site) => sites.push(site),
                Err(why) => _ = first_failure.get_or_insert(why),
            }
        }
        // Every root gets the same text for a pinned call, so one root's copy can stand in for another's.
        if let Some(why) = first_failure
            && (sites.is_empty() || !is_pinned)
        {
            return Err(why);
        }

        let module = self.common_files(&sites)?.parse(&mut self.next_file_id).ok_or(NoCopy::Broken)?;
        // An `init` that was cut short may have left out whole files, and `try` would hide that.
        if outputs.iter().any(|name| module.get(&Name::Output(name.clone())).is_none()) {
            return Err(NoCopy::Broken);
        }
        Ok(Found { module, is_pinned, sites })
    }

    /// Where the call leads from this site.
    fn follow<'m>(&self, caller: &Site<'m>, block: &BlockAddr, wanted: &Wanted<'_>) -> Result<Site<'m>, NoCopy> {
        let path = [&caller.path[..], &[block.name().to_owned()]].concat();
        let record = caller.manifest.records.get(&path.join(".")).ok_or(NoCopy::Missing)?;
        if path.len() > MAX_CALL_DEPTH {
            return Err(NoCopy::Broken);
        }
        let dir = self.files.fs.canonicalize(&record.dir).map_err(|_| NoCopy::Missing)?;
        let is_current = match local_source(self.files.fs, &caller.dir, wanted.source) {
            Some(local) => local == dir,
            None => wanted.is_met_by(record),
        };
        if is_current { Ok(Site { manifest: caller.manifest, path, dir }) } else { Err(NoCopy::Stale) }
    }

    /// A call has one callee on all its routes, so their copies must be the same.
    fn common_files(&self, sites: &[Site<'_>]) -> Result<CopyFiles, NoCopy> {
        let read = |site: &Site<'_>| CopyFiles::read(self.files, &site.dir).ok_or(NoCopy::Broken);
        let (first, others) = sites.split_first().ok_or(NoCopy::Missing)?;
        let files = read(first)?;
        for other in others {
            if !read(other)?.has_the_text_of(&files) {
                return Err(NoCopy::Differs);
            }
        }
        Ok(files)
    }
}
